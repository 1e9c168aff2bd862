"""A batch's summary, laid out."""

from repro_nb.batches.summary import heading, name_of, outcome
from repro_nb.core import tables
from repro_nb.core.batch import PaperTable, Summary
from repro_nb.core.report import number
from repro_nb.ui.view import Section, conclusions


def sections(summary: Summary) -> list[Section]:
    rows = [
        [
            row.paper,
            " ".join([row.claim, *row.options]),
            number(row.reported),
            "–" if row.std is None else f"{number(row.mean)} ± {row.std:.2g} ({row.seeds})",
            "–" if row.gap_percent is None else f"{row.gap_percent:.2f}%",
            ", ".join([outcome(row), *row.marks]),
            row.test_looks,
            f"{row.minutes:.1f}",
        ]
        for row in summary.rows
    ]
    figures = summary.figures
    lines = [
        figures.gaps_in_words,
        ", ".join(f"{count} {name}" for name, count in figures.verdicts.items()) + ".",
        f"Minutes of execution: {figures.minutes:g}. Runs on test sets: {figures.test_looks}.",
    ]
    ours = "Ours ± s.d. (seeds)"
    header = ("Paper", "Claim", "Reported", ours, "Gap", "Verdict", "Test runs", "Minutes")
    return [
        *(section for table in summary.tables for section in _table(table)),
        Section(heading(figures), header, rows),
        Section("Errors", (), [[f"{name_of(r)}: {r.error}"] for r in summary.rows if r.error]),
        Section("Summary", (), [[line] for line in (*lines, *summary.notes, *summary.files)]),
    ]


def _table(table: PaperTable) -> list[Section]:
    cells = tables.beside_ours(table.results)
    return [
        Section(table.heading, cells.header, cells.rows),
        Section("", (), [[cells.note]] * bool(cells.note)),
        *conclusions(table.conclusions),
    ]
