"""Changing what a folder takes the paper to say, while its code, attempts and baselines stay."""

import re

from repro_nb.core.errors import ReproError
from repro_nb.core.evidence import Evidence, Obstacle
from repro_nb.core.history import DecisionEdit, Patch, Repair
from repro_nb.core.paper import Paper, Value
from repro_nb.core.plan import GIVEN_SPREAD, SET_BY_USER, Decision, Plan, Target
from repro_nb.core.protocol import SPLIT_NAMES
from repro_nb.core.setup import Correction
from repro_nb.graph.catalogue import GENERAL, Catalogue
from repro_nb.notebook import compose, patching
from repro_nb.papers import word_runs
from repro_nb.plan.label_names import for_its_classes, in_its_unit
from repro_nb.plan.selection import as_read
from repro_nb.plan.target import in_unit_of, target_of, unit_obstacles
from repro_nb.store import ledger
from repro_nb.store.folder import Folder
from repro_nb.study.their_units import for_plain_values


def correct_decision(plan: Plan, correction: Correction, quote: str = "") -> None:
    """It replaces whatever the reader made of the paper."""
    name, value, assumed = correction.name, correction.value, correction.assumed
    family = SPLIT_NAMES if name == "split" else {name}
    for each in family & plan.offers.keys():
        plan.offers[each] = [d for d in plan.offers[each] if _outlasts(d, name)]
        plan.quotes.pop(each, None)
    evidence = Evidence(
        kind="assumed" if assumed else "review",
        by=correction.by or "you",
        narrow=name in SPLIT_NAMES,
    )
    corrected = plan.offers[name][-1].changed(value, "default" if assumed else "stated", evidence)
    if correction.of_files:
        corrected = corrected.changed(value, "user", Evidence(kind="files"))
    plan.offers[name].insert(0, corrected)
    plan.quotes |= {name: quote} if quote and not assumed else {}
    plan.obstacles = [each for each in plan.obstacles if each.decision != name]
    if plan.parameters[name].from_claim:
        plan.target.claim.conditions[name] = str(value)


def _outlasts(decision: Decision, replaced: str) -> bool:
    if decision.evidence.kind in ("review", "assumed", "files"):
        return decision.name != replaced
    return decision.source != "stated"


def correct_claim(
    folder: Folder, plan: Plan, value: str | None, spread: float | None, metric: str | None
) -> None:
    """The table and page that the claim cites stay."""
    paper, old = folder.manifest.paper, plan.target
    catalogue, claim = Catalogue(folder.graph(), paper), old.claim.model_copy(deep=True)
    if value is not None:
        if not re.fullmatch(r"-?\d*\.?\d+(?:e[-+]?\d{1,2})?", value := value.strip()):
            raise ReproError(f"--value takes the number as printed, such as 81.5, not {value!r}.")
        number = {"value": float(value), "printed": value, "doubts": []}
        claim = claim.model_copy(update=number | in_unit_of(float(value), claim))
    claim.lower_is_better &= metric is None
    claim.spread, claim.metric = spread or claim.spread, metric or claim.metric
    if plan.official and metric:
        raise ReproError("For another metric of the authors' code, load the paper with --metric.")
    task = GENERAL if plan.official else catalogue.task_named(plan.task.name)
    row = catalogue.metric(metric or old.metric, task) if task else None
    if row is None and (metric or not (plan.task.general or plan.official)):
        raise ReproError(f"This notebook does not compute {metric or old.metric}.")
    row = row or {"name": old.metric, "higher": old.higher_is_better, "percent": False}
    tolerance = old.tolerance if old.tolerance_basis == SET_BY_USER else None
    target = for_its_classes(plan, target_of(catalogue, paper, claim, row, tolerance), row)
    target = plan.target = in_its_unit(catalogue, paper, plan, target)
    target.unit, target.by_agent, target.as_read = old.unit, old.by_agent, old.as_read
    if plan.official:
        target = plan.target = for_plain_values(catalogue, paper, target)
    kept = (each for each in plan.obstacles if each.kind != "unit")
    plan.obstacles = [*kept, *unit_obstacles(catalogue, paper, claim, row)]
    read = as_read(paper, old.claim)
    if value is not None:
        printed = old.as_read if old.as_read is not None else old.claim.printed
        target.as_read = None if printed == value else printed
    if tolerance is None and target.tolerance == claim.spread != (read and read.spread):
        target.tolerance_basis = GIVEN_SPREAD


def fits(folder: Folder, fresh: Plan) -> bool:
    """Whether a plan from another text of the paper is for the same notebook."""

    old = folder.manifest.plan
    same_code = old.model is None or (
        fresh.model is not None and old.model.name == fresh.model.name
    )
    return same_code and (old.task.name, old.dataset.name) == (fresh.task.name, fresh.dataset.name)


def _takes(plan: Plan, name: str, value: object) -> bool:
    """An earlier release's notebook may have the decision, and lack this value of it."""
    try:
        plan.parameters[name].accept(value)
    except ReproError:
        return False
    return True


def follow_paper(folder: Folder, paper: Paper, fresh: Plan) -> None:
    """Take over what another text of the paper says. The corrections of a review still hold."""
    plan = folder.manifest.plan.model_copy(deep=True)
    before = folder.manifest.plan
    for name in (
        "quotes",
        "obstacles",
        "doubts",
        "setup",
        "statistics",
        "baselines",
        "notes",
        "text",
        "averaged",
    ):
        setattr(plan, name, getattr(fresh, name))
    plan.settled = fresh.settled | plan.settled
    for name, offers in fresh.offers.items():
        stated = fresh.stated(name)
        can = name in plan.offers and (stated is None or _takes(plan, name, stated.value))
        if can and _value(stated) != _value(before.stated(name)):
            plan.offers[name] = offers
        elif not can and _value(stated) not in (None, offers[-1].value):
            problem = f"The paper states {name}, which only a new folder's notebook can do."
            plan.obstacles.append(Obstacle(kind="protocol", problem=problem))
    if not any(each.name in ("value", "spread", "metric") for each in plan.corrections):
        plan.target = fresh.target if before.target.as_read is None else plan.target
    for each in (each for each in plan.corrections if each.name in plan.offers):
        correct_decision(plan, each)
    plan.notes.append("The paper was read anew, from another text or by a later release.")
    folder.manifest.paper = paper
    if not folder.manifest.in_study:
        word_runs.keep(folder.path, paper)
    adopt(folder, plan, "The paper was read anew.", over_the_user=False)


def _value(decision: Decision | None) -> Value | None:
    return decision.value if decision else None


def adopt(folder: Folder, plan: Plan, cause: str, *, over_the_user: bool = True) -> None:
    """Make the plan the folder's, and bring the notebook's decisions and claim in line with it."""
    before, notebook, patch = folder.manifest.plan, folder.notebook(), Patch()
    current = notebook.decisions()
    for name, decision in plan.decisions.items():
        free = over_the_user or current[name].source != "user"
        moved = decision != before.decisions[name] and current[name] != decision
        if free and moved:
            patch.decisions.append(DecisionEdit(before=current[name], after=decision))
    for name, source in _cells(before, plan, notebook.cell("decisions")).items():
        if (cell := notebook.cell(name)) is not None:
            patch.cells.append(patching.cell_edit(name, cell.source, source))
    folder.manifest.plan = plan
    if patch == Patch():
        folder.save()
        return
    changes = [each.in_words for each in patch.decisions]
    changes += [f"the claim is now {_claim(plan.target)}"] * bool(patch.cells)
    change = Repair(
        attempt=len(folder.attempts),
        diagnosis="review",
        cause=cause,
        action=", ".join(changes),
        patch=patch,
    )
    ledger.apply(folder, ledger.record(folder, change))


def _cells(before: Plan, plan: Plan, decisions: object) -> dict[str, str]:
    """New texts for the cells that hold the claim. An author's unit may have added to one."""
    cells = {}
    if compose.claim_cell(before) != compose.claim_cell(plan):
        cells["claim"] = compose.claim_cell(plan)
    old, new = compose.metric_lines(before), compose.metric_lines(plan)
    if old != new:
        cells["decisions"] = str(getattr(decisions, "source", "")).replace(old, new)
    return cells


def _claim(target: Target) -> str:
    return f"{target.metric} {target.claim.printed}, with a tolerance of {target.tolerance:g}"
