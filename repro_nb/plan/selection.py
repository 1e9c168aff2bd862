"""Choosing the claim to reproduce."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from difflib import SequenceMatcher
from functools import cache

from rdflib import URIRef

from repro_nb.core.errors import ReproError
from repro_nb.core.execution import DataFile
from repro_nb.core.paper import Claim, Paper
from repro_nb.graph.catalogue import Catalogue
from repro_nb.graph.names import bare_metric, plain, split_label, without_note
from repro_nb.graph.store import Row
from repro_nb.papers.claims.lexicon import listed
from repro_nb.plan import tables
from repro_nb.plan.condition_labels import CUT_OFF, facets, under
from repro_nb.plan.conditions import qualifiers_of
from repro_nb.plan.method_labels import is_called, is_printed_as
from repro_nb.plan.target import in_unit_of

AtHand = Callable[[Sequence[DataFile]], bool]
_BY_PART, _BY_LABEL, _BY_NAME = 1, 2, 3
_OPEN_CUT_OFF = re.compile(r" ?@ ?[A-Za-z]$")
"""As in `NDCG@K`."""


@dataclass(frozen=True)
class Wanted:
    method: str | None = None
    dataset: str | None = None
    metric: str | None = None
    where: dict[str, str] = field(default_factory=dict)
    value: str | None = None
    """The reported number as printed, to correct a claim or give one by hand."""
    spread: float | None = None
    table: str | None = None
    """Every cell of this table is wanted."""


def label(claim: Claim, assumed: str = "score") -> str:
    """`assumed` is the metric of a table that names none."""
    return _named(claim, f" on {claim.dataset}" if claim.dataset else "", assumed)


def stored_key(claim: Claim) -> str:
    """What the graph's records of earlier runs are found by, so it must not change."""
    return _named(claim, f" on {claim.dataset}", "score")


def _named(claim: Claim, data: str, assumed: str) -> str:
    conditions = "".join(f", {key} {text}" for key, text in claim.conditions.items())
    return f"{claim.method}{data}{conditions}: {claim.metric or assumed}"


def matching(
    claims: Sequence[Claim],
    wanted: Wanted,
    catalogue: Catalogue,
    captions: Mapping[str, str] | None = None,
) -> list[Claim]:
    """The claims that fit. If none does, the error lists what the paper has instead."""
    wanted, closeness = _with_cut_off(wanted), _closeness(wanted.method, catalogue)
    found = [claim for claim in claims if closeness(claim)]
    if not found and wanted.method is not None:
        raise _no_claim(f"--method {wanted.method}", (claim.method for claim in claims))
    if wanted.dataset is not None:
        names = _aliases(wanted.dataset, catalogue.datasets, variants=False)
        labels = [claim.dataset for claim in found]
        found = [c for c in found if names & {plain(c.dataset), plain(split_label(c.dataset)[0])}]
        if not found:
            raise _no_claim(f"--dataset {wanted.dataset}", labels)
    if wanted.metric is not None:
        found = _of_metric(found, wanted.metric, catalogue)
    for key, text in wanted.where.items():
        options = [f"{k}={v}" for claim in found for k, v in facets(claim)]
        if not (found := under(found, key, text, captions or {})):
            raise _no_claim(f"--where {key}={text}", options)
    # An ablation that has the bare name must not hide `Base + New` in the main table.
    compared = [claim for claim in found if not claim.ablation] or found
    least = max(map(closeness, compared), default=0)
    return [claim for claim in found if closeness(claim) >= least]


def _with_cut_off(wanted: Wanted) -> Wanted:
    """`NDCG` where `cutoff=20` is `NDCG@20`."""
    key = next((each for each in wanted.where if plain(each) == CUT_OFF), "")
    name = _OPEN_CUT_OFF.sub("", wanted.metric or "")
    if not key or "@" in name or not listed("metrics", "ranked").covers(name):
        return wanted
    where = {each: text for each, text in wanted.where.items() if each != key}
    return replace(wanted, metric=f"{name}@{wanted.where[key]}", where=where)


def _of_metric(claims: list[Claim], name: str, catalogue: Catalogue) -> list[Claim]:
    """Those that fit the name most closely."""
    names = _aliases(name, catalogue.metrics, variants=False)
    bare = _aliases(bare_metric(name), catalogue.metrics, variants=False) - {""}
    fitting = claims
    if re.search(r"(?i)\btest", name):
        fitting = [c for c in claims if "test" in c.conditions.get("split", "test").lower()]
    uncut = _OPEN_CUT_OFF.sub("", name)
    cut = {c.metric for c in fitting if plain(c.metric).rpartition("@")[0] == plain(uncut)}
    ways: list[Callable[[str], bool]] = [
        lambda metric: bool(names & {plain(metric), plain(without_note(metric))}),
        lambda metric: bare_metric(metric) in bare,
        lambda metric: plain(metric) == plain(name.partition("@")[0]),
        lambda metric: metric in cut and len({*map(plain, cut)}) == 1,
        lambda metric: not metric and not cut,
    ]
    for fits in ways:
        if found := [claim for claim in fitting if fits(claim.metric)]:
            return found
    raise _no_claim(f"--metric {name}", (claim.metric for claim in claims))


def _closeness(name: str | None, catalogue: Catalogue) -> Callable[[Claim], int]:
    """How well a claim's method fits the name. 0 is not at all."""
    if name is None:
        return lambda claim: _BY_NAME
    names = _aliases(name, catalogue.techniques, variants=True)
    well_known = any(plain(row["label"]) == plain(name) for row in catalogue.techniques)

    def closeness(claim: Claim) -> int:
        if names & {plain(claim.method), plain(split_label(claim.method)[0])}:
            return _BY_NAME
        if is_printed_as(claim, name):
            return _BY_LABEL
        return _BY_PART * is_called(claim, name, well_known=well_known)

    return closeness


def cells_of(paper: Paper, wanted: Wanted, catalogue: Catalogue) -> list[Claim]:
    """The claims that fit, within the wanted table."""
    captions = {table.label: table.caption for table in paper.tables}
    if wanted.table is None:
        return matching(paper.claims, wanted, catalogue, captions)
    if plain(wanted.table) == tables.MAIN:
        return tables.main_among(paper, matching(paper.claims, wanted, catalogue, captions))
    return matching(tables.named(paper, wanted.table), wanted, catalogue, captions)


def select(
    paper: Paper,
    wanted: Wanted,
    catalogue: Catalogue,
    at_hand: AtHand,
    has_files: Callable[[str], object] = lambda dataset: False,
) -> tuple[Claim, list[str]]:
    """The claim, and what to tell the user. `has_files` is for datasets the graph lacks."""
    wanted = _with_cut_off(wanted)
    if wanted.value is not None:
        return _by_hand(paper, wanted, catalogue, at_hand)
    if not paper.claims:
        raise ReproError(
            "No reported number could be read from this paper's tables. Give one by hand with"
            " --method, --dataset, --metric and --value."
        )
    found = cells_of(paper, wanted, catalogue)
    if wanted.table:
        found = [each for each in found if each.own] or found
    present: dict[str, bool] = {}

    @cache
    def required(task: URIRef) -> set[str]:
        return {name for name, each in catalogue.parameters(task).items() if each.from_claim}

    def rank(claim: Claim) -> tuple[float, ...]:
        dataset = catalogue.dataset_for(claim)
        silent = -tables.in_abstract(paper, claim) if wanted.table else 0
        if not dataset or not catalogue.metric(claim.metric, dataset["task"]):
            absent = not (dataset or has_files(claim.dataset))
            meaning = catalogue.known.meaning(claim.dataset)
            unknown = absent * (0 if meaning.dataset else 1 if meaning.others else 2)
            return (
                claim.ablation,
                1,
                not claim.own,
                absent,
                unknown,
                absent * len(claim.doubts),
                silent,
            )
        if claim.dataset not in present:
            present[claim.dataset] = at_hand(catalogue.files(dataset))
        technique = catalogue.technique(claim.method, dataset["task"])
        doubts = len(claim.doubts)
        conditions = sum(key not in ("group", "source") for key, _ in qualifiers_of(claim))
        absent = not present[claim.dataset]
        # A claim without its horizon, say, is an average that no one notebook computes.
        vague = bool(required(dataset["task"]) - claim.conditions.keys())
        merits = (not claim.own, not technique, vague, absent, conditions, doubts, silent)
        return (claim.ablation, 0, *merits, dataset["cost"])

    claim = min(found, key=rank)
    if wanted.metric and not claim.metric:
        _require_one_table(claim, found, wanted.metric)
    notes = [f"The claim may be misread: {doubt}" for doubt in claim.doubts]
    if len(found) > 1 and not wanted.table:
        notes.append(
            f"{len(found)} claims fit. Chose {label(claim)} ({claim.table}), preferring the paper's"
            " main comparison, its own method and the cheapest dataset at hand."
            " `repro read` lists the others."
        )
    if wanted.metric and not claim.metric:
        claim = claim.model_copy(update={"metric": wanted.metric, "lower_is_better": False})
        notes.append(f"The table names no metric; you said that it is {wanted.metric}.")
    elif plain(claim.metric) == plain((wanted.metric or "").rpartition("@")[0]) != "":
        notes.append(f"The table says {claim.metric}; you said that it is {wanted.metric}.")
        claim = claim.model_copy(update={"metric": wanted.metric})
    return claim, notes


def _require_one_table(claim: Claim, found: list[Claim], metric: str) -> None:
    """Where the same cell stands in several tables, each may be of another metric."""
    same = [each for each in found if label(each) == label(claim) and not each.ablation]
    if len({(each.table, each.page) for each in same}) > 1:
        places = ", ".join(f"{each.printed} in {each.table}" for each in same)
        raise ReproError(
            f"No table was read to hold {metric}, and several name no metric: {places}."
            " Say which with --where table=N, or give the number with --value."
        )


def _by_hand(
    paper: Paper, wanted: Wanted, catalogue: Catalogue, at_hand: AtHand
) -> tuple[Claim, list[str]]:
    printed = str(wanted.value).strip()
    try:
        number = {
            "value": float(printed),
            "printed": printed,
            "spread": wanted.spread,
            "doubts": [],
            "lower_is_better": False,
        }
    except ValueError:
        number = {}
    if not number or not printed[-1].isdigit():
        raise ReproError(f"--value takes the number as printed, such as 81.5, not {printed!r}.")
    if not (wanted.method and wanted.dataset and wanted.metric):
        raise ReproError("--value also needs --method, --dataset and --metric. Give all four.")
    named = Wanted(wanted.method, wanted.dataset, wanted.metric, wanted.where)
    try:
        fitting = matching(paper.claims, named, catalogue)
        # `New` may fit it on several backbones, and the number then tells which is meant.
        meant = {claim.method for claim in fitting if claim.value == float(printed)}
        fitting = [claim for claim in fitting if claim.method in meant] or fitting
        read, _ = select(paper.model_copy(update={"claims": fitting}), named, catalogue, at_hand)
    except ReproError:
        labels = {"method": wanted.method, "dataset": wanted.dataset, "metric": wanted.metric}
        conditions = {key: text for key, text in wanted.where.items() if key != "table"}
        table = f"Table {wanted.where['table']}" if "table" in wanted.where else ""
        fields = {**labels, **number, "conditions": conditions, "table": table, "own": True}
        claim = Claim.model_validate(fields)
        return claim, ["You gave this claim by hand; it was not read from the paper."]
    note = f"You confirmed or corrected the claim: {read.printed} was read from {read.table}."
    number |= in_unit_of(float(printed), read)
    if wanted.spread is not None:
        number["spread"] = wanted.spread
    return read.model_copy(update=number), [note]


def as_read(paper: Paper, claim: Claim) -> Claim | None:
    """What the paper's table has for a claim whose number may have been given by hand."""
    place = {"method", "dataset", "conditions", "table", "page"}
    names = (claim.metric, claim.metric.partition("@")[0], "")
    alike = (each for each in paper.claims if each.metric in names)
    there = claim.model_dump(include=place)
    return next((each for each in alike if each.model_dump(include=place) == there), None)


def _aliases(name: str, rows: list[Row], *, variants: bool) -> set[str]:
    """With `variants`, two further names of one thing may differ, as `Net-small` and `Net-big`."""
    known = {row["name"] for row in rows if plain(row["label"]) == plain(name)}
    if variants and plain(name) not in map(plain, known):
        return {plain(name), *map(plain, known)}
    return {plain(name)} | {plain(row["label"]) for row in rows if row["name"] in known}


def _no_claim(option: str, others: Iterable[str]) -> ReproError:
    names = list(dict.fromkeys(filter(None, others)))
    if len(names) > 15:  # the likeliest must not be cut off
        asked = plain(option.partition(" ")[2])
        names.sort(key=lambda name: -SequenceMatcher(None, asked, plain(name)).ratio())
    shown = ", ".join(names[:15]) + (", …" if len(names) > 15 else "")
    return ReproError(
        f"No claim of this paper fits {option}. It has: {shown or 'none'}."
        " `repro read` lists its claims, and --value gives one by hand."
    )
