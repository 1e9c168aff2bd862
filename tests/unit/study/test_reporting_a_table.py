"""What the screens and the export say of a table."""

from pathlib import Path

import pytest
from bs4 import BeautifulSoup
from support_setup import PUBLIC
from support_steering import add_look

import repro_nb
from repro_nb.api import steering
from repro_nb.batches.summary import row_of
from repro_nb.core import tables
from repro_nb.core.evidence import Evidence
from repro_nb.core.study import Conclusion
from repro_nb.judge.experiment import Experiment
from repro_nb.report import explanation
from repro_nb.store.folder import Folder
from repro_nb.ui import view
from repro_nb.ui.inspector import leads

RIVALS = "".join(f"| Fernnet{chr(65 + n)} | {50 + n}.0 |\n" for n in range(22))


def study(place, caption="Test accuracy (%).", rivals=RIVALS):
    rows = f"| Method | Cora |\n|---|---|\n{rivals}| SGC | 75.0 |\n| GCN | 81.0 |\n"
    text = f"# Edges\n\n## Experiments\n\n{PUBLIC}\n\nTable 1: {caption}\n\n{rows}"
    (place / "paper.md").write_text(text)
    repro_nb.load(place / "paper.md", method="GCN", dir=place / "run")
    report = repro_nb.load(place / "run", table="main")
    folders = {each.method: each.folder for each in report.results}
    add_look(folders["SGC"], [70.9, 71.0, 71.2])
    return add_look(folders["GCN"], [80.9, 81.0, 81.1])


@pytest.fixture(scope="module")
def long_table(tmp_path_factory):
    place = tmp_path_factory.mktemp("table")
    report = study(place)
    page = Path(repro_nb.export(report.folder, place / "out").report).read_text("utf-8")
    return report, BeautifulSoup(page, "html.parser")


def test_an_export_lists_every_comparison_and_a_screen_says_that_it_cuts(long_table):
    report, page = long_table
    section = page.find("h2", string="Conclusions").parent
    rows = [[cell.text for cell in row.find_all(["td", "th"])] for row in section("tr")][1:]
    assert len(rows) == len(report.conclusions) == 23
    assert rows[0][:2] == ["GCN ahead of SGC on Cora, accuracy", "our run"]
    assert "widened for the number of comparisons" in section.text
    listed, below = view.conclusions(report.conclusions)
    assert len(listed.rows) == 20
    for text in (below.rows[0][0], leads.conclusions(report)):
        assert "Shown: 20 of the 23 tested." in text and "widened" in text


def test_a_reversed_ordering_is_not_cut():
    cell = {"better": "New", "dataset": "Cora", "metric": "", "interval": (1, 2)}
    found = [Conclusion(worse="A", outcome="reversed", **cell)]
    found += [Conclusion(worse=name, against="run", outcome="holds", **cell) for name in "BCD"]
    assert [each.worse for each in tables.foremost(found, 3)] == ["B", "C", "A"]


def test_an_export_has_the_table_and_its_conclusions_before_any_card(long_table):
    _, page = long_table
    parts = [each.text if each.name == "h2" else "card" for each in page.select("h2, .card")]
    assert parts[:3] == ["The paper's table, and ours", "Conclusions", "card"]
    assert [each.text[:3] for each in page.select(".claim strong")] == ["GCN", "SGC"]


@pytest.fixture
def unnamed(tmp_path):
    """A table that names no metric."""
    return study(tmp_path, "Test results.", "| Fernnet | 60.0 |\n")


def test_a_settled_misreading_is_no_longer_raised(unnamed):
    def raised(report):
        lines = [report.explanation, *report.notes, *row_of(Folder(path), report).caveats]
        return sum("may be misread" in each or "Check in" in each for each in lines)

    path = Path(unnamed.folder)
    assert raised(unnamed) >= 3
    repro_nb.review(path, harmless=["all"])
    assert raised(repro_nb.status(path)) == 0


def test_a_cell_is_named_by_the_metric_that_is_scored_and_still_finds_its_claim(unnamed):
    assert {each.label.partition(" ")[2] for each in unnamed.results} == {"on Cora: accuracy"}
    assert "that of GCN on Cora: accuracy." in unnamed.explanation
    for cell in unnamed.results:
        places = tables.places_of_its_claim(cell)
        (row,) = (row for place in places for row in steering.claims(unnamed.folder, place))
        assert (row.claim.method, row.claim.metric) == (cell.method, "")


def test_an_export_of_one_cell_leads_with_its_verdict(tmp_path):
    rows = "| Method | Cora |\n|---|---|\n| Fernnet | 60.0 |\n| GCN | 81.0 |\n"
    text = f"# Edges\n\n## Experiments\n\n{PUBLIC}\n\nTable 1: Test accuracy (%).\n\n{rows}"
    (tmp_path / "paper.md").write_text(text)
    folder = repro_nb.load(tmp_path / "paper.md", method="GCN", dir=tmp_path / "run").folder
    add_look(folder, [80.9, 81.0, 81.1])
    page = Path(repro_nb.export(folder, tmp_path / "out").report).read_text("utf-8")
    assert page.index('class="card verdict') < page.index("<h2>Conclusions</h2>")


def test_a_cell_says_that_a_baseline_settled_the_others_protocol_otherwise(unnamed):
    ours = Experiment(Folder(Path(unnamed.folder)))
    other = Experiment(ours.folder.companions()[0])
    assert "This cell runs" not in explanation.explain(ours, unnamed.results[0], [other])
    evidence = Evidence(kind="calibration", confirmed_by="the “Mean” baseline")
    other.decisions["split"] = other.decisions["split"].changed("6:2:2", "somatic", evidence)
    assert (
        "This cell runs with split = public, but others of the table with split = 6:2:2, which the"
        " “Mean” baseline confirms."
    ) in explanation.explain(ours, unnamed.results[0], [other])
