"""Taking in what an author hands over: a unit for a slot, or a repair plan."""

import ast
import sys
from collections.abc import Collection
from dataclasses import dataclass
from typing import Literal

from packaging.utils import canonicalize_name

from repro_nb.author import briefs, official
from repro_nb.author.parameters import RUN_NAMES, declare
from repro_nb.core.authoring import Draft, RepairPlan, Slot
from repro_nb.core.errors import ReproError
from repro_nb.core.evidence import Evidence
from repro_nb.core.history import DecisionEdit, NewCell, Patch, Repair, Submitted
from repro_nb.execution.requirements import parse
from repro_nb.judge.experiment import Experiment
from repro_nb.notebook import cells, patching, slots

_DRIVERS = ["drivers/validate", "drivers/search", "guards/folds", "guards/receive"]
_DRIVERS += ["guards/predict", "guards/check_method", "guards/check_module"]
_DATA_DRIVERS = ["drivers/calibrate", "guards/deal", "guards/grade"]
_CHECK_ARGUMENTS = {
    "data": ("decisions, dataset", "dict(decisions), load_data(dict(decisions), seed)"),
    "evaluation": ("decisions", "dict(decisions)"),
    "model": ("decisions, data", "dict(decisions), data"),
}


@dataclass(frozen=True)
class Writer:
    origin: Literal["model", "agent"]
    name: str = ""

    def __str__(self) -> str:
        kind = "the model" if self.origin == "model" else "the agent"
        return f"{kind} {self.name}" if self.name else "a coding agent"


def fixed_check(now: Experiment, slot: str) -> str | None:
    units = (repair.patch.unit for repair in now.submissions)
    return next((unit.check for unit in units if unit and unit.slot == slot), None)


def from_draft(
    now: Experiment, slot: Slot, draft: Draft, writer: Writer, allowed: Collection[str]
) -> Repair:
    """The change that puts a unit into its slot. A ReproError says what is wrong with the draft."""
    _require_slot(now, slot)
    code, functions = _text(draft.code), slots.functions_of(now.plan, slot)
    names = _require_code(now, slot, code, "The code")
    if names.isdisjoint(functions):
        raise ReproError(f"The code must define `{'` or `'.join(functions)}` at its top level.")
    patch = Patch(requirements=_requirements(now, draft.requirements))
    cell, check = now.notebook.cell(f"{slot}-open"), _text(draft.check)
    assert cell is not None
    patch.cells.append(patching.authored_edit(cell, code, writer.origin))
    if (fixed := fixed_check(now, slot)) is None:
        _require_check(check, names | ({"dataset"} if slot == "data" else set()))
        source, tags = wrapped_check(slot, check), ["check", "locked"]
        new = {"cell_id": f"{slot}-check", "after": cell.id, "origin": writer.origin}
        patch.added.append(NewCell(**new, source=source, tags=tags))
    elif cells.source_hash(fixed) != cells.source_hash(check):
        raise ReproError(
            f"The check of the {slot} unit was fixed when the unit was first submitted. Submit the"
            " code without a check. If the check itself is wrong, undo the unit and submit it"
            " anew; the report will say so."
        )
    patch.unit = Submitted(slot=slot, check=check, documentation=draft.documentation)
    patch.unit.described = briefs.described(now) if slot == "model" else []
    defined = {node.name for node in ast.walk(ast.parse(code)) if isinstance(node, ast.FunctionDef)}
    own_loss = not (names | defined).isdisjoint({"criterion", "objective", "train_model"})
    declare(now, slot, draft.parameters, patch, own_loss=own_loss)
    repair = Repair(
        attempt=len(now.folder.attempts),
        diagnosis="unit",
        subject=slot,
        cause=f"The {slot} part was open." if fixed is None else "Its author revised the unit.",
        action=f"{'Write' if fixed is None else 'Rewrite'} the {slot} unit",
        patch=patch,
    )
    return _signed(repair, writer, allowed)


def from_plan(
    now: Experiment, plan: RepairPlan, writer: Writer, allowed: Collection[str]
) -> Repair:
    """A ReproError says which part is out of reach. Nothing of such a plan is applied."""
    if now.is_open:
        raise ReproError(f"The {now.open_slots[0]} part is still open. Submit a unit for it first.")
    locked = now.folder.manifest.locked
    patch, decisions = Patch(), dict(plan.decisions)
    if not now.plan.official:
        patch.requirements = _requirements(now, plan.requirements)
    elif plan.requirements:  # they belong in the environment of their code, not in the kernel's
        present = str(decisions.get("packages", now.values["packages"])).split()
        merged = {each.name: str(each) for each in (*parse(present), *parse(plan.requirements))}
        decisions["packages"] = " ".join(merged.values())
    if len({new.cell_id for new in plan.cells}) < len(plan.cells):
        raise ReproError("The plan names a cell twice. Give each cell's whole new text once.")
    for new in plan.cells:
        cell = now.notebook.cell(new.cell_id)
        if cell is None or not slots.editable(cell, locked):
            free = [c.id for c in now.notebook.code_cells() if slots.editable(c, locked)]
            raise ReproError(
                f"A repair cannot edit `{new.cell_id}`, so nothing was changed. The claim, the"
                f" protocol, the evaluation and the checks are locked. Edit: {', '.join(free)}."
            )
        if new.base_hash not in (None, cells.source_hash(cell.source)):
            raise patching.ConflictError(
                f"The cell `{cell.id}` has changed since you read it, so nothing was changed. Read"
                " the findings again."
            )
        source = _text(new.source)
        kept = slots.bound_names(cell.source)
        if not now.plan.official:
            _require_code(now, "model", source, f"The cell `{cell.id}`", kept)
        if cells.source_hash(source) != cells.source_hash(cell.source):
            patch.cells.append(patching.authored_edit(cell, source, writer.origin))
    for name, value in now.plan.accept(decisions).items():
        before = now.decisions[name]
        if value == before.value:
            continue
        is_locked = before.kind == "protocol" and not now.plan.official
        if is_locked or before.source == "user":
            why = "part of the locked protocol" if is_locked else "the user's"
            raise ReproError(f"A repair cannot change {name}: it is {why}. Nothing was changed.")
        after = before.changed(value, "somatic", Evidence(kind="author", by=str(writer)))
        patch.decisions.append(DecisionEdit(before=before, after=after))
    if patch == Patch():
        raise ReproError("The plan changes nothing. Give a cell's new text, or a new value.")
    last = now.folder.attempts[-1] if now.folder.attempts else None
    finding = last.findings[0] if last and last.findings else None
    repair = Repair(
        attempt=len(now.folder.attempts),
        diagnosis=finding.name if finding else "revision",
        subject=finding.subject if finding else "",
        **plan.model_dump(include={"cause", "action", "risk", "expected"}),
        patch=patch,
    )
    if now.plan.official and (unknown := official.check(now, patch)):
        repair.needs_approval = True
        repair.action += f", and install {', '.join(unknown)}"
    return _signed(repair, writer, allowed)


def wrapped_check(slot: str, check: str) -> str:
    """As a function, so that its names cannot replace the notebook's."""
    nodes = ast.walk(ast.parse(check))
    texts = [node for node in nodes if isinstance(node, ast.Constant | ast.JoinedStr)]
    inside = {n for node in texts for n in range(node.lineno + 1, (node.end_lineno or 0) + 1)}
    lines = enumerate(check.split("\n"), 1)
    body = "\n".join(line if n in inside or not line else f"    {line}" for n, line in lines)
    names, values = _CHECK_ARGUMENTS[slot]
    source = f"def check_{slot}({names}):\n{body}\n\n\ncheck_{slot}({values})"
    _compiled(source, "The check")
    return source


def require_unseen_test(now: Experiment, slot: str) -> None:
    if slot != "model" and now.folder.looks:
        raise ReproError(
            f"The test set has been looked at, so the {slot} unit is locked: changing it now would"
            " be tuning on the result. Load the paper into a new folder to start again."
        )


def _require_slot(now: Experiment, slot: Slot) -> None:
    known, cell = slots.slots(now.plan), now.notebook.cell(f"{slot}-open")
    if slot not in known or cell is None:
        raise ReproError(
            f"This notebook has no open {slot} part. It has: {', '.join(known) or 'none'}. A"
            " repair can change a method that the graph supplied."
        )
    if earlier := [each for each in now.open_slots if known.index(each) < known.index(slot)]:
        raise ReproError(f"The {slot} unit builds on the {earlier[0]} unit. Submit that one first.")
    if slot not in now.open_slots and fixed_check(now, slot) is None:
        raise ReproError(f"The user wrote the {slot} unit in the notebook. It is theirs to change.")
    require_unseen_test(now, slot)


def _text(source: str) -> str:
    return source.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n").strip("\n")


def _compiled(source: str, what: str) -> ast.Module:
    try:
        compile(source, what, "exec", dont_inherit=True)
        return ast.parse(source)
    except SyntaxError as error:
        raise ReproError(
            f"{what} is not valid Python: {error.msg} (line {error.lineno})."
        ) from None
    except (ValueError, RecursionError, MemoryError):
        raise ReproError(f"{what} is not valid Python. Send plain text.") from None


def _require_code(
    now: Experiment, slot: Slot, source: str, what: str, kept: Collection[str] = ()
) -> frozenset[str]:
    """The names that it defines. Refusing the notebook's own only prevents accidents."""
    _compiled(source, what)
    names, theirs = slots.bound_names(source), set(RUN_NAMES)
    others = [c for c in now.notebook.code_cells() if not c.id.startswith(f"{slot}-")]
    for name in _DRIVERS + _DATA_DRIVERS * (slot != "model"):
        others += cells.template(f"{name}.py")
    for cell in (cell for cell in others if not slots.is_foreign(cell) or "-open" in cell.id):
        theirs |= slots.bound_names(cell.source, definitions_only=True)
    if taken := sorted(names & theirs - {"criterion", *kept}):
        raise ReproError(f"{what} defines {', '.join(taken)}, which the notebook uses. Rename it.")
    return names


def _require_check(check: str, names: frozenset[str]) -> None:
    nodes = list(ast.walk(_compiled(check, "The check")))
    calls = [ast.unparse(node.func) for node in nodes if isinstance(node, ast.Call)]
    asserts = any(isinstance(node, ast.Assert | ast.Raise) for node in nodes)
    if not (asserts or any("assert" in call for call in calls)):
        raise ReproError("The check asserts nothing. Let it assert a property of the unit.")
    if not names & {node.id for node in nodes if isinstance(node, ast.Name)}:
        raise ReproError(
            f"The check does not use the unit. Use one of: {', '.join(sorted(names))}."
        )
    used = {node.id for node in nodes if isinstance(node, ast.Name)}
    statements = ast.parse(check).body
    inert = (ast.FunctionDef, ast.Import, ast.ImportFrom)
    if all(isinstance(each, inert) for each in statements) and used:
        raise ReproError("The check only defines functions. Call them, or assert at its top level.")


def _requirements(now: Experiment, wanted: list[str]) -> list[str]:
    present = {each.name for each in parse(now.notebook.record["requirements"])}
    new = (each for each in parse(wanted) if each.name not in present)
    named = (str(each) for each in new if each.name not in sys.stdlib_module_names)
    return ["scikit-learn" if each == "sklearn" else each for each in named]


def _signed(repair: Repair, writer: Writer, allowed: Collection[str]) -> Repair:
    repair.origin, repair.author = writer.origin, writer.name
    known = {canonicalize_name(each.name) for each in parse(allowed)}
    if unknown := [
        str(each) for each in parse(repair.patch.requirements) if each.name not in known
    ]:
        repair.needs_approval = True
        repair.action += f", and install {', '.join(unknown)}"
        repair.risk = f"{repair.risk} A package can run any code.".strip()
    return repair
