"""Looking up datasets, techniques, metrics and parameters in the graph."""

from collections import defaultdict
from collections.abc import Callable, Hashable
from functools import cached_property, lru_cache, wraps
from operator import itemgetter
from typing import Any, Concatenate, ParamSpec, TypeVar, cast

from pydantic import ValidationError
from rdflib import URIRef

from repro_nb.core import places
from repro_nb.core.errors import ReproError
from repro_nb.core.execution import DataFile
from repro_nb.core.found import Found
from repro_nb.core.grouping import grouped
from repro_nb.core.paper import Claim, Paper
from repro_nb.core.plan import DIRECT, LOSS, Dataset, Parameter, Task, Unit
from repro_nb.graph import mined
from repro_nb.graph.checkpoints import Checkpoints
from repro_nb.graph.known import Known
from repro_nb.graph.library import Library
from repro_nb.graph.names import bare_metric, plain, split_label, without_note
from repro_nb.graph.namesakes import is_namesake
from repro_nb.graph.store import PREFIXES, Graph, Row

MINIBATCH = URIRef(PREFIXES["task"] + "minibatch")
"""It has the decisions of the shared training loop."""
GENERAL = URIRef(PREFIXES["task"] + "general")
"""It takes the claims that no other task does."""

_Key = ParamSpec("_Key")
_Found = TypeVar("_Found")

_PARAMETER_FIELDS = {
    "searchRound": "search_round",
    "fromClaim": "from_claim",
    "setsScale": "sets_scale",
}


class Catalogue:
    def __init__(self, graph: Graph, paper: Paper | None = None) -> None:
        """With a paper, it has only the units that this paper may mean by a name."""
        self.graph, self.paper = graph, paper
        self._memory: tuple[Paper | None, dict[Hashable, object]] = (None, {})
        self._code: dict[URIRef, str] = {}

    def memory(self, paper: Paper) -> dict[Hashable, object]:
        """What was worked out for this paper, until another one is asked about.

        Neither the graph nor the paper may change while the catalogue is in use.
        """
        if self._memory[0] is not paper:
            self._memory = (paper, {})
        return self._memory[1]

    @cached_property
    def library(self) -> Library:
        return Library(self.graph)

    @cached_property
    def checkpoints(self) -> Checkpoints:
        return Checkpoints(self.graph)

    @cached_property
    def known(self) -> Known:
        return Known(self.graph, self.paper or Paper(title=""))

    @cached_property
    def datasets(self) -> list[Row]:
        return self.graph.select("datasets")

    @cached_property
    def techniques(self) -> list[Row]:
        """Names recur in the literature, so a kept unit serves its paper and those citing it.

        A shipped one serves every paper but those that mean something else by its name.
        """
        rows = self.graph.select("techniques")
        if self.paper is None:
            return rows
        itself, cited = self.library.listing_of(self.paper).iri, self.library.cited_by(self.paper)
        own = {plain(claim.method) for claim in self.paper.claims if claim.own}
        claims = [claim for claim in self.paper.claims if claim.introduced or claim.spelled_out]
        in_doubt = {plain(split_label(claim.method)[0]) for claim in claims}

        def means_another(row: Row) -> bool:
            names = [each["label"] for each in rows if each["technique"] == row["technique"]]
            origin = self.library.papers.get(row["origin"])
            defined = self.graph.select("definition", technique=row["technique"])
            about = [origin.title if origin else "", *(each["definition"] for each in defined)]
            return is_namesake(row["label"], names, " ".join(about), claims)

        meant = (
            row
            for row in rows
            if row["origin"] == itself
            or (
                (not row["source"] or (row["origin"] in cited and plain(row["label"]) not in own))
                and not (plain(row["label"]) in in_doubt and means_another(row))
            )
        )
        return sorted(meant, key=lambda row: bool(row["source"]) + (row["origin"] != itself) / 2)

    @cached_property
    def metrics(self) -> list[Row]:
        return self.graph.select("metrics")

    @cached_property
    def _datasets(self) -> dict[str, list[Row]]:
        """By plain name: the row with that name, and then the dataset's row for each task."""
        tasks: dict[URIRef, dict[URIRef, Row]] = defaultdict(dict)
        for row in self.datasets:
            tasks[row["dataset"]].setdefault(row["task"], row)
        return {
            plain(row["label"]): [row, *tasks[row["dataset"]].values()]
            for row in reversed(self.datasets)
        }

    @cached_property
    def _techniques(self) -> dict[URIRef, dict[str, Row]]:
        return _by_task(self.techniques)

    @cached_property
    def _metrics(self) -> dict[URIRef, dict[str, Row]]:
        return _by_task(self.metrics)

    @cached_property
    def _tasks(self) -> dict[URIRef, list[Row]]:
        return {rows[0]["dataset"]: rows for rows in self._datasets.values()}

    def _rows(self, label: str) -> list[Row]:
        """None where the paper may mean another dataset of that name."""
        rows = self._datasets.get(_key(label), [])
        if rows and not self.known.names(
            rows[0]["dataset"]
        ):  # it has no field, as a user's has not
            return rows
        meant = self.known.meaning(label).dataset
        return self._tasks.get(meant, []) if meant else []

    def dataset(self, label: str) -> Row | None:
        rows = self._rows(label)
        return rows[0] if rows else None

    def dataset_for(self, claim: Claim) -> Row | None:
        """Of several tasks on the dataset, the metric picks one, then the method, then others."""
        row = max(
            self._rows(claim.dataset)[1:],
            key=lambda row: (
                bool(self.metric(claim.metric, row["task"])),
                bool(self.technique(claim.method, row["task"])),
                len(self._methods & self._techniques.get(row["task"], {}).keys()),
            ),
            default=None,
        )
        return row and row | {"task": self.checkpoints.task_for(claim.method, row["task"])}

    @cached_property
    def _methods(self) -> set[str]:
        return {_key(claim.method) for claim in self.paper.claims} if self.paper else set()

    def technique(self, label: str, task: URIRef) -> Row | None:
        known = self._techniques.get(task, {})
        return known.get(_key(label)) or self.checkpoints.technique(label, task, known)

    def metric(self, label: str, task: URIRef) -> Row | None:
        """A task with one metric lends it to a table that names none."""
        rows = self._metrics.get(task, {})
        if not label and len({row["name"] for row in rows.values()}) == 1:
            return next(iter(rows.values()))
        bare = bare_metric(label)
        return rows.get(plain(without_note(label))) or (rows.get(bare) if bare else None)

    def task(self, task: URIRef, technique: Row | None = None) -> Task:
        fields = {k: v for k, v in self.graph.select("task", task=task)[0].items() if v is not None}
        if technique and technique["fits_itself"]:
            fields["training"] = DIRECT
        return Task(**fields, general=task == GENERAL)

    def task_named(self, name: str) -> URIRef | None:
        return next(
            (row["task"] for row in self.graph.select("tasks") if row["name"] == name), None
        )

    def unit(self, unit: URIRef, name: str) -> Unit:
        if kept := mined.implementation(self.graph, unit):
            return mined.as_unit(str(name), kept)
        if unit not in self._code:
            self._code[unit] = self._read(unit)
        return Unit(name=name, code=self._code[unit])

    def _read(self, unit: URIRef) -> str:
        """A file is read from the shipped graph alone, whichever graph names it."""
        root = places.shipped("kg").resolve()
        files = [str(row["code"]) for row in self.graph.select("unit", unit=unit)]
        path = root.joinpath(*files[:1]).resolve()
        if not (path.is_relative_to(root) and path.is_file()):
            raise ReproError(
                f"The unit {unit} has no file in kg/. Add it there, or remove the unit."
            )
        return path.read_text(encoding="utf-8")

    def files(self, dataset: Row) -> list[DataFile]:
        files = grouped(self.graph.select("files", dataset=dataset["dataset"]), itemgetter("name"))
        return [
            DataFile.model_validate(
                rows[0]
                | {"size": rows[0]["size"] or 0, "also": [r["also"] for r in rows if r["also"]]}
            )
            for rows in files.values()
        ]

    def describe(self, dataset: Row) -> Dataset:
        reader = self.unit(dataset["reader"], dataset["name"])
        which, files = dataset["dataset"], self.files(dataset)
        described = Dataset.model_validate({**dataset, "files": files, "reader": reader})
        if files and self.known.about(which)["listed"]:
            confirmation = self.known.confirmation(which)
            described.found = Found(name=described.name, by="graph", confirmed_by=confirmation)
            described.found.differs = self.known.differs(which)
        return described

    def requirements(self, *owners: URIRef) -> list[str]:
        """What these tasks and units require; with none named, what any of them does."""
        bindings = [{"owner": owner} for owner in owners] or [{}]
        rows = (row for bound in bindings for row in self.graph.select("requirements", **bound))
        return sorted({row["requirement"] for row in rows})

    def needs(self, task: URIRef, technique: Row | None) -> dict[str, Parameter]:
        """The decisions of a task and of a technique's unit. A kept one redefines only the loss."""
        needed = self.parameters(task)
        if technique and technique["fits_itself"]:
            loop = self.parameters(MINIBATCH)
            needed = {n: p for n, p in needed.items() if n not in loop and not p.sets_scale}
        added = self.parameters(technique["unit"], of_unit=True) if technique else {}
        if technique and technique["source"]:
            # A mined model's own setting of that name has another definition.
            loss = (LOSS, needed[LOSS].definition) if LOSS in needed else None
            free = (p for n, p in added.items() if n not in needed or (n, p.definition) == loss)
            added = {each.name: each for each in free if mined.harmless(each)}
        return dict(sorted((needed | added).items()))

    def parameters(self, owner: URIRef, *, of_unit: bool = False) -> dict[str, Parameter]:
        found: dict[object, dict[str, Any]] = {}
        for row in self.graph.select("parameters", owner=owner):
            fields = found.setdefault(row["parameter"], {"options": [], "of_unit": of_unit})
            field = str(row["property"]).replace("#", ":").rpartition(":")[2]
            if field == "option":
                fields["options"].append(row["value"])
            else:
                fields[_PARAMETER_FIELDS.get(field, field)] = row["value"]
        try:
            return {fields["name"]: Parameter(**fields) for fields in found.values()}
        except ValidationError:
            raise ReproError(
                f"A parameter of {owner} is malformed. `repro kg verify` says how."
            ) from None


def remembered(
    work: Callable[Concatenate[Catalogue, Paper, _Key], _Found],
) -> Callable[Concatenate[Catalogue, Paper, _Key], _Found]:
    """Do the work once for a catalogue, a paper and the further arguments, which are hashable.

    Every caller gets the same result, so none may change it or put it into a plan uncopied.
    """

    @wraps(work)
    def recall(
        catalogue: Catalogue, paper: Paper, /, *args: _Key.args, **named: _Key.kwargs
    ) -> _Found:
        memory, key = catalogue.memory(paper), (work, args, *named.items())
        if key not in memory:
            memory[key] = work(catalogue, paper, *args, **named)
        return cast(_Found, memory[key])

    return recall


def _by_task(rows: list[Row]) -> dict[URIRef, dict[str, Row]]:
    """And then by plain name. Of two rows with one name, the first counts."""
    found: dict[URIRef, dict[str, Row]] = {}
    for row in rows:
        found.setdefault(row["task"], {}).setdefault(plain(row["label"]), row)
    return found


@lru_cache(maxsize=4096)
def _key(label: str) -> str:
    return plain(split_label(label)[0])
