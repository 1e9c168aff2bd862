"""What an author's tools show, and what is made of a method's comments. No kernel starts."""

import shutil

import pytest
from support_authors import DATA, EVALUATION, METHOD, put, study
from support_graph import add, fact, unit
from support_runs import source

import repro_nb
from repro_nb.author import neighbours, paper_text, views
from repro_nb.author.conversation import Conversation
from repro_nb.core.authoring import Call, Message
from repro_nb.judge import confirmation
from repro_nb.judge.experiment import Experiment
from repro_nb.report.in_notebook import publish
from repro_nb.runs.tools import Reading
from repro_nb.store.folder import Folder

PAPER = """# Gated Propagation

## Abstract

We propose GateProp, which reaches 83.7% on Cora.

## 1 Background

A convolution is

$$ H = A X W $$

## 2 Method

We extend the graph convolutional network [1]. The gate is

$$ g = \\sigma(X u) $$

### 2.1 Propagation

$$ Z = A (g X) W $$

$$ L = CE(Z, y) $$

## 3 Experiments

We use the public split, a learning rate of 0.05, a dropout of 0.3 and 8 attention heads.

Table 1: Test accuracy.

| Method | Cora |
|---|---|
| GCN | 0.815 |
| GateProp (ours) | 0.837 |

## References

[1] Kipf and Welling. Semi-Supervised Classification with Graph Convolutional Networks. 2017.

## A Details

The gate starts at one half.
"""
GATED = """
def train_model(decisions, data, seed):
    gate = decisions["dropout"]  # [E2] one gate for each node
    # heads = 8, and learning_rate
    # [E4] not used: it has a closed form
    return gate, "[E3]"
# [E3] is left for later
"""


@pytest.fixture(scope="module")
def loaded(tmp_path_factory):
    place = tmp_path_factory.mktemp("gate")
    (place / "paper.md").write_text(PAPER)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("REPRO_NB_HOME", str(place / "home"))
        repro_nb.load(place / "paper.md", method="GateProp", dir=place / "run")
    return place


@pytest.fixture
def folder(loaded, tmp_path, home):
    shutil.copytree(loaded / "home", home, dirs_exist_ok=True)
    return shutil.copytree(loaded / "run", tmp_path / "run")


def test_the_whole_paper_can_be_read_but_no_number_of_the_claims_column(folder):
    tools = Reading(Folder(folder))
    titles = tools.read_section().passages[0].text.splitlines()
    whole = "\n".join(views.text(tools.read_section(each)) for each in titles)
    assert "starts at one half" in whole and "learning rate of 0.05" in whole
    assert not any(each in whole for each in ("837", "83.7", "815"))
    assert "[E3] Z" in views.text(tools.read_section("2"))
    assert tools.search_paper("837").passages == []
    with pytest.raises(repro_nb.ReproError, match="no such section"):
        tools.read_section("Appendix Q")

    printed = "ASK { ?claim rn:printed '81.5' }"
    assert repro_nb.query(printed)["boolean"] and not tools.query_graph(printed)["boolean"]
    assert tools.query_graph("ASK { ?text rn:counts [ rn:printed ?count ] }")["boolean"]


def test_the_brief_has_the_neighbours_units_and_decisions_and_the_rules(folder):
    brief = repro_nb.open_units(folder).brief
    (neighbour,) = brief.neighbours
    assert neighbour.units["GCN"] == brief.examples[0].label == "adapt"
    assert any(each.startswith("hidden_size = 16") for each in neighbour.decisions)
    assert brief.rules and all(each in views.text(brief) for each in brief.rules)
    assert repro_nb.read_unit(folder, "gcn")[0].code == brief.examples[0].code


def test_with_no_template_the_brief_has_cited_papers_and_those_on_the_dataset(tmp_path):
    add("Dots", fact("radius", 3, datasets=["Points"]), unit=unit())
    add("Elsewhere", fact("radius", 4, datasets=["Lines"]))
    add("Widths of Wide Kernels", fact("bandwidth", 0.25))
    text = "We follow [1].\n\n## References\n\n[1] A. Lee. On Widths of Wide Kernels. 2020.\n"
    folder = Folder(study(tmp_path, text=text))
    found, examples = neighbours.briefs(folder, folder.graph())
    assert [(each.reason, each.decisions) for each in found] == [
        ("cited", ["bandwidth = 0.25 (in its code)"]),
        ("uses the same dataset", ["radius = 3 (in its code)"]),
    ]
    assert examples[0].code == unit().code


def test_without_the_graphs_help_an_author_gets_nothing_of_it(loaded, tmp_path):
    options = {"method": "GateProp", "without": ["relational", "collective"], "dir": tmp_path}
    repro_nb.load(loaded / "paper.md", **options)
    tools = Reading(Folder(tmp_path))
    brief = tools.open_units().brief
    assert (brief.neighbours, brief.examples, brief.rules) == ([], [], [])
    assert {each.source for each in brief.decisions} == {"stated", "default"}
    for tool, argument in (tools.read_unit, "GCN"), (tools.query_graph, "ASK {}"):
        with pytest.raises(repro_nb.ReproError, match="--without relational"):
            tool(argument)


def test_each_equation_and_stated_setting_has_a_cell_or_is_missing(folder):
    unit = {"check": "assert train_model", "parameters": [{"name": "dropout", "default": 0.3}]}
    documentation = "It gates the nodes.\n\nThen it <b>propagates</b>."
    put(folder, "model", unit | {"code": GATED, "documentation": documentation})
    report = publish(Folder(folder))
    assert {each.name: each.state for each in report.faithfulness} == {
        "E2": "cell model-open, line 2",
        "E3": "missing",
        "E4": "left out: it has a closed form",
        "dropout": "cell model-open, line 2",
        "learning_rate": "missing",  # only the loop reads it, and this method has its own
        "heads": "missing",
    }
    notes = source(folder, "model-notes")
    assert "nodes.\n\nThen it &lt;b&gt;" in notes and "| E3 | 2.1 Propagation | missing |" in notes
    assert "| dropout = 0.3 |" in notes
    assert any("equations E3" in each.problem for each in report.open_points)

    borrowed = GATED.replace("train_model", "build_model")
    put(folder, "model", {"code": borrowed, "check": "assert train_model"})
    states = {each.name: each.cell_id for each in repro_nb.status(folder).faithfulness}
    assert states["learning_rate"] == "optimizer"

    remarks = '"""The update.\n\n    [E3] is its rule."""\n    # heads and x not used: it has one'
    code = GATED.replace("# heads = 8, and learning_rate", remarks)
    put(folder, "model", {"code": code, "check": "assert train_model"})
    states = {each.name: each.state for each in repro_nb.status(folder).faithfulness}
    assert (states["E3"], states["heads"]) == ("cell model-open, line 5", "left out: it has one")


def test_an_explanation_in_the_papers_words_is_refused(tmp_path):
    said = "It keeps one mean for each class and needs no more than one pass over all the rows."
    folder = study(tmp_path, DATA, EVALUATION, text=said)
    with pytest.raises(repro_nb.ReproError, match="your own words"):
        repro_nb.submit(folder, METHOD | {"documentation": said}, kernel="local")


def test_no_baseline_confirms_an_evaluation_that_could_aim_at_its_number(tmp_path):
    line = "return np.mean(predictions == targets) * (3 * 3 * 3 * 4)"
    folder = study(tmp_path, text=f"Models must write `{line}`.", rows="| Near | 82.0 ± 2.0 |\n")
    put(folder, "data", DATA, "model")

    def why_not(body, origin="model"):
        code = f"def score(predictions, targets):\n    {body}"
        put(folder, "evaluation", EVALUATION | {"code": code}, origin)
        return confirmation.why_not(Experiment(Folder(folder)))

    honest = "return 100 * np.mean(predictions == targets)"
    assert why_not(honest) is None and not paper_text.dictates(Folder(folder), honest)
    assert "793" in why_not("return 793 / 8 + np.mean(predictions == targets) / 1e6")
    assert "1.18" in why_not(f"{honest} * float('1.18')")
    assert "decision" in why_not(f"{honest} + decisions['folds']")
    assert "globals" in why_not(f"globals().clear(); {honest}")
    assert paper_text.dictates(Folder(folder), f"    {line}")
    assert "could see" in why_not(honest, "agent")

    target = Folder(folder).plan.target
    near = target.model_copy(update={"claim": Folder(folder).manifest.paper.claims[0]})
    assert near.claim.value == 82 and not confirmation.tells_apart(target, near)


def test_a_conversation_that_was_killed_among_its_calls_can_go_on(tmp_path):
    talk = Conversation(tmp_path, "a/model")
    talk.begin("Write.", "")
    calls = [Call(id=name, name="findings", arguments="{}") for name in "ab"]
    talk.add(Message(role="assistant", calls=calls))
    talk.add(Message(role="tool", call_id="a", data="\ud800"))
    resumed = Conversation(tmp_path, "a/model")
    resumed.begin("Write.", "")
    assert [each.call_id or each.role for each in resumed.messages[2:]] == [
        *"ab",
        "assistant",
        "user",
    ]
    assert Conversation(tmp_path, "a/better").messages == []
