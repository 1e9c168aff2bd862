"""Which of a paper's sentences may say how one claim's number was obtained."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from repro_nb.core.paper import Claim, Paper
from repro_nb.core.protocol import lies_in
from repro_nb.papers.claims.lexicon import listed
from repro_nb.papers.document import Block, Document, Table
from repro_nb.papers.settings.contrasts import adopts, take_apart
from repro_nb.papers.settings.names import Name, Names
from repro_nb.papers.settings.placement import mentioned
from repro_nb.papers.settings.sections import Role, section_roles
from repro_nb.papers.settings.topics import points_to_its_data
from repro_nb.papers.text import plain, sentences

SET_UP, NEARBY, DISTANT, REMOTE = 1.0, 0.3, 0.1, 1e-6
"""How likely a sentence in such a place is to describe the experiment."""

SHORT_PAPER = 80
"""Sentences. A longer paper has a place for its set-up, so its introduction is not searched."""

_EXPERIMENTS = re.compile(r"(?i)experiment|evaluat|result|empiric|benchmark|\bdata\b|preprocess")
_FIGURE = re.compile(r"\b[Ff]ig(?:ures?|s?\.) ?\d")
_EVERYWHERE = re.compile(
    r"(?i)\b(?:all|every|each) (?:of )?(?:the |our )?(?:\w+ )?"
    r"(?:experiments?|results?|numbers?|tables?|scores?)\b|\bthroughout th(?:is|e) (?:paper|work)"
)
_THE_OTHERS = re.compile(
    r"(?i)\b(?:all|every|each|both|other|remaining) (?:\w+ ){0,2}"
    r"(?:data ?sets?|graphs?|benchmarks?|tasks?|series|corpora|ones)\b"
    r"|\b(?:others|the rest|except|unlike|than|as (?:on|for))\b"
)
_SUBJECT = re.compile(r"(?:(?:On|For|In|With) )?(?:[Tt]he )?")
_JOINED = re.compile(
    r"(?i)pre-?train|transfer|initiali[sz]|\b(?:add|mix|combin|append|extra|serve|suppl|provid)"
    r"|\bmerged with|\bused (?:to|as|for)\b|\btrain\w* (?:set|data)"
)
_TAKEN_OVER = re.compile(
    r"(?i)\b(?:follow|adopt|same|likewise|similarly|too\b|also|so do|do so|theirs?|them|this|these"
    r"|that (?:\w+ )?(?:protocol|set|split|practice)|it\b)"
)
_ASIDE = re.compile(r"\W*(?:[\w-]+ ){0,3}(?i:analys[ie]s|ablations?|stud(?:y|ies))[.:]? [A-Z]")
_DENOTES = r"(?:(?:denote|represent|indicate)s?|stands? for|refers? to|means) (?!that )"
LEGEND = re.compile(r"((?:\S+ ){1,3})(?:denote|represent|indicate|mean|stand|refer)s? ")
_ALL_METHODS = re.compile(
    r"(?i)\b(?:all|every|each|both|other) (?:\w+ ){0,2}(?:models?|methods?|networks?)\b|baseline"
)
_OWN_METHOD = re.compile(
    r"(?i)\b(?:our(?: own| new)?|proposed) (?:model|method|approach|framework|algorithm)|\bours\b"
    r"|\bwe (?:propose|introduce|present)\b"
)
_METHOD_CHAPTER = re.compile(
    r"(?i)(?:[\dIVX.]+ )?(?:the |our )?(?:proposed )?(?:method|model|approach|architecture)"
)
_MARK = re.compile(r"[†‡§¶⋆★♦◦]|(?<![\w)])[*∗]+")
_NOTE = re.compile(r"(?<=[.;]) (?=[(\"“‘'^]?[†‡§¶⋆★♦◦*∗])")
_OPENS_WITH_A_MARK = re.compile(r"(?:^|[.;] )[-–•(^ ]*[†‡§¶⋆★♦◦*∗]")
_AS_A_NOTE = re.compile(r"[-–•(^†‡§¶⋆★♦◦*∗]|Notes?[.:]")
_ON_AUTHORS = re.compile(
    r"(?i)\bequal(?:ly)? contribut|\bcontribut\w+ equally|\bcorrespond(?:ing author|ence to)"
    r"|\b(?:first|senior|lead|last)[ -]authors?|\binternship|\w@[\w-]+\.[a-z]"
    r"|\bwork (?:was )?(?:\w+ )?(?:done|performed) (?:wh|at|dur)"
)
_STARRED_WORD = re.compile(rf"(?<![\w-])([^\W\d]{{4,}})([*∗]+) (?:(?:are|is|were|was) |{_DENOTES})")
_MARK_NAMES = {"†": "(?<!double )dagger", "‡": "double dagger", "*": "(?:asterisk|starred|a star)"}
_CAPTION_LABEL = re.compile(r"^(?i:table|tab\.) ?[\w.]+?[.:|]? ")
_RUN_IN = re.compile(r"\W*(?:[\w+&/-]+,? ){0,3}[\w+-]+(?: [(\[][^()]*[)\]])?[.:](?: |$)")


@dataclass(frozen=True)
class Sentence:
    text: str
    section: str
    page: int | None
    weight: float
    of_another_method: bool
    """It speaks of other rows than the claim's."""
    explains_a_mark: bool
    """One that the claim's number bears."""
    by_the_table: bool = False
    """It stands in the table's caption, in its notes or on its page."""
    adopted: str = ""
    """What it says that others do, where the next sentence says that this paper does so too."""


def in_scope(
    document: Document,
    paper: Paper,
    claim: Claim,
    datasets: Collection[str],
    methods: Collection[str],
) -> list[Sentence]:
    """`datasets` and `methods` are the names that the claim's go by."""
    scope = _Scope(document, paper, claim, {*map(plain, datasets)}, {*map(plain, methods)})
    found: dict[str, Sentence] = {}
    for block, weight in scope.blocks():
        for sentence in scope.sentences(block, weight):
            found.setdefault(sentence.text, sentence)
    return list(found.values())


class _Scope:
    def __init__(
        self, document: Document, paper: Paper, claim: Claim, datasets: set[str], methods: set[str]
    ) -> None:
        self.document, self.claim, self.datasets, self.methods = document, claim, datasets, methods
        self.names = Names(paper.claims, paper.statistics)
        self.roles = section_roles(document, paper.claims)
        self.order, self.settings = list(self.roles), paper.settings
        results = {each.table for each in paper.claims}
        self.others = [t for t in document.tables if t.label in results - {claim.table}]
        self.tables = [each for each in document.tables if each.label == claim.table]
        length = sum(len(sentences(block.text)) for block in document.blocks)
        self.distant = DISTANT if length <= SHORT_PAPER else 0.0

    def blocks(self) -> Iterator[tuple[Block, float]]:
        """A block of weight 0 counts only where it speaks of the table, or of all experiments."""
        for table in self.tables:
            for text in (table.caption, table.title):
                caption = _CAPTION_LABEL.sub("", text)
                yield Block(caption, "caption", table.label, table.page), SET_UP
        yield Block(self.document.abstract, section="Abstract"), self.distant
        for block in self.document.blocks:
            ignored = self.roles[block.section] is Role.IGNORED
            if block.kind in ("paragraph", "footnote") and not ignored:
                yield block, self._weight(block.section)

    def _weight(self, section: str) -> float:
        role, home = self.roles[section], self.tables[0].section if self.tables else ""
        named = self._named(section, "dataset")
        if named and not any(plain(each.text) in self.datasets for each in named):
            return 0.0
        if section == home:
            return SET_UP if role is Role.SETUP or self.distant else NEARBY
        if lies_in(home, section):
            return SET_UP
        later = home in self.order and self.order.index(section) > self.order.index(home)
        above = [each for each in self.order if each != section and lies_in(section, each)]
        # A chapter with results of its own has its own set-up.
        elsewhere = [each for each in (section, *above) if not lies_in(home, each)]
        taken = any(lies_in(table.section, each) for table in self.others for each in elsewhere)
        if role in (Role.SETUP, Role.BASELINES):
            aside = any(self.roles[each] is Role.SIDE for each in above if each in elsewhere)
            if later or taken:
                return 0.0 if later and (taken or aside) else NEARBY
            # "Training" within the method's chapter is about that method.
            of_method = above and above[0] in elsewhere and self.roles[above[0]] is not Role.SETUP
            return DISTANT if of_method and not _EXPERIMENTS.search(above[0]) else SET_UP
        if later or taken:
            return 0.0
        experimental = role is Role.BODY and any(map(_EXPERIMENTS.search, (section, *above)))
        return SET_UP if experimental else self.distant

    def sentences(self, block: Block, weight: float) -> Iterator[Sentence]:
        heading = _RUN_IN.match(block.text)
        topic = heading[0] if heading else ""
        if self._of_other_data(topic):
            return
        aside = bool(_ASIDE.match(block.text))
        beside = aside  # the paragraph has turned to something else
        for text in (part for each in sentences(block.text) for part in _NOTE.split(each)):
            labels = mentioned(text)
            ours = self.claim.table in labels
            other = any(each.label in labels for each in self.others) or _FIGURE.search(text)
            elsewhere = (other and not ours) or self._of_other_data(text)
            elsewhere = elsewhere or self._refers_to_other_data(text)
            back = ours or (self._of_our_data(text) and not aside)
            beside = not back and bool(beside or elsewhere) and block.kind != "caption"
            everywhere = _EVERYWHERE.search(text) and self.roles.get(block.section) is not Role.SIDE
            here = max(weight, NEARBY if ours or everywhere else 0.0)
            if (beside and not everywhere) or self._explains_another_label(text):
                here = min(here, NEARBY if self.distant else DISTANT)
            if here and (self._opens_with_other_data(text) or _of_others(text, block)):
                here = REMOTE
            marks = _marks_in(text)
            near = self._is_by_the_table(block)
            marked = self._explains_mark(text, marks | self._on_a_word(text) if near else marks)
            marked = marked and (ours or not self._is_anothers_note(text, block))
            if elsewhere or (marks and not marked and True not in self._rows(text)):
                continue
            if marked or (here and len(text.split()) > (0 if block.kind == "caption" else 3)):
                rows = self._rows(text) or self._rows(topic)
                if not rows and self._goes_on_about_a_rival(text, block):
                    rows = {False}
                if not rows and _METHOD_CHAPTER.fullmatch(block.section):
                    rows = {self.claim.own}
                yield Sentence(
                    text,
                    block.section,
                    block.page,
                    SET_UP if marked else here,
                    of_another_method=rows == {False} and not _ALL_METHODS.search(text),
                    explains_a_mark=marked,
                    by_the_table=near,
                    adopted=_adopted(text, block),
                )

    def _goes_on_about_a_rival(self, text: str, block: Block) -> bool:
        """Its paragraph is about one other row, which the opening sentence names.

        That is sure where the baselines have a paragraph each, or if it spells the row's name out.
        """
        opening = sentences(block.text)[0]
        named = {plain(each.text) for each in self._named(block.text, "own", "baseline")}
        if len(named) != 1 or self._rows(block.text) != {False} or not self._rows(opening):
            return False
        if _ALL_METHODS.search(block.text.partition(text)[0].removeprefix(opening)):
            return False
        if _spells_out(text, opening, *named):
            return True
        beside = (each for each in self.document.blocks if each.section == block.section)
        others = (self._named(e.text, "baseline") for e in beside if e.kind == "paragraph")
        several = any(plain(each.text) not in named for found in others for each in found)
        return self.roles.get(block.section) is Role.BASELINES and several

    def _explains_another_label(self, text: str) -> bool:
        """As "Avg denotes the mean over horizons" does, for a claim of one horizon."""
        legend, claim = LEGEND.match(text), self.claim
        ours = {claim.method, claim.dataset, claim.metric, *claim.conditions.values()}
        words = {word.casefold() for label in ours for word in label.split()}
        return legend is not None and words.isdisjoint(legend[1].casefold().split())

    def _of_our_data(self, text: str) -> bool:
        named = {plain(each.text) for each in self._named(text, "dataset")}
        return not self.datasets.isdisjoint(named | {*map(plain, text.split())})

    def _named(self, text: str, *kinds: str) -> list[Name]:
        return [each for each in self.names.within(text) if each.kind in kinds]

    def _of_other_data(self, text: str) -> bool:
        named = self._named(text, "dataset")
        return bool(named) and not (self._of_our_data(text) or _THE_OTHERS.search(text))

    def _refers_to_other_data(self, text: str) -> bool:
        """As "We split it …" does after a sentence on another dataset."""
        if not points_to_its_data(text) or self._of_our_data(text):
            return False
        scopes = [" , ".join(each.applies_to) for each in self.settings if each.quote == text]
        return bool(scopes) and all(map(self._of_other_data, scopes))

    def _opens_with_other_data(self, text: str) -> bool:
        """With a well-known dataset that the tables lack, and that is not mixed into ours."""
        opening = _SUBJECT.match(text)
        found = listed("datasets", "names", "labels").search(text)
        if not (opening and found and found.start() == opening.end()):
            return False
        name = plain(found[0])
        akin = any(name[:3] == each[:3] for each in self.datasets)
        ours = akin or self._of_our_data(text) or _THE_OTHERS.search(text) or _JOINED.search(text)
        return not ours

    def _rows(self, text: str) -> set[bool]:
        """For each method that is named, whether it is the claim's."""
        rows = {plain(each.text) in self.methods for each in self._named(text, "own", "baseline")}
        rows |= {True} if any(plain(each) in self.methods for each in text.split()) else set()
        return rows | ({self.claim.own} if _OWN_METHOD.search(text) else set())

    def _is_by_the_table(self, block: Block) -> bool:
        return any(_stand_together(block, each) for each in self.tables)

    def _on_a_word(self, text: str) -> set[str]:
        """The mark of "Models* were …", where the word is not the name of a row."""
        found = _STARRED_WORD.findall(text)
        return {mark.replace("∗", "*") for word, mark in found if not self._rows(word)}

    def _is_anothers_note(self, text: str, block: Block) -> bool:
        """The same marks serve the authors' names, the footnotes of each page, and other tables."""
        is_note = block.kind == "footnote" or _AS_A_NOTE.match(block.text)
        if block.kind == "caption" or not (is_note and _OPENS_WITH_A_MARK.search(text)):
            return False
        if _ON_AUTHORS.search(text):
            return True
        if not self.tables or self._is_by_the_table(block):
            return False
        if any(_stand_together(block, each) for each in self.document.tables):
            return True
        pages = [each.page for each in self.tables if each.page]
        if block.page and pages:
            return block.page - 1 not in pages  # a long table ends on the next
        return block.section in ("", self.document.title)

    def _explains_mark(self, text: str, marks: set[str]) -> bool:
        lettered = (rf"(?<!\w)\^{re.escape(mark)}\W" for mark in self.claim.marks)
        defined = (  # "Net* and Base* denote …"
            rf"(?<![\w-]){re.escape(self.claim.method + mark)},? (?:\S+ ){{0,3}}{_DENOTES}"
            for mark in self.claim.marks
        )
        found = (re.search(each, text.replace("∗", "*")) for each in (*lettered, *defined))
        return not marks.isdisjoint(self.claim.marks) or any(found)


def _stand_together(block: Block, table: Table) -> bool:
    """On one page, or without pages in one section."""
    if block.page and table.page:
        return block.page == table.page
    return block.section in (table.section, table.label)


def _of_others(text: str, block: Block) -> bool:
    """What other people do, with no word in the paragraph of doing the same."""
    ours, theirs = take_apart(text, text, "")
    rest = block.text.replace(text, "")
    return bool(theirs) and not ours and not _TAKEN_OVER.search(rest)


def _spells_out(text: str, opening: str, name: str) -> bool:
    """As "iterative pruning" does after "the iterative pruning algorithm (IPA)"."""
    before = re.split(rf"(?i) \({re.escape(name)}[),;]", opening)
    words = re.findall(r"[^\W_]+", before[0].casefold())[-len(name) :]
    if len(before) < 2 or len(words) < 2 or "".join(each[0] for each in words) != name:
        return False
    return bool(re.search(rf"(?i)\b{words[0]}[ -]{words[1]}\b", text))


def _adopted(text: str, block: Block) -> str:
    following = block.text.partition(text)[2].strip()
    theirs = take_apart(text, text, "")[1] if adopts(following) else ""
    return f"We {theirs.strip()}" if theirs else ""


def _marks_in(text: str) -> set[str]:
    """As signs, or by their names."""
    named = {mark for mark, name in _MARK_NAMES.items() if re.search(rf"(?i)\b{name}s?\b", text)}
    return named | {each.replace("∗", "*") for each in _MARK.findall(text)}
