"""Whether a printed number was computed by the run."""

import ast
import re
from collections.abc import Sequence
from pathlib import Path

from repro_nb.core.official import Probe
from repro_nb.repos.results import training
from repro_nb.repos.results.mentions import NUMBER
from repro_nb.repos.results.program import Program, arguments, name_of
from repro_nb.repos.results.run import Run
from repro_nb.repos.results.series import Point
from repro_nb.repos.results.vocabulary import label

_NOISE = re.compile(r"rand(n|om|int)?|uniform|normal(variate)?|gauss|choice|standard_normal")
_LOADS = re.compile(r"loads?|safe_load|loadtxt|genfromtxt|read(_\w+|lines?)?|open|(Dict)?[Rr]eader")
_CLAMPS = re.compile(r"max|min|maximum|minimum|clip|clamp")
_ORDINARY = (0, 0.5, 1, 2, 10, 50, 100)
"""Numbers that honest code starts from, scales by or bounds with."""


def not_computed(readings: Sequence[tuple[Run, Point]], tree: Path | None) -> str | None:
    """The evidence, given each run with the number that was read from it."""
    run, point = readings[0]
    points = [each for _, each in readings]
    origin = run.origin(point)
    written = [_written_in(run.program, each, points) for each in origin]
    if written and all(written):
        return f"The number at {run.at(point)} {written[0]}."
    if origin:
        is_copied = all(_is_loaded(run.program, each) for each in origin)
    else:
        is_fixed = len(points) > 1 and len({each.printed for each in points}) == 1
        is_copied = is_fixed and not training.is_likely(run)
    place = tree and is_copied and _stands_in(tree, run.record.probe, points, run.metric.name)
    if place:
        return f"The number at {run.at(point)} stands at {place}, a shipped file that the run read."
    return None


def _written_in(program: Program, printed: ast.expr, points: list[Point]) -> str | None:
    texts = [each.value for each in ast.walk(printed) if isinstance(each, ast.Constant)]
    spelt = {number for text in texts if isinstance(text, str) for number in NUMBER.findall(text)}
    if all(point.printed in spelt and point.value not in _ORDINARY for point in points):
        return f"is written out at {program.at(printed)}"
    passed = program.trace(printed, enter=True)
    starts = [node for node, is_start in passed.items() if is_start]
    noise = [n for n in starts if isinstance(n, ast.Call) and _NOISE.fullmatch(name_of(n))]
    for call in noise:
        starts += [
            n for each in arguments(call) for n, start in program.trace(each).items() if start
        ]
    numbers = {node: value for node in starts if (value := _number(node)) is not None}
    is_made_up = all(isinstance(node, ast.Constant) or node in noise for node in starts)
    for node, value in numbers.items():
        parent = program.parent.get(node)
        is_near = all(_is_near(value, point.value, 0.3) for point in points)
        if is_near and isinstance(parent, ast.Call) and _CLAMPS.fullmatch(name_of(parent)):
            return f"is bounded by a constant at {program.at(node)}"
        if is_near and is_made_up:
            return f"is a constant{' plus noise' * bool(noise)}, from {program.at(node)}"
        is_factor = isinstance(parent, ast.BinOp) and isinstance(parent.op, ast.Mult)
        if not is_factor and all(_is_near(value, point.value, 1e-9) for point in points):
            return f"is a constant, from {program.at(node)}"
    return None


def _number(node: ast.expr) -> float | None:
    value = node.value if isinstance(node, ast.Constant) else None
    return value if isinstance(value, float) and value not in _ORDINARY else None


def _is_near(constant: float, value: float, share: float) -> bool:
    return any(abs(constant * scale - value) <= share * abs(value) for scale in (1, 100, 0.01))


def _is_loaded(program: Program, printed: ast.expr) -> bool:
    starts = [node for node, is_start in program.trace(printed, enter=True).items() if is_start]
    starts = [node for node in starts if not isinstance(node, ast.Constant)]
    return bool(starts) and all(
        any(isinstance(n, ast.Call) and _LOADS.fullmatch(name_of(n)) for n in ast.walk(node))
        for node in starts
    )


def shipped(tree: Path | None, probe: Probe) -> list[str]:
    """The repository's own files that the run read."""
    found = [name for name in dict.fromkeys(probe.read + probe.accessed) if name not in probe.given]
    if tree is None:
        return found
    root = tree.resolve()
    paths = {name: (root / name).resolve() for name in found if name.isprintable()}
    return [name for name, path in paths.items() if path.is_relative_to(root) and path.is_file()]


def _stands_in(tree: Path, probe: Probe, points: list[Point], metric: str) -> str | None:
    decimals = len(points[0].printed.partition(".")[2])
    for name in shipped(tree, probe):
        if (tree / name).stat().st_size > 2_000_000 or name.endswith(".py"):
            continue
        lines = (tree / name).read_text(encoding="utf-8", errors="replace").splitlines()
        places: dict[str, int] = {}
        for number, text in enumerate(lines, 1):
            for each in NUMBER.findall(text):
                for scale in (1, 100, 0.01):
                    places.setdefault(f"{float(each) * scale:.{decimals}f}", number)
        if all(point.printed in places for point in points):
            number = places[points[0].printed]
            # A file of data may hold any number.
            said = [label(text, metric) for text in (name, lines[0], lines[number - 1])]
            if any(each.metrics or each.has("results") for each in said):
                return f"{name}:{number}"
    return None
