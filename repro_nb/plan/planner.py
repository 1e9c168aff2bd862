"""From a paper and one of its claims to a plan."""

from collections.abc import Collection, Mapping

from repro_nb.core.advice import Adviser
from repro_nb.core.errors import ReproError
from repro_nb.core.evidence import Evidence
from repro_nb.core.execution import DataFile
from repro_nb.core.paper import Claim, Paper, Setting, Value
from repro_nb.core.plan import LOWER_IS_BETTER, Dataset, Decision, Parameter, Part, Plan, Unit
from repro_nb.core.protocol import SPLIT_NAMES
from repro_nb.graph import rules
from repro_nb.graph.catalogue import Catalogue
from repro_nb.graph.names import plain
from repro_nb.plan import (
    baselines,
    estimator_names,
    label_names,
    pretrained,
    readers,
    row_counts,
    settings,
    sizes,
)
from repro_nb.plan.aggregation import aggregate
from repro_nb.plan.captions import caption_of
from repro_nb.plan.conditions import backbone_of, read_conditions
from repro_nb.plan.course import from_one_source
from repro_nb.plan.recovery import Recovering, default_of
from repro_nb.plan.scope import Ranked, place
from repro_nb.plan.splits import state_folds
from repro_nb.plan.stated import Stated
from repro_nb.plan.subject import Subject, subject_of
from repro_nb.plan.target import target_of, unit_obstacles, unit_to_return
from repro_nb.plan.variants import Variants


def make_plan(
    catalogue: Catalogue,
    paper: Paper,
    claim: Claim,
    tolerance: float | None = None,
    *,
    files: list[DataFile] | None = None,
    given: Mapping[str, object] | None = None,
    columns: Mapping[str, Value] | None = None,
    confirmed: bool = False,
    adviser: Adviser | None = None,
    without: Collection[Part] = (),
) -> Plan:
    """Any claim has a plan. Where no template fits its dataset and metric, its task is general.

    `files` are the dataset's in place of the graph's, and `columns` the decisions that came with
    them. With `given`, which is what the user set, files that a reader cannot tell are an error.
    `confirmed` says that the user gave the claim, so doubts about its table do not count.
    """
    reading = readers.Reading()
    if files:
        reading = readers.reading_of(catalogue, paper, claim, files, given, columns or {})
    subject = subject_of(catalogue, paper, claim, own_files=files is not None, task=reading.task)
    if files is None and subject.dataset and not subject.general:
        reading = readers.declared(catalogue, subject.dataset)
    task, metric, technique = subject.task, subject.metric, subject.technique
    needed, said = catalogue.needs(task, technique), Stated(notes=[*reading.notes])
    of_files = _take_in(reading, needed, catalogue, own=files is not None)
    if sentence := reading.names_the_label:
        where = place(Setting(name="", value="", section=sentence.section, page=sentence.page))
        label, evidence = needed["label_column"], Evidence(kind="sentence", place=where)
        said.add(label, label.default, evidence, sentence.text)
    if files and given and readers.TASK in given:
        needed[readers.TASK] = readers.task_parameter(given[readers.TASK])

    conditions = read_conditions(claim, needed, catalogue.graph.select("qualifiers", task=task))
    if not technique and (backbone := backbone_of(paper, claim)) in conditions.unknown:
        conditions.unknown.remove(backbone)
        said.notes.append(f"The claim holds for “{backbone}”. Approve only a model built on that.")
    doubts = caption_of(catalogue, paper, claim.table, task).read(claim, conditions)
    ranked = settings.for_claim(catalogue, paper, claim, subject, needed, said)
    named = estimator_names.read(catalogue, paper, claim, subject, needed, said)
    ranked = named + estimator_names.without_repeats(ranked, named)
    variants = Variants(catalogue, paper, claim, subject, needed, said)
    runnable = variants.runnable(ranked, conditions.values)
    settings.decide(claim, subject, conditions, runnable, needed, said)
    state_folds(
        needed,
        said,
        has_test=reading.values.get("split") == "public" or "test_size" in variants.facts,
    )
    pretrained.decide(catalogue, claim, subject, needed, said)
    values = said.values

    recovering = Recovering(catalogue, paper, claim, subject, needed, values)
    said.offers += recovering.recorded()
    recovered = recovering.recover(adviser, without)
    recovering.apply_conditions(needed, said.offers, recovered)
    said.notes += recovered.notes
    if "label" not in metric:  # only now, since other papers' values are for their own metrics
        needed[LOWER_IS_BETTER] = _direction(subject, said)
    defaults = [default_of(each) for each in needed.values()]
    variants.complete(recovered.offers + defaults)
    offers: dict[str, list[Decision]] = {name: [] for name in needed}
    ordered = from_one_source(_in_order(said, recovered.offers, ranked, subject), needed)
    first = [
        each for each in ordered if each.source == "stated" or each.evidence.kind == "own_code"
    ]
    fixed = [each for each in of_files if not any(each.name == other.name for other in first)]
    for each in fixed + ordered + defaults:
        if each.source != "default" or each not in offers[each.name]:
            offers[each.name].append(each)

    _heed(doubts, subject, said, confirmed)
    if not (claim.metric or subject.general):
        said.notes.append(f"The table names no metric. It is taken to be {metric['name']}.")
    statistics, other_data = sizes.compare(catalogue, paper, claim, subject, ranked, values, needed)
    owners = [task, reading.reader] if reading.reader else [task]
    owners += [technique["unit"]] if technique and not technique["source"] else []
    plan = Plan(
        target=target_of(catalogue, paper, claim, metric, tolerance),
        task=catalogue.task(task, technique),
        dataset=_dataset(catalogue, claim, subject, files, reading),
        model=catalogue.unit(technique["unit"], technique["name"]) if technique else None,
        requirements=catalogue.requirements(*owners),
        parameters=needed,
        offers=offers,
        quotes=said.quotes,
        bundles=recovered.bundles,
        neighbours=recovered.neighbours,
        baselines=baselines.untrained(catalogue, paper, claim, subject),
        companions=baselines.companions(catalogue, paper, claim, subject),
        statistics=statistics,
        obstacles=said.obstacles + other_data + unit_obstacles(catalogue, paper, claim, metric),
        doubts=said.doubts,
        notes=said.notes,
    )
    plan.target = label_names.in_its_unit(catalogue, paper, plan, plan.target)
    plan.target = label_names.for_its_classes(plan, plan.target, metric)
    plan.statistics += row_counts.confirmed(catalogue, paper, plan, values)
    if subject.general:
        plan.target.unit = unit_to_return(claim, metric, plan.target.scale)
        plan.notes.insert(0, "No task's template fits this claim, so it has the general one.")
    elif files and given is not None:
        readers.ask_as_planned(catalogue, reading, plan, given)
    plan.recovery = aggregate(catalogue, paper, plan, technique, recovered.weights, adviser)
    plan.recovery.rules = rules.judge(recovered.rules, plan.decisions)
    return plan


def plan_beside(catalogue: Catalogue, paper: Paper, headline: Plan, claim: Claim) -> Plan:
    """For another cell of the table. On the headline's dataset, it has those files and columns."""
    files, columns = readers.shared_by(catalogue, headline, claim)
    plan = make_plan(
        catalogue, paper, claim, files=files, columns=columns, without=headline.without
    )
    if files:
        plan.dataset = headline.dataset.model_copy(update={"reader": plan.dataset.reader})
    return plan


def _take_in(
    reading: readers.Reading, needed: dict[str, Parameter], catalogue: Catalogue, *, own: bool
) -> list[Decision]:
    """Add the reader's decisions to those needed. Returns the values that the files fix."""
    if reading.reader is None:
        return []
    needed |= readers.parameters(catalogue, reading.task, reading.reader)
    if own and (split := needed.get("split")):  # such files have no usual split
        options = [split.default, *split.options] + ["8:2"] * (not split.options)
        needed["split"] = split.model_copy(update={"options": [*dict.fromkeys(options)]})
    found = []
    for name, value in reading.values.items():
        try:
            needed[name] = needed[name].model_copy(update={"default": needed[name].accept(value)})
        except (KeyError, ReproError):  # it is for another of the dataset's tasks
            continue
        evidence = Evidence(kind="default", by="dataset")
        found.append(default_of(needed[name]).model_copy(update={"evidence": evidence}))
    return found


def _direction(subject: Subject, said: Stated) -> Parameter:
    said.notes.append(
        f"The graph does not know {subject.metric['name']}. The decision {LOWER_IS_BETTER} says"
        " which way is better."
    )
    lower = not subject.metric["higher"]
    return Parameter(
        name=LOWER_IS_BETTER, kind="protocol", default=lower, definition="for this metric"
    )


def _heed(doubts: list[str], subject: Subject, said: Stated, confirmed: bool) -> None:
    """An author can write another experiment than a template's, and the user approves it."""
    for doubt in doubts:
        if subject.general:
            said.notes.append(f"{doubt} Approve the units only if they do the paper's.")
        elif confirmed:
            said.notes.append(f"{doubt} You confirmed the claim all the same.")
        else:
            said.stop(doubt, kind="experiment")


def _in_order(
    said: Stated, recovered: list[Decision], ranked: Ranked, subject: Subject
) -> list[Decision]:
    """What the paper states comes first, with a note where its own code differs.

    But what that code does on this dataset outranks a protocol stated for all datasets.
    """
    specific = {s.name for _, s in ranked if subject.names & {*map(plain, s.applies_to)}}
    for_all = {
        each.name: each.value
        for each in said.offers
        if each.kind == "protocol" and each.evidence.kind == "sentence"
    }
    own = {each.name: each for each in reversed(recovered) if each.evidence.kind == "own_code"}
    exceptions = [
        each
        for name, each in own.items()
        if each.evidence.narrow
        and name not in specific | SPLIT_NAMES
        and for_all.get(name, each.value) != each.value
    ]
    rest = [each for each in recovered if each not in exceptions]
    firsts = {each.name: each for each in reversed(rest)}
    for decision in said.offers:
        coded = firsts.get(decision.name)
        if coded and coded.value != decision.value and coded.evidence.kind == "own_code":
            said.notes.append(
                f"The paper states {decision.name} = {decision.value}, which is used. To follow"
                f" {coded.evidence.origin}, pass --set {coded.name}={coded.value}."
            )
    return exceptions + said.offers + rest


def _dataset(
    catalogue: Catalogue,
    claim: Claim,
    subject: Subject,
    files: list[DataFile] | None,
    reading: readers.Reading,
) -> Dataset:
    reader = Unit(name=claim.dataset, code="")
    if reading.reader:
        reader.code = readers.with_includes(catalogue.unit(reading.reader, "").code)
    if subject.dataset and files is None:
        known = catalogue.describe(subject.dataset)
        reader.name = reader.name if subject.general else known.reader.name
        return known.model_copy(update={"reader": reader})
    origin = "files on this machine" if files else "the code below"
    return Dataset(
        name=claim.dataset or "The dataset",
        creator="",
        origin="files that are still to be given" if files is None else origin,
        licence="",
        files=files or [],
        reader=reader,
        missing=files is None,
        columns=reading.columns,
    )
