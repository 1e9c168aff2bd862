# %% [markdown]
# The file has a date column, then one column for each variable, in time order.

# %%
import io
from types import SimpleNamespace

import pandas as pd


def load_data():
    (name,) = DATASET["files"]
    table = pd.read_csv(io.BytesIO(verified(name)), index_col=0)
    values, dates = table.to_numpy(dtype=float, copy=True), None
    if not pd.api.types.is_numeric_dtype(table.index):
        dates = pd.to_datetime(table.index, errors="coerce", utc=True)
        dates = None if dates.hasnans else dates
    return SimpleNamespace(values=values, names=list(table.columns), dates=dates)


raw = load_data()

# %% tags=["check"]
assert raw.values.ndim == 2 and pd.notna(raw.values).all(), "the series has gaps"
assert (raw.values.std(axis=0) > 0).all(), "a constant variable cannot be standardised"
