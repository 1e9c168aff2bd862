"""What a run of the authors' code adds to the graph: the settings it used, and what made it run."""

from rdflib import URIRef

from repro_nb.core.digests import digest
from repro_nb.core.entry import Fact
from repro_nb.graph import user_graph
from repro_nb.graph.catalogue import Catalogue
from repro_nb.graph.remedies import remedies
from repro_nb.graph.turtle import Document, Node, iri
from repro_nb.judge.experiment import Experiment
from repro_nb.notebook import patches
from repro_nb.plan import selection
from repro_nb.plan.conditions import qualifiers_of
from repro_nb.plan.official import ENVIRONMENT
from repro_nb.report import overview
from repro_nb.store import ledger
from repro_nb.study import effects


def document(catalogue: Catalogue, now: Experiment) -> tuple[URIRef, Document]:
    assert now.plan.official is not None
    checkout, claim = now.plan.official.checkout, now.plan.target.claim
    paper = catalogue.library.listing_of(now.folder.manifest.paper)
    run = (claim.method, claim.dataset, claim.conditions, checkout.commit, now.values["command"])
    source = iri(f"source:{paper.key}-observed-{digest(*run)}")
    dataset = catalogue.dataset_for(claim)
    node: Node = {
        "rdf:type": iri("rn:Code"),
        "rn:ofPaper": paper.iri,
        "rn:repository": checkout.address,
        "rn:commit": checkout.commit,
        "dct:issued": checkout.date and checkout.date[:7],
        "dct:license": checkout.licence,
        "rn:claim": selection.stored_key(claim),
        "rn:decides": _decisions(now),
        "rn:measured": effects.of_ablation(now, overview.report(now.folder)),
        "rn:remediedBy": [iri(f"remedy:{name}") for name in _remedies(catalogue, now)],
    }
    return source, {paper.iri: paper.node(*[dataset["task"]] if dataset else []), source: node}


def _decisions(now: Experiment) -> list[Node]:
    """Only of a command that the repository gives for the claim, with its method untouched."""
    assert now.plan.official is not None
    observed, claim = now.observation and now.observation.observed, now.plan.target.claim
    theirs = now.plan.official.offered(now.values["command"])
    changed = any(each.rating == "method" for each in patches.of(now.notebook))
    if not observed or now.refuted or changed or not theirs or theirs.doubts:
        return []
    when = {name: int(text) for name, text in qualifiers_of(claim) if text.isdecimal()}
    scope = {"datasets": [claim.dataset], "conditions": when}
    facts = (
        Fact(name=e.name, value=e.value, at=e.at, methods=[claim.method] * (not claim.own), **scope)
        for e in observed.settings
    )
    return [user_graph.fact_node(each) | {"rn:basis": "observed"} for each in facts]


def _remedies(catalogue: Catalogue, now: Experiment) -> list[str]:
    """Those in force when it ran."""
    if now.observation is None:
        return []
    used = {now.decisions[name].evidence.detail for name in ENVIRONMENT}
    used |= {each.remedy for each in ledger.applied(now.folder) if each.patch.cells}
    shims = str(now.values["shims"]).split()
    found = remedies(catalogue.graph)
    return [each.name for each in found if (each.shim in shims if each.shim else each.name in used)]
