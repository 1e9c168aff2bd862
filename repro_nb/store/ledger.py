"""The log of changes to the live notebook: applying, undoing, and finding lost ones."""

from collections.abc import Mapping
from contextlib import suppress

from repro_nb.core.errors import ReproError
from repro_nb.core.evidence import Evidence
from repro_nb.core.history import DecisionEdit, Patch, Repair
from repro_nb.notebook import patching
from repro_nb.store.folder import Folder

_MAY_SET_PROTOCOL = ("calibration", "user", "unit", "review")
_NOT_UNDONE = ("calibration", "review", "lock", "reading")


def record(folder: Folder, repair: Repair) -> Repair:
    """Log a repair as proposed. It takes the place of any other that is waiting."""
    repairs = folder.manifest.repairs
    number = max((each.number for each in repairs), default=0) + 1
    repairs[:] = [each for each in repairs if each.status != "proposed"]
    repairs.append(repair.model_copy(update={"number": number, "status": "proposed"}))
    folder.save()
    return repairs[-1]


def apply(folder: Folder, repair: Repair) -> None:
    protocol = _may_set_protocol(folder, repair)
    locked, unit = folder.manifest.locked, repair.patch.unit
    own = {"decisions", f"{unit.slot}-open"} if unit else set()
    own |= {"decisions", "claim"} if repair.diagnosis == "review" else set()
    try:
        notebook = patching.apply(
            folder.notebook(), repair.patch, locked.keys() - own, protocol=protocol
        )
    except patching.ConflictError:
        repair.status = "conflict"
        folder.save()
        raise
    notebook.record["repairs"].append(repair.number)
    repair.status = "applied"
    if repair.origin != "rule" and repair.patch.cells and not folder.study.manifest.authored_cells:
        folder.study.manifest.authored_cells = True
        folder.study.save()
    locked |= {name: notebook.hashes().get(name, "") for name in _locks(repair)}
    folder.save(notebook)


def revert(folder: Folder, repair: Repair, *, by_user: bool) -> None:
    protocol = _may_set_protocol(folder, repair)
    notebook = patching.revert(folder.notebook(), repair.patch, protocol=protocol)
    notebook.record["repairs"] = [n for n in notebook.record["repairs"] if n != repair.number]
    repair.status = "undone" if by_user else "ineffective"
    for name in _locks(repair):
        folder.manifest.locked.pop(name, None)
    folder.save(notebook)


def _may_set_protocol(folder: Folder, repair: Repair) -> bool:
    """The command for the authors' code, and where it gives the metric, may need mending too."""
    return repair.diagnosis in _MAY_SET_PROTOCOL or folder.manifest.plan.official is not None


def _locks(repair: Repair) -> list[str]:
    """A new unit's check is locked, and so is its code unless it is the method's."""
    added, unit = [each.cell_id for each in repair.patch.added], repair.patch.unit
    return added + ([f"{unit.slot}-open"] if added and unit and unit.slot != "model" else [])


def applied(folder: Folder) -> list[Repair]:
    return [each for each in folder.manifest.repairs if each.status == "applied"]


def waiting(folder: Folder) -> Repair | None:
    return next((each for each in folder.manifest.repairs if each.status == "proposed"), None)


def due(folder: Folder) -> Repair | None:
    """The waiting repair, if it needs no approval and its attempt is the last word so far."""
    repair = waiting(folder)
    if repair is None or repair.needs_approval or not 0 < repair.attempt == len(folder.attempts):
        return None
    return repair if folder.attempts[-1].fingerprint == folder.notebook().fingerprint() else None


def revived(folder: Folder) -> list[Repair]:
    """Repairs that were undone, and that an editor brought back by saving an older copy."""
    present, log = folder.notebook().record["repairs"], reversed(folder.manifest.repairs)
    return [r for r in log if r.status in ("undone", "ineffective") and r.number in present]


def lost(folder: Folder) -> list[Repair]:
    """Repairs that an editor overwrote by saving an older copy of the notebook."""
    present = folder.notebook().record["repairs"]
    return [each for each in applied(folder) if each.number not in present]


def restore(folder: Folder) -> list[str]:
    """Apply lost repairs again, around the user's edits. Returns what to tell the user."""
    messages = []
    for repair in revived(folder):
        with suppress(patching.ConflictError):  # the user has since made that part their own
            revert(folder, repair, by_user=repair.status == "undone")
            messages.append(f"An older copy brought back “{repair.action}”; it is undone again.")
    for repair in lost(folder):
        try:
            apply(folder, repair)
            messages.append(f"An older copy was saved over “{repair.action}”; it is applied again.")
        except patching.ConflictError as conflict:
            messages.append(f"“{repair.action}” was lost to an older copy. {conflict}")
    return messages


def last_undoable(folder: Folder) -> Repair:
    undoable = [each for each in applied(folder) if each.diagnosis not in _NOT_UNDONE]
    if not undoable:
        raise ReproError("No repair is applied, so there is nothing to undo.")
    return undoable[-1]


def undo_last(folder: Folder) -> None:
    revert(folder, last_undoable(folder), by_user=True)


def set_values(folder: Folder, values: Mapping[str, object]) -> None:
    """The user's own values. They outrank every other source, in the protocol too."""
    decisions, edits = folder.notebook().decisions(), []
    for name, value in folder.plan.accept(values).items():
        before = decisions[name]
        if (before.value, before.source) != (value, "user"):
            after = before.changed(value, "user", Evidence(kind="set"))
            edits.append(DecisionEdit(before=before, after=after))
    if edits:
        action = ", ".join(each.in_words for each in edits)
        change = Repair(
            attempt=len(folder.attempts),
            diagnosis="user",
            cause="You set it.",
            action=action,
            patch=Patch(decisions=edits),
        )
        apply(folder, record(folder, change))
