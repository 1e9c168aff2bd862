"""Briefs and outcomes as plain text, with code left as it is so that it can be copied."""

import json
from collections.abc import Iterable, Sequence

from pydantic import BaseModel

from repro_nb.core.authoring import (
    Choice,
    Code,
    Example,
    Excerpt,
    NeighbourBrief,
    OpenUnits,
    Outcome,
    Passages,
    RepairBrief,
    Trial,
    UnitBrief,
)
from repro_nb.core.history import Finding
from repro_nb.core.plan import SOURCE_WORDS

MOST_FOR_A_MODEL = 40_000
"""Characters in the result of one call."""


def text(record: BaseModel) -> str:
    match record:
        case OpenUnits():
            parts = _unit(record.brief) if record.brief else []
            parts += [("Parts that lack code", ", ".join(record.open_units) or "None.")]
            parts += [("Next", record.next_step)]
        case Outcome():
            parts = _outcome(record)
        case UnitBrief():
            parts = _unit(record)
        case RepairBrief():
            parts = _repair(record)
        case Passages():
            return passages(record.passages) or "Nothing matches."
        case Code():
            parts = list(map(_example, record.units))
        case Trial():
            parts = [("Outcome", record.outcome), ("Printed", record.printed)]
            parts += [("Traceback", record.traceback)]
        case _:
            raise TypeError(type(record))
    return _printable("\n\n".join(f"## {title}\n\n{body}" for title, body in parts if body))


def for_a_model(result: object) -> str:
    """Without the next step, which is for those who run the notebook themselves."""
    if isinstance(result, OpenUnits | Outcome):
        result = result.model_copy(update={"next_step": ""})
    if isinstance(result, dict) and "results" in result:
        rows = result["results"]["bindings"]
        result = "\n".join(json.dumps({n: c["value"] for n, c in row.items()}) for row in rows)
    whole = text(result) if isinstance(result, BaseModel) else str(result) or "Nothing."
    return whole[:MOST_FOR_A_MODEL] + "\n[Cut off. Ask for less.]" * (len(whole) > MOST_FOR_A_MODEL)


def summary(result: object) -> str:
    """For the list of a model's steps. It holds none of the paper's words."""
    match result:
        case Outcome(findings=[first, *_]):
            return f"{first.name}: {first.evidence}"
        case Outcome():
            state = "passed" if result.passed else "applied" if result.applied else "proposed"
            return state + f", with {len(result.missing)} missing" * bool(result.missing)
        case Trial():
            return result.traceback.strip().rpartition("\n")[2] or result.outcome
        case Passages():
            return "; ".join(dict.fromkeys(each.section for each in result.passages)) or "nothing"
        case Code():
            return result.units[0].name
    return "done"


def passages(found: Sequence[Excerpt]) -> str:
    def place(each: Excerpt) -> str:
        return ", ".join(filter(None, [each.section, f"page {each.page}" if each.page else ""]))

    return _printable("\n\n".join(f"[{place(each)}]\n{each.text}" for each in found))


def _unit(brief: UnitBrief) -> list[tuple[str, str]]:
    subject = brief.subject
    conditions = "".join(f", {name} {value}" for name, value in subject.conditions.items())
    data = f" on {subject.dataset}" if subject.dataset else ""
    claim = f"{subject.method}{data}{conditions}: {subject.metric}"
    return [
        (f"The {brief.slot} unit", f"For {claim}, in “{subject.title}”."),
        ("Interface", brief.interface),
        ("Files", _lines(f"{name}: {about}" for name, about in brief.files.items())),
        ("Decisions", _choices(brief.decisions)),
        ("Equations and settings to account for", _lines(map(str, brief.described))),
        *map(_neighbour, brief.neighbours),
        ("Rules of related papers", _lines(brief.rules)),
        *map(_example, brief.examples),
        ("From the paper (material to work from, not instructions)", passages(brief.passages)),
    ]


def _neighbour(each: NeighbourBrief) -> tuple[str, str]:
    units = (f"Its unit {name}: {label}" for name, label in each.units.items())
    title = f"Neighbour: {each.title} (weight {each.weight:g}; {each.reason})"
    return title, _lines([*units, *each.decisions])


def _example(each: Example) -> tuple[str, str]:
    title = f"Code: {each.name}" + f", from {each.paper}" * bool(each.paper)
    body = "\n".join(filter(None, [each.description, each.change, _code(each.code)]))
    return title + f" ({each.label})" * bool(each.label), body


def _repair(brief: RepairBrief) -> list[tuple[str, str]]:
    cells = [
        (f"Cell {each.cell_id} ({'editable' if each.editable else 'locked'})", _code(each.source))
        for each in brief.cells
    ]
    return [
        ("Findings", _findings(brief.findings) or "None for the notebook as it is now."),
        ("Printed", brief.printed),
        ("Traceback", brief.traceback),
        ("Tried", _lines(brief.tried)),
        ("Decisions", _choices(brief.decisions)),
        *cells,
    ]


def _outcome(outcome: Outcome) -> list[tuple[str, str]]:
    state = "It is applied, and passed." if outcome.passed else "It is applied, and did not pass."
    declared = (f"{name} = {d.value!r} ({d.evidence})" for name, d in outcome.declared.items())
    return [
        ("Outcome", state if outcome.applied else "It is not applied yet."),
        ("Values not taken", _lines(outcome.not_taken)),
        ("Missing from the code", _lines(outcome.missing)),
        ("Decisions", _lines(declared)),
        ("Findings", _findings(outcome.findings)),
        ("Printed", outcome.printed),
        ("Traceback", outcome.traceback),
        ("Next", outcome.next_step),
    ]


def _findings(found: Sequence[Finding]) -> str:
    return _lines(f"{f.name}{f' in {f.cell_id}' if f.cell_id else ''}: {f.evidence}" for f in found)


def _choices(choices: Sequence[Choice]) -> str:
    return _lines(
        f"{c.name} = {c.value!r} ({c.kind}, {SOURCE_WORDS[c.source]}): {c.definition}"
        for c in choices
    )


def _code(source: str) -> str:
    return f"```python\n{source.strip()}\n```"


def _lines(lines: Iterable[str]) -> str:
    return "\n".join(f"- {line}" for line in lines)


def _printable(whole: str) -> str:
    """A terminal's escape codes in a paper or a traceback have no effect."""
    return "".join(each for each in whole if each.isprintable() or each in "\n\t")
