"""The multipliers and units that words give to numbers: `×10^-2`, `in percent`, `‰`."""

import re
from dataclasses import dataclass

from repro_nb.papers.claims.marks import with_carets

_WORDS = {"ten": 1e1, "hundred": 1e2, "thousand": 1e3, "million": 1e6}
_POWER = (
    r"(?:10 ?\^ ?[({]?[-+]?\d\d?[)}]?|10-\d|1(?:\.0)?[eE][-+]?\d\d?|0\.0*1|1(?:,?0){1,6}"
    rf"|(?:an? |one )?(?:{'|'.join(_WORDS)}))(?![\w]|[.,]\d| ?%)"
)
_ENDS = r"(?= ?(?:[)\].,;:↑↓]|$|for |to |and |in ))"
_FACTOR = r"(?:a (?:\w+ )?factor of )?"
_TIMES = re.compile(
    rf"(?:multipl(?:y|ied|ying)|scal(?:ed?|ing) up|magnif(?:y|ied)|amplif(?:y|ied)|enlarged?)\b"
    rf"[^.;]{{0,50}}?\b(?:by|with) {_FACTOR}×? ?(?P<power>{_POWER})"
    rf"|(?<![\w.])(?P<fold>{_POWER})(?:-fold(?! cross| CV| val)"
    r"| times (?=(?:their|its) (?:\w+ )?(?:value|size)"
    r"|the (?:true|actual|real|raw|original|plain|MSE|MAE|recall|NDCG|score|error)))"
    rf"|\btimes (?P<after>{_POWER}){_ENDS}"
    rf"|(?:(?<= and )|(?<=, ))(?-i:[A-Z]{{3,5}}) by (?P<too>{_POWER}){_ENDS}",
    re.I,
)
_UNITS = re.compile(
    rf"(?:(?:divid(?:ed?|ing)|scal(?:ed?|ing) down)\b[^.;]{{0,50}}?\bby {_FACTOR}"
    rf"|\b(?:units?|multiples) (?:of |is |are |: ?|= ?)|\bunits?: ?"
    rf"|(?-i:(?<=[A-Z]{{3}})) ?/ ?)×? ?(?P<power>{_POWER})"
    r"|\bin (?P<after>hundred|thousand|million)s\b(?! of)",
    re.I,
)
_OWED = re.compile(r"\b(?:should|must|to) be $|\bto (?:get|obtain|recover)\b", re.I)
_EITHER = re.compile(
    rf"(?:(?<!\d)(?<!\d )(?:[×✕·*]|(?<![A-Za-z])x) ?|scal(?:ed?|ing)\b[^.;]{{0,40}}?\bby {_FACTOR}"
    rf"|\b(?:on a |with a )?(?:scale|multiplier|scaling factor)(?: of| is|:) ×? ?)"
    rf"(?P<power>{_POWER})"
    rf"|(?:[(\[]|\bin )(?P<after>(?=10 ?[-^]|1[eE]){_POWER}) ?×?(?=[)\].,;]|$)"
    rf"|(?<![\w.])(?P<before>{_POWER}) ?×(?= ?[)\]]| ?(?-i:[A-Z]{{3}}))",
    re.I,
)
_NAMED = {
    100.0: r"(?<![\d.])(?<![\d.] )%|\bin per ?cent(?:ages?)?\b(?! of| points)"
    r"|(?<!\d )\b(?:as (?:an? )?|are )percent(?:ages?)?\b(?! of| points)|\(per ?cent(?:age)?\)"
    r"|\bpercent(?:age)? (?=(?:test )?(?:error|accuracy))|\bin hundredths"
    r"|\bpercentage of (?:\w+ ){0,4}(?:mis|wrongly |(?:in)?correctly )classified",
    1000.0: r"(?<![\d.])(?<![\d.] )‰|(?<!\d )\bper[ -]?(?:mille?|mil|thousand)\b|\bin thousandths",
    10000.0: r"(?<![\d.])‱|\bin basis points",
}
_UNTOLD = re.compile(
    r"\b(?:values?|numbers?|results?|errors?|entries|scores?)\b[^.;]{0,30}"
    r"\b(?:(?:re-?)?scaled|multiplied|divided)\b[^.;]{0,40}"
    r"(?:readab|legib|clarity|display|presentation|by (?:a (?:\w+ )?(?:constant|factor)|\d))"
    r"|\b(?:omit|drop|leave out)\w* (?:the )?(?:leading zeros? and (?:the )?)?(?:decimal )?point\b",
    re.I,
)


@dataclass(frozen=True)
class Multiplier:
    factors: tuple[float, ...]
    """As in `PrintedUnit`."""
    start: int
    end: int
    percent: bool = False


def spelled(text: str) -> str:
    """The spelling of powers that `multipliers_in` expects."""
    return re.sub(r"[−–](?=\d)", "-", with_carets(text))


def multipliers_in(text: str) -> list[Multiplier]:
    """In the order of the text. Of two readings of the same words, the more explicit wins."""
    found: list[Multiplier] = []

    def add(match: re.Match[str], *factors: float, percent: bool = False) -> None:
        if not any(match.start() < each.end and each.start < match.end() for each in found):
            rounded = tuple(float(f"{factor:.6g}") for factor in factors)
            found.append(Multiplier(rounded, *match.span(), percent))

    for match in _TIMES.finditer(text):
        if match[0].endswith("fold") and not re.search(r"(?i)scal|magnif|enlarg", text):
            continue
        power = _power(match)
        owed = _OWED.search(text[: match.start()]) or _OWED.search(text[match.end() :][:20])
        # Nobody shrinks a score to print it: "multiplied by 10^-2" tells the reader what to do.
        add(match, 1 / power if owed or power < 1 else power)
    for match in _UNITS.finditer(text):
        add(match, 1 / _power(match))
    for match in _EITHER.finditer(text):
        power = _power(match)
        add(match, *((1 / power,) if power < 1 else (power, 1 / power)))
    for factor, pattern in _NAMED.items():
        for match in re.finditer(pattern, text, re.I):
            add(match, factor, percent=factor == 100)
    for match in _UNTOLD.finditer(text) if not found else ():
        add(match)
    return sorted(found, key=lambda each: each.start)


def without_multiplier(label: str) -> str:
    """`MSE (×10^-2)` is `MSE`. A label that is nothing else, such as `×100`, stays."""
    text = spelled(label)
    for each in multipliers_in(text) if re.search(r"10|1[eE]|0\.0|[‰‱]|per|in ", text) else ():
        before, after = text[: each.start].rstrip(" ,([/"), text[each.end :].lstrip(" )]")
        if before.count("(") > before.count(")") and ")" not in after:
            before += ")"
        before = re.sub(r" ?[(\[]?\bin$", "", before)
        if not each.percent or "%" not in text:
            return f"{before} {after}".strip() or label
    return label


def _power(match: re.Match[str]) -> float:
    text = next(filter(None, match.groupdict().values())).lower()
    if word := _WORDS.get(text.split()[-1]):
        return word
    return float(re.sub(r"^10(?:\^|(?=-))", "1e", re.sub(r"[ ,(){}]", "", text)))
