"""The inspector's HTML. Every value goes through one escaping template."""

import functools
import re
from importlib.resources import files
from typing import Any

from markupsafe import Markup, escape

from repro_nb.core.templating import environment
from repro_nb.ui.suggestions import in_the_inspector
from repro_nb.ui.view import STOPS, cells_of, state_of


def _prose(text: object) -> Markup:
    """Messages put commands and cell names between backticks."""
    return Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", str(escape(text))))


def read(name: str) -> str:
    return (files("repro_nb.ui.inspector") / name).read_text(encoding="utf-8")


@functools.cache
def _macros() -> Any:
    parts = environment(
        html=True,
        prose=_prose,
        here=in_the_inspector,
        words=lambda name: str(name).replace("_", " "),
    )
    names = {"cells_of": cells_of, "state_of": state_of, "stops": STOPS}
    return parts.from_string(read("parts.html.j2"), names).module


def render(part: str, *facts: object) -> str:
    return str(getattr(_macros(), part)(*facts))
