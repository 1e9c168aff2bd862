"""The tab of the set-up: its open points, each with buttons to settle it, and the claim."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import ipywidgets as widgets

import repro_nb
from repro_nb.core.errors import ReproError
from repro_nb.core.inspection import Inspection
from repro_nb.core.report import Result
from repro_nb.core.setup import ReviewedPoint
from repro_nb.store.folder import BASELINES, EXPERIMENTS
from repro_nb.ui.inspector.controls import button, row, show, styled
from repro_nb.ui.inspector.markup import render
from repro_nb.ui.inspector.session import Session
from repro_nb.ui.view import MOST_OTHERS

MOST_BY_A_BOX = 3
"""Rows that are named. Its tooltip has them all."""
_BUTTONS = {"harmless": "Harmless", "differs": "Differs", "reopen": "Reopen"}
_OF_THE_CLAIM = ("value", "spread", "metric")


def withheld(table: Sequence[Result]) -> str:
    """What open points will make of a table's results, whatever their numbers."""
    cells = [each for each in table if each.folder and each.verdict != "needs_implementation"]
    standing = [{point.withholds for point in each.points if not point.settled} for each in cells]
    counts = {
        "not comparable": sum("comparison" in each for each in standing),
        "inconclusive": sum("verdict" in each and "comparison" not in each for each in standing),
    }
    told = " and ".join(f"{n} of {len(cells)} results {how}" for how, n in counts.items() if n)
    return bool(told) * (
        f"Open points make {told}, whatever the numbers. Settle them in a cell's Set-up tab,"
        " before or after the run."
    )


def _rows_that_follow(point: ReviewedPoint, ours: str | None, table: Sequence[Result]) -> list[str]:
    """The other experiments in which the point stands as it does here."""
    found: dict[str | None, str] = {}
    for cell in () if point.for_user else table:
        same = any((e.id, e.settled) == (point.id, point.settled) for e in cell.points)
        if same and cell.folder != ours:
            found.setdefault(cell.folder, cell.row_label)
    return list(found.values())


def _some(names: Sequence[str], most: int = MOST_OTHERS) -> str:
    return "; ".join(names[:most]) + f"; and {len(names) - most} more" * (len(names) > most)


class ReviewTab:
    def __init__(self, session: Session) -> None:
        self._session, self._enabled = session, True
        self.rows: dict[str, Any] = {}
        self._summary, self._points = widgets.HTML(), widgets.VBox()
        self.reason = widgets.Text(placeholder="Your reason, for the report (optional)")
        self.everywhere: dict[str, Any] = {}
        """A box for each point. One for all would be cleared while the next is being ticked."""
        self._folder = ""
        self._others = widgets.HTML()
        self.subject = widgets.Dropdown(layout={"width": "200px"})
        self.value = widgets.Text(placeholder="What the paper says")
        self.correct = button("Correct", self._correct)
        label = widgets.HTML(render("muted", "Misread?"))
        correcting = row([label, self.subject, self.value, self.correct])
        settling = row([self.reason])
        self.widget = widgets.VBox(
            [self._summary, self._points, settling, correcting, self._others]
        )

    def show(self, state: Inspection) -> None:
        self._summary.value = render("muted", state.review.summary)
        points, others = state.review.points, state.review.others
        named = _some([f"{each.label} ({len(each.open_points)})" for each in others])
        told = f"Other cells have open points, in their own Set-up tabs: {named}."
        self._others.value = render("muted", told) if others else ""
        self.rows = {p.id: self._row(p) for p in points} | {
            name: line for name, line in self.rows.items() if name not in {p.id for p in points}
        }
        self._show_boxes(state)
        self._points.children = [
            part for each in points for part in (self.rows[each.id], self.everywhere[each.id])
        ]
        decisions = sorted(state.parameters.values(), key=lambda each: each.kind != "protocol")
        options = [(f"the claim's {name}", name) for name in _OF_THE_CLAIM]
        options += [(each.name, each.name) for each in decisions]
        if list(self.subject.options) != options:
            self.subject.options, self.subject.value = options, "value"
        self.enable(self._enabled)

    def enable(self, enabled: bool) -> None:
        self._enabled = enabled
        for each in (self.correct, *(b for line in self.rows.values() for b in line.children[1:])):
            each.disabled = not enabled

    def _show_boxes(self, state: Inspection) -> None:
        is_study = self._session.subject is self._session.study
        table = (self._session.study.inspection if is_study else state).report.results
        if state.report.folder != self._folder:
            self._folder = state.report.folder
            for box in self.everywhere.values():
                box.value = False
        ours = state.report.results[0].folder
        # Opened on one experiment alone, the inspector has not read the other rows.
        unread = len(table) == 1 and Path(state.report.folder).parent.name in (
            BASELINES,
            EXPERIMENTS,
        )
        for point in state.review.points:
            if point.id not in self.everywhere:
                self.everywhere[point.id] = widgets.Checkbox(indent=False, layout={"width": "auto"})
            box, names = self.everywhere[point.id], _rows_that_follow(point, ours, table)
            also = f": also {_some(names, MOST_BY_A_BOX)}" * bool(names)
            box.description = f"For every row that has it{also}"
            box.tooltip = "; ".join(names)
            box.value &= bool(names or unread)
            show(box, names or unread)

    def _row(self, point: ReviewedPoint) -> Any:
        line = self.rows.get(point.id)
        if line is None:
            buttons = [
                button(text, partial(self._settle, n, point.id)) for n, text in _BUTTONS.items()
            ]
            line = row([styled(widgets.HTML(), "rn-grow"), *buttons], "rn-claim-row")
        line.children[0].value = render("point", point)
        for name, each in zip(_BUTTONS, line.children[1:], strict=True):
            show(each, (name == "reopen") == bool(point.settled))
        return line

    def _settle(self, outcome: str, point: str) -> None:
        changes: dict[str, Any] = {outcome: [point], "reason": self.reason.value}
        changes["everywhere"] = self.everywhere[point].value
        self._session.do(lambda folder: repro_nb.review(folder, **changes))
        self.reason.value = ""

    def _correct(self) -> None:
        name, text = self.subject.value, self.value.value.strip()

        def correct(folder: Path) -> None:
            if not text:
                raise ReproError("Type what the paper says, then press Correct.")
            changes: dict[str, Any] = (
                {name: text} if name in _OF_THE_CLAIM else {"set": {name: text}}
            )
            repro_nb.review(folder, **changes)

        self._session.do(correct, f"`{name}` is corrected.")
