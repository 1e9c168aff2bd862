"""From what the user asked for to a reproduction folder, new or resumed."""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from pathlib import Path

from repro_nb.core import places
from repro_nb.core.advice import Adviser
from repro_nb.core.errors import ReproError, UnreachableError
from repro_nb.core.execution import DataFile
from repro_nb.core.history import Progress
from repro_nb.core.paper import NO_DATASET, Claim, Paper
from repro_nb.core.plan import GIVEN_SPREAD, SET_BY_USER, Plan, Target
from repro_nb.data import local_files, sources
from repro_nb.data.downloads import at_hand
from repro_nb.graph import papers
from repro_nb.graph.catalogue import Catalogue
from repro_nb.graph.store import Graph
from repro_nb.notebook.recognising import is_as_composed
from repro_nb.papers.ids import pasted_id
from repro_nb.papers.texts import digest_of
from repro_nb.plan import imports, readers, selection
from repro_nb.plan.planner import make_plan
from repro_nb.plan.setup_sentences import account_for
from repro_nb.report import unclaimed
from repro_nb.report.in_notebook import publish
from repro_nb.store.folder import BASELINES, Folder
from repro_nb.study import (
    cells,
    given_data,
    known_files,
    naming,
    reopening,
    their_code,
    their_requests,
)
from repro_nb.study.finding_data import Search, about_the_data
from repro_nb.study.kept_units import recall
from repro_nb.study.request import Request, parts
from repro_nb.study.write_back import earlier_looks

_TITLE = re.compile(r"[^/\\]+ [^/\\.]+|[^\W\d][\w-]*")
"""No file's name, address or id."""


class NoClaims(ReproError):
    def __init__(self, paper: Paper, place: Path) -> None:
        super().__init__(f"{unclaimed.EXPLANATION} {unclaimed.NEXT_STEP}")
        self.paper, self.place = paper, place


Extend = Callable[[Paper, Progress | None, Adviser | None], list[str]]
"""Adds a paper's neighbours to the user's graph, and returns what to tell the user."""


def plan_for(
    paper: Paper,
    request: Request,
    graph: Graph,
    adviser: Adviser | None = None,
    *,
    asks: bool = True,
) -> Plan:
    """With `asks`, files whose columns cannot be told are an error that says what to set."""
    if request.blind:
        papers.make_blind(graph, paper)
    catalogue = Catalogue(graph, paper)
    claim, notes = selection.select(
        paper, request.wanted(), catalogue, at_hand, cache(local_files.in_mirror)
    )
    plan = _planned(catalogue, paper, claim, request, adviser, asks=asks)
    if request.table is not None:
        plan.companions = []  # the table has them
    if request.value is not None:
        _credit_the_hand(plan.target, selection.as_read(paper, claim), request)
    plan.notes = [*notes, *plan.notes]
    given = dict(request.set or {})
    if request.code in ("authors", "both"):  # their code has decisions of its own
        given = {}
    elif request.table is not None and given:  # so may another experiment of the table
        others = {row["name"] for row in graph.select("parameters")} - plan.parameters.keys()
        given = {name: value for name, value in given.items() if name not in others}
    plan.accept(given)
    return plan


def _planned(
    catalogue: Catalogue,
    paper: Paper,
    claim: Claim,
    request: Request,
    adviser: Adviser | None = None,
    *,
    asks: bool = True,
) -> Plan:
    search = Search(catalogue, paper, claim, request, _files(catalogue, claim, request))
    for_ours = request.code == "auto" and (request.repo is None or request.data_in_repository)
    asks &= (request.data is not None or bool(request.set)) and (for_ours or request.code == "own")
    without = parts(request.without)
    as_given = {readers.TASK, *readers.decision_names(catalogue)} & {*(request.set or {})}
    known, lacking = None, ""
    if request.data is not None and search.files and not as_given:
        known = known_files.dataset_of(catalogue, claim, search.files)
        lacking = known_files.beyond_its_templates(catalogue, paper, claim, known) if known else ""
        if known and not lacking:
            known_files.adopt(catalogue, known, search.files)
            search.files = None
    plan = make_plan(
        catalogue,
        paper,
        claim,
        request.tolerance,
        files=search.files,
        given=dict(request.set or {}) if asks else None,
        columns=search.columns,
        confirmed=request.value is not None,
        adviser=adviser,
        without=without,
    )
    search.record(plan)
    if known:
        plan.notes = [each for each in plan.notes if not each.startswith(readers.UNREAD)]
        but = f", but its templates cannot do {lacking}" if lacking else ""
        plan.notes.append(f"The files are the graph's {known['name']}{but}.")
    plan.notes += [*earlier_looks(catalogue, paper, claim), *catalogue.graph.notes]
    if without:
        plan.without = without
        plan.notes.append(f"As asked, the run does without these parts: {', '.join(without)}.")
    imports.offer(plan, catalogue, paper)
    return plan


def _credit_the_hand(target: Target, read: Claim | None, request: Request) -> None:
    target.by_agent = request.by_agent
    if read is None or read.printed != target.claim.printed:
        target.as_read = read.printed if read else ""
    own_spread = request.spread not in (None, read and read.spread)
    if own_spread and request.tolerance is None and target.tolerance == request.spread:
        target.tolerance_basis = GIVEN_SPREAD


def _files(catalogue: Catalogue, claim: Claim, request: Request) -> list[DataFile] | None:
    if request.data is not None:
        return request.files
    mirrored = None if catalogue.dataset(claim.dataset) else local_files.in_mirror(claim.dataset)
    return local_files.pin(mirrored) if mirrored else None


def open_or_create(
    paper: str,
    request: Request,
    progress: Progress | None = None,
    adviser: Adviser | None = None,
    extend: Extend | None = None,
) -> Folder:
    if paper.strip() and Folder.exists(Path(paper)):
        return _resume(Folder(Path(paper)), request)
    graph = Graph()
    reading = _read(graph, paper, request)
    reading = (adviser and adviser.refine_reading(reading)) or reading
    asked, place = request, naming.study_place(reading, request)
    if not reading.claims and request.value is None:
        reading.notes += about_the_data(Catalogue(graph, reading), reading, request)
        raise NoClaims(reading, place)
    request.files = given_data.files_of(request, reading, graph)
    # A study's experiments are named after their claims' doubts, so a stored one keeps them.
    stored = Folder(place).plan.target.claim.doubts if Folder.exists(place) else []
    if request.files and NO_DATASET not in stored:
        reading = given_data.as_its_dataset(reading)
    if is_study := request.table is not None and Folder.exists(place):
        request = _of_headline(Folder(place), request)
    plan = plan_for(reading, request, graph, asks=not is_study)  # bad input ends here
    path = naming.place(reading, plan.target.claim, request)
    if Folder.exists(path) and Folder(path).plan.official:
        return their_requests.reopen(Folder(path), reading, plan, asked)
    if request.code == "authors" and not Folder.exists(path):
        return their_requests.create(path, reading, plan, asked, Catalogue(graph, reading))
    if not Folder.exists(path):
        if request.repo is not None or request.code == "both":  # it may be out of reach
            their_code.Repository(
                reading, Catalogue(graph, reading), plan, their_requests.named(request)
            )
        notes = extend(reading, progress, adviser) if extend else []
        if adviser or (extend and not places.offline()):
            graph = Graph()
            plan = plan_for(reading, request, graph, adviser)
            path = naming.place(reading, plan.target.claim, request)
        plan.notes += notes
    else:
        _give_data(Folder(path), asked)
    folder = _open_at(path, reading, plan, graph, adviser, blind=request.blind)
    _add_cells(folder, asked, graph)
    their_requests.take_in(folder, asked, graph)
    return folder


def _read(graph: Graph, paper: str, request: Request) -> Paper:
    """A number given by hand can be checked without its paper, on the user's code or data."""
    try:
        return papers.read_or_recall(graph, paper, blind=request.blind)
    except ReproError as error:
        known = request.dataset and Catalogue(graph).dataset(request.dataset)
        if request.value is None or not (known or request.repo or request.data):
            raise
        if isinstance(error, UnreachableError) and (named := pasted_id(paper)):
            if request.repo is None:  # its set-up would go unread
                raise
            return Paper(title=f"arXiv:{named.id}", arxiv_id=named.id, origin="what you gave")
        if not _TITLE.fullmatch(paper.strip()) or Path(paper).exists():
            raise
        return Paper(title=paper, origin="what you gave")


def _of_headline(folder: Folder, request: Request) -> Request:
    """A study keeps its headline, whichever cells a later call adds."""
    claim = folder.plan.target.claim
    return replace(
        request,
        dir=folder.path,
        table=None,
        set=None,
        method=claim.method,
        dataset=claim.dataset,
        metric=claim.metric,
        where={**claim.conditions, "table": claim.table.removeprefix("Table ")},
    )


def _add_cells(folder: Folder, request: Request, graph: Graph) -> None:
    if request.table is not None or folder.manifest.cells:
        with folder.exclusive():
            paper = folder.manifest.paper
            catalogue, asked = Catalogue(graph, paper), request.table is not None
            claims = selection.cells_of(paper, request.wanted(), catalogue) if asked else []
            cells.add(folder, claims, catalogue)


def _give_data(folder: Folder, request: Request) -> None:
    """A notebook that waited for its dataset is written anew, if that loses nothing."""
    old, found = folder.plan, folder.plan.dataset.found
    if not old.dataset.missing or not (request.data is not None or (found and found.sources)):
        return
    with folder.exclusive():
        manifest, target = folder.manifest, old.target
        if folder.attempts or manifest.repairs or not is_as_composed(folder.notebook().node, old):
            if request.data is None:
                return
            raise ReproError(
                f"{folder.path} was written without its data, and has been changed since. Load the"
                " paper with --data into a new folder with --dir, and copy your changes over."
            )
        paper, by_user = manifest.paper, target.tolerance_basis == SET_BY_USER
        catalogue = Catalogue(folder.graph(), paper)
        request = replace(
            request,
            value=request.value if target.as_read is None else target.claim.value,
            tolerance=target.tolerance if by_user else None,
            without=old.without,
            blind=manifest.blind,
        )
        plan = _planned(catalogue, paper, target.claim, request)
        if plan.dataset.missing:
            return
        plan.target.by_agent, plan.target.as_read = target.by_agent, target.as_read
        if target.tolerance_basis == GIVEN_SPREAD and plan.target.tolerance == target.tolerance:
            plan.target.tolerance_basis = GIVEN_SPREAD
        plan.companions = [] if manifest.cells else plan.companions
        plan.text, plan.received = old.text, old.received
        plan.settled, plan.corrections = old.settled, old.corrections
        account_for(plan, paper, catalogue)
        _add_baselines(folder.path, paper, plan, catalogue, blind=manifest.blind)
        folder.write_anew(plan)
    _add_cells(folder, Request(), folder.graph())


def open_claim(paper: Paper, claim: Claim, *, blind: bool, dir: str | Path | None = None) -> Folder:
    """The reproduction of exactly this claim, of a paper that is already read."""
    graph = Graph()
    if blind:
        papers.make_blind(graph, paper)
    plan = _planned(Catalogue(graph, paper), paper, claim, Request(blind=blind))
    path = naming.place(paper, plan.target.claim, Request(dir=dir, blind=blind))
    if not dir and Folder.exists(path) and not claim.is_same_cell(Folder(path).plan.target.claim):
        path = path.with_name(f"{path.name}-{naming.safe(claim.table)}")
    return _open_at(path, paper, plan, graph, blind=blind)


def _open_at(
    path: Path,
    paper: Paper,
    plan: Plan,
    graph: Graph,
    adviser: Adviser | None = None,
    *,
    blind: bool,
) -> Folder:
    catalogue, plan.text = Catalogue(graph, paper), digest_of(paper)
    if Folder.exists(path):
        return reopening.reopen(Folder(path), paper, plan, catalogue, adviser, blind=blind)
    if path.exists() and not path.is_dir():
        raise ReproError(f"{path} is a file. Give --dir a folder.")
    account_for(plan, paper, catalogue, adviser)
    Folder.claim(path)
    # First, so that a folder that exists is whole.
    _add_baselines(path, paper, plan, catalogue, blind=blind)
    folder = Folder.create(path, paper, plan, blind=blind)
    recall(folder)
    return folder


def _add_baselines(
    path: Path, paper: Paper, plan: Plan, catalogue: Catalogue, *, blind: bool
) -> None:
    beside = [reopening.baseline_plan(catalogue, paper, plan, each) for each in plan.companions]
    for each in beside:
        place = path / BASELINES / naming.safe(each.target.claim.method)
        if not Folder.exists(place):
            publish(Folder.create(place, paper, each, blind=blind))


def _resume(folder: Folder, request: Request) -> Folder:
    """Options may repeat what the folder is for. They cannot change it."""
    target, wanted = folder.plan.target, request.wanted()
    if request.table is not None:
        wanted = selection.Wanted()
    try:
        selection.matching([target.claim], wanted, Catalogue(Graph()))
        same = wanted.value is None or float(wanted.value) == target.claim.value
    except (ReproError, ValueError):
        same = False
    same &= request.tolerance in (None, target.tolerance)
    same &= request.spread in (None, target.claim.spread)
    same &= request.without in ([], folder.plan.without)
    if not same or (request.blind and not folder.manifest.blind):
        raise reopening.holds_another(folder)
    if request.dir and Path(request.dir).expanduser().resolve() != folder.path.resolve():
        raise ReproError("A reproduction is resumed where it is. Leave --dir out.")
    if request.data is not None:
        request.files = given_data.files_of(request, folder.manifest.paper, folder.graph())
    if not folder.plan.official:
        _give_data(folder, request)
        if request.files is not None:
            sources.supply(folder.plan.dataset.files, request.files)
    if request.table is not None and not folder.plan.official:
        _add_cells(folder, request, folder.graph())
    if request != Request(without=[], by_agent=request.by_agent):
        their_requests.take_in(folder, request, folder.graph())
    return folder
