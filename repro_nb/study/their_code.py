"""Giving a study experiments that run the authors' code."""

from collections.abc import Iterable, Sequence
from contextlib import nullcontext, suppress
from functools import cached_property

from repro_nb.core import places
from repro_nb.core.errors import ReproError
from repro_nb.core.execution import DataFile
from repro_nb.core.official import Checkout, Command, Needs, Official
from repro_nb.core.paper import Claim, Paper, Value
from repro_nb.core.plan import Dataset, Plan
from repro_nb.core.study import HEADLINE
from repro_nb.data.downloads import at_hand
from repro_nb.graph.catalogue import Catalogue
from repro_nb.graph.remedies import remedies
from repro_nb.notebook import compose
from repro_nb.notebook.cells import source_hash
from repro_nb.plan import symbols
from repro_nb.plan.authored import known_values
from repro_nb.plan.claim_sentences import own_sentences
from repro_nb.plan.official import for_their_code
from repro_nb.plan.planner import make_plan
from repro_nb.plan.setup_sentences import account_for
from repro_nb.report.in_notebook import publish
from repro_nb.repos import checkouts
from repro_nb.repos.commands import Commands, subject_for
from repro_nb.repos.subject import Subject
from repro_nb.store import ledger
from repro_nb.store.folder import Folder
from repro_nb.study import cells
from repro_nb.study.their_units import for_plain_values


class Repository:
    """A paper's repository, at the first of its commits that has one command for the headline."""

    checkout: Checkout
    commands: Commands

    def __init__(
        self,
        paper: Paper,
        catalogue: Catalogue,
        headline: Plan,
        found: str | Sequence[Checkout] | None,
        command: str | None = None,
    ) -> None:
        """`found` is what the user named, or commits that are at hand. None finds the paper's."""
        self.paper, self.catalogue, claim = paper, catalogue, headline.target.claim
        subject = subject_for(paper, [claim], catalogue)
        named = found is None or isinstance(found, str)
        listed: Iterable[Checkout] = checkouts.checkouts(found, paper, subject) if named else found  # type: ignore[arg-type,assignment]
        tried: list[tuple[int, Checkout, Commands]] = []
        remaining = iter(listed)
        for self.checkout in remaining:
            sure = self._read(subject, headline, command)
            tried.append(({1: 0, 0: 2}.get(len(sure), 1), self.checkout, self.commands))
            if len(sure) == 1:
                break
        if len(sure) == 1 and not sure[0].is_documented:
            source = self.commands.source(sure[0])
            with suppress(ReproError):
                for self.checkout in remaining:  # the authors may since have said how to start it
                    told = self._read(subject, headline, command)
                    is_told = len(told) == 1 and told[0].is_documented
                    is_new = is_told and told[0].text != sure[0].text
                    if is_new and self.commands.source(told[0]) == source:
                        return
        _, self.checkout, self.commands = min(tried, key=lambda each: each[0])

    def _read(self, subject: Subject, headline: Plan, command: str | None) -> list[Command]:
        """Turns to `checkout`, and gives its commands for the headline that are no guess."""
        checkouts.restore(self.checkout, None)
        self.commands = Commands(self.checkout, subject)
        fitting = [self.commands.given(command)] if command else self._fitting(headline)
        return [each for each in fitting if each.program and not each.is_guess]

    def plan(self, ours: Plan, command: str | None = None) -> Plan:
        claim, fitting = ours.target.claim, self._fitting(ours)
        chosen = self.commands.given(command) if command else next(iter(fitting), None)
        claims = {ours.target.metric: claim}
        higher = {ours.target.metric: ours.target.higher_is_better}
        for other in (c for c in self.paper.claims if _run_of(c) == _run_of(claim) and c.metric):
            target = cells.target_for(self.paper, ours, other, self.catalogue)
            claims.setdefault(target.metric, other)
            higher.setdefault(target.metric, target.higher_is_better)
        official = Official(
            checkout=self.checkout,
            commands=fitting,
            program=chosen.program if chosen else "",
            needs=self.commands.needs(chosen) if chosen else Needs(),
            claims=claims,
            higher_is_better=higher,
            stated=self._stated(ours),
            symbols=symbols.values_in(own_sentences(self.catalogue, self.paper, ours.target.claim)),
        )
        ours.target = for_plain_values(self.catalogue, self.paper, ours.target)
        account_for(ours, self.paper, self.catalogue)
        source = self.commands.source(chosen) if chosen else ""
        plan = for_their_code(ours, official, source, remedies(self.catalogue.graph))
        files = plan.dataset.files
        shipped = all(file.name.rpartition("/")[2].lower() in self._names for file in files)
        if shipped or (files[0].url and places.offline() and not at_hand(files)):
            plan.dataset = _with_files(plan, [])
        return plan

    @cached_property
    def _names(self) -> set[str]:
        return {path.name.lower() for path in checkouts.tree(self.checkout).rglob("*")}

    def _fitting(self, ours: Plan) -> list[Command]:
        stated = {name: value for name, (value, _) in self._stated(ours).items()}
        files = [file.name for file in ours.dataset.files if not file.url]
        return self.commands.find(ours.target.claim, stated, files)

    def _stated(self, ours: Plan) -> dict[str, tuple[Value, str]]:
        said = [each for name in ours.offers if (each := ours.stated(name))]
        said += known_values(self.catalogue.graph, self.paper, ours.target.claim, with_code=False)
        return {each.name: (each.value, each.evidence.origin) for each in reversed(said)}


def _run_of(claim: Claim) -> object:
    return claim.table, claim.method, claim.dataset, claim.conditions


def _with_files(plan: Plan, files: list[DataFile]) -> Dataset:
    origin = (files[0].source or "files on this machine") if files else "the repository"
    about = {"creator": "", "origin": origin, "licence": files[0].licence if files else ""}
    return plan.dataset.model_copy(update={"files": files, **about})


def checkouts_of(folder: Folder) -> list[Checkout]:
    """The commit that the study runs, or else those that the user named for it."""
    plans = (each.plan for each in (folder, *folder.companions()))
    used = next((plan.official.checkout for plan in plans if plan.official), None)
    return [used] if used else folder.manifest.checkouts


def add(
    folder: Folder, claims: Sequence[Claim], repository: Repository, command: str | None = None
) -> None:
    """Cells for these claims. `command` is the user's, for the headline."""
    manifest, headline, catalogue = folder.manifest, folder.plan, repository.catalogue
    present = {cell.target.claim.place for cell in manifest.cells if cell.code == "authors"}
    present |= {headline.target.claim.place} if headline.official else set()
    names: dict[str, str | None] = {}
    for cell in (each for each in manifest.cells if each.code == "authors"):
        names[repr(_run_of(cell.target.claim))] = cell.experiment
    if headline.official:
        names[repr(_run_of(headline.target.claim))] = HEADLINE
    for claim in {c.place: c for c in claims if c.place not in present}.values():
        is_headline, run = claim.place == headline.target.claim.place, repr(_run_of(claim))
        if run not in names:
            given = (
                headline.dataset.files if claim.dataset == headline.target.claim.dataset else None
            )
            files = given if given and not given[0].url else None
            ours = make_plan(catalogue, manifest.paper, claim, files=files)
            ours.target = (
                headline.target
                if is_headline
                else cells.target_for(manifest.paper, headline, claim, catalogue)
            )
            plan = repository.plan(ours, command if is_headline else None)
            plan.dataset = _with_files(plan, files) if files else plan.dataset
            assert plan.official is not None
            names[run] = (
                cells.name_for(claim, "authors") if plan.official.commands or is_headline else None
            )
            name = names[run]
            is_new = name and name not in folder.companion_paths()
            if name and is_new and (apart := folder.add_experiment(name, plan)):
                publish(apart)
        if names[run] or headline.official:
            cell = cells.cell_for(folder, claim, catalogue)
            target = headline.target if is_headline else cell.target
            target = for_plain_values(catalogue, manifest.paper, target)
            facts = {"target": target, "experiment": names[run], "code": "authors"}
            manifest.cells.append(cell.model_copy(update=facts))
    folder.save()


def of_headline(folder: Folder) -> Folder | None:
    """The experiment in which their code answers the headline."""
    if folder.plan.official:
        return folder
    name = folder.twin_of(folder.plan.target.claim)
    return Folder(folder.companion_paths()[name], folder) if name else None


def set_command(folder: Folder, command: str) -> None:
    if (its := of_headline(folder)) is not None:
        with its.exclusive() if its is not folder else nullcontext():
            ledger.restore(its)
            if its.notebook().values()["command"] != command:
                ledger.set_values(its, {"command": command})
            publish(its)


def check_repository(folder: Folder, named: str, catalogue: Catalogue) -> None:
    """A folder stays with its commit. Running an older copy of changed code would mislead."""
    paper, used = folder.manifest.paper, checkouts_of(folder)
    if used and not checkouts.tree(used[0]).is_dir():
        checkouts.restore(used[0], named)
        return
    subject = subject_for(paper, [folder.plan.target.claim], catalogue)
    found = list(checkouts.checkouts(named, paper, subject))
    if used is folder.manifest.checkouts:
        folder.manifest.checkouts = found
        folder.save()
    elif used[0].folder not in [each.folder for each in found]:
        raise ReproError(
            f"{folder.path} runs {used[0].address} at {used[0].commit[:12]}, and --repo now gives"
            " other files. Leave --repo out to go on, or load the paper anew with --dir."
        )


def give_data(folder: Folder, files: list[DataFile]) -> None:
    """For each experiment of their code on the headline's dataset."""
    sums = [(file.name, file.sha256) for file in files]
    for each in (folder, *filter(folder.has_data_of, folder.companions())):
        if each.plan.official and [(f.name, f.sha256) for f in each.plan.dataset.files] != sums:
            notebook, manifest = each.notebook(), each.manifest
            manifest.plan.dataset = _with_files(each.plan, files)
            if (cell := notebook.cell("dataset")) is not None:
                cell.source = compose.dataset_cell(manifest.plan)
                manifest.composed["dataset"] = manifest.locked["dataset"] = source_hash(cell.source)
            each.save(notebook)
