"""Whether the whole test set was scored, and nothing else."""

import ast
import re

from repro_nb.repos.results.program import Program, arguments, name_of
from repro_nb.repos.results.run import Run
from repro_nb.repos.results.series import Point
from repro_nb.repos.results.splits import holds_examples
from repro_nb.repos.results.vocabulary import TEST, TRAIN, label
from repro_nb.repos.sources import dotted

_SCORES = re.compile(r"(?i)\w*(score|eval|test|acc|error)\w*")


def left_out(run: Run) -> str | None:
    """The evidence that some test examples were not scored."""
    loaders = [each for each in run.record.probe.loaders if each.role == TEST]
    lost = [each.drop_last and each.examples % max(each.batch_size, 1) for each in loaders]
    if lost and lost[-1]:
        return (
            f"The test loader at {loaders[-1].at} drops its last batch:"
            f" {lost[-1]} of {loaders[-1].examples} examples are not scored."
        )
    program = run.program
    for node in program.nodes:
        if isinstance(node, ast.Assign) and (size := _cut(program, node)) and _ran(run, node):
            return f"The test set is cut to {size} examples at {program.at(node)}."
    return None


def trained_on(run: Run) -> str | None:
    """The evidence that the test examples passed through training steps, with their targets."""
    for each in run.record.probe.overlaps:
        return (
            f"Of the {each.examples} examples of the test loader at {each.at}, {each.shared} were"
            f" trained on with their targets, at {each.trained_at}."
        )
    return None


def _is_test_set(node: ast.AST) -> bool:
    return label(name_of(node)).splits == [TEST] and holds_examples(name_of(node))


def _cut(program: Program, node: ast.Assign) -> int | None:
    """The fixed size to which it cuts the test examples, if that is what it does."""
    target, value = node.targets[0], node.value
    if (
        isinstance(target, ast.Tuple)
        and isinstance(value, ast.Tuple)
        and target.elts
        and value.elts
    ):
        target, value = target.elts[0], value.elts[0]
    match value:
        case ast.Subscript(value=whole, slice=ast.Slice(lower=None, upper=ast.expr() as size)):
            pass
        case ast.Call(func=ast.Attribute(value=whole, attr="sample" | "head"), args=[size]):
            pass
        case ast.Call(args=[whole, size, *_]) if name_of(value) in ("sample", "choice", "Subset"):
            size = size.args[0] if isinstance(size, ast.Call) and len(size.args) == 1 else size
        case _:
            return None
    callers = program.calls.get(getattr(program.scope(node), "name", ""), [])
    results = [each for call in callers for each in getattr(program.parent[call], "targets", [])]
    scores_test = any(label(name_of(each)).splits == [TEST] for each in results)
    draws_users = scores_test and name_of(target) == "users" and isinstance(value, ast.Call)
    # A part under another name is as likely to be for a picture.
    if not (draws_users or (_is_test_set(whole) and name_of(target) == name_of(whole))):
        return None
    option = program.options.get(name_of(size)) if isinstance(size, ast.Attribute) else None
    count = size.value if isinstance(size, ast.Constant) else option
    return count if isinstance(count, int) and count >= 10 else None


def _ran(run: Run, node: ast.AST) -> bool:
    """Whether the options or the output show that each branch around it was taken."""
    for branch in run.program.above(node):
        if not isinstance(branch, ast.If) or run.program.holds(branch.test) is not None:
            continue
        match branch.test:
            case ast.Compare(
                left=left, ops=[ast.Gt()], comparators=[ast.Constant(value=int(most))]
            ):
                stem = re.sub(r"(?i)num|^n_|_|s$", "", name_of(left))
                printed = re.compile(rf"(?i){re.escape(stem)}[a-z_ ]{{0,8}}[:= ]+(\d{{1,12}})\b")
                counts = (printed.search(line.text) for line in run.record.lines[:200])
                if stem and node in branch.body and any(n and int(n[1]) > most for n in counts):
                    continue
        return False
    return True


def on_training_data(run: Run, point: Point) -> str | None:
    """The evidence that the number is a score of the training examples."""
    program = run.program
    found = []
    for printed in run.origin(point):
        passed = program.trace(printed)
        starts = [n for n, start in passed.items() if start and not isinstance(n, ast.Constant)]
        calls = [each for each in starts if isinstance(each, ast.Call)]
        if not calls or calls != starts or not all(_scores_training(program, c) for c in calls):
            return None
        found += calls
    if not found:
        return None
    return f"The number at {run.at(point)} is scored on training data at {program.at(found[0])}."


def _scores_training(program: Program, call: ast.Call) -> bool:
    if not _SCORES.fullmatch(name_of(call)) or set(label(name_of(call)).splits) - {TEST}:
        return False
    given = [each for each in arguments(call) if not isinstance(each, ast.Constant)]
    splits = [_examples(program, each) for each in given]
    unexplained = [each for each, split in zip(given, splits, strict=True) if not split]
    # The test examples may come in a container, or be the function's own to find.
    inside = [n for each in program.functions.get(name_of(call), []) for n in ast.walk(each)]
    parameters = {each.arg for each in inside if isinstance(each, ast.arg)}
    finds_test = any(_is_test_set(n) and name_of(n) not in parameters for n in inside)
    is_whole = all(re.search(r"model|net|clf|device|criterion|^w", dotted(n)) for n in unexplained)
    return set().union(*splits) == {TRAIN} and is_whole and not finds_test


def _examples(program: Program, node: ast.expr, depth: int = 0) -> set[str]:
    """The splits that an argument names, looking through a set that is only another renamed."""
    found: set[str] = set()
    for each in ast.walk(node):
        if not isinstance(each, ast.Name | ast.Attribute):
            continue
        values = program.values(each) if depth < 3 else []
        wraps = [
            value.args[0]
            if isinstance(value, ast.Call)
            and value.args
            and name_of(value) in ("DataLoader", "predict")
            and not any("sampler" in (keyword.arg or "") for keyword in value.keywords)
            else value
            for value in values
        ]
        is_alias = wraps and all(isinstance(value, ast.Name) for value in wraps)
        renamed = [_examples(program, value, depth + 1) for value in wraps if is_alias]
        own = label(name_of(each)).splits if holds_examples(name_of(each)) else []
        found |= set().union(*renamed) if renamed and all(renamed) else set(own)
    return found
