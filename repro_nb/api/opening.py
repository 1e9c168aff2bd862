"""Opening JupyterLab."""

import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Unpack
from urllib.parse import quote

import nbformat
from nbformat.v4 import new_code_cell, new_notebook

from repro_nb.api.reproducing import LoadOptions, load
from repro_nb.core.consent import Answer
from repro_nb.core.files import write_atomically
from repro_nb.core.history import Progress

INSPECTOR = "inspector.ipynb"


def lab(
    paper: str | Path | None = None,
    *,
    jupyter: Sequence[str] = (),
    progress: Progress | None = None,
    yes: Answer = False,
    **options: Unpack[LoadOptions],
) -> "subprocess.Popen[bytes]":
    """Start JupyterLab on a study's inspector, and return its process. `jupyter`: its options."""
    root, page = Path.cwd(), "/lab"
    if paper is not None:
        report = load(paper, progress=progress, yes=yes, **options)
        notebook = Path(report.folder, INSPECTOR) if report.results else Path(report.notebook)
        notebook = notebook.resolve()
        if not notebook.exists():
            write_atomically(notebook, _inspector())
        root = root if notebook.is_relative_to(root) else notebook.parent
        page += f"/tree/{quote(notebook.relative_to(root).as_posix())}"
    command = [sys.executable, "-P", "-m", "jupyterlab", f"--LabApp.default_url={page}", *jupyter]
    return subprocess.Popen(command, cwd=root)


def _inspector() -> str:
    cell = new_code_cell("# Shift+Enter shows the inspector.\n%load_ext repro_nb\n%repro inspect .")
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    return str(nbformat.writes(new_notebook(cells=[cell], metadata={"kernelspec": kernel})))
