"""Which task takes files that the graph does not declare, and by which of their columns.

A task's reader is the notebook's own code. It is tried here, so that its questions come at once.
"""

import re
import sys
import tempfile
import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

from rdflib import URIRef

from repro_nb.core import places
from repro_nb.core.errors import ReproError
from repro_nb.core.execution import DataFile
from repro_nb.core.paper import Claim, Paper, Value
from repro_nb.core.plan import Columns, Parameter, Plan
from repro_nb.data import loaders
from repro_nb.data.downloads import at_hand, contents
from repro_nb.execution import packages
from repro_nb.graph.catalogue import GENERAL, Catalogue
from repro_nb.graph.names import plain
from repro_nb.graph.store import PREFIXES, Row
from repro_nb.notebook import cells
from repro_nb.papers.setup.scope import Sentence
from repro_nb.plan import column_roles, label_names
from repro_nb.plan.claim_sentences import own_sentences
from repro_nb.plan.subject import subject_of

TASK = "task"
"""The decision by which a user names the task, where the files fit several."""
UNREAD = "The files were not read with a template."
READ_FOR = "The files are read for"
MOST_BYTES = 50_000_000
"""Larger files are first read in the kernel."""

_INCLUDE = re.compile(r'^# %% include="(units/\w+)"\n', re.M)
_LIKE = {
    "torchvision_loader": "image_files",
    "pyg_loader": "graph_tables",
    "ogb_loader": "graph_tables",
}
"""For each library's loader, the reader whose tasks it serves."""
_PLAINLY_LABELS = ("label", "labels", "target", "class")
"""Such a column may be derived from the one that the text names, so it comes first."""
_HARNESS = "harness_task"
_COMPRESSION = {".gz": 5, ".parquet": 5}


@dataclass
class Reading:
    task: URIRef = GENERAL
    reader: URIRef | None = None
    values: dict[str, Value] = field(default_factory=dict)
    """The defaults that these files give to decisions."""
    notes: list[str] = field(default_factory=list)
    columns: Columns | None = None
    names_the_label: Sentence | None = None
    """The paper's sentence that does."""
    problem: str = ""
    """What the reader asks, or why it cannot go on."""
    other_files: bool = False
    """They are not of its kind at all."""
    sure: bool = False
    """The reader has read them, by names that say what they hold."""


def with_includes(code: str) -> str:
    """A reader's cells, with those that it shares with others."""

    def included(match: re.Match[str]) -> str:
        return with_includes((places.shipped("kg") / f"{match[1]}.py").read_text(encoding="utf-8"))

    return _INCLUDE.sub(included, code)


def parameters(catalogue: Catalogue, task: URIRef, reader: URIRef) -> dict[str, Parameter]:
    """A reader may widen the split of the task that it is for, and of no other."""
    found, rows = catalogue.parameters(reader), catalogue.graph.select("readers")
    tasks = {row["task"] for row in rows if row["reader"] == reader}
    if tasks and task not in tasks:
        return {name: each for name, each in found.items() if name in decision_names(catalogue)}
    return found


def decision_names(catalogue: Catalogue) -> set[str]:
    readers = {row["reader"] for row in catalogue.graph.select("readers")}
    found = (p for each in readers for p in catalogue.parameters(each).values())
    return {p.name for p in found if p.default == "auto" or p.name == "image_size"}


def declared(catalogue: Catalogue, dataset: Row) -> Reading:
    """Of a dataset that the graph has."""
    rows = catalogue.graph.select("reads", dataset=dataset["dataset"])
    return Reading(dataset["task"], dataset["reader"], {row["name"]: row["value"] for row in rows})


def shared_by(
    catalogue: Catalogue, headline: Plan, claim: Claim
) -> tuple[list[DataFile] | None, dict[str, Value]]:
    """The headline's own files and their columns, if the claim is on the same dataset."""
    files, known = headline.dataset.files, catalogue.dataset(claim.dataset)
    if not files or claim.dataset != headline.target.claim.dataset:
        return None, {}
    if (
        known
        and {f.sha256 for f in files} == {f.sha256 for f in catalogue.files(known)}
        and headline.dataset.creator
    ):
        return None, {}
    names = decision_names(catalogue) | ({TASK} if not headline.task.general else set())
    return files, {n: p.default for n, p in headline.parameters.items() if n in names}


def name_of(task: URIRef) -> str:
    return str(task).rpartition(":")[2]


def task_parameter(task: object) -> Parameter:
    name = str(task).lower()
    return Parameter(
        name=TASK,
        kind="protocol",
        default=name,
        definition="what the files are read for",
        pattern=name,
        allowed=f"{name}, or load the paper into a new folder with --dir",
    )


def reading_of(
    catalogue: Catalogue,
    paper: Paper,
    claim: Claim,
    files: Sequence[DataFile],
    given: Mapping[str, object] | None,
    columns: Mapping[str, Value],
) -> Reading:
    """`given` is what the user set. Without it no one can be asked, and a doubt means no template.

    `columns` are the decisions that came with the files.
    """
    rows, named = catalogue.graph.select("readers"), {**columns, **(given or {})}.get(TASK)
    task_for = catalogue.checkpoints.task_for
    rows = [
        row | {"plain": row["task"], "task": task_for(claim.method, row["task"])} for row in rows
    ]
    rows = [row for row in rows if catalogue.metric(claim.metric, row["task"])]
    if plain(named) == name_of(GENERAL) or not at_hand(files):
        return Reading()
    if named is None:  # a benchmark's files are the harness's, whatever columns they have
        benchmark = _HARNESS in (given or {}) or catalogue.checkpoints.harness_task(claim.dataset)
        rows = [
            r for r in rows if bool(benchmark) == (_HARNESS in catalogue.parameters(r["plain"]))
        ]
    else:
        offered = ", ".join([*(name_of(row["plain"]) for row in rows), name_of(GENERAL)])
        if not (
            rows := [
                row
                for row in rows
                if str(named).lower() in map(name_of, (row["task"], row["plain"]))
            ]
        ):
            if given and TASK in given:
                raise ReproError(f"For {claim.metric}, task cannot be {named!r}. Give {offered}.")
            return Reading()
    told = decision_names(catalogue) & {*(given or {})}
    values = (
        _of_the_source(files)
        | dict(columns)
        | {n: v for n, v in (given or {}).items() if n in told}
    )
    rows = [row for row in rows if told <= catalogue.parameters(row["reader"]).keys()] or rows

    def has_unit(row: Row) -> bool:
        subject = subject_of(catalogue, paper, claim, own_files=True, task=row["task"])
        return subject.technique is not None

    said = partial(label_names.predicted, own_sentences(catalogue, paper, claim), claim.table)
    ready = [_try(catalogue, row, files, values, said) for row in rows if has_unit(row)]
    chosen = _best(ready, catalogue, paper, claim)
    others: list[Reading] = []
    if not chosen:
        others = [_try(catalogue, row, files, values, said) for row in rows if not has_unit(row)]
        meant = others if told or named else [each for each in others if each.sure]
        chosen = _best(meant, catalogue, paper, claim)
    if len(chosen) == 1 and not chosen[0].problem:
        return chosen[0]
    if not (ready or others):
        return Reading()
    first, fitting = (chosen or ready or others)[0], [e for e in others if not e.problem]
    problem = first.problem
    if len(chosen) > 1 or (fitting and not chosen):
        tasks = " or ".join(name_of(each.task) for each in chosen or fitting)
        problem = f"The files may be for {tasks}. Say so with --set task=NAME."
    if given is not None and (named or told or (ready and (chosen or _are_tables(files)))):
        unread = first.other_files or "cannot be read" in problem
        raise ReproError(problem + " To write the reading yourself, --set task=general." * unread)
    if first.other_files and len(ready + others) > 1 and not fitting:
        # What one of several readers looked for says nothing about these files.
        problem = f"None of those for {claim.metric or 'this claim'} recognises them."
    return Reading(notes=[f"{UNREAD} {problem}"])


def ask_as_planned(
    catalogue: Catalogue, reading: Reading, plan: Plan, given: Mapping[str, object]
) -> None:
    """A reader may have a further question once the decisions that its code consults are known."""
    code = plan.dataset.reader.code
    chosen = {name: each.value for name, each in plan.decisions.items()} | dict(given)
    consulted = [name for name in plan.parameters if f'decisions["{name}"]' in code]
    if reading.reader and any(chosen[name] != plan.parameters[name].default for name in consulted):
        row = {"task": reading.task, "reader": reading.reader, "name": plan.task.name}
        again = _try(catalogue, row, plan.dataset.files, chosen)
        if again.problem:
            raise ReproError(again.problem)
        plan.dataset.columns = again.columns
        plan.notes = [*again.notes, *(each for each in plan.notes if each not in reading.notes)]


def columns_under(catalogue: Catalogue, plan: Plan, values: Mapping[str, Value]) -> Columns | None:
    """The files, read again with these decisions. Only a shipped reader's code is run."""
    for row in catalogue.graph.select("readers") if at_hand(plan.dataset.files) else ():
        if with_includes(catalogue.unit(row["reader"], "").code) == plan.dataset.reader.code:
            told = {name: values[name] for name in decision_names(catalogue) & values.keys()}
            return _try(catalogue, row, plan.dataset.files, told).columns
    return None


def _are_tables(files: Sequence[DataFile]) -> bool:
    return all(re.search(r"(?i)\.(csv|tsv|parquet|jsonl|xlsx?|ods)$", each.name) for each in files)


def _best(found: list[Reading], catalogue: Catalogue, paper: Paper, claim: Claim) -> list[Reading]:
    """Of equals, those with units for most of the methods beside the claim's."""
    methods = {each.method for each in paper.claims if each.dataset == claim.dataset}

    def merit(reading: Reading) -> tuple[bool, int]:
        return not reading.problem, sum(bool(catalogue.technique(m, reading.task)) for m in methods)

    fitting = [each for each in found if not each.other_files]
    return [each for each in fitting if merit(each) == max(map(merit, fitting))]


def _of_the_source(files: Sequence[DataFile]) -> dict[str, object]:
    said = {"label_column": files[0].target, "ignored_columns": ",".join(files[0].ignored)}
    return {name: value for name, value in said.items() if value}


def _try(
    catalogue: Catalogue,
    row: Row,
    files: Sequence[DataFile],
    values: Mapping[str, object],
    said: Callable[[list[str]], tuple[str, Sentence] | None] = lambda _: None,
) -> Reading:
    """`said` gives the header that the paper names as the label, with its sentence."""
    if loader := loaders.reader_of(files):  # it unpickles, so it runs in the kernel alone
        fits = name_of(row["reader"]) == _LIKE[loader]
        problem = "" if fits else f"{files[0].source} is not for {row['name']}."
        reader = URIRef(PREFIXES["unit"] + loader)
        return Reading(row["task"], reader, problem=problem, other_files=not fits, sure=fits)
    own = catalogue.parameters(row["task"]) | parameters(catalogue, row["task"], row["reader"])
    fixed = {name: own[name].accept(value) for name, value in values.items() if name in own}
    defaults = {name: each.default for name, each in own.items()}
    reading = Reading(row["task"], row["reader"], fixed)
    paths = contents(files)
    code = with_includes(catalogue.unit(row["reader"], "").code)
    if "inferred" not in code:  # it has nothing to ask
        return reading
    decisions = tuple((defaults | fixed).items())
    weighed = (p for p in paths.values() if p.suffix.lower() not in (".png", ".jpg", ".jpeg"))
    if sum(p.stat().st_size * _COMPRESSION.get(p.suffix, 1) for p in weighed) > MOST_BYTES:
        reading.problem = _kind_of_start(code, tuple(paths.items()), decisions)
        reading.other_files = bool(reading.problem)
        reading.notes.append("The files are large, so their columns are first read by the run.")
        return reading
    outcome, headers = _run(code, tuple(paths.items()), decisions)
    is_open = (defaults | fixed).get("label_column") == "auto"
    label, sentence = said(headers) or ("", None)
    if is_open and label:
        usual = "" if isinstance(outcome, ValueError) else outcome[0].get("label_column", "")
        if plain(usual) not in _PLAINLY_LABELS:
            return _try(catalogue, row, files, {**values, "label_column": label}, said)
    if isinstance(outcome, ValueError):
        reading.problem, reading.other_files = str(outcome), type(outcome).__name__ == "OtherFiles"
        return reading
    inferred, has_test, classes = outcome
    reading.values |= {n: v for n, v in inferred.items() if n in own and n.endswith("_column")}
    reading.values |= {"split": "public"} if has_test and "split" not in fixed else {}
    if label and reading.values.get("label_column") == label:
        reading.names_the_label = sentence
    reading.sure = "header" not in inferred
    asked = [n for n, p in catalogue.parameters(row["reader"]).items() if p.default == "auto"]
    under = {name: (defaults | reading.values)[name] for name in asked if name in defaults}
    roles = column_roles.named(under, inferred)
    reading.columns = Columns(roles=roles, under=under, classes=classes)
    reading.notes.append(f"{READ_FOR} {row['name']}.")
    return reading


@lru_cache(maxsize=16)
def _kind_of_start(
    code: str, paths: tuple[tuple[str, Path], ...], decisions: tuple[tuple[str, Value], ...]
) -> str:
    """Why large files are not a reader's, by their first lines. Those can settle nothing else."""
    if len(paths) > 100 or any(path.suffix in _COMPRESSION for _, path in paths):
        return ""
    with tempfile.TemporaryDirectory() as folder:
        starts = tuple((name, Path(folder, str(at))) for at, (name, _) in enumerate(paths))
        for (_, path), (_, start) in zip(paths, starts, strict=True):
            with path.open("rb") as file:
                start.write_bytes(file.read(500_000).rpartition(b"\n")[0])
        outcome, _ = _run(code, starts, decisions)
    return str(outcome) if type(outcome).__name__ == "OtherFiles" else ""


@lru_cache(maxsize=16)
def _run(
    code: str, paths: tuple[tuple[str, Path], ...], decisions: tuple[tuple[str, Value], ...]
) -> tuple[tuple[dict[str, str], bool, list[str]] | ValueError, list[str]]:
    """What a shipped reader infers, whether there is a test set, and the classes; then headers.

    No image is decoded here.
    """
    names: dict[str, Any] = {"decisions": dict(decisions), "data_paths": lambda: dict(paths)}
    if any(name.lower().endswith(".parquet") for name, _ in paths):
        sys.path += set(packages.for_this_program("pyarrow>=15")) - set(sys.path)
    try:
        with warnings.catch_warnings(action="ignore"):
            for cell in cells.parse(code):
                if cell.cell_type == "code" and not {"check", "decodes"} & {*cells.tags(cell)}:
                    exec(cell.source, names)
    except ValueError as error:
        return error.with_traceback(None), names.get("headers", [])
    raw = names.get("raw")
    several = bool(getattr(raw, "public_splits", None))
    has_test = several or getattr(raw, "public_test", None) is not None
    classes = [str(each) for each in getattr(raw, "class_names", None) or ()]
    return (names["inferred"], has_test, classes), names.get("headers", [])
