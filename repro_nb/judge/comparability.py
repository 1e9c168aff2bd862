"""Whether two methods' runs took the same test: the same examples, scored in the same way."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Literal

from repro_nb.core.paper import Value
from repro_nb.core.protocol import CHOICE_OF_WEIGHTS, OF_ONE_ROW
from repro_nb.core.variants import SUBSETS

Values = Mapping[str, Value]

_OF_THE_METHOD = frozenset(
    {*CHOICE_OF_WEIGHTS, *OF_ONE_ROW, *SUBSETS, "steps", "evaluation_interval"}
    | {"node_attributes", "image_size", "context_length", "shots", "prompt", "chat_template"}
)
"""What a method learns from, or is shown of an example. Any other decision may change the test."""

_MATTERS_IF: dict[str, Callable[[Values], bool]] = {
    "lookback": lambda values: not values.get("lookback_crosses_split"),
    "scaling": lambda values: values.get("error_scale") == "scaled",
    "target_column": lambda values: values.get("variables") != "all",
    **dict.fromkeys(
        ("labels_per_class", "validation_size"), lambda values: values.get("split") == "random"
    ),
    **dict.fromkeys(
        ("ignored_columns", "numeric_columns", "categorical_columns"),
        lambda values: values.get("incomplete_rows") == "drop",
    ),
}
"""Decisions that the templates let reach the test only together with another."""

_SCORERS = {
    "template": "a template",
    "written": "code written for it",
    "authors": "the authors' code",
}


@dataclass(frozen=True)
class Conditions:
    """Those under which one method was tested."""

    values: Values = field(default_factory=dict)
    """Its protocol decisions."""
    defaults: Values = field(default_factory=dict)
    scorer: Literal["template", "written", "authors"] = "template"
    scale: float = 1.0

    def shapes_the_test(self, name: str) -> bool:
        if name in _OF_THE_METHOD or name not in self.values:
            return False
        known = self.scorer == "template" and name in _MATTERS_IF
        return not known or _MATTERS_IF[name](self.values)


def difference(one: Conditions, other: Conditions) -> str:
    """Why their results cannot be set against each other. Empty if they can."""
    if one.scorer != other.scorer:
        return f"one was scored by {_SCORERS[one.scorer]}, the other by {_SCORERS[other.scorer]}"
    if one.scale != other.scale:
        return "their numbers are in different units"
    # A method that lacks a decision runs as with its default.
    defaults = {**one.defaults, **other.defaults}
    ours, theirs = ({**defaults, **each.values} for each in (one, other))
    found = [
        f"{name} {ours.get(name)} against {theirs.get(name)}"
        for name in sorted({*one.values, *other.values})
        if ours.get(name) != theirs.get(name)
        and (one.shapes_the_test(name) or other.shapes_the_test(name))
    ]
    return f"the test examples or their scoring differ ({'; '.join(found)})" * bool(found)
