"""The slots of a notebook that an author may fill, and the cells that an author may reach."""

import ast
import re
from functools import lru_cache
from pathlib import PurePosixPath

from nbformat import NotebookNode

from repro_nb.core import places
from repro_nb.core.authoring import Slot
from repro_nb.core.plan import FOREIGN, Plan
from repro_nb.notebook.cells import source_hash, tags
from repro_nb.notebook.live import LiveNotebook

_TRAINING_CELLS = ("criterion", "optimizer", "epoch", "train", "loop", "predictor", "fit", "sanity")
_FUNCTIONS = {"data": "load_data", "evaluation": "score", "model": "train_model"}


def slots(plan: Plan) -> list[Slot]:
    """Those that the plan left open, in the order in which they depend on each other."""
    if plan.task.general:
        return ["data", "evaluation", "model"]
    return [] if plan.model or plan.official else ["model"]


def functions_of(plan: Plan, slot: Slot) -> list[str]:
    """A unit defines one of these. Only a task with a template has a loop to borrow."""
    return [_FUNCTIONS[slot], *["build_model"] * (slot == "model" and not plan.task.general)]


def trains_itself(notebook: LiveNotebook) -> bool:
    return any(_FUNCTIONS["model"] in bound_names(cell.source) for cell in notebook.code_cells())


def open_slots(plan: Plan, notebook: LiveNotebook, composed: dict[str, str]) -> list[Slot]:
    """The user may write the function in the open cell, or in a cell of their own."""
    changed = [c for c in notebook.code_cells() if source_hash(c.source) != composed.get(c.id)]
    return [
        slot
        for slot in slots(plan)
        if not any(
            cell.id == f"{slot}-open"
            or (cell.id not in composed and bound_names(cell.source) & {*functions_of(plan, slot)})
            for cell in changed
        )
    ]


def interface(plan: Plan, slot: Slot) -> str:
    names: list[str] = [slot if slot != "model" else "method"]
    if plan.official:
        names = ["official"]
    elif not plan.task.general:
        names = ["module", PurePosixPath(plan.task.template).stem]
    paths = [places.shipped("templates") / "interfaces" / f"{name}.md" for name in names]
    parts = [path.read_text(encoding="utf-8").strip() for path in paths if path.is_file()]
    return "\n\n".join([*parts, plan.target.unit] if slot == "evaluation" else parts).strip()


def of_method(cell: NotebookNode) -> bool:
    """Whether the cell is part of the method. No such cell runs beside the test targets."""
    return bool(cell.id in _TRAINING_CELLS or re.fullmatch(r"model-\w+", cell.id))


def is_foreign(cell: NotebookNode) -> bool:
    return cell.metadata.get("origin") in FOREIGN


def editable(cell: NotebookNode, locked: dict[str, str]) -> bool:
    """Whether a model's or an agent's repair may change the cell."""
    free = cell.id not in locked and not {"locked", "parameters"} & set(tags(cell))
    return cell.cell_type == "code" and (of_method(cell) or cell.id == "patches") and free


@lru_cache(maxsize=1024)
def bound_names(source: str, *, definitions_only: bool = False) -> frozenset[str]:
    """The names that a cell gives a value at its top level, imports aside."""
    try:
        waiting: list[ast.AST] = list(ast.parse(source).body)
    except (SyntaxError, ValueError):  # such as a cell with IPython magics
        return frozenset()
    names = set()
    while waiting:
        match node := waiting.pop():
            case ast.FunctionDef(name=name) | ast.ClassDef(name=name):
                names.add(name)
            case ast.Name(id=name, ctx=ast.Store()) if name.isupper() or not definitions_only:
                names.add(name)
            case ast.Lambda() | ast.comprehension():
                pass
            case _:
                waiting += ast.iter_child_nodes(node)
    return frozenset(names)
