"""Take the label of a row or a column apart: its name, qualifiers, citations and marks."""

import re
from dataclasses import dataclass
from functools import lru_cache

from repro_nb.papers.claims.lexicon import listed
from repro_nb.papers.claims.marks import SIGNS, with_carets
from repro_nb.papers.claims.multipliers import without_multiplier
from repro_nb.papers.claims.words import AVERAGE, METRIC_KINDS, OWN

_YEAR = r"(?:19|20)\d\d[a-z]?"
_CITATION = re.compile(
    r"(?<!=) ?(?<!= )\[[\d,;–\s-]*\]| ?\[[^\[\]]*(?:[A-Za-z+]\d\d[a-z]?|et al|\d{4})[^\[\]]*\]"
    rf"| ?\((?:[^()]*[A-Za-z.,] ?)?\(?{_YEAR}\)?(?:[;,][^()]*)?\)| ?\([^()]*et al[^()]*\)?"
)
_AUTHORS = re.compile(rf",? [A-Z][\w-]+ et al\.?,?(?: {_YEAR})?$")
_BULLET = r"(?![△▲✗✘✕∆])[·→⇒↳↪⊕⊗⊙\u25a0-\u27bf\u2b00-\u2bff\U0001f300-\U0001faff]\ufe0f?"
_MARK = re.compile(
    rf"\^(?:[{SIGNS}?,♯#△▲▽▼]+|(?:[a-z]|(?<!10\^)(?<!\b[Rr]\^)\d)(?:,[a-z\d])*(?![\w:]))"
    rf"|[{SIGNS}]+|^{_BULLET} ?(?=[A-Za-z])|(?<=[\w ]){_BULLET}$|(?<=[A-Z]{{2}})#$"
)
_OWN_NOTE = re.compile(
    r"[ ,_-]*[(\[] ?(?:ours?|our (?:\w+ )?(?:model|method|approach|work|system)"
    r"|this (?:paper|work|study)|proposed(?: method| model)?) ?[)\]]|[ ,:_–-]+ours$",
    re.I,
)
_MACRO = re.compile(r"\\(?:method|model|name|sys|algo?|approach|framework|tool)\w*")
"""A converter leaves the macro as it is that stands for the paper's method."""
_REDONE = re.compile(r"\bour (?:re-?)?(?:impl|repro|run|exp)", re.I)
_UNIT = re.compile(
    r" ?[(\[] ?(?:in )?[%↑↓⇑⇓, ]+[)\]]| ?[↑↓⇑⇓]|(?<=[A-Za-z.]) ?/?%$|^% ?(?=[a-z]{3})"
)
_SPREAD = re.compile(r" ?\(mean ?± ?s[\w.]+\)|(?<=[\w.)]) ?± ?(?:std|s\.?[de])[\w.]*$", re.I)
_METRIC_WORDS = (
    r"test|testing|train|training|val|valid|validation|dev|mean|avg|average|median|max|best|final|last"
    r"|micro|macro|weighted|top ?-?\d|rate|score|classification|overall|relative|rel|abs|absolute"
    r"|squared|total|std|of|the|and|in|on|set|filtered|raw"
    r"|cls|box|mask|bbox|bb|mk|db|[lsm]|\d+"
)


@dataclass(frozen=True)
class Label:
    text: str
    """Without citations, marks, units and `(ours)`."""
    marks: str = ""
    citation: str = ""
    own: bool = False
    arrow: bool = False

    @property
    def parts(self) -> tuple[str, str]:
        """The name, and what brackets or a comma add to it."""
        match = re.fullmatch(
            r"(.{2,}?) ?\(([^()]+)\)|([^(),]{2,}), ((?:[^A-Z()]|\w ?=)[^()]*)", self.text
        )
        if not match or re.search(r"[\[{][^\]}]*$", match[3] or ""):  # a comma within a list
            return self.text, ""
        return (match[1] or match[3]).strip().removesuffix("-"), (match[2] or match[4]).strip()


@lru_cache(maxsize=4096)
def read_label(raw: str) -> Label:
    text = " ".join(with_carets(raw[:300]).split())
    text = re.sub(r"^(?:\((?:[a-z]|\d{1,2}|[ivx]+)\)|\d{1,2}[.)]) (?=\S)", "", text)
    text = without_multiplier(text)
    own = bool(OWN.search(text) or _MACRO.match(text)) and not _REDONE.search(text)
    citation = " ".join(found.strip() for found in _CITATION.findall(text))
    uncited = _CITATION.sub("", text).strip()
    if citation and re.search(r"[A-Za-z]{2}", citation) and _MARK.sub("", uncited)[:1] in ("", "("):
        authors = re.sub(rf",? ?\(?{_YEAR}\)?", "", citation.strip("[]()"))  # the only name it has
        text = f"{authors} {uncited}"
    elif citation and re.fullmatch(r"[A-Z][\w-]+ (?:et al\.?|(?:and|&) [A-Z][\w-]+)", uncited):
        text = uncited
    else:
        citation += "".join(_AUTHORS.findall(uncited))
        text = _AUTHORS.sub("", uncited) or text.strip("()")
    if (pointed := re.fullmatch(r"([△▲]) ?([A-Z].*)|(.*\w) ?([△▲])", text)) and not (
        is_metric(name := pointed[2] or pointed[3]) or AVERAGE.fullmatch(name)
    ):  # beside a metric, a triangle is a difference
        text = f"{name}^{pointed[1] or pointed[4]}"
    marks = ",".join(_MARK.findall(text)).replace("^", "").replace("∗", "*")
    text = _MARK.sub("", text).replace("()", "").replace("[]", "").strip()
    text = _SPREAD.sub("", text)
    text = _OWN_NOTE.sub("", text) or text.strip("()")
    text = re.sub(r"\(ours?[,;] ?", "(", re.sub(r"[,;] ?ours\)", ")", text), flags=re.I)
    if named := re.fullmatch(
        r"(?:ours|proposed)(?:: | [-–] )(.+)|ours \(([A-Z]\w*[A-Z][\w+-]*)\)", text, re.I
    ):
        inner = named[1] or named[2]
        text = inner if named[1] or sum(map(str.isupper, inner)) > 1 else text
    arrow = bool(re.search("[↑↓⇑⇓]", text))
    text = re.sub(r"(?<!10)\^", "", _UNIT.sub("", text))
    return Label(text.strip(" ,;:"), marks, citation, own, arrow)


def is_year(label: str) -> bool:
    """Whether a label under a method only dates it, or marks it as the paper's own."""
    return bool(re.fullmatch(rf"(?i)[(\[]?(?:{_YEAR}|ours?)?[)\]]?", label.strip()))


def is_numeric(text: str) -> bool:
    """Whether a label is an amount: `96`, `10%`, `K = 3`, `4 layers`, `5-shot`."""
    return bool(
        re.fullmatch(
            r"[<>≤≥]?[-+]?[\d.,]+ ?(?:[%kKM×x]|e-?\d+|\(\d+\)|[- ][A-Za-z]+\b.*|min|h)?", text
        )
        or re.fullmatch(r"\S{1,12} ?= ?\S{1,12}", text)
    )


@lru_cache(maxsize=4096)
def is_metric(text: str) -> bool:
    """Whether a label names a metric and nothing else."""
    if re.fullmatch(r"[A-Za-z.-]+ ?@ ?(?:[\d.^]+|[kKMNn])(?:-\w+)?", text):
        return True
    metrics = listed("metrics", "names", "labels")
    found = metrics.find(text)
    if (
        not found
        or (len(text) == 1 and text.islower())
        or re.match(r"\w ?=|[RPF](?:\d\d|[4-9])$", text)
    ):
        return False
    rest = re.sub(rf"\(.*?\)|^[A-Za-z]_(?=[A-Za-z]{{3}})|(?i:^(?:{METRIC_KINDS}) )", "", text)
    for name in found:
        rest = rest.replace(name, " ", 1)
    rest = re.sub(rf"(?<![A-Za-z])(?:{_METRIC_WORDS})(?![A-Za-z])", "", rest, flags=re.I)
    return not re.search(r"[^\W\d_]", rest) and bool(metrics.search(re.sub(r"\(.*?\)", "", text)))


def split_metric(text: str) -> tuple[str, str]:
    """`Cora (Acc.)` as the metric and the rest. The metric is empty if there is none."""
    if is_metric(text) and not re.search(r"\([^)]*[A-Za-z]{3}", text):
        return text, ""
    if bracket := re.fullmatch(r"(.+?) ?\(([^()]+)\)", text):
        outer, inner = bracket[1], read_label(bracket[2]).text
        if (
            is_metric(inner)
            and (main := listed("metrics", "names").search(outer))
            and not is_metric(outer)
        ):
            return main[0], outer.replace(main[0], "").strip(" &")  # the other is in brackets too
        if is_metric(inner) and len(inner) > 1 and not is_metric(outer):
            return inner, outer
        if is_metric(outer) and re.fullmatch(r"(?i)micro|macro|weighted", inner):
            return f"{inner} {outer}", ""
        if is_metric(outer):
            return (text, "") if is_metric(inner) else (outer, inner)
    words = re.findall(r"(?:\([^()]*\)|\S)+", text)
    for cut in range(1, len(words)):
        tail = " ".join(words[cut:])
        if len(tail.strip(".")) > 1 and is_metric(tail) and not tail[0].isdigit():
            head = " ".join(words[:cut]).strip(" ,:-–")
            describes = re.fullmatch(r"[a-z. -]+", head) and not listed("datasets", "names").search(
                head
            )
            return (text, "") if describes else (tail, head)
    for cut in range(len(words) - 1, 0, -1):
        head = " ".join(words[:cut])
        if len(head) > 2 and is_metric(head):
            return re.sub(r" (on|in|of)$", "", head).strip(", :-–"), " ".join(words[cut:])
    return "", text
