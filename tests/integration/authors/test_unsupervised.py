"""Methods that learn from no target, and so have no validation score."""

import pytest
from support_authors import CENTROIDS, put, study

import repro_nb

DATA = {
    "code": """
def load_data(decisions, seed):
    table = np.loadtxt(data_paths()["points.csv"], delimiter=",")
    whole = {"folds": [{"test": np.arange(len(table))}], "supervised": False}
    return {"inputs": table[:, :-1], "targets": table[:, -1], "facts": {"features": 3}, **whole}
""",
    "check": "assert len(dataset['targets']) == 2000",
}
AGREEMENT = {
    "code": "def score(ids, targets):\n    return 50 + abs(100 * np.mean(ids == targets) - 50)",
    "check": "assert score(np.array([0, 1]), np.array([1, 0])) == 100",
}
TWO_MEANS = {
    "code": CENTROIDS
    + """
def train_model(decisions, data, seed):
    inputs, targets = data.train
    assert targets is None and data.validation is None and len(inputs) == 2000
    ids = inputs[:, 0] > inputs[0, 0]
    for _ in range(decisions["rounds"]):
        ids = nearest(inputs, centroids(inputs, ids))
    return lambda same_inputs: ids
""",
    "check": "assert nearest(np.array([[9]]), np.array([[1], [8]])) == 1",
    "parameters": [{"name": "rounds", "default": 20, "options": [1, 20]}],
}
STATISTICS = (
    "\n\nTable 2: Statistics of the datasets.\n\n"
    "| Dataset | Samples | Features |\n|---|---|---|\n| Points | 2000 | 4 |\n"
)


@pytest.mark.long
def test_a_clustering_sees_no_target_and_a_count_that_differs_waits_for_the_user(tmp_path):
    folder = study(tmp_path, DATA, AGREEMENT, text=STATISTICS)
    put(folder, "model", TWO_MEANS)
    repro_nb.approve(folder)
    report = repro_nb.run(folder, kernel="local", seeds=3)
    assert report.results[0].mean == pytest.approx(84.1, abs=2)
    assert "search" not in [each.diagnosis for each in report.repairs]
    assert report.verdict == "not_comparable"

    (point,) = (e for e in repro_nb.review(folder).points if "features is 3 here" in e.problem)
    repro_nb.review(folder, harmless=[point.id], reason="It counts the label.", author="an agent")
    assert repro_nb.status(folder).verdict == "not_comparable"
    repro_nb.approve(folder)
    assert repro_nb.status(folder).verdict == "reproduced"


NORMAL_ROWS = """
def load_data(decisions, seed):
    table = np.loadtxt(data_paths()["points.csv"], delimiter=",")
    fold = {"train": np.arange(0, 1000, 2), "test": np.arange(1000, 2000)}
    return {"inputs": table[:, :1], "targets": table[:, -1], "folds": [fold], "supervised": False}
"""
AUC = """
def score(scores, targets):
    return 100 * np.mean(scores[targets == 1, None] > scores[targets == 0])
"""
EXCESS = """
def train_model(decisions, data, seed):
    return lambda inputs: inputs[:, 0] - data.train[0].mean()
"""


def test_a_detector_trained_on_one_class_reaches_a_verdict(tmp_path):
    codes = {"load_data": NORMAL_ROWS, "score": AUC, "train_model": EXCESS}
    units = ({"code": code, "check": f"assert {name}"} for name, code in codes.items())
    folder = study(tmp_path, *units, value="92.1")  # Φ(√2), for two unit Gaussians two apart
    repro_nb.approve(folder)
    assert repro_nb.run(folder, kernel="local", seeds=3).verdict == "reproduced"


COST = "def score(steps, targets):\n    return 100 * np.linalg.norm(steps, axis=1).mean()"
TO_THE_MEAN = """
def train_model(decisions, data, seed):
    return lambda inputs: {}
"""


@pytest.mark.long
def test_a_metric_of_the_outputs_alone_asks_only_that_they_vary(tmp_path):
    rows = NORMAL_ROWS.replace("np.arange(0, 1000, 2)", "np.arange(1000)")
    data, cost = (
        {"code": rows, "check": "assert load_data"},
        {"code": COST, "check": "assert score"},
    )
    folder = study(tmp_path, data, cost)

    def passes(steps):
        unit = {"code": TO_THE_MEAN.format(steps), "check": "assert train_model"}
        return repro_nb.submit(folder, unit, slot="model", kernel="local").passed

    assert not passes("np.ones_like(inputs)")
    assert passes("data.train[0].mean() - inputs")
    assert repro_nb.run(folder, kernel="local", seeds=3).results[0].mean == pytest.approx(
        117, abs=8
    )
