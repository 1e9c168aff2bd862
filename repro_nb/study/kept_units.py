"""Keeping authored units that have proved themselves, so that later runs need no author."""

import json
from pathlib import Path

from pydantic import BaseModel

from repro_nb.author import units
from repro_nb.core import places
from repro_nb.core.authoring import Draft, OwnParameter, Slot
from repro_nb.core.entry import Implementation
from repro_nb.core.errors import ReproError
from repro_nb.core.files import write_atomically
from repro_nb.judge.experiment import Experiment
from repro_nb.notebook import slots
from repro_nb.notebook.cells import source_hash
from repro_nb.plan.selection import label, stored_key
from repro_nb.store import ledger
from repro_nb.store.folder import Folder
from repro_nb.study import write_back


class _Kept(BaseModel):
    slot: Slot
    writer: units.Writer
    draft: Draft


class _Units(BaseModel):
    """The general template's units fit only each other, so they are kept together."""

    units: list[_Kept]
    approved: list[str]
    confirmed: dict[str, str] = {}


def keep(folder: Folder) -> str | None:
    """What to tell the user. A unit is kept if it passed every guard and did not miss the claim."""
    now = Experiment(folder)
    passed = now.measured in ("reproduced", "inconclusive") or (
        now.measured == "better_than_paper" and now.audit is not None
    )
    written = {repair.subject for repair in now.submissions}
    passed &= not now.plan.by_name_alone
    if not passed or written != set(slots.slots(now.plan)) or not written or now.plan.received:
        return None
    changed = {edit.cell_id for repair in ledger.applied(folder) for edit in repair.patch.cells}
    if now.edited or changed - {"decisions", "claim", *(f"{slot}-open" for slot in written)}:
        return "The unit is not kept for later runs, because it rests on changes to other cells."
    kept = [_kept(now, slot) for slot in slots.slots(now.plan)]
    method = kept[-1]
    unit = Implementation(
        **method.draft.model_dump(include={"code", "documentation", "requirements"}),
        origin=method.writer.origin,
        status="checked",
        evidence=f"{now.verdict} on {label(now.plan.target.claim)}",
        check=units.wrapped_check("model", method.draft.check),
        parameters=[
            each.parameter
            for each in now.notebook.declared.values()
            if each.parameter.kind == "training"
        ],
    )
    try:
        write_back.remember_unit(folder, unit)
        if now.plan.task.general:
            settled = folder.manifest.model_dump(include={"approved", "confirmed"})
            whole = _Units(units=kept, **settled)
            write_atomically(_place(folder), whole.model_dump_json(indent=1))
    except OSError as error:
        return f"The unit could not be kept for later runs: {error}."
    return "The unit is kept, so later runs of this method need no author."


def recall(folder: Folder) -> None:
    """Fill a new folder of the general template with the units kept for its claim and data."""
    manifest = folder.manifest
    hidden = manifest.blind or "relational" in folder.plan.without
    if not folder.plan.task.general or hidden or not _place(folder).is_file():
        return
    try:
        whole = _Units.model_validate_json(_place(folder).read_bytes())
        for each in whole.units:
            _put(
                folder, each, "An earlier run of this claim, on the same data, verified this unit."
            )
        manifest.approved += whole.approved
        manifest.confirmed |= whole.confirmed
    except (OSError, ValueError, ReproError):
        manifest.plan.notes.append(f"The kept units in {_place(folder).name} are damaged.")
    folder.save()


def copy(now: Experiment, into: Folder, slot: Slot) -> None:
    _put(into, _kept(now, slot), "It is the unit of the method that this one is compared with.")


def _put(folder: Folder, kept: _Kept, cause: str) -> None:
    allowed = kept.draft.requirements  # they were installed for it before
    repair = units.from_draft(Experiment(folder), kept.slot, kept.draft, kept.writer, allowed)
    repair.cause = cause
    ledger.apply(folder, ledger.record(folder, repair))


def _kept(now: Experiment, slot: Slot) -> _Kept:
    log = [r for r in ledger.applied(now.folder) if (r.diagnosis, r.subject) == ("unit", slot)]
    submitted = [each.patch.unit for each in log if each.patch.unit]
    later = [r for r in ledger.applied(now.folder) if slot == "model" and r.diagnosis != "unit"]
    cell = now.notebook.cell(f"{slot}-open")
    assert cell is not None
    declared = [each.parameter for repair in log for each in repair.patch.declared]
    declared += [now.plan.parameters[e.after.name] for r in log for e in r.patch.decisions]
    draft = Draft(
        code=cell.source,
        check=submitted[0].check,
        documentation=next((e.documentation for e in reversed(submitted) if e.documentation), ""),
        requirements=sorted({each for r in log + later for each in r.patch.requirements}),
        parameters=[
            OwnParameter(
                **each.model_dump(include={"name", "definition", "options"}),
                default=now.values[each.name] if each.kind == "protocol" else each.default,
            )
            for each in declared
        ],
    )
    writer = units.Writer("model" if log[-1].origin == "model" else "agent", log[-1].author)
    return _Kept(slot=slot, writer=writer, draft=draft)


def _place(folder: Folder) -> Path:
    paper, plan = folder.manifest.paper, folder.plan
    sums = [file.sha256 for file in plan.dataset.files]
    key = [
        paper.arxiv_id or paper.title,
        stored_key(plan.target.claim),
        plan.target.claim.table,
        sums,
    ]
    return places.home() / "units" / f"{source_hash(json.dumps(key))}.json"
