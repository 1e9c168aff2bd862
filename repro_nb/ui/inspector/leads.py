"""The conclusions, each with the interval of its lead on one axis."""

from dataclasses import dataclass

from repro_nb.core import tables
from repro_nb.core.lead_axis import LeadAxis
from repro_nb.core.report import Report
from repro_nb.core.study import Conclusion
from repro_nb.ui.inspector.markup import render

_ROOM_OF_A_TICK = 22


@dataclass(frozen=True)
class _Lead:
    """Its places are in percent of the axis' length."""

    conclusion: Conclusion
    wording: str
    against: str
    low: float
    middle: float
    high: float


def conclusions(report: Report) -> str:
    shown = tables.foremost(report.conclusions, tables.MOST_CONCLUSIONS)
    intervals = [tables.in_percent(each) for each in shown]
    axis = LeadAxis(intervals)
    leads = [
        _Lead(each, tables.wording(each), _against(each), *axis.places(interval))
        for each, interval in zip(shown, intervals, strict=True)
    ]
    ticks = axis.ticks(_ROOM_OF_A_TICK)
    cut = tables.left_out(report.conclusions, tables.MOST_CONCLUSIONS)
    tally = tables.tally(report.conclusions) if report.conclusions else ""
    lacking = tables.how_to_test(report.conclusions)
    parts = (tally, leads, ticks, axis.place(0), tables.WIDENED, cut, lacking)
    return render("conclusions", *parts).strip()


def _against(conclusion: Conclusion) -> str:
    return "both ran" if conclusion.against == "run" else f"against {tables.against(conclusion)}"
