"""The parameters that an authored unit brings, and the values that they get."""

import builtins
import keyword
import re

from repro_nb.author import paper_text
from repro_nb.core.authoring import OwnParameter, Slot
from repro_nb.core.errors import ReproError
from repro_nb.core.evidence import Evidence
from repro_nb.core.history import DecisionEdit, Declared, Patch
from repro_nb.core.paper import Setting, Value
from repro_nb.core.plan import LOSS, LOWER_IS_BETTER, Decision, Kind, Parameter
from repro_nb.judge.experiment import Experiment
from repro_nb.notebook import patching
from repro_nb.papers.settings.lexicon import wordings
from repro_nb.papers.settings.numbers import NUMBER, parse_number, respell
from repro_nb.plan.authored import known_values, offers_for
from repro_nb.plan.recovery import default_of
from repro_nb.plan.scope import place

RUN_NAMES = {
    "data",
    "raw",
    "decisions",
    "seed",
    "seeds",
    "workers",
    "experiments",
    "report",
    "display",
}
_AUTHOR = "the unit's author"
_GRID = re.compile(r"(?is)(?:\b(?:tun|search|rang|choos|chosen|select|var[iy])|∈).*[{\[][^}\]]*,")
"""The values that a paper tried state none of them."""


def declare(
    now: Experiment, slot: Slot, wanted: list[OwnParameter], patch: Patch, *, own_loss: bool
) -> None:
    """`own_loss` says that the unit's code computes a loss, so that it can give names to it."""
    paper, claim = now.folder.manifest.paper, now.plan.target.claim
    related = "relational" not in now.plan.without
    known = known_values(now.folder.graph(), paper, claim, related) if wanted else []
    has_loss = slot == "model" and LOSS in now.folder.manifest.plan.parameters
    new, earlier = [], _quoted_earlier(now, slot)
    unquoted = [OwnParameter(name=n, default=now.plan.parameters[n].default) for n in earlier]
    for own in _by_name(unquoted + wanted):
        if has_loss and own.name == LOSS and own in wanted:
            _declare_loss(now, own, patch, own_loss)
            continue
        if own.name in now.decisions:
            _declare_again(now, slot, own, patch, was_quoted=own.name in earlier)
            continue
        if keyword.iskeyword(own.name) or own.name in {*dir(builtins), *RUN_NAMES}:
            raise ReproError(f"A parameter cannot be named {own.name}. Rename it.")
        parameter = _parameter(own, searched=slot == "model")
        offers = offers_for(parameter, known + _quoted(now, own))
        offers.sort(key=_precedence)
        patch.declared.append(Declared(parameter=parameter, offers=offers))
        new.append(own.name)
    if (cell := now.notebook.cell("decisions")) is not None and new:
        pairs = "".join(f"    {name}={name},\n" for name in new)
        more = f"{cell.source}\ndecisions.update(  # the {slot} unit's own\n{pairs})"
        patch.cells.append(patching.cell_edit(cell.id, cell.source, more))


def not_taken(now: Experiment, slot: Slot, wanted: list[OwnParameter]) -> list[str]:
    """Once the unit is applied: each value that the notebook does not use, and why."""
    found = []
    for own in _by_name(wanted):
        decision, parameter = now.decisions[own.name], now.plan.parameters[own.name]
        if not _fits(parameter, own.default, [decision.value]):
            found.append(
                f"{own.name} is {decision.value}, not {own.default}. {_why(decision, slot)}"
            )
        if own.options and (parameter.kind == "protocol" or decision.source in ("user", "stated")):
            found.append(f"{own.name} is not searched, so its options are not tried.")
        elif left := [each for each in own.options if not _fits(parameter, each, _tried(now, own))]:
            found.append(
                f"The search for {own.name} keeps the notebook's own options, without"
                f" {', '.join(map(str, left))}."
            )
    return found


def _by_name(wanted: list[OwnParameter]) -> list[OwnParameter]:
    return list({each.name: each for each in wanted}.values())


def _precedence(offer: Decision) -> tuple[bool, bool]:
    """The paper's words outrank the graph's record of them. Sorting keeps the order of the rest."""
    return offer.source != "stated", offer.evidence.kind == "record"


def _kind(slot: Slot) -> Kind:
    return "training" if slot == "model" else "protocol"


def _tried(now: Experiment, own: OwnParameter) -> list[Value]:
    return [now.values[own.name], *now.plan.parameters[own.name].options]


def _fits(parameter: Parameter, value: Value, among: list[Value]) -> bool:
    try:
        return parameter.accept(value) in among
    except ReproError:
        return False


def _why(decision: Decision, slot: Slot) -> str:
    by_user = f"Only the user can change it, with `--set {decision.name}=…`."
    by_repair = "`repro propose` can change it"
    if decision.source == "user":
        return "The user set it, and that outranks the paper."
    if decision.kind != _kind(slot):
        return f"It is a {decision.kind} decision, out of the {slot} unit's reach. {by_user}"
    if decision.source == "stated":
        way = f"{by_repair}, as a reported deviation." if slot == "model" else by_user
        return f"That value is stated ({decision.evidence}), and keeps its precedence. {way}"
    way = f" Or {by_repair}." if slot == "model" else ""
    return (
        f"That value ({decision.evidence}) outranks a unit's default. A quote of the paper's words"
        f" for yours makes it stated.{way}"
    )


def _quoted_earlier(now: Experiment, slot: Slot) -> list[str]:
    """The names whose value still rests on a quote from a submission for this slot."""
    declared = (d for r in now.submissions if r.subject == slot for d in r.patch.declared)
    names = dict.fromkeys(each.parameter.name for each in declared)
    return [n for n in names if any(e.evidence.by == _AUTHOR for e in now.plan.offers.get(n, ()))]


def _declare_again(
    now: Experiment, slot: Slot, own: OwnParameter, patch: Patch, *, was_quoted: bool
) -> None:
    """The notebook has the name already, so the value competes with those on offer."""
    before, parameter = now.decisions[own.name], now.plan.parameters[own.name]
    quoted, planned = _quoted(now, own), now.folder.manifest.plan.parameters
    theirs = own.name not in planned
    sets_default = theirs or own.name == LOWER_IS_BETTER
    if before.kind != _kind(slot) or not (quoted or was_quoted or sets_default):
        return
    offers = list(now.plan.offers[own.name])
    if quoted or was_quoted:
        offers = [each for each in offers if each.evidence.by != _AUTHOR]
    withdrawn = was_quoted and before.evidence.by == _AUTHOR
    value = parameter.accept(own.default) if quoted or sets_default else planned[own.name].default
    if quoted:
        offers.append(quoted[0].model_copy(update={"value": value, "kind": before.kind}))
        offers.sort(key=_precedence)
        takes = before.source != "user" and offers[0].value == value
    elif sets_default:
        offers = [
            e.model_copy(update={"value": value}) if e.source == "default" else e for e in offers
        ]
        takes = before.source == "default" or withdrawn
    else:
        takes = withdrawn
    parameter = parameter.model_copy(update={"default": value} if takes else {})
    if theirs and own.options and before.kind == "training":
        parameter.options, parameter.search_round = [*map(parameter.accept, own.options)], 1
    if (parameter, offers) != (now.plan.parameters[own.name], now.plan.offers[own.name]):
        patch.declared.append(Declared(parameter=parameter, offers=offers))
    after = offers[0] if quoted or withdrawn else before.model_copy(update={"value": value})
    if takes and after != before:
        patch.decisions.append(DecisionEdit(before=before, after=after))


def _declare_loss(now: Experiment, own: OwnParameter, patch: Patch, own_loss: bool) -> None:
    """The loss is part of the method, so its author outranks what other papers train with."""
    planned, before = now.folder.manifest.plan, now.decisions[LOSS]
    parameter = planned.parameters[LOSS].model_copy()
    if own_loss and parameter.pattern:
        names = [re.escape(str(each).strip().lower()) for each in (own.default, *own.options)]
        parameter.pattern = "|".join(dict.fromkeys([*parameter.pattern.split("|"), *names]))
    try:
        parameter.default, *parameter.options = map(parameter.accept, [own.default, *own.options])
    except ReproError as error:
        raise ReproError(f"{error} For another loss, define `criterion` in the unit.") from None
    parameter.search_round, parameter.of_unit = 1 if own.options else None, True
    quoted = [each.model_copy(update={"value": parameter.default}) for each in _quoted(now, own)]
    offers = [e for e in planned.offers[LOSS] if e.source == "stated" or e.from_authors]
    offers = sorted([*offers, *quoted, default_of(parameter)], key=_precedence)
    if (parameter, offers) == (now.plan.parameters[LOSS], now.plan.offers[LOSS]):
        return
    patch.declared.append(Declared(parameter=parameter, offers=offers))
    if before.source != "user" and offers[0] != before:
        patch.decisions.append(DecisionEdit(before=before, after=offers[0]))


def _quoted(now: Experiment, own: OwnParameter) -> list[Decision]:
    """A value that the reader missed is stated if its author shows the words that hold it."""
    if not own.quote.strip():
        return []
    words, passages = _unspaced(own.quote), paper_text.passages(now.folder)
    found = next((each for each in passages if words in _unspaced(each.text)), None)
    if found and _is_grid(own.quote, own.default):
        return []
    if found and isinstance(own.default, bool) and not gives(own.quote, own.name, own.default):
        return []  # no words spell a switch, so it stays the author's reading
    if found is None or not gives(own.quote, own.name, own.default):
        fault = "is not in the paper" if found is None else f"does not hold {own.default}"
        raise ReproError(f"The quote for {own.name} {fault}. Copy it exactly, or leave it out.")
    where = place(Setting(name=own.name, value=own.default, section=found.section, page=found.page))
    evidence = Evidence(kind="sentence", place=where, by=_AUTHOR)
    fields = {"name": own.name, "value": own.default, "evidence": evidence}
    return [Decision(**fields, kind="training", source="stated")]


def gives(quote: str, name: str, value: Value) -> bool:
    """Whether these words state the value, so that nobody had to infer it."""
    worded = (each for each in wordings() if (each.name, each.value) == (name, value))
    held = _holds(quote, value) or any(each.pattern.search(quote) for each in worded)
    return held and not _is_grid(quote, value)


def _is_grid(quote: str, value: Value) -> bool:
    return not isinstance(value, str) and bool(_GRID.search(quote))


def _holds(quote: str, value: Value) -> bool:
    """A list of numbers, given as text, may be punctuated in any way."""

    def numbers(text: str) -> list[float | None]:
        signed = re.sub(r"(?<![\w^.)])- ?(?=\.?\d)", "~", respell(text))
        found = re.findall(f"(~?)({NUMBER})", signed, re.I)
        return [n and -n if minus else n for minus, each in found for n in [parse_number(each)]]

    printed = numbers(quote)
    if not isinstance(value, str):
        return value in printed
    if re.fullmatch(r"[1-9]\d*(?::[1-9]\d*)+", value):
        parts = [int(each) for each in value.split(":")]
        forms = ([whole * each / sum(parts) for each in parts] for whole in (sum(parts), 100, 1))
        if len(parts) == 2 and len(printed) == 1:  # one share gives the other
            return "%" in quote and printed[0] in [each / sum(parts) for each in parts]
        return any(printed[at : at + len(f)] == f for f in forms for at in range(len(printed)))
    if re.fullmatch(r"[-\d\s.,;()\[\]]+", value) and (listed := numbers(value)):
        return any(printed[at : at + len(listed)] == listed for at in range(len(printed)))
    return value.casefold() in _unspaced(quote)


def _unspaced(text: str) -> str:
    return "".join(respell(text).casefold().split())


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
