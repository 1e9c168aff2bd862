"""The length of the ranking that a metric such as `Recall@K` scores."""

import re
from functools import cache

from repro_nb.papers.claims.conditions import Qualifier
from repro_nb.papers.claims.context import Context, Found
from repro_nb.papers.claims.lexicon import listed
from repro_nb.papers.document import Table

_RANKING = re.compile(r"@ ?[A-Z]\b|top-[KN]\b|cut[- ]?off|rank|recommend|retriev|\blists?\b", re.I)
_OTHER_COUNTS = re.compile(
    r"layer|\bhops?\b|fold|neighbo|cluster|\bcore|shot|negative|sampl|head|dimension|factor|step"
    r"|epoch|batch|seed|\d runs\b|interaction|histor|sequence|at least|fewer",
    re.I,
)
_NUMERALS = {
    "five": "5",
    "ten": "10",
    "fifteen": "15",
    "twenty": "20",
    "thirty": "30",
    "fifty": "50",
}
_WHOLE = re.compile(r"(?<![\w.,@\[-])(?<!Table )(?<!Section )(?<!Figure )\d{1,3}(?![\w%\]]|[.,]\d)")
_LISTED = re.compile(
    r"\b(?:truncat|cut\b|length|highest|best-|\d+ best|top\b|shown|returns?\b|returned"
    r"|recommend|retriev)"
    r".{0,80}\b(?:items|results|documents|positions|entries|lists?)\b"
    r"|\blists?\b.{0,80}\b(?:length|long|items|entries|truncat|cut\b)"
    r"|\b(?:cut[- ]?off|rankings? (?:is|are) (?:cut|truncated))|\d recommendations",
    re.I,
)
_MORE = r"(?![.,]\d)((?:(?:, ?| and | or |/)\d+\b)*)"
_CUT_OFF = re.compile(
    rf"\b[KkN] ?(?:=|is(?: set to| fixed (?:at|to))?|(?:equal )?to|at|as|of) ?(\d+)\b{_MORE}"
    rf"|\b[Tt]op[- ]?(\d+)\b{_MORE}|\b[Cc]ut-?off(?: \w+)?? (?:of |is |at |= ?)?(\d+)\b{_MORE}"
    rf"|(?<!\w)@ ?(\d+)\b{_MORE}|\b(?:lists? of(?: length)?|at rank|first) (\d+)\b(?! ?%){_MORE}"
)


def _cut_offs_in(text: str) -> set[str]:
    """The lengths of a ranking that a text gives: `K = 20`, `top-20`."""
    return {n for groups in _CUT_OFF.findall(text) for n in re.findall(r"\d+", " ".join(groups))}


def _implied_by(text: str, symbol: str) -> set[str]:
    """The whole numbers of the clauses that have the symbol or speak of a list's length."""
    text = re.sub("|".join(rf"\b{x}\b(?!-)" for x in _NUMERALS), lambda x: _NUMERALS[x[0]], text)
    return {
        number
        for clause in re.split(r"[.;] |,? (?:and|while) (?=\D)", text)
        if re.search(rf"(?<![\w@]){symbol}\b", clause, re.I) or _LISTED.search(clause)
        if not _OTHER_COUNTS.search(clause)
        for number in _WHOLE.findall(clause)
    }


class CutOffs:
    def __init__(self, table: Table, context: Context) -> None:
        self._table, self._context = table, context
        self._stated, self._usual = cache(self._find), cache(self._find_usual)

    def complete(self, metric: Found, qualifiers: list[Qualifier]) -> tuple[Found, list[Qualifier]]:
        """`NDCG` under `K = 10` is `NDCG@10`. So is `NDCG@K` where the text says that K is 10."""
        name = re.sub(r" ?@ ?[A-Za-z]$", "", metric.text)
        open_ended = name != metric.text
        if "@" in name or not (open_ended or listed("metrics", "ranked").covers(name)):
            return metric, qualifiers
        for option in qualifiers:
            named = re.fullmatch(r"(?i)(?:top_)?[kn]|cut_?off", option.name)
            named = named if option.text.isdigit() else None
            if named or re.fullmatch(r"(?:@ ?|[Tt]op[- ]?)\d+", option.text):
                text = f"{name}@{re.sub(r'[^0-9]', '', option.text)}"
                return Found(text, metric.doubt), [q for q in qualifiers if q is not option]
        captioned = not name[-1].isdigit() and _cut_offs_in(self._table.caption)
        symbol = metric.text[-1] if open_ended else "K"
        if (open_ended or captioned) and (stated := self._stated(symbol)):
            return Found(f"{name}@{stated}", metric.doubt), qualifiers
        if not (open_ended or captioned or name[-1].isdigit()) and (stated := self._usual(name)):
            doubt = metric.doubt or "The cut-off is taken from the paper's text."
            return Found(f"{name}@{stated}", doubt), qualifiers
        return metric, qualifiers

    def _find_usual(self, name: str) -> str:
        """The one length with which the text writes a metric that the table leaves bare."""
        written = re.compile(rf"\b{re.escape(name)}\)? ?@ ?([KN]\b|\d[\d.]*\d|\d)", re.I)
        if any("@" in cell.text for cell in self._table.cells):
            return ""
        found: set[str] = set()
        for sentence in self._context.sentences:
            for length in written.findall(sentence):
                given = _cut_offs_in(sentence) or _implied_by(sentence, length)
                found |= (given or {self._stated(length)}) if length.isalpha() else {length}
            if re.search(r"(?i)\bmetrics\b.*\bcut-?off", sentence):
                found |= _cut_offs_in(sentence)
        found.discard("")
        return found.pop() if len(found) == 1 and min(found).isdigit() else ""

    def _find(self, symbol: str) -> str:
        """The one length that the closest text to give any gives."""
        table, context = self._table, self._context
        prose = [block.text for block in context.blocks if block.kind == "paragraph"]
        ranking = " ".join(filter(_RANKING.search, prose))
        for text in (table.title, table.caption, context.citing(table), ranking):
            if found := _cut_offs_in(text) or _implied_by(text, symbol):
                return found.pop() if len(found) == 1 else ""
        found = _implied_by(" ".join(prose), symbol)
        return found.pop() if len(found) == 1 else ""
