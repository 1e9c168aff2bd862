"""The wordings with which a text calls something a dataset."""

import re

from repro_nb.papers.claims import words
from repro_nb.papers.claims.lexicon import listed

_NAME = r"[A-Z][\w+]*(?:[-/.][A-Za-z\d]+)*(?: (?:[A-Z][\w-]*|\d{2,4}[kKM]?\b|\d[kKM]\b))?"
_KIND = r"(?i:data ?set|corpus|benchmark|test ?bed|test suite|database)"
_MODIFIERS = r"(?:(?!(?:for|on|of|to|with|that|which|and|in|from|by|via|the|using) )[\w-]+,? ){0,5}"
_CALLED = re.compile(
    rf"(?<=[a-z,] )({_NAME})(?: \[[\d, ]+\])? "
    r"(?:data ?set|corpus|benchmark|(?:test|dev|validation) set)\b"
)
_PRESENTED = re.compile(
    rf"\b{_KIND}(?: (?:of|for) (?:[\w-]+ ){{0,4}}?[\w-]+)?"
    rf"(?:,? (?:(?:which|that) we )?(?:named?|called|call|dubbed|termed)|[,:](?= \S+[,.]))"
    rf" ({_NAME})"
    rf"|\b{_KIND} \(([A-Z][\w-]*[A-Z\d][\w-]*)\)"
    rf"|(?:^|(?<=[a-z] ))({_NAME})\)?[,:] (?i:an?|the first) {_MODIFIERS}{_KIND}\b(?! [a-z]+ion\b)"
)
_CAPTIONED = re.compile(
    rf"({_NAME}) (?:data(?: ?sets?)?|series|corpus|collection|benchmark|split|test-dev"
    rf"|(?:val|validation|test|dev) (?:sets?|results|split|data))\b"
    rf"|\b(?:data ?set|corpus):? ({_NAME})"
)
_AFTER_ON = re.compile(
    r"(?<!based )(?<!built )(?<!depending )(?<!Based )"
    rf"\bon (?:the )?({_NAME}|\d+[A-Z][A-Za-z]{{2,}}|[a-z]{{3,}}\d+\b)"
)
_DESCRIBED = re.compile(
    r"\b(?:on|for|in(?= the)) (?:the |an? |our )?"
    r"(?!each|this|that|same|test|valid|train|full|whole|the )"
    r"([a-z-]{4,}(?: (?!test|valid|train|dev)[a-z-]{4,})?) (?:data ?set|data|corpus)\b"
)
_NOT_A_NAME = re.compile(r"(?:The|This|Our|Each|An?|In|On|For|Table|Figure|Section|Appendix)\b")
_JOINT = r"(?:,? and |, | & | / | ?\+ ?)(?:the |on )?"
_TIMED = re.compile(
    r"\b(?:speeds?|times?|timed|timings?|latency|throughput|fps|memory|runtimes?)\b(?![- ]series)"
    r"[^.;,]{0,25}\b(?:timed|measured|taken|tested|recorded|computed|benchmarked|clocked)\b[^.;]*",
    re.I,
)


def called_datasets(text: str) -> set[str]:
    """The names before `dataset`, `corpus` or `test set`."""
    return set(filter(_may_be_dataset, _CALLED.findall(text)))


def presented_datasets(*texts: str) -> set[str]:
    """The names that a paper gives to data: `a corpus called X`, `X, a new benchmark`."""
    found = ("".join(groups) for text in texts for groups in _PRESENTED.findall(text))
    return set(filter(_may_be_dataset, found))


def in_caption(caption: str) -> list[str]:
    """Names that only their place in a caption shows to be datasets."""
    caption = _TIMED.sub("", caption)
    after_on = [
        name
        for match in _AFTER_ON.finditer(caption)
        for name in [match[1]]
        if not listed("methods", "names").search(name)
        and not words.HARDWARE.search(" ".join([name, *caption[match.end() :].split()[:1]]))
    ]
    named = [
        name
        for match in _CAPTIONED.finditer(caption)
        for name in [match[1] or match[2]]
        # The first word of a sentence has a capital anyway.
        if re.search(r".[A-Z\d]", name) or re.search(r"[a-z,:] $", caption[: match.start()])
        if _may_be_dataset(name)
    ]
    return after_on or named or _DESCRIBED.findall(caption)


def listed_with(name: str, caption: str) -> str:
    """The whole of `A, B and C`, where a caption has the dataset in such a list."""
    averaged = re.search(r"(?i)averag|\bmean\b|\bover\b|\bacross\b", caption)
    for match in re.finditer(rf"(?:{_NAME})(?:{_JOINT}{_NAME})+", caption):
        members = re.split(_JOINT, match[0])
        if (
            name in members
            and (averaged or re.search("and|&|/", match[0]))
            and all(map(_may_be_dataset, members))
        ):
            return match[0]
    return ""


def _may_be_dataset(name: str) -> bool:
    others = (listed("methods", "names"), listed("metrics", "names"))
    if _NOT_A_NAME.match(name) or words.HARDWARE.search(name) or words.SPLIT.fullmatch(name):
        return False
    long = len(name) > 2 or name[-1].isdigit()
    return long and not any(names.covers(name) for names in others)
