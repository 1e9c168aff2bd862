"""From whatever the user names as the paper to what it claims and states."""

import os
import re
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

from repro_nb.core.errors import ReproError, UnreachableError
from repro_nb.core.paper import Paper, TableContext
from repro_nb.core.places import mirror
from repro_nb.core.protocol import VAGUE
from repro_nb.papers.arxiv import Arxiv
from repro_nb.papers.claims.reading import read_tables
from repro_nb.papers.document import Document
from repro_nb.papers.files import read_document
from repro_nb.papers.ids import ArxivId, parse_arxiv_id, pasted_id, year_of
from repro_nb.papers.references import read_references, read_repositories
from repro_nb.papers.scholar import enrich
from repro_nb.papers.settings import read_settings
from repro_nb.papers.text import plain
from repro_nb.papers.texts import keep

# The PDF comes first because only it gives page numbers.
_MIRRORED = ("paper.pdf", "source", "paper.html", "paper.md")


def read_paper(paper: str) -> Paper:
    """Read a local file, folder or archive, or the paper whose arXiv id the text holds.

    An id is looked up in the mirror, then the cache, then on arXiv. UnreachableError means that
    arXiv was needed and is out of reach; any other bad input raises ReproError.
    """
    path = _local_path(paper)
    # A reproduction's folder may be named after its id, and must not hide the paper.
    if path and not (parse_arxiv_id(paper) and path.is_dir()):
        document, kind = read_document(path)
        return _facts(document, f"a local copy ({kind})")
    wanted = pasted_id(paper)
    read = (_from_mirror(wanted) or _from_arxiv(wanted)) if wanted else _confirmed(paper.strip())
    enrich(read)
    return read


def _confirmed(text: str) -> Paper:
    """A number that nothing marks as an id is one if the text also has that paper's title."""
    perhaps = pasted_id(text, marked=False)
    if perhaps is None:
        raise ReproError(_not_found(text))
    whose = ""
    with suppress(ReproError):
        read = _from_mirror(perhaps) or _from_arxiv(perhaps)
        if plain(read.title) and plain(read.title) in plain(text):
            return read
        whose = f' ("{read.title}")'
    raise ReproError(
        f"{text[:200]!r} is no file, and its number may or may not be an arXiv id. "
        f"If you mean arXiv:{perhaps}{whose}, give that id alone."
    )


def _local_path(paper: str) -> Path | None:
    for spelling in (paper, paper.strip(), paper.strip().strip("\"'")):
        name = url2pathname(urlsplit(spelling).path) if spelling.startswith("file://") else spelling
        name = os.path.expanduser(name)  # noqa: PTH111 (pathlib raises for an unknown user)
        if os.path.exists(name):  # noqa: PTH110 (pathlib raises for an overlong name)
            return Path(name)
    return None


def _not_found(paper: str) -> str:
    shown = repr(paper[:200])
    if re.match(r"(?i)https?://|doi:|10\.\d{4,}/", paper):
        return (
            f"{shown} is not the address or DOI of an arXiv paper, and holds no arXiv id. "
            "Download the paper and give the file's path."
        )
    return (
        f"{shown} is neither a file nor an arXiv id. "
        "Check the path, or give an id of the form YYMM.NNNNN."
    )


def _from_mirror(wanted: ArxivId) -> Paper | None:
    """A folder may be named with the version, and with `_` for the slash of an old id."""
    root = mirror()
    if root is None:
        return None
    for named in dict.fromkeys((wanted, ArxivId(wanted.id))):
        folders = (root / "papers" / name for name in (str(named), str(named).replace("/", "_")))
        path = next((f / file for f in folders for file in _MIRRORED if (f / file).exists()), None)
        if path is None:
            continue
        document, kind = read_document(path)
        version = document.version or named.version
        if wanted.version and not version:
            document.notes.append(
                f"The mirror does not say if its copy is version {wanted.version}."
            )
        elif wanted.version not in (None, version):
            continue
        document.arxiv_id, document.version = wanted.id, version
        return _facts(document, f"the mirror's {kind} of arXiv:{ArxivId(wanted.id, version)}")
    return None


def _from_arxiv(wanted: ArxivId) -> Paper:
    try:
        arxiv = Arxiv(wanted)
        paper = _source_or_pdf(arxiv)
    except UnreachableError as error:
        raise UnreachableError(
            f"Cannot fetch arXiv:{wanted}: {error}. Try again later, "
            "or give the path of a copy of the paper."
        ) from error
    except OSError as error:
        raise ReproError(
            f"Cannot write the download cache ({error}). Set REPRO_NB_HOME to a writable folder."
        ) from error
    if arxiv.withdrawn() and not paper.references:
        raise arxiv.withdrawal()  # what was read is the notice that stands in for the paper
    return paper


def _source_or_pdf(arxiv: Arxiv) -> Paper:
    source = arxiv.source()
    if source is None:
        return _downloaded(arxiv, arxiv.pdf())
    try:
        paper = _downloaded(arxiv, source)
    except ReproError as error:
        paper = _downloaded(arxiv, arxiv.pdf())
        paper.notes.append(f"The PDF was read because the source could not be: {error}")
        return paper
    # A LaTeX source without results may be a mere wrapper around the PDF.
    if not paper.claims and "LaTeX" in paper.origin:
        with suppress(ReproError):
            typeset = _downloaded(arxiv, arxiv.pdf())
            return typeset if typeset.claims or not paper.references else paper
    return paper


def _downloaded(arxiv: Arxiv, path: Path) -> Paper:
    document, kind = read_document(path)
    document.arxiv_id, document.version = arxiv.pinned.id, arxiv.pinned.version
    document.date = arxiv.listing.date or document.date
    document.title = arxiv.listing.title or document.title
    document.authors = arxiv.listing.authors or document.authors
    document.abstract = arxiv.listing.abstract or document.abstract
    return _facts(document, f"the {kind} of arXiv:{arxiv.pinned}")


def _facts(document: Document, origin: str) -> Paper:
    claims, statistics = read_tables(document)
    settings, notes = read_settings(document, claims, statistics)
    paper = Paper(
        title=document.title,
        arxiv_id=document.arxiv_id,
        version=document.version,
        date=document.date,
        presented=document.presented,
        authors=document.authors,
        year=year_of(document.arxiv_id) if document.arxiv_id else document.year,
        abstract=document.abstract,
        origin=origin,
        claims=claims,
        tables=[
            TableContext(label=table.label, caption=table.caption, section=table.section)
            for table in document.tables
        ],
        settings=[each for each in settings if each.value not in VAGUE],
        vague=[each for each in settings if each.value in VAGUE],
        statistics=statistics,
        references=read_references(document),
        repositories=read_repositories(document),
        notes=[*document.notes, *notes],
    )
    keep(paper, document)
    return paper
