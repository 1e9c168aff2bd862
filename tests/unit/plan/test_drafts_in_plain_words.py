"""A draft on a table of two classes, in the words that people use."""

import numpy as np
import pandas as pd
import pytest
from support_tables import catalogue

import repro_nb
from repro_nb.core import tables
from repro_nb.core.paper import NO_DATASET
from repro_nb.core.report import Report, Result
from repro_nb.core.setup import ReviewedPoint
from repro_nb.data import local_files
from repro_nb.papers.read import read_paper
from repro_nb.papers.settings.numbers import respell
from repro_nb.papers.settings.values import find_values
from repro_nb.papers.settings.worded import find_worded
from repro_nb.papers.setup.scope import Sentence
from repro_nb.plan import estimator_names, label_names, preparation, selection
from repro_nb.plan.column_roles import Gaps
from repro_nb.plan.planner import make_plan
from repro_nb.plan.setup_sentences import account_for
from repro_nb.plan.subject import subject_of
from repro_nb.study import given_data

DRAFT = """# Which saplings live

## Methods

{text}

We use 5-fold cross-validation.

## Results

Table 1: Scores on Saplings.

| Model | Accuracy | AUC | F1 |
|---|---|---|---|
| Logistic regression | 78.9 | 0.85 | 0.83 |
| Random forest | 75.0 | 0.82 | 0.81 |
| Gradient boosting | 74.0 | 0.81 | 0.80 |
| k-nearest neighbours | 73.0 | 0.80 | 0.79 |
"""
TABLE = pd.DataFrame(np.random.default_rng(0).normal(size=(60, 2)), columns=["Height", "Girth"])
TABLE = TABLE.assign(Soil=["clay", "sand", "loam"] * 20, Lived=["Yes", "No"] * 30)
FOREST, LINEAR = "Random forest", "Logistic regression"
BOTH = "We compared logistic regression ({} penalty, C = 2) with a random forest of 200 trees{}."


def write(place, text):
    (draft := place / "draft.md").write_text(DRAFT.format(text=text))
    return draft


def planned(place, text, method=FOREST, metric="Accuracy", table=TABLE):
    paper = read_paper(str(write(place, text)))
    claim = next(e for e in paper.claims if (e.method, e.metric) == (method, metric))
    table.to_csv(data := place / "saplings.csv", index=False)
    files, given = local_files.pin(data), {"label_column": "Lived"}
    plan = make_plan(catalogue(), paper, claim, files=files, given=given)
    account_for(plan, paper, catalogue())
    return plan


def stated(plan):
    found = (plan.stated(name) for name in plan.offers)
    return {each.name: each.value for each in found if each and each.kind == "training"}


def worded(text):
    return {each.name: each.value for each in find_worded(respell(text))}


@pytest.mark.parametrize(
    ("text", "copied"),
    [
        ("All scores come from stratified 5-fold cross-validation, shuffled with seed 42.", False),
        ("The results come from ten runs.", False),
        ("Scores are taken from the last epoch.", False),
        ("Our numbers come from a held-out test set.", False),
        ("Metrics were collected from each fold.", False),
        ("We take the results from the best checkpoint.", False),
        ("The accuracies come from Monte Carlo cross-validation.", False),
        ("All results come from our own implementation of each paper.", False),
        ("The numbers are taken from Table 2.", False),
        ("The scores come from the experiments in this paper.", False),
        ("Results come from scikit-learn's cross_val_score.", False),
        ("Baseline results are taken from [12].", True),
        ("Baseline results are taken from Writer et al. (2023).", True),
        ("The other scores come from the original papers.", True),
        ("Their numbers come from Table 2 of Writer and Reader (2020).", True),
        ("We took the baseline results from the literature.", True),
        ("Results of the baselines are collected from PatchNet.", True),
        ("The scores are taken from the public leaderboard.", True),
        ("These numbers are copied from an old table.", True),
    ],
)
def test_numbers_are_copied_only_from_another_work(text, copied):
    assert ("baseline_results" in worded(text)) == copied


@pytest.mark.parametrize(
    "text",
    [
        "The outcome we predict is the Lived column (Yes or No).",
        "The target is the column Lived.",
        "Our target variable is `Lived`, which is either Yes or No.",
        "Lived is the target.",
        "We use the Lived column as the label.",
        "The variable to be predicted is Lived (Yes/No).",
        "We predict the Lived column from the other columns.",
        "The outcome of interest was “Lived”.",
        "The column Lived (Yes or No) serves as the outcome.",
        "The label is given by the Lived column.",
        "Target: Lived (Yes/No).",
        "The response is the binary variable Lived.",
    ],
)
def test_a_sentence_may_only_name_the_target(text):
    sentence = Sentence(text, "Methods", None, 1, False, False)
    assert label_names.predicted([sentence], "Table 1", list(TABLE)) == ("Lived", sentence)
    assert label_names.only_names(text, "Lived", ["No", "Yes"])
    assert not label_names.only_names(text, "Soil", ["clay", "sand"])


@pytest.mark.parametrize(
    ("text", "classes"),
    [
        ("The target is Lived (Yes or No).", ["No", "Unknown", "Yes"]),
        ("The target is the binary variable Lived.", ["No", "Unknown", "Yes"]),
        ("The target is Lived (high or low).", ["1", "2", "3"]),
        ("The target is Lived, with a tenth of the labels flipped.", ["No", "Yes"]),
        ("The target is not Lived.", ["No", "Yes"]),
        ("The opposite of Lived is the target.", ["No", "Yes"]),
        ("We do not try to predict Lived.", ["No", "Yes"]),
    ],
)
def test_a_sentence_that_says_more_of_the_target_is_still_weighed(text, classes):
    assert not label_names.only_names(text, "Lived", classes)


def test_naming_the_target_opens_no_point(tmp_path):
    text = "The outcome we predict is the Lived column (Yes or No)."
    assert not planned(tmp_path, text).setup.open


@pytest.mark.parametrize(
    ("text", "trees", "leaf"),
    [
        ("The random forest had 200 trees and at least 3 samples per leaf.", 200, 3),
        ("We grew a random forest of 200 trees with a minimum leaf size of 3.", 200, 3),
        ("We fit a random forest (200 trees, min_samples_leaf=3).", 200, 3),
        ("We fit a 200-tree random forest.", 200, None),
        ("For the random forest, the number of trees was 200.", 200, None),
        ("The random forest used two hundred decision trees.", 200, None),
        ("We fit a random forest. It had 200 estimators.", 200, None),
        ("In the random forest, each leaf held at least three samples.", None, 3),
        ("We fit a random forest with a minimum leaf size of 3 and 200 trees.", 200, 3),
        ("The random forest had 200 trees, and gradient boosting used 50 trees.", 200, None),
        ("We fit a random forest to 540 trees.", None, None),
        ("We fit a random forest on a dataset of 540 trees.", None, None),
        ("We fit a random forest. The city has 540 trees.", None, None),
        ("We fit a random forest. We used 432 trees for training.", None, None),
        ("We fit a random forest with 100, 200 or 500 trees.", None, None),
        ("We fit a random forest with 100 trees or 500 trees.", None, None),
        ("The random forest had at most 3 samples per leaf.", None, None),
    ],
)
def test_a_forest_is_read_from_plain_words(tmp_path, text, trees, leaf):
    read = stated(planned(tmp_path, text))
    assert (read.get("trees"), read.get("min_leaf_size")) == (trees, leaf)


@pytest.mark.parametrize(
    ("text", "method", "is_open"),
    [
        ("The random forest had 200 trees and at least 3 samples per leaf.", FOREST, False),
        ("The random forest had 200 trees and at least 3 samples per leaf.", LINEAR, False),
        ("The random forest had 200 trees and 4 features per split.", FOREST, True),
        ("The random forest had 200 trees and 4 features per split.", LINEAR, False),
        ("The random forest had 200 trees and balanced class weights.", FOREST, True),
        (BOTH.format("L2", ""), LINEAR, False),
        (BOTH.format("L2", ""), FOREST, False),
        (BOTH.format("L1", ""), LINEAR, True),
        (BOTH.format("L1", ""), FOREST, False),
        (BOTH.format("L2", " and 4 features per split"), FOREST, True),
        (BOTH.format("L2", ", both with max_iter = 5"), LINEAR, True),
        ("Logistic regression had an L1 penalty with C = 2.", LINEAR, True),
    ],
)
def test_an_unread_parameter_is_open_for_its_method_alone(tmp_path, text, method, is_open):
    assert bool(planned(tmp_path, text, method).setup.open) == is_open


@pytest.mark.parametrize(
    ("text", "numbers", "categories"),
    [
        ("We filled gaps in the measurements with the median.", "median", None),
        ("Empty cells were replaced by the column mean.", "mean", None),
        ("Gaps in girth were filled with the median.", "median", None),
        ("We used the median to fill gaps.", "median", None),
        ("Unrecorded values were filled with the average.", "mean", None),
        ("Gaps in soil were filled with the commonest value.", None, "most_frequent"),
        ("Missing categories were replaced with the modal value.", None, "most_frequent"),
        ("Gaps in the measurements were filled with the mode.", "most_frequent", None),
        (
            "We filled gaps in the measurements with the median, and gaps in soil with the"
            " commonest value.",
            "median",
            "most_frequent",
        ),
        (
            "Blanks in girth were filled with the mean and those in soil with the mode.",
            "mean",
            "most_frequent",
        ),
    ],
)
def test_how_gaps_are_filled(text, numbers, categories):
    read = worded(text)
    assert (read.get("imputation"), read.get("category_imputation")) == (numbers, categories)
    gaps = Gaps((("Girth (cm)", "numeric"), ("Soil", "categorical")), 9, 60)
    assert not preparation.rest_of(text, read, gaps)


GIRTH = Gaps((("Girth (cm)", "numeric"),), 9, 60, ("Height",))


@pytest.mark.parametrize(
    ("text", "says_more"),
    [
        ("Girth was missing for 9 saplings, and we filled these gaps with the median.", False),
        ("Nine was a code, and we filled the gaps with the median.", True),
        ("Girth was missing for 9 of the 60 trees (15%), so we replaced it with the mean.", False),
        ("Girth was missing for some saplings; they were imputed with the median.", False),
        ("The 9 missing girth values were filled with the median.", False),
        ("Girth was missing for 20 saplings, and we filled these gaps with the median.", True),
        ("Girth was missing for 9 of 90 saplings, and we filled the gaps with the median.", True),
        ("Height was missing for 9 saplings, and we filled these gaps with the median.", True),
        ("Girth was missing for 9 dead saplings, and we filled the gaps with the median.", True),
        ("Girth was missing for 9 saplings, and we filled it with the median of 9 peers.", True),
        ("Girth was missing for 9 saplings, and we filled some gaps with the median.", True),
        ("Gaps were filled with the median, and zeros were replaced with the median.", True),
        ("Gaps were filled with the median, and 9 saplings were removed.", True),
    ],
)
def test_a_count_of_gaps_says_nothing_more_if_the_table_bears_it_out(text, says_more):
    read = worded(text)
    assert "imputation" in read
    assert bool(preparation.rest_of(text, read, GIRTH)) == says_more


def test_gaps_may_be_told_in_a_sentence_of_their_own():
    text = "Girth was missing for 9 saplings."
    assert preparation.only_tells_of_gaps(text, {"imputation"}, GIRTH)
    assert not preparation.only_tells_of_gaps(text, {"category_imputation"}, GIRTH)
    assert not preparation.only_tells_of_gaps(text.replace("9", "8"), {"imputation"}, GIRTH)


@pytest.mark.parametrize(
    ("text", "section", "label"),
    [
        ("Performance for detecting Lived (mean of five folds).", "Table 1", "Lived"),
        ("Prediction of Lived from Girth.", "Table 1", "Lived"),
        ("Scores of two models for Lived prediction.", "Table 1", "Lived"),
        ("Scores by Soil.", "Table 1", None),
        ("Scores for detecting Lived, and for predicting Soil.", "Table 1", None),
        ("We used a probe for detecting Soil.", "Methods", None),
    ],
)
def test_the_caption_may_name_the_target(text, section, label):
    sentence = Sentence(text, section, None, 1, False, False)
    assert label_names.predicted([sentence], "Table 1", list(TABLE)) == (
        label and (label, sentence)
    )


@pytest.mark.parametrize(
    "gaps", [{"Soil": "numeric"}, {"Soil": "categorical", "Species": "categorical"}]
)
def test_filling_that_our_columns_do_not_bear_out_is_still_weighed(gaps):
    text = "Gaps in soil were filled with the commonest value."
    assert preparation.rest_of(text, worded(text), Gaps(tuple(gaps.items()), 9, 60))


@pytest.mark.parametrize(
    ("text", "scaled"),
    [
        ("Measurements were standardised and categories were one-hot encoded.", True),
        ("All predictors were standardized.", True),
        ("We standardised the numeric columns.", True),
        ("Continuous variables were centred and scaled.", True),
        ("The covariates are z-scored.", True),
        ("Numeric inputs were scaled with StandardScaler.", True),
        ("We filled the gaps and then standardised each column.", True),
        ("The measurements were standardised within each training fold.", True),
        ("Measurements were not standardised.", False),
        ("Measurements were standardised across the crews.", False),
        ("Measurements were standardised to metric units.", False),
        ("Measurements were standardised within each site.", False),
        ("The crews took standardised measurements.", False),
        ("Standardised measurements were taken in May.", False),
    ],
)
def test_whether_columns_are_standardised(text, scaled):
    assert (worded(text).get("scaling") == "standard") == scaled


@pytest.mark.parametrize(
    "words",
    ["penalty with C = 2", "regularisation (C=2)", "penalty, C = 2", "penalty of strength C = 2"],
)
def test_c_is_no_weight_decay(words):
    assert not find_values(respell(f"Logistic regression used an L2 {words}."), {})


def test_a_penalty_that_is_used_is_not_listed_as_unused(tmp_path):
    plan = planned(tmp_path, "Logistic regression used an L2 penalty with λ = 2.", LINEAR)
    assert stated(plan) == {"cost": 0.5}
    assert "weight_decay" not in " ".join(plan.notes)


@pytest.mark.parametrize(
    ("text", "counts"),
    [
        ("The Saplings dataset has 60 trees, of which 30 lived.", [60]),
        ("We use records for 60 young trees.", [60]),
        ("The dataset has 20 plots.", []),
        ("The dataset has 90 trees, of which 60 lived.", []),
        ("The dataset has 60 columns.", []),
        ("The training data has 60 trees.", []),
    ],
)
def test_rows_are_counted_under_any_name_if_they_are_ours(tmp_path, text, counts):
    assert [e.value for e in planned(tmp_path, text).statistics if e.name == "samples"] == counts


def test_averaging_over_classes_is_raised_only_with_more_than_two(tmp_path):
    assert not planned(tmp_path, "", metric="AUC").target.assumes
    assert "more than two" not in planned(tmp_path, "", metric="F1").target.assumes
    three = TABLE.assign(Lived=["Yes", "Yes", "No", "Ill"] * 15)
    assert "more than two" in planned(tmp_path, "", metric="AUC", table=three).target.assumes


def test_a_paper_with_no_network_lacks_no_setting_of_one(tmp_path):
    draft = write(tmp_path, "")
    assert not repro_nb.read(draft).unstated
    draft.write_text(draft.read_text().replace(FOREST, "MLP"))
    assert "batch_size" in repro_nb.read(draft).unstated


def report_of(*verdicts):
    point = ReviewedPoint(id="a", problem="In doubt.")
    cell = {"dataset": "D", "metric": "F1", "reported": 1, "tolerance": 1, "explanation": "So."}
    results = [
        Result(label=f"M{n}", method=f"M{n}", verdict=each, points=[point], **cell)
        for n, each in enumerate(verdicts)
    ]
    return Report.model_construct(results=results, verdict=verdicts[0], deviations=[])


def test_a_title_has_the_verdicts_of_all_cells():
    assert tables.in_short(report_of("reproduced", "reproduced")) == "reproduced"
    assert tables.in_short(report_of("reproduced", "unfinished")) == "1 reproduced, 1 unfinished"


def test_an_open_point_is_told_once():
    report = report_of("inconclusive", "inconclusive")
    told = [tables.points_of(report, each) for each in report.results]
    assert told == [["Open: In doubt."], ["Open points that are listed above: 1."]]


@pytest.mark.parametrize(
    ("text", "count", "is_open"),
    [
        ("We compared a random forest with KNN, averaging over the seven closest plots.", 7, False),
        ("KNN takes a vote among the eleven most similar saplings.", 11, False),
        ("We fit KNN with 7 nearest neighbours.", 7, False),
        ("KNN looks at seven saplings.", None, True),
        ("KNN used the 3 or 7 nearest saplings.", None, True),
        ("KNN had the distance to the three nearest roads.", None, True),
    ],
)
def test_a_number_beside_the_method_is_read_or_open(tmp_path, text, count, is_open):
    plan = planned(tmp_path, text, "k-nearest neighbours")
    assert (stated(plan).get("neighbours"), bool(plan.setup.open)) == (count, is_open)


@pytest.mark.parametrize(
    ("cause", "gaps", "says_more"),
    [
        ("The tape broke at 9 plots", "these gaps", False),
        ("The tape broke at nine plots", "them", False),
        ("The stem was not measured in wet weather", "those values", False),
        ("Snow hid some stems", "these gaps", False),
        ("The tape broke at 20 plots", "these gaps", True),
        ("The tape broke at seven plots", "these gaps", True),
        ("The height gauge failed at 9 plots", "these gaps", True),
        ("We cleared 9 readings", "these gaps", True),
        ("9 readings were removed", "these gaps", True),
        ("Odd readings were nulled", "these gaps", True),
        ("Some readings were implausible", "them", True),
        ("Some readings looked odd", "them", True),
    ],
)
def test_the_cause_of_gaps_says_nothing_more(cause, gaps, says_more):
    text = f"{cause}, and we filled {gaps} with the median of the training plots."
    assert worded(text)["imputation"] == "median"
    assert bool(preparation.rest_of(text, worded(text), GIRTH)) == says_more


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Soil type was one-hot encoded.", "one_hot"),
        ("Soil was one-hot encoded and grade was ordinal encoded.", "unclear"),
        ("The labels were one-hot encoded.", None),
    ],
)
def test_a_column_may_be_encoded_by_name(text, encoding):
    assert worded(text).get("encoding") == encoding


def test_given_data_are_the_dataset_of_a_draft_that_names_none(tmp_path):
    draft = write(tmp_path, "We fit a random forest.")
    draft.write_text(draft.read_text().replace("Scores on Saplings", "Scores"))
    paper = read_paper(str(draft))
    claim = given_data.as_its_dataset(paper).claims[0]
    assert (paper.claims[0].doubts, claim.doubts) == ([NO_DATASET], [])
    assert selection.label(claim) == "Logistic regression: Accuracy"
    assert selection.stored_key(claim) == "Logistic regression on : Accuracy"
    paper.claims[-1].table = "Table 2"
    assert given_data.as_its_dataset(paper).claims[0].doubts == [NO_DATASET]


def test_a_number_that_is_no_parameter_of_the_method_is_passed_over(tmp_path):
    paper, known = read_paper(str(write(tmp_path, "We fit KNN."))), catalogue()
    task = known.task_named("tabular classification")
    subject = subject_of(known, paper, paper.claims[-1], own_files=True, task=task)
    taken: dict[str, list[float]] = {
        "We compared KNN with a random forest of 200 trees.": [],
        "KNN was one of three models, fitted in scikit-learn 1.4.": [],
        "KNN was trained on 80% of the rows.": [0.2],
        "KNN had a radius of 3.": [],
    }
    found = estimator_names.with_other_numbers(known, paper, subject, taken)
    assert list(found) == ["KNN had a radius of 3."]
