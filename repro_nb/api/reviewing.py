"""Reviewing what a reproduction takes its paper to say."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from repro_nb.records.errors import ReproError
from repro_nb.records.setup import Review
from repro_nb.refine import keeping, learning, ledger, publishing, reporting
from repro_nb.refine import review as reviews
from repro_nb.refine.folder import Folder


def review(
    folder: str | Path,
    *,
    harmless: Sequence[str] = (),
    differs: Sequence[str] = (),
    reopen: Sequence[str] = (),
    set: Mapping[str, object] | None = None,
    value: str | float | None = None,
    spread: str | float | None = None,
    metric: str | None = None,
    reason: str = "",
    quote: str = "",
    author: str = "",
) -> Review:
    """Show the open points of the set-up, settle some by their ids, or correct the reading.

    `author` names an agent. Where it corrects or lifts an obstacle, the user has to approve.
    """
    printed = None if value is None else str(value)
    try:
        width = None if spread is None else float(spread)
    except ValueError:
        raise ReproError(f"The spread is a number, not {spread!r}.") from None
    changes = reviews.Changes(
        harmless, differs, reopen, set or {}, printed, width, metric, reason, quote, author
    )
    opened = Folder(Path(folder))
    changing = harmless or differs or reopen or set or changes.of_the_claim
    if changing or opened.plan.setup is None:
        with opened.exclusive():
            ledger.restore(opened)
            reviews.catch_up(opened)
            if changing:
                reviews.apply(opened, changes)
                keeping.keep(opened)
            for each in (*opened.companions(), opened):
                learning.write_back(each)
                publishing.publish(each)
    return reviews.show(opened, reporting.report(opened))
