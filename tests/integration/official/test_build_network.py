"""A build under Apptainer reaches the user's index, and nothing else on the host's loopback."""

import tarfile
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
import support_official as tiny
from support_docker import apptainer_kernel  # noqa: F401

from repro_nb.execution import environments
from repro_nb.execution.kernels import choose_kernel

PROJECT = '[build-system]\nrequires = []\nbuild-backend = "backend"\nbackend-path = ["."]\n'
BACKEND = """
import shutil, urllib.request

def build_wheel(folder, *_, **__):
    for proxies in (None, dict()):
        try:
            urllib.request.build_opener(urllib.request.ProxyHandler(proxies)).open({service!r})
        except OSError:
            pass
    return shutil.copy("pond-1-py3-none-any.whl", folder).rpartition("/")[2]
"""


@pytest.fixture
def serve(request):
    def start(folder):
        class Files(SimpleHTTPRequestHandler):
            def log_request(self, *_):
                asked.append(self.path)

        asked, server = [], ThreadingHTTPServer(("127.0.0.1", 0), partial(Files, directory=folder))
        threading.Thread(target=server.serve_forever, daemon=True).start()
        request.addfinalizer(server.server_close)
        request.addfinalizer(server.shutdown)
        return f"http://127.0.0.1:{server.server_port}/", asked

    return start


@pytest.mark.usefixtures("apptainer_kernel")
def test_a_package_is_built_from_the_index_and_reaches_no_other_service(
    tmp_path, monkeypatch, serve
):
    (service, visits), (index, downloads) = serve(tmp_path), serve(tmp_path / "index")
    source = tiny.wheel(tmp_path / "pond-1", "pond", "1", "")
    (source / "pyproject.toml").write_text(PROJECT)
    (source / "backend.py").write_text(BACKEND.format(service=service))
    (tmp_path / "index/pond").mkdir(parents=True)
    with tarfile.open(tmp_path / "index/pond/pond-1.tar.gz", "w:gz") as archive:
        archive.add(source, source.name)
    monkeypatch.setenv("REPRO_NB_ALLOW", "packages")
    monkeypatch.setenv("PIP_INDEX_URL", index)
    recipe = environments.Recipe("", "", "pond", "", "")
    assert environments.provide(choose_kernel("apptainer"), recipe, print, bool) == "pond==1"
    assert "/pond/pond-1.tar.gz" in downloads
    assert visits == []
