"""The role that each column of the user's own files has."""

from collections.abc import Mapping
from dataclasses import dataclass

from repro_nb.core.paper import Value
from repro_nb.core.plan import Columns

_WORDS = {
    "label_column": "target",
    "numeric_columns": "numbers",
    "categorical_columns": "categories",
    "ignored_columns": "left out as you asked",
}
_FILLINGS: dict[Value, str] = {
    "none": "left to the model",
    "zero": "0",
    "most_frequent": "the training rows' most frequent value",
}


def named(decisions: Mapping[str, Value], inferred: Mapping[str, str]) -> dict[str, str]:
    """The target and the features first. `inferred` lists also those that the user named."""
    given = {n: str(v) for n, v in decisions.items() if str(v).lower() not in ("auto", "none")}
    found = {_WORDS.get(n, n.replace("_", " ")): str(v) for n, v in {**given, **inferred}.items()}
    return {role: found[role] for role in (*_WORDS.values(), *found) if role in found}


def is_stale(columns: Columns, values: Mapping[str, Value]) -> bool:
    return any(values.get(name, value) != value for name, value in columns.under.items())


def current(columns: Columns | None, values: Mapping[str, Value]) -> dict[str, str]:
    """After an edit of the notebook, only what its decisions name is known."""
    if columns and is_stale(columns, values):
        return named({name: values.get(name, "auto") for name in columns.under}, {})
    roles = dict(columns.roles) if columns else {}
    if "rows with blanks" in roles and "incomplete_rows" in values:
        roles["blanks"] = _blanks(values)
    return roles


def _blanks(values: Mapping[str, Value]) -> str:
    if values["incomplete_rows"] == "drop":
        return "their rows are dropped"
    number = _FILLINGS.get(values["imputation"], f"the training rows' {values['imputation']}")
    category = _FILLINGS["most_frequent"]
    if values["category_imputation"] == "none":
        category = "a category of its own"
    return f"among numbers, {number}; among categories, {category}"


def _count(columns: Columns | None, role: str) -> int:
    roles = columns.roles if columns else {}
    return int(roles.get(role, "0").partition(", ")[0].replace(",", ""))


def rows_used(columns: Columns | None, values: Mapping[str, Value]) -> int | None:
    """Of a table that has been read."""
    if not (rows := _count(columns, "rows")) or "incomplete_rows" not in values:
        return None
    return rows - _count(columns, "rows with blanks") * (values["incomplete_rows"] == "drop")


@dataclass(frozen=True)
class Gaps:
    """The blanks of a table."""

    columns: tuple[tuple[str, str], ...] = ()
    """Those that have any, each as `numeric` or `categorical`."""
    rows: int = 0
    """Those that have any."""
    among: int = 0
    """All rows."""
    complete: tuple[str, ...] = ()
    """The features and the target that have none."""


def gaps_of(columns: Columns | None) -> Gaps:
    roles = columns.roles if columns else {}
    categories = roles.get("categories", "").split(", ")
    names = filter(None, roles.get("rows with blanks", "").partition(", in ")[2].split(", "))
    kinds = tuple((name, "categorical" if name in categories else "numeric") for name in names)
    used = (
        n for role in ("target", "numbers", "categories") for n in roles.get(role, "").split(", ")
    )
    complete = tuple(name for name in used if name and name not in dict(kinds))
    return Gaps(kinds, _count(columns, "rows with blanks"), _count(columns, "rows"), complete)
