"""Loading a table."""

import re
from pathlib import Path

import jupytext
import nbformat
import pytest
from nbformat.v4 import new_code_cell
from support_runs import decisions, editing, shown

import repro_nb
from repro_nb import ReproError
from repro_nb.core import tables
from repro_nb.notebook.cells import template
from repro_nb.store.folder import Folder
from repro_nb.ui.cli import invoke

PAPER = """# Lines Suffice

## Abstract

A known forecaster does well on ETTh2.

## Experiments

We use a look-back window of 336 for all models.

Table 1: Ablation of the parts on ETTh1.

| Method | Horizon | MSE |
|---|---|---|
| Full model | 96 | 0.374 |
| w/o shift | 96 | 0.399 |

Table 2: Forecasting errors.

| Method | Horizon | ETTh1 MSE | ETTh1 MAE | ETTh2 MSE | ETTh2 MAE |
|---|---|---|---|---|---|
| Bigformer | 96 | 0.449 | 0.459 | 0.358 | 0.397 |
| Linear | 96 | 0.375 | 0.397 | 0.288 | 0.352 |
| NLinear | 96 | 0.374 | 0.394 | 0.277 | 0.338 |
| NLinear | 192 | 0.408 | 0.415 | 0.344 | 0.381 |
"""
UNKNOWN = (
    "# Moss\n\nTable 1: Accuracy.\n\n| Method | Lichens |\n|---|---|\n| Moss (ours) | 91.2 |\n"
)


@pytest.fixture
def paper(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (path := tmp_path / "paper.md").write_text(PAPER)
    return path


def cells(report):
    return {(r.method, r.dataset, r.conditions["horizon"], r.metric): r for r in report.results}


def test_with_no_claim_named_it_is_the_main_table(paper):
    report = repro_nb.load(paper)
    found = cells(report)
    assert (len(found), {each.table for each in report.results}) == (16, {"Table 2"})
    assert (report.results[0].method, report.results[0].dataset) == ("Linear", "ETTh2")
    assert found["Bigformer", "ETTh1", "96", "MSE"].verdict == "needs_implementation"
    errors = [found["Linear", "ETTh1", "96", each] for each in ("MSE", "MAE")]
    assert [(each.verdict, each.reported) for each in errors] == [(None, 0.375), (None, 0.397)]
    assert errors[0].folder == errors[1].folder
    assert len({each.folder for each in report.results} - {None}) == 6
    assert {each.outcome for each in report.conclusions} == {"untested"}
    assert tables.wording(report.conclusions[0]) in tables.untested(report.conclusions)
    assert "| 0.449 (no code) |" in shown(report.folder, "outcome")
    assert "11 more cells" in report.next_step


def test_a_later_call_adds_cells_and_keeps_the_headline(paper):
    first = repro_nb.load(paper, table=2, dataset="ETTh1", where={"horizon": 96})
    second = repro_nb.load(paper, table="main", dataset="ETTh2", method="Linear")
    third = repro_nb.load(first.folder, table="Table 2", dataset="ETTh2", method="Bigformer")
    assert [len(each.results) for each in (first, second, third)] == [6, 8, 10]
    assert (third.folder, third.results[0]) == (first.folder, first.results[0])


def test_naming_a_claim_gives_that_claim(paper):
    assert len(repro_nb.load(paper, method="Linear").results) == 1


def test_an_unknown_table_is_refused_with_those_there_are(paper):
    with pytest.raises(ReproError, match="takes main, 1, 2"):
        repro_nb.load(paper, table=7)
    assert not Path("reproductions").exists()


def test_a_setting_reaches_every_experiment_and_a_review_only_its_dataset(paper):
    report = repro_nb.load(paper, table="main", method="NLinear", set={"batch_size": 7})
    repro_nb.review(report.folder, set={"lookback": 104, "horizon": 48}, reason="Misread.")
    found = {
        key[1:3]: [decisions(repro_nb.status(each.folder))[name].value for name in NAMES]
        for key, each in cells(report).items()
    }
    assert found == {
        ("ETTh2", "96"): [7, 104, 48],
        ("ETTh2", "192"): [7, 104, 192],
        ("ETTh1", "96"): [7, 336, 96],
        ("ETTh1", "192"): [7, 336, 192],
    }


NAMES = ("batch_size", "lookback", "horizon")


def test_an_edited_paper_reaches_every_cell(paper):
    repro_nb.load(paper, table=2, dataset="ETTh1", where={"horizon": 96})
    paper.write_text(PAPER.replace("0.449", "0.450").replace("0.374 | 0.394", "0.385 | 0.398"))
    found = cells(repro_nb.load(paper, table=2, dataset="ETTh1", where={"horizon": 96}))
    assert found["Bigformer", "ETTh1", "96", "MSE"].reported == 0.45
    assert [found["NLinear", "ETTh1", "96", e].reported for e in ("MSE", "MAE")] == [0.385, 0.398]


def test_a_bundle_holds_the_whole_table(paper, tmp_path):
    report = repro_nb.load(paper, table=2, dataset="ETTh1", where={"horizon": 96})
    exported = repro_nb.export(report.folder, tmp_path / "out")
    assert "0.449 (no code)" in Path(exported.report).read_text("utf-8")
    arrived = repro_nb.load(exported.bundle, dir=tmp_path / "arrived")
    assert [(r.label, r.verdict) for r in arrived.results] == [
        (r.label, r.verdict) for r in report.results
    ]


def test_an_unknown_dataset_is_loaded_and_can_be_given_later(paper, tmp_path):
    paper.write_text(UNKNOWN)
    report = repro_nb.load(paper)
    assert (report.verdict, "--data PATH" in report.next_step) == ("needs_implementation", True)
    (tmp_path / "lichens.csv").write_text("x,y\n1,0\n")
    assert "data unit" in repro_nb.load(report.folder, data=tmp_path / "lichens.csv").next_step


def test_giving_data_does_not_overwrite_an_edit(paper):
    paper.write_text(UNKNOWN)
    folder = repro_nb.load(paper).folder
    with editing(folder) as found:
        found["about-setup"].source += "\nMy note."
    repro_nb.load(folder)
    with pytest.raises(ReproError, match="has been changed"):
        repro_nb.load(folder, data="none")
    assert "My note." in Path(folder, "notebook.ipynb").read_text("utf-8")


def test_a_paper_with_no_number_is_loaded(paper, capsys):
    paper.write_text("# Musings\n\n## Experiments\n\nWe train with a learning rate of 0.03.\n")
    report = repro_nb.load(paper)
    assert (report.results, "--value" in report.next_step) == ([], True)
    assert "0.03" in Path(report.notebook).read_text("utf-8")
    assert invoke(["load", str(paper)], "repro") == 0
    assert "--value" in capsys.readouterr().out


def test_read_prints_a_table_as_a_table(paper, capsys):
    invoke(["read", str(paper)], "repro")
    lines = [line.split() for line in capsys.readouterr().out.splitlines()]
    assert ["ETTh1,", "horizon", "96,", "MSE", "0.449", "0.375", "0.374"] in lines


def small(paper):
    report = repro_nb.load(paper, table=2, dataset="ETTh1")
    return report, {key[::2]: each.folder for key, each in cells(report).items()}


def cell_of(found, folder):
    (cell,) = (
        c for c in found.values() if c.source.startswith(f"%%experiment {Path(folder).name}")
    )
    return cell


def fingerprints(folders):
    return {
        key: Folder(Path(each)).notebook().fingerprint() for key, each in folders.items() if each
    }


@pytest.mark.parametrize(
    ("text", "changed"),
    [
        ("class NLinear(", {("NLinear", "96"), ("NLinear", "192")}),
        ("def train_epoch(", {("Linear", "96"), ("NLinear", "96"), ("NLinear", "192")}),
        ("nn.Linear(decisions", {("Linear", "96")}),
        ("def switch_to(", set()),
    ],
)
def test_an_edit_changes_only_the_experiments_that_use_the_cell(paper, text, changed):
    report, folders = small(paper)
    before = fingerprints(folders)
    with editing(report.folder) as found:
        (cell,) = (each for each in found.values() if text in each.source)
        cell.source += "\nextra = 1"
    assert {key for key, each in fingerprints(folders).items() if each != before[key]} == changed


def test_a_decision_is_edited_in_its_experiments_cell(paper):
    report, folders = small(paper)
    with editing(report.folder) as found:
        cell = cell_of(found, folders["NLinear", "192"])
        cell.source = re.sub(r"batch_size = \d+", "batch_size = 5", cell.source)
    sizes = [decisions(repro_nb.status(folders["NLinear", h]))["batch_size"] for h in ("192", "96")]
    assert (sizes[0].value, sizes[0].source, sizes[1].value != 5) == (5, "user", True)

    with editing(report.folder) as found:
        cell = cell_of(found, folders["NLinear", "192"])
        cell.source = cell.source.replace("batch_size = 5", "batch_size = five")
    with pytest.raises(ReproError, match=r"nlinear-on-etth1-horizon-192.*batch_size a plain value"):
        repro_nb.status(report.folder)


def test_an_older_copy_loses_no_experiment_and_none_of_its_changes(paper):
    report = repro_nb.load(paper, table=2, dataset="ETTh1", method="Linear")
    older = Path(report.notebook).read_bytes()
    folder = small(paper)[1]["NLinear", "192"]
    repro_nb.load(folder, set={"batch_size": 5})
    Path(report.notebook).write_bytes(older)
    assert decisions(repro_nb.repair(folder))["batch_size"].value == 5
    with editing(report.folder) as found:
        assert "batch_size = 5" in cell_of(found, folder).source
        assert sum("class NLinear(" in each.source for each in found.values()) == 1


def test_a_trip_through_jupytext_changes_no_experiment(paper):
    report, folders = small(paper)
    repro_nb.load(folders["NLinear", "96"], set={"batch_size": 5})
    before, path = fingerprints(folders), Path(report.notebook)
    script = jupytext.writes(jupytext.read(path), "py:percent")
    jupytext.write(jupytext.reads(script, "py:percent"), path)
    count = len(jupytext.read(path).cells)
    repro_nb.load(report.folder)
    assert (fingerprints(folders), len(jupytext.read(path).cells)) == (before, count)


def test_the_users_method_for_the_headline_is_no_other_experiments(paper):
    report, folders = small(paper)
    before, notebook = fingerprints(folders), nbformat.read(report.notebook, 4)
    at = [cell.id for cell in notebook.cells].index("progress")
    notebook.cells.insert(at, new_code_cell("def build_model(decisions, data):\n    return None"))
    nbformat.write(notebook, report.notebook)
    assert [key for key, e in fingerprints(folders).items() if e != before[key]] == [
        ("Linear", "96")
    ]


def test_an_experiment_waits_for_a_run_of_its_study(paper):
    report, folders = small(paper)
    with Folder(Path(report.folder)).exclusive(), pytest.raises(ReproError, match="Another run"):
        repro_nb.load(folders["NLinear", "96"], set={"batch_size": 5})


def test_a_setting_may_name_a_decision_that_only_another_experiment_has(paper):
    paper.write_text(PAPER.replace("| NLinear | 192", "| DLinear | 192"))
    report = repro_nb.load(paper, table=2, dataset="ETTh1", set={"kernel_size": 5})
    its = cells(report)["DLinear", "ETTh1", "192", "MSE"].folder
    assert its != report.folder
    assert decisions(repro_nb.status(its))["kernel_size"].value == 5
    with pytest.raises(ReproError, match="no decision named"):
        repro_nb.load(report.folder, set={"kernel": 5})


def test_a_plain_cell_among_the_experiments_may_not_redefine_their_code(paper):
    path = Path(repro_nb.load(paper).notebook)
    notebook = nbformat.read(path, 4)
    at = [cell.id for cell in notebook.cells].index("table-switch")
    notebook.cells.insert(at, added := new_code_cell("my_note = 1"))
    nbformat.write(notebook, path)
    repro_nb.status(path.parent)
    added.source = "def build_model(decisions, data): ..."
    nbformat.write(notebook, path)
    with pytest.raises(ReproError, match="sets `build_model`"):
        repro_nb.status(path.parent)


def test_by_hand_another_dataset_is_read_by_all_of_the_readers_cells():
    code = {each.metadata["name"]: each.source for each in template("study.py")}
    ran = [
        "import re; decisions = {}",
        "DATASET = 1",
        "raw = [DATASET]",
        "raw.append('edited'); criterion = lambda: 'of the task'",
        "before_the_method = dict(globals())",
        "criterion = lambda: 'of the method'; replaced_by_the_method = {'criterion': criterion}",
        code["table-switch"],
    ]
    notebook = {"In": ran, "PARTS": {"dataset-b": {"": "DATASET = 2"}}}
    notebook["EXPERIMENTS"] = {"other": ("", ["dataset-b"])}
    exec("\n".join(ran), notebook)
    notebook["switch_to"]("other", notebook)
    assert (notebook["raw"], notebook["criterion"]()) == ([2, "edited"], "of the method")
