"""Footnote marks and bullets on numbers and labels."""

import re
import unicodedata

SIGNS = "*∗⋆⁎★☆†‡§¶‖♦♢◇◆◊⋄♠♣♥♡•◦∘○●◯▪▫■□▶▷►▸✦✧✝"
"""Marks wherever they stand. Letters and digits are marks only when raised."""
_RAISED = re.compile("[⁰¹²³⁴-⁹⁺⁻ⁱⁿʰʲʳʷʸˡˢˣᵃᵇᵈᵉᵍᵏᵐᵒᵖᵗᵘᵛᶜᶠᶻ]+")


def with_carets(text: str) -> str:
    """Superscript characters as the readers write markup: `81.5¹` is `81.5^1`."""
    text = re.sub(r"\[(\^\w{1,2})\]", r"\1", text)  # Markdown's footnote
    return _RAISED.sub(lambda run: "^" + unicodedata.normalize("NFKC", run[0]), text)


def each_mark(run: str) -> list[str]:
    """`†,a**` holds `†`, `a` and `**`."""
    return [m[0] for m in re.finditer(r"\d+|([^\s,^])\1*", run.replace("∗", "*"))]
