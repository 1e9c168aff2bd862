"""A table that ends a page may go on at the top of the next, with or without a caption."""

import re
from dataclasses import replace
from itertools import dropwhile, takewhile

from repro_nb.papers.document import Cell, Table
from repro_nb.papers.pdf.captions import find_captions
from repro_nb.papers.pdf.floats import find_tables
from repro_nb.papers.pdf.grid import build_table
from repro_nb.papers.pdf.page import Body, Line, Page
from repro_nb.papers.pdf.spelling import Speller

_VALUE = re.compile(r"[-−]?\d+\.\d")
_REMARK = re.compile(r"(?i)\W*cont(inued|\.)")


def whole_table(lines: list[Line], pages: list[Page], body: Body, speller: Speller) -> Table | None:
    """`lines` are on the first of the pages. The rows that it gains are taken off the others."""
    page, *later = pages
    table = build_table(lines, page, speller)
    last, ending = page, lines
    for following in later:
        if table is None or not _ends_the_page(ending, last, body):
            break
        ending = _opening_rows(following, lines, body)
        rows = _after_the_header(ending, lines)
        if not rows or not _begins_with_values(rows):
            break
        longer, beneath = _joined(lines, page, rows, following)
        whole = build_table(longer, beneath, speller)
        if whole is None or whole.rows()[: len(table.rows())] != table.rows():
            break
        following.lines = [line for line in following.lines if line not in ending]
        table, lines, page, last = whole, longer, beneath, following
    return table


def carry_over(table: Table, earlier: list[Table]) -> None:
    """A later part of a table has the first one's caption, and goes on with the last one's rows."""
    parts = [known for known in earlier if known.label == table.label]
    if parts and (re.match(r"\W*cont(inued|\.|’d)", table.caption, re.I) or not table.caption):
        table.caption, table.section = parts[0].caption, parts[0].section
        if parts[-1].page != table.page and parts[-1].title == table.title:
            _carry_labels(table, parts[-1])


def _carry_labels(table: Table, before: Table) -> None:
    """Where its first row is blank at the left, under the same titles, the last labels hold."""
    rows, above = table.rows(), before.rows()
    depth = len([*takewhile(lambda row: not any(map(_VALUE.match, row)), rows)])
    if not 0 < depth < min(len(rows), len(above)):
        return
    labels: list[str] = []
    for row in above[depth:]:
        blank = len([*takewhile(lambda text: not text, row)])
        labels = [*(labels or row)[:blank], *row[blank:]]
    for column, label in enumerate(labels[: len(rows[depth])]):
        retitled = rows[depth - 1][column] != above[depth - 1][column]
        if rows[depth][column] or retitled or _VALUE.match(label):
            break
        span = len([*takewhile(lambda row: not any(row), (r[: column + 1] for r in rows[depth:]))])
        table.cells.append(Cell(label, depth, column, span))
        if len(above) - 1 in before.guessed_rows:
            table.guessed_rows.update(range(depth, depth + span))


def _ends_the_page(lines: list[Line], page: Page, body: Body) -> bool:
    """But for footnotes."""
    foot = max(line.y for line in lines)
    below = (line for line in page.lines if line.y > foot + 2 and not _REMARK.match(line.text))
    return foot > 0.75 * page.height and all(line.size < 0.93 * body.size for line in below)


def _opening_rows(page: Page, table: list[Line], body: Body) -> list[Line]:
    """The lines at its top that are set as the table's are, and belong to no caption."""
    sizes, found = {line.size for line in table}, list[Line]()
    for line in sorted(page.lines, key=lambda line: line.y):
        apart = found and line.y - found[-1].y > 2.6 * line.size
        if apart or line.size not in sizes or body.is_prose(line):
            break
        found.append(line)
    while found and not found[-1].is_spaced:
        found.pop()
    captions = find_captions(page, body) if found else []
    taken = [line for caption in captions for line in caption.lines]
    taken += [x for _, its in find_tables(page, captions, body) for each in its for x in each.lines]
    return [] if any(line in taken for line in found) else found


def _after_the_header(rows: list[Line], table: list[Line]) -> list[Line]:
    said = {line.text for line in table}
    return list(dropwhile(lambda line: line.text in said, rows))


def _begins_with_values(rows: list[Line]) -> bool:
    """A header of other words begins another table, and a number at the left a section."""
    first = (word for line in rows if line.y < rows[0].y + 2 for word in line.words)
    return any(_VALUE.match(each.text) for each in sorted(first, key=lambda word: word.left)[1:])


def _joined(
    lines: list[Line], page: Page, rows: list[Line], following: Page
) -> tuple[list[Line], Page]:
    """As if the page were longer."""
    foot, size = max(line.y for line in lines), rows[0].size
    shift = foot + 1.3 * size - rows[0].y
    moved = [Line([replace(word, y=word.y + shift) for word in line.words]) for line in rows]
    rules = [rule for rule in page.horizontals if rule.at < foot]
    rules += [replace(r, at=r.at + shift) for r in following.horizontals if r.at > rows[0].y]
    return [*lines, *moved], replace(page, horizontals=rules)
