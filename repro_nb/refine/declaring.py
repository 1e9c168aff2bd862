"""The parameters that an authored unit brings, and the values that they get."""

import builtins
import keyword
import re

from repro_nb.knowledge.general import known_values, offers_for
from repro_nb.knowledge.stated import place
from repro_nb.notebook import patching
from repro_nb.papers.passages import all_passages
from repro_nb.papers.settings.numbers import NUMBER, parse_number, respell
from repro_nb.records.authoring import OwnParameter, Slot
from repro_nb.records.errors import ReproError
from repro_nb.records.evidence import Evidence
from repro_nb.records.history import DecisionEdit, Declared, Patch
from repro_nb.records.paper import Setting, Value
from repro_nb.records.plan import LOWER_IS_BETTER, Decision, Parameter
from repro_nb.refine.standing import Standing

RUN_NAMES = {"data", "raw", "decisions", "seed", "seeds", "workers", "report", "display"}


def declare(now: Standing, slot: Slot, wanted: list[OwnParameter], patch: Patch) -> None:
    kind = "training" if slot == "model" else "protocol"
    paper, claim = now.folder.manifest.paper, now.plan.target.claim
    related = "relational" not in now.plan.without
    known = known_values(now.folder.graph(), paper, claim, related) if wanted else []
    for own in {each.name: each for each in wanted}.values():
        if own.name in now.decisions:
            before, declared = now.decisions[own.name], now.notebook.declared
            theirs = own.name in declared or own.name == LOWER_IS_BETTER
            if theirs and (before.kind, before.source) == (kind, "default"):
                value = now.plan.parameters[own.name].accept(own.default)
                after = before.model_copy(update={"value": value})
                patch.decisions += [DecisionEdit(before=before, after=after)] * (after != before)
            continue
        if keyword.iskeyword(own.name) or own.name in {*dir(builtins), *RUN_NAMES}:
            raise ReproError(f"A parameter cannot be named {own.name}. Rename it.")
        parameter = _parameter(own, searched=slot == "model")
        offers = offers_for(parameter, known + _quoted(now, own))
        offers.sort(key=lambda each: each.source != "stated")
        patch.declared.append(Declared(parameter=parameter, offers=offers))
    if (cell := now.notebook.cell("decisions")) is not None and patch.declared:
        pairs = "".join(f"    {e.parameter.name}={e.parameter.name},\n" for e in patch.declared)
        more = f"{cell.source}\ndecisions.update(  # the {slot} unit's own\n{pairs})"
        patch.cells.append(patching.cell_edit(cell.id, cell.source, more))


def _quoted(now: Standing, own: OwnParameter) -> list[Decision]:
    """A value that the reader missed is stated if its author shows the words that hold it."""
    if not own.quote.strip():
        return []
    words = "".join(respell(own.quote).casefold().split())
    passages = all_passages(now.folder.manifest.paper)
    found = next(
        (p for p in passages if words in "".join(respell(p.text).casefold().split())), None
    )
    numbers = map(parse_number, re.findall(NUMBER, respell(own.quote), re.I))
    held = (
        own.default.casefold() in words if isinstance(own.default, str) else own.default in numbers
    )
    if found is None or not held:
        fault = "is not in the paper" if found is None else f"does not hold {own.default}"
        raise ReproError(f"The quote for {own.name} {fault}. Copy it exactly, or leave it out.")
    where = place(Setting(name=own.name, value=own.default, section=found.section, page=found.page))
    evidence = Evidence(kind="sentence", place=where, by="the unit's author")
    fields = {"name": own.name, "value": own.default, "evidence": evidence}
    return [Decision(**fields, kind="training", source="stated")]


def _parameter(own: OwnParameter, *, searched: bool) -> Parameter:
    default: Value = own.default
    if type(default) is int and any(isinstance(each, float) for each in own.options):
        default = float(default)
    parameter = Parameter(
        name=own.name,
        kind="training" if searched else "protocol",
        default=default,
        definition="".join(filter(str.isprintable, own.definition)) or "declared by the unit",
        sets_scale=own.name == "epochs" and not isinstance(default, str),
        of_unit=True,
    )
    parameter.default = parameter.accept(default)
    if searched and own.options:
        parameter.options = [parameter.accept(each) for each in own.options]
        parameter.search_round = 1
    return parameter
