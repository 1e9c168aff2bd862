"""A reproduction as it may be shared: read once, brought up to date, and cleaned."""

from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from nbformat import NotebookNode

from repro_nb.core.errors import ReproError
from repro_nb.core.history import Attempt
from repro_nb.core.paper import Paper
from repro_nb.core.plan import Plan
from repro_nb.core.report import Report
from repro_nb.core.study import HEADLINE
from repro_nb.judge.experiment import Experiment
from repro_nb.notebook import commands, report_cells
from repro_nb.notebook.cells import source_hash
from repro_nb.notebook.live import LiveNotebook
from repro_nb.report import in_notebook
from repro_nb.sharing import private_data
from repro_nb.sharing.cleaning import Cleaner
from repro_nb.sharing.quotes import facts_of, without_quotes
from repro_nb.store.folder import Folder, Manifest


@dataclass
class Snapshot:
    manifest: Manifest
    notebook: NotebookNode
    report: Report
    attempts: list[tuple[Attempt, NotebookNode]]
    shown: Attempt | None
    """The look that decides, or without one the last attempt."""
    baselines: dict[str, "Snapshot"]
    altered: list[str]
    """The code cells that held something which may not go out."""
    answered_by: list[str | None]
    """For each of the report's results, its experiment among `baselines`, or `HEADLINE`."""

    @property
    def leader(self) -> "Snapshot":
        """The one whose notebook gave the headline's result."""
        return self.baselines.get(PurePosixPath(self.report.notebook).parent.name, self)

    @property
    def plan(self) -> Plan:
        return self.manifest.plan

    @property
    def packages(self) -> dict[str, str]:
        """An attempt that has no list of versions still reported a few."""
        if self.shown is None:
            return {}
        reported = self.shown.event("environment") or {}
        few = {name: str(reported[name]) for name in sorted(reported.keys() & {"numpy", "torch"})}
        return self.shown.execution.packages or few

    @property
    def python(self) -> str:
        reported = self.shown.event("environment") if self.shown else None
        return str((reported or {}).get("python", ""))


class _Unchanged(Folder):
    """A folder that keeps in memory what would be saved, and shows only outputs of attempts.

    Whatever is made from it, and from its companions, has no error that quotes private data,
    and no point that quotes the paper.
    """

    published: LiveNotebook

    @property
    def has_private_data(self) -> bool:
        return any(each.is_private for each in self.manifest.plan.dataset.files)

    def _read(self) -> None:
        super()._read()
        self.manifest.plan = without_quotes(self.manifest.plan)
        if self.has_private_data:
            code = [cell.source for cell in self.notebook().code_cells()]
            private_data.withhold_in_records(self.manifest, self.attempts, code)

    def executed(self, attempt: Attempt) -> NotebookNode:
        node = super().executed(attempt)
        if self.has_private_data:
            private_data.withhold_in_outputs(node)
        return node

    def notebook(self) -> LiveNotebook:
        notebook = super().notebook()
        clear_outputs(notebook.node.cells)
        return notebook

    def save(self, notebook: LiveNotebook | None = None) -> bool:
        if notebook is not None:
            self.published = notebook
        return True


def clear_outputs(cells: list[NotebookNode]) -> None:
    for cell in cells:
        if cell.cell_type == "code":
            cell.outputs, cell.execution_count = [], None


def take(folder: Folder, cleaner: Cleaner) -> Snapshot:
    if not (isinstance(folder, _Unchanged) and folder.manifest.in_study):
        folder = _Unchanged(folder.path)
    executed = [_executed(folder, each) for each in folder.attempts]
    report = in_notebook.publish(folder)
    published = folder.notebook() if folder.manifest.in_study else folder.published
    live = published.node
    live.cells = [cell for cell in live.cells if not commands.is_one(cell)]
    if report.verdict is None:  # the outputs are those of another notebook
        clear_outputs(published.code_cells())
    if folder.has_private_data:
        for each in (live, *executed):
            clear_outputs([c for c in each.cells if _may_show_data(c, folder.manifest)])
    notebook = cleaner.notebook(live)
    altered = [
        before.id
        for before, after in zip(live.cells, notebook.cells, strict=True)
        if before.cell_type == "code" and before.source != after.source
    ]
    attempts = [cleaner.record(each) for each in folder.attempts]
    last = Experiment(folder).look or next(reversed(folder.attempts), None)
    paper = folder.manifest.paper
    facts = {"paper": Paper(title="", origin="") if folder.manifest.in_study else facts_of(paper)}
    results = [each.model_copy(update={"folder": None}) for each in report.results]
    official = report.official and report.official.model_copy(update={"folder": None})
    place = Path(report.notebook).relative_to(folder.notebook_path.parent).as_posix()
    public = {"folder": ".", "notebook": place, "results": results, "official": official}
    return Snapshot(
        manifest=cleaner.record(folder.manifest.model_copy(update=facts)),
        notebook=notebook,
        report=cleaner.record(report.model_copy(update=public)),
        attempts=list(zip(attempts, map(cleaner.notebook, executed), strict=True)),
        shown=attempts[last.number - 1] if last else None,
        baselines={each.path.name: take(each, cleaner) for each in folder.companions()},
        altered=altered,
        answered_by=[
            HEADLINE if each.folder == report.folder else each.folder and Path(each.folder).name
            for each in report.results
        ],
    )


def _may_show_data(cell: NotebookNode, manifest: Manifest) -> bool:
    """Of our own cells, only the reader's and the sample do."""
    if cell.id in report_cells.UNDER.values():
        return False
    is_ours = source_hash(cell.source) in manifest.composed.values()
    return not is_ours or cell.id.startswith(("sample", "data-"))


def _executed(folder: Folder, attempt: Attempt) -> NotebookNode:
    try:
        return folder.executed(attempt)
    except Exception:  # nbformat meets a damaged file with errors of many kinds
        raise ReproError(
            f"The notebook of attempt {attempt.number} in {folder.path} is missing or damaged."
            " Restore it, or run the paper into a new folder with --dir."
        ) from None
