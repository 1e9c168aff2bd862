"""A batch's kernels share the machine's memory and cores."""

import os

import pytest
from support_runs import write_paper

import repro_nb
from repro_nb.batches import running
from repro_nb.core.pipes import Pipe
from repro_nb.store.folder import Folder


@pytest.mark.long
def test_a_job_too_large_for_its_share_runs_again_alone(mirror, tmp_path, monkeypatch):
    monkeypatch.delenv("REPRO_NB_MEMORY", raising=False)
    monkeypatch.setattr(running, "memory_for", lambda kernel: 400 * 2**20)
    monkeypatch.setattr(running, "LEAST_SHARE", 128 * 2**20)
    write_paper(tmp_path / "paper.md", "LP", "Cora", "70.0 ± 3.0", "We use the public split.")
    rows = ["paper;set", "paper.md;feature_normalization=none iterations=30|31", "a.md"]
    (tmp_path / "jobs.csv").write_text("\n".join(rows))
    options = {"out": tmp_path, "workers": 3, "kernel": "local"}
    summary = repro_nb.batch(tmp_path / "jobs.csv", **options)
    assert summary.notes == ["The machine's memory allows 2 of 3 jobs at once."]
    first, *_, last = (a.execution for a in Folder(tmp_path / summary.rows[0].folder).attempts)
    assert (first.outcome, last.outcome) == ("out_of_memory", "finished")
    assert "150 MiB" in first.failure.message
    assert summary.rows[0].verdict == "reproduced"
    assert summary.rows[1].verdict == "reproduced"


@pytest.mark.long
def test_the_last_job_gets_the_share_of_the_others(mirror, tmp_path, monkeypatch):
    monkeypatch.delenv("REPRO_NB_MEMORY", raising=False)
    shares, give = [], running.Worker.give
    monkeypatch.setattr(running.Worker, "give", lambda w, s: shares.append(s) or give(w, s))
    write_paper(tmp_path / "paper.md", "LP", "Cora", "70.0 ± 3.0", "We use the public split.")
    (tmp_path / "jobs.csv").write_text("paper;set\npaper.md;iterations=30|31")
    summary = repro_nb.batch(tmp_path / "jobs.csv", out=tmp_path, workers=2, kernel="local")
    assert [row.verdict for row in summary.rows] == ["reproduced"] * 2
    assert shares == [{"REPRO_NB_WORKERS": "2", "REPRO_NB_MEMORY": ""}] * 2


WAITS_FOR_A_SHARE = """
import os, threading, time
from repro_nb.core.pipes import answering, requests

answer = answering()
for request in requests(threading.Event()):
    answer({"had": os.environ["SHARE"]})
    while os.environ["SHARE"] == "1":
        time.sleep(0.01)
    answer({"has": os.environ["SHARE"]})
"""


def test_a_share_reaches_a_worker_in_the_middle_of_a_request(tmp_path, monkeypatch):
    (tmp_path / "waits.py").write_text(WAITS_FOR_A_SHARE)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    pipe = Pipe("waits", {"SHARE": "1"})
    pipe.send({"step": "run"})
    assert pipe.receive() == {"had": "1"}
    pipe.send({"variables": {"SHARE": "2"}})
    assert pipe.receive() == {"has": "2"}
    pipe.close()
