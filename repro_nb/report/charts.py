"""The charts of a report."""

import math
import textwrap
from collections import Counter
from collections.abc import Callable, Sequence

from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from repro_nb.core import tables
from repro_nb.core.lead_axis import LeadAxis
from repro_nb.core.report import Report, Result
from repro_nb.core.study import Conclusion
from repro_nb.report.drawing import BAND, INK, OURS, PAPER, Draw, svg

WIDTH, SEEDS_HEIGHT = 8.4, 1.7
MOST_LEADS = 60
_ROOM_OF_A_TICK = 17

Render = Callable[[Draw, float, float], str]


def seeds(result: Result, render: Render = svg) -> str:
    """Each seed and their mean, against the paper's value with its tolerance."""
    mean, low = result.mean, result.reported - result.tolerance
    if mean is None:
        return ""

    def draw(axes: Axes) -> None:
        axes.axvspan(low, low + 2 * result.tolerance, color=BAND, alpha=0.14, linewidth=0)
        axes.axvline(result.reported, color=PAPER, linestyle="--", linewidth=1.6)
        axes.plot(result.values, _spread(result), "o", color=OURS, alpha=0.55, markeredgewidth=0)
        axes.errorbar(mean, 0, xerr=result.half_width, fmt="D", color=OURS, capsize=5, lw=2)
        axes.set_yticks([0, 1], ["mean, 95% interval", f"each {result.run_noun}"])
        axes.set(ylim=(-0.6, 1.6), xlabel=f"test {result.bare_metric}")
        axes.use_sticky_edges = False
        axes.margins(x=0.08)
        axes.ticklabel_format(axis="x", useOffset=False)
        axes.tick_params(axis="y", length=0)
        axes.spines["left"].set_visible(False)

    return render(draw, WIDTH, SEEDS_HEIGHT)


def conclusions(found: Sequence[Conclusion], render: Render = svg) -> str:
    """Each lead with its interval, as a share of the paper's number so that metrics can mix."""
    shown = tables.foremost(found, MOST_LEADS)
    cut = tables.left_out(found, MOST_LEADS)
    labels = [textwrap.fill(tables.wording(each), 70, max_lines=3) for each in shown]
    pitch = 0.27 + 0.17 * max((each.count("\n") for each in labels), default=0)
    colours = {"holds": BAND, "reversed": PAPER}
    intervals = [tables.in_percent(each) for each in shown]
    axis = LeadAxis(intervals)
    ticks = axis.ticks(_ROOM_OF_A_TICK)

    def draw(axes: Axes) -> None:
        for row, each in enumerate(shown):
            low, middle, high = axis.places(intervals[row])
            colour, reach = colours.get(each.outcome, INK), [[middle - low], [high - middle]]
            axes.errorbar(middle, row, xerr=reach, fmt="o", color=colour, markersize=4, capsize=4)
        axes.axvline(axis.place(0), color=INK, linewidth=1)
        axes.set_xticks(list(ticks.values()), list(ticks))
        axes.set_yticks(range(len(shown)), labels)
        below = (
            "lead in % of the leader's printed number,\nwith its interval; large leads are shrunk"
        )
        axes.set(xlim=(-4, 104), ylim=(len(shown) - 0.5, -0.5), xlabel=below)
        axes.set_title(cut, fontsize="medium")
        axes.tick_params(axis="y", length=0)

    return render(draw, WIDTH, 0.95 + pitch * (len(shown) + bool(cut))) if shown else ""


def _spread(result: Result) -> list[float]:
    """Heights that keep near values from hiding each other."""
    step = (max(max(result.values) - min(result.values), 2 * result.tolerance) or 1) / 70
    seen: Counter[int] = Counter()
    heights = []
    for value in result.values:
        seen[column := round(value / step)] += 1
        heights.append(1 + min(0.5, 0.17 * (seen[column] // 2)) * (-1) ** seen[column])
    return heights


def curves(report: Report) -> str:
    result = report.results[0]
    if not any(report.curves.values()):
        return ""

    def draw(axes: Axes) -> None:
        opacity = max(0.25, min(0.9, 1.6 / math.sqrt(len(report.curves))))
        for curve in report.curves.values():
            values = [math.nan if each is None else each for each in curve]
            marker = "o" if len(values) == 1 else ""
            epochs = range(1, len(values) + 1)
            axes.plot(epochs, values, color=OURS, alpha=opacity, linewidth=1.1, marker=marker)
        axes.axhline(result.reported, color=PAPER, linestyle="--", linewidth=1.6)
        axes.set(xlabel="epoch", ylabel=f"validation {result.metric}")
        axes.xaxis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 5, 10]))
        axes.grid(axis="y")

    return svg(draw, WIDTH, 2.9)


def ablation(report: Report) -> str:
    changes = {f"{e.name}: {e.value} → {e.default}": e.change for e in report.ablation}
    effects = sorted(((c, name) for name, c in changes.items() if c is not None), key=_size)
    if not effects:
        return ""

    def draw(axes: Axes) -> None:
        bars = axes.barh([name for _, name in effects], [c for c, _ in effects], 0.6, color=OURS)
        axes.bar_label(bars, fmt="%+.3g", padding=4)
        axes.axvline(0, color=INK, linewidth=0.8)
        axes.set_xlabel(f"change in test {report.results[0].metric}")
        axes.use_sticky_edges = False
        axes.margins(x=0.15)
        axes.tick_params(axis="y", length=0)
        axes.spines["left"].set_visible(False)

    return svg(draw, WIDTH, 0.8 + 0.3 * len(effects))


def _size(effect: tuple[float, str]) -> float:
    return abs(effect[0])
