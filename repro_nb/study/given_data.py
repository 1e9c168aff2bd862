"""The data that `--data` names, which may be a part of the paper's repository."""

from urllib.parse import quote

from repro_nb.core.archives import inside
from repro_nb.core.errors import ReproError
from repro_nb.core.execution import DataFile
from repro_nb.core.official import Checkout
from repro_nb.core.paper import NO_DATASET, Paper
from repro_nb.data import hosts, pins, sources
from repro_nb.graph.catalogue import Catalogue
from repro_nb.graph.store import Graph
from repro_nb.plan import column_roles, readers
from repro_nb.repos import checkouts
from repro_nb.repos.hosts.opening import local_path
from repro_nb.repos.subject import subject_for
from repro_nb.store.folder import Folder
from repro_nb.store.state import State
from repro_nb.study.request import IN_REPOSITORY, Request

_GITHUB = "https://github.com/"


def files_of(request: Request, paper: Paper, graph: Graph) -> list[DataFile] | None:
    if request.data is None:
        return None
    if request.data == sources.NO_FILES:
        return []
    if not request.data_in_repository:
        return sources.pin(request.data)
    named = None if request.repo is None else str(request.repo)
    path = inside(str(request.data).removeprefix(IN_REPOSITORY).strip())
    if path in (None, "."):
        raise ReproError("--data repo: takes a file or folder of the repository, as in repo:data.")
    where = "The repository"
    for each in checkouts.checkouts(named, paper, subject_for(paper, [], Catalogue(graph, paper))):
        where, is_local = (
            each.address,
            bool(named and local_path(named.rpartition("@")[0] or named)),
        )
        if (checkouts.tree(each) / str(path)).exists():
            return from_repository(each, str(path), hosted=not is_local)
    raise ReproError(
        f"{where} has no {path}. Check the path. If its README links to the data, give --data that"
        " address."
    )


def as_its_dataset(paper: Paper) -> Paper:
    """A paper with one table of results that names no dataset can only be about the given data."""
    if any(each.dataset for each in paper.claims) or len({c.table for c in paper.claims}) > 1:
        return paper
    claims = [
        each.model_copy(update={"doubts": [d for d in each.doubts if d != NO_DATASET]})
        for each in paper.claims
    ]
    return paper.model_copy(update={"claims": claims})


def read_columns_again(folder: Folder) -> None:
    """If a decision on them has changed."""
    dataset = folder.manifest.plan.dataset
    if dataset.columns and column_roles.is_stale(dataset.columns, values := State(folder).values):
        catalogue = Catalogue(folder.graph(), folder.manifest.paper)
        dataset.columns = readers.columns_under(catalogue, folder.plan, values) or dataset.columns
        folder.save()


def from_repository(checkout: Checkout, path: str, *, hosted: bool = True) -> list[DataFile]:
    """`hosted`: the files are the commit's, so that its host has them too."""
    source = checkouts.tree(checkout) / path
    files = [f.model_copy(update={"source": IN_REPOSITORY + path}) for f in sources.pin(source)]
    if hosted and checkout.address.startswith(_GITHUB) and files[0].name != pins.PACKED:
        root = f"{hosts.GITHUB_FILES}/{checkout.address.removeprefix(_GITHUB)}/{checkout.commit}"
        for file in files:
            file.url = f"{root}/{quote(f'{path}/{file.name}' if source.is_dir() else path)}"
    return files
