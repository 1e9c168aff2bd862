import errno
import os
import random
import shutil
from collections import namedtuple
from pathlib import Path

import pytest
from support_data import sha256
from support_tables import planned

from repro_nb.core import consent
from repro_nb.core.errors import ReproError, UnreachableError
from repro_nb.core.execution import DataFile
from repro_nb.data.downloads import contents, fetch_data
from repro_nb.data.sources import pin
from repro_nb.notebook.compose import compose

BIG = random.Random(0).randbytes(2**20)


def cached(home):
    return [path for path in (home / "data").rglob("*") if path.is_file()]


def content_of(files):
    (path,) = contents(files).values()
    return path.read_bytes()


def test_a_broken_download_is_continued_by_the_next_run(host, home):
    url, host.cut_after = host.put("/big.bin", BIG), 2**18
    with pytest.raises(UnreachableError, match=r"connection broke.*786\.4 kB that came are kept"):
        pin(f"{url}#sha256={sha256(BIG)}")
    assert cached(home) == []
    host.cut_after = None
    assert content_of(pin(f"{url}#sha256={sha256(BIG)}")) == BIG
    assert host.sent < len(BIG) + 10


@pytest.mark.parametrize("ranges", [True, False])
@pytest.mark.parametrize("tag", [{}, {"ETag": None}])
def test_parts_of_two_versions_are_never_joined(host, ranges, tag):
    url, host.cut_after, host.ranges = host.put("/big.bin", BIG, **tag), 2**17, ranges
    with pytest.raises(UnreachableError):
        pin(url)
    host.put("/big.bin", BIG[::-1], **tag)
    host.cut_after = None
    assert content_of(pin(url)) == BIG[::-1]


def test_a_damaged_part_is_downloaded_again(host, home):
    file = DataFile(folder="big", name="big.bin", url=host.put("/big", BIG), sha256=sha256(BIG))
    host.cut_after = 2**17
    with pytest.raises(UnreachableError):
        fetch_data([file])
    part = max((home / "incoming").iterdir(), key=lambda path: path.stat().st_size)
    part.write_bytes(bytes(2**17))
    host.cut_after = None
    assert content_of([file]) == BIG


@pytest.mark.parametrize("first", [404, 403, 503, b"other bytes"])
def test_a_second_address_is_tried(host, first):
    urls = host.put("/a/rows.csv", first), host.put("/b/rows.csv", b"1,2")
    file = DataFile(folder="x", name="rows.csv", url=urls[0], also=[urls[1]], sha256=sha256(b"1,2"))
    assert content_of([file]) == b"1,2"
    assert pin(*(f"{url}#sha256={file.sha256}" for url in urls))[0].url == urls[1]


def test_a_changed_file_is_new_data_for_a_new_study_and_an_error_for_an_old_one(host, home):
    old = pin(url := host.put("/rows.csv", b"1,2"))
    assert pin(url) == old
    host.put("/rows.csv", b"3,4")
    new = pin(url)
    assert (content_of(old), content_of(new)) == (b"1,2", b"3,4")
    shutil.rmtree(home / "data" / old[0].folder)
    with pytest.raises(ReproError, match="changed since it was pinned"):
        fetch_data(old)
    assert content_of(new) == b"3,4" and not (home / "data" / old[0].folder).exists()


@pytest.mark.parametrize(
    ("headers", "size"), [({}, "1.0 MB"), ({"Content_Length": None}, "at least")]
)
def test_a_large_download_shows_its_size_and_waits_for_one_yes(
    host, home, monkeypatch, headers, size
):
    monkeypatch.setenv("REPRO_NB_DOWNLOAD_GB", "0.0005")
    url, questions = host.put("/big.bin", BIG, **headers), []
    with pytest.raises(consent.NeedsYes, match=f"is a download of {size}.*--yes"):
        pin(url, host.put("/small.bin", b"1"))
    assert cached(home) == []
    with consent.answering(lambda question: not questions.append(question)):
        files = pin(url)
    assert (len(questions), content_of(files), pin(url)) == (1, BIG, files)


def test_the_limit_is_a_gigabyte_for_all_files_together(host):
    half = {"folder": "x", "url": host.put("/x", b"1"), "sha256": "0", "size": 6 * 10**8}
    with pytest.raises(consent.NeedsYes, match=r"1\.2 GB"):
        fetch_data([DataFile(name="a", **half), DataFile(name="b", **half)])
    assert host.asked == []
    consent.confirm_download("One", 10**9)


@pytest.mark.parametrize("foreseen", [True, False])
def test_a_full_disk_is_one_message_and_leaves_the_cache_whole(host, home, monkeypatch, foreseen):
    earlier, url = pin(host.put("/rows.csv", b"1,2")), host.put("/big.bin", BIG)
    before, opened = cached(home), Path.open

    def full(path, mode="r", *more, **options):
        if mode == "ab":
            raise OSError(errno.ENOSPC, "No space left on device")
        return opened(path, mode, *more, **options)

    with monkeypatch.context() as patch:
        if foreseen:
            patch.setattr(shutil, "disk_usage", lambda path: namedtuple("Usage", "free")(1000))
        else:
            patch.setattr(Path, "open", full)
        with pytest.raises(ReproError, match=r"(needs 1\.0 MB|No space).*Make room"):
            pin(url)
    assert (cached(home), content_of(earlier), content_of(pin(url))) == (before, b"1,2", BIG)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"\n<!DOCTYPE html><title>Sign in</title>", "gives a web page"),
        (b"version https://git-lfs.github.com/spec/v1\noid sha256:0", "Git LFS pointer"),
        (b"", "empty file"),
        (401, "needs a login or an agreement"),
    ],
)
def test_what_is_not_the_data_is_not_pinned(host, home, content, message):
    with pytest.raises(ReproError, match=message):
        pin(host.put("/rows.csv", content))
    assert cached(home) == []


@pytest.mark.parametrize(
    ("path", "headers", "name"),
    [
        ("/my%20rows.csv?dl=1", {}, "my rows.csv"),
        ("/get", {"Content_Disposition": 'attachment; filename="../a:b.csv"'}, "a_b.csv"),
        ("/export", {"Content_Type": "text/csv; charset=utf-8"}, "export.csv"),
        ("/export#name=train.tsv", {"Content_Type": "text/csv"}, "train.tsv"),
    ],
)
def test_a_file_gets_the_name_that_a_browser_would_give_it(host, path, headers, name):
    host.put(path.partition("?")[0].partition("#")[0].replace("%20", " "), b"1,2", **headers)
    assert [file.name for file in pin(host.url + path)] == [name]


def test_a_signed_address_is_recorded_nowhere(host, home):
    files = pin(host.put("/rows.csv", b"1,2") + "?X-Amz-Signature=0123456789abcdef")
    assert (content_of(files), files[0].url) == (b"1,2", "")
    assert not any(b"0123456789abcdef" in p.read_bytes() for p in home.rglob("*") if p.is_file())


def test_a_lapsed_certificate_is_named_and_another_address_must_give_the_same_bytes(host, lapsed):
    file = DataFile(folder="big", name="big.bin", url=f"{lapsed}/big", sha256=sha256(BIG))
    with pytest.raises(UnreachableError, match="certificate is out of date"):
        fetch_data([file])
    file.also = [host.put("/big", BIG[::-1])]
    with pytest.raises(ReproError, match=r"out of date.*does not have the declared checksum"):
        fetch_data([file])
    host.put("/big", BIG)
    fetch_data([file])
    assert content_of([file]) == BIG


@pytest.mark.parametrize("first", [None, b"other bytes"])
def test_a_notebook_on_its_own_tries_each_address(host, tmp_path, monkeypatch, first):
    rows = b"x,label\n" + b"".join(b"%d.5,%d\n" % (n % 7, n % 2) for n in range(40))
    (tmp_path / "rows.csv").write_bytes(rows)
    plan = planned(tmp_path / "rows.csv", "Logistic regression")
    (file,) = plan.dataset.files
    file.also = [host.put("/second.csv", rows)]
    file.url = host.put("/first.csv", first) if first else f"{file.also[0]}.gone"
    monkeypatch.chdir(tmp_path)
    names = {"os": os}
    for cell in (each for each in compose(plan).cells if each.id in ("dataset", "files")):
        exec(cell.source, names)
    assert names["verified"]("rows.csv") == rows
    assert [each.name for each in (tmp_path / "data" / file.folder).iterdir()] == ["rows.csv"]
