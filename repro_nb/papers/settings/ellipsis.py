"""A bare number, as in "whereas we use 5", completed from the clause that it answers."""

import math
import re

from repro_nb.papers.settings.numbers import NUMBER, parse_number

_AMOUNT = rf"(?!one\b|single\b){NUMBER}|\d+%?(?:[:/]\d+%?)+"
_AMOUNTS = re.compile(
    rf"(?<!Table )(?<!Figure )(?<!Section )(?<!\[)(?:\d[\d.]*%?(?:[:/]\d[\d.]*%?)+|{_AMOUNT})", re.I
)
_LEADS_UP = re.compile(
    r"(?:(?:here|however|instead|but|in contrast|by contrast|in this \w+),? )*"
    r"(?:we(?: \w+)?? (?:us|set|tak|took|cho|pick|keep|kept|fix|adopt|allow|draw|drew|train|run|ran"
    r"|rais|lower|increas|reduc|decreas|chang|opt|go|went|prefer|need|hav|label|sampl|cut|halv"
    r"|doubl|extend|shorten|stop|work|give|select|employ|split|settl)\w*"
    r"|(?:it|this|ours|our \w+|th(?:e|is) (?:value|rate|ratio|number))(?: is| was| uses| has)"
    r"(?: \w+ed| set)?|is|are|uses?|needs?|gets?|takes?|requires?|(?:is|are) \w+)?"
    r"(?: ?\b(?:it|this|that|them|to|at|for|with|on|of|only|just|instead|an?|value|rate|ratio"
    r"|larger|smaller|higher|lower)\b)* ?",
    re.I,
)
_ENDS = re.compile(
    r"\W*$|[,;]| (?:for|on|in|instead|here|throughout|and|because|since|as|to|everywhere|only)\b"
)
_OTHER_SCOPE = re.compile(r" (?:for|on|across|in) (?:all|every|each|most|both|(?:the )?[A-Z]).*")
_PARTING = re.compile(r"[,;] (?:and )?| and | with (?=an? )")


def completed(clause: str, model: str) -> str:
    """`clause` in the words of `model` if it gives a number and no name. Otherwise as it is."""
    amount = _AMOUNTS.search(clause)
    if not amount or not _LEADS_UP.fullmatch(clause[: amount.start()]):
        return clause
    alike = [each for each in _AMOUNTS.finditer(model) if _form(each[0]) == _form(amount[0])]
    if not alike:
        return clause
    theirs = min(alike, key=lambda each: abs(_size(each[0]) - _size(amount[0])))
    before, after, rest = model[: theirs.start()], model[theirs.end() :], clause[amount.end() :]
    if len(_AMOUNTS.findall(model)) > 1:
        before, after = _PARTING.split(before)[-1], _PARTING.split(after)[0]
    unit = re.match(r" [a-z]+", after)
    rest = rest.removeprefix(unit[0]) if unit and not _ENDS.match(after) else rest
    if not _ENDS.match(rest):
        return clause
    before = re.sub(r"^(?:For|On) [^,]+?(?:,| (?=we|the))", "", before)
    after = _OTHER_SCOPE.sub("", after).rstrip(" .,;")
    return f"we train and use {before.lstrip()}{amount[0]}{after}{rest}"


def _form(amount: str) -> tuple[int, bool]:
    return len(re.findall("[:/]", amount)), "%" in amount


def _size(amount: str) -> float:
    return math.log10(max(parse_number(re.split("[:/]", amount)[0]), 1e-6))
