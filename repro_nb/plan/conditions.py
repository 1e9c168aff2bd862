"""What a claim holds for, by its own labels."""

import re
from dataclasses import dataclass, field

from repro_nb.core.errors import ReproError
from repro_nb.core.paper import Claim, Paper, Value
from repro_nb.core.plan import Parameter
from repro_nb.graph.names import split_label
from repro_nb.graph.store import Row
from repro_nb.papers.claims.lexicon import listed

_OF_THE_SPLIT = ("label_rate", "supervision")
"""Conditions that are no parameter, but go into the choice of the split."""


@dataclass
class Conditions:
    values: dict[str, Value] = field(default_factory=dict)
    unknown: list[str] = field(default_factory=list)


def qualifiers_of(claim: Claim) -> list[tuple[str, str]]:
    """The claim's conditions, with those that stand in brackets after its method or dataset."""
    brackets = split_label(claim.method)[1] + split_label(claim.dataset)[1]
    found: list[tuple[str, str]] = []
    for key, text in [*claim.conditions.items(), *(("variant", each) for each in brackets)]:
        listed = re.fullmatch(r"\w+=[^\s=]+(?:,? \w+=[^\s=]+)+", text)  # `depth=3 trees=10`
        found += re.findall(r"(\w+)=(\S+?)(?:,? |$)", text) if listed else [(key, text)]
    return found


def read_conditions(claim: Claim, needed: dict[str, Parameter], known: list[Row]) -> Conditions:
    conditions = Conditions()
    in_name = meaning_of("method", split_label(claim.method)[0], known, keyed=True) or {}
    conditions.values |= {name: value for name, value in in_name.items() if name in needed}
    for key, text in qualifiers_of(claim):
        meaning = meaning_of(key, text.strip(), known)
        if meaning is not None and meaning.keys() <= {*needed, *_OF_THE_SPLIT}:
            conditions.values |= meaning
            continue
        try:
            conditions.values[key] = needed[key].accept(text)
        except (KeyError, ReproError):
            conditions.unknown.append(text if key == "variant" else f"{key} {text}")
    return conditions


def backbone_of(paper: Paper, claim: Claim) -> str:
    """The model that the method is built on throughout its table, worded as an unknown condition.

    Whoever writes the method writes that too. Cells on several models cannot share one unit.
    """
    model = claim.conditions.get("setting", "")
    if not listed("methods", "names").covers(model):
        return ""
    cells = (c for c in paper.claims if (c.table, c.method) == (claim.table, claim.method))
    return f"setting {model}" if all(c.conditions.get("setting") == model for c in cells) else ""


def meaning_of(
    key: str, text: str, known: list[Row], *, keyed: bool = False
) -> dict[str, Value] | None:
    """A pattern fits a condition's text, or `key=text`. Its value may repeat its groups."""
    for row in known:
        fits = (re.fullmatch(row["pattern"], e, re.I) for e in (text, f"{key}={text}")[keyed:])
        if match := next(filter(None, fits), None):
            if not row["name"]:
                return {}
            value = row["value"]
            return {row["name"]: _number(match.expand(value)) if isinstance(value, str) else value}
    return None


def _number(text: str) -> Value:
    if re.fullmatch(r"\d*\.\d+%?|\d+%", text):
        return round(float(text.rstrip("%")) / (100 if "%" in text else 1), 12)
    return int(text) if text.isdecimal() else text
