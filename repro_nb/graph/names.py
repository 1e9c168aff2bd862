"""Comparing the names that papers and users give to the same thing."""

import re
from functools import lru_cache

_NEUTRAL = re.compile(
    r"\b(?:mean|average|avg)\.? (?=acc|test|classif|nll|r?mse|mae|auc|roc)"
    r"|\b(?:on (?:the )?)?test(?:ing)?(?:[- ](?:set|data))?\b"
    r"|\b(?:(?:node|graph|image|text) )?classification\b|(?<=\w)[ -]scores?$|± ?s[\w. ]*$",
    re.I,
)
_DECIDING = re.compile(
    r"top[- ]?(?!1\b)\w|@|balanced|m[ai]cro|weighted|class\b|robust|worst|train|val|dev\b", re.I
)


def plain(label: object) -> str:
    """Without case, spaces and punctuation. `+` and `@` tell methods and metrics apart."""
    return _plain(str(label))


@lru_cache(maxsize=1 << 14)
def _plain(label: str) -> str:
    return re.sub(r"[^\w+@]|_", "", label.casefold())


def split_label(label: str) -> tuple[str, list[str]]:
    """`Net (wide)` is the name `Net` with the qualifier `wide`."""
    qualifiers = [part.strip() for part in re.findall(r"\(([^()]*)\)", label)]
    return re.sub(r"\([^()]*\)", "", label).strip(), [part for part in qualifiers if plain(part)]


def without_note(metric: str) -> str:
    """`Acc. (%)` is `Acc.`, but `Acc. (top-5)` is another metric."""
    name, notes = split_label(metric)
    return metric if any(_DECIDING.search(x) and "std" not in x.lower() for x in notes) else name


def bare_metric(label: str) -> str:
    """The plain name without words that change nothing: `Test set accuracies (%)` is `accuracy`."""
    name = plain(_NEUTRAL.sub("", without_note(label)))
    return re.sub(r"ies$", "y", name) if name.endswith("ies") else re.sub(r"(?<!s)s$", "", name)
