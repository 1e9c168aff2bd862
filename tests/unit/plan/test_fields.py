"""Planning on the further tasks, and without a part of the recovery."""

import pytest
from support_runs import paper_with

from repro_nb import ReproError
from repro_nb.batches.suite import entries
from repro_nb.core.paper import Reference, Setting
from repro_nb.graph import papers
from repro_nb.graph.store import Graph
from repro_nb.plan import calibration, search
from repro_nb.study.loading import plan_for
from repro_nb.study.request import Request


def plan(*claim, request=None, **fields):
    return plan_for(paper_with(*claim, "50", **fields), request or Request(), Graph())


@pytest.mark.parametrize(
    ("claim", "task"),
    [
        (("GCN", "Cora", ""), "node classification"),
        (("GAE", "Cora", "AP"), "link prediction"),
        (("NewNet", "ML-100K", "RMSE"), "rating prediction"),
        (("NewNet", "MovieLens 100K", "NDCG@10"), "top-k ranking"),
    ],
)
def test_the_metric_picks_the_task_of_a_dataset(claim, task):
    assert plan(*claim).task.name == task


def test_a_method_without_epochs_has_no_decisions_about_them():
    decisions = plan("MNB-bi", "MR", "accuracy").decisions
    assert not {"epochs", "learning_rate", "batch_size", "early_stopping"} & decisions.keys()
    assert (decisions["ngrams"].value, decisions["ngrams"].source) == (2, "stated")


def test_one_variant_is_never_taken_for_another():
    with pytest.raises(ReproError, match="It has: NBSVM-uni"):
        plan("NBSVM-uni", "MR", "accuracy", request=Request(method="NBSVM-bi"))


def test_a_label_of_several_arguments_sets_each_and_an_unknown_one_is_an_obstacle():
    conditions = {"parameter": "weights=distance n_neighbors=9 leaf_size=3"}
    planned = plan("KNeighborsClassifier", "MNIST", "accuracy", conditions=conditions)
    assert (planned.decisions["vote"].value, planned.decisions["neighbours"].value) == (
        "distance",
        9,
    )
    assert ["leaf_size 3" in each.problem for each in planned.obstacles] == [True]


def test_adadelta_neither_borrows_nor_searches_another_optimisers_rate():
    planned = plan(
        "GCN", "Cora", "accuracy", settings=[Setting(name="optimizer", value="adadelta")]
    )
    assert planned.decisions["learning_rate"].value == 1.0
    assert "learning_rate" not in search.space(planned, planned.decisions, 2)


@pytest.mark.parametrize(
    ("said", "negatives"),
    [
        ({}, 0),
        ({"split": "8:2"}, 0),
        ({"split": "leave_one_out"}, 100),
        ({"split": "8:2", "test_negatives": 99}, 99),
    ],
)
def test_sampled_ranking_is_borrowed_only_with_leave_one_out(said, negatives):
    cited = Reference(title="Neural Collaborative Filtering", arxiv_id="1708.05031")
    settings = [Setting(name=name, value=value) for name, value in said.items()]
    planned = plan("BPR", "ML-100K", "HR@10", references=[cited], settings=settings)
    assert planned.decisions["test_negatives"].value == negatives


def test_each_part_can_be_left_out(mirror):
    paper = papers.read_or_recall(Graph(), "2205.13504")

    def planned(*without):
        claim = {"method": "DLinear", "dataset": "ETTh1", "metric": "MSE", "where": {"horizon": 96}}
        return plan_for(paper, Request(**claim, without=without), Graph())

    def sources(*without):
        return {each.source for offers in planned(*without).offers.values() for each in offers}

    assert sources() == {"stated", "relational", "collective", "default"}
    assert sources("relational") == {"stated", "collective", "default"}
    assert sources("collective,relational") == {"stated", "default"}
    assert len({each.weight for each in planned("pruning").neighbours if each.weight}) == 1
    fixed = planned("somatic")
    assert search.space(fixed, fixed.decisions, 2) == {}
    assert calibration.candidates(fixed, fixed.decisions) == [{}]
    with pytest.raises(ReproError, match="--without takes"):
        planned("magic")


@pytest.mark.long
def test_every_claim_of_the_suite_is_planned_with_a_unit_and_no_obstacle(mirror):
    found, read = entries([], subset=False), {}
    assert len(found) >= 24 and len({each.name for each in found}) >= 10
    assert len({each.field for each in found}) == 6
    graph = Graph()
    for job in (each.job for each in found):
        paper = read[job.paper] = read.get(job.paper) or papers.read_or_recall(graph, job.paper)
        request = Request(**job.model_dump(exclude={"paper"}, exclude_defaults=True))
        planned = plan_for(paper, request, graph)
        assert (planned.model is not None, planned.obstacles) == (True, []), job
