"""A value that stands some words after its name: "the rate is deliberately small — 0.004"."""

import re

from repro_nb.papers.settings.numbers import NUMBER

_NEXT_NUMBER = re.compile(
    r"(?P<gap>[^\d;=]{0,90}?)"
    r"(?:[—:(,] ?|(?<= )-+ |\b(?:is|was|be|being|namely|use[sd]?|chose|choose|pick|take"
    r"|(?:set|fix\w*|kept|keep|held|hold|equal|starts?|defaults?|value|amounts?)(?: \w+)? "
    r"(?:to|at|of)"
    r"|(?<=, )at|equals?|(?:settled?|decided?) on|(?:go|went) with|opt\w* for|adopt\w*|select\w*) )"
    r"(?:(?:just|only|exactly|here|an? [a-z]+|i\.e\.|viz\.),? )?"
    rf"(?!one\b|single\b)(?P<n>{NUMBER})"
    r"(?= ?[—),;]|\.?$| -+ | (?:for|on|in|and|throughout|here|to be|everywhere|tokens|units"
    r"|examples|samples)\b)",
    re.I,
)
_CHANGES = re.compile(
    r"\b(?:decay|divid|multipl|reduc|decreas|increas|drop|lower|anneal|halv|warm|factor|scal|grow"
    r"|shrink|fall|ris|from|between|until|if|when|after|every|epoch|step|table|figure|section"
    r"|eq|appendix|accura|error|loss|score|yield|give|reach|achiev|result|lead|seed|ratio|power"
    r"|up\b|search|var[yi]|rang|differ|e\.g|such as|most|least)",
    re.I,
)
_OTHER_SUBJECT = re.compile(
    r"\b(?:and|with|while|but|whose|where)\b(?! (?:it|is|was|we (?:\w+ ){1,2}it|set|fixed|kept)\b)"
    r"|\b(?:an?|the|its|their) (?!(?:\w+ )?(?:value|default|choice)\b)(?:[\w-]+ ){1,3}$",
    re.I,
)


def distant_value(name: re.Match[str], others: list[re.Match[str]]) -> re.Match[str] | None:
    """The next number, as the group `n`, unless it belongs to something else or to a change."""
    found = _NEXT_NUMBER.match(name.string, name.end())
    if not found or any(name.end() <= each.start() < found.end() for each in others):
        return None
    gap = found["gap"]
    # In "the rate, as in the original recipe, is 0.1" the insertion has no say.
    outer = re.sub(r"^(?:, [^,]+,| \([^()]+\)| ?—[^—]+—)(?= ?\w| $)", "", gap)
    return None if _CHANGES.search(outer) or _OTHER_SUBJECT.search(outer) else found
