"""The report's words on a run of the authors' code."""

import statistics
from collections.abc import Iterator

from repro_nb.core.official import Change, OfficialRun, reading_name
from repro_nb.core.paper import Value
from repro_nb.core.report import DecisionRow, Result
from repro_nb.graph.remedies import remedies
from repro_nb.judge import official
from repro_nb.judge.experiment import Experiment
from repro_nb.judge.verdict import MOST_LOOKS
from repro_nb.notebook import patches
from repro_nb.store import ledger

_STAGES = {
    "build": "building its environment",
    "observe": "its first run",
    "look": "the runs over seeds",
    "ablate": "the ablation",
}


def without_a_mean(now: Experiment, result: Result) -> str:
    """The stage that was reached, and what stopped it there."""
    assert now.plan.official is not None
    commands, last = now.plan.official.commands, next(reversed(now.folder.attempts), None)
    if not now.values["command"]:
        if not commands:
            return f"No command in {now.plan.official.checkout.address} fits this claim."
        listed = "; ".join(f"`{each.text}` ({each.origin})" for each in commands)
        if len(commands) == 1:
            return f"The nearest command is {listed}. {' '.join(commands[0].doubts)}"
        return f"{len(commands)} commands fit this claim, and a result may not choose: {listed}."
    if now.refuted:
        return f"The run cannot be compared with the claim. {' '.join(now.obstacles)}"
    own = own_seed(result)
    if _is_spent(now):
        return f"{own} All {MOST_LOOKS} runs over seeds are spent, and the notebook has changed."
    if now.unit_mismatch:
        return f"{own} {now.unit_mismatch}"
    if last is None and ledger.waiting(now.folder):
        return "Their code has not run yet."
    if last is None or (now.verdict is None and last.sound):
        return f"{own} `repro run` on this folder takes their code to a verdict.".strip()
    stage = _STAGES[last.steps[-1]]
    finding = next((each for each in last.findings if each.blocking), None)
    if finding and finding.name not in ("timeout", "interrupted"):
        return f"{own} Their code got as far as {stage}. {finding.evidence}".strip()
    is_spent = now.stop_reason == "budget" or (finding and finding.name == "timeout")
    cause = "ran out of time or attempts" if is_spent else "was stopped"
    line = (last.event("progress") or {}).get("line")
    said = f" Its last line was “{line}”." if line and finding else ""
    return f"{own} The run {cause} {'after' if last.sound else 'in'} {stage}.{said}".strip()


def _is_spent(now: Experiment) -> bool:
    looks = now.folder.looks
    return (
        not now.look and len(looks) >= MOST_LOOKS and (looks[-1].sound or len(looks) > MOST_LOOKS)
    )


def own_seed(result: Result) -> str:
    value = result.authors_seed
    return "" if value is None else f"With their own seeds left alone, one run gives {value:.4g}."


def beside_a_mean(now: Experiment, result: Result) -> str:
    sentences = [own_seed(result)]
    if result.std == 0:
        sentences.append("No seed changed the result as it is printed.")
    for flaw in result.flaws:
        corrected = "" if flaw.corrected is None else f" Without that it is {flaw.corrected:.4g}."
        sentences.append(f"A flaw in their evaluation: {flaw.evidence}{corrected}")
    return " ".join(filter(None, sentences))


def next_step(now: Experiment) -> str:
    """Empty where it is as for our own code."""
    where, last = now.folder.path, next(reversed(now.folder.attempts), None)
    finding = next((f for f in last.findings if f.blocking), None) if last else None
    if repair := ledger.waiting(now.folder):
        return (
            f"Ask the user to approve “{repair.action}”: `repro repair {where}`, then `repro run`."
        )
    if now.values["command"] and (step := _for_the_claims_dataset(now)):
        return step
    if not now.values["command"] or (now.calibration and now.calibration.status == "mismatch"):
        return f'Give the command for this claim: `repro run {where} --command "…"`.'
    if _is_spent(now):
        return (
            "`repro undo` returns to the last notebook that ran. Or load the paper anew with --dir."
        )
    if now.refuted:
        return "Their code gives no number to compare. `repro export` writes the report."
    if now.unit_mismatch:
        return (
            f"Settle the unit as the verdict says, then `repro run {where}`. If the units do agree,"
            f" `repro run {where} --seeds 5` goes on."
        )
    if now.look and official.other_unit(now, statistics.fmean(now.test_values(now.look))):
        return "Settle the unit as the verdict says."
    if last is None or now.look or (finding is None and not now.stop_reason):
        return "" if now.look else "`repro run` builds its environment, and runs the command."
    if finding is None or finding.name in ("timeout", "interrupted"):
        return (
            "`repro run` goes on, and keeps the seeds that ended. A longer run needs --max-minutes."
        )
    ways = {
        "missing_data": f"Give the dataset's files: `repro run {where} --data PATH`.",
        "download": f"Download it, and give it: `repro run {where} --data PATH`.",
        "too_large": "Run it on a machine with those GPUs, or give a smaller --command.",
        "wrong_command": f'Give the command: `repro run {where} --command "…"`.',
        "several_lines": f"Choose the line: `repro run {where} --set"
        f" {reading_name(now.plan.target.metric)}=…`.",
        "missing_metric": f"Read its output with `repro findings {where}`, and name the line with"
        f" `--set {reading_name(now.plan.target.metric)}=…`.",
    }
    return ways.get(finding.name, f"Read `repro findings {where}`, and `repro propose` a repair.")


def _for_the_claims_dataset(now: Experiment) -> str:
    """Where the program turned to another dataset, no file of the claim's will help."""
    last = next(reversed(now.folder.attempts), None)
    lacks_data = last and any(each.name in ("missing_data", "download") for each in last.findings)
    attempt = last if now.stop_reason and lacks_data else now.observation
    said = attempt.observed.confirmation if attempt and attempt.observed else None
    if said is None or not said.other_dataset:
        return ""
    patch = (
        f"the lines that choose the dataset: in {now.folder.notebook_path}, add"
        ' `{"file": "…", "old": "…", "new": "…", "rating": "environment", "why": "…"}` to the'
        " `PATCHES` cell, and `repro run` this folder again."
    )
    if said.ignores_command:
        return f"The program ignores the command's dataset. {said.other_dataset} Patch {patch}"
    return (
        f"The program runs another dataset. {said.other_dataset} Give the command for this claim:"
        f' `repro run {now.folder.path} --command "…"`. If no option chooses it, patch {patch}'
    )


def observed_rows(now: Experiment) -> Iterator[DecisionRow]:
    """What the paper states and the run bears out, and what only the run tells."""
    seen = now.observation
    if seen is None or seen.observed is None or now.plan.official is None:
        return
    stated = now.plan.official.stated
    against = {each.name for each, _, _ in official.contradictions(now.plan, seen.observed)}
    for each in sorted(seen.observed.settings, key=lambda e: (e.name not in against, not e.known)):
        value, place = stated.get(each.name, ("", ""))
        agrees = each.name in stated and each.name not in against
        alike = [] if each.name in stated else _symbols_for(each.value, now.plan.official.symbols)
        seen_at = f"{each.at}; the paper has {' and '.join(alike)}" if alike else each.at
        yield DecisionRow(
            name=each.name,
            value=each.value,
            kind="training",
            source="stated" if agrees else "observed",
            evidence=f"{place}; also observed at {each.at}" if agrees else seen_at,
            alternatives=[f"{value}, from {place}"] * (each.name in against),
            may_be_stated=bool(alike),
        )


def _symbols_for(value: Value, symbols: dict[str, float]) -> list[str]:
    same = [words for words, number in symbols.items() if number == value]
    return [] if isinstance(value, bool) else same[:3]


def deviations(now: Experiment) -> list[str]:
    assert now.plan.official is not None
    observed = now.observation.observed if now.observation else None
    found = [
        f"Their code has {each.name} = {each.value} ({each.at}), and the paper says {value}."
        for each, value, _ in (official.contradictions(now.plan, observed) if observed else [])
    ]
    command = now.decisions["command"]
    if command.value and not now.plan.official.offered(command.value):
        found.append(f"The command is not one that the repository gives ({command.evidence}).")
    files = now.plan.dataset.files
    if observed and files and not (observed.given or now.values["data_at"]):
        found.append(f"The run read none of our files of {now.plan.dataset.name}.")
    for attempt in (each for each in now.folder.looks if each.findings and each is not now.look):
        found.append(f"Attempt {attempt.number} failed: {attempt.findings[0].evidence}")
    if now.values["exit_code"]:
        found.append(f"It exits with status {now.values['exit_code']} after giving its result.")
    return found


def summary(now: Experiment, ours: Experiment | None = None) -> OfficialRun:
    """`ours` is our own implementation of the same claim."""
    assert now.plan.official is not None
    checkout, used = now.plan.official.checkout, str(now.values["shims"]).split()
    shims = [each for each in remedies(now.folder.graph()) if each.shim in used] if used else []
    changes = [Change(what=f"{e.action} (shim {e.shim})", rating=e.rating) for e in shims]
    changes += [
        Change(what=each.why or each.file, rating=each.rating, diff=patches.diff(each))
        for each in patches.of(now.notebook)
    ]
    observed = now.observation.observed if now.observation else None
    differences = [
        f"{each.name}: {each.value} in their code ({each.at}), and {ours.values[each.name]} in ours"
        for each in (observed.settings if observed else [])
        if ours and each.known and ours.values.get(each.name, each.value) != each.value
    ]
    return OfficialRun(
        **checkout.model_dump(include={"commit", "date", "why"}),
        folder=str(now.folder.path),
        repository=checkout.address,
        command=str(now.values["command"]),
        python=str(now.values["python"]),
        lock=str(now.values["lock"]).split(),
        changes=changes,
        differences=differences,
    )
