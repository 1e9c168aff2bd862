"""Choosing the protocol by the paper's statistics and baselines, never by the claim under test."""

import itertools
import re
from dataclasses import dataclass

from repro_nb.core.evidence import Evidence
from repro_nb.core.execution import Event
from repro_nb.core.history import Calibration, DecisionEdit
from repro_nb.core.paper import Statistic, Value
from repro_nb.core.plan import Decision, Plan, last_digit
from repro_nb.core.protocol import SPLIT_NAMES
from repro_nb.core.split import ROWS, Split

INAPPLICABLE = "No candidate protocol can be applied:"

MOST_CANDIDATES = 256


@dataclass
class _Fit:
    protocol: dict[str, Value]
    wrong: list[str]
    counted: int = 0
    exact: int = 0
    close: int = 0
    departures: int = 0
    folds: int = 1


def candidates(plan: Plan, decisions: dict[str, Decision]) -> list[dict[str, Value]]:
    """Protocols in order of precedence. Only a baseline can outweigh what the paper states."""
    if "somatic" in plan.without:
        return [{}]
    fixed = ("user",) if plan.baselines else ("user", "stated")
    options = {
        name: list(
            dict.fromkeys(
                [decisions[name].value, *(d.value for d in plan.offers[name]), *p.options]
            )
        )
        for name, p in plan.parameters.items()
        if p.kind == "protocol" and p.options and decisions[name].source not in fixed
    }
    if rows := _convention(plan, decisions):
        options["split"] = list(
            dict.fromkeys([rows.value, *options.get("split", [decisions["split"].value])])
        )
    combinations = itertools.islice(itertools.product(*options.values()), MOST_CANDIDATES)
    return [dict(zip(options, each, strict=True)) for each in combinations]


def as_rows(plan: Plan, name: str) -> Value | None:
    """Another value that means the stated one: the fixed rows of related code, for a ratio."""
    rows = _convention(plan, plan.decisions) if name == "split" else None
    return rows.value if rows else None


def _convention(plan: Plan, decisions: dict[str, Decision]) -> Decision | None:
    """The rows by which related code realises a stated ratio, leaving later rows out."""

    def shares(value: Value) -> list[float]:
        return [round(each, 3) for each in Split.parse(value).shares]

    stated = plan.stated("split") if "split" in decisions else None
    if not stated or decisions["split"].source == "user":
        return None
    rows = (each for each in plan.offers["split"] if Split.parse(each.value).unit == ROWS)
    alike = (each for each in rows if shares(each.value) == shares(stated.value))
    return next((each for each in alike if each.value != stated.value), None)


def job(plan: Plan, decisions: dict[str, Decision]) -> dict[str, object]:
    """What the notebook is to measure. It holds none of the paper's numbers."""
    rows = [{"unit": unit, "conditions": dict(conditions)} for unit, conditions in _rows(plan)]
    return {"candidates": candidates(plan, decisions), "baselines": rows}


def conclude(
    plan: Plan, decisions: dict[str, Decision], event: Event, attempt: int
) -> tuple[Calibration, list[DecisionEdit]]:
    convention = _convention(plan, decisions)
    fits = [_fit(plan, each, convention) for each in event["candidates"] if "error" not in each]
    if not fits:
        summary = f"{INAPPLICABLE} {event['candidates'][0]['error']}."
        return Calibration(status="mismatch", summary=summary), []
    total = len(plan.baselines)
    # One misprint in a row of the paper does not outweigh the rest of it matching digit for digit.
    admitted = [f for f in fits if not f.wrong and (f.close == total or 4 * f.exact >= 3 * total)]
    if not admitted:
        nearest = min(fits, key=lambda fit: (len(fit.wrong), -fit.close))
        why = "; ".join(nearest.wrong) or (
            f"at best {nearest.close} of the {total} numbers in {_baseline_name(plan)} match"
        )
        summary = f"None of {len(fits)} candidate protocols fits the paper: {why}."
        return Calibration(status="mismatch", summary=summary), []
    best = min(admitted, key=lambda fit: (fit.departures, -fit.exact))
    tied = [f for f in admitted if (f.departures, f.exact) == (best.departures, best.exact)]
    settled = [
        name
        for name in best.protocol
        if len({f.protocol[name] for f in tied}) == 1 < len({f.protocol[name] for f in fits})
    ]
    witness = _baseline_name(plan) if total else "the paper's dataset figures"
    edits = [
        DecisionEdit(
            before=decisions[name],
            after=_settle(
                plan, decisions[name], value, witness if name in settled else "", attempt
            ),
        )
        for name, value in best.protocol.items()
        if name in settled or value != decisions[name].value
    ]
    calibration = _summarise(plan, best, len(fits), settled)
    calibration.folds = best.folds
    if convention and best.protocol.get("split") == convention.value and "split" not in settled:
        calibration.summary += (
            f" The stated split is taken as {convention.value}, the same ratio, by the convention"
            " of related code. Nothing in the paper confirms that."
        )
        calibration.unsettled.append("split")
    return calibration, edits


def _rows(plan: Plan) -> list[tuple[str, tuple[tuple[str, Value], ...]]]:
    return list(dict.fromkeys((b.unit.name, tuple(b.conditions.items())) for b in plan.baselines))


def _baseline_name(plan: Plan) -> str:
    claim = plan.baselines[0].claim
    return f"the paper's “{claim.method}” baseline ({claim.table or 'its table'})"


def _agrees(statistic: Statistic, ours: dict[str, float]) -> bool:
    """A paper may count all that the files hold, or only what the protocol uses of it."""
    name, theirs = statistic.name, statistic.value
    scale = 100 if name.endswith("rate") and (theirs > 1 or "%" in statistic.printed) else 1
    low, high = sorted(scale * ours.get(key, ours[name]) for key in (name, f"{name}_used"))
    slack = last_digit(statistic.printed.rstrip("%"), theirs)
    if re.search(r"\d\s*[kKMB]", statistic.printed):
        slack = 0.05 * theirs
    elif name.endswith("_size"):  # shares are rounded, and some nodes have no label
        slack = max(2, 0.01 * theirs)
    return low - slack < theirs < high + slack


def _fit(plan: Plan, measured: Event, convention: Decision | None) -> _Fit:
    fit, ours = _Fit(measured["protocol"], []), measured["statistics"]
    fit.folds = max(1, int(ours.get("folds", 1)))
    split = plan.stated("split") if "split" in plan.offers else None
    apart = split is not None and split.evidence.narrow
    for each in (each for each in plan.statistics if each.name in ours):
        if _agrees(each, ours):
            fit.counted += 1
        elif not (apart and each.name in SPLIT_NAMES):
            value = ours[each.name] * (100 if each.name.endswith("rate") and each.value > 1 else 1)
            fit.wrong.append(f"{each.name} is {value:g} here and {each.value:g} in the paper")
    for name in plan.parameters:
        if stated := plan.stated(name):
            meant = (stated.value, convention.value if convention else stated.value)
            fit.departures += fit.protocol.get(name, stated.value) not in meant
            if name in ours and ours[name] != stated.value:
                fit.wrong.append(f"{name} is {ours[name]:g} here and {stated.value} in the paper")
    scores = dict(zip(_rows(plan), measured["baselines"], strict=True))
    for baseline in plan.baselines:
        score = scores[baseline.unit.name, tuple(baseline.conditions.items())].get(baseline.metric)
        if score is not None:
            claim = baseline.claim
            difference = abs(score * baseline.scale - claim.value)
            digit = last_digit(claim.printed, claim.value)
            fit.exact += difference <= 0.501 * digit
            fit.close += difference <= max(digit, 0.005 * abs(claim.value))
    return fit


def _settle(plan: Plan, current: Decision, value: Value, witness: str, attempt: int) -> Decision:
    offered = (each for each in [current, *plan.offers[current.name]] if each.value == value)
    chosen = (e for e in offered if e.source != "default" or e.evidence.kind == "assumed")
    decision = next(chosen, None)
    if decision is None:
        decision = current.changed(value, "somatic", Evidence(kind="calibration", attempt=attempt))
    if witness:
        evidence = decision.evidence.model_copy(update={"confirmed_by": witness})
        decision = decision.model_copy(update={"evidence": evidence})
    return decision


def _summarise(plan: Plan, best: _Fit, tried: int, settled: list[str]) -> Calibration:
    sentences = []
    if plan.baselines:
        sentences.append(
            f"The protocol is confirmed by {_baseline_name(plan)}: {best.exact} of its"
            f" {len(plan.baselines)} numbers match to the last digit, the best of {tried} candidate"
            " protocols."
        )
    if best.counted:
        counted = f"{best.counted} statistic{'s' * (best.counted > 1)}"
        sentences.append(f"The data match {counted} that the paper gives.")
    if not sentences:
        return Calibration(status="uncalibrated", summary=_unchecked(plan, tried))
    if settled:
        sentences.append(f"That settles {', '.join(settled)}.")
    if unsettled := [n for n in best.protocol if n not in settled and not plan.stated(n)]:
        sentences.append(f"It does not settle {', '.join(unsettled)}.")
    summary = " ".join(sentences)
    return Calibration(
        status="calibrated", summary=summary, by_baseline=bool(plan.baselines), unsettled=unsettled
    )


def _unchecked(plan: Plan, tried: int) -> str:
    name = plan.target.claim.dataset or "this dataset"
    said = (
        f"Nothing checks the protocol: no statistic of {name} that we can count was read,"
        " and no other row of its table can serve as a baseline."
    )
    return said + f" So nothing chose among the {tried} candidate protocols." * (tried > 1)
