"""Which installer builds an environment on an old Python."""

import runpy
import shutil
import subprocess
from types import SimpleNamespace

import pytest

from repro_nb.core.places import shipped


@pytest.mark.parametrize(
    ("python", "by_uv", "compiles"),
    [("2.7", 0, 0), ("3.4", 0, 0), ("3.5", 0, 0), ("3.6", 1, 0), ("3.7", 1, 1), ("3.10", 1, 1)],
)
def test_uv_does_only_what_that_python_allows(python, by_uv, compiles, tmp_path, monkeypatch):
    build = runpy.run_path(shipped("templates") / "official/environment.py")["build_environment"]
    calls, done = [], SimpleNamespace(stdout="")
    monkeypatch.setattr(shutil, "which", lambda name: name)
    monkeypatch.setattr(subprocess, "run", lambda words, **_: calls.append(words) or done)
    build(tmp_path, python, "", ["heath"])
    (install,) = (each for each in calls if "heath" in each)
    assert (install[0] == "uv", "--compile-bytecode" in install) == (by_uv, compiles)
