"""What the user or an agent should do next."""

from collections.abc import Sequence

from repro_nb.core.history import Attempt
from repro_nb.core.plan import Plan
from repro_nb.core.report import Result
from repro_nb.judge import verdict
from repro_nb.judge.experiment import Experiment
from repro_nb.report import official
from repro_nb.report.explanation import failed_attempt
from repro_nb.store import ledger, measurements


def next_step(now: Experiment, cells: Sequence[Result] = ()) -> str:
    """For the headline, and then for the other cells that can run."""
    waiting = [each for each in cells[1:] if each.verdict in (None, "unfinished")]
    step = _next_for_headline(now)
    if not waiting:
        return step or "Nothing is left to do. `repro export` writes the report."
    others = len({each.folder for each in waiting} - {str(now.folder.path)})
    cost = (
        f" That takes {others} more experiment{'s' * (others > 1)}, each with a search of its own."
    )
    more = f"{len(waiting)} more cell{'s' * (len(waiting) > 1)}"
    return f"{step} `repro run` on this folder can also answer {more}.{cost * bool(others)}".strip()


def _most_trainings(plan: Plan) -> int:
    """Until the first look at the test set has ended."""
    task = plan.task
    return task.search_trials + (task.finalists + 1) * task.validation_seeds + task.seed_limit


def _next_for_headline(now: Experiment) -> str:
    claim = now.plan.target.claim
    if now.plan.official and (step := official.next_step(now)):
        return step
    if now.plan.task.general and not claim.metric:
        return "The table names no metric. Load the paper again with `--metric NAME`."
    if now.named_repository:
        return (
            "`repro run` on this folder takes the authors' code to a verdict. It needs a sandbox,"
            " or `--kernel local`."
        )
    if now.plan.dataset.missing and (found := now.plan.dataset.found) and found.sources:
        return (
            f"Fetch {found.name}: `repro load FOLDER` with the network on, and --yes if it is over"
            " 1 GB. Or give your copy: `repro load FOLDER --data PATH`."
        )
    if now.plan.dataset.missing:
        return (
            f"Give the files of {claim.dataset or 'the dataset'}: `repro load FOLDER --data PATH`,"
            " or `--data none` if code generates it."
        )
    if repair := ledger.waiting(now.folder):
        return f"Ask the user to approve “{repair.action}” with `repro repair`, then `repro run`."
    if failed_attempt(now) and now.stop_reason not in ("budget", "interrupted"):
        if now.is_open or (now.needs_check and now.submissions):
            return (
                "Mend the code and `repro submit` it again, without its check. If the check itself"
                " is wrong, `repro undo` withdraws the unit."
            )
        return "Read `repro findings`, and hand in a repair with `repro propose`."
    if now.is_open:
        slot = now.open_slots[0]
        return f"Write the {slot} unit: `repro units` has its brief, and `repro submit` takes it."
    spare = verdict.MOST_LOOKS - len(now.folder.looks)
    if now.look is None and not spare and not measurements.stopped_look(now):
        return "Every look at the test set is spent. `repro undo` returns to the last one's code."
    if not now.folder.attempts:
        return (
            "`repro run` takes the notebook to a verdict. With the search, its first result takes"
            f" about {_most_trainings(now.plan)} trainings at most."
        )
    if now.look is None or now.stop_reason in (None, "interrupted"):
        return "`repro run` takes the notebook to a verdict."
    if now.unapproved:
        return (
            f"Read {'; '.join(now.unapproved.values())}, and run `repro approve {now.folder.path}`."
            " An agent must leave that to its user. The verdict then needs no new run."
        )
    to_settle = [each for each in now.withheld_by if not each.for_user]
    reviewable = to_settle and all(each in now.open_points for each in to_settle)
    if reviewable or any(each.withholds == "comparison" for each in now.open_points):
        return "Read the open points of `repro review` against the paper, and settle each."
    if now.measured == "inconclusive" and spare > 0 and not now.plan.received:
        return (
            f"More seeds narrow the interval: `repro run {now.folder.path} --seeds"
            f" {_more_seeds(now, now.look)}` ({spare} of {verdict.MOST_LOOKS} looks at the test set"
            " are left)."
        ) + " If the code departs from the paper, mend it first with `repro propose`." * (
            not now.plan.official
        )
    if now.verdict in ("not_reproduced", "inconclusive") and spare and not now.plan.official:
        return (
            "If the code departs from the paper, mend it with `repro propose` and run again"
            f" ({spare} of {verdict.MOST_LOOKS} looks at the test set are left). If not, the miss"
            " is the result: `repro export` writes the report."
        )
    return ""


def _more_seeds(now: Experiment, look: Attempt) -> int:
    """At least twice the last look's, in whole rounds of cross-validation."""
    values, plan = now.test_values(look), now.plan
    needed = verdict.seeds_needed(values, plan.target.tolerance, plan.task.seed_limit)
    return -(-max(needed, 2 * len(values)) // now.folds) * now.folds
