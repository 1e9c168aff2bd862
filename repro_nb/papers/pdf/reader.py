"""Put the parts of a PDF together as a document."""

import re
from pathlib import Path

from repro_nb.papers.document import Document, Table
from repro_nb.papers.pdf.captions import Caption, find_captions
from repro_nb.papers.pdf.continuation import carry_over, whole_table
from repro_nb.papers.pdf.floats import find_tables
from repro_nb.papers.pdf.front import read_front
from repro_nb.papers.pdf.margins import figure_lines, strip_margins, untangle_columns
from repro_nb.papers.pdf.opening import load_pages
from repro_nb.papers.pdf.page import Body, Line, Page
from repro_nb.papers.pdf.panels import Panel
from repro_nb.papers.pdf.prose import Prose
from repro_nb.papers.pdf.spelling import Speller

_LINK = re.compile(r"(?:https?://|\b(?=(?:github|gitlab)\.com/))[^\s<>\"“”^{}]+")


def read_pdf(path: Path) -> Document:
    """Read a paper. Raises `ReproError` if the file is no PDF with readable text."""
    pages, stated_title = load_pages(path)
    speller = _mend_words(pages)
    strip_margins(pages)
    body = Body.of(pages)
    document = Document()
    front = set(map(id, read_front(pages[0], stated_title, body, speller, document)))
    pages[0].lines = [line for line in pages[0].lines if id(line) not in front]
    prose = Prose(body, speller)
    blank = [str(page.number) for page in pages if not page.lines]
    for at, page in enumerate(pages):
        untangle_columns(page)
        _read_page(pages[at:], body, speller, prose, document)
    document.blocks = list(prose.blocks())
    document.abstract = " ".join(
        block.text
        for block in document.blocks
        if block.section.lower() == "abstract" and block.kind == "paragraph" and block.page == 1
    )
    found = (m.rstrip(".,;:)]'") for b in document.blocks for m in _LINK.findall(b.text))
    document.links = list(dict.fromkeys(x if "://" in x else f"https://{x}" for x in found))
    if blank:
        document.notes.append(f"These pages have no text and were not read: {', '.join(blank)}.")
    return document


def _mend_words(pages: list[Page]) -> Speller:
    speller = Speller(w.text for page in pages for line in page.lines for w in line.words)

    def mended(lines: list[Line]) -> list[Line]:
        for word in (word for line in lines for word in line.words):
            word.text = speller.mend(word.text).strip()
        kept = ([word for word in line.words if word.text] for line in lines)
        return [Line(words) for words in kept if words]

    for page in pages:
        page.lines, page.embedded = mended(page.lines), mended(page.embedded)
    return speller


def _read_page(
    pages: list[Page], body: Body, speller: Speller, prose: Prose, document: Document
) -> None:
    """The first of them."""
    page = pages[0]
    captions = find_captions(page, body)
    tables = find_tables(page, captions, body)
    taken = {id(line) for caption in captions for line in caption.lines}
    taken |= {id(x) for _, panels in tables for panel in panels for x in panel.lines + panel.title}
    for caption in captions:
        if not caption.is_table:
            taken.update(map(id, figure_lines(page, caption.start, taken, body)))
    texts = {id(c.lines[0]): f"{c.label}: {speller.join(c.texts)}" for c in captions}
    lines = [x for x in page.lines if id(x) in texts or not (id(x) in taken or x.turned)]
    sections = prose.add_page(page, lines, texts)
    for caption, panels in tables:
        grids = [grid for panel in panels if (grid := _table(caption, panel, pages, body, speller))]
        for grid in grids:
            grid.section = sections[id(caption.lines[0])]
            carry_over(grid, document.tables)
        document.tables.extend(grids)
        if not grids:
            document.notes.append(f"{caption.label} on page {page.number} could not be read.")


def _table(
    caption: Caption, panel: Panel, pages: list[Page], body: Body, speller: Speller
) -> Table | None:
    table = whole_table(panel.lines, pages, body, speller)
    if table:
        table.label = caption.label
        table.caption = speller.join(caption.texts)
        table.title = speller.join(line.text for line in panel.title)
    return table
