"""Local kernels that are forked from a warm worker behave as new processes do."""

import os
import signal

import psutil
import pytest

from repro_nb.execution import warm
from repro_nb.execution.kernels import choose_kernel

pytestmark = pytest.mark.skipif(not warm.FORKS, reason="kernels are forked on Linux alone")
WORKER = "import psutil; emit(worker=psutil.Process().parent().ppid())"


@pytest.fixture
def local():
    return choose_kernel("local")


def test_a_kernel_inherits_nothing_from_an_earlier_one(local, run, monkeypatch):
    cell = """
        import random
        import numpy as np
        emit(
            draws=[random.random(), np.random.rand()],
            left=[hasattr(np, "mark"), os.environ.get("MARK")],
            own=os.environ.get("REPRO_NB_WORKERS"),
        )
        np.mark = os.environ["MARK"] = "here"
    """
    monkeypatch.setenv("REPRO_NB_WORKERS", "3")
    first_worker, first = run(local, WORKER, cell)[1].events
    monkeypatch.delenv("REPRO_NB_WORKERS")
    second_worker, second = run(local, WORKER, cell)[1].events
    assert first_worker == second_worker
    assert (first["own"], second["own"], second["left"]) == ("3", None, [False, None])
    assert set(first["draws"]).isdisjoint(second["draws"])


def test_a_dead_worker_is_replaced_and_a_dead_guard_leaves_no_kernel(local, run, eventually):
    (event,) = run(local, WORKER)[1].events
    os.kill(event["worker"], signal.SIGKILL)
    eventually(lambda: not psutil.pid_exists(event["worker"]))
    cell = "emit(pid=os.getpid()); time.sleep(0.2); os.kill(os.getppid(), 9); time.sleep(600)"
    _, result = run(local, WORKER, cell)
    assert (result.outcome, result.events[0] != event) == ("dead_kernel", True)
    eventually(lambda: ended(result.events[1]["pid"]))


def ended(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_a_module_that_cannot_be_imported_fails_in_its_cell(local, run, tmp_path, monkeypatch):
    (tmp_path / "numpy.py").write_text("raise OSError('a broken install')")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    failure = run(local, "import numpy")[1].failure
    assert (failure.cell_id, failure.message) == ("c1", "a broken install")


@pytest.mark.parametrize(
    ("cells", "gpu", "modules", "threads"),
    [
        (["import numpy as np\nimport torch"], False, "numpy torch torch._dynamo", None),
        (["from torch import nn"], True, "torch", None),
        (["import numpy", "os.environ['X'] = '1'\nimport torch"], False, "numpy", None),
        (["sys.path.insert(0, 'mine')", "import torch"], False, "", None),
        (["os.environ.get('X')", "import pandas"], False, "pandas", None),
        (['os.environ.update(OMP_NUM_THREADS="1")\nimport numpy'], False, "numpy", "1"),
        (['import numpy\nos.environ.update(OMP_NUM_THREADS="1")'], False, "numpy", None),
    ],
)
def test_what_is_imported_ahead_loads_as_it_would_in_its_cell(
    notebook_of, cells, gpu, modules, threads
):
    found = warm.warmth(notebook_of(*cells), {}, {}, gpu=gpu)
    assert (" ".join(found.modules), dict(found.env).get("OMP_NUM_THREADS")) == (modules, threads)


def test_where_nothing_is_forked_a_kernel_is_a_new_process(local, run, children, monkeypatch):
    monkeypatch.setattr(warm, "FORKS", False)
    _, result = run(local, children.cell, WORKER, "os.kill(os.getpid(), 9)")
    assert (result.outcome, result.events[0]["worker"]) == ("dead_kernel", os.getpid())
    assert children.left(local) == []


def test_an_idle_worker_imports_for_later_attempts_unless_a_cell_could_change_that(
    local, run, eventually, notebook_of
):
    cell = "import pandas, sys; emit(ready='optuna' in sys.modules)"
    eventually(lambda: run(local, cell)[1].events[0]["ready"])
    changing = notebook_of("import pandas", "sys.path.insert(0, 'mine')")
    assert warm.warmth(changing, {}, {}, gpu=False).when_idle == ()
