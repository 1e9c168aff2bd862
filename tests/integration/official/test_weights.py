"""The authors' code asks the hub for a pretrained model."""

import pytest
import support_official as tiny
from support_pretrained import model_hub  # noqa: F401

import repro_nb
from repro_nb.data import weights

LOADS = """from huggingface_hub import hf_hub_download
assert open(hf_hub_download("a/b", "model.safetensors")).read() == "first"
"""


@pytest.mark.long
def test_main_is_the_commit_that_was_pinned_once_approved(model_hub, tmp_path):  # noqa: F811
    commit = model_hub.commit("a/b", {"model.safetensors": b"first"})
    report = tiny.run(tmp_path, before=LOADS)
    assert (report.verdict, model_hub.asked) == ("unfinished", [])
    assert "https://huggingface.co/a/b" in report.explanation
    repro_nb.repair(report.folder)
    tiny.again(report, max_attempts=1)
    model_hub.commit("a/b", {"model.safetensors": b"second"})
    weights.fetch_weights("a/b", weights.pin("a/b"))  # as another study would
    report = tiny.again(report)
    pinned = {each.name: each.value for each in report.decisions}["downloads"]
    assert (report.verdict, pinned) == ("reproduced", f"https://huggingface.co/a/b#{commit}")
