"""The `repro` command. `%repro` runs the same commands with another view."""

import gc
import signal
import sys
from typing import TYPE_CHECKING, Annotated, Any

import typer

import repro_nb
from repro_nb.core.collector import seldom_collecting
from repro_nb.core.errors import ReproError
from repro_nb.core.imports import skip_slow_imports
from repro_nb.ui.author_commands import author_app
from repro_nb.ui.batch_commands import batch_app
from repro_nb.ui.graph_commands import graph_app
from repro_nb.ui.kernel_commands import doctor, kernel_app
from repro_nb.ui.options import (
    AsJson,
    Attempts,
    Blind,
    Folder,
    Gpus,
    KernelChoice,
    Minutes,
    Paper,
    Scheduler,
    Seeds,
    Without,
    folder_of,
    pairs,
    view_of,
)
from repro_nb.ui.repeated_options import Commands
from repro_nb.ui.review_commands import review_app
from repro_nb.ui.sharing_commands import sharing_app
from repro_nb.ui.steering_commands import steering_app

if TYPE_CHECKING:
    from repro_nb.ui.view import View

app = typer.Typer(
    cls=Commands,
    help="From a paper to an executed notebook and an honest verdict on its numbers.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)

Directory = Annotated[str | None, typer.Option("--dir", help="The folder to write into.")]
Table = Annotated[
    str | None,
    typer.Option(metavar="N|main", help="Every cell of this table that the other options allow."),
]
Method = Annotated[str | None, typer.Option(help="The claim's method, as the paper names it.")]
Dataset = Annotated[str | None, typer.Option(help="The claim's dataset.")]
Metric = Annotated[str | None, typer.Option(help="The claim's metric.")]
Where = Annotated[
    list[str] | None, typer.Option(metavar="NAME=VALUE", help="A condition, such as horizon=96.")
]
Reported = Annotated[
    str | None, typer.Option(metavar="NUMBER", help="Correct the reported number, or give one.")
]
Spread = Annotated[float | None, typer.Option(help="The spread printed with --value.")]
Tolerance = Annotated[float | None, typer.Option(help="Your own tolerance, in the paper's unit.")]
Settings = Annotated[
    list[str] | None, typer.Option("--set", metavar="NAME=VALUE", help="Fix a decision yourself.")
]
Data = Annotated[
    str | None,
    typer.Option(
        metavar="SOURCE",
        help="The dataset: a file or folder, a URL, hf:OWNER/NAME[/CONFIG][@REV], openml:ID,"
        " repo:PATH, torchvision:NAME, pyg:CLASS/NAME or ogb:NAME.",
    ),
]
Yes = Annotated[
    bool,
    typer.Option(
        "--yes",
        help="Agree to a download over 1 GB or from a bundle's address, and to showing"
        " your data to a hosted model.",
    ),
]
Repo = Annotated[
    str | None,
    typer.Option(
        metavar="URL|PATH[@REV]", help="The authors' repository.", show_default="the paper's"
    ),
]
Code = Annotated[str, typer.Option(metavar="auto|own|authors|both", help="Whose code runs.")]
Command = Annotated[
    str | None, typer.Option(help="The authors' command, in place of the one found.")
]
Model = Annotated[
    str | None,
    typer.Option(metavar="NAME", help="A litellm model, or none.", show_default="REPRO_NB_MODEL"),
]
Calls = Annotated[int | None, typer.Option(help="The most calls to the model.", show_default="100")]
Tokens = Annotated[int | None, typer.Option(help="Its most tokens.", show_default="2000000")]
Dollars = Annotated[float | None, typer.Option(help="Its most dollars.", show_default="no limit")]
Waiting = Annotated[float | None, typer.Option(help="Its most minutes.", show_default="30")]


def _load_options(context: typer.Context, view: "View") -> dict[str, Any]:
    given = context.params
    names = (
        "table",
        "method",
        "dataset",
        "metric",
        "value",
        "spread",
        "tolerance",
        "blind",
        "data",
        "repo",
        "code",
        "command",
        "without",
        "model",
    )
    minutes = given["max_model_minutes"]
    budget = {name: given[f"max_{name}"] for name in ("calls", "tokens", "dollars")}
    budget["seconds"] = minutes and 60 * minutes
    return {
        **{name: given[name] for name in names},
        "budget": {name: limit for name, limit in budget.items() if limit is not None},
        "yes": given["yes"] or view.agrees,
        "dir": given["directory"],
        "where": pairs("--where", given["where"]),
        "set": pairs("--set", given["settings"], empty=True),
    }


def _print_version(wanted: bool) -> None:
    if wanted:
        typer.echo(repro_nb.__version__)
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    pass


@app.command()
def read(context: typer.Context, paper: Paper, as_json: AsJson = False) -> None:
    """Show what a paper claims and states."""
    view_of(context, as_json).paper(repro_nb.read(paper))


@app.command()
def load(
    context: typer.Context,
    paper: Paper,
    directory: Directory = None,
    table: Table = None,
    method: Method = None,
    dataset: Dataset = None,
    metric: Metric = None,
    where: Where = None,
    value: Reported = None,
    spread: Spread = None,
    tolerance: Tolerance = None,
    blind: Blind = False,
    settings: Settings = None,
    data: Data = None,
    yes: Yes = False,
    repo: Repo = None,
    code: Code = "auto",
    command: Command = None,
    without: Without = None,
    model: Model = None,
    max_calls: Calls = None,
    max_tokens: Tokens = None,
    max_dollars: Dollars = None,
    max_model_minutes: Waiting = None,
    as_json: AsJson = False,
) -> None:
    """Write the notebook for the main table or for one claim, and run nothing."""
    view = view_of(context, as_json)
    view.inspector(repro_nb.load(paper, **_load_options(context, view)))


@app.command()
def run(
    context: typer.Context,
    paper: Annotated[str | None, typer.Argument(help="A paper, folder or bundle.")] = None,
    directory: Directory = None,
    table: Table = None,
    method: Method = None,
    dataset: Dataset = None,
    metric: Metric = None,
    where: Where = None,
    value: Reported = None,
    spread: Spread = None,
    tolerance: Tolerance = None,
    blind: Blind = False,
    settings: Settings = None,
    data: Data = None,
    yes: Yes = False,
    repo: Repo = None,
    code: Code = "auto",
    command: Command = None,
    without: Without = None,
    model: Model = None,
    max_calls: Calls = None,
    max_tokens: Tokens = None,
    max_dollars: Dollars = None,
    max_model_minutes: Waiting = None,
    max_attempts: Attempts = 20,
    max_minutes: Minutes = 60,
    seeds: Seeds = None,
    ablate: Annotated[
        bool, typer.Option("--ablate", help="After the verdict, measure each recovered decision.")
    ] = False,
    once: Annotated[
        bool, typer.Option("--once", help="Make one attempt, and only propose a repair.")
    ] = False,
    kernel: KernelChoice = "auto",
    gpus: Gpus = "auto",
    scheduler: Scheduler = None,
    as_json: AsJson = False,
) -> None:
    """Load or resume, then execute and repair to a verdict."""
    view = view_of(context, as_json)
    options = _load_options(context, view)
    options |= {"max_attempts": max_attempts, "max_minutes": max_minutes, "seeds": seeds}
    options |= {"ablate": ablate, "once": once, "kernel": kernel, "gpus": gpus}
    options |= {"scheduler": scheduler}
    with view.progress() as progress:
        report = repro_nb.run(folder_of(context, paper), progress=progress, **options)
    view.report(report)
    raise typer.Exit(0 if report.success else 1)


@app.command(context_settings={"allow_extra_args": True, "ignore_unknown_options": True})
def lab(
    context: typer.Context,
    paper: Annotated[str | None, typer.Argument(help="A paper, folder or bundle.")] = None,
    directory: Directory = None,
    table: Table = None,
    method: Method = None,
    dataset: Dataset = None,
    metric: Metric = None,
    where: Where = None,
    value: Reported = None,
    spread: Spread = None,
    tolerance: Tolerance = None,
    blind: Blind = False,
    settings: Settings = None,
    data: Data = None,
    yes: Yes = False,
    repo: Repo = None,
    code: Code = "auto",
    command: Command = None,
    without: Without = None,
    model: Model = None,
    max_calls: Calls = None,
    max_tokens: Tokens = None,
    max_dollars: Dollars = None,
    max_model_minutes: Waiting = None,
    as_json: Annotated[bool, typer.Option("--json", hidden=True)] = False,
) -> None:
    """Load a study, and open JupyterLab on it. Further options, as --no-browser, are its own."""
    view, jupyter = view_of(context, False), context.args
    if paper and paper.startswith("-"):
        jupyter = [paper, *jupyter]
        paper = None
    options = _load_options(context, view)
    if as_json:
        raise ReproError("`repro lab` opens JupyterLab and has no JSON. `repro load` has.")
    if context.obj:  # Jupyter is open already
        view.inspector(repro_nb.load(folder_of(context, paper), **options))
        return
    given = (name for name in context.params if name not in ("paper", "yes"))
    if not paper and any(
        context.params[name] not in (None, False, (), [], "auto") for name in given
    ):
        raise ReproError("Name the paper or folder that these options are for.")
    with view.progress() as progress:
        server = repro_nb.lab(paper, jupyter=jupyter, progress=progress, **options)
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Jupyter gets it too, and asks
    signal.signal(signal.SIGTERM, lambda *_: server.terminate())
    raise typer.Exit(server.wait())


@app.command()
def status(context: typer.Context, folder: Folder = None, as_json: AsJson = False) -> None:
    """Show where a reproduction stands."""
    view_of(context, as_json).report(repro_nb.status(folder_of(context, folder)))


@app.command()
def repair(context: typer.Context, folder: Folder = None, as_json: AsJson = False) -> None:
    """Approve and apply the repair that `status` shows as proposed."""
    view_of(context, as_json).report(repro_nb.repair(folder_of(context, folder)))


@app.command()
def undo(context: typer.Context, folder: Folder = None, as_json: AsJson = False) -> None:
    """Take back the last change to the notebook."""
    view_of(context, as_json).report(repro_nb.undo(folder_of(context, folder)))


app.add_typer(author_app)
app.command()(doctor)
app.add_typer(steering_app)
app.add_typer(review_app)
app.add_typer(sharing_app)
app.add_typer(batch_app)
app.add_typer(graph_app, name="kg")
app.add_typer(kernel_app, name="kernel")


def invoke(arguments: list[str], name: str, view: "View | None" = None) -> int:
    """Run one command and return its exit code. Bad input is one message, and 2."""
    try:
        app(arguments, prog_name=name, obj=view)
    except SystemExit as ended:
        return int(ended.code or 0)
    except ReproError as error:
        print(f"Error: {error}", file=sys.stderr)
    except OSError as error:
        place = f" ({error.filename})" if error.filename else ""
        print(f"Error: {error.strerror or error}{place}. Mend that and try again.", file=sys.stderr)
    return 2


def main() -> None:
    skip_slow_imports()
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(errors="replace")  # type: ignore[union-attr]
    with seldom_collecting():
        status = invoke(sys.argv[1:], "repro")
        gc.freeze()  # or Python would look through it all for garbage as it exits
    sys.exit(status)
