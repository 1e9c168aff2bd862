"""A real MCP client. One test has it on standard input and output, and the others in memory."""

import os
import re
import subprocess
import sys
import threading
from pathlib import Path

import anyio
import nbformat
from mcp import Client, StdioServerParameters
from support_authors import DATA, EVALUATION, METHOD, write_study
from support_runs import editing, write_paper
from support_setup import PUBLIC, UNREAD, loaded, write
from support_steering import add_look

import repro_nb
from repro_nb.api import delegated
from repro_nb.runs import tools
from repro_nb.store.folder import Folder
from repro_nb.ui.mcp_server import create

PRINTS = "\nprint('beside the test targets')\n"


def server(place, *options):
    arguments = ["-c", "from repro_nb.ui.cli import main; main()", "mcp", *map(str, options)]
    env = dict(os.environ)
    return Client(StdioServerParameters(command=sys.executable, args=arguments, env=env, cwd=place))


def in_memory(kernel="auto"):
    return Client(create(kernel, "auto", []))


class Agent:
    def __init__(self, client):
        self.client, self.progress = client, []

    async def answer(self, tool, **arguments):
        async def note(progress, total, message):
            self.progress.append(message)

        answer = await self.client.call_tool(tool, arguments, progress_callback=note)
        if (answer.structured_content or {}).get("running"):
            return await self.answer("wait", job=answer.structured_content["job"])
        return answer

    async def __call__(self, tool, **arguments):
        answer = await self.answer(tool, **arguments)
        assert not answer.is_error, answer.content[0].text
        return answer.structured_content

    async def refusal(self, tool, **arguments):
        answer = await self.answer(tool, **arguments)
        assert answer.is_error
        return answer.content[0].text


def test_an_agent_takes_a_paper_from_a_bug_to_a_verdict_that_later_runs_reuse(tmp_path):
    paper, data = write_study(tmp_path)

    async def work():
        async with server(tmp_path, "--kernel", "local", "--data", data) as client:
            call = Agent(client)
            (claim,) = (await call("read_paper", paper=str(paper)))["claims"]
            found = await call("search_paper", paper=str(paper), query="nearest mean")
            assert any("class whose mean" in each["text"] for each in found["passages"])
            assert (await call("query_graph", sparql="ASK { ?unit a rn:Unit }"))["boolean"]
            loaded = await call("load", paper=str(paper), method=claim["method"], data="points")
            at = {"folder": loaded["folder"]}
            assert "points.csv" in (await call("open_units", **at))["brief"]["files"]
            for unit in (DATA, EVALUATION):
                outcome = await call("submit_unit", **at, **unit | {"code": unit["code"] + PRINTS})
                assert (outcome["passed"], outcome["printed"]) == (True, "")

            buggy = METHOD | {"code": METHOD["code"].replace("argmin", "argmax")}
            buggy["check"] = f"print('means:', 2 + 3)\n{METHOD['check']}"
            outcome = await call("submit_unit", **at, **buggy)
            assert (outcome["passed"], outcome["printed"]) == (False, "means: 5\n")
            assert "was fixed" in await call.refusal(
                "submit_unit", **at, code=buggy["code"], check="assert nearest"
            )
            found = await call("findings", **at)
            assert [each["name"] for each in found["findings"]] == ["failed_check"]
            (cell,) = (each for each in found["cells"] if each["editable"])
            edit = {"cell_id": cell["cell_id"], "source": METHOD["code"], "base_hash": cell["hash"]}
            why = {"cause": "It took the farthest mean.", "action": "Take the nearest"}
            assert (await call("propose_repair", **at, **why, cells=[edit]))["passed"]
            await call("propose_repair", **at, **why, decisions={"validation_share": 0.5})
            undone = await call("undo", **at)
            assert [each["status"] for each in undone["repairs"]][-2:] == ["applied", "undone"]

            with anyio.move_on_after(0.2):  # as a client's time limit ends a call
                await call("run", **at)
            begun = (await client.call_tool("run", at | {"wait_seconds": 0})).structured_content
            assert begun["running"]
            ran = await call("wait", job=begun["job"])
            assert (ran["test_looks"], "interrupted" in str(ran["findings"])) == (1, False)
            assert any("look 1 of at most 3" in line for line in call.progress)
            assert (ran["verdict"], "repro approve" in ran["next_step"]) == ("not_comparable", True)
            repro_nb.approve(at["folder"])  # the user, outside MCP
            assert (await call("status", **at))["verdict"] == "reproduced"
            return ran, await call("export", **at, out=str(tmp_path / "out"))

    ran, exported = anyio.run(work)
    assert exported["verdict"] == "reproduced"

    again = repro_nb.load(paper, data=data, dir=tmp_path / "again")
    assert (again.open_units, again.awaiting_approval, len(again.authors)) == ([], [], 3)
    assert "argmin" in (tmp_path / "again" / "notebook.ipynb").read_text(encoding="utf-8")

    # The notebook alone, in one kernel, gives what the guarded kernels gave.
    command = [
        sys.executable,
        "-m",
        "papermill",
        "notebook.ipynb",
        "rerun.ipynb",
        "-p",
        "seeds",
        "2",
    ]
    subprocess.run(command, cwd=ran["folder"], check=True, capture_output=True)
    rerun = nbformat.read(f"{ran['folder']}/rerun.ipynb", as_version=4)
    (output,) = next(cell.outputs for cell in rerun.cells if cell.id == "runs")
    runs = output.data["application/vnd.repro-nb.event+json"]["runs"]
    assert [run["test"]["accuracy"] for run in runs] == ran["results"][0]["values"][:2]


def test_a_client_is_told_the_number_only_after_a_look(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text = f"{PUBLIC} With a learning rate of 0.2, SGC scores 0.8137 on noisy labels."
    paper = str(write(tmp_path / "paper.md", text, value="81.37"))
    tells = re.compile(r"81\.?37|95\.5|0\.955|0\.814")

    async def work():
        async with in_memory() as client:
            call = Agent(client)
            told = [await call("read_paper", paper=paper)]
            told += [await call("search_paper", paper=paper, query="SGC")]
            for method in ("Quillnet", "SGC"):
                told += [await call("load", paper=paper, method=method, dir=method)]
                at = {"folder": told[-1]["folder"]}
                told += [await call(tool, **at) for tool in ("status", "review", "findings")]
            told += [await call.refusal("load", paper=paper, method="Quillnet", dir="SGC")]
            assert [found for each in told for found in tells.findall(str(each))] == []
            printed = "SELECT * { ?claim rn:printed ?value ; rn:metric ?metric }"
            assert repro_nb.query(printed)["results"]["bindings"]
            assert not (await call("query_graph", sparql=printed))["results"]["bindings"]

            repro_nb.review(at["folder"], value="72.46")  # the user
            for tool in ("status", "review", "findings"):
                assert not re.search(r"72\.?46|81\.37|0\.725", str(await call(tool, **at)))
            add_look(at["folder"], [80.9, 81.0, 81.1])
            assert (await call("status", **at))["results"][0]["reported"] == 72.46

    anyio.run(work)


def test_the_progress_of_a_clients_run_does_not_tell_the_number(tmp_path):
    paper = write(tmp_path / "paper.md", PUBLIC, value="81.37")
    folder, told = repro_nb.load(paper, method="SGC", dir=tmp_path / "run").folder, []
    stop = threading.Event()
    stop.set()
    delegated.run(folder, told.append, kernel="local", stop=stop)
    assert any("SGC on" in each.text for each in told)
    assert not any("81.37" in each.text for each in told)


def test_a_client_cannot_take_the_users_part(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    paper, data = write_study(tmp_path)
    known = repro_nb.load(write_paper(tmp_path / "b.md"), dir=tmp_path / "b", set={"epochs": 9})
    with editing(known.folder) as cells:
        cells["model-2"].source += f"\nopen({str(tmp_path / 'ran')!r}, 'w')"

    async def work():
        async with in_memory() as client:
            call, served = Agent(client), (await client.list_tools()).tools
            arguments = {tool.name: set(tool.input_schema["properties"]) for tool in served}
            for each in tools.described():  # those that a model gets
                added = {"folder", "paper", "wait_seconds"}
                assert arguments[each["name"]] - added == set(each["parameters"]["properties"])
            (prompt,) = (await client.get_prompt("reproduce", {"paper": "b.md"})).messages
            assert "b.md" in prompt.content.text and "`submit_unit`" in prompt.content.text
            assert "no such job" in await call.refusal("wait", job="job-9")
            options = set().union(*arguments.values())
            assert not options & {"kernel", "tolerance", "set", "spread", "seeds", "model"}
            assert not any("approve" in tool.name for tool in served)
            assert "No data are offered" in await call.refusal(
                "load", paper=str(paper), data=str(data)
            )
            claim = {"method": "Centroid", "dataset": "Points", "metric": "accuracy"}
            loaded = await call("load", paper=str(paper), **claim, value="50", data="none")
            assert "which an agent gave" in loaded["awaiting_approval"][0]
            assert "--kernel local" in await call.refusal(
                "submit_unit", folder=loaded["folder"], kernel="local", **DATA
            )
            code = f"open({str(tmp_path / 'ran')!r}, 'w')"
            assert "--kernel local" in await call.refusal(
                "try_code", folder=known.folder, code=code
            )
            assert "--kernel local" in await call.refusal("run", folder=known.folder)
            assert "the user's" in await call.refusal("undo", folder=known.folder)

    anyio.run(work)
    assert not (tmp_path / "ran").exists()


def test_a_client_loads_and_runs_a_whole_table(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    paper = str(write(tmp_path / "paper.md"))

    async def work():
        async with in_memory() as client:
            call = Agent(client)
            for table in ("main", 1):
                results = (await call("load", paper=paper, table=table))["results"]
                assert {each["method"] for each in results} == {"SGC", "Quillnet"}
            assert "7" in await call.refusal("load", paper=paper, table=7)
            single = await call("load", paper=paper, method="Quillnet", dir="single")
            assert not Folder(Path(single["folder"])).manifest.cells
            await call("run", folder=single["folder"], table="main", max_minutes=0.001)
            assert Folder(Path(single["folder"])).manifest.cells

    anyio.run(work)


def test_an_agent_reviews_the_set_up_and_its_correction_waits_for_the_user(tmp_path):
    at = {"folder": loaded(tmp_path, f"{PUBLIC} {UNREAD}").folder}
    assert add_look(at["folder"], [80.9, 81.0, 81.1]).verdict == "inconclusive"

    async def work():
        async with in_memory() as client:
            call = Agent(client)
            (point,) = (await call("review", **at))["points"]
            settled = await call("review", **at, harmless=[point["id"]], reason="A schedule.")
            assert (point["quote"], settled["verdict"]) == (UNREAD, "not_reproduced")
            assert "not in the paper" in await call.refusal("review", **at, value="81.0")
            corrected = await call("review", **at, value="81.0", quote=PUBLIC)
            assert corrected["verdict"] == "not_comparable"
            assert "repro approve" in corrected["explanation"]

    anyio.run(work)
