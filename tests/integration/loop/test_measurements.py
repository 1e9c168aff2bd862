"""No finished seed is trained again, on real kernels."""

import json
import py_compile
import shutil
import signal
import subprocess
import sys
from types import SimpleNamespace

import pytest
from nbformat.v4 import new_code_cell, new_notebook
from support_authors import DATA, EVALUATION, METHOD, study
from support_docker import docker_kernel  # noqa: F401
from support_runs import replace, small_reproduction

import repro_nb
from repro_nb.execution.engine import execute
from repro_nb.execution.kernels import choose_kernel
from repro_nb.judge.experiment import Experiment
from repro_nb.notebook import cells, drivers
from repro_nb.runs.runner import Runner
from repro_nb.store import measurements
from repro_nb.store.folder import Folder
from repro_nb.store.opened import changed, logging_cell

# The last seed of a look waits for as long as the file `hold` is there.
LOGGED = """    with open({log!r}, "a") as log:
        print(seed, file=log)
    while seed == 1002 and os.path.exists({hold!r}):
        time.sleep(0.1)

    def new_model"""


@pytest.mark.long
def test_a_killed_look_goes_on_with_its_last_seed_and_counts_once(tmp_path, monkeypatch):
    monkeypatch.setenv("REPRO_NB_WORKERS", "2")
    folder = small_reproduction(tmp_path, text="We use a learning rate of 0.01 for 3 epochs.")
    log, hold = tmp_path / "log", tmp_path / "hold"
    replace(folder, "fit", "    def new_model", LOGGED.format(log=str(log), hold=str(hold)))
    hold.touch()
    command = [sys.executable, "-c", "from repro_nb.ui.cli import main; main()", "run", folder]
    with subprocess.Popen([*command, "--kernel", "local", "--seeds", "3"]) as process:
        while len(list(folder.glob("attempts/002/scratch/measurements/*.json"))) < 2:
            with pytest.raises(subprocess.TimeoutExpired):
                process.wait(0.2)
        process.send_signal(signal.SIGKILL)

    abandoned = Folder(shutil.copytree(folder, tmp_path / "abandoned"))
    replace(abandoned.path, "parameters", "learning_rate = 0.01", "learning_rate = 0.02")
    with abandoned.exclusive():
        measurements.clear_away(abandoned)
    assert repro_nb.status(abandoned.path).test_looks == 1
    assert measurements.stopped_look(Experiment(abandoned)) is None

    log.write_text("")
    hold.unlink()
    report = repro_nb.run(folder, kernel="local")
    assert (log.read_text().split(), report.test_looks, report.attempts) == (["1002"], 1, 3)
    assert [run["seed"] for run in Folder(folder).looks[0].runs] == [1000, 1001, 1002]
    assert "Measurements" not in (folder / "notebook.ipynb").read_text(encoding="utf-8")


@pytest.mark.long
def test_guarded_code_recalls_validation_runs_and_predictions(tmp_path):
    folder = Folder(study(tmp_path, DATA, EVALUATION, METHOD))
    runner, now = Runner(folder, choose_kernel("local"), 4, 600, print), Experiment(folder)
    first = runner.attempt(now, ["validate"], "", {}, [0, 1])
    stored = {path: path.read_bytes() for path in folder.path.glob("attempts/measurements/*/*")}
    second = runner.attempt(now, ["validate"], "", {}, [0, 1, 2])
    assert (second.sound, second.runs[:2], len(stored)) == (True, first.runs, 2)
    assert {path: path.read_bytes() for path in stored} == stored
    looks = [runner.attempt(now, ["look"], "", {}, [7, 8, 9]) for _ in range(2)]
    stored = [json.loads(e.read_bytes()) for e in folder.path.glob("attempts/*/predictions-*/*")]
    assert [sorted(each["result"][0]) for each in stored] == [["history", "seed", "validation"]] * 3
    assert looks[1].sound and looks[1].runs == looks[0].runs
    assert "3 of 3 runs are stored already" in str(folder.executed(looks[1]))


def test_a_container_stores_and_recalls_and_its_seconds_are_those_of_training(
    tmp_path,
    docker_kernel,  # noqa: F811
):
    start = """
import math, os, random, sys, time
workers, decisions, METRIC, JOB = 2, {}, "accuracy", {"seeds": [0, 1, 2, 3]}

def fit(decisions, seed, watch):
    time.sleep(0.3)
    return None, {"seed": seed, "validation": random.random()}
"""
    found = [*cells.template("parts/report.py"), *cells.template("parts/workers.py")]
    found += [*drivers.measuring(look=False), *cells.template("drivers/validate.py")]
    code = [start, *(cell.source for cell in found if cell.cell_type == "code")]
    notebook, events = new_notebook(cells=[new_code_cell(each) for each in code]), []
    folder, attempt = SimpleNamespace(path=tmp_path), SimpleNamespace(shelf="a", steps=[], number=1)
    for scratch in (tmp_path / "first", tmp_path / "second"):
        scratch.mkdir()
        with measurements.lent(folder, attempt, scratch):
            options = {"kernel": docker_kernel, "data": tmp_path / "data", "seconds": 120}
            events.append(execute(notebook, scratch=scratch, **options)[1].events[-1])
    assert events[0]["runs"] == events[1]["runs"]
    assert 0.6 <= events[1]["seconds"] <= events[0]["seconds"]


def test_a_change_to_a_file_that_a_cell_reads_is_an_edit(tmp_path):
    folder = small_reproduction(tmp_path, text="We use a learning rate of 0.01 for 1 epochs.")
    helper, noise, log = (tmp_path / name for name in ("helper.py", "noise.txt", "log"))
    helper.write_text("SCALE = 1\n")
    py_compile.compile(helper)  # so that the source itself is never opened
    noise.write_text("1")
    log.write_text("")
    reads = f"""sys.path.append({str(tmp_path)!r})
from helper import SCALE
open({str(log)!r}).read(), print("ran", file=open({str(log)!r}, "a"), flush=True)
inputs[:, :4] *= SCALE * float(open({str(noise)!r}).read())
raw = """
    replace(folder, "data-2", "raw = ", reads)
    opened = Folder(folder)
    runner = Runner(opened, choose_kernel("local"), 4, 600, print)

    def validate():
        return runner.attempt(Experiment(opened), ["validate"], "", {"seeds": [0]}, [0])

    first = validate()
    assert first.sound and Experiment(opened).validation == first
    assert "_log_opened_files" not in str(opened.executed(first))
    noise.write_text("2.0")
    assert Experiment(opened).validation is None
    noise.write_text("1")
    assert Experiment(opened).validation == first
    helper.write_text("SCALE = 0.0\n")
    assert Experiment(opened).validation is None
    assert validate().runs[0]["validation"] != first.runs[0]["validation"]


def test_so_is_a_change_to_one_that_a_child_or_a_compiled_library_reads(tmp_path):
    folder = small_reproduction(tmp_path, text="We use a learning rate of 0.01 for 1 epochs.")
    names = ["data/deep/1.bin", "data/my table.db", "other/by_script.txt", "named/by_words.txt"]
    *read, script, unread = (tmp_path / n for n in [*names, "tools/run.sh", "data/notes.txt"])
    for each in (*read, script, unread):
        each.parent.mkdir(exist_ok=True, parents=True)
        each.write_text("" if each.suffix == ".db" else "1")
    script.write_text(f"cat {read[2]}")
    reads = f"""import ctypes, sqlite3, subprocess
base = {str(tmp_path / "data")!r}
ctypes.CDLL(None).open(f"{{base}}/deep/1.bin".encode(), 0)
sqlite3.connect(base + "/my table.db").execute("select * from sqlite_master")
subprocess.run(["sh", {str(script)!r}], check=True)
os.system("cat " + {str(read[3])[::-1]!r}[::-1])
os.system(f"echo ran >> {{base}}/log.txt")
raw = """
    replace(folder, "data-2", "raw = ", reads)
    opened = Folder(folder)
    runner = Runner(opened, choose_kernel("local"), 4, 600, print)
    first = runner.attempt(Experiment(opened), ["validate"], "", {"seeds": [0]}, [0])
    assert first.sound
    noticed = []
    for each in (*read, script, unread, tmp_path / "data" / "log.txt"):
        content = each.read_bytes()
        each.write_bytes(content + b"2")
        noticed += [each] * (Experiment(opened).validation is None)
        each.write_bytes(content)
    assert noticed == [*read, script]


def test_a_file_that_changes_during_two_attempts_is_an_output(tmp_path):
    (tmp_path / "attempts").mkdir()
    (database := tmp_path / "log.db").write_text("")

    def attempt(number):
        first = logging_cell(tmp_path, number)
        later = [f"name = {str(database)!r}", "import os; os.system(f'echo ran >> {name}')"]
        notebook = new_notebook(cells=[first, *map(new_code_cell, later)])
        places = {"scratch": tmp_path / "scratch", "data": tmp_path / "data"}
        execute(notebook, kernel=choose_kernel("local"), seconds=120, **places)
        return list(changed(tmp_path))

    assert (attempt(1), attempt(2)) == ([str(database)], [])


def test_a_worker_names_files_too_and_a_studys_own_are_left_out(tmp_path):
    (tmp_path / "attempts").mkdir()
    files = [tmp_path / name for name in ("notebook.ipynb", "rows.h5")]
    for each in files:
        each.write_text("1")
    reads = f"""import os
if os.fork() == 0:
    os.system("cd " + {str(tmp_path)[::-1]!r}[::-1] + "; cat notebook.ipynb rows.h5")
    os._exit(0)
os.wait()"""
    notebook = new_notebook(cells=[logging_cell(tmp_path, 1), new_code_cell(reads)])
    places = {"scratch": tmp_path / "scratch", "data": tmp_path / "data"}
    execute(notebook, kernel=choose_kernel("local"), seconds=120, **places)
    for each in files:
        each.write_text("22")
    assert list(changed(tmp_path)) == [str(files[-1])]
