"""arXiv ids, in every form that people type or paste."""

import re
import unicodedata
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from urllib.parse import unquote

from repro_nb.core.errors import ReproError

_ID = (
    r"(?:(?P<new>\d\d(?:0[1-9]|1[0-2])\.\d{4,5})"
    r"|(?P<archive>[a-z]+(?:-[a-z]+)?)(?:\.[a-z-]{2,})?/(?P<old>\d\d(?:0[1-9]|1[0-2])\d{3}))"
    r"(?:v(?P<version>[1-9]\d{0,2}))?"
)
_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
_MONTH = rf"\b(?P<month>{'|'.join(_MONTHS)})[a-z]*\.?"
_YEAR = r",? (?P<year>(?:19|20)\d\d)\b"
_DAYS = (
    re.compile(rf"{_MONTH} (?P<day>\d\d?) ?[-–—]+ ?(?:[A-Z][a-z]+\.? )?\d\d?{_YEAR}"),
    re.compile(rf"\b(?P<day>\d\d?) ?[-–—]+ ?\d\d? {_MONTH}{_YEAR}"),
)
_MEETING = re.compile(r"\b(?:Proceedings|Conference|Workshop|Symposium)\b|[A-Z]{2}\w* ?[’']\d\d\b")
_SITE = r"(?:(?:[a-z0-9]+\.)*(?:arxiv|ar5iv|alphaxiv)\.org/(?:abs|pdf|src|e-print|html|format)/)"
_DOI = r"(?:(?:(?:dx\.|www\.)?doi\.org/|doi:)?10\.48550/arxiv\.)"
_TYPED = re.compile(
    rf"(?:https?://)?(?:(?P<site>{_SITE})(?:arxiv:)?|{_DOI}|arxiv:?|abs/)?{_ID}"
    r"(?(site)(?:\.pdf)?/?(?:[?#].*)?)(?:\[[a-z.-]+\])?",
    re.ASCII,
)
_CITED = re.compile(
    rf"(?:arxiv(?:\.org/(?:abs|pdf)/|[ .:,]*(?:preprint|e-?prints?)?[ .:,]*)|abs/ ?){_ID}(?!\d)",
    re.ASCII,
)
_ARCHIVES = re.compile(
    r"cs|math|nlin|physics|stat|q-(?:alg|bio)|(?:hep|nucl)-[a-z]+|gr-qc|cond-mat|cmp-lg|[a-z]+-ph"
    r"|adap-org|alg-geom|ao-sci|bayes-an|chao-dyn|comp-gas|dg-ga|funct-an|mtrl-th|patt-sol"
    r"|solv-int|supr-con"
)
"""Of old ids. Other sites number their pages alike, as in `document/9412345`."""
_WITHIN = re.compile(rf"(?:(?<![a-z\d])(?<!\d[.,])|(?<=arxiv)){_ID}(?![a-z\d]|\.\d)", re.ASCII)
_OTHER_DOI = re.compile(r"\b10\.(?!48550/)\d{4,9}/[^\s,;\"]+")
_MARK = re.compile(
    r"(?:arxiv(?:[ _-]?id)?|e-?prints?|arxiv preprint|\babs)[\W_]*$"
    r"|(?:://|www\.|\b[a-z-]+\.[a-z]{2,}/)(?:\S*(?:/|[?&#](?:id|id_list|paper)=))?$"
)
"""What stands before an id: arXiv's name, or a link in which the id starts a part."""
_FILE = re.compile(r"[^/\\\n]*\.(?:pdf|tex|html?|md|zip|tar|gz|tgz)[\"']?\s*")


@dataclass(frozen=True)
class ArxivId:
    id: str
    version: int | None = None

    def __str__(self) -> str:
        return self.id if self.version is None else f"{self.id}v{self.version}"


def parse_arxiv_id(text: str) -> ArxivId | None:
    """The id that `text` spells, bare or as a URL or DOI. None if it is anything else."""
    typed = re.sub(r"\s", "", _folded(text)).lstrip("<(\"'“‘").rstrip(">)\"'”’.,;")
    return _from_match(_TYPED.fullmatch(typed))


def pasted_id(text: str, *, marked: bool = True) -> ArxivId | None:
    """The one id in a citation, a link or a file's name. Two raise ReproError.

    A number in a title can have the same form. So it must be `marked` as an id: by arXiv's name
    before it, a version, square brackets, or its place in a link or in the name of a paper's file.
    """
    folded = _OTHER_DOI.sub(" ", _folded(text))
    found = [
        (each, match)
        for match in _WITHIN.finditer(folded)
        if (each := _from_match(match)) and _ARCHIVES.fullmatch(match["archive"] or "cs")
    ]
    versioned = {each.id for each, _ in found if each.version}
    ids = list(dict.fromkeys(e for e, _ in found if e.version or e.id not in versioned))
    if len(ids) > 1:
        raise ReproError(
            f"That names more than one paper: arXiv:{ids[0]} and arXiv:{ids[1]}. Give one of them."
        )
    if ids and (not marked or any(_is_marked(match) for _, match in found)):
        return ids[0]
    return parse_arxiv_id(text)


def _is_marked(match: re.Match[str]) -> bool:
    before, after = match.string[: match.start()][-300:], match.string[match.end() :]
    bracketed = before.endswith("[") and after.startswith("]")
    return bool(match["version"] or bracketed or _MARK.search(before) or _FILE.fullmatch(after))


def _folded(text: str) -> str:
    return re.sub(
        r"[\u200b-\u200d\ufeff]", "", unicodedata.normalize("NFKC", unquote(text))
    ).lower()


def find_arxiv_id(text: str) -> ArxivId | None:
    """The first id that running text marks as arXiv's, as a bibliography entry does."""
    return _from_match(_CITED.search(re.sub(r"(?<=\d{4}\.) (?=\d{4,5}\b)", "", text.lower())))


def _from_match(match: re.Match[str] | None) -> ArxivId | None:
    if match is None:
        return None
    version = int(match["version"]) if match["version"] else None
    if match["old"]:
        return ArxivId(f"{match['archive']}/{match['old']}", version)
    month, number = match["new"].split(".")
    if month < "0704" or len(number) != (5 if month >= "1501" else 4):
        return None
    return ArxivId(match["new"], version)


def date_in(stamp: str) -> str | None:
    """The day in arXiv's stamp on a paper, as 2022-08-17."""
    found = re.search(rf"\b(\d\d?) +({'|'.join(_MONTHS)}) +(\d{{4}})", stamp)
    return f"{found[3]}-{_MONTHS.index(found[2]) + 1:02}-{int(found[1]):02}" if found else None


def meeting_in(line: str) -> str | None:
    """The first day of a conference, from a line that names one with its days."""
    found = next(filter(None, (each.search(line) for each in _DAYS)), None)
    if found and _MEETING.search(line):
        with suppress(ValueError):
            month = _MONTHS.index(found["month"]) + 1
            return str(date(int(found["year"]), month, int(found["day"])))
    return None


def year_of(arxiv_id: str) -> int:
    """The year of first submission, which an id encodes."""
    year = int(arxiv_id.rpartition("/")[2][:2])
    return year + (1900 if year >= 91 else 2000)
