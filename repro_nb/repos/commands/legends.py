"""What the numbers of an option stand for, as its help or the README lists them."""

import re

from repro_nb.repos.decisions.options import Option

Legend = dict[str, str]
"""From a value to its label."""

_VALUE = r"(?<![\w.-])(?P<value>\d{1,2})(?!\w|\.\d)"
_WORD = r"[A-Za-z][\w+/-]*"
_LABEL = rf"(?P<label>{_WORD}(?: (?!(?:and|or)\b){_WORD}){{0,3}})"
_ORDERS = (
    re.compile(rf"{_VALUE}(?: ?(?:[=:–]|[-=]?->|=>) ?| - | (?:for|is|means) | \(){_LABEL}"),
    re.compile(rf"(?<![\w-])(?!(?:and|or|default)\b){_LABEL}(?: ?[=:] ?| \(){_VALUE}"),
)
_FLAG = re.compile(r"(?<![\w-])--?([A-Za-z][\w-]*)")


def legend_of(option: Option, readme: str) -> Legend:
    """Empty unless it explains two values or more."""
    for text in (option.help, *_entries(option, readme)):
        bare = " ".join(re.sub(r"[`*'\"]", "", text).split())
        read = ({m["value"]: m["label"] for m in order.finditer(bare)} for order in _ORDERS)
        if len(legend := max(read, key=len)) > 1:
            return legend
    return {}


def _entries(option: Option, readme: str) -> list[str]:
    """What follows it in the lines that are about it, with the items that are indented below."""
    flags = "|".join(map(re.escape, option.flags)) or "(?!)"
    found = []
    for flag in re.finditer(rf"(?<![\w-])--?(?:{flags})(?![\w-])", readme):
        before = readme[readme.rfind("\n", 0, flag.start()) + 1 : flag.start()]
        indent = len(before) - len(before.lstrip())
        entry = re.split(rf"\n(?![ \t]{{{indent + 1}}})", readme[flag.end() : flag.end() + 600])[0]
        text = entry.replace("\n", ", ")
        is_alone = set(_FLAG.findall(before + text)) <= set(option.flags)
        found += [text] * (is_alone and ".py" not in before)
    return found
