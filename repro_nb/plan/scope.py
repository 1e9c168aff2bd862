"""Which of a paper's settings hold for one claim, and how narrowly."""

import re
from enum import IntEnum

from repro_nb.core.paper import Claim, Paper, Setting
from repro_nb.core.protocol import PER_TABLE, REGIMES, SPLIT_NAMES, UNCLEAR, lies_in
from repro_nb.core.scopes import ASIDE
from repro_nb.core.split import Size, Split
from repro_nb.core.variants import VARIANTS
from repro_nb.graph.catalogue import Catalogue, remembered
from repro_nb.graph.names import plain
from repro_nb.plan.conditions import qualifiers_of
from repro_nb.plan.paper_index import PaperIndex, index_of
from repro_nb.plan.subject import Subject

Ranked = list[tuple[int, Setting]]
"""Settings, each with how narrowly it fits the claim. The narrowest come first."""

_PLACE = re.compile(r"(?i:table|fig(?:ure|\.)) ?[A-Z\d]")
_GROUP_NOUN = re.compile(
    r"(?:network|graph|data|dataset|set|benchmark|task|experiment|setting)s?|semi-supervised"
    r"|the|all|two|three|four|\d+|standard|multivariate",
    re.I,
)
_NO_SCOPE = re.compile(
    r"(?:[a-z-]+ ){0,3}(?:evaluation|inference|(?:uni|multi)-?variate(?: \w+)?|ranking \w+)"
    r"|(?:test|training|original|raw|\w+i[sz]ed|scaled|filtered|resulting)"
    r" (?:data ?sets?|stage|phase)"
    r"|(?-i:MS|LCC|OT|MSE|MAE|AUC|AP)(?: \w+)?|\w+@\w+",
    re.I,
)
_OURS = re.compile(r"\b(?:for|of|in) our (?:own |proposed )?(?:model|method|approach)", re.I)
_FOR_ALL = re.compile(
    r"\b(all|every|each|any|both|none of) (\w+ ){0,2}(models?|methods?|baselines?)\b"
    r"|^All (reported )?results\b",
    re.I,
)


class Fit(IntEnum):
    """What each part of a protocol's scope adds to its rank."""

    PERHAPS = -1
    NAME = 2
    CHAPTER = 5
    SECTION = 6
    BASELINE = 8
    TABLE = 8


def is_for_baselines(setting: Setting, methods: set[str]) -> bool:
    named = {plain(each) for each in setting.applies_to} & {*methods, "baselines"}
    return bool(named or _FOR_ALL.search(setting.quote))


def applying(catalogue: Catalogue, paper: Paper, claim: Claim, subject: Subject) -> Ranked:
    """The settings that hold for a claim."""
    scope = _Scope(index_of(catalogue, paper), claim, subject)
    ranked = []
    for setting in _settings(catalogue, paper, subject):
        rank = scope.protocol(setting) if setting.name in PER_TABLE else scope.other(setting)
        if rank == Fit.PERHAPS:
            if setting.name in ("component", "validation_size", "test_size"):
                continue
            name = "split" if setting.name in SPLIT_NAMES else setting.name
            ranked.append((rank, setting.model_copy(update={"name": name, "value": UNCLEAR})))
        elif rank is not None:
            ranked.append((rank, setting))
    return sorted(ranked + _tabulated_split(catalogue, paper, subject), key=lambda pair: -pair[0])


@remembered
def _settings(catalogue: Catalogue, paper: Paper, subject: Subject) -> list[Setting]:
    """But for side experiments', and without scopes such as "for evaluation" on a variant."""
    columns = subject.holdings.columns if subject.holdings else {}
    own = {plain(each) for each in (catalogue.task(subject.task).name, *columns)}

    def widened(setting: Setting) -> Setting:
        scope = [
            each
            for each in setting.applies_to
            if each == setting.section or not (_NO_SCOPE.fullmatch(each) or plain(each) in own)
        ]
        return setting.model_copy(update={"applies_to": scope})

    index = index_of(catalogue, paper)
    said = (
        each.model_copy(
            update={"applies_to": [n for x in each.applies_to for n in _names(x, index)]}
        )
        for each in (*paper.settings, *paper.vague)
        if ASIDE not in each.applies_to
    )
    return [widened(each) if each.name in VARIANTS else each for each in said]


def _names(scope: str, index: PaperIndex) -> list[str]:
    """A method and a dataset from the labels of one cell, or the X of "X-series"."""
    if plain(scope) in index.datasets or plain(scope) in index.methods:
        return [scope]
    for space in re.finditer(" ", scope):
        pair = [scope[: space.start()], scope[space.end() :]]
        if any(
            plain(a) in index.methods and plain(b) in index.datasets for a, b in (pair, pair[::-1])
        ):
            return pair
    return [re.sub(r"(?<=\w)-(?:series|family|type|related)$", "", scope)]


@remembered
def _tabulated_split(catalogue: Catalogue, paper: Paper, subject: Subject) -> Ranked:
    """A table of statistics whose three parts add up to all nodes describes a split."""
    facts = {s.name: s for s in paper.statistics if plain(s.dataset) in subject.datasets}
    names = ("nodes", "train_size", "validation_size", "test_size")
    if not all(name in facts for name in names):
        return []
    nodes, train, validation, test = (int(facts[name].value) for name in names)
    if abs(nodes - train - validation - test) > nodes / 100:
        return []
    source, split = (
        facts["train_size"],
        Split(parts=tuple(map(Size.parse, ("rest", validation, test)))),
    )
    setting = Setting(name="split", value=str(split), section=source.table, page=source.page)
    return [(Fit.PERHAPS, setting)]


class _Scope:
    def __init__(self, index: PaperIndex, claim: Claim, subject: Subject) -> None:
        self.claim, self.per_method = claim, subject.per_method
        self.datasets, self.methods = subject.datasets, subject.methods
        self.table, self.baseline = index.table(claim.table), index.is_baseline(claim)
        self.own, self.sections = index.own, index.sections
        self.all_datasets = self.datasets | index.datasets
        self.all_methods = index.methods | self.methods | {"baselines"}
        self.qualifiers = {plain(text) for _, text in qualifiers_of(claim)}

    def other(self, setting: Setting) -> int | None:
        """A scope that lists both datasets and other things must match on each.

        The claim's own table is the narrowest scope, and a statement in that table's section breaks
        a tie.
        """
        depth = self.baseline and setting.name == "hidden_layers"  # it would become `layers`
        if depth and not is_for_baselines(setting, self.methods):
            return None
        section = self.table.section
        here = {plain(self.claim.table), plain(section), plain(section.partition(" ")[2])} - {""}
        here |= {
            plain(x) for x in setting.applies_to if x == setting.section and lies_in(section, x)
        }
        others = self.methods | here | self.qualifiers | ({"baselines"} if self.baseline else set())
        phrases = [x for x in setting.applies_to if x != setting.section and plain(x) not in others]
        groups = {plain(each) for each in phrases if self._names_group(each)}
        scope = {plain(each) for each in setting.applies_to}
        data = self.all_datasets | groups
        sides = [(scope & data, self.datasets | groups), (scope - data, others)]
        if not all(listed & ours for listed, ours in sides if listed):
            return None
        narrowness = sum(bool(listed) for listed, _ in sides) + 2 * bool(scope & here)
        return 2 * narrowness + bool(section and setting.section == section)

    def protocol(self, setting: Setting) -> int | None:
        """Datasets, methods and places must each match. A scope of another kind may or may not."""
        items = [each for each in setting.applies_to if each not in REGIMES]
        places = [x for x in items if _PLACE.match(x) or x in (setting.section, "the opening")]
        names = {plain(each) for each in items if each not in places}
        datasets, methods = names & self.all_datasets, names & self.all_methods - self.all_datasets
        vague = [x for x in items if plain(x) in names - datasets - methods - self.qualifiers]
        if datasets and not datasets & self.datasets:
            return None
        rank = self._place(setting, places)
        if rank is None or rank == Fit.PERHAPS:
            return rank
        if methods & (self.methods | ({"baselines"} if self.baseline else set())):
            rank += Fit.BASELINE if self.baseline else Fit.NAME
        elif methods and setting.name in self.per_method:
            return Fit.PERHAPS if methods <= self.own else None
        elif methods and not methods <= self.own:
            return None
        elif (
            self.baseline and setting.name in self.per_method and _is_ours_alone(setting, self.own)
        ):
            return Fit.PERHAPS
        if vague and not (datasets or methods or any(map(self._names_group, vague))):
            return Fit.PERHAPS
        return rank + Fit.NAME * bool(datasets or vague or names & self.qualifiers)

    def _place(self, setting: Setting, places: list[str]) -> int | None:
        section = self.table.section
        if self.claim.table in places:
            return Fit.TABLE + (setting.quote[-30:] in self.table.caption)
        if section in places:
            return Fit.SECTION
        if any(lies_in(section, place) for place in places):
            return Fit.CHAPTER
        if not places:
            return int(bool(section) and setting.section == section)
        # A section without results of its own may be describing these.
        used = any(lies_in(each, setting.section) for each in self.sections)
        opening = re.search(r"(?i)abstract|introduction|^$", setting.section)
        return None if used or opening or any(map(_PLACE.match, places)) else Fit.PERHAPS

    def _names_group(self, phrase: str) -> bool:
        """Whether words such as "the three citation graphs" cover the claim's dataset."""
        words = [each for each in phrase.split() if not _GROUP_NOUN.fullmatch(each)]
        return any(plain(each) in self.datasets for each in re.split(r" and |, ", " ".join(words)))


def _is_ours_alone(setting: Setting, own: set[str]) -> bool:
    subject = re.match(r"(.{2,30}?) (?:uses|employs|takes|sees|has|adopts)\b", setting.quote)
    ours = _OURS.search(setting.quote) or (
        subject and (plain(subject[1]) in own or subject[1].startswith("Our "))
    )
    return bool(ours) and not re.search(f"{_FOR_ALL.pattern}|baseline", setting.quote, re.I)


def place(setting: Setting) -> str:
    section = " ".join(setting.section.split())
    if number := re.match(r"([A-Z]\.)?\d+(\.\d+)*(?=\.? )", section):
        section = f"Section {number[0]}"
    parts = [section, f"page {setting.page}" if setting.page else ""]
    return ", ".join(filter(None, parts)) or "its text"
