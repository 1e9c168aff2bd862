"""What has happened in a reproduction: attempts, findings and repairs."""

from collections.abc import Callable
from typing import Literal

from pydantic import BaseModel, Field

from repro_nb.core.execution import Event, Execution
from repro_nb.core.official import Observed
from repro_nb.core.paper import Value
from repro_nb.core.plan import Decision, Parameter

Step = Literal[
    "check", "calibrate", "validate", "search", "look", "audit", "ablate", "build", "observe"
]
StopReason = Literal["converged", "plateau", "no_repair", "budget", "interrupted"]
Status = Literal["proposed", "applied", "rejected", "undone", "ineffective", "conflict"]


class Finding(BaseModel):
    name: str
    evidence: str
    cell_id: str | None = None
    blocking: bool = True
    """False where the run gave a usable result all the same."""
    subject: str = ""
    """What it is about, such as the name of a missing module."""


class Estimate(BaseModel):
    """What the first seconds of training say of the whole."""

    seconds_a_run: float
    seconds_to_verdict: float
    """With the fewest seeds, and no search."""
    megabytes_a_run: int | None
    at_most: bool
    """Training may stop early."""


class Attempt(BaseModel):
    """One execution of the notebook. It is written once; a killed one gains `scored` later."""

    number: int
    steps: list[Step]
    round: int = 1
    fingerprint: str
    protocol: str
    """The fingerprint of the protocol decisions and the locked cells alone."""
    values: dict[str, Value]
    seeds: list[int] = []
    started: str
    execution: Execution
    findings: list[Finding] = []
    guarded: bool = False
    """The method ran apart from the test targets, and another kernel scored its predictions."""
    estimate: Estimate | None = None
    shelf: str = Field("", pattern=r"^[\w-]*$")
    """The fingerprint under which its measurements are stored, if they are."""
    scored: bool = False
    """It stored a new test result, so it is a look even if it did not end."""
    observed: Observed | None = None

    @property
    def sound(self) -> bool:
        """It ran to its end marker and reported what it was run for."""
        return self.execution.outcome == "finished" and not any(f.blocking for f in self.findings)

    @property
    def saw_test(self) -> bool:
        return "look" in self.steps and (self.scored or self.event("runs") is not None)

    def repeats(self, look: "Attempt") -> bool:
        """It has the same test results: seed by seed, or one result for every seed.

        Or it goes on with a look that was stopped.
        """
        if not look.runs and (self.fingerprint, self.seeds) == (look.fingerprint, look.seeds):
            return look.execution.outcome != "finished"
        ours, theirs = ([run.get("test") for run in each.runs] for each in (self, look))
        constant = all(each == ours[0] for each in ours + theirs) if ours and theirs else False
        return constant or (bool(ours) and self.seeds == look.seeds and ours == theirs)

    def event(self, kind: str) -> Event | None:
        return next((each for each in self.execution.events if each.get("kind") == kind), None)

    @property
    def runs(self) -> list[Event]:
        return list((self.event("runs") or {}).get("runs", []))

    @property
    def unscored(self) -> bool:
        """There were no targets to choose on, so its validation values mean nothing."""
        return any(run.get("unscored") for run in self.runs)


class DecisionEdit(BaseModel):
    before: Decision
    after: Decision

    @property
    def in_words(self) -> str:
        name, old, new = self.after.name, self.before.value, self.after.value
        return f"{name} is {new}" if old == new else f"{name} {old} → {new}"


class CellEdit(BaseModel):
    cell_id: str
    base_hash: str
    before: str
    after: str
    origin: str | None = None
    """Who wrote `after`, where that is a model or an agent."""
    origin_before: str | None = None


class NewCell(BaseModel):
    cell_id: str
    after: str
    """The id of the cell that it follows."""
    source: str
    tags: list[str] = []
    origin: str | None = None


class Declared(BaseModel):
    """A parameter that an authored unit brings, with the values on offer for it."""

    parameter: Parameter
    offers: list[Decision]


class Described(BaseModel):
    """An equation of the method, or a setting that the paper states."""

    name: str
    value: Value | None = None
    """None for an equation."""
    place: str = ""

    def __str__(self) -> str:
        what = f"[{self.name}]" if self.value is None else f"{self.name} = {self.value}"
        return f"{what} ({self.place})" if self.place else what


class Traced(Described):
    """With the line of the notebook that has it, or its author's reason to leave it out."""

    cell_id: str = ""
    line: int = 0
    left_out: str = ""

    @property
    def missing(self) -> bool:
        return not (self.cell_id or self.left_out)

    @property
    def state(self) -> str:
        if self.cell_id:
            return f"cell {self.cell_id}, line {self.line}"
        return f"left out: {self.left_out}" if self.left_out else "missing"


class AuthorStep(BaseModel):
    """One call of a tool by a model, or a reply without one."""

    method: str
    tool: str
    outcome: str
    tokens: int
    """Like the dollars, what its run had spent by then."""
    dollars: float | None = None

    @property
    def cost(self) -> str:
        return f"{self.tokens:,} tokens" + (
            "" if self.dollars is None else f", ${self.dollars:.2f}"
        )


class Submitted(BaseModel):
    """The unit that a patch puts into a slot."""

    slot: str
    check: str
    """As its author wrote it."""
    documentation: str = ""
    described: list[Described] = []
    """For a method: what the paper says that it has."""


class Patch(BaseModel):
    """Edits to the live notebook, applied whole or not at all."""

    decisions: list[DecisionEdit] = []
    cells: list[CellEdit] = []
    requirements: list[str] = []
    one_worker: bool = False
    unit: Submitted | None = None
    added: list[NewCell] = []
    declared: list[Declared] = []


class Repair(BaseModel):
    number: int = 0
    attempt: int
    """The attempt whose finding, calibration or search it answers."""
    diagnosis: str
    subject: str = ""
    cause: str
    action: str
    risk: str = ""
    expected: str = ""
    patch: Patch
    status: Status = "proposed"
    needs_approval: bool = False
    approved: bool = False
    reduces_scale: bool = False
    origin: Literal["rule", "model", "agent"] = "rule"
    author: str = ""
    """The name of the model or the agent."""
    remedy: str = ""
    """The graph's rule that it comes from."""


class Update(BaseModel):
    """A line of progress. A transient one is replaced by the next."""

    text: str
    transient: bool = False
    event: Event | None = None
    """For an epoch, what the notebook reported. Its `kind` is `begun` as an attempt starts."""


Progress = Callable[[Update], None]


class Calibration(BaseModel):
    status: Literal["calibrated", "uncalibrated", "mismatch"]
    summary: str
    by_baseline: bool = False
    unsettled: list[str] = []
    """Protocol decisions that the paper neither states nor confirms."""
    folds: int = 1
    """Of cross-validation."""
