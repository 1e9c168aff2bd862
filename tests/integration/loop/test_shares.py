"""Where a kernel cannot fork, as beside a GPU, the seeds run in several kernels."""

import pytest
from support_runs import small_reproduction

from repro_nb.core.execution import Kernel
from repro_nb.judge.experiment import Experiment
from repro_nb.runs import shares
from repro_nb.runs.runner import Runner
from repro_nb.store.folder import Folder


@pytest.mark.long
def test_a_seed_gives_the_same_value_whatever_runs_beside_it(tmp_path, monkeypatch):
    monkeypatch.setattr(shares, "SECONDS_WORTH_A_KERNEL", 1e-9)
    monkeypatch.setattr(shares, "LEAST_MEMORY", 2**20)
    monkeypatch.setenv("REPRO_NB_WORKERS", "2")
    found = []
    for devices in ([], ["a card"]):
        folder = Folder(small_reproduction(tmp_path / str(len(devices)), train=100, shift=0.3))
        kernel = Kernel(kind="local", gpus="none", devices=devices)
        runner = Runner(folder, kernel, 2, 600, lambda update: None)
        for seeds in ([0], [1, 2, 3]):
            done = runner.attempt(Experiment(folder), ["validate"], "", {"seeds": seeds}, seeds)
        recalled = [each["count"] for each in done.execution.events if each["kind"] == "recalled"]
        assert recalled == [3] * len(devices)
        found.append(done.runs)
    assert found[0] == found[1]
    assert len({run["validation_loss"] for run in found[0]}) == 3
