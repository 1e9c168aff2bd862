import random

import pytest
from support_pdf import RESULTS, ROMAN, Typesetter, rows_of

from repro_nb.papers.claims.reading import read_tables
from repro_nb.papers.pdf.page import Line, Word
from repro_nb.papers.pdf.phrases import cell_phrases
from repro_nb.papers.pdf.reader import read_pdf
from repro_nb.papers.pdf.spelling import Speller, character

PLAIN = [[text.removeprefix("*") for text in row] for row in RESULTS]


@pytest.fixture
def paper(tmp_path):
    paper = Typesetter(tmp_path / "paper.pdf")
    paper.heading("A Title for the Test", 17)
    paper.paragraph()
    return paper


@pytest.mark.parametrize("seed", range(60))
def test_any_grid_is_read_back(paper, seed):
    pick = random.Random(seed)
    groups, metrics = pick.randint(1, 3), pick.sample(["MAE", "RMSE", "AUC"], pick.randint(1, 2))
    names = [f"Set{chr(65 + i)}" for i in range(groups)]
    rows = [["Method", *(x for name in names for x in [name, *[None] * (len(metrics) - 1)])]]
    rows += [["", *metrics * groups]] * (len(metrics) > 1)
    depth, expected = len(rows), {}
    for index in range(pick.randint(2, 9)):
        method = pick.choice(["Net", "Deep Net ", "A-Very-Long-Name-"]) + chr(75 + index)
        rows.append([method])
        for key in [(method, name, metric) for name in names for metric in metrics]:
            value = f"{pick.uniform(-9, 120):.{pick.randint(1, 3)}f}"
            missing = index > 0 and len(rows[-1]) > 1 and pick.random() < 0.15
            rows[-1].append(
                pick.choice(["-", ""]) if missing else value + pick.choice(["", " ± 0.3"])
            )
            expected |= {} if missing else {key: value}
    paper.table(
        rows,
        f"Table 1: Results in terms of {' and '.join(metrics)} on all datasets.",
        above=pick.random() < 0.5,
        ruled=pick.random() < 0.8,
        align=pick.choice(["left", "centre", "right"]),
        pad=pick.uniform(7, 18),
        size=pick.choice([7, 8, 9]),
        depth=depth,
    )
    paper.paragraph()
    document = read_pdf(paper.save())
    assert rows_of(document.tables[0]) == [[text or "" for text in row] for row in rows]
    claims, _ = read_tables(document)
    assert {(c.method, c.dataset, c.metric): c.printed for c in claims} == expected


def test_a_gain_beside_a_result_is_no_column(paper):
    rows = [["Method", "Rivers", "Lakes"], ["Heron", "85.0", "70.4"]]
    rows += [["Otter", "86.2  +1.2", "69.9  -0.5"], ["Mink", "84.1  -0.9", "71.0  +0.6"]]
    paper.table(rows, "Table 1: Accuracy.", align="left")
    claims, _ = read_tables(read_pdf(paper.save()))
    assert [c.value for c in claims if c.dataset == "Rivers"] == [85.0, 86.2, 84.1]
    assert [c.value for c in claims if c.dataset != "Rivers"] == [70.4, 69.9, 71.0]


def test_a_method_with_one_row_keeps_its_parameters(paper):
    rows = [["Classifier", "Parameter", "Rivers"], ["Heron", "depth=3 trees=5", "85.0"]]
    paper.table([*rows, ["Otter", "depth=9 trees=7", "86.2"]], "Table 1: Accuracy.")
    claims, _ = read_tables(read_pdf(paper.save()))
    assert [c.conditions["parameter"] for c in claims] == ["depth=3 trees=5", "depth=9 trees=7"]


def test_bold_rules_label_and_page(paper):
    paper.page()
    paper.table(RESULTS, "TABLE IV. Accuracy.")
    (table,) = read_pdf(paper.save()).tables
    assert (table.label, table.caption, table.page) == ("Table IV", "Accuracy.", 2)
    assert [cell.text for cell in table.cells if cell.bold] == ["83.1", "72.8"]
    assert table.rules == {0, 1}


@pytest.mark.parametrize("above", [True, False])
def test_stacked_tables_keep_their_own_captions(paper, above):
    for number in (1, 2, 3):
        rows = [["Name", "Value"], ["Spread of the first of the weights", f"0.{number}"]]
        paper.table(rows, f"Table {number}: Settings.", above=above)
    tables = read_pdf(paper.save()).tables
    assert [(t.label[-1], t.cells[-1].text[-1]) for t in tables] == [(n, n) for n in "123"]


def test_tables_side_by_side_stay_apart(paper):
    top = paper.y
    for number, left in ((1, 72), (2, 320)):
        paper.column(left, 220, top)
        paper.table(RESULTS, f"Table {number}: Accuracy.")
    assert [rows_of(table) for table in read_pdf(paper.save()).tables] == [PLAIN, PLAIN]


def test_a_turned_label_spans_its_rows(paper):
    rows = [["Data", "Size", "MSE"], *(["", str(8 * n), f"0.4{n}"] for n in range(1, 5))]
    top = paper.y
    paper.table(rows, "Table 1: Errors.", above=False)
    paper.canvas.rotate(90)
    paper.canvas.setFont(ROMAN, 9)
    paper.canvas.drawString(top - 55, -90, "Lakes")
    paper.canvas.rotate(-90)
    label = next(c for c in read_pdf(paper.save()).tables[0].cells if c.text == "Lakes")
    assert (label.row, label.column, label.row_span) == (1, 0, 4)


def test_a_table_on_a_sideways_page(paper):
    paper.page()
    paper.canvas.translate(792, 0)
    paper.canvas.rotate(90)
    paper.column(72, 468, 600)
    paper.table(RESULTS, "Table 1: Accuracy.")
    assert rows_of(read_pdf(paper.save()).tables[0]) == PLAIN


def test_a_table_that_is_a_picture_gets_a_note(paper):
    paper.canvas.rect(72, paper.y - 80, 300, 80, fill=1)
    paper.y -= 100
    paper.line("Table 3: Accuracy.")
    document = read_pdf(paper.save())
    assert (document.tables, document.notes) == ([], ["Table 3 on page 1 could not be read."])


def test_a_sentence_that_starts_with_a_table_is_no_caption(paper):
    paper.line("Table 2 shows that the larger model is also the better one.")
    document = read_pdf(paper.save())
    assert (document.notes, document.blocks[-1].kind) == ([], "paragraph")


def test_a_large_initial_is_not_the_title(paper):
    paper.canvas.setFont(ROMAN, 30)
    paper.canvas.drawString(paper.left, paper.y - 12, "W")
    paper.line("ATER covers most of the planet, and otters swim in it.", indent=30)
    paper.line("They dive for fish and come up again for air.", indent=30)
    paper.paragraph()
    assert read_pdf(paper.save()).title == "A Title for the Test"


def test_stacked_names_that_begin_alike_keep_their_own_rows(paper):
    paper.line("Table 1: Error rates on MNIST.", size=9)
    paper.y -= 8
    paper.canvas.setFont(ROMAN, 9)
    groups = [[("Model", "Size", "Error")]]
    groups += [[(x, "thin", "1.25"), (f"{x} XL", "wide", "1.15")] for x in ("Otter", "Heron")]
    for group in groups:
        paper.rule(paper.left, paper.left + 170)
        for row in group:
            for column, text in enumerate(row):
                paper.canvas.drawString(paper.left + 70 * column, paper.y, text)
            paper.y -= 12
    paper.rule(paper.left, paper.left + 170)
    paper.y -= 20
    paper.paragraph()
    rows = rows_of(read_pdf(paper.save()).tables[0])
    assert [row[0] for row in rows] == ["Model", "Otter", "Otter XL", "Heron", "Heron XL"]


def test_a_header_at_the_top_of_several_pages_is_no_running_head(paper):
    for number in (1, 2, 3):
        paper.page()
        paper.table(RESULTS, f"Table {number}: Accuracy.", above=False)
        paper.paragraph()
    assert [rows_of(table) for table in read_pdf(paper.save()).tables] == [PLAIN] * 3


def test_an_unfinished_caption_goes_on_over_a_taller_line(paper):
    paper.y -= 10
    paper.line("Table 1: Accuracy of all the classifiers that listen to water (in green),")
    paper.y -= 6
    paper.line("and of those that look at it. The best result of each column is in bold,")
    paper.table(RESULTS, "as it is in the rest of this paper.")
    (table,) = read_pdf(paper.save()).tables
    assert rows_of(table) == PLAIN
    assert "look at it" in table.caption


def test_a_roman_numeral_of_one_glyph_is_spelt_out():
    assert [character(ord(glyph)) for glyph in "ⅡⅣⅫ"] == ["II", "IV", "XII"]


def test_a_wordy_header_over_a_short_rule_is_no_paragraph(paper):
    paper.line("Table 1: Accuracy.")
    paper.y -= 8
    left, right = paper.left, paper.left + 330
    paper.rule(left, right)
    paper.line("Number of the listening stations that stand along the bank", indent=80)
    paper.rule(left + 70, right)
    for index, row in enumerate([("Method", "5", "10"), *PLAIN[1:]]):
        for column, text in enumerate(row):
            paper.canvas.drawString(left + 140 * column, paper.y, text)
        paper.y -= 12
        if index in (0, 3):
            paper.rule(left, right)
    paper.y -= 20
    paper.paragraph()
    (table,) = read_pdf(paper.save()).tables
    assert rows_of(table)[-3:] == PLAIN[1:]


@pytest.mark.parametrize(
    ("header", "caption", "goes_on"),
    [
        ([], "", True),
        (PLAIN[:1], "", True),
        ([["Method", "Ponds", "Brooks"]], "", False),
        ([["6.3", "TRAINING", "TIME"]], "", False),
        (PLAIN[:1], "Table 2: Test accuracy with noise.", False),
    ],
)
def test_a_table_goes_on_over_the_page_without_a_caption(paper, header, caption, goes_on):
    more = [["Beaver [12]", "61.5 ± 0.2", "60.1"], ["Heron (ours)", "88.0", "75.5"]]
    paper.y = 160
    paper.table(PLAIN, "Table 1: Test accuracy in percent.")
    paper.page()
    paper.table([*header, *more], caption, above=False, depth=len(header))
    paper.paragraph()
    assert rows_of(read_pdf(paper.save()).tables[0]) == PLAIN + more * goes_on


@pytest.mark.parametrize(
    ("caption", "title", "label"),
    [
        ("Table 1: continued from previous page", "Model", "Otter"),
        ("Table 1: continued from previous page", "Noise", ""),
        ("Table 2: Test accuracy with noise.", "Model", ""),
    ],
)
def test_a_label_holds_for_its_rows_on_the_next_page(paper, caption, title, label):
    header = ["Parameters", "Lakes", "Rivers"]
    first = [["Heron", "depth=1", "60.1", "61.1"], ["Otter", "depth=2", "62.1", "63.1"]]
    paper.table([["Model", *header], *first], "Table 1: Test accuracy.", align="left")
    paper.paragraph()
    paper.page()
    rows = [["", f"depth={n}", f"7{n}.1", f"8{n}.1"] for n in (3, 4)]
    rows += [["Beaver", f"width={n}", "50.1", "51.1"] for n in (1, 2)]
    paper.table([[title, *header], *rows], caption, align="left")
    paper.paragraph()
    last = read_pdf(paper.save()).tables[-1]
    assert [row[0] for row in last.rows()[1:]] == [label, label, "Beaver", "Beaver"]


def test_a_list_in_brackets_is_one_cell():
    def cells(*texts):
        words = [Word(text, 40 * n, 40 * n + 32, 100, 10) for n, text in enumerate(texts)]
        return [each.text for each in cell_phrases([Line(words)], [], [], Speller([]))]

    assert cells("sizes=[100,", "10]") == ["sizes=[100, 10]"]
    assert cells("sizes=[100],", "10") == ["sizes=[100],", "10"]
