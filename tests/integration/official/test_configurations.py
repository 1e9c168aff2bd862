"""What a run used, of the configurations that it loaded."""

import json

import pytest
import support_official
from support_official import probed

from repro_nb.core.official import Command
from repro_nb.core.paper import Claim, Paper
from repro_nb.repos.commands.confirmation import confirm
from repro_nb.repos.commands.datasets import Dataset
from repro_nb.repos.commands.in_force import in_force
from repro_nb.repos.commands.methods import Method
from repro_nb.repos.hosts.folders import read_folder
from repro_nb.repos.observations import settings
from repro_nb.repos.sources import Sources
from repro_nb.repos.subject import Subject
from repro_nb.store.folder import Folder

CLAIM = Claim(method="Midpoint", dataset="Blobs", metric="accuracy", value=84)
SUBJECT = Subject(Paper(title="Midpoint"), {}, [CLAIM])
PROGRAM = """
import argparse
parser = argparse.ArgumentParser()
parser.add_argument("--dataset", default="blobs")
parser.add_argument("--preset", default="quick")
parser.add_argument("--patience", type=int, default=200)
args = parser.parse_args()
config = {config}
{then}
"""
READ = "wait = args.patience"


@pytest.mark.parametrize(
    ("config", "then", "expected"),
    [
        ({"patience": 5}, READ, {"patience": 200}),
        ({"Blobs": {"patience": 5}}, READ, {"patience": 200}),
        ({"Blobs": {"patience": 5}}, "vars(args).update(config['Blobs'])", {"patience": 5}),
        ({"patience": 5}, "name = args.dataset", {"patience": 5}),
        ("dict(vars(args), patience=5)", "", {"patience": 5}),
        ({"Rings": {"epochs": 9}, "CIFAR10": {"lr": 0.5}, "GAT": {"dropout": 0.6}}, "", {}),
        ({"epochs": 1, "blobs": {"epochs": 7}, "moons": {"epochs": 9}}, "", {"epochs": 7}),
        ({"quick": {"epochs": 7}, "slow": {"epochs": 9, "lr": 0.5}}, "", {"epochs": 7}),
        ({"brief": {"epochs": 7}, "slow": {"epochs": 9, "lr": 0.5}}, "", {}),
        ({"a": {"epochs": 7}, "b": {"epochs": 9}}, "args.epochs = 7", {"epochs": 7}),
        ({"lr": 0.1, "optimizer": {"learning_rate": 0.5}}, "", {}),
        ({"epochs": 7}, "params = {'epochs': 9}", {}),
        ({"default": {"epochs": 7}, "Rings": {"epochs": 9}}, "", {"epochs": 7}),
        ({"train": {"batch_size": 8}, "test": {"batch_size": 64}}, "", {"batch_size": 8}),
        ({"stem": {"name": "a", "dropout": 0.2}, "fit": {"name": "b"}}, "", {"dropout": 0.2}),
    ],
)
def test_only_a_value_that_applies_is_observed(tmp_path, config, then, expected):
    program = PROGRAM.format(config=config, then=f"name = args.dataset\n{then}")
    _, probe = probed(tmp_path, program)
    dataset = Dataset("Blobs", SUBJECT, ["rings"])
    probe.options = in_force(probe.options, dataset, Method(CLAIM, SUBJECT))
    found = settings(probe, Sources(read_folder(tmp_path / "work")))
    assert {each.name: each.value for each in found if each.known} == expected


def test_another_datasets_section_does_not_contradict_the_paper(tmp_path):
    sections = {"rings": {"epochs": 3, "lr": 0.9, "num_layers": 3}}
    before = 'config = json.load(open("tuned.json"))\n'
    before += "for name, value in config.get(args.dataset, {}).items():\n"
    before += "    setattr(args, name, value)"
    files = {"tuned.json": json.dumps(sections)}
    report = support_official.run(tmp_path, files, imports="import json", before=before)
    observed = Folder(tmp_path / "study").attempts[-1].observed
    assert {each.name: each.value for each in observed.settings} == {
        "learning_rate": 0.1,
        "epochs": 20,
        "batch_size": 200,
    }
    assert "the paper says" not in report.model_dump_json()


@pytest.mark.parametrize("name", ["blobs.csv", "rows.csv"])
def test_an_address_that_a_local_file_answered_is_not_said_to_be_read(tmp_path, name):
    (tmp_path / name).write_text("1,2")
    address = f"http://127.0.0.1:9/{name}"
    program = f"import urllib.request; urllib.request.urlopen({address!r})"
    _, probe = probed(tmp_path, program, files=[tmp_path / name])
    said = confirm(CLAIM, SUBJECT, probe, Command(text="")).agrees[0]
    assert said.startswith(f"It asked for {address}")
    assert "It got the local copy" in said and said.endswith("downloaded nothing.")
