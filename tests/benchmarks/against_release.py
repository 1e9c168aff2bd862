"""This checkout's times against an earlier commit's, in one run. Use two quiet cores.

    REPRO_NB_MIRROR=<corpus> python tests/benchmarks/against_release.py 119fc8e

Each command starts from an empty home folder, with the local kernel and this Python's packages.
Those must include the earlier commit's, such as oxrdflib for 119fc8e.
It exits with 1 if a bound is missed, a verdict differs or there are fewer seeds.
"""

import compileall
import io
import json
import os
import subprocess
import sys
import tarfile
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
COMPARED = {
    "GCN on Citeseer and the MNIST-1D CNN": [
        "run 1609.02907 --method GCN --dataset Citeseer",
        "run 2011.14439 --method CNN",
    ],
    "The suite's subset": ["bench --subset"],
}
STUDY = "run 2205.13504 --method DLinear --dataset ETTh1 --metric MSE --where horizon=720 --blind"
MOST_TIME, MOST_OUTSIDE = 0.65, 0.1
TRAINING = {"validate", "search-climb", "search-finalists", "runs", "audit"}
"""The cells of an attempt that train."""


def exported(commit, place):
    archive = subprocess.run(["git", "archive", commit], cwd=ROOT, check=True, capture_output=True)
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
        files.extractall(place, filter="data")
    return place


def timed(source, command, scratch):
    """Its seconds, each result's verdict and seeds, and the folder that it worked in."""
    place = Path(tempfile.mkdtemp(dir=scratch))
    env = os.environ | {"PYTHONPATH": str(source), "REPRO_NB_HOME": str(place / "home")}
    start = [sys.executable, "-c", "from repro_nb.ui.cli import main; main()"]
    arguments, begun = [*start, *command.split(), "--kernel", "local", "--json"], time.monotonic()
    done = subprocess.run(arguments, cwd=place, env=env, capture_output=True, text=True)
    seconds = time.monotonic() - begun
    if done.returncode not in (0, 1) or not done.stdout:
        sys.exit(f"`repro {command}` failed in {source}:\n{done.stderr}")
    said = json.loads(done.stdout)
    rows = said.get("rows") or [said["results"][0] | {"verdict": said["verdict"]}]
    results = [(row["verdict"], row["seeds"]) for row in rows]
    print(f"  {source.name}: repro {command}: {seconds:.0f} s, {results}", flush=True)
    return seconds, results, place


def compare(label, commands, earlier, scratch):
    then = now = 0
    alike = True
    for command in commands:
        old, new = (timed(source, command, scratch) for source in (earlier, ROOT))
        then, now = then + old[0], now + new[0]
        pairs = zip(old[1], new[1], strict=True)
        alike &= all(a[0] == b[0] and a[1] <= b[1] for a, b in pairs)
    remark = "the same verdicts and no fewer seeds" if alike else "OTHER VERDICTS OR FEWER SEEDS"
    print(f"{label}: {now / then:.2f} of the time (bound {MOST_TIME}), {remark}", flush=True)
    return alike and now / then <= MOST_TIME


def outside_training(scratch):
    seconds, _, place = timed(ROOT, STUDY, scratch)
    attempts = (json.loads(each.read_bytes()) for each in place.rglob("attempts/*/notebook.ipynb"))
    cells = [cell for each in attempts for cell in each["cells"] if cell["id"] in TRAINING]
    training = sum(cell["metadata"]["papermill"]["duration"] or 0 for cell in cells)
    share = 1 - training / seconds
    print(f"Outside {training:.0f} s of training: {share:.2f} of the time (bound {MOST_OUTSIDE})")
    return share <= MOST_OUTSIDE


def main(commit):
    with tempfile.TemporaryDirectory() as scratch:
        earlier = exported(commit, Path(scratch, "earlier"))
        for source in (earlier, ROOT):
            compileall.compile_dir(source / "repro_nb", quiet=1)
        met = [compare(*each, earlier, scratch) for each in COMPARED.items()]
        return all([*met, outside_training(scratch)])


if __name__ == "__main__":
    sys.exit(__doc__ if len(sys.argv) != 2 else not main(sys.argv[1]))
