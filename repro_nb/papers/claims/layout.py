"""The structure of a table: which cells are values, and which labels stand over and beside them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Literal

from repro_nb.papers.claims import words
from repro_nb.papers.claims.grid import Grid
from repro_nb.papers.claims.header import (
    header_depth,
    header_path,
    opens_part,
    renewed,
    repeats_header,
)
from repro_nb.papers.claims.labels import is_metric, is_numeric, read_label
from repro_nb.papers.claims.numbers import Number, is_missing
from repro_nb.papers.document import Cell, Table

_KEPT_SHARE = re.compile(r"\b(?:remain(?:ing)?|keep(?:ing)?|prun(?:e|ing)) (?:rate|ratio)$", re.I)
"""How much of a model is left says which experiment a row is, and is no score."""
_PLACEHOLDER = re.compile(r"(?<=\S)[<⟨{]\w{1,8}[>⟩}]")


@dataclass(eq=False)
class Axis:
    """One source of labels: a column of names, a header row, or the titles of row groups."""

    place: Literal["stub", "header", "group"]
    title: str = ""
    corner: str = ""
    """The text left of a header row. It may be the title of the row or of the column below."""
    labels: list[str] = field(default_factory=list)
    shared: bool = False
    """Whether a column's title also stands over other columns of names."""
    prefixes_metric: bool = False
    """Whether the labels were cut from a vague metric: `Pixel` from `Pixel Error`."""


@dataclass
class Entry:
    """A cell with numbers, and its label on each axis."""

    numbers: list[Number]
    labels: dict[Axis, str]
    row: int
    column: int
    bold: bool
    parted: list[str] = field(default_factory=list)
    """Labels as they were printed, before they were cut in two."""

    @property
    def printed_labels(self) -> list[str]:
        """The innermost first."""
        return [*self.parted, *reversed(self.labels.values())]


@dataclass
class Sheet:
    """Rows under one header."""

    axes: list[Axis]
    entries: list[Entry]


def read_sheets(table: Table) -> list[Sheet]:
    grid = Grid(table)
    if grid.height < 2 or grid.width < 2:
        return []
    depth = header_depth(grid, table)
    header = list(range(depth))
    body = range(depth, grid.height)
    for row in reversed(header[:-1]):
        grid.spread_over_runs(row)
    grid.spread_centred_labels(body)
    numeric = _numeric_columns(grid, body)
    if not numeric:
        return []
    sheets: list[Sheet] = []
    rows: list[int] = []
    fresh: list[int] = []
    for row in body:
        if repeats_header(grid, row, numeric, depth) and (fresh or opens_part(grid, row, table)):
            fresh.append(row)
            continue
        if fresh and _has_numbers(grid, row, numeric):
            sheets.extend(_sheets(grid, header, rows, numeric, table.rules))
            titles = [r for r in rows[-1:] if not _has_numbers(grid, r, numeric)]
            header, rows, fresh = renewed(grid, header, fresh), titles, []
        rows.append(row)
    sheets.extend(_sheets(grid, header, rows, numeric, table.rules))
    return [sheet for sheet in sheets if sheet.entries]


def _numeric_columns(grid: Grid, body: range) -> list[int]:
    columns = []
    for column in range(grid.width):
        cells = [c for r in body for c in [grid.cell(r, column)] if c and c.row == r]
        filled = [c for c in cells if not is_missing(c.text) and c.column_span < 3]
        count = sum(bool(grid.numbers(cell.row, column)) for cell in filled)
        if count and 2 * count >= len(filled):
            columns.append(column)
    return columns


def _has_numbers(grid: Grid, row: int, numeric: list[int]) -> bool:
    return any(grid.numbers(row, c.column) for c in grid.starting(row) if c.column in numeric)


def _sheets(
    grid: Grid, header: list[int], rows: list[int], numeric: list[int], rules: set[int]
) -> Iterator[Sheet]:
    """One sheet, or several where the column of names is repeated further right."""
    titles = [
        " ".join(filter(None, header_path(grid, header, column, rules)))
        for column in range(grid.width)
    ]
    starts = [
        column
        for column in range(grid.width)
        if not column
        or (
            (column not in numeric and column - 1 in numeric and _begins_again(titles, column))
            and any(grid.text(row, column) for row in rows)
        )
    ]
    for start, stop in zip(starts, [*starts[1:], grid.width], strict=True):
        columns = range(start, stop)
        first = start + (not is_metric(read_label(titles[start]).text) or stop - 1 in numeric)
        values = _value_columns(grid, rows, [c for c in numeric if first <= c < stop], titles)
        if values:
            yield _sheet(grid, header, rows, columns, values, titles, rules)


def _begins_again(titles: list[str], column: int) -> bool:
    """Whether the first title recurs here, or all that follow it do, under another corner."""
    return titles[column] == titles[0] or (
        column > 1 and all(titles[:column]) and titles[column + 1 :] == titles[1:column]
    )


def _value_columns(grid: Grid, rows: list[int], numeric: list[int], titles: list[str]) -> list[int]:
    """The numeric columns, less those that describe their rows: a horizon, a depth, a year."""
    if sum(words.statistic_name(titles[c]) is not None for c in numeric) > len(numeric) / 2.5:
        return numeric
    numbers = {c: [n for row in rows for n in grid.numbers(row, c)] for c in numeric}
    whole = {c: all(n.is_whole for n in numbers[c]) for c in numeric}
    values: list[int] = []
    for column in numeric:
        title = read_label(titles[column]).text.lstrip("# ")
        named = any(kind.fullmatch(title) for kind in (words.SETTING, words.SYMBOL, words.SOURCE))
        repeats = 2 * len({number.value for number in numbers[column]}) <= len(numbers[column])
        named = named and (whole[column] or repeats or all(n.is_round for n in numbers[column]))
        named = named and (whole[column] or len(numbers[column]) > 1)
        unnamed = not title or titles[column] == titles[column - 1] or title.islower()
        leads = not values and whole[column] and not all(whole.values()) and (repeats or unnamed)
        leads = leads and not any(is_metric(word) for word in title.split())
        describes = named or leads or ((whole[column] or repeats) and _is_setting(title))
        describes = describes or bool(_KEPT_SHARE.search(title))
        if is_metric(title) or not describes:
            values.append(column)
    return values or numeric


def _is_setting(title: str) -> bool:
    return (
        len(title.split()) < 4 and bool(words.SETTING.search(title)) and not re.search(r"\d", title)
    )


def _sheet(
    grid: Grid,
    header: list[int],
    rows: list[int],
    columns: range,
    values: list[int],
    titles: list[str],
    rules: set[int],
) -> Sheet:
    stubs = {c: Axis("stub", titles[c]) for c in columns if c not in values}
    # A describing column under a wide header describes only the values under that header.
    scope: dict[Axis, Cell | None] = {}
    for column, axis in stubs.items():
        axis.shared = sum(other.title == axis.title for other in stubs.values()) > 1
        top = grid.cell(header[0], column)
        if len(header) > 1 and top and any(grid.cell(header[0], c) is top for c in values):
            scope[axis], axis.title = top, grid.text(header[-1], column)
    corners = (
        [c.text for c in grid.starting(row) if columns[0] <= c.column < values[0]] for row in header
    )
    levels = [Axis("header", corner=next(filter(None, texts[::-1]), "")) for texts in corners]
    group = Axis("group")
    paths = {column: header_path(grid, header, column, rules) for column in values}
    entries: list[Entry] = []
    above: dict[int, str] = {}
    title = ""
    for row in rows:
        if not _has_numbers(grid, row, values):
            cells = [
                c
                for c in grid.starting(row)
                if c.row_span == 1 and columns[0] - c.column_span < c.column < columns.stop
            ]
            if len(cells) == 1 and not is_missing(cells[0].text):
                title = grid.text(row, cells[0].column)
            elif cells:
                above |= {c: grid.text(row, c) for c in stubs if grid.text(row, c)}
            continue
        labels = {group: title}
        inherits = True
        for column, axis in stubs.items():
            cell, text = grid.cell(row, column), grid.text(row, column)
            if cell and cell.column < column and cell.column in stubs:
                text = ""
            elif text in ('"', "''", "”", "〃") or (not text and inherits and column < values[0]):
                text = above.get(column, "")
            else:
                inherits = False
            labels[axis] = above[column] = text
        for column in values:
            cell = grid.cell(row, column)
            if cell and (cell.row, cell.column) == (row, column) and grid.numbers(row, column):
                every = labels | dict(zip(levels, paths[column], strict=True))
                top = grid.cell(header[0], column)
                every = {
                    a: x
                    for a, x in every.items()
                    if (x.lower() == "none" or not is_missing(x)) and scope.get(a, top) is top
                }
                entries.append(Entry(grid.numbers(row, column), every, row, column, cell.bold))
    _fill_placeholders(entries, levels)
    _hand_down_titles(entries, levels)
    if title and entries and group not in entries[0].labels:
        _title_first_group(entries, group, [*stubs.values()][:1] + levels)
    axes = [group, *stubs.values(), *levels]
    for axis in axes:
        axis.labels = list(dict.fromkeys(e.labels[axis] for e in entries if axis in e.labels))
    return Sheet([axis for axis in axes if axis.labels], entries)


def _title_first_group(entries: list[Entry], group: Axis, titled: list[Axis]) -> None:
    """The corner of a table can be the title of its first group of rows."""
    corner = titled[0].title
    if not corner or words.METHOD_TITLE.search(corner) or words.DATASET_TITLE.search(corner):
        return
    for entry in entries:
        entry.labels.setdefault(group, corner)
    for axis in titled:
        axis.title, axis.corner = "", "" if axis.corner == corner else axis.corner


def _fill_placeholders(entries: list[Entry], levels: list[Axis]) -> None:
    """`Net-<N>` over `1` is `Net-1`."""
    for upper, lower in pairwise(levels):
        for entry in entries:
            parts = _PLACEHOLDER.split(entry.labels.get(upper, ""))
            if len(parts) == 2 and lower in entry.labels:
                entry.labels[lower] = entry.labels[lower].join(parts)
                del entry.labels[upper]


def _hand_down_titles(entries: list[Entry], levels: list[Axis]) -> None:
    """A header such as `Dataset` over several columns is no label, but says what they are."""
    for upper, lower in pairwise(levels):
        row = {entry.labels.get(upper, "") for entry in entries}
        below = {entry.labels[lower] for entry in entries if lower in entry.labels}
        if any(read_label(x).own or words.ADDITION.match(x) for x in row) and all(
            is_metric(read_label(x).text) for x in below
        ):
            continue  # beside `Ours` or `+ New`, `Baseline` is a label like them
        for entry in entries:
            text = entry.labels.get(upper, "")
            counts = re.match(r"[Nn]umber of|No\.|#|[Hh]orizons?$", text) and is_numeric(
                entry.labels.get(lower, "")
            )
            titled = any(title.fullmatch(text) for title in words.TITLES)
            if lower in entry.labels and (counts or titled):
                lower.title = entry.labels.pop(upper)
