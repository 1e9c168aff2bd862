import copy
import functools
import gc
import os
import re
import sys
from pathlib import Path

import pytest
from huggingface_hub import constants as hub

from repro_nb.papers import read as reading
from repro_nb.papers.setup import encoder as sentence_encoder

MIRROR = os.environ.get("REPRO_NB_MIRROR")
ALLOW, HUB_CACHE = os.environ.get("REPRO_NB_ALLOW", ""), hub.HF_HUB_CACHE


@pytest.fixture(scope="session", autouse=True)
def session_environment(tmp_path_factory):
    """No test sees the developer's home folder, image, mirror or network unless it asks."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("REPRO_NB_HOME", str(tmp_path_factory.mktemp("home")))
        patch.setenv("REPRO_NB_OFFLINE", "1")
        patch.setenv("REPRO_NB_IMAGE", "repro-nb-test-absent")
        patch.setenv("REPRO_NB_NEIGHBOURHOOD_SECONDS", "0")
        for name in [each for each in os.environ if each.startswith("REPRO_NB_MODEL")]:
            patch.delenv(name)
        patch.setenv("HF_HUB_CACHE", str(tmp_path_factory.mktemp("hub")))
        patch.setenv("HF_HUB_OFFLINE", "1")
        patch.setattr(hub, "HF_HUB_CACHE", os.environ["HF_HUB_CACHE"])
        patch.setattr(hub, "HF_HUB_OFFLINE", True)
        patch.setattr(os, "fsync", lambda descriptor: None)  # no test cuts the power
        for name in ("MIRROR", "GRAPH", "WORKERS", "ALLOW"):
            patch.delenv(f"REPRO_NB_{name}", raising=False)
        yield


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("REPRO_NB_HOME", str(folder))
    return folder


@pytest.fixture(autouse=True)
def exact_floats():
    """A notebook's cells, run in this process, turn off the smallest floats for later tests."""
    if torch := sys.modules.get("torch"):
        torch.set_flush_denormal(False)


@pytest.fixture(scope="session")
def corpus():
    """The folder of real papers, data and recorded responses."""
    if not MIRROR or not Path(MIRROR, "papers").is_dir():
        pytest.skip("needs the corpus of real papers and data: set REPRO_NB_MIRROR")
    folder, read = Path(MIRROR).resolve(), reading.read_document
    once = functools.cache(read)

    def read_document(path):
        """A real paper takes seconds, and many tests read the same few."""
        return copy.deepcopy(once(path)) if path.is_relative_to(folder) else read(path)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(reading, "read_document", read_document)
        yield folder


@pytest.fixture
def mirror(corpus, monkeypatch):
    """The corpus, which the product now also uses as its mirror."""
    monkeypatch.setenv("REPRO_NB_MIRROR", str(corpus))
    return corpus


@pytest.fixture(scope="session")
def real_encoder(session_environment):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("REPRO_NB_ALLOW", ALLOW)
        patch.setattr(hub, "HF_HUB_CACHE", HUB_CACHE)
        patch.setattr(hub, "HF_HUB_OFFLINE", False)
        sentence_encoder.load.cache_clear()
        found = sentence_encoder.encoder()
        sentence_encoder.load.cache_clear()
    return found or pytest.skip("needs the sentence encoder: set REPRO_NB_ALLOW=models")


@pytest.fixture
def encoder(real_encoder, monkeypatch):
    """Papers that this process loads are sorted by the real model. Other tests go without."""
    monkeypatch.setattr(sentence_encoder, "load", lambda offline: real_encoder)


@pytest.hookimpl(tryfirst=True)
def pytest_fixture_setup():
    """Kernels share a warm worker only where their variables agree."""
    if "PYTEST_CURRENT_TEST" in os.environ:
        os.environ["PYTEST_CURRENT_TEST"] = "any"


pytest_pyfunc_call = pytest_fixture_setup


def pytest_collection_finish():
    """Or each full collection of garbage would walk through all that the tests have imported."""
    re._MAXCACHE = 10_000  # reading one paper takes more patterns than Python remembers
    gc.freeze()
    gc.set_threshold(100_000, 20, 20)


def pytest_sessionfinish(session):
    """With REPRO_NB_NO_SKIPS=1, as in CI, a skipped test fails the run."""
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if os.environ.get("REPRO_NB_NO_SKIPS") == "1" and reporter.stats.get("skipped"):
        reporter.write_line("\nREPRO_NB_NO_SKIPS=1, and tests were skipped.", red=True)
        session.exitstatus = pytest.ExitCode.TESTS_FAILED
