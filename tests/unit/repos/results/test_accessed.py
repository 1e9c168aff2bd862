import ast
import contextlib
import os
from collections import Counter

from repro_nb.core import places


def test_a_file_that_is_read_without_pythons_open_shows_unless_it_was_rewritten(tmp_path):
    cells = ast.parse((places.shipped("templates") / "official/running.py").read_text())
    cells.body = [
        each for each in cells.body if getattr(each, "name", "") in ("unread", "accessed")
    ]
    names = {"os": os, "contextlib": contextlib, "Counter": Counter}
    exec(compile(cells, "running", "exec"), names)
    for name in ("read", "left", "rewritten"):
        (tmp_path / name).write_text("weights")
        os.utime(tmp_path / name, (2e6, 2e6))
    changed = names["unread"](tmp_path)
    (tmp_path / "rewritten").write_text("trained")
    for name in ("read", "rewritten"):
        os.read(handle := os.open(tmp_path / name, os.O_RDONLY), 9)
        os.close(handle)
    keeps_times = (tmp_path / "read").stat().st_atime > 0
    assert names["accessed"](tmp_path, changed) == ["read"] * keeps_times
