import math
import random
import statistics

import pytest
from scipy import stats

from repro_nb.core.paper import Claim
from repro_nb.core.plan import Target
from repro_nb.judge.verdict import could_give, gap_percent, half_width, judge, seeds_needed


def target(value=80.0, tolerance=0.8, higher=True):
    claim = Claim(method="m", dataset="d", metric="x", value=value)
    return Target(
        claim=claim, metric="x", higher_is_better=higher, tolerance=tolerance, tolerance_basis=""
    )


@pytest.mark.parametrize(
    ("values", "higher", "expected"),
    [
        ([80.1, 80.2, 80.3], True, "reproduced"),
        ([80.8, 80.8, 80.8], True, "reproduced"),
        ([75.0, 80.0, 85.0], True, "inconclusive"),  # the mean is exact, and means nothing
        ([78.9, 79.1, 79.3], True, "inconclusive"),
        ([77.9, 78.0, 78.1], True, "not_reproduced"),
        ([81.9, 82.0, 82.1], True, "better_than_paper"),
        ([77.9, 78.0, 78.1], False, "better_than_paper"),
        ([81.9, 82.0, 82.1], False, "not_reproduced"),
    ],
)
def test_verdicts(values, higher, expected):
    assert judge(values, target(higher=higher)) == expected


def test_our_noise_never_earns_a_reproduced():
    generator = random.Random(0)
    for _ in range(300):
        noise, count = generator.choice([0.1, 1, 5]), generator.randint(3, 12)
        values = [generator.gauss(generator.choice([79.5, 80]), noise) for _ in range(count)]
        low, high = stats.t.interval(0.95, count - 1, statistics.fmean(values), stats.sem(values))
        expected = abs(statistics.fmean(values) - 80) <= 0.8 and (high - low) / 2 <= 0.8
        assert (judge(values, target()) == "reproduced") == expected


def test_gap_is_relative_to_the_larger_value():
    assert gap_percent(80, 100) == gap_percent(100, 80) == 20
    assert gap_percent(0, 0) == 0
    assert gap_percent(-5, 5) == 200


def test_half_width_uses_students_t():
    assert half_width(1.0, 3) == pytest.approx(4.303 / math.sqrt(3), abs=1e-3)


def test_seed_count_makes_the_standard_error_a_quarter_of_the_tolerance():
    validation = [79.0, 79.5, 80.0, 80.5, 79.8, 79.2]
    count = seeds_needed(validation, 0.8, limit=100)
    assert statistics.stdev(validation) / math.sqrt(count) <= 0.8 / 4
    assert count < 30
    assert seeds_needed([1.0, 1.0, 1.0], 0.8, limit=100) == 3
    assert seeds_needed([0.0, 50.0, 99.0], 0.8, limit=20) == 20


@pytest.mark.parametrize("seeds", [3, 10, 20])
def test_one_more_run_of_the_same_method_is_seldom_taken_for_another(seeds):
    draw = random.Random(seeds)
    trials = [[draw.gauss(80, 1) for _ in range(seeds + 1)] for _ in range(2000)]
    assert statistics.fmean(not could_give(each[1:], each[0]) for each in trials) < 0.06


def test_whole_rounds_settle_a_match_that_folds_leave_open():
    folds = [74.0, 86.0, 80.0, 83.0, 77.3, 80.0, 80.0, 75.0, 85.3]
    assert judge(folds, target()) == "inconclusive"
    assert judge(folds, target(), folds=3) == "reproduced"
    assert judge(folds[:6], target(), folds=3) == "inconclusive"
    assert judge([*folds, 80.0], target(), folds=3) == "inconclusive"


def test_whole_rounds_never_make_a_miss_of_a_doubt():
    folds = [74.0, 86.0, 80.0, 83.0, 77.3, 80.0, 80.0, 75.0, 85.3]
    assert judge(folds, target(82.0), folds=3) == "inconclusive"
