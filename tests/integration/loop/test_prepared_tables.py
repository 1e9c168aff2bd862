"""What a draft says of blanks, categories and folds, from its words to the run and the report."""

import re
import shlex

import numpy as np
import pandas as pd
import pytest
import typer.main

import repro_nb
from repro_nb.ui import suggestions
from repro_nb.ui.cli import app, invoke

DRAFT = """# Which seeds sprout

## Data

The Sprouts dataset has {rows} samples.

## Experiments

We evaluate by stratified 4-fold cross-validation. {sentence}

Table 1: Accuracy (%) on the Sprouts dataset.

| Method | Accuracy |
|---|---|
| Logistic regression | 99.5 |
| Majority class | 60.0 |
"""
MEDIAN = "Numeric features are standardised, and missing values are imputed with the median."


@pytest.fixture
def data(tmp_path):
    size = np.random.default_rng(0).normal(size=220) + [0, 0, 0, 20, 20] * 44
    rows = pd.DataFrame({"size": size, "fate": [*"nnnyy"] * 44, "soil": [*"aaab"] * 55})
    rows = rows.assign(depth=np.arange(220.0) % 7 + 0.5, tray=[1, 2, 3, 4] * 55, notes="")
    rows.loc[:9, "depth"], rows.loc[10:19, "soil"], rows.loc[:5, "notes"] = np.nan, "", "late"
    rows.to_csv(path := tmp_path / "sprouts.csv", index=False)
    return path


def load(data, sentence, rows=220):
    (draft := data.with_name("draft.md")).write_text(DRAFT.format(rows=rows, sentence=sentence))
    given = {"label_column": "fate", "ignored_columns": "notes"}
    return repro_nb.load(draft, data=data, set=given, dir=data.with_name("my study"))


def stated(report):
    return {each.name: each.value for each in report.decisions if each.source == "stated"}


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        (MEDIAN, {"imputation": "median", "scaling": "standard"}),
        ("We use mean imputation.", {"imputation": "mean"}),
        ("Missing values are set to zero.", {"imputation": "zero"}),
        (
            "Missing values are replaced by the most frequent value.",
            {"imputation": "most_frequent", "category_imputation": "most_frequent"},
        ),
        (
            "Missing values are filled with the mean for numeric features and the mode for"
            " categorical features.",
            {"imputation": "mean", "category_imputation": "most_frequent"},
        ),
        ("Rows with missing values were removed.", {"incomplete_rows": "drop"}),
        ("Categorical features are one-hot encoded.", {"encoding": "one_hot"}),
        ("Categorical variables are label-encoded.", {"encoding": "ordinal"}),
    ],
)
def test_the_usual_ways_become_decisions_and_leave_nothing_open(data, sentence, expected):
    report = load(data, sentence)
    assert stated(report) == {"split": "folds", "folds": 4, "stratified": True, **expected}
    assert not [each for each in report.open_points if each.quote or each.withholds != "blame"]


@pytest.mark.parametrize(
    ("sentence", "decision"),
    [
        ("Missing values are imputed with k-nearest neighbours.", "imputation"),
        ("Missing values are imputed with the median of each class.", "imputation"),
        ("Missing values are imputed with the mean or median.", "imputation"),
        ("Categorical features are target-encoded.", "encoding"),
    ],
)
def test_a_way_that_cannot_run_stops_the_comparison(data, sentence, decision):
    points = load(data, sentence).open_points
    assert decision in [each.decision for each in points if each.withholds == "comparison"]


def test_the_rest_of_a_sentence_stays_open_with_a_command_that_runs(data, capsys):
    more = "Missing values are imputed with the median, and we flip 30% of the training labels."
    report = load(data, more)
    assert stated(report)["imputation"] == "median"
    (point,) = (each for each in report.open_points if each.quote == more)
    assert "in a way that no decision covers" in point.problem
    note = next(each for each in report.notes if point.id in each)
    assert suggestions.in_the_inspector(note, report.folder).endswith(
        "If that is misread: press Harmless beside it, in the Set-up tab."
    )
    invoke(["status", report.folder], "repro")
    commands = [shlex.split(e) for e in re.findall("`repro ([^`]+)`", capsys.readouterr().out)]
    assert {each[1] for each in commands} == {report.folder}
    assert invoke(next(each for each in commands if point.id in each), "repro") == 0
    assert point not in repro_nb.status(report.folder).open_points


def test_a_command_needs_no_folder_inside_the_folder(data, monkeypatch):
    monkeypatch.chdir(load(data, MEDIAN).folder)
    assert invoke(["review"], "repro") == 0


@pytest.mark.long
def test_both_rows_run_and_the_export_has_the_current_roles_once(data):
    sentence = f"{MEDIAN} Categorical variables are label-encoded."
    folder = load(data, sentence).folder
    report = repro_nb.run(folder, set={"categorical_columns": "tray"}, seeds=4, kernel="local")
    assert [each.mean for each in report.results] == pytest.approx([100, 60])
    assert [each.verdict for each in report.results] == ["reproduced"] * 2
    assert report.calibration.summary.startswith("The data match 1 statistic that")
    assert report.columns["rows with blanks"] == "20, in depth, soil"
    assert "among numbers, the training rows' median" in report.columns["blanks"]
    assert "depth, tray" not in report.model_dump_json()
    repro_nb.export(folder, out := data.with_name("export"))
    for name, forms in {"*.html": 1, "*.ipynb": 2}.items():  # an output is Markdown and plain text
        text = next(out.glob(name)).read_text("utf-8")
        assert text.count("Categories: soil, tray") == forms


@pytest.mark.long
def test_another_number_of_rows_is_a_point_to_review(data):
    folder = load(data, MEDIAN, rows=345).folder
    report = repro_nb.run(folder, seeds=4, kernel="local")
    assert report.verdict == "not_comparable"
    assert any("220 here and 345" in each.problem for each in report.open_points)


def test_the_questions_about_columns_come_at_once_also_from_lab(data, capsys):
    (draft := data.with_name("draft.md")).write_text(DRAFT.format(rows=220, sentence=""))
    command = ["lab", str(draft), "--data", str(data), "--dir", str(data.with_name("run"))]
    assert invoke(command, "repro") != 0
    asked = capsys.readouterr().err
    assert "Which is the label column?" in asked
    assert "Is notes a feature?" in asked
    assert invoke([*command, "--set", "label_column=fate"], "repro") != 0
    assert "label column" not in capsys.readouterr().err


def test_lab_has_every_option_of_load():
    commands = typer.main.get_command(app).commands
    lab, loading = ({o for p in commands[n].params for o in p.opts} for n in ("lab", "load"))
    assert lab == loading
