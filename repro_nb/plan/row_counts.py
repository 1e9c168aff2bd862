"""A count of a table's rows under the paper's own word for them, such as patients or trees."""

import re
from collections.abc import Mapping

from repro_nb.core.paper import Paper, Statistic, Value
from repro_nb.core.plan import Plan
from repro_nb.graph.catalogue import Catalogue
from repro_nb.papers.settings.numbers import respell
from repro_nb.plan import column_roles
from repro_nb.plan.claim_sentences import own_sentences

_DATA = r"data ?set|data|table|file|sample|cohort|survey|records"
_HOLDS = (
    r" (?:ha[sd]|have|holds?|contain(?:s|ed)?|compris(?:es?|ed)|consist(?:s|ed)? of"
    r"|includ(?:es?|ed)|cover(?:s|ed)?|describes?|lists?|of|for|on)(?: a total of)?"
    r" (\d\d+) (?!(?:\w+ )?(?:column|feature|variable|attribute|predictor|year|month|day)s)[a-z]"
)
_OF_A_PART = re.compile(r"(?i)\b(?:train\w*|test|validation|held-out|each)(?: \w+)? $")


def confirmed(
    catalogue: Catalogue, paper: Paper, plan: Plan, stated: Mapping[str, Value]
) -> list[Statistic]:
    """Only a count that equals our rows is taken, since another may count something else."""
    claim = plan.target.claim
    rows = column_roles.rows_used(plan.dataset.columns, {"incomplete_rows": "keep", **stated})
    if not rows or any(each.name == "samples" for each in plan.statistics):
        return []
    names = "|".join(filter(None, (_DATA, re.escape(claim.dataset))))
    counts = {
        int(found[1])
        for each in own_sentences(catalogue, paper, claim)
        for found in re.finditer(rf"(?i)\b(?:{names}){_HOLDS}", respell(each.text))
        if not _OF_A_PART.search(found.string[: found.start()])
    }
    return [Statistic(dataset=claim.dataset, name="samples", value=rows)] * (counts == {rows})
