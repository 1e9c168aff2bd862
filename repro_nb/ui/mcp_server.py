"""`repro mcp`: the steps of an author, as tools for a coding agent.

The kernel and the data on offer are fixed by the user's command line. No tool sets a tolerance or
approves anything, and a corrected protocol waits for the user's approval.
"""

import inspect
import itertools
import threading
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Annotated, Any, TypeVar

import anyio
import anyio.to_thread
from mcp.server import MCPServer
from mcp.server.mcpserver import Context
from mcp.server.mcpserver.exceptions import ToolError
from pydantic import BaseModel, Field

import repro_nb
from repro_nb.api import delegated, withholding
from repro_nb.author.llm.prompts import instructions
from repro_nb.core.errors import ReproError
from repro_nb.core.execution import KernelName, kernel_named
from repro_nb.core.history import Progress
from repro_nb.core.official import Code
from repro_nb.core.paper import Value
from repro_nb.core.report import Report
from repro_nb.runs import tools
from repro_nb.ui.mcp_jobs import Job, Jobs, Json

T = TypeVar("T")
Folder = Annotated[str, Field(description="The `folder` that `load` returned.")]
Paper = Annotated[str, Field(description="An arXiv id, URL or DOI, or the path of a local paper.")]
Table = Annotated[
    str | int | None,
    Field(description="A table's number, or `main`: every cell of it that the options allow."),
]

SECONDS_TO_WAIT, LONGEST_WAIT = 45, 240
"""Clients end a call after 60 or 300 seconds."""
Wait = Annotated[
    float,
    Field(ge=0, le=LONGEST_WAIT, description="After these, it answers `running`, and goes on."),
]

_PLACES: dict[str, tuple[str, Any, Any]] = {
    "search_paper": ("paper", Annotated[str, Field(description="A folder, or a paper.")], ...),
    "query_graph": ("folder", Annotated[str, Field(description="As this folder may know it.")], ""),
}
"""The argument that says what a tool is used on, where that is not just a folder."""


def create(kernel: KernelName, gpus: str, data: Sequence[str | Path]) -> MCPServer:
    kernel_named(kernel)
    offered = delegated.offers(data)
    names = f"\nThe user offers these data to `load`: {', '.join(offered)}."
    jobs = Jobs()

    @asynccontextmanager
    async def lifespan(_: MCPServer) -> AsyncIterator[None]:
        try:
            yield
        finally:
            jobs.close()

    server = MCPServer(
        "repro_nb",
        instructions=instructions("agent", paper="") + names * bool(offered),
        version=repro_nb.__version__,
        log_level="WARNING",
        lifespan=lifespan,
    )

    @server.prompt()
    def reproduce(paper: str = "") -> str:
        """Take a paper to an executed notebook and a verdict, writing the code that it lacks."""
        return instructions("agent", paper=paper) + names * bool(offered)

    machine = {"kernel": kernel, "gpus": gpus}
    for name in tools.NAMES:
        _add_authors_tool(server, name, jobs, machine)
    _add_loading(server, offered, jobs)
    _add_running(server, jobs, machine)
    _add_finishing(server)
    return server


def _add_authors_tool(server: MCPServer, name: str, jobs: Jobs, machine: Json) -> None:
    """With the arguments of its method, and one for the folder."""
    method = getattr(tools.Tools, name)
    place, kind, default = _PLACES.get(name, ("folder", Folder, ...))

    async def tool(context: Context, wait_seconds: float = 0, **given: Any) -> Any:
        use = partial(delegated.use, name, given.pop(place), given)
        if name in tools.READING:
            return _plain(await _call(use))

        def step(progress: Progress, stop: threading.Event) -> Json:
            return dict(_plain(use(author=author, progress=progress, stop=stop, **machine)))

        author = _name(context)
        return await _waiting(context, jobs.start(repr(use), step), wait_seconds)

    def keyword(name: str, annotation: Any, default: Any = ...) -> inspect.Parameter:
        default = inspect.Parameter.empty if default is ... else default
        return inspect.Parameter(
            name, inspect.Parameter.KEYWORD_ONLY, annotation=annotation, default=default
        )

    _, *own = inspect.signature(method).parameters.values()
    every = [keyword("context", Context), keyword(place, kind, default)]
    every += [keyword(each.name, each.annotation, each.default) for each in own]
    every += [keyword("wait_seconds", Wait, SECONDS_TO_WAIT)] * (name not in tools.READING)
    returns = str if inspect.signature(method).return_annotation is str else Json
    vars(tool)["__signature__"] = inspect.Signature(every, return_annotation=returns)
    tool.__annotations__ = {each.name: each.annotation for each in every} | {"return": returns}
    server.add_tool(tool, name=name, description=inspect.getdoc(method))


def _add_loading(server: MCPServer, offered: delegated.Offers, jobs: Jobs) -> None:
    @server.tool()
    async def read_paper(
        paper: Paper,
        containing: Annotated[str, Field(description="Only claims with this in a label.")] = "",
    ) -> Json:
        """A paper's claims (200 at most) without their numbers, its settings and its statistics."""
        return withholding.paper(await _call(repro_nb.read, paper), containing)

    @server.tool()
    async def load(
        context: Context,
        paper: Paper,
        table: Table = None,
        method: str | None = None,
        dataset: str | None = None,
        metric: str | None = None,
        where: Annotated[
            dict[str, str | int] | None, Field(description="Conditions, such as horizon or table.")
        ] = None,
        value: Annotated[
            str | None,
            Field(
                description="The number as printed, if it was misread. The user must approve it."
            ),
        ] = None,
        data: Annotated[
            str | None,
            Field(
                description="The dataset: hf:OWNER/NAME[/CONFIG][@REV], openml:ID, repo:PATH in"
                " the paper's repository, torchvision:NAME, pyg:CLASS/NAME, ogb:NAME, or a name"
                " that the user offers or the mirror has. `none`: code generates the data."
            ),
        ] = None,
        dir: Annotated[str | None, Field(description="The folder to write into.")] = None,
        blind: Annotated[bool, Field(description="Hide the paper's own code.")] = False,
        code: Annotated[Code, Field(description="Whose code runs.")] = "auto",
        repo: Annotated[
            str | None,
            Field(
                description="The authors' repository: its address, or a name that the user offers."
            ),
        ] = None,
        wait_seconds: Wait = SECONDS_TO_WAIT,
    ) -> Json:
        """Write the notebook for a table or a claim, or open an earlier one. Nothing is run."""
        claim = {"method": method, "dataset": dataset, "metric": metric, "where": where}
        options: Json = claim | {"table": table, "value": value, "dir": dir, "blind": blind}
        options |= {"code": code, "repo": repo}
        step = partial(delegated.load, paper, data, offered, **options)
        job = jobs.start(repr(step), lambda progress, stop: _summary(step(progress=progress)))
        return await _waiting(context, job, wait_seconds)


def _add_running(server: MCPServer, jobs: Jobs, machine: Json) -> None:
    @server.tool()
    async def status(folder: Folder) -> Json:
        """Where a reproduction stands, also during a run. Reported numbers come after a look."""
        return await _call(lambda: _summary(repro_nb.status(folder)))

    @server.tool()
    async def run(
        context: Context,
        folder: Folder,
        table: Table = None,
        max_minutes: float = 60,
        max_attempts: Annotated[
            int, Field(description="1 makes one step, such as a run on validation data alone.")
        ] = 20,
        wait_seconds: Wait = SECONDS_TO_WAIT,
    ) -> Json:
        """Execute to a verdict. A run that was stopped resumes, and one that goes on is joined."""
        limits: Json = {"max_minutes": max_minutes, "max_attempts": max_attempts}
        step = partial(delegated.run, folder, table=table, **limits, **machine)
        job = jobs.start(repr(step), lambda tell, stop: _summary(step(progress=tell, stop=stop)))
        return await _waiting(context, job, wait_seconds)

    @server.tool()
    async def wait(context: Context, job: str, wait_seconds: Wait = SECONDS_TO_WAIT) -> Json:
        """The result of a step that answered `running`, or how far it has come."""
        return await _waiting(context, await _call(jobs.named, job), wait_seconds)

    @server.tool()
    async def stop(context: Context, job: str) -> Json:
        """End a step that is running. Every finished attempt is kept."""
        (running := await _call(jobs.named, job)).stop.set()
        return await _waiting(context, running, SECONDS_TO_WAIT)


def _add_finishing(server: MCPServer) -> None:
    @server.tool()
    async def review(
        context: Context,
        folder: Folder,
        harmless: Annotated[
            list[str] | None,
            Field(description="Ids of points that change nothing, or that the notebook does."),
        ] = None,
        differs: Annotated[
            list[str] | None, Field(description="Ids of points that make it another experiment.")
        ] = None,
        reason: Annotated[str, Field(description="Needed to settle a point.")] = "",
        decisions: Annotated[
            dict[str, Value] | None, Field(description="Stated only where the `quote` gives them.")
        ] = None,
        value: Annotated[str | None, Field(description="The claim's number, if misread.")] = None,
        metric: Annotated[str | None, Field(description="The claim's metric, if misread.")] = None,
        quote: Annotated[
            str, Field(description="The paper's words. A correction needs them.")
        ] = "",
    ) -> Json:
        """The open points of the paper's set-up. Settle them, or correct the reading, in place.

        The user must approve a correction, and the lifting of an obstacle.
        """
        changes: Json = {"harmless": harmless or (), "differs": differs or (), "set": decisions}
        changes |= {"value": value, "metric": metric, "reason": reason, "quote": quote}
        step = partial(repro_nb.review, folder, author=_name(context) or "an agent", **changes)
        return await _call(lambda: withholding.review(step()))

    @server.tool()
    async def undo(folder: Folder) -> Json:
        """Take back the last unit, repair or search result."""
        return await _call(lambda: _summary(delegated.undo(folder)))

    @server.tool()
    async def export(
        folder: Folder,
        out: Annotated[str | None, Field(description="Default: the current folder.")] = None,
    ) -> Json:
        """Write the notebook, an HTML report and a bundle that others can run again."""
        return dict((await _call(repro_nb.export, folder, out)).model_dump(mode="json"))


async def _call(step: Callable[..., T], *arguments: object) -> T:
    """In a thread, so that the server keeps answering. The agent sees only a ToolError's text."""
    try:
        return await anyio.to_thread.run_sync(step, *arguments)
    except (ReproError, OSError) as error:
        failure = ToolError(str(error))
    raise failure


async def _waiting(context: Context, job: Job, seconds: float) -> Json:
    """If the client cancels the call, the job goes on."""
    ticks = itertools.count(1)

    async def tell(text: str) -> None:
        with suppress(anyio.BrokenResourceError, anyio.ClosedResourceError):
            await context.report_progress(next(ticks), message=text)

    try:
        return await job.wait(seconds, tell)
    except (ReproError, OSError) as error:
        failure = ToolError(str(error))
    raise failure


def _plain(result: object) -> Any:
    return result.model_dump(mode="json") if isinstance(result, BaseModel) else result


def _summary(report: Report) -> Json:
    return withholding.report(report) | {"next_step": delegated.next_step(report.folder)}


def _name(context: Context) -> str:
    parameters = context.session.client_params
    return parameters.client_info.name if parameters else ""
