"""Choosing a commit and writing it out, from folders, archives and servers on loopback."""

import json
import shutil
import stat
import tarfile
import threading
from wsgiref.simple_server import WSGIRequestHandler, make_server

import pytest
from dulwich.repo import Repo
from dulwich.server import DictBackend
from dulwich.web import make_wsgi_chain
from support_code import COMMIT, MIT, TRAIN, archive, commit, subject, write
from support_commands import claim, readme

from repro_nb.core.errors import ReproError, UnreachableError
from repro_nb.core.official import Checkout
from repro_nb.core.paper import Paper
from repro_nb.graph.catalogue import Catalogue
from repro_nb.graph.store import Graph
from repro_nb.papers.ids import date_in
from repro_nb.plan.planner import make_plan
from repro_nb.repos import discovery
from repro_nb.repos.checkouts import checkouts, restore, tree
from repro_nb.repos.hosts import opening, trees
from repro_nb.study import their_code

PAPER = Paper(title="Sorting Short Signals", arxiv_id="2103.00001", date="2021-03-01")
ADDRESS = "https://github.com/oak/quill"
DAYS = {"2021-03-02": "first", "2021-05-20": "second", "2021-07-01": "third", "2023-01-01": "last"}


@pytest.fixture
def git(tmp_path):
    with Repo.init(str(tmp_path / "quill"), mkdir=True) as git:
        git.ids = [commit(git, day, {"a.py": text, "LICENSE": MIT}) for day, text in DAYS.items()]
        write(tmp_path / "quill", {"a.py": "last", "LICENSE": MIT})
        yield git


def got(named, paper=PAPER):
    return list(checkouts(named and str(named), paper, subject()))


def contents(named, paper=PAPER):
    return [(tree(each) / "a.py").read_text() for each in got(named, paper)]


@pytest.mark.parametrize(
    ("dates", "expected", "why"),
    [
        ({"date": "2021-03-01"}, ["second", "last"], "version of 2021-03-01"),
        ({"arxiv_id": "2104.00001"}, ["third", "last"], "2021-04"),
        ({"year": 2022}, ["last"], "year"),
        ({"year": 2015}, ["first", "last"], "four weeks"),
        ({"presented": "2021-03-01"}, ["second", "last"], "conference of 2021-03-01"),
        ({}, ["last"], "No date was found"),
    ],
)
def test_the_commit_of_the_papers_time_comes_first(git, dates, expected, why):
    paper = Paper(title="", **dates)
    assert contents(git.path, paper) == contents(git.controldir(), paper) == expected
    assert why in got(git.path, paper)[0].why


def test_a_promise_of_code_is_no_release(tmp_path):
    with Repo.init_bare(str(tmp_path)) as git:
        commit(git, "2021-03-01", {"README.md": "Soon."})
        for day in ("2022-01-01", "2022-01-20", "2022-06-01"):
            commit(git, day, {"a.py": day})
    assert contents(tmp_path) == ["2022-01-20", "2022-06-01"]
    assert date_in("arXiv:2103.00001v2 [cs.LG] 7 Aug 2021") == "2021-08-07"


def test_a_revision_a_detached_head_or_an_edit_leaves_one(git, tmp_path):
    git.refs[b"refs/tags/v1"] = git.ids[0].encode()
    assert contents(f"{git.path}@v1") == contents(f"{git.path}@{git.ids[0][:7]}") == ["first"]
    with pytest.raises(ReproError, match="no commit, branch or tag"):
        got(f"{git.path}@v2")
    (tmp_path / "quill/.git/HEAD").write_text(git.ids[-1])
    assert contents(git.path) == ["last"]
    (tmp_path / "quill/a.py").write_text("edited")
    assert contents(git.path) == ["edited"]
    assert got(git.path)[0].commit.startswith("files-")


def test_untracked_data_comes_along_and_history_does_not(git, tmp_path):
    before = got(git.path)[0]
    write(tmp_path / "quill", {"data/x.csv": "1", "env/pyvenv.cfg": "", ".env": "A=1"})
    after = got(git.path)[0]
    assert (after.commit, after.date, after.licence) == (git.ids[1], "2021-05-20", "MIT")
    assert sorted(path.name for path in tree(after).iterdir()) == ["LICENSE", "a.py", "data"]
    assert not (tree(before) / "data").exists()


def test_nothing_leaves_the_folder_and_what_is_absent_is_counted(tmp_path):
    links = {"in": "a.py", "out": "../x", "root": str(tmp_path), "here": ".", "via": "here/../x"}
    files = {name: (stat.S_IFLNK, target) for name, target in links.items()}
    files |= {"a.py": "1", "../up": "1", ".git": "1", "big.csv": "absent"}
    with Repo.init_bare(str(tmp_path)) as git:
        commit(git, "2021-03-01", files)
    (checkout,) = got(tmp_path)
    assert sorted(path.name for path in tree(checkout).iterdir()) == ["a.py", "here", "in"]
    assert list(tree(checkout).parent.iterdir()) == [tree(checkout)]
    assert "skipped: 1, such as 'big.csv'" in checkout.why
    with pytest.raises(ReproError, match="no name"):
        tree(checkout.model_copy(update={"folder": "../x"}))


def test_an_archive_and_a_plain_folder_are_restored_only_from_the_same_files(tmp_path):
    (tmp_path / "a.tgz").write_bytes(archive({"a.py": "1"}, tarfile.TarInfo("../up.py")))
    assert [each.commit for each in got(tmp_path / "a.tgz")] == [COMMIT]
    folder = write(tmp_path / "me@home", {"a.py": "1"})
    (checkout,) = got(folder)
    shutil.rmtree(tree(checkout))
    with pytest.raises(ReproError, match="not on this machine"):
        restore(checkout, None)
    with pytest.raises(ReproError, match="the same code"):
        restore(checkout, str(write(tmp_path / "other", {"a.py": "2"})))
    restore(checkout, str(folder))
    assert (tree(checkout) / "a.py").read_text() == "1"


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"README.md": "Soon."}, "empty"),
        ({"a.cpp": ""}, "no Python"),
        ({"a.ipynb": ""}, "no Python file"),
        ({"a.py": "#" * 2000}, "limit"),
    ],
)
def test_what_cannot_be_run_gets_one_message(tmp_path, monkeypatch, home, files, message):
    monkeypatch.setattr(trees, "MOST_BYTES", 1000)
    with Repo.init_bare(str(tmp_path / "bare"), mkdir=True) as git:
        commit(git, "2021-03-01", files)
    for place in (write(tmp_path / "plain", files), tmp_path / "bare"):
        with pytest.raises(ReproError, match=message):
            got(place)
    assert not list(home.glob("data/*/*"))


class Quiet(WSGIRequestHandler):
    def log_message(self, *arguments):
        pass


@pytest.fixture
def server(git, monkeypatch):
    """It speaks Git for oak/quill, and serves `routes`."""
    speaking = make_wsgi_chain(DictBackend({"/oak/quill.git": git}))

    def answer(request, begin):
        path = request["PATH_INFO"]
        if path.startswith("/oak/quill.git"):
            return speaking(request, begin)
        begin("200 OK" if path in server.routes else "404 Not Found", [])
        return [server.routes.get(path, b"")]

    with make_server("127.0.0.1", 0, answer, handler_class=Quiet) as server:
        server.routes = {"/search/repositories": b'{"items": []}'}
        server.url = f"http://127.0.0.1:{server.server_port}"
        for name in ("GITHUB", "GITHUB_API", "HUGGINGFACE", "PAPERSWITHCODE"):
            monkeypatch.setenv(f"REPRO_NB_{name}_URL", server.url)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.delenv("REPRO_NB_OFFLINE")
        monkeypatch.setattr(opening, "INTERVAL_SECONDS", 0)
        monkeypatch.setattr(discovery, "SEARCH_INTERVAL_SECONDS", 0)
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


def test_a_history_is_fetched_added_to_and_kept_for_offline_use(server, git, monkeypatch):
    assert contents(ADDRESS) == ["second", "last"]
    commit(git, "2024-01-01", {"a.py": "newer"})
    assert contents(ADDRESS) == ["second", "newer"]
    other = server.url.replace("//", "//ann:secret@") + f"/oak/quill.git@{git.ids[0]}"
    assert [each.address for each in got(other)] == [f"{server.url}/oak/quill"]
    monkeypatch.setenv("REPRO_NB_OFFLINE", "1")
    assert contents(ADDRESS) == ["second", "newer"]
    for unseen in ("https://github.com/oak/other", f"{server.url}/oak/other.git"):
        with pytest.raises(UnreachableError, match="REPRO_NB_OFFLINE"):
            got(unseen)


def test_it_is_restored_unasked_only_from_a_known_host(server, home):
    checkout = got(ADDRESS)[0]
    shutil.rmtree(home)
    with pytest.raises(ReproError, match="not on this machine"):
        restore(checkout.model_copy(update={"address": f"{server.url}/oak/quill.git"}), None)
    restore(checkout, None)
    assert (tree(checkout) / "a.py").read_text() == "second"


def test_a_host_that_does_not_speak_git_gives_its_archive(server):
    server.routes["/oak/fern/archive/HEAD.tar.gz"] = archive({"a.py": "packed"})
    assert contents("github.com/oak/fern") == ["packed"]
    with pytest.raises(ReproError, match="does not exist"):
        got("github.com/oak/moss")


def test_the_repository_is_found_by_a_link_and_then_by_the_indexes(server):
    def why(paper=PAPER):
        return got(None, paper)[0].why

    assert "links" in why(PAPER.model_copy(update={"repositories": [ADDRESS]}))
    packed = "/oak/quill/archive/HEAD.tar.gz"
    server.routes[packed] = archive({"a.py": "", "README.md": "Quill"})
    server.routes["/api/papers/2103.00001"] = json.dumps({"githubRepo": ADDRESS}).encode()
    listed = '{"repositories": [{"url": "%s", "is_official": %s}]}'
    server.routes["/papers/2103.00001"] = (listed % (ADDRESS, "false")).encode()
    with pytest.raises(ReproError, match="No repository was found"):
        why()
    server.routes["/papers/2103.00001"] = (listed % (ADDRESS, "true")).encode()
    assert "Papers with Code" in why()
    server.routes[packed] = archive({"a.py": "", "README.md": "Code for arXiv:2103.00001"})
    assert "Hugging Face" in why()


def test_a_folder_that_is_not_named_after_its_commit_is_refused():
    theirs = Checkout(address="code", commit="a" * 40, folder=f"code-{'b' * 24}")
    with pytest.raises(ReproError, match="no name of"):
        restore(theirs, None)


@pytest.mark.parametrize(
    ("change", "options"), [("", " --dataset heath --lr 0.5"), ("decay = 1\n", "")]
)
def test_a_later_readme_gives_the_command_for_code_that_has_not_changed(tmp_path, change, options):
    told = {"train.py": TRAIN + change}
    told["README.md"] = readme("python train.py --dataset heath --lr 0.5")
    with Repo.init(str(tmp_path / "told"), mkdir=True) as git:
        commit(git, "2021-03-02", {"train.py": TRAIN})
        commit(git, "2023-01-01", told)
    write(tmp_path / "told", told)
    paper = PAPER.model_copy(update={"claims": [claim()]})
    catalogue = Catalogue(Graph(), paper)
    headline = make_plan(catalogue, paper, claim())
    repository = their_code.Repository(paper, catalogue, headline, str(tmp_path / "told"))
    (command,) = repository.commands.find(claim(), {})
    assert command.text == f"python train.py{options}"
    assert repository.checkout.is_later == bool(options)
