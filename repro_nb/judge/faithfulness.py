"""Where the notebook has each equation and stated setting of an authored method.

A setting is traced to the code that reads it. An equation is traced to a comment beside code, which
is its author's word and no proof.
"""

import ast
import io
import re
import tokenize
from collections.abc import Iterator
from contextlib import suppress

from nbformat import NotebookNode

from repro_nb.core.history import Traced
from repro_nb.core.setup import Point, key
from repro_nb.notebook import slots
from repro_nb.store.state import State

_SHARED_LOOP = ("optimizer", "epoch", "train", "loop", "criterion", "sanity")
_NO_READERS = ("parameters", "decisions", "claim")
_MARK = re.compile(r"\[(\w+(?:, ?\w+)*)\]")
_UNBRACKETED = re.compile(r"^# *(\w+(?:(?:,| and) \w+)*)(?= not used)")
_LEFT_OUT = re.compile(r"\] ?not used\W+(\w.*)", re.I)


def traced(now: State) -> list[Traced]:
    """Empty unless an author has submitted the method."""
    unit = next((r.patch.unit for r in now.submissions if r.subject == "model"), None)
    if unit is None:
        return []
    idle = _NO_READERS + _SHARED_LOOP * slots.trains_itself(now.notebook)
    cells = [c for c in now.notebook.code_cells() if c.id not in idle and "-check" not in c.id]
    cells.sort(key=lambda cell: cell.id != "model-open")
    found: dict[str, dict[str, object]] = {}
    equations = {each.name for each in unit.described if each.value is None}
    for cell in cells:
        for name, line in _strings(cell):
            if name in now.decisions:
                found.setdefault(name, {"cell_id": cell.id, "line": line})
    for cell in filter(slots.is_foreign, cells):
        for name, line, why_not in _marks(cell):
            if why_not:
                found.setdefault(name, {"left_out": why_not[:200]})
            elif name in equations and "cell_id" not in found.get(name, {}):
                found[name] = {"cell_id": cell.id, "line": line}
    return [Traced(**each.model_dump() | found.get(each.name, {})) for each in unit.described]


def missing(now: State) -> list[str]:
    """What the method's author has yet to account for."""
    found = [str(each) for each in traced(now) if each.missing]
    units = [r.patch.unit for r in now.submissions if r.patch.unit and r.subject == "model"]
    unexplained = bool(units) and not any(each.documentation.strip() for each in units)
    return found + ["an explanation of the method, as its documentation"] * unexplained


def points(now: State) -> list[Point]:
    """A miss by code that may lack a part of the method says nothing of the paper."""
    problems = []
    if lacking := [each.name for each in traced(now) if each.missing and each.value is None]:
        problems.append(f"No cell is marked as implementing the equations {', '.join(lacking)}.")
    if now.plan.by_name_alone:
        problems.append("The baseline was written from its name, without its own paper.")
    return [Point(id=key(each), problem=each) for each in problems]


def of_a_difference(now: State) -> list[Point]:
    """An author's word for its own code is no evidence against the paper."""
    if now.plan.by_name_alone or not any(r.subject == "model" for r in now.submissions):
        return []
    problem = (
        "A model or an agent wrote the method from the paper's text, so the gap may be its code's."
        " The authors' code can tell, or the user, by reading the method against the paper."
    )
    return [Point(id=key(f"written {now.fingerprint}"), problem=problem, for_user=True)]


def _strings(cell: NotebookNode) -> Iterator[tuple[str, int]]:
    """The keys that the code looks up, as in `decisions["dropout"]`."""
    with suppress(SyntaxError, ValueError):
        for node in ast.walk(ast.parse(cell.source)):
            match node:
                case (
                    ast.Subscript(slice=ast.Constant(value=str(name)))
                    | ast.Call(
                        func=ast.Attribute(attr="get" | "pop"),
                        args=[ast.Constant(value=str(name)), *_],
                    )
                ):
                    yield name, node.lineno


def _marks(cell: NotebookNode) -> Iterator[tuple[str, int, str]]:
    """Each name in the brackets of a comment or docstring, its line, and why it is not used."""
    with suppress(SyntaxError, tokenize.TokenError):
        tokens = list(tokenize.generate_tokens(io.StringIO(cell.source).readline))
        last = max((t.start[0] for t in tokens if t.type == tokenize.NAME), default=0)
        remarks = (t for t in tokens if t.type == tokenize.COMMENT or t.string.startswith('"""'))
        for token in remarks:
            for line, text in enumerate(token.string.splitlines(), token.start[0]):
                text = _UNBRACKETED.sub(lambda m: f"[{m[1].replace(' and', ',')}]", text)
                why_not = _LEFT_OUT.search(text)
                if why_not or line <= last:
                    for name in re.findall(r"\w+", " ".join(_MARK.findall(text))):
                        yield name, line, why_not[1] if why_not else ""
