"""Where a run gives a claim's test metric. The claim's number has no part in it."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field, replace

from repro_nb.core.official import OUTPUT, Reading, Record
from repro_nb.core.paper import Claim
from repro_nb.repos.results import patterns, training
from repro_nb.repos.results.run import Code, Run
from repro_nb.repos.results.series import Series
from repro_nb.repos.results.subjects import Subjects
from repro_nb.repos.results.vocabulary import TEST, TRAIN, VALIDATION, Metric, claimed, is_a, label
from repro_nb.repos.sources import Sources

MOST_READINGS = 16
_NO_SPREAD = re.compile(r"(?:±|\+/?-|\\pm|\(|std\w*:?)\s*(?:0+(?:\.0*)?(?![\d.])|nan)", re.I)
_COMPLEMENTS = {"accuracy": "error", "error": "accuracy"}


@dataclass
class _Candidate:
    series: Series
    metric: Metric
    fit: int
    """Of the metric's name: 2 is exact."""
    split: str
    chosen_by: str = ""
    is_curve: bool = False
    is_mean: bool = False
    """We take the mean of its points."""
    keys: dict[int, str] = field(default_factory=dict)
    """The numbers that tell its line from others of the same form."""
    subject: int = 0
    """1 where it is said to be of the claim's method or data, -1 where of another."""
    above: list[int] = field(default_factory=list)

    @property
    def is_peak(self) -> bool:
        said = self.series.mention
        unexplained = said.label.has("best") and VALIDATION not in said.label.splits
        unexplained &= not said.label.has("epoch") and "model" not in said.wording
        return self.chosen_by == TEST or (unexplained and self.chosen_by != VALIDATION)

    @property
    def is_overall(self) -> bool:
        said = self.series.mention
        says_mean = said.context.has("mean") and not self.metric.average and not self.keys
        return said.has_spread or (says_mean and not self.series.beside_loss)


def choose(
    record: Record, claim: Claim, others: Collection[str], sources: Sources
) -> list[Reading]:
    """One reading is the answer. Several fit equally and differ, so the user must say which."""
    run = Run(record, claimed(claim), Code(record, sources))
    subjects = Subjects(record.lines, claim, others)
    found = [
        each
        for whole in _candidates(run, _wanted_split(claim))
        for part, subject, above in subjects.divide(whole.series)
        for each in _by_repetition(run, replace(whole, series=part, subject=subject, above=above))
    ]
    best = _best(found, claim)
    if best and all(each.is_curve for each in best):
        best += _unnamed_summaries(run)
    readings: list[tuple[Reading, float]] = []
    for each in sorted(best, key=lambda each: each.series.source != OUTPUT):
        if len(readings) < MOST_READINGS and (made := _reading(run, each)):
            new, step = made
            if not any(abs(new.value - old.value) <= max(step, other) for old, other in readings):
                readings.append(made)
    return [reading for reading, _ in readings]


def _wanted_split(claim: Claim) -> str:
    """A paper may report its development set, as is usual where the test labels are secret."""
    said = label(" ".join([claim.metric, claim.dataset, *claim.conditions.values()]))
    return VALIDATION if said.splits == [VALIDATION] else TEST


def fit(run: Run, series: Series, metric: Metric | None) -> int:
    """0 for another metric, 2 for the claim's, and 1 for one that may be the claim's."""
    wanted, (at, count) = run.metric, series.mention.item
    if metric and metric.name == "precision" and wanted.name in _COMPLEMENTS and metric.cutoff:
        metric = label(f"accuracy@{metric.cutoff}").metrics[0]  # as vision code writes it
    if not metric or wanted.name not in (metric.name, _COMPLEMENTS.get(metric.name)):
        return 0
    cutoff, listed = metric.cutoff, run.code.cutoffs
    if not cutoff and wanted.cutoff and (len(listed) == count or (listed and not at)):
        cutoff = listed[at]
    elif at and (metric.cutoff or not wanted.cutoff):
        return 0
    if cutoff != wanted.cutoff and cutoff and (wanted.cutoff or wanted.name in _COMPLEMENTS):
        return 0
    if wanted.cutoff and not cutoff and wanted.name in _COMPLEMENTS:
        return 0
    if wanted.average and wanted.average != metric.average:
        used = {getattr(each, "value", None) for each in run.code.keyword("average")}
        return int(not metric.average and used == {wanted.average})
    return 1 + (Metric(metric.name, cutoff, metric.average) == wanted)


def _candidates(run: Run, wanted: str) -> Iterator[_Candidate]:
    for series in run.series:
        said = series.mention
        if said.label.has("unrelated") or said.context.has("early") or said.split == TRAIN:
            continue
        metric = run.metric_of(series)
        if not metric or not (fits := fit(run, series, metric)):
            continue
        split = run.split(series)
        if split == wanted or (not split and _may_be_test(run, series, metric)):
            chosen_by, _ = run.chosen_by(series, series.points[-1])
            if said.label.has("best") and {TEST, VALIDATION} <= set(said.label.splits):
                chosen_by = chosen_by or VALIDATION
            yield _Candidate(series, metric, fits, split, chosen_by, series.is_curve)


def _unnamed_summaries(run: Run) -> Iterator[_Candidate]:
    """A closing "Test score" may be the result, which the last epoch's value then is not."""
    for series in run.series:
        said = series.mention
        is_bare = said.label.splits == [TEST] and not said.label.has("unknown", "unrelated")
        if is_bare and not (series.is_curve or said.item[0] or run.metric_of(series)):
            yield _Candidate(series, run.metric, 1, TEST)


def _may_be_test(run: Run, series: Series, metric: Metric) -> bool:
    """For a number whose split neither the line nor the source names."""
    alike = [each for each in run.series if each.mention.metric == metric]
    if series.is_curve:
        is_of_training = series.beside_loss and not (
            metric.cutoff or metric.name in ("hit", "ndcg")
        )
        is_evaluation = series.mention.context.has("evaluation")
        return not run.has_validation and (is_evaluation or not is_of_training)
    repeats = {
        each.mention.split
        for each in alike
        if any(point.is_same(series.points[-1]) for point in each.points)
    }
    return TEST in repeats or not repeats & {TRAIN, VALIDATION}


def _by_repetition(run: Run, whole: _Candidate) -> Iterator[_Candidate]:
    """Lines of one form are epochs, runs, or the cases that a number on them tells apart."""
    points = whole.series.points
    if whole.is_curve and not any(point.keys for point in points):
        yield whole
        return
    slots = [slot for slot, _ in points[-1].keys]
    varying = [slot for slot in slots if len({dict(each.keys).get(slot) for each in points}) > 1]
    runs = len({point.run for point in points})
    counts = run.code.setting("run_options")
    is_of_runs = runs == len(points) or str(len(points)) in counts
    if whole.is_curve:
        yield whole
    elif len(points) == 1 or (is_of_runs and not (varying and runs == 1)):
        yield replace(whole, is_mean=len(points) > 1 and not whole.is_overall)
    elif varying and len(points) <= 100:
        groups = defaultdict(list)
        for point in points:
            groups[dict(point.keys).get(varying[-1], "")].append(point)
        for key, group in groups.items():
            series = replace(whole.series, points=group)
            yield replace(
                whole, series=series, keys={varying[-1]: key}, is_mean=len(group) == runs > 1
            )
    else:
        yield whole
        # Several summaries are of several experiments, unless they sum up ever more runs.
        is_so_far = _NO_SPREAD.search(run.record.lines[points[0].index].text)
        is_last = whole.is_overall and (is_so_far or not whole.series.mention.has_spread)
        if not is_last and not whole.series.is_best and len(points) <= 100:
            yield replace(whole, is_mean=True)


def _best(found: list[_Candidate], claim: Claim) -> list[_Candidate]:
    conditions = " ; ".join(claim.conditions.values())
    unitless = set(re.findall(r"(?<![\w.])\d+(?![\d.]| ?[A-Za-z%])", conditions))
    # With a horizon that no line names, the mean over horizons may or may not be what is wanted.
    is_open = bool(re.search(r"\d", conditions)) and any(each.keys for each in found)
    tested = [each for each in found if each.split]
    is_standardised = is_a("standardised", claim.dataset)
    ranks: list[Callable[[_Candidate], int]] = [
        lambda each: each.subject >= 0,
        lambda each: each.fit,
        lambda each: not (is_standardised and _is_unscaled(each)),
        lambda each: bool(unitless & set(each.keys.values())),
        lambda each: not each.is_curve and _is_backed(each, tested),
        lambda each: bool(each.split) or _is_backed(each, tested) or not each.is_curve,
        lambda each: not each.is_peak,
        lambda each: each.is_curve and each.chosen_by == VALIDATION,
        lambda each: each.is_curve and each.series.mention.context.has("evaluation"),
        lambda each: each.subject,
        lambda each: each.is_overall and not (is_open or each.is_curve),
        lambda each: bool(each.series.mention.metric or each.series.mention.split),
    ]
    for rank in ranks:
        most = max(map(rank, found), default=0)
        found = [each for each in found if rank(each) == most]
    # A value that is said to be of the test set beats one of the same stage that is not.
    labelled = {each.is_curve for each in found if each.split}
    return [each for each in found if each.split or each.is_curve not in labelled]


def _is_unscaled(candidate: _Candidate) -> bool:
    return any(is_a("unscaled", word) for word in candidate.series.mention.wording)


def _is_backed(candidate: _Candidate, tested: list[_Candidate]) -> bool:
    """Whether it is of the test set, repeats or sums up such values, or has no such rival."""
    last = candidate.series.points[-1]
    values = [point for each in tested for point in each.series.points]
    if candidate.split or not values or any(point.is_same(last) for point in values):
        return True
    means = [sum(p.value for p in each.series.points) / len(each.series.points) for each in tested]
    is_mean = any(last.is_same(replace(last, printed=f"{mean:.3f}")) for mean in means)
    return candidate.is_overall and (is_mean or all(each.is_curve for each in tested))


def _reading(run: Run, found: _Candidate) -> tuple[Reading, float] | None:
    """With the precision of its value."""
    series, lines = found.series, run.record.lines
    percent = run.is_percent(series, found.metric)
    pattern = patterns.write(
        lines,
        series.points,
        percent=percent,
        mean=found.is_mean,
        keep=list(found.keys),
        above=found.above,
    )
    is_complement = (found.metric.name == "error") != (run.metric.name == "error")
    pattern = pattern and "1 - " * is_complement + pattern
    if not pattern or not (value := patterns.read(pattern, lines)):
        return None
    what = f"{found.split} value" if found.split else "value"
    if found.is_mean:
        how = f"the mean of the {len(series.points)} {what}s that it gives"
    elif found.is_peak:
        how = f"the best {what}, which the code gives as its result"
    elif found.is_curve:
        how = f"the last {what} of those given during training"
    elif found.is_overall:
        how = f"the code's own mean of its {what}s"
    else:
        when = "given after training" if training.was_seen(run) else "that it gives"
        how = f"the {'last ' * (len(series.points) > 1)}{what} {when}"
    how += "".join(f", on the line for {key}" for key in found.keys.values())
    how += f", as 1 minus the {found.metric.name}" * is_complement
    how += "; the line names no split" * (not found.split)
    # After a crash, a pattern that matches other values too would read one of those.
    matching = {lines[index].text for index, _ in patterns.matched(pattern, lines)}
    is_summary = not found.is_curve and len(matching) == 1
    reading = Reading(pattern=pattern, value=value[0], at=value[1], how=how, is_summary=is_summary)
    return reading, series.points[-1].precision / (100 if percent else 1)
