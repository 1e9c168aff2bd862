"""Tiny papers and repositories, for running the authors' own code."""

import json
import os
import shutil
import subprocess
import sys
import textwrap
import zipfile

import repro_nb
from repro_nb.core import places
from repro_nb.core.official import Probe

PAPER = """\
# Midpoint: Classifying by the Middle of Two Means

## Abstract

We propose Midpoint, which reaches {value}% accuracy on Blobs.

## 1 Experiments

We train Midpoint for 20 epochs with a learning rate of 0.1.

Table 1: Test accuracy (%).

| Method | Blobs | Rings |
|---|---|---|
| Guess | 50.0 | 50.0 |
| Midpoint (ours) | {value} | 97.7 |
"""

# Two normal classes, whose best threshold is right 84.1% of the time on Blobs and 97.7% on Rings.
TRAIN = """\
import argparse
import random
{imports}
parser = argparse.ArgumentParser()
parser.add_argument("--dataset", default="blobs")
parser.add_argument("--lr", type=float, default=0.1)
parser.add_argument("--epochs", type=int, default=20)
parser.add_argument("--batch_size", type=int, default=200)
args = parser.parse_args()
random.seed(7)


def sample(count):
    distance = dict(blobs=1, rings=2)[args.dataset]
    return [(random.gauss(y * distance, 1), y) for y in (-1, 1) for _ in range(count // 2)]


def accuracy(threshold, rows):
    return sum((x > threshold) == (y > 0) for x, y in rows) / float(len(rows))


validation_rows, test_rows, threshold = sample(2000), sample(20000), 1.0
{before}
for epoch in range(args.epochs):
    batch = sample(args.batch_size)
    threshold += args.lr * (sum(x for x, _ in batch) / len(batch) - threshold)
{each_epoch}
{after}
"""
EACH_EPOCH = 'print("epoch %d val acc: %.4f" % (epoch, accuracy(threshold, validation_rows)))'
AFTER = 'print("test accuracy: %.4f" % accuracy(threshold, test_rows))'
README = """\
# Midpoint

    python train.py --dataset blobs
    python train.py --dataset rings
"""


def program(imports="", before="", each_epoch=EACH_EPOCH, after=AFTER):
    each_epoch = textwrap.indent(each_epoch, "    ")
    return TRAIN.format(imports=imports, before=before, each_epoch=each_epoch, after=after)


def repository(place, files=None, **parts):
    root = place / "midpoint"
    for name, text in {"README.md": README, "train.py": program(**parts), **(files or {})}.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    return root


def paper(place, value="84.0"):
    (place / "paper.md").write_text(PAPER.format(value=value))
    return place / "paper.md"


def run(place, files=None, *, value="84.0", options=None, **parts):
    """Midpoint on Blobs, by a repository with these files and these parts of its program."""
    given = {"code": "authors", "kernel": "local", "seeds": 3, "method": "Midpoint"}
    given |= {"dataset": "Blobs", "repo": repository(place, files, **parts), "dir": place / "study"}
    return repro_nb.run(paper(place, value), **given | (options or {}))


def again(report, **options):
    return repro_nb.run(report.folder, **{"kernel": "local", "seeds": 3} | options)


def applied(report):
    kept = (each for each in report.repairs if each.status == "applied")
    return [each.action for each in kept if each.diagnosis not in ("lock", "reading", "user")]


def wheel(folder, name, version, source):
    folder.mkdir(exist_ok=True)
    info = f"{name}-{version}.dist-info"
    with zipfile.ZipFile(folder / f"{name}-{version}-py3-none-any.whl", "w") as archive:
        archive.writestr(f"{name}.py", source)
        metadata = f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n"
        archive.writestr(f"{info}/METADATA", metadata)
        tags = "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n"
        archive.writestr(f"{info}/WHEEL", tags)
        archive.writestr(f"{info}/RECORD", "")
    return folder


def probed(place, program, shims=(), seed=None, options=None, files=(), status=0):
    for name in ("startup", "work", "notes"):
        shutil.rmtree(place / name, ignore_errors=True)
        (place / name).mkdir()
    shutil.copy(
        places.shipped("templates") / "official/probe.py", place / "startup/sitecustomize.py"
    )
    shutil.copy(places.shipped("kg") / "shims/shims.py", place / "startup")
    (place / "work/main.py").write_text(program)
    job = {
        "work": str(place / "work"),
        "notes": str(place / "notes"),
        "files": {each.name.lower(): str(each) for each in files},
        "downloads": {},
        "anywhere": False,
        "overrule": False,
    }
    job |= {"seed": seed, "vary": "global", "options": options or {}, "cores": 1, "shims": [*shims]}
    (place / "job.json").write_text(json.dumps(job))
    env = os.environ | {
        "PYTHONPATH": str(place / "startup"),
        "REPRO_NB_JOB": str(place / "job.json"),
    }
    done = subprocess.run(
        [sys.executable, "main.py"], cwd=place / "work", env=env, capture_output=True, text=True
    )
    assert done.returncode == status and (status or "sitecustomize" not in done.stderr), done.stderr
    (notes,) = (place / "notes").iterdir()
    return done.stdout, Probe.model_validate_json(notes.read_bytes())
