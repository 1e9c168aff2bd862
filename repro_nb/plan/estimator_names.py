"""Reading a library's names for a method's parameters, such as `alpha = 30` beside "ridge"."""

import re
from collections.abc import Collection, Iterator, Mapping
from typing import Any

from repro_nb.core import places
from repro_nb.core.paper import Claim, Paper, Setting, Value
from repro_nb.core.setup import Point, key
from repro_nb.graph.catalogue import Catalogue, remembered
from repro_nb.graph.names import split_label
from repro_nb.papers.settings.numbers import NUMBER, parse_number, respell
from repro_nb.papers.text import sentences
from repro_nb.plan.claim_sentences import document_for, own_sentences
from repro_nb.plan.scope import Fit, Ranked, place
from repro_nb.plan.stated import Stated
from repro_nb.plan.subject import Subject

_VALUE = (
    r"(?: = | (?:is |was )?set to | of | is | was )['\"‘“]?"
    r"(?P<value>(?:\d+(?:\.\d+)?|\.\d+)(?:e[-+]?\d{1,2})?|[a-z]+)(?!\w|\.\d)['\"”]?"
)
_COUNT = (
    r"(?P<value>\d+|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve)(?![\w%]|\.\d)"
)
_GOES_ON = re.compile(r"(?:,|,? and|,? or| to)? ?[-/×*^]? ?\.?\d(?!\d*-fold)| ?[%/×*^°]")
"""A list, a range or a formula."""
_JOINT = re.compile(r"(?:,|,? and) ")
_AMOUNT = re.compile(rf"(?i)(?<![\w.])(?<!seed )(?<!seed of )(?P<value>(?>{NUMBER}))(?!-fold)")
_NO_PARAMETER = re.compile(
    r"(?i)\b(?:tables?|fig(?:ure)?s?\.?|section|eq(?:uation|\.)|version|scikit-learn|sklearn|python"
    r"|random[_ ]state(?: =| of)?|seed =) \d[\d.]*|\b(?:in|since) (?:19|20)\d\d\b(?! [a-z]+s\b)"
    r"|\bone\b(?! (?:hidden|layer|neighbo|tree))"
    r"|\bof the (?:two|three|four|five)\b(?! (?:[cn]\w+est|most))"
    r"|\b\w+ (?:\w+ )?(?:models|methods|classifiers|regressors|algorithms|baselines|folds)\b"
)
_COUNTED = re.compile(r"\d+ ([a-z]{3,}s)\b")
_FOR = re.compile(r"\)? (?:for|in) (?:the )?")
_SHARED = re.compile(r"(?i)\b(?:both|all|either|each(?! leaf))\b")
_FOR_BOTH = re.compile(r"(?i)\)?,? (?:(?:for|in) (?:both|all|either|each)|each)\b")
_TRIED = re.compile(r"(?i)\b(?:tried|also|instead|respectively|not|var(?:y|ied))\b")


def read(
    catalogue: Catalogue,
    paper: Paper,
    claim: Claim,
    subject: Subject,
    needed: Collection[str],
    stated: Stated,
) -> Ranked:
    """A parameter with several values is not read, so that its sentences stay open."""
    document = document_for(catalogue, paper)
    if not (document and subject.technique and subject.technique["fits_itself"]):
        return []
    ours = str(subject.technique["technique"]).rpartition(":")[2]
    lexicon = places.lexicon_file("estimators")
    entries = [e for e in lexicon["parameters"] if ours in e.get("of", [ours])]
    entries = [each for each in entries if each["name"] in needed]
    whole = " ".join(block.text for block in document.blocks)
    if re.search(lexicon["other_libraries"], whole, re.I):
        entries = [e for e in entries if e["name"] != "penalty" and not e.get("loose")]
    scope = {each.text for each in own_sentences(catalogue, paper, claim)} if entries else set()
    methods = _methods(catalogue, paper, subject)
    found: list[tuple[Setting, bool]] = []
    for block in document.blocks:
        for quote in (each for each in sentences(block.text) if each in scope):
            for entry, value in _values(respell(quote), block.text, entries, methods):
                where = {"quote": quote, "section": block.section, "page": block.page}
                setting = Setting.model_validate({"name": entry["name"], "value": value, **where})
                found.append((setting, entry.get("loose", False)))
    found = [(s, loose) for s, loose in found if _is_alone(s, [each for each, _ in found])]
    if not re.search(lexicon["same_library"], whole, re.I):
        stated.doubts += {s.name: _doubt(s) for s, loose in found if loose}.values()
    return [(Fit.TABLE, setting) for setting, _ in found]


def _is_alone(setting: Setting, among: list[Setting]) -> bool:
    return all(each.value == setting.value for each in among if each.name == setting.name)


def _doubt(setting: Setting) -> Point:
    problem = (
        f"λ is taken on scikit-learn's scale, as {setting.name} = {setting.value}"
        f" ({place(setting)}). Other libraries weigh it against another loss."
    )
    return Point(id=key(problem), problem=problem, decision=setting.name)


class _Methods:
    """The methods that a text names, each with whether it is the claim's."""

    def __init__(self, labels: dict[str, bool]) -> None:
        ordered = sorted(filter(None, labels), key=len, reverse=True)
        self._ours = [labels[each] for each in ordered]
        spelt = ("[- ]?".join(map(re.escape, re.split("[- ]", each))) for each in ordered)
        groups = (f"({each})" if len(each) < 3 else f"((?i:{each}))" for each in spelt)
        self._pattern = re.compile(rf"(?<!\w)(?:{'|'.join(groups)})s?(?!\w)")

    def within(self, text: str) -> dict[int, bool]:
        found = self._pattern.finditer(text)
        return {each.start(): self._ours[(each.lastindex or 1) - 1] for each in found}


@remembered
def _results(catalogue: Catalogue, paper: Paper) -> frozenset[float]:
    return frozenset(each.value for each in paper.claims)


@remembered
def _methods(catalogue: Catalogue, paper: Paper, subject: Subject) -> _Methods:
    labels = {str(row["label"]) for row in catalogue.techniques if row["task"] == subject.task}
    labels |= {split_label(claim.method)[0] for claim in paper.claims}
    ours = subject.technique and subject.technique["technique"]
    rows = {each: catalogue.technique(each, subject.task) for each in labels}
    return _Methods({each: bool(row and row["technique"] == ours) for each, row in rows.items()})


def _values(
    text: str, paragraph: str, entries: list[dict[str, Any]], methods: _Methods
) -> Iterator[tuple[dict[str, Any], Value]]:
    if _TRIED.search(text):
        return
    found = [(entry, match) for entry in entries for match in _matches(entry, text)]
    for entry, match in found:
        others = {each.start("value") for other, each in found if other is not entry}
        if _is_list(match, others) or not _is_ours(match, paragraph, methods):
            continue
        word = match["value"].lower()
        if word in entry.get("words", ()):
            yield entry, entry["words"][word]
        elif re.fullmatch(NUMBER, word) and (number := parse_number(word)):
            number = 1 / number if entry.get("inverse") else number
            yield entry, number if number % 1 else int(number)


def _is_list(match: re.Match[str], others: Collection[int]) -> bool:
    """Not if the next number is one of `others`, or counts something else: "9 trees and 4 rows"."""
    text, unit = match.string, match.string[match.end("value") : match.end()].split()[-1:]
    if joint := _JOINT.match(text, match.end()):
        counted = _COUNTED.match(text, joint.end())
        if joint.end() in others or (unit and counted and counted[1] not in unit):
            return False
    return bool(_GOES_ON.match(text, match.end()))


def _matches(entry: dict[str, Any], text: str) -> Iterator[re.Match[str]]:
    if not ("unless" in entry and re.search(entry["unless"], text, re.I)):
        yield from re.finditer(rf"(?<![\w°/-])`?(?:{entry['names']})`?{_VALUE}", text, re.I)
        yield from _phrased(entry, text)


def _phrased(entry: dict[str, Any], text: str) -> Iterator[re.Match[str]]:
    for phrase in entry.get("phrases", ()):
        yield from re.finditer(phrase.replace("{n}", _COUNT), text, re.I)


def sets_more(
    catalogue: Catalogue, paper: Paper, subject: Subject, sentence: str, read: Collection[str]
) -> bool:
    """Whether it sets more for this method than the parameters that were read from it."""
    lexicon, text = places.lexicon_file("estimators"), respell(sentence)
    entries, methods = lexicon["parameters"], _methods(catalogue, paper, subject)
    found = [(entry, match) for entry in entries for match in _matches(entry, text)]
    theirs = {match.start("value"): match for _, match in found if _is_a_rivals(match, methods)}
    options = (e["options"] for e, _ in found if e["name"] in read and "options" in e)
    if any(re.search(each, text, re.I) for each in options):
        return True
    if not is_in_words(sentence):
        return text.count("=") - sum("=" in each[0] for each in theirs.values()) > len(read)
    amounts = [each for each in _AMOUNT.finditer(text) if each.start() not in theirs]
    return len(amounts) + len(re.findall(lexicon["other_options"], text, re.I)) > len(read)


def with_other_numbers(
    catalogue: Catalogue, paper: Paper, subject: Subject, taken: Mapping[str, Collection[Value]]
) -> Iterator[str]:
    """The sentences that name this method, and give it a number besides those taken from them."""
    if not (subject.technique and subject.technique["fits_itself"]):
        return
    methods = _methods(catalogue, paper, subject)
    for sentence, values in taken.items():
        text = respell(sentence)
        if True not in (named := methods.within(text)).values():
            continue
        others = {at for each in _NO_PARAMETER.finditer(text) for at in range(*each.span())}
        for amount in _AMOUNT.finditer(text):
            if amount.start() in others or amount.start() in named:
                continue
            number = parse_number(amount[0])
            # A share may have been taken as the rest, and a penalty as its inverse.
            forms = {number, round(1 - number, 12), number and 1 / number}
            is_new = forms.isdisjoint(values) and forms.isdisjoint(_results(catalogue, paper))
            if is_new and _is_ours(amount, "", methods):
                yield sentence
                break


def is_in_words(sentence: str) -> bool:
    """Whether it gives a parameter or an option otherwise than as `name = value`."""
    entries, text = places.lexicon_file("estimators")["parameters"], respell(sentence)
    return any(
        "=" not in match[0] if "phrases" in entry else re.search(entry["options"], text, re.I)
        for entry in entries
        if "phrases" in entry or "options" in entry
        for match in _matches(entry, text)
    )


def _is_a_rivals(match: re.Match[str], methods: _Methods) -> bool:
    """Its sentence gives it to another method, and not to both."""
    named, start = methods.within(match.string), match.start("value")
    last = max((at for at in named if at < start), default=0)
    shared = _SHARED.search(match.string, last, start) or _FOR_BOTH.match(match.string, match.end())
    return False in named.values() and not shared and not _is_ours(match, "", methods)


def without_repeats(ranked: Ranked, read: Ranked) -> Ranked:
    """An "L2 penalty" that gave the method's own parameter is no weight decay besides."""
    quotes = {each.quote for _, each in read if each.name in ("penalty", "cost")}
    return [(r, s) for r, s in ranked if not (s.name == "weight_decay" and s.quote in quotes)]


def _is_ours(match: re.Match[str], paragraph: str, methods: _Methods) -> bool:
    """By "for" and a method; else by the last one before it; else by its sentence or paragraph."""
    named = methods.within(match.string)
    if (joint := _FOR.match(match.string, match.end())) and joint.end() in named:
        return named[joint.end()]
    if before := [ours for at, ours in named.items() if at < match.start("value")]:
        return before[-1]
    return {*(named or methods.within(paragraph)).values()} == {True}
