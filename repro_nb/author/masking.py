"""Taking reported numbers out of a text, however it spells them."""

import re
from collections.abc import Callable, Iterable
from decimal import Decimal, InvalidOperation

from repro_nb.core.paper import Claim

MASK = "[withheld]"
TELLING_DIGITS = 3
"""A shorter number may be a setting too."""

_NUMBER = re.compile(
    r"(?<!\d)(?P<digits>\d+(?:\.\d+){2,}|\d{1,3}(?:,\d{3})+(?:\.\d+)?(?!\d)|\d+(?:\.\d+)?"
    r"|(?<![\w.])\.\d+)(?=(?P<percent>\s?(?:\\?%|per ?cent))?)"
)
_CHANGE = re.compile(rf"({re.escape(MASK)} ?%? ?(?:± ?[\d.]+%? ?)?\( ?[-−+↑↓] ?)[\d.]+")
"""As in `77.3 (+2.1)`, where the change and its printed base would give the number."""


def masker(aims: Iterable[Claim], others: Iterable[Claim] = ()) -> Callable[[str], str]:
    """Each number goes as printed, and as a percentage or fraction. An aim goes in more spellings.

    Not for what an author's own code printed: the masks would then tell the numbers.
    """
    wanted, rest = [*map(_exact, aims)], [*map(_exact, others)]
    printed = {f"{each:f}" for each in (*wanted, *rest)}
    telling = {each for each in (*wanted, *rest) if _length(each) >= TELLING_DIGITS}
    scaled = {each.scaleb(power) for each in telling for power in (-2, 0, 2)}

    def hides(digits: str, percent: bool) -> bool:
        if digits.count(".") > 1:  # cells of a table that ran together
            return any(f"{each:f}" in digits for each in telling if "." in f"{each:f}")
        number = Decimal(digits.replace(",", ""))
        if f"{number:f}" in printed or (_length(number) >= TELLING_DIGITS and number in scaled):
            return True
        return any(_spells(number, aim, percent=percent) for aim in wanted)

    def replace(found: re.Match[str]) -> str:
        if hides(found["digits"], bool(found["percent"])):
            return MASK
        if "," in found[0]:  # it may be a list
            return ",".join(_NUMBER.sub(replace, part) for part in found[0].split(","))
        return found[0]

    return lambda text: _CHANGE.sub(rf"\1{MASK}", _NUMBER.sub(replace, text))


def of_results(claims: list[Claim]) -> Callable[[str], str]:
    """For a paper of which no claim is chosen yet, so that any may be."""
    return masker((), (each for each in claims if _length(_exact(each)) > 1))


def _spells(number: Decimal, aim: Decimal, *, percent: bool) -> bool:
    fractional = "." in f"{number:f}"
    if number == aim or (number == aim.scaleb(2) and (percent or fractional)):
        return True
    if number == aim.scaleb(-2) and _length(number) > 1:
        return True
    if not fractional or min(_length(number), _length(aim)) < TELLING_DIGITS:
        return False
    # One may be the other, rounded.
    forms = (aim.scaleb(power) for power in (-2, 0, 2))
    return any(2 * abs(number - each) <= max(_step(number), _step(each)) for each in forms)


def _exact(claim: Claim) -> Decimal:
    try:
        return abs(Decimal(claim.printed.replace(",", "").replace("−", "-")))
    except InvalidOperation:
        return abs(Decimal(repr(claim.value)).normalize())


def _length(number: Decimal) -> int:
    return len(number.as_tuple().digits)


def _step(number: Decimal) -> Decimal:
    return Decimal(1).scaleb(int(number.as_tuple().exponent))
