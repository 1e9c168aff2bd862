"""Which of the starts that fit a claim fit it best. No result has a say."""

import re
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property

from repro_nb.core.grouping import grouped
from repro_nb.core.paper import Value
from repro_nb.repos.commands.conditions import Condition
from repro_nb.repos.commands.datasets import Fit
from repro_nb.repos.commands.methods import Naming, is_method_option
from repro_nb.repos.commands.starts import Start
from repro_nb.repos.commands.vocabulary import is_incidental, tokens, vocabulary
from repro_nb.repos.decisions.translation import translated
from repro_nb.repos.decisions.values import UNKNOWN
from repro_nb.repos.hosts.notebooks import EXPORTED
from repro_nb.repos.hosts.repository import SHELL
from repro_nb.repos.lexicon import lexicon, matches, words
from repro_nb.repos.subject import Subject, parts


@dataclass(eq=False)
class Candidate:
    start: Start
    fit: Fit
    naming: Naming
    open: list[Condition]
    """The claim's conditions that no option of it sets."""

    @cached_property
    def identity(self) -> tuple[object, ...]:
        return self.start.program.path, *sorted(self.start.settings.items())

    @cached_property
    def names(self) -> set[str]:
        return self.own_names | set(tokens(self._introduction))

    @property
    def _introduction(self) -> str:
        return f"{self.start.heading} {self.start.context}"

    @cached_property
    def own_names(self) -> set[str]:
        """The words of its files, switches and values. A mere number names nothing."""
        given = {n: g.value for n, g in self.start.given.items() if not is_incidental(n)}
        texts = [n if v is True else v for n, v in given.items() if v is True or isinstance(v, str)]
        named = [*(part for path in self.start.paths for part in parts(path)), *map(str, texts)]
        return set(tokens(" ".join([*named, *self.start.stands_for])))

    def explains(self, condition: Condition) -> bool:
        wanted = tokens(condition.text)
        if len(wanted) == 1 and len(wanted[0]) == 1 and wanted[0].isalpha():
            stem = words(parts(self.start.program.path)[0])
            values = (g.value for n, g in self.start.given.items() if is_method_option(n))
            names = [stem * (len(stem) == 2), *(words(str(value)) for value in values)]
            return any(name[1].startswith(wanted[0]) for name in names if len(name) > 1)
        defaults = (g.value for g in self.start.run.values.values() if isinstance(g.value, str))
        is_default = len(condition.text) > 2 and condition.text.lower() in map(str.lower, defaults)
        is_opposite = _denied(self._introduction).intersection(wanted) != _denied(condition.text)
        said = self.own_names if is_opposite else self.names
        return bool(wanted) and (said.issuperset(wanted) or is_default)

    @property
    def unexplained(self) -> list[Condition]:
        return [each for each in self.open if not self.explains(each)]


def _denied(text: str) -> set[str]:
    """The first word of each thing that it does without."""
    return set(
        re.findall(r"\b(?:without|w o|no) (?:(?:using|the|any?) )*(\w+)", " ".join(tokens(text)))
    )


def least(candidates: list[Candidate], demerit: Callable[[Candidate], float]) -> list[Candidate]:
    scores = list(map(demerit, candidates))
    lowest = min(scores, default=0)
    return [each for each, score in zip(candidates, scores, strict=True) if score == lowest]


class Chooser:
    def __init__(self, starts: list[Start], subject: Subject) -> None:
        self._subject = subject
        self._documented = [start for start in starts if start.is_documented]
        self._programs = {start.program for start in self._documented}

    def surely(self, candidates: list[Candidate]) -> list[Candidate]:
        """By what makes one plainly the better. Of those that are one command, the first stays."""
        demerits: tuple[Callable[[Candidate], float], ...] = (
            lambda each: each.start.program.path.endswith(EXPORTED),
            lambda each: each.fit > Fit.ALIKE,
            lambda each: len(each.unexplained),
            lambda each: sum(len(set(tokens(c.text)) - each.own_names) for c in each.open),
            lambda each: each.start.is_aside(self._subject),
            lambda each: not self._is_presented(each),
            lambda each: each.naming > Naming.ALIKE,
            lambda each: each.start.cost,
            lambda each: not each.start.is_documented,
            lambda each: each.naming,
            lambda each: each.fit,
            lambda each: bool(each.start.undeclared),
            lambda each: each.start.loads_weights,
        )
        for demerit in demerits:
            candidates = least(candidates, demerit)
        unexplained = (condition.text for each in candidates for condition in each.unexplained)
        if all(re.fullmatch(vocabulary().usual, text.lower()) for text in unexplained):
            plain = list({each.identity: each for each in candidates}.values())[:200]
            candidates = [c for c in candidates if not any(_yields(c, other) for other in plain)]
        return candidates

    def is_exact(self, candidate: Candidate) -> bool:
        """No altered command can be surely better."""
        start = candidate.start
        is_named = candidate.fit <= Fit.ALIKE and candidate.naming <= Naming.ALIKE
        return is_named and not (
            start.cost or candidate.unexplained or start.is_aside(self._subject)
        )

    def likely(
        self,
        candidates: list[Candidate],
        caption: str,
        stated: Mapping[str, Value],
        shipped: list[str],
    ) -> list[Candidate]:
        """By weaker signs, of which the user should be told. `shipped` has the dataset's paths."""
        folders = {name for path in shipped for name in path.split("/")[:-1]}
        tried = Counter(source for source, _ in {(c.start.source, c.identity) for c in candidates})
        looped = Counter(at for at, _ in {(c.start.at, c.identity) for c in candidates})
        shared = set.intersection(*(set(words(" ".join(c.start.paths))) for c in candidates))
        captioned = {word for word in words(caption) if len(word) > 3} - shared
        demerits: tuple[Callable[[Candidate], float], ...] = (
            lambda each: each.start.is_marked(lexicon().elsewhere, self._subject),
            lambda each: not each.start.is_marked(vocabulary().favoured, self._subject),
            lambda each: (
                looped[each.start.at] > 1 or (_is_script(each) and tried[each.start.source] > 2)
            ),
            lambda each: -len(captioned.intersection(words(" ".join(each.start.paths)))),
            lambda each: each.start.program.path.count("/"),
            lambda each: -len(folders & {str(g.value) for g in each.start.run.values.values()}),
        )
        for demerit in demerits:
            candidates = least(candidates, demerit)
        widest = max(map(self._breadth, candidates))
        candidates = least(candidates, lambda each: 1.5 * self._breadth(each) <= widest)
        candidates = least(candidates, lambda each: _disagreements(each.start, stated))
        if any(each.unexplained for each in candidates):
            return candidates
        plain = candidates[:200]
        return [each for each in candidates if not any(_varies(each, other) for other in plain)]

    def _is_presented(self, candidate: Candidate) -> bool:
        """The authors show how to start its program, or named that after the experiment."""
        path, subject = candidate.start.program.path, self._subject
        is_named = subject.dataset_in(path) or subject.method_in(path)
        return candidate.start.program in self._programs or bool(is_named)

    def _breadth(self, candidate: Candidate) -> int:
        """The main experiments cover more datasets than the others."""
        return self._datasets.get(self._family(candidate.start), 1)

    @cached_property
    def _datasets(self) -> dict[str, int]:
        families = grouped(self._documented, self._family)
        return {name: len({s.run.dataset for s in group}) for name, group in families.items()}

    def _family(self, start: Start) -> str:
        """The folder of its script, but for a part that is named after a dataset."""
        folders = start.source.split("/")[:-1]
        return "/".join(name for name in folders if not self._subject.dataset_in(name))


def _is_script(candidate: Candidate) -> bool:
    return candidate.start.source.endswith(SHELL)


def _yields(one: Candidate, other: Candidate) -> bool:
    """It only switches on a variant of the other, or is a README's short form of that script."""
    if one.start.program is not other.start.program:
        return False
    ours, theirs = one.start.settings.items(), other.start.settings.items()
    if ours < theirs:
        return _is_script(other) and not _is_script(one) and not _switches(theirs - ours)
    return theirs < ours and _switches(ours - theirs)


def _varies(one: Candidate, other: Candidate) -> bool:
    """It adds a word that the claim lacks, to the other's program or to its options."""
    if one.start.program is not other.start.program:
        ours, theirs = (set(words(each.start.program.path)) for each in (one, other))
        return theirs < ours and not one.start.is_documented
    added = one.start.settings.items() - other.start.settings.items()
    is_more = other.start.settings.items() < one.start.settings.items()
    return is_more and all(re.fullmatch(r"'[A-Za-z][\w-]*'", value) for _, value in added)


def _switches(settings: set[tuple[str, str]]) -> bool:
    return all(
        value in ("True", "False")
        and not (matches(vocabulary().evaluating, name) or is_method_option(name))
        for name, value in settings
    )


def _disagreements(start: Start, stated: Mapping[str, Value]) -> int:
    own = translated(start.run)
    shared = [name for name in stated if name in own and own[name].value is not UNKNOWN]
    return sum(own[name].value != stated[name] for name in shared)
