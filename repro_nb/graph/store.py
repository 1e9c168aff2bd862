"""The shipped graph and the user's, loaded into memory and queried with SPARQL."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any, TypeVar, cast

import pyoxigraph as ox
import rdflib

from repro_nb.core import places, variables
from repro_nb.graph.turtle import PREFIXES as PREFIXES
from repro_nb.graph.turtle import plain_term, read_turtle

Row = dict[str, Any]
Bound = rdflib.term.Identifier | list[rdflib.URIRef]
_Index = TypeVar("_Index")

_IMPORTED = ox.NamedNode(PREFIXES["rn"] + "importedFrom")
_SEE_IMPORTS = ("families", "kept_unit", "outline", "parameters", "runs", "techniques", "units")
"""The queries for code, which is verified before use, and for counting looks."""


def user_folder() -> Path:
    return variables.path("REPRO_NB_GRAPH") or places.home() / "graph"


class _Loaded:
    def __init__(self, documents: Iterable[tuple[str, str]]) -> None:
        self.notes: list[str] = []
        self.store = ox.Store()
        self.trusted = self.store
        """Without the imported files. The same store until there is one."""
        self.answers: dict[tuple[object, ...], list[Row]] = {}
        self.indexes: dict[object, object] = {}
        for name, turtle in documents:
            try:
                self.add(turtle)
            except (SyntaxError, OSError, ValueError) as error:
                self.notes.append(_skipped(name, error))

    @property
    def stores(self) -> list[ox.Store]:
        return [self.store] if self.trusted is self.store else [self.store, self.trusted]

    def add(self, turtle: str) -> None:
        imported = _is_import(turtle)
        if imported and self.trusted is self.store:
            self.trusted = ox.Store()
            self.trusted.extend(self.store)
        for store in [self.store] if imported else self.stores:
            store.load(turtle, ox.RdfFormat.TURTLE)


_shared = lru_cache(maxsize=3)(_Loaded)
"""Graphs of the same documents share a store and its answers, until one of them is changed."""


class Graph:
    def __init__(self, folders: Iterable[Path] | None = None) -> None:
        self.notes: list[str] = []
        documents = []
        for folder in (places.shipped("kg"), user_folder()) if folders is None else folders:
            for path in sorted(folder.rglob("*.ttl")):
                try:
                    documents.append((path.name, read_turtle(path)))
                except FileNotFoundError:  # another process removed it since the listing
                    continue
                except (SyntaxError, OSError, ValueError) as error:
                    self.notes.append(_skipped(path.name, error))
        self._documents, self._is_own = tuple(documents), False
        self._loaded = _shared(self._documents)
        self._answers: dict[tuple[object, ...], list[Row]] = {}
        self.notes += self._loaded.notes

    def __len__(self) -> int:
        return len(self.store)

    @property
    def store(self) -> ox.Store:
        """Only to be read."""
        return self._loaded.store

    @property
    def has_imports(self) -> bool:
        return self._loaded.trusted is not self.store

    def add(self, turtle: str) -> None:
        """Add all of a document to this copy in memory, or none of it."""
        self._to_change().add(turtle)

    def _to_change(self) -> _Loaded:
        if not self._is_own:
            self._loaded, self._is_own = _Loaded(self._documents), True
        self._answers.clear()
        self._loaded.answers.clear()
        self._loaded.indexes.clear()
        return self._loaded

    def select(self, name: str, **bound: Bound) -> list[Row]:
        """Run a query of `kg/queries`. Unbound variables are None; IRIs are `URIRef`s.

        Nothing that an imported file says is in the answer, but for its code.
        """
        store = self.store if name in _SEE_IMPORTS else self._loaded.trusted
        return self._select(store, name, bound)

    def index(self, build: "Callable[[Graph], _Index]") -> _Index:
        """Built once for all graphs of these documents, so it is only to be read."""
        if build not in self._loaded.indexes:
            self._loaded.indexes[build] = build(self)
        return cast(_Index, self._loaded.indexes[build])

    def select_all(self, name: str, **bound: Bound) -> list[Row]:
        """As `select`, with the imports. The answer cannot be believed."""
        return self._select(self.store, name, bound)

    def update(self, name: str, **bound: Bound) -> None:
        """Run an update of `kg/queries` on this copy in memory. No file changes."""
        for store in self._to_change().stores:
            store.update(_stored(f"{name}.ru", bound), prefixes=PREFIXES)

    def _select(self, store: ox.Store, name: str, bound: dict[str, Bound]) -> list[Row]:
        terms = {n: tuple(each) if isinstance(each, list) else (each,) for n, each in bound.items()}
        if not all(terms.values()):
            return []
        if (key := (name, store is self.store, *terms.items())) not in self._answers:
            if key not in (known := self._loaded.answers):
                known[key] = list(_rows(store, _stored(f"{name}.rq", bound)))
            self._answers[key] = [dict(row) for row in known[key]]
        return list(self._answers[key])


def _skipped(name: str, error: Exception) -> str:
    return f"The graph file {name} was skipped: {error}"


def _is_import(turtle: str) -> bool:
    triples = ox.parse(turtle, ox.RdfFormat.TURTLE) if "importedFrom" in turtle else ()
    return any(each.predicate == _IMPORTED for each in triples)


def _rows(store: ox.Store, sparql: str) -> Iterator[Row]:
    found = store.query(sparql, prefixes=PREFIXES)
    assert isinstance(found, ox.QuerySolutions)
    names = [variable.value for variable in found.variables]
    return (dict(zip(names, map(plain_term, row), strict=True)) for row in found)


@lru_cache
def _read(path: Path) -> str:
    return path.read_text(encoding="utf-8")


def _stored(name: str, bound: dict[str, Bound]) -> str:
    def fill(match: re.Match[str]) -> str:
        terms = bound.get(match[1])
        if terms is None:
            return match[0]
        listed = " ".join(each.n3() for each in (terms if isinstance(terms, list) else [terms]))
        return f"VALUES ?{match[1]} {{ {listed} }}"

    text = _read(places.shipped("kg") / "queries" / name)
    return re.sub(r"VALUES \?(\w+) \{ UNDEF \}", fill, text)
