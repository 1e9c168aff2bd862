"""The user's steps, as an MCP client may take them: it can neither unlock nor approve anything."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, Unpack

from repro_nb.api import authoring, looking_up, reproducing, withholding
from repro_nb.author import masking, paper_text, units
from repro_nb.core.authoring import Excerpt, Passages
from repro_nb.core.errors import ReproError
from repro_nb.core.history import Progress, Update
from repro_nb.core.report import Report
from repro_nb.data import hosts
from repro_nb.data.local_files import in_mirror
from repro_nb.data.sources import NO_FILES, is_named, is_url
from repro_nb.graph import user_query
from repro_nb.graph.store import Graph
from repro_nb.judge.experiment import Experiment
from repro_nb.papers.passages import all_passages, best_matches
from repro_nb.report import in_notebook
from repro_nb.report.next_step import next_step as _next_step
from repro_nb.repos.hosts.opening import remote_of
from repro_nb.runs import tools
from repro_nb.runs.loop import NOT_COMPARABLE
from repro_nb.store import ledger
from repro_nb.store.folder import Folder
from repro_nb.study import leading
from repro_nb.study.request import IN_REPOSITORY, Request

Offers = dict[str, Path | str]
"""The paths and URLs that the user lets a client use, by their names."""


def offers(given: Sequence[str | Path]) -> Offers:
    found: Offers = {}
    for each in given:
        if is_url(str(each)):
            found[hosts.shown(str(each))] = str(each)
        elif (path := Path(each).expanduser().absolute()).exists():
            found[str(path) if path.name in found else path.name] = path
        else:
            raise ReproError(f"--data {path} does not exist. Check the path.")
    return found


def load(
    paper: str, data: str | None, offered: Offers, progress: Progress, **options: Any
) -> Report:
    """A value that the client gives needs approval."""
    if (repo := options.get("repo")) is not None:
        named = offered.get(repo)
        remote = None if named or Path(repo).exists() else remote_of(repo.partition("@")[0])
        if not (named or (remote and remote.git)):
            raise ReproError(
                "A client can name only a repository on a known host, or a folder that the user"
                " gave to `repro mcp --data`."
            )
        options["repo"] = named or repo
    request = Request(data=_data(data, offered), by_agent=True, **options)
    try:
        return reproducing.load_for(paper, request, progress=progress)
    except ReproError as error:  # it may list claims to choose from
        with suppress(ReproError):
            error.args = (masking.of_results(looking_up.read(paper).claims)(str(error)),)
        raise


def run(folder: str, progress: Progress, **options: Any) -> Report:
    """Code that was edited in the file may be the client's own, so it is treated as foreign."""
    opened = Folder(Path(folder))
    for each in (opened, *opened.companions()):
        with each.exclusive():
            ledger.restore(each)
            now = Experiment(each)
            unlocked = any(d.evidence.kind == "edited" for d in now.decisions.values())
            if now.edited or unlocked:
                each.manifest.unattributed = True
                each.save()
    mask = withholding.mask_for(folder) or str

    def tell(update: Update) -> None:
        if update.text.lstrip().startswith((NOT_COMPARABLE, reproducing.CLAIM)):
            update = Update(text=mask(update.text))
        progress(update)

    return reproducing.run(opened.path, model="none", progress=tell, **options)


def use(name: str, place: str, arguments: dict[str, Any], **how: Unpack[authoring.How]) -> object:
    """One of an author's tools. A paper can be searched, and the graph asked, before any `load`."""
    if name == "query_graph" and not place:
        (graph := Graph()).update("without_results")
        return user_query.answer(graph, **arguments)
    if name == "search_paper" and not (place.strip() and Folder.exists(Path(place))):
        return _search_unloaded(place, **arguments)
    folder = leading.at(place) if name in ("findings", "propose_repair") else Folder(Path(place))
    if name in tools.READING:
        return getattr(tools.Reading(folder), name)(**arguments)
    with authoring.tools_for(folder, **how) as at_hand:
        return getattr(at_hand, name)(**arguments)


def _search_unloaded(paper: str, query: str = "", most_characters: int = 8000) -> Passages:
    tools.require_length(most_characters)
    read = looking_up.read(paper)
    among = paper_text.masked(all_passages(read), masking.of_results(read.claims))
    found = best_matches(among, query, most_characters)
    return Passages(passages=[Excerpt(**each.model_dump()) for each in found])


def undo(folder: str) -> Report:
    opened = Folder(Path(folder))
    with opened.exclusive():
        ledger.restore(opened)
        last = ledger.last_undoable(opened)
        if last.diagnosis == "user" or (last.origin == "rule" and last.approved):
            raise ReproError(f"The last change is the user's ({last.action}). Only they undo it.")
        if last.patch.unit:
            units.require_unseen_test(Experiment(opened), last.patch.unit.slot)
        ledger.revert(opened, last, by_user=True)
        return in_notebook.publish(opened)


def next_step(folder: str) -> str:
    return _next_step(Experiment(Folder(Path(folder))))


def _data(name: str | None, offered: Offers) -> str | Path | None:
    if name is None or name == NO_FILES or is_named(name) or name.startswith(IN_REPOSITORY):
        return name
    given = next((each for key, each in offered.items() if name in (key, str(each))), None)
    if found := given or in_mirror(name):
        return found
    known = ", ".join(offered) or "none"
    raise ReproError(
        f"No data are offered under the name {name!r}. Name hf:OWNER/NAME, openml:ID, a dataset of"
        f" the mirror, or what the user passed to `repro mcp --data` ({known})."
    )
