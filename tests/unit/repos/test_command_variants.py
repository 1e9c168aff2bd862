"""A command for a variant of the claim's experiment does not pass for the claim's."""

import pytest
from support_commands import claim, found, paper, texts

PROGRAM = """\
import argparse
parser = argparse.ArgumentParser()
parser.add_argument("--dataset", default="heath")
parser.add_argument("--model", default="Quill", choices=["Quill", "Drift"])
parser.add_argument("--separate", action="store_true")
parser.add_argument("--init", default="")
parser.add_argument("-width", type=int, default=1)
parser.add_argument("-reach", type=int, default=1)
loss.backward()
"""
RUN = "python main.py --dataset heath"


@pytest.mark.parametrize("heading", ["Usage", "Usage with Conda", "Usage without Conda"])
def test_with_is_not_without(heading):
    ways = {"without warming": RUN, "with warming": f"{RUN} --init warm.pt"}
    blocks = "".join(f"Quill ({way}):\n```\n{text}\n```\n\n" for way, text in ways.items())
    files = {"main.py": PROGRAM, "README.md": f"# Quill\n\n## {heading}\n\n{blocks}"}
    for way, text in ways.items():
        assert texts(files, claim(setting=way)) == [text]


def continued(option):
    lines = (f"{RUN} \\\n-width 8 -{option} {each}\n" for each in (12, 24))
    return {"main.py": PROGRAM.replace("reach", option), "run.sh": "".join(lines)}


def test_the_end_of_one_command_does_not_describe_the_next():
    offered = found(continued("reach"), claim(horizon="12"))
    assert offered
    assert all("Nothing in it stands for horizon 12." in each.doubts for each in offered)


def test_a_horizon_in_steps():
    [text] = texts(continued("prediction_steps"), claim(horizon="12"))
    assert text.endswith("-prediction_steps 12")


@pytest.mark.parametrize(
    ("named", "usual", "is_doubted"),
    [
        ("jobs/main/heath.sh", "", True),
        ("jobs/main/", "", True),
        ("jobs/main/heath.sh", "--separate", False),
        ("jobs/main/heath.sh` and `jobs/more.sh", "", False),
        ("jobs/", "", False),
    ],
)
def test_a_switch_that_only_an_unmentioned_script_has(named, usual, is_doubted):
    files = {
        "main.py": PROGRAM,
        "README.md": f"# Quill\n\nThe experiments are in `{named}`.\n",
        "jobs/main/heath.sh": f"{RUN} --model Quill {usual}\n",
        "jobs/more.sh": f"{RUN} --model Drift --separate\n",
    }
    [command] = found(files, claim("Drift"), paper(("Quill", "Drift")))
    assert any("switches on separate" in each for each in command.doubts) == is_doubted
