"""The inspector in a real JupyterLab. It is one story, so that JupyterLab starts once."""

import pytest
from support_browser import jupyterlab, until
from support_runs import replace, small_reproduction, source

import repro_nb

expect = pytest.importorskip("playwright.sync_api").expect

TITLE = "A <b>Note</b> for $5 or $6"
CELLS = ["%load_ext repro_nb\n%repro load run", "6 * 7", "%repro load nowhere.pdf"]
MY_EDIT = "# my own remark\n"


def test_from_a_fault_to_a_verdict_and_back(tmp_path, tmp_path_factory):
    text = "We use a learning rate of 0.01 for 3 epochs."
    folder = small_reproduction(tmp_path, text=text, title=TITLE.replace("<", "&lt;"))
    replace(folder, "setup", "import copy", "unused = itertools.chain()\nimport copy")
    with jupyterlab(tmp_path, tmp_path_factory.mktemp("jupyter"), CELLS) as lab:
        load(lab)
        find_the_fault(lab, folder)
        repair_under_an_open_editor(lab, folder)
        run_to_a_verdict(lab, folder)
        work_during_a_run_and_stop_it(lab, folder)
        undo(lab, folder)
        expect(lab.execute(2)).to_contain_text("Error:")
        expect(lab.cell(2)).not_to_contain_text("Traceback")
        # On a busy machine anywidget complains of its own time limit, which the plots outlive.
        assert set(lab.errors) <= {"[anywidget] Failed to initialize model."}


def verdict(lab):
    return lab.widget.locator(".rn-badge b")


def load(lab):
    output = lab.execute(0)
    expect(lab.widget.locator(".rn-title")).to_have_text(TITLE)
    expect(verdict(lab)).to_have_text("not run yet")
    expect(output.get_by_text("Verdict: not run yet")).to_be_attached()
    expect(output.get_by_text("Verdict: not run yet")).to_be_hidden()
    until(lambda: lab.points("paper"))
    lab.use_the_local_kernel()


def find_the_fault(lab, folder):
    lab.button("Run once").click()
    finding = lab.widget.locator(".rn-finding")
    expect(finding).to_contain_text("NameError: name 'itertools' is not defined")
    expect(finding).to_contain_text("attempt 1, in the cell setup")
    expect(verdict(lab)).to_have_text("failed")
    expect(lab.widget.locator(".rn-card .rn-added")).to_have_text("+import itertools")
    expect(lab.button("Apply")).to_be_enabled()
    assert "import itertools" not in source(folder, "setup")


def repair_under_an_open_editor(lab, folder):
    page = lab.page
    lab.widget.get_by_role("link", name="setup").click()
    page.wait_for_function(
        """() => {
            const panel = jupyterapp.shell.currentWidget;
            return panel.context.path === "run/notebook.ipynb" && panel.context.isReady
                && panel.content.activeCell?.model.id === "setup";
        }"""
    )
    page.evaluate(
        """text => [...jupyterapp.shell.currentWidget.model.cells]
            .find(cell => cell.id === "epoch").sharedModel.updateSource(0, 0, text)""",
        MY_EDIT,
    )
    lab.command("docmanager:open", path="work.ipynb")
    lab.button("Apply").click()
    expect(lab.widget.locator(".rn-card .rn-chip")).to_have_text("applied")
    assert "import itertools" in source(folder, "setup")

    page.locator(".lm-TabBar-tab", has_text="notebook.ipynb").click()
    lab.command("docmanager:save")
    page.locator(".jp-Dialog").get_by_role("button", name="Overwrite").click()
    expect(lab.widget.locator(".rn-notice")).to_contain_text("it is applied again")
    assert "import itertools" in source(folder, "setup")
    assert source(folder, "epoch").startswith(MY_EDIT)
    lab.command("docmanager:open", path="work.ipynb")


def run_to_a_verdict(lab, folder):
    lab.button("Run until converged").click()
    expect(verdict(lab)).to_have_text("not comparable")  # its data are a stand-in
    expect(lab.button("Run once")).to_be_enabled()
    result = repro_nb.status(folder).results[0]
    expect(lab.widget.locator(".rn-tiles")).to_contain_text(f"{result.mean:.4g}")
    until(lambda: lab.points("seeds") == result.seeds)
    until(lambda: lab.points("curves") == 3 * result.seeds)
    until(lambda: [lab.points(name) for name in ("failed", "validation", "test")] == [1, 1, 1])
    expect(lab.cell(0).get_by_text("Verdict: not_comparable")).to_be_attached()


def work_during_a_run_and_stop_it(lab, folder):
    lab.tab("Decisions")
    epochs = lab.widget.locator(".rn-decision:has(.rn-name:text-is('epochs')) input")
    epochs.fill("many")
    epochs.press("Enter")
    expect(lab.widget.locator(".rn-error")).to_contain_text("epochs cannot be 'many'")
    expect(epochs).to_have_value("3")
    epochs.fill("30000")
    lab.button("Run once").click()  # leaving the field sets the value, and the run waits for that
    expect(lab.widget.locator(".rn-plots")).to_contain_text("Training curves, live")
    seen = lab.points("curves")
    expect(lab.execute(1)).to_contain_text("42")
    until(lambda: lab.points("curves") > seen)
    lab.button("Stop").click()
    expect(lab.button("Run once")).to_be_enabled()
    report = repro_nb.status(folder)
    assert (report.stop_reason, report.findings[-1].name) == ("interrupted", "interrupted")


def undo(lab, folder):
    lab.tab("Findings")
    lab.button("Undo").click()
    expect(verdict(lab)).to_have_text("not comparable")
    lab.button("Undo the last applied").click()
    expect(verdict(lab)).to_have_text("no verdict yet")
    assert "import itertools" not in source(folder, "setup")
    assert source(folder, "epoch").startswith(MY_EDIT)
