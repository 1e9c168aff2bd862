"""Which further labels qualify a number, and what to call them."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass

from repro_nb.core.paper import Claim
from repro_nb.papers.claims import words
from repro_nb.papers.claims.asides import is_aside
from repro_nb.papers.claims.context import Context
from repro_nb.papers.claims.kinds import first_sentence
from repro_nb.papers.claims.labels import is_numeric, is_year, read_label
from repro_nb.papers.claims.layout import Axis
from repro_nb.papers.claims.lexicon import listed
from repro_nb.papers.document import Table

_HORIZON = re.compile(
    r"horizon|(?:pred\w*|forecast\w*|output)[ _.-]*(?:len|step|window)|predict-", re.I
)
_PROTOCOL_AXES = {
    "label_rate": (
        r"label(?:l?ing|l?ed)? (?:rate|ratio)|train(?:ing)? (?:rate|ratio|percentage)"
        r"|(?:percentage|fraction|proportion|ratio)s? of (?:label|training)",
        r"[\d.]+ ?%|0\.\d+",
    ),
    "labels_per_class": (r"(?:label|node|sample|example)s?(?: per | ?/ ?)class|^L/C$", r"\d+"),
    "lookback": (r"^(?:look-? ?back|input (?:len|size|window))[\w ]*$", r"\d+"),
}
_SPOILT = r"missing|masked|removed|dropped|corrupted|flipped|noisy|perturbed|poisoned"
_PARTS = r"(?:(?:node|input|training) )?(?:features|labels|edges|nodes|values|data|pixels|entries)"
_DAMAGE = re.compile(
    r"(?<![\w.,/–-])(?<!, )(?<!\band )(?<!\bor )(?<!\bto )(?P<share>\d[\d.]* ?%) (?:of )?(?:the )?"
    rf"(?P<name>{_PARTS} (?:are |were )?(?:randomly )?(?:{_SPOILT})|(?:{_SPOILT}) {_PARTS}"
    r"|(?:a?symmetric )?(?:(?:label|feature|edge) )?noise)\b"
    r"|\b(?P<rate>(?:missing|noise|corruption|perturbation|poisoning) (?:rate|ratio|level))"
    r" (?:of |is |= ?)?(?P<amount>\d*\.?\d+(?: ?%)?)(?![\d%/–-]|\.\d| %|,? (?:and |or |to )?\d)",
    re.I,
)


@dataclass(frozen=True)
class Qualifier:
    """A label besides the method, the dataset and the metric."""

    name: str
    text: str
    binding: bool = False
    """True if it always qualifies the number. The others only tell equal labels apart."""
    last_resort: bool = False
    axis: Axis | None = None
    backbone: bool = False
    """It names the model that a group of columns is built on."""


def captioned(table: Table) -> list[Qualifier]:
    """What the caption says was done to the data of the whole table: `90% of labels missing`."""
    found = [*_DAMAGE.finditer(f"{table.title}. {first_sentence(table.caption)}")]
    names = [re.sub(r"\b(?:are|were) ", "", each["name"] or each["rate"]) for each in found]
    return [
        Qualifier(words.snake_case(name), each["share"] or each["amount"], True)
        for name, each in zip(names, found, strict=True)
        if names.count(name) == 1
    ]


def qualifier(axis: Axis, text: str, table: Table, context: Context) -> Qualifier:
    title = read_label(axis.title or axis.corner).text
    if is_aside(axis.title) or title == "#" or words.SOURCE.fullmatch(title.strip(".")):
        sets = bool(re.match(r"\w+ ?= ?\S", text))  # "Parameters" may be counted, or set
        return Qualifier(words.snake_case(title) or "no", text, sets, axis=axis)
    if words.SPLIT.fullmatch(re.sub(r"(?i) set$|\.$", "", text)):
        splits = {x.lower()[:3] for label in axis.labels for x in words.SPLIT.findall(label)}
        return Qualifier("split", text, splits != {"tes"}, axis=axis)
    if axis.place == "header" and axis.labels and all(map(is_year, axis.labels)):
        return Qualifier("source", text, axis=axis)
    amount = is_numeric(text)
    if amount and (name := _protocol_name(axis, title, text, table)):
        return Qualifier(name, text, True, axis=axis)
    if axis.shared and not _HORIZON.search(title):
        title = ""
    borrowed = axis.place == "header" or title.lower() not in ("architecture", "task", "data")
    if borrowed and any(kind.search(title) for kind in words.TITLES) and not _HORIZON.search(title):
        title = ""
    has_unit = not axis.title and re.search(r"\d[- ](?:shot|way|layer)", text)
    if axis.place == "header" and (has_unit or not amount):
        title = ""
    if amount and _is_horizon(axis, title, text, table, context):
        return Qualifier("horizon", re.sub(r"^\S+ ?= ?", "", text), True, axis=axis)
    if equation := re.fullmatch(r"\(?(?:# ?)?(\w\S*) ?= ?([^\s)]+)\)?", text):
        return Qualifier(equation[1], equation[2], True, axis=axis)
    binding = (amount and not text.endswith(("x", "×"))) or bool(words.SETTING.search(title))
    binding = binding or bool(re.match(r"(?:with|without|w/o?) |\d+-(?:shot|way)", text, re.I))
    fallback = "group" if axis.place == "group" else "setting"
    name = title if words.SYMBOL.fullmatch(title) else words.snake_case(title)
    backbone = axis.place == "header" and not binding and listed("methods", "names").covers(text)
    return Qualifier(name or fallback, text, binding or backbone, axis=axis, backbone=backbone)


def _protocol_name(axis: Axis, title: str, text: str, table: Table) -> str:
    """The part of a protocol that an axis of numbers varies, by its title or else the caption."""
    untitled = not title or axis.shared or any(kind.search(title) for kind in words.TITLES)
    for name, (wording, shape) in _PROTOCOL_AXES.items():
        captioned = untitled and name != "lookback" and re.search(wording, table.caption, re.I)
        if re.fullmatch(shape, text) and (captioned or re.search(wording, title, re.I)):
            return name
    return ""


def _is_horizon(axis: Axis, title: str, text: str, table: Table, context: Context) -> bool:
    if _HORIZON.search(title):
        return True
    if re.fullmatch(r"(?i)steps?|len(?:gth)?", title):
        title = ""
    if title not in ("", "T", "H", "O") and not (axis.place == "stub" and " " in axis.title):
        return False
    if words.SETTING.search(title) or not re.fullmatch(r"(?:[THOh] ?= ?)?\d+", text):
        return False
    rival = re.search(r"look-?back|input len|window|\bpatch ", first_sentence(table.caption), re.I)
    forecasts = "forecast" in f"{table.caption} {context.document.title}".lower()
    return (forecasts or bool(_HORIZON.search(table.caption))) and (
        axis.place == "stub" or not rival
    )


def settle(drafts: list[tuple[Claim, list[Qualifier]]]) -> None:
    """Set the conditions: the binding qualifiers, and others where two claims would be alike."""
    groups: dict[tuple[str, ...], list[tuple[Claim, dict[str, Qualifier]]]] = defaultdict(list)
    for claim, qualifiers in drafts:
        named: dict[str, Qualifier] = {}
        for option in sorted(qualifiers, key=lambda q: not q.binding):
            repeats = sum(other.name == option.name for other in named.values())
            named[f"{option.name}_{repeats + 1}" if repeats else option.name] = option
        claim.conditions = {name: q.text for name, q in named.items() if q.binding}
        key = (claim.method, claim.dataset, claim.metric, repr(sorted(claim.conditions.items())))
        groups[key].append((claim, named))
    for group in groups.values():
        _tell_apart(group, last_resort=False)
    # An axis that tells many claims apart qualifies the others too.
    members = [member for group in groups.values() for member in group]
    present = Counter(q.axis for _, named in members for q in named.values())
    used = Counter(q.axis for c, named in members for n, q in named.items() if n in c.conditions)
    for claim, named in members:
        for name, q in named.items():
            if q.axis and 3 * used[q.axis] >= present[q.axis] and not is_aside(q.axis.title):
                claim.conditions[name] = q.text


def _tell_apart(group: list[tuple[Claim, dict[str, Qualifier]]], last_resort: bool) -> None:
    if len({claim.value for claim, _ in group} if last_resort else group) < 2:
        return
    names = dict.fromkeys(
        name for _, named in group for name, q in named.items() if q.last_resort == last_resort
    )
    differing = [
        name
        for name in names
        if len({named[name].text if name in named else "" for _, named in group}) > 1
    ]
    fewer = differing[:1] if last_resort else [x for x in differing if not words.COST.search(x)]
    differing = fewer if _suffices(group, fewer) else differing
    alike: dict[str, list[tuple[Claim, dict[str, Qualifier]]]] = defaultdict(list)
    for claim, named in group:
        added = {n: named[n].text for n in differing if n in named and named[n].text}
        claim.conditions |= added
        alike[repr(added)].append((claim, named))
        if last_resort:
            claim.doubts.append("Other numbers in the table have the same labels.")
    if not last_resort:
        for members in alike.values():
            _tell_apart(members, last_resort=True)


def _suffices(group: list[tuple[Claim, dict[str, Qualifier]]], names: list[str]) -> bool:
    texts = {tuple(named[n].text if n in named else "" for n in names) for _, named in group}
    return len(texts) == len(group)
