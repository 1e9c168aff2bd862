"""Recovering what a paper leaves unsaid from its code, earlier runs, its neighbours and rules."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

from rdflib import URIRef

from repro_nb.core.advice import Adviser
from repro_nb.core.errors import ReproError
from repro_nb.core.evidence import Evidence
from repro_nb.core.paper import Claim, Paper, Reference, Value
from repro_nb.core.plan import LOSS, Decision, Neighbour, Parameter, Part
from repro_nb.core.protocol import PER_TABLE
from repro_nb.core.recovery import RuleUse
from repro_nb.graph import rules
from repro_nb.graph.catalogue import GENERAL, Catalogue, remembered
from repro_nb.graph.facts import Choice, Choices, Context, Decided, choose, facts_of, method_key
from repro_nb.graph.induction import Induction
from repro_nb.graph.neighbours import REUSE_BONUS, SHORTLIST, likeness, weigh
from repro_nb.graph.rules import Rule
from repro_nb.graph.store import Row
from repro_nb.plan.paper_index import index_of
from repro_nb.plan.subject import Subject

SIMILAR_KEPT = 2


@dataclass
class Recovered:
    offers: list[Decision] = field(default_factory=list)
    """In order of precedence."""
    bundles: list[dict[str, Value]] = field(default_factory=list)
    neighbours: list[Neighbour] = field(default_factory=list)
    weights: dict[URIRef, float] = field(default_factory=dict)
    rules: list[RuleUse] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


class Recovering:
    def __init__(
        self,
        catalogue: Catalogue,
        paper: Paper,
        claim: Claim,
        subject: Subject,
        needed: dict[str, Parameter],
        values: Mapping[str, Value],
    ) -> None:
        """`values` are the decisions that the paper states for the claim."""
        self.catalogue, self.paper, self.library = catalogue, paper, catalogue.library
        self.subject, self.task, self.needed = subject, subject.task, dict(needed)
        self.itself = self.library.listing_of(paper).iri
        self.baseline = index_of(catalogue, paper).is_baseline(claim)
        self.context = Context(self.needed, set(subject.names), set())
        if subject.dataset:
            self.context = Context.of(catalogue, subject.dataset, subject.technique, self.needed)
        self.context.methods.add(method_key(claim.method))
        self.context.values = values
        self.origin = self.context.origin

    def recover(self, adviser: Adviser | None = None, without: Collection[Part] = ()) -> Recovered:
        references = cited_by(self.catalogue, self.paper)
        related = [each for each in (*references, self.origin) if each and self._same_task(each)]
        choices = self._choices([self.itself, *related])
        own = self._own(choices.pop(self.itself, {}))
        with_units = _with_units(self.catalogue, self.paper, self.task)
        cited = [p for p in references if p in choices or (p in with_units and p != self.itself)]
        shared = [len(choices.get(each, {})) for each in cited]
        if adviser:
            found = weigh(self.paper, [references[p] for p in cited], shared, adviser=adviser)
        else:
            found = _weights(self.catalogue, self.paper, tuple(cited), tuple(shared))
        if "pruning" in without:
            found = [1 / len(cited) for _ in cited]
        weights = {each: weight for each, weight in zip(cited, found, strict=True) if weight}
        reasons = dict.fromkeys(weights, "cited")
        if self.origin and (self.origin in choices or self.origin in weights):
            weights.setdefault(self.origin, 0.0 if weights else 1.0)
            reasons[self.origin] = "introduced the method"
        order = sorted(weights, key=lambda p: -weights[p] - REUSE_BONUS * (p == self.origin))
        similar = {} if cited else self._similar({self.itself, *order})
        choices |= similar
        applying = self._rules({**dict.fromkeys(references, 0.01), **weights})
        applying = [] if "collective" in without else applying
        sound = [rule for rule in applying if not rule.harms]
        if "relational" in without:
            own, order, similar = {}, [], {}

        def offers(source: URIRef, chosen: Choices) -> list[Decision]:
            return [self._offer(source, c, sound) for each in chosen.values() for c in each]

        close = offers(self.itself, own) + [o for p in order for o in offers(p, choices.get(p, {}))]
        # How a method is trained is for its authors to say, whoever else weighs more.
        close.sort(key=lambda o: o.kind == "training" and not (o.from_authors or o.settled))
        recovered = Recovered(
            offers=close + [self._from_rule(rule) for rule in sound],
            weights={each: weights[each] for each in order},
            rules=[rules.use_of(rule) for rule in applying],
        )
        for each in (*order, *similar):
            recovered.offers += offers(each, similar.get(each, {}))
            firsts = {name: found[0].value for name, found in choices.get(each, {}).items()}
            recovered.bundles.append(self._training(firsts))
            recovered.neighbours.append(
                Neighbour(
                    title=self.library.papers[each].title,
                    arxiv_id=self.library.papers[each].arxiv_id,
                    weight=round(weights.get(each, 0.0), 3),
                    reason=reasons.get(each, "similar, not cited"),
                )
            )
        if any(rule.searches for rule in sound):
            recovered.bundles.insert(0, self._training({r.name: r.value for r in reversed(sound)}))
        if not cited and "relational" not in without:
            fallbacks = ["its own code or runs"] * bool(own) + ["the method's paper"] * bool(order)
            fallbacks += ["the task's rules"] * bool(sound) + ["similar papers"] * bool(similar)
            recovered.notes.append(
                "The graph has decisions from none of the papers that this one cites, so what it"
                f" leaves unsaid comes from {', '.join([*fallbacks, 'defaults'])} and the search."
            )
        return recovered

    def recorded(self) -> list[Decision]:
        """What the graph records of the paper's own text, for where its reading finds nothing."""
        facts = _facts(self.catalogue, self.paper, frozenset([self.itself])).get(self.itself, [])
        texts = [each for each in facts if each.kind == "text" and each.name not in PER_TABLE]
        return [
            Decision(
                name=name,
                value=first.value,
                kind=self.needed[name].kind,
                source="stated",
                evidence=Evidence(kind="record", place=first.fact.at),
            )
            for name, (first, *_) in choose(self.itself, texts, self.context).items()
            if name not in self.context.values and (first.for_method or not self.baseline)
        ]

    def apply_conditions(
        self, needed: dict[str, Parameter], said: list[Decision], recovered: Recovered
    ) -> None:
        """One value can change what another means, as an optimiser does a learning rate's."""

        def holds(row: Row) -> bool:
            given = (each.value for each in said + recovered.offers if each.name == row["given"])
            return bool(next(given, None) == row["equals"])

        def borrow_no(name: str) -> None:
            recovered.offers = [
                each
                for each in recovered.offers
                if each.name != name or each.evidence.kind == "own_code"
            ]

        for row in self.catalogue.graph.select("implications", task=self.task):
            if holds(row) and (name := row["name"]) in needed:
                update: Row = {"default": row["value"], "options": [], "search_round": None}
                needed[name] = needed[name].model_copy(update=update)
                borrow_no(name)
        for row in self.catalogue.graph.select("borrowing", task=self.task):
            if not holds(row):
                borrow_no(row["name"])

    def _same_task(self, paper: URIRef) -> bool:
        """Any task may be the same as the general one."""
        tasks = self.library.papers[paper].tasks if paper in self.library.papers else set()
        return bool(tasks) if self.subject.general else self.task in tasks

    def _choices(self, papers: list[URIRef]) -> dict[URIRef, Choices]:
        facts = _facts(self.catalogue, self.paper, frozenset(papers))
        return {p: found for p in papers if (found := choose(p, facts.get(p, []), self.context))}

    def _training(self, values: Mapping[str, Value]) -> dict[str, Value]:
        return {name: v for name, v in values.items() if self.needed[name].kind == "training"}

    def _own(self, choices: Choices) -> Choices:
        """Its text is read anew. Of its runs, only what validation chose for this method counts."""

        def counts(choice: Choice) -> bool:
            fact = choice.fact
            return fact.kind == "code" or (choice.for_method and fact.basis == "validation")

        kept = {name: list(filter(counts, found)) for name, found in choices.items()}
        return {name: found for name, found in kept.items() if found}

    def _similar(self, without: set[URIRef]) -> dict[URIRef, Choices]:
        alike = [p for p in _alike(self.catalogue, self.paper, self.task) if p not in without]
        found = self._choices(alike[:SHORTLIST])
        return dict(list(found.items())[:SIMILAR_KEPT])

    def _rules(self, weights: Mapping[URIRef, float]) -> list[Rule]:
        found = _rules(self.catalogue, self.paper, self.subject, tuple(weights.items()))
        return [rule for rule in found if self._accepts(rule)]

    def _accepts(self, rule: Rule) -> bool:
        try:
            if rule.name == LOSS and self.needed[LOSS].of_unit:  # the method has its own
                return False
            return self.needed[rule.name].accept(rule.value) == rule.value
        except (KeyError, ReproError):
            return False

    def _offer(self, source: URIRef, choice: Choice, sound: list[Rule]) -> Decision:
        fact, own = choice.fact, source == self.itself
        kind = self.needed[fact.name].kind
        # A paper's code speaks for a baseline only where it names that baseline.
        speaks = kind == "protocol" or choice.for_method or not self.baseline
        by_authors = fact.kind != "run" or (fact.basis == "stated" and choice.exact)
        rule = next((r for r in sound if r.name == fact.name and r.value == choice.value), None)
        return Decision(
            name=fact.name,
            value=choice.value,
            kind=kind,
            source="relational",
            evidence=self._evidence(source, fact, _support(rule) if rule else ""),
            from_authors=by_authors and (source == self.origin or (own and speaks)),
            settled=_settles(rule) or (own and fact.kind == "run" and choice.exact),
        )

    def _evidence(self, source: URIRef, fact: Decided, also_rule: str) -> Evidence:
        own, where = source == self.itself, fact.source
        title = "this paper" if own else self._title(source)
        if fact.kind == "run":
            by, place = f"{title} ({where['method']} on {where['dataset']})", fact.at.split(";")[0]
            return Evidence(kind="run", by=by, place=place, also_rule=also_rule)
        if fact.kind == "text":
            return Evidence(kind="text", by=title, place=fact.at, also_rule=also_rule)
        place, narrow = in_repository(fact), bool(fact.datasets)
        if own:
            return Evidence(kind="own_code", place=place, narrow=narrow, also_rule=also_rule)
        return Evidence(kind="code", by=title, place=place, also_rule=also_rule)

    def _title(self, paper: URIRef) -> str:
        listed = self.library.papers.get(paper)
        return f"“{listed.title.partition(':')[0] if listed else paper}”"

    def _from_rule(self, rule: Rule) -> Decision:
        names = ", ".join([*map(self._title, rule.support[:4]), *["…"][: len(rule.support) > 4]])
        return Decision(
            name=rule.name,
            value=self.needed[rule.name].accept(rule.value),
            kind=self.needed[rule.name].kind,
            source="collective",
            evidence=Evidence(kind="rule", detail=f"{_support(rule)} ({names})"),
            settled=_settles(rule),
        )


def default_of(parameter: Parameter) -> Decision:
    owner = "unit" if parameter.of_unit else "template"
    return Decision(
        name=parameter.name,
        value=parameter.default,
        kind=parameter.kind,
        source="default",
        evidence=Evidence(kind="default", by=owner),
    )


def in_repository(fact: Decided) -> str:
    repository = "/".join(str(fact.source["repository"]).split("/")[-2:])
    return f"{repository} at {str(fact.source['commit'])[:7]}, {fact.at}"


@remembered
def cited_by(catalogue: Catalogue, paper: Paper) -> dict[URIRef, Reference]:
    return catalogue.library.cited_by(paper)


@remembered
def _facts(
    catalogue: Catalogue, paper: Paper, papers: frozenset[URIRef]
) -> dict[URIRef, list[Decided]]:
    return facts_of(catalogue.graph, papers)


@remembered
def _with_units(catalogue: Catalogue, paper: Paper, task: URIRef) -> set[URIRef]:
    rows = catalogue.techniques
    return {row["origin"] for row in rows if task in (row["task"], GENERAL) and not row["imported"]}


@remembered
def _weights(
    catalogue: Catalogue, paper: Paper, cited: tuple[URIRef, ...], shared: tuple[int, ...]
) -> list[float]:
    references = cited_by(catalogue, paper)
    return weigh(paper, [references[each] for each in cited], shared)


@remembered
def _alike(catalogue: Catalogue, paper: Paper, task: URIRef) -> list[URIRef]:
    """The task's papers whose titles share words with this one, the most alike first."""
    others = [each for each in catalogue.library.papers.values() if task in each.tasks]
    shares = likeness(paper, [each.title for each in others])
    ranked = sorted(zip(shares, others, strict=True), key=lambda pair: -pair[0])
    return [each.iri for share, each in ranked if share]


@remembered
def _rules(
    catalogue: Catalogue, paper: Paper, subject: Subject, near: tuple[tuple[URIRef, float], ...]
) -> list[Rule]:
    dataset, technique, weights = subject.dataset, subject.technique, dict(near)
    if not dataset:  # a rule is for datasets that the graph knows
        return []
    if catalogue.graph.select("inductions"):
        found = rules.stored(catalogue.graph, dataset, technique, weights)
    else:  # a blind run has removed them
        itself = catalogue.library.listing_of(paper).iri
        induction = Induction(catalogue, dataset["task"], itself, near=weights)
        found = induction.rules(dataset, [technique] if technique else [])
    return rules.applicable(found, weights)


def _support(rule: Rule) -> str:
    return f"{len(rule.support)} of {rule.voters} related papers"


def _settles(rule: Rule | None) -> bool:
    """Searches in two papers chose the value for this method, so a third need not start there."""
    return rule is not None and rule.searches >= 2
