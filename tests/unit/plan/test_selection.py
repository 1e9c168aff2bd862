"""Choosing the claim, where the user's words fit several."""

import pytest

import repro_nb
from repro_nb.core.paper import Claim
from repro_nb.data.downloads import at_hand
from repro_nb.graph.catalogue import Catalogue
from repro_nb.graph.store import Graph
from repro_nb.plan.planner import make_plan
from repro_nb.store.folder import Folder


def test_a_metric_is_not_given_to_one_of_several_tables_that_name_none(tmp_path):
    table = "Table {}: Results.\n\n| Method | Points |\n|---|---|\n| Otter (ours) | {} |\n\n"
    (paper := tmp_path / "paper.md").write_text(
        "# Otters\n\n## 3 Experiments\n\n" + table.format(1, 0.25) + table.format(2, 0.52)
    )
    claim = {"method": "Otter", "metric": "Spill", "data": "none", "dir": tmp_path / "run"}
    with pytest.raises(repro_nb.ReproError, match=r"0\.25 in Table 1, 0\.52 in Table 2"):
        repro_nb.load(paper, **claim)
    assert repro_nb.load(paper, **claim, where={"table": 2}).results[0].reported == 0.52


@pytest.mark.parametrize(
    ("printed", "wanted", "taken"), [("ARIs", "ARI", "ARIs"), ("NDCG", "NDCG@5", "NDCG@5")]
)
def test_a_metric_is_found_in_the_plural_or_without_its_cutoff(tmp_path, printed, wanted, taken):
    (paper := tmp_path / "paper.md").write_text(
        "# Otters\n\n## 3 Experiments\n\nTable 1: Results on Points.\n\n"
        f"| Method | {printed} | AUC |\n|---|---|---|\n| Otter (ours) | 0.25 | 0.75 |\n"
    )
    (result,) = repro_nb.load(paper, metric=wanted, data="none", dir=tmp_path / "run").results
    assert (result.metric, result.reported) == (taken, 0.25)


def loaded(tmp_path, caption, table, text="", **wanted):
    head, *rows = (f"| {row} |" for row in table.split(";"))
    grid = "\n".join([head, "|---" * (head.count("|") - 1) + "|", *rows])
    (paper := tmp_path / "paper.md").write_text(
        f"# Otters\n\n## 3 Experiments\n\n{text}\n\nTable 1: {caption}\n\n{grid}\n"
    )
    study = repro_nb.load(paper, **{"data": "none", "dir": tmp_path / "run"} | wanted)
    return Folder(tmp_path / "run").plan, study.results[0]


ON_CORA = "Method | Cora; GCN | 81.5; Otter (ours) | 83.5"


@pytest.mark.parametrize(
    "metric", ["Test set accuracy", "Classification accuracies", "Mean test accuracy (%)"]
)
def test_a_metric_is_found_as_the_caption_prints_it(tmp_path, metric):
    _, result = loaded(tmp_path, f"{metric}.", ON_CORA, metric=metric)
    assert (result.metric, result.reported) == ("accuracy", 83.5)


@pytest.mark.parametrize(
    "metric", ["balanced accuracy", "top-5 accuracy", "accuracy (top-5)", "training accuracy"]
)
def test_another_kind_of_accuracy_is_not_taken_for_accuracy(tmp_path, metric):
    with pytest.raises(repro_nb.ReproError, match="It has: accuracy"):
        loaded(tmp_path, "Test accuracy.", ON_CORA, metric=metric)


@pytest.mark.parametrize(
    ("metric", "general"),
    [("Test set accuracies", False), ("balanced accuracy", True), ("accuracy (top-5)", True)],
)
def test_a_claim_by_hand_has_its_template_only_for_the_same_metric(tmp_path, metric, general):
    claim = {"method": "SGC", "dataset": "Cora", "metric": metric, "value": "80.0", "data": None}
    plan, _ = loaded(tmp_path, "Accuracy.", ON_CORA, **claim)
    assert plan.task.general is general


@pytest.mark.parametrize(
    "wanted",
    [{"metric": "NDCG@20"}, {"metric": "NDCG", "where": {"cutoff": 20}}, {"metric": "NDCG"}],
)
def test_a_cutoff_from_the_set_up_belongs_to_the_metric(tmp_path, wanted):
    table = "Method | NDCG | AUC; Otter (ours) | 0.25 | 0.75"
    _, result = loaded(
        tmp_path, "Results on Points.", table, "We score NDCG@K, with K = 20.", **wanted
    )
    assert (result.metric, result.reported) == ("NDCG@20", 0.25)


def test_another_cutoff_than_the_papers_is_refused(tmp_path):
    table, wanted = "Method | NDCG | AUC; Otter (ours) | 0.25 | 0.75", {"where": {"cutoff": 5}}
    with pytest.raises(repro_nb.ReproError, match="It has: NDCG@20"):
        loaded(tmp_path, "Results on Points.", table, "We score NDCG@20.", metric="NDCG", **wanted)


def test_a_condition_without_a_name_is_found_by_its_value(tmp_path):
    table = "Method | Accuracy; Otter (wide) | 71.5; Otter (deep) | 73.5"
    _, result = loaded(tmp_path, "Results on Cora.", table, where={"shape": "deep"})
    assert result.reported == 73.5


def test_a_condition_is_found_in_a_caption_that_names_it_alone(tmp_path):
    _, result = loaded(tmp_path, "Accuracy on top of Raft.", ON_CORA, where={"model": "Raft"})
    assert result.reported == 83.5
    with pytest.raises(repro_nb.ReproError, match="model=Raft"):
        loaded(tmp_path, "Accuracy on top of Dam and Raft.", ON_CORA, where={"model": "Raft"})


def test_damage_in_the_caption_stops_a_comparison_on_whole_data(tmp_path):
    wanted = {"method": "GCN", "where": {"edges removed": "80%"}, "data": None}
    plan, _ = loaded(tmp_path, "Accuracy with 80% of edges removed.", ON_CORA, **wanted)
    assert plan.target.claim.conditions == {"edges_removed": "80%"}
    assert any("80%" in each.model_dump_json() for each in plan.obstacles)


@pytest.mark.parametrize(("damage", "general"), [("", False), (" with 80% of edges removed", True)])
def test_given_files_are_known_as_the_graphs(tmp_path, corpus, damage, general):
    data = corpus / "data" / "cora"
    for _ in range(2):  # the same request opens the same folder
        plan, _ = loaded(tmp_path, f"Accuracy{damage}.", ON_CORA, method="GCN", data=data)
    assert plan.task.general is general
    assert at_hand(plan.dataset.files)
    assert any(each.startswith("The files are the graph's Cora") for each in plan.notes)


@pytest.mark.parametrize(("second", "stopped"), [("GIN", False), ("GAT", True)])
def test_a_tables_one_backbone_is_left_to_whoever_writes_the_method(tmp_path, second, stopped):
    (path := tmp_path / "paper.md").write_text("# Otters\n\n## 3 Experiments\n\nWe test.\n")
    cell = {"method": "Otter", "metric": "accuracy", "value": 71.5, "table": "Table 1"}
    claims = [
        Claim(**cell, dataset="Cora", conditions={"setting": "GIN"}),
        Claim(**cell, dataset="Citeseer", conditions={"setting": second}),
    ]
    paper = repro_nb.read(path).model_copy(update={"claims": claims})
    plan = make_plan(Catalogue(Graph()), paper, claims[0])
    assert any(each.kind == "condition" for each in plan.obstacles) is stopped
