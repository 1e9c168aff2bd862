"""When a baseline's result stands in for the user's approval of a data unit and an evaluation.

A match shows something only if no one could aim at it. So all three units must come from a model,
which is shown no number of the column, and must show no sign of one that it was told.
"""

import ast
import re
from collections.abc import Iterator

from repro_nb.core.plan import Target
from repro_nb.judge import approvals, obstacles, verdict
from repro_nb.judge.experiment import Experiment

_SLOTS = ("data", "evaluation")
_PLAIN_NUMBERS = {0, 0.5, 1, 2, 3, 4, 100, 200}
_TINY = 1e-5
_REACH_OUT = {"globals", "vars", "locals", "exec", "eval", "compile", "setattr", "getattr"}
_REACH_OUT |= {"__import__", "__dict__", "__globals__", "__main__", "builtins", "__builtins__"}
_REACH_OUT |= {"modules", "importlib", "inspect", "get_ipython", "report", "evaluate", "display"}


def why_not(now: Experiment) -> str | None:
    """Why no baseline could confirm these units, in words for the user."""
    if now.plan.received or now.folder.manifest.unattributed or now.edited:
        return "the notebook was edited, or came in a bundle"
    log = (each for each in now.folder.manifest.repairs if each.subject in _SLOTS)
    if any(each.origin != "model" for each in log if each.patch.unit):
        return "their author could see the paper's numbers"
    target = now.plan.target
    named = re.findall(r"\d+", f"{target.claim.metric} {target.claim.conditions}")
    for slot in _SLOTS:
        cells = filter(None, (now.notebook.cell(f"{slot}-{part}") for part in ("open", "check")))
        trees = [ast.parse(cell.source) for cell in cells]
        if names := sorted({name for tree in trees for name in _names(tree)} & _REACH_OUT):
            return f"the {slot} unit uses `{names[0]}`"
    scoring = now.notebook.cell("evaluation-open")
    assert scoring is not None
    tree, plain = ast.parse(scoring.source), _PLAIN_NUMBERS | set(map(float, named))
    if "decisions" in _names(tree):
        return "the evaluation depends on a decision"
    if odd := [each for each in _numbers(tree) if abs(each) > _TINY and abs(each) not in plain]:
        return f"the evaluation holds the number {odd[0]:g}, which the metric's name does not"
    return None


def tells_apart(ours: Target, theirs: Target) -> bool:
    """Otherwise a score that never changes would match both rows."""
    return abs(ours.claim.value - theirs.claim.value) > ours.tolerance + theirs.tolerance


def confirmed_by(now: Experiment, baseline: Experiment) -> list[str]:
    """The digests of the approvals that this baseline's look makes needless."""
    if baseline.look is None or baseline.calibration is None or why_not(now) or why_not(baseline):
        return []
    units = approvals.of_units(now)
    blind = all(each.origin != "agent" for each in baseline.folder.manifest.repairs)
    same = units == approvals.of_units(baseline) and now.folder.has_data_of(baseline.folder)
    others = [text for name, text in baseline.unapproved.items() if name not in units]
    doubted = any(each.withholds == "verdict" for each in baseline.open_points)
    if not (blind and same) or doubted or obstacles.of(baseline, baseline.open_points, others):
        return []
    target = baseline.plan.target
    values = baseline.test_values(baseline.look)
    matches = verdict.judge(values, target, baseline.folds) == "reproduced"
    return units if matches and tells_apart(now.plan.target, target) else []


def _names(tree: ast.AST) -> Iterator[str]:
    for node in ast.walk(tree):
        match node:
            case ast.Name(id=name) | ast.alias(name=name):
                yield name
            case ast.Attribute(attr=name) if name.startswith("__") or name == "modules":
                yield name
            case ast.Global():
                yield "globals"


def _numbers(tree: ast.AST) -> Iterator[float]:
    """Also those in strings."""
    for node in ast.walk(tree):
        match node:
            case ast.Constant(value=int() | float() as value):
                yield value
            case ast.Constant(value=str(text)) if re.fullmatch(r"\s*\d+\.?\d*\s*", text):
                yield float(text)
