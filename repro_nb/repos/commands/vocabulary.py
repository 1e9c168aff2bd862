"""The words that tell commands apart, from `kg/lexicon`."""

import re
from functools import cache

from pydantic import BaseModel

from repro_nb.core.places import lexicon_file
from repro_nb.repos.lexicon import lexicon, matches, words

WEIGHTS = (".pt", ".pth", ".ckpt", ".h5", ".safetensors", ".pth.tar")
SETTINGS = (".yaml", ".yml", ".json", ".toml", ".ini", ".conf", ".cfg", ".gin", ".jsonnet", ".py")


class Condition(BaseModel):
    usual: str
    worded: dict[str, str]
    shortest: int


class Vocabulary(BaseModel):
    dataset: str
    method: str
    incidental: str
    device: str
    no_training: str
    evaluating: str
    weights: str
    aside: str
    favoured: str
    usual: str
    fillers: str
    families: str
    no_rival: str
    archives: str
    no_name: str
    labelling: str
    in_passing: str
    tasks: dict[str, list[str]]
    nicknames: dict[str, list[str]]
    spellings: dict[str, str]
    conditions: dict[str, Condition]


@cache
def vocabulary() -> Vocabulary:
    return Vocabulary.model_validate(lexicon_file("commands"))


def is_incidental(name: str) -> bool:
    return matches(vocabulary().incidental, name) and not matches(lexicon().configuration, name)


def tokens(text: str) -> list[str]:
    """`ResNet18_v2` has res, net, 18, v and 2."""
    return [part for word in words(text) for part in re.findall(r"\d+|\D+", word)]


def mentions(text: str, name: str) -> bool:
    """Whether a text has the name, whatever its case and the marks between its parts."""
    pattern = r"[\W_]{0,2}".join(map(re.escape, tokens(name)))
    return bool(pattern and re.search(rf"(?i)(?<![a-z]){pattern}(?![a-z\d])", text))
