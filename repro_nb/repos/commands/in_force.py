"""Of all the values that a run held, those that applied to it.

A configuration may have sections for other datasets, models and experiments.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence

from repro_nb.core.official import Seen
from repro_nb.graph.names import plain
from repro_nb.repos.commands.datasets import Dataset, Fit
from repro_nb.repos.commands.methods import Method
from repro_nb.repos.lexicon import lexicon, matches

Section = tuple[str, ...]


def in_force(options: Sequence[Seen], dataset: Dataset, method: Method) -> list[Seen]:
    general = [each for each in options if all(map(_is_common, _section(each)))]
    named = {plain(e.value) for e in _settled(general, lambda _: 0) if isinstance(e.value, str)}
    keys = {key for each in options for key in _section(each) if not _is_common(key)}
    chosen = {key for key in keys if plain(key) in named}
    chosen |= {key for key in keys if dataset.fit(key) <= Fit.ALIKE or method.is_named(key)}
    others = {key for key in keys if dataset.fit(key) == Fit.OTHER or method.is_other(key)}
    alternatives = set(_alternatives(options))

    def applies(section: Section) -> bool:
        return not any(
            key in keys - chosen and (key in others or section[:depth] in alternatives)
            for depth, key in enumerate(section, 1)
        )

    applying = [each for each in options if applies(_section(each))]
    return _settled(applying, lambda each: len(chosen.intersection(_section(each))))


def is_aside(option: Seen) -> bool:
    """`test.batch_size` is nothing of the training."""
    return any(matches(lexicon().other_sections, key) for key in _section(option))


def _section(option: Seen) -> Section:
    return tuple(option.name.split(".")[:-1]) if not _is_argument(option) else ()


def _is_argument(option: Seen) -> bool:
    return option.is_argument or bool(option.at)


def _is_common(key: str) -> bool:
    return matches(lexicon().common_sections, key)


def _meaning(option: Seen, beside: Sequence[str]) -> str:
    """`model.name` and `data.name` are two things, and `a.lr` and `b.learning_rate` one."""
    words, last = lexicon(), option.name.rpartition(".")[2]
    if is_aside(option):
        return option.name
    if term := words.term(last, beside=beside):
        return words.parameters[term].complement_of or term
    return option.name if matches(f"{words.incidental}|type|kind|class|target", last) else last


def _alternatives(options: Sequence[Seen]) -> Iterator[Section]:
    """Sections that stand side by side, and give one setting different values."""
    names = [each.name for each in options]
    given: dict[tuple[Section, str], list[tuple[Section, Seen]]] = defaultdict(list)
    for each in options:
        section, meaning = _section(each), _meaning(each, names)
        for depth in range(len(section)):
            given[section[:depth], meaning].append((section[: depth + 1], each))
    for found in given.values():
        sections = {section for section, _ in found}
        if len(sections) > 1 and len({each.value for _, each in found}) > 1:
            yield from sections


def _settled(options: Sequence[Seen], closeness: Callable[[Seen], int]) -> list[Seen]:
    """An argument that was read goes first, then the closest section. A tie leaves nothing."""
    names = [each.name for each in options]
    rivals: dict[str, list[Seen]] = defaultdict(list)
    for each in options:
        rivals[_meaning(each, names)].append(each)
    kept: list[Seen] = []
    for group in rivals.values():
        arguments = [each for each in group if _is_argument(each)]
        loaded = [each for each in group if not _is_argument(each) and each.value is not None]
        if any(each.value is not None and each.uses != [] for each in arguments):
            kept += arguments
        elif not loaded:
            kept += group
        else:
            most = max(map(closeness, loaded))
            closest = [each for each in loaded if closeness(each) == most]
            kept += closest if len({each.value for each in closest}) == 1 else []
    return [each for each in options if each in kept]
