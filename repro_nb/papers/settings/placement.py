"""Which tables of results each statement of a protocol is for."""

import re
from collections import defaultdict

from repro_nb.core.grouping import grouped
from repro_nb.core.paper import Claim, Setting
from repro_nb.core.protocol import (
    FULL,
    PER_TABLE,
    RANDOM,
    REGIMES,
    SEMI,
    SPLIT_NAMES,
    UNCLEAR,
    lies_in,
)
from repro_nb.core.scopes import ASIDE
from repro_nb.papers.claims.kinds import first_sentence
from repro_nb.papers.document import Block, Document
from repro_nb.papers.settings.candidates import Candidate
from repro_nb.papers.settings.passages import Passage
from repro_nb.papers.settings.sections import Role

_NUMBER = r"(?:[A-Z]?\d+|[IVX]+)\b"
_TABLES = re.compile(rf"\b(?i:tables?|tabs?\.) ?({_NUMBER}(?:(?:,|,? and|,? &) {_NUMBER})*)")
_FIGURE = re.compile(r"\bFig(?:ure|\.) ?\d+")
_NO_SCOPE = re.compile(
    r"(?:(?:main|fair|each) )?(?:evaluation|comparisons?|experiments?|runs?|trials?)"
)
_GENERAL_TITLE = re.compile(
    r"(?:\S*[\d.]\S* |[A-Z] )?(?:(?:our|the|main|proposed|numerical|empirical|experimental) )*"
    r"(?:experiments?|results?|evaluation|method(?:s|ology)?|models?|approach|architectures?)\b",
    re.I,
)
_THROUGHOUT = re.compile(
    r"\bthroughout\b|\bby default|\bunless\b|\b(?:all|every) (?:\w+ ){0,2}(?:experiment|table)",
    re.I,
)
_RUN_IN = re.compile(r"\W*(?:\d+(?:\.\d+)+\.? )?((?:[A-Za-z-]+ ){1,7}[A-Za-z-]+)[.:] ")
_FRAMING = re.compile(
    r"(?i)\b(?:evaluations?|experiments?|results?|performance|settings?|scenarios?|data ?sets?"
    r"|on|under|in|with|for|the)\b"
)
_FARTHEST_FLOAT = 4
"""Sections between a table as typeset and the text that it belongs to."""


def mentioned(text: str) -> list[str]:
    lists = _TABLES.findall(text)
    return [f"Table {number}" for each in lists for number in re.findall(_NUMBER, each)]


def family(name: str) -> str:
    return "split" if name in SPLIT_NAMES else name


def anchor_floats(document: Document) -> None:
    """Give a table that its own section never mentions to the nearest section that does."""
    order = {name: n for n, name in enumerate(dict.fromkeys(b.section for b in document.blocks))}
    mentions = defaultdict(set)
    for block in document.blocks:
        for label in mentioned(block.text) if block.kind == "paragraph" else ():
            mentions[label].add(block.section)
    for table in document.tables:
        here = order.get(table.section)
        if here is not None and mentions[table.label]:
            nearest = min(mentions[table.label], key=lambda s: (abs(order[s] - here), order[s]))
            if abs(order[nearest] - here) <= _FARTHEST_FLOAT:
                table.section = nearest


def confine_later_experiments(
    candidates: list[Candidate], document: Document, claims: list[Claim], roles: dict[str, Role]
) -> None:
    """A section on a topic of its own, after the main results, tells how it alone was trained."""
    layout = _Layout(document, claims)
    if layout.main is None:
        return
    label = layout.main.label
    showing = {block.section for block in document.blocks if label in mentioned(block.text)}
    showing = {x for x in (*showing, layout.main.section) if roles.get(x, Role.SIDE) < Role.SIDE}
    last = max(map(layout.order.index, showing), default=len(layout.order))
    later = {
        section
        for section in layout.order[last + 1 :]
        if not _GENERAL_TITLE.match(section) and not any(lies_in(section, x) for x in showing)
    }
    for each in candidates:
        setting = each.setting
        in_body = each.passage and each.passage.role is Role.BODY and setting.section in later
        general = not setting.applies_to and not _THROUGHOUT.search(setting.quote)
        trains = setting.name not in (*PER_TABLE, "baseline_results")
        if in_body and general and trains and each.place == setting.section:
            setting.applies_to = [setting.section]


def assign(candidates: list[Candidate], document: Document, claims: list[Claim]) -> list[Setting]:
    """Every distinct statement, confined to its tables or section unless it is the paper's rule."""
    layout = _Layout(document, claims)
    families = grouped(candidates, lambda each: family(each.setting.name))
    settings: dict[tuple[object, ...], Setting] = {}
    for name, members in families.items():
        asides = [each for each in members if layout.is_beside_main(each)]
        members = [each for each in members if not layout.is_beside_main(each)]
        placed = layout.place(members, by_regime=name == "split")
        for setting in (*placed, *map(layout.place_aside, asides)):
            key = (setting.name, setting.value, *setting.applies_to)
            settings.setdefault(key, setting)
    return list(settings.values())


class _Layout:
    def __init__(self, document: Document, claims: list[Claim]) -> None:
        labels = {claim.table for claim in claims}
        self.results = {t.label: t for t in document.tables if t.label in labels}
        self.order = list(dict.fromkeys(block.section for block in document.blocks))
        own = [claim for claim in claims if claim.own] or claims
        self.main = self.results.get(own[0].table) if own else None
        headings = {text for claim in claims for text in (claim.method, *claim.conditions.values())}
        headings |= {table.caption for table in self.results.values()}
        self.paragraphs = [block for block in document.blocks if block.kind == "paragraph"]
        self.marks_random = any(re.search(REGIMES[RANDOM] + r".{0,30}split", x) for x in headings)

    def place(self, members: list[Candidate], by_regime: bool) -> list[Setting]:
        firm = [each for each in members if not each.passage or each.passage.role < Role.SIDE]
        places = [self._places(each, firm) for each in members]
        # With no rule for the whole paper, the main table's protocol stands for it.
        general = any(
            not where and each.setting.name not in ("validation_size", "test_size")
            for each, where in zip(members, places, strict=True)
        )
        settings = []
        for each, where in zip(members, places, strict=True):
            setting = each.setting
            rivals = any(_differ(each, other) for other in members)
            scope = self._scope(each, members) if by_regime else setting.applies_to
            if each.inherited and not rivals:
                scope = []
            headed = each.passage and self._headed(each.passage.block)
            stands = not where or (not general and not headed and self._covers_main(where))
            if stands:
                settings.append(setting.model_copy(update={"applies_to": scope}))
            if where and (rivals or not stands):
                settings.append(setting.model_copy(update={"applies_to": [*scope, *where]}))
        return settings

    def is_beside_main(self, candidate: Candidate) -> bool:
        """Whether it is of a side experiment that is told where the main one is."""
        passage = candidate.passage
        if not (candidate.aside and passage) or self._among_results(candidate.setting.quote):
            return False
        return passage.role is Role.SETUP or self._covers_main([passage.block.section])

    def place_aside(self, candidate: Candidate) -> Setting:
        """It is not the main table's protocol, but may be that of any other."""
        assert candidate.passage
        setting, section = candidate.setting, candidate.setting.section
        others = [each for each in self.results.values() if each is not self.main]
        near = [each.label for each in others if lies_in(each.section, section)]
        named = [x for x in mentioned(candidate.passage.block.text) if x in self.results]
        named = [x for x in named if self.results[x] is not self.main]
        if len(named) == 1:
            return setting.model_copy(update={"applies_to": [*setting.applies_to, *named]})
        if tables := named or near or [each.label for each in others]:
            doubt = {"name": family(setting.name), "value": UNCLEAR, "applies_to": tables}
            return setting.model_copy(update=doubt)
        return setting.model_copy(update={"applies_to": [ASIDE]})

    def _places(self, candidate: Candidate, firm: list[Candidate]) -> list[str]:
        """Tables, or one section or figure. None for a statement about the whole paper."""
        passage, quote = candidate.passage, candidate.setting.quote
        if passage is None:  # a table of settings may say which results it is for
            return self._among_results(quote)
        section = passage.block.section
        if passage.block.kind == "caption":
            describes_data = re.search(r"(?i)statistic|data ?sets?\b", first_sentence(quote))
            is_data = describes_data and mentioned(passage.place) and not self._is_result(passage)
            return [] if is_data else mentioned(passage.place) or [passage.place]
        rivals = [each for each in firm if _differ(candidate, each)]
        beside = [each for each in rivals if each.setting.section == section]
        if tables := self._among_results(quote) or (beside and self._nearby(candidate, beside)):
            return tables
        if tables := self._headed(passage.block):
            return tables
        has_tables = any(lies_in(table.section, section) for table in self.results.values())
        if passage.role is Role.SIDE or candidate.aside:
            return [section or "the opening"]
        if passage.role is not Role.BODY:
            return [section] if has_tables and self._follows_main(section) else []
        figure = _FIGURE.search(passage.block.text)
        if figure and not has_tables and self._follows_main(section):
            return [figure[0]]
        overruled = any(each.passage and each.passage.role is Role.SETUP for each in rivals)
        return [section] if section and (has_tables or overruled) else []

    def _headed(self, block: Block) -> list[str]:
        """The tables of a paragraph's heading, if the section has such a heading for others too."""
        own = self._captioned(block)
        beside = (self._captioned(x) for x in self.paragraphs if own and x.section == block.section)
        return own if any(other and set(other).isdisjoint(own) for other in beside) else []

    def _captioned(self, block: Block) -> list[str]:
        """The tables whose captions repeat a heading such as "Results under covariate shift"."""
        heading = _RUN_IN.match(block.text)
        topic = _FRAMING.sub("", heading[1]).casefold().split() if heading else []
        return [
            label
            for label, table in self.results.items()
            if len(topic) > 1 and " ".join(topic) in first_sentence(table.caption).casefold()
        ]

    def _is_result(self, caption: Passage) -> bool:
        return bool(self._among_results(caption.place))

    def _among_results(self, text: str) -> list[str]:
        return [label for label in mentioned(text) if label in self.results]

    def _nearby(self, candidate: Candidate, rivals: list[Candidate]) -> list[str]:
        """The tables of the sentence before or after, unless that one states another protocol."""
        assert candidate.passage
        quotes = [sentence.quote for sentence in candidate.passage.sentences]
        here = quotes.index(candidate.setting.quote)
        taken = {r.setting.quote for r in rivals if r.setting.name == candidate.setting.name}
        refers_back = re.match(r"(?:These|This|They|It|There|Here)\b", quotes[here])
        for index in (here - 1, here + 1) if refers_back else (here + 1, here - 1):
            free = 0 <= index < len(quotes) and quotes[index] not in taken
            if free and (tables := self._among_results(quotes[index])):
                return tables
        return []

    def _follows_main(self, section: str) -> bool:
        if not self.main or lies_in(self.main.section, section):
            return False
        main = self.main.section
        return main in self.order and self.order.index(section) > self.order.index(main)

    def _covers_main(self, places: list[str]) -> bool:
        main = self.main
        return main is not None and any(x == main.label or lies_in(main.section, x) for x in places)

    def _scope(self, candidate: Candidate, members: list[Candidate]) -> list[str]:
        """The statement's own scope, with the kind of split by which a table may call for it."""
        setting, passage = candidate.setting, candidate.passage
        scope = [x for x in setting.applies_to if not _regimes(x) and not _NO_SCOPE.fullmatch(x)]
        if passage is None or not any(_differ(candidate, other) for other in members):
            return scope
        quotes = [sentence.quote for sentence in passage.sentences]
        texts = [*reversed(quotes[: quotes.index(setting.quote) + 1]), setting.section]
        named = next(filter(None, map(_regimes, [" ".join(setting.applies_to), *texts])), [])
        scope += named * (len(named) == 1)
        public = any(each.setting.value == "public" for each in members)
        if public and self.marks_random and setting.value != "public":
            scope += [RANDOM] * bool(re.search(REGIMES[RANDOM], setting.quote, re.I))
        return scope


def _regimes(text: str) -> list[str]:
    return [name for name in (SEMI, FULL) if re.search(REGIMES[name], text, re.I)]


def _differ(one: Candidate, other: Candidate) -> bool:
    """Whether two statements of one family may describe different protocols."""
    first, second = one.setting, other.setting
    if first.quote == second.quote and first.name != second.name:
        return False
    if first.name == second.name:
        return first.value != second.value
    return not {first.name, second.name} & {"validation_size", "test_size"}
