"""A table, run on real data."""

import re
import subprocess
from pathlib import Path

import nbformat
import pytest
from support_runs import clean_variables, editing, environment_without_repro_nb, shown

import repro_nb

QUICK = {"kernel": "local", "seeds": 3, "without": ["somatic"]}
PAPER = """# Words Suffice

## Experiments

We classify the questions of TREC with its standard split.

Table 1: Test results on TREC (%).

| Method | Accuracy | Error |
|---|---|---|
| Oldnet | 60.0 | 40.0 |
| MNB-bi | 70.0 | 30.0 |
| MNB-uni | 95.0 | 5.0 |
"""


def test_a_planted_wrong_ordering_is_reversed(tmp_path, mirror):
    (tmp_path / "paper.md").write_text(PAPER)
    report = repro_nb.run(tmp_path / "paper.md", dir=tmp_path / "run", **QUICK)
    ours = {(each.method, each.metric): each.mean for each in report.results}
    assert ours["MNB-bi", "Accuracy"] > ours["MNB-uni", "Accuracy"] > 60
    assert ours["MNB-bi", "Error"] == pytest.approx(100 - ours["MNB-bi", "Accuracy"], abs=1e-3)
    assert ours["Oldnet", "Error"] is None
    found = {(c.worse, c.metric): (c.against, c.outcome) for c in report.conclusions}
    assert found["MNB-bi", "Accuracy"] == found["MNB-bi", "Error"] == ("run", "reversed")
    assert "MNB-uni ahead of MNB-bi on TREC, Error | our run" in shown(report.folder, "outcome")
    page = Path(repro_nb.export(report.folder, tmp_path / "out").report).read_text("utf-8")
    assert "lead in %" in page


GRAPHS = """# Edges Suffice

## Experiments

We use the standard public split, with 20 labels per class, 500 validation and 1000 test nodes.

Table 1: Test accuracy (%).

| Method | Cora | Citeseer |
|---|---|---|
| MLP | 55.1 | 46.5 |
| LP | 68.0 | - |
"""


def rerun(folder, python, *parameters):
    """The table that papermill gives, by experiment."""
    command = [python, "-m", "papermill", "notebook.ipynb", "rerun.ipynb", *parameters]
    subprocess.run(command, cwd=folder, env=clean_variables(python), check=True)
    cells = {each.id: each for each in nbformat.read(Path(folder, "rerun.ipynb"), 4).cells}
    assert "standard deviation" in cells["outcome"].outputs[0].data["text/html"]
    html = cells["table-runs"].outputs[-1].data["text/html"]
    rows = re.findall(
        r"<th>([a-z]+-on-[a-z]+).*?<td>.*?<td>(.*?)</td>.*?<td>.*?<td>(\d+)", html, re.S
    )
    return {name: (float(mean), int(seeds)) for name, mean, seeds in rows}


@pytest.mark.long
def test_one_notebook_holds_the_table_and_an_edit_reruns_only_its_experiments(tmp_path, mirror):
    (tmp_path / "paper.md").write_text(GRAPHS)
    folder = tmp_path / "run"
    report = repro_nb.run(tmp_path / "paper.md", dir=folder, set={"epochs": 8}, **QUICK)
    assert [each for each in folder.rglob("*.ipynb") if "attempts" not in each.parts] == [
        folder / "notebook.ipynb"
    ]
    text = (folder / "notebook.ipynb").read_text("utf-8")
    for code in ("class LabelPropagation(", "def train_epoch(", "def load_data("):
        assert text.count(code) == 1

    def attempts():
        return {(r.method, r.dataset): repro_nb.status(r.folder).attempts for r in report.results}

    before = attempts()
    with editing(folder) as cells:
        (cell,) = (each for each in cells.values() if "class LabelPropagation(" in each.source)
        cell.source = cell.source.replace('decisions["iterations"])', "1)")
    report = repro_nb.run(folder, **QUICK)
    assert [key for key, count in attempts().items() if count > before[key]] == [("LP", "Cora")]

    ours = {f"{r.method}-on-{r.dataset}".lower(): r.mean for r in report.results}
    python = environment_without_repro_nb(tmp_path / "env")
    again = rerun(folder, python)
    assert {name: mean for name, (mean, _) in again.items()} == pytest.approx(ours, abs=1e-3)
    chosen = rerun(folder, python, "-p", "experiments", "Citeseer mlp", "-p", "seeds", "2")
    assert {name: seeds for name, (_, seeds) in chosen.items()} == {"mlp-on-citeseer": 2}
