"""A doubt about a command stays one point when the run only bears it out."""

import re
from collections.abc import Collection, Sequence

from repro_nb.core.setup import key

# What a run may show, and the ways in which the same is said of a command before it runs.
_ALIKE = {
    r"Its (.+?) was (.+), which may be the code's name for (.+)\.": (
        "Its {0} is {1}, and the code has no value for {2}.",
        "Its options name {1}, and the code has no value for {2}.",
        "We take the code's {1} for {2}.",
    ),
    r"No option of the run names a method, so (.+) is presumed\.": (
        "Nothing in it names {0}, which we presume it runs.",
    ),
}


def as_first_put(shown: str, doubts: Sequence[str], settled: Collection[str]) -> str:
    """The doubt that `shown` repeats, or else itself. One that a review settled keeps its words."""
    for pattern, wordings in _ALIKE.items():
        if (found := re.fullmatch(pattern, shown)) and key(shown) not in settled:
            same = {key(each.format(*found.groups())) for each in wordings}
            return next((each for each in doubts if key(each) in same), shown)
    return shown
