"""Steering a reproduction by hand. `run` takes up from whatever these leave."""

from collections.abc import Mapping
from pathlib import Path

from repro_nb.api.authoring import approve
from repro_nb.core import tables
from repro_nb.core.errors import ReproError
from repro_nb.core.inspection import ClaimRow, Inspection
from repro_nb.core.paper import Claim
from repro_nb.core.report import Report
from repro_nb.graph.catalogue import Catalogue
from repro_nb.report import in_notebook, overview
from repro_nb.runs import steering
from repro_nb.store import ledger
from repro_nb.store.folder import Folder
from repro_nb.study import for_inspector, leading, loading
from repro_nb.study.for_inspector import stamp as stamp


def reject(folder: str | Path, *, number: int | None = None) -> Report:
    """Turn the waiting repair down. The loop will not make it unasked."""
    return leading.change(folder, lambda opened: steering.reject(opened, number))


def edit_repair(
    folder: str | Path,
    *,
    values: Mapping[str, object] | None = None,
    cells: Mapping[str, str] | None = None,
    number: int | None = None,
) -> Report:
    """Change the values, or the text of the cells, that the waiting repair would write."""
    return leading.change(
        folder, lambda opened: steering.edit(opened, values or {}, cells or {}, number)
    )


def apply_repair(folder: str | Path, number: int) -> Report:
    """As `repair`, for one repair by its number."""
    return leading.change(folder, lambda opened: steering.approve(opened, number))


def undo_repair(folder: str | Path, number: int) -> Report:
    """As `undo`, provided that this repair is still the last."""
    return leading.change(folder, lambda opened: steering.undo(opened, number))


def approve_seen(folder: str | Path, fingerprint: str) -> Report:
    """As `approve`, provided that the notebook is still the one that was inspected."""
    steering.require_unchanged(leading.at(folder), fingerprint)
    return approve(folder)


def decide(folder: str | Path, values: Mapping[str, object]) -> Report:
    """Fix decisions yourself. They outrank every other source."""
    return leading.change(folder, lambda opened: steering.decide(opened, values))


def restore(folder: str | Path) -> list[str]:
    """Put back the changes that an older copy was saved over. Returns what to tell the user."""
    opened = Folder(Path(folder))
    with opened.exclusive():
        if messages := ledger.restore(opened):
            in_notebook.publish(opened)
        return messages


def load_claim(folder: str | Path, claim: Claim, *, dir: str | Path | None = None) -> Report:
    """Write the notebook for another claim of this folder's paper, in a folder of its own.

    A cell that the study has an experiment for is found in that.
    """
    study = Folder(Path(folder))
    manifest, experiments = study.manifest, study.companion_paths()
    for cell in (each for each in manifest.cells if each.target.claim == claim and not dir):
        if place := experiments.get(cell.experiment or ""):
            return overview.report(Folder(place))
    if claim not in manifest.paper.claims:
        raise ReproError("The paper has no such claim. Take one from `read(paper).claims`.")
    opened = loading.open_claim(manifest.paper, claim, blind=manifest.blind, dir=dir)
    with opened.exclusive():
        return in_notebook.publish(opened)


def claims(folder: str | Path, place: str | None = None) -> list[ClaimRow]:
    """The claims of this folder's paper, or of one cell, each with what the graph lacks for it."""
    opened = Folder(Path(folder))
    paper = opened.manifest.paper
    wanted = (each for each in paper.claims if place in (None, tables.place_of(each)))
    return for_inspector.claims(wanted, Catalogue(opened.graph(), paper))


def inspection(folder: str | Path) -> Inspection:
    """The report, with every attempt's curves and every repair's patch. It changes nothing."""
    return for_inspector.inspect(Folder(Path(folder)))
