# %% [markdown]
# A tree splits the examples on one feature at a time, where that lowers the `impurity` of their
# classes or the variance of their labels most, down to `max_depth` levels (0 for no limit) or to
# leaves of `min_leaf_size` examples. With several `trees` it is a random forest: each tree sees a
# resample of the examples and, to classify, a random few of the features at each split. Extra trees
# see all examples, and draw their thresholds.

# %%
from sklearn import ensemble, tree


def build_model(decisions, data):
    options, numbers = {"max_depth": decisions["max_depth"] or None}, is_regression(data)
    options["min_samples_leaf"] = decisions.get("min_leaf_size", 1)
    options |= {} if numbers else {"criterion": decisions["impurity"]}
    if "trees" not in decisions:
        kind = tree.DecisionTreeRegressor if numbers else tree.DecisionTreeClassifier
        return Estimator(kind(splitter=decisions["splitter"], **options), data)
    kind = ensemble.RandomForestRegressor if numbers else ensemble.RandomForestClassifier
    if decisions.get("extra_trees"):
        kind = ensemble.ExtraTreesRegressor if numbers else ensemble.ExtraTreesClassifier
    return Estimator(kind(decisions["trees"], **options), data)


# %% [markdown]
# Exclusive-or needs two levels: one must fail at it, and two must learn it.

# %% tags=["check"]
from types import SimpleNamespace

import torch

corners = torch.tensor([[0.0, 0], [0, 1], [1, 0], [1, 1]] * 9), torch.tensor([0, 1, 1, 0] * 9)
for shape in ({"splitter": "best"}, {"trees": 20}):
    for depth in (1, 2):
        chosen = shape | {"impurity": "gini", "max_depth": depth}
        small = build_model(chosen, SimpleNamespace(train=corners))
        assert small(corners[0]).argmax(dim=1).equal(corners[1]) == (depth == 2)
