"""What a run does beside a GPU, imitated on the CPU in real kernels."""

import pytest
from support_runs import editing, small_reproduction

from repro_nb.core.execution import Kernel
from repro_nb.execution import gpus
from repro_nb.judge.experiment import Experiment
from repro_nb.notebook import cells
from repro_nb.runs import faster
from repro_nb.runs.runner import Runner
from repro_nb.store.folder import Folder

ON_ANY_DEVICE = "Measurements.together, Pack.LEAST_GAIN = Packing.make, 0"
NO_FLOAT64 = """
if os.environ["PYTORCH_ENABLE_MPS_FALLBACK"] == "1":
    raise TypeError("Cannot convert a MPS Tensor to float64 dtype as MPS doesn't support float64.")
"""


def attempt(folder, kernel, step="validate"):
    runner = Runner(folder, kernel, 1, 600, lambda update: None)
    return runner.attempt(Experiment(folder), [step], "", {"seeds": [0, 1, 2]}, [0, 1, 2])


def packs(done):
    return [each["count"] for each in done.execution.events if each["kind"] == "packed"]


def pack_on_the_cpu(monkeypatch, also=""):
    add_to = faster.add_to

    def on_the_cpu_too(notebook, *others):
        add_to(notebook, *others)
        if "packing" in (ids := [cell.id for cell in notebook.cells]):
            forced = cells.make_cell("code", "forced", f"{ON_ANY_DEVICE}\n{also}")
            notebook.cells.insert(ids.index("packing") + 1, forced)

    monkeypatch.setattr(faster, "add_to", on_the_cpu_too)
    monkeypatch.setenv("REPRO_NB_WORKERS", "1")
    return Kernel(kind="local", gpus="none", devices=["a card"])


@pytest.mark.long
def test_a_kernel_that_dies_of_packing_is_followed_by_one_without(tmp_path, monkeypatch):
    kernel = pack_on_the_cpu(monkeypatch, "Pack.check = lambda *_: os.abort()")
    folder = Folder(small_reproduction(tmp_path, train=100))
    assert attempt(folder, kernel).sound
    assert [each.execution.outcome for each in folder.attempts] == ["dead_kernel", "finished"]


@pytest.mark.long
def test_a_look_is_packed_unless_the_model_was_edited(tmp_path, monkeypatch):
    kernel = pack_on_the_cpu(monkeypatch)
    folder = Folder(small_reproduction(tmp_path, train=100, shift=0.3))
    packed = attempt(folder, kernel, "look")
    with editing(folder.path) as edited:
        edited["model-2"].source += "\ncalls = 0"
    alone = attempt(folder, kernel, "look")
    assert (packs(packed), packs(alone)) == ([3, 3], [])
    assert [run["test"] for run in packed.runs] == [run["test"] for run in alone.runs]
    losses = [run["validation_loss"] for run in alone.runs]
    assert [run["validation_loss"] for run in packed.runs] == pytest.approx(losses, rel=1e-4)


@pytest.mark.long
def test_what_mps_lacks_moves_the_experiment_to_the_cpu_for_good(tmp_path, monkeypatch):
    monkeypatch.setattr(gpus, "ON_APPLE", True)
    folder = Folder(small_reproduction(tmp_path, train=100))
    with editing(folder.path) as edited:
        edited["data-4"].source = NO_FLOAT64
    kernel = Kernel(kind="local", devices=[gpus.APPLE])
    assert attempt(folder, kernel).sound
    assert attempt(Folder(folder.path), kernel).sound
    used = [each.execution.kernel.devices for each in Folder(folder.path).attempts]
    assert used == [[gpus.APPLE], [], []]
