"""What only the user can approve."""

import ast
import json

from repro_nb.judge import doubts, official
from repro_nb.notebook import slots
from repro_nb.notebook.cells import source_hash
from repro_nb.store.state import State


def needed(now: State) -> dict[str, str]:
    """What needs the user's approval, by a digest of it: any later change needs approval again."""
    manifest, hashes = now.folder.manifest, now.notebook.hashes()
    found: dict[str, object] = {}
    if now.plan.target.by_agent:
        claim = now.plan.target.claim
        found[f"the claim's value, {claim.printed or claim.value}, which an agent gave"] = None
    for correction in (each for each in now.plan.corrections if each.by):
        what = f"{correction.by}'s correction of {correction.name} to {correction.value}"
        found[what + ", which is its assumption" * correction.assumed] = None
    points = doubts.points(now.plan, {} if now.plan.official else now.decisions)
    for point in points + doubts.miscounts(now):
        settled = now.plan.settled.get(point.id)
        if settled and settled.by and settled.outcome == "harmless" and point.withholds != "blame":
            found[f"{settled.by}'s judgement that the point {point.id} is harmless"] = None
    if now.plan.official:
        found |= official.to_approve(now)
    elif now.authored:
        protocol = {n: d for n, d in now.decisions.items() if d.kind == "protocol"}
        units = _units(now)
        found |= dict(units.values())
        listed = {f"{slot}-{part}" for slot in units for part in ("open", "check")}
        # An agent with a file editor leaves the same traces as the user does.
        for name in now.edited:
            cell = now.notebook.cell(name)
            if name not in listed and (cell is None or not slots.editable(cell, manifest.locked)):
                whole = (
                    [ast.dump(e) for e in now.notebook.other_statements()]
                    if name == "parameters"
                    else hashes.get(name)
                )
                found[f"the edit to the cell `{name}`"] = whole
        for name, each in protocol.items():
            if each.evidence.kind == "edited":
                found[f"{name} = {each.value}, edited in the notebook"] = None
    return {_digest(item): item[0] for item in found.items()}


def of_units(now: State) -> list[str]:
    """The digests for an authored data unit and evaluation."""
    return list(map(_digest, _units(now).values()))


def _units(now: State) -> dict[str, tuple[str, object]]:
    values = {name: each.value for name, each in now.decisions.items() if each.kind == "protocol"}
    submitted = {r.patch.unit.slot for r in now.submissions if r.patch.unit}
    hashes = now.notebook.hashes()
    found: dict[str, tuple[str, object]] = {}
    for slot in ("data", "evaluation"):
        names = [f"{slot}-open", f"{slot}-check"]
        cell = now.notebook.cell(names[0])
        if slot in submitted or (cell is not None and slots.is_foreign(cell)):
            what = f"the {slot} unit, in the cell `{names[0]}`"
            found[slot] = what, [*map(hashes.get, names), values]
    return found


def _digest(item: tuple[str, object]) -> str:
    return source_hash(json.dumps(item, sort_keys=True))
