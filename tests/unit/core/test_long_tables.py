"""A table that lists many settings of each method."""

from repro_nb.core import tables
from repro_nb.core.report import Result
from repro_nb.core.study import Conclusion


def cells(count, datasets=("Lakes",)):
    same = {"label": "", "method": "Tree", "metric": "Test error", "reported": 1, "tolerance": 1}
    return [
        Result(dataset=dataset, conditions={"parameter": f"depth={n}"}, **same)
        for n in range(count)
        for dataset in datasets
    ]


def test_each_setting_has_a_row_and_each_dataset_a_column():
    header, rows = tables.arranged(cells(6, ("Lakes", "Rivers")))
    assert header == ["Test error", "Lakes", "Rivers"]
    assert [name for name, _ in rows] == [f"Tree (depth={n})" for n in range(6)]


def test_the_few_cells_that_ran_are_not_buried():
    results = cells(50)
    assert len(tables.beside_ours(results).rows) == 50
    results[7].verdict, results[8].verdict = "failed", "needs_implementation"
    grid = tables.beside_ours(results)
    assert (grid.rows, len(grid.whole.rows)) == ([["Tree (depth=7)", "1 (failed)"]], 50)
    assert grid.note.endswith("1 of 50 cells that ran. Not shown: 48 not run and 1 with no code.")
    assert tables.beside_ours(results[:20]).whole is None


def test_many_untested_rivals_are_counted():
    found = [Conclusion(better="A", worse=str(n), dataset="Lakes", metric="") for n in range(30)]
    assert tables.untested(found) == "Untested: A ahead of 30 others on Lakes."
    assert tables.untested(found[:2]) == "Untested: A ahead of 0 on Lakes; A ahead of 1 on Lakes."


def test_a_title_says_test_once():
    assert cells(1)[0].bare_metric == "error"
