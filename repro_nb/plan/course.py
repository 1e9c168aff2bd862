"""The course of training: decisions that only make sense together come from one source."""

from collections.abc import Mapping

from repro_nb.core.grouping import grouped
from repro_nb.core.paper import Value
from repro_nb.core.plan import Decision, Parameter
from repro_nb.plan.recovery import default_of

_SHAPE = ("epochs", "schedule")
_RATE = "learning_rate"
_COURSE = (*_SHAPE, "patience", _RATE)


def from_one_source(offers: list[Decision], needed: Mapping[str, Parameter]) -> list[Decision]:
    """The offers in a new order of precedence.

    The lender is the first source whose epochs and schedule agree with those that are not borrowed.
    What it leaves open gets the default, since halving the rate after each of one paper's 10 epochs
    would waste most of another's 100. Other sources' values remain for the search.
    """
    firsts = {each.name: each for each in reversed(offers) if each.name in _COURSE}
    borrowed = [name for name in _COURSE if name in firsts and not _is_firm(firsts[name])]
    fixed = {n: firsts[n].value for n in _SHAPE if n in firsts and n not in borrowed}
    if firsts.keys().isdisjoint(_SHAPE):
        return offers
    sources = grouped((each for each in offers if each.name in _COURSE), _source)
    courses = ({each.name: each for each in reversed(found)} for found in sources.values())
    lent = next((each for each in courses if _can_lend(each, fixed, borrowed, needed)), {})
    ahead = [
        lent.get(name) or default_of(needed[name])
        for name in borrowed
        if name in lent or name != _RATE  # any paper's rate is a better start than the default
    ]
    return ahead + [each for each in offers if each not in ahead]


def _is_firm(offer: Decision) -> bool:
    """It is the paper's or the method's own, or an earlier search chose it."""
    searched = offer.settled or (offer.name == _RATE and offer.evidence.kind == "run")
    own = offer.source == "stated" or offer.evidence.kind == "own_code"
    return own or offer.from_authors or searched


def _source(offer: Decision) -> str:
    """A paper's text and code are one source, and so are the rules together."""
    return "stated" if offer.source == "stated" else offer.evidence.by or offer.evidence.kind


def _can_lend(
    course: Mapping[str, Decision],
    fixed: Mapping[str, Value],
    borrowed: list[str],
    needed: Mapping[str, Parameter],
) -> bool:
    theirs = {n: course[n].value if n in course else needed[n].default for n in fixed}
    speaks = not course.keys().isdisjoint(_SHAPE) and not course.keys().isdisjoint(borrowed)
    return speaks and theirs == fixed
