# %% [markdown]
# There is a training file and a test file. Each line has a user and an item, both counted from 1,
# then a rating or a count, and perhaps a time. A large count may be written as `3.2e+05`.

# %%
import io
from types import SimpleNamespace

import numpy as np

names = sorted(DATASET["files"], key=lambda name: "test" in name)
first, second = (np.loadtxt(io.BytesIO(verified(name)), ndmin=2) for name in names)
table = np.vstack([first, second]).astype(np.int64)
raw = SimpleNamespace(
    pairs=table[:, :2] - 1,
    ratings=table[:, 2],
    times=table[:, 3] if table.shape[1] > 3 else None,
    public_test=np.arange(len(first), len(table)),
)

# %% tags=["check"]
assert raw.pairs.min() == 0, "users and items should be counted from 1"
assert len(np.unique(raw.pairs, axis=0)) == len(raw.pairs), "a user should meet an item once"
