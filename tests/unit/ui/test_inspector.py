"""The inspector's widgets, driven from Python. tests/browser drives them from a page."""

import json
import re
from pathlib import Path
from types import SimpleNamespace

import pytest
import support_official as tiny
from bs4 import BeautifulSoup
from support_authors import DATA, study
from support_browser import until
from support_runs import decisions, replace, source, write_paper
from support_setup import write
from support_steering import add_attempt, add_history, add_look, propose, row, small_study

import repro_nb
from repro_nb.api import steering
from repro_nb.core import tables
from repro_nb.core.authoring import Usage
from repro_nb.core.history import AuthorStep, Finding, Update
from repro_nb.core.plan import Columns, Neighbour
from repro_nb.core.recovery import TechniqueNode
from repro_nb.core.report import Effect
from repro_nb.store.folder import Folder
from repro_nb.ui.inspector import charts
from repro_nb.ui.inspector.experiment import TABS
from repro_nb.ui.inspector.leads import conclusions
from repro_nb.ui.inspector.markup import render
from repro_nb.ui.inspector.widget import Inspector

MARKUP = '"><img src=x> & <script>1</script>'


@pytest.fixture
def folder(tmp_path):
    paper = write_paper(tmp_path / "paper.md", text="We use a learning rate of 0.01.")
    repro_nb.load(paper, dir=tmp_path / "run")
    return tmp_path / "run"


@pytest.fixture
def inspect():
    opened = []
    yield lambda folder: opened.append(Inspector(folder)) or opened[-1]
    for each in opened:
        each.close()


def page(widget):
    def html(part):
        shown = [output["data"]["text/html"] for output in getattr(part, "outputs", ())]
        shown += [part.value] if type(part).__name__ == "HTML" else []
        return "".join([*shown, *map(html, getattr(part, "children", ()))])

    return BeautifulSoup(html(widget), "html.parser")


def open_tab(inspector, name):
    inspector.experiment.tabs.selected_index = TABS.index(name)
    inspector.draw()
    return page(inspector.experiment.tabs.children[TABS.index(name)])


def trace(inspector, name):
    traces = [
        t
        for each in inspector.experiment.plots.holders.values()
        if each.value
        for t in json.loads(each.value)["data"]
    ]
    return next(SimpleNamespace(**each) for each in traces if each["name"] == name)


def test_a_papers_text_is_never_markup(folder, inspect):
    opened = Folder(folder)
    paper, plan = opened.manifest.paper, opened.manifest.plan
    paper.title = plan.quotes["learning_rate"] = MARKUP
    for claim in (plan.target.claim, *paper.claims):
        claim.method = claim.table = claim.metric = claim.printed = MARKUP
        claim.doubts = [MARKUP]
    plan.neighbours = [Neighbour(title=MARKUP, weight=1, reason=MARKUP)]
    plan.recovery.techniques = [TechniqueNode(name=MARKUP, parts=[TechniqueNode(name=MARKUP)])]
    plan.notes = [MARKUP]
    plan.dataset.columns = Columns(roles={"target": MARKUP}, under={})
    opened.manifest.usage = [Usage(model=MARKUP, calls=7, dollars=0.25)]
    step = AuthorStep(method=MARKUP, tool=MARKUP, outcome=MARKUP, tokens=1200, dollars=0.25)
    opened.manifest.author_steps = [step]
    opened.save()
    propose(folder, evidence=MARKUP, cell_id=MARKUP)
    inspector = inspect(folder)
    assert [name for name in TABS if MARKUP not in open_tab(inspector, name).text] == []
    assert "1,200 tokens, $0.25" in open_tab(inspector, "History").text
    assert f"Target: {MARKUP}" in page(inspector._columns).text
    assert "7 calls" in page(inspector._verdict).text
    assert page(inspector.widget).find(["img", "script"]) is None
    drawn = json.loads(inspector.experiment.plots.holders["comparison"].value)
    assert "<img" not in json.dumps([drawn["data"], drawn["layout"]])


def test_a_repair_is_edited_applied_and_undone(folder, inspect):
    replace(folder, "setup", "import copy", "itertools.chain()\nimport copy")
    propose(folder, "missing_import", subject="itertools", cell_id="setup")
    inspector = inspect(folder)
    buttons, card = (
        inspector.experiment.repairs.buttons,
        inspector.experiment.repairs.widget.children[0],
    )
    facts = {each.text: each.find_next("dd").text for each in page(card).find_all("dt")}
    assert facts["Source"] == "the built-in rule for missing import, after attempt 1"
    assert facts["Risk"] == "The name may have meant something else."
    buttons["Edit"].click()
    card.children[1].children[-1].value += "\nimport json"
    buttons["Save"].click()
    until(lambda: "+import json" in page(card).text)
    buttons["Apply"].click()
    until(lambda: page(card).find(class_="rn-chip").text == "applied")
    assert source(folder, "setup").endswith("import json")
    buttons["Undo"].click()
    until(lambda: page(card).find(class_="rn-chip").text == "undone")
    assert "import json" not in source(folder, "setup")


def test_authored_code_is_approved_only_as_it_was_shown(tmp_path, inspect):
    folder = study(tmp_path, DATA)
    inspector = inspect(folder)
    shown = page(inspector.experiment.repairs.widget)
    assert "a coding agent" in shown.find(class_="rn-facts").text
    assert source(folder, "data-open") in [each.text for each in shown.find_all("pre")]
    seen = inspector.session.shown.inspection.fingerprint
    replace(folder, "data-open", "def load_data", "unseen = 1\ndef load_data")
    with pytest.raises(repro_nb.ReproError, match="has changed since"):
        steering.approve_seen(folder, seen)
    until(lambda: "unseen = 1" in page(inspector.experiment.repairs.widget).text)
    inspector.draw()
    inspector.experiment.repairs.approve.click()
    until(lambda: not inspector.session.shown.inspection.report.awaiting_approval)


def test_decisions_are_grouped_by_what_the_paper_states_and_can_be_set(folder, inspect):
    inspector = inspect(folder)
    open_tab(inspector, "Decisions")
    _, _, unstated, _, _, _, stated = inspector.experiment.decisions.widget.children
    assert [each.text for each in page(stated).select(".rn-name")] == ["learning_rate"]
    assert "We use a learning rate of 0.01" in page(stated).text
    assert "dropout" in page(unstated).text
    inspector.experiment.decisions.rows["optimizer"].field.value = "sgd"
    until(lambda: "set by you" in page(unstated).text)
    assert decisions(repro_nb.status(folder))["optimizer"].value == "sgd"


def test_a_refused_value_stops_the_run_that_was_queued_behind_it(folder, inspect):
    inspector = inspect(folder)
    open_tab(inspector, "Decisions")
    inspector.options.fields["kernel"].value = "local"
    with inspector.session._changing:
        inspector.experiment.decisions.rows["epochs"].field.value = "-1"
        inspector.run_once.click()
    until(lambda: not inspector.session.runs)
    assert "epochs cannot be '-1'" in inspector.session.notice.text
    assert inspector.experiment.decisions.rows["epochs"].field.value == "30"
    assert repro_nb.status(folder).attempts == 0


def test_it_follows_changes_made_elsewhere_and_outlives_a_broken_notebook(folder, inspect):
    inspector = inspect(folder)
    replace(folder, "parameters", "epochs = 30", "epochs = = 30")
    until(lambda: "not valid Python" in page(inspector.widget).text)
    replace(folder, "parameters", "epochs = = 30", "epochs = 30")
    propose(folder)
    until(lambda: "learning_rate 0.01 → 0.001" in page(inspector.widget).text)
    assert page(inspector.widget).select(".rn-error") == []


def test_a_claim_is_picked_and_the_first_one_is_found_again(tmp_path, monkeypatch, inspect):
    monkeypatch.chdir(tmp_path)
    repro_nb.load("2011.14439", method="CNN", dir="first")
    inspector = inspect(tmp_path / "first")
    open_tab(inspector, "Claims")
    for method in ("MLP", "CNN"):
        inspector.experiment.claims.filter.value = method.lower()
        inspector.experiment.claims.rows[0].children[1].click()
        until(lambda m=method: inspector.session.shown.inspection.target.claim.method == m)
    assert inspector.session.shown.path == tmp_path / "first"


def test_a_long_history_and_a_flood_of_epochs_are_thinned(folder, inspect):
    add_history(folder, attempts=2, seeds=2, epochs=6_000)
    inspector = inspect(folder)
    assert len(trace(inspector, "validation").y) == 2
    assert 1_000 < len(trace(inspector, "curves").y) <= charts.MOST_POINTS + 2
    inspector.session.runs = [folder]
    for epoch in range(1, 20_001):
        event = {"kind": "progress", "run": "seed 0", **row(epoch)}
        inspector.session.hear(Update(text="", transient=True, event=event))
    inspector.draw()
    drawn = trace(inspector, "curves").x
    assert (drawn[0], drawn[-2], len(drawn) <= charts.MOST_POINTS) == (1, 20_000, True)


def test_thinning_keeps_a_spike():
    points = [(float(x), 99.0 if x == 4321 else 0.0) for x in range(10_000)]
    assert {(0, 0), (4321, 99), (9999, 0)} <= set(charts.thin(points, 50))


def test_runs_in_any_form_can_be_shown(folder, inspect):
    history = [{"epoch": 1, "validation": None}, "text", {"epoch": 2, "validation": 0.5}]
    runs = [{"seed": 0, "history": history}, {"seed": 1, "history": 3}, 7]
    add_attempt(Folder(folder), runs, Finding(name="missing_metric", evidence="Another form."))
    inspector = inspect(folder)
    assert (trace(inspector, "failed").y, trace(inspector, "ends").x) == ([100], [2])


def test_the_ablation_draws_the_most_harmful_first_and_to_scale(folder, inspect):
    state = inspect(folder).session.shown.inspection
    state.report.ablation = [
        Effect(name=name, value=1, default=0, mean=None, change=change)
        for name, change in (("helps", 2.0), ("breaks", None), ("harms", -6.0))
    ]
    chart = BeautifulSoup(render("ablation", state), "html.parser")
    assert [each.text for each in chart.select(".rn-name")] == ["harms", "helps", "breaks"]
    bars = [each["style"] for each in chart.select(".rn-bar")]
    assert bars == ["left: 0.0%; width: 75.0%", "left: 75.0%; width: 25.0%"]


def result_of(report, method, metric="Accuracy"):
    return next(r for r in report.results if (r.method, r.metric) == (method, metric))


def choose(inspector, result, run=False):
    inspector.session.choose(tables.place_of(result), run=run)
    until(lambda: page(inspector.widget).find(class_="rn-subject", string=result.label))


def in_table(inspector, result):
    return json.loads(inspector.table.cells.value)[tables.place_of(result)]


def test_the_table_follows_its_experiments_and_a_cell_opens_its_own_metric(tmp_path, inspect):
    report = small_study(tmp_path)
    inspector, error = inspect(tmp_path / "run"), result_of(report, "Logistic", "Error")
    (layout,) = json.loads(inspector.table.layout.value)
    assert layout["header"] == ["MNIST-1D", "Accuracy", "Error"]
    assert [name for name, *_ in layout["rows"]] == ["Oldnet", "Logistic", "MLP"]
    assert in_table(inspector, error) == ["68.5", "", "not run"]
    assert page(inspector.widget).select(".rn-verdict") == []

    runs = [
        {"seed": n, "history": [], "validation": a, "test": {"accuracy": a, "error": 100 - a}}
        for n, a in enumerate((31.0, 32.0, 33.0))
    ]
    add_attempt(Folder(Path(error.folder)), runs, step="look")
    until(lambda: in_table(inspector, error)[1] == "68 ± 1")
    choose(inspector, error, run=True)
    assert inspector.session.runs == []
    assert [b.text for b in page(inspector.widget).select(".rn-tile b")][1:3] == ["68.5", "68"]
    assert trace(inspector, "seeds").y == [69, 68, 67]
    inspector.back.click()
    until(lambda: not page(inspector.widget).select(".rn-verdict"))


def test_a_repair_goes_to_the_open_cells_experiment(tmp_path, inspect):
    other = result_of(small_study(tmp_path), "Logistic")
    propose(Path(other.folder))
    inspector = inspect(tmp_path / "run")
    choose(inspector, other)
    inspector.draw()
    inspector.experiment.repairs.buttons["Apply"].click()
    until(lambda: repro_nb.status(other.folder).repairs[-1].status == "applied")
    assert repro_nb.status(tmp_path / "run").repairs == []


def test_clicked_cells_wait_their_turn_and_stop_drops_them(tmp_path, inspect):
    report = small_study(tmp_path)
    inspector = inspect(tmp_path / "run")
    with inspector.session._changing:
        for method in ("Logistic", "MLP"):
            choose(inspector, result_of(report, method), run=True)
        inspector.draw()
        busy = json.loads(inspector.table.marks.value)["busy"]
        words = [busy.get(tables.place_of(each)) for each in report.results]
        assert words == ["waiting", None, None, "running", "running", "waiting"]
        inspector.stop.click()
    until(lambda: not inspector.session.runs)
    assert inspector.session.study.inspection.begun == set()


def test_a_cell_without_code_says_so_and_its_claim_is_loaded(tmp_path, monkeypatch, inspect):
    monkeypatch.chdir(tmp_path)
    old = result_of(small_study(tmp_path), "Oldnet")
    inspector = inspect(tmp_path / "run")
    choose(inspector, old, run=True)
    assert "there is no code for Oldnet" in page(inspector.widget).text
    inspector.load.click()
    until(lambda: "needs implementation" in page(inspector.widget).text)
    loaded = repro_nb.status(inspector.session.subject.path)
    assert (loaded.results[0].label, loaded.open_units) == (old.label, ["model"])
    assert in_table(inspector, old) == ["20.0", "", "no code"]


def test_a_named_repository_is_said_to_be_run_next(tmp_path, inspect):
    given = {"method": "Midpoint", "dataset": "Blobs", "dir": tmp_path / "run"}
    without = repro_nb.load(tiny.paper(tmp_path), **given)
    assert "authors' code" not in without.explanation + without.next_step
    report = repro_nb.load(without.folder, repo=tiny.repository(tmp_path))
    assert (without.verdict, report.verdict) == ("needs_implementation", None)
    assert "will use the authors' code in midpoint" in report.explanation
    shown = page(inspect(Path(report.folder)).widget).select_one(".rn-verdict")
    assert shown.select_one(".rn-badge b").text == "not run yet"
    assert "will use the authors' code in midpoint" in shown.text
    assert report.next_step.startswith("`repro run` on this folder takes the authors' code")


def test_their_code_is_shown_where_it_replaces_ours(tmp_path, inspect):
    given = {"method": "Midpoint", "dataset": "Blobs", "dir": tmp_path / "run"}
    repro_nb.load(tiny.paper(tmp_path), **given)
    report = repro_nb.load(tmp_path / "run", repo=tiny.repository(tmp_path), code="both")
    inspector = inspect(tmp_path / "run")
    link = page(inspector.widget).find("a", string="Open the notebook")["href"]
    assert Path(link).resolve() == Path(report.results[0].folder, "notebook.ipynb").resolve()
    open_tab(inspector, "Decisions")
    rows = inspector.experiment.decisions.rows
    unstated = rows.keys() - inspector.session.study.inspection.stated
    assert inspector.experiment.tabs.get_title(1) == f"Decisions ({len(unstated)} not stated)"
    assert "rn-long" in rows["command"].field._dom_classes
    claims = open_tab(inspector, "Claims").select(".rn-claim")
    (theirs,) = (each.text for each in claims if "their code" in each.text)
    assert report.results[0].label in theirs


def test_jupyterlab_opens_on_the_inspector(folder, monkeypatch):
    monkeypatch.chdir(folder.parent)
    with repro_nb.lab(folder, jupyter=["--version"]) as server:
        assert "--LabApp.default_url=/lab/tree/run/inspector.ipynb" in server.args
    assert "%repro inspect ." in (folder / "inspector.ipynb").read_text("utf-8")


def test_a_lead_is_drawn_as_a_share_of_the_leaders_number(tmp_path):
    repro_nb.load(write(tmp_path / "paper.md"), table="main", dir=tmp_path / "run")
    report = repro_nb.status(tmp_path / "run")
    (lead,) = report.conclusions
    lead.difference, lead.interval, lead.outcome = 0, (-9.56, 9.56), "unresolved"
    chart = BeautifulSoup(conclusions(report), "html.parser")
    assert [each.text for each in chart.select(".rn-axis span")] == ["no lead", "+10%", "-10%"]
    assert chart.find(class_="rn-zero")["style"].startswith("left: 50.0")
    assert chart.find(class_="rn-chip").text == "unresolved"


def test_a_wide_interval_gets_the_advice_on_more_seeds(folder, inspect):
    add_look(folder, [64.0, 68.0, 72.0])
    stopped = Folder(folder)
    stopped.manifest.stop_reason = "plateau"
    stopped.manifest.stopped_at = stopped.notebook().fingerprint()
    stopped.save()
    assert repro_nb.status(folder).stop_reason == "plateau"
    card = page(inspect(folder).widget).find(class_="rn-verdict").text
    assert "More seeds narrow the interval" in card and "no longer improves" not in card


def test_our_own_words_are_plain(folder, inspect):
    add_look(folder, [67.0, 68.0, 69.0])
    inspector = inspect(folder)
    words = [
        page(inspector.options.widget).text,
        page(inspector.widget).find(class_="rn-tiles").text,
    ]
    words += [each.value for each in inspector.experiment.plots.holders.values()]
    assert "(test run)" in " ".join(words)
    assert re.findall(r"\b(?:looks?|slot|relational|somatic|collective)\b", " ".join(words)) == []


def test_an_export_links_to_its_report(folder, monkeypatch, inspect):
    monkeypatch.chdir(folder.parent)
    inspector = inspect(folder)
    inspector.export.click()
    until(lambda: page(inspector.widget).select(".rn-notice a"))
    (link,) = page(inspector.widget).select(".rn-notice a")
    assert link["href"] == link.text == "run/export/run.html"
    assert "A Short Note" in Path(link["href"]).read_text("utf-8")


def test_findings_know_of_a_first_attempt_that_is_running(folder):
    state = steering.inspection(folder)
    assert "Nothing has run yet" in render("findings", state, "", False)
    assert "The first attempt is running" in render("findings", state, "", True)
