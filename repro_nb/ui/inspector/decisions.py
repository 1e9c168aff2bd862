"""The tab of decisions: each with its source, its evidence and a field to change it in."""

import re
from pathlib import Path
from typing import Any

import ipywidgets as widgets

from repro_nb.api import steering
from repro_nb.core.inspection import Inspection
from repro_nb.core.plan import Parameter
from repro_nb.core.report import PERHAPS, USED, DecisionRow
from repro_nb.ui.inspector.controls import styled
from repro_nb.ui.inspector.markup import render
from repro_nb.ui.inspector.session import Session

NARROW = 12
"""Characters that fit in the column of values. A longer value gets a line of its own."""


def _choices(parameter: Parameter) -> list[str]:
    if isinstance(parameter.default, bool):
        return ["True", "False"]
    listed = re.fullmatch(r"\w+(\|\w+)*", parameter.pattern or "")
    return listed[0].split("|") if listed and isinstance(parameter.default, str) else []


class _Row:
    def __init__(self, session: Session, parameter: Parameter) -> None:
        self._session, self.parameter, self._shown = session, parameter, ""
        self._name, self._evidence = widgets.HTML(), widgets.HTML()
        if choices := _choices(parameter):
            self.field = widgets.Dropdown(options=choices, value=None)
        else:
            self.field = widgets.Text(continuous_update=False)
        self.field.observe(self._changed, "value")
        self.widget = styled(widgets.Box([self._name, self.field, self._evidence]), "rn-decision")

    def show(self, decision: DecisionRow) -> None:
        self._name.value = render("decision_name", decision, self.parameter)
        self._evidence.value = render("decision_evidence", decision)
        if self._shown != str(decision.value):  # or it would wipe what the user is typing
            self._shown = str(decision.value)
            self.field.value = self.field.tooltip = self._shown
            is_long = isinstance(self.field, widgets.Text) and len(self._shown) > NARROW
            (self.field.add_class if is_long else self.field.remove_class)("rn-long")

    def _changed(self, change: Any) -> None:
        name, value = self.parameter.name, change.new

        def decide(folder: Path) -> None:
            try:
                report = steering.decide(folder, {name: value})
                self._shown = next(str(d.value) for d in report.decisions if d.name == name)
            finally:
                self.field.value = self._shown

        if value != self._shown:
            self._session.do(decide, f"`{name}` is set, and no search changes it.")


class DecisionsTab:
    def __init__(self, session: Session) -> None:
        self._session = session
        self.rows: dict[str, _Row] = {}
        self._fixed: set[str] = set()
        """What was observed in the authors' code is no decision of the notebook."""
        self._ablation = widgets.HTML()
        self._groups = {
            False: (widgets.HTML(), styled(widgets.VBox(), "rn-unstated")),
            None: (widgets.HTML(), widgets.VBox()),
            True: (widgets.HTML(), widgets.VBox()),
        }
        parts = (each for group in self._groups.values() for each in group)
        self.widget = widgets.VBox([self._ablation, *parts])

    def show(self, state: Inspection) -> None:
        self._ablation.value = render("ablation", state)
        # What the paper leaves out comes first, and within that what was found for it.
        decisions = sorted(state.report.decisions, key=lambda each: each.source == "default")
        for each in decisions:
            observed = Parameter(name=each.name, kind=each.kind, default=each.value, definition="")
            parameter = state.parameters.get(each.name, observed)
            self._fixed |= {each.name} - state.parameters.keys()
            if each.name not in self.rows or self.rows[each.name].parameter != parameter:
                self.rows[each.name] = _Row(self._session, parameter)
            self.rows[each.name].show(each)
        others = "Not stated in the paper" if state.report.text_read else USED
        titles = {True: "Stated in the paper", None: PERHAPS, False: others}
        is_stated = {e.name: None if e.may_be_stated else e.name in state.stated for e in decisions}
        for stated, (heading, box) in self._groups.items():
            names = [name for name, each in is_stated.items() if each is stated]
            heading.value = render("group", titles[stated], len(names)) if names else ""
            box.children = [self.rows[name].widget for name in names]

    def enable(self, enabled: bool) -> None:
        for name, each in self.rows.items():
            each.field.disabled = not enabled or name in self._fixed
