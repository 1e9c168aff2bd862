"""How much a section's statements say about the paper's main experiment."""

import re
from collections.abc import Collection
from enum import IntEnum

from repro_nb.core.paper import Claim
from repro_nb.papers.bibliography import is_bibliography
from repro_nb.papers.document import Document


class Role(IntEnum):
    """From the most trusted to the least. From BASELINES on, what is stated holds there only."""

    SETUP = 0
    BODY = 1
    BASELINES = 2
    SIDE = 3
    IGNORED = 4


_NUMBERED = re.compile(r"(?:(?i:appendix) )?((?:\d+|[A-Z]|[IVX]+)(?:\.\d+)*)[.:]? ")
_IGNORED = re.compile(
    r"related|(?:prior|previous|future) work|conclu|acknowledg|contents|checklist|limitation"
    r"|broader|\bproofs?\b",
    re.I,
)
_OPENING = re.compile(r"introduction|background|preliminar|abstract|(?<!and )discussion", re.I)
_SETUP = re.compile(
    r"set-? ?ups?\b|se(?:tt)?ings?\b|implementation|hyper-? ?param|details|configuration|protocol"
    r"|reproduc|recipe|training(?! (?:time|speed|cost|curve|effic|dynamic|stab))|parameters\b"
    r"|optimi[sz](?:er|ation)|regulari[sz]ation|data ?sets?\b|\bsplit",
    re.I,
)
_SIDE = re.compile(
    r"ablat|(?<!and )(?<!sentiment )(?<!series )analys[ie]s|sensitiv|visuali[sz]|varying|variations"
    r"|\b(?:effects?|impacts?|influence|role) o[fn]"
    r"|(?<!experimental )(?<!empirical )stud(?:y|ies)\b"
    r"|robustness|efficiency|scalab|\b(?:run|training) ?time|timing|qualitative|\btoy\b"
    r"|(?:additional|more|further) (?:experiments|results|discuss)|\b(?:in|for|of) (?:Fig|Table)",
    re.I,
)
_ANALYSIS = re.compile(
    r"(?:^|(?<=and )|(?<=& )|(?<=, ))(?:(?:the|our) )?"
    r"(?:(?P<kind>(?:(?:data|statistical|quantitative|multivaria\w+|predictive|machine[- ]learning"
    r"|classification|regression|discriminant|chemometric|primary|main|methods? of) )+)?"
    r"analys[ie]s(?: of (?:the )?data| plan| strategy| methods?| procedures?)?"
    r"|(?P<methods>(?:statistical|analytic(?:al)?) (?:methods?|methodology|approach|modell?ing)))"
    r"(?=\W*$|,| and | & )",
    re.I,
)
"""Where the applied sciences give their method. Unlike "Error analysis", it names no subject."""
_THE_STUDY = re.compile(
    r"\bstudy (?:design|population|area|site|sample|cohort|participant|subject|setting|protocol"
    r"|animal|data|period|variable)s?\b",
    re.I,
)
_METHODS = re.compile(r"(?i)(?:\w+ (?:and|&) |online )?method(?:s|ology)(?: (?:and|&) \w+)?\W*$")
_RESULTS = re.compile(r"(?i)\b(?:results?|findings)\b")
_EXPERIMENTS = re.compile(r"(?i)\bexperiments\b|\b(?:experimental|empirical) (?:eval|result|stud)")
_BASELINES = re.compile(
    r"baselines|baseline [msadi]|^\S* ?baseline$|compar\w+ (?:methods|models|approaches)|competing",
    re.I,
)
_RUN_IN_SETUP = re.compile(
    r"\W*(?:[A-Z\d.]+[.)] )?(?i:(?:\w+ ){0,2}(?:implementations?|se(?:tt)?ings?|details|set-?up"
    r"|hyper-?parameters))[.:]? [A-Z]"
)
_RUN_IN_BASELINES = re.compile(r"\W*(?:Baselines?|Compar\w+ [Mm]ethods)(?: [Mm]\w+s)?[.:]? [A-Z]")


def section_roles(document: Document, claims: Collection[Claim]) -> dict[str, Role]:
    """A subsection whose title says nothing takes the role of its parent."""
    roles: dict[str, Role] = {}
    by_number: dict[str, Role] = {}
    appendix = reported = False
    sections = dict.fromkeys(block.section for block in document.blocks)
    labels = {claim.table for claim in claims}
    with_results = {table.section for table in document.tables if table.label in labels}
    experiments = any(map(_EXPERIMENTS.search, sections))
    for section in sections:
        numbered = _NUMBERED.match(section)
        number = numbered[1] if numbered else ""
        parent = by_number.get(number.rpartition(".")[0]) if "." in number else None
        appendix = appendix or section.lower().startswith(("appendi", "supplement"))
        lettered = number[:1].isalpha() and any(n[:1].isdigit() for n in by_number)
        title = section[numbered.end() :] if numbered else section
        reported = reported and not _METHODS.match(title)  # some journals print them last
        aside = reported or appendix or lettered or (parent or Role.BODY) >= Role.SIDE
        read_as = section if aside else _among_the_methods(title, experiments) or section
        roles[section] = by_number[number] = _role(read_as, parent, appendix or lettered)
        reported = reported or section in with_results or bool(_RESULTS.search(title))
        appendix = appendix or is_bibliography(section)
    return roles


def paragraph_role(text: str, role: Role) -> Role:
    """The section's role, unless the paragraph opens with a heading of its own."""
    if role <= Role.BASELINES and _RUN_IN_BASELINES.match(text):
        return Role.BASELINES
    opening = _RUN_IN_SETUP.match(text)
    if role <= Role.BASELINES and opening and "aseline" not in opening[0]:
        return Role.SETUP
    return role


def _among_the_methods(title: str, experiments: bool) -> str:
    """What a title stands for before the results, if it names the main analysis or study.

    In a paper with a chapter of experiments, a bare "Analysis" is theory or a further experiment.
    """
    found = _ANALYSIS.search(title)
    if found and (found["kind"] or found["methods"] or not experiments):
        return _THE_STUDY.sub("", _ANALYSIS.sub("set-up", title))
    return _THE_STUDY.sub("set-up", title) if _THE_STUDY.search(title) else ""


def _role(title: str, parent: Role | None, appendix: bool) -> Role:
    if is_bibliography(title) or _IGNORED.search(title) or parent is Role.IGNORED:
        return Role.IGNORED
    if _SIDE.search(title):
        return Role.SIDE
    if _BASELINES.search(title) and not (
        re.search(r"(?i) and |&|,", title) and _SETUP.search(title)
    ):
        return Role.BASELINES
    if _SETUP.search(title):
        return Role.SETUP
    if _OPENING.search(title):
        return Role.SIDE
    if parent is not None:
        return parent
    return Role.SIDE if appendix else Role.BODY
