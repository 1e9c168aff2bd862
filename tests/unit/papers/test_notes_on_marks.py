"""Which note explains a mark, and which link is called the paper's code."""

import pytest

from repro_nb.core.paper import Claim, Paper
from repro_nb.papers.document import Block, Document, Table
from repro_nb.papers.setup.scope import in_scope
from repro_nb.ui.view import paper_sections

NOTE = "* Trained with extra labels."


@pytest.mark.parametrize(
    ("text", "kind", "page", "explains"),
    [
        (NOTE, "footnote", 5, True),
        (NOTE, "paragraph", 6, True),
        (NOTE, "footnote", 1, False),
        (NOTE, "paragraph", 8, False),
        ("* In Table 2 these use extra labels.", "footnote", 3, True),
        ("* These authors contributed equally.", "footnote", 5, False),
        ("Rows marked with * use extra labels.", "paragraph", 3, True),
        ("- Models* were trained again by us.", "paragraph", 5, True),
        ("- Models* were trained again by us.", "paragraph", 8, False),
        ("Here w* is the best of the weights.", "paragraph", 5, False),
        ("Fernnet* is trained with extra labels.", "paragraph", 5, False),
    ],
)
def test_a_note_explains_the_marks_of_its_own_table(text, kind, page, explains):
    cell = {"dataset": "Cora", "metric": "accuracy", "value": 80, "table": "Table 2"}
    claims = [Claim(method="Otter", marks=["*"], **cell), Claim(method="Fernnet", **cell)]
    tables = [Table([], f"Table {n}", section="Results", page=p) for n, p in ((2, 5), (3, 8))]
    document = Document(title="Edges", blocks=[Block(text, kind, "Results", page)], tables=tables)
    paper = Paper(title="Edges", origin="", claims=claims)
    found = in_scope(document, paper, claims[0], ["Cora"], ["Otter"])
    assert any(each.explains_a_mark for each in found) == explains


def test_only_the_papers_own_link_is_called_its_code():
    ours, theirs = "https://github.com/lab/edges", "https://github.com/other/fernnet"
    abstract = f"Our code is available at {ours}."
    paper = Paper(title="Edges", origin="", abstract=abstract, repositories=[ours, theirs])
    lines = [line for (line,) in paper_sections(paper)[0].rows]
    assert [each for each in lines if each.startswith("Code:")] == [f"Code: {ours}"]
    assert any(theirs in each for each in lines)
