"""A reproduction on disk: the live notebook, its attempts and a manifest."""

import json
import shutil
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import filelock
import nbformat
from nbformat import NotebookNode
from pydantic import BaseModel, ValidationError

from repro_nb.core.authoring import Usage
from repro_nb.core.errors import ReproError
from repro_nb.core.files import rename, write_atomically
from repro_nb.core.history import Attempt, AuthorStep, Calibration, Repair, StopReason
from repro_nb.core.official import Checkout
from repro_nb.core.paper import Claim, Paper, Value
from repro_nb.core.plan import LOWER_IS_BETTER, Plan
from repro_nb.core.study import Cell
from repro_nb.graph.papers import make_blind
from repro_nb.graph.store import Graph
from repro_nb.notebook import table
from repro_nb.notebook.cells import tags
from repro_nb.notebook.compose import compose
from repro_nb.notebook.live import LiveNotebook
from repro_nb.notebook.opening import open_notebook
from repro_nb.notebook.table import Table
from repro_nb.papers import word_runs
from repro_nb.store import opened

FORMAT_VERSION = 2
MANIFEST = "reproduction.json"
NOTEBOOK = "notebook.ipynb"
BASELINES, EXPERIMENTS = "baselines", "experiments"
_CLAIMED = ".creating"


class Manifest(BaseModel):
    format_version: int = FORMAT_VERSION
    paper: Paper
    plan: Plan
    blind: bool
    composed: dict[str, str]
    """The hash of each code cell as it was composed."""
    locked: dict[str, str]
    calibrations: dict[str, Calibration] = {}
    """By the fingerprint of the protocol that each one locked."""
    repairs: list[Repair] = []
    round: int = 1
    stop_reason: StopReason | None = None
    stopped_at: str = ""
    """The notebook's fingerprint when the last run stopped."""
    approved: list[str] = []
    """Digests of what the user has approved."""
    confirmed: dict[str, str] = {}
    """Digests of what needs no approval, each with the baseline that confirmed it."""
    unattributed: bool = False
    """An MCP client ran cells that were edited in the file, so they may be the client's."""
    usage: list[Usage] = []
    """Of each run with a model."""
    author_steps: list[AuthorStep] = []
    author_problem: str = ""
    """Why the model gave nothing more in its last run."""
    places: dict[str, list[str]] = {}
    """For each slot, where the paper describes it."""
    cells: list[Cell] = []
    """In a study, those beside the headline."""
    in_study: bool = False
    """Its paper and its notebook are those of the study whose `experiments` folder it is in."""
    authored_cells: bool = False
    """A model or an agent has changed a cell of the study's notebook, for any experiment."""
    checkouts: list[Checkout] = []
    """Of the repository that the user named, for when the authors' code is needed."""

    def as_json(self) -> str:
        return self.model_dump_json(indent=1, exclude={"paper"} if self.in_study else None)


class Folder:
    manifest: Manifest
    study: "Folder"
    """The folder that has the notebook: this one, or the study that it is an experiment of."""
    _plan: Plan | None

    def __init__(self, path: Path, study: "Folder | None" = None) -> None:
        """`study` saves reading the folder of the study that this experiment may be in."""
        self.path = path.expanduser().absolute()
        self.study, self.opened_alone = study or self, study is None
        self._locked, self._together = False, False
        self._table: tuple[object, Table] | None = None
        self._read()

    @staticmethod
    def exists(path: Path) -> bool:
        try:
            return (path.expanduser() / MANIFEST).is_file()
        except (OSError, RuntimeError):  # not a usable path at all, such as a long URL
            return False

    @staticmethod
    def claim(path: Path) -> None:
        """Mark a place as ours, so that what a crash leaves there is not taken for the user's."""
        taken = [name for name in (NOTEBOOK, "attempts") if (path / name).exists()]
        if taken and not (path / _CLAIMED).exists():
            raise ReproError(f"{path} already has {taken[0]}. Choose another folder with --dir.")
        path.mkdir(parents=True, exist_ok=True)
        (path / _CLAIMED).touch()

    @classmethod
    def create(cls, path: Path, paper: Paper, plan: Plan, *, blind: bool) -> "Folder":
        cls.claim(path)
        notebook, composed, locked = _composed(plan)
        manifest = Manifest(paper=paper, plan=plan, blind=blind, composed=composed, locked=locked)
        notebook.save(path / NOTEBOOK)
        word_runs.keep(path, paper)
        write_atomically(path / MANIFEST, manifest.as_json())
        (path / _CLAIMED).unlink(missing_ok=True)
        return cls(path)

    def add_experiment(self, name: str, plan: Plan) -> "Folder | None":
        """Returns it if it needs a notebook of its own, as one of another task does."""
        ours, place = self.manifest, self.path / EXPERIMENTS / name
        _, composed, locked = _composed(plan)
        if not table.can_share(ours.composed, composed):
            return Folder.create(place, ours.paper, plan, blind=ours.blind)
        composed.pop(table.NOT_SHARED, None)
        facts = {"paper": ours.paper, "blind": ours.blind, "composed": composed, "locked": locked}
        write_atomically(place / MANIFEST, Manifest(**facts, plan=plan, in_study=True).as_json())
        return None

    def write_anew(self, plan: Plan) -> None:
        notebook, self.manifest.composed, self.manifest.locked = _composed(plan)
        self.manifest.plan = plan
        self.save(notebook)

    @property
    def plan(self) -> Plan:
        """With the parameters that authored units have added to the notebook as last read."""
        if self._plan is None:
            plan = self.manifest.plan
            if not any(repair.patch.declared for repair in self.manifest.repairs) and (
                LOWER_IS_BETTER not in plan.parameters
            ):
                return plan
            self._plan = _extended(plan, self.notebook())
        return self._plan

    @property
    def looks(self) -> list[Attempt]:
        """Attempts with the very same test results are one look. The last stands for them."""
        looks: list[Attempt] = []
        for attempt in (each for each in self.attempts if each.saw_test):
            looks = [*(each for each in looks if not attempt.repeats(each)), attempt]
        return looks

    def first_look(self, attempt: Attempt) -> Attempt | None:
        """The earlier attempt with which it counts as one look."""
        earlier = (each for each in self.attempts if each.saw_test and each.number < attempt.number)
        return next(filter(attempt.repeats, earlier), None) if attempt.saw_test else None

    def companion_paths(self) -> dict[str, Path]:
        found = (self.path.glob(f"{name}/*/{MANIFEST}") for name in (BASELINES, EXPERIMENTS))
        return {path.parent.name: path.parent for each in found for path in sorted(each)}

    def companions(self) -> list["Folder"]:
        """A study's other experiments, or the baselines beside an open method."""
        return [type(self)(each, self) for each in self.companion_paths().values()]

    def twin_of(self, claim: Claim) -> str | None:
        """The name of the experiment in which the authors' code answers a claim of ours."""
        theirs = (cell for cell in self.study.manifest.cells if cell.code == "authors")
        return next((c.experiment for c in theirs if c.target.claim.place == claim.place), None)

    def has_data_of(self, other: "Folder") -> bool:
        ours, theirs = self.plan.target.claim, other.plan.target.claim
        return (ours.table, ours.dataset) == (theirs.table, theirs.dataset)

    def shared_with(self, other: "Folder", values: Mapping[str, Value]) -> dict[str, Value]:
        """Of this folder's decisions, those that hold for a companion too."""
        plan, ours, theirs = other.plan, self.plan.target.claim, other.plan.target.claim
        return {
            name: value
            for name, value in values.items()
            if self.has_data_of(other)
            and not plan.official
            and name in plan.parameters
            and plan.parameters[name].kind == "protocol"
            and (not plan.parameters[name].from_claim or ours.conditions == theirs.conditions)
        }

    def graph(self) -> Graph:
        """The graph as this reproduction may know it."""
        graph = Graph()
        if self.manifest.blind:
            make_blind(graph, self.manifest.paper)
        return graph

    def notebook(self) -> LiveNotebook:
        """Read anew each time, since the user may have saved it meanwhile."""
        self._plan = None
        if self.manifest.in_study:
            notebook = self.study.table().experiment(self.path.name, self.manifest)
        else:
            attempts = sorted(self.path.glob(f"attempts/[0-9]*/{NOTEBOOK}"))
            notebook = open_notebook(self.path / NOTEBOOK, self.manifest, attempts)
        notebook.changed_files = opened.changed(self.path)
        return notebook

    @property
    def notebook_path(self) -> Path:
        """The file that has this experiment's cells."""
        return (self.study if self.manifest.in_study else self).path / NOTEBOOK

    def table(self) -> Table:
        """The notebook as its experiments read it, once for as long as the file stays the same."""
        with suppress(OSError):
            found = (self.path / NOTEBOOK).stat()
            stamp = (found.st_ino, found.st_mtime_ns, found.st_size)
            if self._table is None or (self._table[0] != stamp and not self._together):
                self._table = stamp, Table(self.notebook(), self.manifest.composed)
            return self._table[1]
        return Table(self.notebook(), self.manifest.composed)

    def save(self, notebook: LiveNotebook | None = None) -> bool:
        """The manifest goes first: a repair that it has and the notebook lacks is applied again.

        False if the notebook gave way to a version that an editor saved meanwhile.
        """
        write_atomically(self.path / MANIFEST, self.manifest.as_json())
        if notebook is None:
            return True
        self._plan = None
        if not self.manifest.in_study:
            return notebook.save(self.path / NOTEBOOK)
        with self.study.together():
            self.study.table().write(self.path.name, notebook, self.manifest.plan)
        return True

    @contextmanager
    def together(self) -> Iterator[None]:
        """What a study's experiments change in its notebook meanwhile is written once."""
        if self._together:
            yield
            return
        changed, self._together = self.table(), True
        try:
            yield
        finally:
            self._together, self._table = False, None
            if changed.written:
                changed.finish().save(self.path / NOTEBOOK)

    @contextmanager
    def exclusive(self) -> Iterator[None]:
        """The right to change the folder. A killed run's attempt is kept, as interrupted."""
        with ExitStack() as stack:
            if not self.manifest.in_study:
                stack.enter_context(self._lock())
            elif not self.study._locked:
                stack.enter_context(self.study.exclusive())
            for begun in self.path.glob("attempts/[0-9]*/begun.json"):
                if begun.with_name("attempt.json").exists():
                    begun.unlink()
                else:
                    begun.replace(begun.with_name("attempt.json"))
            self._read()
            yield

    @contextmanager
    def _lock(self) -> Iterator[None]:
        lock = filelock.FileLock(self.path / ".lock")
        try:
            lock.acquire(blocking=False)
        except filelock.Timeout:
            raise ReproError(
                f"Another run is using {self.path}. Wait for it to end, or stop it."
            ) from None
        self._locked = True
        try:
            yield
        finally:
            self._locked = False
            lock.release()

    def begin(self, attempt: Attempt, notebook: NotebookNode) -> Path:
        """Record an attempt before it runs, and return its scratch folder."""
        draft = self.path / "attempts" / ".next"
        shutil.rmtree(draft, ignore_errors=True)
        (draft / "scratch").mkdir(parents=True)
        write_atomically(draft / NOTEBOOK, nbformat.writes(notebook))
        write_atomically(draft / "begun.json", attempt.model_dump_json())
        return rename(draft, self._place(attempt)) / "scratch"

    def finish(self, attempt: Attempt, executed: NotebookNode) -> None:
        place = self._place(attempt)
        write_atomically(place / NOTEBOOK, nbformat.writes(executed))
        write_atomically(place / "attempt.json", attempt.model_dump_json())
        (place / "begun.json").unlink()
        self.attempts.append(attempt)

    def scratch(self, attempt: Attempt) -> Path:
        """Where its kernel worked. Foreign code may have written anything there."""
        return self._place(attempt) / "scratch"

    def executed(self, attempt: Attempt) -> NotebookNode:
        node: NotebookNode = nbformat.read(self._place(attempt) / NOTEBOOK, as_version=4)
        return node

    def _place(self, attempt: Attempt) -> Path:
        return self.path / "attempts" / f"{attempt.number:03}"

    def _read(self) -> None:
        path, self._plan = self.path / MANIFEST, None
        if not path.is_file():
            raise ReproError(
                f"{self.path} is not a reproduction: it has no {MANIFEST}. Give the folder that"
                " `repro load` or `repro run` printed."
            )
        try:
            stored = json.loads(path.read_bytes())
            if stored["format_version"] > FORMAT_VERSION:
                raise ReproError(f"{path} was written by a later repro_nb. Upgrade to open it.")
            if not stored.get("in_study"):
                self.study = self
            elif self.study is self:
                self.study = Folder(self.path.resolve().parents[1])
            if self.study is not self:
                stored["paper"] = self.study.manifest.paper
            self.manifest = Manifest.model_validate(stored | {"format_version": FORMAT_VERSION})
            self.attempts: list[Attempt] = []
            for path in self.path.glob("attempts/[0-9]*/attempt.json"):
                self.attempts.append(Attempt.model_validate(json.loads(path.read_bytes())))
        except (ValueError, KeyError, TypeError, ValidationError):
            raise ReproError(
                f"{path} is damaged. Restore it, or load the paper into a new folder with --dir."
            ) from None
        self.attempts.sort(key=lambda attempt: attempt.number)
        if [each.number for each in self.attempts] != list(range(1, len(self.attempts) + 1)):
            raise ReproError(
                f"An attempt is missing from {self.path}, so its looks at the test set cannot be"
                " counted. Restore it, or load the paper into a new folder with --dir."
            )


def _composed(plan: Plan) -> tuple[LiveNotebook, dict[str, str], dict[str, str]]:
    """A new notebook, the hashes of its code cells, and those of the locked ones."""
    notebook = LiveNotebook(compose(plan), plan.parameters)
    hashes = notebook.hashes()
    locked = {c.id: hashes[c.id] for c in notebook.code_cells() if "locked" in tags(c)}
    return notebook, hashes, locked


def _extended(plan: Plan, notebook: LiveNotebook) -> Plan:
    offers = plan.offers | {name: each.offers for name, each in notebook.declared.items()}
    target = plan.target
    if LOWER_IS_BETTER in plan.parameters:
        higher = not notebook.values()[LOWER_IS_BETTER]
        target = target.model_copy(update={"higher_is_better": higher})
    return plan.model_copy(
        update={"parameters": notebook.parameters, "offers": offers, "target": target}
    )
