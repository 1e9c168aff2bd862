"""Small invented papers that once got a wrong reading or plan. `cases.tsv` has what is right."""

import csv
import json
import shlex

import pytest
from support_runs import ROOT

from repro_nb.ui.cli import invoke


def rows(name):
    with (ROOT / "tests" / "cases" / name / "cases.tsv").open(encoding="utf-8") as file:
        listed = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
    return [pytest.param(name, row, id=row["file"]) for row in listed]


def names(answer):
    """What a row's expression may use."""
    first, claims = (answer.get("results") or [{}])[0], answer.get("claims", [])
    values = {each["name"]: each["value"] for each in answer.get("decisions", [])}
    quotes = [each["quote"] for each in answer.get("decisions", []) if each["source"] == "stated"]
    stopped = bool(first.get("obstacles"))
    return {
        "r": answer,
        "first": first,
        "refused": stopped,
        "comparable": not stopped,
        "open_method": answer.get("verdict") == "needs_implementation",
        "heeded": lambda words: stopped or any(words in each for each in quotes),
        "decision": values.get,
        "column": lambda field: {each[field] for each in claims},
        "claim": {each["value"]: each for each in claims}.get,
        "own": {each["method"] for each in claims if each["own"]},
        "setting": lambda name: {s["value"] for s in answer["settings"] if s["name"] == name},
    }


@pytest.fixture
def holds(tmp_path, monkeypatch, capsys):
    def check(folder, row):
        monkeypatch.chdir(tmp_path)
        paper = ROOT / "tests" / "cases" / folder / row["file"]
        invoke([row["command"], str(paper), *shlex.split(row["options"]), "--json"], "repro")
        return eval(row["holds"], names(json.loads(capsys.readouterr().out)))

    return check


@pytest.mark.parametrize(("folder", "row"), rows("reading") + rows("verdicts"))
def test_without_the_encoder(folder, row, holds, request):
    if row["command"] == "run":
        request.getfixturevalue("mirror")
    assert holds(folder, row)


@pytest.mark.parametrize(
    ("folder", "row"), [each for each in rows("verdicts") if each.values[1]["command"] == "load"]
)
def test_with_the_encoder(folder, row, holds, encoder):
    assert holds(folder, row)
