"""The cells that show the report.

What a run found is only ever an output, which executing the notebook replaces. No attempt runs
these cells, so they are no part of the fingerprint.
"""

import ast
import copy
import difflib
import functools
import re
from functools import lru_cache

from nbformat import NotebookNode
from nbformat.v4 import new_output

from repro_nb.notebook import cells

UNDER = {"summary": "outcome", "account": "evidence"}
"""Each heading's cell, and the code cell below it whose output is the text."""
RERUNNING = "rerunning"
NAMES = (*UNDER, *UNDER.values(), RERUNNING)


@functools.cache
def shipped() -> dict[str, NotebookNode]:
    """Stored notebooks are compared with this code, so it is part of the folder format."""
    found = {cell.id: cell for cell in map(cells.finished, cells.template("parts/outcome.py"))}
    for cell in found.values():  # JupyterLab and Colab fold the code away
        cell.metadata.update(jupyter={"source_hidden": True}, cellView="form")
    return found


def lay_out(node: NotebookNode) -> None:
    """Add those that the notebook lacks."""
    for name in (each for each in UNDER if _index(node, each) is None):
        at = 0 if name == "summary" else len(node.cells)
        below = _index(node, UNDER[name])
        node.cells.insert(at if below is None else below, cells.make_cell("markdown", name, ""))
    wanted = [(above, shipped()[name]) for above, name in UNDER.items()]
    for above, cell in [*wanted, (UNDER["account"], cells.make_cell("markdown", RERUNNING, ""))]:
        if _index(node, cell.id) is None:
            node.cells.insert((_index(node, above) or 0) + 1, copy.deepcopy(cell))


def show(cell: NotebookNode, markdown: list[str], image: str) -> None:
    """Of two texts, the image stands between them."""
    found = [{"text/markdown": each.strip(), "text/plain": each.strip()} for each in markdown]
    cell.outputs = [new_output("display_data", data) for data in found]
    if found[1:]:
        data = {"image/png": image, "text/plain": "A plot of the intervals above."}
        size = {"image/png": {"width": 760}}
        cell.outputs.insert(1, new_output("display_data", data, metadata=size))
    cell.execution_count = None


def rewrite(node: NotebookNode, cell: NotebookNode, text: str) -> None:
    """Replace the lines that were last written into a prose cell. The user's stay, below them."""
    written = node.metadata["repro_nb"].setdefault("written", {})
    if written.get(cell.id) != _line_hashes(text) or not cell.source.strip():
        cell.source = f"{text}\n\n{users_text(node, cell)}".strip()
        written[cell.id] = _line_hashes(text)


def users_text(node: NotebookNode, cell: NotebookNode) -> str:
    written = node.metadata["repro_nb"].get("written", {}).get(cell.id, [])
    matcher = difflib.SequenceMatcher(None, written, _line_hashes(cell.source), autojunk=False)
    ours = {n for _, at, size in matcher.get_matching_blocks() for n in range(at, at + size)}
    return paragraphs(["" if n in ours else e for n, e in enumerate(cell.source.split("\n"))])


def is_new(node: NotebookNode, name: str) -> bool:
    """Whether `rewrite` has yet to write this cell."""
    return name not in node.metadata["repro_nb"].get("written", {})


def paragraphs(lines: list[str]) -> str:
    return re.sub(r"\n{3,}", "\n\n", "\n".join(lines)).strip("\n")


def separate(node: NotebookNode) -> None:
    """Move what the user typed into our code cells to a cell of its own, which attempts do run.

    A copy of one is dropped: it holds nothing but an outcome that would go stale.
    """
    ours = {cell.source for cell in shipped().values()}
    taken, kept = {cell.id for cell in node.cells}, []
    for cell in node.cells:
        original = shipped().get(cell.id)
        if original is None:
            kept += [cell] * (cell.cell_type != "code" or cell.source.strip() not in ours)
        elif cell.cell_type == "code" and _syntax(cell.source) == _syntax(original.source):
            kept.append(cell)
        else:
            kept.append(copy.deepcopy(original))
            changes = difflib.ndiff(original.source.split("\n"), cell.source.split("\n"))
            if added := paragraphs([line[2:] for line in changes if line.startswith("+ ")]).strip():
                is_code = cell.cell_type == "code" and _is_code(added)
                name = cells.new_id(added, taken)
                kept.append(cells.make_cell("code" if is_code else "markdown", name, added))
                taken.add(name)
    node.cells = kept


def _index(node: NotebookNode, name: str) -> int | None:
    return next((n for n, cell in enumerate(node.cells) if cell.id == name), None)


def _line_hashes(text: str) -> list[str]:
    return [cells.source_hash(line)[:8] for line in text.split("\n")]


@lru_cache
def _syntax(source: str) -> str | None:
    try:
        return ast.dump(ast.parse(source))
    except (SyntaxError, ValueError):
        return None


def _is_code(source: str) -> bool:
    """A bare word, or a label and a word, is valid Python too."""
    plain = re.sub(r"(?m)^[%!].*", "pass", source)  # IPython's magics
    if _syntax(plain) is None:
        return False
    acts = (ast.Call, ast.Assign, ast.AugAssign, ast.Import, ast.ImportFrom, ast.Pass, ast.Assert)
    return any(isinstance(each, (*acts, ast.FunctionDef)) for each in ast.walk(ast.parse(plain)))
