"""The inspector as a whole: the table, the buttons, and the conclusions or the open cell."""

import threading
from collections.abc import Callable
from functools import partial
from pathlib import Path
from urllib.parse import unquote

import ipywidgets as widgets

from repro_nb.core.inspection import Inspection
from repro_nb.core.report import Report, Result
from repro_nb.core.tables import place_of
from repro_nb.report.authorship import cost
from repro_nb.ui import view
from repro_nb.ui.inspector.controls import Linked, button, link_to, row, show, styled
from repro_nb.ui.inspector.experiment import ExperimentView
from repro_nb.ui.inspector.following import follower
from repro_nb.ui.inspector.leads import conclusions
from repro_nb.ui.inspector.markup import read, render
from repro_nb.ui.inspector.options import Options
from repro_nb.ui.inspector.review import withheld
from repro_nb.ui.inspector.session import Opened, Session
from repro_nb.ui.inspector.table import Table
from repro_nb.ui.inspector.watching import Notice


class Inspector:
    """`on_report` hears of each new state, from another thread. `css` joins the style sheet."""

    def __init__(
        self, folder: Path, on_report: Callable[[Report], None] | None = None, css: str = ""
    ) -> None:
        self.options = Options()
        self.session = session = Session(folder, self.options.chosen)
        self._on_report = on_report
        self._drawing = threading.Lock()
        self._study: Inspection | None = None
        self._subject: Inspection | None = None
        self.table, self.experiment = Table(session), ExperimentView(session)
        self._heading, self._notices, self._to_open = Linked(), widgets.HTML(), Linked()
        self._verdict, self._conclusions = widgets.HTML(), widgets.HTML()
        self._columns, self._withheld = widgets.HTML(), widgets.HTML()
        main = partial(button, icon="play", button_style="primary")
        self.back = button("Back", partial(session.choose, None), icon="arrow-left")
        self.run_table = main("Run the table", partial(session.run, table=True))
        self.run_table.tooltip = "Every cell that has code: the headline, then the cheapest"
        self.run_once = button("Run once", partial(session.run, once=True), icon="step-forward")
        self.run_once.tooltip = "Make one attempt, and ask before any repair"
        self.run_all = main("Run until converged", session.run)
        self.run_all.tooltip = "Execute, repair and search until this experiment has a verdict"
        self.load = button("Load this claim", self._load, button_style="primary")
        self.load.tooltip = "Write a notebook for it, in a folder of its own"
        self.stop = button("Stop", session.stop, icon="stop")
        self.export = button("Export", session.export, icon="share")
        self.export.tooltip = "Write a notebook, a report and a bundle to share"
        self.export.layout.margin = "0 0 0 auto"
        options = button("Options", self._toggle_options, icon="cog")
        runs = [self.run_table, self.run_once, self.run_all, self.load, self.stop]
        style = widgets.HTML(f"<style>{read('style.css')}{css}</style>")
        for hidden in (style, self.options.widget):
            show(hidden, False)
        top = [style, self._heading.widget, self._columns, self.table.widget]
        top += [row([self.back, *runs, self.export, options]), self.options.widget]
        top += [self._withheld, self._notices, self._to_open.widget]
        rest = [follower(), self._verdict, self.experiment.widget, self._conclusions]
        self.widget = styled(widgets.VBox([*top, *rest]), "rn-inspector")
        self.draw()
        session.start(self.draw)

    def close(self) -> None:
        self.session.close()
        self.widget.close()

    def draw(self) -> None:
        """Brings the page up to date. What has not changed is not sent."""
        with self._drawing:
            session = self.session
            runs = session.runs[:]  # first: the state that a run leaves is read before it ends
            opened, stopping = session.opened, bool(runs) and session.stopping.is_set()
            self._show_study(session.study.inspection, session.subject.inspection)
            busy = {str(each): "waiting" if n else "running" for n, each in enumerate(runs)}
            self.table.mark(place_of(opened.result) if opened else None, busy)
            status = "Stopping…" if stopping else session.status if runs else ""
            problems = dict.fromkeys([session.study.unreadable, session.shown.unreadable])
            self._show_notices(status, [*problems, session.notice])
            self._show_opened(opened, runs)
            self._show_buttons(opened, running=bool(runs), stopping=stopping)

    def _show_notices(self, status: str, notices: list[Notice | None]) -> None:
        linked = next((each for each in notices if each and each.file), None)
        self._notices.value = render("notices", status, [n for n in notices if n != linked]).strip()
        if linked:
            link = link_to(linked.file)
            self._to_open.set(render("notice_with_link", linked.text, link, unquote(link)))
        else:
            self._to_open.widget.outputs = ()
        show(self._to_open.widget, linked)

    def _show_study(self, study: Inspection, subject: Inspection) -> None:
        if study is not self._study:
            self._study = study
            self.table.show(study)
            warning = withheld(study.report.results)
            self._withheld.value = render("notices", "", [warning and Notice(warning)]).strip()
            self._conclusions.value = conclusions(study.report)
            show(self.table.widget, self.session.has_table)
        if subject is not self._subject:
            self._subject, report = subject, subject.report
            names = " and ".join(dict.fromkeys(r.table for r in report.results if r.table))
            source = names if len(report.results) > 1 else subject.target.source
            self._heading.set(render("heading", report, source, link_to(report.notebook)))
            self._columns.value = render("sections", [view.columns(report)])
            show(self._columns, report.columns)
            if self._on_report:
                self._on_report(report)

    def _show_opened(self, opened: Opened | None, runs: list[Path]) -> None:
        experiment = opened and opened.experiment
        if opened and experiment:
            state = experiment.inspection
            result, running = self._result(opened, state), runs[:1] == [experiment.path]
            self._verdict.value = render("verdict", state, result, running, _remarks(state.report))
            self.experiment.draw(state, result, enabled=not runs)
        else:
            self._verdict.value = render("missing", opened.result, opened.lacking) if opened else ""
        show(self.experiment.widget, experiment)
        alone = experiment is self.session.study and not self.session.has_table
        show(self._conclusions, alone or not opened)
        show(self._withheld, not opened and self._withheld.value)
        show(self.back, opened and not alone)

    def _result(self, opened: Opened, state: Inspection) -> Result:
        """The cell as it stands now. Its metric may be another than the experiment's first."""
        lead, cell = state.report.results[0], opened.result
        results = self.session.study.inspection.report.results if cell.metric != lead.metric else []
        same = (r for r in results if r.folder == lead.folder and r.metric == cell.metric)
        return next(same, lead)

    def _show_buttons(self, opened: Opened | None, *, running: bool, stopping: bool) -> None:
        offered = {
            self.run_table: not opened,
            self.run_once: opened and opened.experiment,
            self.run_all: opened and opened.experiment,
            self.load: opened and opened.lacking,
            self.export: True,
        }
        for control, visible in offered.items():
            show(control, visible)
            control.disabled = running
        self.stop.disabled = stopping or not running
        self.stop.button_style = "danger" if running else ""

    def _load(self) -> None:
        if (opened := self.session.opened) and opened.lacking:
            self.session.pick(opened.lacking.claim)

    def _toggle_options(self) -> None:
        show(self.options.widget, self.options.widget.layout.display == "none")


def _remarks(report: Report) -> list[str]:
    """What a reader must know beside the verdict."""
    authors = [f"The {u.slot} code is from: {u.author or u.origin}." for u in report.authors]
    return [*view.caveats(report), *authors, *map(cost, report.usage), *report.deviations]
