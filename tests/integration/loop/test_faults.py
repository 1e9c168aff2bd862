"""Faults planted in a working notebook, on a real kernel."""

import zipfile
from pathlib import Path

import pytest
from support_runs import decisions, editing, replace, shown, small_reproduction, source

import repro_nb
from repro_nb.store.folder import Folder

LAST_LAYER = "nn.Linear(width, data.classes)"
IN_EPOCH = "    total = 0.0\n"


@pytest.fixture
def folder(tmp_path):
    return small_reproduction(tmp_path)


def run(folder, attempts=2, **options):
    return repro_nb.run(folder, max_attempts=attempts, kernel="local", **options)


def names(report):
    return [each.name for each in report.findings if each.blocking]


def runs_again(report):
    return Folder(Path(report.folder)).attempts[-1].sound


def test_faults_in_the_code_are_named_and_repaired_one_after_another(folder):
    planted = (
        "import sys\nsys.exit(0)\nfor n in range(10**6):\n    print(n, 'x' * 999)\n"
        "unused = list(itertools.chain())\nimport copy"
    )
    replace(folder, "setup", "import copy", planted)
    replace(folder, "model-2", LAST_LAYER, LAST_LAYER + ".double()")
    replace(folder, "epoch", IN_EPOCH, IN_EPOCH + "    nn.Linear(5, 2)(inputs)\n")
    faults = ["early_exit", "endless_output", "missing_import", "dtype_error", "shape_error"]
    report = run(folder, attempts=len(faults) + 1)
    assert names(report) == faults
    assert [(r.diagnosis, r.status) for r in report.repairs] == [(f, "applied") for f in faults]
    assert runs_again(report)

    repro_nb.undo(folder)
    assert "nn.Linear(5, 2)" in source(folder, "epoch")


@pytest.mark.parametrize(
    ("finding", "rate"), [("nan_loss", 1e30), ("diverging_loss", 300), ("flat_loss", 0)]
)
def test_a_sick_loss_is_named_and_repaired(folder, finding, rate):
    replace(folder, "parameters", "learning_rate = 0.001", f"learning_rate = {rate}")
    report = run(folder)
    assert names(report) == [finding]
    assert [(each.diagnosis, each.status) for each in report.repairs] == [(finding, "applied")]
    assert runs_again(report)


@pytest.mark.parametrize(
    ("finding", "cell", "old", "new"),
    [
        ("missing_metric", "metrics", '"accuracy"', '"hit rate"'),
        ("failed_check", "model-2", "nn.ReLU()", "nn.Identity()"),
    ],
)
def test_a_fault_that_no_rule_mends_fails_by_name(folder, finding, cell, old, new):
    replace(folder, cell, old, new)
    report = run(folder)
    assert (names(report), report.verdict, report.stop_reason) == ([finding], "failed", "no_repair")
    assert (report.results[0].gap_percent, report.repairs) == (None, [])
    assert finding in shown(folder, "outcome").replace("\\", "")


def test_a_dead_kernel_is_tried_once_more_and_the_useless_repair_is_undone(folder):
    replace(folder, "setup", "import copy", "import os; os.kill(os.getpid(), 9)")
    report = run(folder, attempts=9)
    assert (names(report), report.verdict) == (["dead_kernel"] * 2, "failed")
    assert [each.status for each in report.repairs] == ["ineffective"]
    assert "workers = 0" in source(folder, "parameters")


def test_a_missing_package_is_installed_only_with_consent(folder, tmp_path, monkeypatch):
    info = "tiny_helper-1.0.dist-info"
    with zipfile.ZipFile(tmp_path / "tiny_helper-1.0-py3-none-any.whl", "w") as wheel:
        wheel.writestr("tiny_helper.py", "")
        wheel.writestr(
            f"{info}/METADATA", "Metadata-Version: 2.1\nName: tiny_helper\nVersion: 1.0\n"
        )
        wheel.writestr(
            f"{info}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n"
        )
        wheel.writestr(f"{info}/RECORD", "")
    monkeypatch.setenv("PIP_FIND_LINKS", str(tmp_path))
    replace(folder, "setup", "import copy", "import tiny_helper\nimport copy")
    report = run(folder)
    assert (names(report), report.attempts) == (["missing_package"], 1)
    assert [each.status for each in report.repairs] == ["proposed"]
    assert "`repro repair`" in report.explanation

    assert "You approved: Install tiny_helper." in repro_nb.repair(folder).deviations
    assert runs_again(run(folder, attempts=1))


def test_running_out_of_memory_keeps_the_batch_size_and_the_result(folder, tmp_path):
    """The error is the one that CUDA raises, so this needs no GPU."""
    fault = "torch.OutOfMemoryError('CUDA out of memory. Tried to allocate 2.00 GiB')"
    line = "            loss = loss_on(part, model, inputs, targets, decisions)"
    replace(
        folder,
        "epoch",
        line,
        f"            if len(part) > 40:\n                raise {fault}\n{line}",
    )
    report = run(folder)
    assert names(report) == ["out_of_memory"]
    assert (decisions(report)["micro_batches"].value, decisions(report)["batch_size"].value) == (
        4,
        128,
    )

    whole = small_reproduction(tmp_path / "whole")
    run(whole, attempts=1)
    ours, theirs = (
        [row["train_loss"] for row in Folder(each).attempts[-1].runs[0]["history"]]
        for each in (folder, whole)
    )
    assert ours == pytest.approx(theirs, rel=1e-2)


def test_a_memory_hog_is_named(folder, monkeypatch):
    monkeypatch.setenv("REPRO_NB_MEMORY", "300m")
    replace(folder, "setup", "import copy", "import time\nhog = b'x' * 2**29\ntime.sleep(60)")
    report = run(folder, attempts=1)
    assert names(report) == ["out_of_memory"]
    assert report.repairs[0].action == "Run one seed at a time"


def test_a_time_out_stops_on_the_budget_and_the_run_resumes(folder):
    replace(folder, "setup", "import copy", "import time; time.sleep(600)")
    report = run(folder, max_minutes=0.05)
    assert names(report) == ["timeout"]
    assert (report.verdict, report.stop_reason) == ("unfinished", "budget")
    replace(folder, "setup", "import time; time.sleep(600)", "import copy")
    assert runs_again(run(folder, attempts=1))


def test_a_look_that_cannot_end_in_the_time_left_is_not_begun(tmp_path):
    folder = small_reproduction(tmp_path, text="We use a learning rate of 0.01 for 300 epochs.")
    report = repro_nb.run(folder, kernel="local", seeds=1000, max_minutes=1)
    assert (report.stop_reason, report.attempts, report.test_looks) == ("budget", 1, 0)


def test_underfitting_is_repaired_once_the_user_agrees(tmp_path):
    text = "We use a learning rate of 0.0002."
    folder = small_reproduction(tmp_path, text=text)
    replace(folder, "parameters", "epochs = 30", "epochs = 2")
    report = run(folder, attempts=1)
    assert [each.name for each in report.findings] == ["underfitting"]
    assert [(each.action, each.status) for each in report.repairs] == [("epochs 2 → 8", "proposed")]
    repro_nb.repair(folder)
    run(folder, attempts=1)
    before, after = (attempt.runs[0]["validation"] for attempt in Folder(folder).attempts)
    assert after > before


def test_overfitting_gets_a_repair_that_validation_judges(tmp_path):
    text = "We use a learning rate of 0.003."
    folder = small_reproduction(tmp_path, train=300, features=60, shift=0.3, text=text)
    with editing(folder) as cells:
        cells["parameters"].source += "\nearly_stopping = False"
    report = run(folder, attempts=2)
    assert (report.findings[0].name, report.repairs[0].diagnosis) == ("overfitting", "overfitting")
    before, after = (sum(r["validation"] for r in each.runs) for each in Folder(folder).attempts)
    assert report.repairs[0].status == ("applied" if after > before else "ineffective")


def test_a_run_too_long_for_its_budget_is_estimated_and_a_reduced_one_is_labelled(tmp_path):
    folder = small_reproduction(tmp_path, text="We train for 900000 epochs.")
    report = run(folder, max_minutes=2)
    assert (names(report), report.stop_reason) == (["too_long"], "budget")
    assert report.estimate.seconds_a_run > 120 and report.estimate.megabytes_a_run > 50
    assert "raise --max-minutes" in report.explanation and "`repro repair`" in report.explanation
    reduced = repro_nb.repair(folder)
    assert decisions(reduced)["epochs"].value < 900000
    assert "The run was reduced to fit the time limit." in reduced.notes
