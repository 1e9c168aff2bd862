"""Finding a paper's own repository.

Someone else's implementation makes other decisions, so a repository must show that it is the
authors'.
"""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from urllib.parse import quote

from pydantic import BaseModel, ValidationError

from repro_nb.core.errors import ReproError, UnreachableError
from repro_nb.core.paper import Paper
from repro_nb.papers.service import Service
from repro_nb.papers.text import plain, sentences
from repro_nb.papers.texts import kept
from repro_nb.repos.hosts.opening import open_repository, remote_of
from repro_nb.repos.hosts.repository import Repository
from repro_nb.repos.subject import Subject

MOST_DOWNLOADS = 3
SEARCH_INTERVAL_SECONDS = 6.0
"""GitHub allows ten searches a minute without a key."""

_INDEXES = {
    "Hugging Face": ("https://huggingface.co", "/api/papers/{}"),
    "Papers with Code": ("https://paperswithcode.co/api/v1", "/papers/{}?include_resources=true"),
}
_NONE = "No repository was found that shows itself to be the authors'."
_OURS = re.compile(
    r"\b(?:our|the) (?:\w+ ){0,2}(?:codes?|implementations?)\b"
    r".{0,80}\b(?:available|released?|found)"
    r"|^\W*(?:source )?codes?\b.{0,60}\b(?:available|released?|reproduce|found)"
    r"|\bwe (?:\w+ )?(?:release|open-?source)\b",
    re.I,
)
_THEIRS = re.compile(r"\b(?:their|baselines?|authors|original|official|et al)\b", re.I)
_UNOFFICIAL = re.compile(r"\b(?:un-?official|re-?implement\w*|third.party)\b", re.I)
_OFFICIAL = re.compile(r"\bofficial\b|\bauthor'?s'? (?:\w+ )?(?:code|implementation)", re.I)


class _Found(BaseModel):
    full_name: str
    description: str | None = None
    fork: bool = False


class _Search(BaseModel):
    items: list[_Found]


class _Link(BaseModel):
    url: str
    is_official: bool | None = None


class _Page(BaseModel):
    """A paper on Hugging Face or on Papers with Code."""

    githubRepo: str | None = None
    repositories: list[_Link | str] | None = None


def own_links(paper: Paper, subject: Subject) -> list[str]:
    """Those that the paper itself shows to be its code. It also links to baselines and data."""
    return [each for each in paper.repositories if _is_own(each, paper, subject)]


def address_of(paper: Paper, subject: Subject) -> tuple[str, str]:
    """With a sentence on how it was found. It asks the indexes too, and downloads only to check."""
    linked = "The paper links to this repository."
    if own := own_links(paper, subject):
        named = [each for each in own if subject.method(each.rpartition("/")[2]) in subject.own]
        return (named or own)[0], linked
    for address in paper.repositories[:MOST_DOWNLOADS]:
        if _shows_itself(address, paper):
            return address, linked
    for address, index, is_official in _indexed(paper):
        remote = remote_of(address)
        if remote and remote.git and (is_official or _shows_itself(remote.address, paper)):
            return remote.address, f"{index} gives this repository as the paper's."
    if repository := _searched(paper):
        return repository.address, repository.notes[-1]
    raise ReproError(f"{_NONE} Name it with --repo.")


def repository_of(paper: Paper, subject: Subject) -> Repository:
    """One that the paper links to or, failing that, that GitHub's search finds. Else ReproError."""
    problem = None
    ranked = sorted(paper.repositories, key=lambda each: not _is_own(each, paper, subject))
    for address in ranked[:MOST_DOWNLOADS]:
        own = _is_own(address, paper, subject)
        try:
            repository = open_repository(address)
        except UnreachableError:
            raise
        except ReproError as error:
            problem = problem or (error if own else None)
            continue
        if own or _names_paper(repository, paper):
            return repository
    if problem:
        raise problem
    if searched := _searched(paper):
        return searched
    raise ReproError(_NONE)


def _shows_itself(address: str, paper: Paper) -> Repository | None:
    try:
        repository = open_repository(address)
    except UnreachableError:
        raise
    except ReproError:
        return None
    is_unofficial = _UNOFFICIAL.search(repository.readme[:1500])
    return repository if _names_paper(repository, paper) and not is_unofficial else None


def _indexed(paper: Paper) -> Iterator[tuple[str, str, bool]]:
    """Addresses, each with its index and whether that calls it official."""
    for name, (site, path) in _INDEXES.items() if paper.arxiv_id else ():
        site = os.environ.get(f"REPRO_NB_{name.replace(' ', '').upper()}_URL") or site
        page = _Page()
        with suppress(ReproError, ValidationError):
            service = Service(name, site, 0, tries=1, timeout=15)
            answer = service.get(path.format(paper.arxiv_id), "application/json")
            page = _Page.model_validate_json(answer.content)
        if page.githubRepo:
            yield page.githubRepo, name, False
        for link in page.repositories or []:
            if isinstance(link, _Link) and link.is_official:
                yield link.url, name, True


def _searched(paper: Paper) -> Repository | None:
    for found in _search(paper)[:MOST_DOWNLOADS]:
        if repository := _shows_itself(f"https://github.com/{found.full_name}", paper):
            repository.notes.append(
                f"The paper does not link to {repository.address}. A search found it, and it"
                " appears to be the authors'."
            )
            return repository
    return None


def _is_own(address: str, paper: Paper, subject: Subject) -> bool:
    owner, name = address.split("/")[-2:]
    if plain(name) in map(plain, subject.own):
        return True
    document = kept(paper)
    texts = [paper.abstract, *(block.text for block in (document.blocks if document else []))]
    linking = (s for text in texts for s in sentences(text) if plain(owner + name) in plain(s))
    return any(_OURS.search(each) and not _THEIRS.search(each) for each in linking)


def _names_paper(repository: Repository, paper: Paper) -> bool:
    """Near its top, where a README says what it is and not yet what it builds on."""
    opening, title = repository.readme[:3000], plain(paper.title)
    return bool(paper.arxiv_id and paper.arxiv_id in opening) or (
        len(title) > 12 and title in plain(opening)
    )


def _search(paper: Paper) -> list[_Found]:
    """Those that mention the paper, and either belong to an author or call themselves official."""
    if not paper.arxiv_id:
        return []
    address = os.environ.get("REPRO_NB_GITHUB_API_URL") or "https://api.github.com"
    service = Service("GitHub's search", address, SEARCH_INTERVAL_SECONDS, tries=1, timeout=15)
    query = quote(f'"{paper.arxiv_id}" in:readme,description')
    answer = service.get(f"/search/repositories?q={query}&sort=stars", "application/json")
    try:
        items = _Search.model_validate_json(answer.content).items
    except ValidationError:
        raise UnreachableError(f"GitHub's search gave no list (HTTP {answer.status})") from None
    return [
        each
        for each in items
        if not each.fork
        and re.fullmatch(r"[\w.-]+/[\w.-]+", each.full_name)
        and not _UNOFFICIAL.search(each.description or "")
        and (_by_an_author(each.full_name, paper) or _says_official(each.description or "", paper))
    ]


def _says_official(description: str, paper: Paper) -> bool:
    """A later paper's official code mentions this one too."""
    about = plain(paper.title) in plain(description) or str(paper.arxiv_id) in description
    return about and bool(_OFFICIAL.search(description))


def _by_an_author(full_name: str, paper: Paper) -> bool:
    owner = re.sub(r"\d", "", plain(full_name.partition("/")[0]))
    for names in (author.split() for author in paper.authors):
        first, last = plain(names[0] if names else ""), plain(names[-1] if names else "")
        spellings = {first + last, last + first, first[:1] + last, first + last[:1]}
        if len(owner) > 4 and owner in spellings:
            return True
    return False
