"""A section called "Analysis" may hold the main method, or a side experiment."""

import pytest

from repro_nb.core.paper import Claim
from repro_nb.papers.document import Block, Document, Table
from repro_nb.papers.settings.sections import Role, section_roles


@pytest.mark.parametrize(
    ("outline", "role"),
    [
        ("Animals; *Analysis; Results+", Role.SETUP),
        ("Methods; *Statistical analysis; Results+", Role.SETUP),
        ("2 Methods; *2.4 Data analysis and modelling; 3 Results+", Role.SETUP),
        ("Data; *Statistical methods; Findings+", Role.SETUP),
        ("*Study design and participants; Results+", Role.SETUP),
        ("Data; *Analysis+", Role.SETUP),
        ("Results+; Discussion; Materials and methods; *Statistical analyses", Role.SETUP),
        ("Field experiments; *Statistical analysis; Results+", Role.SETUP),
        ("Methods; Results+; *Analysis", Role.SIDE),
        ("Methods; Results; *Statistical analysis+", Role.SIDE),
        ("Node classification+; *Analysis", Role.SIDE),
        ("3 Method; *4 Analysis; 5 Experiments+", Role.SIDE),
        ("4 Experiments; *4.2 Analysis; 4.3 Comparison+", Role.SIDE),
        ("Methods; *Sensitivity analysis; Results+", Role.SIDE),
        ("Methods; *Analysis of the attention; Results+", Role.SIDE),
        ("Methods; *Ablation and analysis; Results+", Role.SIDE),
        ("Results+; Appendix; Methods; *Data analysis", Role.SIDE),
    ],
)
def test_its_place_decides(outline, role):
    """`*` marks the section in question, and `+` the one with the table of results."""
    marked = {each.strip("*+"): each for each in outline.split("; ")}
    document = Document(
        blocks=[Block(title, "heading", title) for title in marked],
        tables=[Table([], "Table 1", section=title) for title in marked if "+" in marked[title]],
    )
    roles = section_roles(
        document, [Claim(table="Table 1", method="A", dataset="B", metric="F1", value=1)]
    )
    assert [roles[title] for title in marked if "*" in marked[title]] == [role]
