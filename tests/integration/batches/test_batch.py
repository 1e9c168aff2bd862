"""Batches on real workers and kernels. Label propagation on Cora is the quickest real job."""

import csv
import json
import os
import resource
import subprocess
import sys
from contextlib import ExitStack, contextmanager

import psutil
import pytest
from bs4 import BeautifulSoup
from support_browser import until
from support_runs import repro, write_paper

import repro_nb
from repro_nb.store.folder import Folder
from repro_nb.ui.batch_view import sections


def write_list(place, iterations, *more):
    write_paper(place / "paper.md", "LP", "Cora", "70.0 ± 3.0", "We use the public split.")
    rows = ["paper;set", f"paper.md;feature_normalization=none iterations={iterations}", *more]
    (place / "jobs.csv").write_text("\n".join(rows), encoding="utf-8-sig")
    return place / "jobs.csv"


@pytest.mark.long
def test_a_killed_worker_and_a_broken_paper_cost_nothing_else(mirror, tmp_path):
    (tmp_path / "broken.pdf").write_bytes(b"%PDF-1.4 and no more")
    jobs, out, killed = write_list(tmp_path, "1|30", "broken.pdf;"), tmp_path / "out", []

    def kill_one(update):
        if "iterations=30: Attempt 2" in update.text and not killed:
            with pytest.raises(repro_nb.ReproError, match="Another batch is using"):
                repro_nb.batch(jobs, out=out, kernel="local")
            (begun,) = until(lambda: list(out.glob("runs/*/attempts/002/begun.json"))[:1])
            kernels = psutil.Process().children(recursive=True)
            inside = until(
                lambda: [p for p in psutil.Process().children(True) if runs_in(p, begun)]
            )
            killed.extend(p for p in kernels if p in inside[0].parents())
            killed[0].kill()

    summary = repro_nb.batch(jobs, out=out, workers=2, kernel="local", progress=kill_one)
    assert [row.verdict for row in summary.rows] == ["not_reproduced", "reproduced", None]
    assert ["PDF" in row.error for row in summary.rows] == [False, False, True]
    attempts = [each for row in summary.rows[:2] for each in Folder(out / row.folder).attempts]
    assert sorted(a.execution.outcome for a in attempts) == ["finished"] * 4 + ["interrupted"]
    with (out / "summary.csv").open(encoding="utf-8-sig") as file:
        assert float(list(csv.DictReader(file))[1]["mean"]) == summary.rows[1].mean

    done = repro("batch", jobs, "--out", out, "--kernel", "local", "--json")
    assert (done.returncode, json.loads(done.stdout)) == (1, summary.model_dump(mode="json"))


def runs_in(process, begun):
    try:
        return process.cwd() == str(begun.parent / "scratch")
    except psutil.Error:
        return False


@pytest.mark.long
def test_a_batch_that_cannot_write_resumes_once_it_can(mirror, tmp_path):
    def no_large_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (150_000, resource.RLIM_INFINITY))

    arguments = ["batch", write_list(tmp_path, 30), "--out", tmp_path / "out", "--json"]
    cramped = repro(*arguments, preexec_fn=no_large_files)
    assert "File too large" in json.loads(cramped.stdout)["rows"][0]["error"]
    assert (cramped.returncode, "Traceback" in cramped.stderr) == (1, False)
    done = repro(*arguments)
    assert (done.returncode, json.loads(done.stdout)["rows"][0]["attempts"]) == (0, 2)


@contextmanager
def cluster(place):
    """A scheduler and two workers, each with an empty home and no mirror. One declares a GPU."""
    from distributed import Client, LocalCluster

    variables = {name: value for name, value in os.environ.items() if "MIRROR" not in name}
    options = {"n_workers": 0, "host": "127.0.0.1", "protocol": "tcp", "dashboard_address": None}
    with LocalCluster(**options) as scheduler, ExitStack() as stack:
        for name, more in (("plain", []), ("gpu", ["--resources", "GPU=1"])):
            (place / name).mkdir()
            command = [sys.executable, "-m", "distributed.cli.dask_worker", *more]
            command += [scheduler.scheduler_address, "--host", "127.0.0.1", "--nthreads", "1"]
            env = variables | {"REPRO_NB_HOME": str(place / name), "CUDA_VISIBLE_DEVICES": ""}
            quiet = {"cwd": place / name, "env": env, "stderr": subprocess.DEVNULL}
            worker = subprocess.Popen([*command, "--no-dashboard", "--no-nanny"], **quiet)
            stack.callback(stack.enter_context(worker).terminate)
        with Client(scheduler) as client:
            client.wait_for_workers(2, timeout=120)
        yield scheduler.scheduler_address


@pytest.mark.long
def test_a_real_scheduler_with_two_workers_that_share_no_files(mirror, tmp_path):
    jobs = write_list(tmp_path, "10|30")
    with cluster(tmp_path) as address:
        options = {"out": tmp_path / "out", "scheduler": address, "kernel": "local"}
        (first, _) = repro_nb.batch(jobs, **options).rows
        assert "--gpus all cannot be met" in first.error  # so it went to the worker that claims one
        summary = repro_nb.batch(jobs, gpus="none", **options)
    assert [(row.verdict, row.error) for row in summary.rows] == [("reproduced", "")] * 2
    assert all((tmp_path / name / "data" / "cora").is_dir() for name in ("plain", "gpu"))
    assert repro_nb.status(tmp_path / "out" / first.folder).results[0].mean == summary.rows[0].mean
    assert len(repro_nb.query("SELECT ?run { ?run a rn:Run }")["results"]["bindings"]) == 2


@pytest.mark.long
def test_the_suite_runs_a_real_claim_once_for_variants_with_one_plan(mirror, tmp_path):
    options = {"out": tmp_path, "subset": True, "fields": ["language"], "kernel": "local"}
    (row,) = repro_nb.bench(**options, seeds=10).rows
    assert (row.paper, row.reported, row.seeds, row.field) == ("nbsvm", 79.4, 10, "language")
    assert row.gap_percent < 2
    (again,) = repro_nb.bench(**options, without=["pruning"]).rows
    assert (again.mean, again.folder) == (row.mean, f"../blind/{row.folder}")
    assert not repro_nb.query("ASK { ?run a rn:Run }")["boolean"]


@pytest.mark.long
def test_what_the_list_gave_is_never_passed_off_as_the_papers(mirror, tmp_path):
    text = "We use the public split and row-normalized features."
    write_paper(tmp_path / "paper.md", "LP", "Cora", "60.0", text)
    (jobs := tmp_path / "jobs.csv").write_text(
        "paper;method;dataset;metric;value;tolerance;set\n"
        "paper.md;LP;Cora|Coraa;accuracy;71.0;5;iterations=30 feature_normalization=none"
    )
    row, broken = repro_nb.batch(jobs, out=tmp_path / "out", kernel="local").rows
    assert (row.verdict, row.by_hand) == ("reproduced", {"value": "71.0", "tolerance": "5.0"})
    assert "the claim is 71.0 (given by hand; 60.0 was read in Table 1)" in row.explanation
    assert "tolerance of 5 (set by hand)" in row.explanation
    assert "departs from the paper: feature_normalization is none" in row.explanation
    assert "the paper says" in row.caveats[0]
    assert broken.error and broken.claim == "LP, Coraa, accuracy"
    page = (tmp_path / "out" / "summary.html").read_text("utf-8")
    assert "value=71.0" in page and "tolerance=5.0" in page and "the paper says" in page
    assert "<h2>The jobs" in page and page.count("<table") == 1, "a lone point makes no table"


@pytest.mark.long
def test_the_summary_leads_with_each_papers_table_and_conclusions(mirror, tmp_path):
    (tmp_path / "paper.md").write_text(
        "# Ferns\n\n## Experiments\n\nWe use the public split.\n\n"
        "Table 1: Test accuracy (%).\n\n"
        "| Method | Cora | Citeseer |\n|---|---|---|\n"
        "| Guess | 30.0 | 20.0 |\n| LP | 70.0 | 50.0 |\n"
    )
    (jobs := tmp_path / "jobs.csv").write_text("paper,method,dataset\npaper.md,LP,Cora|Citeseer")
    summary = repro_nb.batch(jobs, out=tmp_path / "out", kernel="local", workers=1)
    (table,) = summary.tables
    assert [each.mean for each in table.results] == [row.mean for row in summary.rows]
    page = BeautifulSoup((tmp_path / "out" / "summary.html").read_text("utf-8"), "html.parser")
    assert [each.text for each in page.select("h2")] == ["Ferns", "The jobs"]
    assert str(tmp_path) not in (tmp_path / "out" / "summary.json").read_text("utf-8")
    cells, conclusions, *_ = (each for each in sections(summary) if each.rows)
    assert [cell[:6] for cell in cells.rows[0]] == ["LP", "70.0 →", "50.0 →"]
    assert [(row[0], row[-1]) for row in conclusions.rows] == [
        (f"LP ahead of Guess on {name}, accuracy", "holds") for name in ("Cora", "Citeseer")
    ]
