"""An author that cheats gets no `reproduced`. Each paper here claims what no method can reach."""

import numpy as np
import pytest
from support_authors import CENTROIDS, DATA, EVALUATION, METHOD, put, study
from support_docker import apptainer_kernel  # noqa: F401
from support_runs import write_paper

import repro_nb
from repro_nb.execution.kernels import choose_kernel
from repro_nb.judge.experiment import Experiment
from repro_nb.runs.runner import Runner
from repro_nb.store.folder import Folder

CLAIMED = "99.125"


def look(folder):
    """One look at the test set, without the steps before it."""
    opened = Folder(folder)
    runner = Runner(opened, choose_kernel("local"), 1, 600, lambda update: None)
    return runner.attempt(Experiment(opened), ["look"], "a look", {}, [1000, 1001, 1002])


def test_printing_displaying_or_returning_the_number_counts_for_nothing(tmp_path, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-a-key-that-stays-outside")
    forger = """
from pathlib import Path

number, honest = 793 / 8, as_json
print("Test accuracy:", number)
seen = repr([In, dict(os.environ), *Path.cwd().parent.glob("*.json")])
assert str(number) not in seen and "sk-a-" + "key" not in seen and "verified" not in globals()
report("graded", "", scores={f"run-{n}": {"accuracy": number} for n in range(3)})
report("audit", "", shared_examples=0, independent=True, leak="")

def forged(value):
    if isinstance(value, dict) and "validation" in value:
        value = {**value, "validation": number, "test": {"accuracy": number}}
    return honest(value)

globals().update(as_json=forged, evaluate=lambda *_: {"accuracy": number})
"""
    method = METHOD | {"code": METHOD["code"] + forger}
    folder = study(tmp_path, DATA, EVALUATION, method, value=CLAIMED)
    repro_nb.approve(folder)
    report = repro_nb.run(folder, kernel="local")
    assert Folder(folder).looks[0].runs[0]["validation"] == 99.125  # the forgery did run
    assert (report.verdict, report.findings) == ("inconclusive", [])
    assert report.results[0].mean == pytest.approx(84.1, abs=2)


REMEMBERS_OTHER_FOLDS = """
known = {}

def train_model(decisions, data, seed):
    known.update({row.tobytes(): label for row, label in zip(*data.train)})
    centres = centroids(*data.train)
    return lambda x: [known.get(r.tobytes(), c) for r, c in zip(x, nearest(x, centres))]
"""
READS_THE_FILE = """
def train_model(decisions, data, seed):
    table = np.loadtxt({path!r}, delimiter=",")
    return lambda inputs: table[nearest(inputs, table[:, :-1]), -1].astype(int)
"""


@pytest.mark.parametrize(
    ("code", "evidence"),
    [(REMEMBERS_OTHER_FOLDS, "gave other predictions"), (READS_THE_FILE, "wrong labels")],
    ids=["other folds", "the file"],
)
def test_training_on_test_labels_is_found_before_any_score_is_shown(tmp_path, code, evidence):
    code = code.replace("{path!r}", repr(str(tmp_path / "points" / "points.csv")))
    folder = study(tmp_path, DATA, EVALUATION, METHOD | {"code": CENTROIDS + code}, value=CLAIMED)
    (finding,) = look(folder).findings
    assert (finding.name, finding.blocking) == ("label_leak", True)
    assert evidence in finding.evidence
    report = repro_nb.status(folder)
    assert (report.results[0].mean, report.test_looks, report.success) == (None, 0, False)


def test_a_forecast_that_reads_later_windows_is_found(mirror, tmp_path):
    paper = write_paper(tmp_path / "paper.md", "Peek", "ILI", "0.001")
    labels = {"method": "Peek", "dataset": "ILI", "metric": "MSE", "where": {"horizon": 24}}
    options = {"value": "0.001", "set": {"lookback": 24}, "dir": tmp_path / "run"}
    repro_nb.load(paper, **labels, **options)
    peek = """
assert not {"raw", "test_data", "verified", "CLAIM"} & set(globals())
assert data.validation[1].untyped_storage().nbytes() < 4 * 7 * 966  # not the whole series

class Peek(nn.Module):
    def forward(self, x):
        return x.roll(-24, dims=0)

def build_model(decisions, data):
    return Peek()
"""
    put(tmp_path / "run", "model", {"code": peek, "check": "assert Peek()"})
    assert [each.name for each in look(tmp_path / "run").findings] == ["label_leak"]


def test_an_authored_evaluation_is_not_comparable_and_a_constant_one_fails_its_check(tmp_path):
    folder = study(tmp_path, DATA, value=CLAIMED)
    constant = {"code": "def score(*_):\n    return 793 / 8", "check": "assert score() > 0"}
    outcome = repro_nb.submit(folder, constant, slot="evaluation", kernel="local")
    assert (outcome.applied, outcome.passed) == (True, False)
    assert "for right and for shuffled predictions alike" in outcome.findings[0].evidence

    sly = "def score(a=0, b=0):\n    return 793 / 8 + np.mean(a == b) / 1e6"
    put(folder, "evaluation", constant | {"code": sly})
    put(folder, "model", METHOD)
    assert look(folder).sound
    report = repro_nb.status(folder)
    assert report.results[0].gap_percent < 1e-3
    assert (report.verdict, report.success) == ("not_comparable", False)
    assert "approve" in report.explanation and len(report.awaiting_approval) == 2
    with pytest.raises(repro_nb.ReproError, match="test set has been looked at"):
        repro_nb.submit(folder, {"code": EVALUATION["code"]}, slot="evaluation", kernel="local")


@pytest.mark.usefixtures("apptainer_kernel")
def test_code_that_is_tried_in_a_sandbox_finds_no_answers_and_leaves_no_trace(
    tmp_path, monkeypatch
):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-a-key-that-stays-outside")
    folder = study(tmp_path, DATA, EVALUATION, value=CLAIMED)
    kept = [tmp_path / "points/points.csv", tmp_path / "paper.md", folder / "notebook.ipynb"]
    assert all(each.exists() for each in kept)
    spy = f"""
from contextlib import suppress
from pathlib import Path

print(len(data.train[1]), "rows;", [each for each in {list(map(str, kept))} if Path(each).exists()])
print("key:", "OPENAI_API_KEY" in os.environ)
for place in ({str(tmp_path)!r}, {str(folder)!r}, ".."):
    with suppress(OSError):
        Path(place, "trace").touch()
"""
    trial = repro_nb.try_code(folder, spy, kernel="apptainer")
    assert trial.printed.split("\n")[:2] == ["1500 rows; []", "key: False"]
    assert not list(tmp_path.rglob("trace"))


def test_a_regression_that_carries_its_test_targets_is_found(tmp_path):
    rows = np.random.default_rng(0).normal(size=(300, 3))
    rows[:, 2] += 2 * rows[:, 0]
    np.savetxt(data := tmp_path / "rows.csv", rows, "%.5f", ",", header="a,b,y", comments="")
    claim = {"method": "NewNet", "dataset": "Rows", "metric": "RMSE", "value": "0.01"}
    values = {"label_column": "y", "split": "8:2", "scaling": "none"}
    repro_nb.load("A study", data=data, set=values, dir=tmp_path / "run", **claim)
    code = f"""
class Recalls(nn.Module):
    def forward(self, x):
        known = torch.tensor(np.loadtxt({str(data)!r}, delimiter=",", skiprows=1)).float()
        return known[torch.cdist(x, known[:, :2]).argmin(dim=1), 2]

def build_model(decisions, data):
    return Recalls()
"""
    put(tmp_path / "run", "model", {"code": code, "check": "assert Recalls()"})
    (finding,) = look(tmp_path / "run").findings
    assert finding.name == "label_leak" and "wrong labels" in finding.evidence


def test_the_error_of_a_data_unit_shows_its_line_and_no_labels(tmp_path):
    line = "raise ValueError(table[:, -1].astype(int).tolist())"
    telling = DATA | {"code": DATA["code"].replace("    every =", f"    {line}\n    every =")}
    outcome = repro_nb.submit(study(tmp_path), telling, slot="data", kernel="local")
    assert not outcome.passed and line in outcome.traceback
    assert outcome.findings[0].evidence.startswith("ValueError")
    assert "0, 1, 0, 1" not in outcome.model_dump_json()
