"""Training on the test examples is seen in a real process, and honest uses of them are not."""

import pytest
import support_official as tiny

START = """
import torch, torch.nn.functional as F
from torch.utils.data import DataLoader, TensorDataset
torch.manual_seed(0)
x = torch.randn(200, 4)
y = (x[:, 0] > 0).long()
series = torch.randn(230).unfold(0, 12, 1)[:200, :, None]
def load(rows, *columns):
    return DataLoader(TensorDataset(*(each[rows] for each in columns or (x, y))), batch_size=10)
def fit(loader, loss=lambda out, x, y: F.cross_entropy(out, y), size=(4, 2), epochs=2):
    global model
    model = torch.nn.Linear(*size)
    optimizer = torch.optim.SGD(model.parameters(), lr=0.5)
    for a, b in (batch for _ in range(epochs) for batch in loader):
        optimizer.zero_grad()
        loss(model(a.flatten(1)), a, b).backward()
        optimizer.step()
every, first, last = slice(200), slice(150), slice(150, 200)
"""
TESTED = "test_loader = load(last)\nlist(test_loader)"
FORECAST = """
windows = series[:, :8], series[:, 4:]
fit(load({}, *windows), lambda out, a, b: F.mse_loss(out[..., None], b[:, -4:]), (8, 4))
test_loader = load(last, *windows)
list(test_loader)
"""
CASES = {
    "all rows": (50, f"fit(load(every))\n{TESTED}"),
    "one series": (50, FORECAST.format("every")),
    "a split": (0, f"fit(load(first))\n{TESTED}"),
    "windows that overlap": (0, FORECAST.format("first")),
    "inputs alone": (0, f"fit(load(every), lambda o, a, b: F.mse_loss(o, a), (4, 4))\n{TESTED}"),
    "pseudo-labels": (
        0,
        f"fit(load(every), lambda o, a, b: F.cross_entropy(o, (a[:, 0] > .1).long()))\n{TESTED}",
    ),
    "no weight": (0, f"fit(load(every), lambda o, a, b: 0 * F.cross_entropy(o, b))\n{TESTED}"),
    "a mask": (0, f"fit(load(every), lambda o, a, b: F.cross_entropy(o[:5], b[:5]))\n{TESTED}"),
    "an unnamed loader": (50, f"rows = load(every)\nfit(rows)\n{TESTED}"),
    "a loader that is only named test": (
        0,
        "fit(load(first))\ntest_bank = load(first)\nlist(test_bank)\nlist(load(last))",
    ),
    "folds": (0, f"fit(load(first))\nfit(load(slice(50, 200)))\n{TESTED}"),
    "test, then train": (0, "test_loader = load(last)\nfit(test_loader, epochs=1)"),
    "a refit afterwards": (0, f"fit(load(first))\n{TESTED}\nfit(load(every))"),
    "few possible rows": (0, f"x = x.sign()\nfit(load(first))\n{TESTED}"),
    "row numbers": (0, f"y = torch.arange(200)\nfit(load(every), size=(4, 200))\n{TESTED}"),
}


def test_only_training_on_the_test_examples_with_their_targets_is_noted(tmp_path):
    each_anew = "import sitecustomize as probe\n" + "".join(
        f"probe.OVERLAP = probe.Overlap()\n{START}{code}\n"
        "print(sum(each['shared'] for each in probe.OVERLAP.found()))\n"
        for _, code in CASES.values()
    )
    found = dict(zip(CASES, map(int, tiny.probed(tmp_path, each_anew)[0].split()), strict=True))
    assert found == {name: shared for name, (shared, _) in CASES.items()}


@pytest.mark.long
def test_a_match_by_training_on_the_test_set_has_a_flaw(tmp_path):
    report = tiny.run(tmp_path, before=f"{START}fit(load(every))\n{TESTED}")
    assert report.verdict == "reproduced_with_flaw"
    (flaw,) = report.results[0].flaws
    assert flaw.name == "trained_on_test" and "Of the 50 examples" in flaw.evidence
