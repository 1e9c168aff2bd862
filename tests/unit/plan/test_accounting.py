"""Which sentences count for a claim, and what becomes of them."""

import codecs
import os
import subprocess
import sys

import pytest
from huggingface_hub.constants import HF_HUB_CACHE
from support_data import serving
from support_runs import decisions
from support_setup import FLIPPED, PUBLIC, UNREAD, loaded

import repro_nb
from repro_nb.core.errors import ReproError
from repro_nb.store.folder import Folder

NOISE = "We flip 30% of the training labels to a wrong class"
SECOND = "Table 2: Test accuracy (%).\n\n| Method | Cora |\n|---|---|\n| Quillnet (ours) | 70.0 |\n"


def stops(report):
    return [each.quote for each in report.open_points if each.withholds == "comparison"]


def test_each_sentence_is_understood_harmless_or_open(tmp_path):
    report = loaded(tmp_path, f"{PUBLIC} All runs used one GPU. {UNREAD} {FLIPPED}")
    setup = Folder(tmp_path / "run").plan.setup
    assert (setup.understood, setup.harmless, setup.sorted_by) == (2, 1, "words")
    assert [(p.quote, p.topic, p.withholds) for p in report.open_points] == [
        (FLIPPED, "labels", "comparison"),
        (UNREAD, "training", "blame"),
    ]
    assert [FLIPPED in each for each in report.results[0].obstacles] == [True]


def test_text_that_cannot_be_read_does_not_count_as_agreement(tmp_path):
    report = loaded(tmp_path, codecs.encode(f"{FLIPPED} " * 30, "rot13"))
    assert any("text was not checked" in each.problem for each in report.open_points)


@pytest.mark.parametrize(
    "parts",
    [
        {"text": f"We use the public split, but w{NOISE[1:]}."},
        {"caption": "Test accuracy (%) when 30% of the training labels are flipped."},
        {"after": f"## Appendix\n\n### Implementation details\n\n{NOISE}."},
        {"after": f"## Discussion\n\n{NOISE} for Table 1."},
        {"text": f"{PUBLIC}\n\n{NOISE} on all datasets but Citeseer."},
        {"text": f"{PUBLIC} Pubmed is added to the graph, with 30% of its labels flipped."},
        {"text": f"{PUBLIC} Prior work flips 30% of the training labels. We do the same."},
    ],
)
def test_a_change_is_found_wherever_it_stands(tmp_path, parts):
    assert loaded(tmp_path, **parts).results[0].obstacles


@pytest.mark.parametrize(
    "parts",
    [
        {"after": f"## Label noise\n\n{NOISE}.\n\n{SECOND}"},
        {"after": f"## Related work\n\n{NOISE}."},
        {"text": f"{PUBLIC} For Table 2, w{NOISE[1:]}.", "after": SECOND},
        {"text": f"{PUBLIC} Quillnet is pretrained on a larger graph and then distilled."},
        {"text": f"{PUBLIC} On Pubmed, w{NOISE[1:]}."},
        {"text": f"{PUBLIC} Prior work flips 30% of the training labels to a wrong class."},
        {"caption": "Test accuracy (%). † marks the best of ten runs."},
        {"caption": "Test accuracy (%). An asterisk marks the best of ten runs."},
        {"after": "## Method\n\nThe network is pretrained on a larger graph and then distilled."},
    ],
)
def test_a_change_to_another_experiment_or_row_stops_nothing(tmp_path, parts):
    assert stops(loaded(tmp_path, **parts)) == []


def test_an_analysis_stays_an_aside_when_it_names_the_dataset(tmp_path):
    text = " ".join([PUBLIC, *(f"The server {n} had one GPU." for n in range(80))])
    aside = f"Noise analysis We want to know what bad labels do. On Cora, w{NOISE[1:]}."
    report = loaded(tmp_path, f"{text}\n\n{aside}")
    assert [p.withholds for p in report.open_points if NOISE[1:] in p.quote] == ["blame"]


def test_a_mark_counts_for_the_number_that_bears_it(tmp_path):
    caption = "Test accuracy (%). † marks the best of ten runs."
    assert stops(loaded(tmp_path, value="90.0†", caption=caption)) == [caption.partition("). ")[2]]


def test_a_mark_without_a_meaning_is_open(tmp_path):
    (point,) = loaded(tmp_path, value="90.0†").open_points
    assert ("†" in point.problem, point.withholds) == (True, "blame")


def test_the_encoder_catches_a_change_in_everyday_words(tmp_path, encoder):
    sentence = "Whenever a run disappointed us, we threw it away and tried another seed."
    assert stops(loaded(tmp_path, f"{PUBLIC} {sentence}")) == [sentence]
    assert Folder(tmp_path / "run").plan.setup.sorted_by == "encoder"


def test_a_blind_run_gets_nothing_that_the_graph_prepared(tmp_path):
    options = {"method": "CNN", "dir": tmp_path / "open"}
    assert decisions(repro_nb.load("2011.14439", **options))["optimizer"].source == "stated"
    report = repro_nb.load("2011.14439", method="CNN", dir=tmp_path / "blind", blind=True)
    assert [each.name for each in report.decisions if each.source == "stated"] == []


def test_a_blind_run_of_a_known_papers_text_uses_only_the_reader(tmp_path):
    paper = tmp_path / "paper.md"
    paper.write_text(
        "# Scaling Down Deep Learning with MNIST-1D\n\nTable 1: Test accuracy (%).\n\n"
        "| Method | MNIST-1D |\n|---|---|\n| CNN | 94 |\n"
    )
    sources = [
        decisions(repro_nb.load(paper, dir=tmp_path / str(blind), blind=blind))["optimizer"].source
        for blind in (False, True)
    ]
    assert sources == ["stated", "default"]


@pytest.mark.long
def test_the_authors_code_on_one_dataset_outranks_a_protocol_stated_for_all(mirror, tmp_path):
    found = {
        (dataset, blind): repro_nb.load(
            mirror / "papers/2205.13504/source",
            method="DLinear",
            dataset=dataset,
            dir=tmp_path / f"{dataset}{blind}",
            blind=blind,
        )
        for dataset, blind in (("ILI", False), ("ILI", True), ("ETTh1", False))
    }
    assert [decisions(each)["lookback"].value for each in found.values()] == [104, 336, 336]
    assert "the paper says 336" in found["ILI", False].deviations[0]
    assert found["ILI", False].results[0].obstacles == []


def test_an_unknown_exception_to_working_offline_is_refused(tmp_path, monkeypatch):
    monkeypatch.setenv("REPRO_NB_ALLOW", "packages,modles")
    with pytest.raises(ReproError, match="modles"):
        loaded(tmp_path)


def test_the_encoder_starts_no_telemetry(tmp_path, real_encoder):
    """ONNX Runtime's begins by storing an identifier for the machine."""
    places = {"HOME": str(tmp_path), "XDG_CACHE_HOME": str(tmp_path), "HF_HUB_CACHE": HF_HUB_CACHE}
    variables = {k: v for k, v in os.environ.items() if not k.startswith("ORT_")} | places
    code = "from repro_nb.papers.setup.encoder import load; load(True)('A sentence.')"
    subprocess.run([sys.executable, "-c", code], env=variables, check=True)
    assert not list(tmp_path.rglob("Microsoft"))


def test_looking_for_a_model_offline_asks_the_hub_nothing(tmp_path):
    code = """
import pytest
from repro_nb.core.errors import ReproError
from repro_nb.data import weights
from repro_nb.papers.setup.encoder import encoder
assert encoder() is None
with pytest.raises(ReproError, match="REPRO_NB_OFFLINE"):
    weights.pin("quill/net")
"""
    with serving() as hub:
        variables = {k: v for k, v in os.environ.items() if not k.startswith("HF_")}
        variables |= {"HF_HOME": str(tmp_path), "HF_ENDPOINT": hub.url, "REPRO_NB_ALLOW": ""}
        subprocess.run([sys.executable, "-c", code], env=variables, check=True)
    assert hub.asked == []
