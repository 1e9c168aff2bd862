"""The numbers that a paper's set-up gives to symbols, whose meaning we do not know."""

import re
from collections.abc import Iterable

from repro_nb.papers.setup.scope import Sentence

_GIVEN = re.compile(
    r"(?<![^\s(,$])([^\W\d][\w{}]*) ?= ?"
    r"(?:(?:(\d*\.?\d+) ?[×x·] ?)?10 ?(?:\^ ?[{(]?(-?\d\d?)[})]?|(-\d\d?))"
    r"|(-?(?:\d{1,3}(?:,\d{3})+|\d*\.?\d+)(?: ?[eE] ?[-+]? ?\d\d?)?))(?!\w)"
)


def values_in(sentences: Iterable[Sentence]) -> dict[str, float]:
    """Each by its words, as `s = 1.0 (page 6)`."""
    found = {}
    for each in sentences:
        for said in _GIVEN.finditer(each.text.replace("\N{MINUS SIGN}", "-")):
            number = said[5] or f"{said[2] or 1}e{said[3] or said[4]}"
            page = f" (page {each.page})" if each.page else ""
            found[said[0] + page] = float(re.sub("[ ,]", "", number))
    return found
