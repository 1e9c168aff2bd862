"""The words with which a document or a script introduces a command."""

import re

FARTHEST = 40
"""Lines between a label and a command of its block."""

_FENCE = re.compile(r"\s*(```|~~~)")
_CODE = re.compile(r"\.(py|sh)\b|(^|\s)--\w|^\s*(\$ )?(python|cd|export|pip|conda)\b|^\s*\w+=")
_RULE = re.compile(r"[\W_]*")


def labels_of(lines: list[str], index: int, *, is_document: bool) -> tuple[str, ...]:
    """The nearest first: text on its own line, the sentence or comment above, and the heading.

    A document's first heading is the repository's name, and no label.
    """
    line = lines[index] if index < len(lines) else ""
    found = re.findall(r"\s#+ (.+)", line)
    if is_document:
        found += re.findall(r"^([^`]+)`[^`]", line)
    near = lines[max(0, index - FARTHEST) : index]
    if not is_document:
        return (*found, *_comment(near))
    is_fenced, headings, above = False, [], ""
    for number, text in enumerate(lines[:index]):
        if _FENCE.match(text):
            is_fenced = not is_fenced
            above = above if is_fenced else ""
        elif text.startswith("#") and not is_fenced:
            headings.append(text)
            above = ""
        elif not (_RULE.fullmatch(text) or _CODE.search(text)) and index - number <= FARTHEST:
            above = text if not is_fenced or text.lstrip().startswith("#") else above
    sentence = re.split(r"(?<=[a-z)]{2}[.!?]) +(?=[A-Z])", above)[-1]
    return tuple(filter(None, (*found, sentence, *headings[1:][-1:])))


def _comment(lines: list[str]) -> list[str]:
    """The last one, unless a blank line lies between."""
    for text in reversed(lines):
        if not text.strip():
            break
        if re.match(r"\s*#(?!!|SBATCH)", text) and not (
            _CODE.search(text) or _RULE.fullmatch(text)
        ):
            return [text]
    return []
