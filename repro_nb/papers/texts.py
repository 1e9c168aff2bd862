"""The text of each paper that was read, kept in the cache.

A reproduction's folder and the graph hold a paper's facts and never its text, which may not be
ours to pass on. So the text is found again by the facts.
"""

import json
from contextlib import suppress
from dataclasses import asdict
from functools import cache
from pathlib import Path

from pydantic import TypeAdapter

from repro_nb.core.digests import digest
from repro_nb.core.files import write_atomically
from repro_nb.core.paper import Paper
from repro_nb.core.places import home
from repro_nb.papers.document import Document

# No later step changes these, while claims, settings and references are added to.
_IDENTITY = {"title", "arxiv_id", "version", "origin", "authors", "abstract", "tables"}

_unsaved: dict[Path, Document] = {}


def keep(paper: Paper, document: Document) -> None:
    """A later reading of the same paper replaces the earlier one."""
    path = _path(paper)
    try:
        write_atomically(path, json.dumps(asdict(document), default=sorted))
        _unsaved.pop(path, None)
    except OSError:  # reading a local file needs no writable home
        _unsaved[path] = document


def kept(paper: Paper) -> Document | None:
    path = _path(paper)
    if path not in _unsaved:
        with suppress(OSError, ValueError):
            return _adapter().validate_python(json.loads(path.read_bytes()))
    return _unsaved.get(path)


@cache
def _adapter() -> TypeAdapter[Document]:
    return TypeAdapter(Document)


def digest_of(paper: Paper) -> str:
    """Changes with the paper's text. Empty where that is not kept."""
    document = kept(paper)
    return digest(json.dumps(asdict(document), default=sorted), length=16) if document else ""


def _path(paper: Paper) -> Path:
    identity = json.dumps(paper.model_dump(include=_IDENTITY), sort_keys=True)
    return home() / "cache" / "texts" / f"{digest(identity, length=32)}.json"
