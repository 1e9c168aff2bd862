"""A table as slots that can be looked up by row and column, with spans filled in."""

import re
from dataclasses import replace
from itertools import pairwise

from repro_nb.papers.claims.numbers import (
    Number,
    has_decimal_comma,
    parse_numbers,
    with_decimal_points,
)
from repro_nb.papers.document import Cell, Table

MAX_SLOTS = 100_000
"""A table with more rows times columns than this is not read."""
_STRAY_CAPTION = re.compile(r"(?:Figure|Fig\.|Table) \d+[:.] ")


def _numbers_of(cells: list[Cell]) -> dict[int, list[Number]]:
    """The table as a whole tells whether `1,234` has a decimal comma."""
    commas = {id(cell) for cell in cells if has_decimal_comma(cell.text)}
    numbers = {id(cell): parse_numbers(cell.text) for cell in cells}
    points = [c.column for c in cells if any("." in n.printed for n in numbers[id(c)])]
    for cell in cells if commas else ():
        if len(commas) > len(points) or (id(cell) in commas and cell.column in points):
            numbers[id(cell)] = parse_numbers(with_decimal_points(cell.text))
    return numbers


class Grid:
    def __init__(self, table: Table) -> None:
        cells = [c for c in table.cells if c.text.strip() and not _STRAY_CAPTION.match(c.text)]
        self.height = max((cell.row + 1 for cell in cells), default=0)
        self.width = max((cell.column + cell.column_span for cell in cells), default=0)
        if self.height * self.width > MAX_SLOTS:
            cells, self.height, self.width = [], 0, 0
        self._slots: dict[tuple[int, int], Cell] = {}
        for cell in cells:
            for row in range(cell.row, min(self.height, cell.row + cell.row_span)):
                for column in range(cell.column, cell.column + cell.column_span):
                    self._slots[row, column] = cell
        self._slots.update({(cell.row, cell.column): cell for cell in cells})
        self._numbers = _numbers_of(cells)

    def cell(self, row: int, column: int) -> Cell | None:
        return self._slots.get((row, column))

    def text(self, row: int, column: int) -> str:
        cell = self.cell(row, column)
        return " ".join(cell.text.split()) if cell else ""

    def numbers(self, row: int, column: int) -> list[Number]:
        return self._numbers.get(id(self.cell(row, column)), [])

    def starting(self, row: int) -> list[Cell]:
        slots = ((column, self.cell(row, column)) for column in range(self.width))
        return [c for column, c in slots if c and (c.row, c.column) == (row, column)]

    def spread_over_runs(self, row: int) -> None:
        """Widen a header that was typed into one of the columns that it stands for.

        The sign is a run of sub-headers that repeats, with just one text over each run.
        """
        below = [self.text(row + 1, column) for column in range(self.width)]
        repeated = [c for c, text in enumerate(below) if text and below.count(text) > 1]
        starts = [c for c in repeated if below[c] == below[repeated[0]] != below[c - 1]]
        if len(starts) < 2:
            return
        for start in starts:
            run = range(start, min(self.width, start + starts[1] - starts[0]))
            over = [cell for cell in self.starting(row) if cell.column in run]
            if len(over) == 1 == over[0].column_span and over[0].row_span == 1:
                wide = replace(over[0], column=start, column_span=len(run))
                self._slots.update({(row, column): wide for column in run})

    def spread_centred_labels(self, body: range) -> None:
        """Lengthen labels that were typed into the middle of the rows that they stand for."""
        inner = [self.text(row, 1) for row in body]
        if not inner or not inner[0] or self.cell(body[0], 0) or self.numbers(body[0], 1):
            return
        starts = [row for row, text in zip(body, inner, strict=True) if text == inner[0]]
        runs = [range(a, b) for a, b in pairwise([*starts, body.stop])]
        labels = [[cell for row in run if (cell := self.cell(row, 0))] for run in runs]
        if len(runs) > 1 and all(len(cells) == 1 for cells in labels):
            for run, (cell,) in zip(runs, labels, strict=True):
                self._slots.update({(row, 0): cell for row in run})

    def measures(self, row: int) -> int:
        """How many cells of the row hold a number that is not whole."""
        cells = self.starting(row)
        return sum(any(not n.is_whole for n in self.numbers(row, c.column)) for c in cells)
