"""The settings that a run of the authors' code really used, in the graph's terms."""

import ast
from collections.abc import Iterator

from repro_nb.core.official import Probe, Seen, Tacit
from repro_nb.core.paper import Value
from repro_nb.repos.commands.in_force import is_aside
from repro_nb.repos.lexicon import lexicon, matches
from repro_nb.repos.sources import Sources, dotted

_OF_OPTIMIZER = {"lr": "learning_rate", "weight_decay": "weight_decay", "momentum": "momentum"}
_SHOWS = r"(.*_)?(print|format|info|debug|write|dump|dumps|str|join)"


def settings(probe: Probe, sources: Sources) -> list[Tacit]:
    """What a library was given outranks the option of the same meaning."""
    names = [each.name for each in probe.options]
    used = (each for each in probe.options if _is_used(each, sources) and not is_aside(each))
    found = {each.name: each for each in filter(None, (_of_option(e, names) for e in used))}
    for name, value, at in _of_libraries(probe):
        option = found.get(name)
        # A weight decay of 0 beside such an option means that the loss has the penalty.
        if option is None or (option.value != value and value and name != "schedule"):
            known = name in lexicon().parameters or name == "drop_last_batch"
            found[name] = Tacit(name=name, value=value, at=at, known=known)
    return list(found.values())


def _of_option(option: Seen, beside: list[str]) -> Tacit | None:
    words, last = lexicon(), option.name.rpartition(".")[2]
    if option.value is None:
        return None
    changeable = option.name if option.uses is not None or option.default is not None else ""
    facts = {"at": option.at or "its configuration", "option": changeable}
    name = words.term(last, beside=beside)
    if name and (value := (term := words.parameters[name]).read(option.value)) is not None:
        if term.selects:
            return None
        if term.complement_of or isinstance(value, str):  # the program spells it otherwise
            facts["option"] = ""
        default = term.read(option.default)
        return Tacit(
            name=term.complement_of or name, value=value, default=default, known=True, **facts
        )
    aside = (words.incidental, words.dataset, words.method, words.configuration)
    unchanged_switch = option.value is False and option.default is False
    if unchanged_switch or not changeable or any(matches(each, last) for each in aside):
        return None
    return Tacit(name=option.name, value=option.value, default=option.default, **facts)


def _of_libraries(probe: Probe) -> Iterator[tuple[str, Value, str]]:
    stepped = [each for each in probe.optimizers if each.steps]
    if len({(each.name, *each.settings.items()) for each in stepped}) == 1:
        first = stepped[0]
        yield "optimizer", first.name.lower().removesuffix("optimizer"), first.at
        for theirs in _OF_OPTIMIZER.keys() & first.settings.keys():
            yield _OF_OPTIMIZER[theirs], first.settings[theirs], first.at
        if first.last_rate not in (None, first.settings.get("lr")):
            yield "last_learning_rate", float(f"{first.last_rate:.3g}"), first.at
    for call in probe.calls:
        yield "scheduler" if call.name == "schedule" else call.name, call.value or "", call.at
    for role in ("train", "validation", "test"):
        loaders = [each for each in probe.loaders if each.role == role]
        if len({(each.examples, each.batch_size, each.drop_last) for each in loaders}) == 1:
            loader = loaders[0]
            yield f"{role}_examples", loader.examples, loader.at
            if role == "train":
                yield "batch_size", loader.batch_size, loader.at
            elif role == "test":
                dropped = loader.drop_last and loader.examples % loader.batch_size > 0
                yield "drop_last_batch", dropped, loader.at


def _is_used(option: Seen, sources: Sources) -> bool:
    """One that only goes into a message or a file's name decides nothing."""
    return option.uses is None or not all(_only_shown(each, sources) for each in option.uses)


def _only_shown(at: str, sources: Sources) -> bool:
    path, _, line = at.rpartition(":")
    module = sources.module(path)
    for node in module.nodes if module and line.isdecimal() else []:
        call = isinstance(node, ast.Call) and matches(_SHOWS, dotted(node.func))
        shows = isinstance(node, ast.expr) and (call or isinstance(node, ast.JoinedStr))
        if shows and node.lineno <= int(line) <= (node.end_lineno or 0):  # type: ignore[attr-defined]
            return True
    return False
