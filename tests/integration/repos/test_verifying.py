"""Verifying units on real kernels."""

import os

import pytest
from support_code import FORECASTER, FORECASTER_PAPER, write
from support_docker import docker_kernel  # noqa: F401
from support_runs import decisions

import repro_nb
from repro_nb.core.entry import Implementation
from repro_nb.repos import verification
from repro_nb.repos.add_paper import add
from repro_nb.repos.added import flattened

NETS = """\
    import torch
    from torch import nn


    class Hop(nn.Module):
        def __init__(self, nfeat, nhid, nclass):
            super().__init__()
            self.first, self.second = nn.Linear(nfeat, nhid), nn.Linear(nhid, nclass)

        def forward(self, x, adj):
            return self.second((torch.where(adj > 0, adj, 0) @ self.first(x)).relu())


    class Lone(Hop):
        def forward(self, x, adj):
            return self.second(self.first(x).relu())


    class Flat(Hop):
        def forward(self, x):
            return self.second(self.first(x).relu())
    """


def unit(code, check=""):
    return Implementation(code=code, check=check, origin="imported")


def test_a_mined_model_that_passes_its_check_fills_the_slot(tmp_path):
    (tmp_path / "paper.md").write_text(FORECASTER_PAPER)
    added = add(str(tmp_path / "paper.md"), str(write(tmp_path / "a", FORECASTER)), kernel="local")
    drift, _, average, blend = (each.unit for each in flattened(added.entry.techniques))
    assert (drift.status, drift.task) == ("checked", "long-term forecasting")
    assert (average.status, average.task) == ("runs", None)
    assert (blend.status, blend.task) == ("runs", None)
    assert "examples mix" in blend.evidence

    claim = {"method": "Drift", "dataset": "ETTh2"}
    report = repro_nb.load(tmp_path / "paper.md", dir=tmp_path / "run", **claim)
    found = decisions(report)
    assert [found[name].value for name in ("learning_rate", "lookback", "smooth")] == [0.04, 192, 5]
    assert "scripts/etth2.sh:1" in found["learning_rate"].evidence
    assert "running_avg(configs.smooth)" in (tmp_path / "run" / "notebook.ipynb").read_text()


@pytest.mark.long
def test_a_model_fills_the_slot_only_if_nothing_that_it_reads_is_made_up(tmp_path):
    bodies = {
        "Plain": "x_enc, x_mark_enc, x_dec, x_mark_dec): return self.map(x_enc.mT).mT.cuda(), None",
        "Whole": "x, y): return torch.cat([x, self.map(x.mT).mT], 1)",
        "Dated": "x, x_mark): return self.map((x + x_mark[..., :1]).mT).mT",
        "Peeks": "x, y): return self.map(x.mT).mT + y",
        "Penalised": "x): return self.map(x.mT).mT, self.map.weight.norm()",
    }
    model = (
        "import torch\nclass Model(torch.nn.Module):\n    def __init__(self, configs):\n"
        "        super().__init__()\n"
        "        self.map = torch.nn.Linear(configs.seq_len, configs.pred_len)\n"
        "    def forward(self, "
    )
    rows = "".join(f"| {name} (ours) | 0.4 |\n" for name in bodies)
    (tmp_path / "paper.md").write_text(
        "# Maps\n\n## 1 Experiments\n\nTable 1: MSE with horizon 96.\n\n"
        f"| Method | ETTh1 |\n|---|---|\n{rows}"
    )
    folder = write(tmp_path / "a", {f"{name}.py": model + body for name, body in bodies.items()})
    added = add(str(tmp_path / "paper.md"), str(folder), kernel="local")
    units = {each.name: each.unit for each in added.entry.techniques}
    assert {unit.status for unit in units.values()} == {"checked"}
    assert [name for name, unit in units.items() if unit.task] == ["Plain", "Whole"]
    assert "reads dates" in units["Dated"].evidence
    assert "a loss of its own" in units["Penalised"].evidence


@pytest.mark.long
def test_the_slots_for_nodes_and_for_flat_examples(tmp_path):
    rows = "".join(f"| {name} (ours) | 81.0 | 70.0 |\n" for name in ("Hop", "Lone", "Flat"))
    (tmp_path / "paper.md").write_text(
        "# Hops\n\n## 1 Experiments\n\nTable 1: Test accuracy (%).\n\n"
        f"| Method | Cora | MNIST-1D |\n|---|---|---|\n{rows}"
    )
    train = "import nets\nlr = 0.1\np.add_argument('--hidden', default=16)\nprint(lr, a.hidden)"
    folder = write(tmp_path / "a", {"nets.py": NETS, "train.py": train})
    added = add(str(tmp_path / "paper.md"), str(folder), kernel="local")
    hop, lone, flat = (each.unit for each in added.entry.techniques)
    assert (hop.status, hop.task) == ("checked", "node classification")
    assert {p.name: p.default for p in hop.parameters} == {
        "adjacency": "symmetric",
        "hidden_size": 16,
    }
    assert "'dense'\n" in hop.code
    assert (lone.status, lone.task) == ("runs", None), "it ignores the edges"
    assert (flat.status, flat.task) == ("checked", "supervised classification")


def test_without_fork_each_unit_has_a_kernel_of_its_own(monkeypatch):
    monkeypatch.setattr(verification.warm, "FORKS", False)
    spoils = unit("import math\nmath.pi = 3", "assert math.pi == 3")
    in_the_kernel = unit("import math", f"assert math.pi > 3 and PARENT == {os.getpid()}")
    in_the_kernel.code += "\nimport psutil\nPARENT = psutil.Process().parent().ppid()"
    verified = verification.verify([spoils, in_the_kernel], "local")
    assert [each.status for each in verified] == ["checked", "checked"]


@pytest.mark.usefixtures("docker_kernel")
def test_each_outcome_in_the_sandbox(tmp_path, monkeypatch):
    monkeypatch.setattr(verification, "SECONDS_A_UNIT", 3)
    double = "def double(x):\n    return x * 2"
    mark = tmp_path / "mark"
    cases = [
        (unit(double, "if __name__ == '__main__':\n    assert double(2) == 4"), "checked", "1 of"),
        (unit(double, "assert len(double([1])) == 2"), "runs", "asserts nothing about values"),
        (unit(double, "def never():\n    assert double(2) == 4"), "runs", "asserts nothing"),
        (unit(double, "assert double(2) == 5"), "failed", "its check raised AssertionError"),
        (unit(double), "runs", "finite numbers"),
        (unit("def f(x):\n    return x.nothing"), "unverified", "no made-up call"),
        (unit("def f(x):\n    return missing(x)"), "failed", "NameError"),
        (unit("import torch"), "unverified", "lacks the module torch"),
        (unit("raise SystemExit(0)"), "failed", "SystemExit"),
        (unit("import os\nos._exit(0)"), "failed", "without a result"),
        (unit("import time\ntime.sleep(99)"), "failed", "within 3 seconds"),
        (unit(f"open({str(mark)!r}, 'w')"), "failed", "FileNotFoundError"),
        (unit("import math\nmath.pi = 3", "assert math.pi == 3"), "checked", ""),
        (unit("import math", "assert math.pi > 3"), "checked", ""),
        (unit("import os\nos.kill(os.getppid(), 9)"), "failed", "kernel"),
        (unit(double), "runs", "In the Docker sandbox"),
    ]
    verified = verification.verify([each for each, _, _ in cases], "auto")
    for (_, status, words), result in zip(cases, verified, strict=True):
        assert (result.status, words in result.evidence) == (status, True), result
    assert not mark.exists()


@pytest.mark.usefixtures("docker_kernel")
def test_a_models_rewrite_is_kept_only_if_it_runs(tmp_path):
    class Tidier:
        def review(self, paper, cited):
            return None

        def tidy(self, technique, unit):
            return unit.code.replace("SCALE", "2" if technique == "Drift" else "STILL")

    (tmp_path / "paper.md").write_text(FORECASTER_PAPER)
    code = "def drift(x):\n    return x * SCALE\n\ndef blend(x):\n    return x * SCALE"
    folder = write(tmp_path / "a", {"methods.py": code})
    added = add(str(tmp_path / "paper.md"), str(folder), adviser=Tidier())
    units = [each.unit for each in added.entry.techniques]
    assert [(u.status, u.origin) for u in units] == [("runs", "model"), ("failed", "repository")]


def test_when_the_time_is_spent_a_unit_stays_unverified():
    slow, kernel = unit("import time\ntime.sleep(99)"), verification.sandbox("local")
    for each in verification.verify_in([slow, slow], kernel, seconds=3):
        assert (each.status, "want of time" in each.evidence) == ("unverified", True)


def test_without_a_sandbox_nothing_runs_on_the_host(tmp_path):
    writes = unit(f"open({str(tmp_path / 'mark')!r}, 'w')")
    known = writes.model_copy(update={"status": "runs", "evidence": "Earlier."})
    first, second = verification.verify([writes, known], "auto")
    assert (first.status, first.evidence, second) == ("unverified", verification.NO_SANDBOX, known)
    assert not (tmp_path / "mark").exists()
