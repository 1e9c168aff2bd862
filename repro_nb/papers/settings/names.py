"""The datasets and methods that a paper's tables name, as its prose mentions them."""

import re
from dataclasses import dataclass
from typing import Literal

from repro_nb.core.paper import Claim, Statistic

Kind = Literal["dataset", "own", "baseline"]

_GENERIC = re.compile(
    r"all|avg|average|mean|total|test|train(?:ing)?|dev|val(?:id|idation)?|ours?|models?|methods?"
    r"|base|baselines?|full|none|best|default|overall|datasets?|data|results?|\d*|."
)


def name_key(name: str) -> str:
    """The same for the spellings of one name, which differ in case, hyphens and spaces."""
    return re.sub(r"[-_\s]", "", name.casefold())


@dataclass(frozen=True)
class Name:
    text: str
    """As the tables write it."""
    kind: Kind
    start: int
    end: int


class Names:
    def __init__(self, claims: list[Claim], statistics: list[Statistic]) -> None:
        self._known: dict[str, tuple[str, Kind]] = {}
        self._spellings: set[str] = set()
        for own, method in sorted({(claim.own, claim.method) for claim in claims}):
            self._learn(method, "own" if own else "baseline")
        for dataset in dict.fromkeys(
            [*(s.dataset for s in statistics), *(c.dataset for c in claims)]
        ):
            self._learn(dataset, "dataset")
        patterns = (
            "[-_ ]?".join(map(re.escape, re.findall(r"[^\W\d_]+|\d+|[^\w\s-]", spelling)))
            for spelling in sorted(self._spellings, key=lambda s: (-len(s), s))
        )
        self._pattern = re.compile(rf"(?<![\w-])(?:{'|'.join(patterns) or '(?!)'})(?!\w)", re.I)

    def _learn(self, label: str, kind: Kind) -> None:
        name = re.sub(r"\s*[(\[^].*|[*†‡∗]+$", "", label).strip()
        short = re.search(r"\(([A-Z][\w-]+)\)", label) if kind == "dataset" else None
        for spelling in {name, short[1] if short else name}:
            if len(spelling) <= 40 and not _GENERIC.fullmatch(name_key(spelling)):
                self._known[name_key(spelling)] = (short[1] if short else name, kind)
                self._spellings.add(spelling)

    @property
    def datasets(self) -> set[str]:
        return {name for name, kind in self._known.values() if kind == "dataset"}

    def is_own(self, text: str) -> bool:
        return any(name.kind == "own" for name in self.within(text))

    def other_than(self, text: str) -> tuple[str, ...]:
        """The rest of the datasets, or of the methods, if the text names some of either."""
        named = self.within(text)
        kinds = {name.kind == "dataset" for name in named}
        rest = (name for name, kind in self._known.values() if (kind == "dataset") in kinds)
        return tuple(x for x in dict.fromkeys(rest) if x not in {name.text for name in named})

    def within(self, text: str) -> list[Name]:
        """A name that could be an ordinary word does not count in lower case."""
        return [
            Name(*self._known[name_key(match[0])], *match.span())
            for match in self._pattern.finditer(text)
            if name_key(match[0]) in self._known and not re.fullmatch(r"[a-z ]+", match[0])
        ]
