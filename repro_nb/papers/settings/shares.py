"""Shares that add up to the whole, each with the part that its own clause names."""

import re

from repro_nb.papers.settings.numbers import parse_number
from repro_nb.papers.settings.scores import is_score
from repro_nb.papers.settings.sizes import Sizes

_FRACTIONS = {"half": 2, "third": 3, "quarter": 4, "fifth": 5, "tenth": 10}
_SHARE = re.compile(
    r"(?<![\w.])(?P<percent>\d+(?:\.\d+)?)%"
    r"|\b(?:(?P<times>two|three|four|six|seven|eight|nine)|an?|one|first|last|final|other|remaining)"
    rf"[- ](?P<fraction>{'|'.join(_FRACTIONS)})s?\b"
    r"|\b(?P<rest>rest|remainder|what (?:is left|remains))\b",
    re.I,
)
_USE = re.compile(
    r"\b(?:(?P<train>(?<!-)train\w*|learn(?:s|ed|t)?|fit(?:s|ted|ting)?)"
    r"|(?P<validation>valid\w*|dev(?:elopment)?|tun(?:e[sd]?|ing)|early stopping|model selection)"
    r"|(?P<test>test\w*|evaluat\w+|assess\w*|scor(?:ed|ing)))\b",
    re.I,
)
_CLAUSE = re.compile(r"(?:(?!, |[;:] | and | while | then | leaving ).)+")
_OF_OTHER = re.compile(r" of (?:the )?(?:rest|remain|train|which|those|\w*time\b|memory|cost)")


def find_shares(text: str) -> Sizes | None:
    """The sum vouches for the reading, so any words may stand between a share and its part."""
    shares = list(_SHARE.finditer(text))
    if len(shares) not in (2, 3) or any(_is_no_share(text, each) for each in shares):
        return None
    amounts = [_percent(each) for each in shares]
    left = 100 - sum(filter(None, amounts))
    if amounts.count(None) != (left > 1) or left < -1:
        return None
    uses = [_uses(text, share, shares) for share in shares]
    wanted = {"train", "test", "validation"} if len(shares) == 3 else {"train", "test"}
    for _ in shares:  # "the test set is what remains after training"
        taken = {next(iter(each)) for each in uses if len(each) == 1}
        uses = [each if len(each) == 1 else each - taken for each in uses]
    if any(len(each) != 1 for each in uses) or set().union(*uses) != wanted:
        return None
    parts = {use.pop(): f"{amount or left:g}%" for use, amount in zip(uses, amounts, strict=True)}
    return Sizes(shares[0].start(), shares[-1].end(), parts)


def _is_no_share(text: str, share: re.Match[str]) -> bool:
    before, after = text[: share.start()], text[share.end() :]
    return bool(_OF_OTHER.match(after)) or is_score(before, after)


def _percent(share: re.Match[str]) -> float | None:
    if share["fraction"]:
        times = parse_number(share["times"] or "one")
        return round(100 * times / _FRACTIONS[share["fraction"].lower()], 2)
    return float(share["percent"]) if share["percent"] else None


def _uses(text: str, share: re.Match[str], shares: list[re.Match[str]]) -> set[str]:
    """What the share's clause names. Remarks in commas do not end it."""
    clauses = [each.span() for each in _CLAUSE.finditer(text)]
    index = next(n for n, (_, end) in enumerate(clauses) if end >= share.end())
    for n, (start, end) in enumerate(clauses[index:]):
        if sum(start <= each.start() < end for each in shares) > (n == 0):
            break
        if found := {str(each.lastgroup) for each in _USE.finditer(text, start, end)}:
            return found
    return set()
