"""Lines into headings, paragraphs, equations, footnotes and bibliography entries."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal

from repro_nb.papers.document import Block
from repro_nb.papers.pdf.equations import numbered_equations
from repro_nb.papers.pdf.headings import continues_heading, is_heading, tidy
from repro_nb.papers.pdf.page import Body, Line, Page
from repro_nb.papers.pdf.spelling import Speller

Kind = Literal["heading", "paragraph", "equation", "caption", "footnote"]
_ENTRY_NUMBER = re.compile(r"\[\w[\w+]{0,7}\]|\d{1,3}\. ")
_SENTENCE_END = re.compile(r"[.?!:][)”\"]?(\^\S+)?$")
_RUN_IN_ABSTRACT = re.compile(r"(?:Abstract|ABSTRACT) ?[.:—–-]+ ?(?=\S)")


@dataclass
class _Draft:
    kind: Kind
    page: int
    lines: list[Line]
    texts: list[str] = field(default_factory=list)
    section: str = ""


class Prose:
    """Collects blocks page by page. Floats and footnotes never interrupt a paragraph."""

    def __init__(self, body: Body, speller: Speller) -> None:
        self._body, self._speller = body, speller
        self._drafts: list[_Draft] = []
        self._open: _Draft | None = None
        self._heading: _Draft | None = None
        self._numbered_entries: bool | None = None

    @property
    def section(self) -> str:
        return tidy(self._speller.join(self._heading.texts)) if self._heading else ""

    def blocks(self) -> Iterator[Block]:
        for draft in self._drafts:
            text = self._speller.join(draft.texts)
            if draft.kind == "heading":
                yield Block(tidy(text), "heading", tidy(text), draft.page)
            elif text:
                yield Block(text, draft.kind, draft.section, draft.page)

    def add_page(self, page: Page, lines: list[Line], captions: dict[int, str]) -> dict[int, str]:
        """Add lines, of which some stand for captions. Returns the section of each caption."""
        sections = {}
        flow = [line for line in lines if id(line) not in captions]
        notes = self._footnotes(page, flow)
        running = [line for line in flow if id(line) not in notes]
        equations = {id(x): each for each in numbered_equations(running, self._body) for x in each}
        before: Line | None = None
        note: _Draft | None = None
        for line in lines:
            if id(line) in captions:
                sections[id(line)] = self.section
                self._start("caption", page, line, captions[id(line)])
            elif id(line) in notes:
                if note is None or line.text.startswith("^") or line.y < note.lines[-1].y - 5:
                    note = self._start("footnote", page, line, line.text)
                else:
                    note.lines.append(line)
                    note.texts.append(line.text)
            elif equation := equations.get(id(line)):
                if line is equation[-1]:
                    self._start("equation", page, line, " ".join(x.text for x in equation))
                self._open, before = None, line
            else:
                self._add(page, line, before, flow)
                before = line
        return sections

    def _start(self, kind: Kind, page: Page, line: Line, text: str) -> _Draft:
        self._drafts.append(_Draft(kind, page.number, [line], [text], self.section))
        return self._drafts[-1]

    def _add(self, page: Page, line: Line, before: Line | None, flow: list[Line]) -> None:
        draft, text = self._open, line.text
        kind: Kind = "equation" if self._is_equation(line, before) else "paragraph"
        if draft and draft.kind == "heading" and continues_heading(line, draft.lines[-1]):
            kind = "heading"
        elif is_heading(line, before, self._body):
            self._heading = self._open = self._start("heading", page, line, text)
            return
        elif page.number == 1 and (run_in := _RUN_IN_ABSTRACT.match(text)):
            self._heading = self._start("heading", page, line, "Abstract")
            self._open = self._start("paragraph", page, line, text[run_in.end() :])
            return
        elif self.section == "References":
            kind = "paragraph"
            draft = None if self._starts_entry(line, before, flow) else draft
        elif draft and kind == draft.kind == "paragraph" and self._breaks(draft.lines, line):
            draft = None
        if draft is None or draft.kind != kind:
            self._open = self._start(kind, page, line, text)
            return
        stop = re.search(r"[a-z)]{2}\. (?=[A-Z])", text)
        if stop and draft.page != page.number and self.section != "References":
            # The first sentence that begins on a page begins a block, so quotes get their page.
            draft.texts.append(text[: stop.end() - 1])
            self._open = self._start(kind, page, line, text[stop.end() :])
        else:
            draft.lines.append(line)
            draft.texts.append(text)

    def _breaks(self, lines: list[Line], line: Line) -> bool:
        last = lines[-1]
        step = (line.y - last.y) / max(line.size, last.size)
        if abs(step) < 0.75 and line.left > last.left:
            return False
        if line.text.startswith(("•", "◦", "▪")):
            return True
        if (
            abs(line.size - last.size) > 0.08 * line.size
            and min(len(line.text), len(last.text)) > 8
        ):
            return True
        ended = bool(_SENTENCE_END.search(last.text))
        if not 0 < step < 4 or line.overlap(last.left, last.right + 3 * line.size) < 0:
            return ended or (last.plain_words < 3 and not line.text[0].islower())
        pace = (last.y - lines[-2].y) / last.size if len(lines) > 1 else 0
        if step > (pace if 1 < pace < 2.2 else 1.3) + (0.25 if ended else 0.7):
            return ended or not line.text[0].islower()
        short = last.right < max(known.right for known in [*lines[-3:], line]) - 2 * line.size
        return ended and (short or line.left > last.left + 0.7 * line.size)

    def _is_equation(self, line: Line, before: Line | None) -> bool:
        if line.plain_words > 3 or (line.plain_words > 1 and "=" not in line.text):
            return False
        within = self._open is not None and self._open.kind == "equation"
        if before and abs(line.y - before.y) < 0.8 * self._body.size:
            return within
        if before and not within and abs(line.left - before.left) < 1.6 * line.size:
            return False
        if within and line.plain_words == 0:
            return True
        return bool(re.search(r"[=≤≥≈∑∈←∼]|^\(\d+\)$| \(\d+\)$", line.text))

    def _starts_entry(self, line: Line, before: Line | None, flow: list[Line]) -> bool:
        if self._open is None or self._open.kind == "heading":
            self._numbered_entries = bool(_ENTRY_NUMBER.match(line.text))
            return True
        margins = Counter(round(x.left) for x in flow if abs(x.left - line.left) < 3.5 * line.size)
        hangs = any(left > line.left + 3 for left in margins)
        indented = any(left < line.left - 0.7 * line.size for left in margins)
        if self._numbered_entries:
            return bool(_ENTRY_NUMBER.match(line.text)) and (line.text[0] == "[" or not indented)
        if hangs or indented:
            return not indented
        return before is None or not 0 <= line.y - before.y < 1.4 * line.size

    def _footnotes(self, page: Page, lines: list[Line]) -> set[int]:
        """Small lines at the foot of a column, from a short rule or a raised mark on."""
        notes: set[int] = set()
        for line in lines:
            if id(line) in notes or line.size > 0.95 * self._body.size or line.y < page.height / 2:
                continue
            ruled = any(
                0 < line.y - rule.at < 2 * line.size
                and -2 < line.left - rule.start < 2.5 * line.size
                and 20 < rule.length < 0.7 * self._body.width
                for rule in page.horizontals
            )
            if ruled or (line.text.startswith("^") and len(line.text) > 8):
                reach = line.left + 0.8 * self._body.width
                below = [x for x in lines if x.y > line.y - 3 and x.overlap(line.left, reach) > 0]
                if all(x.size < 0.97 * self._body.size for x in below):
                    notes.update(map(id, below))
        return notes
