"""What a run of the authors' code allows us to say."""

import statistics

from repro_nb.core.history import Attempt, Calibration
from repro_nb.core.official import Flaw, Observed, Tacit, reading_name
from repro_nb.core.paper import GUESSED_DATASETS, Value
from repro_nb.core.plan import Decision, Plan
from repro_nb.core.report import Verdict
from repro_nb.core.setup import Point, key
from repro_nb.judge import doubts, editions, repeated_doubts
from repro_nb.notebook import patches
from repro_nb.store import ledger
from repro_nb.store.state import State

OTHER_UNIT = (30, 300)
"""Where two numbers are this many times apart, one of them is probably a percentage."""


def is_chosen(decision: Decision) -> bool:
    """By the user or an author, so that no rule replaces it."""
    return bool(decision.value) and (
        decision.source == "user" or decision.evidence.kind == "author"
    )


def observation(now: State) -> Attempt | None:
    """The last run with their own seed, while it holds for the notebook as it is."""
    free = {
        name
        for name, each in now.decisions.items()
        if name.startswith("read_") and not is_chosen(each)
    }
    for attempt in reversed(now.folder.attempts):
        differing = {
            name for name, value in now.values.items() if attempt.values.get(name) != value
        }
        if attempt.steps != ["observe"] or not attempt.sound or differing - {"vary_seeds", *free}:
            continue
        read = attempt.observed.readings if attempt.observed else {}
        if any(each.is_given and reading_name(metric) in free for metric, each in read.items()):
            continue
        if now.notebook.fingerprint(attempt.values) == attempt.fingerprint:
            return attempt
    return None


def has_crashed(now: State) -> bool:
    """As against waiting for a command, a line, an approval, time or a larger machine."""
    findings = [each.name for attempt in now.folder.attempts[-1:] for each in attempt.findings]
    waits = {"timeout", "interrupted", "too_large", "out_of_disk", "out_of_memory", "download"}
    waits.add("several_lines")
    return bool(findings) and waits.isdisjoint(findings) and not ledger.waiting(now.folder)


def _unconfirmed(now: State, observed: Observed) -> list[str]:
    assert now.plan.official is not None
    command = now.plan.official.offered(now.values["command"])
    return [
        repeated_doubts.as_first_put(each, command.doubts if command else [], now.plan.settled)
        for each in observed.confirmation.unconfirmed
    ]


def calibration(now: State, observed: Observed) -> Calibration:
    said = observed.confirmation
    if said.contradicts and said.ignores_command:
        summary = f"The program ignores the command's dataset. {' '.join(said.contradicts)}"
        return Calibration(status="mismatch", summary=summary)
    if said.contradicts:
        summary = f"The command is not the claim's. {' '.join(said.contradicts)}"
        return Calibration(status="mismatch", summary=f"{summary} Give another with --command.")
    harmless = {name for name, each in now.plan.settled.items() if each.outcome == "harmless"}
    doubted = _unconfirmed(now, observed)
    told = [each + " A review found that harmless." * (key(each) in harmless) for each in doubted]
    summary = " ".join([*said.agrees, *told]) or "Nothing in the run speaks against it."
    is_settled = harmless.issuperset(map(key, doubted))
    return Calibration(status="calibrated" if is_settled else "uncalibrated", summary=summary)


def flaws(plan: Plan, attempt: Attempt | None) -> list[Flaw]:
    """In the paper's unit."""
    found = (
        attempt.observed.flaws.get(plan.target.metric, []) if attempt and attempt.observed else []
    )
    return [
        each.model_copy(update={"corrected": each.corrected and each.corrected * plan.target.scale})
        for each in found
    ]


def contradictions(plan: Plan, observed: Observed) -> list[tuple[Tacit, Value, str]]:
    """Each setting that the paper gives otherwise, with the paper's value and place."""
    stated = plan.official.stated if plan.official else {}
    return [
        (each, *stated[each.name])
        for each in observed.settings
        if each.name in stated and str(stated[each.name][0]).lower() != str(each.value).lower()
        if stated[each.name][0] != each.value
    ]


def is_constant(look: Attempt | None) -> bool:
    """No seed changed anything. Results alone may be equal only as they are printed."""
    return look is not None and len({repr((r["test"], r["history"])) for r in look.runs}) == 1


def points(now: State, observed: Observed | None, look: Attempt | None) -> list[Point]:
    """Why a miss may be our choice of command, and not their code's."""
    assert now.plan.official is not None
    found = now.plan.official.offered(now.values["command"])
    problems = list(found.doubts) if found else []
    if now.plan.official.checkout.is_later:
        problems.append("The commit is later than the paper, since only it settles the command.")
    if observed and found:
        problems += [each for each in _unconfirmed(now, observed) if each not in problems]
    elif observed:
        problems += [
            f"The command that was given has {each.name} = {each.value}, and the paper {value}."
            for each, value, _ in contradictions(now.plan, observed)
        ]
    for address in observed.unfetched[-1:] if observed else ():
        problems.append(f"It could not download from {address}, and went on without.")
    if now.values["exit_code"]:
        problems.append("The command ends with an error, so its result may not be its last.")
    is_random = now.plan.averaged or now.plan.target.claim.spread or (observed and observed.seeds)
    if is_constant(look) and is_random:
        problems.append("No seed of ours changed the result, so it may be one draw of many.")
    of_the_paper = [each for each in doubts.points(now.plan, {}) if each is not doubts.UNREAD]
    if observed and not observed.confirmation.unconfirmed:  # their code knows the label too
        of_the_paper = [each for each in of_the_paper if GUESSED_DATASETS not in each.problem]
    if observed and not observed.given:  # it read data of its own
        of_our_data = editions.points(now.plan)
        of_the_paper = [each for each in of_the_paper if each not in of_our_data]
    opened = [Point(id=key(each), problem=each) for each in problems]
    if other := observed and observed.confirmation.other_row:
        opened.append(Point(id=key(other), problem=other, withholds="verdict"))
    return of_the_paper + opened


def against_blame(
    now: State, observed: Observed | None, found: list[Flaw], measured: Verdict | None
) -> list[Point]:
    """What no review settles."""
    target, problems = now.plan.target, []
    own = observed.readings.get(target.metric) if observed else None
    if own and abs(own.value * target.scale - target.claim.value) <= target.tolerance:
        problems.append("Their own seed gives the paper's number, and ours may redraw their data.")
    if found and measured == "better_than_paper":
        problems.append("A flawed evaluation may be why the result is better.")
    return [Point(id=key(each), problem=each) for each in problems]


def obstacles(
    now: State, observed: Observed | None, found: list[Flaw], ours: list[float]
) -> list[str]:
    problems = [
        f"A patch to {each.file} changes the method or its evaluation."
        for each in patches.of(now.notebook)
        if each.rating == "method"
    ]
    problems += [each.evidence for each in found if each.name == "not_computed"]
    official = now.plan.official
    assert official is not None
    if observed and not official.offered(now.values["command"]):
        for each in (each for each in observed.settings if each.name == "epochs"):
            usual = official.stated.get("epochs", (each.default, ""))[0]
            if isinstance(usual, int) and 4 * float(each.value) < usual:
                problems.append(f"A reduced run: epochs is {each.value}, not {usual}.")
    if ours and (mismatch := other_unit(now, statistics.fmean(ours))):
        problems.append(mismatch)
    return problems


def other_unit(now: State, ours: float) -> str:
    """Empty if `ours` may be in the claim's unit. Another pattern is advised only if it helps."""
    target, name = now.plan.target, reading_name(now.plan.target.metric)
    if not ours or not target.claim.value:
        return ""
    ratio = abs(ours / target.claim.value)
    if not OTHER_UNIT[0] < max(ratio, 1 / ratio) < OTHER_UNIT[1]:
        return ""
    pattern = str(now.values.get(name, ""))
    old, new, change = ("{%}", "{}", 100) if "{%}" in pattern else ("{}", "{%}", 0.01)
    other = pattern.replace(old, new)
    ratio *= change * now.planned_target.read_by(other).scale / target.scale
    advice = "If so, give the claim in the run's unit with `repro review --value`."
    if other != pattern and max(ratio, 1 / ratio) <= OTHER_UNIT[0]:
        kind = "a percentage" if new == "{%}" else "no percentage"
        advice = f"If their code prints {kind}, write {new} for {old} in {name}, and run it again."
    return f"The result is about 100 times off the claim, so the units may differ. {advice}"


def to_approve(now: State) -> dict[str, object]:
    """An author's word that a patch or another command leaves the experiment as it was."""
    assert now.plan.official is not None
    found: dict[str, object] = {}
    if now.authored and (listed := patches.of(now.notebook)):
        found[f"the patches and their ratings, in the cell `{patches.CELL}`"] = [*map(dict, listed)]
    offered = now.plan.official.offered
    for name, each in now.decisions.items():
        if each.kind == "protocol" and each.evidence.kind == "author" and not offered(each.value):
            found[f"{name} = {each.value}, from {each.evidence.by}"] = None
    return found
