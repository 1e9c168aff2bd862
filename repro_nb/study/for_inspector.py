"""Reading a folder for the inspector. Nothing here changes it."""

import re
import statistics
from collections.abc import Iterable
from pathlib import Path
from typing import Any, Literal

from repro_nb.core.folds import run_name
from repro_nb.core.history import Attempt
from repro_nb.core.inspection import AttemptRow, ClaimRow, Inspection
from repro_nb.core.paper import Claim
from repro_nb.core.plan import Target
from repro_nb.graph.catalogue import Catalogue
from repro_nb.judge import verdict
from repro_nb.plan.selection import label
from repro_nb.report import overview
from repro_nb.store import ledger
from repro_nb.store.folder import MANIFEST, NOTEBOOK, Folder
from repro_nb.study import leading, review


def inspect(folder: Folder) -> Inspection:
    report, folder = overview.report(folder), leading.of(folder)
    target = folder.plan.target
    notebook, named = folder.notebook(), {finding.cell_id for finding in report.findings}
    named |= set(re.findall(r"`([^`]+)`", " ".join(report.awaiting_approval)))
    places = {each.folder for each in report.results}
    return Inspection(
        report=report,
        review=review.show(folder, report),
        fingerprint=notebook.fingerprint(),
        target=target,
        parameters=folder.plan.parameters,
        stated={name for name in folder.plan.offers if folder.plan.stated(name)}
        | {each.name for each in report.decisions if each.source == "stated"},
        attempts=[
            _attempt(folder, each, target, report.results[0].folds) for each in folder.attempts
        ],
        repairs=folder.manifest.repairs,
        cells={cell.id: cell.source for cell in notebook.code_cells() if cell.id in named},
        begun={each for each in places if each and any(Path(each).glob("attempts/[0-9]*"))},
        overwritten=bool(ledger.lost(folder) or ledger.revived(folder)),
    )


def stamp(path: Path) -> object:
    """Changes whenever an inspection could, and costs no reading."""
    try:
        study = path if (path / NOTEBOOK).exists() else path.parent.parent
        files = [(path / MANIFEST).stat(), (study / NOTEBOOK).stat()]
        attempts = len(list(path.glob("attempts/[0-9]*/attempt.json")))
    except OSError:
        return None
    return [(each.st_ino, each.st_mtime_ns, each.st_size) for each in files], attempts


def claims(listed: Iterable[Claim], catalogue: Catalogue) -> list[ClaimRow]:
    """Those that can run come first, and among them the paper's own."""
    rows = [ClaimRow(each, label(each), _lacks(each, catalogue)) for each in listed]
    order = [None, "method", "metric", "dataset"]
    return sorted(rows, key=lambda row: (order.index(row.lacks), not row.claim.own))


def _lacks(claim: Claim, catalogue: Catalogue) -> Literal["dataset", "metric", "method"] | None:
    dataset = catalogue.dataset_for(claim)
    if not dataset:
        return "dataset"
    if not catalogue.metric(claim.metric, dataset["task"]):
        return "metric"
    return None if catalogue.technique(claim.method, dataset["task"]) else "method"


def _attempt(folder: Folder, attempt: Attempt, target: Target, folds: int) -> AttemptRow:
    measured: Literal["validation", "test", "failed"] | None = None
    value = gap = None
    runs = [run for run in _listed((attempt.event("runs") or {}).get("runs")) if "seed" in run]
    # A look from before the claim's metric was corrected may not have today's.
    scored = all(target.metric in run["test"] for run in runs if attempt.sound and "test" in run)
    if attempt.sound and runs and scored and ("look" in attempt.steps or not attempt.unscored):
        measured = "test" if "look" in attempt.steps else "validation"
        scores = [r["test"][target.metric] if measured == "test" else r["validation"] for r in runs]
        value = statistics.fmean(scores) * target.scale
        gap = verdict.gap_percent(target.claim.value, value)
    elif not attempt.sound and attempt.execution.outcome != "interrupted":
        measured, gap = "failed", 100.0
    curves = [(run_name(run["seed"], folds), _listed(run.get("history"))) for run in runs]
    failure = attempt.execution.failure
    first = folder.first_look(attempt)
    look = f"repeat of attempt {first.number}" if first else "test run"
    return AttemptRow(
        number=attempt.number,
        step=look if attempt.steps[-1] == "look" else attempt.steps[-1],
        measured=measured,
        value=value,
        gap_percent=gap,
        curves=[(name, rows) for name, rows in curves if rows],
        traceback=failure.traceback if failure else "",
    )


def _listed(reported: object) -> list[dict[str, Any]]:
    """An edited notebook may report its runs in any form."""
    return [row for row in reported if isinstance(row, dict)] if isinstance(reported, list) else []
