"""Real papers and real data, to a verdict."""

import json
import subprocess

import nbformat
import pytest
from nbclient import NotebookClient
from nbformat.v4 import new_code_cell, new_notebook
from support_runs import (
    clean_variables,
    decisions,
    environment_without_repro_nb,
    installed_from_a_wheel,
    small_reproduction,
)

import repro_nb
from repro_nb.core.execution import EVENT_MIME
from repro_nb.store.folder import Folder


def test_the_first_example_starts_from_a_wheel_outside_the_checkout(tmp_path):
    """Its first attempt. tests/benchmarks/main_job.py takes it to its verdict."""
    installed, here = installed_from_a_wheel(tmp_path)
    command = [installed, "run", "2011.14439", "--method", "CNN", "--once", "--json"]
    done = subprocess.run([*command, "--kernel", "local"], check=False, **here)
    assert "the shipped graph, because arXiv is out of reach" in done.stderr
    report = json.loads(done.stdout)
    (attempt,) = Folder(tmp_path / report["folder"]).attempts
    assert attempt.sound and [75 < run["validation"] < 92 for run in attempt.runs] == [True] * 2


@pytest.mark.long
def test_a_graph_paper_is_reproduced_and_its_notebook_reruns_without_us(mirror, tmp_path):
    report = repro_nb.run(
        "1609.02907", dataset="Cora", blind=True, seeds=8, dir=tmp_path / "run", kernel="local"
    )
    assert (report.verdict, report.test_looks) == ("reproduced", 1)
    assert report.calibration.status == "calibrated"
    assert decisions(report)["feature_normalization"].source == "stated"
    live = nbformat.read(report.notebook, as_version=4)
    assert "**Verdict: reproduced.**" in live.cells[1].outputs[-1].data["text/markdown"]
    assert all(cell.execution_count for cell in live.cells if cell.cell_type == "code")

    python = environment_without_repro_nb(tmp_path / "env")
    variables = {k: v for k, v in clean_variables(python).items() if "MIRROR" not in k}
    here = {"cwd": report.folder, "env": variables, "capture_output": True}
    assert subprocess.run([python, "-c", "import repro_nb"], check=False, **here).returncode
    rerun = [python, "-m", "papermill", "notebook.ipynb", "out.ipynb", "-p", "seed", "7"]
    subprocess.run([*rerun, "-p", "seeds", "3"], check=True, **here)
    cells = nbformat.read(tmp_path / "run" / "out.ipynb", as_version=4).cells
    shown = [out.get("data", {}) for cell in cells for out in cell.get("outputs", [])]
    events = {each[EVENT_MIME]["kind"]: each[EVENT_MIME] for each in shown if EVENT_MIME in each}
    assert [run["seed"] for run in events["runs"]["runs"]] == [7, 8, 9]
    assert all(78 < run["test"]["accuracy"] < 84 for run in events["runs"]["runs"])
    assert "end" in events
    mean = sum(run["test"]["accuracy"] for run in events["runs"]["runs"]) / 3
    assert cells[1].outputs[0].data["text/markdown"].startswith(f"**This run gives {mean:.4g}**")
    assert "Verdict" not in json.dumps(cells)


@pytest.mark.long
def test_a_forecasting_protocol_is_recovered_blind_and_confirmed_by_the_baseline(mirror, tmp_path):
    claim = {"method": "DLinear", "dataset": "ETTh1", "metric": "MSE", "where": {"horizon": 96}}
    options = {"blind": True, "dir": tmp_path / "run", "kernel": "local", "max_attempts": 1}
    report = repro_nb.run("2205.13504", **claim, **options)
    assert (report.results[0].reported, report.calibration.status) == (0.375, "calibrated")
    found = decisions(report)
    assert (found["lookback"].value, found["lookback"].source) == (336, "stated")
    expected = {"split": "rows 8640:2880:2880", "scaling": "standard", "drop_last_batch": 32}
    for name, value in expected.items():
        assert (found[name].value, found[name].source) == (value, "relational")
        assert ".py:" in found[name].evidence
        assert "confirmed by the paper's “Repeat” baseline (Table 2)" in found[name].evidence


@pytest.mark.long
def test_an_untrained_baseline_is_reproduced_and_ablated(mirror, tmp_path):
    claim = {"method": "Repeat", "dataset": "ILI", "metric": "MSE", "where": {"horizon": 24}}
    report = repro_nb.run("2205.13504", **claim, dir=tmp_path / "run", kernel="local", ablate=True)
    assert (report.verdict, report.test_looks) == ("reproduced", 1)
    assert report.results[0].mean == pytest.approx(6.587, abs=5e-4)
    effects = {each.name: each for each in report.ablation}
    assert effects["drop_last_batch"].mean == pytest.approx(6.213, abs=5e-4)
    assert effects["batch_size"].change == 0


@pytest.mark.long
def test_the_magics_load_run_and_explain_errors(tmp_path):
    folder = small_reproduction(tmp_path, text="We use a learning rate of 0.01 for 3 epochs.")
    lines = [
        "%load_ext repro_nb",
        "%repro load 2011.14439 --method CNN --dir 'first one'",
        "%repro load no-such-paper.pdf",
        f"%repro status '{folder}'",
        "%repro run --kernel local --seeds 3",
    ]
    notebook = new_notebook(cells=[new_code_cell(line) for line in lines])
    client = NotebookClient(notebook, resources={"metadata": {"path": tmp_path}})
    _, loaded, failed, _, ran = (cell.outputs for cell in client.execute().cells)
    assert '<a href="first%20one/notebook.ipynb"' in loaded[-1].data["text/html"]
    assert "arXiv is out of reach" in loaded[-1].data["text/html"]
    assert (tmp_path / "first one" / "notebook.ipynb").is_file()
    assert [(out.output_type, out.text[:6]) for out in failed] == [("stream", "Error:")]
    progress, table, curves = (out.data for out in ran if out.data != {"text/plain": ""})
    assert "look 1 of at most 3" in progress["text/plain"]
    assert "Verdict: not_comparable" in table["text/html"]
    traces = {each["name"]: each for each in curves["application/vnd.plotly.v1+json"]["data"]}
    assert traces["ends"]["x"] == [3, 3, 3]
