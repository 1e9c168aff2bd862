"""The length of the ranking that a metric such as `Recall@K` scores."""

import re
from functools import cached_property

from repro_nb.papers.claims.conditions import Qualifier
from repro_nb.papers.claims.context import Context, Found
from repro_nb.papers.claims.lexicon import listed
from repro_nb.papers.document import Table

_RANKING = re.compile(r"@ ?[KkN]\b|[Tt]op-[KkN]\b|cut-?off|rank|recommend")
_MORE = r"(?![.,]\d)((?:(?:, ?| and | or |/)\d+\b)*)"
_CUT_OFF = re.compile(
    rf"\b[KkN] ?(?:=|is(?: set to| fixed (?:at|to))?|(?:equal )?to|at|as|of) ?(\d+)\b{_MORE}"
    rf"|\b[Tt]op[- ]?(\d+)\b{_MORE}|\b[Cc]ut-?off(?: \w+)?? (?:of |is |at |= ?)?(\d+)\b{_MORE}"
    rf"|(?<!\w)@ ?(\d+)\b{_MORE}|\b(?:lists? of(?: length)?|at rank|first) (\d+)\b(?! ?%){_MORE}"
)


def _cut_offs_in(text: str) -> set[str]:
    """The lengths of a ranking that a text gives: `K = 20`, `top-20`."""
    return {n for groups in _CUT_OFF.findall(text) for n in re.findall(r"\d+", " ".join(groups))}


class CutOffs:
    def __init__(self, table: Table, context: Context) -> None:
        self._table, self._context = table, context

    def complete(self, metric: Found, qualifiers: list[Qualifier]) -> tuple[Found, list[Qualifier]]:
        """`NDCG` under `K = 10` is `NDCG@10`. So is `NDCG@K` where the text says that K is 10."""
        name = re.sub(r" ?@ ?[kKN]$", "", metric.text)
        open_ended = name != metric.text
        if "@" in name or not (open_ended or listed("metrics", "ranked").covers(name)):
            return metric, qualifiers
        for option in qualifiers:
            named = option.name.lower() in ("k", "n", "top_k", "top_n") and option.text.isdigit()
            if named or re.fullmatch(r"(?:@ ?|[Tt]op[- ]?)\d+", option.text):
                text = f"{name}@{re.sub(r'[^0-9]', '', option.text)}"
                return Found(text, metric.doubt), [q for q in qualifiers if q is not option]
        captioned = not name[-1].isdigit() and _cut_offs_in(self._table.caption)
        if (open_ended or captioned) and self._stated:
            return Found(f"{name}@{self._stated}", metric.doubt), qualifiers
        return metric, qualifiers

    @cached_property
    def _stated(self) -> str:
        """The one length that the closest text to give any gives."""
        table, context = self._table, self._context
        near = (b.text for b in context.blocks if b.kind == "paragraph" and _RANKING.search(b.text))
        for text in (table.title, table.caption, context.citing(table), " ".join(near)):
            if found := _cut_offs_in(text):
                return found.pop() if len(found) == 1 else ""
        return ""
