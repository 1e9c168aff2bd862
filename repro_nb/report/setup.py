"""What differs from the paper's set-up, and what else a reader should know of ours."""

from repro_nb.core import tables
from repro_nb.core.plan import Decision, Plan
from repro_nb.judge import doubts
from repro_nb.judge.experiment import Experiment
from repro_nb.plan.readers import READ_FOR
from repro_nb.plan.stated import UNUSED
from repro_nb.report import official
from repro_nb.store import ledger


def of_setup(now: Experiment, total: int) -> str:
    """`total` counts the open points, of which not all come from a sentence."""
    plan = now.plan
    if plan.setup is None:
        return "The paper's text is out of reach, so its set-up is not accounted for."
    setup = plan.setup
    words = " They were sorted without the sentence encoder." * (setup.sorted_by == "words")
    settled = sum(each.id in plan.settled for each in setup.open)
    left = len(setup.open) - settled
    *parts, last = (
        f"{setup.understood} gave decisions",
        f"{setup.harmless} look{'s' * (setup.harmless == 1)} harmless",
        *[f"{settled} {'is' if settled == 1 else 'are'} settled"] * bool(settled),
        *[f"{left or 'none'} {'are' if left > 1 else 'is'} open"] * bool(left or not total),
    )
    count = f"{total} point{' is' if total == 1 else 's are'} open{' in all' * bool(left)}. "
    partly = sum(each.quote in plan.quotes.values() for each in setup.open)
    in_part = f" Of those open or settled, {partly} also gave decisions." * bool(partly)
    return (
        f"{count * (total > left)}Of the sentences on this claim's set-up, {', '.join(parts)} and"
        f" {last}.{in_part}{words}"
    )


_OF_FILES = ("_column", "_columns", "_file", "decimal_mark", "repeated_pairs", "unlabelled_rows")


def _unlocks(plan: Plan, decision: Decision) -> bool:
    """An answer to a question about the files, given as they were first read, unlocks nothing."""
    name, planned = decision.name, plan.decisions.get(decision.name)
    of_files = name.endswith(_OF_FILES)
    answers = name == "task" or (of_files and planned and planned.value == decision.value)
    return decision.source == "user" and decision.kind == "protocol" and not answers


def deviations(now: Experiment) -> list[str]:
    found = official.deviations(now) if now.plan.official else []
    for name, decision in () if now.plan.official else now.decisions.items():
        stated = now.plan.stated(name)
        if stated and stated.value != decision.value:
            found.append(
                f"{name} is {decision.value} ({decision.evidence}); the paper says {stated.value}."
            )
        elif _unlocks(now.plan, decision):
            what = "unlocked the protocol"
            if name.endswith(_OF_FILES):
                what = "changed how the data are read, after they were first loaded"
            found.append(f"You {what}: {name} is {decision.value}.")
    found += tables.lines_of(
        each for each in now.reviewed_points if not each.stands and each.withholds != "blame"
    )
    for each in now.plan.corrections:
        how = "Assumed" if each.assumed else "Given"
        what = "" if each.assumed or each.of_files else " as what the paper says"
        found.append(f"{how} by {each.by or 'you'}{what}: `{each.name} = {each.value}`.")
    locked = now.folder.manifest.locked
    if unlocked := [name for name in now.edited if name in locked]:
        found.append(f"You unlocked these cells by editing them: {', '.join(unlocked)}.")
    if others := [name for name in now.edited if name not in locked]:
        found.append(f"You edited or added these cells: {', '.join(others)}.")
    found += [f"You approved: {r.action}." for r in ledger.applied(now.folder) if r.approved]
    return found


def _still_unused(now: Experiment, note: str) -> str:
    """An authored unit may have declared some of the settings that the plan had no place for."""
    if not note.startswith(UNUSED):
        return note
    listed = note.removeprefix(UNUSED).rstrip(".").split(", ")
    left = [each for each in listed if each.partition(" = ")[0] not in now.decisions]
    return f"{UNUSED}{', '.join(left)}." if left else ""


def notes(now: Experiment) -> list[str]:
    reviewed = {e.problem for e in doubts.misreadings(now.plan) if e.id in now.plan.settled}
    planned = (each for each in now.plan.notes if each not in reviewed)
    found = list(filter(None, (_still_unused(now, each) for each in planned)))
    if now.plan.dataset.columns:  # a stored note may list the roles as they were first read
        found = [e.partition(" Inferred ")[0] if e.startswith(READ_FOR) else e for e in found]
    baselines = [] if now.is_open or now.folder.manifest.cells else now.folder.companions()
    if any(not each.attempts for each in baselines):
        found.append(
            "The baselines run with this folder only while its method is open. `repro run` on a"
            " folder under `baselines` runs that one."
        )
    found += [of_setup(now, len(now.open_points))] * (not now.plan.official)
    if settled := [each.by or "you" for each in now.plan.settled.values()]:
        found.append(f"Open points settled by {' and '.join(sorted({*settled}))}: {len(settled)}.")
    if now.look is None:
        found += now.obstacles
    for repair in ledger.lost(now.folder):
        found.append(f"An older copy was saved over “{repair.action}”; `repro repair` restores it.")
    if any("ablate" in each.steps for each in now.folder.attempts):
        found.append(
            "The ablation scored variants on the test set. They play no part in the verdict."
        )
    return found
