"""The report of a reproduction."""

import statistics
from functools import partial

from repro_nb.core.report import DecisionRow, Effect, FindingRow, RepairRow, Report
from repro_nb.graph.rules import judge
from repro_nb.judge import faithfulness, results
from repro_nb.judge.experiment import Experiment
from repro_nb.notebook import patching
from repro_nb.plan import column_roles
from repro_nb.report import audit, authorship, explanation, official, recheck, setup
from repro_nb.report.attempts import tried
from repro_nb.report.next_step import next_step
from repro_nb.store.folder import Folder


def report(folder: Folder, others: list[Folder] | None = None) -> Report:
    """`others` are its companions, if the caller has read them."""
    others = folder.companions() if others is None else others
    now = Experiment(folder)
    calibrated = [
        now if each is folder else Experiment(each)
        for each in (folder, *others)
        if any(found.by_baseline for found in each.manifest.calibrations.values())
    ]
    explain = partial(explanation.explain, calibrated=calibrated)
    (cells, conclusions), recovery = results.of(now, others, explain), folder.plan.recovery
    ours, theirs = now, now if now.plan.official else now.twin
    now = now.leader
    manifest, attempts = now.folder.manifest, now.folder.attempts
    shown = now.look or (attempts[-1] if attempts else None)
    bundle, explained = recheck.recheck(now), explain(now, cells[0])
    return Report(
        folder=str(folder.path),
        notebook=str(now.folder.notebook_path),
        title=manifest.paper.title or "Untitled paper",
        arxiv_id=manifest.paper.arxiv_id,
        origin=manifest.paper.origin,
        blind=manifest.blind,
        verdict=now.verdict,
        explanation=f"{bundle.summary} {explained}" if bundle else explained,
        next_step=next_step(now, cells),
        stop_reason=now.stop_reason,
        attempts=len(attempts),
        test_looks=len(now.folder.looks),
        seconds=round(sum(each.execution.seconds for each in attempts), 1),
        kernel=shown.execution.kernel.kind if shown else None,
        image_id=shown.execution.kernel.image_id if shown else None,
        hardware=(shown.event("environment") or {}).get("hardware") if shown else None,
        results=cells,
        conclusions=conclusions,
        columns={}
        if now.plan.official
        else column_roles.current(now.plan.dataset.columns, now.values),
        decisions=[*official.observed_rows(now), *_decisions(now)],
        official=official.summary(theirs, None if ours.is_open else ours) if theirs else None,
        calibration=now.calibration,
        audit=audit.summary(now),
        text_read=bool(now.plan.setup or now.plan.text or manifest.paper.settings),
        neighbours=folder.plan.neighbours,
        recovery=recovery.model_copy(update={"rules": judge(recovery.rules, ours.decisions)}),
        tried=tried(now),
        findings=[
            FindingRow(attempt=attempt.number, **finding.model_dump())
            for attempt in attempts
            for finding in attempt.findings
        ],
        repairs=[
            RepairRow(**r.model_dump(), diff=patching.diff(r.patch)) for r in manifest.repairs
        ],
        deviations=setup.deviations(now) + authorship.deviations(now),
        checks=now.checks,
        ablation=_ablation(now),
        curves=_curves(now),
        notes=setup.notes(now) + authorship.notes(now),
        estimate=next((each.estimate for each in reversed(attempts) if each.estimate), None),
        bundle=bundle,
        open_points=now.open_points,
        open_units=list(ours.open_slots),
        authors=authorship.authors(now),
        awaiting_approval=list(now.unapproved.values()),
        usage=authorship.usage(now),
        author_steps=authorship.steps(now),
        faithfulness=faithfulness.traced(ours),
    )


def _decisions(now: Experiment) -> list[DecisionRow]:
    """Of a run of the authors' code, the lock and what is empty are left to the parameters cell."""
    idle = {n for n, e in now.decisions.items() if n == "lock" or e.source == "default"}
    idle -= {each.name for each in now.plan.corrections}
    return [_decision(now, n) for n in now.decisions if not (now.plan.official and n in idle)]


def _decision(now: Experiment, name: str) -> DecisionRow:
    decision = now.decisions[name]
    losers: dict[object, str] = {}
    for each in now.plan.offers[name]:
        if each.value != decision.value and each.source != "default":
            losers.setdefault(each.value, f"{each.value}, from {each.evidence.origin}")
    quote = now.plan.quotes.get(name, "") if decision.source == "stated" else ""
    more = {"quote": quote, "alternatives": list(losers.values())}
    return DecisionRow.model_validate(decision.in_words() | more)


def _ablation(now: Experiment) -> list[Effect]:
    attempt = now.latest("ablate")
    if attempt is None or now.look is None:
        return []
    by_seed = dict(zip(now.look.seeds, now.test_values(now.look), strict=True))
    ours = statistics.fmean([by_seed[s] for s in attempt.seeds if s in by_seed] or by_seed.values())
    effects = []
    for event in (e for e in attempt.execution.events if e.get("kind") == "ablation"):
        name, values = event["name"], event["values"]
        mean = None if None in values else statistics.fmean(values) * now.plan.target.scale
        if now.look.observed:
            value = next((e.value for e in now.look.observed.settings if e.name == name), "")
            other = event["instead"]
        else:
            value, other = now.values[name], now.plan.parameters[name].default
        effects.append(
            Effect(
                name=name,
                value=value,
                default=other,
                mean=mean,
                change=None if mean is None else mean - ours,
            )
        )
    return effects


def _curves(now: Experiment) -> dict[str, list[float | None]]:
    scale = 1 if now.plan.official else now.plan.target.scale
    return {
        f"seed {run['seed']}": [row["validation"] * scale for row in run["history"]]
        for run in (now.look.runs if now.look else [])
    }
