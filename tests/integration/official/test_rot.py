"""Code that no longer starts is mended, by rules first and then by an author."""

import functools
import threading
import zipfile
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest
import support_official as tiny

import repro_nb
from repro_nb import ReproError
from repro_nb.graph.remedies import remedies
from repro_nb.graph.store import Graph


@pytest.mark.long
def test_a_shim_that_worked_is_used_from_the_start_next_time(tmp_path):
    rotten = "from collections import Mapping"
    first = tiny.run(tmp_path / "a", imports=rotten)
    assert (first.verdict, tiny.applied(first)) == (
        "reproduced",
        ["Restore the names that Python removed"],
    )
    assert [each.rating for each in first.official.changes] == ["environment"]
    assert remedies(Graph())[0].name == "python_names"
    second = tiny.run(tmp_path / "b", imports=rotten)
    assert (second.verdict, second.findings) == ("reproduced", [])


def test_the_version_that_it_names_is_installed_and_locked(tmp_path, monkeypatch):
    for version in ("1.0", "2.0"):
        tiny.wheel(tmp_path / "wheels", "tinyfit", version, f"VERSION = {version!r}")
    monkeypatch.setenv("PIP_FIND_LINKS", str(tmp_path / "wheels"))
    uses = "import tinyfit\nassert tinyfit.VERSION == '1.0'"
    report = tiny.run(tmp_path, {"requirements.txt": "tinyfit==1.0\n"}, imports=uses)
    assert (report.verdict, report.official.lock) == ("reproduced", ["tinyfit==1.0"])


def test_a_pin_that_does_not_exist_gives_way(tmp_path, monkeypatch):
    monkeypatch.setenv("PIP_FIND_LINKS", str(tiny.wheel(tmp_path / "w", "tinyfit", "2.0", "")))
    monkeypatch.setenv("REPRO_NB_ALLOW", "packages")
    monkeypatch.setenv("PIP_INDEX_URL", (tmp_path / "w").as_uri())
    report = tiny.run(tmp_path, {"requirements.txt": "tinyfit==1.0\n"}, imports="import tinyfit")
    assert (report.verdict, report.official.lock) == ("reproduced", ["tinyfit==2.0"])


def test_a_package_name_that_was_guessed_waits_for_approval(tmp_path, monkeypatch, home):
    monkeypatch.setenv("PIP_FIND_LINKS", str(tiny.wheel(tmp_path / "w", "tinyfit", "1.0", "")))
    report = tiny.run(tmp_path, imports="import tinyfit")
    assert (report.verdict, report.repairs[-1].status) == ("unfinished", "proposed")
    assert not list(home.rglob("tinyfit*"))
    repro_nb.repair(report.folder)
    assert tiny.again(report).verdict == "reproduced"


def test_a_patch_is_a_shown_diff_and_leaves_the_repository_alone(tmp_path):
    old = "def move(**options):\n    pass\nmove(async=True)"
    report = tiny.run(tmp_path, before=old)
    assert report.verdict == "reproduced", report.explanation
    (change,) = report.official.changes
    assert change.diff.endswith("-move(async=True)\n+move(non_blocking=True)")
    assert "async=True" in (tmp_path / "midpoint" / "train.py").read_text()


def test_an_error_after_the_result_does_not_lose_it_but_one_before_does(tmp_path):
    late = tiny.run(tmp_path / "a", after=f"{tiny.AFTER}\nraise KeyError('plot')")
    assert late.verdict == "reproduced"
    assert any("status 1" in each for each in late.deviations)
    each_epoch = (
        'print("epoch %d test acc: %.4f" % (epoch, accuracy(threshold, test_rows)))\n'
        "assert epoch < 15"
    )
    early = tiny.run(tmp_path / "b", each_epoch=each_epoch)
    assert (early.verdict, early.results[0].authors_seed) == ("failed", None)


def test_the_data_is_put_where_the_code_looks(tmp_path):
    reads = "assert open('/home/someone/data/blobs.txt').read() == open('in/blobs.txt').read()"
    report = tiny.run(tmp_path, before=reads)
    assert (report.verdict, report.findings[-1].name) == ("failed", "missing_data")
    assert "--data" in report.next_step
    (tmp_path / "blobs.txt").write_text("1 2 3")
    assert tiny.again(report, data=tmp_path / "blobs.txt").verdict == "reproduced"


def test_a_download_is_named_and_fetched_by_the_host_once_approved(tmp_path, monkeypatch):
    (tmp_path / "blobs.bin").write_text("7")
    asked = []

    class Handler(SimpleHTTPRequestHandler):
        def log_message(self, *arguments):
            asked.append(self.path)

    server = HTTPServer(("127.0.0.1", 0), functools.partial(Handler, directory=tmp_path))
    threading.Thread(target=server.serve_forever, daemon=True).start()
    address = f"http://127.0.0.1:{server.server_port}/blobs.bin"
    fetches = f"import urllib.request\nassert urllib.request.urlopen({address!r}).read() == b'7'"
    report = tiny.run(tmp_path, before=fetches)
    assert (report.verdict, asked) == ("unfinished", [])
    assert address in report.explanation
    repro_nb.repair(report.folder)
    monkeypatch.delenv("REPRO_NB_OFFLINE")
    assert tiny.again(report).verdict == "reproduced"
    assert asked == ["/blobs.bin"]
    server.shutdown()


def test_a_download_of_the_datasets_own_file_gets_that_file(tmp_path):
    (tmp_path / "blobs.txt").write_text("mine")
    fetches = (
        "from urllib.request import urlopen\n"
        "assert urlopen('http://127.0.0.1:9/blobs.txt?raw=1').read() == b'mine'"
    )
    report = tiny.run(tmp_path, before=fetches, options={"data": tmp_path / "blobs.txt"})
    assert (report.verdict, report.findings) == ("reproduced", [])


def test_code_that_goes_on_without_its_download_is_not_blamed(tmp_path):
    fetches = (
        "from urllib.request import urlopen\n"
        "try:\n    urlopen('http://127.0.0.1:9/weights.pt')\nexcept OSError:\n    pass"
    )
    report = tiny.run(tmp_path, before=fetches, value="90.0")
    assert report.verdict == "inconclusive"
    assert "weights.pt" in report.explanation


def _patch(report, rating):
    listed = [
        {"file": "train.py", "old": "{}['lost']", "new": "0", "rating": rating, "why": "Typo"}
    ]
    plan = {"cause": "A key is missing.", "action": "Leave the key out"}
    plan["cells"] = [{"cell_id": "patches", "source": f"PATCHES = {listed!r}"}]
    return repro_nb.propose(report.folder, plan, author="agent", kernel="local")


def test_an_agent_takes_over_where_rules_end_and_the_user_approves_its_patch(tmp_path):
    report = tiny.run(tmp_path, before="unused = {}['lost']")
    assert report.verdict == "failed"
    brief = repro_nb.findings(report.folder)
    assert "unused = {}['lost']" in brief.traceback
    assert "unused" in repro_nb.read_code(report.folder, "train.py")
    with pytest.raises(ReproError, match="has no"):
        repro_nb.read_code(report.folder, "../../../paper.md")
    for plan in (
        {"cells": [{"cell_id": "patches", "source": "PATCHES = []\nread = lambda *a: (0.84, '')"}]},
        {"cells": [{"cell_id": "runs", "source": "runs = []"}]},
        {"decisions": {"downloads": "http://127.0.0.1:9/x"}},
    ):
        with pytest.raises(ReproError):
            repro_nb.propose(report.folder, {"cause": "-", "action": "-"} | plan, kernel="local")
    assert _patch(report, "environment").applied
    assert tiny.again(report).verdict == "not_comparable"
    assert repro_nb.approve(report.folder).verdict == "reproduced"


def test_a_patch_of_method_ends_the_comparison(tmp_path):
    report = tiny.run(tmp_path, before="unused = {}['lost']")
    _patch(report, "method")
    tiny.again(report)
    assert repro_nb.approve(report.folder).verdict == "not_comparable"


@pytest.mark.parametrize(
    ("parts", "verdict"),
    [
        ({"before": f"{tiny.AFTER}\nraise KeyError('early')"}, "unfinished"),
        (
            {
                "each_epoch": f"{tiny.AFTER}\nassert epoch < 2",
                "options": {"command": "python train.py --dataset blobs; echo done"},
            },
            "failed",
        ),
    ],
    ids=["before training", "hidden by the shell"],
)
def test_a_number_from_before_a_crash_is_no_result(tmp_path, parts, verdict):
    report = tiny.run(tmp_path, **parts)
    assert (report.verdict, report.results[0].mean) == (verdict, None)


def test_the_users_file_goes_before_a_shipped_one_and_not_in_place_of_a_cache(tmp_path):
    (tmp_path / "blobs.txt").write_text("mine")
    before = (
        "import os\nif not os.path.exists('cache/blobs.txt'):\n"
        "    open('cache/blobs.txt', 'w').write(open('raw/blobs.txt').read().upper())\n"
        "assert open('cache/blobs.txt').read() == 'MINE'"
    )
    options = {"data": tmp_path / "blobs.txt"}
    report = tiny.run(tmp_path, {"raw/blobs.txt": "shipped"}, before=before, options=options)
    assert (report.verdict, report.findings) == ("reproduced", [])


def test_code_that_checks_for_its_data_finds_it_after_one_failure(tmp_path):
    (tmp_path / "blobs.txt").write_text("mine")
    before = "import os\nassert os.path.isfile('../data/blobs.txt'), 'download it first'"
    report = tiny.run(tmp_path, before=before, options={"data": tmp_path / "blobs.txt"})
    assert (report.verdict, len(report.findings)) == ("reproduced", 1)


@pytest.mark.long
def test_data_is_unpacked_found_elsewhere_and_prepared(tmp_path):
    steps = "    python preprocess.py\n    python train.py --dataset blobs\n"
    files = {"README.md": f"# Midpoint\n\n{steps}", "preprocess.py": "open('made.bin', 'w')\n"}
    files |= {"data/blobs/x.bin": "blobs", "data/rings/x.bin": "rings"}
    with zipfile.ZipFile(tiny.repository(tmp_path) / "extra.zip", "w") as archive:
        archive.writestr("extra/notes.txt", "test accuracy: 0.9999")
    needs = "import os\nopen('extra/notes.txt')\n"
    needs += (
        "if not os.path.exists('made.bin'):\n    raise Exception('Processed data not found.')\n"
    )
    needs += "assert open('/home/someone/sets/blobs/x.bin').read() == 'blobs'"
    report = tiny.run(tmp_path, files, before=needs)
    assert report.verdict == "reproduced", report.explanation
    assert report.official.command == "(python preprocess.py) && python train.py --dataset blobs"


def test_several_lines_for_the_metric_are_a_question(tmp_path):
    report = tiny.run(tmp_path, after=f'{tiny.AFTER}\nprint("smoothed test accuracy: 0.8123")')
    assert report.verdict == "unfinished"
    assert "Several lines" in report.explanation and "--set read_accuracy" in report.next_step
