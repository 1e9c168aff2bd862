"""The Apptainer sandbox, for machines without Docker.

It needs no image. An empty root is given this machine's system and Python, read-only, so a kernel
has the packages of the local one, and neither the user's files nor a network.
"""

import contextlib
import csv
import io
import os
import shutil
import site
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import psutil

from repro_nb.core import places
from repro_nb.core.errors import ReproError
from repro_nb.execution.container import sandbox
from repro_nb.execution.container.tunnel import CHUNK

PACKAGES, PROGRAMS = "/opt/repro/packages", "/opt/repro/bin"
_FOLDERS = ("bin", "sbin", "lib", "lib32", "lib64", "libexec", "include", "share")
_SYSTEM = [f"{top}/{name}" for top in ("", "/usr", "/usr/local") for name in _FOLDERS]
_SYSTEM += ["/etc/alternatives", "/etc/ld.so.cache", "/etc/ssl/certs", "/etc/pki/ca-trust"]
# Apptainer would leave these writable for root.
_SETTINGS = ("/sys/devices", "/proc/sys", "/proc/sysrq-trigger", "/proc/irq", "/proc/bus")
_CONTAINED = (
    *("--containall", "--no-home", "--no-mount", "bind-paths,hostfs,cwd,home,sys,tmp"),
    *("--userns", "--no-privs", "--no-eval"),
)


@dataclass(frozen=True)
class Bind:
    inside: str
    source: Path
    writable: bool = False

    def __str__(self) -> str:
        fields = ["type=bind", f"src={self.source}", f"dst={self.inside}"]
        csv.writer(text := io.StringIO(), lineterminator="").writerow(fields)
        return text.getvalue() + ",ro" * (not self.writable)


def program() -> str:
    if sys.platform != "linux" or not (found := shutil.which("apptainer")):
        raise ReproError(
            "The Apptainer kernel needs Linux, with `apptainer` on the PATH. On a cluster try"
            " `module load apptainer`; conda-forge has it too."
        )
    return found


def _own_python() -> list[Path]:
    """A cluster's Python often has libraries from other modules."""
    libraries = filter(None, os.environ.get("LD_LIBRARY_PATH", "").split(os.pathsep))
    found = [sys.base_prefix, sys.prefix, str(Path(sys.executable).resolve().parent), *libraries]
    found += [site.getusersitepackages()] * bool(site.ENABLE_USER_SITE)
    return [path for path in map(Path, found) if path.is_absolute() and path != Path("/usr")]


def _system(root: Path, empty: Path) -> list[Bind]:
    """What is private and lies inside these, such as the graph's published values, is covered."""
    home = Path.home().resolve()
    shown: list[Path] = []
    for path in [*map(Path, _SYSTEM), *_own_python()]:
        if path.parent == Path("/") and path.is_symlink():
            if not (root / path.name).is_symlink():
                (root / path.name).symlink_to(path.readlink())
        elif home.is_relative_to(path.resolve()):
            if path in (Path(sys.prefix), Path(sys.base_prefix)):
                raise ReproError(
                    f"The sandbox would see all of {path}, which holds your home folder's keys and"
                    " files. Install repro_nb in a virtual environment."
                )
        elif path.exists() and not any(map(path.is_relative_to, shown)):
            shown.append(path)
    private = [places.home(), places.shipped("kg"), places.mirror(), *_studies_folder()]
    covers = [
        Bind(str(path / each.resolve().relative_to(path.resolve())), empty)
        for path in shown
        for each in filter(None, private)
        if each.is_dir() and path.resolve() in each.resolve().parents
    ]
    settings = [path for path in map(Path, _SETTINGS) if path.exists()]
    return [*(Bind(str(path), path) for path in (*shown, *settings)), *covers]


def _studies_folder() -> list[Path]:
    """A kernel works in an attempt's folder, inside its study."""
    return [each.parent for each in Path.cwd().parents if each.name == "attempts"]


class Sandbox:
    """A running sandbox's standard streams."""

    def __init__(self, process: psutil.Popen, temporary: Path) -> None:
        self._process, self.temporary = process, temporary

    def read(self) -> bytes:
        """The next piece of standard output; nothing once the sandbox has ended."""
        with contextlib.suppress(OSError, ValueError):
            return bytes(self._process.stdout.read(CHUNK))
        return b""

    def write(self, content: bytes) -> None:
        rest = memoryview(content)
        while rest:
            rest = rest[self._process.stdin.write(rest) :]

    def processes(self) -> list[psutil.Process]:
        with contextlib.suppress(psutil.Error):
            return [*self._process.children(recursive=True), self._process]
        return []

    def process_ids(self) -> list[int]:
        return [each.pid for each in self.processes()]


@contextlib.contextmanager
def running(
    arguments: Sequence[str],
    *,
    folders: Iterable[Bind] = (),
    packages: Sequence[Path] = (),
    variables: Mapping[str, str] | None = None,
    gpus: bool = False,
    errors: int | None = None,
) -> Iterator[Sandbox]:
    """Run `python ARGUMENTS`. Its processes and its /tmp are gone when the block ends."""
    with tempfile.TemporaryDirectory(prefix="repro-", ignore_cleanup_errors=True) as made:
        root, empty, temporary = (Path(made, name) for name in ("root", "empty", "temporary"))
        for folder in (root / "etc", empty, temporary / "tmp", temporary / "shm"):
            folder.mkdir(parents=True)
        for name in ("passwd", "group"):  # Apptainer adds the user to these
            (root / "etc" / name).touch()
        binds = [Bind("/tmp", temporary / "tmp", True), Bind("/dev/shm", temporary / "shm", True)]
        binds += [*_system(root, empty), *folders]
        binds += map(Bind, places_of(packages), packages)
        inside = _variables(packages, gpus) | dict(variables or {})
        work = sandbox.FOLDER if any(each.inside == sandbox.FOLDER for each in binds) else "/"
        command = [program(), "--silent", "exec", *_CONTAINED, "--cwd", work, *["--nv"] * gpus]
        command += ["--net", "--network", "none"]
        command += [word for each in binds for word in ("--mount", str(each))]
        command += [str(root), "/usr/bin/env", "-i", *map("=".join, inside.items())]
        with psutil.Popen(
            [*command, sys.executable, *arguments],
            # Variables such as APPTAINER_BIND would open it up.
            env={"PATH": os.environ.get("PATH", ""), "APPTAINER_CONFIGDIR": made},
            cwd="/",
            bufsize=0,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=errors,
            start_new_session=True,
        ) as process:
            started = Sandbox(process, temporary)
            try:
                yield started
            finally:
                left = started.processes()
                for each in left:
                    with contextlib.suppress(psutil.Error):
                        each.kill()
                while any(map(_runs, left)):
                    psutil.wait_procs(left, timeout=0.02)


def _runs(process: psutil.Process) -> bool:
    with contextlib.suppress(psutil.Error):
        return bool(process.is_running() and process.status() != psutil.STATUS_ZOMBIE)
    return False


def places_of(packages: Sequence[Path]) -> list[str]:
    """Where a sandbox sees these folders."""
    return [f"{PACKAGES}/{each.name}" for each in packages]


def _variables(packages: Sequence[Path], gpus: bool) -> dict[str, str]:
    passed = (*sandbox.ALLOWED_VARIABLES, "LD_LIBRARY_PATH", *["CUDA_VISIBLE_DEVICES"] * gpus)
    path = places_of(packages)
    programs = [
        Path(sys.executable).parent,
        *(f"{each}/bin" for each in path),
        PROGRAMS,
        "/usr/bin:/bin",
    ]
    found = sandbox.OWN_VARIABLES | {"PATH": ":".join(map(str, programs)), "LANG": "C.UTF-8"}
    found |= {"PYTHONPATH": ":".join(path)} if path else {}
    found |= {"PYTHONUSERBASE": site.getuserbase()} if site.ENABLE_USER_SITE else {}
    return found | {name: os.environ[name] for name in passed if name in os.environ}


def require() -> None:
    """Some sites forbid the namespaces that it needs."""
    with running(["-I", "-S", "-c", "print('ready')"], errors=subprocess.STDOUT) as started:
        said = b"".join(iter(started.read, b"")).decode(errors="replace").strip()
    if not said.endswith("ready"):
        raise ReproError(
            f"Apptainer cannot start a sandbox without a network here: {said[-300:].rstrip('.')}."
            " Ask the machine's administrators to allow user and network namespaces."
        )
