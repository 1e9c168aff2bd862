"""Rows and columns that hold no results: costs, counts and gains."""

import re
from collections import defaultdict
from collections.abc import Callable
from functools import lru_cache

from repro_nb.papers.claims import words
from repro_nb.papers.claims.labels import Label, read_label
from repro_nb.papers.claims.layout import Entry, Sheet
from repro_nb.papers.claims.lexicon import listed
from repro_nb.papers.claims.numbers import Number

Line = dict[int, Number]


@lru_cache(maxsize=4096)
def is_aside(text: str) -> bool:
    """Whether a label heads costs, counts or differences, which are no values of a metric."""
    if re.match(
        r"# ?[A-Za-z](?!.*= ?\d)|.*\((?:s|ms|sec|min|h|[KMG]i?B|k?Wh?|m?J|\$)\)|Size \([KMB]\)",
        text,
    ):
        return not words.SETTING.search(text) or bool(re.search(r"\(\w+\)", text))
    if re.fullmatch(r"\| ?[θΘ] ?\|(?:_\S+)?", text):
        return True
    if words.SPREAD.fullmatch(Label(text).parts[0]) and text.endswith(")"):
        return True
    if words.CHANGE.search(text):
        return (
            not re.search(r"\bimproved\b(?! by| over|$)|\w improved$", text, re.I)
            and len(text.split()) < 6
        )
    rest = words.COST_WORDS.sub("", words.COST.sub("", re.sub(r"\(.*?\)| per .*", "", text)))
    return bool(words.COST.search(text)) and not re.search(r"[A-Za-z]{2}", rest)


def is_objective(text: str, caption: str) -> bool:
    """Whether a bare `Cost` among metrics is one: the caption lists it, and no resource."""
    listed_there = re.search(r"(?i)(?:\b(?:of|and)|,|^) ?(?:the )?costs?(?:,| and\b|\.)", caption)
    resources = [x for x in words.COST.findall(caption) if not x.lower().startswith("cost")]
    return text.lower() == "cost" and bool(listed_there) and not resources


def name_gaps(sheet: Sheet) -> Sheet:
    """A gap that is given beside nothing but costs is itself the result: that to the optimum."""
    for axis in sheet.axes:
        texts = {raw: read_label(raw).text for raw in axis.labels}
        gaps = {raw for raw, text in texts.items() if text.lower() == "gap"}
        if gaps and all(map(is_aside, texts.values())):
            names = {raw: raw.lower().replace("gap", "optimality gap") for raw in gaps}
            axis.labels = [names.get(raw, raw) for raw in axis.labels]
            for entry in (entry for entry in sheet.entries if entry.labels.get(axis) in gaps):
                entry.labels[axis] = names[entry.labels[axis]]
    return sheet


def without_gains(sheet: Sheet) -> Sheet:
    """Drop a last row or column that is the difference of two others, absolute or in percent."""
    sides: dict[str, Callable[[Entry], tuple[int, int]]] = {
        "stub": lambda entry: (entry.row, entry.column),
        "header": lambda entry: (entry.column, entry.row),
    }
    for side, place in sides.items():
        lines: dict[int, Line] = defaultdict(dict)
        for entry in sheet.entries:
            lines[place(entry)[0]][place(entry)[1]] = entry.numbers[0]
        *others, last = (lines[key] for key in sorted(lines))
        members = [entry for entry in sheet.entries if place(entry)[0] == max(lines)]
        labels = [read_label(x) for axis, x in members[0].labels.items() if axis.place == side]
        named = any(
            x.own or x.citation or listed("methods", "names").covers(x.text) for x in labels
        )
        if not named and _is_gain(last, others):
            sheet.entries = [entry for entry in sheet.entries if entry not in members]
            for axis in sheet.axes:
                kept = {entry.labels.get(axis) for entry in sheet.entries}
                axis.labels = [label for label in axis.labels if label in kept]
            sheet.axes = [axis for axis in sheet.axes if axis.labels]
    return sheet


def _is_gain(line: Line, others: list[Line]) -> bool:
    def follows(key: int, own: Line) -> bool:
        rivals = (other[key].value for other in others if other is not own and key in other)
        return key in own and any(_is_gap(line[key], own[key].value, x) for x in rivals)

    signed_alone = all(n.unit == "%" for n in line.values()) and not any(
        number.unit == "%" for other in others for number in other.values()
    )
    if (len(line) < 2 and not signed_alone) or any(n.spread or n.is_whole for n in line.values()):
        return False
    return any(all(follows(key, own) for key in line) for own in others[-2:])


def _is_gap(number: Number, ours: float, theirs: float) -> bool:
    gap, step = abs(ours - theirs), 10.0 ** -len(number.printed.partition(".")[2])
    relative = 100 * gap / abs(theirs) if theirs else gap
    if abs(abs(number.value) - gap) < step / 2 and gap < abs(ours) / 2:
        return True
    return abs(abs(number.value) - relative) <= step and abs(number.value - ours) > abs(ours) / 2
