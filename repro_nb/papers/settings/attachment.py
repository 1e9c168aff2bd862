"""Which of a sentence's scopes governs which of its values."""

import re

from repro_nb.core.protocol import SPLIT_NAMES
from repro_nb.papers.settings.names import Names
from repro_nb.papers.settings.scopes import BASELINES, Phrase, Scope
from repro_nb.papers.settings.statements import Statement

_ADJOINING = re.compile(r"(?:[ -](?!and\b)[a-z-]+){0,2} \(?")
_BEFORE_SUBJECT = re.compile(
    r"(?:^\W*(?:The )?|\b[Ww]e (?:\w+ )?(?:train|tune|run|implement|evaluate)\w* (?:the |an? )?)$"
)
_VALUES_BY_SCOPE = re.compile(r"^,? and the [^;]+?\d (?:for|on) \S+,? and [^;]*\d (?:for|on) ")
"""Another setting follows, with a value for each scope."""
_EXCEPTING = re.compile(r"\b(?:except|apart from|other than)\b[^,;]*\d[^,;]*$")
"""What stands before the scope in "except 0.2 for X"."""
_NEXT_CLAUSE = re.compile(r", |\) | and (?![A-Z])")
_PROPER = (
    r"\b(?!(?:The|All|Each|Every|It|They|We|Our|Th\w+se|This|Both|Data\w*|\w+[^\Wa]s)\b)[A-Z][\w-]*"
)
_THE_REST = r"\b(?:[Aa]ll )?(?:[Tt]he |[Aa]ll )(?:others?|rest|remaining)\b"
_DATA = r"(?: (?:\w+ )?(?:data ?sets?|series|graphs?|benchmarks?|data|ones|family))?"
_LIST = rf"{_PROPER}(?:(?:, |,? and ){_PROPER})*"
_NAMED = rf"({_THE_REST}|{_LIST}){_DATA}"
_TRAINED = re.compile(
    rf"^(?P<first>{_LIST}) (?:is|are|was|were) trained \D*$"
    rf"|(?:,|,? and) (?P<later>{_LIST}) (?:for|with) (?:only )?$"
)
"""In "A and B are trained for 60 epochs, C for 10", what stands before either value."""
_DIVIDED = re.compile(
    rf"\b(?:split|divide|cut|partition)\w* (?:the |both |each )?{_NAMED}"
    rf"|{_NAMED} (?:is|are|was|were) (?:\w+ly )?(?:split|divided|cut|partitioned)\b"
    rf"|{_NAMED} (?:uses?|gets?|follows?) (?:an? |the )?(?:\w+ of )?$"
    rf"|(?:(?<=\d)|,)(?: and)? (?:the )??{_NAMED} (?:by |into |as )?$"
    rf"|(?:,|,? and|;|,? while|,? whereas) (?:the )??{_NAMED}"
    r" (?:(?:with|by|in|at|using|uses?|adopts?|follows?|ha(?:s|ve)) )"
    r"(?:an? |the )?(?:(?:\w+ )?ratio (?:of )?)?$"
)


def scope_of(
    statement: Statement,
    text: str,
    phrases: list[Phrase],
    statements: list[Statement],
    names: Names,
) -> Scope | None:
    """The scope that the sentence itself gives, if it gives one."""
    visible = [p for p in phrases if not _bracketed_apart(text, p.start, statement.start)]
    if statement.position:
        index, length = statement.position
        lists = [phrase.scope for phrase in visible if len(phrase.scope) == length]
        spelled = re.match(r" (?:for|on|in) ([^;]{3,120}?),? respectively", text[statement.end :])
        if spelled and (not lists or re.search(_THE_REST, spelled[1])):
            lists = [
                tuple(re.split(r",? and (?:the )?|, (?:the )?", spelled[1].removeprefix("the ")))
            ]
        if not lists or len(lists[-1]) != length:
            return None
        member = lists[-1][index]
        return () if re.match(_THE_REST, f"the {member}") else (member,)
    if re.match(r"(?: \w+)? otherwise", text[statement.end :]):
        return ()
    leading = [phrase for phrase in visible if phrase.leads and phrase.start < statement.start]
    attached = _attached(statement, text, phrases)
    if attached and (statement.contrasted or attached.scope or not leading):
        return attached.scope
    if leading:
        return leading[-1].scope

    divided = _divided(text[: statement.start]) if statement.name in SPLIT_NAMES else None
    if divided is not None:
        return divided
    claimed = {_attached(other, text, phrases) for other in statements if other.contrasted}
    loose = [p for p in visible if p not in claimed and _reaches(p, statement, text, names)]
    earlier = [phrase for phrase in loose if phrase.start < statement.start]
    if earlier or (loose and not statement.contrasted):
        return (earlier[-1] if earlier else loose[0]).scope
    whole = statement.name == "dataset_sizes"  # it has no place in its sentence
    return _subject(text if whole else text[: statement.start], names)


def _divided(before: str) -> Scope | None:
    """The datasets of "we split X and Y", or of "X is split", in the clause that ends here."""
    found = list(_DIVIDED.finditer(before))
    if not found or re.search(r";|\b(?:while|whereas)\b", before[found[-1].end() :]):
        return None
    named = next(filter(None, found[-1].groups()))
    return () if re.match(_THE_REST, named) else tuple(re.findall(_PROPER, named))


def _attached(statement: Statement, text: str, phrases: list[Phrase]) -> Phrase | None:
    """The phrase that directly follows a value."""
    for phrase in phrases:
        if _ADJOINING.fullmatch(text[statement.end : phrase.start]):
            return None if phrase.leads and not text.startswith(")", phrase.end) else phrase
    return None


def _reaches(phrase: Phrase, statement: Statement, text: str, names: Names) -> bool:
    """Whether a phrase elsewhere in the clause is definite enough to govern the value."""
    first, last = sorted((phrase.start, statement.start))
    if phrase.leads or ";" in text[first:last] or re.match(",? respectively", text[phrase.end :]):
        return False
    if _EXCEPTING.search(text[: phrase.start]) and _NEXT_CLAUSE.search(text[first:last]):
        return False
    if statement.end < phrase.start and _VALUES_BY_SCOPE.match(text[statement.end :]):
        return False
    if phrase.scope in ((), BASELINES) or names.within(text[phrase.start : phrase.end]):
        return True
    return phrase.end < statement.start and not phrase.scope[0].islower()


def _bracketed_apart(text: str, phrase: int, value: int) -> bool:
    """Whether the phrase stands in brackets that the value is outside of."""
    spans = (range(*brackets.span()) for brackets in re.finditer(r"\([^()]*\)", text))
    return any(phrase in span and value not in span for span in spans)


def _subject(text: str, names: Names) -> Scope | None:
    """The variant, baseline or dataset that a clause is about: "X is trained", "X's set needs"."""
    mentioned = names.within(text)
    if (
        len(mentioned) == 1
        and mentioned[0].start == 0
        and re.search(r"[/+-]\w+$", mentioned[0].text)
    ):
        return (mentioned[0].text,)
    ours = any(name.kind == "own" for name in mentioned)
    for name in mentioned:
        if name.kind == "baseline" and not ours and _BEFORE_SUBJECT.search(text[: name.start]):
            return tuple(dict.fromkeys(n.text for n in mentioned if n.kind == "baseline"))
    datasets = [name for name in mentioned if name.kind == "dataset"]
    if trained := _TRAINED.search(text):
        subjects = names.within(trained["first"] or trained["later"])
        if subjects and all(name.kind == "dataset" for name in subjects):
            return tuple(name.text for name in subjects)
    if len({name.text for name in datasets}) == 1 and re.match(
        r"'s |(?: \([^()]*\))? (?:has|is|needs|requires)\b", text[datasets[0].end :]
    ):
        return (datasets[0].text,)
    return None
