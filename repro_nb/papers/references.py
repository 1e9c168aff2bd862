"""What a document points to: the works it cites, and code repositories."""

import re
from collections import defaultdict

from repro_nb.papers.bibliography import is_bibliography, printed_entries
from repro_nb.papers.citations import printed_citations
from repro_nb.papers.document import Document
from repro_nb.papers.text import sentences
from repro_nb.records.paper import Mention, Reference

_REPOSITORY = re.compile(
    r"(?<![\w.])(?:www\. ?)?(github\. ?com|gitlab\. ?com|bitbucket\.org|codeberg\.org"
    r"|gitee\.com|git(?:lab|hub)?\.[\w-]+(?:\.[\w-]+)+|anonymous\. ?4open\. ?science)"
    r"/ ?([\w-]+)/ ?([\w.-]*\w)",
    re.ASCII | re.IGNORECASE,
)
_OWN_CODE = re.compile(
    r"\b(?:our|code\w*|implementations?)\b.{0,80}\b(?:available|released?|found|hosted|public\w*)\b"
    r"|\b(?:release|publish|provide|share|open-source)\b.{0,40}\b(?:code|implementation)"
    r"|\bour (?:\w+ )?(?:code|implementation|repository)|\bcode(?: and \w+)?(?::| is at| at)"
    r"|\bto reproduce|\bproject page|4open",
    re.I,
)
_OF_OTHERS = re.compile(
    r"\b(?:baselines?|their|authors'?|official|original|builds? (?:up)?on|based on|adapted"
    r"|we (?:use|used|take|took)|taken|borrowed|downloaded)\b",
    re.I,
)


def read_references(document: Document) -> list[Reference]:
    """Fills in the bibliography and citations of formats whose markup does not carry them."""
    document.bibliography = document.bibliography or printed_entries(document)
    document.citations = document.citations or printed_citations(document)
    mentions: dict[str, list[Mention]] = defaultdict(list)
    for citation in document.citations:
        mention = Mention(sentence=citation.sentence, section=citation.section)
        if mention not in mentions[citation.key]:
            mentions[citation.key].append(mention)
    return [
        Reference(title=e.title, arxiv_id=e.arxiv_id, year=e.year, mentions=mentions[e.key])
        for e in document.bibliography
    ]


def read_repositories(document: Document) -> list[str]:
    """Repository addresses. Those that the text announces as its own code come first."""
    texts = [block.text for block in document.blocks if not is_bibliography(block.section)]
    cut = [part for text in (document.abstract, *texts) for part in sentences(text)]
    announced = (each for each in cut if _OWN_CODE.search(each) and not _OF_OTHERS.search(each))
    texts.sort(key=lambda text: not _OWN_CODE.search(text))
    texts = [*announced, document.abstract, *texts]
    linked = [address for link in document.links for address in _addresses(link)]
    texts[:0] = [address for address in linked if "4open" in address]  # only authors hide theirs
    found = {}
    for address in (*(a for text in texts for a in _addresses(text)), *linked):
        # A line break cuts a printed address short; the link behind it is whole.
        if address not in linked:
            address = next((link for link in linked if link.startswith(address)), address)
        found[address.lower()] = address
    return list(found.values())


def _addresses(text: str) -> list[str]:
    return [
        f"https://{host.lower().replace(' ', '')}/{owner}/{name.removesuffix('.git')}"
        for host, owner, name in _REPOSITORY.findall(text)
    ]
