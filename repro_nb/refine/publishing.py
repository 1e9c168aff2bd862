"""Showing a reproduction's report in its live notebook."""

from repro_nb.notebook import text
from repro_nb.notebook.drivers import show_outputs
from repro_nb.records.report import Report
from repro_nb.refine import credit
from repro_nb.refine.folder import Folder
from repro_nb.refine.reporting import report
from repro_nb.refine.standing import Standing


def publish(folder: Folder) -> Report:
    """Write the report into the live notebook, with the outputs of the attempt that it rests on."""
    current, now = report(folder), Standing(folder)
    notebook, last = now.notebook, folder.attempts[-1:]
    for attempt in [now.look] if now.look else last:
        show_outputs(notebook, folder.executed(attempt))
    facts = {
        "report": current,
        "plan": folder.plan,
        "paper": folder.manifest.paper,
        "requirements": notebook.record["requirements"],
    }
    for name in ("summary", "account"):
        if (cell := notebook.cell(name)) is not None:
            cell.source = text.render(name, **facts)
    credit.label_slots(now)
    folder.save(notebook)
    return current
