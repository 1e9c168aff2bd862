"""Which of the graph's datasets a paper means by a name."""

import re
from dataclasses import dataclass, field
from functools import cache, cached_property

from rdflib import URIRef

from repro_nb.core.found import Source
from repro_nb.core.grouping import grouped
from repro_nb.core.paper import Paper, Statistic
from repro_nb.core.places import lexicon_file
from repro_nb.core.plan import last_digit
from repro_nb.graph.mentions import Mentions
from repro_nb.graph.names import plain, split_label
from repro_nb.graph.store import Graph, Row

_KINDS = ("own", "shared", "counted")
"""Of a name: it is enough, it needs the paper's field, or it needs the paper's counts."""
_FILLER = re.compile(r"(?i)\b(?:data ?sets?|benchmark|test(?: set)?)\b|\[[\d, ]+\]")
_IDENTIFYING = ("nodes", "users", "items", "interactions", "series", "graphs", "samples")
_CUT = ("users", "items")
"""Two cuts of one log can differ by only a few of these."""
_OF_A_GRAPH = re.compile("graphs|nodes|edges")
_TELLING = 100
"""Many datasets have a smaller count in common, and many sentences have such a number."""
_UNITS = {"k": 10**3, "m": 10**6, "b": 10**9}
_WORDS = {"train_size": "training examples", "test_size": "test examples"}


@dataclass
class Meaning:
    dataset: URIRef | None = None
    others: list[URIRef] = field(default_factory=list)
    """Without a dataset: those that have the name."""


def _labels_by_dataset(graph: Graph) -> dict[URIRef, set[str]]:
    found = grouped(graph.select("known_names"), lambda row: row["dataset"])
    return {dataset: {row["label"] for row in rows} for dataset, rows in found.items()}


def _rows_by_name(graph: Graph) -> dict[str, list[Row]]:
    """By plain name, one row for each dataset: that of the kind which needs the most."""
    rows = graph.select("known_names")
    found: dict[str, dict[str, Row]] = {}  # rdflib's terms are slow to sort and to hash
    for row in sorted(rows, key=lambda r: (str(r["dataset"]), _KINDS.index(r["kind"]))):
        found.setdefault(plain(row["label"]), {})[str(row["dataset"])] = row
    return {name: list(each.values()) for name, each in found.items()}


class Known:
    def __init__(self, graph: Graph, paper: Paper) -> None:
        self.graph, self.paper = graph, paper
        self._meanings: dict[str, Meaning] = {}
        self.confirmation, self.differs = cache(self._confirmation), cache(self._differs)

    def meaning(self, label: str) -> Meaning:
        if label not in self._meanings:
            rows = self._bearers(label)
            tables = [row for row in rows if row["field"] == "tabular"]
            if tables and self.fields & {"graphs", "tabular"} == {"graphs"}:  # made into a graph
                rows = [row for row in rows if row not in tables]
            self._meanings[label] = self._meant(rows)
        return self._meanings[label]

    def within(self, label: str) -> list[URIRef]:
        """The datasets whose own name is the longest that is a part of the label."""
        words = re.findall(r"[^\W_]+", label)[:12]
        spans = (words[a:b] for a in range(len(words)) for b in range(a + 1, len(words) + 1))
        for name in sorted((plain("".join(each)) for each in spans), key=len, reverse=True):
            if found := [r["dataset"] for r in self._names.get(name, []) if r["kind"] == "own"]:
                return found
        return []

    def named_in(self, sentence: str) -> list[str]:
        """The longest names in it that mean a dataset. In small letters they are only words."""
        words, found, start = [*re.finditer(r"[^\s,;:()\[\]^]*[^\W_]", sentence)], [], 0
        while start < len(words):
            spans = (words[start:end] for end in range(min(start + 5, len(words)), start, -1))
            names = (sentence[each[0].start() : each[-1].end()] for each in spans)
            known = (n for n in names if plain(n) in self._names and not n.islower())
            name = next((each for each in known if self.meaning(each).dataset), "")
            found += [name] * bool(name)
            start += len(name.split()) or 1
        return found

    def with_counts_of(self, label: str) -> URIRef | None:
        """The one dataset that has two counts which the paper's tables give for another name."""
        tabled = self.mentions.statistics([label])
        theirs = {(s.name, s.value) for s in tabled if s.value >= 1000 and s.value % 100}
        fitting = [
            each
            for each in (self._labels if len(theirs) > 1 else ())
            if len(theirs & self.counts(each).items()) > 1
            and all(self.counts(each).get(n, v) == v for n, v in theirs if n in _IDENTIFYING)
        ]
        return fitting[0] if len(fitting) == 1 else None

    def about(self, dataset: URIRef) -> Row:
        return self.graph.select("known", dataset=dataset)[0]

    def names(self, dataset: URIRef) -> set[str]:
        return self._labels.get(dataset, set())

    def counts(self, dataset: URIRef) -> dict[str, int]:
        rows = self.graph.select("holdings", dataset=dataset)
        return {r["name"]: r["value"] for r in rows if not r["given"] and r["name"] != "timed"}

    def sources(self, dataset: URIRef) -> list[Source]:
        ranked = grouped(self.graph.select("addresses", dataset=dataset), lambda row: row["rank"])
        return [
            Source(
                addresses=list(dict.fromkeys(row["url"] for row in rows)),
                size=rows[0]["size"] or 0,
                reads={row["name"]: row["value"] for row in rows if row["name"]},
            )
            for rows in ranked.values()
        ]

    def agreeing(self, dataset: URIRef) -> dict[str, int]:
        """Its counts that the paper gives too, in a table or a sentence."""
        names = self.names(dataset)
        if not (counts := self.counts(dataset)):
            return {}
        numbers, tabled = self.mentions.numbers(names), self.mentions.statistics(names)
        found = {}
        for name, count in counts.items():
            forms = {count, 2 * count} if name == "edges" else {count}
            stated = any(s.name == name and _is_about(s, n, 0) for s in tabled for n in forms)
            if (stated or forms & numbers) if count >= _TELLING else (stated and name == "series"):
                found[name] = count
        return found

    def _confirmation(self, dataset: URIRef) -> str:
        same = in_words({} if self.differs(dataset) else self.agreeing(dataset))
        return same and f"the paper's counts ({same})"

    @cached_property
    def mentions(self) -> Mentions:
        return Mentions(self.paper)

    @cached_property
    def _labels(self) -> dict[URIRef, set[str]]:
        return self.graph.index(_labels_by_dataset)

    @cached_property
    def _names(self) -> dict[str, list[Row]]:
        return self.graph.index(_rows_by_name)

    def _bearers(self, label: str) -> list[Row]:
        bare = split_label(label)[0]
        spellings = (plain(each) for each in (label, bare, _FILLER.sub("", bare)))
        rows = next((self._names[each] for each in spellings if each in self._names), [])
        is_word = bare.isalpha() and bare.istitle()  # `Math` is a subject, and `MATH` a dataset
        return [r for r in rows if not (is_word and r["kind"] == "shared" and r["label"].isupper())]

    @cached_property
    def fields(self) -> set[str]:
        """By the paper's words, and by its datasets whose names leave no doubt."""
        cues = lexicon_file("datasets")["fields"] | lexicon_file("datasets")["narrow_fields"]
        found = {name for name, cue in cues.items() if re.search(cue, self.mentions.subject, re.I)}
        labels = {each.dataset for each in self.paper.claims}
        for label in labels | {each.dataset for each in self.paper.statistics}:
            rows = self._bearers(label)
            found |= {rows[0]["field"]} if len(rows) == 1 and rows[0]["kind"] == "own" else set()
        return found

    def _meant(self, rows: list[Row]) -> Meaning:
        if not rows or (len(rows) == 1 and rows[0]["kind"] == "own"):
            return Meaning(rows[0]["dataset"] if rows else None)
        possible = [row for row in rows if not self.differs(row["dataset"])]
        merits = {
            row["dataset"]: (len(self.agreeing(row["dataset"])), -_KINDS.index(row["kind"]))
            for row in possible
        }
        best = max(merits.values(), default=(0, 0))
        narrow = lexicon_file("datasets")["narrow_fields"]
        in_field = [r for r in possible if r["kind"] == "shared" and r["field"] in self.fields]
        own = [row for row in rows if row["kind"] == "own"]
        name = rows[0]["label"].lower()
        said = " ".join(each for each in self.mentions.sentences if name in each.lower())
        told = [
            row
            for row in possible
            if row["kind"] == "shared" and re.search(narrow.get(row["field"], "(?!)"), said, re.I)
        ]
        for chosen in (
            [row for row in told if merits[row["dataset"]][0] or not best[0]],
            [row for row in possible if best[0] and merits[row["dataset"]] == best],
            [row for row in possible if self._spelt_out(row)],
            [row for row in in_field if row["field"] in narrow],
            in_field + [row for row in own if not in_field or row["field"] in self.fields],
        ):
            if len(chosen) == 1:
                return Meaning(chosen[0]["dataset"])
            if chosen:
                return Meaning(others=[row["dataset"] for row in chosen])
        likely = [row for row in rows if row["field"] in self.fields or not self.fields]
        return Meaning(others=[row["dataset"] for row in likely])

    def _spelt_out(self, row: Row) -> bool:
        """Whether the text has its full name, which the tables have only as this shorter one."""
        full = self.about(row["dataset"])["name"]
        kinds = [each["kind"] for each in self._names.get(plain(full), [])]
        labelled = any(plain(each.dataset) == plain(full) for each in self.paper.claims)
        if row["kind"] == "own" or kinds != ["own"] or labelled:
            return False
        return any(full in each for each in self.mentions.about([full]) if "data" in each)

    def _differs(self, dataset: URIRef) -> bool:
        """Whether the paper's tables give it other counts, or those of another kind of data."""
        counts, tabled = self.counts(dataset), self.mentions.statistics(self.names(dataset))
        of_rows = counts.keys() & {"test_size", "samples"} and not any(
            map(_OF_A_GRAPH.search, counts)
        )
        if of_rows and any(_OF_A_GRAPH.search(each.name) for each in tabled):
            return "relations" not in counts
        for name in counts.keys() & {*_IDENTIFYING}:
            theirs = [each for each in tabled if each.name == name]
            parts = _WORDS if name == "samples" else ()  # a table may count one part alone
            ours = [counts[each] for each in (name, *parts) if each in counts]
            exact = name in _CUT and all(each.value % 100 for each in theirs)
            slack = 1.5 / counts[name] if exact else 0.01  # some count an id for padding
            if theirs and not any(_is_about(s, n, slack) for s in theirs for n in ours):
                return True
        return False


def in_words(counts: dict[str, int]) -> str:
    named = (f"{count:,} {_WORDS.get(name, name)}" for name, count in counts.items())
    return ", ".join(named).replace("_size", " examples").replace("_", " ")


def _is_about(statistic: Statistic, count: int, slack: float) -> bool:
    """`22.4K` stands for any count that rounds to it, or is cut to it."""
    rough = re.fullmatch(r"([\d.,]+) ?([kmb])", statistic.printed.lower())
    step = last_digit(rough[1], 0) * _UNITS[rough[2]] if rough else 0.5
    return abs(statistic.value - count) < max(step, slack * count)
