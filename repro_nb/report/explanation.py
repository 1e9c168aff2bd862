"""Why this verdict, in words."""

from collections.abc import Sequence

from repro_nb.core import folds
from repro_nb.core.history import Attempt
from repro_nb.core.plan import GIVEN_SPREAD, SET_BY_USER
from repro_nb.core.report import Audit, Result
from repro_nb.judge import doubts, verdict
from repro_nb.judge.experiment import Experiment
from repro_nb.plan.selection import label
from repro_nb.report import official
from repro_nb.store import ledger, measurements

QUOTED = 2
"""Open points in an explanation."""

_JUDGEMENTS = {
    "reproduced": "That is within the tolerance of {tolerance}.",
    "inconclusive": "Our 95% interval (± {width}) leaves it open whether that is within the"
    " tolerance of {tolerance}.",
    "better_than_paper": "That is better, by more than the tolerance of {tolerance}.",
    "not_reproduced": "That is worse, by more than the tolerance of {tolerance}.",
}


def explain(now: Experiment, result: Result, calibrated: Sequence[Experiment] = ()) -> str:
    """`calibrated` are the study's experiments whose protocol a baseline has checked."""
    sentences = [_outcome(now, result)]
    if result.mean is not None:
        sentences += _unlike(now, calibrated)
    stuck = now.is_open or now.verdict in ("failed", "unfinished")
    if stuck and now.folder.manifest.author_problem:
        sentences.append(f"The model got no further: {now.folder.manifest.author_problem}")
    if repair := ledger.waiting(now.folder):
        sentences.append(
            f"A repair for {repair.diagnosis} waits for your approval ({repair.action});"
            " `repro repair` applies it."
        )
    return " ".join(sentences)


def _outcome(now: Experiment, result: Result) -> str:
    claim, folder = now.plan.target.claim, now.folder
    if now.plan.official and result.mean is None:
        return official.without_a_mean(now, result)
    name, found = claim.dataset or "this table's dataset", now.plan.dataset.found
    no_files = f"We lack the files of {name}. {found.why_not}{found.offers}" if found else ""
    if now.named_repository:
        return (
            "We have no code of our own for this claim, so a run will use the authors' code in"
            f" {now.named_repository}. {no_files if now.plan.dataset.missing else ''}"
        ).rstrip()
    if now.plan.dataset.missing:
        neither = f"We have neither the files of {name}, nor code that reads and scores them."
        return no_files or neither
    if now.is_open:
        lacking = f"No unit implements {claim.method}."
        if now.open_slots != ["model"]:
            lacking = f"These units are still to be written: {', '.join(now.open_slots)}."
        fault = f" {_failure(last, None)}" if (last := failed_attempt(now)) else ""
        return (
            f"{lacking}{fault} Write in the notebook's open cell and run the folder again, or have"
            " it written: by a model with --model, or by a coding agent with `repro units`."
        )
    if result.mean is None:
        if len(folder.looks) >= verdict.MOST_LOOKS and not measurements.stopped_look(now):
            return (
                f"All {verdict.MOST_LOOKS} looks at the test set are spent, and the last one was"
                " not a finished run of the notebook as it is now. `repro undo` reverts a change."
            )
        if now.verdict in ("failed", "unfinished"):
            return _failure(next(reversed(folder.attempts), None), now.stop_reason)
        if last := failed_attempt(now):
            return _failure(last, None)
        if folder.looks:
            what = (
                "notebook, or a file that it reads," if now.notebook.changed_files else "notebook"
            )
            return f"The {what} has changed since the last look at the test set. Run it again."
        return "`repro run` on this folder takes the notebook to a verdict."
    target, number = now.plan.target, claim.printed or claim.value
    theirs, whose = f"the paper reports {number}", "The paper's value"
    if target.as_read is not None:
        theirs, whose = f"the claim is {number} ({target.source})", "That value"
    who = "Their code gives" if now.plan.official else "We get"
    mean = f"{result.mean:.4g} ± {result.std:.2g} (s.d.)"
    ours = f"{who} {mean} over {result.averaged_over}; {theirs}."
    ours = f"{ours} {folds.partial_round(result.seeds, result.folds)}".rstrip()
    if now.measured not in _JUDGEMENTS:
        return f"{ours} The two cannot be compared. {' '.join(now.obstacles)}".strip()
    by_hand = " (set by hand)" * (target.tolerance_basis in (SET_BY_USER, GIVEN_SPREAD))
    judgement = _JUDGEMENTS[now.measured].format(
        tolerance=f"{result.tolerance:.3g}{by_hand}", width=f"{result.half_width:.2g}"
    )
    single = "" if now.look_like_the_papers_run else _range_of_runs(result, whose)
    if now.measured == "better_than_paper":
        single += f" {_checked(now.checks)}"
    changed = [
        f"{name} is {decision.value}, not {stated.value}"
        for name, decision in now.decisions.items()
        if (stated := now.plan.stated(name)) and stated.value != decision.value
    ]
    departure = f" The run departs from the paper: {'; '.join(changed)}." if changed else ""
    theirs = f" {official.beside_a_mean(now, result)}".rstrip() if now.plan.official else ""
    return f"{ours} {judgement}{single}{departure}{theirs}{_withheld(now)}"


def _checked(checks: Sequence[Audit]) -> str:
    failed = [check.name for check in checks if not check.passed]
    if not failed:
        return f"The leak and protocol checks {'passed' if checks else 'have not run'}."
    leaks = ", ".join(name for name in failed if name != "protocol")
    found = f"These checks failed: {leaks}." if leaks else "The leak checks passed."
    return found + " The protocol is not confirmed." * ("protocol" in failed)


def _unlike(now: Experiment, calibrated: Sequence[Experiment]) -> list[str]:
    """Where a baseline settled the protocol of other cells on the same data otherwise."""
    found: dict[str, str] = {}
    for other in calibrated:
        settled = {n: d.value for n, d in other.decisions.items() if d.evidence.confirmed_by}
        itself = any(b.claim.is_same_cell(now.plan.target.claim) for b in other.plan.baselines)
        why = " That is this cell's own number, so it may not choose for this cell." * itself
        for name, value in other.folder.shared_with(now.folder, settled).items():
            if name in now.decisions and now.decisions[name].value != value:
                found[name] = (
                    f"This cell runs with {name} = {now.decisions[name].value}, but others of the"
                    f" table with {name} = {value}, which"
                    f" {other.decisions[name].evidence.confirmed_by} confirms.{why}"
                )
    return list(found.values())


def _range_of_runs(result: Result, whose: str) -> str:
    if len(runs := result.single_runs) < 2:
        return ""
    one, many = ("round", "whole rounds") if result.folds > 1 else ("seed", "single runs")
    low, high = f"{min(runs):.4g}", f"{max(runs):.4g}"
    if low == high:
        return f" Every {one} gives that number."
    inside = "inside" if result.reported_within_runs else "outside"
    return f" {whose} is {inside} the range of our {many}, {low} to {high}."


def _one_run(now: Experiment, look: Attempt) -> str:
    """It names one range for the paper's value, and the value is in it."""
    runs = now.test_values(look)
    when = "" if look is now.look else " at an earlier look at the test set"
    ours = f"ours{when} gave {min(runs):.4g} to {max(runs):.4g}"
    if not min(runs) <= now.plan.target.claim.value <= max(runs):
        low, high = verdict.reach(runs)
        ours += f", so another could give {low:.4g} to {high:.4g} (95% prediction interval)"
    return (
        f" But the paper reports a single run, and runs vary: {ours}. Its number is in that range,"
        " so the difference may be chance, and is no verdict."
    )


def _withheld(now: Experiment) -> str:
    if look := now.look_like_the_papers_run:
        return _one_run(now, look)
    if not (points := now.withheld_by):
        return _rests_on(now) + _to_check(now)
    if beyond_review := [each for each in points if each not in now.open_points]:
        return f" That is no verdict on the paper. {' '.join(map(str, beyond_review))}"
    more = f" {len(points) - QUOTED} more points are open." * (len(points) > QUOTED)
    return (
        " But nothing shows yet that we ran the paper's experiment, so that is no verdict."
        f" {' '.join(map(str, points[:QUOTED]))}{more} `repro review` on this folder settles"
        " such points, with no new run."
    )


def _rests_on(now: Experiment) -> str:
    """That the paper's number is off may be said only because a review dismissed the doubts."""
    count = sum(bool(each.settled) for each in now.reviewed_points)
    if now.measured not in verdict.BLAME or not count:
        return ""
    return f" A review judged {count} point{'s' * (count > 1)} on the set-up harmless."


def _to_check(now: Experiment) -> str:
    """A misread label, or an open point, lets a number match or miss by coincidence."""
    target, count = now.plan.target, len(now.open_points)
    cell = label(target.claim, target.metric)
    read = f" Check in {target.source} that the number is that of {cell}."
    misreadings = doubts.misreadings(now.plan)
    checked = misreadings and not doubts.unsettled(now.plan, misreadings)
    points = f" `repro review` lists {count} open point{'s' * (count > 1)} on the set-up."
    to_read = target.claim.table and target.as_read is None and not checked
    return read * bool(to_read) + points * bool(count)


def failed_attempt(now: Experiment) -> Attempt | None:
    """The last attempt, if it ran the notebook as it is and met a fault."""
    last = (each for each in now.folder.attempts[-1:] if each.fingerprint == now.fingerprint)
    return next((each for each in last if any(f.blocking for f in each.findings)), None)


def _failure(last: Attempt | None, stop_reason: str | None) -> str:
    if last and any(each.name == "too_long" for each in last.findings):
        return f"{last.findings[0].evidence} To run it whole, raise --max-minutes."
    if last is None or stop_reason in ("budget", "interrupted"):
        cause = (
            "reached its limit of time or attempts" if stop_reason == "budget" else "was stopped"
        )
        return f"The run {cause} before a verdict. `repro run` on this folder resumes it."
    finding = next((each for each in last.findings if each.blocking), None)
    if finding is None:
        return "The notebook did not finish."
    where = f" in the cell `{finding.cell_id}`" if finding.cell_id else ""
    return f"Attempt {last.number} ended with {finding.name}{where}: {finding.evidence}"
