"""What the text around a table says about it: its metric, its dataset, its amounts."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from repro_nb.core.paper import NO_DATASET
from repro_nb.papers.claims import words
from repro_nb.papers.claims.acronyms import spellings
from repro_nb.papers.claims.datasets import (
    called_datasets,
    is_source,
    listed_with,
    presented_datasets,
    tested_on,
    unexplained,
    with_size,
)
from repro_nb.papers.claims.kinds import first_sentence
from repro_nb.papers.claims.labels import Label, is_metric, read_label
from repro_nb.papers.claims.lexicon import Names, distinct, listed
from repro_nb.papers.claims.metrics import metrics_in
from repro_nb.papers.claims.multipliers import multipliers_in, spelled
from repro_nb.papers.claims.naming import initials, named_in
from repro_nb.papers.document import Block, Document, Table
from repro_nb.papers.text import plain

_SECTION, _WHOLE = "the section's text", "the paper as a whole"
_TRAINING = re.compile(r"(?i)cross.?entropy")
"""Outside a caption this is the loss that is trained on."""
_REPORTS = re.compile(
    r"\b[Ww]e (?:\w+ )?(?:report|give|measure|list|show the|score)|\b(?:metric|measure) is\b"
    r"|\b(?:is|are) (?:reported|measured (?:by|as))"
    r"|\b(?:[Ee]ach entry|[Ee]ntries|[Nn]umbers) (?:is|are)"
)
_FALLS = re.compile(r"\b(?:low|small|less)\w* (?:\w+ ){0,3}(?:better|best)\b|↓", re.I)
_MEASURED_BY = re.compile(
    r"(?:w\.r\.t\.?|with respect to|in terms of|measured by) (?:the )?((?:[\w@-]+ ){1,3}?)\(?[↓↑]"
)
_CLAUSE = re.compile(
    r"[.;] |, (?:and |while )?(?=(?:\S+ ){1,4}(?:for|on) )| and (?=(?:\S+ ){1,4}for )"
)
_SENTENCE = re.compile(r"(?<=[a-z\d)\]]{2}[.!?])(?<!Tab\.)(?<!Fig\.)(?<! al\.) (?=[A-Z])")


@dataclass(frozen=True)
class Found:
    """A label from outside the grid. `doubt` says why it may be wrong."""

    text: str = ""
    doubt: str = ""
    remote: bool = False
    """True if nothing that speaks of the table names it."""


class Context:
    def __init__(self, document: Document, datasets: Iterable[str]) -> None:
        self.document = document
        self.blocks = [b for b in document.blocks if not b.section.lower().startswith("references")]
        self.text = " ".join(b.text for b in self.blocks if b.kind != "heading")
        self.front = f"{document.title}. {document.abstract}"
        presented = presented_datasets(document.title, document.abstract, self.text)
        self.presented_datasets = Names(presented)
        self.stated_datasets = Names(
            [name for name in datasets if len(name) > 1 and not name[0].isdigit()], any_case=False
        )
        self._spellings: dict[str, list[str]] = {}
        called = {name for name in called_datasets(self.text) if not self._is_field(name)}
        self.called_datasets = Names(called | presented, any_case=False)

    def _is_field(self, acronym: str) -> bool:
        """`An ASR dataset` names none, in a paper whose title spells ASR out."""
        title = self.document.title.lower()
        spelt = any(phrase in title for phrase in self.spelled_out(acronym))
        return spelt and not re.search("data|corpus|benchmark", title)

    @cached_property
    def sentences(self) -> list[str]:
        prose = (b.text for b in self.blocks if b.kind in ("paragraph", "footnote"))
        return [sentence for text in prose for sentence in _SENTENCE.split(text)]

    @cached_property
    def with_multipliers(self) -> set[str]:
        return {sentence for sentence in self.sentences if multipliers_in(spelled(sentence))}

    def dataset_evidence(self, label: str) -> float:
        """From 0 to 1: how sure it is that a label names a dataset."""
        known = listed("datasets", "names", "labels")
        if is_metric(label) and label in self._metric_initials:
            return 0
        if known.covers(label) or self.stated_datasets.covers(label):
            return 1
        if self.called_datasets.covers(label):
            return 0.8
        if words.TRAINED_ON.search(label) or words.PRETRAINING.search(label):
            return 0
        return 0.7 if self.datasets_in(label) or known.search(label) else 0

    @cached_property
    def _metric_initials(self) -> set[str]:
        captions = " ".join(table.caption for table in self.document.tables)
        names = listed("metrics", "names").find(f"{self.text} {captions}")
        return {"".join(word[0] for word in name.split()).upper() for name in names}

    def spelled_out(self, acronym: str) -> list[str]:
        if acronym not in self._spellings:
            cells = (cell.text for table in self.document.tables for cell in table.cells)
            captions = (table.caption for table in self.document.tables)
            texts = (self.front, *self.sentences, *captions, *cells)
            self._spellings[acronym] = spellings(acronym, texts)
        return self._spellings[acronym]

    @cached_property
    def metric_namesakes(self) -> set[str]:
        """Methods whose name is also a metric's. Each is listed among methods, or proposed."""
        found = set()
        for table in self.document.tables:
            heads = (c for c in table.cells if c.row == 0 and c.column < 3)
            column = next((c.column for c in heads if re.fullmatch("Methods?", c.text)), 0)
            cells = [read_label(c.text) for c in table.cells if c.column == column]
            title, *rows = dict.fromkeys(cells or [Label("")])
            alike = [row for row in rows if _is_acronym(row.text) and is_metric(row.text)]
            titled = words.METHOD_TITLE.fullmatch(title.text)
            if len(alike) == 1 < len(rows):
                name = alike[0].text
                defined = spellings(name, [self.front]) or name.lower() in initials(
                    self.document.title
                )
                if titled or defined or alike[0].own or alike[0].citation:
                    found.add(name)
        said = {name for name, explicit in named_in(self.document.abstract) if explicit}
        return {
            name
            for name in found | said | {self.document.title.partition(":")[0]}
            if is_metric(name) and name not in self._metric_initials
            if not any(map(words.MEASURE.search, self.spelled_out(name)))
        }

    def datasets_in(self, text: str) -> list[str]:
        """The datasets that a text names. Names that overlap are one."""
        lists = (listed("datasets", "names"), self.stated_datasets, self.called_datasets)
        spans: list[tuple[int, int]] = []
        for start, end in sorted(span for names in lists for span in names.spans(text)):
            if text[start:end].islower() and not re.search(r"[\d-]", text[start:end]):
                continue
            if spans and start < spans[-1][1]:
                spans[-1] = spans[-1][0], max(end, spans[-1][1])
            else:
                spans.append((start, end))
        training = {match.end() for match in words.TRAINED_ON.finditer(text)}
        tested = [span for span in spans if span[0] not in training] or spans
        found = [text[start:end] for start, end in tested]
        found.sort(key=lambda name: not lists[0].search(name))
        counts = Counter(found)

        def usual(name: str) -> str:
            """Of `Set` and `Set-10`, the commoner stands for both, or else the longer."""
            kin = (other for other in counts if _extends(name, other) or _extends(other, name))
            return max(kin, key=lambda other: (counts[other] // 3, len(other)))

        spellings = {name: usual(name) for name in counts}
        return [spellings[name] for name in found]

    def method(self, table: Table, is_method: Callable[[str], bool]) -> str:
        """The one method that the caption names, if it does."""
        names = re.findall(r"[A-Za-z][\w+]*(?:[-/]\w+)*", first_sentence(table.caption))
        found = distinct(name for name in names if not name.islower() and is_method(name))
        return found[0] if len(found) == 1 else ""

    def dataset(self, table: Table) -> Found:
        corner = next((read_label(c.text).text for c in table.cells if c.row == c.column == 0), "")
        if listed("datasets", "names").search(corner) and len(corner) < 40:
            return Found(corner)

        def named(text: str) -> list[str]:
            return tested_on(text, self.datasets_in(text), table.caption)

        found = self._look("dataset", table, named, lambda _: [])
        if not found or found.remote:
            trained = not found or is_source(found.text, self.text)
            if name := unexplained(table.caption, self.document, anywhere=trained):
                found = Found(name, "The dataset is guessed from a name in the caption.", True)
        if found and found.text:
            found = replace(found, text=with_size(found.text, table.caption, self.sentences))
        if found and (several := listed_with(found.text, first_sentence(table.caption))):
            return Found(several, "The caption names several datasets, and the table names none.")
        return found or Found("", NO_DATASET, True)

    def metric(self, table: Table) -> Found:
        def weak(text: str) -> list[str]:
            if text == first_sentence(table.caption):
                return [re.sub("(?<=rror)s$", "", x) for x in listed("metrics", "weak").find(text)]
            return re.findall(r"\berror", text) if text == self._reporting(table) else []

        data = {cell.row for cell in table.cells if re.match(r"\d*\.\d", cell.text)}
        edge = (cell for cell in table.cells if cell.column == 0 and cell.row < 3)
        captioned = metrics_in(table.caption)
        # Beside numbers, a short name may as well be that of a method.
        corner = (
            text
            for cell in edge
            for text in [read_label(cell.text).text]
            if cell.row not in data or len(data) < 3 or (metrics_in(text) and not captioned)
        )
        titles = [x for x in corner if len(x) > 2 and is_metric(x)]
        if len(titles) == 1 and titles[0] not in self.metric_namesakes:
            return Found(titles[0])
        opening = first_sentence(table.caption)
        alone = len(re.findall("[↓↑]", opening)) == 1 and len(metrics_in(opening)) < 2
        if alone and (arrowed := _MEASURED_BY.search(opening)):
            return Found(arrowed[1].strip())

        def named(text: str) -> list[str]:
            names = [x for x in metrics_in(text) if x not in self.metric_namesakes]
            return [x for x in names if text in table.caption or not _TRAINING.match(x)]

        found = self._look("metric", table, named, weak)
        return found or Found("", "The paper does not name the metric near this table.", True)

    def _reporting(self, table: Table) -> str:
        """The sentences of the table's section that say what is reported."""
        near = (b.text for b in self.blocks if b.section == table.section and b.kind == "paragraph")
        return " ".join(s for text in near for s in _SENTENCE.split(text) if _REPORTS.search(s))

    def falls(self, table: Table) -> bool:
        """Whether the words about a table say that lower is better."""
        near = (b.text for b in self.blocks if b.section == table.section)
        texts = (table.caption, self.citing(table), *near, *(cell.text for cell in table.cells))
        return any(map(_FALLS.search, texts))

    def citing(self, table: Table) -> str:
        """The sentences that cite the table."""
        sentences = (s for b in self._citing_blocks(table) for s in _SENTENCE.split(b.text))
        return " ".join(filter(mention(table).search, sentences))

    def section(self, table: Table) -> str:
        """The section that first cites the table, which may have floated into another."""
        return next((block.section for block in self._citing_blocks(table)), table.section)

    def _citing_blocks(self, table: Table) -> list[Block]:
        paragraphs = (b for b in self.blocks if table.label and b.kind == "paragraph")
        return [block for block in paragraphs if mention(table).search(block.text)]

    def metric_paired_with(self, dataset: str, table: Table) -> Found | None:
        """The metric of a clause such as `F1 for A`, in the caption or else in the text."""
        names = Names([dataset])
        for texts in ([table.caption], self._metric_sentences):
            clauses = (clause for text in texts for clause in _CLAUSE.split(text))
            found = distinct(
                name
                for clause in filter(names.search, clauses)
                for name in metrics_in(clause)
                if name not in self.metric_namesakes
            )
            if len(found) == 1:
                sure = texts == [table.caption]
                return Found(found[0], "" if sure else "The metric is taken from the paper's text.")
        return None

    @cached_property
    def _metric_sentences(self) -> list[str]:
        stating = re.compile(r"metric|measur|evaluat|report", re.I)
        return [s for s in self.sentences if stating.search(s) and metrics_in(s)]

    def _look(
        self,
        what: str,
        table: Table,
        find: Callable[[str], list[str]],
        fallback: Callable[[str], list[str]],
    ) -> Found | None:
        for place, text, sure in self._surroundings(table, what):
            names = find(text) or fallback(text)
            if not names:
                continue
            counts = Counter(map(plain, names))
            options = sorted(distinct(names), key=lambda name: -counts[plain(name)])
            lead = [counts[plain(name)] for name in options[:2]]
            near = "caption" in place or (what == "dataset" and place != _WHOLE)
            if not near and lead[0] < (3 if what == "metric" else 1.5) * sum(lead[1:]):
                choice = ", ".join(options[:4])
                return Found(
                    "", f"The table does not name the {what}; {place} names {choice}.", True
                )
            rivals = f", which names {', '.join(options[:4])}" if len(options) > 1 else ""
            doubt = f"The {what} is taken from {place}{rivals}." if rivals or not sure else ""
            return Found(options[0], doubt, remote=place in (_SECTION, _WHOLE))
        return None

    def _surroundings(self, table: Table, what: str) -> Iterator[tuple[str, str, bool]]:
        """Texts about the table, the closest first, and whether one name in them is certain."""
        yield "the sub-caption", table.title, True
        yield "the caption", first_sentence(table.caption), True
        yield "the caption", table.caption, True
        citing = self._citing_blocks(table)
        yield "the sentence that cites the table", self.citing(table), True
        section = self.section(table)
        yield "the heading of the section", section, True
        yield "the paragraph that cites the table", " ".join(b.text for b in citing), False
        outer = section.partition(" ")[0].rpartition(".")[0]
        headings = (b.text for b in self.blocks if b.kind == "heading")
        above = " ".join(text for text in headings if outer and text.startswith(f"{outer} "))
        yield "the heading of the enclosing section", above, False
        near = " ".join(b.text for b in self.blocks if b.section == section)
        whole = f"{self.document.title} {self.document.abstract} {self.text}"
        short = len(self.document.tables) == 1 and len(whole) < 5000
        if what == "metric":
            yield _SECTION, self._reporting(table), short
        yield _SECTION, near, short
        yield _WHOLE, whole, False


def mention(table: Table) -> re.Pattern[str]:
    number = re.escape(table.label.rpartition(" ")[2])
    return re.compile(rf"\bTab(?:les?|\.)? ?(?:\w+(?:,| and) )*{number}\b", re.I)


def _is_acronym(name: str) -> bool:
    return name.isupper() or bool(re.fullmatch(r"[A-Z][a-z][A-Z]+", name))


def _extends(name: str, longer: str) -> bool:
    """`Set-10` extends `Set`, but `Set-100` does not extend `Set-10`."""
    return bool(re.search(rf"{re.escape(name)}(?!(?<=\d)\d)", longer))
