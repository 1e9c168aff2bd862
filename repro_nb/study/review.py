"""A review of the set-up: settling what is open, and correcting what was misread."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from repro_nb.author import paper_text, parameters
from repro_nb.core.errors import ReproError
from repro_nb.core.paper import Value
from repro_nb.core.plan import Plan
from repro_nb.core.report import Report, Result
from repro_nb.core.setup import Correction, OtherExperiment, Point, Review, ReviewedPoint, Settled
from repro_nb.core.study import HEADLINE
from repro_nb.graph.catalogue import Catalogue
from repro_nb.judge.conclusions import conditions_of
from repro_nb.judge.experiment import Experiment
from repro_nb.papers.passages import all_passages, document_of
from repro_nb.papers.text import plain
from repro_nb.plan.setup_sentences import account_for
from repro_nb.report import setup
from repro_nb.report.next_step import next_step
from repro_nb.store.folder import BASELINES, EXPERIMENTS, Folder
from repro_nb.study import corrections, given_data, leading, their_code

ALL = "all"
SHORTEST_QUOTE = 12
"""Letters and digits."""


@dataclass
class Changes:
    harmless: Sequence[str] = ()
    differs: Sequence[str] = ()
    reopen: Sequence[str] = ()
    set: Mapping[str, object] = field(default_factory=dict)
    value: str | None = None
    spread: float | None = None
    metric: str | None = None
    reason: str = ""
    quote: str = ""
    by: str = ""
    """The agent. Empty for the user."""
    everywhere: bool = False
    """The points are settled in every experiment of the study that has them."""

    @property
    def of_the_claim(self) -> dict[str, str | float]:
        given = {"value": self.value, "spread": self.spread, "metric": self.metric}
        return {name: each for name, each in given.items() if each is not None}


def show(folder: Folder, report: Report, table: Sequence[Result] = ()) -> Review:
    """`table` has the cells of the study, where the report is of one of its experiments."""
    now = Experiment(folder)
    points = _of_all_cells(now)
    return Review(
        **report.model_dump(include={"folder", "verdict", "explanation"}),
        summary=setup.of_setup(now, sum(each.stands for each in points)),
        points=points,
        others=_others(folder, table or report.results),
        corrections=now.plan.corrections,
        next_step=next_step(now),
    )


def _of_all_cells(now: Experiment) -> list[ReviewedPoint]:
    """One training answers a cell for each of its metrics, and each may have points of its own."""
    found = {each.id: each for each in now.reviewed_points}
    first, study = set(found), study_of(now.folder)
    name = HEADLINE if study is now.folder else now.folder.path.name
    for cell in (each for each in study.manifest.cells if each.experiment == name):
        is_first = cell.target.claim.place == now.plan.target.claim.place
        other = None if is_first else now.of_another_metric(cell)
        for point in other.reviewed_points if other else []:
            if point.id not in first:
                metric = cell.target.claim.metric or cell.target.metric
                found.setdefault(point.id, point).only_for.append(metric)
    return list(found.values())


def _others(folder: Folder, table: Sequence[Result]) -> list[OtherExperiment]:
    """Those whose verdict may be waiting for a review come first."""
    found: dict[str, OtherExperiment] = {}
    waiting = ("inconclusive", "not_comparable")
    for each in sorted(table, key=lambda each: (each.verdict not in waiting, each.position)):
        names = [point.id for point in each.points if not point.settled]
        if names and each.folder and Path(each.folder).resolve() != folder.path.resolve():
            new = OtherExperiment(
                label=each.label, folder=each.folder, verdict=each.verdict, open_points=[]
            )
            other = found.setdefault(each.folder, new)
            other.open_points = list(dict.fromkeys([*other.open_points, *names]))
    return list(found.values())


def study_of(folder: Folder) -> Folder:
    """Also of a baseline or an experiment that has a notebook of its own."""
    above = folder.path.parent
    apart = above.name in (BASELINES, EXPERIMENTS) and Folder.exists(above.parent)
    return Folder(above.parent) if apart and folder.study is folder else folder.study


def catch_up(folder: Folder) -> None:
    """Account for a set-up whose text was out of reach, or that an earlier release never read."""
    plan, paper = folder.manifest.plan, folder.manifest.paper
    if plan.setup is None and not (plan.received or plan.official) and document_of(paper):
        account_for(plan, paper, Catalogue(folder.graph(), paper))
        folder.save()


def apply(folder: Folder, changes: Changes, study: Folder | None = None) -> None:
    """All of the changes or none. Those to the set-up also hold for the folder's baselines.

    A point that may be harmless for one row alone is settled for others only if that is asked for,
    and then in `study`, which the caller has locked.
    """
    if (theirs := their_code.of_headline(folder)) and theirs is not folder:
        about_the_claim = Changes(**changes.of_the_claim, quote=changes.quote, by=changes.by)  # type: ignore[arg-type]
        leads = leading.of(folder) is not folder
        if leads and changes.everywhere:
            raise ReproError(f"The points are of the authors' code. Review {theirs.path}.")
        with theirs.exclusive():
            apply(theirs, changes if leads else about_the_claim)
        for cell in folder.manifest.cells:
            if cell.code == "authors" and cell.target.claim.place == theirs.plan.target.claim.place:
                cell.target = theirs.plan.target
        changes = about_the_claim if leads else changes
    plan, points = folder.manifest.plan.model_copy(deep=True), _points(folder)
    chosen = {
        outcome: _chosen(getattr(changes, outcome), points)
        for outcome in ("harmless", "differs", "reopen")
    }
    _check(folder, changes, chosen)
    values = plan.accept(changes.set)
    if given := changes.of_the_claim:
        corrections.correct_claim(folder, plan, changes.value, changes.spread, changes.metric)
        for name, each in given.items():
            _log(plan, Correction(name=name, value=each, by=changes.by))
    before, study = dict(plan.settled), study or folder
    _settle(folder, plan, chosen, values, changes)
    if study is not folder:
        _pass_on(folder, study, chosen, before, {}, changes)
    with study.together():
        for other in (each for each in study.companions() if each.path != folder.path):
            if changes.everywhere or folder.has_data_of(other):
                with other.exclusive():
                    its = folder.shared_with(other, values) if study is folder else {}
                    _pass_on(folder, other, chosen, before, its, changes)


def _pass_on(
    folder: Folder,
    other: Folder,
    chosen: dict[str, list[Point]],
    before: Mapping[str, Settled],
    values: Mapping[str, Value],
    changes: Changes,
) -> None:
    """What was settled for the other experiment itself stays."""
    its, known = other.manifest.plan.model_copy(deep=True), _points(other)
    alike = conditions_of(folder.plan.target.claim) == conditions_of(its.target.claim)

    def holds(point: Point, outcome: str) -> bool:
        own = its.settled.get(point.id) not in (None, before.get(point.id))
        if own or point.id not in known or point.for_user:
            return False
        of_the_column = point.topic not in _OF_ONE_ROW and (alike or outcome != "harmless")
        return changes.everywhere or of_the_column

    shared = {name: [p for p in found if holds(p, name)] for name, found in chosen.items()}
    _settle(other, its, shared, values, changes)


_OF_ONE_ROW = ("method", "training", "runs", "quoted", "borrowed")


def _points(folder: Folder) -> dict[str, Point]:
    return {each.id: each for each in _of_all_cells(Experiment(folder))}


def _chosen(names: Sequence[str], points: dict[str, Point]) -> list[Point]:
    """`all` leaves out the obstacles and the points for the user, each of which has to be named."""
    listed = [names] if isinstance(names, str) else names
    wanted = [each for text in listed for each in text.lower().replace(",", " ").split()]
    if unknown := [each for each in wanted if each != ALL and each not in points]:
        raise ReproError(f"No open point has the id {unknown[0]!r}. `repro review` lists them.")
    plain_ones = [p.id for p in points.values() if p.withholds != "comparison" and not p.for_user]
    wanted += plain_ones * (ALL in wanted)
    return [each for each in points.values() if each.id in wanted]


def _check(folder: Folder, changes: Changes, chosen: dict[str, list[Point]]) -> None:
    points = [each for found in chosen.values() for each in found]
    if changes.by and any(each.for_user for each in points):
        raise ReproError("Only the user can say that the method is the paper's. Leave that open.")
    if changes.spread is not None and not 0 < changes.spread < math.inf:
        raise ReproError("--spread must be a number above zero, in the paper's unit.")
    if ALL not in changes.harmless and {*changes.harmless} & {*changes.differs}:
        raise ReproError("A point is either harmless or it differs. Name it once.")
    if changes.everywhere and not (changes.harmless or changes.differs or changes.reopen):
        raise ReproError("--everywhere goes with --harmless, --differs or --reopen.")
    corrects = changes.set or changes.of_the_claim
    if changes.quote or (changes.by and corrects):
        words = plain(changes.quote)
        texts = (*all_passages(folder.manifest.paper), *paper_text.passages(folder))
        passages = (plain(each.text) for each in texts)  # as printed, or as an author reads them
        if len(words) < SHORTEST_QUOTE or not any(words in each for each in passages):
            raise ReproError("The quote is not in the paper. Copy its sentence or row exactly.")
    if not changes.by:
        return
    if (chosen["harmless"] or chosen["differs"]) and not changes.reason.strip():
        raise ReproError("Give the reason, from what the paper says and the notebook does.")
    for point in points:
        if (earlier := folder.plan.settled.get(point.id)) and not earlier.by:
            raise ReproError(f"The user settled {point.id}. Only they change that.")


def _settle(
    folder: Folder,
    plan: Plan,
    chosen: dict[str, list[Point]],
    values: Mapping[str, Value],
    changes: Changes,
) -> None:
    for point in chosen["reopen"]:
        plan.settled.pop(point.id, None)
    for outcome in ("harmless", "differs"):
        settled = Settled(outcome=outcome, reason=changes.reason.strip(), by=changes.by)
        plan.settled |= {point.id: settled for point in chosen[outcome]}
    columns = plan.dataset.columns
    for name, value in values.items():
        assumed = bool(changes.by) and not parameters.gives(changes.quote, name, value)
        of_files = bool(columns and name in columns.under and not (changes.by or changes.quote))
        correction = Correction(
            name=name, value=value, by=changes.by, assumed=assumed, of_files=of_files
        )
        corrections.correct_decision(plan, correction, changes.quote)
        _log(plan, correction)
    corrections.adopt(folder, plan, f"A review by {changes.by or 'you'}.")
    given_data.read_columns_again(folder)


def _log(plan: Plan, correction: Correction) -> None:
    plan.corrections = [*(e for e in plan.corrections if e.name != correction.name), correction]
