"""The one document model that every reader produces. All text in it is plain Unicode."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal

WIDEST_SPAN = 200
"""The most rows or columns that markup may give one cell."""

EQUATION_NUMBER = re.compile(r"\(((?:[A-Z]\.?)?[1-9]\d{0,2}(?:\.\d{1,2})?[a-z]?)\)")
"""`(3)`, `(3b)`, `(2.3)` or `(A.3)`."""


@dataclass
class Block:
    """A run of text, in reading order."""

    text: str
    kind: Literal["heading", "paragraph", "equation", "caption", "footnote"] = "paragraph"
    section: str = ""
    """The heading above it, with its number where it has one: `5.2 Experimental set-up`."""
    page: int | None = None


@dataclass
class Cell:
    """A table cell. `row` and `column` count from 0 and give its top left corner."""

    text: str
    """A superscript or footnote mark follows a caret: `81.5^†`, `10^-4`."""
    row: int
    column: int
    row_span: int = 1
    column_span: int = 1
    bold: bool = False


@dataclass
class Table:
    cells: list[Cell]
    label: str = ""
    """`Table 2`, as the typeset paper numbers it."""
    caption: str = ""
    section: str = ""
    page: int | None = None
    rules: set[int] = field(default_factory=set)
    """The rows that have a full-width line above them."""
    header_rows: int | None = None
    """How many rows the markup itself marks as the header, if it does."""
    title: str = ""
    """The sub-caption, where several tables share a label and a caption."""
    guessed_rows: set[int] = field(default_factory=set)
    """The rows for which the layout does not settle which label at the left is theirs."""

    def rows(self) -> list[list[str]]:
        """The texts as a grid, in which a cell that spans several places stands in each."""
        grid: dict[int, dict[int, str]] = {}
        for cell in self.cells:
            for row in range(cell.row, cell.row + cell.row_span):
                columns = range(cell.column, cell.column + cell.column_span)
                grid.setdefault(row, {}).update(dict.fromkeys(columns, cell.text))
        width = max((max(row, default=-1) + 1 for row in grid.values()), default=0)
        return [[grid[row].get(column, "") for column in range(width)] for row in sorted(grid)]


@dataclass
class BibliographyEntry:
    key: str
    text: str
    title: str = ""
    arxiv_id: str | None = None
    year: int | None = None


@dataclass
class Citation:
    """One citation of the bibliography entry with this key."""

    key: str
    sentence: str
    section: str = ""


@dataclass
class Document:
    title: str = ""
    authors: list[str] = field(default_factory=list)
    abstract: str = ""
    arxiv_id: str | None = None
    version: int | None = None
    date: str | None = None
    presented: str | None = None
    year: int | None = None
    blocks: list[Block] = field(default_factory=list)
    tables: list[Table] = field(default_factory=list)
    bibliography: list[BibliographyEntry] = field(default_factory=list)
    citations: list[Citation] = field(default_factory=list)
    links: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def rewrite(self, change: Callable[[str], str]) -> None:
        """Pass the running text, the headings and the tables' texts through `change`."""
        self.title, self.abstract = change(self.title), change(self.abstract)
        for block in self.blocks:
            block.text, block.section = change(block.text), change(block.section)
        for table in self.tables:
            table.caption, table.title = change(table.caption), change(table.title)
            table.section = change(table.section)
            for cell in table.cells:
                cell.text = change(cell.text)
