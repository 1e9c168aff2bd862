"""Whether a run trained anything."""

import re
from collections.abc import Collection

from repro_nb.repos.results.program import name_of
from repro_nb.repos.results.run import Run
from repro_nb.repos.sources import dotted

_EPOCH = re.compile(r"(?i)(?<![a-z])(epoch|train)")


def was_seen(run: Run) -> bool:
    """By the probe, or by the losses of epochs. A call in the source may never have run."""
    probe, lines = run.record.probe, run.record.lines
    # A probe without `fitted` gave a step to each TensorFlow optimizer that was built.
    built = (e for e in probe.optimizers if probe.fitted is None and e.name.endswith("Optimizer"))
    losses = (e for e in run.series if e.beside_loss and len(e.points) > 1)
    return bool(
        probe.fitted
        or sum(each.steps for each in probe.optimizers) > sum(each.steps for each in built)
        or any(_EPOCH.search(lines[each.points[-1].index].text) for each in losses)
    )


def is_likely(run: Run, watched: Collection[str] = ()) -> bool:
    """`watched` names the models whose `fit` the probe would have seen."""
    if run.record.probe.fitted is None or "fit" in run.program.functions:
        watched = ()
    fits = (each for each in run.program.calls.get("fit", []) if "scaler" not in dotted(each.func))
    return bool(
        run.record.probe.fitted
        or any(each.steps for each in run.record.probe.optimizers)
        or any(each.beside_loss and len(each.points) > 1 for each in run.series)
        or any(name_of(getattr(each.func, "value", each)) not in watched for each in fits)
    )
