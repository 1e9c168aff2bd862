"""What a paper says that an acronym stands for."""

import re
from collections.abc import Iterable

_SMALL = r"(?:(?:of|for|and|the|with|in|on|to|via) )*"
_EXPLAINS = (
    r"(?: ?\(|[:,] (?:an? |the |or |short for |i\.e\.,? )?"
    r"| (?:\w+ )?(?:stands for|denotes|abbreviates|refers to|is short for|is|means|=) )"
)


def spellings(acronym: str, texts: Iterable[str]) -> list[str]:
    """The words beside an acronym that have its letters: `Long Name (LN)`, `LN, a long name`."""
    letters = re.sub(r"[^A-Za-z]", "", acronym)
    if sum(map(str.isupper, letters)) < 2 or len(letters) > 8:
        return []
    # Each further letter begins the next word, or lies within this one.
    words = rf"(?:[a-z]*[- ]{_SMALL}|[a-z]*?)".join(letters) + "[a-z]*"
    name = rf"(?-i:(?<![\w-]){re.escape(acronym)}s?(?![\w-]))"
    pattern = re.compile(
        rf"\b({words}(?: [a-z]+)?)(?: ?\[[^\]]*\])?"
        r"(?: ?\(|, or |,? (?:abbreviated|called) (?:as )?)"
        rf"{name}(?= ?[),;.]| for short)|{name}{_EXPLAINS}(?:an? |the |our )?({words})",
        re.I,
    )
    found = ("".join(both) for text in texts if acronym in text for both in pattern.findall(text))
    several = (each for each in found if re.search("[- ]", each) and acronym not in each)
    return list(dict.fromkeys(each.lower() for each in several))
