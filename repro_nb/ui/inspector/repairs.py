"""The tab of findings, and of the repairs that answer them."""

from pathlib import Path
from typing import Any

import ipywidgets as widgets

from repro_nb.api import steering
from repro_nb.core.history import Repair
from repro_nb.core.inspection import Inspection
from repro_nb.ui.inspector.controls import Linked, button, link_to, row, show, styled
from repro_nb.ui.inspector.markup import render
from repro_nb.ui.inspector.session import Session

_SOURCES = {
    "calibration": "calibration against the paper's statistics and baselines",
    "search": "a search on validation data",
    "user": "you",
}


def source_of(repair: Repair) -> str:
    if repair.origin != "rule":
        author = "a model" if repair.origin == "model" else "a coding agent"
        return f"{author} ({repair.author})" if repair.author else author
    if repair.diagnosis in _SOURCES:
        return _SOURCES[repair.diagnosis]
    finding = repair.diagnosis.replace("_", " ")
    return f"the built-in rule for {finding}, after attempt {repair.attempt}"


class RepairsTab:
    """The last repair has a card with the buttons. Each click names the repair that was shown."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._repair: Repair | None = None
        self._undoable: Repair | None = None
        self._values: dict[str, Any] = {}
        self._cells: dict[str, Any] = {}
        self._about, self._earlier, self._findings = widgets.HTML(), widgets.HTML(), Linked()
        self._editor = styled(widgets.VBox(), "rn-options")
        self.buttons = {
            "Apply": button("Apply", self._apply, button_style="primary"),
            "Reject": button("Reject", self._reject),
            "Edit": button("Edit", self._edit),
            "Undo": button("Undo", self._undo),
            "Save": button("Save", self._save, button_style="primary"),
            "Cancel": button("Cancel", self._close_editor),
        }
        parts = [self._about, self._editor, row(list(self.buttons.values()))]
        self._card = styled(widgets.VBox(parts), "rn-card")
        self._fingerprint, self._unapproved = "", widgets.HTML()
        self.approve = button("Approve", self._approve, button_style="primary")
        parts = [self._unapproved, row([self.approve])]
        self._approval = styled(widgets.VBox(parts), "rn-card", "rn-waiting")
        self.widget = widgets.VBox(
            [self._card, self._approval, self._findings.widget, self._earlier]
        )

    def show(self, state: Inspection) -> None:
        latest = state.repairs[-1] if state.repairs else None
        if latest != self._repair:
            self._close_editor()
        self._repair = latest
        applied = [r for r in state.repairs if r.status == "applied"]
        self._undoable = next((r for r in applied[::-1] if r.diagnosis != "calibration"), None)
        rows = list(zip(state.report.repairs, map(source_of, state.repairs), strict=True))
        self._about.value = render("repair", *rows[-1]) if rows else ""
        self._earlier.value = render("changes", rows[-2::-1])
        waits = latest is not None and latest.status == "proposed"
        (self._card.add_class if waits else self._card.remove_class)("rn-waiting")
        show(self._card, latest)
        self._unapproved.value, self._fingerprint = render("approval", state), state.fingerprint
        show(self._approval, state.report.awaiting_approval)

    def show_findings(self, state: Inspection, *, running: bool) -> None:
        self._findings.set(render("findings", state, link_to(state.report.notebook), running))

    def enable(self, enabled: bool) -> None:
        repair, editing = self._repair, bool(self._editor.children)
        status = repair.status if repair else None
        editable = (
            repair and not repair.patch.unit and (repair.patch.decisions or repair.patch.cells)
        )
        offered = {
            "Apply": status in ("proposed", "rejected", "undone"),
            "Reject": status == "proposed",
            "Edit": status == "proposed" and editable,
            "Undo": self._undoable,
        }
        for name, control in self.buttons.items():
            show(control, offered[name] and not editing if name in offered else editing)
            control.disabled = not enabled
        show(self._editor, editing)
        self.approve.disabled = not enabled
        if self._undoable:
            undo = self.buttons["Undo"]
            undo.tooltip = f"Take back: {self._undoable.action}"
            undo.description = "Undo" if self._undoable is repair else "Undo the last applied"

    def _apply(self) -> None:
        if repair := self._repair:
            self._session.do(lambda folder: steering.apply_repair(folder, repair.number))

    def _approve(self) -> None:
        seen = self._fingerprint
        self._session.do(lambda folder: steering.approve_seen(folder, seen))

    def _reject(self) -> None:
        if repair := self._repair:
            self._session.do(lambda folder: steering.reject(folder, number=repair.number))

    def _undo(self) -> None:
        if repair := self._undoable:
            self._session.do(lambda folder: steering.undo_repair(folder, repair.number))

    def _edit(self) -> None:
        if self._repair is None:
            return
        patch, wide = self._repair.patch, {"style": {"description_width": "150px"}}
        self._values = {
            each.after.name: widgets.Text(
                str(each.after.value), description=each.after.name, **wide
            )
            for each in patch.decisions
        }
        self._cells = {
            each.cell_id: widgets.Textarea(each.after, rows=min(24, each.after.count("\n") + 2))
            for each in patch.cells
        }
        fields = list(self._values.values())
        for cell_id, area in self._cells.items():
            fields += [widgets.HTML(render("muted", f"The new text of the cell `{cell_id}`")), area]
        self._editor.children = fields
        self._session.redraw()

    def _save(self) -> None:
        """The editor stays open if a value is refused."""
        values = {name: field.value for name, field in self._values.items()}
        cells = {name: field.value for name, field in self._cells.items()}
        number = self._repair.number if self._repair else None

        def save(folder: Path) -> None:
            steering.edit_repair(folder, values=values, cells=cells, number=number)
            self._close_editor()

        self._session.do(save)

    def _close_editor(self) -> None:
        fields, self._editor.children = self._editor.children, ()
        for field in fields:
            field.close()
        self._session.redraw()
