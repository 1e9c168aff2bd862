"""Faults in how the authors' code evaluates. Where the evidence leaves doubt, it is silent."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

from repro_nb.core.official import Flaw, FlawName, Record
from repro_nb.core.paper import Claim
from repro_nb.repos.results import faking, patterns, same_labels, scored, selection, weights
from repro_nb.repos.results.run import Code, Run
from repro_nb.repos.results.series import Point, Series
from repro_nb.repos.results.vocabulary import TEST, VALIDATION, claimed
from repro_nb.repos.sources import Sources


@dataclass
class _Result:
    """The number that was read from a run, among the run's curves."""

    run: Run
    series: Series
    point: Point
    higher: bool
    """Whether a higher printed value is better."""
    is_complement: bool
    percent: bool

    def curves(self, split: str) -> list[Series]:
        found = [each for each in self.run.series if each.is_curve and len(each.points) > 1]
        found = [each for each in found if not each.mention.label.has("unrelated", "best")]
        return [each for each in found if each.mention.metric and self.run.split(each) == split] + [
            each for each in found if not each.mention.metric and each.mention.split == split
        ]

    def is_alike(self, other: Series) -> bool:
        mine, theirs = self.series.mention, other.mention
        return self.run.metric_of(other) == self.run.metric_of(self.series) and (
            mine.item[0] == theirs.item[0]
        )

    @property
    def curve(self) -> Series | None:
        """The test metric at each epoch. Without any split, as in clustering, all is test data."""
        run, curves = self.run, self.curves(TEST)
        if run.metric.is_share and not (curves or run.has_validation or run.split(self.series)):
            curves = self.curves("")
        alike = [each for each in curves if self.is_alike(each) and not each.is_best]
        return self.series if self.series in alike else next(iter(alike), None)

    def plain(self, series: Series, point: Point) -> float:
        is_percent = self.run.is_percent(series, self.run.metric)
        return point.value / (100 if is_percent else 1)

    def fair(self, stage: int | None = None) -> Point | None:
        """The test value at the best validation epoch, or else at the last."""
        if not (curve := self.curve):
            return None
        stage = curve.points[-1].stage if stage is None else stage
        tests = [point for point in curve.points if point.stage == stage]
        guides = [each for each in self.curves(VALIDATION) if each.source == curve.source]
        losses = [e for e in guides if e.mention.metric and e.mention.metric.name == "loss"]
        for guide in [*filter(self.is_alike, guides), *losses]:
            epochs = {point.epoch: point for point in tests}
            scores = [each for each in guide.points if each.stage == stage and each.epoch in epochs]
            if len(scores) > 1 and len(epochs) == len(tests):
                best = max if self.higher and self.is_alike(guide) else min
                return epochs[best(scores, key=lambda each: each.value).epoch]
        return tests[-1]

    def corrected(self, over_runs: bool) -> float | None:
        if not (curve := self.curve):
            return None
        stages = sorted({point.stage for point in curve.points})[0 if over_runs else -1 :]
        value = fmean(self.plain(curve, point) for s in stages if (point := self.fair(s)))
        return 1 - value if self.is_complement else value

    def is_peak(self) -> bool:
        if not (curve := self.curve):
            return False
        best = (max if self.higher else min)(self.plain(curve, each) for each in curve.latest())
        return self.is_at(best)

    def is_at(self, value: float) -> bool:
        scale = 100 if self.percent else 1
        return abs(value * scale - self.point.value) <= self.point.precision


def audit(
    records: Sequence[Record],
    pattern: str,
    claim: Claim,
    higher_is_better: bool,
    sources: Sources,
    tree: Path | None = None,
) -> list[Flaw]:
    """`tree` is the untouched repository. Without it, copying from a shipped file goes unseen."""
    if not records:
        return []
    code = Code(records[0], sources)
    runs = [Run(record, claimed(claim), code) for record in records]
    results = [each for run in runs if (each := _result(run, pattern, higher_is_better))]
    flaws = []
    if results:
        first = results[0]
        if evidence := faking.not_computed([(each.run, each.point) for each in results], tree):
            return [Flaw(name="not_computed", evidence=evidence)]
        over_runs = "mean of " in pattern[:12] or first.series.mention.has_spread
        values = [each.corrected(over_runs) for each in results]
        known = [value for value in values if value is not None and abs(value) < float("inf")]
        corrected = round(fmean(known), 10) if len(known) == len(values) else None
        if evidence := _chosen_on_test(results):
            flaws.append(Flaw(name="chosen_on_test", evidence=evidence, corrected=corrected))
        elif evidence := _no_validation(first):
            corrected = corrected if first.curves(VALIDATION) else None
            flaws.append(Flaw(name="no_validation", evidence=evidence, corrected=corrected))
        if evidence := scored.on_training_data(first.run, first.point):
            flaws.append(Flaw(name="scored_on_training_data", evidence=evidence))
    if evidence := scored.trained_on(runs[0]):
        flaws.append(Flaw(name="trained_on_test", evidence=evidence))
    if evidence := scored.left_out(runs[0]):
        flaws.append(Flaw(name="test_examples_left_out", evidence=evidence))
    if alias := selection.keeps_no_copy(code.program, code.choices):
        evidence = (
            f"The best model is not copied at {code.program.at(alias)}, so the last epoch's"
            " weights are the ones that are tested."
        )
        flaws.append(Flaw(name="best_model_not_kept", evidence=evidence))
    if evidence := weights.not_trained(runs[0], tree):
        flaws.append(Flaw(name="not_trained", evidence=evidence))
    return flaws


def unchecked(
    record: Record, pattern: str, claim: Claim, sources: Sources, tree: Path | None = None
) -> dict[FlawName, str]:
    """The flaws that this program could have without the audit seeing them, and why."""
    run = Run(record, claimed(claim), Code(record, sources))
    result = _result(run, pattern, higher=True)
    found: dict[FlawName, str] = {}
    if not any(each.role == TEST for each in record.probe.loaders):
        why = "the run has no torch loader for a test set"
        found |= {"trained_on_test": why, "test_examples_left_out": why}
    if doubt := weights.in_doubt(run, tree):
        found["not_trained"] = doubt
    if result is None or not run.origin(result.point):
        why = "the statement that prints the number was not found"
        found |= {"chosen_on_test": why, "scored_on_training_data": why, "not_computed": why}
        if result is None:
            found["no_validation"] = why
    elif not run.split(result.series):
        why = "the code names no split for the number"
        found |= {"scored_on_training_data": why, "no_validation": why}
        if not run.metric.is_share:
            found["chosen_on_test"] = why
    return found


def _result(run: Run, pattern: str, higher: bool) -> _Result | None:
    last = patterns.matched(pattern, run.record.lines)[-1:]
    is_complement = pattern.strip().startswith("1 - ")
    for series in run.series:
        for point in series.points:
            if [(point.index, point.start)] == last:
                percent = "{%}" in pattern
                return _Result(run, series, point, higher != is_complement, is_complement, percent)
    return None


def _chosen_on_test(results: list[_Result]) -> str | None:
    first = results[0]
    run, at = first.run, first.run.at(first.point)
    if run.split(first.series) == VALIDATION:
        return None
    split, where = run.chosen_by(first.series, first.point)
    if split == TEST:
        return f"The number at {at} is of the epoch with the best test score, chosen at {where}."
    choices = run.code.choices
    if tie := selection.breaks_ties(run.program, choices):
        return f"The test score breaks ties between epochs, at {run.program.at(tie)}."
    if not split and (choice_at := _chosen_by_its_labels(first)):
        return (
            f"The number at {at} is the best of several scorings against the same labels, chosen"
            f" at {choice_at} with no validation set."
        )
    if split or any(each.split == VALIDATION for each in choices):
        return None
    for choice in choices:
        where = run.program.at(choice.node)
        restores = selection.is_restored_after(run.program, choice.node)
        if choice.stops:
            return f"The test score decides when training stops, at {where}."
        if choice.saves and restores and not first.series.is_curve and not _is_last(results):
            return f"The model that is scored was chosen by its test score, at {where}."
    # Validation may pick the best test epoch by chance, in a way that the source does not show.
    is_chance = run.has_validation and not (first.series.is_best and first.curves(VALIDATION))
    if not is_chance and all(each.is_peak() for each in results) and not _is_last(results):
        fair = [(each, each.curve, each.fair()) for each in results]
        if any(c and point and not each.is_at(each.plain(c, point)) for each, c, point in fair):
            return f"The number at {at} is the best of the test scores given during training."
    return None


def _chosen_by_its_labels(result: _Result) -> str | None:
    run = result.run
    if not run.metric.is_share:
        return None
    has_splits = run.has_validation or run.split(result.series) == TEST
    found = [
        same_labels.chosen_at(run.program, each, has_splits=has_splits)
        for each in run.origin(result.point)
    ]
    return run.program.at(found[0]) if found and found[0] and all(found) else None


def _is_last(results: list[_Result]) -> bool:
    """Whether each run's number is that of its last epoch."""
    return all(
        (curve := each.curve) and each.is_at(each.plain(curve, curve.points[-1]))
        for each in results
    )


def _no_validation(result: _Result) -> str | None:
    run, curves = result.run, result.curves(TEST)
    if not curves or run.metric.name == "return":
        return None
    curve = result.curve or curves[0]
    scored_at = f"The test set is scored during training, from {run.at(curve.points[0])}"
    if not run.has_validation:
        return f"{scored_at}, and there is no validation set."
    is_chosen = any(each.split == VALIDATION for each in run.code.choices) or result.series.is_best
    is_chosen |= any(each.is_best and each.mention.metric for each in run.series)
    if result.series in curves and not is_chosen:
        return f"{scored_at}, and the code chooses no epoch."
    return None
