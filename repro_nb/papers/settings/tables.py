"""Settings stated in tables, whether their names run down the side or along the top."""

import re
from collections.abc import Iterator

from repro_nb.core.paper import Setting, Value
from repro_nb.core.protocol import SPLIT_NAMES
from repro_nb.papers.claims.kinds import first_sentence
from repro_nb.papers.document import Table
from repro_nb.papers.settings.candidates import Candidate
from repro_nb.papers.settings.lexicon import Quantity, quantities
from repro_nb.papers.settings.names import Names
from repro_nb.papers.settings.numbers import NUMBER, respell
from repro_nb.papers.settings.scopes import BASELINES, Scope, Scopes
from repro_nb.papers.settings.sections import Role
from repro_nb.papers.settings.sizes import statements_of
from repro_nb.papers.settings.splits import find_sizes
from repro_nb.papers.settings.worded import find_worded

Grid = list[list[str]]

_VALUE_HEADER = re.compile(
    r"|values?|settings?|defaults?|ours|config\w*|(?:best|chosen|final|selected)(?: \w+)?", re.I
)
_SEARCHED = re.compile(r"range|search|space|grid|candidates|tried|sweep|^min$|^max$|distrib", re.I)
_WORDED = re.compile(
    r"optimi[sz]er|(?:(?:learning rate|lr) )?(?:schedul\w+|decay)|(?:weight )?initiali[sz]\w+"
    r"|loss(?: function)?",
    re.I,
)
_SPLIT = re.compile(
    r"(?:data(?:set)? )?split(?:s|ting)?(?: ratios?)?(?: \(.*\))?"
    r"|train\w* ?[/:] ?val\w* ?[/:] ?test\w*(?: split| ratio)?",
    re.I,
)
_OF_THE_SET_UP = re.compile(r"statistic|data ?sets?\b|setting|configuration|set-?up|detail", re.I)
_OF_A_STUDY = re.compile(
    r"\b(?:vary|varied|various|effect|impact|influence|ablation|sensitiv|compar|result|performance"
    r"|efficien|cost|memory|speed|runtime|running|best|optimal|search|max)",
    re.I,
)
_THE_OTHERS = re.compile(r"(?:all )?(?:the )?(?:others?|rest|remaining)(?: data ?sets)?", re.I)
_CELL = re.compile(
    rf"(?:\S{{1,6}} = )?(?P<n>{NUMBER})(?: [a-z]+)?(?: \((?P<scope>[^()]*)\))?", re.I
)
_PLAIN_WORD = re.compile(
    r".|.*_.*|initial|base|peak|max(?:imum|\.)?|total|global|local|train(?:ing)?|num(?:ber"
    r"|\.)?|of|the"
    r"|rate|size|optimi[sz]er|start(?:ing)?",
    re.I,
)


def read_table(table: Table, scopes: Scopes, role: Role) -> Iterator[Candidate]:
    grid = _grid(table)
    grid = max(grid, [list(column) for column in zip(*grid, strict=True)], key=_fit)
    captioned = next((p.scope for p in scopes.phrases(respell(table.caption)) if p.scope), ())
    captioned = captioned or (BASELINES if role is Role.BASELINES else ())
    headers = _headers(grid)
    for row in grid:
        label = ""
        for header, text in zip(headers, row, strict=True):
            if _is_label(text):
                label = text
            elif label and text and not _SEARCHED.search(header):
                for name, value, narrower in _values(label, text):
                    setting = Setting(
                        name=name,
                        value=value,
                        applies_to=list(_scope(header, narrower, scopes) or captioned),
                        quote=f"{table.label}: {label} = {text}".removeprefix(": "),
                        section=table.section,
                        page=table.page,
                    )
                    yield Candidate(setting, 0.3, table.label)


def read_by_name(table: Table, scopes: Scopes) -> Iterator[Candidate]:
    """One or two settings for each method or dataset, as in a table of statistics."""
    title = first_sentence(table.caption)
    if _OF_A_STUDY.search(title):
        return
    announced = {each.name for each in quantities() if each.names.search(title)} - SPLIT_NAMES
    announced |= {"lookback", "split"} if _OF_THE_SET_UP.search(title) else set()
    for each in read_table(table, scopes, Role.BODY) if announced else ():
        if each.setting.name in announced and scopes.names.within(
            " ".join(each.setting.applies_to)
        ):
            yield each


def read_crossed(table: Table, names: Names) -> Iterator[Candidate]:
    """The one setting that the caption opens with, for methods down one side and datasets along."""
    title = re.sub(r"^(?i:table) ?[\w.]*\w[.:] ", "", first_sentence(table.caption))
    named = _quantity(re.split(r" (?:for|of|on|per|used|by|in) ", title.rstrip("."))[0])
    if not named or named[1] or _OF_A_STUDY.search(title) or not (grid := _grid(table)):
        return
    for row in grid[1:]:
        for header, text in zip(grid[0][1:], row[1:], strict=True):
            pair = names.within(f"{row[0]} {header}")
            crossed = sorted(each.kind == "dataset" for each in pair) == [False, True]
            value = named[0].value(text) if crossed and re.fullmatch(NUMBER, text) else None
            if value is not None:
                scope = " ".join(each.text for each in pair)
                setting = Setting(
                    name=named[0].name,
                    value=value,
                    applies_to=[scope],
                    quote=f"{table.label}: {scope} = {text}",
                    section=table.section,
                    page=table.page,
                )
                yield Candidate(setting, 0.3, table.label)


def lists_settings(table: Table) -> bool:
    """Whether three rows or more are labelled with settings."""
    return _named_rows(_grid(table)) >= 3


def _grid(table: Table) -> Grid:
    return [[respell(text) for text in row] for row in table.rows()]


def _headers(grid: Grid) -> list[str]:
    """The top row, and those under it for as long as it spans columns."""
    rows: Grid = []
    for row in grid:
        if any(_is_label(text) or re.fullmatch(NUMBER, text) for text in row):
            break
        rows.append(row)
        if len(set(row[1:])) == len(row[1:]):
            break
    width = len(grid[0]) if grid else 0
    return [" ".join(dict.fromkeys(row[i] for row in rows if row[i])) for i in range(width)]


def _fit(grid: Grid) -> tuple[int, bool]:
    """How well a grid reads with the settings down the side. A lone one is not in the top row."""
    return _named_rows(grid), not (grid and any(map(_is_label, grid[0])))


def _named_rows(grid: Grid) -> int:
    return max(
        (len(set(filter(_is_label, column))) for column in zip(*grid, strict=True)), default=0
    )


def _is_label(text: str) -> bool:
    return bool(_WORDED.fullmatch(text) or _SPLIT.fullmatch(text) or _quantity(text))


def _quantity(label: str) -> tuple[Quantity, str] | None:
    """The setting that a label names, and the rest of the label if that narrows it."""
    bare = re.sub(r" ?\([^()]*\)", "", label).strip(" :")
    if not 1 < len(bare) <= 50 or re.search(r"(?<![\w-])\d", bare):
        return None
    for quantity in quantities():
        if name := quantity.names.search(bare):
            before, after = bare[: name.start()], bare[name.end() :]
            if not quantity.not_before.match(after) and not quantity.not_after.search(before):
                words = f"{before} {after}".split()
                rest = [w for w in words if not _PLAIN_WORD.fullmatch(w) and not find_worded(w)]
                return quantity, " ".join(rest)
    return None


def _values(label: str, text: str) -> Iterator[tuple[str, Value, str]]:
    if _SPLIT.fullmatch(label):
        for sizes in find_sizes(f"{label} split {text}"):
            yield from ((x.name, x.value, "") for x in statements_of(sizes) if x.name == "split")
        return
    named = _quantity(label)
    if named is None:
        for statement in find_worded(f"{text} {label} of the learning rate"):
            yield statement.name, statement.value, ""
        return
    quantity, narrower = named
    cells = [_CELL.fullmatch(part) for part in re.split(r"(?<=\))[,;] ", text)]
    for cell in cells if all(cells) else ():
        if cell and (value := quantity.value(cell["n"])) is not None:
            yield quantity.name, value, (cell["scope"] if len(cells) > 1 else "") or narrower


def _scope(header: str, narrower: str, scopes: Scopes) -> Scope:
    column = "" if _VALUE_HEADER.fullmatch(header) or _THE_OTHERS.fullmatch(header) else header
    known = scopes.names.within(column)
    listed = re.split(r" ?[,/&] ?| and ", column)
    if len(known) == len(listed) > 1 and not narrower:
        return tuple(each.text for each in known)
    if len(known) == 1 and known[0].end - known[0].start == len(column):
        column = known[0].text
    scope = f"{column} {narrower}".strip()
    return (scope,) if scope else ()
