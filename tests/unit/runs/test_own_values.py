"""What the user has set stays theirs."""

import pytest

from repro_nb import ReproError
from repro_nb.core.evidence import Evidence
from repro_nb.core.history import DecisionEdit, Patch, Repair
from repro_nb.core.plan import Decision, Parameter
from repro_nb.runs.official.mending import sparing_the_user
from repro_nb.ui.options import pairs


@pytest.mark.parametrize(
    ("name", "old", "new", "source", "waits", "then"),
    [
        ("packages", "heath==1.0", "heath", "user", True, "somatic"),
        ("packages", "heath==1.0", "heath==1.0 fern", "user", True, "user"),
        ("packages_before", "", "2020-01-01", "user", True, "somatic"),
        ("exit_code", 0, 1, "user", True, "somatic"),
        ("packages", "heath==1.0", "heath==1.0 fern", "relational", False, "somatic"),
    ],
)
def test_a_repair_to_the_users_value_waits(name, old, new, source, waits, then):
    evidence = Evidence(kind="set")
    before = Decision(name=name, value=old, kind="training", source=source, evidence=evidence)
    edit = DecisionEdit(before=before, after=before.changed(new, "somatic", evidence))
    facts = {"attempt": 1, "diagnosis": "error", "cause": "", "action": "Mend it"}
    repair = sparing_the_user(Repair(**facts, patch=Patch(decisions=[edit])))
    assert (repair.needs_approval, name in repair.risk) == (waits, waits)
    assert repair.patch.decisions[0].after.source == then


def test_only_text_that_may_be_empty_can_be_emptied():
    def emptied(default, pattern=None):
        parameter = Parameter(
            name="x", kind="training", default=default, definition="", pattern=pattern
        )
        return parameter.accept(pairs("--set", ["x="], empty=True)["x"])

    assert emptied("") == emptied("", r"(\d{4})?") == emptied("a", "a?") == ""
    for refused in [("adam",), ("a", "a|b"), (1,), (True,)]:
        with pytest.raises(ReproError, match="x cannot be ''"):
            emptied(*refused)
