"""The values that a unit declares for names which the notebook has already."""

import json

import pytest
from support_authors import DATA, put, study
from support_runs import decisions, replace, source, write_paper
from typer.testing import CliRunner

import repro_nb
from repro_nb import ReproError
from repro_nb.author import parameters, units
from repro_nb.core.authoring import RepairPlan
from repro_nb.judge.experiment import Experiment
from repro_nb.store import ledger
from repro_nb.store.folder import Folder
from repro_nb.ui.cli import app

MODULE = {
    "code": "def build_model(decisions, data):\n    return nn.Linear(40, 10)",
    "check": "assert build_model(decisions, data).bias is not None",
}
TEXT = "Its knob ω is 0.02 and its dial is 0.05. It has 7 petals. We train for 12 epochs."
KNOB = {"name": "learning_rate", "default": 0.02, "quote": "knob ω is 0.02"}


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setattr(Experiment, "needs_check", False)  # the check would start a kernel
    paper = write_paper(tmp_path / "paper.md", "WaveMixer", text=TEXT)
    repro_nb.load(paper, dir=tmp_path / "run")
    return tmp_path / "run"


def submit(folder, *declared):
    return repro_nb.submit(folder, MODULE | {"parameters": declared}, kernel="local")


def value(folder, name):
    found = decisions(repro_nb.status(folder))[name]
    return found.value, found.source


def test_a_quoted_value_replaces_an_unstated_one_until_it_is_undone(folder):
    before = source(folder, "parameters"), source(folder, "decisions")
    outcome = submit(folder, KNOB)
    assert (outcome.declared["learning_rate"].value, outcome.not_taken) == (0.02, [])
    assert value(folder, "learning_rate") == (0.02, "stated")
    assert source(folder, "decisions") == before[1]
    submit(folder, KNOB | {"default": 0.05, "quote": "dial is 0.05"})
    assert value(folder, "learning_rate") == (0.05, "stated")
    assert repro_nb.undo(folder).deviations == []
    assert value(folder, "learning_rate") == (0.02, "stated")
    repro_nb.undo(folder)
    assert (source(folder, "parameters"), source(folder, "decisions")) == before
    assert Folder(folder).plan.stated("learning_rate") is None


@pytest.mark.parametrize("again", [[], [KNOB | {"quote": ""}]])
def test_a_quote_that_is_not_repeated_is_withdrawn(folder, again):
    before = value(folder, "learning_rate")
    submit(folder, KNOB, {"name": "petals", "default": 7, "quote": "7 petals"})
    submit(folder, *again, *[{"name": "petals", "default": 7}] * len(again))
    assert (value(folder, "learning_rate"), value(folder, "petals")) == (before, (7, "default"))
    assert (Folder(folder).plan.stated("petals"), repro_nb.status(folder).deviations) == (None, [])
    repro_nb.undo(folder)
    assert value(folder, "learning_rate") == (0.02, "stated")


def test_leaving_a_quoted_value_is_a_deviation(folder):
    submit(folder, KNOB)
    opened = Folder(folder)
    plan = RepairPlan(cause="Slow.", action="Raise it", decisions={"learning_rate": 0.1})
    repair = units.from_plan(Experiment(opened), plan, units.Writer("agent"), ())
    ledger.apply(opened, ledger.record(opened, repair))
    assert "the paper says 0.02" in repro_nb.status(folder).deviations[0]


def test_a_units_own_parameter_can_be_quoted_or_given_options_later(folder):
    submit(folder, {"name": "petals", "default": 3})
    assert submit(folder, {"name": "petals", "default": 4, "options": [4, 5]}).not_taken == []
    assert Folder(folder).plan.parameters["petals"].options == [4, 5]
    submit(folder, {"name": "petals", "default": 7, "quote": "7 petals"})
    assert value(folder, "petals") == (7, "stated")
    repro_nb.undo(folder)
    assert value(folder, "petals") == (4, "default")


@pytest.mark.parametrize(
    ("own", "reason"),
    [
        (
            {"name": "epochs", "default": 7, "quote": "7 petals"},
            "is 12, not 7. That value is stated",
        ),
        ({"name": "epochs", "default": 12, "options": [12, 20]}, "not searched"),
        ({"name": "learning_rate", "default": 0.02}, "outranks a unit's default"),
        ({"name": "learning_rate", "default": "fast"}, "not fast"),
        ({"name": "batch_size", "default": 7, "quote": "7 petals"}, "The user set it"),
        ({"name": "early_stopping", "default": "petals", "quote": "7 petals"}, "a protocol"),
    ],
)
def test_a_value_that_loses_is_named_with_the_reason(folder, own, reason):
    before = decisions(repro_nb.load(folder, set={"batch_size": 16}))[own["name"]]
    outcome = submit(folder, own)
    (said,) = outcome.not_taken
    assert reason in said
    assert outcome.declared[own["name"]].value == before.value
    assert value(folder, own["name"]) == (before.value, before.source)


def test_a_false_quote_is_refused_for_a_name_that_exists(folder):
    with pytest.raises(ReproError, match="not in the paper"):
        submit(folder, KNOB | {"quote": "a rate of 0.02"})


def test_a_new_parameter_that_the_paper_states_otherwise_is_named(tmp_path, monkeypatch):
    monkeypatch.setattr(Experiment, "needs_check", False)
    (said,) = repro_nb.submit(study(tmp_path), DATA, kernel="local").not_taken
    assert said.startswith("folds is 4, not 10.")


def test_a_data_units_protocol_value_can_be_quoted_later(tmp_path):
    own = {"name": "rim", "default": 1}
    folder = study(tmp_path, DATA | {"parameters": [own]}, text="Its rim is 3 wide.")
    put(folder, "data", DATA | {"parameters": [own | {"default": 3, "quote": "rim is 3"}]})
    assert value(folder, "rim") == (3, "stated")


def test_the_command_line_takes_one_value_and_explains_the_other(folder, tmp_path):
    command = ["submit", str(folder), "--kernel", "local", "--json"]
    for name, text in MODULE.items():
        (tmp_path / name).write_text(text)
        command += [f"--{name}", str(tmp_path / name)]
    command += ["--parameter", "learning_rate=0.02", "--quote", "learning_rate=knob ω is 0.02"]
    outcome = json.loads(CliRunner().invoke(app, [*command, "--parameter", "epochs=5"]).stdout)
    assert outcome["declared"]["learning_rate"]["value"] == 0.02
    assert [each[:20] for each in outcome["not_taken"]] == ["epochs is 12, not 5."]


def test_a_comment_on_a_parameter_outlasts_its_rewriting(folder):
    line = next(
        e for e in source(folder, "parameters").split("\n") if e.startswith("learning_rate")
    )
    replace(folder, "parameters", line, f"{line} (ask Ann)")
    replace(folder, "parameters", "epochs = 12", "epochs = (  # too few?\n  12)")
    repro_nb.load(folder, set={"learning_rate": 0.5, "epochs": 20})
    repro_nb.load(folder, set={"learning_rate": 0.6})
    text = source(folder, "parameters")
    assert (text.count("# (ask Ann)"), text.count("# too few?"), text.count("# user:")) == (1, 1, 2)


def test_undoing_a_unit_does_not_delete_an_edit_to_its_check(folder):
    submit(folder)
    replace(folder, "model-check", "is not None", "is not None  # mine")
    with pytest.raises(ReproError, match="You have edited the cell `model-check`"):
        repro_nb.undo(folder)
    assert "# mine" in source(folder, "model-check")


@pytest.mark.parametrize(
    ("quote", "split", "given"),
    [
        ("80% of the ratings train", "8:2", True),
        ("80% of the ratings train", "7:3", False),
        ("80 of the users train", "8:2", False),
        ("80% of the ratings train", "8:1:1", False),
    ],
)
def test_one_share_states_a_split_in_two(quote, split, given):
    assert parameters.gives(quote, "split", split) is given


def test_a_switch_that_no_words_spell_is_taken_as_its_authors_reading(folder):
    submit(folder, {"name": "with_petals", "default": True, "quote": "It has 7 petals"})
    assert value(folder, "with_petals") == (True, "default")
