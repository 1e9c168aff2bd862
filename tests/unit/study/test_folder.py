import json
import shutil

import pytest
from support_runs import decisions, editing, replace, shown, source, write_paper

import repro_nb
from repro_nb import ReproError
from repro_nb.report import in_notebook
from repro_nb.store.folder import Folder


@pytest.fixture
def folder(tmp_path):
    repro_nb.load(write_paper(tmp_path / "paper.md"), dir=tmp_path / "é run")
    return tmp_path / "é run"


def test_loading_runs_nothing(folder):
    report = repro_nb.status(folder)
    assert (report.verdict, report.attempts, report.test_looks) == (None, 0, 0)
    assert "not run yet" in shown(folder, "outcome")


def test_loading_again_keeps_the_users_edits(folder, tmp_path):
    replace(folder, "parameters", "epochs = 30", "epochs = 7")
    epochs = decisions(repro_nb.load(tmp_path / "paper.md", dir=folder))["epochs"]
    assert (epochs.value, epochs.source) == (7, "user")


@pytest.mark.parametrize(
    "change", [{"tolerance": 30}, {"blind": True}, {"method": "CNN"}, {"value": "50"}]
)
def test_the_claim_and_tolerance_are_fixed(folder, change):
    with pytest.raises(ReproError, match="holds another reproduction"):
        repro_nb.load(folder, **change)


def test_another_paper_does_not_overwrite_a_folder(folder, tmp_path):
    before = (folder / "notebook.ipynb").read_bytes()
    with pytest.raises(ReproError, match="holds another reproduction"):
        repro_nb.load(write_paper(tmp_path / "other.md", value="50.0"), dir=folder)
    assert (folder / "notebook.ipynb").read_bytes() == before


def test_a_users_own_notebook_is_not_overwritten(tmp_path):
    (tmp_path / "notebook.ipynb").write_text("mine")
    with pytest.raises(ReproError, match="already has notebook"):
        repro_nb.load(write_paper(tmp_path / "paper.md"), dir=tmp_path)
    assert (tmp_path / "notebook.ipynb").read_text() == "mine"


def test_a_setting_can_be_undone(folder):
    assert decisions(repro_nb.load(folder, set={"dropout": "0.3"}))["dropout"].value == 0.3
    restored = decisions(repro_nb.undo(folder))["dropout"]
    assert (restored.value, restored.source) == (0.0, "default")
    with pytest.raises(ReproError, match="nothing to undo"):
        repro_nb.undo(folder)


def test_a_change_lost_to_a_stale_save_is_restored_around_the_users_edit(folder):
    stale = (folder / "notebook.ipynb").read_bytes()
    repro_nb.load(folder, set={"dropout": 0.3})
    (folder / "notebook.ipynb").write_bytes(stale)
    replace(folder, "parameters", "epochs = 30", "epochs = 7")
    assert any("older copy" in note for note in repro_nb.status(folder).notes)
    now = decisions(repro_nb.repair(folder))
    assert (now["dropout"].value, now["epochs"].value) == (0.3, 7)


def test_editing_a_locked_cell_is_reported(folder):
    replace(folder, "metrics", "100 *", "101 *")
    assert (
        "You unlocked these cells by editing them: metrics." in repro_nb.status(folder).deviations
    )


def test_a_second_writer_is_refused_and_a_reader_is_not(folder):
    with Folder(folder).exclusive():
        with pytest.raises(ReproError, match="Another run is using"):
            repro_nb.run(folder, kernel="local")
        assert repro_nb.status(folder).attempts == 0


def test_a_moved_folder_saved_on_windows_opens(folder, tmp_path):
    moved = shutil.move(folder, tmp_path / "moved")
    for name in ("notebook.ipynb", "reproduction.json"):
        content = json.loads((moved / name).read_bytes())
        for cell in content.get("cells", []):
            cell["source"] = "".join(cell["source"]).replace("\n", "\r\n")
        (moved / name).write_text(json.dumps(content, indent=1), "utf-8-sig", newline="\r\n")
    report = repro_nb.status(moved)
    assert (report.deviations, report.folder) == ([], str(moved))


@pytest.mark.parametrize("so_far", [None, b"", b'{"cells": [', b'{"cells": ["\xc2'])
def test_a_notebook_that_an_editor_is_saving_is_waited_for(folder, monkeypatch, so_far):
    """Jupyter empties the file and fills it again. Some editors move it away first."""
    path = folder / "notebook.ipynb"
    whole, before = path.read_bytes(), repro_nb.status(folder)
    path.unlink()
    if so_far is not None:
        path.write_bytes(so_far)
    monkeypatch.setattr("time.sleep", lambda _: path.write_bytes(whole))
    assert repro_nb.status(folder) == before


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("reproduction.json", "{", "damaged"),
        ("reproduction.json", "[]", "damaged"),
        ("reproduction.json", '{"format_version": 99}', "later repro_nb"),
        ("notebook.ipynb", "", "damaged"),
        ("notebook.ipynb", "[]", "damaged"),
        ("notebook.ipynb", '{"nbformat": 4.0, "nbformat_minor": 5.0, "cells": []}', "damaged"),
    ],
)
def test_a_damaged_file_is_named(folder, name, content, message):
    (folder / name).write_text(content)
    with pytest.raises(ReproError, match=f"{name}.*{message}"):
        repro_nb.status(folder)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("epochs = (", "not valid Python"),
        ("epochs = f()", "plain value"),
        ("epochs, layers = 1, 2", "plain value"),
        ("epochs //= 2", "plain value"),
        ("epochs = 0", "from 1"),
    ],
)
def test_a_broken_parameters_cell_is_explained(folder, line, message):
    with editing(folder) as cells:
        cells["parameters"].source += f"\n{line}"
    with pytest.raises(ReproError, match=message):
        repro_nb.status(folder)


def test_an_unknown_method_gets_an_open_cell_and_no_run(tmp_path):
    paper = write_paper(tmp_path / "paper.md", method="WaveMixer")
    report = repro_nb.run(paper, dir=tmp_path / "run", kernel="local")
    assert (report.verdict, report.attempts, report.success) == ("needs_implementation", 0, False)
    assert "NotImplementedError" in source(report.folder, "model-open")


def test_what_is_saved_while_a_change_is_being_written_is_kept_with_it(folder):
    opened = Folder(folder)
    read = opened.notebook()
    read.use(seeds=9)
    replace(folder, "parameters", "epochs = 30", "epochs = 7")
    assert not opened.save(read)
    assert opened.notebook().values()["epochs"] == 7


def test_what_is_saved_while_the_report_is_being_written_is_kept_with_it(folder, monkeypatch):
    def user_saves(*given):
        monkeypatch.setattr(in_notebook, "_plot", plot)
        replace(folder, "parameters", "epochs = 30", "epochs = 7")
        return plot(*given)

    plot = in_notebook._plot
    monkeypatch.setattr(in_notebook, "_plot", user_saves)
    now = decisions(repro_nb.load(folder, set={"dropout": 0.3}))
    assert (now["dropout"].value, now["epochs"].value) == (0.3, 7)
    assert "epochs = 7" in source(folder, "parameters")
