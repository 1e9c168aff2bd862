"""Writing a new notebook from a plan."""

import textwrap
from collections.abc import Iterator

from nbformat import NotebookNode
from nbformat.v4 import nbformat, nbformat_minor

from repro_nb.core import places
from repro_nb.core.official import reading_name
from repro_nb.core.plan import DIRECT, FOREIGN, LOWER_IS_BETTER, SOURCE_WORDS, Plan, Source, Unit
from repro_nb.notebook import cells, text

_RUN_PARAMETERS = """
# The run: the first seed, how many seeds, and how many at once (0 to choose by the cores).
seed = 0
seeds = 3
workers = 0
"""
_OUTSIDE = """
# Whether the authors' code may run in a kernel that is no sandbox, with your permissions.
outside_the_sandbox = False
"""


def compose(plan: Plan) -> NotebookNode:
    """The summary and the account are left empty: publishing the report fills them."""
    notebook = NotebookNode(nbformat=nbformat, nbformat_minor=nbformat_minor)
    notebook.metadata = NotebookNode()  # `new_notebook` would validate, for each experiment
    notebook.cells = list(_cells(plan))
    notebook.metadata["kernelspec"] = {
        "name": "python3",
        "display_name": "Python 3",
        "language": "python",
    }
    notebook.metadata["language_info"] = {"name": "python", "mimetype": "text/x-python"}
    notebook.metadata["repro_nb"] = {
        "decisions": {name: each.model_dump() for name, each in plan.decisions.items()},
        "requirements": plan.requirements,
        "repairs": [],
    }
    return notebook


def literal(name: str, value: object) -> str:
    """An assignment whose right side is data, whatever text it holds."""
    return f"{name} = {_display(value)}"


def _display(value: object, indent: str = "") -> str:
    if not isinstance(value, dict) or len(repr(value)) < 80:
        return repr(value)
    inner = indent + "    "
    items = "".join(f"{inner}{key!r}: {_display(item, inner)},\n" for key, item in value.items())
    return f"{{\n{items}{indent}}}"


def assignment(name: str, value: object, source: Source, definition: str) -> str:
    return f"{name} = {value!r}  # {SOURCE_WORDS[source]}: {' '.join(definition.split())}"


def _cells(plan: Plan) -> Iterator[NotebookNode]:
    whole = plan.task.general or plan.official
    for cell in cells.template(plan.task.template if whole else "notebook.py"):
        match dict(cell["metadata"]):
            case {"slot": "data"}:
                yield from cells.unit_cells(plan.dataset.reader.code, "data", ["locked", "data"])
            case {"slot": "task"}:
                found = cells.template(plan.task.template)
                yield from (cells.finished(c) for c in found if "audit" not in cells.tags(c))
            case {"slot": "model"}:
                yield cells.make_cell("markdown", "about-model", text.render("method", plan=plan))
                if plan.model:
                    yield from _model_cells(plan.model)
                else:
                    yield from map(cells.finished, cells.template("parts/open.py"))
            case {"slot": "training"}:
                yield from map(cells.finished, cells.template(f"{plan.task.training}.py"))
            case {"needs": "files"} if not (plan.dataset.files or plan.official):
                continue
            case {"needs": "epochs"} if not _has_epochs(plan):
                continue
            case {"text": "data" | "method" as about, "name": name}:
                yield cells.make_cell("markdown", name, text.render(about, plan=plan))
            case {"start_up": path, "name": name, "as": file}:
                yield _start_up_file(name, path, file)
            case {"generate": name}:
                yield cells.make_cell("code", name, _GENERATORS[name](plan), cells.tags(cell))
            case _:
                yield cells.finished(cell)


def _has_epochs(plan: Plan) -> bool:
    use = plan.decisions.get("use")
    frozen = "checkpoint" in plan.parameters and not (use and use.value == "fine_tune")
    return not (plan.task.general or plan.task.training == DIRECT or frozen)


def _start_up_file(name: str, path: str, file: str) -> NotebookNode:
    root, _, rest = path.partition("/")
    code = (places.shipped(root) / rest).read_text(encoding="utf-8")
    cell = cells.make_cell("code", name, f"%%writefile official/startup/{file}\n{code}", ["locked"])
    cell.metadata["jupyter"] = {"source_hidden": True}
    return cell


def _model_cells(unit: Unit) -> Iterator[NotebookNode]:
    foreign = unit.origin in FOREIGN
    if foreign:
        yield cells.make_cell("markdown", "model-notes", "")
    for cell in cells.unit_cells(unit.code, "model"):
        if foreign and cell.cell_type == "code":
            # A unit's own text cannot make a cell the parameters, a part of the data or the like.
            kept = [tag for tag in cells.tags(cell) if tag in ("check", "locked")]
            cell.metadata = NotebookNode(origin=unit.origin, tags=kept)
        yield cell


def _parameters(plan: Plan) -> str:
    lines = []
    headings = {
        "protocol": "The protocol: what the number means.",
        "training": "The environment." if plan.official else "Model and training.",
    }
    for kind, heading in headings.items():
        lines += ["", f"# {heading}"]
        lines += [
            assignment(name, each.value, each.source, plan.parameters[name].definition)
            for name, each in plan.decisions.items()
            if each.kind == kind
        ]
    return "\n".join(lines) + "\n" + _RUN_PARAMETERS + _OUTSIDE * bool(plan.official)


def _decisions(plan: Plan) -> str:
    pairs = ", ".join(f"{name}={name}" for name in plan.parameters)
    wrapped = textwrap.fill(pairs, 96, initial_indent="    ", subsequent_indent="    ")
    return f"decisions = dict(\n{wrapped},\n)\n{metric_lines(plan)}"


def metric_lines(plan: Plan) -> str:
    sign = "1  # higher is better" if plan.target.higher_is_better else "-1  # lower is better"
    if LOWER_IS_BETTER in plan.parameters:
        sign = f"-1 if {LOWER_IS_BETTER} else 1"
    if plan.official:
        names = {metric: reading_name(metric) for metric in plan.official.claims}
        return f"{literal('METRIC', plan.target.metric)}\n{literal('METRICS', names)}"
    return f"{literal('METRIC', plan.target.metric)}\nSIGN = {sign}"


def dataset_cell(plan: Plan) -> str:
    facts: dict[str, object] = {"name": plan.dataset.name}
    if files := plan.dataset.files:
        facts |= {"folder": files[0].folder, "files": {f.name: (f.url, f.sha256) for f in files}}
        facts |= {"also": also} if (also := {f.name: f.also for f in files if f.also}) else {}
        facts |= {"source": files[0].source} if files[0].source else {}
    elif not (plan.task.general or plan.official):
        facts["sha256"] = plan.dataset.sha256
    return literal("DATASET", facts)


def _repository(plan: Plan) -> str:
    assert plan.official is not None
    facts = plan.official.checkout.model_dump(include={"address", "commit", "date", "folder"})
    return literal("REPOSITORY", facts)


def claim_cell(plan: Plan) -> str:
    claim, target = plan.target.claim, plan.target
    facts = {"value": claim.value, "tolerance": target.tolerance, "scale": target.scale}
    table = claim.table if claim.table and target.as_read is None else target.source
    return literal("CLAIM", {**facts, "table": table})


_GENERATORS = {
    "parameters": _parameters,
    "decisions": _decisions,
    "dataset": dataset_cell,
    "repository": _repository,
    "claim": claim_cell,
}
