"""The title, the authors, arXiv's stamp and the venue's date on the first page."""

import re

from repro_nb.papers.document import Document
from repro_nb.papers.ids import date_in, meeting_in, year_of
from repro_nb.papers.pdf.page import Body, Line, Page
from repro_nb.papers.pdf.spelling import Speller

_STAMP = re.compile(
    r"arXiv: ?(\d{4}\.\d{4,5}|[a-z-]+(?:\.[A-Z]{2})?/\d{7})v(\d+)(?: +\[\S+\])?(?:.* (\d{4}))?"
)
_AFFILIATION = re.compile(
    r"@|\b(universi|institut|department|dept|school|college|research|lab|inc\b|google|facebook"
    r"|microsoft|cent(er|re)|comput|science|technolog|academy|engineering|china|usa\b|editor"
    r"|intelligence|group|corporation|new york|anonymous|member|fellow|ieee|team|ai\b|canad)",
    re.I,
)
_NAME = re.compile(r"(?:[^\W\d_][\w.'’-]* ){1,4}[^\W\d_][\w'’-]+")


def read_front(
    page: Page, stated_title: str, body: Body, speller: Speller, document: Document
) -> list[Line]:
    """Fill in the document's front matter. Returns the lines that it took up."""
    for line in page.lines:
        if (stamp := _STAMP.match(line.text)) and (line.turned or line.y < 0.1 * page.height):
            document.arxiv_id, document.version = stamp[1], int(stamp[2])
            document.year, document.date = year_of(stamp[1]), date_in(line.text)
    days = {meeting_in(line.text) for line in page.lines if line.size < body.size - 0.3} - {None}
    document.presented = days.pop() if len(days) == 1 else None
    upright = [line for line in page.lines if not line.turned and not _STAMP.match(line.text)]
    upper = [x for x in upright if x.y < 0.45 * page.height and re.search(r"[^\W\d]{3}", x.text)]
    if not upper:
        return []

    title = _lines_spelling(stated_title, upper) or _largest_lines(upper, body)
    if not title:
        return []
    document.title = re.sub(r" ?\^\S+$|[*∗]$", "", speller.join(line.text for line in title))
    opening = re.compile(r"a ?b ?s ?t ?r ?a ?c ?t\b|1\.? +[a-z]", re.I)
    start = next((x for x in upright if x.y > title[-1].y and opening.match(x.text)), None)
    if start is None:
        return title
    byline = [x for x in upright if title[-1].y < x.y < start.y - 1.5 * start.size]
    if sum(map(body.is_prose, byline)) > 4:
        return title
    document.authors = _authors(byline)
    return title + [line for line in byline if not re.search(r"https?:|github", line.text)]


def _lines_spelling(title: str, lines: list[Line]) -> list[Line]:
    """The lines that make up a known title. A journal may print its own name larger."""

    def letters(text: str) -> str:
        return "".join(filter(str.isalpha, text.lower()))

    wanted = letters(title)
    for start in range(len(lines) if len(wanted) > 20 else 0):
        for stop in range(start + 1, start + 5):
            if letters("".join(line.text for line in lines[start:stop])) == wanted:
                return lines[start:stop]
    return []


def _largest_lines(lines: list[Line], body: Body) -> list[Line]:
    def height(line: Line) -> float:
        sizes = [word.size for word in line.words]
        initial = bool(re.match(r"\w(?:\^|$)", line.words[0].text))
        dropped = initial and sizes[0] > 1.8 * max(sizes[1:], default=0)
        return max(sizes[dropped:], default=0)  # a paragraph's large initial is no title

    largest = max(map(height, lines))
    if largest < 1.05 * body.size and not lines[0].bold:
        return []
    title: list[Line] = []
    for line in sorted(lines, key=lambda line: line.y):
        if title and line.y - title[-1].y > 2 * largest:
            break
        small_capitals = title and line.text.isupper() and line.size == title[0].size
        if height(line) > 0.97 * largest or small_capitals:
            title.append(line)
    return title


def _authors(byline: list[Line]) -> list[str]:
    """Names set like the first line under the title."""
    names: list[str] = []
    first = min(byline, key=lambda line: line.y, default=None)
    for line in byline:
        if first is None or abs(line.size - first.size) > 0.3 or line.bold != first.bold:
            continue
        text = line.words[0].text
        for gap, word in zip(line.gaps, line.words[1:], strict=True):
            text += (", " if gap > 0.7 else " ") + word.text
        for part in re.split(r"\^\S*|[,;&·*∗†‡§\d]|\band\b", text):
            name = " ".join(part.split())
            capitalised = name[:1].isupper() and name.rpartition(" ")[2][:1].isupper()
            if capitalised and _NAME.fullmatch(name) and not _AFFILIATION.search(name):
                names.append(name)
    return list(dict.fromkeys(names))
