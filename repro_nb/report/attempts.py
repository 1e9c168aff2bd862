"""What was tried, in one line an attempt."""

import statistics

from repro_nb.core import folds
from repro_nb.core.history import Attempt
from repro_nb.judge.experiment import Experiment

_STEPS = {
    "calibrate": "the calibration",
    "check": "the check of the unit",
    "audit": "the check for leaks",
    "observe": "the run with the authors' own seed",
    "ablate": "the ablation",
    "look": "the look at the test set",
    "search": "the search",
    "build": "the build of the environment",
}
_ENDINGS = {
    "error": "failed with an error",
    "interrupted": "was stopped",
    "timeout": "ran out of time",
    "out_of_memory": "ran out of memory",
    "out_of_disk": "ran out of disk space",
}


def tried(now: Experiment) -> list[str]:
    return [f"Attempt {each.number}: {_attempt(now, each)}" for each in now.folder.attempts]


def failure(attempt: Attempt) -> str:
    """Of one that is not sound."""
    names = [each.name for each in attempt.findings] or [attempt.execution.outcome]
    ending = _ENDINGS.get(names[0]) if len(names) == 1 else None
    ending = ending or f"failed ({', '.join(names).replace('_', ' ')})"
    return f"{_STEPS.get(attempt.steps[-1], 'the run')} {ending}."


def _attempt(now: Experiment, attempt: Attempt) -> str:
    metric, step = now.plan.target.metric, attempt.steps[-1]
    runs = f"{len(attempt.seeds)} {folds.noun(now.folds)}s"
    if not attempt.sound:
        return failure(attempt)
    if step == "calibrate":
        count = len((attempt.event("calibration") or {})["candidates"])
        return f"measured {count} candidate protocols."
    done = {
        "check": "the unit passed its checks.",
        "audit": "checked for leaks.",
        "observe": "ran the command with the authors' own seed.",
        "ablate": "ablated the recovered decisions.",
    }
    if step in done:
        return done[step]
    if step == "look" and metric not in attempt.runs[0]["test"]:
        return "a look at the test set, before the claim's metric was corrected."
    if step == "look":
        mean = statistics.fmean(now.test_values(attempt))
        result = f"{metric} {mean:.4g} over {runs}"
        if first := now.folder.first_look(attempt):
            return f"the look of attempt {first.number} again gave {result}. They count as one."
        return f"a look at the test set gave {result}."
    if attempt.unscored:
        return "ran, with no targets to validate on."
    mean = statistics.fmean(run["validation"] for run in attempt.runs) * now.plan.target.scale
    if event := attempt.event("search"):
        candidates = [trial["candidate"] for trial in event["trials"]]
        ranges = "; ".join(
            f"{name} {', '.join(map(str, sorted({each[name] for each in candidates})))}"
            for name in event["winner"]
        )
        return f"searched {len(candidates)} candidates ({ranges}); best validation {mean:.4g}."
    return f"validation {metric} {mean:.4g} over {runs}."
