"""Common variants of a protocol that a sentence states."""

from repro_nb.papers.settings.statements import Statement
from repro_nb.papers.settings.worded import find_worded


def find_variants(text: str) -> list[Statement]:
    """`text` is a respelled sentence."""
    return find_worded(text, "variants")
