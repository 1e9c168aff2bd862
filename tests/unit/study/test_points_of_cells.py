"""Every point that a study counts can be seen and settled, and each row that ran is reported."""

from pathlib import Path

import pandas as pd
import pytest
from bs4 import BeautifulSoup
from support_setup import PUBLIC, UNREAD
from support_steering import add_look

import repro_nb
from repro_nb.core.report import Result
from repro_nb.core.setup import ReviewedPoint, Settled
from repro_nb.ui.inspector.review import _rows_that_follow, withheld

DRAFT = """# Which saplings live

## Results

We use 5-fold cross-validation.

Table 1: Scores on Saplings.

| Model | Accuracy | AUC | F1 |
|---|---|---|---|
| Logistic regression | 0.78 | 0.85 | 0.83 |
| Random forest | 0.75 | 0.82 | 0.81 |
"""


def test_a_point_of_a_further_metric_is_listed_and_settled(tmp_path):
    (tmp_path / "draft.md").write_text(DRAFT)
    rows = pd.DataFrame({"Height": [n * 7 % 11 / 3 for n in range(40)], "Lived": ["y", "n"] * 20})
    rows.to_csv(data := tmp_path / "saplings.csv", index=False)
    folder, given = tmp_path / "run", {"label_column": "Lived"}
    repro_nb.load(tmp_path / "draft.md", data=data, set=given, dir=folder)
    review = repro_nb.review(folder)
    (point,) = (each for each in review.points if "we assume" in each.problem)
    assert point.only_for == ["F1"] and "more than two" not in point.problem
    assert point.id in review.others[0].open_points
    repro_nb.review(folder, harmless=[point.id])
    cells = repro_nb.status(folder).results
    assert [bool(p.settled) for e in cells for p in e.points if p.id == point.id] == [True] * 2


def test_a_report_has_the_rows_that_ran_and_folds_a_headline_that_did_not(tmp_path):
    table = "Table 1: Test accuracy (%).\n\n| Method | Cora |\n|---|---|\n"
    table += "| SGC | 81.0 |\n| GCN | 82.0 |\n"
    (tmp_path / "paper.md").write_text(f"# Edges\n\n## Experiments\n\n{PUBLIC} {UNREAD}\n\n{table}")
    repro_nb.load(tmp_path / "paper.md", method="GCN", dir=tmp_path / "run")
    other = repro_nb.load(tmp_path / "run", table="main").results[1]
    assert add_look(other.folder, [80.9, 81.0, 81.1]).verdict == "reproduced"
    html = Path(repro_nb.export(tmp_path / "run", tmp_path / "out").report).read_text("utf-8")
    page = BeautifulSoup(html, "html.parser")
    folded = {each.text: each.parent.text for each in page.find_all("summary")}
    row = folded["SGC on Cora: seeds and decisions"]
    assert "80.9" in row and "81.1" in row and "learning_rate" in row
    assert (
        "doesn't tell you" in folded["The headline has not run: the plan for GCN on Cora: accuracy"]
    )
    assert "Open points that are listed above" not in page.text
    assert "Open: A sentence may" in page.find(string="The other cells").parent.parent.text


def cell(method, *points, folder=True):
    names = {"label": f"{method} on D: F1", "method": method, "dataset": "D", "metric": "F1"}
    return Result(
        **names, reported=1, tolerance=1, points=points, folder=method if folder else None
    )


def point(withholds="blame", outcome=None):
    settled = outcome and Settled(outcome=outcome)
    return ReviewedPoint(id="a", problem="In doubt.", withholds=withholds, settled=settled)


def test_the_box_names_the_rows_that_will_follow():
    table = [cell("A", point()), cell("B", point()), cell("C", point(outcome="differs")), cell("E")]
    assert _rows_that_follow(point(), "A", table) == ["B on D"]


@pytest.mark.parametrize(
    ("its", "told"),
    [
        (point("comparison"), "1 of 2 results not comparable"),
        (point("verdict"), "1 of 2 results inconclusive"),
        (point("comparison", "harmless"), ""),
        (point("blame"), ""),
    ],
)
def test_the_table_says_what_open_points_will_withhold(its, told):
    said = withheld([cell("A", its), cell("B"), cell("C", folder=False)])
    assert told in said and bool(said) == bool(told)
