"""What a reproduction sets out to do: one claim, the units for it, and every decision."""

import math
import re
from collections.abc import Mapping
from decimal import Decimal, InvalidOperation
from typing import Annotated, Literal

from pydantic import BaseModel, BeforeValidator, model_validator

from repro_nb.core import migrations
from repro_nb.core.errors import ReproError
from repro_nb.core.evidence import Evidence, Obstacle
from repro_nb.core.execution import DataFile
from repro_nb.core.found import Found
from repro_nb.core.official import Official
from repro_nb.core.paper import Claim, Statistic, Value
from repro_nb.core.recovery import Recovery
from repro_nb.core.setup import Correction, Point, Settled, SetUp
from repro_nb.core.sharing import Received

Kind = Literal["protocol", "training"]
Source = Literal["user", "stated", "relational", "somatic", "collective", "observed", "default"]
SOURCE_WORDS: dict[Source, str] = {
    "user": "user",
    "stated": "stated",
    "relational": "from related code",
    "somatic": "found by running",
    "collective": "common practice",
    "observed": "observed in the authors' code",
    "default": "default",
}
"""What a reader sees. JSON has the keys."""
Origin = Literal["shipped", "user", "model", "agent", "repository", "imported"]
"""Who wrote a unit. Code of any origin but the first two is foreign."""
FOREIGN = ("model", "agent", "repository", "imported")

Part = Literal["pruning", "relational", "somatic", "collective"]
"""A part of the recovery, which a run can be asked to do without."""

DIRECT = "parts/direct"
"""The training cells for a unit whose `build_model` returns a fitted model."""

LOSS = "loss"
"""The one decision of a template that a method's unit may declare as its own."""
LOWER_IS_BETTER = "lower_is_better"
"""A protocol decision of the general template, for a metric that the graph does not know."""


def last_digit(printed: str, value: float) -> float:
    """What one step of a number's last printed digit is worth."""
    try:
        exponent = Decimal(printed.replace(",", "").replace("−", "-")).as_tuple().exponent
    except InvalidOperation:
        exponent = Decimal(repr(value)).normalize().as_tuple().exponent
        exponent = min(exponent, 0) if isinstance(exponent, int) else 0
    return 10.0**exponent if isinstance(exponent, int) else 1.0


class Parameter(BaseModel):
    """A choice that a template or a unit leaves open."""

    name: str
    kind: Kind
    default: Value
    definition: str
    options: list[Value] = []
    search_round: int | None = None
    leads: bool = False
    pattern: str | None = None
    allowed: str | None = None
    """What the pattern admits, in words."""
    minimum: float | None = None
    maximum: float | None = None
    from_claim: bool = False
    sets_scale: bool = False
    of_unit: bool = False
    verbatim: bool = False
    """Text whose case matters."""

    def accept(self, value: object) -> Value:
        """The value in this parameter's type, or a ReproError that says what is allowed."""
        text = str(value).strip()
        if isinstance(self.default, bool):
            if text.lower() in ("true", "yes", "1", "false", "no", "0"):
                return text.lower() in ("true", "yes", "1")
            allowed = "true or false"
        elif isinstance(self.default, str):
            kept = text if self.verbatim else text.lower()
            if re.fullmatch(self.pattern or (".+" if self.default else ".*"), kept):
                return kept
            matching = f"text that matches {self.pattern}" if self.pattern else "a line of text"
            allowed = self.allowed or matching
        else:
            whole = isinstance(self.default, int)
            low = -math.inf if self.minimum is None else self.minimum
            high = math.inf if self.maximum is None else self.maximum
            try:
                number = float(text)
            except ValueError:
                number = math.nan
            if math.isfinite(number) and low <= number <= high and (not whole or number % 1 == 0):
                return int(number) if whole else number
            allowed = f"a {'whole ' * whole}number from {low:g}"
            allowed += f" to {high:g}" if self.maximum is not None else ""
        raise ReproError(f"{self.name} cannot be {text!r}. Give {allowed}.")


class Decision(BaseModel):
    name: str
    value: Value
    kind: Kind
    source: Source
    evidence: Annotated[Evidence, BeforeValidator(migrations.evidence)]
    from_authors: bool = False
    """Read from the official code of the paper or of the method."""
    settled: bool = False
    """Earlier searches chose it on validation, so only the last round searches it again."""

    def in_words(self) -> dict[str, object]:
        return dict(self) | {"evidence": str(self.evidence)}

    def changed(self, value: Value, source: Source, evidence: Evidence) -> "Decision":
        return Decision(
            name=self.name, value=value, kind=self.kind, source=source, evidence=evidence
        )


class Unit(BaseModel):
    name: str
    code: str
    """Cells in the percent format."""
    origin: Origin = "shipped"


class Columns(BaseModel):
    """How a reader took the user's own files."""

    roles: dict[str, str]
    """The columns or files in each role, such as `target`."""
    under: dict[str, Value]
    """The decisions on files and columns that it was given."""
    classes: list[str] = []
    """The target's values, where they are classes."""


class Dataset(BaseModel):
    name: str
    creator: str
    origin: str
    licence: str
    files: list[DataFile] = []
    sha256: str | None = None
    reader: Unit
    cost: float = 0
    """Of training on it, as a rank among datasets."""
    missing: bool = False
    """Neither the graph nor the user has given its files."""
    found: Found | None = None
    """Set where it was looked for by its name."""
    columns: Columns | None = None


class Task(BaseModel):
    name: str
    template: str
    validation_seeds: int
    seed_limit: int
    search_trials: int
    finalists: int
    training: str = "parts/training"
    """The cells that define `fit`."""
    general: bool = False
    """No task's template fits, so the data and the evaluation are open as well as the method."""


SET_BY_USER = "set by you"
GIVEN_SPREAD = "the spread given by hand"


class Target(BaseModel):
    """The claim under test, in the notebook's terms."""

    claim: Claim
    metric: str
    higher_is_better: bool
    scale: float = 1.0
    """Turns the notebook's value into the paper's unit, as from a percentage to a fraction."""
    factor: float = 1.0
    """The printed number divided by it is the plain value: 100 for a percentage."""
    tolerance: float
    tolerance_basis: str
    unit: str = ""
    """For the author of an evaluation: the unit that the metric is to have."""
    assumes: str = ""
    """What the metric's name leaves open, and the template assumes."""
    by_agent: bool = False
    """An MCP client gave the number, so the user has to approve it."""
    as_read: str | None = None
    """Where the number was given by hand: the one that was read instead, or empty if none was."""

    _from_format_1 = model_validator(mode="before")(migrations.target)

    @property
    def source(self) -> str:
        """Where the number is from. A table is never cited for one that was not read in it."""
        claim = self.claim
        place = f"{claim.table}, page {claim.page}" if claim.page else claim.table
        if self.as_read:
            return f"given by hand; {self.as_read} was read in {place}"
        if not claim.table:
            return "given by hand"
        return place if self.as_read is None else f"given by hand for {place}"

    def read_by(self, pattern: str) -> "Target":
        """`{%}` reads a share, whatever the metric, and a share above 1 is printed in percent."""
        if "{%}" in pattern and self.scale == 1 and abs(self.claim.value) > 1:
            return self.model_copy(update={"scale": 100.0, "factor": 100.0})
        return self


class Baseline(BaseModel):
    """A reported number that needs no training, and so can test a protocol."""

    claim: Claim
    unit: Unit
    metric: str
    scale: float = 1.0
    conditions: dict[str, Value] = {}


class Neighbour(BaseModel):
    title: str
    arxiv_id: str | None = None
    weight: float
    reason: str


class Plan(BaseModel):
    target: Target
    task: Task
    dataset: Dataset
    model: Unit | None
    """None while no unit implements the claim's method."""
    requirements: list[str]
    parameters: dict[str, Parameter]
    offers: dict[str, list[Decision]]
    """For each parameter, every value on offer. The first one has precedence."""
    quotes: dict[str, str] = {}
    bundles: list[dict[str, Value]] = []
    """The training decisions of each neighbour, to be tried together."""
    neighbours: list[Neighbour] = []
    recovery: Recovery = Recovery()
    companions: list[Claim] = []
    """While the method is open: the baselines beside it in its table that do have a unit."""
    baselines: list[Baseline] = []
    statistics: list[Statistic] = []
    obstacles: list[Annotated[Obstacle, BeforeValidator(migrations.obstacle)]] = []
    """Why no result of this notebook can be compared with the claim."""
    doubts: list[Point] = []
    """Open points that follow from the settings that the paper states."""
    setup: SetUp | None = None
    """None while the paper's text has not been accounted for."""
    text: str = ""
    """A digest of that text."""
    averaged: bool = False
    """The paper says that its number is a mean of several runs."""
    settled: dict[str, Settled] = {}
    """What reviews made of the open points, by their ids."""
    corrections: list[Correction] = []
    notes: list[str] = []
    without: list[Part] = []
    received: Received | None = None
    """Set where the reproduction came in a bundle."""
    official: Official | None = None
    """Set where the authors' own code is run."""
    by_name_alone: bool = False
    """It is a baseline that a model writes without that baseline's own paper."""

    @property
    def decisions(self) -> dict[str, Decision]:
        return {name: offered[0] for name, offered in self.offers.items()}

    def accept(self, values: Mapping[str, object]) -> dict[str, Value]:
        """A user's values in their parameters' types, or a ReproError."""
        if unknown := [name for name in values if name not in self.parameters]:
            raise ReproError(
                f"This notebook has no decision named {unknown[0]}."
                f" Set one of: {', '.join(sorted(self.parameters))}."
            )
        return {name: self.parameters[name].accept(value) for name, value in values.items()}

    def names_the_method(self, name: str) -> bool:
        """One unit may serve two methods, which a protocol decision of its own tells apart."""
        parameter = self.parameters[name]
        return parameter.of_unit and parameter.kind == "protocol" and not self.task.general

    def stated(self, name: str) -> Decision | None:
        return next((each for each in self.offers[name] if each.source == "stated"), None)
