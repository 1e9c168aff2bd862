"""Telling a percentage that is a result from one that is a share of the data."""

import re

_MEASURE = (
    r"(?:accura(?:cy|cies|te)|errors?|f1|auc|precision|recall|scores?|performance|loss|correct\w*"
    r"|improvements?|gains?|better|worse|higher|lower|faster)\b"
)
_AFTER = re.compile(
    rf"(?: (?!(?:of|for|and|as|to)\b)[\w-]+){{0,2}} {_MEASURE}"
    r"| of (?:\w+ ){1,4}(?:correctly|right)\b",
    re.I,
)
_BEFORE = re.compile(
    rf"\b(?:(?:{_MEASURE}|(?<!more )(?<!less )(?<!fewer )than|beats?|outperform\w*)"
    r"(?: (?!with\b|using|given|when|where|split|label|we\b|only|under|at\b|trained)[\w-]+){0,6}"
    r"|(?:achiev|reach|attain|obtain|fit|memori[sz]|scor|interpolat|yield|hit|improv"
    r"|correctly \w)\w*(?: (?:to|by|about|nearly|almost|over|only|an?|perfect|full|all))*)"
    r" \(?(?:[\d.]+%(?: (?:on|for) (?:\w+ ){0,2}\w+)?(?:,|,? and|,? but(?: only)?) )*$",
    re.I,
)
_SHARE = re.compile(
    r"(?: of (?:the |all )?\w+)? (?:for|as) (?:train|valid|test)"
    r"| of (?:the |all )?(?:nodes|labels|vertices|edges|links)| (?:label|training (?:data|ratio))"
)


def is_score(before: str, after: str) -> bool:
    """`before` and `after` are the sentence's words on either side of the percentage."""
    if _AFTER.match(after):
        return True
    by_us = re.search(r"\bwe (?:\w+ )?fit\w* $", before, re.I)
    return bool(_BEFORE.search(before[-200:])) and not (_SHARE.match(after) or by_us)


def without_scores(text: str) -> str:
    """The sentence with blanks for the percentages that are results."""

    def blanked(percentage: re.Match[str]) -> str:
        score = is_score(text[: percentage.start()], text[percentage.end() :])
        return " " * len(percentage[0]) if score else percentage[0]

    return re.sub(r"\d[\d.]*%", blanked, text)
