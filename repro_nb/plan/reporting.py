"""Sentences that only say how many runs a number is the mean of, or how a table is typeset."""

import re
from collections.abc import Collection

from repro_nb.papers.setup.classifier import without_citations

_COMMON = (
    "a all also an and are as be been by each every for has have in is its of our ours the their to"
    " was we were while with result results score scores number numbers value values performance"
    " entry entries method methods model models baseline baselines table report reports reported"
    " show shows shown give gives given denote denotes indicate indicates represent represents"
    " respectively one two three second"
)
_OF_RUNS = (
    " mean means average averages averaged standard deviation deviations error errors std s d sd"
    " dev variance confidence interval intervals over across from on using different independent"
    " independently distinct separate random seed seeds run runs trial trials times repetitions"
    " repeat repeats repeated experiment experiments initializations initialisations included"
    " provided computed calculated obtained conducted based along together four five six eight ten"
    " twenty fifty hundred"
)
_OF_TYPE = (
    " best top first third highest lowest lower higher smaller larger better ranked bold boldface"
    " bolded underline underlined italic italics red blue green highlight highlighted marked font"
    " column row"
)
_KINDS = (
    (r"\b(?:runs?|seeds?|trials|times|repetitions|deviations?|std|s\.d)\b", _COMMON + _OF_RUNS),
    (r"\b(?:bold|underlin|italic|highlight|red\b|blue\b|better\b)", _COMMON + _OF_TYPE),
)
"""What a clause of each kind speaks of, and all its words. "The best of 5 runs" is of neither."""
_WORD = re.compile(r"[^\W\d_]+")


def only_reports(text: str, methods: Collection[str]) -> bool:
    """`methods` are the paper's, which such a sentence may name."""
    if without_citations(text) != text:  # the numbers may be those of the cited work
        return False
    for name in sorted(filter(None, methods), key=len, reverse=True):
        text = re.sub(rf"(?<!\w){re.escape(name)}(?!\w)", "", text)
    return all(
        any(
            re.search(topic, clause) and {*_WORD.findall(clause)} <= {*words.split()}
            for topic, words in _KINDS
        )
        for clause in text.casefold().split(";")
    )
