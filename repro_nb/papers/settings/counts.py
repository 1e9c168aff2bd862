"""What a sentence counts in the data: their size, and the fewest interactions that are kept."""

import re
from collections.abc import Iterator

from repro_nb.papers.settings.numbers import parse_number
from repro_nb.papers.settings.statements import Statement
from repro_nb.papers.settings.variant_words import compiled, entries, is_denied
from repro_nb.records.paper import Value
from repro_nb.records.protocol import UNCLEAR
from repro_nb.records.variants import FILTERS, SIZES

_SIDES = dict(zip(("users", "items"), FILTERS, strict=True))


def _words(name: str, table: str = "filters") -> re.Pattern[str]:
    return compiled(entries()[table][name])


def find_filters(text: str) -> Iterator[Statement]:
    """A sentence that spells its k-core out is taken by those words."""
    yield from _bounds(text)
    core = _words("core").search(text)
    if core and not (_words("machine").search(text) or is_denied(core)):
        least = int(parse_number(core["n"] or core["k"]))
        for side, name in _SIDES.items():
            if not core["side"] or _words(side).search(core["side"]):
                yield Statement(name, least, *core.span())
        yield Statement("filtering", "repeated", *core.span())


def _bounds(text: str) -> Iterator[Statement]:
    removes, keeps = (bool(_words(verb).search(text)) for verb in ("removes", "keeps"))
    start = 0
    for bound in _words("bound").finditer(text) if removes or keeps else ():
        subjects = list(_words("subjects").finditer(text, start, bound.start()))
        near = text[bound.start() : bound.end() + 30]
        if not (subjects and (start or _words("counted").search(near))) or "%" in bound[0]:
            continue
        start = bound.end()
        if counted := _words("counted").match(text, start + 1):
            start = counted.end()
        if is_denied(bound):
            continue
        for side, name in _SIDES.items():
            if _words(side).search(subjects[-1][0]):
                yield Statement(name, _least(bound, removes, keeps), *bound.span())


def _least(bound: re.Match[str], removes: bool, keeps: bool) -> Value:
    """Removing the active, or keeping the inactive, is another experiment."""
    count = int(parse_number(bound["n"] or bound["m"]))
    if bound["least"] or bound["more"]:
        return count if keeps else UNCLEAR
    if bound["above"]:
        return count + 1 if keeps and not removes else UNCLEAR
    return count + (not bound["below"]) if removes else UNCLEAR


def find_sizes(text: str) -> Iterator[Statement]:
    """All of a sentence's counts are one statement. Whose they are is for the planner to tell."""
    sizes, counts = entries()["sizes"], []
    nouns = "|".join(f"(?P<{name}>{words})" for name, words in sizes["nouns"].items())
    for match in compiled(rf"{sizes['count']}(?:{nouns})\b").finditer(text):
        before, between = text[: match.start()], match["between"]
        name = next(name for name in sizes["nouns"] if match[name])
        if (
            "%" in match["n"]
            or not (_words("describes", "sizes").search(before) or name == "classes")
            or _words("before", "sizes").search(before)
            or _words("partial", "sizes").search(between)
            or (_words("after", "sizes").match(text, match.end()) and name != "classes")
        ):
            continue
        if part := re.search("train|test", between):
            name = f"{part[0]}_size"
        about = "about " * bool(match["about"] or re.search(r"\d ?[a-zA-Z]", match["n"]))
        counts.append((f"{about}{parse_number(match['n']):.0f} {name}", match))
    if counts:
        yield Statement(SIZES, ", ".join(each for each, _ in counts), *counts[0][1].span())
