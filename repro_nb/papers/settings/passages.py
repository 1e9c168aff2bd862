"""A document as passages: each with its statements, its role and the scope it stands under."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from itertools import pairwise

from repro_nb.core.grouping import grouped
from repro_nb.core.scopes import ASIDE
from repro_nb.papers.claims.lexicon import listed
from repro_nb.papers.document import Block, Document
from repro_nb.papers.settings.absences import find_absences
from repro_nb.papers.settings.asides import side_experiments
from repro_nb.papers.settings.contrasts import adopts, take_apart
from repro_nb.papers.settings.exceptions import clauses_of
from repro_nb.papers.settings.lexicon import Quantity, quantities
from repro_nb.papers.settings.names import Names
from repro_nb.papers.settings.numbers import respell
from repro_nb.papers.settings.scopes import Scope
from repro_nb.papers.settings.sections import Role, paragraph_role
from repro_nb.papers.settings.statements import Statement
from repro_nb.papers.settings.values import SYMBOL, find_values
from repro_nb.papers.settings.variants import find_variants
from repro_nb.papers.settings.worded import find_worded
from repro_nb.papers.text import sentences

LONGEST_SENTENCE = 1500

_DECLARING = re.compile(
    r"\bwe (?:\w+ )?(?:set|use|fix|report|choose|chose|adopt)|by default|(?:is|are) set\b"
    r"|\b(?:results|experiments|models|runs) (?:\w+ )?use\b"
    r"|\b(?:optimal|best) (?:config|setting|hyper|param)",
    re.I,
)
_HYPOTHETICAL = re.compile(
    r"^(?:If|When|Suppose|For (?:example|instance)|Although|While)\b"
    r"(?!.*\bwe (?:\w+ )?(?:use|set|train|run))"
    r"(?!.*\bepochs\b.*\b(?:stop|halt|end(?:s|ed)?\b|terminat|abandon|abort))"
    r"|^Even (?:when|if|with)|^When .*, it\b"
    r"|\b(?:can be trained|assumed that)\b"
    r"|\b(?:could|would|might)\b|\b[Ww]e (?:also )?(?:tried|observe|note|see|notice)"
    r"|\b[Ff]uture (?:work|version|research)|\b[Ii]n (?:the )?future\b|\bin principle\b"
    r"|\b[Ww]e (?:\w+ )?(?:plan|hope|intend|expect)\b"
)
_DIVIDING = re.compile(
    r"^(?!If|Suppose|For (?:example|instance)|.*\b(?:could|would|might)\b)"
    r".*\bwe (?:randomly |instead )?(?:sample|draw|split|divide|select|use|adopt|hold)\b"
)
_CAPTION = re.compile(r"(?i:table|fig(?:ure|\.)) ?(?:[A-Z]?[\d.]*\d|[IVXL]+)")
_RUN_IN = re.compile(r"((?:[\w+&/-]+,? ){0,3}[\w+-]+)(?: \([^()]*\))?[.:](?: |$)")
_SUBSECTION = re.compile(r"^((?:\d+|[A-Z])(?:\.\d+)*)\.\d+\.? ")
_OPENS_WITH_DATA = re.compile(r"(?i)\W*(?:data ?sets?|data|benchmarks?|tasks?)(?: \w+){0,2}[.:] ")
_TASK = re.compile(
    r"(?:classification|extraction|prediction|detection|geolocation|forecasting|imputation"
    r"|clustering|recommendation|segmentation|translation)$",
    re.I,
)


@dataclass
class Sentence:
    quote: str
    text: str
    """Respelled for matching, and without what it says of other people's work."""
    statements: list[Statement] = field(default_factory=list)
    hypothetical: bool = False
    """It tells what could be done, or what was seen, and so gives no split."""
    theirs: str = ""
    """What it says that other people do."""
    only: Scope = ()
    """The datasets or methods that are left when it excepts some."""
    aside: bool = False
    """It is about an experiment on the side."""


@dataclass
class Passage:
    block: Block
    sentences: list[Sentence]
    role: Role
    place: str
    """Its section, or for a caption its table or figure."""
    heading: Scope = ()
    """The datasets or baselines that a heading over it names."""


def read_passages(
    document: Document, names: Names, roles: dict[str, Role], main_table: str
) -> list[Passage]:
    passages = [
        _passage(block, roles[block.section], main_table, names)
        for block in document.blocks
        if block.kind not in ("heading", "equation") and roles[block.section] is not Role.IGNORED
    ]
    every_sentence = [sentence for passage in passages for sentence in passage.sentences]
    symbols = _symbols([sentence.text for sentence in every_sentence])
    for last, sentence in pairwise([Sentence("", ""), *every_sentence]):
        hypothetical = bool(_HYPOTHETICAL.search(sentence.text))
        sentence.hypothetical = hypothetical and not _DIVIDING.search(sentence.text)
        if not hypothetical:
            usable = symbols if _DECLARING.search(sentence.text) else {}
            sentence.statements = [
                *find_values(sentence.text, usable),
                *find_absences(sentence.text),
                *find_worded(sentence.text),
                *find_variants(_with_antecedent(sentence, last)),
            ]
    passages = [passage for passage in passages if passage.sentences]
    _assign_headings(passages, names, roles)
    return passages


def _with_antecedent(sentence: Sentence, last: Sentence) -> str:
    """The whole sentence, where "we keep it" cannot be read without the clause on others."""
    thing = not last.text and re.search(r"\bthe [^.;]+", last.theirs)
    if thing and re.match(r"We\b|Our", sentence.text):
        return re.sub(r"\b(?:it|them)\b", lambda _: thing[0], sentence.text, count=1)
    refers = sentence.theirs and re.search(r"\b(?:it|them)\b", sentence.text)
    return respell(sentence.quote) if refers else sentence.text


def _sentences(block: Block, names: Names) -> list[Sentence]:
    """A sentence that gives a rule and an exception counts as two."""
    quotes = [each for each in sentences(block.text) if len(each) <= LONGEST_SENTENCE]
    texts = [respell(each) for each in quotes]
    found: list[Sentence] = []
    for quote, text, aside in zip(quotes, texts, side_experiments(texts), strict=True):
        last = found[-1] if found else Sentence("", "")
        unanswered = "" if last.text else last.theirs
        if unanswered and adopts(text):
            last.text, last.theirs, unanswered = f"We use {last.theirs}", "", ""
        ours, theirs = take_apart(text, quote, unanswered)
        for clause in clauses_of(ours, last.text, names):
            found.append(Sentence(quote, clause.text, theirs=theirs, only=clause.only, aside=aside))
    return found


def _passage(block: Block, role: Role, main_table: str, names: Names) -> Passage:
    found = _sentences(block, names)
    if block.kind != "caption":
        return Passage(block, found, paragraph_role(block.text, role), block.section)
    label = _CAPTION.match(block.text)
    place = label[0] if label else block.section
    return Passage(
        block, found, Role.BODY if place.lower() == main_table.lower() else Role.SIDE, place
    )


def _assign_headings(passages: list[Passage], names: Names, roles: dict[str, Role]) -> None:
    """A dataset's run-in heading over its own settings also covers the paragraphs that follow."""
    section = ""
    carried: Scope = ()
    for passage in passages:
        block, opening = passage.block, passage.sentences[0].text
        own = _run_in_scope(opening, names)
        if block.kind == "paragraph":
            new_topic = block.section != section or passage.role != roles[block.section]
            if own or new_topic or _RUN_IN.match(opening):
                states = any(s.named for sentence in passage.sentences for s in sentence.statements)
                carried = own if states and _datasets(", ".join(own), names) else ()
            section = block.section
        passage.heading = own or carried or _datasets(block.section, names)
    _assign_tasks(passages)
    _assign_subsections(passages, names)


def _assign_subsections(passages: list[Passage], names: Names) -> None:
    """Where neighbouring subsections each open with datasets of their own, each is about those."""
    prose = (each for each in passages if each.block.kind == "paragraph")
    sections = grouped(prose, lambda each: each.block.section)
    named = {
        section: _datasets(" ".join(each.block.text for each in members), names)
        for section, members in sections.items()
        if _SUBSECTION.match(section)
        and _OPENS_WITH_DATA.match(members[0].block.text)
        and (
            _datasets(members[0].block.text, names)
            or listed("datasets", "names").search(members[0].block.text)
        )
    }
    for siblings in grouped(named, lambda section: _SUBSECTION.findall(section)[0]).values():
        for section in siblings:
            others = {name for each in siblings if each != section for name in named[each]}
            if others and others.isdisjoint(named[section]):
                scope = tuple(sorted(names.datasets - others)) or (ASIDE,)
                for passage in sections[section]:
                    passage.heading = passage.heading or scope


def _assign_tasks(passages: list[Passage]) -> None:
    """Where a section has a paragraph for each of several tasks, each speaks of its own."""
    tasks: dict[str, list[tuple[Passage, str]]] = defaultdict(list)
    for passage in passages:
        heading = _RUN_IN.match(passage.sentences[0].text)
        if heading and _TASK.search(heading[1]):
            tasks[passage.block.section].append((passage, heading[1]))
    for paragraphs in tasks.values():
        for passage, task in paragraphs if len(paragraphs) > 1 else ():
            passage.heading = passage.heading or (task,)


def _datasets(text: str, names: Names) -> Scope:
    return tuple(name.text for name in names.within(text) if name.kind == "dataset")


def _run_in_scope(text: str, names: Names) -> Scope:
    """The datasets or baselines that a paragraph's opening words are a heading for."""
    text = text.lstrip("•– -")
    heading = _RUN_IN.match(text) or re.match(
        r"(.{2,60}?) (?:We|The|These|This|For|In|is an?) ", text
    )
    named = names.within(heading[1]) if heading else []
    if not named or named[0].start > 4 or any(name.kind == "own" for name in named):
        return ()
    return tuple(name.text for name in named if name.kind == named[0].kind)


def _symbols(texts: list[str]) -> dict[str, Quantity]:
    """Letters that the paper defines as one setting: "the batch size B", "B is the batch size"."""
    meanings: dict[str, list[Quantity]] = defaultdict(list)
    text = "\n".join(texts)
    for quantity in quantities():
        for name in quantity.names.finditer(text):
            before, after = (
                text[max(0, name.start() - 40) : name.start()],
                text[name.end() : name.end() + 20],
            )
            defined = re.search(
                rf"\b({SYMBOL})(?: ∈ [\[(][^\])]*[\])])? (?:is|denotes|represents) the $", before
            )
            defined = defined or re.match(
                rf" \(?({SYMBOL})(?:\)|\.(?:\n|$)| =| ∈| (?:is|to|as|for|among) )", after
            )
            if defined and defined[1] not in ("a", "s") and quantity not in meanings[defined[1]]:
                meanings[defined[1]].append(quantity)
    return {symbol: found[0] for symbol, found in meanings.items() if len(found) == 1}
