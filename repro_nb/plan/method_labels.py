"""The other names by which a user may ask for the method of a claim."""

import re

from repro_nb.core.paper import Claim
from repro_nb.graph.names import plain
from repro_nb.papers.claims.labels import read_label

_JOINT = re.compile(r"(?<!\+)\+(?= ?\w)|\b(?:w/(?!o\b)|with\b)", re.I)
_OURS = "ours"


def is_printed_as(claim: Claim, name: str) -> bool:
    """With the citation, marks or variant that the reader took off: `Net (wide) [3]`."""
    label = read_label(name)
    added = ("", claim.conditions.get("variant", ""), claim.conditions.get("setting", ""))
    spellings = [f"{claim.method} {each}" for each in added]
    return plain(label.text) in map(plain, spellings) and (claim.own or not label.own)


def is_called(claim: Claim, name: str, *, well_known: bool) -> bool:
    """`Base + New` is also `New`, `w/ New`, `New with Base` and, if the paper's own, `+Ours`.

    It is never `Base`, nor a `well_known` name alone: those stand for the method by itself.
    """
    *bases, added = _parts(claim.method) or [""]
    asked = set(_parts(name))
    if not claim.own or well_known:
        if not _JOINT.search(name):
            return False
    elif plain(name) in map(plain, claim.spelled_out):
        return True
    names = {added, _OURS} if claim.own else {added}
    return bool(asked & names) and asked <= {*names, *bases}


def _parts(label: str) -> list[str]:
    pieces = (read_label(piece).text for piece in _JOINT.split(label))
    return [part for piece in pieces if (part := plain(piece))]
