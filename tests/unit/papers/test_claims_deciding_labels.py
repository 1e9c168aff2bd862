"""The part of a label that decides the experiment stays with the claim."""

import pytest
from support_claims import facts, read


@pytest.mark.parametrize("metric", ["Hamming loss", "Huber loss", "Robust accuracy"])
def test_a_metric_keeps_the_word_that_says_which_it_is(metric):
    rows = f"|SVM|Otter (ours); {metric}|0.31|0.21; F1|0.52|0.62; AUC|0.71|0.81; MCC|0.33|0.44"
    assert ("Otter", "Cora", metric, 0.21) in facts(rows, "Results on Cora.")


def test_a_caption_keeps_it_too():
    found = facts("Method|Cora; GCN|61.5; Otter (ours)|63.5", "Certified accuracy.")
    assert {each[2] for each in found} == {"Certified accuracy"}


@pytest.mark.parametrize(
    ("caption", "conditions"),
    [
        ("Accuracy when 90% of the features are missing.", {"features_missing": "90%"}),
        ("Accuracy under 40% label noise.", {"label_noise": "40%"}),
        ("Accuracy at a missing rate of 0.5.", {"missing_rate": "0.5"}),
        ("Accuracy with 10%, 20% and 30% of edges removed.", {}),
        ("Accuracy at a missing rate of 0.5 and 0.7.", {}),
    ],
)
def test_damage_to_the_data_is_a_condition_of_the_whole_table(caption, conditions):
    claims, _ = read("Method|Cora; GCN|61.5; Otter (ours)|63.5", caption)
    assert [each.conditions for each in claims] == [conditions] * 2


def test_a_model_over_all_columns_is_a_condition():
    rows = "|GIN|<|<; Dataset|Otter (ours)|Raft|Dam; Cora|71.5|70.5|69.5; Pubmed|61.5|60.5|59.5"
    assert facts(rows, "Accuracy.")[0] == ("Otter", "Cora", "Accuracy", 71.5, "GIN")


def test_two_cutoffs_in_the_text_settle_nothing():
    rows = "Method|NDCG|AUC; Otter (ours)|0.25|0.75"
    assert facts(rows, "Results on Cora.", "We score NDCG@5 and NDCG@10.")[0][2] == "NDCG"


def test_a_header_fills_the_placeholder_above_it():
    rows = "|Otter-<n>|<|<; Dataset|1|2|3; Cora|71.5|70.5|69.5; Pubmed|61.5|60.5|59.5"
    assert facts(rows, "Accuracy.", title="Otter")[1] == ("Otter-2", "Cora", "Accuracy", 70.5)


def test_the_share_that_pruning_keeps_describes_its_own_columns():
    rows = (
        "|Raft|<|Otter (ours)|<; Dataset|Keep Ratio|Acc.±Std.|Keep Ratio|Acc.±Std.;"
        "Cora|31.25|70.1±0.2|21.75|71.1±0.3; Pubmed|41.25|60.1±0.2|11.75|61.1±0.3"
    )
    assert facts(rows, "Results.")[:2] == [
        ("Raft", "Cora", "Acc.", 70.1, "31.25"),
        ("Otter", "Cora", "Acc.", 71.1, "21.75"),
    ]


@pytest.mark.parametrize(("more", "is_result"), [("", True), (" in GPU hours", False)])
def test_a_cost_that_the_caption_lists_among_metrics_is_a_result(more, is_result):
    rows = (
        "Dataset|Method|Cost|Reach|Variety; Adult|MaP|0.41|0.91|0.31;"
        "Adult|Otter (ours)|0.21|0.95|0.35;"
        "Cora|MaP|0.51|0.81|0.21; Cora|Otter (ours)|0.31|0.85|0.25"
    )
    found = facts(rows, f"Comparison of Cost, Reach and Variety{more}.", "MaP is a baseline.")
    assert (("Otter", "Adult", "Cost", 0.21) in found) is is_result
