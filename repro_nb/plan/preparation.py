"""The clauses that only say how a table's rows are prepared, which decisions account for."""

import re
from collections.abc import Collection, Mapping

from repro_nb.core.protocol import PREPARATION
from repro_nb.papers.settings.numbers import NUMBER, parse_number, respell
from repro_nb.papers.settings.worded import find_worded
from repro_nb.plan.column_roles import Gaps

_BREAK = re.compile(r"([;,] (?:and |while |but |so )?| and (?!unit\b)| while )")
_WORD = re.compile(r"[^\W_]+")
_PLAIN = re.compile(
    r"we|our|an?|the|all|any|each|its|their|s|is|are|was|were|then|first|with|by|using|used?|to|of"
    r"|in|into|on|for|from|as|and|that|have|containing|not|no|without|appl(?:y|ied)|perform(?:ed)?"
    r"|(?:feature|variable|column|attribute|predictor|input|value|row|record|sample|instance|case"
    r"|observation|example|blank|nan|one|integer|fold|split|label|mean|median|mode|zero)s?|entries"
    r"|numeric(?:al)?|continuous|categor(?:ical|y|ies)|nominal|data|training|set|corresponding"
    r"|missing|incomplete|imput\w+|fill(?:ed)?|replaced?|average|most|frequent|common|0"
    r"|drop(?:ped)?|removed?|excluded?|discard(?:ed)?|hot|dummy|ordinal|(?:en)?cod(?:ed?|ing)"
    r"|converted|standardi[sz]ed?|z|scored|unit|variance|min|max|scal(?:ed|ing)"
    r"|(?:un)?stratif\w+|class|outcome|target"
    r"|(?:measurement|number|covariate|gap|cell|field)s?|empty|unrecorded|commonest|modal|those"
    r"|these|them|they|it|which"
)
_MODE = re.compile(r"\b(?:mode|modal|commonest|most (?:frequent|common))\b")
_NUMBERS = re.compile(r"(?i)numeric|continuous|measurement|number")
_FILLED_BY = {"numeric": "imputation", "categorical": "category_imputation"}
_REFERS_BACK = re.compile(
    r"(?i)(?!.*\b(?:zeros?|0)\b.*\bwith\b).*\b(?:these|those|them|they|it|which)\b"
)
_VERB = re.compile(r"(?i)\b(?:is|are|was|were|ha(?:s|d|ve)|lack(?:s|ed)?)\b")
_LACKING = re.compile(r"(?i)\b(?:missing|lack(?:s|ed)?|unrecorded|empty|blanks?|gaps)\b")
_OF_GAPS = re.compile(
    r"the|an?|of|for|in|there|is|are|was|were|ha(?:s|d|ve)|numeric|categorical|data|missing|empty"
    r"|unrecorded|lack(?:s|ed)?|(?:value|measurement|record|reading|row|blank|gap|cell)s?|entries"
)
_OF_THEM = re.compile(
    r"(?i)\b\d[\d,]* (?=missing|empty|blank|gaps)|(?<=gaps )(?:for|in) \d[\d,]* [a-z]+s\b"
)
_COUNT = re.compile(
    r"(?i)(?:\b(?:for|in) )?(?<![\w.,-])"
    r"(?:(?P<share>\d+(?:\.\d+)?) ?%|(?P<rows>[1-9]\d*(?:,\d{3})*)\b(?!\.\d)|some|several|a few)"
    r"(?: of(?: the)?(?: (?P<among>\d+(?:,\d{3})*))?)?"
    r"(?: (?!gaps|blanks)[a-z]+s\b)?(?: \((?P<also>\d+(?:\.\d+)?) ?%\))?"
)
"""Of rows, under the paper's own word for them: "for 23 of the 412 patients (5.6%)"."""
_TRAINING_ROWS = re.compile(r"(?i)(?<=\btraining )(?!class|group|site)[a-z]+s(?=\W*$)")
_FILLS = re.compile(r"(?i)\b(?:fill|imput|replac)")
_THESE_GAPS = re.compile(r"(?i)\b(?:these|those|resulting) (?:gaps|blanks|missing|empty)")
_LOSS = re.compile(
    r"(?i)\b(?:(?:not|never) (?:be |been )?(?:recorded|measured|taken|read|reported|collected"
    r"|obtained|answered|answer|available|work)|fail\w*|broken?|malfunction\w*|lost|damaged|spil[lt]\w*"
    r"|declined|refused|unavailable|unrecorded|missing|ran out)\b"
)
_ACTION = re.compile(
    r"(?i)\b(?:we|I|us|authors?|(?:is|are|was|were|be|been|got) (?:\w+ly |then |also |not |all )*"
    r"(?:\w+ed|\w+[aeo]wn|taken|made|put|kept|held|hidden)|set|cut|left out|only|train\w*|test\w*"
    r"|(?:drop|remov|exclud|discard|delet|omit|mask|blank(?:ed|ing)|replac|clip|capp|filter|treat"
    r"|reject|flag|censor|eras|withh|corrupt|simulat|inject|random|artificial|convert|add(?:ed|ing))\w*)\b"
)
_BAD_VALUES = re.compile(
    r"(?i)\b(?:outl\w+|implausib\w+|impossible|invalid|erroneous|wrong|suspect|extreme|negative"
    r"|zeros?|codes?|above|below|over|under|than|exceed\w*|outside|range|limit|quality|checks?)\b"
)
"""They are in the table, so to fill them changes it."""
_AMOUNT = re.compile(rf"(?i){NUMBER}|\b(?:half|third|quarter|most|all|every|dozens?)\b")


def only_tells_of_gaps(text: str, decided: Collection[str], gaps: Gaps) -> bool:
    """Whether it only says which blanks our table has, where their treatment is decided."""
    treated = {*_FILLED_BY.values(), "incomplete_rows"} & {*decided}
    if not (treated and _LACKING.search(text)):
        return False
    clauses = _BREAK.split(_by_kind(text, dict(gaps.columns)))[::2]
    return all(_describes_gaps(each, decided, gaps) for each in clauses)


def rest_of(text: str, decided: Collection[str], gaps: Gaps) -> str:
    """The sentence without them. A clause stays if it has any word that could say more."""
    if not PREPARATION & {*decided}:
        return text
    fills = bool({*_FILLED_BY.values()} & {*decided})
    read = {(each.name, each.value) for each in find_worded(text) if each.name in decided}

    def is_decided(clause: str) -> bool:
        if fills and _describes_gaps(clause, decided, gaps):
            return True
        clause = _OF_THEM.sub(lambda count: _without_counts(count[0], gaps), clause)
        clause = _TRAINING_ROWS.sub("rows", clause)
        # "… and we filled them with the median" needs the gaps that the sentence has named.
        whole = f"{clause} (missing)" if fills and _REFERS_BACK.match(clause) else clause
        said = {(each.name, each.value) for each in find_worded(whole)}
        plain = all(map(_PLAIN.fullmatch, _WORD.findall(clause.casefold())))
        # "… and the mode for categorical ones" is understood only with the clause before it.
        goes_on = "category_imputation" in decided and bool(_MODE.search(clause))
        goes_on = goes_on and not _NUMBERS.search(clause)
        return plain and said <= read and bool(said or goes_on)

    clauses = ["", *_BREAK.split(_by_kind(text, dict(gaps.columns)) if fills else text)]

    def is_cause(clause: str, following: str) -> bool:
        refers = fills and _REFERS_BACK.match(following) and _FILLS.search(following)
        return bool(refers and is_decided(following) and _is_cause(clause, following, gaps))

    triples = zip(clauses[::2], clauses[1::2], [*clauses[3::2], ""], strict=True)
    left = [(a, b) for a, b, after in triples if not (is_decided(b) or is_cause(b, after))]
    return "".join(joint * bool(at) + clause for at, (joint, clause) in enumerate(left))


def _is_cause(clause: str, filling: str, gaps: Gaps) -> bool:
    """Whether it only says how our blanks came about, as "the probe failed at 14 sites" does."""
    counted = re.sub(r"(?i)\b[a-z]+\b", _in_digits, respell(clause))
    rest = _without_counts(counted, gaps)
    if not gaps.rows or _AMOUNT.search(rest) or _BAD_VALUES.search(clause) or find_worded(clause):
        return False
    if _ACTION.search(_LOSS.sub("absent", clause)):
        return False
    if any(re.search(_spelt(name), clause, re.I) for name in gaps.complete):
        return False
    return bool(re.search(r"\d", counted) or _LOSS.search(clause) or _THESE_GAPS.search(filling))


def _in_digits(word: re.Match[str]) -> str:
    return f"{parse_number(word[0]):.0f}" if re.fullmatch(NUMBER, word[0], re.I) else word[0]


def _spelt(column: str) -> str:
    """A pattern for its name in a sentence, without the unit."""
    words = _WORD.findall(re.sub(r" ?\(.*", "", column))
    return rf"\b{'[ _-]'.join(map(re.escape, words))}s?\b"


def _describes_gaps(clause: str, decided: Collection[str], gaps: Gaps) -> bool:
    """As "numeric was missing for 23 patients" does, if that is so and their filling is decided."""
    words = _WORD.findall((rest := _without_counts(clause, gaps)).casefold())
    treated = all(_FILLED_BY[kind] in decided for kind in _FILLED_BY.keys() & words)
    tells = gaps.rows and (rest != clause or _VERB.search(clause))
    plain = all(map(_OF_GAPS.fullmatch, words))
    return bool(tells and plain and (treated or "incomplete_rows" in decided))


def _without_counts(text: str, gaps: Gaps) -> str:
    """Only those that our table bears out. One of several columns may have fewer blanks."""

    def fits(printed: str | None, ours: float) -> bool:
        if printed is None:
            return True
        excess = float(printed.replace(",", "")) - ours
        rounding = 0.5 / 10 ** len(printed.partition(".")[2])
        return bool(excess <= rounding and (len(gaps.columns) > 1 or excess >= -rounding))

    def unless_ours(count: re.Match[str]) -> str:
        shares = (fits(count[name], 100 * gaps.rows / gaps.among) for name in ("share", "also"))
        among = count["among"] is None or int(count["among"].replace(",", "")) == gaps.among
        return "" if among and fits(count["rows"], gaps.rows) and all(shares) else count[0]

    return _COUNT.sub(unless_ours, text) if gaps.rows else text


def _by_kind(text: str, gaps: Mapping[str, str]) -> str:
    """To name all the columns of a kind that have blanks is to name that kind."""
    for kind in sorted({*gaps.values()}):
        names = [_spelt(name) for name in gaps if gaps[name] == kind]
        if all(re.search(each, text, re.I) for each in names):
            one = f"(?:{'|'.join(names)})"
            text = re.sub(rf"(?i){one}(?:(?:,|,? and) {one})*", kind, text)
    return text
