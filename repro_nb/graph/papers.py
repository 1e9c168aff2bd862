"""Papers as the graph knows them."""

from rdflib import Literal

from repro_nb.core.errors import UnreachableError
from repro_nb.core.paper import Claim, Paper, Reference, Setting, Statistic
from repro_nb.graph.catalogue import MINIBATCH, Catalogue
from repro_nb.graph.library import Library
from repro_nb.graph.names import plain, split_label
from repro_nb.graph.store import Graph, Row
from repro_nb.papers.ids import pasted_id
from repro_nb.papers.read import read_paper


def make_blind(graph: Graph, paper: Paper) -> None:
    """Remove the paper's own code and runs, all that is not older than the paper, and the rules."""
    listed = Library(graph).listing_of(paper)
    graph.update("blind", target=listed.iri, month=Literal(listed.issued or "9999"))


def unstated(catalogue: Catalogue, paper: Paper) -> list[str]:
    """What the template for the paper's task needs, and the paper states nowhere.

    Where no dataset of the paper is known, this is what any training in batches needs, unless no
    method of the paper trains so.
    """
    datasets = (catalogue.dataset_for(claim) for claim in paper.claims)
    task = next((row["task"] for row in datasets if row), MINIBATCH)
    if task == MINIBATCH and _has_no_network(catalogue, paper):
        return []
    said = {each.name for each in paper.settings}
    needed = catalogue.parameters(task).values()
    return sorted(p.name for p in needed if p.name not in said and not p.from_claim)


def _has_no_network(catalogue: Catalogue, paper: Paper) -> bool:
    estimators = {
        plain(row["label"])
        for row in catalogue.techniques
        if row["fits_itself"] and "epochs" not in catalogue.parameters(row["unit"])
    }
    methods = {plain(split_label(claim.method)[0]) for claim in paper.claims}
    return bool(methods) and methods <= estimators


def read_or_recall(graph: Graph, paper: str, *, blind: bool = False) -> Paper:
    """With arXiv out of reach, a paper that the graph knows is taken from there.

    A blind run gets only the numbers to aim at, and nothing that was prepared of the set-up.
    """
    try:
        return read_paper(paper)
    except UnreachableError:
        wanted = pasted_id(paper)
        known = _recall(graph, wanted.id) if wanted else None
        if not (wanted and known) or wanted.version not in (None, known.version):
            raise
        if blind:
            return known.model_copy(update={"settings": [], "statistics": []})
        return known


def _recall(graph: Graph, arxiv_id: str) -> Paper | None:
    """The paper's facts from the graph, if it holds any of its claims."""
    library = Library(graph)
    listed = library.find(arxiv_id)
    claims = graph.select("claims", paper=listed.iri) if listed else []
    if not (listed and claims):
        return None
    source = claims[0]["source"]
    cited = {link["cited"] for link in graph.select("citations", citing=listed.iri)}
    return Paper(
        title=listed.title,
        arxiv_id=arxiv_id,
        version=claims[0]["version"],
        authors=[listed.creator] if listed.creator else [],
        year=int(listed.issued[:4]) if listed.issued else None,
        origin="the shipped graph, because arXiv is out of reach",
        claims=[_claim(each) for each in claims],
        settings=[
            Setting(
                name=each["name"],
                value=each["value"],
                applies_to=sorted(filter(None, each["scope"].split("|"))),
                section=each["at"],
            )
            for each in graph.select("settings", source=source)
        ],
        statistics=[
            Statistic(**each, value=float(each["printed"]))
            for each in graph.select("statistics", source=source)
        ],
        references=[
            Reference(title=each.title, arxiv_id=each.arxiv_id)
            for each in library.papers.values()
            if each.iri in cited
        ],
    )


def _claim(row: Row) -> Claim:
    conditions = {"variant": row["variant"]} if row["variant"] else {}
    fields = {**row, "value": row["printed"], "own": bool(row["own"]), "conditions": conditions}
    return Claim.model_validate(fields)
