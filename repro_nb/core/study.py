"""A study: the cells of a paper's table, and the conclusions that they allow."""

import re
from typing import Literal

from pydantic import BaseModel

from repro_nb.core.paper import Claim
from repro_nb.core.plan import Target

HEADLINE = "."
"""The experiment of the study's own notebook."""

Outcome = Literal["holds", "reversed", "unresolved", "untested"]


def experiment_name(claim: Claim) -> str:
    conditions = (f"{key} {text}" for key, text in claim.conditions.items())
    words = " ".join([claim.method, "on", claim.dataset, *conditions]).lower()
    return "-".join(re.findall(r"[a-z0-9]+", words[:60]))


class Cell(BaseModel):
    """A number of the table beside the headline."""

    target: Target
    experiment: str | None = None
    """The name of the folder whose runs answer it. None while it lacks code or data."""
    unit_problems: list[str] = []
    code: Literal["own", "authors"] = "own"


class Conclusion(BaseModel):
    """That a table prints a better number for one method than for another."""

    better: str
    worse: str
    dataset: str
    metric: str
    conditions: dict[str, str] = {}
    reported: float | None = None
    """The paper's number for the better method."""
    against: Literal["run", "printed"] = "printed"
    """Where the number of the worse method is from."""
    difference: float | None = None
    """By how much the better one leads in our runs, in the paper's unit."""
    interval: tuple[float, float] | None = None
    outcome: Outcome = "untested"
    reason: str = ""
    """Why a run that exists was not used."""
    awaits: str | None = None
    """Of an untested one: the row whose run would test it."""
