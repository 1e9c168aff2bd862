"""What is still open about the experiment, and so what a result may not be taken for."""

import re

from repro_nb.core.paper import MODEL_READ
from repro_nb.core.plan import Decision, Plan
from repro_nb.core.protocol import CHOICE_OF_WEIGHTS, NO_CONVENTION
from repro_nb.core.setup import Point, Withholds, key
from repro_nb.judge import editions
from repro_nb.store.state import State

UNREAD = Point(
    id=key("unread"), problem="The paper's text was not checked for what it says of the set-up."
)
OURS_DIFFERS = Point(
    id=key("ours"), problem="The authors' code reproduces the number, so the miss is our code's."
)
SEARCH_IS_DUE = Point(
    id=key("search"), problem="A wider search is still to come, and `repro run` makes it."
)


def points(plan: Plan, decisions: dict[str, Decision], folds: int = 1) -> list[Point]:
    """All that a review can settle, whether it has or not. The gravest come first."""
    found = [
        Point(
            id=key(each.problem),
            withholds="comparison",
            **each.model_dump(include={"problem", "quote", "decision"}),
        )
        for each in plan.obstacles
    ]
    found += plan.setup.open if plan.setup else [UNREAD]
    found += plan.doubts + editions.points(plan)
    found += misreadings(plan)
    if plan.target.assumes and not plan.official:
        problem = f"Of {plan.target.metric} we assume that {plan.target.assumes}."
        found.append(Point(id=key(problem), problem=problem))
    if _version_is_assumed(plan):
        problem = (
            f"We run {plan.dataset.name}, and the claim names {plan.target.claim.dataset}."
            " Versions of a simulator can give different returns."
        )
        found.append(Point(id=key(problem), problem=problem))
    for name, each in decisions.items():
        stated = plan.stated(name)
        if stated and each.kind == "training" and each.value != stated.value:
            problem = f"The run departs from the paper: {name} is {each.value}, not {stated.value}."
            found.append(Point(id=key(problem), problem=problem, decision=name))
        elif _is_assumed(plan, each):
            assumed = f"{name} = {each.value}"
            if (name, each.value) == ("split", "public") and folds > 1:
                assumed = f"{folds}-fold cross-validation, as the data have no test set"
            problem = f"The protocol is assumed: {assumed} ({_why(each)})."
            if each.source == "user":
                problem = (
                    f"You chose {assumed}, which was not read in the paper. A miss may be due to"
                    " that choice."
                )
            found.append(Point(id=key(f"{name} {each.value}"), problem=problem, decision=name))
    return sorted(found, key=lambda p: ("comparison", "verdict", "blame").index(p.withholds))


def misreadings(plan: Plan) -> list[Point]:
    found = []
    for doubt in plan.target.claim.doubts:
        problem = f"The claim may be misread: {doubt}"
        withholds: Withholds = "verdict" if MODEL_READ in doubt else "blame"
        found.append(Point(id=key(problem), problem=problem, withholds=withholds))
    return found


def miscounts(now: State) -> list[Point]:
    """An author's data unit may count something else than the paper does under the same name.

    So may a sentence that gives the number of a table's rows.
    """
    plan = now.plan
    told = any(each.name == "samples" for each in plan.statistics)
    of_a_sentence = told and not (plan.baselines or any(each.table for each in plan.statistics))
    found = now.calibration if (plan.task.general or of_a_sentence) and not plan.official else None
    if found is None or found.status != "mismatch":
        return []
    return [Point(id=key(found.summary), problem=found.summary, withholds="comparison")]


def unsettled(plan: Plan, listed: list[Point]) -> list[Point]:
    """One that a review found to differ stops the comparison."""
    found = []
    for point in listed:
        settled = plan.settled.get(point.id)
        if settled is None:
            found.append(point)
        elif settled.outcome == "differs":
            problem = f"{point.problem} A review found that the experiment differs."
            found.append(point.model_copy(update={"withholds": "comparison", "problem": problem}))
    return found


def unseen_by_a_baseline(plan: Plan, point: Point) -> bool:
    """An untrained baseline confirms the data and the scoring, but not what a model is given."""
    if point.topic:
        return point.topic in ("method", "window", "runs")
    parameter = plan.parameters.get(point.decision)
    return parameter is None or parameter.kind == "training" or parameter.name in NO_CONVENTION


def _version_is_assumed(plan: Plan) -> bool:
    version = re.search(r"-(v\d+)$", plan.dataset.name)
    named = re.findall(r"v\d+", plan.target.claim.dataset.casefold())
    return bool(version and not plan.official and version[1] not in named)


def _is_assumed(plan: Plan, decision: Decision) -> bool:
    """Where papers differ on a decision, one that this paper leaves out is a guess."""
    name, evidence, parameter = decision.name, decision.evidence, plan.parameters[decision.name]
    if decision.kind != "protocol" or plan.task.general or name in CHOICE_OF_WEIGHTS:
        return False
    if plan.names_the_method(name) or evidence.confirmed_by or evidence.kind == "files":
        return False
    known = (each for each in plan.offers[name] if each.value == decision.value)
    if shown := next(
        (e for e in known if e.source == "stated" or e.evidence.kind == "own_code"), None
    ):
        return bool(shown.evidence.detail)
    return (
        len(parameter.options) > 1 or name in NO_CONVENTION or decision.value != parameter.default
    )


def _why(decision: Decision) -> str:
    evidence = decision.evidence
    return evidence.detail if decision.source == "stated" else evidence.origin
