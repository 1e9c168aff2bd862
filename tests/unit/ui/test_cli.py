import json
import subprocess
import sys

import pytest
from support_runs import write_paper

from repro_nb.ui.cli import invoke


@pytest.fixture(autouse=True)
def paper(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return write_paper(tmp_path / "paper.md", title="On [bold]Brackets[/bold]")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("run", "Name a paper"),
        ("run missing.pdf", "missing.pdf"),
        ("run 2401.00001", "2401.00001"),
        ("load paper.md --method Other", "It has: MLP"),
        ("load paper.md --where horizon", "NAME=VALUE"),
        ("load paper.md --where horizon=96", "--where horizon=96"),
        ("load paper.md --where horizon=", "NAME=VALUE"),
        ("load paper.md --set epochs=", "epochs cannot be ''"),
        ("load paper.md --set optimizer=", "optimizer cannot be ''"),
        ("load paper.md --set rate=1", "no decision named rate"),
        ("load paper.md --set epochs=1.5", "whole number"),
        ("load paper.md --set learning_rate=nan", "learning_rate cannot be"),
        ("load paper.md --set optimizer=magic", "adam"),
        ("load paper.md --value 5", "--method"),
        ("load paper.md --value nan --method a --dataset b --metric c", "as printed"),
        ("load paper.md --value 5 --table 1", "Leave --table out"),
        ("load paper.md --data nowhere", "neither a file or folder"),
        ("load paper.md --max-calls -1", "limit of calls"),
        ("units .", "not a reproduction"),
        ("approve .", "not a reproduction"),
        ("submit . --code absent.py", "absent.py"),
        ("propose . --cause a --action b --cell model-open", "NAME=VALUE"),
        ("load paper.md --tolerance -1", "--tolerance"),
        ("load paper.md --dir paper.md", "is a file"),
        ("load paper.md --dir paper.md/inside", "paper.md"),
        ("run paper.md --seeds 2", "--seeds"),
        ("run paper.md --max-minutes 0", "--max-minutes"),
        ("run paper.md --kernel cloud", "auto, docker, apptainer or local"),
        ("status .", "not a reproduction"),
        ("undo nowhere", "not a reproduction"),
        ("kg query nonsense", "SPARQL"),
    ],
)
def test_bad_input_gets_one_message_and_exit_2(line, cause, capsys, tmp_path):
    assert invoke([*line.split(), "--json"], "repro") == 2
    out, err = capsys.readouterr()
    assert (out, err.count("\n")) == ("", 1)
    assert cause in err
    assert [each.name for each in tmp_path.iterdir()] == ["paper.md"]


def test_json_has_the_documented_keys(capsys):
    assert invoke(["read", "paper.md", "--json"], "repro") == 0
    read = json.loads(capsys.readouterr().out)
    assert read.keys() >= {"title", "arxiv_id", "claims", "settings", "references"}
    claim = "method dataset metric conditions value spread own table page"
    assert read["claims"][0].keys() >= set(claim.split())

    assert invoke(["load", "paper.md", "--json"], "repro") == 0
    loaded = json.loads(capsys.readouterr().out)
    top = "folder notebook verdict stop_reason attempts test_looks kernel results decisions"
    result = "method dataset metric reported mean std seeds gap_percent verdict"
    assert loaded.keys() >= set(top.split())
    assert loaded["results"][0].keys() >= set(result.split())
    assert loaded["decisions"][0].keys() >= {"name", "value", "kind", "source", "evidence"}

    assert invoke(["status", loaded["folder"], "--json"], "repro") == 0
    assert json.loads(capsys.readouterr().out) == loaded


def test_text_output_shows_a_papers_markup_as_it_is_and_lists_what_it_omits(capsys):
    assert invoke(["read", "paper.md"], "repro") == 0
    out = capsys.readouterr().out
    assert "On [bold]Brackets[/bold]" in out
    assert ["MLP", "68.0"] in map(str.split, out.splitlines())
    assert "batch_size" in out.partition("doesn't tell you")[2]
    assert invoke(["load", "paper.md"], "repro") == 0
    assert "learning_rate" in capsys.readouterr().out.partition("doesn't tell you")[2]


def test_importing_and_asking_for_help_load_nothing_heavy():
    code = (
        "import sys, repro_nb.ui.cli as cli; cli.invoke(['--help'], 'repro');"
        "print([m for m in ('torch', 'rdflib', 'pydantic', 'papermill') if m in sys.modules])"
    )
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert done.stdout.endswith("[]\n")


def test_doctor_names_a_broken_graph_file_and_a_missing_engine(home, tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("DOCKER_HOST", f"unix://{tmp_path}/absent.sock")
    monkeypatch.delenv("REPRO_NB_MODEL", raising=False)
    (home / "graph").mkdir()
    (home / "graph" / "torn.ttl").write_text("<urn:")
    assert invoke(["doctor", "--json"], "repro") == 0
    checks = {each["name"]: each for each in json.loads(capsys.readouterr().out)["checks"]}
    assert checks.keys() >= {"engine", "image", "gpu", "model", "graph"}
    assert [checks[name]["ok"] for name in ("engine", "model", "graph")] == [False, True, False]
    assert "torn.ttl" in checks["graph"]["detail"]
    assert all(each["remedy"] for each in checks.values() if not each["ok"])
