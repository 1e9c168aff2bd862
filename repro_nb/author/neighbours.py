"""What the graph offers an author: the pruned neighbours' units and decisions, and the rules."""

from repro_nb.core.authoring import Example, NeighbourBrief
from repro_nb.core.errors import ReproError
from repro_nb.core.paper import Paper
from repro_nb.core.plan import Neighbour, Plan
from repro_nb.core.recovery import Offer
from repro_nb.graph import retrieval
from repro_nb.graph.catalogue import Catalogue
from repro_nb.graph.facts import Decided, facts_of, method_key
from repro_nb.graph.neighbours import weigh
from repro_nb.graph.store import Graph, Row
from repro_nb.plan.subject import subject_of
from repro_nb.store.folder import Folder

MOST_DECISIONS = 20
"""Of one neighbour."""
MOST_EXAMPLES = 4
MOST_ON_THE_DATASET = 3

_BASES = {"code": "in its code", "text": "in its text", "run": "in a run of ours"}


def briefs(folder: Folder, graph: Graph) -> tuple[list[NeighbourBrief], list[Example]]:
    """The weightiest neighbour first, and the code of the units that help most."""
    plan, paper = folder.plan, folder.manifest.paper
    if "relational" in plan.without:
        return [], []
    catalogue, claim = Catalogue(graph, paper), plan.target.claim
    subject = subject_of(catalogue, paper, claim)
    datasets = subject.datasets | {str(row["dataset"]) for row in [subject.dataset] if row}
    offers = {o.neighbour: o for unit in plan.recovery.units for o in unit.offers}
    found, examples = [], []
    related = _related(catalogue, paper, plan, datasets) if plan.task.general else []
    for each in [*plan.neighbours, *related]:
        if (listed := catalogue.library.find(None, each.title)) is None:
            continue
        offer = offers.get(each.title)
        rows = {r["unit"]: r for r in graph.select("units", paper=listed.iri)}.values()
        verified = {r["name"] for r in rows if r["status"] in ("runs", "checked")}
        kept = [r for r in rows if r["status"] != "unverified" or r["name"] not in verified]
        units = [_labelled(catalogue, r, claim.method, offer) for r in kept if _usable(r)]
        examples += [unit for unit in units if unit.label != "new" or plan.task.general]
        facts = facts_of(graph, [listed.iri]).get(listed.iri, [])
        labels = {unit.name: unit.label or "new" for unit in units}
        decisions = _decisions(facts, datasets)
        found.append(NeighbourBrief(**each.model_dump(), units=labels, decisions=decisions))
    named = {each.name for each in examples}
    for other in retrieval.code_for(graph, paper, claim.method):
        if other.name not in named:
            other.label = "adapt" if other.change else "new"
            examples.append(other)
    for example in examples if plan.task.general else []:
        example.description += " It was written for another interface."
    return found, examples[:MOST_EXAMPLES]


def _related(catalogue: Catalogue, paper: Paper, plan: Plan, datasets: set[str]) -> list[Neighbour]:
    """With no template, a plan borrows nothing. Its author can still read what others decided."""
    library, graph = catalogue.library, catalogue.graph
    itself, taken = library.listing_of(paper).iri, {each.title for each in plan.neighbours}
    others = [p for p, each in library.papers.items() if p != itself and each.title not in taken]
    facts = facts_of(graph, others)
    useful = {*facts, *(row["paper"] for row in graph.select("units") if _usable(row))} & {*others}
    cited = {p: reference for p, reference in library.cited_by(paper).items() if p in useful}
    alike = [p for p in others if any(fact.datasets & datasets for fact in facts.get(p, []))]
    shared = [int(each in alike) for each in cited]
    weights = dict(zip(cited, weigh(paper, list(cited.values()), shared), strict=True))
    best = sorted(filter(weights.__getitem__, cited), key=lambda each: -weights[each])
    return [
        Neighbour(
            title=library.papers[each].title,
            arxiv_id=library.papers[each].arxiv_id,
            weight=round(weights.get(each, 0.0), 3),
            reason="cited" if each in cited else "uses the same dataset",
        )
        for each in best + [each for each in alike if each not in best][:MOST_ON_THE_DATASET]
    ]


def rules(plan: Plan) -> list[str]:
    """Of the clusters nearest to the paper. A plan without common practice has none."""
    return [f"{rule.wording} {rule.grounds}." for rule in plan.recovery.rules]


def unit(folder: Folder, name: str) -> list[Example]:
    require(folder.plan, "relational")
    graph, method = folder.graph(), folder.plan.target.claim.method
    rows = {row["unit"]: row for row in graph.select("units") if _usable(row)}.values()
    found = [row for row in rows if method_key(row["name"]) == method_key(name)]
    if not found:
        known = ", ".join(sorted({str(row["name"]) for row in rows})[:200])
        raise ReproError(f"The graph has no unit of that name. It has: {known}.")
    return [retrieval.example(Catalogue(graph), row, method) for row in found[:MOST_EXAMPLES]]


def require(plan: Plan, *parts: str) -> None:
    if off := [each for each in plan.without if each in parts]:
        raise ReproError(f"This folder was loaded --without {off[0]}, so the graph is closed.")


def _usable(row: Row) -> bool:
    return bool(row["status"] != "failed")


def _labelled(catalogue: Catalogue, row: Row, method: str, offer: Offer | None) -> Example:
    """A neighbour's label is for the one of its units that its change names."""
    found = retrieval.example(catalogue, row, method)
    found.label = "adapt" if found.change else "new"
    if offer and offer.label != "new" and (found.name in offer.change or not offer.change):
        found.label, found.change = offer.label, offer.change
    return found


def _decisions(facts: list[Decided], datasets: set[str]) -> list[str]:
    """What was seen in a run of its code comes first, and then what holds for this dataset."""
    facts = [f for f in facts if not f.datasets or f.datasets & datasets]
    facts = [f for f in facts if f.kind != "run" or f.basis]
    facts.sort(key=lambda f: (f.basis != "observed", not f.datasets, f.kind != "code"))
    lines: dict[object, str] = {}
    for fact in facts:
        basis = "observed in a run of its code" if fact.basis == "observed" else _BASES[fact.kind]
        scope = sorted(each.rpartition(":")[2] for each in fact.methods)
        scope += [f"{name} {value}" for name, value in fact.when.items()]
        limits = f", for {', '.join(scope)}" * bool(scope)
        lines.setdefault((fact.name, limits), f"{fact.name} = {fact.value!r} ({basis}{limits})")
    return list(lines.values())[:MOST_DECISIONS]
