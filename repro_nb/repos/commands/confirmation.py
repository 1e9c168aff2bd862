"""Whether a run was the claim's experiment, by the options and files that it was seen to use."""

import re
from collections.abc import Collection, Iterator, Sequence
from pathlib import PurePosixPath
from typing import Literal

from repro_nb.core.official import Command, Confirmation, Probe
from repro_nb.core.paper import Claim
from repro_nb.graph.names import plain
from repro_nb.repos.commands.conditions import Condition, Known, conditions_of
from repro_nb.repos.commands.datasets import Dataset, Fit
from repro_nb.repos.commands.methods import Method, is_method_option
from repro_nb.repos.commands.siblings import Meaning
from repro_nb.repos.commands.vocabulary import SETTINGS, WEIGHTS, mentions
from repro_nb.repos.decisions.values import Given
from repro_nb.repos.lexicon import lexicon, matches
from repro_nb.repos.subject import Subject

Finding = tuple[Literal["agrees", "contradicts", "unconfirmed"], str]


def confirm(
    claim: Claim,
    subject: Subject,
    probe: Probe,
    command: Command,
    known: Known = lambda name, value: [],
    rivals: Collection[str] = (),
    opening: str = "",
    missing: str = "",
    selecting: Sequence[Meaning] = (),
) -> Confirmation:
    """`rivals` are the repository's names for other datasets, and `opening` what it says it is.

    `missing` is the file for want of which the run failed. `selecting` are the numbers that chose
    the claim's row, or another.
    """
    named = Method(claim, subject, opening)
    confirmation = Confirmation()
    rival = _of_a_rival(Dataset(claim.dataset, subject, rivals), probe) if rivals else None
    dataset = _dataset(claim, subject, probe, rival)
    method = _method(named, subject, probe, command)
    if wrong := next((each for each in selecting if each.is_other), None):
        method = "contradicts", f"{wrong}, and the claim is of {claim.method}."
    elif selecting and method[0] != "contradicts":
        method = "agrees", " ".join(f"{each}." for each in selecting)
    values = {each.name: each.value for each in probe.options}
    suffix = "" if selecting else named.suffix
    if suffix and not any(mentions(str(value), claim.method) for value in values.values()):
        variant = Condition("variant", suffix)
        if name := variant.option_in(values, known):
            confirmation.contradicts.append(f"Its {name} was {values[name]}, and not {suffix}.")
        elif name := next((n for n in values if variant.holds(values[n])), None):
            confirmation.agrees.append(f"Its {name} was {values[name]}.")
        else:
            confirmation.unconfirmed.append(f"No option of the run stands for {suffix}.")
    for kind, sentence in (dataset, method, *_conditions(claim, subject, probe, known)):
        getattr(confirmation, kind).append(sentence)
    claimed = Dataset(claim.dataset, subject, rivals)
    sought = claimed.in_path(missing) if missing else None
    if sought and sought.fit == Fit.OTHER:
        confirmation.other_dataset = (
            f"It looked for {missing}, and the claim is on {claim.dataset}."
        )
    elif dataset[0] == "contradicts" and not (sought and sought.fit <= Fit.ALIKE):
        confirmation.other_dataset = dataset[1]
    if confirmation.other_dataset:
        given = (word.strip("'\"") for word in re.split(r"[\s=]+", command.text))
        confirmation.ignores_command = any(claimed.fit(word) <= Fit.ALIKE for word in given if word)
    return confirmation


def _dataset(claim: Claim, subject: Subject, probe: Probe, rival: Finding | None) -> Finding:
    """The files outrank the options, and an option that was set outranks a default."""
    dataset = Dataset(claim.dataset, subject)
    paths = [p for p in (*probe.given, *probe.read) if not p.endswith((*SETTINGS, *WEIGHTS))]
    files = {said.fit: path for path in reversed(paths) if (said := dataset.in_path(path))}
    if files and min(files) <= Fit.ALIKE:
        return "agrees", _read(files[min(files)], f"of {claim.dataset}")
    if files and min(files) == Fit.OTHER:
        return "contradicts", _read(files[Fit.OTHER], f"and nothing of {claim.dataset}")
    values = {each.name: Given(each.value, each.at) for each in probe.options}
    changed = {each.name: values[each.name] for each in probe.options if each.value != each.default}
    said = dataset.in_options(changed) or dataset.in_options(values)
    if rival and (said is None or said.fit in (Fit.PERHAPS, Fit.UNKNOWN)):
        return rival
    if said is None:
        if probe.given:
            return "agrees", _read_ours(claim.dataset, probe.given[0])
        if len(subject.datasets) == 1 and subject.paper.claims:
            return "agrees", f"It names no dataset, and the paper has only {claim.dataset}."
        return "unconfirmed", f"No option or file of the run names {claim.dataset}."
    option = f"Its {said.option} was {values[said.option].value}"
    if said.fit <= Fit.ALIKE:
        return "agrees", f"{option}."
    if said.fit == Fit.OTHER:
        return "contradicts", f"{option}, and the claim is on {claim.dataset}."
    return "unconfirmed", f"{option}, which may be the code's name for {claim.dataset}."


def _read(path: str, remark: str) -> str:
    """A run has no network: an address is answered from this machine's files."""
    if "://" in path:
        return f"It asked for {path}, {remark}. It got the local copy, and downloaded nothing."
    return f"It read {path}, {remark}."


def _read_ours(dataset: str, path: str) -> str:
    if "://" in path:
        return f"It asked for {path}. It got the local copy of {dataset}, and downloaded nothing."
    return f"It read our copy of {dataset}, as {path}."


def _of_a_rival(dataset: Dataset, probe: Probe) -> Finding | None:
    """Our files, read in another dataset's place, get that one's settings."""
    paths = [p for p in probe.given or probe.read if not p.endswith((*SETTINGS, *WEIGHTS))]
    files = {said.fit: path for path in paths if (said := dataset.in_path(path))}
    if set(files) != {Fit.OTHER}:
        return None
    if probe.given:
        return "contradicts", _read_ours(dataset.label, f"{files[Fit.OTHER]}, another dataset")
    return "contradicts", f"It read {files[Fit.OTHER]}, and nothing of {dataset.label}."


def _method(method: Method, subject: Subject, probe: Probe, command: Command) -> Finding:
    seen = [each for each in probe.options if is_method_option(each.name)]
    seen = [each for each in seen if isinstance(each.value, str)]
    for each in seen:
        if method.is_named(each.value) or method.is_named(each.value, method.stem):
            return "agrees", f"Its {each.name} was {each.value}."
    modules = list(map(PurePosixPath, probe.modules))
    homes = {path.parent for path in modules if method.is_named(path.stem)}
    beside = {plain(path.stem) for path in modules if path.parent in homes}
    for each in (each for each in seen if matches(lexicon().method, each.name)):
        option = f"Its {each.name} was {each.value}"
        is_sibling = subject.method(str(each.value)) in subject.own
        # Another paper's name may be a backbone's, unless the option could have named this method.
        is_rival = is_sibling or not method.is_own or method.is_named(each.default)
        doubts = (doubt for doubt in command.doubts if "replaced" not in doubt)
        is_expected = any(str(each.value) in doubt for doubt in doubts)
        is_spelling = plain(method.stem) in plain(each.value) or method.alike(
            [str(each.value)], each.value
        )
        is_another = (method.is_other(each.value) and is_rival) or plain(each.value) in beside
        if (is_another or (method.is_named(each.default) and not is_spelling)) and not is_expected:
            return "contradicts", f"{option}, and the claim is of {method.name}."
        return "unconfirmed", f"{option}, which may be the code's name for {method.name}."
    by_path = method.in_path(command.program)
    if by_path:
        return "agrees", f"It ran {command.program}."
    if by_path is False and subject.method(PurePosixPath(command.program).stem):
        return "contradicts", f"It ran {command.program}, and the claim is of {method.name}."
    if method.is_own and len(subject.own) < 2:
        return "agrees", f"It has no option for another method than the paper's {method.name}."
    return "unconfirmed", f"No option of the run names a method, so {method.name} is presumed."


def _conditions(claim: Claim, subject: Subject, probe: Probe, known: Known) -> Iterator[Finding]:
    values = {each.name: each.value for each in probe.options}
    for condition in conditions_of(claim, subject, {}):
        if (name := condition.option_in(values, known)) is None:
            if not condition.is_usual:
                yield "unconfirmed", f"No option of the run stands for {condition}."
            continue
        option = f"Its {name} was {values[name]}"
        is_number = isinstance(condition.value, int | float) and isinstance(
            values[name], int | float
        )
        is_plain = is_number or condition.name in lexicon().parameters
        is_plain = is_plain or any(map(condition.holds, known(name, str(values[name]))))
        if condition.holds(values[name]):
            yield "agrees", f"{option}."
        elif condition.is_assumed:
            yield "unconfirmed", f"{option}, and a claim that does not say is usually {condition}."
        elif is_plain and values[name] is not None and not isinstance(values[name], bool):
            yield "contradicts", f"{option}, and the claim has {condition}."
        else:
            yield "unconfirmed", f"{option}, which may or may not be the claim's {condition}."
