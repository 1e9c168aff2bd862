"""The experiment that a folder's report is about, and that its commands therefore address."""

from collections.abc import Callable
from contextlib import nullcontext
from pathlib import Path

from repro_nb.core.report import Report
from repro_nb.judge.experiment import Experiment
from repro_nb.report.in_notebook import publish
from repro_nb.store import ledger
from repro_nb.store.folder import Folder
from repro_nb.study import given_data


def of(folder: Folder) -> Folder:
    """The folder itself, unless the authors' code stands in for ours."""
    return Experiment(folder).leader.folder if folder.twin_of(folder.plan.target.claim) else folder


def at(path: str | Path) -> Folder:
    return of(Folder(Path(path)))


def change(path: str | Path, act: Callable[[Folder], None] | None = None) -> Report:
    """Without an action, it brings the notebook's report up to date."""
    folder = Folder(Path(path))
    with folder.exclusive():
        leader = of(folder)
        with nullcontext() if leader is folder else leader.exclusive():
            ledger.restore(leader)
            if act:
                act(leader)
                given_data.read_columns_again(leader)
            if leader is not folder:
                publish(leader)
        return publish(folder)
