"""The full name of the method in each row or column of a results table."""

import re
from dataclasses import dataclass

from repro_nb.papers.claims import words
from repro_nb.papers.claims.asides import is_aside
from repro_nb.papers.claims.labels import Label, is_numeric, read_label
from repro_nb.papers.claims.layout import Entry, Sheet
from repro_nb.papers.claims.lexicon import listed
from repro_nb.papers.claims.ownership import BY_PLACE, Ownership
from repro_nb.papers.claims.roles import Roles

_PRONOUN = re.compile(
    r"ours|(?:our|(?:the )?proposed)(?: (?:method|model|approach))?|this (?:paper|work)", re.I
)
_ENDS_IN_PRONOUN = re.compile(rf"(?:(.*(?:\+|\bw/|\bwith)) ?)?({_PRONOUN.pattern})", re.I)


@dataclass
class Method:
    name: str
    variant: str
    own: bool
    doubt: str = ""
    includes_addition: bool = False


class Methods:
    def __init__(self, sheet: Sheet, roles: Roles, owners: Ownership, caption: str) -> None:
        self._roles, self._owners = roles, owners
        self._bases = _bases(sheet, roles, owners)
        labels = [read_label(text) for text in roles.method.labels] if roles.method else []
        known = listed("methods", "names")
        self._over_backbones = 2 * sum(bool(known.search(x.text)) for x in labels) > len(labels)
        self.has_rivals = not all(map(owners.owns, labels))
        self._lists_own = any(map(owners.owns, labels))
        """Beside the paper's own method, a baseline under `Ours` was only run again."""
        announced = not self._lists_own and re.search(r"(?i)\b(?:our|proposed) m[eo]", caption)
        self._closing = _after_the_cited(labels) if announced else []
        """The rows that the caption must mean by `our method`."""
        self._name = "" if any(owners.coined in x.text for x in labels) else owners.coined
        """What `Ours` stands for, unless the table lists that name beside it."""
        self._hosts = {
            name
            for name, note in (label.parts for label in labels)
            if owners.names(note) and not owners.names(name)
        }
        """The backbones of labels such as `Base (New)`: their brackets hold the methods."""

    def of(self, entry: Entry, label: Label) -> Method:
        owners, base = self._owners, self._bases.get((entry.row, entry.column))
        others = (text for axis, text in entry.labels.items() if axis is not self._roles.dataset)
        known = listed("methods", "names")
        rerun = self._lists_own and known.covers(label.text)
        own = owners.owns(label) or (not rerun and any(read_label(text).own for text in others))
        method = Method(*label.parts, own or (base is not None and owners.owns(base)))
        if base and label.text.startswith("("):
            method.name, method.variant = base.parts[0], label.text.strip("()")
        elif base:
            method.name, method.variant = f"{base.parts[0]} {label.text}", ""
        elif method.name in self._hosts or (
            known.covers(method.variant)
            and not (
                method.own or known.search(method.name) or words.UNCHANGED.match(method.variant)
            )
        ):
            method.name, method.variant = label.text, ""
        deep = re.fullmatch(r"(?i)(\d+-layer) (.+)", method.name)
        if deep and known.covers(deep[2]) and not method.variant:
            method.variant, method.name = deep.groups()
        self._join_addition(method, entry)
        if method.own:
            method.doubt = owners.doubt
        elif label in self._closing:
            method.own, method.doubt = True, BY_PLACE
        if self._name and (ours := _ENDS_IN_PRONOUN.fullmatch(method.name)):
            method.name = f"{ours[1] or ''} {self._name} ({ours[2]})".strip()
            method.doubt = "The table does not name the paper's method; the name is from the text."
        return method

    def _join_addition(self, method: Method, entry: Entry) -> None:
        axis = self._roles.addition
        if axis is None or axis not in entry.labels:
            return
        added = read_label(entry.labels[axis])
        own = self._owners.owns(added)
        rival = self._over_backbones and axis.place != "group" and not is_numeric(added.text)
        vague = words.UNCHANGED.match(added.text) or words.FAMILY.fullmatch(added.text)
        if added.text != method.name and (own or (rival and not vague)):
            name = re.sub(r"^(?:\+|w/|with) ?", "", added.text)
            adds = rival or added.own or "+" in added.text
            joined = f"{method.name} + {name}" if adds else f"{name} {method.name}"
            method.name, method.includes_addition = joined, True
            method.own = method.own or own


def _after_the_cited(labels: list[Label]) -> list[Label]:
    """The last few labels, if they alone cite nothing."""
    cited = sum(bool(label.citation) for label in labels)
    known = listed("methods", "names")
    if 2 * cited <= len(labels) or any(label.citation for label in labels[cited:]):
        return []
    return [x for x in labels[cited:] if not (known.covers(x.text) or is_aside(x.text))]


def _bases(sheet: Sheet, roles: Roles, owners: Ownership) -> dict[tuple[int, int], Label]:
    """For each cell of a label such as `+ attention`, the last full name above or left of it."""
    bases: dict[tuple[int, int], Label] = {}
    base: Label | None = None
    axis = roles.method
    if axis is None or axis.place == "group":
        return bases
    across = axis.place == "header"
    for entry in sorted(sheet.entries, key=lambda entry: entry.column if across else entry.row):
        if axis in entry.labels:
            label = read_label(entry.labels[axis])
            changes = words.MODIFIER.match(label.text) and not label.text.lower().startswith("no")
            if not changes and not re.fullmatch(r"\([^()]*\)", label.text):
                base = base if across and is_aside(label.text) else label
            elif base and (not across or words.ADDITION.match(label.text) or owners.owns(base)):
                bases[entry.row, entry.column] = base
    return bases
