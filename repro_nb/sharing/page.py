"""The HTML report: one file that fetches nothing and runs no script."""

from markupsafe import Markup
from nbformat import NotebookNode

from repro_nb.core import tables
from repro_nb.core.templating import environment
from repro_nb.notebook import report_cells
from repro_nb.report import charts
from repro_nb.sharing import authorship, markup, rows, standalone
from repro_nb.sharing.layout import ADDED
from repro_nb.sharing.snapshot import Snapshot

SIGNATURE = '<meta name="generator" content="repro_nb">'

_PAGES = environment(
    "report",
    html=True,
    prose=markup.prose,
    sentence=markup.sentence,
    linked=markup.linked,
    code=markup.code,
    output=markup.output,
)


def page(snapshot: Snapshot, notebook: NotebookNode, leading: NotebookNode) -> str:
    """The standalone notebooks, whose figures are images: the study's, and its leader's."""
    report, leader = snapshot.report, snapshot.leader
    listed = [("", leading, leader.plan)]
    others = snapshot.baselines.values()
    if leader is not snapshot and any(e.manifest.in_study and e.attempts for e in others):
        listed.append(("Other experiments: ", notebook, snapshot.plan))
    drawn = {
        "seeds": charts.seeds(report.results[0]),
        "conclusions": charts.conclusions(report.conclusions),
        "curves": charts.curves(report),
        "ablation": charts.ablation(report),
    }
    template = _PAGES.get_template("report.html.j2")
    return template.render(
        signature=Markup(SIGNATURE),
        report=report,
        tables=tables,
        rows=rows.that_ran(snapshot),
        told={line for each in report.results for line in tables.lines_of(each.points)},
        plan=snapshot.plan,
        paper=snapshot.manifest.paper,
        date=leader.shown.started[:10] if leader.shown else "",
        python=leader.python,
        needed=standalone.needed(leader),
        packages=leader.packages,
        notices=report.unread_notice + standalone.all_notices(snapshot),
        charts={name: Markup(svg) for name, svg in drawn.items()},
        chapters=[
            (prefix + heading, cells, labels)
            for prefix, each, plan in listed
            for labels in [authorship.labels(each, plan)]
            for heading, cells in _chapters(each)
        ],
    )


def _chapters(notebook: NotebookNode) -> list[tuple[str, list[NotebookNode]]]:
    """The cells under each second-level heading, without those that repeat the report."""
    chapters: list[tuple[str, list[NotebookNode]]] = [("Start", [])]
    for cell in notebook.cells:
        if cell.id in report_cells.UNDER.values() or cell.id.startswith(ADDED):
            continue
        if cell.id in report_cells.NAMES:
            cell = NotebookNode({**cell, "source": report_cells.users_text(notebook, cell)})
        if cell.cell_type == "markdown" and cell.source.startswith("## "):
            heading, _, rest = cell.source.partition("\n")
            chapters.append((markup.plain(heading), []))
            cell = NotebookNode({**cell, "source": rest})
        if cell.source.strip():
            chapters[-1][1].append(cell)
    return [chapter for chapter in chapters if chapter[1]]
