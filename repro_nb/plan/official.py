"""Turning a claim's plan into one that runs the authors' code."""

import re
from collections.abc import Mapping, Sequence

from repro_nb.core.evidence import Evidence
from repro_nb.core.official import Official, Remedy, reading_name
from repro_nb.core.paper import Value
from repro_nb.core.plan import Decision, Kind, Parameter, Plan, Task, Unit
from repro_nb.plan import recipes

TASK = Task(
    name="official",
    template="tasks/official.py",
    validation_seeds=0,
    seed_limit=20,
    search_trials=0,
    finalists=0,
)
ENVIRONMENT = ("python", "conda_packages", "packages", "packages_before")
"""The decisions that the lock follows from."""

_LINE = (".*", "one line")
_READING = (r"|(?!(.*\{%?\}){2})(?!.*\{%?\}.* (::|>>) ).*\{%?\}.*", "a line with {} or {%} once")
_PACKAGES = (r"([A-Za-z][\w.,<>=!~*+\[\]-]*( +|$))*", "names with optional versions")
# For each decision: what it is, a pattern for its values, and that pattern in words.
_PROTOCOL = {
    "data_at": ("the dataset's folder, or anywhere", r"(?!/|.*\.\.).*", "a path in the repository"),
    "downloads": ("what it may download, as ADDRESS#SHA256", r"(https?://\S+( +|$))*", "addresses"),
    "vary_seeds": ("shift the global seeds, or all", "global|all", "global or all"),
}
_ENVIRONMENT = {
    "python": ("its version; empty for the kernel's", r"([23]\.\d+)?", "a version such as 3.8"),
    "packages": ("from the Python Package Index", *_PACKAGES),
    "conda_packages": ("from conda-forge", *_PACKAGES),
    "packages_before": ("no later release", r"(\d{4}-\d\d-\d\d)?", "a date such as 2021-06-01"),
    "lock": ("the versions that were installed", *_PACKAGES),
}


def for_their_code(plan: Plan, official: Official, source: str, rules: Sequence[Remedy]) -> Plan:
    """`source` is the text of their program. Of our own plan, the claim and the data stay."""
    parameters = _parameters(official, rules)
    offers = {name: [_default(each)] for name, each in parameters.items()}

    found = starting_values(official, source, rules, {n: e.default for n, e in parameters.items()})
    if len(official.commands) == 1 and not official.commands[0].is_guess:
        (command,) = official.commands
        found["command"] = command.text, Evidence(kind="repository", place=command.origin)
    for name, (value, evidence) in found.items():
        by_rule = evidence.kind == "remedy"
        offered = offers[name][0].changed(
            value, "collective" if by_rule else "relational", evidence
        )
        offers[name].insert(0, offered)
    unread = {"reader": Unit(name=plan.dataset.name, code=""), "missing": False}
    setup = plan.setup and plan.setup.model_copy(
        update={"open": [each for each in plan.setup.open if each.topic == "runs"]}
    )
    return Plan(
        target=plan.target,
        task=TASK,
        dataset=plan.dataset.model_copy(update=unread),
        model=None,
        requirements=[],
        parameters=parameters,
        offers=offers,
        obstacles=[each for each in plan.obstacles if each.kind == "unit"],
        doubts=plan.doubts,
        setup=setup,
        text=plan.text,
        averaged=plan.averaged,
        official=official,
    )


def starting_values(
    official: Official, source: str, rules: Sequence[Remedy], values: Mapping[str, Value]
) -> dict[str, tuple[Value, Evidence]]:
    """What the imports need, with the remedies that the code shows signs of or has needed."""
    imports = Evidence(kind="repository", place=f"the imports of {official.program}")
    first = recipes.first_recipe(official.needs)
    found = {name: (value, imports) for name, value in first.items() if value != values[name]}
    for remedy in (each for each in rules if not each.replaces):
        if official.checkout.commit in remedy.commits or re.search(remedy.sign, source):
            current = {**values, **{name: value for name, (value, _) in found.items()}}
            evidence = Evidence(kind="remedy", detail=remedy.name)
            changes = recipes.changed_by(remedy, official, current)
            for name, value in changes.items():
                adds = name == "shims" and name in found
                found[name] = value, evidence.after(found[name][1]) if adds else evidence
    return found


def _parameters(official: Official, rules: Sequence[Remedy]) -> dict[str, Parameter]:
    shims = sorted(each.shim for each in rules if each.shim)
    protocol = {"command": ("run from the repository's root", *_LINE)}
    protocol |= {reading_name(m): (f"where a run gives {m}", *_READING) for m in official.claims}
    some = f"some of {', '.join(shims)}"
    listed = (
        "fixes that let old code run on newer libraries",
        rf"(({'|'.join(shims)})( +|$))*",
        some,
    )
    tables: dict[Kind, dict[str, tuple[str, str, str]]] = {
        "protocol": protocol | _PROTOCOL,
        "training": {"shims": listed} | _ENVIRONMENT,
    }
    found = {
        name: Parameter(
            name=name,
            kind=kind,
            default="",
            definition=definition,
            pattern=pattern,
            allowed=allowed,
            verbatim=True,
        )
        for kind, table in tables.items()
        for name, (definition, pattern, allowed) in table.items()
    }
    found["vary_seeds"].default = "global"
    found["exit_code"] = Parameter(
        name="exit_code",
        kind="protocol",
        default=0,
        definition="that is accepted besides 0",
        minimum=0,
        maximum=125,
    )
    return found


def _default(parameter: Parameter) -> Decision:
    facts = parameter.model_dump(include={"name", "kind"})
    evidence = Evidence(kind="default", by="template")
    return Decision(**facts, value=parameter.default, source="default", evidence=evidence)
