"""The test of "A beats B"."""

import numpy as np
import pytest
from scipy import stats

from repro_nb.core.lead_axis import LeadAxis
from repro_nb.core.paper import Claim
from repro_nb.core.tables import against, how_to_test, in_percent, tally
from repro_nb.judge.comparability import Conditions, difference
from repro_nb.judge.conclusions import Row, conclude


def row(method, printed, runs=(), dataset="Cora", sign=1, **more):
    claim = Claim(
        method=method,
        dataset=dataset,
        metric="accuracy",
        value=printed,
        printed=f"{printed:.2f}",
        own=method == "New",
    )
    return Row(claim, sign, dict(enumerate(runs)), **{"like_the_paper": True, **more})


def outcomes(*rows):
    return {(each.better, each.worse): (each.outcome, each.against) for each in conclude(rows)}


def test_each_row_that_is_printed_to_lose_gets_an_outcome():
    assert outcomes(
        row("New", 85, [83.0, 83.2, 82.8, 83.1, 82.9]),
        row("Weak", 70, [70.1, 70.0, 69.8]),
        row("Untuned", 80, [86.0, 86.1, 85.9]),
        row("Close", 83, [82.0, 84.1, 83.0]),
        row("Closed", 75),
        row("Higher", 90),
    ) == {
        ("New", "Weak"): ("holds", "run"),
        ("New", "Untuned"): ("reversed", "run"),
        ("New", "Close"): ("unresolved", "run"),
        ("New", "Closed"): ("holds", "printed"),
        ("Close", "Untuned"): ("unresolved", "run"),
        ("Close", "Weak"): ("holds", "run"),
        ("Untuned", "Weak"): ("holds", "run"),
    }


def test_without_an_own_row_the_best_one_leads_and_lower_may_be_better():
    found = outcomes(row("A", 2, sign=-1), row("B", 1, [1.0, 1.01, 0.99], sign=-1))
    assert found == {("B", "A"): ("holds", "printed")}


def test_what_is_open_or_did_not_run_is_untested():
    doubtful = row("New", 85, [60.0, 60.1, 59.9], like_the_paper=False)
    for leader in (doubtful, row("New", 85)):
        assert outcomes(leader, row("Old", 80)) == {("New", "Old"): ("untested", "printed")}


def test_a_row_says_why_a_rivals_run_is_not_used():
    def on(split):
        return Conditions({"split": split})

    found = conclude(
        [
            row("New", 85, [85.0, 85.1, 84.9], conditions=on("public")),
            row("Old", 80, [90.0, 90.1, 89.9], conditions=on("8:2")),
            row("Leaky", 70, unfit="has a flaw"),
            row("Closed", 60),
        ]
    )
    assert [each.outcome for each in found] == ["holds"] * 3
    assert [against(each).removeprefix("its printed number") for each in found] == [
        ", since the test examples or their scoring differ (split public against 8:2)",
        ", since the run of Leaky has a flaw",
        "",
    ]


@pytest.mark.parametrize(
    ("shared", "one", "other", "comparable"),
    [
        ({"split": "folds"}, {"scaling": "minmax"}, {}, True),
        ({"error_scale": "original"}, {"scaling": "none"}, {"scaling": "standard"}, True),
        ({"error_scale": "scaled"}, {"scaling": "none"}, {"scaling": "standard"}, False),
        ({"lookback_crosses_split": True}, {"lookback": 96}, {"lookback": 336}, True),
        ({"lookback_crosses_split": False}, {"lookback": 96}, {"lookback": 336}, False),
        ({"incomplete_rows": "keep"}, {"ignored_columns": "a"}, {"ignored_columns": "b"}, True),
        ({"incomplete_rows": "drop"}, {"ignored_columns": "a"}, {"ignored_columns": "b"}, False),
        ({}, {"checkpoint": "a", "use": "frozen"}, {"checkpoint": "b"}, True),
        ({}, {"scored_on": "test"}, {}, True),
        ({}, {"scored_on": "validation"}, {}, False),
        ({}, {"drop_last_batch": 32}, {"drop_last_batch": 0}, False),
        ({}, {"of_a_new_template": 1}, {"of_a_new_template": 2}, False),
    ],
)
def test_only_another_test_makes_runs_incomparable(shared, one, other, comparable):
    defaults = {"scaling": "standard", "scored_on": "test"}
    a, b = (Conditions(shared | each, defaults) for each in (one, other))
    assert (not difference(a, b)) == (not difference(b, a)) == comparable


def test_nothing_is_assumed_of_an_evaluation_that_is_not_a_templates():
    assert difference(Conditions(), Conditions(scorer="authors"))
    assert difference(*(Conditions({"scaling": s}, scorer="written") for s in ("none", "standard")))


def test_rivals_that_ran_are_compared_and_each_pair_counts_once():
    a, b = [70.0, 70.2, 70.5], [60.0, 60.4, 59.9]
    rivals = [row("Low", 57, b), row("High", 68, a)]
    assert outcomes(row("New", 75), *rivals)["High", "Low"] == ("holds", "run")
    found = conclude([row("New", 65, [65.0, 65.1, 65.3]), *rivals])
    assert [(each.better, each.worse) for each in found] == [
        ("New", "Low"),
        ("High", "New"),
        ("High", "Low"),
    ]
    test = stats.ttest_ind(a, b, equal_var=False)
    assert found[-1].interval == pytest.approx(tuple(test.confidence_interval(1 - 0.05 / 3)))


def test_untested_orderings_name_the_rows_to_run():
    found = conclude([row("New", 85), row("Old", 80, [80.0, 80.1, 79.9]), row("Closed", 70)])
    assert tally(found) == "None of the 2 orderings that we take from the table is tested."
    assert how_to_test(found) == (
        "To test them, run New. Any two other rows that run are compared too."
    )
    found = conclude([row("New", 85, [60.0, 60.1, 59.9], like_the_paper=False), row("Old", 80)])
    assert how_to_test(found) == "To test it, run Old. In the way: the run of New has open points."


def test_a_huge_lead_leaves_room_for_a_close_interval():
    low, _, high = LeadAxis([(-0.2, 0.4), (240, 250)]).places((-0.2, 0.4))
    assert high - low > 10


@pytest.mark.parametrize("paired", [False, True])
def test_one_comparison_has_the_textbook_interval(paired):
    a, b = [81.0, 84.2, 79.5, 86.0], [80.1, 83.0, 78.9, 84.6]
    (found,) = conclude([row("New", 85, a, seed_draws_data=paired), row("Old", 80, b)])
    test = stats.ttest_rel(a, b) if paired else stats.ttest_ind(a, b, equal_var=False)
    assert found.interval == pytest.approx(tuple(test.confidence_interval()))
    assert found.outcome == ("holds" if paired else "unresolved")


@pytest.mark.parametrize(("seeds", "run_rivals"), [(3, 4), (10, 4), (3, 0), (20, 0), (5, 2)])
def test_equal_methods_rarely_differ(seeds, run_rivals):
    """The paper prints one run of each."""
    draw, tables, wrong = np.random.default_rng(0).normal, 500, 0
    for _ in range(tables):
        rows = [
            row(name, draw(80), draw(80, size=seeds * (n <= run_rivals)).tolist(), dataset)
            for dataset in ("Cora", "Citeseer")
            for n, name in enumerate(["New", "A", "B", "C", "D"])
        ]
        wrong += any(each.outcome in ("holds", "reversed") for each in conclude(rows))
    assert wrong / tables <= 0.05


@pytest.mark.parametrize("metric", ["accuracy", ""])
def test_a_lead_is_drawn_as_a_share_of_its_own_column(metric):
    rows = []
    for table, printed in (("Table 1", 80), ("Table 2", 40), ("Table 3", 0.8)):
        for method, value in (("New", printed), ("Old", printed - 0.5)):
            rows.append(each := row(method, value, [value] * 3))
            each.claim = each.claim.model_copy(update={"table": table, "metric": metric})
    drawn = [in_percent(each) for each in conclude(rows)]
    assert drawn == [pytest.approx((share, share)) for share in (0.625, 1.25, 62.5)]


def test_a_rows_parameters_are_part_of_its_method():
    rows = [row("Tree", 80), row("Tree", 70), row("Bayes", 50), row("Tree", 10)]
    for each, conditions in zip(rows, ["depth=9", "depth=2"], strict=False):
        each.claim.conditions = {"parameter": conditions}
    rows[-1].claim.conditions = {"horizon": "96"}
    assert list(outcomes(*rows)) == [
        ("Tree (depth=9)", "Tree (depth=2)"),
        ("Tree (depth=9)", "Bayes"),
    ]


def test_without_an_own_row_those_that_ran_are_compared_and_ties_count_in_the_family():
    a, b, c = [93.0, 93.2, 93.5], [86.0, 86.4, 85.9], [87.0, 87.2, 86.9]
    rows = [row("Tree", 86, b), row("Best", 97), row("Forest", 93, a), row("Twin", 86, c)]
    assert {pair: said for pair, said in outcomes(*rows).items() if pair[0] != "Best"} == {
        ("Forest", "Tree"): ("holds", "run"),
        ("Forest", "Twin"): ("holds", "run"),
    }
    first = next(each for each in conclude(rows) if each.interval)
    test = stats.ttest_ind(a, b, equal_var=False)
    assert first.interval == pytest.approx(tuple(test.confidence_interval(1 - 0.05 / 3)))


def test_equal_methods_rarely_differ_where_every_pair_is_tested():
    draw, wrong = np.random.default_rng(0).normal, 0
    for _ in range(200):
        rows = [row(name, draw(80), draw(80, size=3).tolist()) for name in "ABCDE"]
        wrong += any(each.outcome in ("holds", "reversed") for each in conclude(rows))
    assert wrong / 200 <= 0.05
