import pytest
from support_pdf import BOLD, FILLER, ROMAN, Typesetter, small_paper

from repro_nb.author.paper_text import _equations
from repro_nb.papers.pdf.reader import read_pdf
from repro_nb.papers.pdf.spelling import Speller, character, compose


@pytest.fixture
def paper(tmp_path):
    paper = Typesetter(tmp_path / "paper.pdf")
    paper.heading("A Title for the Test", 17)
    paper.heading("1 Method")
    return paper


def texts(paper, kind="paragraph"):
    return [block.text for block in read_pdf(paper.save()).blocks if block.kind == kind]


def test_front_matter_sections_and_links(tmp_path):
    def stamp(canvas):
        canvas.rotate(90)
        canvas.setFont(ROMAN, 20)
        canvas.drawString(250, -35, "arXiv:2101.01234v3 [cs.LG] 2 Feb 2022")

    document = read_pdf(small_paper(tmp_path / "paper.pdf", stamp))
    assert document.title == "Otter: Sorting Waters by Sound"
    assert document.authors == ["Ana Ribeiro", "Tom de Wit"]
    assert document.abstract.startswith("We propose Otter") and document.abstract.endswith("it is.")
    assert (document.arxiv_id, document.version, document.year) == ("2101.01234", 3, 2021)
    assert document.links == ["https://github.com/example/otter"]
    kinds = ["heading", "paragraph", "heading", "paragraph", "caption", "paragraph"]
    assert [block.kind for block in document.blocks] == kinds
    assert document.blocks[-1].section == document.tables[0].section == "1 Experiments"


@pytest.mark.parametrize(
    ("line", "size", "day"),
    [
        ("OTTER '19, March 4-8, 2019, Lakeside", 7, "2019-03-04"),
        ("Workshop on Otters, 4-8 March 2019", 7, "2019-03-04"),
        ("The otters were counted on March 4-8, 2019.", 7, None),
        ("We recorded the Otter Conference of March 4-8, 2019.", 10, None),
    ],
)
def test_the_day_of_the_conference(tmp_path, line, size, day):
    def note(canvas):
        canvas.setFont(ROMAN, size)
        canvas.drawString(72, 60, line)

    assert read_pdf(small_paper(tmp_path / "paper.pdf", note)).presented == day


def test_an_appendix_may_set_its_title_apart_from_its_letter(paper):
    paper.paragraph()
    paper.canvas.setFont(ROMAN, 10)
    paper.canvas.drawString(72, 400, "APPENDIX A")
    paper.canvas.drawString(150, 400, "FURTHER PROOFS")
    assert texts(paper, "heading")[-1] == "APPENDIX A FURTHER PROOFS"


@pytest.mark.parametrize("drawn_across", [False, True])
def test_two_columns_are_read_one_after_the_other(paper, drawn_across):
    lines = [f"this is line {number} of the running text and it goes on" for number in range(24)]
    places = [(n // 12, n % 12) for n in range(24)]
    for side, row in sorted(places, key=lambda place: place[::-1]) if drawn_across else places:
        paper.column(72 + 244 * side, 224, 620 - 12 * row)
        paper.line(lines[12 * side + row])
    assert texts(paper) == [" ".join(lines)]


def test_a_paragraph_runs_on_past_footnotes_running_heads_and_page_numbers(paper):
    for number, text in enumerate(["We train for 200 epochs with a rate", "of 0.01 in all."], 1):
        if number == 1:
            paper.paragraph()
        paper.line(text)
        paper.canvas.drawString(72, 750, "Under review at a workshop")
        paper.canvas.drawString(300, 40, str(number))
        if number == 1:
            paper.column(72, 468, 90)
            paper.rule(72, 200)
            paper.line("A remark in small print at the foot of the page.", size=8)
        paper.page()
    blocks = read_pdf(paper.save()).blocks
    assert [(block.kind, block.text) for block in blocks[2:]] == [
        ("paragraph", "We train for 200 epochs with a rate of 0.01 in all."),
        ("footnote", "A remark in small print at the foot of the page."),
    ]


def test_line_end_hyphens_go_unless_the_word_has_one(paper):
    paper.line("We use a semi-supervised loss and add some regular-")
    paper.line("ization to it, as is common in all kinds of semi-")
    paper.line("supervised work that is evaluated on the MNIST-")
    paper.line("1D benchmark.")
    assert texts(paper) == [
        "We use a semi-supervised loss and add some regularization to it, as is common in all "
        "kinds of semi-supervised work that is evaluated on the MNIST-1D benchmark."
    ]


def test_superscripts_follow_a_caret(paper):
    text = paper.canvas.beginText(72, paper.y)
    for part, size, rise in [("The decay is set to 10", 10, 0), ("-4", 7, 4), (" here.", 10, 0)]:
        text.setFont(ROMAN, size)
        text.setRise(rise)
        text.textOut(part)
    paper.canvas.drawText(text)
    assert texts(paper) == ["The decay is set to 10^-4 here."]


def test_a_displayed_formula_is_an_equation(paper):
    paper.paragraph()
    paper.line("y = W x + b (1)", indent=180)
    paper.y -= 8
    paper.paragraph()
    assert texts(paper, "equation") == ["y = W x + b (1)"]


def number(paper, text):
    paper.canvas.drawRightString(paper.left + paper.width, paper.y + 12, text)


def test_each_numbered_equation_is_whole_and_a_block_of_its_own(paper):
    paper.paragraph(FILLER * 2)
    paper.line("g = 1 if the node has any neighbour at all", indent=150)
    paper.line("0 otherwise", indent=170)
    number(paper, "(1)")
    paper.line("min L(g) + R(g)", indent=150)
    number(paper, "(2a)")
    paper.line("where the second term is small, and")
    paper.line("h > g", indent=150)
    number(paper, "(A.3)")
    paper.paragraph("The bound follows from (1)")
    document = read_pdf(paper.save())
    assert [(name, block.text) for name, block in _equations(document)] == [
        ("E1", "g = 1 if the node has any neighbour at all 0 otherwise (1)"),
        ("E2", "min L(g) + R(g) (2a)"),
        ("E3", "h > g (A.3)"),
    ]
    assert document.blocks[-3].text == "where the second term is small, and"


def test_an_equation_above_a_figure_is_no_label_of_it(paper):
    paper.paragraph(FILLER * 2)
    paper.line("h = W x", indent=150)
    number(paper, "(1)")
    paper.y -= 120
    paper.line("Figure 1: The model.")
    assert texts(paper, "equation") == ["h = W x (1)"]


def test_text_inside_a_figure_is_left_out(paper):
    paper.paragraph(FILLER * 2)
    paper.canvas.beginForm("plot")
    paper.canvas.setFont(BOLD, 12)
    paper.canvas.drawString(100, 400, "7 Learning Rate")
    paper.canvas.endForm()
    paper.canvas.doForm("plot")
    assert texts(paper, "heading") == ["1 Method"]


@pytest.mark.parametrize("marks", [("[1] ", "[2] "), ("", "")])
def test_each_bibliography_entry_is_a_block(paper, marks):
    paper.paragraph()
    paper.heading("Bibliography")
    for mark, name in zip(marks, ["Ito", "Roy"], strict=True):
        paper.line(f"{mark}A. {name}. A long title that needs more than a single line.")
        paper.line("In Some Proceedings, 2019.", indent=12)
    entries = [b.text for b in read_pdf(paper.save()).blocks if b.section == "References"][1:]
    assert [entry.endswith("line. In Some Proceedings, 2019.") for entry in entries] == [True] * 2
    assert entries[1].startswith(f"{marks[1]}A. Roy.")


def test_private_glyphs_become_the_ligature_that_spells_words():
    words = ["the", "\ue001rst", "classi\ue001er", "di\ue002erent", "e\ue002ect", "\ue003"]
    mended = [Speller(words).mend(word) for word in words]
    assert mended == ["the", "first", "classifier", "different", "effect", ""]


def test_ligatures_and_loose_accents_become_letters():
    assert character(0xFB03) == "ffi"
    assert compose("Sch¨olkopf") == "Schölkopf"
