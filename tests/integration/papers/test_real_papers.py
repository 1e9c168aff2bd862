"""Settings, references and text formats on the corpus of real papers."""

import functools

import pytest

from repro_nb.papers.read import read_paper

read = functools.cache(lambda path: read_paper(str(path)))


def settings_for(paper, *names):
    """General settings, overridden by those that name one of `names`."""
    general = {s.name: s.value for s in paper.settings if not s.applies_to}
    return general | {s.name: s.value for s in paper.settings if set(names) & set(s.applies_to)}


@pytest.mark.parametrize("dataset", ["Cora", "Citeseer"])
def test_settings_spread_over_sections_are_gathered(corpus, dataset):
    paper = read(corpus / "papers/1609.02907/paper.pdf")
    assert settings_for(paper, dataset) == {
        "learning_rate": 0.01,
        "epochs": 200,
        "dropout": 0.5,
        "weight_decay": 5e-4,
        "hidden_size": 16,
        "layers": 2,
        "optimizer": "adam",
        "early_stopping": True,
        "patience": 10,
        "stop_on": "loss",
        "weight_decay_scope": "first_layer",
        "initialization": "glorot",
        "feature_normalization": "row",
        "labels_per_class": 20,
        "train_subset": "20 per class",
        "validation_size": 500,
        "test_size": 1000,
        "split": "public",
        "runs": 100,
        "loss": "cross_entropy",
    }
    assert all(s.quote and s.section and s.page for s in paper.settings)


def test_a_value_for_one_dataset_and_another_for_the_rest(corpus):
    paper = read(corpus / "papers/1710.10903/paper.pdf")
    chosen = [settings_for(paper, dataset) for dataset in ("Cora", "Pubmed")]
    assert [(s["learning_rate"], s["weight_decay"]) for s in chosen] == [
        (0.005, 5e-4),
        (0.01, 1e-3),
    ]
    assert "batch_size" not in chosen[0]


@pytest.mark.parametrize("form", ["paper.pdf", "source"])
def test_what_is_not_stated_is_not_reported(corpus, form):
    paper = read(corpus / "papers/2205.13504" / form)
    assert settings_for(paper, "LTSF-Linear", "DLinear") == {"lookback": 336, "kernel_size": 25}
    assert settings_for(paper, "Transformers") == {"lookback": 96}
    assert not {"learning_rate", "batch_size", "split"} & {s.name for s in paper.settings}


def test_the_pdf_and_the_source_give_the_same_references(corpus):
    printed, typed = (
        read(corpus / "papers/2205.13504" / form).references for form in ("paper.pdf", "source")
    )
    assert [(r.year, r.arxiv_id) for r in printed] == [(r.year, r.arxiv_id) for r in typed]
    assert all(reference.mentions for reference in printed + typed)


@pytest.mark.parametrize(
    ("path", "title", "references"),
    [
        ("2004.14974/source", "Fact or Fiction", 36),
        ("2501.12948/source", "DeepSeek-R1", 39),
        ("2310.10108/paper.html", "On Generative Agents", 71),
        ("2509.19271/paper.html", "WolBanking77", 84),
        ("2101.03961/paper.md", "Switch Transformers", 61),
        ("pinn-loss-landscape/paper.md", "Challenges in Training", 75),
    ],
)
def test_each_text_format(corpus, path, title, references):
    paper = read(corpus / "papers" / path)
    assert paper.title.startswith(title)
    assert paper.abstract
    assert paper.claims
    assert len(paper.references) == references
    assert sum(bool(reference.mentions) for reference in paper.references) >= 0.9 * references
