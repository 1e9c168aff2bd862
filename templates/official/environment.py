# %% [markdown] name="about-environment"
# ## The environment
#
# The authors' program gets a Python of its own, and runs as a child of this kernel. `lock` in the
# parameters cell has the version of each package. repro_nb builds it in the sandbox with this code,
# and keeps it for all studies. Without repro_nb, this notebook builds it with uv, and with
# micromamba for another Python.

# %% name="building" tags=["locked"]
import hashlib
import json
import os
import platform
import re
import shutil
import subprocess
import sys
from importlib import metadata
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from packaging.version import Version

WITH_CUDA = re.compile("nvidia-|cuda-|triton")


def environment_name(python, conda_packages, lock):
    where = "sandbox" if os.environ.get("REPRO_NB_SANDBOX") else "host"
    return hashlib.sha256(f"{python} {conda_packages} {lock} {where}".encode()).hexdigest()[:16]


def call(*words, **options):
    return subprocess.run([str(each) for each in words], check=True, text=True, **options)


def uv(*words, **options):
    program = [shutil.which("uv")] if shutil.which("uv") else [sys.executable, "-m", "uv"]
    return call(*program, "--no-config", *words, **options)


def at_hand(wanted):
    """The versions that this kernel has of these packages and all that they need, or None."""
    found, waiting = {}, [Requirement(each) for each in wanted]
    while waiting:
        requirement = waiting.pop()
        try:
            package = metadata.distribution(name := canonicalize_name(requirement.name))
        except metadata.PackageNotFoundError:
            return None
        if not requirement.specifier.contains(package.version, prereleases=True):
            return None
        if name not in found:
            found[name] = package.version.partition("+")[0]
            extras = [{"extra": each} for each in ("", *requirement.extras)]
            for need in map(Requirement, package.requires or []):
                waiting += [need] * (not need.marker or any(map(need.marker.evaluate, extras)))
    return [f"{name}=={found[name]}" for name in sorted(found) if not WITH_CUDA.match(name)]


def on_this_kernel(folder, wanted, options):
    """Today's packages: the kernel's own where they fit, and the rest beside them."""
    call(sys.executable, "-m", "venv", "--without-pip", folder / "python")
    own = next(folder.glob("python/lib/*/site-packages"))
    kernel = [each for each in sys.path if each and any(Path(each).glob("*.dist-info"))]
    (own / "kernel.pth").write_text(
        "".join(f"import site; site.addsitedir({e!r})\n" for e in kernel)
    )
    if (lock := at_hand(wanted)) is not None:
        return lock
    present = {f"{canonicalize_name(e.name)}=={e.version.partition('+')[0]}" for e in installed()}
    preferred = folder / "resolved.txt"
    preferred.write_text("\n".join(sorted(present)))
    quiet = ["--quiet", "--no-header", "--no-annotate", "--output-file", preferred]
    uv("pip", "compile", "-", *options, *quiet, input="\n".join(wanted))
    lock = preferred.read_text().split()
    if any(pin.startswith("torch==") and pin in present for pin in lock):
        lock = [pin for pin in lock if not WITH_CUDA.match(pin)]
    if lacking := [pin for pin in lock if pin not in present]:
        uv("pip", "install", "--no-deps", "--compile-bytecode", *options, *lacking)
    return lock


def installed():
    return [each for each in metadata.distributions() if each.name]


def build_environment(folder, python, conda_packages, wanted, before=""):
    """Returns the lock. `python` is empty for this kernel's, and `before` is a date."""
    folder.mkdir(parents=True, exist_ok=True)
    program = folder / "python" / "bin" / "python"
    options = ["--python", program, *["--exclude-newer", before] * bool(before)]
    if not (python or conda_packages or before):
        return " ".join(on_this_kernel(folder, wanted, options))
    version = python or ".".join(platform.python_version_tuple()[:2])
    if not conda_packages and platform.python_version().startswith(f"{version}."):
        call(sys.executable, "-m", "venv", "--without-pip", folder / "python")
    elif shutil.which("micromamba"):
        sources = ["--no-rc", "--override-channels", "--channel", "conda-forge", "--always-copy"]
        pip = "pip<19.2" if version == "3.4" else "pip"  # later ones install there, and fail
        asked = [f"python={version}", pip, *conda_packages.split()]
        call("micromamba", "create", "--yes", "--quiet", *sources, "-p", folder / "python", *asked)
    elif conda_packages or Version(version) < Version("3.8"):
        raise SystemExit(f"Python {version} and conda's packages need micromamba on the PATH.")
    else:
        own = os.environ | {"UV_PYTHON_INSTALL_DIR": str(folder / "interpreters")}
        uv("venv", "--python", version, folder / "python", env=own)
    if Version(version) < Version("3.6"):  # too old for uv
        if wanted:
            wheels = ["--prefer-binary"] * (version != "3.4")  # its pip has no such option
            call(program, "-m", "pip", "install", "--quiet", *wheels, *wanted)
        pins = call(program, "-m", "pip", "freeze", stdout=subprocess.PIPE).stdout
    else:
        if wanted:
            compiling = ["--compile-bytecode"] * (version != "3.6")  # uv's compiler needs 3.7
            uv("pip", "install", *compiling, *options, *wanted)
        pins = uv("pip", "freeze", "--python", program, stdout=subprocess.PIPE).stdout
    return " ".join(line for line in pins.splitlines() if re.fullmatch(r"[\w.-]+==[\w.!+]+", line))
