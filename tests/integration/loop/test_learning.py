"""An unprepared paper's baseline is reproduced, and the graph keeps what the run showed."""

import pytest
from support_runs import decisions

import repro_nb
from repro_nb.api.authoring import propose
from repro_nb.api.looking_up import query_frame
from repro_nb.graph.shapes import violations
from repro_nb.graph.store import Graph
from repro_nb.plan import search
from repro_nb.store.folder import Folder

PAPER = """# NewNet

## Experiments

All models are trained for 4 epochs.

Table 1: Test accuracy (%).

| Method | MNIST-1D |
|---|---|
| Logistic regression | 30 ± 8 |
| NewNet (ours) | 99 ± 1 |
"""


@pytest.mark.long
def test_a_baseline_runs_beside_an_open_method_and_the_next_plan_starts_from_it(home, tmp_path):
    paper = tmp_path / "paper.md"
    paper.write_text(PAPER, encoding="utf-8")
    report = repro_nb.run(paper, dir=tmp_path / "first", kernel="local", seeds=3)
    assert [each.verdict for each in report.results] == ["needs_implementation", "reproduced"]
    (baseline,) = Folder(tmp_path / "first").companions()
    found = baseline.notebook().decisions()["learning_rate"]
    assert found.source == "somatic"

    assert violations(Graph([home / "graph"]).store) == []
    (run,) = query_frame(
        """SELECT ?verdict ?trials ?gain ?lead { ?run rn:verdict ?verdict ; rn:trials ?trials ;
            rn:repaired [ rn:diagnosis "search" ; rn:effect ?gain ] ;
            rn:decides [ rn:name "learning_rate" ; rn:value ?rate ; rn:basis "validation" ] ;
            rn:measured [ rn:name "learning_rate" ; rn:value ?rate ; rn:effect ?lead ] }"""
    ).itertuples()
    assert (run.verdict, run.trials > 1, run.gain > 0, run.lead >= 0) == ("reproduced", *[True] * 3)
    exported = repro_nb.export_graph()
    assert str(tmp_path) not in exported
    assert "All models" not in exported

    repro_nb.run(tmp_path / "first", kernel="local", seeds=3)
    assert repro_nb.export_graph() == exported

    again = repro_nb.load(paper, method="Logistic regression", dir=tmp_path / "again")
    plan = Folder(tmp_path / "again").plan
    assert plan.decisions["learning_rate"].value == found.value
    assert plan.decisions["learning_rate"].evidence.origin.startswith(
        "an earlier run of this paper"
    )
    assert search.space(plan, plan.decisions, 1) == {}
    assert any("Earlier runs of this claim in your graph: 1" in each for each in again.notes)
    blind = repro_nb.load(paper, method="Logistic regression", dir=tmp_path / "blind", blind=True)
    assert {each.source for each in blind.decisions} == {"stated", "default"}


@pytest.mark.long
def test_an_authors_guess_is_not_passed_on_as_validated(home, tmp_path):
    paper, place = tmp_path / "paper.md", tmp_path / "run"
    paper.write_text(PAPER, encoding="utf-8")
    repro_nb.load(paper, method="Logistic regression", dir=place, set={"learning_rate": 0.01})
    why = {"cause": "Batches are large.", "action": "Halve them"}
    propose(place, why | {"decisions": {"micro_batches": 2}}, kernel="local")
    assert repro_nb.run(place, kernel="local", seeds=3).verdict == "reproduced"
    assert Folder(place).notebook().values()["micro_batches"] == 2

    again = repro_nb.load(paper, method="Logistic regression", dir=tmp_path / "again")
    assert decisions(again)["micro_batches"].value == 1
