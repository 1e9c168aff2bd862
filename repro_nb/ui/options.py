"""What the commands share: options, and the view that shows their results."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from repro_nb.core.errors import ReproError

if TYPE_CHECKING:
    from repro_nb.core.execution import KernelName
    from repro_nb.ui.view import View

AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON document.")]
Paper = Annotated[
    str, typer.Argument(help="An arXiv id, URL or DOI, or a PDF, LaTeX, HTML or Markdown file.")
]
Folder = Annotated[str | None, typer.Argument(help="A reproduction's folder.", show_default=False)]
Without = Annotated[
    list[str] | None,
    typer.Option(
        metavar="PART",
        help="Leave out `pruning`, or values from related code (`relational`), found by running"
        " (`somatic`) or from common practice (`collective`).",
    ),
]
Blind = Annotated[
    bool, typer.Option("--blind", help="Know nothing from the paper's code or later papers.")
]
Attempts = Annotated[int, typer.Option(help="The most attempts in one run.")]
Minutes = Annotated[float, typer.Option(help="The most minutes of execution in one run.")]
Seeds = Annotated[
    int | None,
    typer.Option(help="Seeds for a look at the test set. Under cross-validation, folds."),
]
Gpus = Annotated[str, typer.Option(help="auto, all, none, or indices such as 0,1.")]
Scheduler = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="A dask scheduler, or `slurm` to start one.")
]
KernelChoice = Annotated[str, typer.Option(help="auto, docker, apptainer or local.")]


def view_of(context: typer.Context, as_json: bool) -> "View":
    from repro_nb.ui.terminal import JsonView, TerminalView

    return JsonView() if as_json else context.obj or TerminalView()


def kernel_of(name: str) -> "KernelName":
    from repro_nb.core.execution import kernel_named  # pydantic would slow `--help`

    return kernel_named(name)


def folder_of(context: typer.Context, given: str | None) -> str:
    """In a notebook, no folder means the one last shown. Else it means the one we are in."""
    from repro_nb.store.folder import MANIFEST

    chosen = given or (context.obj and context.obj.folder) or (Path(MANIFEST).is_file() and ".")
    if not chosen:
        raise ReproError("Name a paper or a reproduction's folder, as in `repro run 2011.14439`.")
    return str(chosen)


def pairs(option: str, items: list[str] | None, *, empty: bool = False) -> dict[str, str]:
    """With `empty`, a value may be left out, and its decision says whether that will do."""
    parts = [item.partition("=") for item in items or []]
    for name, sign, value in parts:
        if not (name.strip() and sign and (empty or value.strip())):
            raise ReproError(f"{option} takes NAME=VALUE, not {name + sign + value!r}.")
    found: dict[str, str] = {}
    for name, _, value in parts:
        if found.setdefault(name.strip(), value.strip()) != value.strip():
            raise ReproError(f"{option} has two values for {name.strip()}. Give one.")
    return found
