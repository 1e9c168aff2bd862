"""A user's table and a standard method, from the command line to a verdict."""

import json

import numpy as np
import pandas as pd
import pytest
from support_runs import replace

import repro_nb
from repro_nb.core import folds, tables
from repro_nb.ui import view
from repro_nb.ui.cli import invoke
from repro_nb.ui.inspector import charts

PAPER = """# Two Clouds

## 3 Experiments

We use 4-fold cross-validation.

Table 1: Test accuracy (%).

| Method | Clouds |
|---|---|
| NewNet (ours) | 99.5 |
| SVM | 99.0 |
"""


@pytest.fixture
def data(tmp_path):
    rows = pd.DataFrame(np.random.default_rng(0).normal(size=(200, 2)), columns=["x", "z"])
    rows = rows.assign(x=rows.x + [0, 9] * 100, left=["no", "yes"] * 100, shop=[*"aabb"] * 50)
    rows.to_csv(path := tmp_path / "clouds.csv", sep=";", decimal=",", encoding="utf-8-sig")
    return path


@pytest.mark.long
def test_a_title_and_a_number_reach_a_verdict_in_one_command(data, tmp_path, capsys):
    claim = ["--method", "LDA", "--dataset", "Clouds", "--metric", "accuracy", "--value", "99.5"]
    values = ["--set", "label_column=left", "--set", "split=8:2", "--set", "scaling=none"]
    places = ["--data", str(data), "--dir", str(tmp_path / "run"), "--kernel", "local"]
    assert invoke(["run", "Two clouds", *claim, *values, *places, "--json"], "repro") == 0
    report = json.loads(capsys.readouterr().out)
    assert (report["verdict"], report["results"][0]["mean"]) == ("reproduced", 100)


def test_a_question_leaves_no_folder_and_its_answer_serves_the_whole_table(data, tmp_path):
    (paper := tmp_path / "paper.md").write_text(PAPER)
    with pytest.raises(repro_nb.ReproError, match="Which is the label column"):
        repro_nb.load(paper, data=data, method="SVM", dir=tmp_path / "run")
    assert not (tmp_path / "run").exists()
    report = repro_nb.load(paper, data=data, set={"label_column": "left"}, dir=tmp_path / "run")
    assert [each.verdict for each in report.results] == ["needs_implementation", None]
    values = {each.name: each.value for each in report.decisions}
    assert (values["label_column"], values["split"], values["folds"]) == ("left", "folds", 4)
    assert not report.deviations
    assert not any("left → left" in each.action for each in report.repairs)
    changed = repro_nb.load(tmp_path / "run", set={"label_column": "shop"})
    assert changed.deviations == [
        "You changed how the data are read, after they were first loaded: label_column is shop."
    ]
    assert any(e.problem.startswith("You chose label_column = shop") for e in changed.open_points)


def test_loading_shows_the_role_of_each_column_and_follows_a_change(data, tmp_path, capsys):
    claim = ["--method", "LDA", "--dataset", "Clouds", "--metric", "accuracy", "--value", "99.5"]
    places = ["--data", str(data), "--dir", str(tmp_path / "run")]
    invoke(["load", "Two clouds", *claim, *places, "--set", "label_column=left"], "repro")
    roles = "Target: left\n  Numbers: x, z\n  Categories: shop\n"
    shown = capsys.readouterr().out
    assert f"How your data are read\n  {roles}" in shown
    assert "Left out as ids, dates or remarks: unnamed\n" in shown
    changed = repro_nb.load(tmp_path / "run", set={"label_column": "shop", "ignored_columns": "z"})
    assert changed.columns == {
        "target": "shop",
        "numbers": "x",
        "categories": "left",
        "left out as you asked": "z",
        "left out as ids, dates or remarks": "unnamed",
        "decimal mark": "comma",
        "rows": "200",
    }
    replace(tmp_path / "run", "parameters", "label_column = 'shop'", "label_column = 'left'")
    edited = repro_nb.status(tmp_path / "run")
    assert edited.columns == {"target": "left", "left out as you asked": "z"}


def cross_validated(data, tmp_path, count, seeds):
    claim = {"method": "LDA", "dataset": "Clouds", "metric": "accuracy", "value": 90}
    values = {"label_column": "shop", "folds": count}
    heard, options = [], {"dir": tmp_path / "run", "seeds": seeds, "kernel": "local"}
    report = repro_nb.run(
        "Clouds", **claim, data=data, set=values, progress=heard.append, **options
    )
    return report, heard


@pytest.mark.long
def test_cross_validation_is_told_in_folds_and_whole_rounds(data, tmp_path):
    report, heard = cross_validated(data, tmp_path, count=4, seeds=8)
    lines = [each.text for each in heard if not each.transient] + report.tried
    assert any(line.endswith("at the test set, 8 folds") for line in lines)
    assert [line for line in lines if "seed" in line] == []
    assert "seed" not in repr(view.outcome(report)).lower()
    assert charts.comparison(report.results[0])["layout"]["xaxis"]["ticktext"][0] == "folds"
    assert tables.legend(report.results).endswith("over folds.")
    assert folds.renamed({"run": "finalist, seed 1006"}, 4) == {"run": "finalist, fold 3 of 4"}
    result = report.results[0]
    assert result.rounds == pytest.approx([np.mean(result.values[:4]), np.mean(result.values[4:])])
    assert "over 8 folds (2 rounds of 4-fold cross-validation)" in report.explanation
    assert "assumed: 4-fold cross-validation" in report.model_dump_json()
    assert "single runs" not in report.explanation and "Only" not in report.explanation


@pytest.mark.long
def test_fewer_seeds_than_folds_are_told_before_the_look_and_in_the_verdict(data, tmp_path):
    report, heard = cross_validated(data, tmp_path, count=5, seeds=3)
    told = "Only 3 of the 5 folds are scored"
    assert told in " ".join(each.text for each in heard).partition("look 1 of")[0]
    assert told in report.explanation and "`--seeds 5`" in report.explanation


MISSES = """# Two Shops

## 3 Experiments

We use 4-fold cross-validation, and report the mean of 10 runs.

Table 1: Test accuracy (%).

| Method | Clouds |
|---|---|
| kNN | 98.0 |
| Decision Tree (ours) | 99.0 |
"""


@pytest.mark.long
def test_every_row_has_a_result_before_any_searches_wider(data, tmp_path):
    (paper := tmp_path / "paper.md").write_text(MISSES)
    folder, meanwhile = tmp_path / "run", []

    def before_a_search(update):
        if ": searching" in update.text:
            meanwhile.append(repro_nb.status(folder).results)

    given = {"data": data, "set": {"label_column": "shop"}, "seeds": 4, "kernel": "local"}
    report = repro_nb.run(paper, dir=folder, progress=before_a_search, **given)
    have = [[each.mean is not None for each in results] for results in meanwhile]
    assert have == [[True, True], [True, True]]
    assert all("A wider search is still to come" in each.explanation for each in meanwhile[0])
    assert {each.verdict for each in meanwhile[0]} == {"inconclusive"}
    assert not any("wider search" in each.explanation for each in report.results)
    assert {repro_nb.status(each.folder).stop_reason for each in report.results} == {"plateau"}
