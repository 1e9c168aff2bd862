"""A setting holds for the datasets and methods that it is stated for, and for no others."""

# One wording a line reads better than a wrapped one.
# ruff: noqa: E501

import pytest

import repro_nb
from repro_nb.graph.catalogue import Catalogue
from repro_nb.graph.store import Graph
from repro_nb.plan.planner import make_plan
from repro_nb.plan.reporting import only_reports
from repro_nb.plan.setup_sentences import account_for

NODES = """Table 1: Accuracy.

| Method | Cora | Citeseer | Actor | Texas |
|---|---|---|---|---|
| GCN | 81.5 | 70.1 | 30.1 | 55.1 |
| NewNet (ours) | 84.0 | 71.2 | 33.3 | 70.2 |"""
SERIES = """Table 1: Forecasting errors (MSE).{}

| Dataset | Horizon | NewNet (ours) | DLinear |
|---|---|---|---|
| ETTh1 | 96 | 0.371 | 0.386 |
| ILI | 24 | 1.713 | 2.398 |"""
SHARES = "60% training, 20% validation and 20% test nodes"


@pytest.fixture(scope="module")
def catalogue():
    return Catalogue(Graph())


@pytest.fixture
def planned(tmp_path, catalogue):
    def planned(text, results, methods=("GCN", "DLinear")):
        """A method's plan on each dataset."""
        path = tmp_path / "paper.md"
        path.write_text(f"# NewNet\n\n## 4.1 Setup\n\n{text}\n\n## 4.2 Results\n\n{results}")
        paper = repro_nb.read(path)
        claims = [c for c in paper.claims if c.method in methods and c.table == "Table 1"]
        plans = {each.dataset: make_plan(catalogue, paper, each) for each in claims}
        for plan in plans.values():
            account_for(plan, paper, catalogue)
        return plans

    return planned


def stated(plan, name):
    assert not plan.obstacles
    assert not [each for each in plan.setup.open if each.withholds == "comparison"]
    return plan.stated(name) and plan.stated(name).value


@pytest.mark.parametrize(
    "text",
    [
        f"Cora is a citation graph. Citeseer is a larger one. We split it randomly into {SHARES}.",
        "The Citeseer and Texas datasets come with a 60%/20%/20% train/validation/test split.",
        "Actor has a 48%/32%/20% train/validation/test split, and Citeseer has a 60%/20%/20% one.",
        f"We use the small dataset Cora and the hard datasets Citeseer and Texas. The hard graphs are split into {SHARES}.",
        f"For Cora we use the public split. The other graphs are Citeseer and Texas. We draw {SHARES}.",
        f"For Cora we use the public split.\n\nWe also use Citeseer and Texas. We draw {SHARES}.",
    ],
)
def test_a_split_of_other_datasets_is_theirs_alone(planned, text):
    plans = planned(text, NODES)
    assert stated(plans["Cora"], "split") in (None, "public")
    assert plans["Citeseer"].stated("split").value == "6:2:2"


@pytest.mark.parametrize(
    "text",
    [
        f"We use Cora and Actor. Actor is a graph of films. We draw {SHARES}.",
        f"Cora is a citation graph. Actor is a graph of films. We split these datasets into {SHARES}.",
        f"Cora is a citation graph.\n\nActor is a graph of films. We split each dataset into {SHARES}.",
    ],
)
def test_a_rule_after_the_last_dataset_holds_for_all(planned, text):
    assert planned(text, NODES)["Cora"].stated("split").value == "6:2:2"


def test_the_split_of_synthetic_data_is_not_taken_for_a_real_dataset(planned):
    text = f"We also generate synthetic graphs. We draw {SHARES}."
    assert not planned(text, NODES)["Cora"].stated("split")
    plan = planned(f"We use the public split.\n\n{text}", NODES)["Cora"]
    assert (plan.stated("split").value, plan.obstacles) == ("public", [])


@pytest.mark.parametrize(
    "text",
    [
        "We split the data by 6:2:2 for the ETT datasets and 7:1:2 for the others.",
        "We split the ETT datasets into training, validation and test sets with a ratio of 6:2:2, and the other datasets with a ratio of 7:1:2.",
        "The split ratios are 6:2:2 and 7:1:2 for the ETT datasets and the other datasets, respectively.",
        "The split ratios are 7:1:2 and 6:2:2 for ILI and ETTh1, respectively.",
        "The split ratio is 6:2:2 for the ETT-series datasets and 7:1:2 for ILI.",
        "Table 2: Statistics of the datasets.\n\n| Dataset | Variables | Split |\n|---|---|---|\n| ETTh1 | 7 | 6:2:2 |\n| ILI | 7 | 7:1:2 |",
    ],
)
def test_each_group_of_datasets_has_its_split(planned, text):
    plans = planned(text, SERIES.format(""))
    assert [stated(plans[each], "split") for each in ("ETTh1", "ILI")] == ["6:2:2", "7:1:2"]


@pytest.mark.parametrize(
    ("caption", "rows", "lookbacks"),
    [
        ("Look-back of each method.", ["Method|Look-back", "NewNet|720", "DLinear|104"], [104, 104]),
        ("Statistics of the datasets.", ["Dataset|Variables|Look-back", "ETTh1|7|336", "ILI|7|104"], [336, 104]),
        ("Look-back length for each method.", ["Method|ETTh1|ILI", "NewNet|720|60", "DLinear|336|104"], [336, 104]),
        ("Settings.", ["Method|Dataset|Input length|Batch size", "DLinear|ETTh1|336|32", "DLinear|ILI|104|16", "NewNet|ILI|60|8"], [336, 104]),
        ("Hyperparameters.", ["Name|ETTh1|Others", "Look-back|336|104", "Batch size|32|16"], [336, 104]),
        ("Memory cost of each method.", ["Method|Look-back|MB", "NewNet|720|12", "DLinear|720|30"], [None, None]),
    ],
)  # fmt: skip
def test_a_look_back_is_read_from_a_table(planned, caption, rows, lookbacks):
    rule = "|".join("---" for _ in rows[0].split("|"))
    table = "\n".join(f"|{each}|" for each in (rows[0], rule, *rows[1:]))
    plans = planned(f"Table 2: {caption}\n\n{table}", SERIES.format(""))
    assert [stated(plans[each], "lookback") for each in ("ETTh1", "ILI")] == lookbacks


def test_a_caption_on_runs_leaves_nothing_open(planned):
    caption = " The reported numbers of NewNet are means of 5 runs, with standard deviation given."
    plan = planned("The look-back is 336.", SERIES.format(caption), ["NewNet"])["ETTh1"]
    assert plan.setup.open == []


@pytest.mark.parametrize(
    ("text", "harmless"),
    [
        ("Results of NewNet are averaged over 5 runs.", True),
        ("Best in bold, second best underlined; ± is the s.d. over three seeds.", True),
        ("We report the best of 5 runs.", False),
        ("The best result of 5 runs is in bold.", False),
        ("Results are averaged over 10 random splits and 5 seeds.", False),
        ("Results are averaged over 5 runs and all horizons.", False),
        ("We average the predictions of 5 runs.", False),
        ("Results are the mean of 5 runs from [3].", False),
    ],
)
def test_only_runs_and_typesetting_are_harmless(text, harmless):
    assert only_reports(text, ["NewNet"]) is harmless


@pytest.mark.parametrize(
    ("ours", "other", "split"),
    [("Cora, Citeseer, Actor and Texas", "MNIST", False), ("Cora and Actor", "Citeseer", True)],
)
def test_a_subsection_on_other_data_gives_no_protocol(planned, ours, other, split):
    appendix = (
        f"\n\n## A Details\n\n### A.1 Webs\n\nDatasets. We take {ours}.\n\n"
        f"### A.2 Ponds\n\nDataset. We take {other}.\n\nWe split the nodes into {SHARES}."
    )
    plans = planned("We train with Adam.", NODES + appendix)
    assert not plans["Cora"].stated("split")
    assert bool(plans["Citeseer"].stated("split")) is split


def test_a_paragraph_under_one_tables_heading_is_for_that_table(tmp_path):
    table = "Table {}: Recall@20 under {} drift.\n\n| Method | {} |\n|---|---|\n| NewNet (ours) | 0.21 |\n\n"
    (path := tmp_path / "paper.md").write_text(
        "# NewNet\n\n## 4 Experiments\n\n"
        + table.format(1, "seasonal", "Gowalla")
        + table.format(2, "regional", "Yelp")
        + "Results under Seasonal Drift. We split each user's interactions by timestamp into training and test sets.\n\n"
        "Results under Regional Drift. The test users live elsewhere.\n"
    )
    assert [s.applies_to for s in repro_nb.read(path).settings if s.name == "split_order"] == [
        ["Table 1"]
    ]


@pytest.mark.parametrize(
    ("tasks", "is_open"), [("node and graph classification", False), ("node classification", True)]
)
def test_test_graphs_are_of_the_papers_other_task_if_it_has_one(planned, tasks, is_open):
    sentence = "We train on some of the graphs and then evaluate on unseen test graphs."
    plan = planned(f"We study {tasks}. {sentence}", NODES)["Cora"]
    assert (sentence in [each.quote for each in plan.setup.open]) is is_open
