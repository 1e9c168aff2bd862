"""Files given with `--data` that are, byte for byte, those of a dataset in the graph."""

from repro_nb.core.execution import DataFile
from repro_nb.core.paper import Claim, Paper
from repro_nb.data import cache
from repro_nb.data.downloads import at_hand, contents
from repro_nb.graph.catalogue import Catalogue
from repro_nb.graph.store import Row
from repro_nb.plan.conditions import backbone_of, read_conditions


def dataset_of(catalogue: Catalogue, claim: Claim, files: list[DataFile]) -> Row | None:
    """The claim's dataset, if these are all its files and no others."""
    row = catalogue.dataset_for(claim)
    if not (row and files and at_hand(files)):
        return None
    return row if {f.sha256 for f in files} == {f.sha256 for f in catalogue.files(row)} else None


def beyond_its_templates(catalogue: Catalogue, paper: Paper, claim: Claim, dataset: Row) -> str:
    """What the claim needs that the dataset's templates lack, if anything."""
    task = dataset["task"]
    if not catalogue.metric(claim.metric, task):
        return claim.metric or "a number without a metric"
    needed = catalogue.needs(task, catalogue.technique(claim.method, task))
    known = catalogue.graph.select("qualifiers", task=task)
    unknown = read_conditions(claim, needed, known).unknown
    return ", ".join(each for each in unknown if each != backbone_of(paper, claim))


def adopt(catalogue: Catalogue, dataset: Row, files: list[DataFile]) -> None:
    """Cache them under the graph's names, so that nothing is downloaded."""
    paths = contents(files)
    given = {each.sha256: paths[each.name] for each in files}
    for file in catalogue.files(dataset):
        if not cache.holds(file):
            cache.copy_in(given[file.sha256], file)
