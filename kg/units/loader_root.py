# %%
import contextlib
import shutil
import tempfile
from types import SimpleNamespace

import numpy as np

LOADER, _, LOADER_NAME = DATASET["source"].partition(":")[2].partition("/")


@contextlib.contextmanager
def loader_root(paths):
    """A folder in which the loader finds its files, and can write."""
    with tempfile.TemporaryDirectory(dir=".", prefix=".loader-") as root:
        for name, path in paths.items():
            (link := Path(root, name)).parent.mkdir(parents=True, exist_ok=True)
            try:
                link.symlink_to(path.resolve())
            except OSError:  # Windows allows links only in its developer mode
                shutil.copyfile(path, link)
        yield root
