"""An author's tools. MCP serves these methods, a model calls them, and the commands wrap them.

A method's signature and docstring are all that an author is told of it. None gives the reported
value or a test result, and none can approve, unlock or choose a kernel.
"""

import functools
import inspect
import json
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, ConfigDict, Field, ValidationError, create_model

from repro_nb.author import briefs, neighbours, official, paper_text, parameters, units
from repro_nb.core.authoring import (
    MOST_CODE,
    Code,
    Draft,
    Excerpt,
    NewSource,
    OpenUnits,
    Outcome,
    OwnParameter,
    Passages,
    RepairBrief,
    RepairPlan,
    Slot,
    Trial,
)
from repro_nb.core.errors import ReproError
from repro_nb.core.history import Attempt, Repair
from repro_nb.core.paper import Value
from repro_nb.execution import kernels
from repro_nb.execution.packages import provide
from repro_nb.graph import user_query
from repro_nb.judge import faithfulness
from repro_nb.judge.experiment import Experiment
from repro_nb.notebook import slots
from repro_nb.papers.passages import best_matches
from repro_nb.report.next_step import next_step
from repro_nb.repos import neighbours_units
from repro_nb.runs import trial
from repro_nb.runs.runner import Runner, Stop
from repro_nb.store import ledger
from repro_nb.store.folder import Folder

Answer = TypeVar("Answer", bound=BaseModel)
Packages = Annotated[list[str] | None, Field(description="Further packages that it imports.")]

MOST_CHARACTERS = 200_000


@dataclass
class Reading:
    """The tools that change nothing in the folder, and run none of its code."""

    folder: Folder

    def search_paper(self, query: str = "", most_characters: int = 8000) -> Passages:
        """The paper's passages that best match some plain words. No words give its opening."""
        require_length(most_characters)
        found = best_matches(paper_text.passages(self.folder), query, most_characters)
        return Passages(passages=[Excerpt(**each.model_dump()) for each in found])

    def read_section(self, section: str = "", part: int = 1) -> Passages:
        """A whole section or appendix, by its number or title. No name gives their list."""
        return Passages(passages=paper_text.section(self.folder, section, part))

    def query_graph(self, sparql: str) -> dict[str, Any]:
        """A SPARQL SELECT or ASK over the graph of papers, techniques, units and decisions.

        The prefixes rn, paper, technique, unit, dataset, task, skos, dct, mls, cito and prov are
        bound. `SELECT * { ?term rdfs:comment ?meaning }` explains the vocabulary.
        """
        neighbours.require(self.folder.plan, "relational", "collective")
        graph = self.folder.graph()
        graph.update("without_results")
        return user_query.answer(graph, sparql)

    def read_unit(self, name: str) -> Code:
        """The code of a neighbour's method, or of any other unit of the graph, by its name."""
        return Code(units=neighbours.unit(self.folder, name))

    def read_code(self, path: str = "", first_line: int = 1) -> str:
        """A file of the authors' repository, where that is run. No path gives their list."""
        now = Experiment(self.folder)
        return paper_text.mask(self.folder)(official.source(now.twin or now, path, first_line))

    def open_units(self, slot: Slot | None = None) -> OpenUnits:
        """The open slots, and for the next: its interface, passages, and what the graph offers."""
        now = Experiment(self.folder)
        wanted = [_slot(now, slot)] if slot else now.open_slots[:1]
        if wanted == ["model"]:
            neighbours_units.supply(
                self.folder.manifest.paper, now.plan, self.folder.manifest.blind
            )
        return OpenUnits(
            folder=str(self.folder.path),
            open_units=list(now.open_slots),
            brief=briefs.unit_brief(now, wanted[0]) if wanted else None,
            next_step=next_step(now),
        )

    def findings(self) -> RepairBrief:
        """What the last attempt found, with the cells and decisions that a repair may change."""
        return briefs.repair_brief(Experiment(self.folder)).model_copy(update={"passages": []})


@dataclass
class Tools(Reading):
    """All the tools. The caller holds the folder's lock."""

    runner: Runner
    writer: units.Writer
    allowed: Collection[str]
    """The packages that may be installed unasked."""
    only_propose: bool = False
    diagnosis: str = ""
    """What the repairs answer, where that is not the last attempt's finding."""

    def try_code(
        self,
        code: Annotated[str, Field(max_length=MOST_CODE)],
        seconds: Annotated[float, Field(gt=0, le=600)] = 120,
    ) -> Trial:
        """Run Python in a fresh kernel of the sandbox, and get what it prints. Nothing is kept.

        It follows the notebook's cells, so it has `data` (training and validation rows),
        `decisions` and the submitted unit, unless it defines the method anew. To train and score:
        `fit(decisions, 0)[1]["validation"]`, for the seeds 0 to 2. The data are prepared already,
        so other `decisions` do not change them. It has no test data, and none before the data unit.
        """
        return trial.run(self.runner, Experiment(self.folder), code, seconds)

    def submit_unit(
        self,
        code: Annotated[str, Field(description="Plain Python that meets the slot's interface.")],
        check: Annotated[
            str, Field(description="Asserts a property of the unit. Once given, it is fixed.")
        ] = "",
        slot: Slot | None = None,
        documentation: Annotated[str, Field(description="How it works, in your own words.")] = "",
        parameters: list[OwnParameter] | None = None,
        requirements: Packages = None,
    ) -> Outcome:
        """Put a unit into the next open slot and check it.

        Submit again to replace its code. A quote that you do not repeat is then withdrawn.
        """
        unit = {"code": code, "check": check, "documentation": documentation}
        lists = {"parameters": parameters or [], "requirements": requirements or []}
        return self.take(unit | lists, slot)

    def withdraw_unit(self, slot: Slot) -> dict[str, Any]:
        """Take back a unit whose check is wrong, with all built on it. The report will say so."""
        now = Experiment(self.folder)
        if self.folder.looks or units.fixed_check(now, slot) is None:
            raise ReproError(
                "Only a submitted unit can be withdrawn, before a look at the test set."
            )
        log = [each for each in ledger.applied(self.folder) if each.diagnosis != "calibration"]
        since = log[min(n for n, r in enumerate(log) if r.patch.unit and r.subject == slot) :]
        if any(each.diagnosis in ("user", "review") or each.approved for each in since):
            raise ReproError("The user has made changes since, and only they can undo those.")
        for repair in reversed(since):
            ledger.revert(self.folder, repair, by_user=False)
        return {"open_units": Experiment(self.folder).open_slots}

    def propose_repair(
        self,
        cause: Annotated[str, Field(description="The root cause.")],
        action: Annotated[str, Field(description="The change, in one line.")],
        cells: list[NewSource] | None = None,
        decisions: Annotated[
            dict[str, Value] | None, Field(description="New values of training decisions.")
        ] = None,
        requirements: Packages = None,
        risk: str = "",
        expected: str = "",
    ) -> Outcome:
        """Change the method's cells or training decisions, whole or not at all, and check them."""
        plan = {"cause": cause, "action": action, "risk": risk, "expected": expected}
        lists = {"cells": cells or [], "requirements": requirements or []}
        valid_plan = valid(RepairPlan, {**plan, **lists, "decisions": decisions or {}})
        repair = units.from_plan(Experiment(self.folder), valid_plan, self.writer, self.allowed)
        repair.diagnosis = self.diagnosis or repair.diagnosis
        repair.needs_approval |= any(each.patch == repair.patch for each in self._refused())
        return self._apply(repair, wait=self.only_propose)

    def take(self, unit: dict[str, Any], name: str | None) -> Outcome:
        """A unit in the form of a `Draft`, whose check may be left out once it is fixed."""
        now = Experiment(self.folder)
        slot = _slot(now, name)
        if not (check := unit.get("check") or units.fixed_check(now, slot)):
            raise ReproError("A new unit needs a check: Python that asserts a property of it.")
        draft = valid(Draft, unit | {"check": check})
        if paper_text.is_copied(self.folder, draft.documentation):
            raise ReproError("The documentation copies the paper. Explain it in your own words.")
        repair = units.from_draft(now, slot, draft, self.writer, self.allowed)
        refused = any((r.diagnosis, r.subject) == ("unit", slot) for r in self._refused())
        repair.needs_approval |= refused and slot in now.open_slots
        outcome = self._apply(repair)
        if outcome.applied:
            now = Experiment(self.folder)
            outcome.declared = {each.name: now.decisions[each.name] for each in draft.parameters}
            outcome.not_taken = parameters.not_taken(now, slot, draft.parameters)
        return outcome

    def _refused(self) -> list[Repair]:
        """What the user has turned down, a model does not make again unasked."""
        log = self.folder.manifest.repairs if self.writer.origin == "model" else []
        return [each for each in log if each.status in ("undone", "rejected")]

    def _apply(self, repair: Repair, *, wait: bool = False) -> Outcome:
        kernel, needed = self.runner.kernel, repair.patch.requirements
        if repair.patch.cells or needed:
            kernels.require_sandbox(kernel)
        if needed and not repair.needs_approval:
            provide(kernel, sorted([*self.folder.notebook().record["requirements"], *needed]))
        repair = ledger.record(self.folder, repair)
        if repair.needs_approval or wait:
            self.runner.say(f"  Proposed, and waiting for your approval: {repair.action}")
            return self._outcome(applied=False)
        ledger.apply(self.folder, repair)
        self.runner.say(f"  Applied: {repair.action}")
        now, attempt = Experiment(self.folder), None
        if now.needs_check:
            with suppress(Stop):  # the next run checks it
                attempt = self.runner.attempt(now, ["check"], "checking the unit", {})
        return self._outcome(applied=True, attempt=attempt)

    def _outcome(self, *, applied: bool, attempt: Attempt | None = None) -> Outcome:
        now = Experiment(self.folder)
        return Outcome(
            folder=str(self.folder.path),
            applied=applied,
            passed=applied and not now.needs_check,
            findings=attempt.findings if attempt else [],
            traceback=briefs.traceback(attempt.execution.failure if attempt else None),
            printed=briefs.printed(self.folder.executed(attempt)) if attempt else "",
            missing=faithfulness.missing(now),
            open_units=list(now.open_slots),
            next_step=next_step(now),
        )


READING: tuple[str, ...] = ("search_paper", "read_section", "query_graph", "read_unit", "read_code")
READING += ("open_units", "findings")
NAMES = (*READING, "try_code", "submit_unit", "withdraw_unit", "propose_repair")


@functools.cache
def arguments_of(name: str) -> type[BaseModel]:
    _, *given = inspect.signature(getattr(Tools, name)).parameters.values()
    fields: Any = {
        p.name: (p.annotation, ... if p.default is p.empty else p.default) for p in given
    }
    return create_model(name, __config__=ConfigDict(extra="forbid"), **fields)


def described() -> list[dict[str, Any]]:
    """Each tool's name, description and parameters, as a request to a model has them."""
    return [
        {
            "name": name,
            "description": inspect.getdoc(getattr(Tools, name)),
            "parameters": arguments_of(name).model_json_schema(),
        }
        for name in NAMES
    ]


def call(tools: Tools, name: str, arguments: str) -> object:
    """By a name and JSON that a model wrote."""
    if name not in NAMES:
        raise ReproError(f"There is no such tool. There are: {', '.join(NAMES)}.")
    try:
        # Not strict: models often break the lines of code inside a string.
        given = json.dumps(json.loads(arguments.strip() or "{}", strict=False))
        checked = arguments_of(name).model_validate_json(given)
    except ValidationError as error:
        raise _invalid(f"call of {name}", error) from None
    except (ValueError, RecursionError) as error:
        raise ReproError(f"The arguments are not valid JSON ({error}).") from None
    return getattr(tools, name)(**dict(checked))


def valid(kind: type[Answer], given: object) -> Answer:
    try:
        return kind.model_validate(given)
    except ValidationError as error:
        raise _invalid("unit" if kind is Draft else "repair plan", error) from None


def require_length(characters: int) -> None:
    if not 0 < characters <= MOST_CHARACTERS:
        raise ReproError(f"Ask for 1 to {MOST_CHARACTERS:,} characters.")


def _invalid(what: str, error: ValidationError) -> ReproError:
    first = error.errors()[0]
    where = ".".join(map(str, first["loc"]))[:80] or "it"
    return ReproError(
        f"That is no valid {what}: {where}: {first['msg']}. Mend it and send it again."
    )


def _slot(now: Experiment, name: str | None) -> Slot:
    known = slots.slots(now.plan)
    if not known:
        raise ReproError(
            "The graph supplied this method, so no part is open. A repair can change its cells."
        )
    if name is None:
        if not now.open_slots or (now.submissions and now.needs_check):
            name = now.submissions[0].subject if now.submissions else "model"
        else:
            name = now.open_slots[0]
    for each in known:
        if each == name:
            return each
    raise ReproError(f"This notebook has no part {name!r}. Name one of: {', '.join(known)}.")
