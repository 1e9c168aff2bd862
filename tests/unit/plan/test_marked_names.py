"""A mark that a sentence defines together with the name that bears it."""

import pytest

import repro_nb
from repro_nb.core import tables
from repro_nb.graph.catalogue import Catalogue
from repro_nb.graph.store import Graph
from repro_nb.plan.claim_sentences import sentences_for

TABLE = "| Method | Cora |\n|---|---|\n| GCN* | 70.1 |\n| GCN | 81.0 |\n| GAT* | 71.2 |"


@pytest.mark.parametrize(
    ("sentence", "explains"),
    [
        ("GCN* and GAT* stand for models that see half of the edges.", True),
        ("GCN* and GAT* are far behind the other models.", False),
    ],
)
def test_only_a_definition_explains_the_mark(tmp_path, sentence, explains):
    blocks = ["# Nets", "## 4 Experiments", sentence, "Table 1: Accuracy (%).", TABLE]
    (tmp_path / "paper.md").write_text("\n\n".join(blocks))
    paper = repro_nb.read(tmp_path / "paper.md")
    claim = next(each for each in paper.claims if each.marks)
    found = sentences_for(Catalogue(Graph()), paper, claim)
    assert any(each.explains_a_mark for each in found) == explains
    report = repro_nb.load(tmp_path / "paper.md", dir=tmp_path / "run")
    assert (sentence in tables.legend(report.results)) == explains
