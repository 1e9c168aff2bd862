"""One experiment's feedback: its charts, and the tabs."""

import ipywidgets as widgets

from repro_nb.core.inspection import Inspection
from repro_nb.core.report import OMITTED, USED, Result
from repro_nb.ui import view
from repro_nb.ui.inspector import charts, picture
from repro_nb.ui.inspector.claims import ClaimsTab
from repro_nb.ui.inspector.controls import row, show, stack
from repro_nb.ui.inspector.decisions import DecisionsTab
from repro_nb.ui.inspector.markup import render
from repro_nb.ui.inspector.plots import Plots
from repro_nb.ui.inspector.repairs import RepairsTab
from repro_nb.ui.inspector.review import ReviewTab
from repro_nb.ui.inspector.session import Session
from repro_nb.ui.suggestions import in_the_inspector

TABS = ("Findings and repairs", "Decisions", "Claims", "Graph", "History", "Set-up")
_UNDER_PICTURE = ("Related papers", "Units", "Rules")
_DRAWN_ELSEWHERE = (
    "What the paper states",
    OMITTED,
    USED,
    "Findings",
    "Changes to the notebook",
    "Proposed change",
    "Ablation",
    *_UNDER_PICTURE,
)


class ExperimentView:
    def __init__(self, session: Session) -> None:
        self.session = session
        self._drawn: dict[str, object] = {}
        self.plots = Plots(("comparison", "gaps", "curves"))
        self._graph, self._history, self._log = widgets.HTML(), widgets.HTML(), widgets.HTML()
        self.repairs, self.decisions = RepairsTab(session), DecisionsTab(session)
        self.claims, self.review = ClaimsTab(session), ReviewTab(session)
        self.attempt = widgets.Dropdown(options=[("latest", 0)], layout={"width": "150px"})
        self.series = widgets.Dropdown(layout={"width": "150px"})
        self._pickers = row([self.attempt, self.series])
        self._pickers.layout.justify_content = "flex-end"
        pages = [self.repairs.widget, self.decisions.widget, self.claims.widget, self._graph]
        pages += [widgets.VBox([self._history, self._log]), self.review.widget]
        self.tabs = widgets.Tab(pages)
        for number, title in enumerate(TABS):  # ipywidgets 7, as on Colab, has no `titles`
            self.tabs.set_title(number, title)
        self.widget = stack([self.plots.widget, self._pickers, self.tabs])
        for control, name in (
            (self.attempt, "value"),
            (self.series, "value"),
            (self.tabs, "selected_index"),
        ):
            control.observe(lambda _: session.redraw(), name)

    def draw(self, state: Inspection, result: Result, *, enabled: bool) -> None:
        """`result` is the experiment's own, or that of another metric of its training."""
        if self._is_new("result", result):
            self.plots.draw("comparison", charts.comparison(result))
        if is_new := self._is_new("state", state):
            self._show(state)
        running = self.session.runs[:1] == [self.session.shown.path]
        if self._is_new("running", running) or is_new:
            self.repairs.show_findings(state, running=running)
        self._show_tab(state)
        for tab in (self.repairs, self.decisions, self.claims, self.review):
            tab.enable(enabled)
        self._show_curves(state)

    def _is_new(self, part: str, state: object) -> bool:
        new, self._drawn[part] = self._drawn.get(part) is not state, state
        return new

    def _show(self, state: Inspection) -> None:
        report = state.report
        self.plots.draw("gaps", charts.gaps(state))
        self.repairs.show(state)
        waiting = next((each.number for each in state.repairs if each.status == "proposed"), None)
        if waiting and (report.folder, waiting) != self._drawn.get("waiting"):
            self.tabs.selected_index = 0
        self._drawn["waiting"] = (report.folder, waiting)
        sure = {each.name for each in report.decisions if not each.may_be_stated}
        unstated = len(sure - state.stated) * report.text_read
        self.tabs.set_title(1, f"{TABS[1]} ({unstated} not stated)" if unstated else TABS[1])
        still = sum(each.stands for each in state.review.points)
        self.tabs.set_title(5, f"{TABS[5]} ({still} open)" if still else TABS[5])
        names = (f"validation {report.results[0].metric}", "training loss", "validation loss")
        _offer(self.series, list(zip(names, charts.SERIES, strict=True)))
        trained = [(f"attempt {a.number}: {a.step}", a.number) for a in state.attempts if a.curves]
        _offer(self.attempt, [("latest curves", 0), *reversed(trained)])

    def _show_tab(self, state: Inspection) -> None:
        """A tab is filled when it is looked at."""
        name = TABS[self.tabs.selected_index or 0]
        if name == "History":
            self._log.value = render("log", self.session.log.copy()).strip()
        # The set-up names the study's other rows, which are read apart.
        study = name == "Set-up" and self._is_new("study", self.session.study.inspection)
        if not (self._is_new(name, state) or study):
            return
        sections = view.details(state.report)
        match name:
            case "Decisions":
                self.decisions.show(state)
            case "Claims":
                self.claims.show(state)
            case "Set-up":
                self.review.show(state)
            case "Graph":
                tables = render("sections", [s for s in sections if s.title in _UNDER_PICTURE])
                self._graph.value = render("picture", picture.lay_out(state.report)) + tables
            case "History":
                rest = [each for each in sections if each.title not in _DRAWN_ELSEWHERE]
                for each in (each for each in rest if not each.header):
                    each.rows = [
                        [in_the_inspector(str(line), state.report.folder)] for (line,) in each.rows
                    ]
                self._history.value = render("sections", [view.model_steps(state.report), *rest])

    def _show_curves(self, state: Inspection) -> None:
        series, wanted = self.series.value, self.attempt.value
        trained = [a for a in state.attempts if a.curves and wanted in (0, a.number)]
        title, curves = "Training curves", trained[-1].curves if trained else []
        if live := [] if wanted else self.session.live:
            title, curves = "Training curves, live", live
        elif trained:
            title = f"Training curves, attempt {trained[-1].number}"
        show(self._pickers, curves or wanted)
        has_none = bool(state.report.test_looks) and not (curves or wanted)  # it has no epochs
        ends = [(name, rows[-1]) for name, rows in curves]
        key = (state.report.folder, title, series, ends, has_none)
        if self._drawn.get("curves") != key:
            self._drawn["curves"] = key
            figure = None if has_none else charts.curves(state, curves, series, title)
            self.plots.draw("curves", figure)


def _offer(dropdown: widgets.Dropdown, options: list[tuple[str, object]]) -> None:
    """New options, and the same choice if it is still among them."""
    if list(dropdown.options) != options:
        values, chosen = [value for _, value in options], dropdown.value
        dropdown.options = options
        dropdown.value = chosen if chosen in values else values[0]
