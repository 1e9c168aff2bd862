"""A bare number, as in "whereas we use 5", completed from the clause that it answers."""

import math
import re

from repro_nb.papers.settings.lexicon import quantities
from repro_nb.papers.settings.numbers import NUMBER, parse_number

_AMOUNTS = re.compile(
    r"(?<!Table )(?<!Figure )(?<!Section )(?<!\[)"
    rf"(?:(?<![\w.])\d[\d.]*%?(?:[:/]\d[\d.]*%?)+|(?!one\b|single\b){NUMBER})",
    re.I,
)
_LONGEST_LEAD = 10
"""Words before the number."""
_FARTHEST = 3
"""Powers of ten between a number and the one that it answers."""
_OF_SOMETHING_ELSE = re.compile(
    r"\b(?:accura|error|scor|reach|achiev|obtain|attain|report|gain|improv|result|seed|version)"
    r"|\b(?:the|an?) (?!value|rate\b|ratio|number|exception)\w+ (?:\w+ )?(?:is|of|to) $|= $"
    r"|\bnumber of\b|\b(?:set|fix)\w* (?!it\b|this to|that\b|them\b|ours\b|to\b).+ (?:to|at|as) $",
    re.I,
)
_ENDS = re.compile(
    r"\W*$|[,;]| (?:for|on|in|instead|here|throughout|and|because|since|as|to|everywhere|only)\b"
)
_OTHER_SCOPE = re.compile(r" (?:for|on|across|in) (?:all|every|each|most|both|(?:the )?[A-Z]).*")
_FOR_ALL = re.compile(r"\b(?:all|every|each) (?:\w+ )?(?:models?|methods?)\b", re.I)
_PARTING = re.compile(r"[,;] (?:and )?| and | with (?=an? )")


def completed(clause: str, model: str) -> str:
    """`clause` in the words of `model` if it gives a number and no name. Otherwise as it is."""
    text = re.sub(r"\bnone\b(?! of)", "0", clause)
    amounts, answered = list(_AMOUNTS.finditer(text)), list(_AMOUNTS.finditer(model))
    if not (amounts and answered) or not _is_bare(text[: amounts[0].start()]):
        return clause
    amount, last = amounts[0], amounts[-1]
    whose = " for all models" * bool(_FOR_ALL.search(text[: amount.start()]))
    if len(amounts) == len(answered) == 2 and text[amount.end() : last.start()] == " and ":
        ours = iter(each[0] for each in amounts)
        both = _AMOUNTS.sub(lambda _: next(ours), model).strip(" .,;")
        return f"we train and use {both}{whose}{text[last.end() :]}"
    theirs = min(answered, key=lambda each: _distance(each[0], amount[0]))
    before, after, rest = model[: theirs.start()], model[theirs.end() :], text[amount.end() :]
    if len(answered) > 1:
        before, after = _PARTING.split(before)[-1], _PARTING.split(after)[0]
    unit = re.match(r" [a-z]+", after)
    rest = rest.removeprefix(unit[0]) if unit and not _ENDS.match(after) else rest
    if not _ENDS.match(rest) or _distance(theirs[0], amount[0]) > _FARTHEST:
        return clause
    before = re.sub(r"^(?:For|On) [^,]+?(?:,| (?=we|the))", "", before)
    before = re.sub(r"^ ?(?:cho(?:o)?ses?|pick|select|opt)\w* (?:for )?", "", before)
    after = _OTHER_SCOPE.sub("", after).rstrip(" .,;")
    return f"we train and use {before.lstrip()}{amount[0]}{after}{whose}{rest}"


def _is_bare(lead: str) -> bool:
    """Whether the words before a number leave open what it is the number of."""
    named = any(each.names.search(lead) for each in quantities())
    return len(lead.split()) <= _LONGEST_LEAD and not (named or _OF_SOMETHING_ELSE.search(lead))


def _distance(one: str, other: str) -> float:
    first, second = (re.split("[:/]", each) for each in (one, other))
    if len(first) != len(second) or (len(first) == 1 and ("%" in one) != ("%" in other)):
        return math.inf
    a, b = parse_number(first[0]), parse_number(second[0])
    if not b:
        return 0 if a < 1 else math.inf
    return abs(math.log10(max(a, 1e-6) / b)) if (a > 1) == (b > 1) or b == 1 else math.inf
