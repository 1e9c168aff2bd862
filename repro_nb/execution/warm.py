"""Starting local kernels from warm workers, which have imported torch and the like already."""

import contextlib
import json
import os
import re
import signal
import socket
import subprocess
import sys
import threading
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import IO

from nbformat import NotebookNode

from repro_nb.execution.limits import Exit

FORKS = sys.platform == "linux"
MOST_WORKERS = 8
IDLE_SECONDS = 300
_SLOW = ("numpy", "pandas", "sklearn", "torch")
_WHEN_IDLE = (
    "scipy.special",
    "optuna",
    "plotly.graph_objs._figure",
    "plotly.io._renderers",
)
"""What a study's later attempts import, for their search and their plot."""
_NOT_FOR_IMPORTS = ("REPRO_NB_", "ORT_DISABLE_TELEMETRY")  # reading a paper sets the latter
_THREADS = re.compile(r'^os\.environ\.update\(((?:\w+_NUM_THREADS="\d+",? ?)+)\)$', re.M)
_CHANGES_IMPORTS = re.compile(
    r"environ\s*(?:\[[^\]]*\]\s*=[^=]|\|=|\.(?:update|setdefault|pop))|putenv|sys\.path"
)


@dataclass(frozen=True)
class Warmth:
    """All that a worker depends on. Kernels that agree in it may come from one worker."""

    modules: tuple[str, ...]
    when_idle: tuple[str, ...]
    env: tuple[tuple[str, str], ...]
    packages: tuple[tuple[str, str], ...]
    cores: frozenset[int]


def warmth(
    notebook: NotebookNode, env: Mapping[str, str], packages: Mapping[str, str], *, gpu: bool
) -> Warmth:
    """A module is imported ahead only if no cell before its import could change how it loads."""
    code = "\n".join(cell.source for cell in notebook.cells if cell.cell_type == "code")
    starts = {name: re.search(rf"^(?:import|from) {name}\b", code, re.M) for name in _SLOW}
    places = {name: found.start() for name, found in starts.items() if found}
    first = min(places.values(), default=0)
    own = {n: v for n, v in env.items() if not n.startswith(_NOT_FOR_IMPORTS)}
    if threads := _THREADS.search(code, 0, first):
        own |= dict(re.findall(r'(\w+)="(\d+)"', threads[1]))
    changes = [each.start() for each in _CHANGES_IMPORTS.finditer(code)]
    last = min((c for c in changes if not threads or c not in range(*threads.span())), default=None)
    modules = [name for name, place in places.items() if last is None or place < last]
    if "torch" in modules and not gpu:  # Every optimiser imports it. It may wake a GPU's driver.
        modules.append("torch._dynamo")
    return Warmth(
        tuple(modules),
        _WHEN_IDLE if "pandas" in modules and last is None else (),
        tuple(sorted(own.items())),
        tuple(packages.items()),
        frozenset(os.sched_getaffinity(0)),
    )


class _Worker:
    def __init__(self, wanted: Warmth) -> None:
        self.control, theirs = socket.socketpair()
        lists = [" ".join(wanted.modules), " ".join(wanted.when_idle)]
        with theirs:
            self.process = subprocess.Popen(
                [sys.executable, "-P", "-m", "repro_nb.execution.warm_worker", *lists],
                env=dict(wanted.env),
                cwd="/",
                stdin=theirs.fileno(),
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                start_new_session=True,
            )
        self.idle: threading.Timer | None = None
        threading.Thread(target=self.process.wait, daemon=True).start()


_workers: dict[Warmth, _Worker] = {}
_lock = threading.RLock()


def _retire(wanted: Warmth) -> None:
    """Its kernels go on."""
    with _lock:
        if worker := _workers.pop(wanted, None):
            worker.control.close()
            if worker.idle:
                worker.idle.cancel()


def start(wanted: Warmth) -> None:
    """Its imports then go on while the caller is busy."""
    _hand_over(wanted, [])


def _hand_over(wanted: Warmth, descriptors: Sequence[int]) -> None:
    with _lock:
        if wanted in _workers and _workers[wanted].process.returncode is not None:
            _retire(wanted)
        worker = _workers.pop(wanted) if wanted in _workers else _Worker(wanted)
        _workers[wanted] = worker  # the last used comes last
        if descriptors:
            socket.send_fds(worker.control, [b"."], descriptors)
        if worker.idle:
            worker.idle.cancel()
        worker.idle = threading.Timer(IDLE_SECONDS, _retire, [wanted])
        worker.idle.daemon = True
        worker.idle.start()
        for oldest in list(_workers)[:-MOST_WORKERS]:
            _retire(oldest)


class Forked:
    """A forked kernel's guard, with as much of `subprocess.Popen` as its caller uses."""

    def __init__(self, wanted: Warmth, request: Mapping[str, object]) -> None:
        self._line, theirs = socket.socketpair()
        terminal, written = os.pipe()
        self.stdout: IO[bytes] = os.fdopen(terminal, "rb")
        self.stdin = self.stderr = None
        self._heard = b""
        self._status: int | None = None
        with theirs, os.fdopen(written, "wb"):
            _hand_over(wanted, [theirs.fileno(), written])
        with contextlib.suppress(OSError):  # `poll` tells of a worker that died
            self._line.sendall(json.dumps(request).encode() + b"\n")

    def poll(self) -> int | None:
        with contextlib.suppress(BlockingIOError):
            while self._status is None:
                try:
                    said = self._line.recv(64, socket.MSG_DONTWAIT)
                except ConnectionError:
                    said = b""
                self._heard += said
                if self._heard.count(b"\n") == 2:
                    self._status = int(self._heard.split()[1])
                elif not said:
                    self._status = Exit.DIED
        return self._status

    def terminate(self) -> None:
        if self.poll() is None and not self._heard:
            self._status = Exit.DIED  # The worker is still importing, and will find no caller.
        with contextlib.suppress(OSError):
            self._line.shutdown(socket.SHUT_RDWR if self._status else socket.SHUT_WR)

    def kill(self) -> None:
        """What is left where the guard could not clean up."""
        if self._heard.count(b"\n") == 1:
            with contextlib.suppress(ProcessLookupError, PermissionError):
                os.killpg(int(self._heard), signal.SIGKILL)
        self._status = Exit.DIED if self._status is None else self._status
        self._line.close()


if FORKS:
    os.register_at_fork(after_in_child=_workers.clear)
