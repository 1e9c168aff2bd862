"""What a run is called. Under cross-validation its seed picks a fold, which is the user's word."""

import re
from collections.abc import Iterable

from repro_nb.core.execution import Event


def noun(folds: int) -> str:
    return "fold" if folds > 1 else "seed"


def plural(folds: Iterable[int]) -> str:
    """For several experiments."""
    return " or ".join(sorted({f"{noun(each)}s" for each in folds}, reverse=True)) or "seeds"


def partial_round(runs: int, folds: int) -> str:
    """What to say of fewer runs than there are folds."""
    return (
        f"Only {runs} of the {folds} folds are scored, so part of the data is never tested."
        f" A whole round takes `--seeds {folds}`."
    ) * (0 < runs < folds)


def run_name(seed: object, folds: int) -> str:
    if folds > 1 and isinstance(seed, int):
        return f"fold {seed % 1000 % folds + 1} of {folds}"
    return f"seed {seed}"


def renamed(event: Event, folds: int) -> Event:
    """A notebook's progress names each run by its seed."""
    if folds == 1 or not isinstance(name := event.get("run"), str):
        return event
    return event | {"run": re.sub(r"seed (\d{1,9})$", lambda m: run_name(int(m[1]), folds), name)}
