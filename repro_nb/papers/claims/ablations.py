"""Tell the main comparison from ablations, sweeps and other studies beside it."""

import re

from repro_nb.papers.claims.context import Context
from repro_nb.papers.claims.kinds import first_sentence
from repro_nb.papers.document import Table
from repro_nb.records.paper import Claim

_STUDY = re.compile(
    r"ablat|sensitivity (?:to|of|analysis|study)|parameter (?:sensitivity|study|analysis)|\bsweep"
    r"|\b(?:effects?|impacts?|influences?|contributions?|roles?|importance|choice) of\b|\bvarying"
    r"|\bvariations\b|\bvariants of|\bremov(?:ing|al|ed)\b|with and without|\bcase study"
    r"|\bas (?:a function of|we (?:vary|change|increase))|\b(?:component|design) (?:analysis|choices)"
    r"|\b(?:with|under|for|across) (?:different|various) (?!data|method|model|bench|task|base|algo"
    r"|horizon|predict|forecast|metric)|\brobustness (?:to|against)|\bpreliminary|\bpilot\b"
    r"|^(?:how|does|do|what|is)\b",
    re.I,
)
_MAIN = re.compile(
    r"\b(?:main|overall|headline) (?:results?|comparison|performance|table)|state.of.the.art"
    r"|\bcompar\w+ (?:\w+ ){0,4}(?:baselines|prior|previous|existing|other methods)",
    re.I,
)
_LESSENED = re.compile(r"\b(?:w/o|without)\b|^no |(?:^| )[-−–] ?[A-Za-z]", re.I)


def mark_ablations(tables: list[tuple[Table, list[Claim]]], context: Context) -> None:
    """By the words about a table or, failing those, by its having none but the paper's methods."""
    compared = any(len({claim.own for claim in claims}) == 2 for _, claims in tables)
    for table, claims in tables:
        texts = (first_sentence(table.caption), context.citing(table)[:300], table.section)
        cue = next((text for text in texts if _MAIN.search(text) or _STUDY.search(text)), "")
        lessened = [bool(_LESSENED.search(_row(claim))) for claim in claims]
        alone = compared and all(c.own or less for c, less in zip(claims, lessened, strict=True))
        # A comparison with baselines may well be cited for an effect, or sit beside an ablation.
        compares = not alone and not any(lessened) and len({c.own for c in claims}) == 2
        trusted = cue is texts[0] or not compares or "ablat" in cue.lower()
        study = not _MAIN.search(cue) and ((bool(cue) and trusted) or alone)
        for claim, less in zip(claims, lessened, strict=True):
            claim.ablation = study or (less and claim.own)


def _row(claim: Claim) -> str:
    return f"{claim.method} {claim.conditions.get('variant', '')}"
