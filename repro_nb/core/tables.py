"""Laying numbers out as a table, and conclusions as sentences, for any page or screen."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import takewhile
from typing import TypeVar

from repro_nb.core import folds, row_labels
from repro_nb.core.grouping import grouped
from repro_nb.core.paper import Claim
from repro_nb.core.report import Report, Result, number
from repro_nb.core.setup import ReviewedPoint
from repro_nb.core.study import Conclusion, Outcome

Entry = TypeVar("Entry", bound=Claim | Result)

MOST_CONCLUSIONS = 20
"""On one screen. A document lists them all."""
WIDENED = (
    "Intervals are 95%, widened for the number of comparisons."
    " They cover other runs on this data, not another sample of it."
)
MOST_ROWS = 40
"""Of a longer table of which few cells ran, only those are shown."""
MOST_NAMED = 8
"""Of the untested rivals of one method in one column."""
_IDLE = {None: "not run", "needs_implementation": "with no code"}
_OUTCOMES: tuple[Outcome, ...] = ("reversed", "unresolved", "holds", "untested")


@dataclass
class Grid:
    header: list[str]
    rows: list[list[str]]
    note: str = ""
    """On what is left out."""
    whole: "Grid | None" = None
    """The table that this one is cut from."""


def grid(entries: Sequence[Entry], text: Callable[[Entry], str]) -> Grid:
    header, rows = arranged(entries)
    return Grid(header, [[name, *("; ".join(map(text, c)) for c in row)] for name, row in rows])


def arranged(entries: Sequence[Entry]) -> tuple[list[str], list[tuple[str, list[list[Entry]]]]]:
    """Methods on one side, and what they were measured on along the other. The longer runs down.

    Returns the header, and for each row its name and the entries under each column.
    """
    parts = [(e.dataset, _conditions(e.conditions), e.metric) for e in entries]
    varies = [len({each[n] for each in parts}) > 1 for n in range(3)]
    corner = ", ".join(p for p, v in zip(parts[0], varies, strict=True) if p and not v)
    cells: dict[tuple[str, str], list[Entry]] = {}
    for entry, part in zip(entries, parts, strict=True):
        column = ", ".join(p for p, v in zip(part, varies, strict=True) if p and v)
        column = column or ("main results" if any(varies) else "result")
        method = row_labels.name(entry.method, entry.conditions)
        cells.setdefault((method, column), []).append(entry)
    down = list(dict.fromkeys(method for method, _ in cells))
    across = list(dict.fromkeys(column for _, column in cells))
    if len(across) > max(len(down), 4):
        down, across = across, down
        cells = {(column, method): each for (method, column), each in cells.items()}
    return [corner, *across], [(row, [cells.get((row, c), []) for c in across]) for row in down]


def place_of(entry: Claim | Result) -> str:
    """Names a cell of the paper, the same for its claim and for our own code's result."""
    e, theirs = entry, isinstance(entry, Result) and entry.code == "authors"
    cell = (e.table, e.method, e.dataset, e.metric, *sorted(e.conditions.items()))
    return repr(cell) + " by the authors" * theirs


def places_of_its_claim(result: Result) -> list[str]:
    """A result always names its metric. Its claim does so only if the table does."""
    return [
        place_of(result.model_copy(update={"code": "own", "metric": metric}))
        for metric in (result.metric, "")
    ]


def _conditions(conditions: dict[str, str]) -> str:
    return ", ".join(f"{k} {text}" for k, text in row_labels.shared(conditions).items())


def beside_ours(results: Sequence[Result]) -> Grid:
    """A long table does not bury the few cells that ran."""
    whole = _beside_ours(results)
    idle = Counter(_IDLE[each.verdict] for each in results if each.verdict in _IDLE)
    ran = [each for each in results if each.verdict not in _IDLE]
    if len(whole.rows) <= MOST_ROWS or not 0 < len(ran) < idle.total():
        return whole
    brief, rest = _beside_ours(ran), _joined([f"{n} {words}" for words, n in idle.items()])
    note = f"Shown: the {len(ran)} of {len(results)} cells that ran. Not shown: {rest}."
    return Grid(brief.header, brief.rows, note, whole)


def _beside_ours(results: Sequence[Result]) -> Grid:
    """In the order of the paper."""
    ordered = sorted(results, key=lambda each: each.position)
    if len({each.code for each in results}) < 2:
        return grid(ordered, _both)
    rows: dict[object, list[str]] = {}
    for each in ordered:
        row = rows.setdefault((each.table, each.label), [each.label, _printed(each), "–", "–"])
        row[2 if each.code == "authors" else 3] = _ours(each).removeprefix("→ ")
    return Grid(["", "Paper", "Authors' code", "Ours"], list(rows.values()))


def spread_over(results: Sequence[Result]) -> str:
    return folds.plural(each.folds for each in results if each.mean is not None or each.folds > 1)


def key(results: Sequence[Result]) -> str:
    over = spread_over(results)
    return f"Each cell has the paper's number, then our mean ± the standard deviation over {over}."


def legend(results: Sequence[Result]) -> str:
    quotes = dict.fromkeys(each.meaning_of_mark for each in results if each.meaning_of_mark)
    return " ".join([key(results), *(f"The paper on its mark: “{each}”" for each in quotes)])


def _printed(result: Result) -> str:
    return result.printed or f"{result.reported:g}"


def _ours(result: Result) -> str:
    if result.verdict == "needs_implementation":
        return "(no code)"
    ours = "" if result.std is None else f"→ {number(result.mean)} ± {result.std:.2g} "
    return f"{ours}({(result.verdict or 'not run').replace('_', ' ')})"


def _both(result: Result) -> str:
    return f"{_printed(result)} {_ours(result)}"


def to_explain(results: Sequence[Result]) -> list[Result]:
    """The cells beside the headline that ran, but for matches that have no point."""
    ran = sorted((each for each in results[1:] if each.explanation), key=lambda e: e.position)
    return [each for each in ran if each.verdict != "reproduced" or each.points]


def points_of(report: Report, result: Result) -> list[str]:
    """A point is told once: among the deviations, or else with the first cell that has it."""
    headline = report.results[0]
    if result == headline:
        return [each for each in lines_of(result.points) if each not in report.deviations]
    before = takewhile(lambda each: each != result, to_explain(report.results))
    first = headline.points if headline.explanation else []  # else they are not told before these
    above = [*first, *(point for each in before for point in each.points)]
    own = [each for each in result.points if each not in (first if each.settled else above)]
    told = {(bool(e.settled), e.in_a_report) for e in result.points if e not in own}
    shared = Counter(settled for settled, _ in sorted(told))
    same = {True: "Points settled as for the headline", False: "Open points that are listed above"}
    return lines_of(own) + [f"{same[settled]}: {count}." for settled, count in shared.items()]


def lines_of(points: Iterable[ReviewedPoint]) -> list[str]:
    """Without the paper's words, points may read alike. Such a line comes once."""
    return list(dict.fromkeys(each.in_a_report for each in points))


def verdicts(results: Sequence[Result]) -> dict[str, int]:
    """How many cells have each verdict. Those with a result come first."""
    ordered = sorted(
        results, key=lambda e: (e.mean is None, e.verdict != "reproduced", e.verdict or "")
    )
    return dict(Counter(each.verdict or "not_run" for each in ordered))


def in_short(report: Report) -> str:
    """One verdict stands for a table only if every cell has it."""
    counts = verdicts(report.results)
    each = ", ".join(f"{count} {verdict}" for verdict, count in counts.items())
    return (each if len(counts) > 1 else report.verdict or "not run yet").replace("_", " ")


def _joined(parts: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(parts[:-1]), *parts[-1:]]))


def tally(conclusions: Sequence[Conclusion]) -> str:
    counts, total = Counter(each.outcome for each in conclusions), len(conclusions)

    def verb(outcome: Outcome) -> str:
        one = counts[outcome] == 1
        if outcome == "holds":
            return "holds" if one else "hold"
        return f"{'is' if one else 'are'} {outcome}"

    if total == 1:
        said = f"The one ordering that we take from the table {verb(conclusions[0].outcome)}."
    elif counts["untested"] == total:
        said = f"None of the {total} orderings that we take from the table is tested."
    else:
        listed = _joined([f"{counts[each]} {verb(each)}" for each in _OUTCOMES if counts[each]])
        said = f"Of the {total} orderings that we take from the table, {listed}."
    kinds = Counter[str](each.against for each in conclusions if each.outcome != "untested")
    rivals = {"run": "a rival that we ran", "printed": "a rival's printed number"}
    tested = [f"{n} against {words}" for k, words in rivals.items() if (n := kinds[k])]
    return f"{said} We tested {_joined(tested)}." if tested else said


def untested(conclusions: Sequence[Conclusion]) -> str:
    names = []
    left = [each for each in conclusions if each.outcome == "untested"]
    for same in grouped(left, lambda each: (each.better, _column(each))).values():
        counted = same[0].model_copy(update={"worse": f"{len(same)} others"})
        names += [wording(each) for each in ([counted] if len(same) > MOST_NAMED else same)]
    return f"Untested: {'; '.join(names)}." * bool(names)


def how_to_test(conclusions: Sequence[Conclusion]) -> str:
    """What the untested ones lack. The rows that would test most of them come first."""
    left = [each for each in conclusions if each.outcome == "untested"]
    rows = [name for name, _ in Counter(e.awaits for e in left if e.awaits).most_common()]
    reasons = list(dict.fromkeys(each.reason for each in left if each.reason))
    said = [f"To test {'it' if len(left) == 1 else 'them'}, run {_first(rows)}."] * bool(rows)
    said += ["Any two other rows that run are compared too."] * (len(rows) == 1 < len(left))
    return " ".join(said + [f"In the way: {_first(reasons)}."] * bool(reasons))


def _first(names: list[str]) -> str:
    rest = len(names) - MOST_NAMED
    return _joined(names[:MOST_NAMED] + [f"{rest} more"] * (rest > 0))


def foremost(conclusions: Sequence[Conclusion], most: int | None = None) -> list[Conclusion]:
    """The tested ones: first those where both methods ran, and in each kind those that fail.

    A reversed one is the last to be cut.
    """

    def rank(each: Conclusion) -> tuple[bool, int]:
        return each.against != "run", _OUTCOMES.index(each.outcome)

    tested = [each for each in conclusions if each.interval]
    kept = sorted(tested, key=lambda each: (each.outcome != "reversed", rank(each)))[:most]
    return sorted(kept, key=rank)


def left_out(conclusions: Sequence[Conclusion], most: int) -> str:
    """What to say beside a list that is cut after `most`."""
    count = len(foremost(conclusions))
    return f"Shown: {most} of the {count} tested. The exported report lists all." * (count > most)


def wording(conclusion: Conclusion) -> str:
    return f"{conclusion.better} ahead of {conclusion.worse} on {_column(conclusion)}"


def against(conclusion: Conclusion) -> str:
    if conclusion.against == "run":
        return "our run"
    return ", since ".join(filter(None, ["its printed number", conclusion.reason]))


def _column(c: Conclusion) -> str:
    return ", ".join(filter(None, (c.dataset, _conditions(c.conditions), c.metric)))


def in_percent(conclusion: Conclusion) -> tuple[float, float]:
    """The interval as a share of the leader's printed number, so that metrics can share an axis."""
    share, (low, high) = 100 / abs(conclusion.reported or 1), conclusion.interval or (0, 0)
    return share * low, share * high


def of_conclusions(conclusions: Sequence[Conclusion], most: int | None = None) -> Grid:
    rows = [
        [
            wording(each),
            against(each),
            number(each.difference),
            " to ".join(map(number, each.interval or ())),
            each.outcome,
        ]
        for each in foremost(conclusions, most)
    ]
    return Grid(["The table prints", "Against", "Lead", "Interval", "Outcome"], rows)
