"""The environments of the authors' code: built where the kernel runs, and shared by all studies.

A build reaches the package index and sees its own folder, and nothing of the repository.
"""

import json
import os
import shutil
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, replace
from itertools import starmap
from pathlib import Path
from subprocess import DEVNULL, PIPE, STDOUT

import psutil
from docker.types import Mount
from filelock import FileLock

from repro_nb.core import places, variables
from repro_nb.core.digests import digest
from repro_nb.core.errors import ReproError
from repro_nb.core.execution import Kernel
from repro_nb.core.files import write_atomically
from repro_nb.core.official import ENVIRONMENTS
from repro_nb.core.secrets import redact, without_secrets
from repro_nb.execution import apptainer, inventory, packages, proxy
from repro_nb.execution.container import building, daemon, sandbox
from repro_nb.execution.container.disk import Quota
from repro_nb.execution.limits import out_of_disk
from repro_nb.execution.requirements import parse, wheel_folders

_LOCKED = "The lock is: "
_BUILD = f"""
folder, python, conda_packages, wanted, before = sys.argv[1:]
try:
    lock = build_environment(Path(folder), python, conda_packages, wanted.split(), before)
    print({_LOCKED!r} + lock)
except subprocess.CalledProcessError:
    pass
finally:
    shutil.rmtree(Path(folder, "cache"), ignore_errors=True)
"""


class BuildError(Exception):
    """These packages cannot be installed together."""


class GivenUp(Exception):
    """The run was stopped during the build, or ran out of time."""


@dataclass(frozen=True)
class Recipe:
    python: str
    conda_packages: str
    packages: str
    packages_before: str
    lock: str

    @property
    def wanted(self) -> list[str]:
        return [str(each) for each in parse((self.lock or self.packages).split())]

    def is_met_by(self, kernel: Kernel) -> bool:
        """It takes no package that the kernel lacks."""
        present = inventory.installed(kernel, [])
        return not (
            self.python or self.conda_packages or (self.packages_before and not self.lock)
        ) and all(
            each.name in present and each.specifier.contains(present[each.name], prereleases=True)
            for each in parse(self.wanted)
        )


def provide(
    kernel: Kernel, recipe: Recipe, say: Callable[[str], None], give_up: Callable[[], bool]
) -> str:
    """The lock of an environment that the notebook will now find."""
    root = places.home() / "data" / ENVIRONMENTS
    base = kernel.image_id or digest(sys.prefix, sys.version, inventory.installed(kernel, []))
    base += "" if kernel.image_id else "".join(_lent(kernel))
    base += " apptainer" * (kernel.kind == "apptainer")  # its paths are those of a sandbox
    unlocked = replace(recipe, lock="")
    first = root / _folder_name(base, unlocked)
    # A build prints its own lock, so it stands for that lock only under the recipe that made it.
    recipe = unlocked if recipe.lock and _built(first).get("lock") == recipe.lock else recipe
    folder = root / _folder_name(base, recipe)
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(places.home() / "incoming" / f"{folder.name}.lock"):
        if not _built(folder):
            try:
                lock = _build(
                    kernel,
                    folder,
                    _asked(recipe),
                    say,
                    give_up,
                    online=not recipe.is_met_by(kernel),
                )
            except BaseException:
                shutil.rmtree(folder, ignore_errors=True)
                raise
            write_atomically(folder / "built.json", json.dumps({"lock": recipe.lock or lock}))
        lock = _built(folder)["lock"]
        name = _name(kernel, recipe, lock)
        write_atomically(root / f"{name}.txt", folder.name)
        with suppress(OSError):  # stored notebooks follow a link, which Windows may not allow
            (link := folder.with_suffix(".link")).unlink(missing_ok=True)
            link.symlink_to(folder.name)
            link.replace(root / name)
    return lock


def _lent(kernel: Kernel) -> list[str]:
    """The folders of the kernel's packages, as a build sees them. Other Pythons must not."""
    folders = [] if kernel.kind == "docker" else packages.local_folders(kernel, [])
    return apptainer.places_of(folders) if kernel.sandboxed else [*map(str, folders)]


def _asked(recipe: Recipe) -> list[str]:
    before = "" if recipe.lock else recipe.packages_before
    return [recipe.python, recipe.conda_packages, " ".join(recipe.wanted), before]


def _folder_name(base: str, recipe: Recipe) -> str:
    return f"built-{digest(base, *_asked(recipe), length=16)}"


def _name(kernel: Kernel, recipe: Recipe, lock: str) -> str:
    """As `environment_name` in `templates/official/environment.py`."""
    where = "sandbox" if kernel.sandboxed else "host"
    return digest(f"{recipe.python} {recipe.conda_packages} {lock} {where}", length=16)


def _built(folder: Path) -> dict[str, str]:
    file = folder / "built.json"
    return dict(json.loads(file.read_bytes())) if file.is_file() else {}


def _build(
    kernel: Kernel,
    folder: Path,
    asked: list[str],
    say: Callable[[str], None],
    give_up: Callable[[], bool],
    *,
    online: bool,
) -> str:
    shutil.rmtree(folder)
    (folder / "cache").mkdir(parents=True)
    script = (places.shipped("templates") / "official" / "environment.py").read_text("utf-8")
    path = f"\nsys.path[:0] = {_lent(kernel)!r}"
    log: deque[bytes] = deque(maxlen=500)
    start = _in_sandbox if kernel.sandboxed else _on_host
    quota = Quota(folder)
    if online:
        say(f"Building its environment: Python {asked[0] or 'as the kernel'}, {asked[2][:200]}")
    with start(kernel, folder, script + path + _BUILD, asked, log.append, online) as read:
        reader = threading.Thread(target=lambda: log.extend(iter(read, b"")), daemon=True)
        reader.start()
        while reader.join(0.5) or reader.is_alive():  # type: ignore[func-returns-value]
            if give_up():
                raise GivenUp
            if time.monotonic() % 10 < 0.5 and quota.check() <= 0:
                raise ReproError(out_of_disk(quota.limit))
    lines = b"".join(log).decode(errors="replace").strip().splitlines()
    if lock := [line for line in lines if line.startswith(_LOCKED.strip())]:
        return " ".join(map(str, parse(lock[-1].removeprefix(_LOCKED.strip()).split())))
    if places.offline("packages"):
        raise ReproError(
            f"Cannot install {asked[2][:200] or 'Python ' + asked[0]} while REPRO_NB_OFFLINE is"
            " set. Name a folder of wheels in PIP_FIND_LINKS, or set REPRO_NB_ALLOW=packages."
        )
    first = next((n for n, line in enumerate(lines) if "×" in line or "rror" in line), -3)
    cause = " ".join(" ".join(lines[first:][:8]).split()).replace(str(folder), "")
    raise BuildError(redact(cause)[:400])


def _variables(folder: str, wheels: list[str]) -> dict[str, str]:
    """uv does not read pip's settings."""
    cache = dict.fromkeys(
        ["HOME", "TMPDIR", "UV_CACHE_DIR", "MAMBA_ROOT_PREFIX"], f"{folder}/cache"
    )
    found = cache | {"UV_NO_PROGRESS": "1", "UV_SYSTEM_CERTS": "1", "UV_HTTP_TIMEOUT": "300"}
    found |= (
        {"UV_FIND_LINKS": ",".join(wheels), "PIP_FIND_LINKS": " ".join(wheels)} if wheels else {}
    )
    for option, _, url in (each.partition(" ") for each in building.index_options()):
        name = option[2:].upper().replace("-", "_")
        if url:
            found[f"UV_{name}"] = found[f"PIP_{name}"] = (
                f"{found.get(f'UV_{name}', '')} {url}".strip()
            )
        else:
            found |= {"UV_OFFLINE": "1", "PIP_NO_INDEX": "1", "MAMBA_OFFLINE": "true"}
    return found


@contextmanager
def _on_host(
    kernel: Kernel,
    folder: Path,
    script: str,
    asked: list[str],
    on_stderr: Callable[[bytes], object],
    online: bool,
) -> Iterator[Callable[[], bytes]]:
    env = without_secrets(os.environ) | _variables(str(folder), [*map(str, wheel_folders())])
    command = [sys.executable, "-P", "-c", script, str(folder), *asked]
    with psutil.Popen(
        command, env=env, cwd=folder, stdin=DEVNULL, stdout=PIPE, stderr=STDOUT
    ) as process:
        try:
            yield process.stdout.readline
        finally:
            with suppress(psutil.Error):
                for each in (*process.children(recursive=True), process):
                    each.kill()


@contextmanager
def _in_sandbox(
    kernel: Kernel,
    folder: Path,
    script: str,
    asked: list[str],
    on_stderr: Callable[[bytes], object],
    online: bool,
) -> Iterator[Callable[[], bytes]]:
    inside = f"{sandbox.DATA}/{ENVIRONMENTS}/{folder.name}"
    lent = {f"/opt/wheels-{n}": path for n, path in enumerate(wheel_folders())}
    env = _variables(inside, list(lent))
    if (trusted := variables.path("SSL_CERT_FILE")) and trusted.is_file():
        lent["/opt/trusted.pem"] = trusted
        env |= dict.fromkeys(["SSL_CERT_FILE", "PIP_CERT", "MAMBA_SSL_VERIFY"], "/opt/trusted.pem")
    if sys.platform == "linux" and (micromamba := shutil.which("micromamba")):
        programs = apptainer.PROGRAMS if kernel.kind == "apptainer" else "/usr/local/bin"
        lent[f"{programs}/micromamba"] = Path(micromamba).resolve()
    network = online and not places.offline("packages")
    if kernel.kind == "apptainer":
        with ExitStack() as stack:
            if network:
                indexes = [each.partition(" ")[2] for each in building.index_options()]
                lent[proxy.INSIDE] = stack.enter_context(proxy.serving(indexes))
                script = proxy.RELAY + script
            binds = [apptainer.Bind(inside, folder, True), *starmap(apptainer.Bind, lent.items())]
            contained = apptainer.running(
                ["-c", script, inside, *asked],
                folders=binds,
                packages=packages.local_folders(kernel, []),
                variables=env | {"PYTHONPATH": ""},
                errors=STDOUT,
            )
            yield stack.enter_context(contained).read
        return
    mounts = [Mount(at, str(path), type="bind", read_only=True) for at, path in lent.items()]
    image = packages.docker_image(kernel, ["uv"] if online else [])
    with (
        daemon.connected() as client,
        sandbox.running(
            client,
            image,
            ["-c", script, inside, *asked],
            folders=[Mount(inside, str(folder), type="bind"), *mounts],
            largest_file=2**33,
            on_stderr=on_stderr,
            variables=env,
            network=network,
        ) as running,
    ):
        yield running.read
