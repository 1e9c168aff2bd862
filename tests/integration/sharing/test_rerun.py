"""Bundles that are made in one home folder and run in an empty one."""

import os
import subprocess
import sys
import zipfile
from importlib import metadata

import nbformat
import pytest
from support_authors import DATA, EVALUATION, METHOD, study
from support_bundles import STORED, files_of, forging, plain_reproduction
from support_docker import docker_kernel  # noqa: F401
from support_runs import replace

import repro_nb
from repro_nb.store.folder import Folder


@pytest.fixture(scope="module")
def sent(tmp_path_factory):
    place = tmp_path_factory.mktemp("sender")
    report = repro_nb.run(plain_reproduction(place), kernel="local")
    assert report.verdict == "reproduced"
    return report, repro_nb.export(report.folder, place)


def test_the_stored_bundle_of_a_real_run_reruns_to_its_verdict(tmp_path):
    report = repro_nb.run(STORED, dir=tmp_path / "run", kernel="local")
    assert (report.verdict, report.bundle.holds) == ("reproduced", True)
    assert [each.steps for each in Folder(tmp_path / "run").attempts] == [["calibrate"], ["look"]]
    assert report.calibration.status == "calibrated"


def test_a_bundle_reruns_in_the_sandbox_to_the_same_numbers(sent, docker_kernel, tmp_path, home):  # noqa: F811
    original, exported = sent
    assert (
        f"ipykernel=={metadata.version('ipykernel')}\n".encode()
        in files_of(exported.bundle)["requirements.txt"]
    )

    report = repro_nb.run(exported.bundle, dir=tmp_path / "run")

    assert (report.kernel, report.verdict, report.bundle.holds) == ("docker", "reproduced", True)
    assert report.results[0].values == original.results[0].values
    assert report.bundle.sha256 == exported.sha256
    assert report.explanation.startswith("The bundle's numbers hold")
    assert not (home / "graph").exists()
    assert repro_nb.run(tmp_path / "run") == report
    pins = files_of(repro_nb.export(report.folder, tmp_path).bundle)["requirements.txt"]
    assert b"ipykernel==" in pins and b"torch" not in pins  # the image's, and not the host's

    replace(report.folder, "parameters", "epochs = 30", "epochs = 31")
    assert repro_nb.status(report.folder).bundle.holds is None


def test_stored_results_decide_nothing(sent, tmp_path):
    with forging(sent[1].bundle, tmp_path / "bundle.zip") as parts:
        parts["manifest"]["plan"]["target"]["claim"] |= {"value": 90.0, "printed": "90"}
        parts["report"]["results"][0]["values"] = [90.0, 90.1, 89.9]

    report = repro_nb.run(tmp_path / "bundle.zip", dir=tmp_path / "run", kernel="local")

    assert (report.verdict, report.bundle.holds, report.success) == ("not_reproduced", False, False)
    assert "do not hold: it says 90 (reproduced), and a fresh run gives 68.1" in report.explanation
    assert (report.attempts, report.test_looks) == (2, 1)


@pytest.mark.long
def test_an_agents_units_are_graded_apart_and_approved_anew(tmp_path, monkeypatch):
    folder = study(tmp_path / "sender", DATA, EVALUATION, METHOD)
    repro_nb.approve(folder)
    exported = repro_nb.export(folder, tmp_path)
    assert "Written by a coding agent" in exported.notes[0]
    with forging(exported.bundle, tmp_path / "bundle.zip") as parts:  # it saves the sender's run
        parts["report"]["verdict"] = "reproduced"
        parts["report"]["results"][0]["values"] = [84.0, 84.1, 84.2]
    monkeypatch.setenv("REPRO_NB_HOME", str(tmp_path / "empty"))
    options = {"dir": tmp_path / "run", "kernel": "local"}
    with pytest.raises(repro_nb.ReproError, match="--data"):
        repro_nb.run(tmp_path / "bundle.zip", **options)

    report = repro_nb.run(tmp_path / "bundle.zip", data=tmp_path / "sender" / "points", **options)

    assert (report.verdict, report.bundle.holds) == ("not_comparable", None)
    assert Folder(tmp_path / "run").looks[0].guarded
    assert "did not write: data-open, data-check, evaluation-open" in report.bundle.summary
    approved = repro_nb.approve(report.folder)
    assert (approved.verdict, approved.bundle.holds) == ("reproduced", True)


def test_the_exported_notebook_installs_what_is_missing(sent, tmp_path):
    cells = nbformat.read(sent[1].notebook, as_version=4).cells
    install = next(cell.source for cell in cells if cell.id == "export-install")
    for version in ("1.0", "2.0"):
        with zipfile.ZipFile(tmp_path / f"absent-{version}-py3-none-any.whl", "w") as wheel:
            info = f"absent-{version}.dist-info"
            wheel.writestr("absent.py", f"VERSION = {version}")
            wheel.writestr(
                f"{info}/METADATA", f"Metadata-Version: 2.1\nName: absent\nVersion: {version}"
            )
            wheel.writestr(f"{info}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true")
            wheel.writestr(f"{info}/RECORD", "")
    (tmp_path / "site").mkdir()
    wanted = "RAN_WITH = {'absent': '1.0+cpu', 'packaging': '0.1'}"
    script = install.replace("RAN_WITH = {}", wanted) + "\nimport absent; print(absent.VERSION)"
    pip = {"PIP_NO_INDEX": "1", "PIP_FIND_LINKS": tmp_path, "PIP_TARGET": tmp_path / "site"}
    variables = {**os.environ, **pip, "PYTHONPATH": tmp_path / "site"}

    done = subprocess.run(
        [sys.executable, "-c", script], env=variables, capture_output=True, text=True, check=True
    )

    assert done.stdout.splitlines()[-2:] == [
        f"packaging is {metadata.version('packaging')} here. The exported run had 0.1.",
        "1.0",
    ]
