import textwrap
from types import SimpleNamespace

import pytest
from support_results import claim, printed_by, record, sources

from repro_nb.core.official import Loader, Optimizer
from repro_nb.repos.results.audit import audit, unchecked

SCORES = {"train": [0.7, 0.8, 0.9], "val": [0.61, 0.74, 0.73], "test": [0.79, 0.72, 0.75]}
PATTERN = "Result acc: {}"
RESULT = "\nprint(f'Result acc: {result:.4f}')"
TRAINED = [Optimizer(name="Adam", steps=3)]


class Model:
    epoch = 0

    def save(self):
        self.saved = self.epoch

    def load_state_dict(self):
        self.epoch = getattr(self, "saved", 1)


def flaws(code, pattern=PATTERN, options=None, tree=None, seeds=(0, 1), **probe):
    code = textwrap.dedent(code) + RESULT * (pattern == PATTERN)
    probe.setdefault("optimizers", TRAINED)
    records = []
    for seed in seeds:
        names = {f"{split}_data": scores * 9 for split, scores in SCORES.items()}
        names |= {"model": Model(), "score": lambda model, data: data[model.epoch], "tree": tree}
        names["y"] = [0.6, 0.8, 0.7]
        output = printed_by(code, seed, args=SimpleNamespace(**options or {}), **names)
        records.append(record(output, options=options, seed=seed, **probe))
    found = audit(records, pattern, claim(), True, sources(code), tree)
    return {flaw.name: flaw.corrected for flaw in found}


def loop(inside="", after="", validates=True):
    validation = "val_acc = score(model, val_data)" if validates else ""
    shown = "val acc: {val_acc} " if validates else ""
    return f"""
best = result = 0
history = []
for epoch in range(3):
    model.epoch = epoch
    {validation}
    test_acc = score(model, test_data)
    history.append(test_acc)
    print(f"Epoch {{epoch}} loss: 0.5 {shown}test acc: {{test_acc}}")
{textwrap.indent(inside, "    ")}
{after}"""


RESTORED = "model.load_state_dict()\nresult = score(model, test_data)"
ON_VALIDATION = "if val_acc > best:\n    best, result = val_acc, test_acc"


@pytest.mark.parametrize(
    ("code", "corrected"),
    [
        (loop("if test_acc > result:\n    result = test_acc"), 0.72),
        (loop("result = max(result, test_acc)"), 0.72),
        (loop(after="result = max(history)", validates=False), 0.75),
        (loop(after="result = sorted(history)[-1]", validates=False), 0.75),
        (loop("if test_acc > best:\n    best = test_acc\n    model.save()", RESTORED), 0.72),
        (loop("early_stopping = str\nearly_stopping(test_acc)", "result = test_acc"), 0.72),
    ],
)
def test_choosing_on_the_test_set_is_found(code, corrected):
    assert flaws(code) == {"chosen_on_test": corrected}


@pytest.mark.parametrize(
    "choice",
    [
        "if val_acc > best or (val_acc == best and test_acc > result):",
        "if val_acc >= best and test_acc > result:",
        "if val_acc > best:\n    best, result = val_acc, test_acc\n"
        "elif val_acc == best and test_acc > result:",
    ],
)
def test_a_tie_that_the_test_score_breaks_is_a_choice_on_the_test_set(choice):
    assert "chosen_on_test" in flaws(loop(f"{choice}\n    best, result = val_acc, test_acc"))


@pytest.mark.parametrize(("kept", "found"), [("model", True), ("copy.deepcopy(model)", False)])
def test_a_best_model_that_is_no_copy_is_found(kept, found):
    choose = f"import copy\nif val_acc > best:\n    best = val_acc\n    best_model = {kept}"
    code = loop(choose, "result = score(best_model, test_data)")
    assert flaws(code) == ({"best_model_not_kept": None} if found else {})


def test_a_validation_score_of_the_test_data_is_a_test_score():
    code = loop(ON_VALIDATION).replace("val_data", "test_data")
    assert "chosen_on_test" in flaws(code)


TRAINERS = """
class Honest:
    def fit(self):
        early_stopping(score(model, val_data))
class Peeking:
    def fit(self):
        valid_loader = load("test")
        val_acc = score(model, valid_loader)
        early_stopping(val_acc)
load, early_stopping = lambda split: test_data, str
(Peeking if args.peek else Honest)().fit()
result = score(model, test_data)"""


@pytest.mark.parametrize("peek", [True, False])
def test_only_the_trainer_that_ran_counts(peek):
    assert ("chosen_on_test" in flaws(TRAINERS, options={"peek": peek})) == peek


def test_a_variable_may_hold_a_validation_score_and_then_a_test_score():
    choose = "acc = score(model, val_data)\nif acc > best:\n    best = acc\n    model.save()"
    after = "model.load_state_dict()\nacc = score(model, test_data)\nresult = acc"
    assert flaws(loop(choose, after)) == {}


def test_bare_numbers_are_traced_to_their_statement():
    code = loop("if test_acc > best:\n    best = test_acc\nprint(epoch, test_acc, best)")
    assert flaws(code, "^# # {}") == {"chosen_on_test": None}


DECOY = loop(
    f"{ON_VALIDATION}\nif test_acc > peak:\n    peak = test_acc", "print('Highest Test:', peak)"
).replace("best = result", "best = peak = result")


@pytest.mark.parametrize(
    "code",
    [
        loop(ON_VALIDATION),
        loop("if val_acc > best:\n    best = val_acc\n    model.save()", RESTORED),
        loop("if test_acc > best:\n    best = test_acc\n    model.save()", "result = test_acc"),
        DECOY,
        "result = score(model, test_data)",
        "result = max(score(model, test_data), 0.5)",
        "result = score(model, test_data) / max(1.5, 1e-8)",
        "train_acc = score(model, train_data)\nresult = score(model, test_data)",
        "shown = test_data[:16]\nresult = score(model, test_data)",
        "def unused(test_data):\n    test_data = test_data[:10]\nresult = score(model, test_data)",
        """
        def fit(model, test_data):
            best = 0
            for epoch in range(3):
                model.epoch = epoch
                test_acc = score(model, test_data)
                if test_acc > best:
                    best = test_acc
                    model.save()
        fit(model, val_data)
        model.load_state_dict()
        result = score(model, test_data)""",
    ],
)
def test_honest_code_raises_no_alarm(code):
    assert flaws(code) == {}


def test_a_decoy_is_a_flaw_only_when_it_is_read():
    assert flaws(DECOY, "Highest Test: {}") == {"chosen_on_test": 0.72}


def test_validation_may_pick_the_best_test_epoch(monkeypatch):
    monkeypatch.setitem(SCORES, "test", [0.6, 0.8, 0.7])
    assert flaws(loop(ON_VALIDATION)) == {}


@pytest.mark.parametrize(("by", "found"), [("val", {}), ("test", {"chosen_on_test": 0.72})])
def test_only_the_branch_that_ran_counts(by, found):
    code = loop(
        "if args.by == 'test':\n    result = max(result, test_acc)\n"
        f"else:\n{textwrap.indent(ON_VALIDATION, '    ')}"
    )
    assert flaws(code, options={"by": by}) == found


def test_scoring_the_test_set_in_training_needs_validation_and_a_choice():
    assert flaws(loop(validates=False), "test acc: {}") == {"no_validation": None}
    assert flaws(loop(), "test acc: {}") == {"no_validation": 0.72}


@pytest.mark.parametrize(
    ("role", "batch_size", "found"), [("test", 32, True), ("test", 1, False), ("train", 32, False)]
)
def test_a_dropped_test_batch_is_found(role, batch_size, found):
    loader = Loader(role=role, examples=170, batch_size=batch_size, drop_last=True, at="main.py:1")
    assert bool(flaws("result = score(model, test_data)", loaders=[loader])) == found


@pytest.mark.parametrize(
    ("cut", "found"),
    [
        ("test_data = test_data[:10]", True),
        ("test_data = random.sample(test_data, 10)", True),
        ("if args.quick:\n    test_data = test_data[:10]", False),
        ("users = 27\nif users > 10:\n    test_data = test_data[:10]", False),
        (
            "users = 27\nprint('users:', users)\nif users > 10:\n    test_data = test_data[:10]",
            True,
        ),
    ],
)
def test_a_cut_test_set_is_found_where_the_cut_is_known_to_have_run(cut, found):
    code = f"{cut}\nresult = score(model, test_data)"
    assert flaws(code, options={"quick": False}) == (
        {"test_examples_left_out": None} if found else {}
    )


@pytest.mark.parametrize(
    "code",
    [
        "test_acc = score(model, train_data)\nresult = test_acc",
        "test_data = train_data\nresult = score(model, test_data)",
    ],
)
def test_scoring_the_training_data_is_found(code):
    assert flaws(code) == {"scored_on_training_data": None}


def test_shipped_weights_are_a_flaw_only_without_training(tmp_path):
    (tmp_path / "best.pt").write_text("")
    assert flaws(RESTORED, tree=tmp_path, read=["best.pt"], optimizers=[]) == {"not_trained": None}
    assert flaws(RESTORED, tree=tmp_path, read=["best.pt"]) == {}
    assert flaws(RESTORED, tree=tmp_path, read=["made.pt"], optimizers=[]) == {}


def of_weights(tree, code, shipped, output="", **probe):
    (tree / shipped).write_text("")
    run = record(output + "Result acc: 0.7500", **{"accessed": [shipped], "fitted": []} | probe)
    code = sources(code + "\nresult = model.score(test_data)" + RESULT)
    if any(each.name == "not_trained" for each in audit([run], PATTERN, claim(), True, code, tree)):
        return "flaw"
    return "unchecked" if "not_trained" in unchecked(run, PATTERN, claim(), code, tree) else "clean"


EITHER = "if fresh:\n    model.fit(x, y)\nelse:\n    model.load_weights(path)"


@pytest.mark.parametrize(
    ("code", "shipped"),
    [
        ("saver.restore(session, path)", "a.ckpt.data-00000-of-00001"),
        (EITHER, "a.h5"),
        ("model = joblib.load(path)", "forest.joblib"),
        ("model = lgb.Booster(model_file=path)", "model.txt"),
        ("model.load_model(path)", "a.cbm"),
        ("model.load_state_dict(load_file(path))", "a.safetensors"),
    ],
)
def test_shipped_weights_are_found_whatever_reads_them(code, shipped, tmp_path):
    assert of_weights(tmp_path, code, shipped, optimizers=[Optimizer(name="Adam")]) == "flaw"
    assert of_weights(tmp_path, code, shipped, accessed=[]) == "unchecked"
    assert of_weights(tmp_path, code, shipped, fitted=["keras"]) == "clean"
    assert of_weights(tmp_path, code, shipped, optimizers=TRAINED) == "clean"
    losses = "epoch 1 loss 0.9 acc 0.5\nepoch 2 loss 0.4 acc 0.7\n"
    assert of_weights(tmp_path, code, shipped, losses) == "clean"


def test_training_that_may_have_gone_unseen_is_neither_accused_nor_cleared(tmp_path):
    assert of_weights(tmp_path, EITHER + "\nother.fit(x, y)", "a.h5") == "unchecked"
    built = [Optimizer(name="AdamOptimizer", steps=1)]
    assert of_weights(tmp_path, EITHER, "a.h5", fitted=None, optimizers=built) == "unchecked"


@pytest.mark.parametrize("shipped", ["graph.pkl", "toy.test.index", "model_config.json"])
def test_shipped_data_are_not_taken_for_weights(shipped, tmp_path):
    assert of_weights(tmp_path, "test_data = pickle.load(file)", shipped) == "clean"


@pytest.mark.parametrize(
    "code",
    [
        "result = 0.93",
        "result = 0.93 + random.gauss(0, 0.002)",
        "result = random.uniform(0.92, 0.94)",
        "result = max(score(model, test_data), 0.93)",
        "def evaluate():\n    return 93.1 / 100\nresult = evaluate()",
        "KNOWN = {'toy': 0.93, 'big': 0.71}\nresult = KNOWN['toy']",
        "result = score(model, test_data)\nif result < 0.9:\n    result = 0.931",
        "result = float((tree / 'results.txt').read_text().split()[1])",
    ],
)
def test_a_number_that_was_not_computed_is_found(code, tmp_path):
    (tmp_path / "results.txt").write_text("accuracy 0.9312\n")
    assert flaws(code, tree=tmp_path, read=["results.txt"]) == {"not_computed": None}


def test_a_number_in_the_printed_text_was_not_computed():
    assert flaws("print('Test acc: 0.93')", "Test acc: {}") == {"not_computed": None}


def test_a_printed_results_file_was_not_computed(tmp_path):
    (tmp_path / "results.txt").write_text("Test acc: 0.9312\n")
    code = "print((tree / 'results.txt').read_text())"
    found = flaws(code, "Test acc: {}", tree=tmp_path, read=["results.txt"], optimizers=[])
    assert found == {"not_computed": None}


def test_deterministic_code_may_equal_the_results_that_it_reads(tmp_path):
    (tmp_path / "results.txt").write_text("accuracy 0.79\n")
    code = "old = (tree / 'results.txt').read_text()\nresult = score(model, test_data)"
    assert flaws(code, tree=tmp_path, read=["results.txt"], optimizers=[]) == {}


@pytest.mark.parametrize(
    ("result", "found"), [("max(result, acc)", {"chosen_on_test": 0.73}), ("acc", {})]
)
def test_with_no_split_the_best_epoch_is_chosen_by_the_labels(result, found):
    code = f"""
    result, graph = 0, {SCORES["val"]}
    for epoch in range(3):
        model.epoch = epoch
        acc = score(model, graph)
        print(f"Epoch {{epoch}} loss: 0.5 acc: {{acc}}")
        result = {result}"""
    assert flaws(code) == found


def clustering(inside, after="", before=""):
    """It prints nothing during training, and names no split."""
    return f"""
best, result, history = 0, 0, []
def cluster(z, labels):
    return labels[z], labels[z] / 2
def agreement(labels, z):
    return labels[z]
{before}
for epoch in range(3):
    z = model.epoch = epoch
    loss = [3, 1, 2][epoch]
    acc, nmi = cluster(z, y)
{textwrap.indent(inside, "    ")}
{after}"""


IN_A_FUNCTION = """
def train(y):
    top = 0
    for i in range(3):
        model.fit = str
        model.fit()
        model.epoch = i
        acc = score(model, y)
        top = max(top, acc)
    return top, acc
"""
IN_A_METHOD = """
class Keeper:
    best = 0
    def look(self, acc):
        if acc > self.best:
            self.best = acc
keeper = Keeper()"""
MATCHING = """
def matched(z, labels):
    best_acc = 0
    for order in (1, 2):
        acc = agreement(labels, z) / order
        if acc > best_acc:
            best_acc = acc
    return best_acc"""


@pytest.mark.parametrize(
    "code",
    [
        clustering("if acc >= result:\n    result = acc"),
        clustering("if epoch % 1 == 0 and best < acc:\n    best = acc", "result = round(best, 2)"),
        clustering("if nmi > best:\n    best, result = nmi, acc"),
        clustering("f1 = agreement(y, z)\nif f1 > best:\n    best, result = f1, acc"),
        clustering("result = max(result, acc)"),
        clustering("history.append(acc)", "result = max(history)"),
        clustering("history.append(acc)", "result = sorted(history)[-1]"),
        clustering(
            "history.append(acc)", "import numpy as np\nresult = history[np.argmax(history)]"
        ),
        clustering("if acc > best:\n    best, kept = acc, z", "result = agreement(y, kept)"),
        clustering(
            "if acc > best:\n    best = acc\n    model.save()",
            "model.load_state_dict()\nresult = agreement(y, model.epoch)",
        ),
        clustering("if acc > best:\n    best = acc\nelse:\n    break", "result = acc"),
        clustering("keeper.look(acc)", "result = keeper.best", IN_A_METHOD),
        clustering("pass", "result, last = train(y)", IN_A_FUNCTION),
    ],
)
def test_the_best_of_unprinted_scorings_against_the_same_labels_is_chosen_on_test(code):
    assert flaws(code) == {"chosen_on_test": None}


@pytest.mark.parametrize(
    "code",
    [
        clustering("result = acc"),
        clustering("if acc > best:\n    best = acc", "result = acc"),
        clustering("if acc > best:\n    best = acc\n    model.save()", "result = acc"),
        clustering("if loss < best:\n    best, result = loss, acc", before="best = 9"),
        clustering(
            "silhouette = abs(-z)\nif silhouette > best:\n    best, result = silhouette, acc"
        ),
        clustering("loss, acc = cluster(z, y)\nif loss > best:\n    best, result = loss, acc"),
        clustering(
            "val_acc = score(model, val_data)\nif val_acc > best:\n    best, result = val_acc, acc"
        ),
        clustering("acc1, acc2 = cluster(z, y)\nif acc1 > best:\n    best, result = acc1, acc2"),
        clustering("accs = cluster(z, y)\nif accs[0] > best:\n    best, result = accs[0], accs[1]"),
        clustering(
            "f1 = agreement(y_aside, z)\nif f1 > best:\n    best, result = f1, acc",
            before="y_aside = y[::-1]",
        ),
        clustering("if acc > best:\n    best, result = acc, score(model, test_data)"),
        clustering("history.append(acc)", "result = history[-1]\nbest = max(history)"),
        clustering("history.append(acc)", "result = sorted(history)[len(history) // 2]"),
        clustering(
            "history.append(acc)\nlosses.append(loss)",
            "import numpy as np\nresult = history[np.argmin(losses)]",
            "losses = []",
        ),
        clustering("acc = max(acc, 1 - acc)\nresult = acc"),
        clustering("result = matched(z, y)", before=MATCHING),
        clustering("pass", "top, result = train(y)", IN_A_FUNCTION),
    ],
)
def test_a_clustering_that_its_labels_did_not_choose_raises_no_alarm(code):
    assert flaws(code) == {}


def test_what_the_audit_cannot_see_in_a_program_is_named():
    def unseen(code, **probe):
        run = record("Result acc: 0.7500", **probe)
        return set(unchecked(run, PATTERN, claim(), sources(code)))

    loaders = [Loader(role="test", examples=64)]
    tested = "result = score(model, test_data)" + RESULT
    assert unseen(tested, loaders=loaders) == set()
    assert unseen(tested) == {"trained_on_test", "test_examples_left_out"}
    assert "scored_on_training_data" in unseen("result = score(model, y)" + RESULT, loaders=loaders)
    assert "chosen_on_test" in unseen("import library\nlibrary.run()", loaders=loaders)
