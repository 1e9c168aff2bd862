"""What the commands show, laid out once for the terminal and the notebook."""

import shlex
from abc import ABC, abstractmethod
from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Any

import repro_nb
from repro_nb.core import tables
from repro_nb.core.history import Progress
from repro_nb.core.official import OfficialRun
from repro_nb.core.paper import Claim, Paper
from repro_nb.core.report import OMITTED, DecisionRow, Report, number
from repro_nb.core.setup import Review, ReviewedPoint
from repro_nb.core.study import Conclusion
from repro_nb.plan.scope import place
from repro_nb.ui.suggestions import with_folder

MOST_OTHERS = 20
"""Experiments that a review names."""

STOPS = {
    "converged": "converged",
    "plateau": "no longer improves",
    "no_repair": "no repair to make",
    "budget": "budget spent",
    "interrupted": "interrupted",
}


@dataclass
class Section:
    """A table, or without a header a list. Every cell is plain text."""

    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[object]]


class View(ABC):
    folder: str | None = None

    @abstractmethod
    def progress(self) -> AbstractContextManager[Progress]: ...

    @abstractmethod
    def report(self, report: Report) -> None: ...

    @abstractmethod
    def sections(self, sections: list[Section]) -> None: ...

    def agrees(self, question: str) -> bool:
        """No, where the view cannot ask."""
        return False

    def inspector(self, report: Report) -> None:
        """The report, with controls where the view can have them."""
        self.report(report)

    def inspect(self, folder: str) -> None:
        """As `inspector`, for a folder that has not been read yet."""
        self.report(repro_nb.status(folder))

    def paper(self, paper: Paper) -> None:
        self.sections(paper_sections(paper))

    def review(self, review: Review) -> None:
        rows = [[each.id, state_of(each), f"{cells_of(each)}{each}"] for each in review.points]
        corrections = [f"{c.name} = {c.value}, by {c.by or 'you'}" for c in review.corrections]
        explanation = with_folder(review.explanation, review.folder)
        settling = (
            "Settle a point with --harmless ID or --differs ID. Correct the reading with"
            " --set NAME=VALUE, --value, --spread or --metric."
        )
        self.sections(
            [
                _list("The set-up", [review.summary, settling]),
                Section("Points", ("Id", "State", "What"), rows),
                _list("Open points of the study's other experiments", _of_others(review)),
                _list("Corrections", corrections),
                _list(f"Verdict: {review.verdict or 'not run yet'}", [explanation]),
            ]
        )

    def answer(self, answer: dict[str, Any]) -> None:
        if "boolean" in answer:
            self.sections([_list("Answer", [str(answer["boolean"]).lower()])])
            return
        names, found = answer["head"]["vars"], answer["results"]["bindings"]
        rows = [[row.get(name, {}).get("value", "") for name in names] for row in found]
        title = f"{len(rows)} rows"
        self.sections([Section(title, names, rows) if rows else _list(title, ["Nothing fits."])])


def _of_others(review: Review) -> list[str]:
    lines = [
        f"{each.label} ({(each.verdict or 'not run').replace('_', ' ')}): {len(each.open_points)}"
        f" open. `repro review {shlex.quote(each.folder)}`"
        for each in review.others[:MOST_OTHERS]
    ]
    if more := review.others[MOST_OTHERS:]:
        lines.append(f"{len(more)} more experiments have open points. --json lists them.")
    theirs = {name for each in review.others for name in each.open_points}
    if shared := [each.id for each in review.points if each.id in theirs and not each.for_user]:
        lines.append(
            f"Also open there: {', '.join(shared)}. If your reason holds for every row, add"
            " --everywhere to --harmless or --differs."
        )
    return lines


def state_of(point: ReviewedPoint) -> str:
    if point.settled:
        why = f": {point.settled.reason}" * bool(point.settled.reason)
        return f"{point.settled.outcome}, by {point.settled.by or 'you'}{why}"
    return {
        "comparison": "open: no result is comparable",
        "verdict": "open: any result is inconclusive",
        "blame": "open: only a match is conclusive",
    }[point.withholds]


def cells_of(point: ReviewedPoint) -> str:
    return f"For {', '.join(point.only_for)}: " * bool(point.only_for)


def _list(title: str, lines: Sequence[str]) -> Section:
    return Section(title, (), [[line] for line in lines])


def paper_sections(paper: Paper) -> list[Section]:
    from repro_nb.repos.discovery import own_links  # it would slow the other commands
    from repro_nb.repos.subject import Subject

    version = f"v{paper.version}" if paper.version else ""
    about = [f"arXiv:{paper.arxiv_id}{version}"] if paper.arxiv_id else []
    own = own_links(paper, Subject(paper, {}))
    about += [f"Facts from {paper.origin}.", *(f"Code: {each}" for each in own)]
    if others := [each for each in paper.repositories if each not in own]:
        about.append(f"Linked, but not known to be the authors' code: {', '.join(others)}")
    about += [] if paper.claims else ["No reported number could be read from its tables."]
    sections = [_list(paper.title or "Untitled paper", about)]
    listed: dict[tuple[str, int | None], list[Claim]] = {}
    for claim in paper.claims:
        listed.setdefault((claim.table, claim.page), []).append(claim)
    for (table, page), claims in listed.items():
        sections.append(_claims(f"{table or 'A table'}{f', page {page}' if page else ''}", claims))
        sections.append(_list("Uncertain", sorted({d for each in claims for d in each.doubts})))
    settings, vague = (
        [[s.name, s.value, ", ".join(s.applies_to) or "all", place(s), s.quote] for s in said]
        for said in (paper.settings, paper.vague)
    )
    references = [[each.title, each.arxiv_id or ""] for each in paper.references]
    return [
        *sections,
        Section("Stated settings", ("Name", "Value", "Applies to", "Where", "Quote"), settings),
        Section("Said without a value", ("Name", "How", "Applies to", "Where", "Quote"), vague),
        _list(OMITTED, [", ".join(paper.unstated)] * bool(paper.unstated)),
        Section("References", ("Title", "arXiv"), references),
        _list("Notes", paper.notes),
    ]


def _claims(title: str, claims: list[Claim]) -> Section:
    own = ", ".join(dict.fromkeys(each.method for each in claims if each.own))
    grid = tables.grid(claims, lambda c: c.printed + (f" ± {c.spread:g}" if c.spread else ""))
    title += " (± the spread that the paper prints)" * any(each.spread for each in claims)
    return Section(f"{title}. The paper's own: {own}" if own else title, grid.header, grid.rows)


def details(report: Report) -> list[Section]:
    def decisions(title: str, group: list[DecisionRow]) -> Section:
        rows = [[each.name, each.value, each.source_in_words, each.evidence] for each in group]
        return Section(title, ("Decision", "Value", "Source", "Evidence"), rows)

    protocol = report.calibration
    neighbours = [[each.title, each.weight, each.reason] for each in report.neighbours]
    units = [[u.slot, u.name, u.label, u.source, u.change] for u in report.recovery.units]
    rules = [[r.wording, "yes" if r.used else "no", r.reason] for r in report.recovery.rules]
    traced = [[str(each), each.state] for each in report.faithfulness]
    findings = [[each.attempt, each.name, each.evidence] for each in report.findings]
    repairs = [[each.diagnosis, each.action, each.risk, each.status] for each in report.repairs]
    effects = [
        [e.name, e.value, e.default, number(e.mean), number(e.change)] for e in report.ablation
    ]
    return [
        *(_official(report.official) if report.official else []),
        *(decisions(title, group) for title, group in report.decision_groups.items()),
        _list(f"Protocol: {report.protocol}", [protocol.summary]) if protocol else _list("", []),
        Section("Related papers", ("Paper", "Weight", "Why"), neighbours),
        Section("Units", ("Part", "Unit", "Label", "From", "Change"), units),
        Section("The method against the paper", ("What", "In this notebook"), traced),
        Section("Rules", ("Rule", "Used", "Why"), rules),
        _list("What was tried", report.tried),
        Section("Findings", ("Attempt", "Finding", "Evidence"), findings),
        Section("Changes to the notebook", ("Diagnosis", "Change", "Risk", "Status"), repairs),
        _list("Proposed change", [r.diff for r in report.repairs if r.status == "proposed"]),
        _list(
            "Checks", [f"{'Passed' if c.passed else 'Failed'}: {c.detail}" for c in report.checks]
        ),
        Section("Ablation", ("Decision", "Value", "Instead", "Result then", "Change"), effects),
        _list("Notes", [f"Facts from {report.origin}.", *report.notes]),
    ]


def model_steps(report: Report) -> Section:
    """The latest first."""
    steps = reversed(list(enumerate(report.author_steps, 1)))
    rows = [[n, each.method, each.tool, each.outcome, each.cost] for n, each in steps]
    return Section(
        "The model's steps", ("Step", "For", "Tool", "Outcome", "Spent in its run"), rows
    )


def _official(run: OfficialRun) -> list[Section]:
    about = [f"{run.repository}, at {run.commit[:12]}. {run.why}", run.command]
    changes = [[each.what, each.rating, each.diff] for each in run.changes]
    return [
        _list("The authors' code", [each for each in about if each]),
        Section("Changes to it", ("Change", "Rating", "Diff"), changes),
        _list("Where our implementation differs", run.differences),
    ]


def caveats(report: Report) -> list[str]:
    """What must be read together with the verdict."""
    lines = report.unread_notice
    if report.calibration and report.calibration.status == "uncalibrated":
        lines.append("The protocol is uncalibrated.")
    elif report.calibration and report.calibration.unsettled:
        lines.append(f"Neither stated nor confirmed: {', '.join(report.calibration.unsettled)}.")
    return lines


def _study(report: Report) -> list[Section]:
    """The paper's table with ours beside it, and its conclusions."""
    sections = []
    if len(report.results) > 1:
        grid = tables.beside_ours(report.results)
        name = " and ".join(dict.fromkeys(each.table for each in report.results))
        sections += [
            Section(name, grid.header, grid.rows),
            _list("", [f"{tables.legend(report.results)} {grid.note}".strip()]),
        ]
    if tables.foremost(report.conclusions):
        sections += conclusions(report.conclusions)
    for each in tables.to_explain(report.results):
        if each.verdict == "reproduced" and not any(point.settled for point in each.points):
            continue  # a screen has no room for open points that withhold nothing
        verdict = (each.verdict or "no verdict yet").replace("_", " ")
        why = with_folder(each.explanation, each.folder or report.folder)
        points = tables.lines_of(each.points)
        sections.append(_list(f"{each.label}: {verdict}", [why, *points]))
    return sections


def conclusions(found: list[Conclusion]) -> list[Section]:
    grid = tables.of_conclusions(found, tables.MOST_CONCLUSIONS)
    below = f"{tables.WIDENED} {tables.left_out(found, tables.MOST_CONCLUSIONS)}".strip()
    return [
        Section(f"Conclusions. {tables.tally(found)}", grid.header, grid.rows),
        _list("", [below] * bool(grid.rows)),
    ]


def columns(report: Report) -> Section:
    lines = [f"{role.capitalize()}: {names}" for role, names in report.columns.items()]
    return _list("How your data are read", lines)


def outcome(report: Report) -> list[Section]:
    rows = [
        [
            each.label,
            f"{each.reported:g}",
            "–" if each.std is None else f"{number(each.mean)} ± {each.std:.2g}",
            each.seeds or "–",
            number(each.tolerance),
            "–" if each.gap_percent is None else f"{each.gap_percent:.2f}%",
            each.verdict or "–",
        ]
        for each in report.results[:1]
    ]
    settled = tables.lines_of(p for each in report.results[:1] for p in each.points if p.settled)
    settled = [each for each in settled if each not in report.deviations]
    lines = [report.explanation, *settled, *caveats(report)]
    if report.attempts:
        stop = report.stop_reason if report.stop_reason != "plateau" else None
        lines.append(
            f"Attempts: {report.attempts}, in {report.seconds:.0f} s on the {report.kernel} kernel."
            f" Test runs: {report.test_looks}." + (f" It stopped: {STOPS[stop]}." if stop else "")
        )
    whose = "Their code" if report.results and report.results[0].code == "authors" else "Ours"
    runs = tables.spread_over(report.results[:1])
    header = (
        "Claim",
        "Paper",
        f"{whose} ± s.d. over {runs}",
        runs.capitalize(),
        "Tolerance",
        "Gap",
        "Verdict",
    )
    return [
        columns(report),
        _list("Deviations", report.deviations),
        *_study(report),
        Section(report.title, header, rows),
        _list(f"Verdict: {report.verdict or 'not run yet'}", lines),
        _list("Audit of their code", [report.audit] * bool(report.audit)),
        _list("Next", [report.next_step]),
    ]
