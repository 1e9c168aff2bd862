"""The datasets that a statement is about, where no phrase such as "for X" says so."""

import re

from repro_nb.papers.settings.passages import Passage, Sentence
from repro_nb.papers.settings.scopes import Scope, Scopes

_DATA = r"(?:data ?sets?|graphs?|series|benchmarks?|networks?|corpus|corpora)"
_ALL = re.compile(
    rf"\b(?:all|each|every|other|remaining) (?:\w+ ){{0,3}}(?:{_DATA}|experiments?)\b"
    r"|\b(?:others|the rest of the data ?sets|otherwise|throughout|by default)\b",
    re.I,
)
_COMPARED = re.compile(r"\b(?:as|like|unlike|than|following|except|including|e\.g)\b", re.I)
_CLAUSE = re.compile(r"; |,? (?:while|whereas) |(?<=[a-z\d%]), and (?=\S+ (?:has|have|is|are) )")
_HAVING = re.compile(
    rf"(?: {_DATA})?(?: ?[(\[][^()]*[)\]])?,? (?:which )?(?:\w+ )?"
    r"(?:ha(?:s|ve)|comes?|provides?|uses?|follows?|is|are|was|were)\b"
)
_GROUP = re.compile(rf"(?:The|All(?: the)?|Both) ([a-z-]+) {_DATA} (?:are|were|have|come|use)\b")
_MADE_UP = re.compile(rf"\b(?:synthetic|artificial|simulated|toy) (?:\w+ )?(?:{_DATA}|data)\b")
THIS_DATASET = re.compile(r"\b[Tt]his (?:\w+ )?(?:data ?set|graph|corpus)\b")
_IT = re.compile(
    rf"{THIS_DATASET.pattern}|^Its?\b(?! (?:is|was) \w+ (?:to|that)\b)"
    r"|\b(?:split|divide|partition)\w* it\b"
)
_LISTED = re.compile(r"(?:[A-Z][\w-]*(?:, |,? and ))*$")


def points_to_its_data(text: str) -> bool:
    """Whether a sentence says which datasets it is about, though not by their names."""
    return bool(_IT.search(text) or _GROUP.match(text))


def topic_of(
    start: int, sentence: Sentence, passage: Passage, passages: list[Passage], scopes: Scopes
) -> Scope:
    """For the statement at `start`: its clause's subject, or what its paragraph last named."""
    clause = _CLAUSE.split(sentence.text[:start])[-1]
    if (group := _GROUP.match(clause)) and (members := scopes.members(f"{group[1]} datasets")):
        return members
    if _ALL.search(sentence.text):
        return ()
    named = [each for each in scopes.names.within(clause) if each.kind == "dataset"]
    if named:
        is_subject = _HAVING.match(clause, named[-1].end) and not _COMPARED.search(clause)
        listed = _LISTED.findall(clause[: named[0].start])[0]  # names that the tables lack
        others = re.findall(r"[A-Z][\w-]*", listed)
        return (*others, *datasets_in(clause, scopes)) if is_subject else ()
    index = next(n for n, each in enumerate(passage.sentences) if each is sentence)
    earlier = [each.text for each in passage.sentences[:index]]
    if any(map(_ALL.search, earlier)) and not _IT.search(sentence.text):
        return ()
    for text in reversed([*earlier, clause]):
        if found := datasets_in(text, scopes):
            if _IT.search(sentence.text):
                return () if _ALL.search(text) else found
            return _of_paragraph(passage, passages, scopes)
        if (made_up := _MADE_UP.search(text)) and len(scopes.names.datasets) > 1:
            return () if "real" in text else (made_up[0],)
    return ()


def datasets_in(text: str, scopes: Scopes) -> Scope:
    return tuple(dict.fromkeys(n.text for n in scopes.names.within(text) if n.kind == "dataset"))


def _of_paragraph(passage: Passage, passages: list[Passage], scopes: Scopes) -> Scope:
    """Its datasets, if it opens with them and its section has a paragraph on others alone."""
    own = datasets_in(passage.block.text, scopes)
    openings = (
        datasets_in(each.sentences[0].text, scopes)
        for each in passages
        if each.block.kind == "paragraph" and each.block.section == passage.block.section
    )
    apart = any(other and set(other).isdisjoint(own) for other in openings)
    return own if apart and datasets_in(passage.sentences[0].text, scopes) else ()
