"""Which labels of a number say what its row is, and which its column."""

import re
from collections.abc import Mapping

_OF_THE_METHOD = re.compile(r"(?:model_|hyper_?)?param(?:eter)?s?(?:_(?:setting|value)s?)?")


def name(method: str, conditions: Mapping[str, str]) -> str:
    """The method with its own parameters."""
    own = ", ".join(text for key, text in conditions.items() if _OF_THE_METHOD.fullmatch(key))
    return f"{method} ({own})" if own else method


def shared(conditions: Mapping[str, str]) -> dict[str, str]:
    """Those of a column, without a row's parameters or the heading over its group."""
    return {
        key: text
        for key, text in conditions.items()
        if key != "group" and not _OF_THE_METHOD.fullmatch(key)
    }
