"""The arithmetic of a verdict, and of the number of seeds that one needs."""

import math
import statistics
from collections.abc import Sequence

from scipy.special import chdtri, stdtrit

from repro_nb.core.plan import Target
from repro_nb.core.report import Verdict

FEWEST_SEEDS = 3
MOST_LOOKS = 3
BLAME = ("not_reproduced", "better_than_paper")
"""These say that the paper's number is off, which needs evidence that we ran its experiment."""


def gap_percent(reported: float, ours: float) -> float:
    larger = max(abs(reported), abs(ours))
    return 100 * abs(reported - ours) / larger if larger else 0.0


def half_width(deviation: float, count: int) -> float:
    """Of the 95% interval for a mean, by Student's t."""
    return float(stdtrit(count - 1, 0.975)) * deviation / math.sqrt(count)


def whole_rounds(values: Sequence[float], folds: int) -> list[float]:
    """The mean of each whole round of cross-validation."""
    starts = range(0, len(values) - folds + 1, folds)
    return [statistics.fmean(values[start : start + folds]) for start in starts]


def _within(distance: float, target: Target) -> bool:
    return distance <= target.tolerance * (1 + 1e-9)  # the border is not lost to rounding


def interval(values: Sequence[float], target: Target, folds: int = 1) -> float:
    """The half-width that the mean is judged by.

    Folds differ by their examples, which cancels in a round, so whole rounds can settle a match.
    A miss keeps the wider interval, as the paper's own round may be the one that is off.
    """
    width = half_width(statistics.stdev(values), len(values))
    rounds = whole_rounds(values, folds)
    matches = _within(abs(statistics.fmean(values) - target.claim.value), target)
    if matches and len(rounds) >= FEWEST_SEEDS and len(rounds) * folds == len(values):
        return min(width, half_width(statistics.stdev(rounds), len(rounds)))
    return width


def judge(values: Sequence[float], target: Target, folds: int = 1) -> Verdict:
    """`values` are one test result a seed, in the paper's unit."""
    difference = statistics.fmean(values) - target.claim.value
    width = interval(values, target, folds)
    if _within(abs(difference), target) and _within(width, target):
        return "reproduced"
    if _within(abs(difference) - width, target):
        return "inconclusive"
    return "better_than_paper" if (difference > 0) == target.higher_is_better else "not_reproduced"


def reach(values: Sequence[float]) -> tuple[float, float]:
    """Where one more run could fall: in their range, or in their 95% prediction interval."""
    mean = statistics.fmean(values)
    width = half_width(statistics.stdev(values), len(values)) * math.sqrt(len(values) + 1)
    return min(*values, mean - width), max(*values, mean + width)


def could_give(values: Sequence[float], printed: float) -> bool:
    low, high = reach(values)
    return low <= printed <= high


def seeds_needed(validation: Sequence[float], tolerance: float, limit: int) -> int:
    """Enough that the standard error is a quarter of the tolerance, and the half-width half of it.

    A few runs often understate their spread, so its upper 80% confidence bound is used.
    """
    freedom = len(validation) - 1
    deviation = statistics.stdev(validation) * math.sqrt(freedom / chdtri(freedom, 0.8))
    for count in range(FEWEST_SEEDS, limit):
        precise = deviation / math.sqrt(count) <= tolerance / 4
        if precise and half_width(deviation, count) <= tolerance / 2:
            return count
    return max(limit, FEWEST_SEEDS)
