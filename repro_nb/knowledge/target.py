"""A claim in the notebook's terms: its unit and its tolerance."""

from repro_nb.knowledge.store import Row
from repro_nb.records.paper import Claim, Paper
from repro_nb.records.plan import SET_BY_USER, Target, last_digit


def scale_of(paper: Paper, claim: Claim, metric: Row) -> float:
    """A table whose percentages are all at most 1 gives them as fractions."""
    alike = [c for c in paper.claims if (c.table, c.metric) == (claim.table, claim.metric)]
    values = [claim.value] + [each.value for each in alike if each != claim]
    fractions = claim.value <= 1 and 2 * sum(value <= 1 for value in values) >= len(values)
    return 0.01 if metric["percent"] and fractions else 1.0


def target_of(paper: Paper, claim: Claim, metric: Row, tolerance: float | None) -> Target:
    bases = {
        "1% of the reported value": abs(claim.value) / 100,
        "half the last printed digit": last_digit(claim.printed, claim.value) / 2,
        "the paper's printed spread": claim.spread or 0.0,
    }
    if tolerance is not None:
        bases = {SET_BY_USER: tolerance}
    basis = max(bases, key=bases.__getitem__)
    scale = scale_of(paper, claim, metric)
    return Target(
        claim=claim,
        metric=metric["name"],
        higher_is_better=metric["higher"],
        scale=scale,
        factor=scale * (100 if metric["percent"] else 1),
        tolerance=float(f"{bases[basis]:.12g}"),
        tolerance_basis=basis,
    )
