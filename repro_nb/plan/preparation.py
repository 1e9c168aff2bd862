"""The clauses that only say how a table's rows are prepared, which decisions account for."""

import re
from collections.abc import Collection, Mapping

from repro_nb.core.protocol import PREPARATION
from repro_nb.papers.settings.worded import find_worded

_BREAK = re.compile(r"([;,] (?:and |while |but )?| and (?!unit\b)| while )")
_WORD = re.compile(r"[^\W_]+")
_PLAIN = re.compile(
    r"we|our|an?|the|all|any|each|its|their|s|is|are|was|were|then|first|with|by|using|used?|to|of"
    r"|in|into|on|for|from|as|and|that|have|containing|not|no|without|appl(?:y|ied)|perform(?:ed)?"
    r"|(?:feature|variable|column|attribute|predictor|input|value|row|record|sample|instance|case"
    r"|observation|example|blank|nan|one|integer|fold|split|label|mean|median|mode|zero)s?|entries"
    r"|numeric(?:al)?|continuous|categor(?:ical|y|ies)|nominal|data|training|set|corresponding"
    r"|missing|incomplete|imput\w+|fill(?:ed)?|replaced?|average|most|frequent|common|0"
    r"|drop(?:ped)?|removed?|excluded?|discard(?:ed)?|hot|dummy|ordinal|(?:en)?cod(?:ed?|ing)"
    r"|converted|standardi[sz]ed?|z|scored|unit|variance|min|max|scal(?:ed|ing)"
    r"|(?:un)?stratif\w+|class|outcome|target"
    r"|(?:measurement|number|covariate|gap|cell|field)s?|empty|unrecorded|commonest|modal|those"
)
_MODE = re.compile(r"\b(?:mode|modal|commonest|most (?:frequent|common))\b")
_NUMBERS = re.compile(r"(?i)numeric|continuous|measurement|number")


def rest_of(text: str, decided: Collection[str], gaps: Mapping[str, str]) -> str:
    """The sentence without them. A clause stays if it has any word that could say more.

    `gaps` are the table's columns with blanks, each with its kind.
    """
    if not PREPARATION & {*decided}:
        return text
    read = {(each.name, each.value) for each in find_worded(text) if each.name in decided}

    def is_decided(clause: str) -> bool:
        said = {(each.name, each.value) for each in find_worded(clause)}
        plain = all(map(_PLAIN.fullmatch, _WORD.findall(clause.casefold())))
        # "… and the mode for categorical ones" is understood only with the clause before it.
        goes_on = "category_imputation" in decided and bool(_MODE.search(clause))
        goes_on = goes_on and not _NUMBERS.search(clause)
        return plain and said <= read and bool(said or goes_on)

    if {"imputation", "category_imputation"} & {*decided}:
        text = _by_kind(text, gaps)
    clauses = ["", *_BREAK.split(text)]
    left = [(a, b) for a, b in zip(clauses[::2], clauses[1::2], strict=True) if not is_decided(b)]
    return "".join(joint * bool(at) + clause for at, (joint, clause) in enumerate(left))


def _by_kind(text: str, gaps: Mapping[str, str]) -> str:
    """To name all the columns of a kind that have blanks is to name that kind."""
    for kind in sorted({*gaps.values()}):
        bare = (re.sub(r" ?\(.*", "", name) for name in gaps if gaps[name] == kind)
        names = [rf"\b{'[ _-]'.join(map(re.escape, _WORD.findall(each)))}s?\b" for each in bare]
        if all(re.search(each, text, re.I) for each in names):
            one = f"(?:{'|'.join(names)})"
            text = re.sub(rf"(?i){one}(?:(?:,|,? and) {one})*", kind, text)
    return text
