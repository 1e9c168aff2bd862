"""Whether the orderings that a table prints hold in our runs. docs/verdicts.md has the test."""

import math
import statistics
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import permutations

from scipy.special import stdtr, stdtrit

from repro_nb.core import row_labels
from repro_nb.core.paper import Claim
from repro_nb.core.plan import last_digit
from repro_nb.core.study import Conclusion
from repro_nb.judge import comparability

RISK = 0.05
"""Of any false `holds` or `reversed` in a table."""


@dataclass
class Row:
    """One method in one column of the table."""

    claim: Claim
    sign: int = 0
    """1 where higher is better, and -1 where lower is. 0 for a cell outside the study."""
    runs: dict[int, float] = field(default_factory=dict)
    """Our test result for each seed, in the paper's unit."""
    unfit: str = ""
    """Why it has no runs here although it ran, as words that follow "its run"."""
    conditions: comparability.Conditions = field(default_factory=comparability.Conditions)
    seed_draws_data: bool = False
    like_the_paper: bool = False
    """Nothing is open that would keep our runs from being set against a printed number."""


@dataclass
class _Test:
    conclusion: Conclusion
    difference: float
    error: float
    freedom: float

    @property
    def chance(self) -> float:
        """Two-sided, of so large a difference between equal methods."""
        if not self.error:
            return float(not self.difference)
        return 2 * float(stdtr(self.freedom, -abs(self.difference) / self.error))


def conclude(rows: Sequence[Row]) -> list[Conclusion]:
    columns = defaultdict(list)
    for row in rows:
        columns[column_of(row.claim)].append(row)
    tests: list[_Test] = []
    found, family = [], 0.0
    for column in columns.values():
        for better, worse in _pairs(column):
            # The print chose which pairs are tested, so those that it left out count too.
            # A pair of runs comes in both orders, which are one test.
            family += 0.5 if _comparable(better, worse) else bool(better.runs)
            if better.sign * (better.claim.value - worse.claim.value) > 0:
                found.append(conclusion := _stated(better.claim, worse.claim))
                if test := _test(conclusion, better, worse):
                    tests.append(test)
                _explain(conclusion, better, worse, tested=bool(test))
    _by_holm(tests, round(family))
    return found


def _pairs(column: list[Row]) -> list[tuple[Row, Row]]:
    """The paper's own rows, or else the best, against the rest. Two that ran, in both orders."""
    sign = next((each.sign for each in column if each.sign), 0)
    ranked = sorted(column, key=lambda each: -sign * each.claim.value)
    leaders = [each for each in column if each.claim.own] or ranked[:1]
    rivals = [each for each in column if all(each is not leader for leader in leaders)]
    led = [(leader, rival) for leader in leaders if leader.sign for rival in rivals]
    ran = permutations((each for each in ranked if each.runs), 2)
    return list({(id(one), id(other)): (one, other) for one, other in (*led, *ran)}.values())


def _comparable(one: Row, other: Row) -> bool:
    both_ran = bool(one.runs and other.runs)
    return both_ran and not comparability.difference(one.conditions, other.conditions)


def column_of(claim: Claim) -> tuple[object, ...]:
    return (claim.table, claim.dataset, claim.metric, *sorted(conditions_of(claim).items()))


def conditions_of(claim: Claim) -> dict[str, str]:
    return {k: text for k, text in row_labels.shared(claim.conditions).items() if k != "source"}


def _stated(better: Claim, worse: Claim) -> Conclusion:
    return Conclusion(
        better=row_labels.name(better.method, better.conditions),
        worse=row_labels.name(worse.method, worse.conditions),
        dataset=better.dataset,
        metric=better.metric,
        conditions=conditions_of(better),
        reported=better.value,
    )


def _test(conclusion: Conclusion, better: Row, worse: Row) -> _Test | None:
    if not better.runs:
        return None
    ours = list(better.runs.values())
    if _comparable(better, worse):
        conclusion.against = "run"
        difference, error, freedom = _between_runs(better, worse)
    elif better.like_the_paper:
        # A printed number may be of one run, which is as noisy as one of ours.
        claim, deviation = worse.claim, statistics.stdev(ours)
        noise = max(claim.spread or 0, deviation, last_digit(claim.printed, claim.value) / 2)
        difference, freedom = statistics.fmean(ours) - claim.value, len(ours) - 1
        error = math.hypot(deviation / math.sqrt(len(ours)), noise)
    else:
        return None
    return _Test(conclusion, better.sign * difference, error, freedom)


def _explain(conclusion: Conclusion, better: Row, worse: Row, *, tested: bool) -> None:
    if better.unfit:
        conclusion.reason = f"the run of {conclusion.better} {better.unfit}"
    elif not better.runs:
        conclusion.awaits = conclusion.better
    elif worse.runs:
        conclusion.reason = comparability.difference(better.conditions, worse.conditions)
    elif worse.unfit:
        conclusion.reason = f"the run of {conclusion.worse} {worse.unfit}"
    elif not tested:
        conclusion.reason = f"the run of {conclusion.better} has open points"
        conclusion.awaits = conclusion.worse


def _between_runs(one: Row, other: Row) -> tuple[float, float, float]:
    """The difference of the means, its standard error and its degrees of freedom."""
    shared = one.runs.keys() & other.runs.keys()
    if one.seed_draws_data and len(shared) == min(len(one.runs), len(other.runs)):
        pairs = [one.runs[seed] - other.runs[seed] for seed in shared]
        error = statistics.stdev(pairs) / math.sqrt(len(pairs))
        return statistics.fmean(pairs), error, len(pairs) - 1
    a, b = (list(each.runs.values()) for each in (one, other))
    of_a, of_b = (statistics.variance(each) / len(each) for each in (a, b))
    weights = of_a**2 / (len(a) - 1) + of_b**2 / (len(b) - 1)
    freedom = (of_a + of_b) ** 2 / weights if weights else 1
    return statistics.fmean(a) - statistics.fmean(b), math.sqrt(of_a + of_b), freedom


def _by_holm(tests: list[_Test], family: int) -> None:
    """Each interval is at the level of its step, so it leaves out zero just where that decides."""
    for test in sorted(tests, key=lambda each: each.chance):
        level, conclusion = RISK / family, test.conclusion
        width = float(stdtrit(test.freedom, 1 - level / 2)) * test.error
        conclusion.difference = test.difference
        conclusion.interval = (test.difference - width, test.difference + width)
        conclusion.outcome = "unresolved"
        if test.chance < level:
            conclusion.outcome = "holds" if test.difference > 0 else "reversed"
            family -= 1
