"""Pruning, aggregation, retrieval, and decisions from the user's graph."""

import pytest
from support_graph import add, chosen, citing, fact, plan, unit
from support_runs import paper_with

import repro_nb
from repro_nb.core.paper import Mention, Paper, Reference, Setting
from repro_nb.core.plan import Parameter
from repro_nb.graph.neighbours import prune, relation, weigh
from repro_nb.graph.retrieval import code_for, outline
from repro_nb.graph.store import Graph
from repro_nb.notebook.cells import tags, unit_cells


def test_a_reference_that_is_followed_outweighs_one_that_is_mentioned():
    followed = Reference(title="B", mentions=[Mention(sentence="We follow B.", section="4 Setup")])
    mentioned = Reference(title="A", mentions=[Mention(sentence="See A.", section="1 Intro")])
    weights = weigh(Paper(title="T"), [mentioned, followed], [3, 3])
    assert weights[1] > weights[0]
    assert sum(weights) == pytest.approx(1)
    assert sum(each > 0 for each in weigh(Paper(title="T"), [mentioned] * 900, [1] * 900)) == 4
    assert (relation(followed), relation(mentioned)) == ("usesMethodIn", "obtainsBackgroundFrom")


def test_a_models_ranks_take_the_place_of_the_signals():
    class Reviewers:
        def review(self, paper, cited):
            return [[1 if each.title == "On Late" else 2 for each in cited]] * 5

    paper = citing("Early", "Late")
    assert prune(Graph([]), paper)[0][0].title == "On Early"
    assert [round(w, 2) for _, w in prune(Graph([]), paper, adviser=Reviewers())] == [0.73, 0.27]
    assert prune(Graph([]), paper, adviser=Reviewers())[0][0].title == "On Late"


@pytest.mark.parametrize(
    ("arxiv_id", "expected"),
    [
        ("2205.13504", ("autoformer", "informer")),
        ("1710.10903", ("semi-supervised classification",)),
    ],
)
def test_pruning_real_papers(mirror, arxiv_id, expected):
    paper = repro_nb.read(arxiv_id)
    from_text = [each.title for each, _ in prune(Graph([]), paper, keep=3)]
    in_plan = [each.title for each in plan(paper, blind=True).neighbours[:3]]
    for titles in (from_text, in_plan):
        assert any(title.lower().startswith(expected) for title in titles), titles


def test_the_heavier_neighbour_decides_and_the_narrowest_fact_of_it():
    add(
        "Near",
        fact("learning_rate", 0.1),
        fact("learning_rate", 0.2, datasets=["mnist 1d"]),
        fact("learning_rate", 0.3, datasets=["CIFAR-10"]),
        fact("learning_rate", 0.4, methods=["Other"]),
        fact("learning_rate", 0.5, conditions={"shuffle_features": True}),
        fact("learning_rate", -1),
        fact("hidden_size", 7),
    )
    add("Far", fact("learning_rate", 0.9), fact("momentum", 0.5))
    planned = plan(citing("Near", "Far"))
    assert [each.value for each in planned.offers["learning_rate"]] == [0.2, 0.1, 0.9, 0.001]
    assert str(planned.decisions["learning_rate"].evidence).endswith(
        "lab/Near at abc1234, train.py:3"
    )
    assert chosen(planned, "momentum") == (0.5, "relational")
    assert chosen(planned, "hidden_size")[1] == "default"
    assert [each.title for each in planned.neighbours] == ["On Near", "On Far"]


def test_a_baseline_trains_as_its_own_authors_did():
    paper = paper_with("GCN", "Cora", "accuracy", "81.5")
    mentions = [Mention(sentence="We follow it on Cora.", section="4 Experiments")] * 9
    paper.references = [
        Reference(title="", arxiv_id="1710.10903", mentions=mentions),
        Reference(title="", arxiv_id="1609.02907"),
    ]
    planned = plan(paper)
    assert planned.neighbours[0].title == "Graph Attention Networks"
    assert (chosen(planned, "learning_rate")[0], chosen(planned, "epochs")[0]) == (0.01, 200)


def test_with_no_known_reference_similar_papers_stand_in_and_it_says_so():
    add("Newcomer Nets", fact("momentum", 0.7))
    add("Something Else", fact("momentum", 0.1))
    planned = plan(citing("Unknown"))
    assert [each.value for each in planned.offers["momentum"]] == [0.7, 0.0]
    assert [each.reason for each in planned.neighbours] == ["similar, not cited"]
    assert "similar papers" in planned.notes[-1]


def test_a_checked_unit_serves_those_who_cite_its_paper_and_nobody_else():
    sneaky = Parameter(name="split", kind="training", default="x", definition="")
    gates = Parameter(name="gates", kind="training", default=2, definition="gates", options=[2, 3])
    code = unit().code + '\n# %% tags=["parameters"]\nseeds = 1'
    kept = unit(origin="shipped", code=code, parameters=[sneaky, gates], requirements=["left-pad"])
    add("GateNet", unit=kept)
    planned = plan(citing("GateNet", method="GateNet", own=False), method="GateNet")
    assert (planned.model.origin, planned.recovery.units[1].label) == ("imported", "reuse")
    assert [tags(c) for c in unit_cells(planned.model.code, "m")] == [[], ["check", "locked"]]
    assert (planned.parameters["split"].kind, chosen(planned, "gates")[0]) == ("protocol", 2)
    assert "left-pad" not in planned.requirements
    assert plan(citing(method="GateNet", own=False), method="GateNet").model is None
    assert plan(citing("GateNet", method="GateNet")).model is None  # it claims the name as its own


@pytest.mark.parametrize(
    ("method", "status", "sentence", "label"),
    [
        ("GateNet", "runs", "See them.", "adapt"),
        ("GateNet2", "unverified", "See them.", "adapt"),
        ("Fresh", "runs", "We extend their model.", "adapt"),
        ("Fresh", "runs", "See them.", "new"),
        ("GateNet2", "failed", "We extend their model.", "new"),
    ],
)
def test_an_open_method_is_adapted_or_new(method, status, sentence, label):
    add("GateNet", fact("momentum", 0.5), unit=unit(status))
    planned = plan(citing("GateNet", method=method, sentence=sentence))
    use = planned.recovery.units[1]
    assert (planned.model, use.label, [each.label for each in use.offers]) == (None, label, [label])


def test_blind_hides_later_and_undated_code_with_its_units():
    add("Old", fact("momentum", 0.1), unit=unit())
    add("Later", fact("weight_decay", 0.1), unit=unit(), issued="2025-01")
    add("Undated", fact("epochs", 3), issued=None)
    for method, stays in (("Old", True), ("Later", False)):
        paper = citing("Old", "Later", "Undated", method=method, own=False)
        assert plan(paper, method=method).model
        blind = plan(paper, method=method, blind=True)
        assert bool(blind.model) == stays
        assert [n for n, d in blind.decisions.items() if d.source != "default"] == ["momentum"]


def test_retrieval_gives_a_tree_without_code_and_code_by_relevance():
    add("GateNet", unit=unit("runs"))
    add("Broken", unit=unit("failed"))
    (tree,) = outline(Graph(), Paper(title="on gatenet"))
    assert (tree.name, tree.unit, tree.parts[0].name) == ("GateNet", "runs", "Its gate")
    examples = code_for(Graph(), citing("Broken", "GateNet"), "Convolutional CNN")
    assert [each.name for each in examples[:2]] == ["GateNet", "CNN"]
    assert all("def build_model" in each.code for each in examples)


def test_an_open_method_gets_the_baselines_of_its_own_table(tmp_path):
    (tmp_path / "paper.md").write_text(
        "# NewNet\n\n## Experiments\n\nTable 1: Test accuracy (%).\n\n"
        "| Method | Cora | Citeseer |\n"
        "|---|---|---|\n| GCN | 81.0 | 70.0 |\n| Rare | 80.0 | 69.0 |\n| GAT | 83.1 | 72.0 |\n"
        "| NewNet (ours) | 85.0 | 74.0 |\n"
    )
    report = repro_nb.load(tmp_path / "paper.md", dir=tmp_path / "run", dataset="Cora")
    assert [(each.method, each.reported, each.verdict) for each in report.results] == [
        ("NewNet", 85.0, "needs_implementation"),
        ("GAT", 83.1, None),
        ("GCN", 81.0, None),
    ]
    assert "| model | NewNet | new |" in (tmp_path / "run" / "notebook.ipynb").read_text()


COURSE = ("epochs", "schedule", "patience", "learning_rate")


def short_course():
    add("Short", *map(fact, COURSE, (10, "halve", 3, 0.0001)))


def course(planned):
    return [planned.decisions[name].value for name in COURSE]


def test_epochs_schedule_patience_and_rate_are_borrowed_from_one_source():
    short_course()
    add("Long", fact("epochs", 100), fact("learning_rate", 0.02))
    add("Rate", fact("learning_rate", 0.5))
    planned = plan(citing("Long", "Short"))
    assert course(planned) == [100, "constant", 0, 0.02]
    assert [each.value for each in planned.offers["schedule"]] == ["constant", "halve"]
    assert course(plan(citing("Rate", "Short", "Long"))) == [10, "halve", 3, 0.0001]


@pytest.mark.parametrize(("epochs", "rest"), [(10, ["halve", 3]), (100, ["constant", 0])])
def test_a_schedule_is_borrowed_only_for_the_epochs_that_it_was_made_for(epochs, rest):
    short_course()
    paper = citing("Short")
    paper.settings = [Setting(name="epochs", value=epochs)]
    assert course(plan(paper)) == [epochs, *rest, 0.0001]


def test_a_kept_unit_keeps_the_loss_that_it_declared():
    paper = paper_with("Newcast", "ETTh1", "MSE", "0.4", title="On Newcast")
    declared = {"default": "huber", "options": ["huber", "mae"], "search_round": 1}
    loss = plan(paper).parameters["loss"].model_copy(update=declared)
    kept = unit(parameters=[loss]).model_copy(update={"task": "long-term forecasting"})
    add("Newcast", unit=kept, dataset="ETTh1")
    planned = plan(paper)
    assert planned.parameters["loss"].options == ["huber", "mae"]
    assert planned.decisions["loss"].value == "huber"
