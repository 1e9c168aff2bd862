"""The points of a study's experiments: where they are settled, and what its reports say of them."""

import shlex
from pathlib import Path

import pytest
from support_runs import shown
from support_setup import PUBLIC, UNREAD
from support_steering import add_look

import repro_nb
from repro_nb.core import tables
from repro_nb.core.errors import ReproError
from repro_nb.core.study import Conclusion
from repro_nb.ui.cli import invoke

OURS = [80.9, 81.0, 81.1]
TABLE = """Table 1: Test accuracy (%).

| Method | Cora |
|---|---|
| Fernnet | 60.0 |
| MLP | 55.0 |
| SGC | 70.0 |
| GCN | 81.0 |
"""


def load(place, text=f"{PUBLIC} {UNREAD}", table=TABLE, headline="GCN"):
    """The folder of each row, by its method."""
    (place / "paper.md").write_text(f"# Edges\n\n## Experiments\n\n{text}\n\n{table}")
    repro_nb.load(place / "paper.md", method=headline, dir=place / "run")
    report = repro_nb.load(place / "run", table="main")
    return {each.method: each.folder for each in report.results}


@pytest.fixture
def rows(tmp_path):
    folders = load(tmp_path)
    for method in ("SGC", "GCN"):
        add_look(folders[method], OURS)
    return folders


def printed(capsys, *arguments):
    capsys.readouterr()
    invoke(list(map(str, arguments)), "repro")
    return capsys.readouterr().out


def states(rows):
    points = {m: repro_nb.review(rows[m]).points for m in ("GCN", "SGC", "MLP")}
    return {m: point.settled and point.settled.outcome for m, (point,) in points.items()}


def test_every_report_gives_a_rows_reason_and_its_points(rows, tmp_path, capsys):
    def reports():
        exported = repro_nb.export(rows["GCN"], tmp_path / "out")
        files = [Path(each).read_text() for each in (exported.report, exported.notebook)]
        assert not any("progress stalls" in each for each in files)
        return [*files, printed(capsys, "status", rows["GCN"])]

    about = repro_nb.review(rows["SGC"]).points[0].problem
    assert "how the method is trained" in about and about.endswith("(Experiments).")
    for text in reports():
        assert "the paper reports 70.0" in text and f"Open: {about}" in text
    repro_nb.review(rows["SGC"], harmless=["all"], reason="No step size <b>here</b>.")
    page, *others = reports()
    for text in (page, *others, shown(rows["GCN"], "outcome")):
        assert "A review judged 1 point on the set-up harmless." in text
        assert f"Judged harmless by you: {about} Reason: No step size" in text
    assert "&lt;b&gt;here" in page
    assert "1 is settled and none is open." in repro_nb.review(rows["SGC"]).summary


def test_an_export_says_that_it_is_the_whole_study(rows, tmp_path, capsys):
    text = printed(capsys, "export", rows["SGC"], "--out", tmp_path / "out")
    counts = "1 reproduced, 1 inconclusive, 1 not run, 1 without code"
    assert f"Exported the whole study, with 4 cells: {counts}" in text
    assert f"is exported with its study, {rows['GCN']}" in text


def test_a_review_names_the_other_experiments_with_open_points(rows, capsys):
    assert [e.folder for e in repro_nb.review(rows["GCN"]).others] == [rows["SGC"], rows["MLP"]]
    assert {e.folder for e in repro_nb.review(rows["SGC"]).others} == {rows["GCN"], rows["MLP"]}
    text = printed(capsys, "review", rows["GCN"])
    assert f"(inconclusive): 1 open. `repro review {shlex.quote(rows['SGC'])}`" in text
    assert "--everywhere" in text
    command = f"`repro review {shlex.quote(rows['SGC'])}` settles"
    assert command in printed(capsys, "status", rows["GCN"])


@pytest.mark.parametrize("first", ["GCN", "SGC"])
def test_a_point_is_settled_for_other_rows_only_when_that_is_asked_for(rows, first):
    repro_nb.review(rows[first], harmless=["all"])
    assert [method for method, state in states(rows).items() if state] == [first]
    repro_nb.review(rows["MLP"], differs=["all"])
    repro_nb.review(rows[first], harmless=["all"], everywhere=True)
    assert states(rows) == {"GCN": "harmless", "SGC": "harmless", "MLP": "differs"}
    assert "better than paper" in shown(rows["GCN"], "outcome")
    repro_nb.review(rows[first], reopen=["all"], everywhere=True)
    assert states(rows) == {"GCN": None, "SGC": None, "MLP": "differs"}
    with pytest.raises(ReproError, match="goes with --harmless"):
        repro_nb.review(rows[first], everywhere=True)


def test_a_dismissal_stays_in_the_headlines_column(tmp_path):
    table = (
        "Table 1: Errors on ETTh1.\n\n| Method | Horizon | MSE |\n|---|---|---|\n"
        "| Linear | 96 | 0.38 |\n| Linear | 192 | 0.42 |\n"
        "| NLinear | 96 | 0.37 |\n| NLinear | 192 | 0.41 |\n"
    )
    load(tmp_path, "We forecast ETTh1.", table, "NLinear")
    repro_nb.review(tmp_path / "run", harmless=["all"])
    results = repro_nb.status(tmp_path / "run").results
    settled = [e.conditions for e in results if any(point.settled for point in e.points)]
    assert settled == [results[0].conditions] * 2


def test_that_numbers_are_copied_is_one_point(tmp_path):
    copied = "The results of all baselines are taken from Writer et al. (2023)."
    folder = load(tmp_path, f"{PUBLIC} {copied}")["SGC"]
    assert [(p.topic, p.quote) for p in repro_nb.review(folder).points] == [("quoted", copied)]


RIVAL = "We also compare with Fernnet (Writer, 2020)."
SPELLED = "We also compare with the fern pruning algorithm (FPA)."


@pytest.mark.parametrize(
    ("text", "is_open"),
    [
        (f"### Baselines\n\nWe compare with SGC and MLP.\n\n{RIVAL} {UNREAD}", False),
        (f"{SPELLED} In fern pruning, t{UNREAD[1:]}", False),
        (f"{SPELLED} {UNREAD}", True),
        (f"### Baselines\n\n{RIVAL} {UNREAD}", True),
        (f"### Baselines\n\nWe compare with MLP.\n\n{RIVAL} So is SGC. {UNREAD}", True),
        (f"### Baselines\n\nWe try MLP.\n\n{RIVAL} All models see one graph. {UNREAD}", True),
    ],
)
def test_a_sentence_on_another_rows_method_is_no_point(tmp_path, text, is_open):
    table = TABLE.replace("| MLP", "| FPA | 50.0 |\n| MLP")
    folder = load(tmp_path, f"{PUBLIC}\n\n{table}\n{text}", "")["SGC"]
    assert any("progress stalls" in p.quote for p in repro_nb.review(folder).points) == is_open


def test_each_size_of_a_split_quotes_the_sentence_that_has_it(tmp_path):
    load(tmp_path, "We use a test set of 900 nodes. There is a validation set of 300 nodes.")
    settings = repro_nb.read(tmp_path / "paper.md").settings
    found = {s.name: str(s.value) in s.quote for s in settings if s.name.endswith("_size")}
    assert found == {"test_size": True, "validation_size": True}


def test_every_column_has_a_heading(rows):
    results = repro_nb.status(rows["GCN"]).results
    assert tables.beside_ours(results).header[1:] == ["result"]
    other = results[0].model_copy(update={"conditions": {"variant": "deep"}})
    assert tables.beside_ours([*results, other]).header[1:] == ["main results", "variant deep"]


def test_the_conclusions_are_counted_in_sentences():
    def tally(*found):
        cell = {"better": "A", "worse": "B", "dataset": "Cora", "metric": "accuracy"}
        return tables.tally([Conclusion(**cell, outcome=o, against=a) for o, a in found])

    assert (
        tally(("untested", "printed"))
        == "The one ordering that we take from the table is untested."
    )
    assert tally(("holds", "run"), ("holds", "printed"), ("reversed", "printed")) == (
        "Of the 3 orderings that we take from the table, 1 is reversed and 2 hold. We tested 1"
        " against a"
        " rival that we ran and 2 against a rival's printed number."
    )


def test_a_bundles_cell_that_has_not_run_is_named_and_not_doubted(rows, tmp_path):
    exported = repro_nb.export(rows["GCN"], tmp_path / "out")
    summary = repro_nb.load(exported.bundle, dir=tmp_path / "theirs").bundle.summary
    assert "For SGC on Cora: accuracy, the bundle's numbers are still to be checked" in summary
    assert "not confirmed" not in summary and "Baseline" not in summary
