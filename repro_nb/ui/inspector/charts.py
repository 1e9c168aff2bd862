"""The inspector's figures. Their backgrounds are clear, and the style sheet colours their text."""

import math
from html import escape
from typing import Any

from repro_nb.core.inspection import Curve, Inspection
from repro_nb.core.report import Result

MOST_CURVES, MOST_POINTS, MOST_SEEDS = 20, 4_000, 200
LOWEST_GAP = 0.05
BLUE, GREEN, RED, GREY = "#3b82f6", "#1f9d63", "#e5484d", "#8892a0"
SERIES = ("validation", "train_loss", "validation_loss")

Figure = dict[str, Any]
"""A `title`, and plotly's `data` and `layout`."""
Point = tuple[float | None, float | None, str]

_CLEAR = "rgba(0,0,0,0)"
_DASHED = {"mode": "lines", "line": {"color": GREEN, "width": 1.5, "dash": "dash"}}
_DOT = {"color": BLUE, "size": 10}


def comparison(result: Result) -> Figure:
    low, high = result.reported - result.tolerance, result.reported + result.tolerance
    paper = f"The paper: {result.reported:g}, with a tolerance of {result.tolerance:.3g}"
    values, width = result.values[:MOST_SEEDS], result.half_width or 0
    seeds: list[Point] = [
        (0.12 + 0.4 * (index + 0.5) / len(values), value, f"One {result.run_noun}: {value:.4g}")
        for index, value in enumerate(values)
    ]
    means = [] if result.mean is None else [result.mean]
    mean: list[Point] = [(0.76, m, f"Ours: {m:.4g} ± {width:.2g} (95% interval)") for m in means]
    reach = [low, high, *values, *(each + side * width for each in means for side in (-1, 1))]
    room = (max(reach) - min(reach)) * (0.12 if values else 0.6) or 1
    interval = {"array": [width], "color": BLUE}
    traces = [
        _band(0, 1, low, high),
        _trace("paper", [(x, result.reported, paper) for x in (0, 0.5, 1)], **_DASHED),
        _trace("seeds", seeds, marker={"color": BLUE, "size": 6, "opacity": 0.65}),
        _trace("mean", mean, marker={**_DOT, "symbol": "diamond"}, error_y=interval),
    ]
    ticks = [f"{result.run_noun}s", "mean, 95%<br>interval"]
    x = {"range": [0, 1], "tickvals": [0.32, 0.76], "ticktext": ticks}
    y = {"range": [min(reach) - room, max(reach) + room]}
    figure = _figure(f"Test {result.bare_metric}", traces, "", x | {"tickangle": 0}, y)
    label = {"text": "paper", "showarrow": False, "font": {"color": GREEN, "size": 10}}
    place = {"x": 1, "xref": "paper", "xanchor": "right", "y": result.reported, "yanchor": "top"}
    figure["layout"]["annotations"] = [label | place]
    return figure


def gaps(state: Inspection) -> Figure:
    points: dict[str, list[Point]] = {"path": [], "failed": [], "validation": [], "test": []}
    for each in state.attempts:
        if each.measured and each.gap_percent is not None:
            score = "failed" if each.value is None else f"{each.measured} {each.value:.4g}"
            about = f"Attempt {each.number} ({each.step}): {score}, gap {each.gap_percent:.2f}%"
            for name in (each.measured, "path"):
                points[name].append((each.number, max(each.gap_percent, LOWEST_GAP), about))
    tolerance = state.target.tolerance
    allowed = 100 * tolerance / max(abs(state.target.claim.value), tolerance)
    floor = min([1, allowed / 3, *(y / 1.6 for _, y, _ in points["path"] if y)])
    last = max(3, len(state.attempts)) + 0.5
    dot = {**_DOT, "size": 10 if last < 16 else 6}
    hollow = {**dot, "symbol": "circle-open", "line": {"width": 2 if last < 16 else 1}}
    line = {"mode": "lines", "line": {"color": GREY, "width": 1}, "hoverinfo": "skip"}
    traces = [
        _band(0.5, last, floor, allowed),
        _trace("path", points["path"], **line),
        _trace("failed", points["failed"], marker={**dot, "color": RED, "symbol": "x"}),
        _trace("validation", points["validation"], marker=hollow),
        _trace("test", points["test"], marker=dot),
    ]
    step = next(n for n in (1, 2, 5, 10, 20, 50, 100, 10**9) if last <= 8 * n)
    x = {"range": [0.5, last], "dtick": step}
    y = {"type": "log", "range": [math.log10(floor), 2.2], "dtick": 1, "ticksuffix": "%"}
    return _figure("Gap across attempts", traces, "○ validation  ● test  ✕ failed", x, y)


def curves(state: Inspection, runs: list[Curve], series: str, title: str) -> Figure:
    scale, runs = state.target.scale if series == "validation" else 1, runs[-MOST_CURVES:]
    lines: list[Point] = []
    ends: list[Point] = []
    for name, rows in runs:
        pairs: Any = ((row.get("epoch"), row.get(series)) for row in rows)
        points = [(x, y * scale) for x, y in pairs if _finite(x) and _finite(y)]
        label = _text(name)
        if shown := [(x, y, label) for x, y in thin(points, MOST_POINTS // len(runs))]:
            lines += [*shown, (None, None, "")]
            ends.append(shown[-1])
    epochs = [x for x, _, _ in lines if x is not None]
    edges = [min(epochs), max(epochs)] if epochs and series == "validation" else []
    paper: list[Point] = [(x, state.target.claim.value, "The paper's test value") for x in edges]
    hover = "%{hovertext}: %{y:.4g} at epoch %{x}<extra></extra>"
    line = {"color": "rgba(59,130,246,.6)", "width": 1.2}
    traces = [
        _trace("reported", paper, **_DASHED),
        _trace("curves", lines, mode="lines", line=line, hovertemplate=hover),
        _trace("ends", ends, marker={"color": BLUE, "size": 5}, hovertemplate=hover),
    ]
    axis = {"fixedrange": not epochs, "showticklabels": bool(epochs)}
    below = "epoch  (dashed: the paper's test value)" if paper else "epoch"
    if state.report.official and not epochs:
        below = "no finished run printed validation scores"
    figure = _figure(title, traces, below, axis, axis)
    figure["layout"]["uirevision"] = f"{title} {series}"  # a zoom outlasts the next live point
    return figure


def thin(points: list[tuple[float, float]], most: int) -> list[tuple[float, float]]:
    """The ends, and the lowest and highest point of each stretch, so that no spike is lost."""
    if len(points) <= most:
        return points
    size = math.ceil(len(points) / max(1, most // 2 - 1))
    kept = {points[0], points[-1]}
    for start in range(0, len(points), size):
        stretch = points[start : start + size]
        kept |= {min(stretch, key=lambda p: p[1]), max(stretch, key=lambda p: p[1])}
    return sorted(kept)


def _finite(value: object) -> bool:
    return isinstance(value, int | float) and math.isfinite(value)


def _text(value: str) -> str:
    """plotly reads some HTML, and hands what stands between dollar signs to MathJax."""
    return escape(value, quote=False).replace("$", "&#36;")


def _trace(name: str, points: list[Point], **looks: Any) -> dict[str, Any]:
    x, y, texts = ([each[index] for each in points] for index in range(3))
    plain = {"type": "scatter", "mode": "markers", "hoverinfo": "text"}
    return {**plain, "name": name, "x": x, "y": y, "hovertext": texts, **looks}


def _band(left: float, right: float, low: float, high: float) -> dict[str, Any]:
    corners: list[Point] = [(left, low, ""), (right, low, ""), (right, high, ""), (left, high, "")]
    fill = {"fill": "toself", "fillcolor": "rgba(31,157,99,.16)"}
    return _trace("tolerance", corners, mode="none", hoverinfo="skip", **fill)


def _figure(
    title: str, traces: list[dict[str, Any]], below: str, x: dict[str, Any], y: dict[str, Any]
) -> Figure:
    axis = {"fixedrange": True, "zeroline": False, "gridcolor": "rgba(136,146,160,.2)"}
    axis |= {"ticks": "outside", "ticklen": 3, "tickcolor": _CLEAR}
    base = {"showgrid": False, "showline": True, "linecolor": "rgba(136,146,160,.6)"}
    caption = {"text": _text(below), "standoff": 6, "font": {"size": 11}}
    layout = {
        "xaxis": {**axis, **base, "title": caption, **x},
        "yaxis": {**axis, "automargin": True, **y},
        "margin": {"l": 24, "r": 6, "t": 6, "b": 40},
        "paper_bgcolor": _CLEAR,
        "plot_bgcolor": _CLEAR,
        "font": {"color": GREY, "size": 11},
        "showlegend": False,
        "hovermode": "closest",
    }
    return {"title": title, "data": traces, "layout": layout}
