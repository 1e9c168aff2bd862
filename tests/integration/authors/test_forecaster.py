"""A written forecaster gets time stamps and chooses its loss, also in the guarded kernels."""

import numpy as np
import pandas as pd
import pytest
from support_authors import put

import repro_nb
from repro_nb import ReproError
from repro_nb.execution.kernels import choose_kernel
from repro_nb.judge.experiment import Experiment
from repro_nb.plan import search
from repro_nb.runs.runner import Runner
from repro_nb.store.folder import Folder

BY_THE_LOOP = """
class ByHour(nn.Module):
    def __init__(self):
        super().__init__()
        self.level = nn.Parameter(torch.zeros(24))

    def forward(self, x, times):
        assert ((times[:, 0] + 5) % 24 == times[:, 5]).all()
        return self.level[times[:, 5:6, x.shape[2] :]]

def build_model(decisions, data):
    return ByHour()
"""
BY_ITSELF = """
def train_model(decisions, data, seed):
    inputs, targets = data.train
    level = torch.zeros(24)
    level[inputs.times[:, 5, 1]] = targets[:, 0, 0]
    return lambda x, times: level[times[:, 5:6, 1:]]
"""
PLAIN = "def build_model(decisions, data):\n    return nn.Linear(1, 2)"


@pytest.fixture
def folder(tmp_path):
    """The hour tells the load, and the last value does not."""
    dates = pd.date_range("2024-03-01 05:00", periods=480, freq="h")
    load = np.array([0, 0, 1, 1, 0, 1, 0, 0, 0, 1, 1, 1] * 2)[dates.hour] + 0.5
    pd.DataFrame({"date": dates, "load": load}).to_csv(tmp_path / "load.csv", index=False)
    values = {"task": "forecasting", "lookback": 1, "horizon": 2, "split": "6:2:2"}
    values |= {"scaling": "none", "learning_rate": 0.05, "batch_size": 32, "epochs": 15}
    claim = {"method": "ByHour", "dataset": "Load", "metric": "MSE", "value": "0.1"}
    repro_nb.load("A study", data=tmp_path / "load.csv", set=values, dir=tmp_path / "run", **claim)
    return tmp_path / "run"


def submit(folder, code, **loss):
    name = "train_model" if "train_model" in code else "build_model"
    parameters = [{"name": "loss", **loss}] if loss else []
    put(folder, "model", {"code": code, "check": f"assert {name}", "parameters": parameters})
    return Experiment(Folder(folder))


@pytest.mark.parametrize("code", [BY_THE_LOOP, BY_ITSELF], ids=["loop", "itself"])
@pytest.mark.long
def test_a_method_that_asks_gets_the_time_of_every_step(folder, code):
    now = submit(folder, code, default="huber")
    runner = Runner(now.folder, choose_kernel("local"), 2, 600, lambda update: None)
    assert runner.attempt(now, ["check"], "a check", {}, [0]).findings == []
    attempt = runner.attempt(Experiment(now.folder), ["look"], "a look", {}, [1000])
    assert not any(each.blocking for each in attempt.findings)
    assert attempt.runs[0]["test"]["MSE"] < 0.001


def test_a_unit_sets_its_loss_and_has_it_searched(folder):
    now = submit(folder, PLAIN, default="mae", options=["mae", "huber"])
    assert now.values["loss"] == "mae"
    assert search.space(now.plan, now.decisions, 1)["loss"] == ["huber", "mae"]
    repro_nb.undo(folder)
    now = Experiment(Folder(folder))
    assert now.values["loss"] == "mse"
    assert "loss" not in search.space(now.plan, now.decisions, 2)


def test_a_loss_of_another_name_needs_its_code(folder):
    with pytest.raises(ReproError, match="define `criterion`"):
        submit(folder, PLAIN, default="quartic")
    code = f"{PLAIN}\ndef criterion(outputs, targets, decisions):\n    return outputs.pow(4).mean()"
    assert submit(folder, code, default="quartic").values["loss"] == "quartic"
