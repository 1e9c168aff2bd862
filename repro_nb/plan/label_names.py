"""What a paper's text says of a table's label: which column it is, and in which unit."""

import re
from collections.abc import Callable, Collection, Iterator

from repro_nb.core.paper import Paper
from repro_nb.core.plan import Plan, Target
from repro_nb.graph.catalogue import Catalogue
from repro_nb.graph.store import Row
from repro_nb.papers.settings.worded import DENIAL
from repro_nb.papers.setup.scope import Sentence
from repro_nb.papers.text import plain
from repro_nb.plan.claim_sentences import document_for

_ROLE = (
    r"(?:(?:target|label|response|outcome|dependent)(?: variable| column| label)?"
    r"|(?:variable|column|class|value|quantity)(?= (?:that )?(?:we|to be|to|being) predict))"
    r"(?: (?:that )?(?:we|to be|to|being) (?:(?:want|aim|try) to )?predict(?:ed)?| of interest)?"
)
_CUE = re.compile(
    rf"(?i)\b(?:{_ROLE}(?: is| was|:)|(?:we|to|models?|classifiers?|that|which) predict(?:s|ed)?"
    rf"|as (?:the|our) {_ROLE},? we (?:used?|take|took))"
    r" (?:(?:given|stored|recorded) (?:in|by) )?(?:the )?(?:binary )?"
    r"(?:(?:column|variable|field) (?:named |called )?)?"
)
_END = re.compile(
    r"(?i)(?: (?:column|variable|field))?(?:\.?$|[;:] |, (?:an?|the|which|using|with|either) | \("
    r"| (?:with|from|using|by|of|for|in|on|given|based|as) |,? and (?:for|to) )"
)
_NAME_FIRST = re.compile(
    r"(?i)(?:we (?:used?|take|took|treat(?:ed)?) )?(?:the )?(?:column |variable )?"
    r"(?P<name>.+?)(?: column| variable)?(?: \([^()]*\))??"
    rf" (?:is|was|as|serve[sd] as|(?:is|was) used as) (?:the|our) (?:prediction |class )?{_ROLE}"
    r"(?:\.?$|[;:,] | \()"
)
_TASK = r"(?:detect|predict)(?:ing|ion of)|diagnos(?:ing|is of)|identifying|estimating"
_CAPTION_CUE = re.compile(
    rf"(?i)\b(?:{_TASK}|to (?:detect|diagnose|identify|estimate)|screening for) (?:the )?"
)
_CAPTION_NAME = re.compile(
    r"(?i)(?:^|\b(?:for|of|in|on) )(?=(?P<name>.+?) (?:detection|prediction|diagnosis)\b)"
)
"""These hold in the caption of the results alone. Elsewhere an assay may detect a feature."""
_UNIT = re.compile(r"[(\[]([^()\[\]]+)[)\]]\s*$")
_WORD = re.compile(r"[^\W_]+")
_NAMING = re.compile(
    r"the|an?|our|we|is|was|are|be|being|to|that|which|it|its|as|of|in|by|or|and|either|with|from"
    r"|has|takes?|took|used?|treat(?:ed)?|serve[sd]|want|aim|try|goal|task|named|called|given"
    r"|stored|recorded|predict(?:s|ed|ion)?|target|response|outcome|dependent|interest|quantity"
    r"|(?:label|variable|column|field|value|model|classifier)s?|class(?:es)?|other|remaining"
)


def predicted(
    sentences: Collection[Sentence], table: str, headers: Collection[str]
) -> tuple[str, Sentence] | None:
    """The one header that the text names as what is predicted, or else the table's caption."""
    caption = [each for each in sentences if each.section == table]
    for among, named in ((sentences, _named), (caption, _named_in_a_caption)):
        found = {name: each for each in among for name in _headers(each.text, named, headers)}
        if found:
            return found.popitem() if len(found) == 1 else None
    return None


def _headers(
    text: str, named: Callable[[str], Iterator[set[str]]], headers: Collection[str]
) -> Iterator[str]:
    """A header's unit may be left out."""
    for names in named(text):
        whole = [each for each in headers if plain(each) in names]
        yield from whole or (each for each in headers if plain(_UNIT.sub("", each)) in names)


def _named(text: str) -> Iterator[set[str]]:
    """For each mention of what is predicted, the plain names that it may give."""
    yield from _after(_CUE, text)
    if first := _NAME_FIRST.match(text):
        yield {plain(first["name"])} - {""}


def _named_in_a_caption(text: str) -> Iterator[set[str]]:
    yield from _after(_CAPTION_CUE, text)
    yield from ({plain(each["name"])} - {""} for each in _CAPTION_NAME.finditer(text))


def _after(cues: re.Pattern[str], text: str) -> Iterator[set[str]]:
    for cue in cues.finditer(text):
        if not DENIAL.search(text[: cue.start()]):
            rest = text[cue.end() :]
            ends = (at for at in range(1, len(rest) + 1) if _END.match(rest, at))
            yield {plain(rest[:at]) for at in ends} - {""}


def only_names(text: str, label: str, classes: Collection[str]) -> bool:
    """Whether a sentence only says that this column, with all these classes, is predicted."""
    if not (label and any(_headers(text, _named, [label]))):
        return False
    words = {*_WORD.findall(text.casefold())} - {*_WORD.findall(label.casefold())}
    values = {word for each in classes for word in _WORD.findall(each.casefold())}
    if words & values and not values <= {*_WORD.findall(text.casefold())}:
        return False
    two = {"binary", "two"} if len(classes) == 2 else set()
    return all(map(_NAMING.fullmatch, words - values - two))


def for_its_classes(plan: Plan, target: Target, metric: Row) -> Target:
    """With two classes, how several are averaged does not arise."""
    columns, assumes = plan.dataset.columns, metric.get("assumes_of_two")
    if assumes is None or not columns or len(columns.classes) != 2:
        return target
    return target.model_copy(update={"assumes": assumes})


def in_its_unit(catalogue: Catalogue, paper: Paper, plan: Plan, target: Target) -> Target:
    """Nothing is assumed where the paper's table gives the metric in the unit of our label."""
    label, claim = plan.parameters.get("label_column"), target.claim
    unit = _UNIT.search(str(label.default)) if label and target.assumes else None
    if not (unit and (document := document_for(catalogue, paper))):
        return target
    cells = (c.text for t in document.tables if t.label == claim.table for c in t.cells)
    metric = plain(_UNIT.sub("", claim.metric))
    theirs = {
        found[1].strip()
        for text in cells
        if (found := _UNIT.search(text)) and plain(text[: found.start()]) == metric
    }
    return target.model_copy(update={"assumes": ""}) if theirs == {unit[1].strip()} else target
