"""Showing a reproduction's report in its live notebook."""

import os
import re
from functools import lru_cache
from pathlib import Path
from urllib.parse import quote

from nbformat import NotebookNode

from repro_nb.core.report import Report
from repro_nb.core.study import HEADLINE, Conclusion, experiment_name
from repro_nb.execution import by_hand
from repro_nb.judge.experiment import Experiment
from repro_nb.notebook import format_1, report_cells, text
from repro_nb.notebook.cells import tags
from repro_nb.notebook.drivers import show_outputs
from repro_nb.notebook.live import LiveNotebook
from repro_nb.notebook.table import Table
from repro_nb.report import authorship
from repro_nb.report.overview import report
from repro_nb.store.folder import EXPERIMENTS, NOTEBOOK, Folder

_PLOT = "THE PLOT"
"""The line of the summary in whose place it stands."""


def publish(folder: Folder) -> Report:
    """Write the report into the live notebook, with the outputs of the attempt that it rests on."""
    if folder.manifest.in_study:
        if folder.opened_alone:  # or else whoever opened the study does that, once for all
            publish(folder.study)
        return report(folder)
    others = folder.companions()
    current, now = report(folder, others), Experiment(folder)
    notebook = now.notebook
    sharing = [each for each in others if each.manifest.in_study]
    if sharing:
        _lay_out_table(notebook, folder, sharing)
    for cell in notebook.code_cells():
        if current.verdict and "look" in tags(cell):  # another run's would contradict it
            cell.outputs, cell.execution_count = [], None
    for attempt in [now.look] if now.look else folder.attempts[-1:]:
        executed = folder.executed(attempt)
        show_outputs(notebook, _without_an_older_claim(executed, notebook))
    facts = {"report": current, "plan": folder.plan, "paper": folder.manifest.paper}
    leading = Path(os.path.relpath(current.notebook, folder.path))
    elsewhere = "" if leading == Path(NOTEBOOK) else quote(leading.as_posix())
    apart = len(others) - len(sharing) - leading.is_relative_to(EXPERIMENTS)
    texts = {
        name: text.render(name, **facts, plot=_PLOT, apart=apart, elsewhere=elsewhere)
        for name in report_cells.UNDER
    }
    protocols = [text.escape(each.summary) for each in folder.manifest.calibrations.values()]
    requirements = {r for each in sharing for r in each.plan.requirements}
    requirements |= set(notebook.record["requirements"])
    example = sharing[0].plan.target.claim.method if sharing else ""
    rerunning = text.render(
        "rerunning",
        requirements=sorted(requirements),
        choice=re.findall("[a-z0-9]+", example.lower()),
    )
    tested = tuple(each.model_dump_json() for each in current.conclusions if each.interval)
    _show_report(notebook, texts, protocols, _plot(tested))
    _write(notebook, report_cells.RERUNNING, rerunning, rerunning)
    for name, (label, earlier) in authorship.slot_labels(now).items():
        _write(notebook, name, label, earlier)
    if now.look:
        _number_in_order(notebook)
    if notebook.node.metadata.get("kernelspec", {}).get("name") in ("python3", "repro-nb"):
        notebook.node.metadata["kernelspec"] = NotebookNode(by_hand.kernelspec(notebook.record))
    return current if folder.save(notebook) else publish(folder)


def _lay_out_table(notebook: LiveNotebook, folder: Folder, others: list[Folder]) -> None:
    table, headline = Table(notebook, folder.manifest.composed), folder.plan.target
    name = experiment_name(headline.claim)
    targets = {name: [headline], **{each.path.name: [] for each in others}}
    for cell in folder.manifest.cells:
        targets.get(name if cell.experiment == HEADLINE else cell.experiment or "", []).append(
            cell.target
        )
    for label, its in {name: folder, **{each.path.name: each for each in others}}.items():
        if its.plan.official:
            targets[label] = list(map(Experiment(its).scaled, targets[label]))
    order = {each.experiment: n for n, each in enumerate(folder.manifest.cells)}
    for each in sorted(others, key=lambda each: order.get(each.path.name, 0)):
        table.add(each.path.name, each.plan)
    table.show_paper(name, targets)
    if (runs := notebook.cell("table-runs")) is not None:  # another run's would contradict ours
        runs.outputs, runs.execution_count = [], None


@lru_cache(maxsize=16)
def _plot(conclusions: tuple[str, ...]) -> str:
    """Their intervals, as a PNG image in base64. They come as JSON, which can be a cache's key."""
    if not conclusions:
        return ""
    from repro_nb.report import charts, drawing  # matplotlib is slow to import

    return charts.conclusions([*map(Conclusion.model_validate_json, conclusions)], drawing.png)


def _without_an_older_claim(executed: NotebookNode, notebook: LiveNotebook) -> NotebookNode:
    """The cells from the claim on compare with it, so their outputs lapse when it is corrected."""
    claim = notebook.cell("claim")
    for at, cell in enumerate(executed.cells):
        if claim and cell.get("id") == "claim" and cell.source != claim.source:
            executed.cells = executed.cells[:at]
    return executed


def _show_report(
    notebook: LiveNotebook, texts: dict[str, str], earlier: list[str], plot: str
) -> None:
    """Of each text, the first line is a heading, and the rest is what the run found."""
    report_cells.lay_out(notebook.node)
    for name, whole in texts.items():
        heading, _, findings = whole.partition("\n")
        _write(notebook, name, heading, "\n".join([whole, *earlier]))
        if (cell := notebook.cell(report_cells.UNDER[name])) is not None:
            report_cells.show(cell, findings.split(f"\n{_PLOT}\n", 1), plot)


def _write(notebook: LiveNotebook, name: str, source: str, earlier: str) -> None:
    """`earlier` is what we may have written, where the notebook has no record of that."""
    cell = notebook.cell(name)
    if cell is None or cell.cell_type == "code":
        return
    if report_cells.is_new(notebook.node, name):
        cell.source = format_1.users_text(cell.source, earlier)
    report_cells.rewrite(notebook.node, cell, source)


def _number_in_order(notebook: LiveNotebook) -> None:
    """The outputs come from the report, and from one kernel or several."""
    code = (cell for cell in notebook.node.cells if cell.cell_type == "code")
    for number, cell in enumerate(
        (each for each in code if each.outputs or each.execution_count), 1
    ):
        cell.execution_count = number
        for output in (each for each in cell.outputs if "execution_count" in each):
            output.execution_count = number
