"""What a reproduction adds to the user's graph."""

from rdflib import URIRef

from repro_nb.core.digests import digest
from repro_nb.core.entry import Implementation, Link, Technique
from repro_nb.core.history import Progress, Update
from repro_nb.core.paper import Claim, Paper
from repro_nb.core.plan import Decision
from repro_nb.graph import neighbours, user_graph
from repro_nb.graph.catalogue import Catalogue
from repro_nb.graph.facts import method_key
from repro_nb.graph.store import Graph
from repro_nb.graph.turtle import Document, Node, iri, write_turtle
from repro_nb.judge.experiment import Experiment
from repro_nb.plan import selection
from repro_nb.report import overview
from repro_nb.store.folder import Folder
from repro_nb.study import effects, observed_facts

_COMPARABLE = ("reproduced", "inconclusive", "better_than_paper", "not_reproduced")


def write_back(folder: Folder, progress: Progress | None = None) -> None:
    """Record a run, in place of its own earlier record. A stranger's bundle adds nothing."""
    if folder.attempts and not folder.plan.received:
        try:
            user_graph.save(*_run(Catalogue(Graph()), folder))
        except OSError as error:
            if progress:
                progress(Update(text=f"The run was not added to your graph: {error}."))


def graph_of(folder: Folder) -> str:
    """A reproduction's part of the graph, as Turtle. It holds no quote and no code."""
    return write_turtle(_run(Catalogue(Graph()), folder)[1])


def remember_unit(folder: Folder, unit: Implementation) -> None:
    """Keep an author's unit for later plans of this paper, and of those that cite it."""
    if folder.plan.received:
        return
    catalogue, method = Catalogue(Graph()), folder.plan.target.claim.method
    paper = catalogue.library.listing_of(folder.manifest.paper)
    unit = unit.model_copy(update={"task": unit.task or folder.plan.task.name})
    source = iri(f"source:{paper.key}-written-{digest(method_key(method), unit.task)}")
    about = user_graph.within(source, "technique", "method")
    document = {
        paper.iri: paper.node(*filter(None, [catalogue.task_named(unit.task or "")])),
        source: {"rdf:type": iri("rn:Source"), "rn:ofPaper": paper.iri},
        about: user_graph.technique_node(Technique(name=method), paper, source),
        user_graph.within(source, "unit", "method"): user_graph.unit_node(
            catalogue, unit, about, source
        ),
    }
    user_graph.save(source, document)


def earlier_looks(catalogue: Catalogue, paper: Paper, claim: Claim) -> list[str]:
    """A folder counts its own looks at the test set. Those of other folders are worth a note."""
    rows = catalogue.graph.select("runs", paper=catalogue.library.listing_of(paper).iri)
    looks = [row["looks"] for row in rows if row["claim"] == selection.stored_key(claim)]
    note = f"Earlier runs of this claim in your graph: {len(looks)}, with {sum(looks)} looks"
    return [f"{note} at the test set in all."] if looks else []


def _run(catalogue: Catalogue, folder: Folder) -> tuple[URIRef, Document]:
    if (now := Experiment(folder)).plan.official:
        return observed_facts.document(catalogue, now)
    report, target = overview.report(folder), folder.plan.target
    claim = target.claim
    paper = catalogue.library.listing_of(folder.manifest.paper)
    first = [(each.started, each.execution.seconds) for each in folder.attempts[:1]]
    source = iri(f"source:{paper.key}-run-{digest(selection.stored_key(claim), first)}")
    task = catalogue.task_named(folder.plan.task.name)
    when = [
        {"rn:name": name, "rn:value": now.values[name]}
        for name, each in folder.plan.parameters.items()
        if each.from_claim and name in now.values
    ]
    run = {
        "rdf:type": iri("rn:Run"),
        "rn:ofPaper": paper.iri,
        "prov:endedAtTime": folder.attempts[-1].started if folder.attempts else "not yet",
        "rn:claim": selection.stored_key(claim),
        "rn:method": folder.plan.model.name if folder.plan.model else claim.method,
        "rn:dataset": folder.plan.dataset.name,
        "rn:metric": target.metric,
        "rn:printed": claim.printed or str(claim.value),
        "rn:at": claim.table if claim.table and target.as_read is None else target.source,
        "rn:verdict": report.verdict,
        "rn:mean": report.results[0].mean,
        "rn:gap": report.results[0].gap_percent,
        "rn:looks": report.test_looks,
        "rn:trials": effects.trials(folder),
        "rn:blind": report.blind,
        "rn:decides": [_decision(now, each, when) for each in now.decisions.values()],
        "rn:repaired": effects.of_repairs(folder),
        "rn:measured": effects.of_searches(now) + effects.of_ablation(now, report),
        "rn:links": _links(catalogue, folder.manifest.paper),
    }
    return source, {paper.iri: paper.node(*filter(None, [task])), source: run}


def _decision(now: Experiment, decision: Decision, when: list[Node]) -> Node:
    return {
        "rn:name": decision.name,
        "rn:value": decision.value,
        "rn:source": decision.source,
        "rn:basis": _basis(now, decision),
        "rn:at": str(decision.evidence),
        "rn:when": when if decision.kind == "training" else [],
    }


def _basis(now: Experiment, decision: Decision) -> str | None:
    """A match with the paper never vouches for a protocol, and an edited notebook for nothing."""
    if now.verdict not in _COMPARABLE or now.edited or decision.source == "user":
        return None
    if decision.source == "stated":
        return "stated" if decision.evidence.kind in ("sentence", "record") else None
    if decision.kind == "protocol":
        return "calibration" if decision.evidence.confirmed_by else None
    if decision.evidence.kind == "search" or decision.evidence.kept_in:
        return "validation"
    if decision.evidence.kind == "author":  # like the user's, it may follow a look
        return None
    return "reproduced" if now.verdict == "reproduced" and decision.source != "default" else None


def _links(catalogue: Catalogue, paper: Paper) -> list[Node]:
    """The references that matter most, and those that the graph knows."""
    library = catalogue.library
    weights = {each.title: weight for each, weight in neighbours.prune(catalogue.graph, paper)}
    links = (
        Link(
            title=each.title,
            arxiv_id=each.arxiv_id,
            relation=neighbours.relation(each),
            weight=weights.get(each.title),
        )
        for each in paper.references
        if each.title in weights or library.find(each.arxiv_id, each.title)
    )
    return [user_graph.link_node(library, each) for each in links]
