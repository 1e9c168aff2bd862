"""The account of a paper's set-up for one claim, and what a review has made of it."""

import hashlib
from typing import Literal

from pydantic import BaseModel

from repro_nb.core.paper import Value

Topic = Literal[
    "harmless",
    "training",
    "split",
    "window",
    "shift",
    "subset",
    "filter",
    "data",
    "labels",
    "target",
    "negatives",
    "scale",
    "scoring",
    "runs",
    "method",
    "quoted",
    "borrowed",
]

CHANGES: dict[Topic, str] = {
    "training": "how the method is trained",
    "split": "the split",
    "window": "the look-back or the horizon",
    "shift": "what is trained on and what is tested",
    "subset": "how much of the data is used",
    "filter": "which examples are kept",
    "data": "the data",
    "labels": "the labels",
    "target": "which variables are scored",
    "negatives": "the candidates that are ranked",
    "scale": "the scale of the number",
    "scoring": "what the number measures",
    "runs": "which runs or weights are reported",
    "method": "the method",
    "quoted": "where the number comes from",
    "borrowed": "the conditions under which the number was obtained",
}
"""What a sentence on each topic may change."""

Withholds = Literal["blame", "verdict", "comparison"]
"""What an open point stands in the way of: a miss or a better result, a success as well, or any
comparison at all."""


def key(text: str) -> str:
    """A short name for some words. Case, spacing and punctuation do not change it."""
    letters = "".join(filter(str.isalnum, text.casefold()))
    return hashlib.sha256(letters.encode(errors="replace")).hexdigest()[:6]


class Point(BaseModel):
    """Something that stands between a result and its verdict, until a review settles it."""

    id: str
    problem: str
    withholds: Withholds = "blame"
    quote: str = ""
    section: str = ""
    page: int | None = None
    topic: Topic | None = None
    """Of a sentence."""
    decision: str = ""
    """The one whose value would settle it."""
    for_user: bool = False
    """No author can settle it."""

    def __str__(self) -> str:
        return f"{self.problem} It says: “{self.quote}”" if self.quote else self.problem


class SetUp(BaseModel):
    """Each sentence in the claim's scope is understood, harmless or open."""

    understood: int = 0
    harmless: int = 0
    open: list[Point] = []
    sorted_by: Literal["encoder", "words"] = "words"
    meaning_of_mark: str = ""
    """The paper's sentence on a mark that the claim bears."""


class Settled(BaseModel):
    outcome: Literal["harmless", "differs"]
    """`harmless` also where the notebook now does what the paper says."""
    reason: str = ""
    by: str = ""
    """The model or agent. Empty for the user."""


class Correction(BaseModel):
    name: str
    """A decision, or `value`, `spread` or `metric` of the claim."""
    value: Value
    by: str = ""
    assumed: bool = False
    """An agent inferred the value: the words that it quoted do not give it."""
    of_files: bool = False
    """The user says how their own files are read, and not what the paper states."""


class ReviewedPoint(Point):
    settled: Settled | None = None
    only_for: list[str] = []
    """In a review, the metrics whose cells have it, where the experiment's first has not."""

    @property
    def stands(self) -> bool:
        """It is open, or was found to differ."""
        return self.settled is None or self.settled.outcome == "differs"

    @property
    def in_a_report(self) -> str:
        """Without the paper's words."""
        if self.settled is None:
            return f"Open: {self.problem}"
        how = "Judged harmless" if self.settled.outcome == "harmless" else "Found to differ"
        why = f"Reason: {self.settled.reason}" if self.settled.reason else "No reason was given."
        return f"{how} by {self.settled.by or 'you'}: {self.problem} {why}"


class OtherExperiment(BaseModel):
    """One of the same study that has open points."""

    label: str
    folder: str
    verdict: str | None
    open_points: list[str]
    """Their ids. One sentence has the same id in every experiment."""


class Review(BaseModel):
    """What `repro review` shows."""

    folder: str
    verdict: str | None
    explanation: str
    summary: str
    points: list[ReviewedPoint]
    others: list[OtherExperiment] = []
    corrections: list[Correction]
    next_step: str
