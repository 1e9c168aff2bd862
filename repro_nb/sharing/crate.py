"""A bundle's files, and their description as an RO-Crate."""

import json
from datetime import UTC, datetime
from importlib import metadata
from typing import Any
from urllib.parse import quote

import nbformat
from nbformat import NotebookNode

from repro_nb.core.history import Attempt
from repro_nb.sharing import archive, standalone
from repro_nb.sharing.layout import MANIFEST, PACKAGES, REPORT
from repro_nb.sharing.snapshot import Snapshot
from repro_nb.store.folder import BASELINES, EXPERIMENTS, NOTEBOOK

SPECIFICATION = "https://w3id.org/ro/crate/1.3"
DESCRIPTION = "ro-crate-metadata.json"
DATA = "data.json"

Entity = dict[str, Any]

_KINDS = {
    NOTEBOOK: ("application/x-ipynb+json", "The notebook, with the outputs that it gave"),
    MANIFEST: ("application/json", "The paper's facts, the plan and the log of repairs"),
    REPORT: ("application/json", "The verdict and its evidence"),
    PACKAGES: ("text/plain", "The exact packages of the kernel that ran the notebook"),
    DATA: ("application/json", "The dataset's origin, licence and checksums"),
    "attempt.json": ("application/json", "What one execution was for, and what it reported"),
    "graph.ttl": ("text/turtle", "The reproduction's part of the knowledge graph"),
    "report.html": ("text/html", "The report"),
}


def bundle(snapshot: Snapshot, notebook: NotebookNode, page: str, graph: str) -> archive.Contents:
    texts = {"report.html": page, "graph.ttl": graph, **_reproduction(snapshot, notebook)}
    for name, baseline in snapshot.baselines.items():
        apart = not baseline.manifest.in_study
        own = _reproduction(baseline, standalone.standalone(baseline) if apart else None)
        place = EXPERIMENTS if snapshot.manifest.cells else BASELINES
        texts |= {f"{place}/{name}/{path}": text for path, text in own.items()}
    files = {name: text.encode(errors="replace") for name, text in texts.items()}
    return archive.seal({DESCRIPTION: _describe(snapshot, files).encode(), **files})


def _reproduction(snapshot: Snapshot, notebook: NotebookNode | None) -> dict[str, str]:
    pins = [f"{name}=={version}" for name, version in snapshot.packages.items()]
    heading = f"# Python {snapshot.python}" if snapshot.python else "# No kernel has reported."
    texts = {
        **({NOTEBOOK: nbformat.writes(notebook)} if notebook else {}),
        MANIFEST: snapshot.manifest.as_json(),
        REPORT: snapshot.report.model_dump_json(indent=1),
        PACKAGES: "\n".join([heading, *pins, ""]),
        DATA: snapshot.plan.dataset.model_dump_json(indent=1, exclude={"reader"}),
    }
    for attempt, executed in snapshot.attempts:
        texts[f"{_place(attempt)}/attempt.json"] = attempt.model_dump_json()
        texts[f"{_place(attempt)}/{NOTEBOOK}"] = nbformat.writes(executed)
    return texts


def _place(attempt: Attempt) -> str:
    return f"attempts/{attempt.number:03}"


def _link(identifier: str) -> Entity:
    return {"@id": identifier}


def _describe(snapshot: Snapshot, files: dict[str, bytes]) -> str:
    report, paper, dataset = snapshot.report, snapshot.manifest.paper, snapshot.plan.dataset
    version = f"v{paper.version}" if paper.version else ""
    article = f"https://arxiv.org/abs/{paper.arxiv_id}{version}" if paper.arxiv_id else "#paper"
    runs = [_run(attempt) for attempt, _ in snapshot.attempts]
    date = snapshot.attempts[-1][0].started if runs else datetime.now(UTC).date().isoformat()
    data = [
        {"@id": f"#data-{number}", "@type": "CreativeWork", "name": each.name}
        | {"url": each.url, "sha256": each.sha256}
        for number, each in enumerate(dataset.files, 1)
    ]
    entities: list[Entity] = [
        {"@id": DESCRIPTION, "@type": "CreativeWork", "about": _link("./")}
        | {"conformsTo": _link(SPECIFICATION)},
        {
            "@id": "./",
            "@type": "Dataset",
            "name": f"A reproduction of {report.results[0].label} from “{report.title}”",
            "description": f"Verdict: {report.verdict or 'not run yet'}. {report.explanation}",
            "datePublished": date,
            "license": "None is stated. Ask the sender.",
            "schemaVersion": str(archive.FORMAT_VERSION),
            "mainEntity": _link(quote(report.notebook)),
            "citation": _link(article),
            "mentions": [_link(each["@id"]) for each in runs] + [_link("#data"), _link("#tool")],
            "hasPart": [_link(quote(name)) for name in files],
        },
        *(_file(name, content) for name, content in files.items()),
        {"@id": article, "@type": "ScholarlyArticle", "name": report.title}
        | {"creditText": ", ".join(paper.authors)},
        {"@id": "#data", "@type": "CreativeWork", "name": dataset.name}
        | {
            "creditText": dataset.creator,
            "description": f"From {dataset.origin}.",
            "license": dataset.licence,
        }
        | {"sha256": dataset.sha256, "hasPart": [_link(each["@id"]) for each in data]},
        *data,
        {"@id": "#tool", "@type": "SoftwareApplication", "name": "repro_nb"}
        | {"version": metadata.version("repro-nb")},
        *runs,
    ]
    graph = [{name: value for name, value in each.items() if value} for each in entities]
    document = {"@context": f"{SPECIFICATION}/context", "@graph": graph}
    return json.dumps(document, indent=1)


def _file(name: str, content: bytes) -> Entity:
    form, description = _KINDS[name.rpartition("/")[2]]
    return {
        "@id": quote(name),
        "@type": ["File", "SoftwareSourceCode"] if name.endswith(NOTEBOOK) else "File",
        "name": name,
        "description": description,
        "encodingFormat": form,
        "contentSize": str(len(content)),
        "sha256": archive.sha256(content),
    }


def _run(attempt: Attempt) -> Entity:
    status = "Completed" if attempt.sound else "Failed"
    return {
        "@id": f"#attempt-{attempt.number}",
        "@type": "CreateAction",
        "name": f"Attempt {attempt.number}: {', '.join(attempt.steps)}",
        "startTime": attempt.started,
        "actionStatus": _link(f"http://schema.org/{status}ActionStatus"),
        "instrument": _link(f"{_place(attempt)}/{NOTEBOOK}"),
        "object": _link("#data"),
        "result": _link(f"{_place(attempt)}/attempt.json"),
    }
