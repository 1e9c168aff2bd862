"""The wordings with which a text calls something a dataset."""

import re

from repro_nb.papers.claims import words
from repro_nb.papers.claims.labels import is_metric
from repro_nb.papers.claims.lexicon import Names, distinct, listed
from repro_nb.papers.claims.naming import named_in
from repro_nb.papers.document import Document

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
    rf"\b(?:on|(?:[Tt]ransfer|[Aa]dapt|[Gg]enerali[sz])\w*(?: from \S+)? to) (?:the )?"
    rf"({_NAME}|\d+[A-Z][A-Za-z]{{2,}}|[a-z]{{3,}}\d+\b)"
)
_DESCRIBED = re.compile(
    r"\b(?:on|for|in(?= the)) (?:the |an? |our )?"
    r"(?!each|this|that|same|test|valid|train|full|whole|the )"
    r"([a-z-]{4,}(?: (?!test|valid|train|dev)[a-z-]{4,})?) (?:data ?set|data|corpus)\b"
)
_NOT_A_NAME = re.compile(r"(?:The|This|Our|Each|An?|In|On|For|Table|Figure|Section|Appendix)\b")
_JOINT = (
    r"(?:,? and |, | & | / | ?[+∪] ?| plus | as well as "
    r"| (?:combined|together|merged|pooled|mixed|along|joined|concatenated) with )(?:the |on )?"
)
_HEAD = re.compile(r"^(?: [A-Z\d]\w*)*(?: [a-z]+)?")
_RELEASE = r"(?:version|variant|release|edition|subset)"
_LEARNT_FROM = re.compile(
    r"[- ](?:pre-?train|backbone|weights|features|init|teacher|checkpoint|models)"
)
_UNEXPLAINED = re.compile(
    r"(?:^(?=\S+(?:[.:,]| [–—-] | (?:[Tt]est|[Rr]esults|scores|accuracy|errors?|leaderboard)))"
    r"|(?<=[a-z] )(?<!with )(?<!without )(?<!and )(?<!by )(?<!than )"
    r"(?<!written in )(?<!coded in )(?<!or (?<!for ))"
    rf"|\((?=\S+\)))({_NAME})"
)
_TIMED = re.compile(
    r"\b(?:speeds?|times?|timed|timings?|latency|throughput|fps|memory|runtimes?|energy)"
    r"\b(?![- ]series)"
    r"[^.;,]{0,25}\b(?:timed|measured|taken|tested|recorded|computed|benchmarked|clocked)\b[^.;]*"
    r"|\b(?:deployed|executed|served|implemented|compiled|profiled|hosted) on [^.;,]*"
    r"|(?<=[.;,(]) ?(?:inference|latency|speed|throughput|timings?)\b[^.;,]*",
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
        and not words.HARDWARE.search("".join([name, *_HEAD.findall(caption[match.end() :])]))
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


def tested_on(text: str, known: list[str], caption: str) -> list[str]:
    """The datasets of a text. In a caption, an unlisted test set goes before a training set."""
    if text not in caption:
        return known
    placed = in_caption(text) if known or text == caption else []
    placed = [name for name in placed if not (known and name.islower())]
    tested = ([x for x in names if not is_source(x, text)] for names in (known, placed))
    return next(filter(None, tested), known or placed)


def is_source(name: str, text: str) -> bool:
    """Whether a text names a dataset only as what a model learnt from."""
    trained = {match.end() for match in words.TRAINED_ON.finditer(text)}
    return all(
        start in trained
        or _LEARNT_FROM.match(text, end)
        or (text.endswith("from ", 0, start) and text.startswith(" to ", end))
        for start, end in Names([name]).spans(text)
    )


def unexplained(caption: str, document: Document, *, anywhere: bool) -> str:
    """The one proper name of a caption that is no method, metric or device.

    It must open the caption. With `anywhere`, it may also lie within a sentence or in brackets.
    """
    caption = _TIMED.sub("", caption)
    cells = " ; ".join(cell.text for table in document.tables for cell in table.cells)
    proposed = " ; ".join(name for name, _ in named_in(document.abstract))
    taken = f"{document.title} ; {proposed} ; {cells}"
    prose = " ".join(block.text for block in document.blocks if block.kind == "paragraph")
    found = []
    for match in _UNEXPLAINED.finditer(caption):
        name, leads = match[1], not match.start(1)
        # A capital alone proves nothing at the start, or in a caption in title case.
        odd = re.search(r".[A-Z\d]", name) or re.search(rf"[a-z] {re.escape(name)}\b", prose)
        proper = odd or not (leads or re.search(r" [A-Z][a-z]+ ", caption))
        other = is_metric(name) or words.PROTOCOL.search(name) or words.COST.search(name)
        other = other or listed("methods", "names").search(name) or Names([name]).search(taken)
        other = other or re.match(r",? (?:and|or|vs|versus)\b", caption[match.end() :])
        if (leads or anywhere) and proper and _may_be_dataset(name) and not other:
            found.append(name)
    return found[0] if len(distinct(found)) == 1 else ""


def with_size(name: str, caption: str, sentences: list[str]) -> str:
    """`Set-1M` for `Set`, if the caption or every sentence about it gives that one size."""
    bare, size = re.escape(name), r"(\d+[kKM])\b"
    sized = re.compile(
        rf"{bare}(?:[- ]| \(|'s |’s ){size}|\b{size}[- ](?:\w+ )?(?:{_RELEASE} of (?:the )?{bare})"
    )
    about = [x for x in sentences if name in x and not words.PRETRAINING.search(x)]
    for texts in ([caption], about):
        sizes = [{"".join(groups) for groups in sized.findall(text)} for text in texts]
        if all(sizes) and len(every := set().union(*sizes)) == 1 and name[-1].isalpha():
            return f"{name}-{every.pop()}"
    return name


def listed_with(name: str, caption: str) -> str:
    """The whole of `A, B and C`, where a caption has the dataset in such a list."""
    averaged = re.search(r"(?i)averag|\bmean\b|\bover\b|\bacross\b", caption)
    for match in re.finditer(rf"(?:{_NAME})(?:{_JOINT}{_NAME})+", caption):
        members = re.split(_JOINT, match[0])
        if (
            name in members
            and (averaged or re.search(r" [a-z]|[&/∪]|\+ ?[A-Z]", match[0]))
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
