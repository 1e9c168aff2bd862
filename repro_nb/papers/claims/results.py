"""Turn the entries of a results table into claims."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

from repro_nb.core.paper import Claim, Statistic
from repro_nb.papers.claims import words
from repro_nb.papers.claims.asides import is_aside, is_objective
from repro_nb.papers.claims.conditions import Qualifier, captioned, qualifier
from repro_nb.papers.claims.context import Context, Found
from repro_nb.papers.claims.cut_offs import CutOffs
from repro_nb.papers.claims.kinds import first_sentence
from repro_nb.papers.claims.labels import Label, is_metric, is_numeric, read_label, split_metric
from repro_nb.papers.claims.layout import Axis, Entry, Sheet
from repro_nb.papers.claims.lexicon import listed
from repro_nb.papers.claims.marks import each_mark
from repro_nb.papers.claims.methods import Methods
from repro_nb.papers.claims.metrics import metrics_in
from repro_nb.papers.claims.numbers import Number
from repro_nb.papers.claims.ownership import Ownership
from repro_nb.papers.claims.roles import Roles, assign_roles
from repro_nb.papers.claims.statistics import entry_statistics
from repro_nb.papers.claims.units import Units
from repro_nb.papers.document import Table

_BUDGET = r" (?:after|within|under|given|(?:at|for|with) (?:the |an? )?(?:same|equal|fixed)) "
"""A cost that follows these words limits the results, and is not what the table gives."""


@dataclass
class _Reading:
    """The labels of one entry, by role."""

    method: Label | None = None
    dataset: str = ""
    metric: str = ""
    qualifiers: list[Qualifier] = field(default_factory=list)


class ResultsTable:
    """The claims of one table, and any dataset statistics among its rows."""

    def __init__(
        self, table: Table, sheets: list[Sheet], context: Context, owners: Ownership
    ) -> None:
        self.table, self._context, self._owners = table, context, owners
        self._dataset, self._metric = context.dataset(table), context.metric(table)
        self._method = _method_of(table, context, owners)
        self._cut_offs = CutOffs(table, context)
        self._captioned = captioned(table)
        self._units = Units(table, context)
        self._metrics: dict[str, Found] = {}
        self.statistics: list[Statistic] = []
        self.drafts = [draft for sheet in sheets for draft in self._read(sheet)]

    def _read(self, sheet: Sheet) -> Iterator[tuple[Claim, list[Qualifier]]]:
        roles = assign_roles(
            sheet, self.table, self._context, self._owners, self._dataset, self._metric
        )
        opening = first_sentence(self.table.caption)
        subject = re.split(_BUDGET, opening)
        costs = words.COST.search(subject[0]) and not metrics_in(self.table.caption)
        costs = costs and not re.search(
            r"result|performance|error|score|return|reward", opening, re.I
        )
        methods = Methods(sheet, roles, self._owners, opening)
        previous: dict[tuple[int, int], Claim] = {}
        for entry in sheet.entries:
            texts = {axis: read_label(text).text for axis, text in entry.labels.items()}
            if entry.numbers[0].spread is None and any(map(words.SPREAD.fullmatch, texts.values())):
                left, above = (entry.row, entry.column - 1), (entry.row - 1, entry.column)
                across = any(words.SPREAD.fullmatch(texts[a]) for a in texts if a.place == "header")
                if mean := previous.get(left if across else above):
                    mean.spread = entry.numbers[0].value
                continue
            reading = self._label(entry, roles)
            if self._take_statistic(entry, reading, roles) or (costs and not reading.metric):
                continue
            if self._is_no_result(entry, texts, roles):
                continue
            for number in entry.numbers:
                if not number.is_count:
                    draft = self._claim(entry, number, reading, roles, methods)
                    previous[entry.row, entry.column] = draft[0]
                    yield draft

    def _metric_on(self, dataset: str) -> Found:
        """The metric of the text, which may differ from one dataset to the next."""
        if dataset not in self._metrics:
            paired = self._metric.doubt and self._context.metric_paired_with(dataset, self.table)
            self._metrics[dataset] = paired or self._metric
        return self._metrics[dataset]

    def _is_no_result(self, entry: Entry, texts: dict[Axis, str], roles: Roles) -> bool:
        if entry.numbers[0].printed.startswith("+"):
            return True
        main = (roles.method, roles.metric, roles.dataset)
        return any(
            is_aside(text)
            and not (axis is roles.method and self._owners.names(text))
            and not (axis is roles.metric and is_objective(text, self.table.caption))
            for axis, text in texts.items()
            if axis.place == "header"
            or axis in main
            or words.CHANGE.match(text)
            or text.lower().startswith("number of")
            or (axis.place == "stub" and all(map(is_aside, axis.labels)))
        )

    def _take_statistic(self, entry: Entry, reading: _Reading, roles: Roles) -> bool:
        """Some tables put the sizes of their datasets beside the results."""
        for axis, label in entry.labels.items():
            name = words.statistic_name(label)
            ratio = name in ("label_rate", "density", "sparsity", "homophily")
            counted = entry.numbers[0].is_whole or entry.numbers[0].is_count or "#" in label
            if axis is roles.method and (
                (name and (counted or ratio)) or re.search(r"(^| )#", label)
            ):
                if reading.dataset:
                    self.statistics += entry_statistics(entry, reading.dataset, label, self.table)
                return True
        return False

    def _label(self, entry: Entry, roles: Roles) -> _Reading:
        reading = _Reading()
        rest: list[tuple[Axis, str]] = []
        for axis, raw in entry.labels.items():
            label = read_label(raw)
            if axis is roles.method:
                reading.method = label
            elif axis is roles.metric:
                metric, other = split_metric(label.text)
                if not metric and self._context.dataset_evidence(other):
                    rest.append((axis, other))
                elif self._is_vague_without(other, metric, label.text):
                    reading.metric = label.text
                else:
                    reading.metric = metric or other
                    rest += [(axis, other)] * bool(metric and other)
            elif axis is roles.dataset:
                rest.insert(0, (axis, label.text))
            else:
                rest.append((axis, label.text))
        for axis, text in rest:
            metric, other = split_metric(text)
            is_dataset = axis is roles.dataset and not (metric and not other and len(text) > 2)
            if metric and not reading.metric and not (is_dataset and not other):
                reading.metric, text = metric, other
            elif metric and len(text) > 1 and not (other or is_dataset) and axis.place == "header":
                reading.metric, text = f"{metric} {reading.metric}", ""
            unsettled = roles.dataset is not None or bool(self._dataset.doubt)
            if unsettled and not words.TRAINING_DATA.search(axis.title):
                is_dataset = is_dataset or self._context.dataset_evidence(text) >= 0.7
            if axis is roles.metric and roles.dataset and roles.dataset not in entry.labels:
                is_dataset = not words.SPLIT.search(text)
            if text and is_dataset and not reading.dataset:
                reading.dataset, text = self._split_dataset(text)
            elif (
                is_dataset
                and axis.place == "header"
                and _is_pair(text) != _is_pair(reading.dataset)
            ):
                reading.dataset, text = " ".join(sorted((reading.dataset, text), key=_is_pair)), ""
            if axis.prefixes_metric and text.isalpha() and not words.SPLIT.search(text):
                reading.metric = f"{text} {reading.metric}"
            elif text:
                reading.qualifiers.append(qualifier(axis, text, self.table, self._context))
        corner = read_label(roles.method.title).text if roles.method else ""
        if not reading.dataset and listed("datasets", "names").search(corner) and len(corner) < 40:
            reading.dataset = corner
        if reading.method is None and roles.method:
            self._find_stray_method(entry, reading, roles.method)
        return reading

    def _is_vague_without(self, word: str, metric: str, label: str) -> bool:
        """`loss` alone does not say what `Huber loss` does."""
        vague = label == f"{word} {metric}" and listed("metrics", "weak").covers(metric)
        return vague and not (words.SPLIT.search(word) or self._context.dataset_evidence(word))

    def _split_dataset(self, text: str) -> tuple[str, str]:
        name, note = Label(text).parts
        bracketed = note and text.endswith(")")
        return (name, note) if bracketed and self._context.dataset_evidence(name) else (text, "")

    @staticmethod
    def _find_stray_method(entry: Entry, reading: _Reading, methods: Axis) -> None:
        """A name that spans two label columns or header rows lies on the neighbouring axis."""
        for option in reading.qualifiers[:: 1 if methods.place == "group" else -1]:
            beside = option.axis and methods.place in (option.axis.place, "group")
            beside = beside and not (option.axis and _lists_test_data(option.axis))
            if option.axis and beside and not is_numeric(option.text):
                reading.method = read_label(entry.labels[option.axis])
                reading.qualifiers.remove(option)
                return

    def _claim(
        self, entry: Entry, number: Number, reading: _Reading, roles: Roles, methods: Methods
    ) -> tuple[Claim, list[Qualifier]]:
        qualifiers = list(reading.qualifiers)
        dataset = Found(reading.dataset) if reading.dataset else self._dataset
        metric = Found(reading.metric) if reading.metric else self._metric_on(dataset.text)
        doubts = [*roles.doubts]
        if entry.row in self.table.guessed_rows:
            doubts.append("The table does not show which group of rows this one belongs to.")
        if number.among > 1:
            metric, dataset, part = self._part(entry, number, metric, dataset)
            qualifiers = [q for q in qualifiers if q.text.count("/") != number.among - 1]
            qualifiers += [
                Qualifier("split" if words.SPLIT.fullmatch(part) else "part", part, True)
            ] * bool(part)
        metric, qualifiers = self._cut_offs.complete(metric, qualifiers)
        assumed = Found("", "The row names no method.") if roles.method else self._method
        label = reading.method or Label(assumed.text)
        doubts.append("" if reading.method else assumed.doubt)
        method = methods.of(entry, label)
        if method.includes_addition:
            qualifiers = [q for q in qualifiers if q.axis is not roles.addition]
        if method.variant:
            qualifiers.insert(0, Qualifier("variant", method.variant, True))
        doubts.append(method.doubt)
        qualifiers = [q for q in qualifiers if not (q.backbone and q.text in method.name)]
        qualifiers += self._captioned
        qualifiers.append(Qualifier("mark", label.marks))
        qualifiers.append(Qualifier("source", label.citation))
        qualifiers.append(Qualifier("sub_table", self.table.title))
        qualifiers.append(Qualifier("row", str(entry.row + 1), last_resort=True))
        qualifiers.append(Qualifier("column", str(entry.column + 1), last_resort=True))
        unit = self._units.of(number, entry.printed_labels, metric.text, dataset.text)
        claim = Claim(
            method=method.name,
            dataset=dataset.text,
            metric=metric.text,
            value=number.value,
            printed=number.printed,
            spread=self._units.spread(number, entry.printed_labels, metric.text, unit),
            unit=unit,
            lower_is_better=not metric.text and self._falls,
            own=method.own,
            introduced=method.own and self._owners.introduces(label, has_rivals=methods.has_rivals),
            spelled_out=self._context.spelled_out(method.name),
            marks=_marks(entry, number),
            table=self.table.label,
            page=self.table.page,
            doubts=[doubt for doubt in (*doubts, dataset.doubt, metric.doubt) if doubt],
        )
        return claim, qualifiers

    @cached_property
    def _falls(self) -> bool:
        return self._context.falls(self.table)

    def _part(
        self, entry: Entry, number: Number, metric: Found, dataset: Found
    ) -> tuple[Found, Found, str]:
        """The labels of one number of `1.2 / 3.4`, from a label or caption cut the same way."""
        index, count = number.index, number.among
        name = r"[\w@.-]+"
        texts = [metric.text, dataset.text, *entry.labels.values(), self.table.caption]
        for text in texts:
            if match := re.search(
                rf"{name}(?: ?/ ?{name}){{{count - 1}}}", text.replace("and/or", "")
            ):
                part = match[0].split("/")[index].strip(" .")
                if is_metric(part):
                    return Found(part), dataset, ""
                if text == dataset.text and self._context.dataset_evidence(part):
                    return metric, Found(part), ""
                return metric, dataset, part
        if len(named := metrics_in(self.table.caption)) == count:
            return Found(named[index], "The metrics follow the caption's order."), dataset, ""
        doubt = "The cell holds several numbers, and the table does not say what each is."
        return Found(metric.text, doubt), dataset, str(index + 1)


def _marks(entry: Entry, number: Number) -> list[str]:
    labelled = (mark for raw in entry.printed_labels for mark in each_mark(read_label(raw).marks))
    return list(dict.fromkeys((*number.marks, *labelled)))


def _lists_test_data(axis: Axis) -> bool:
    titles = (words.DATASET_TITLE, words.SPLIT, re.compile(r"(?i)\b(?:sets?|splits?|subsets?)\b"))
    return not axis.shared and any(title.search(axis.title) for title in titles)


def _is_pair(text: str) -> bool:
    """Whether a label is a pair of languages, which names a part of a translation corpus."""
    return bool(re.fullmatch(r"[A-Za-z]{2} ?[-–→] ?[A-Za-z]{2}", text))


def _method_of(table: Table, context: Context, owners: Ownership) -> Found:
    """The method of a table that lists none."""
    if name := context.method(table, owners.names):
        return Found(name)
    if name := context.method(table, listed("methods", "names").covers):
        return Found(name, "The method is taken from the caption.")
    assumed = "; the paper's own is assumed" if owners.main else ""
    return Found(owners.main, f"The table does not name the method{assumed}.")
