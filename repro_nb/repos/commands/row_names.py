"""Which rows of a claim's table a label speaks of, in whatever order it has their words."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from repro_nb.core.paper import Claim
from repro_nb.repos.commands.vocabulary import vocabulary
from repro_nb.repos.lexicon import matches
from repro_nb.repos.subject import Subject

SHORTEST_STEM = 4
"""Letters, as in `iter` for `iterative`."""

_WITHOUT = "without"


@dataclass(frozen=True)
class Row:
    label: str
    words: tuple[str, ...]
    own: bool


def _words(text: str) -> list[str]:
    text = re.sub(r"\b(w/o|no)\b", _WITHOUT, re.sub(r"\[\d[\d, ]*\]", "", text.casefold()))
    found = re.findall(r"[^\W_]+(?:\++(?!\w))?", text)
    return [word for word in found if not matches(vocabulary().no_name, word)]


class RowNames:
    def __init__(self, claim: Claim, subject: Subject) -> None:
        self._subject = subject
        table = [each for each in subject.paper.claims if each.table == claim.table]
        rows = (
            Row(c.method, tuple(_words(c.method)), c.own) for c in table or subject.paper.claims
        )
        self.row = Row(claim.method, tuple(_words(claim.method)), claim.own)
        self.words = frozenset(self.row.words)
        self._others = [e for e in dict.fromkeys(rows) if e.words and set(e.words) != self.words]
        self._known = self.words.union(*(each.words for each in self._others))
        self._endings = sorted({w for each in (self.row, *self._others) for w in each.words[1:]})
        self._joined = {"".join(each.words): each.words for each in (*self._others, self.row)}

    def spelt(self, text: str) -> list[str]:
        """Its words, as the table spells them."""
        return [part for word in _words(text) for part in self._as_in_the_table(word)]

    def _as_in_the_table(self, word: str) -> tuple[str, ...]:
        if word in self._known:
            return (word,)
        stems = (
            each
            for each in self._endings
            if word.isalpha() and min(len(each), len(word)) >= SHORTEST_STEM
            if word.startswith(each) or each.startswith(word)
        )
        return self._joined.get(word) or (next(stems, word),)

    def known_in(self, text: str) -> frozenset[str]:
        """Those of its words that some row has."""
        words = self.spelt(text)
        known = self._known.intersection(words) - {_WITHOUT}
        return known | {_WITHOUT} if known and _WITHOUT in words else known

    def fit(self, words: frozenset[str]) -> bool:
        """They are of the claim's row, and do not ask for what it does without."""
        own = self.row.words
        lacked = own[own.index(_WITHOUT) :] if _WITHOUT in own else ()
        is_kept = _WITHOUT not in words and not words.isdisjoint(lacked)
        return bool(words) and words <= self.words and not is_kept

    def is_claimed(self, label: str) -> bool:
        """It names the claim's row or its family, and not merely within another row's name."""
        words = self.spelt(label)
        others = [places for _, places in self._others_in(words)]
        return any(not any(own < other for other in others) for own in _places(self.row, words))

    def other_in(self, label: str) -> Row | None:
        """The row that it names in place of the claim's, if the label is about that row."""
        words = self.spelt(label)
        found = sorted(self._others_in(words), key=lambda each: -len(each[1]))
        if not found or not self.words or self.is_claimed(label):
            return None
        if re.search(vocabulary().in_passing, label, re.I):
            return None
        for row, places in found:
            rest = (word for at, word in enumerate(words) if at not in places)
            is_all = all(matches(vocabulary().labelling, w) or self._is_data(w) for w in rest)
            if row.own or is_all:  # another paper's name may be a common word, or a part of ours
                return row
        return None

    def _is_data(self, word: str) -> bool:
        return bool(self._subject.dataset(word))

    def _others_in(self, words: list[str]) -> Iterator[tuple[Row, set[int]]]:
        for row in self._others:
            for places in _places(row, words):
                if not self.words.issuperset(words[at] for at in places):
                    yield row, places


def _places(row: Row, words: list[str]) -> Iterator[set[int]]:
    """Of its name, or of the first two words or more, with at most one other word among them."""
    for length in range(min(2, len(row.words)), len(row.words) + 1):
        wanted = set(row.words[:length])
        for start in (at for at, word in enumerate(words) if word in wanted):
            window = words[start : start + length + 1]
            if wanted.issubset(window):
                yield {start + window.index(word) for word in wanted}
