"""Decide what each axis of a table lists: methods, datasets, metrics or something else."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from itertools import permutations

from repro_nb.core.paper import GUESSED_DATASETS
from repro_nb.papers.claims import words
from repro_nb.papers.claims.asides import is_aside
from repro_nb.papers.claims.context import Context, Found
from repro_nb.papers.claims.kinds import first_sentence
from repro_nb.papers.claims.labels import (
    Label,
    is_metric,
    is_numeric,
    is_year,
    read_label,
    split_metric,
)
from repro_nb.papers.claims.layout import Axis, Sheet
from repro_nb.papers.claims.lexicon import listed
from repro_nb.papers.claims.metrics import metrics_in
from repro_nb.papers.claims.ownership import Ownership
from repro_nb.papers.document import Table
from repro_nb.papers.text import plain

_CORRELATIONS = {"r": "Pearson’s r", "ρ": "Spearman’s ρ"}
_FORMULA = re.compile(r"(?!.*[a-z]{3}).*[Α-ω∑].*")


@dataclass
class Roles:
    method: Axis | None = None
    dataset: Axis | None = None
    metric: Axis | None = None
    addition: Axis | None = None
    """What is added to each method, where those are backbones and this names the paper's own."""
    doubts: tuple[str, ...] = ()


def part_metrics(sheet: Sheet) -> Sheet:
    """Make two axes of one whose labels each join a metric to something else: `Cora Acc.`"""
    for axis in list(sheet.axes):
        _name_correlations(axis, sheet)
        parts = {raw: split_metric(read_label(raw).text) for raw in axis.labels}
        joined = [raw for raw, (metric, rest) in parts.items() if metric and rest]
        if len(joined) < max(1, len(_labels(axis)) * (0.6 if axis.place == "stub" else 0.5)):
            continue
        if all(raw.endswith(")") for raw in joined):  # so the other brackets hold metrics too
            unknown = {raw: read_label(raw).parts for raw in parts if raw not in joined}
            parts |= {raw: (note, name) for raw, (name, note) in unknown.items() if note}
        metrics = Axis(axis.place, labels=list(dict.fromkeys(m for m, _ in parts.values() if m)))
        for entry in (entry for entry in sheet.entries if axis in entry.labels):
            metric, rest = parts[entry.labels[axis]]
            if metric:
                entry.parted.append(entry.labels[axis])
                entry.labels[metrics] = metric
                del entry.labels[axis]
                entry.labels |= {axis: rest} if rest else {}
        axis.labels = list(dict.fromkeys(e.labels[axis] for e in sheet.entries if axis in e.labels))
        axis.prefixes_metric = all(listed("metrics", "weak").search(x) for x in metrics.labels)
        sheet.axes.append(metrics)
    return sheet


def _name_correlations(axis: Axis, sheet: Sheet) -> None:
    """Side by side, `r` and `ρ` are the two usual coefficients."""
    if _CORRELATIONS.keys() <= set(axis.labels):
        axis.labels = [_CORRELATIONS.get(label, label) for label in axis.labels]
        for entry in (entry for entry in sheet.entries if axis in entry.labels):
            entry.labels[axis] = _CORRELATIONS.get(entry.labels[axis], entry.labels[axis])


def titled_datasets(sheet: Sheet) -> set[str]:
    """The names under or beside the word `Dataset`, which other tables may use without it."""
    methods, known = listed("methods", "names"), listed("datasets", "names")
    named = [axis for axis in sheet.axes if any(map(known.search, axis.labels))]
    return {
        label.text
        for axis in named or sheet.axes
        if _titled(axis, re.compile(r"^data ?sets?$", re.I), sheet) >= 0.8
        and not any(methods.search(label.text) or label.own for label in _labels(axis))
        for label in _labels(axis)
        if not (_is_amount(label) or is_metric(label.text) or words.statistic_name(label.text))
    }


def assign_roles(
    sheet: Sheet, table: Table, context: Context, owners: Ownership, dataset: Found, metric: Found
) -> Roles:
    """`dataset` and `metric` are what the surrounding text offers if no axis lists them."""
    roles = Roles()
    several = _announces_datasets(table, dataset)
    free = [axis for axis in sheet.axes if _labels(axis) and not _lists_costs(axis, owners)]

    def take(score: Callable[[Axis], float], least: float) -> Axis | None:
        best = max(free, key=score, default=None)
        if best is None or score(best) < least:
            return None
        free.remove(best)
        return best

    def as_method(axis: Axis) -> float:
        return _method_score(axis, sheet, context, owners)

    def as_dataset(axis: Axis) -> float:
        named = _share(axis, lambda label: context.dataset_evidence(label.parts[0]))
        titled = _titled(axis, words.DATASET_TITLE, sheet) * (1 - _share(axis, _is_amount))
        if words.TRAINING_DATA.search(axis.title):
            only_source = len(axis.labels) > 2 and not dataset.text
            return 0.45 * (named + titled > 0) + 0.3 * named * only_source
        if dataset.text and not dataset.doubt and not several and named < 0.4:
            subtasks = not named and (axis.title or axis.corner).lower() in ("task", "tasks")
            if not titled or (subtasks and _share(axis, lambda label: " " in label.text) == 1):
                return 0
        elsewhere = not (dataset.doubt or several or any(dataset.text in x for x in axis.labels))
        if axis.place == "group" and elsewhere and _parts_methods(axis, sheet):
            return 0
        if any(map(owners.is_certain, _labels(axis))) and named < 0.5:
            return 0
        titled -= any(label.own or owners.names(label.text) for label in _labels(axis))
        return 2 * named + titled - 1.5 * _share(axis, lambda label: _is_method(label, owners))

    def as_metric(axis: Axis) -> float:
        named = _share(axis, lambda label: label.arrow or bool(split_metric(label.text)[0]))
        titled = _titled(axis, words.METRIC_TITLE, sheet) * (1 - _share(axis, _is_amount))
        rival = max(0, as_dataset(axis)) + _share(axis, lambda label: _is_method(label, owners))
        return 2 * named + 0.9 * titled - rival - _titled(axis, words.METHOD_TITLE, sheet) / 2

    def shares_caption(axis: Axis) -> float:
        """The caption's dataset is one label among others, so it does not hold for those."""
        names = [plain(x.parts[0]) for x in _labels(axis) if axis.place == "header"]
        others = _share(axis, lambda x: is_metric(x.text) or _is_method(x, owners))
        return (
            len(set(names)) > 1 and plain(dataset.text or "?") in filter(None, names) and not others
        )

    roles.metric = take(as_metric, 0.8)
    roles.dataset = take(as_dataset, 0.5) or take(shares_caption, 1)
    if plugged := _plug_in(free, sheet, owners):
        roles.method, roles.addition = plugged
        free[:] = [axis for axis in free if axis not in plugged]
    else:
        roles.method = take(as_method, 0.1)
    if _lists_backbones(roles, owners) and not metric.remote:
        across = take(lambda a: as_method(a) * (a.place == "header" and len(a.labels) > 2), 0.2)
        roles.method = across or roles.method
    if roles.metric is None and metric.remote:
        lowest = [axis for axis in sheet.axes if axis.place == "header"][-1:]
        placed = roles.dataset is not None or not (dataset.doubt or several)
        placed = placed or any(_are_measures(axis, context) for axis in lowest)
        roles.metric = take(lambda a: _as_unknown_metrics(a, placed) * (a in lowest), 0.6)
        if roles.metric:
            roles.doubts += ("The labels are taken for metrics, though the table does not say so.",)
    if roles.dataset is None and (dataset.doubt or several):
        lenient = several or dataset.remote
        roles.dataset = take(lambda axis: _as_unknown_datasets(axis, context, lenient), 0.6)
        if roles.dataset:
            roles.doubts += (GUESSED_DATASETS,)
    if roles.dataset is None:
        after_on = first_sentence(table.caption).partition(" on ")[2].partition(" with ")[0]
        pieces = set(re.split(r"[ ,/()-]+", after_on.rstrip(".")))

        def in_caption(label: Label) -> bool:
            return label.text in pieces and not is_numeric(label.text)

        roles.dataset = take(lambda axis: _share(axis, in_caption) * (len(axis.labels) > 1), 0.6)
    known = listed("methods", "names")
    if roles.method and not any(
        x.own or (owners.owns(x) and not known.covers(x.text)) for x in _labels(roles.method)
    ):
        roles.addition = roles.addition or take(lambda a: _as_addition(a, context, owners), 1)
    return roles


def _plug_in(axes: list[Axis], sheet: Sheet, owners: Ownership) -> tuple[Axis, Axis] | None:
    """The backbones, and the axis that gives each as it is and with the paper's method."""
    for hosts, added in permutations(axes, 2):
        labels = _labels(added)
        own = [x for x in labels if owners.owns(x)]
        bare = [x for x in labels if x not in own]
        if len(own) != 1 or any(map(owners.owns, _labels(hosts))):
            continue
        # Without a sign or a new method, `Original` and `Ours` are two runs of one method.
        adds = words.ADDITION.match(own[0].text) or (own[0].own and owners.coined and bare)
        names = {x.text for x in _labels(hosts)}
        as_it_is = all(
            words.UNCHANGED.fullmatch(x.text.rstrip(".")) or x.text in names for x in bare
        )
        titled = _titled(hosts, words.METHOD_TITLE, sheet) > 0
        models = _share(hosts, lambda x: _is_method(x, owners) or bool(x.citation))
        if adds and as_it_is and (models >= 0.5 or (titled and not _share(hosts, _is_amount))):
            return hosts, added
    return None


def _are_measures(axis: Axis, context: Context) -> bool:
    """Whether the paper spells most labels out as metrics: `false alarm rate (FAR)`."""
    names = (" ".join(context.spelled_out(label.text)) for label in _labels(axis))
    return 2 * sum(bool(metrics_in(x) or words.MEASURE.search(x)) for x in names) > len(axis.labels)


def _parts_methods(groups: Axis, sheet: Sheet) -> bool:
    """Whether no row recurs in another group, as it would if the groups were datasets."""
    rows = {e.row: [x for a, x in e.labels.items() if a.place == "stub"] for e in sheet.entries}
    return len(groups.labels) > 1 and len({tuple(row) for row in rows.values()}) == len(rows)


def _lists_costs(axis: Axis, owners: Ownership) -> bool:
    """A cost in the corner of a table, over names of methods, is the title of the header row."""
    return is_aside(axis.title) and _share(axis, lambda label: _is_method(label, owners)) < 0.5


def _as_addition(axis: Axis, context: Context, owners: Ownership) -> float:
    labels = _labels(axis)
    if len(axis.labels) < 2 or any(context.dataset_evidence(label.text) for label in labels):
        return 0
    return any(owners.names(label.text) and len(label.text.split()) < 4 for label in labels)


def _lists_backbones(roles: Roles, owners: Ownership) -> bool:
    """Whether each row is a dataset and a model, which leaves the columns to compare methods."""
    models, datasets = roles.method, roles.dataset
    if roles.metric or not models or not datasets or "header" in (models.place, datasets.place):
        return False
    titled = re.fullmatch(r"models?|architectures?|networks?", models.title, re.I)
    return bool(titled) and not any(map(owners.owns, _labels(models)))


def _announces_datasets(table: Table, dataset: Found) -> bool:
    """Whether the caption speaks of several datasets, or of the parts of a suite."""
    plural = r"\b(?:data ?sets|benchmarks|corpora|tasks|games|environments|problems|domains)\b"
    suite = "" if dataset.doubt or dataset.text not in table.caption else re.escape(dataset.text)
    counted = r"\bon (?:the |all )?(?:[2-9]|\d{2,3}) (?:[a-z-]+ ){0,4}data ?set\b"
    opening = first_sentence(table.caption)
    return bool(re.search(rf"{suite}.{{0,25}}{plural}|{counted}", opening, re.I))


def _labels(axis: Axis) -> list[Label]:
    labels = map(read_label, axis.labels)
    return [x for x in labels if not is_aside(x.text) and not words.AVERAGE.fullmatch(x.text)]


def _share(axis: Axis, test: Callable[[Label], float]) -> float:
    labels = _labels(axis)
    return sum(map(test, labels)) / len(labels) if labels else 0


def _titled(axis: Axis, title: re.Pattern[str], sheet: Sheet) -> float:
    """How strongly a title gives the axis a role. A corner may head the row or the column."""
    halves = re.split(r" ?[\\/] ?", axis.title or axis.corner)
    if len(halves) == 2 and all(halves):
        return 0.7 * bool(title.search(halves[axis.place == "header"]))
    if axis.title:
        return (0.45 if axis.shared else 1) * bool(title.search(axis.title))
    stacked = len({other.corner for other in sheet.axes if other.corner}) > 1
    return (0.8 if stacked else 0.2) * bool(title.search(axis.corner))


def _is_amount(label: Label) -> bool:
    symbol = label.text.lower() in ("yes", "no") or not re.search(
        r"[^\W\d_]{2}|[A-Z]\d|^w/", label.text
    )
    return not label.citation and (symbol or is_numeric(label.text))


def _is_method(label: Label, owners: Ownership) -> bool:
    return (
        label.own or owners.names(label.text) or bool(listed("methods", "names").search(label.text))
    )


def _method_score(axis: Axis, sheet: Sheet, context: Context, owners: Ownership) -> float:
    if words.SOURCE.fullmatch(axis.title.strip(".")) or (
        axis.prefixes_metric and len(axis.labels) < 2
    ):
        return 0
    if axis.place == "header" and len(axis.labels) > 1 and all(map(is_year, axis.labels)):
        return 0
    labels = _labels(axis)
    named = _share(axis, lambda label: _is_method(label, owners) or bool(label.citation))
    has_own = any(label.own or owners.names(label.text) for label in labels)
    # Methods are compared where the paper's own is named. Another list of models is of backbones.
    compares = axis.place != "group" and len(labels) > 1 and any(map(owners.is_certain, labels))
    stubs = [each for each in sheet.axes if each.place == "stub"]
    compares |= stubs == [axis] and len(labels) > 3 and labels[-1].own
    other = _share(axis, lambda x: _is_amount(x) or bool(words.SPLIT.fullmatch(x.text)))
    other += _share(axis, lambda label: context.dataset_evidence(label.text) == 1) * (not has_own)
    other += _share(axis, lambda label: bool(words.FAMILY.fullmatch(label.text))) / 2
    other += all(words.MODIFIER.match(label.text) for label in labels)
    prior = {"stub": 0.5, "header": 0.2, "group": 0.0}[axis.place]
    titled = _titled(axis, words.METHOD_TITLE, sheet)
    if re.fullmatch(r"methods?|models?|algorithms?", axis.title, re.I):
        titled *= 1.5 if axis.title.lower().startswith("model") else 2.8
    elif not titled and (
        words.SETTING.search(axis.title) or words.PART_TITLE.fullmatch(axis.title)
    ):
        titled = -0.7
    other += _share(axis, lambda label: bool(_FORMULA.fullmatch(label.text))) / 2
    other += _share(axis, lambda x: len(x.text.split()) > 4) * (axis.place == "header") / 2
    variety = 0.05 * min(len(labels), 10)
    score = prior + titled + 1.2 * named + 0.8 * has_own + 3 * compares + variety - 3 * other
    names = _share(axis, lambda x: is_numeric(x.text) or bool(words.MODIFIER.match(x.text))) < 0.7
    return max(score, 0.15) if axis.place == "stub" and names and (named or titled > 0.9) else score


def _as_unknown_datasets(axis: Axis, context: Context, lenient: bool) -> float:
    """Names that nothing else explains. Unless `lenient`, the paper's ordinary words are none."""
    titled = axis.place == "stub" and axis.title and not (axis.shared or is_metric(axis.title))
    if titled and not words.DATASET_TITLE.search(axis.title):
        return 0
    if len(_labels(axis)) < 2 and axis.place != "header" and not lenient:
        return 0
    if len(axis.labels) == 1 and re.search(r" [a-z]+ [a-z]+$", axis.labels[0]):
        return 0  # a phrase over all columns says what they vary

    def fits(label: Label) -> bool:
        text = label.text
        if _is_amount(label) or words.MODIFIER.match(text) or (text.islower() and " " in text):
            return False
        if any(kind.search(text) for kind in (words.SPLIT, words.SETTING, words.PROTOCOL)):
            return False
        if words.HARDWARE.search(text) or words.PRETRAINING.search(text):
            return False
        if listed("methods", "names").covers(text):
            return False
        if split_metric(text)[0] or (
            len(axis.labels) > 7 and text.isalpha() and text.islower() and not lenient
        ):
            return False
        uses = re.findall(rf"\b{re.escape(text.lower())}\b", context.text) if text.istitle() else []
        return (lenient or len(uses) <= 8) and not re.search(r"(?i)setting|result|perform", text)

    return _share(axis, fits) - 0.2 * (axis.place == "group") + min(len(axis.labels), 10) / 1000


def _as_unknown_metrics(axis: Axis, has_dataset: bool) -> float:
    """Column names that nothing else explains: symbols, or any once the dataset is known."""

    def fits(label: Label) -> bool:
        text = label.text
        if is_numeric(text) or words.SPLIT.search(text) or words.MODIFIER.match(text):
            return False
        if words.PROTOCOL.search(text) or words.MODEL_SIZE.fullmatch(text):
            return False
        return has_dataset or bool(re.match(r"[^\W\d]_\w", text))

    return _share(axis, fits) if axis.place == "header" else 0
