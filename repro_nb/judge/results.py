"""Our result for each cell of a folder's table."""

import statistics
from collections.abc import Callable, Iterator, Sequence

from repro_nb.core.plan import Target
from repro_nb.core.report import Result
from repro_nb.core.study import HEADLINE, Conclusion
from repro_nb.judge import comparability, conclusions, verdict
from repro_nb.judge.experiment import Experiment
from repro_nb.plan.selection import label
from repro_nb.store.folder import Folder


def of(
    headline: Experiment, others: Sequence[Folder], explain: Callable[[Experiment, Result], str]
) -> tuple[list[Result], list[Conclusion]]:
    claims = headline.folder.manifest.paper.claims
    positions = {each.place: n for n, each in enumerate(claims)}
    results = []
    rows: dict[tuple[object, ...], conclusions.Row] = {}
    for target, now in _cells(headline, others):
        results.append(result := _result(target, now))
        result.position = positions.get(target.claim.place, 0)
        result.explanation = explain(now, result) if now and now.folder.attempts else ""
        row, kept = _row(target, now), rows.get(target.claim.place)
        if row.runs or kept is None or (row.unfit and not kept.runs):
            # Of two with runs, the authors' code counts.
            rows[target.claim.place] = kept if kept and kept.runs and result.code == "own" else row
    columns = {conclusions.column_of(row.claim) for row in rows.values()}
    printed = (c for c in claims if conclusions.column_of(c) in columns and c.place not in rows)
    return results, conclusions.conclude([*rows.values(), *map(conclusions.Row, printed)])


def _cells(
    headline: Experiment, others: Sequence[Folder]
) -> list[tuple[Target, Experiment | None]]:
    """Where we lack code and the authors' is there, it takes the place of ours."""
    found = list(_all_cells(headline, others))
    theirs = {t.claim.place: (t, now) for t, now in found if now and now.plan.official}
    lacking = {
        t.claim.place for t, now in found if not now or now.leader is not now
    } & theirs.keys()
    return [
        theirs[target.claim.place] if target.claim.place in lacking else (target, now)
        for target, now in found
        if not (now and now.plan.official and target.claim.place in lacking)
    ]


def _all_cells(
    headline: Experiment, others: Sequence[Folder]
) -> Iterator[tuple[Target, Experiment | None]]:
    folder = headline.folder
    yield headline.plan.target, headline
    experiments = {each.path.name: Experiment(each) for each in others}
    for cell in folder.manifest.cells:
        now = headline if cell.experiment == HEADLINE else experiments.get(cell.experiment or "")
        if now and now.plan.target.claim.place != cell.target.claim.place:
            now = now.of_another_metric(cell)
        yield (now.plan.target if now else cell.target), now
    listed = {cell.experiment for cell in folder.manifest.cells}
    yield from ((now.plan.target, now) for name, now in experiments.items() if name not in listed)


def _result(target: Target, now: Experiment | None) -> Result:
    claim = target.claim
    result = Result(
        **claim.model_dump(include={"method", "dataset", "conditions", "table", "printed"}),
        label=label(claim, target.metric),
        metric=claim.metric or target.metric,
        reported=claim.value,
        factor=target.factor,
        tolerance=target.tolerance,
        obstacles=now.obstacles if now else [],
        points=now.reviewed_points if now else [],
        verdict=now.verdict if now else "needs_implementation",
        folder=str(now.folder.path) if now else None,
    )
    result.folds = now.folds if now else 1
    if now and now.plan.setup and not now.folder.manifest.blind:
        result.meaning_of_mark = now.plan.setup.meaning_of_mark
    if now and now.plan.official:
        result.code, result.flaws = "authors", now.flaws
        observed = now.observation.observed if now.observation and not now.refuted else None
        if observed and (reading := observed.readings.get(target.metric)):
            result.authors_seed = reading.value * target.scale
    if now and now.look and not now.refuted:
        values = result.values = now.test_values(now.look)
        result.mean, result.std = statistics.fmean(values), statistics.stdev(values)
        result.seeds, result.half_width = len(values), verdict.interval(values, target, now.folds)
        result.gap_percent = verdict.gap_percent(claim.value, result.mean)
        if result.folds > 1:
            result.rounds = verdict.whole_rounds(values, result.folds)
        if runs := result.single_runs:
            result.reported_within_runs = min(runs) <= claim.value <= max(runs)
    return result


def _row(target: Target, now: Experiment | None) -> conclusions.Row:
    """Runs of another experiment than the paper's say nothing of its conclusions."""
    row = conclusions.Row(target.claim, 1 if target.higher_is_better else -1)
    if now is None or now.look is None or now.measured is None:
        return row
    if now.measured == "not_comparable":
        row.unfit = "is not comparable with the paper's"
    elif now.flaws:
        row.unfit = "has a flaw"
    elif now.look.observed and "not_trained" in now.look.observed.unchecked.get(target.metric, {}):
        row.unfit = "was not seen to train"
    else:
        row.runs = dict(zip(now.look.seeds, now.test_values(now.look), strict=True))
        row.conditions = _conditions(target, now)
        split = row.conditions.values.get("split", "public")
        row.seed_draws_data = now.folds > 1 or split != "public"
        row.like_the_paper = not now.withheld_by
    return row


def _conditions(target: Target, now: Experiment) -> comparability.Conditions:
    plan = now.plan
    if plan.official:
        return comparability.Conditions(scorer="authors")
    values = {
        name: each.value
        for name, each in now.decisions.items()
        if each.kind == "protocol" and not plan.names_the_method(name)
    }
    defaults = {name: plan.parameters[name].default for name in values}
    return comparability.Conditions(
        values, defaults, "written" if plan.task.general else "template", target.scale
    )
