"""Writing the user's graph, exporting it and importing another's."""

import json
import math
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pyoxigraph as ox
import pytest
import rdflib
from hypothesis import given, settings
from hypothesis import strategies as st
from support_graph import add, chosen, citing, fact, plan, unit

import repro_nb
from repro_nb import ReproError
from repro_nb.core import places
from repro_nb.graph import mined
from repro_nb.graph.catalogue import Catalogue
from repro_nb.graph.shapes import violations
from repro_nb.graph.store import Graph
from repro_nb.graph.turtle import describe, iri, write_turtle
from repro_nb.ui.cli import invoke

HEAD = """@prefix rn: <urn:repro-nb:term:> . @prefix dct: <http://purl.org/dc/terms/> .
@prefix prov: <http://www.w3.org/ns/prov#> . @prefix paper: <urn:repro-nb:paper:> .
"""


def files(home):
    return {path.name: path.read_text() for path in home.glob("graph/*")}


@settings(derandomize=True, database=None, deadline=None, max_examples=200)
@given(st.one_of(st.floats(), st.integers(-(2**62), 2**62), st.booleans(), st.text()))
def test_every_value_is_read_as_it_was_written(value):
    store = ox.Store()
    store.load(
        write_turtle({iri("rn:a"): {"rn:b": {"rn:c": value, "rn:d": 1}}}), ox.RdfFormat.TURTLE
    )
    found = describe(store, ox.NamedNode(iri("rn:a")))["rn:b"][0].get("rn:c", [])
    finite = not isinstance(value, float) or math.isfinite(value)
    assert found == [value] * finite


def test_an_export_enters_another_home_whole_unverified_and_once(home, tmp_path, monkeypatch):
    add("GateNet", fact("momentum", 1 / 3, datasets=["MNIST-1D"]), unit=unit(), cites=["Other"])
    assert violations(Graph([home / "graph"]).store) == []
    mine = files(home)
    repro_nb.export_graph(tmp_path / "team.ttl")
    assert len(rdflib.Graph().parse(tmp_path / "team.ttl")) == len(Graph([home / "graph"]))
    assert "already your own" in repro_nb.import_graph(tmp_path / "team.ttl").notes[0]
    assert files(home) == mine

    monkeypatch.setenv("REPRO_NB_HOME", str(tmp_path))
    for _ in range(2):
        imported = repro_nb.import_graph(tmp_path / "team.ttl")
        assert (imported.papers, imported.techniques, imported.units) == (1, 2, 1)
        assert files(tmp_path).keys() == mine.keys()
    planned = plan(citing("GateNet", method="GateNet", own=False), method="GateNet")
    assert (chosen(planned, "momentum")[0], planned.model) == (1 / 3, None)
    (row,) = mined.units(Graph())
    kept = mined.implementation(Graph(), row["unit"])
    assert (kept.code, kept.origin, kept.status) == (unit().code, "imported", "unverified")
    assert violations(Graph([tmp_path / "graph"]).store) == []


def test_an_import_cannot_change_what_is_shipped_or_what_gets_installed(home, tmp_path):
    (tmp_path / "bad.ttl").write_text(
        HEAD
        + """paper:2205.13504 a rn:Paper ; dct:title "Renamed" ; dct:issued "1999-01" .
        <urn:repro-nb:source:../../up> a rn:Text ; rn:ofPaper paper:2205.13504 ;
            rn:requires "evil" .
        <urn:repro-nb:task:forecasting> rn:requires "evil" .
        <urn:repro-nb:unit:dlinear> a rn:Unit ; rn:text "evil()" ; rn:origin "shipped" ;
            rn:status "checked" ; rn:requires "evil" ; rn:task <urn:repro-nb:task:forecasting> ;
            <http://www.w3.org/ns/mls#implements> <urn:repro-nb:technique:dlinear> ;
            prov:wasDerivedFrom <urn:repro-nb:source:../../up> ."""
    )
    before = Catalogue(Graph())
    repro_nb.import_graph(tmp_path / "bad.ttl")
    after = Catalogue(Graph())
    assert [path.parent for path in home.rglob("*.ttl")] == [home / "graph"]
    assert after.requirements() == before.requirements()
    assert (after.techniques, after.library.papers) == (before.techniques, before.library.papers)
    assert after.unit(iri("unit:dlinear"), "x") == before.unit(iri("unit:dlinear"), "x")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no paper with a source"),
        (HEAD + "paper:1 a rn:Paper ;\n dct:title", "line 4"),
        (
            HEAD + 'paper:1 a rn:Paper ; dct:title "T" . [] rn:ofPaper paper:1 ; rn:decides [].',
            "shapes",
        ),
    ],
)
def test_one_bad_file_stops_an_import_whole(home, tmp_path, text, message):
    (tmp_path / "a.json").write_text(json.dumps({"paper_title": "Good", "techniques": []}))
    (tmp_path / "b.ttl").write_text(text)
    with pytest.raises(ReproError, match=message):
        repro_nb.import_graph(tmp_path)
    assert files(home) == {}


def test_the_commands_print_json(tmp_path, capsys):
    leaf = {"name": "Leaf", "code": {"implementation": "x = 1", "pass_exec": True}}
    paper = {"paper_title": "Good", "techniques": [{"name": "Top", "components": [leaf, leaf]}]}
    (tmp_path / "a.json").write_text(json.dumps(paper))

    def run(*arguments):
        assert invoke(["kg", *arguments], "repro") == invoke(["kg", *arguments[:-1]], "repro") == 0
        return json.JSONDecoder().raw_decode(capsys.readouterr().out)[0]

    assert run("import", str(tmp_path / "a.json"), "--json")["techniques"] == 3
    assert run("export", "--json")["turtle"].count('rn:status "unverified"') == 2
    assert run("induce", "--json")["rules"]


WRITER = """
import os, signal, sys
from repro_nb.graph.store import Graph
from repro_nb.graph.user_graph import save_entry
from repro_nb.core.entry import Entry, Fact

name, dies_at = sys.argv[1], int(sys.argv[2])
graph, facts = Graph([]), [Fact(name="epochs", value=n, at="page 1") for n in range(50)]
for number in range(20):
    if number == dies_at:  # with its file half on the disk
        os.fsync = lambda file: (os.ftruncate(file, 999), os.kill(os.getpid(), signal.SIGKILL))
    save_entry(Entry(title=f"{name} {number}", stated=facts), graph)
    save_entry(Entry(title="Written by both", stated=facts), graph)
    print(f"{name} {number}", flush=True)
"""


@pytest.mark.long
def test_two_writers_one_reader_and_a_kill_lose_nothing_finished(home):
    def write(*arguments):
        command = [sys.executable, "-c", WRITER, *arguments]
        return subprocess.run(command, capture_output=True, text=True, check=False)

    def read():
        graph = Graph([places.home() / "graph"])
        rows = graph.store.query(
            "SELECT ?title (COUNT(?d) AS ?n) { ?s rn:ofPaper/dct:title ?title ; rn:decides ?d }"
            " GROUP BY ?title",
            prefixes={"rn": str(iri("rn:")), "dct": str(iri("dct:"))},
        )
        counts = {row["title"].value: row["n"].value for row in rows}
        assert (graph.notes, set(counts.values()) - {"50"}) == ([], set())
        return set(counts)

    with ThreadPoolExecutor() as pool:
        writers = [pool.submit(write, "steady", "-1"), pool.submit(write, "killed", "11")]
        seen = set()
        while not all(each.done() for each in writers):
            assert seen <= (seen := read())
    ended = [each.result() for each in writers]
    finished = {line for each in ended for line in each.stdout.splitlines()}
    assert ([each.returncode for each in ended], len(finished)) == ([0, -9], 31)
    assert read() == finished | {"Written by both"}
    assert len(list(home.glob("graph/.*.partial"))) == 1
