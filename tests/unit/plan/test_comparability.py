"""A claim is planned under its own protocol, or marked as one that cannot be compared."""

import pytest
from support_runs import write_paper

import repro_nb
from repro_nb.graph.store import Graph
from repro_nb.judge.experiment import Experiment
from repro_nb.store.folder import Folder
from repro_nb.study.loading import plan_for
from repro_nb.study.request import Request

TABLE = "| Method | Cora |\n|---|---|\n| GCN | 81.5 |\n| NewNet (ours) | 84.0 |\n"


@pytest.fixture
def write(tmp_path):
    def write(*parts):
        """Each part is a section's title, its text and its table's caption."""
        sections = [
            f"## 5.{n} {title}\n\n{text}\n\nTable {n}: {caption}\n\n{TABLE}"
            for n, (title, text, caption) in enumerate(parts, 1)
        ]
        (tmp_path / "paper.md").write_text("# A Note\n\n" + "\n".join(sections))
        return tmp_path / "paper.md"

    return write


def plan(path, **request):
    return plan_for(repro_nb.read(path), Request(**{"method": "GCN", **request}), Graph())


@pytest.mark.parametrize(
    ("text", "caption", "cause"),
    [
        ("", "Accuracy in the inductive setting.", "inductive"),
        ("", "Accuracy with 5% of the edges perturbed.", "perturbed"),
        ("", "Validation accuracy.", "validation accuracy"),
        ("", "Accuracy on the public split and on random splits.", "more than one split"),
        ("We use 10-fold cross-validation.", "Accuracy.", "folds = 10"),
        ("We train on half of the nodes.", "Accuracy.", "not understood"),
    ],
)
def test_another_protocol_is_an_obstacle(write, text, caption, cause):
    assert cause in " ".join(map(str, plan(write(("Experiments", text, caption))).obstacles))


def test_the_user_can_overrule_a_caption(write):
    path = write(("Experiments", "", "Accuracy with and without noise."))
    planned = plan(path, dataset="Cora", metric="accuracy", value="81.5")
    assert planned.obstacles == []
    assert any("You confirmed the claim all the same" in note for note in planned.notes)


@pytest.mark.parametrize(
    ("text", "caption", "split"),
    [
        ("", "Accuracy.", "public"),
        ("", "Accuracy over 100 random splits.", "random"),
        (
            "Nodes are split 6:2:2 for training, validation and test.",
            "Accuracy on random splits.",
            "6:2:2",
        ),
        ("Of the nodes, 10% train, 10% validate and 80% test the model.", "Accuracy.", "1:1:8"),
    ],
)
def test_the_papers_own_split_is_planned(write, text, caption, split):
    planned = plan(write(("Experiments", text, caption)))
    assert (planned.decisions["split"].value, planned.obstacles) == (split, [])


def test_each_table_gets_the_split_of_its_section(write):
    shares = (
        "We randomly split the nodes into 60%, 20% and 20% for training, validation and testing."
    )
    path = write(
        ("Few labels", "We use the public split.", "Accuracy."), ("Many", shares, "Accuracy.")
    )
    splits = [plan(path, where={"table": n}).decisions["split"].value for n in (1, 2)]
    assert splits == ["public", "6:2:2"]


def test_a_label_rate_is_checked_like_a_statistic(write):
    planned = plan(write(("Experiments", "We train at a label rate of 1%.", "Accuracy.")))
    assert [(each.name, each.value) for each in planned.statistics] == [("label_rate", 0.01)]


def test_a_baseline_gets_what_is_said_of_all_models_and_no_more(write):
    text = "All models are trained for 20 epochs. Our model has a dropout rate of 0.8."
    planned = plan(write(("Experiments", text, "Accuracy.")))
    assert (planned.decisions["epochs"].value, planned.decisions["dropout"].value) == (20, 0.5)
    assert any("not this baseline: dropout = 0.8" in note for note in planned.notes)


@pytest.mark.parametrize(("epochs", "reduced"), [(1, True), (150, False)])
def test_a_smoke_run_is_reduced_also_where_the_paper_states_no_epochs(
    write, tmp_path, epochs, reduced
):
    path = write(("Experiments", "", "Accuracy."))
    repro_nb.load(path, method="GCN", dir=tmp_path / "run", set={"epochs": epochs})
    assert bool(Experiment(Folder(tmp_path / "run")).obstacles) == reduced


@pytest.mark.long
def test_captions_of_a_real_paper_reach_the_plan(mirror):
    claim = {"method": "Linear", "dataset": "ETTh1", "metric": "MSE"}
    univariate = plan("2205.13504", **claim, where={"table": 9, "horizon": 96})
    assert univariate.decisions["variables"].value == "last"
    main = plan("2205.13504", **claim, where={"horizon": 96})
    assert (main.target.claim.value, main.decisions["variables"].value) == (0.375, "all")
    assert main.obstacles == []
    contradicted = plan("2205.13504", method="NLinear", dataset="ILI")
    assert (contradicted.decisions["lookback"].value, contradicted.stated("lookback").value) == (
        104,
        336,
    )


@pytest.mark.parametrize(
    ("method", "dataset", "change", "words"),
    [
        ("MNB-uni", "Subj", {"ngrams": 2}, "ngrams is 2, and the claim is for 1"),
        ("GCN (2 layers)", "Cora", {"layers": 3}, "layers is 3, and the claim is for 2"),
        ("GAE", "Cora", {"variational": True}, "another method"),
        ("NBSVM", "Subj", {"naive_bayes": False}, "another method"),
    ],
)
def test_a_run_of_another_method_is_not_comparable(tmp_path, method, dataset, change, words):
    paper = write_paper(tmp_path / "paper.md", method, dataset, "90.0")
    if method == "GAE":
        paper.write_text(paper.read_text().replace("accuracy", "AUC"))
    repro_nb.load(paper, dir=tmp_path / "run")
    assert Experiment(Folder(tmp_path / "run")).obstacles == []
    repro_nb.load(tmp_path / "run", set=change)
    assert words in " ".join(Experiment(Folder(tmp_path / "run")).obstacles)


@pytest.mark.parametrize(
    ("given", "source"),
    [
        ({"value": "81.5"}, "Table 1"),
        ({"value": "79.0"}, "given by hand; 81.5 was read in Table 1"),
        ({"value": "79.0", "method": "GAT"}, "given by hand"),
        ({"value": "79.0", "method": "GAT", "where": {"table": 4}}, "given by hand for Table 4"),
    ],
)
def test_a_table_is_cited_only_for_its_own_number(write, given, source):
    path = write(("Experiments", "", "Accuracy."))
    target = plan(path, dataset="Cora", metric="accuracy", spread=3, **given).target
    assert (target.source, target.tolerance_basis) == (source, "the spread given by hand")
