"""A process that has made a notebook's slow imports, and forks a fresh kernel for each run.

    python -m repro_nb.execution.warm_worker 'MODULE...' 'MODULE_FOR_WHEN_IDLE...'

It runs no cell and reads no request, so one kernel cannot find another's traces in its memory.
Its standard input is a socket that brings two descriptors for each run: a line to the caller, and
the kernel's terminal. On that line the run's guard reads the request, and writes its own process
id and, at the end, its `Exit`. When the caller closes the line, the kernel ends.
"""

import contextlib
import gc
import importlib
import json
import os
import select
import signal
import socket
import sys
from typing import Any

from repro_nb.core.imports import skip_slow_imports
from repro_nb.execution import guard


def preload(modules: list[str]) -> None:
    gc.disable()
    skip_slow_imports()
    for name in ("ipykernel.kernelapp", "ipykernel.debugger"):
        importlib.import_module(name)
    try:
        for name in modules:
            importlib.import_module(name)
    except Exception:  # The cell that imports it will show the error, in a clean process.
        os.execv(sys.executable, [*sys.orig_argv[:-2], "", ""])
    gc.freeze()  # or each kernel would copy these pages while it looks for garbage
    gc.enable()


def import_until_asked(modules: list[str], control: socket.socket) -> None:
    while modules and not select.select([control], [], [], 0)[0]:
        with contextlib.suppress(Exception):  # A cell that needs it will show the error.
            importlib.import_module(modules.pop(0))
        gc.freeze()


def next_run(when_idle: list[str]) -> tuple[socket.socket, int]:
    """Returns in a new process for each run."""
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    with socket.socket(fileno=os.dup(0)) as control:
        while descriptors := socket.recv_fds(control, 1, 2)[1]:
            if os.fork() == 0:
                signal.signal(signal.SIGCHLD, signal.SIG_DFL)
                return socket.socket(fileno=descriptors[0]), descriptors[1]
            for each in descriptors:
                os.close(each)
            import_until_asked(when_idle, control)
    os._exit(0)


def guard_a_kernel(line: socket.socket, terminal: int) -> dict[str, Any]:
    """Returns the request, in the kernel's process alone."""
    os.setsid()
    nothing = os.open(os.devnull, os.O_RDONLY)
    for source, target in ((nothing, 0), (terminal, 1), (terminal, 2)):
        os.dup2(source, target)
    os.close(nothing)
    os.close(terminal)
    with line.makefile() as incoming:
        request: dict[str, Any] = json.loads(incoming.readline())
    line.sendall(b"%d\n" % os.getpid())
    guard.adopt_orphans()
    if (kernel := os.fork()) == 0:
        line.close()
        return request

    def status() -> int | None:
        ended, code = os.waitpid(kernel, os.WNOHANG)
        return os.waitstatus_to_exitcode(code) if ended else None

    def abandoned() -> bool:
        return bool(select.select([line], [], [], guard.TICK)[0])

    try:
        end, reason = guard.supervise(status, abandoned, request["memory"])
    finally:
        guard.kill_descendants()
    with contextlib.suppress(OSError):
        print(reason, file=sys.stderr, flush=True)
        line.sendall(b"%d\n" % end)
    os._exit(0)


def run_kernel(request: dict[str, Any]) -> None:
    from ipykernel.kernelapp import launch_new_instance

    os.chdir(request["folder"])
    os.environ.update(request["env"])
    # A new process draws its own first seeds.
    if numpy := sys.modules.get("numpy.random"):
        numpy.seed()
    if torch := sys.modules.get("torch"):
        torch.default_generator.seed()
    sys.argv = ["ipykernel", *request["arguments"], f"--IPKernelApp.parent_handle={os.getppid()}"]
    launch_new_instance()


if __name__ == "__main__":
    preload(sys.argv[1].split())
    run_kernel(guard_a_kernel(*next_run(sys.argv[2].split())))
