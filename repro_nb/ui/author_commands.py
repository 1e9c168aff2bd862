"""The commands with which a coding agent writes units and repairs, and `repro mcp`."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, cast

import typer

import repro_nb
from repro_nb.core.decoding import decode
from repro_nb.core.errors import ReproError
from repro_nb.ui.options import AsJson, Folder, Gpus, KernelChoice, folder_of, pairs, view_of

if TYPE_CHECKING:
    from pydantic import BaseModel

    from repro_nb.core.execution import KernelName

author_app = typer.Typer()

SlotName = Annotated[
    str | None,
    typer.Option(help="The part: data, evaluation or model.", show_default="the next to write"),
]
Author = Annotated[str, typer.Option(help="Your name as an agent, for the report.")]
Requires = Annotated[
    list[str] | None, typer.Option(metavar="PACKAGE", help="A package that the code imports.")
]
Minutes = Annotated[float, typer.Option(help="The most minutes for the check.")]


@author_app.command()
def passages(
    paper: Annotated[str, typer.Argument(help="A paper, or a reproduction's folder.")],
    query: Annotated[str, typer.Argument(help="Plain words. None: the paper's opening.")] = "",
    characters: Annotated[int, typer.Option(help="The most text to show.")] = 8000,
    section: Annotated[
        str | None,
        typer.Option(help="A folder's section whole, by number or title. '': their list."),
    ] = None,
    part: Annotated[int, typer.Option(help="Of a long section.")] = 1,
    as_json: AsJson = False,
) -> None:
    """Show the parts of a paper that match some words."""
    from repro_nb.author import views

    if section is None:
        found = repro_nb.passages(paper, query, characters)
    else:
        found = repro_nb.read_section(paper, section, part)
    listed = json.dumps({"passages": [each.model_dump() for each in found]}, indent=1)
    typer.echo(listed if as_json else views.passages(found) or "Nothing matches.")


@author_app.command()
def units(
    context: typer.Context, folder: Folder = None, slot: SlotName = None, as_json: AsJson = False
) -> None:
    """Show the parts that lack code, and all that is needed to write the next unit."""
    _show(repro_nb.open_units(folder_of(context, folder), slot), as_json)


@author_app.command("try")
def try_code(
    context: typer.Context,
    code: Annotated[Path, typer.Option(metavar="FILE", help="Plain Python.")],
    folder: Folder = None,
    kernel: KernelChoice = "auto",
    gpus: Gpus = "auto",
    max_minutes: Annotated[float, typer.Option(help="The most minutes.")] = 10,
    as_json: AsJson = False,
) -> None:
    """Run code on training and validation data, and keep nothing. Exits with 1 if it fails."""
    how: dict[str, Any] = {"kernel": kernel, "gpus": gpus, "max_minutes": max_minutes}
    trial = repro_nb.try_code(folder_of(context, folder), _read(code), **how)
    _show(trial, as_json)
    raise typer.Exit(0 if trial.outcome == "finished" else 1)


@author_app.command()
def submit(
    context: typer.Context,
    code: Annotated[Path, typer.Option(metavar="FILE", help="The unit, in plain Python.")],
    folder: Folder = None,
    check: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Its check. The first one submitted stays for good."),
    ] = None,
    slot: SlotName = None,
    parameter: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME=DEFAULT[,OPTION...]",
            help="A value that the unit reads from `decisions`. Further values are searched.",
        ),
    ] = None,
    quote: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME=WORDS", help="The paper's words that give a parameter's value."),
    ] = None,
    requires: Requires = None,
    doc: Annotated[str, typer.Option(help="What the unit does, in your own words.")] = "",
    author: Author = "",
    kernel: KernelChoice = "auto",
    gpus: Gpus = "auto",
    max_minutes: Minutes = 10,
    as_json: AsJson = False,
) -> None:
    """Put a unit into the notebook and check it. Exits with 1 unless it passes."""
    parameters, quotes = [], pairs("--quote", quote)
    for name, text in pairs("--parameter", parameter).items():
        values = [_value(each) for each in text.split(",")]
        options = values if len(values) > 1 else []
        own = {"name": name, "default": values[0], "options": options}
        parameters.append(own | {"quote": quotes.pop(name, "")})
    if quotes:
        raise ReproError(f"--quote names {next(iter(quotes))}, which no --parameter declares.")
    unit = {"code": _read(code), "check": check and _read(check), "documentation": doc}
    unit |= {"parameters": parameters, "requirements": requires or []}  # type: ignore[dict-item]
    how = {"author": author, "kernel": kernel, "gpus": gpus, "max_minutes": max_minutes}
    _hand_in(context, repro_nb.submit, folder, unit, {**how, "slot": slot}, as_json)


@author_app.command()
def findings(context: typer.Context, folder: Folder = None, as_json: AsJson = False) -> None:
    """Show what the last attempt found, and the cells that a repair may change."""
    _show(repro_nb.findings(folder_of(context, folder)), as_json)


@author_app.command()
def code(
    context: typer.Context,
    folder: Folder = None,
    path: Annotated[str, typer.Option(help="A file or folder of the repository.")] = "",
    line: Annotated[int, typer.Option(help="The first line to show.")] = 1,
    unit: Annotated[str, typer.Option(metavar="NAME", help="A unit of the graph instead.")] = "",
) -> None:
    """List the files of the authors' repository, or show one, or a neighbour's unit."""
    if unit:
        from repro_nb.core.authoring import Code

        _show(Code(units=repro_nb.read_unit(folder_of(context, folder), unit)), as_json=False)
        return
    text = repro_nb.read_code(folder_of(context, folder), path, line)
    typer.echo("".join(each for each in text if each.isprintable() or each in "\n\t"))


@author_app.command()
def propose(
    context: typer.Context,
    cause: Annotated[str, typer.Option(help="The root cause.")],
    action: Annotated[str, typer.Option(help="The change, in one line.")],
    folder: Folder = None,
    cell: Annotated[
        list[str] | None, typer.Option(metavar="ID=FILE", help="A cell's whole new text.")
    ] = None,
    decision: Annotated[
        list[str] | None, typer.Option(metavar="NAME=VALUE", help="A training decision.")
    ] = None,
    requires: Requires = None,
    risk: Annotated[str, typer.Option(help="What could go wrong.")] = "",
    expected: Annotated[str, typer.Option(help="What should follow.")] = "",
    author: Author = "",
    kernel: KernelChoice = "auto",
    gpus: Gpus = "auto",
    max_minutes: Minutes = 10,
    as_json: AsJson = False,
) -> None:
    """Apply a repair, whole or not at all, and check it. Exits with 1 unless it passes."""
    plan = {
        "cause": cause,
        "action": action,
        "risk": risk,
        "expected": expected,
        "cells": [
            {"cell_id": n, "source": _read(Path(p))} for n, p in pairs("--cell", cell).items()
        ],
        "decisions": {
            name: _value(text) for name, text in pairs("--decision", decision, empty=True).items()
        },
        "requirements": requires or [],
    }
    how = {"author": author, "kernel": kernel, "gpus": gpus, "max_minutes": max_minutes}
    _hand_in(context, repro_nb.propose, folder, plan, how, as_json)


@author_app.command()
def approve(context: typer.Context, folder: Folder = None, as_json: AsJson = False) -> None:
    """For the user alone: accept authored data and evaluation cells as the paper's protocol."""
    view_of(context, as_json).report(repro_nb.approve(folder_of(context, folder)))


@author_app.command()
def mcp(
    kernel: Annotated[
        str, typer.Option(help="auto, docker, apptainer, or local to run the agent's code here.")
    ] = "auto",
    gpus: Gpus = "auto",
    data: Annotated[
        list[str] | None,
        typer.Option(help="A dataset's file, folder or URL that the agent may use."),
    ] = None,
) -> None:
    """Serve these steps to a coding agent, by MCP on standard input and output."""
    from repro_nb.ui.mcp_server import create

    create(cast("KernelName", kernel), gpus, data or []).run("stdio")


def _hand_in(
    context: typer.Context,
    step: Any,
    folder: str | None,
    answer: object,
    how: dict[str, Any],
    as_json: bool,
) -> None:
    with view_of(context, as_json).progress() as progress:
        outcome = step(folder_of(context, folder), answer, progress=progress, **how)
    _show(outcome, as_json)
    raise typer.Exit(0 if outcome.passed else 1)


def _show(record: "BaseModel", as_json: bool) -> None:
    from repro_nb.author import views

    typer.echo(
        json.dumps(record.model_dump(mode="json"), indent=1) if as_json else views.text(record)
    )


def _value(text: str) -> object:
    text = text.strip()
    for kind in (int, float):
        try:
            return kind(text)
        except ValueError:
            continue
    return {"true": True, "false": False}.get(text.lower(), text)


def _read(path: Path) -> str:
    """As an editor or a Windows shell saves it."""
    with path.expanduser().open("rb") as file:
        return decode(file.read(2**20))
