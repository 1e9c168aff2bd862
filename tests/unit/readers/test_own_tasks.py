"""From a user's files to a score, with the notebook's own cells."""

from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
import torch
from PIL import Image
from sklearn import metrics
from support_runs import paper_with
from support_tables import catalogue, notebook, planned

from repro_nb.core.paper import TableContext
from repro_nb.plan.planner import make_plan


def table(place, numbers=False):
    generator = np.random.default_rng(0)
    rows = pd.DataFrame({"x": generator.normal(size=200), "kind": generator.choice([*"ab"], 200)})
    signal = rows.x + 2 * (rows.kind == "a")
    rows = rows.assign(target=signal if numbers else signal > 1.5, gaps=rows.x.where(rows.x < 1))
    rows.to_csv(place / "rows.csv")


def texts(place):
    rows = [f"text number {n} is {('bad', 'good')[n % 2]} ,{n % 2}\n" for n in range(90)]
    for name, part in {"train": rows[:50], "dev": rows[50:70], "test": rows[70:]}.items():
        (place / f"{name}.csv").write_text("".join(["text,label\n", *part]))


def walks(place):
    """Each user goes round a ring of items, from a start of their own."""
    rows = [(user, (user + step) % 40, step) for user in range(80) for step in range(8)]
    pd.DataFrame(rows[::-1], columns=["user", "item", "time"]).to_csv(
        place / "log.csv", index=False
    )


def rings_and_paths(place):
    edges, owners = [], []
    for graph in range(60):
        first, size = len(owners) + 1, 4 + graph % 5
        edges += [(first + n, first + (n + 1) % size) for n in range(size - graph % 2)]
        owners += [graph + 1] * size
    files = {"A": edges, "graph_indicator": owners, "graph_labels": [-1, 1] * 30}
    for name, rows in files.items():
        np.savetxt(place / f"SHAPES_{name}.txt", rows, "%d", ", ")


def shades(place):
    for number in range(40):
        (folder := place / ("dark", "light")[number % 2]).mkdir(exist_ok=True)
        Image.new("L", (4, 4), number + 150 * (number % 2)).save(folder / f"{number}.png")


def communities(place):
    nodes = pd.DataFrame({"id": range(60), "label": np.arange(60) % 2})
    nodes.to_csv(place / "nodes.csv", index=False)
    edges = [(a, b) for a in range(60) for b in range(a % 2, a, 6)]
    pd.DataFrame(edges, columns=["source", "target"]).to_csv(place / "edges.csv", index=False)


QUICK = {"epochs": 12, "learning_rate": 0.02}


@pytest.mark.parametrize(
    ("write", "claim", "values", "low", "high"),
    [
        (table, ("SVM", "AUC"), {}, 95, 100),
        (table, ("RF", "F1"), {"split": "6:2:2", "trees": 5}, 90, 100),
        (lambda place: table(place, True), ("Ridge", "RMSE"), {}, 0, 0.1),
        (texts, ("MNB", "accuracy"), {}, 100, 100),
        (
            walks,
            ("SASRec", "NDCG@5"),
            QUICK | {"context_length": 4, "batch_size": 16, "learning_rate": 0.005},
            60,
            100,
        ),
        (walks, ("Pop", "HR@5"), {"task": "sequential_recommendation"}, 5, 30),
        (rings_and_paths, ("GIN", "accuracy"), QUICK | {"layers": 2}, 100, 100),
        (rings_and_paths, ("GCN", "accuracy"), QUICK, 100, 100),
        (shades, ("k-NN", "accuracy"), {"split": "6:2:2"}, 100, 100),
        (communities, ("GCN", "accuracy"), QUICK | {"split": "6:2:2"}, 90, 100),
    ],
    ids=lambda each: each[0] if isinstance(each, tuple) else "",
)
def test_a_method_learns_and_ignores_the_test_answers(tmp_path, write, claim, values, low, high):
    write(tmp_path)
    run = SimpleNamespace(**notebook(tmp_path, *claim, **values))

    def learned():
        model, _ = run.fit(run.decisions, 3, refit=True)
        inputs = run.development_data(run.decisions, 3).validation[0]
        return model, run.predict(model, inputs, run.decisions)

    model, before = learned()
    assert low <= run.evaluate(model, run.decisions, 3)[run.METRIC] <= high
    assert run.shared_examples(run.decisions, 3) == 0
    inputs, answers = run.test_data(run.decisions, 3)
    run.scramble_test(run.decisions, 3)
    assert run.test_data(run.decisions, 3)[0].nan_to_num().equal(inputs.nan_to_num())
    assert not run.test_data(run.decisions, 3)[1].equal(answers)
    assert learned()[1].equal(before)


def test_a_round_tests_every_row_once_and_no_test_row_shapes_the_features(tmp_path):
    table(tmp_path)
    run = SimpleNamespace(**notebook(tmp_path, "SVM", folds=5))
    tests = [run.split_rows(run.decisions, seed)[2] for seed in range(1000, 1005)]
    assert sorted(np.concatenate(tests)) == list(range(200))
    thirds = [run.split_rows(run.decisions | {"folds": 3}, s)[2] for s in range(1000, 1003)]
    assert sorted(np.concatenate(thirds)) == list(range(200))
    assert np.ptp([run.raw.labels[rows].sum() for rows in tests]) <= 2
    before = run.development_data(run.decisions, 1000).train[0]
    run.raw.numbers.iloc[tests[0]], run.raw.categories.iloc[tests[0]] = 1e6, 7
    assert run.development_data(run.decisions, 1000).train[0].equal(before)
    few = run.all_examples(run.development_data(run.decisions | {"train_per_class": 1}, 0))
    assert sorted(few.train[1].tolist()) == [0, 1]


def test_blanks_and_categories_are_treated_as_decided(tmp_path):
    sizes, kinds = [1, 1, 2, 4, 12, None] * 5, ["b", "b", "b", "a", "", "a"] * 5
    rows = pd.DataFrame({"size": sizes, "kind": kinds, "label": [0, 1, 1, 0, 1] * 6})
    rows.to_csv(tmp_path / "rows.csv", index=False)
    run = SimpleNamespace(**notebook(tmp_path, "SVM", folds=2, scaling="none"))

    def row(number, **decided):
        return run.examples(np.array([number]), np.arange(30), run.decisions | decided)[0].tolist()

    filled = [row(5, imputation=way)[0][0] for way in ("median", "mean", "most_frequent", "zero")]
    assert filled == [2, 4, 1, 0]
    assert row(4) == [[12, 1, 0, 0]]
    assert row(4, category_imputation="most_frequent") == [[12, 0, 1]]
    assert row(0, encoding="ordinal") == [[1, 2]]
    for split in ("folds", "8:2"):
        parts = run.split_rows(run.decisions | {"incomplete_rows": "drop", "split": split}, 0)
        assert sorted(np.concatenate(parts)) == [n for n in range(30) if n % 6 < 4]


@pytest.mark.parametrize("classes", [2, 4])
def test_the_metrics_equal_scikit_learns(tmp_path, classes):
    table(tmp_path)
    generator = np.random.default_rng(0)
    truth, shares = generator.integers(classes, size=99), generator.dirichlet([1] * classes, 99)
    answers, average = shares.argmax(axis=1), "binary" if classes == 2 else "macro"
    odds = shares[:, 1] if classes == 2 else shares
    expected = {
        "F1": metrics.f1_score(truth, answers, average=average),
        "precision": metrics.precision_score(truth, answers, average=average),
        "weighted F1": metrics.f1_score(truth, answers, average="weighted"),
        "balanced accuracy": metrics.balanced_accuracy_score(truth, answers),
        "AUC": metrics.roc_auc_score(truth, odds, multi_class="ovr"),
    }
    score = notebook(tmp_path, "SVM")["score"]
    for outputs in (shares, np.log(shares)):
        found = score(torch.tensor(outputs), torch.tensor(truth))
        assert {name: found[name] / 100 for name in expected} == pytest.approx(expected)


def test_a_history_ends_just_before_its_item(tmp_path):
    walks(tmp_path)
    run = SimpleNamespace(**notebook(tmp_path, "SASRec", "HR@5", context_length=6))
    data, (histories, marks) = run.data, run.test_data(run.decisions, 0)
    assert [part[0].tolist() for part in data.train] == [[40, 0, 1, 2, 3, 4], [0, 1, 2, 3, 4, 5]]
    assert (data.validation[0][0, -1], data.validation[1][0].argmax()) == (5, 6)
    assert (histories[0, -1], marks[0].tolist()[5:9]) == (6, [-1, -1, 1, 0])
    assert run.test_data(run.decisions | {"rank_met_items": True}, 0)[1].min() == 0
    sampled = run.test_data(run.decisions | {"test_negatives": 9}, 0)[1]
    assert (sampled == 0).sum(dim=1).unique().tolist() == [9]


def test_a_rows_label_sets_the_method_and_the_shots(tmp_path):
    table(tmp_path)
    plan = planned(tmp_path, "Linear SVM (C=10)", conditions={"setting": "5-shot"})
    values = [plan.decisions[name].value for name in ("svm_kernel", "cost", "train_per_class")]
    assert (values, plan.obstacles) == (["linear", 10, 5], [])


@pytest.mark.parametrize(
    ("caption", "dataset", "name", "shots"),
    [
        ("Few-shot accuracy in the 16-shot setting.", "TREC", "train_per_class", 16),
        ("Accuracy of 3-shot node classification.", "Cora", "labels_per_class", 3),
        ("Few-shot accuracy.", "TREC", "train_per_class", None),
        ("Accuracy in the 1- and 5-shot settings.", "TREC", "train_per_class", None),
        ("Accuracy of 2-way 3-shot node classification.", "Cora", "labels_per_class", None),
    ],
)
def test_a_caption_gives_the_shots_or_stops_the_claim(caption, dataset, name, shots):
    tables = [TableContext(label="Table 1", caption=caption)]
    paper = paper_with(
        "SVM" if dataset == "TREC" else "GCN", dataset, "accuracy", "50", tables=tables
    )
    plan = make_plan(catalogue(), paper, paper.claims[0])
    assert (None if plan.obstacles else plan.decisions[name].value) == shots


def test_images_for_validation_are_not_trained_on(tmp_path):
    for part in ("train", "val", "test", "extra"):
        (tmp_path / part).mkdir()
        shades(tmp_path / part)
    names = notebook(tmp_path, "k-NN")
    assert [*map(len, names["split_rows"](names["decisions"], 0))] == [40, 40, 40]
