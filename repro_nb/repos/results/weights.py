"""Whether the weights that were scored came with the repository."""

import ast
import re
from pathlib import Path

from repro_nb.core.places import lexicon_file
from repro_nb.repos.results import faking, selection, training
from repro_nb.repos.results.program import Program, name_of
from repro_nb.repos.results.run import Run

_RESTORES = (*selection.RESTORES, "set_weights", "restore_checkpoint", "init_from_checkpoint")
_READS = ("load", "loads", "read_pickle", "from_pretrained", "Booster", "InferenceSession")
"""They give a model only if what they give is used as one."""
_USES = ("predict", "predict_proba", "decision_function", "score", "evaluate", "eval")


def not_trained(run: Run, tree: Path | None) -> str | None:
    """The evidence that it scored shipped weights."""
    read = faking.shipped(tree, run.record.probe)
    files, loads = [*filter(_are_weights, read)], _loads(run.program)
    if any(name_of(each) in _RESTORES for each in loads):
        files += [name for name in read if _is_a("weights_or_data", name)]
    models = {name for each in loads for name in _models(run.program, each)}
    if not files or not loads or training.is_likely(run, models):
        return None
    where = run.program.at(loads[0])
    return f"It reads the shipped {files[0]}, loads weights at {where}, and trains nothing."


def in_doubt(run: Run, tree: Path | None) -> str | None:
    """Why shipped weights cannot be ruled out."""
    if tree is None or training.was_seen(run):
        return None
    names = sorted(each.relative_to(tree).as_posix() for each in tree.rglob("*") if each.is_file())
    files = [*filter(_are_weights, names)]
    if _loads(run.program):
        files += [name for name in names if _is_a("weights_or_data", name)]
    return f"no training was seen and the repository ships {files[0]}" if files else None


def _is_a(kind: str, path: str) -> bool:
    return bool(re.fullmatch(lexicon_file("results")[kind], path, re.I))


def _are_weights(path: str) -> bool:
    return _is_a("weights", path) or (_is_a("weights_or_data", path) and _is_a("of_a_model", path))


def _loads(program: Program) -> list[ast.Call]:
    used = {
        name_of(call.func.value)
        for name in _USES
        for call in program.calls.get(name, [])
        if isinstance(call.func, ast.Attribute)
    }
    reads = (call for name in _READS for call in program.calls.get(name, []))
    return [
        *(call for name in _RESTORES for call in program.calls.get(name, [])),
        *(call for call in reads if used & _models(program, call)),
    ]


def _models(program: Program, load: ast.Call) -> set[str]:
    """What it is assigned to, or else what it is a method of."""
    targets = getattr(program.parent[load], "targets", [getattr(load.func, "value", load)])
    return {name_of(each) for each in targets} - {""}
