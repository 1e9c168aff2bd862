"""`repro review`."""

from typing import Annotated

import typer

import repro_nb
from repro_nb.ui.options import AsJson, Folder, folder_of, pairs, view_of

review_app = typer.Typer()


@review_app.command()
def review(
    context: typer.Context,
    folder: Folder = None,
    harmless: Annotated[
        list[str] | None,
        typer.Option(
            metavar="ID",
            help="The point changes nothing, or the notebook does it. `all`: all but obstacles.",
        ),
    ] = None,
    differs: Annotated[
        list[str] | None,
        typer.Option(metavar="ID", help="It makes the paper's experiment another."),
    ] = None,
    reopen: Annotated[
        list[str] | None, typer.Option(metavar="ID", help="Take back how it was settled.")
    ] = None,
    settings: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="NAME=VALUE", help="What the paper says of a decision."),
    ] = None,
    value: Annotated[str | None, typer.Option(help="The claim's number, as printed.")] = None,
    spread: Annotated[float | None, typer.Option(help="The claim's spread.")] = None,
    metric: Annotated[str | None, typer.Option(help="The claim's metric.")] = None,
    reason: Annotated[str, typer.Option(help="Why. The report shows it.")] = "",
    everywhere: Annotated[
        bool,
        typer.Option("--everywhere", help="Settle the points in every experiment of the study."),
    ] = False,
    quote: Annotated[str, typer.Option(help="The paper's words for a correction.")] = "",
    author: Annotated[str, typer.Option(help="The agent that reviews, if it is not you.")] = "",
    as_json: AsJson = False,
) -> None:
    """Show what is open about the paper's set-up, settle it, or correct a misreading."""
    reviewed = repro_nb.review(
        folder_of(context, folder),
        harmless=harmless or (),
        differs=differs or (),
        reopen=reopen or (),
        set=pairs("--set", settings, empty=True),
        value=value,
        spread=spread,
        metric=metric,
        reason=reason,
        quote=quote,
        author=author,
        everywhere=everywhere,
    )
    view_of(context, as_json).review(reviewed)
