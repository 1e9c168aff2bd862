"""The paper as an author reads it: its equations are named, and the numbers to match are masked."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace

from repro_nb.author import masking
from repro_nb.core.authoring import Excerpt
from repro_nb.core.errors import ReproError
from repro_nb.core.history import Described
from repro_nb.core.paper import Claim
from repro_nb.papers.document import EQUATION_NUMBER, Block, Document
from repro_nb.papers.passages import Passage, all_passages, document_of, passages_in
from repro_nb.papers.settings.sections import Role, section_roles
from repro_nb.store.folder import Folder

SECTION_CHARACTERS = 16_000
COPIED_WORDS = 15
DICTATED_CHARACTERS = 30

_RELATION = re.compile(r"[=←≔≜∝≈∼]|arg ?m(?:in|ax)")
_EXPERIMENTS = re.compile(r"(?i)^\W*(?:[\dIVX]+\.? )?(?:\w+ )?(?:experiment|evaluation|results)")
_PRINTED_NUMBER = re.compile(rf"\s{EQUATION_NUMBER.pattern}\W*$")


def mask(folder: Folder) -> Callable[[str], str]:
    """Takes out the claim's number, and those of its column, since one of them may confirm it."""
    claim = folder.plan.target.claim
    column = (each for each in folder.manifest.paper.claims if same_column(each, claim))
    return masking.masker([claim], column)


def masked(found: list[Passage], hide: Callable[[str], str]) -> list[Passage]:
    """A table's row may have been taken for a heading."""
    return [Passage(text=hide(e.text), section=hide(e.section), page=e.page) for e in found]


def same_column(one: Claim, other: Claim) -> bool:
    shared = one.conditions.keys() & other.conditions.keys() - {"variant"}
    return (one.table, one.dataset, one.metric) == (other.table, other.dataset, other.metric) and (
        all(one.conditions[name] == other.conditions[name] for name in shared)
    )


def passages(folder: Folder) -> list[Passage]:
    """Masked before any search, which could otherwise be asked for a number digit by digit."""
    paper = folder.manifest.paper
    if (document := document_of(paper)) is None:
        found = all_passages(paper)
    else:
        names = {id(block): name for name, block in _equations(document)}
        blocks = [
            replace(each, text=f"[{names[id(each)]}] {each.text}") if id(each) in names else each
            for each in document.blocks
        ]
        found = passages_in(replace(document, blocks=blocks))
    return masked(found, mask(folder))


def section(folder: Folder, name: str = "", part: int = 1) -> list[Excerpt]:
    """A section with its subsections and tables. Without a name, the list of sections."""
    whole, wanted = passages(folder), " ".join(name.casefold().split()).rstrip(".")
    titles = list(dict.fromkeys(each.section for each in whole))
    if not wanted:
        return [Excerpt(section="Sections", text="\n".join(filter(None, titles)))]
    numbered = re.compile(rf"(?:appendix )?{re.escape(wanted)}(?:[.: ]|$)")
    chosen = [t for t in titles if numbered.match(t.casefold())]
    chosen = chosen or [t for t in titles if wanted in t.casefold()]
    if not chosen:
        raise ReproError("The paper has no such section. Leave the name out for their list.")
    below = tuple(f"{t.partition(' ')[0].rstrip('.')}." for t in chosen)
    parts: list[list[Excerpt]] = [[]]
    for each in (p for p in whole if p.section in chosen or p.section.startswith(below)):
        if sum(len(known.text) for known in parts[-1]) > SECTION_CHARACTERS:
            parts.append([])
        parts[-1].append(Excerpt(**each.model_dump()))
    if not 1 <= part <= len(parts):
        raise ReproError(f"That section has the parts 1 to {len(parts)}.")
    more = Excerpt(section="More", text=f"This was part {part} of {len(parts)}.")
    return parts[part - 1] + [more] * (len(parts) > 1)


def equations(folder: Folder) -> list[Described]:
    """Those of the paper's own method: between its background and its experiments."""
    paper = folder.manifest.paper
    is_baseline = not folder.plan.target.claim.own and any(each.own for each in paper.claims)
    if is_baseline or (document := document_of(paper)) is None:
        return []
    roles = section_roles(document, paper.claims)
    titles = list(roles)
    later = next((titles[n:] for n, t in enumerate(titles) if n and _EXPERIMENTS.match(t)), [])
    found = []
    for name, block in _equations(document):
        if roles[block.section] <= Role.BODY and block.section not in later:
            number = _PRINTED_NUMBER.search(block.text)
            place = [number and f"equation {number[1]}", block.section[:80]]
            place += [f"page {block.page}"] * bool(block.page)
            found.append(Described(name=name, place=", ".join(filter(None, place))))
    return found


def is_copied(folder: Folder, text: str) -> bool:
    """Whether a long run of its words stands in the paper."""
    words = re.findall(r"[^\W\d_]{2,}", text.casefold())
    if len(words) < COPIED_WORDS:
        return False
    whole = " ".join(each.text for each in passages(folder)).casefold()
    theirs = " ".join(re.findall(r"[^\W\d_]{2,}", whole))
    starts = range(len(words) - COPIED_WORDS + 1)
    return any(" ".join(words[at : at + COPIED_WORDS]) in theirs for at in starts)


def dictates(folder: Folder, code: str) -> bool:
    """Whether a line of the code stands in the paper."""
    whole = "".join("".join(each.text for each in passages(folder)).replace("*", "").split())
    lines = ("".join(line.partition("#")[0].replace("*", "").split()) for line in code.splitlines())
    return any(len(line) >= DICTATED_CHARACTERS and line in whole for line in lines)


def _equations(document: Document) -> Iterator[tuple[str, Block]]:
    """Our own numbering, since not every format keeps the paper's."""
    displayed = (block for block in document.blocks if block.kind == "equation")
    found = (b for b in displayed if _RELATION.search(b.text) or _PRINTED_NUMBER.search(b.text))
    return ((f"E{number}", block) for number, block in enumerate(found, 1))
