"""A table, run on real data."""

from pathlib import Path

import pytest
from support_runs import shown

import repro_nb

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
    report = repro_nb.run(tmp_path / "paper.md", dir=tmp_path / "run", kernel="local", seeds=3)
    ours = {(each.method, each.metric): each.mean for each in report.results}
    assert ours["MNB-bi", "Accuracy"] > ours["MNB-uni", "Accuracy"] > 60
    assert ours["MNB-bi", "Error"] == pytest.approx(100 - ours["MNB-bi", "Accuracy"], abs=1e-3)
    assert ours["Oldnet", "Error"] is None
    found = {(c.worse, c.metric): (c.against, c.outcome) for c in report.conclusions}
    assert found["MNB-bi", "Accuracy"] == found["MNB-bi", "Error"] == ("run", "reversed")
    assert "MNB-uni beats MNB-bi on TREC, Error | our run" in shown(report.folder, "outcome")
    page = Path(repro_nb.export(report.folder, tmp_path / "out").report).read_text("utf-8")
    assert "lead in %" in page
