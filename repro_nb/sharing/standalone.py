"""The notebook that leaves its folder: it installs what it needs, and its figures are images."""

import copy
import re
import sys
from importlib import metadata

from nbformat import NotebookNode
from nbformat.v4 import new_output
from packaging.utils import canonicalize_name

from repro_nb.core import places
from repro_nb.core.places import lexicon_file
from repro_nb.execution.requirements import parse
from repro_nb.notebook import cells, report_cells, text
from repro_nb.notebook.compose import literal
from repro_nb.report import charts, drawing
from repro_nb.sharing import authorship, stills
from repro_nb.sharing.layout import ADDED
from repro_nb.sharing.snapshot import Snapshot
from repro_nb.store.folder import NOTEBOOK

_IMPORT = re.compile(r"^[ \t]*(?:import (\w+)|from (\w+)[\w.]* import )", re.MULTILINE)


def standalone(snapshot: Snapshot) -> NotebookNode:
    notebook = copy.deepcopy(snapshot.notebook)
    stills.freeze(notebook)
    labels = authorship.labels(notebook, snapshot.plan)
    labelled: list[NotebookNode] = []
    for number, cell in enumerate(notebook.cells):
        above = labelled[-1].id if labelled else ""
        said = above.endswith("-notes") and labelled[-1].source.startswith("**Written by")
        if (label := labels.get(cell.id)) and label != labels.get(above) and not said:
            labelled.append(
                cells.make_cell("markdown", f"{ADDED}label-{number}", f"> **{label}.**")
            )
        labelled.append(cell)
    start = [cell.id for cell in labelled].index(report_cells.UNDER["summary"]) + 1
    notebook.cells = [*labelled[:start], *_chart(snapshot), *_opening(snapshot), *labelled[start:]]
    return notebook


def named(notebook: NotebookNode, name: str) -> NotebookNode:
    """A copy whose instructions give the name that it is saved under."""
    notebook = copy.deepcopy(notebook)
    for cell in (each for each in notebook.cells if each.id == report_cells.RERUNNING):
        cell.source = cell.source.replace(f"papermill {NOTEBOOK}", f"papermill {name}")
    return notebook


def notices(snapshot: Snapshot) -> list[str]:
    """What a reader must know before believing the code."""
    by_label: dict[str, list[str]] = {}
    for name, label in authorship.labels(snapshot.notebook, snapshot.plan).items():
        by_label.setdefault(label, []).append(name)
    found = [f"{label}: {_cells(names)}." for label, names in by_label.items()]
    if snapshot.altered:
        found.append(
            f"A key, a local path or a quote was taken out of {_cells(snapshot.altered)}, so the"
            " code there is not quite the code that ran."
        )
    return found


def all_notices(snapshot: Snapshot) -> list[str]:
    """On the notebook of the headline's result, and on the study's."""
    return list(dict.fromkeys([*notices(snapshot.leader), *notices(snapshot)]))


def needed(snapshot: Snapshot) -> dict[str, str]:
    """The packages that the notebook asks for or imports, with their versions where known."""
    parts = [snapshot, *(each for each in snapshot.baselines.values() if each.manifest.in_study)]
    asked = (text for each in parts for text in each.notebook.metadata.repro_nb.requirements)
    names = {each.name for each in parse(list(asked))}
    known = {name: found for each in reversed(parts) for name, found in each.packages.items()}
    code = "\n".join(c.source for c in snapshot.notebook.cells if c.cell_type == "code")
    modules = {first or second for first, second in _IMPORT.findall(code)}
    modules -= {"IPython", *sys.stdlib_module_names}
    if renamed := {each for each in modules if canonicalize_name(each) not in {*known, *names}}:
        providers = {module: [name] for module, name in lexicon_file("packages")["renamed"].items()}
        usual = {canonicalize_name(providers.get(each, [each])[0]) for each in renamed}
        if usual - known.keys():  # only then, as this reads every package's list of files
            providers |= metadata.packages_distributions()
        modules |= {name for each in renamed for name in providers.get(each, [])}
    names |= {canonicalize_name(each) for each in modules} & known.keys()
    return {name: known.get(name, "") for name in sorted(names)}


def _cells(names: list[str]) -> str:
    return f"the cell{'s' * (len(names) > 1)} {', '.join(names)}"


def _chart(snapshot: Snapshot) -> list[NotebookNode]:
    """As an output, the one kind of image that GitHub, Colab and Jupyter all show."""
    image = charts.seeds(snapshot.report.results[0], drawing.png)
    if not image:
        return []
    caption = "The stored run against the paper's value (dashed) and its tolerance (shaded)."
    cell = cells.make_cell(
        "code", f"{ADDED}chart", "# A chart of the stored run. A rerun clears it."
    )
    cell.outputs = [stills.picture(image, caption, charts.WIDTH)]
    cell.outputs.append(new_output("stream", text=caption))
    return [cell]


def _opening(snapshot: Snapshot) -> list[NotebookNode]:
    versions = needed(snapshot)
    said = " ".join([snapshot.report.explanation, *snapshot.report.deviations])
    about = text.render(
        "exported",
        versioned=any(versions.values()),
        python=snapshot.python,
        lacking=[f"data/{f.folder}/{f.name}" for f in snapshot.plan.dataset.files if not f.url],
        addresses_user=bool(re.search(r"\b[Yy]ou\b", said)),
        notices=notices(snapshot),
    )
    install = (places.shipped("templates") / "report" / "install.py").read_text(encoding="utf-8")
    return [
        cells.make_cell("markdown", f"{ADDED}about", about),
        cells.make_cell("code", f"{ADDED}install", f"{literal('RAN_WITH', versions)}\n\n{install}"),
    ]
