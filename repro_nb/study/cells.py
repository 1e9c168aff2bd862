"""Giving a folder the other cells of its table, and an experiment for each that has code."""

import hashlib
from collections.abc import Mapping, Sequence

from repro_nb.core.errors import ReproError
from repro_nb.core.paper import Claim, Paper
from repro_nb.core.plan import SET_BY_USER, Plan, Target
from repro_nb.core.study import HEADLINE, Cell, experiment_name
from repro_nb.graph.catalogue import Catalogue
from repro_nb.plan import readers
from repro_nb.plan.label_names import for_its_classes, in_its_unit
from repro_nb.plan.subject import Subject, subject_of
from repro_nb.plan.target import target_of, unit_obstacles
from repro_nb.report.in_notebook import publish
from repro_nb.store import ledger
from repro_nb.store.folder import EXPERIMENTS, Folder
from repro_nb.study import given_data, reopening

MOST_EXPERIMENTS = 5000


def add(folder: Folder, claims: Sequence[Claim], catalogue: Catalogue) -> None:
    """The cells that it has stay, with the numbers that the paper now gives for them."""
    manifest, headline = folder.manifest, folder.plan.target.claim
    theirs = [cell for cell in manifest.cells if cell.code == "authors"]
    kept = (cell.target.claim for cell in manifest.cells if cell.code == "own")
    wanted = {each.place for each in (*claims, *kept)}
    chosen = {each.place: each for each in reversed(manifest.paper.claims) if each.place in wanted}
    chosen.pop(headline.place, None)
    cells = [cell_for(folder, each, catalogue) for each in reversed(chosen.values())]
    leads = {cell.experiment: cell.target.claim for cell in reversed(cells) if cell.experiment}
    leads.pop(HEADLINE, None)
    if len(leads) > MOST_EXPERIMENTS:
        raise ReproError(
            f"That is {len(leads)} experiments, and a study takes {MOST_EXPERIMENTS}. Choose fewer"
            " with --dataset, --method or --where."
        )
    present = folder.companion_paths()
    for name in (each for each in leads if each not in present):
        plan = reopening.baseline_plan(catalogue, manifest.paper, folder.plan, leads[name])
        if apart := folder.add_experiment(name, plan):
            publish(apart)
    manifest.cells = cells + theirs
    folder.save()


def _subject(paper: Paper, headline: Plan, claim: Claim, catalogue: Catalogue) -> Subject:
    files, columns = readers.shared_by(catalogue, headline, claim)
    if not files or headline.official:
        return subject_of(catalogue, paper, claim)
    task = readers.reading_of(catalogue, paper, claim, files, None, columns).task
    return subject_of(catalogue, paper, claim, own_files=True, task=task)


def target_for(paper: Paper, headline: Plan, claim: Claim, catalogue: Catalogue) -> Target:
    """The user's tolerance holds for all cells of the headline's metric."""
    its = headline.target
    by_user = its.tolerance_basis == SET_BY_USER and claim.metric == its.claim.metric
    metric = _subject(paper, headline, claim, catalogue).metric
    target = target_of(catalogue, paper, claim, metric, its.tolerance if by_user else None)
    if claim.dataset == its.claim.dataset:
        target = for_its_classes(headline, target, metric)
    return in_its_unit(catalogue, paper, headline, target)


def cell_for(folder: Folder, claim: Claim, catalogue: Catalogue) -> Cell:
    paper, plan = folder.manifest.paper, folder.plan
    subject, headline = _subject(paper, plan, claim, catalogue), plan.target.claim
    metric, experiment = subject.metric, None
    if not subject.general:
        name = name_for(claim, subject.task)
        own_task = _subject(paper, plan, headline, catalogue).task
        if not plan.task.general and name == name_for(headline, own_task):
            experiment = HEADLINE
        elif subject.technique:
            experiment = name
    if experiment is None and Folder.exists(folder.path / EXPERIMENTS / name_when_written(claim)):
        experiment = name_when_written(claim)
    return Cell(
        target=target_for(paper, plan, claim, catalogue),
        experiment=experiment,
        unit_problems=[each.problem for each in unit_obstacles(catalogue, paper, claim, metric)],
    )


def lacks_unit(folder: Folder, claim: Claim, catalogue: Catalogue) -> bool:
    return not _subject(folder.manifest.paper, folder.plan, claim, catalogue).technique


def name_when_written(claim: Claim) -> str:
    """Of a baseline that a model writes. Its evaluation may give this one metric alone."""
    return name_for(claim, claim.metric)


def name_for(claim: Claim, task: object) -> str:
    """The same for the metrics of one training, unless a mark or a doubt sets one of them apart."""
    facts = claim.model_dump(
        include={"table", "method", "dataset", "conditions", "marks", "doubts"}
    )
    digest = hashlib.sha256(f"{facts} {task}".encode()).hexdigest()[:6]
    return f"{experiment_name(claim)}-{digest}"


def set_everywhere(folder: Folder, values: Mapping[str, object]) -> None:
    """In each experiment that has the decision, unless its cell of the table names the value."""
    with folder.together():
        for each in folder.companions() if folder.manifest.cells else []:
            offers = each.plan.offers
            its = {n: v for n, v in values.items() if n in offers and n != "command"}
            with each.exclusive():
                ledger.restore(each)
                ledger.set_values(
                    each, {n: v for n, v in its.items() if offers[n][0].evidence.kind != "claim"}
                )
                given_data.read_columns_again(each)
                publish(each)
