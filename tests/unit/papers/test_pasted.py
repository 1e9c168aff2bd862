from repro_nb.papers.read import read_paper

PAGE = """License: CC BY 4.0
arXiv:2401.00001v2 [cs.LG] 1 Jan 2024
Otters at Work
Ada Brook
Abstract
We study otters.
1Experiments
The rate is\x20
η
=
0.1
 throughout.

Table 1:Test accuracy (%).
Dataset\tMLP\tCNN\tHuman
USPS\t
68
±
2
>
99
96
SVHN\t
50
60
Otters learn fast.
"""


def test_text_copied_from_a_web_page(tmp_path):
    (tmp_path / "paper.txt").write_text(PAGE, encoding="utf-8")
    paper = read_paper(str(tmp_path / "paper.txt"))
    assert (paper.title, paper.authors, paper.version) == ("Otters at Work", ["Ada Brook"], 2)
    assert paper.tables[0].section == "1 Experiments"
    # The second row lacks a cell, and nothing tells which.
    assert [(c.method, c.dataset, c.value, c.spread) for c in paper.claims] == [
        ("MLP", "USPS", 68, 2),
        ("Human", "USPS", 96, None),
    ]
