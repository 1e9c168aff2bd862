"""Remove running heads, page numbers and line numbers, and put the columns in order."""

import re
from collections import Counter
from itertools import pairwise

from repro_nb.papers.pdf.equations import is_numbered
from repro_nb.papers.pdf.page import Body, Line, Page


def strip_margins(pages: list[Page]) -> None:
    def key(line: Line) -> tuple[str, int]:
        return re.sub(r"[\d\s]+", "", line.text), round(line.y / 6)

    outer = [_outer_lines(page) for page in pages]
    seen = Counter(k for lines in outer for k in set(map(key, lines)))
    for page, lines in zip(pages, outer, strict=True):
        running = {
            id(line)
            for line in lines
            if (line.text.isdigit() and len(line.text) < 6)
            or (seen[key(line)] >= max(2, len(pages) // 4) and _is_wordy(line))
            if not _heads_table(line, page)
        }
        page.lines = _without_line_numbers([x for x in page.lines if id(x) not in running])


def _is_wordy(line: Line) -> bool:
    return not re.match(r"(Table|Fig)|.*\d\.\d+ .*\d\.\d", line.text)


def _heads_table(line: Line, page: Page) -> bool:
    """Tables at the top of several pages may have the same header. It lies between two rules."""
    near = (r for r in page.horizontals if abs(r.at - line.y) < 1.8 * line.size)
    sides = {r.at < line.y for r in near if line.overlap(r.start, r.end) > 0.9 * line.width}
    return len(sides) == 2 and line.is_spaced and line.y < page.height / 2


def _outer_lines(page: Page) -> list[Line]:
    """The first and the last line of a page, where they stand apart from the rest."""
    heights = [line.y for line in page.lines if not line.turned]
    outer = []
    for line in page.lines:
        at_top = line.y < 0.16 * page.height and line.y < min(heights, default=0) + 3
        at_foot = line.y > 0.8 * page.height and line.y > max(heights, default=0) - 3
        if (at_top or at_foot) and not any(3 < abs(y - line.y) < 1.6 * line.size for y in heights):
            outer.append(line)
    return outer


def _without_line_numbers(lines: list[Line]) -> list[Line]:
    """A review copy counts its lines in the margin, outside all other text."""
    words = [word for line in lines for word in line.words if not word.turned]
    text = [word for word in words if not word.text.isdigit()]
    if not text:
        return lines
    left, right = min(word.left for word in text), max(word.right for word in text)
    outside = [word for word in words if word.right < left - 2 or word.left > right + 2]
    steps = [int(b.text) - int(a.text) for a, b in pairwise(outside)]
    if steps.count(1) < 15:
        return lines
    numbers = set(map(id, outside))
    kept = ([word for word in line.words if id(word) not in numbers] for line in lines)
    return [Line(words) for words in kept if words]


def untangle_columns(page: Page) -> None:
    """Reorder a page whose two columns were drawn across, line by line, or right before left."""
    middle = page.width / 2
    pieces = [piece for line in page.lines for piece in _split_at_gutter(line, middle)]

    def side(line: Line) -> int:
        return -1 if line.right < middle + 2 else 1 if line.left > middle - 2 else 0

    sides = [side(x) for x in pieces if x.plain_words >= 4 and not x.is_spaced and side(x)]
    returns = sum(a > b for a, b in pairwise(sides))
    reversed_once = returns == 1 and sides[0] == 1 and sides[-1] == -1 and sides.count(1) > 3
    if returns < max(3, len(sides) // 4) and not reversed_once:
        return
    full = [line.y for line in pieces if not side(line)]
    page.lines = sorted(
        pieces, key=lambda x: (sum(y <= x.y for y in full), abs(side(x)), side(x), x.y, x.left)
    )


def _split_at_gutter(line: Line, middle: float) -> list[Line]:
    for index, gap in enumerate(line.gaps):
        if gap > 1 and line.words[index].right < middle < line.words[index + 1].left:
            halves = [Line(line.words[: index + 1]), Line(line.words[index + 1 :])]
            if not any(half.is_spaced for half in halves):
                return halves
    return [line]


def figure_lines(page: Page, caption_start: int, taken: set[int], body: Body) -> list[Line]:
    """The labels inside a figure: what is drawn just before its caption and is no prose."""
    found: list[Line] = []
    limit = page.lines[caption_start].y
    for index in range(caption_start - 1, -1, -1):
        line = page.lines[index]
        ends_paragraph = (
            index > 0
            and line.size == body.size
            and body.is_prose(page.lines[index - 1])
            and 0 < line.y - page.lines[index - 1].y < 1.6 * line.size
        )
        if id(line) in taken or body.is_prose(line) or ends_paragraph or line.y > limit + 60:
            break
        if line.gaps and is_numbered(line) and line.size > 0.95 * body.size:
            break
        if not (line.bold and line.size >= body.size and re.match(r"\d[\d.]* [A-Z]", line.text)):
            found.append(line)
    return found
