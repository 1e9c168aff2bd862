"""Accounting for a claim's set-up: not noticing a sentence must not count as agreeing with it."""

import re
from collections.abc import Collection
from dataclasses import dataclass

from repro_nb.core.advice import Adviser
from repro_nb.core.paper import Paper, Setting, Value
from repro_nb.core.plan import Plan
from repro_nb.core.protocol import ANSWERS, PREPARATION, SPLIT_NAMES, UNIT, VAGUE
from repro_nb.core.setup import CHANGES, Point, Settled, SetUp, Topic, Withholds, key
from repro_nb.graph.catalogue import Catalogue, remembered
from repro_nb.graph.holdings import Holdings
from repro_nb.graph.names import split_label
from repro_nb.papers.setup.classifier import classify, without_citations
from repro_nb.papers.setup.encoder import Encoder, encoder
from repro_nb.papers.setup.scope import DISTANT, Sentence
from repro_nb.plan import column_roles, estimator_names, label_names, preparation
from repro_nb.plan.claim_sentences import sentences_for
from repro_nb.plan.reporting import only_reports
from repro_nb.plan.restatements import restated
from repro_nb.plan.scope import place
from repro_nb.plan.subject import subject_of

OPEN = 0.3
"""A sentence is open from this chance that it says something that the plan lacks."""
STOPS, DOUBTFUL = 0.5, 0.25
"""From these chances that it changes the experiment, it stops the comparison; or, if it was sorted
without the encoder, withholds a success. Words alone stop only a short set-up."""
FEW_SENTENCES = 12
"""Most papers change one thing or none, so among more sentences each is less likely to."""

_OF_A_ROW: set[Topic] = {"method", "training", "runs", "quoted", "borrowed"}
_NEVER_STOP: set[Topic] = {"training", "quoted"}
_OF_SOME_TASKS: set[Topic] = {"window", "target"}
"""They mean nothing to a task that has no decision on them."""
_SAID_ONCE: set[Topic] = {"split", "window", "target", "negatives", "scale"}
"""Where the plan has one statement on these, a further one most often repeats it."""
_MEANS = re.compile(
    r"(?i)\b(?:mean|averag\w+|median)\b.{0,80}\b(?:runs|seeds|trials|splits|repetitions|folds)\b"
    r"|\b(?:times|runs|seeds|trials|splits)\b.{0,80}\b(?:mean|averag\w+|median)\b|cross.validat"
)
_REFIT = re.compile(r"(?i)\b(?:full|entire|whole|complete) (?:original )?training (?:set|data)")
_LEFT = re.compile(
    r"(?i)\b(?:leaving|leaves|left|giving|yielding|resulting in)(?: us)?(?: with)?(?: a total of)?"
    r" (\d[\d,]*)(?: [a-z]+){0,3}\W*$|\b(\d[\d,]*) (?:[a-z]+ ){0,2}remain(?:ed)?\W*$"
)
_ARGUMENTS = re.compile(r" ?\((?:\w+ ?= ?[^\s,()]+(?:, ?| and )?)+\)")
_AMOUNT = re.compile(
    r"(?i)\d|\b(?:one|two|three|four|five|ten|twenty|hundred|thousand|half|halves|third|quarter"
    r"|fifth|tenth|equal|random|own|last|latest|recent|single)"
)
_WHOLE_GRAPHS = re.compile(r"(?i)\b(?:test|training|validation|held-out) (?:set of )?graphs\b")
_GRAPH_TASK = re.compile(r"(?i)\bgraph[- ](?:level|classification|regression)")
_FINDINGS = re.compile(r"(?i)[\d. ]*(?:results|discussion|conclusion)")
_WORD = re.compile(r"[^\W_]+")
_FILLERS = (
    "test set mean main results on of in the and dataset for we our use evaluate report benchmark"
    " is classify classification node nodes forecast forecasting errors"
)
_CLAUSE = re.compile(r"[;:] |,? (?:but|except|although|after|before) |, (?:and|while|with|which) ")


def account_for(
    plan: Plan, paper: Paper, catalogue: Catalogue, adviser: Adviser | None = None
) -> None:
    """Give the plan its `setup`. It stays None where the paper's text is not to be had."""
    found = sentences_for(catalogue, paper, plan.target.claim)
    plan.averaged = _has_means(catalogue, paper, found or ())
    if found is None:
        return
    planned = _planned(plan, paper, catalogue, found)
    account = _account(catalogue, paper, planned, found, encoder())
    plan.setup = SetUp.model_validate(account.model_dump())
    if adviser:
        _ask(adviser, plan, plan.setup, found)


@dataclass(frozen=True)
class _Planned:
    """All that the account takes from a plan. Most experiments of a table are alike in it."""

    general: bool
    own: bool
    marks: tuple[str, ...]
    labels: str
    """Of the metric and the dataset."""
    unit_quote: str
    describes_the_method: bool
    """What the paper says of the claim's method is that method, and no change to it."""
    decided: frozenset[Topic]
    """The topics that it has a decision on."""
    refits: bool
    one_graph: bool
    """Its examples are nodes or edges of one graph."""
    stated: frozenset[str]
    quotes: frozenset[tuple[str, str]]
    """The decisions of its method's unit, each with the sentence that gave it."""
    read_in_part: frozenset[str]
    """Those of these sentences that set more for its method than was read."""
    unread_numbers: frozenset[str]
    """The sentences that name its method with a number that no decision took."""
    by_the_claim: frozenset[str]
    """The decisions that its labels or caption fix."""
    obstacles: frozenset[str]
    """The keys of their quotes."""
    doubts: frozenset[tuple[str, Topic]]
    """The sentences that have given a point already, each with its topic."""
    split: str
    folds: Value | None
    sizes: frozenset[float]
    """Of the split's parts, which calibration checks."""
    rows: int | None
    """Those of the user's table that are used."""
    label: str
    classes: tuple[str, ...]
    gaps: column_roles.Gaps
    facts: tuple[tuple[str, float], ...]
    """The dataset's counts."""


def _planned(
    plan: Plan, paper: Paper, catalogue: Catalogue, found: tuple[Sentence, ...]
) -> _Planned:
    claim, decisions = plan.target.claim, plan.decisions
    values = {name: each.value for name, each in decisions.items()}
    dataset = catalogue.dataset_for(claim)
    technique = plan.model and dataset and catalogue.technique(claim.method, dataset["task"])
    itself = catalogue.library.listing_of(paper).iri
    quotes = frozenset(
        (name, plan.quotes[name])
        for name, each in plan.parameters.items()
        if each.of_unit and each.kind == "training" and name in plan.quotes
    )
    return _Planned(
        general=plan.task.general,
        own=claim.own,
        marks=tuple(claim.marks),
        labels=f"{claim.metric} {plan.target.metric} {claim.dataset}",
        unit_quote=claim.unit.quote if claim.unit else "",
        describes_the_method=not technique or technique["origin"] == itself,
        decided=frozenset(ANSWERS[name][0] for name in plan.parameters if name in ANSWERS),
        refits="validation_share" in plan.parameters,
        one_graph="component" in plan.parameters,
        stated=frozenset(name for name in plan.offers if plan.stated(name)),
        quotes=quotes,
        read_in_part=_read_in_part(plan, paper, catalogue, quotes),
        unread_numbers=_unread_numbers(plan, paper, catalogue, found),
        by_the_claim=frozenset(n for n, each in decisions.items() if each.evidence.kind == "claim"),
        obstacles=frozenset(key(each.quote) for each in plan.obstacles),
        doubts=frozenset((key(p.quote), p.topic) for p in plan.doubts if p.quote and p.topic),
        split=str(values.get("split")),
        folds=values.get("folds"),
        sizes=frozenset(each.value for each in plan.statistics if each.name in SPLIT_NAMES),
        rows=column_roles.rows_used(plan.dataset.columns, values),
        label=str(values.get("label_column", "")),
        classes=tuple(plan.dataset.columns.classes if plan.dataset.columns else ()),
        gaps=column_roles.gaps_of(plan.dataset.columns),
        facts=tuple(_facts(catalogue, paper, claim.dataset).items()),
    )


def _read_in_part(
    plan: Plan, paper: Paper, catalogue: Catalogue, quotes: Collection[tuple[str, str]]
) -> frozenset[str]:
    if not (quotes and (task := catalogue.task_named(plan.task.name))):
        return frozenset()
    subject = subject_of(catalogue, paper, plan.target.claim, own_files=True, task=task)
    read = {text: {name for name, quote in quotes if quote == text} for _, text in quotes}
    return frozenset(
        text
        for text, names in read.items()
        if estimator_names.sets_more(catalogue, paper, subject, text, names)
    )


def _unread_numbers(
    plan: Plan, paper: Paper, catalogue: Catalogue, found: tuple[Sentence, ...]
) -> frozenset[str]:
    if not (plan.model and (task := catalogue.task_named(plan.task.name))):
        return frozenset()
    subject = subject_of(catalogue, paper, plan.target.claim, own_files=True, task=task)
    stated = [each for name in plan.offers if (each := plan.stated(name))]
    stated = [each for each in stated if not isinstance(each.value, bool)]
    # A parameter that is told twice is quoted once.
    known = [each.value for each in stated if each.kind == "training"]
    known += [each.value for each in plan.statistics]
    known += filter(None, [column_roles.gaps_of(plan.dataset.columns).among])
    taken = {
        each.text: known + [d.value for d in stated if plan.quotes.get(d.name) == each.text]
        for each in found
        if not _FINDINGS.match(each.section)
    }
    return frozenset(estimator_names.with_other_numbers(catalogue, paper, subject, taken))


@remembered
def _facts(catalogue: Catalogue, paper: Paper, dataset: str) -> dict[str, float]:
    row = catalogue.dataset(dataset)
    return Holdings(catalogue, row).facts if row else {}


@remembered
def _has_means(catalogue: Catalogue, paper: Paper, found: tuple[Sentence, ...]) -> bool:
    return any(_MEANS.search(each.text) and not each.of_another_method for each in found)


@remembered
def _account(
    catalogue: Catalogue,
    paper: Paper,
    planned: _Planned,
    found: tuple[Sentence, ...],
    model: Encoder | None,
) -> SetUp:
    return _Account(paper, planned, found, model).setup


class _Account:
    def __init__(
        self, paper: Paper, plan: _Planned, found: tuple[Sentence, ...], model: Encoder | None
    ) -> None:
        self.plan, self.paper, self.encoder = plan, paper, model
        self.among = max(1.0, sum(each.weight for each in found) / FEW_SENTENCES)
        self.setup = SetUp(sorted_by="encoder" if self.encoder else "words")
        self.methods = {split_label(each)[0] for each in {claim.method for claim in paper.claims}}
        told = (paper.abstract, *(t.caption for t in paper.tables), *(s.text for s in found))
        self.also_whole_graphs = plan.one_graph and any(map(_GRAPH_TASK.search, told))
        """The paper has a second task, which its sentences on test graphs are about."""
        for sentence in found:
            self._add(sentence)
        notes = sorted((e for e in found if e.explains_a_mark), key=lambda e: not e.by_the_table)
        self.setup.meaning_of_mark = notes[0].text.lstrip("-–• ") if notes else ""
        if plan.marks and not self.setup.meaning_of_mark:
            problem = f"The number bears the mark {plan.marks[0]}, whose meaning was not found."
            self.setup.open.append(Point(id=key(problem), problem=problem))

    def _add(self, sentence: Sentence) -> None:
        read = self._read_from(sentence)
        if read is None or self._only_names_the_claim(sentence.text):
            self.setup.understood += 1
            return
        if (
            only_reports(sentence.text, self.methods)
            or self._is_of_whole_graphs(sentence.text)
            or preparation.only_tells_of_gaps(sentence.text, self.plan.stated, self.plan.gaps)
        ):
            self.setup.understood += bool(read)
            self.setup.harmless += not read
            return
        if not (text := preparation.rest_of(sentence.text, read, self.plan.gaps)):
            self.setup.understood += 1
            return
        if len(read & {name for name, _ in self.plan.quotes}) >= text.count("="):
            text = _ARGUMENTS.sub("", text)
        # A sentence that gave a decision may say more, in a clause that the whole drowns out.
        clauses = [each for each in _CLAUSE.split(text) if len(each.split()) > 3]
        parts = [sentence.adopted or text, *(clauses if read and len(clauses) > 1 else [])]
        ignored = {"harmless", *self._answered(read), *self._beside_the_point(sentence)}
        ignored |= self._done_anyway(sentence.text)
        mild = self._mild(sentence)
        unexplained = [
            {
                topic: chance
                for topic, chance in classify(each, self.encoder).items()
                if topic not in ignored
            }
            for each in parts
        ]
        chances = max(unexplained, key=lambda each: (_total(each, mild) > OPEN, _total(each)))
        if _total(chances) < OPEN and self._sets_more(sentence.text):
            chances = {"training": 1.0}
        if _total(chances) < OPEN:
            self.setup.understood += bool(read)
            self.setup.harmless += not read
            return
        withholds = self._withholds(sentence, _total(chances, mild))
        topic = max(chances, key=lambda t: (withholds != "blame" and t not in mild, chances[t]))
        self.setup.open.append(_point(sentence, topic, withholds))

    def _sets_more(self, text: str) -> bool:
        """It gives the method a number, or an option in plain words, that was not read."""
        if text in self.plan.unread_numbers:
            return True
        return text in self.plan.read_in_part and estimator_names.is_in_words(text)

    def _is_of_whole_graphs(self, text: str) -> bool:
        ours = re.search(r"(?i)\b(?:nodes?|edges?|links?|inductive)\b", text)
        return self.also_whole_graphs and bool(_WHOLE_GRAPHS.search(text)) and not ours

    def _only_names_the_claim(self, text: str) -> bool:
        if label_names.only_names(text, self.plan.label, self.plan.classes):
            return True
        labels = f"{self.plan.labels} {_FILLERS}"
        return {*_WORD.findall(text.casefold())} <= {*_WORD.findall(labels.casefold())}

    def _read_from(self, sentence: Sentence) -> set[str] | None:
        """The settings that the sentence gave. None if it is an obstacle already."""
        if key(sentence.text) in self.plan.obstacles:
            return None
        said = [s for s in self.paper.settings if s.quote and s.quote.endswith(sentence.text)]
        # What the reader found in it counts where the plan heeds the paper on that point.
        heeded = {"training", *(t for name in self.plan.stated for t in ANSWERS.get(name, ()))}
        read = {
            each.name
            for each in said
            if each.value not in VAGUE and heeded >= {*ANSWERS.get(each.name, ())[:1]}
        }
        if sentence.text not in self.plan.read_in_part:
            read |= {name for name, quote in self.plan.quotes if quote == sentence.text}
        read -= PREPARATION - self.plan.stated
        unit = self.plan.unit_quote
        return read | ({UNIT} if unit and unit in sentence.text else set())

    def _answered(self, read: Collection[str]) -> set[Topic]:
        read = {*read} - PREPARATION  # their clauses are taken out instead
        answered: set[Topic] = {t for name in read for t in ANSWERS.get(name, ("training",))}
        return answered | {ANSWERS[name][0] for name in self.plan.by_the_claim if name in ANSWERS}

    def _beside_the_point(self, sentence: Sentence) -> set[Topic]:
        topics = set(_OF_A_ROW) if sentence.of_another_method else set()
        if self.plan.describes_the_method and not sentence.explains_a_mark:
            topics |= {"method"}
        if self.plan.own and not sentence.explains_a_mark:
            topics |= {"quoted", "borrowed"}
        if not sentence.explains_a_mark:
            topics |= {topic for quote, topic in self.plan.doubts if quote == key(sentence.text)}
        return topics | (_OF_SOME_TASKS - self.plan.decided)

    def _done_anyway(self, text: str) -> set[Topic]:
        """A refit on all training data, a filter that leaves our rows, and calibrated sizes."""
        topics: set[Topic] = set()
        if self.plan.refits and _REFIT.search(text):
            topics |= {"shift", "split"}
        left = _LEFT.search(text)
        if left and int((left[1] or left[2]).replace(",", "")) == self.plan.rows:
            topics |= {"filter", "subset"}
        numbers = {float(each.replace(",", "")) for each in re.findall(r"\d[\d,]*", text)}
        return topics | ({"split"} if len(self.plan.sizes & numbers) > 1 else set())

    def _mild(self, sentence: Sentence) -> set[Topic]:
        """The topics on which this sentence could be open without stopping anything."""
        if sentence.explains_a_mark:
            return set()
        said = {ANSWERS[name][0] for name in self.plan.stated if name in ANSWERS}
        mild = _NEVER_STOP | (said & _SAID_ONCE)
        if not _AMOUNT.search(text := without_citations(sentence.text)):
            mild.add("split")
        mild |= restated(text, self.plan.split, self.plan.folds, dict(self.plan.facts))
        # The caption's "maximum" became the best weights on validation, which can only be lower.
        return mild | ({"runs"} if "early_stopping" in self.plan.by_the_claim else set())

    def _withholds(self, sentence: Sentence, chance: float) -> Withholds:
        if self.plan.general:  # its data and evaluation are written from these sentences
            return "blame"
        if sentence.weight <= DISTANT and self.among > 1:
            return "blame"
        prior = 1.0 if sentence.explains_a_mark else sentence.weight / self.among
        chance = chance * prior / (chance * prior + 1 - chance)
        if chance >= STOPS and (self.encoder or self.among == 1):
            return "comparison"
        return "verdict" if chance >= DOUBTFUL and not self.encoder else "blame"


def _total(chances: dict[Topic, float], without: Collection[Topic] = ()) -> float:
    return min(1.0, sum(chance for topic, chance in chances.items() if topic not in without))


def _point(sentence: Sentence, topic: Topic, withholds: Withholds) -> Point:
    where = place(Setting(name="", value="", section=sentence.section, page=sentence.page))
    verb = "seems to" if withholds == "comparison" else "may"
    return Point(
        id=key(sentence.text),
        problem=f"A sentence {verb} change {CHANGES[topic]}, in a way that no decision covers"
        f" ({where}).",
        withholds=withholds,
        quote=sentence.text,
        section=sentence.section,
        page=sentence.page,
        topic=topic,
    )


def _ask(adviser: Adviser, plan: Plan, setup: SetUp, found: tuple[Sentence, ...]) -> None:
    """A model may stop the comparison, or settle a doubt. It cannot lift an obstacle."""
    by_key, before = {key(each.text): each for each in found}, {p.id: p for p in setup.open}
    texts = [each.text for each in found]
    for opinion in adviser.review_setup(plan, texts, [each.quote for each in setup.open]):
        name = key(opinion.sentence)
        if opinion.topic != "harmless":
            stops = opinion.topic not in _NEVER_STOP and not plan.task.general
            if stops or name not in before:
                point = _point(by_key[name], opinion.topic, "comparison" if stops else "blame")
                point.problem += f" So {opinion.by} reads it."
                setup.harmless -= name not in before and setup.harmless > 0
                before[name] = point
        elif name in before and before[name].withholds == "blame":
            plan.settled[name] = Settled(outcome="harmless", reason=opinion.reason, by=opinion.by)
    setup.open = list(before.values())
