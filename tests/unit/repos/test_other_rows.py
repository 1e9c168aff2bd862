"""A command that the authors give for one row of a table is not another row's."""

import pytest
from support_commands import claim, commands, found, paper, texts

from repro_nb.core.official import Probe, Seen
from repro_nb.repos.commands.legends import legend_of
from repro_nb.repos.decisions.options import Option
from repro_nb.repos.decisions.values import Given

ROWS = paper(("Slate", "Quill-LO-exact", "Quill-LO-iter", "Quill-HI-exact", "Quill-HI-iter"))
EXACT, ITER = (f"python main.py --dataset=heath -k=1 -s={each}" for each in (0, 1))
KINDS, SOLVERS = "Slate=0, Quill-LO=1, Quill-HI=2", "exact-form = 0; iterative-form = 1"


def files(*blocks, kinds="", solvers="", usage=""):
    program = f"""\
import argparse
parser = argparse.ArgumentParser()
parser.add_argument("--dataset", choices=["heath", "fern"], required=True)
parser.add_argument("-k", "--kind", type=int, required=True, help="{kinds}")
parser.add_argument("-s", "--solver", type=int, required=True, help="{solvers}")
loss.backward()
"""
    shown = "".join(f"{label}\n```\n{command}\n```\n" for label, command in blocks)
    return {"main.py": program, "README.md": f"# Quill-LO/HI\n\n{usage}\n\n## Usage\n\n{shown}"}


BOTH = ("* Exact-form Quill-LO:", EXACT), ("* Iterative Quill-LO:", ITER)


@pytest.mark.parametrize("blocks", [BOTH, BOTH[:1], BOTH[1:]])
def test_a_siblings_command_is_not_offered(blocks):
    assert not found(files(*blocks), claim("Quill-HI-exact"), ROWS)


def test_defaults_are_the_rows_only_if_they_say_so():
    repository = files(BOTH[0])
    repository["main.py"] = repository["main.py"].replace("int, required=True", "int, default=5")
    assert not found(repository, claim("Quill-HI-exact"), ROWS)
    repository["main.py"] += 'parser.add_argument("--model", default="Quill-HI-exact")\n'
    assert texts(repository, claim("Quill-HI-exact"), ROWS) == ["python main.py --dataset heath"]


@pytest.mark.parametrize(
    "block",
    [
        ("### Quill-LO", EXACT),
        ("Quill-HI is described above. To train QuillLOexact, run:", EXACT),
        ("", f"# Quill-LO (exact)\n{EXACT}"),
        ("", f"{EXACT}  # Quill-LO"),
        ("Train Slate on Heath:", EXACT),
        ("Iterative Quill-HI:", EXACT),
    ],
)
def test_wherever_the_label_stands(block):
    assert EXACT not in texts(files(block), claim("Quill-HI-exact"), ROWS)


@pytest.mark.parametrize(
    "label",
    [
        "Run:",
        "Quill-LO/HI:",
        "Exact Quill-HI:",
        "Quill-HI, or Quill-LO:",
        "With a Slate backbone:",
        "Start from a clean slate:",
        "This is faster than Quill-LO:",
    ],
)
def test_other_words_are_no_such_label(label):
    assert texts(files((label, EXACT)), claim("Quill-HI-exact"), ROWS) == [EXACT]


def test_a_label_chooses_among_commands():
    assert texts(files(*BOTH), claim("Quill-LO-iter"), ROWS) == [ITER]


def test_the_same_command_in_a_script_is_the_siblings_too():
    repository = files(BOTH[0]) | {"run.sh": EXACT.replace("heath", "fern")}
    assert not [t for t in texts(repository, claim("Quill-HI-exact", "Fern"), ROWS) if "-k=1" in t]


@pytest.mark.parametrize(
    "told",
    [{"kinds": KINDS, "solvers": SOLVERS}, {"usage": f"* -k: {KINDS}.\n* `--solver`: {SOLVERS}."}],
)
@pytest.mark.parametrize("blocks", [BOTH, BOTH[1:], [("Run:", ITER)]])
def test_documented_numbers_give_the_rows_command(told, blocks):
    (command,) = found(files(*blocks, **told), claim("Quill-HI-exact"), ROWS)
    assert command.text == EXACT.replace("-k=1", "-k=2")
    assert not command.is_guess
    assert all("we replaced it" in each for each in command.doubts)
    (own,) = found(files(*blocks, **told), claim("Quill-LO-iter"), ROWS)
    assert (own.text, own.doubts) == (ITER, [])


def test_half_a_derivation_is_not_enough():
    only = found(files(BOTH[1], kinds=KINDS), claim("Quill-HI-exact"), ROWS)
    assert not [each for each in only if "-s=1" in each.text]
    offered = texts(files(*BOTH, kinds=KINDS), claim("Quill-HI-exact"), ROWS)
    assert offered == [EXACT.replace("-k=1", "-k=2")]


@pytest.mark.parametrize(("method", "kind"), [("Quill w/o gate", 0), ("Quill gate", 1)])
def test_a_row_that_does_without_a_part(method, kind):
    rows = paper(("Quill gate", "Quill w/o gate", "Mean"))
    repository = files(("Run:", EXACT.replace("k=1", "k=2")), kinds="0: no gate, 1: gate, 2: mean")
    assert texts(repository, claim(method), rows) == [EXACT.replace("k=1", f"k={kind}")]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("kind: 0: Slate, 1: Quill-LO", True),
        ("0 for Slate and 1 for Quill-LO", True),
        ("Slate (0) or Quill-LO (1), default = 1", True),
        ("rate, default = 20", False),
        ("lr=0.1, decay=0.5", False),
    ],
)
def test_legends(text, expected):
    legend = legend_of(Option("kind", Given(0, ""), ["kind"], text), "")
    assert legend == ({"0": "Slate", "1": "Quill-LO"} if expected else {})


def confirmed(repository, method, text, **options):
    wanted = claim(method)
    known = commands(repository, ROWS, [wanted])
    seen = [Seen(name=name, value=value) for name, value in options.items()]
    return known.confirm(wanted, Probe(options=seen), known.given(text))


def test_the_users_command_is_known_for_a_siblings():
    text = "python3 main.py --solver 0 --kind 1 --dataset heath"
    said = confirmed(files(*BOTH), "Quill-HI-exact", text).other_row
    assert "gives this command for Quill-LO-exact, and the claim is of Quill-HI-exact" in said
    assert not confirmed(files(*BOTH), "Quill-LO-exact", text).other_row
    assert not confirmed(files(*BOTH), "Quill-HI-exact", text.replace("d 1", "d 2")).other_row


def test_a_runs_numbers_are_read_by_their_legend():
    repository, run = files(kinds=KINDS, solvers=SOLVERS), {"dataset": "heath", "solver": 0}
    wrong = confirmed(repository, "Quill-HI-exact", EXACT, kind=1, **run)
    assert wrong.contradicts == [
        "Its kind was 1, which stands for Quill-LO, and the claim is of Quill-HI-exact."
    ]
    right = confirmed(repository, "Quill-LO-exact", EXACT, kind=1, **run)
    assert not (right.contradicts or right.unconfirmed)
