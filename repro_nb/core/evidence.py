"""Why a decision has its value, and why a comparison is stopped. Messages are made from these."""

from typing import Literal

from pydantic import BaseModel

EvidenceKind = Literal[
    "claim",  # the claim's own labels or caption
    "sentence",
    "record",  # the graph's prepared record of the paper's text
    "review",  # a correction by the user or an author
    "files",  # the user's correction of how their own files are read
    "assumed",  # an agent's correction, which its quote does not give
    "own_code",
    "code",  # of another paper
    "text",  # of another paper
    "run",
    "rule",
    "import",
    "default",
    "set",
    "edited",
    "calibration",
    "search",
    "repair",
    "author",
    "repository",  # of the authors, as read
    "observation",  # of their code while it ran
    "remedy",
    "lock",
    "pin",  # of a pretrained model's revision
]

_WORDING: dict[EvidenceKind, str] = {
    "claim": "a condition of the claim, {place}",
    "sentence": "the paper, {place}",
    "record": "the paper, {place}, as the graph records it",
    "review": "the paper, as corrected in a review by {by}",
    "files": "set by you in a review",
    "assumed": "an assumption of {by}, made in a review",
    "own_code": "the paper's own code: {place}",
    "code": "the code of {by}: {place}",
    "text": "the paper {by}, {place}",
    "run": "an earlier run of {by}, from {place}",
    "rule": "a rule: {detail}",
    "import": "the imported graph {place}, for {by}",
    "default": "our assumption, the {by}'s default",
    "set": "set by you for this run",
    "edited": "edited in the notebook",
    "calibration": "calibration in attempt {attempt}",
    "search": "the search in attempt {attempt}: {detail}",
    "repair": "a repair for {detail} in attempt {attempt}",
    "author": "a repair by {by}",
    "repository": "the repository: {place}",
    "observation": "observed in attempt {attempt}: {place}",
    "lock": "the build of the environment",
    "pin": "the commit of {place} at {detail}, when it was first run",
    "remedy": "the graph's remedy {detail}",
}


class Evidence(BaseModel, frozen=True):
    """It names places, and never quotes a paper."""

    kind: EvidenceKind
    place: str = ""
    """A section and page, a table, or a commit, file and line."""
    by: str = ""
    """The other paper, or the model or agent."""
    attempt: int | None = None
    detail: str = ""
    narrow: bool = False
    """It is said of this table or dataset alone, so the paper's general figures may not hold."""
    also_rule: str = ""
    confirmed_by: str = ""
    """What calibration checked it against."""
    kept_in: int | None = None
    """The attempt whose search found nothing better."""

    def after(self, earlier: "Evidence") -> "Evidence":
        """For a value to which one remedy after another has added."""
        if not self.kind == earlier.kind == "remedy":
            return self
        return self.model_copy(update={"detail": f"{earlier.detail}, then {self.detail}"})

    @property
    def origin(self) -> str:
        """Where the value came from, without what bore it out later."""
        text = _WORDING[self.kind].format(**dict(self))
        return f"{text}, as {self.by} reads it" if self.kind == "sentence" and self.by else text

    def __str__(self) -> str:
        parts = (
            self.origin,
            self.narrow and self.kind != "own_code" and "for this table",
            self.also_rule and f"also a rule ({self.also_rule})",
            self.confirmed_by and f"confirmed by {self.confirmed_by}",
            self.kept_in and f"kept by the search in attempt {self.kept_in}",
        )
        return "; ".join(str(each) for each in parts if each)


class Obstacle(BaseModel, frozen=True):
    """A reason why no result can be compared with the claim."""

    kind: Literal[
        "condition",  # of the claim, which the notebook does not model
        "protocol",  # one that is unclear, or that the notebook cannot do
        "experiment",  # the words around the table suggest another one
        "unit",  # of the printed number
        "data",  # the paper's are not ours
    ]
    problem: str
    """One or more whole sentences, with the place in the paper and without its words."""
    decision: str = ""
    """The one whose value would settle it."""
    quote: str = ""

    def __str__(self) -> str:
        return self.problem
