"""Switches that may turn a claim's method into a variant of it."""

import re
from collections.abc import Sequence

from repro_nb.core.paper import Claim
from repro_nb.repos.commands.methods import is_method_option
from repro_nb.repos.commands.starts import Start
from repro_nb.repos.commands.vocabulary import tokens
from repro_nb.repos.hosts.repository import SHELL
from repro_nb.repos.subject import Subject


def unasked(
    start: Start, claim: Claim, others: Sequence[Start], readme: str, subject: Subject
) -> list[str]:
    """Doubts about a script that the README passes over. `others` are on the same dataset."""
    asked = set(tokens(" ".join([claim.method, *claim.conditions, *claim.conditions.values()])))
    on = [n for n, text in start.settings.items() if text == "True" and asked.isdisjoint(tokens(n))]
    if not (on and claim.own and start.source.endswith(SHELL)) or _is_shown(start, readme):
        return []
    shown = [
        each
        for each in others
        if each.program is start.program and each.source.endswith(SHELL)
        if _runs_own_method(each, subject) and _is_shown(each, readme)
    ]
    return [
        f"{start.at} switches on {name}, unlike {shown[0].source}, which the README points to."
        for name in on
        if shown and not any(name in each.settings for each in shown)
    ]


def _is_shown(start: Start, readme: str) -> bool:
    """The README names its script, or the very folder of that."""
    paths = filter(None, (start.source, start.source.rpartition("/")[0]))
    return any(re.search(rf"{re.escape(path)}/?(?![\w/-])", readme) for path in paths)


def _runs_own_method(start: Start, subject: Subject) -> bool:
    named = (str(g.value) for name, g in start.run.values.items() if is_method_option(name))
    return any(subject.method(each) in subject.own for each in named)
