"""Cut the lines of a table into the texts of its cells."""

import re
from dataclasses import dataclass

from repro_nb.core.grouping import chained
from repro_nb.papers.pdf.page import Line, Rule, Word
from repro_nb.papers.pdf.spelling import Speller

_NUMBER = re.compile(
    r"[-+−–]?\$?(\d[\d,]*\.?\d*|\.\d+)(?:[eE][-+−]?\d+)?[%kKMB]?(?![\w.-]*[A-Za-z])"
)
_DECIMAL = re.compile(r"[-+−]?\d*\.\d+%?[*∗†]*(\^\S+|_?±\S+)?|[-–—]")
_OPEN_LIST = re.compile(r"[\[({][^\])}]*,$")
_WITH_GAIN = re.compile(r"\d\d\.\d+%? [-+−]\d\.\d+%?")


@dataclass(eq=False)
class Phrase:
    text: str
    left: float
    right: float
    top: float
    """The baseline of the first line."""
    bottom: float
    """The baseline of the last line."""
    size: float
    bold: bool
    turned: bool
    words: tuple[Word, ...] = ()
    """Empty for a phrase of several lines."""

    @classmethod
    def of(cls, words: list[Word]) -> "Phrase":
        line = Line(words)
        box = (line.left, line.right, line.y, line.y)
        bold = words[0].bold or line.bold
        return cls(line.text, *box, line.size, bold, line.turned, tuple(words))

    @property
    def y(self) -> float:
        return (self.top + self.bottom) / 2

    @property
    def middle(self) -> float:
        return (self.left + self.right) / 2

    @property
    def is_number(self) -> bool:
        return bool(_NUMBER.match(self.text)) and not re.search(r"[A-Za-z]{3}", self.text)

    @property
    def is_decimal(self) -> bool:
        return self.is_number and bool(re.match(r"[^ ]*\.\d|.*±", self.text))


def cell_phrases(
    lines: list[Line], horizontals: list[Rule], verticals: list[Rule], speller: Speller
) -> list[Phrase]:
    def of_line(line: Line) -> list[list[Word]]:
        return chained(line.words, lambda run, w: not _apart(run[-1], w, line.size, verticals))

    phrases = [Phrase.of(words) for line in lines for words in of_line(line)]
    return _unwrap(phrases, horizontals, speller)


def _apart(before: Word, word: Word, size: float, verticals: list[Rule]) -> bool:
    gap = (word.left - before.right) / max(size, before.size, word.size)
    if any(
        before.right - 1 < rule.at < word.left + 1 and rule.start < word.y - 1 < rule.end
        for rule in verticals
    ):
        return True
    if before.text.endswith("±") or (
        word.text.startswith("±") and before.text[-1] in "0123456789%"
    ):
        return gap > 2.5
    if _OPEN_LIST.search(before.text):
        return gap > 1.3
    if _WITH_GAIN.fullmatch(f"{before.text} {word.text}"):
        return gap > 0.75
    if _DECIMAL.fullmatch(before.text) and _DECIMAL.fullmatch(word.text):
        return gap > 0.4 or min(len(before.text), len(word.text)) > 1
    if _DECIMAL.fullmatch(before.text) and re.fullmatch(r"\([-+−±]?[\d.]+%?\)", word.text):
        return gap > 1.3
    if _DECIMAL.fullmatch(word.text) and len(word.text) > 3 and not before.fixed_pitch:
        closes = re.fullmatch(r"\(?±?[\d.]+%?\)|±[\d.]+%?", before.text)
        return gap > (0.15 if closes else 0.45)
    return gap > (0.75 if before.fixed_pitch and word.fixed_pitch else 0.52)


def _unwrap(phrases: list[Phrase], rules: list[Rule], speller: Speller) -> list[Phrase]:
    """Join the lines of a wrapped cell. They are drawn in turn, before the cell to their right."""
    chains = chained(phrases, lambda chain, phrase: _is_next_line(chain[-1], phrase, rules))
    numbers = [phrase for phrase in phrases if phrase.is_number]
    cells: list[Phrase] = []
    for index, chain in enumerate(chains):
        if len(chain) == 1:
            cells.extend(chain)
            continue
        first, last = chain[0], chain[-1]
        after = chains[index + 1][0] if index + 1 < len(chains) else None
        before = cells[-1] if cells else None
        rises = after and after.left > last.left and after.top < last.top - 0.25 * last.size
        follows = before and before.right < first.left and before.bottom > first.top - first.size
        rows = sum(
            any(abs(n.top - part.top) < 0.25 * part.size and n not in chain for n in numbers)
            for part in chain
        )
        if after and abs(after.top - last.top) < 1 and last.right < after.left < first.right:
            cells.extend(chain)  # a header over two cells
        elif not (rises or follows or first.turned) or (rows > 1 and not _is_spread(last)):
            if rows > 1 and len(chain) <= 3 and _is_multirow(chain, after):
                cells.append(merge_lines(chain, speller))
            else:
                cells.extend(chain)
        else:
            cells.append(merge_lines(chain, speller))
    return cells


def _is_multirow(chain: list[Phrase], after: Phrase | None) -> bool:
    """A wrapped label beside several rows is followed by the label of the first of them."""
    if after is None or after.is_decimal:
        return False
    return after.top < chain[0 if after.is_number else -1].top - 0.25 * after.size


def _is_spread(phrase: Phrase) -> bool:
    return phrase.text.startswith(("±", "("))


def merge_lines(chain: list[Phrase], speller: Speller) -> Phrase:
    first, last = chain[0], chain[-1]
    left, right = min(p.left for p in chain), max(p.right for p in chain)
    text = speller.join(part.text for part in chain)
    return Phrase(text, left, right, first.top, last.top, first.size, first.bold, first.turned)


def _is_next_line(upper: Phrase, lower: Phrase, rules: list[Rule]) -> bool:
    if upper.turned or lower.turned:
        beside = 0 < lower.left - upper.left < 1.6 * upper.size
        return upper.turned and lower.turned and beside and abs(upper.y - lower.y) < upper.size
    return (
        0.6 * lower.size < lower.top - upper.top < 1.55 * max(upper.size, lower.size)
        and min(upper.right, lower.right) > max(upper.left, lower.left)
        and not (upper.is_number and lower.is_number)
        and not any(len(re.findall(r"\d\.\d\d|\s\.\d\d", p.text)) > 2 for p in (upper, lower))
        and not any(
            upper.top + 0.25 * upper.size < rule.at < lower.top
            and rule.start < lower.middle < rule.end
            for rule in rules
        )
    )
