"""The command behind a cell of a paper's table."""

import ast
import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property

from repro_nb.core.official import Checkout, Command, Confirmation, Needs, Probe
from repro_nb.core.paper import Claim, Value
from repro_nb.graph.names import plain, split_label
from repro_nb.repos.checkouts import tree
from repro_nb.repos.commands import rivals, steps, switches
from repro_nb.repos.commands.choosing import Candidate, Chooser, least
from repro_nb.repos.commands.code import Code
from repro_nb.repos.commands.conditions import (
    Condition,
    caption_of,
    conditions_of,
    known_to,
    qualifiers_of,
)
from repro_nb.repos.commands.confirmation import confirm
from repro_nb.repos.commands.datasets import Dataset, Fit
from repro_nb.repos.commands.for_dataset import ForDataset
from repro_nb.repos.commands.gathering import follow, gather, start_of
from repro_nb.repos.commands.in_force import in_force
from repro_nb.repos.commands.methods import OPENING, Method, Naming
from repro_nb.repos.commands.needs import needs_of
from repro_nb.repos.commands.row_names import RowNames
from repro_nb.repos.commands.siblings import Siblings
from repro_nb.repos.commands.starts import REPLACED, Start
from repro_nb.repos.commands.vocabulary import mentions, vocabulary
from repro_nb.repos.decisions.programs import Program
from repro_nb.repos.lexicon import matches, words
from repro_nb.repos.results.vocabulary import claimed, label
from repro_nb.repos.subject import Subject

MOST_OFFERED = 8

_PROCESSES = r"(?:--nproc[_-]per[_-]node|--num_processes|(?:mpi|horovod)run .*?-np?)[ =]+(\d+)"
_GPUS = r"(?:--|\s|\.)(?:n|num)?[_-]?(?:gpus|world[_-]size|devices)[ =]+['\"\[]*(\d+(?:, ?\d+)*)"


class Commands:
    def __init__(self, checkout: Checkout, subject: Subject) -> None:
        self._subject = subject
        self._code = Code(tree(checkout), checkout.address, subject)
        repository = self._code.repository
        self._readme = re.sub(r"https?://\S+|<[^<>]*>", "", repository.readme)
        self._opening = f"{repository.name}\n{self._readme[:OPENING]}"
        self._on_dataset: dict[str, list[tuple[Start, Fit]]] = {}
        self._datasets: dict[str, ForDataset] = {}
        self._fitting: dict[object, list[Candidate]] = {}
        self._of_method: dict[object, list[tuple[Start, Start, Fit, Naming]]] = {}
        self._siblings: dict[object, Siblings] = {}

    def find(
        self, claim: Claim, stated: Mapping[str, Value], files: Sequence[str] = ()
    ) -> list[Command]:
        """Those that fit best. Of several, the user must choose. `files` are the user's data."""
        self._select(claim.dataset, files)
        readme, method = self._readme, Method(claim, self._subject, self._opening)
        conditions = conditions_of(claim, self._subject, stated)
        conditions += [Condition("variant", each) for each in self._marks(claim, method)]
        key = claim.table, claim.dataset, claim.method, *conditions
        if key not in self._fitting:
            self._fitting[key] = self._chooser.surely(self._candidates(claim, method, conditions))
        fitting = self._fitting[key]
        if not fitting:
            return []
        caption = caption_of(claim, self._subject)
        twins = _twins(claim, readme) - set(words(caption))
        plainer = least(fitting, lambda each: bool(twins & each.names))
        programs = {each.start.program for each in plainer}
        naming = {each for each in programs if len(programs) > 1 and _names_metric(each, claim)}
        plainer = least(plainer, lambda each: each.start.program not in naming)
        plainer = least(plainer, lambda each: _is_of_another_task(each.start.program, claim))
        shown = [line for line in readme.split("\n") if mentions(line, claim.dataset)]
        plainer = least(plainer, lambda each: bool(each.start.cost) and not _is_in(shown, each))
        shipped = self._datasets[claim.dataset].shipped
        best = _distinct(self._chooser.likely(plainer, caption, stated, shipped))
        alike = self._alike(best[0], claim, method) if len(best) == 1 else []
        if len(best) == 1 and best[0].unexplained and (claim.ablation or alike):
            if claim.ablation or not all(_is_peer(each, claim, best[0]) for each in alike):
                return []
            command = self._command(best[0], [], claim)
            doubts = [*command.doubts, "It fits another cell of the table as well as this one."]
            return [command.model_copy(update={"doubts": doubts, "is_guess": True})]
        passed = [each for each in fitting if each.identity != best[0].identity]
        return [self._command(c, passed * (len(best) == 1), claim) for c in best[:MOST_OFFERED]]

    def applying(self, claim: Claim, probe: Probe, command: Command) -> Probe:
        """Without the values that the run loaded and did not use."""
        dataset = Dataset(claim.dataset, self._subject, self.other_datasets(claim, command))
        options = in_force(probe.options, dataset, Method(claim, self._subject, self._opening))
        return probe.model_copy(update={"options": options})

    def confirm(
        self, claim: Claim, probe: Probe, command: Command, missing: str = ""
    ) -> Confirmation:
        program = self._code.programs.at(command.program)
        known = known_to(self._code, program, claim, self._subject)
        others = self.other_datasets(claim, command)
        siblings, start = self._siblings_of(claim), self._start(command.text)
        values = {each.name: each.value for each in probe.options}
        meanings = list(siblings.meanings(program, values)) if program else []
        agreeing = [each for each in meanings if not each.is_other]
        is_selected = siblings.is_selected(frozenset().union(*(each.words for each in agreeing)))
        selecting = [each for each in meanings if each.is_other or is_selected]
        said = confirm(
            claim, self._subject, probe, command, known, others, self._opening, missing, selecting
        )
        if start and siblings.is_of_another(start, start) and (its := siblings.labelled(start)):
            said.other_row = (
                f"{its.start.at} gives this command for {its.row.label}, and the claim is of"
                f" {claim.method}."
            )
        return said

    def other_datasets(self, claim: Claim, command: Command) -> set[str]:
        """As the repository names them."""
        dataset = Dataset(claim.dataset, self._subject)
        program = self._code.programs.at(command.program)
        listed = rivals.listed_with(dataset, filter(None, [program]))
        return listed | rivals.beside(dataset, self._code)

    def given(self, text: str) -> Command:
        start = self._start(text)
        return Command(text=text, program=start.program.path if start else "")

    def _start(self, text: str) -> Start | None:
        starts = filter(
            None, (start_of(c, self._code) for c in follow(self._code, "--command", text))
        )
        return min(starts, key=lambda start: (not start.trains, start.comes_first), default=None)

    def needs(self, command: Command) -> Needs:
        return needs_of(self._code, command.program)

    def source(self, command: Command) -> str:
        """The text of the modules that its program reaches."""
        program = self._code.programs.at(command.program)
        return "\n".join(module.text for module in program.modules) if program else ""

    def gpus(self, command: Command) -> int:
        """How many a launcher or an option demands. 0 if none does."""
        is_script = re.search(r"\.(ba)?sh\b", command.text)
        followed = follow(self._code, "--command", command.text) if is_script else []
        text = " ".join([command.text, *(word.text for each in followed for word in each.words)])
        if launched := re.search(_PROCESSES, text):
            nodes = re.search(r"--(?:nnodes|num_machines)[ =]+(\d+)", text)
            return int(launched[1]) * (int(nodes[1]) if nodes else 1)
        listed = [each.split(",") for each in re.findall(_GPUS, text)]
        counts = [len(each) if len(each) > 1 else int(each[0]) for each in listed]
        return max((count for count in counts if count > 1), default=0)

    @cached_property
    def _starts(self) -> list[Start]:
        return gather(self._code, self._subject)

    @cached_property
    def _chooser(self) -> Chooser:
        return Chooser([start for start in self._starts if start.trains], self._subject)

    def _select(self, label: str, files: Sequence[str]) -> None:
        if label not in self._on_dataset:
            trainings = [start for start in self._starts if start.trains]
            programs = {start.program for start in trainings}
            dataset = self._datasets[label] = ForDataset(label, self._code, self._subject, programs)
            self._on_dataset[label] = dataset.select(trainings) or dataset.reading(trainings, files)

    def _siblings_of(self, claim: Claim) -> Siblings:
        if (key := (claim.table, claim.method)) not in self._siblings:
            names, method = (
                RowNames(claim, self._subject),
                Method(claim, self._subject, self._opening),
            )
            self._siblings[key] = Siblings(names, method, self._starts, self._code)
        return self._siblings[key]

    def _for_method(
        self, claim: Claim, method: Method
    ) -> Iterator[tuple[Start, Start, Fit, Naming]]:
        """Each start on the dataset that can run the method: as it was, and as it does so."""
        siblings = self._siblings_of(claim)
        for start, fit in self._on_dataset[claim.dataset]:
            if (derived := siblings.derived(start)) is None:
                continue
            if siblings.is_selected(derived.stands_for):
                yield start, derived, fit, Naming.NAMED
            elif fitted := method.fitted(derived, self._code):
                yield start, fitted[0], fit, fitted[1]

    def _candidates(
        self, claim: Claim, method: Method, conditions: list[Condition]
    ) -> list[Candidate]:
        key, siblings = (claim.table, claim.dataset, claim.method), self._siblings_of(claim)
        if key not in self._of_method:
            self._of_method[key] = list(self._for_method(claim, method))
        found = []
        # Altering a command is slow, and the authors' own would outrank the result.
        for may_alter in (False, True):
            for before, start, fit, naming in self._of_method[key]:
                is_due = may_alter or not start.cost
                met = self._meeting(start, claim, conditions, may_alter) if is_due else None
                if met and not siblings.is_of_another(before, met[0]):
                    found.append(Candidate(met[0].completed(), fit, naming, met[1]))
            if any(map(self._chooser.is_exact, found)):
                break
        return found

    def _meeting(
        self, start: Start, claim: Claim, conditions: list[Condition], may_alter: bool
    ) -> tuple[Start, list[Condition]] | None:
        """With the conditions that it has no option for. None if an option rules one out."""
        values, unset = {name: given.value for name, given in start.run.values.items()}, []
        known = known_to(self._code, start.program, claim, self._subject)
        can_set = start.can_set
        for condition in conditions:
            option = condition.option_in(values, lambda n, v: known(n, v) * can_set(n))
            if option is None:
                worded = condition.worded_in(f"{start.source} {start.text}".lower())
                if worded is False:
                    return None
                unset += [condition] * (not worded and not condition.is_usual)
            elif not condition.holds(values[option]):
                if not (may_alter and (changed := condition.applied(start, option, self._code))):
                    return None
                start = changed
        return start, unset

    def _marks(self, claim: Claim, method: Method) -> list[str]:
        """What its label adds to a method's name."""
        labels = {each.method for each in self._subject.paper.claims if each.own}
        is_starred = claim.method.endswith("*") and claim.method.rstrip("* ") in labels
        return [*filter(None, [method.suffix]), *["*"] * is_starred]

    def _alike(self, chosen: Candidate, claim: Claim, method: Method) -> list[Claim]:
        """The cells of the table that differ only in what the command has no word for."""
        unexplained = set(chosen.unexplained)
        rest = set(qualifiers_of(claim)) - unexplained
        labels = {plain(method.stem), plain(method.name)}
        others = (
            each
            for each in self._subject.paper.claims
            if (each.table, each.dataset) == (claim.table, claim.dataset)
            if plain(split_label(each.method)[0]) in labels and rest <= set(qualifiers_of(each))
        )
        own = claim.method, *qualifiers_of(claim)
        return [each for each in others if (each.method, *qualifiers_of(each)) != own]

    def _command(self, chosen: Candidate, passed: list[Candidate], claim: Claim) -> Command:
        start = chosen.start.training()
        doubts = [*start.doubts, *(f"Nothing in it stands for {c}." for c in chosen.unexplained)]
        if carried := ", ".join(start.carried_over):
            doubts.append(f"Carried over from the command for {start.written_for}: {carried}.")
        if start.is_aside(self._subject) and not start.is_vouched_for(self._readme, self._subject):
            doubts.append(
                f"{start.at} seems to be of a side experiment, and no other command fits."
            )
        doubts += steps.beside(start, self._starts)
        others = [each for each, _ in self._on_dataset[claim.dataset]]
        doubts += switches.unasked(start, claim, others, self._readme, self._subject)
        if start.loads_weights:
            doubts.append("It starts from weights that it does not train.")
        if places := list(dict.fromkeys(each.start.at for each in passed)):
            doubts.append(f"Other commands fit too, and seem less likely: {', '.join(places[:3])}.")
        facts = {"text": start.text, "at": start.at, "program": start.program.path}
        is_vague = chosen.fit > Fit.ALIKE and not start.is_documented and bool(chosen.unexplained)
        is_vague = is_vague or start.cost >= 3 * REPLACED
        is_vague = is_vague or (start.comes_first and not start.is_documented)
        first = steps.before(start, self._starts, self._datasets[claim.dataset], self._readme)
        texts = [*(f"({each.text})" for each in first), start.text]
        facts["prepared"] = " && ".join(texts) if first else ""
        is_guess = is_vague or start.left_open > 2
        return Command(**facts, doubts=doubts, is_guess=is_guess, is_changed=start.is_changed)


def _is_peer(other: Claim, claim: Claim, chosen: Candidate) -> bool:
    """The command is no more that cell's than the claim's: it has no word for that one either."""
    differing = set(qualifiers_of(other)) - set(qualifiers_of(claim))
    is_unnamed = not any(each.is_usual or chosen.explains(each) for each in differing)
    return other.method == claim.method and bool(differing) and is_unnamed


def _is_of_another_task(program: Program, claim: Claim) -> bool:
    named = words(program.path)
    tasks = [m for task, m in vocabulary().tasks.items() if any(matches(task, w) for w in named)]
    return bool(tasks) and not any(claimed(claim).name in metrics for metrics in tasks)


def _names_metric(program: Program, claim: Claim) -> bool:
    """In a text of its own file, as it would where it prints it."""
    name, nodes = claimed(claim).name, program.modules[0].nodes
    texts = (n.value for n in nodes if isinstance(n, ast.Constant) and isinstance(n.value, str))
    return any(each.name == name for text in texts for each in label(text, name).metrics)


def _is_in(lines: list[str], candidate: Candidate) -> bool:
    paths = (candidate.start.source, candidate.start.program.path)
    return any(path.rpartition("/")[2] in line for path in paths for line in lines)


def _twins(claim: Claim, readme: str) -> set[str]:
    """A README with results on both `Heath` and `Heath (full)` has another experiment in "full"."""
    cells = re.findall(rf"(?i)\| *{re.escape(claim.dataset)} *(?:\((\w+)\))? *(?=\|)", readme)
    asked = words(" ".join([claim.method, *claim.conditions.values()]))
    return {each.lower() for each in cells if each and "" in cells} - set(asked)


def _distinct(candidates: list[Candidate]) -> list[Candidate]:
    found: dict[object, Candidate] = {}
    for candidate in candidates:
        found.setdefault(candidate.identity, candidate)
    return list(found.values())
