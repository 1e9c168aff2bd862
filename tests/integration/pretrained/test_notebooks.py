"""Whole notebooks with real transformers. Few tests, since each process pays for the import."""

import math
import random

import pytest
import torch
from huggingface_hub import constants
from support_pretrained import ALLOW, executed, model_hub, result  # noqa: F401
from support_runs import write_paper

import repro_nb
from repro_nb.core import places
from repro_nb.notebook import cells

GOOD, BAD = ["lovely", "superb", "wonderful", "great"], ["awful", "dreadful", "boring", "terrible"]
WORDS = ["[UNK]", "[PAD]", "the", "film", "was", *GOOD, *BAD]


def reviews(place, count=40):
    draw, place = random.Random(0).choice, place / "reviews"
    place.mkdir()
    for part in ("train", "test"):
        rows = [
            f"{part} {number} the film was {draw(words)} {draw(words)},{label}"
            for number in range(count // 2)
            for words, label in ((GOOD, "good"), (BAD, "bad"))
        ]
        (place / f"{part}.csv").write_text("\n".join(["text,label", *rows]))
    return place


def study(place, method, data, metric="accuracy", **values):
    claim = {"method": method, "dataset": "Mine", "metric": metric, "value": 90}
    paper = write_paper(place / "paper.md")
    repro_nb.load(paper, **claim, data=data, set=values, dir=place / metric)
    return place / metric


def release(hub, name, model, place):
    from tokenizers import Tokenizer, models, pre_tokenizers
    from transformers import PreTrainedTokenizerFast

    words = Tokenizer(models.WordLevel({word: n for n, word in enumerate(WORDS)}, "[UNK]"))
    words.pre_tokenizer = pre_tokenizers.Whitespace()
    PreTrainedTokenizerFast(tokenizer_object=words, pad_token="[PAD]").save_pretrained(place)
    model.save_pretrained(place)
    hub.commit(name, place)


@pytest.mark.long
def test_a_sentence_encoder_from_the_real_hub_is_probed(tmp_path, monkeypatch):
    if "models" not in ALLOW:
        pytest.skip("needs the Hugging Face hub: set REPRO_NB_ALLOW=models")
    monkeypatch.setenv("REPRO_NB_ALLOW", "models")
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
    names = executed(study(tmp_path, "all-MiniLM-L6-v2", reviews(tmp_path)))
    assert result(names)["accuracy"] == 100
    names["encoder_of"] = None  # another seed needs no model
    assert result(names, seed=1)["accuracy"] == 100


def test_fine_tuning_a_released_head_and_perplexity(model_hub, tmp_path):  # noqa: F811
    import transformers

    torch.manual_seed(0)
    sizes = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2}
    sizes |= {"vocab_size": len(WORDS), "intermediate_size": 16, "max_position_embeddings": 16}
    labels = {"id2label": {0: "GOOD", 1: "BAD"}}  # the dataset's are in the other order
    model = transformers.BertForSequenceClassification(transformers.BertConfig(**sizes, **labels))
    model.classifier.bias.data = torch.tensor([1.0, 0.0])
    release(model_hub, "a/encoder", model, tmp_path / "encoder")
    names = executed(study(tmp_path, "hf:a/encoder", reviews(tmp_path)))
    always_good = result(names, use="released")
    assert (always_good["accuracy"], round(always_good["F1"])) == (50, 67)
    with pytest.raises(ValueError, match=r"labels \(GOOD, BAD\) do not name"):
        result(names, use="released", labels="yes,no")
    decisions = names["decisions"] | {"learning_rate": 0.01, "epochs": 30, "batch_size": 10}
    assert result(names, **decisions)["accuracy"] == 100

    # The leak check of a result that beats its paper.
    names |= {"decisions": decisions | {"epochs": 1}}
    audit = [*cells.template("tasks/pretrained_text.py"), *cells.template("drivers/audit.py")]
    for cell in (each for each in audit if each.metadata["name"] in ("leaks", "audit")):
        exec(cell.source, names)
    assert (names["shared"], names["independent"]) == (0, True)

    config = transformers.GPT2Config(vocab_size=len(WORDS), n_embd=16, n_layer=1, n_head=2)
    config.initializer_range = 0.5
    release(model_hub, "a/lm", model := transformers.GPT2LMHeadModel(config), tmp_path / "lm")
    tokens = torch.randint(2, len(WORDS), (1, 30))
    (text := tmp_path / "test.txt").write_text(" ".join(WORDS[n] for n in tokens[0]) + "\n")
    names = executed(study(tmp_path, "hf:a/lm", text, "perplexity"))
    loss = model.eval()(tokens, labels=tokens).loss.item()
    assert result(names)["perplexity"] == pytest.approx(math.exp(loss), 1e-4)
    by_word = result(names, normalisation="word")["perplexity"]
    assert by_word == pytest.approx(math.exp(loss * 29 / 31), 1e-4)
    contexts = [tokens[:, max(0, at - 4) : at] for at in range(1, 30)]
    logits = torch.cat([model(each).logits[:, -1] for each in contexts])
    loss = torch.nn.functional.cross_entropy(logits, tokens[0, 1:]).item()
    sliding = result(names, context_length=4, stride=1)["perplexity"]
    assert sliding == pytest.approx(math.exp(loss), 1e-4)


@pytest.mark.parametrize(
    ("unit", "right", "wrong"),
    [
        ("model", "[known.index(name) for name in names]", "list(range(len(names)))"),
        ("model", "np.argmax(right)", "np.argmin(right)"),
        ("likelihood", "start + len(window) - scored", "len(window) - 1"),
    ],
)
def test_a_check_tells_right_from_wrong(unit, right, wrong):
    code = (places.shipped("kg") / "units" / f"pretrained_{unit}.py").read_text(encoding="utf-8")
    exec(code, {})
    assert right in code
    with pytest.raises(AssertionError):
        exec(code.replace(right, wrong), {})
