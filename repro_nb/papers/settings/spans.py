"""The spans of time that a sentence cuts a series into: "12, 4 and 4 months"."""

import re
from dataclasses import dataclass

from repro_nb.papers.settings.numbers import NUMBER, parse_number

_UNIT = (
    r"(?: (?:train|valid|test|consecutive|calendar|full|more|further)\w*)?"
    r"[- ](?P<unit>day|week|month|year)s?\b"
)
_TOGETHER = re.compile(
    rf"(?<![\w.])(\w+)(?: ?[:/-] ?|, )(\w+)(?: ?[:/-] ?|,? and |, )(\w+){_UNIT}", re.I
)
_APART = re.compile(
    rf"(?P<count>{NUMBER}|\ba\b|\b(?:first|next|last|final)(?= (?:year|month)\b))"
    rf"(?:{_UNIT}|(?= (?:(?:for|to|of|as) )?(?:valid|test)| after\b|(?:,| and|\.?$)))",
    re.I,
)
_WHOLE = re.compile(r"\b(?:of|spans?|covers?|lasts?)(?: the)? $")


@dataclass
class Spans:
    start: int
    end: int
    counts: list[int]
    unit: str
    places: list[int]
    """Where each count ends."""


def find_spans(text: str) -> Spans | None:
    together = _TOGETHER.search(text)
    if together and all(re.fullmatch(NUMBER, each, re.I) for each in together.groups()[:3]):
        counts = [int(parse_number(each)) for each in together.groups()[:3]]
        places = [together.end(n) for n in (1, 2, 3)]
        return Spans(*together.span(), counts, f"{together['unit'].lower()}s", places)
    found = list(_APART.finditer(text))
    while found and not found[0]["unit"]:
        found.pop(0)
    if len(found) == 4 and _WHOLE.search(text[: found[0].start()]):
        found.pop(0)  # the length of the whole series
    if len(found) != 3 or "%" in text:
        return None
    units = [(each["unit"] or found[0]["unit"] or "").lower() for each in found]
    amounts = [
        parse_number(each["count"]) if re.fullmatch(NUMBER, each["count"], re.I) else 1.0
        for each in found
    ]
    if set(units) == {"year", "month"}:
        amounts = [
            n * (12 if unit == "year" else 1) for n, unit in zip(amounts, units, strict=True)
        ]
        units = ["month"]
    if len(set(units)) > 1 or not units[0] or not all(each.is_integer() for each in amounts):
        return None
    counts, places = [int(n) for n in amounts], [each.end("count") for each in found]
    return Spans(found[0].start(), found[-1].end(), counts, f"{units[0]}s", places)
