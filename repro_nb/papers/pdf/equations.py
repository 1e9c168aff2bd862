"""The lines of each numbered equation, found from its number in the right margin."""

import re

from repro_nb.papers.document import EQUATION_NUMBER
from repro_nb.papers.pdf.page import Body, Line

_OPENS_LIST = re.compile(r"[a-z]{2}: \(1\)$")


def numbered_equations(lines: list[Line], body: Body) -> list[list[Line]]:
    """Fractions, sums and cases fall into many lines, which are drawn before their number."""
    margins = [x.right for x in lines if body.is_prose(x) and x.width > 0.9 * body.width]
    found: list[list[Line]] = []
    start = 0
    for at, line in enumerate(lines):
        if is_numbered(line) and any(abs(line.right - x) < 1.5 * body.size for x in margins):
            parts = [*_leading_up_to(line, lines[start:at], body), line]
            if not _OPENS_LIST.search(" ".join(part.text for part in parts)):
                found.append(parts)
            start = at + 1
    return found


def is_numbered(line: Line) -> bool:
    """A sentence may end a line with a reference, but does not set it apart."""
    if not EQUATION_NUMBER.fullmatch(line.words[-1].text):
        return False
    formula = line.plain_words < 2 and re.search(r"[=←≤≥]", line.text)
    return not line.gaps or line.gaps[-1] > (0.45 if formula else 1)


def _leading_up_to(last: Line, earlier: list[Line], body: Body) -> list[Line]:
    """Back to the text, whose last line may itself be in pieces around a formula."""
    parts: list[Line] = []
    for line in reversed(earlier):
        if abs(line.y - last.y) > 8 * body.size:
            break
        indent = (line.left - last.right + body.width) / body.size
        worded = line.plain_words > 1 or line.bold or (line.plain_words and indent < 0.7)
        is_text = (worded and indent < 2.5) or (body.is_prose(line) and indent < 5)
        if is_text and last.y - line.y > 0.8 * body.size:
            return [x for x in parts if x.y - line.y > 0.6 * body.size]
        parts.insert(0, line)
    return parts
