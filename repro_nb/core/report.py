"""The state of a reproduction, as the API returns it and `--json` prints it."""

import re
from typing import Literal

from pydantic import BaseModel

from repro_nb.core.authoring import Usage
from repro_nb.core.folds import noun
from repro_nb.core.history import AuthorStep, Calibration, Estimate, Finding, StopReason, Traced
from repro_nb.core.official import Flaw, OfficialRun
from repro_nb.core.paper import Value
from repro_nb.core.plan import SOURCE_WORDS, Kind, Neighbour, Source
from repro_nb.core.recovery import Recovery
from repro_nb.core.setup import Point, ReviewedPoint
from repro_nb.core.sharing import Recheck
from repro_nb.core.study import Conclusion

Verdict = Literal[
    "needs_implementation",
    "failed",
    "unfinished",
    "not_comparable",
    "reproduced",
    "reproduced_with_flaw",
    "inconclusive",
    "better_than_paper",
    "not_reproduced",
]

OMITTED, USED = "What this paper doesn't tell you", "What the run used"
PERHAPS = "What the paper may state under another name"
_UNREAD = "The paper's text was not read, so no setting of this run was compared with it."
_OF_THEIR_CODE = {
    "calibrated": "that of their code; its splits and scoring were not compared with the paper",
    "uncalibrated": "that of their code, with a command that may not be the claim's",
    "mismatch": "mismatch",
}


def number(value: float | None) -> str:
    return "–" if value is None else f"{value:.4g}"


class Result(BaseModel):
    """One claim against ours, in the paper's unit. Ours is None before a look at the test set."""

    label: str
    method: str
    dataset: str
    metric: str
    conditions: dict[str, str] = {}
    meaning_of_mark: str = ""
    table: str = ""
    position: int = 0
    """Among the paper's claims."""
    reported: float
    printed: str = ""
    factor: float = 1.0
    """The reported number divided by it is the plain value."""
    tolerance: float
    obstacles: list[str] = []
    """What stops the comparison."""
    mean: float | None = None
    std: float | None = None
    half_width: float | None = None
    seeds: int = 0
    values: list[float] = []
    folds: int = 1
    """Above 1 it is cross-validation, where a seed is one fold."""
    rounds: list[float] = []
    """The mean of each whole round of cross-validation."""
    reported_within_runs: bool | None = None
    gap_percent: float | None = None
    verdict: Verdict | None = None
    explanation: str = ""
    """Of the verdict, once the experiment has run."""
    points: list[ReviewedPoint] = []
    """On its set-up, open or settled."""
    code: Literal["own", "authors"] = "own"
    authors_seed: float | None = None
    """What their code gives with its seeds left alone. It is no part of the mean."""
    flaws: list[Flaw] = []
    folder: str | None = None
    """Of the experiment that answers it."""

    @property
    def single_runs(self) -> list[float]:
        """What a paper could report of one run. One fold is only a part of it."""
        return self.rounds if self.folds > 1 else self.values

    @property
    def row_label(self) -> str:
        """The label without the metric, which names the experiment."""
        return self.label.removesuffix(f": {self.metric}")

    @property
    def bare_metric(self) -> str:
        """For a title that says "test" itself."""
        return re.sub(r"(?i)^test(?:ing)?(?: set)? ", "", self.metric)

    @property
    def run_noun(self) -> str:
        return noun(self.folds)

    @property
    def averaged_over(self) -> str:
        if self.folds == 1:
            return f"{self.seeds} seeds"
        if self.seeds < self.folds:
            return f"{self.seeds} of the {self.folds} folds"
        count = len(self.rounds)
        whole = f"{count} round{'s' * (count > 1)} of " * (count * self.folds == self.seeds)
        return f"{self.seeds} folds ({whole}{self.folds}-fold cross-validation)"


class DecisionRow(BaseModel):
    name: str
    value: Value
    kind: Kind
    source: Source
    evidence: str
    quote: str = ""
    alternatives: list[str] = []
    """The values that lost to this one, each with its source."""
    may_be_stated: bool = False
    """The paper gives this value to a symbol."""

    @property
    def source_in_words(self) -> str:
        return SOURCE_WORDS[self.source]


class FindingRow(Finding):
    attempt: int


class RepairRow(BaseModel):
    number: int
    attempt: int = 0
    diagnosis: str
    cause: str
    action: str
    risk: str
    expected: str
    status: str
    diff: str
    origin: str = "rule"
    author: str = ""


class Authorship(BaseModel):
    """A unit that neither the toolkit nor the user wrote."""

    slot: str
    origin: str
    author: str = ""
    checked: bool
    """It has passed its checks as it now stands."""


class Audit(BaseModel):
    """One leak or protocol check on a result that beats the paper."""

    name: str
    passed: bool
    detail: str


class Effect(BaseModel):
    """What the test metric does when one decision goes back to its default."""

    name: str
    value: Value
    default: Value
    mean: float | None
    change: float | None


class Report(BaseModel):
    folder: str
    notebook: str
    title: str
    arxiv_id: str | None
    origin: str
    blind: bool = False
    verdict: Verdict | None = None
    explanation: str
    next_step: str = ""
    stop_reason: StopReason | None = None
    attempts: int = 0
    test_looks: int = 0
    seconds: float = 0
    kernel: str | None = None
    image_id: str | None = None
    hardware: str | None = None
    results: list[Result] = []
    """The headline cell, then a study's other cells or the baselines of an open method."""
    conclusions: list[Conclusion] = []
    columns: dict[str, str] = {}
    """Of the user's own files, the columns in each role."""
    decisions: list[DecisionRow] = []
    calibration: Calibration | None = None
    audit: str = ""
    """Of the authors' code: what was found clean, and what could not be checked."""
    text_read: bool = True
    """Without the paper's text, nothing is known of what it states or omits."""
    neighbours: list[Neighbour] = []
    recovery: Recovery = Recovery()
    official: OfficialRun | None = None
    """How the authors' code was run for the headline."""
    tried: list[str] = []
    findings: list[FindingRow] = []
    repairs: list[RepairRow] = []
    deviations: list[str] = []
    checks: list[Audit] = []
    ablation: list[Effect] = []
    curves: dict[str, list[float | None]] = {}
    """The validation metric after each epoch, for each seed of the last look."""
    notes: list[str] = []
    estimate: Estimate | None = None
    bundle: Recheck | None = None
    open_points: list[Point] = []
    """What a review has yet to settle about the set-up."""
    open_units: list[str] = []
    """The slots that still need a unit, in the order in which to write them."""
    authors: list[Authorship] = []
    awaiting_approval: list[str] = []
    """What the user must approve before a result can be compared with the claim."""
    usage: list[Usage] = []
    """What each model has cost this folder, over all runs."""
    author_steps: list[AuthorStep] = []
    faithfulness: list[Traced] = []
    """Where the notebook has each equation and stated setting of an authored method."""

    @property
    def protocol(self) -> str:
        """The calibration in a few words. For the authors' code, only the command is checked."""
        if self.calibration is None:
            return ""
        if self.results and self.results[0].code == "authors":
            return _OF_THEIR_CODE[self.calibration.status]
        return self.calibration.status

    @property
    def unstated_title(self) -> str:
        """For the decisions that are not from the paper's text."""
        return OMITTED if self.text_read else USED

    @property
    def decision_groups(self) -> dict[str, list[DecisionRow]]:
        """By heading: those that the paper states, may state, and does not."""
        others = [each for each in self.decisions if each.source != "stated"]
        return {
            "What the paper states": [each for each in self.decisions if each.source == "stated"],
            PERHAPS: [each for each in others if each.may_be_stated],
            self.unstated_title: [each for each in others if not each.may_be_stated],
        }

    @property
    def unread_notice(self) -> list[str]:
        return [] if self.text_read else [_UNREAD]

    @property
    def success(self) -> bool:
        """Reproduced, or better than the paper with every check passed."""
        checked = bool(self.checks) and all(check.passed for check in self.checks)
        return self.verdict == "reproduced" or (self.verdict == "better_than_paper" and checked)
