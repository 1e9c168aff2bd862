"""The rows of a study that ran, each with its seeds and its decisions."""

from dataclasses import dataclass

from repro_nb.core.folds import run_name
from repro_nb.core.grouping import grouped
from repro_nb.core.report import Report, Result, number
from repro_nb.core.study import HEADLINE
from repro_nb.core.tables import Grid
from repro_nb.sharing.snapshot import Snapshot


@dataclass
class Row:
    label: str
    report: Report
    """Of its experiment."""
    seeds: Grid | None
    is_headline: bool


def that_ran(study: Snapshot) -> list[Row]:
    """In the order of the paper. A single claim has none."""
    results = study.report.results
    cells = sorted(zip(study.answered_by, results, strict=True), key=lambda e: e[1].position)
    found = []
    for name, its in grouped(cells, lambda each: each[0]).items() if results[1:] else ():
        experiment = study if name == HEADLINE else study.baselines.get(name or "")
        if experiment and experiment.attempts:
            first = its[0][1]
            label = first.row_label + ", by the authors' code" * (first.code == "authors")
            seeds = _seeds(experiment, [result for _, result in its if result.values])
            found.append(Row(label, experiment.report, seeds, experiment is study.leader))
    return found


def _seeds(experiment: Snapshot, results: list[Result]) -> Grid | None:
    if not (results and experiment.shown):
        return None
    folds, rows = results[0].folds, []
    for n, run in enumerate(experiment.shown.runs):
        name = run_name(run["seed"], folds) + f", seed {run['seed']}" * (folds > 1)
        rows.append([name, *(number(each.values[n]) for each in results)])
    return Grid(["Run", *(each.metric for each in results)], rows)
