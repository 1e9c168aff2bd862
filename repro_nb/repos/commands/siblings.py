"""Telling the claim's command from those that the authors give for other rows of its table."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from repro_nb.core.grouping import grouped
from repro_nb.repos.commands.code import Code
from repro_nb.repos.commands.legends import Legend
from repro_nb.repos.commands.methods import Method, is_method_option
from repro_nb.repos.commands.row_names import Row, RowNames
from repro_nb.repos.commands.starts import Start
from repro_nb.repos.commands.vocabulary import is_incidental
from repro_nb.repos.decisions.programs import Program
from repro_nb.repos.lexicon import lexicon, matches


@dataclass(frozen=True)
class Meaning:
    """What an option's number stands for, where that bears on the row."""

    option: str
    value: str
    label: str
    words: frozenset[str]
    """Those of the label that some row has."""
    is_other: bool
    """It selects another row than the claim's."""

    def __str__(self) -> str:
        return f"Its {self.option} was {self.value}, which stands for {self.label}"


@dataclass(frozen=True)
class Sibling:
    row: Row
    start: Start
    """The one with the label."""
    words: frozenset[str]
    """Those of the label that the claim's row lacks."""


class Siblings:
    def __init__(
        self, names: RowNames, method: Method, starts: Sequence[Start], code: Code
    ) -> None:
        self._names, self._method, self._code = names, method, code
        self._documented = grouped((s for s in starts if s.is_documented), lambda s: s.program)
        self._labels: dict[Program, dict[object, list[Sibling | None]]] = {}

    def derived(self, start: Start) -> Start | None:
        """With the numbers that stand for the claim's row. None if one stands for another."""
        for name, legend in self._code.legends(start.program).items():
            fitting, given = self._fitting(legend), start.run.values.get(name)
            is_set = given is not None and str(given.value) in fitting
            if len(fitting) == 1 and not is_set and start.can_set(name):
                start = start.changed(name, fitting[0])
            start = start.without_carrying(name) if fitting else start
        meanings = self._meanings_of(start)
        if any(each.is_other for each in meanings):
            return None
        words = self._names.words.intersection(word for each in meanings for word in each.words)
        return replace(start, stands_for=words) if words else start

    def is_selected(self, words: frozenset[str]) -> bool:
        """These words are all of the claim's row."""
        return bool(words) and words >= self._names.words

    def meanings(self, program: Program, values: Mapping[str, object]) -> Iterator[Meaning]:
        names = self._names
        for name, legend in self._code.legends(program).items():
            value, fitting = str(values.get(name)), self._fitting(legend)
            if value in legend and (words := names.known_in(legend[value])):
                row = names.other_in(legend[value])
                is_rival = row is not None and (row.own or not self._method.is_own)
                is_other = value not in fitting if fitting else is_rival
                yield Meaning(name, value, legend[value], words, is_other)

    def _meanings_of(self, start: Start) -> list[Meaning]:
        if not self._code.legends(start.program):
            return []
        values = {name: given.value for name, given in start.run.values.items()}
        return list(self.meanings(start.program, values))

    def _fitting(self, legend: Legend) -> list[str]:
        """The values with most of the claim's row, if the others are of other rows."""
        known = {value: self._names.known_in(label) for value, label in legend.items()}
        fitting = {value: words for value, words in known.items() if self._names.fit(words)}
        most = max(map(len, fitting.values()), default=0)
        best = [value for value, words in fitting.items() if len(words) == most]
        return best if any(words for value, words in known.items() if value not in best) else []

    def labelled(self, start: Start) -> Sibling | None:
        """The other row that it is given for, here or wherever else the same command stands."""
        labels = self._labels_of(start.program)
        found = labels.get(_experiment(start), [])
        if not found and not start.is_documented:
            # All that is known to be run with this program is other rows.
            is_all = all(each and all(each) for each in labels.values())
            found = [each for group in labels.values() for each in group] * is_all
        return found[0] if found and all(found) else None

    def is_of_another(self, before: Start, after: Start) -> bool:
        """`before` is given for another row, and what we changed does not make it the claim's."""
        sibling = self.labelled(before) or self.labelled(after)
        if sibling is None:
            return False
        if any(each.words & sibling.words for each in self._meanings_of(after)):
            return True
        said, lacking = self._said(after), self._names.words - set(sibling.row.words)
        chosen = ((n, g.value) for n, g in after.given.items() if is_method_option(n))
        for name, value in chosen:
            old = sibling.start.run.values.get(name)
            if old is None or old.value != value:
                said |= self._names.known_in(self._method.stem)
        if lacking:
            return not lacking <= said
        return not sibling.words <= self._said(sibling.start) - said

    def _said(self, start: Start) -> frozenset[str]:
        """The words of rows that the command itself has."""
        given = {name: each.value for name, each in start.given.items() if not is_incidental(name)}
        texts = [name if value is True else str(value) for name, value in given.items()]
        if not start.is_documented:
            texts += [str(g.value) for n, g in start.run.values.items() if is_method_option(n)]
        texts += [start.program.path, *(each.label for each in self._meanings_of(start))]
        return self._names.known_in(" ".join(texts))

    def _labels_of(self, program: Program) -> dict[object, list[Sibling | None]]:
        """For each of its experiments. None is a label with the claim's own row."""
        if program not in self._labels:
            found = self._labels[program] = {}
            read: dict[tuple[str, ...], list[Sibling | None]] = {}
            for start in self._documented.get(program, []):
                if start.labels not in read:
                    read[start.labels] = self._read(start)
                its = (each and replace(each, start=start) for each in read[start.labels])
                found.setdefault(_experiment(start), []).extend(its)
        return self._labels[program]

    def _read(self, start: Start) -> list[Sibling | None]:
        """The nearest label that names a row counts."""
        names = self._names
        for label in start.labels:
            if row := names.other_in(label):
                words = names.known_in(label).intersection(row.words) - names.words
                return [Sibling(row, start, words)]
            if names.is_claimed(label):
                return [None]
        return []


def _settings(start: Start) -> list[tuple[str, str]]:
    return sorted(
        each for each in start.settings.items() if not matches(lexicon().dataset, each[0])
    )


def _experiment(start: Start) -> object:
    """The same for one command on whatever dataset."""
    return *_settings(start), *sorted(start.environment.items())
