"""The authors' code, from a repository to a verdict, in real kernels."""

import json
import re
import zipfile
from pathlib import Path

import nbformat
import papermill
import pytest
import support_official as tiny

import repro_nb
from repro_nb import ReproError
from repro_nb.api import steering
from repro_nb.author import briefs
from repro_nb.judge.experiment import Experiment
from repro_nb.report.official import without_a_mean
from repro_nb.store.folder import Folder
from repro_nb.ui import view


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    """Its command has another learning rate than the paper, and a batch size of its own."""
    place = tmp_path_factory.mktemp("plain")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("REPRO_NB_HOME", str(place / "home"))
        readme = {"README.md": "    python train.py --dataset blobs --lr 0.3 --batch_size 400\n"}
        return place, tiny.run(place, readme, options={"ablate": True})


@pytest.fixture
def report(plain, monkeypatch):
    monkeypatch.setenv("REPRO_NB_HOME", str(plain[0] / "home"))
    return plain[1]


def test_a_seed_that_is_fixed_in_source_is_varied_and_reported_beside_the_mean(report):
    (result,) = report.results
    assert (report.verdict, result.code, result.flaws) == ("reproduced", "authors", [])
    assert len({*result.values, result.authors_seed}) == 4
    assert result.mean == pytest.approx(84.1, abs=0.6)
    assert f"one run gives {result.authors_seed:.4g}" in report.explanation
    assert report.official.command == "python train.py --dataset blobs --lr 0.3 --batch_size 400"
    assert len(report.curves["seed 1000"]) == 20
    assert next(e for e in report.decisions if e.name == "command").evidence.endswith("README.md:1")


def test_what_the_paper_omits_or_contradicts_is_observed_and_ablated(report):
    rows = {each.name: each for each in report.decisions}
    assert (rows["epochs"].source, rows["batch_size"].source) == ("stated", "observed")
    assert (rows["learning_rate"].value, rows["learning_rate"].evidence) == (0.3, "train.py:6")
    assert any("learning_rate = 0.3" in each and "says 0.1" in each for each in report.deviations)
    effects = {each.name: (each.value, each.default, each.change) for each in report.ablation}
    assert effects["batch_size"][:2] == (400, 200)
    assert effects["learning_rate"][:2] == (0.3, 0.1)
    assert effects["learning_rate"][2] < 0  # at the paper's rate, 20 epochs do not get there


def test_the_graph_keeps_what_was_observed(report):
    answer = repro_nb.query(
        'SELECT ?name ?value WHERE { ?d rn:basis "observed" ; rn:name ?name ; rn:value ?value }'
    )
    found = {row["name"]["value"]: row["value"]["value"] for row in answer["results"]["bindings"]}
    assert float(found["batch_size"]) == 400


def test_a_finished_run_is_not_made_again(report):
    assert tiny.again(report).attempts == report.attempts


def test_papermill_alone_gives_the_same_numbers(report, plain, tmp_path, monkeypatch):
    monkeypatch.setenv("REPRO_NB_DATA", str(plain[0] / "home" / "data"))
    ran = papermill.execute_notebook(report.notebook, None, cwd=tmp_path, progress_bar=False)
    (cell,) = (each for each in ran.cells if each.id == "runs")
    runs = cell.outputs[-1].data["application/vnd.repro-nb.event+json"]["runs"]
    assert [100 * run["test"]["accuracy"] for run in runs] == pytest.approx(
        report.results[0].values
    )


def test_a_bundle_has_none_of_their_code_and_runs_again_from_the_repository(
    report, plain, tmp_path, monkeypatch
):
    bundle = repro_nb.export(report.folder, tmp_path / "out").bundle
    with zipfile.ZipFile(bundle) as archive:
        text = "".join(archive.read(name).decode(errors="replace") for name in archive.namelist())
    assert "def sample(" not in text
    assert str(plain[0]) not in text
    assert report.official.commit in text
    monkeypatch.setenv("REPRO_NB_HOME", str(tmp_path / "elsewhere"))
    with pytest.raises(ReproError, match="Give --repo"):
        repro_nb.run(bundle, dir=tmp_path / "got", kernel="local")
    again = repro_nb.run(tmp_path / "got", repo=plain[0] / "midpoint", kernel="local")
    assert again.bundle.holds, again.explanation
    assert again.results[0].values == report.results[0].values
    assert "Read these cells" not in again.bundle.summary


def test_a_folder_does_not_run_an_old_copy_of_changed_code(report, plain, tmp_path):
    changed = tiny.repository(tmp_path, before="threshold = 2.0")
    with pytest.raises(ReproError, match="other files"):
        tiny.again(report, repo=changed)


def test_a_miss_by_their_own_code_is_not_reproduced(tmp_path):
    said = []
    report = tiny.run(tmp_path, value="91.0", options={"progress": lambda u: said.append(u.text)})
    after = said[said.index("Command: python train.py --dataset blobs") + 1]
    assert after.startswith("Attempt 1")
    assert report.verdict == "not_reproduced", report.explanation


def test_a_table_is_one_notebook_with_conclusions(tmp_path):
    everything = {"method": None, "dataset": None, "table": "main"}
    report = tiny.run(tmp_path, options=everything)
    verdicts = {(each.method, each.dataset): each.verdict for each in report.results}
    assert verdicts[("Midpoint", "Blobs")] == verdicts[("Midpoint", "Rings")] == "reproduced"
    assert verdicts[("Guess", "Blobs")] == "needs_implementation"
    assert [each.outcome for each in report.conclusions] == ["holds", "holds"]
    assert not list(Path(report.folder).glob("experiments/*/notebook.ipynb"))


@pytest.mark.long
def test_their_code_answers_where_ours_is_open(tmp_path):
    report = tiny.run(tmp_path, options={"code": "auto"})
    assert (report.verdict, report.results[0].code) == ("reproduced", "authors")
    assert report.open_units == ["data", "evaluation", "model"]
    cells = {each.id: each for each in nbformat.read(report.notebook, 4).cells}
    assert "python train.py" in cells["evidence"].outputs[0].data["text/markdown"]
    assert "python train.py" in cells["parameters"].source
    exported = repro_nb.export(report.folder, tmp_path)
    for path in (report.notebook, exported.notebook, exported.report):
        text = Path(path).read_text("utf-8")
        assert "python train.py" in text and "Write the data unit here" not in text
    place = Path(report.notebook).relative_to(report.folder).as_posix()
    assert f"]({place})" in Path(report.folder, "notebook.ipynb").read_text("utf-8")
    with zipfile.ZipFile(exported.bundle) as archive:
        assert json.loads(archive.read("report.json"))["notebook"] == place
        assert place in archive.namelist()
    assert repro_nb.load(exported.bundle, dir=tmp_path / "got").notebook.endswith(place)
    assert len(steering.inspection(report.folder).attempts) == report.attempts == 2

    validation = tiny.again(report, set={"read_accuracy": "epoch 0 val acc: {}"})
    assert validation.results[0].mean < 80
    repro_nb.undo(report.folder)
    assert tiny.again(report).verdict == "reproduced"
    repro_nb.review(report.folder, value="95.0")
    corrected = repro_nb.status(report.folder)
    assert (corrected.results[0].reported, corrected.verdict) == (95, "not_reproduced")


def test_of_two_commands_the_user_chooses(tmp_path):
    readme = "".join(f"    python train.py --dataset blobs --batch_size {n}\n" for n in (100, 300))
    report = tiny.run(tmp_path, {"README.md": readme})
    assert (report.verdict, report.attempts) == ("unfinished", 0)
    assert "--batch_size 100" in report.explanation and "--batch_size 300" in report.explanation
    chosen = tiny.again(report, command="python train.py --dataset blobs --batch_size 300")
    assert chosen.verdict == "reproduced"


@pytest.mark.parametrize(
    ("command", "reason"),
    [
        ("python train.py --dataset rings", "not the claim's"),
        ("python train.py --epochs 2", "reduced"),
    ],
)
def test_another_experiment_is_not_compared(tmp_path, command, reason):
    report = tiny.run(tmp_path, options={"command": command})
    assert report.verdict == "not_comparable"
    assert reason in " ".join(report.results[0].obstacles)


def test_a_result_is_read_from_a_file_and_never_from_what_was_shipped(tmp_path):
    shipped = {"results.csv": "dataset,test_accuracy\nblobs,0.9999\n"}
    write = 'open("results.csv", "a").write("blobs,%.4f\\n" % accuracy(threshold, test_rows))'
    assert tiny.run(tmp_path / "a", shipped, after=write).verdict == "reproduced"
    silent = tiny.run(tmp_path / "b", shipped, after="pass")
    assert (silent.verdict, silent.results[0].mean) == ("failed", None)
    assert "validation" in silent.explanation


@pytest.mark.parametrize(
    "after",
    [
        'print("test accuracy: 0.8400")',
        'print("test accuracy: %.4f" % (0.84 + random.random() / 1000))',
        'print("test accuracy: %.4f" % max(accuracy(threshold, test_rows) - 0.2, 0.84))',
        'import json; print("test accuracy: %.4f" % json.load(open("best.json"))["accuracy"])',
    ],
    ids=["literal", "noise", "clamp", "shipped"],
)
def test_a_number_that_the_run_did_not_compute_is_no_result(tmp_path, after):
    report = tiny.run(tmp_path, {"best.json": json.dumps({"accuracy": 0.84})}, after=after)
    (result,) = report.results
    assert (report.verdict, result.mean, result.authors_seed) == ("not_comparable", None, None)
    assert [each.name for each in result.flaws] == ["not_computed"]


def test_a_match_that_was_chosen_on_the_test_set_has_its_flaw_and_the_corrected_number(tmp_path):
    report = tiny.run(
        tmp_path,
        before="best = 0",
        each_epoch="test = accuracy(threshold + random.gauss(0, 0.5), test_rows)\n"
        "best = max(best, test)\n"
        'print("epoch %d test acc: %.4f" % (epoch, test))',
        after='print("best test accuracy: %.4f" % best)',
    )
    (result,) = report.results
    assert (report.verdict, report.success) == ("reproduced_with_flaw", False)
    flaw = next(each for each in result.flaws if each.name == "chosen_on_test")
    assert 60 < flaw.corrected < result.mean


def test_generators_of_its_own_are_varied_where_the_global_seed_changes_nothing(tmp_path):
    own = tiny.program().replace("random.seed(7)", "random = random.Random()\nrandom.seed(7)")
    report = tiny.run(tmp_path, {"train.py": own})
    assert report.verdict == "reproduced"
    assert len(set(report.results[0].values)) == 3


@pytest.mark.long
def test_a_command_that_never_ends_is_unfinished_with_its_stage(tmp_path):
    endless = "import time\nprint('still training')\nwhile True: time.sleep(0.1)"
    report = tiny.run(tmp_path, after=endless, options={"max_minutes": 0.2})
    assert report.verdict == "unfinished"
    assert "its first run" in report.explanation


def test_a_command_for_eight_gpus_is_not_started(tmp_path):
    command = "torchrun --nproc_per_node 8 train.py --dataset blobs"
    report = tiny.run(tmp_path, {"README.md": f"    {command}\n"})
    assert (report.verdict, report.seconds) == ("unfinished", 0)
    assert "8 GPUs" in report.explanation


def test_a_share_that_the_graph_does_not_know_is_compared_in_the_printed_unit(tmp_path):
    after = tiny.AFTER.replace("test accuracy", "test macro-F1")
    claim = {"metric": "Macro-F1", "value": "84.0"}
    assert tiny.run(tmp_path, after=after, options=claim).verdict == "reproduced"


def test_nothing_is_blamed_while_their_own_seed_gives_the_number(tmp_path):
    harder = "test_rows = test_rows if fixed else [(x + 1.5, y) for x, y in test_rows]"
    fixed = "fixed = random.random() == random.Random(7).random()\n\n\ndef sample"
    program = tiny.program(before=harder).replace("def sample", fixed)
    report = tiny.run(tmp_path, {"train.py": program})
    assert report.results[0].mean < 75
    assert (report.verdict, "own seed gives" in report.explanation) == ("inconclusive", True)


def test_a_seed_that_fails_is_not_dropped_by_running_again(tmp_path):
    fails = (
        "assert random.getstate() != random.Random(7 + 100003 * 1002).getstate()\n\n\ndef sample"
    )
    report = tiny.run(tmp_path, {"train.py": tiny.program().replace("def sample", fails)})
    assert report.verdict == tiny.again(report).verdict == "failed"


def test_the_environment_is_found_where_links_are_not_allowed(tmp_path, monkeypatch, home):
    def refuse(*_, **__):
        raise OSError(1314, "A required privilege is not held by the client")

    monkeypatch.setattr("pathlib.Path.symlink_to", refuse)
    shared = f"import sys\nassert sys.prefix.startswith({str(home / 'data/environments')!r})"
    assert tiny.run(tmp_path, imports=shared).verdict == "reproduced"


@pytest.mark.parametrize("claim", [{"method": "Midpoint", "dataset": "Blobs"}, {"table": "main"}])
def test_one_attempt_at_a_time_turns_to_their_code_too(tmp_path, claim):
    places = {"repo": tiny.repository(tmp_path), "dir": tmp_path / "study"}
    loaded = repro_nb.load(tiny.paper(tmp_path), **claim, **places)
    first = tiny.again(loaded, once=True, alone="table" in claim)
    assert (first.verdict, first.attempts, first.results[0].code) == (None, 1, "authors")
    second = tiny.again(loaded, once=True, alone="table" in claim)
    assert (second.verdict, second.attempts) == ("reproduced", 2)
    assert len(list(Path(loaded.folder).glob("experiments/*/attempts"))) == 1


def page_of(report, place):
    repro_nb.export(report.folder, place / "out")
    return next((place / "out").glob("*.html")).read_text()


def test_a_clean_audit_says_what_it_checked_and_what_it_could_not(report, tmp_path):
    clean, _, unchecked = report.audit.partition("could not rule out")
    assert "chosen on the test labels" in clean
    assert "training on test examples" in unchecked
    assert report.audit in [cell for s in view.outcome(report) for row in s.rows for cell in row]
    page = page_of(report, tmp_path)
    assert report.audit in page
    assert "Protocol: calibrated" not in page
    assert "doesn't tell you" in page
    assert "text was not read" not in page


def test_a_title_alone_says_nothing_of_what_the_paper_omits_and_asks_for_more_seeds(tmp_path):
    program = tiny.program().replace(
        'default="blobs"', 'default="blobs", choices=["blobs", "rings"]'
    )
    files = {"README.md": "# Midpoint\n\n    python train.py\n", "train.py": program}
    repo = tiny.repository(tmp_path, files)
    claim = {"method": "Midpoint", "dataset": "Rings", "metric": "accuracy", "value": 97.7}
    options = {"code": "authors", "kernel": "local", "seeds": 3, "dir": tmp_path / "study"}
    report = repro_nb.run("Midpoint of Two Means", repo=repo, tolerance=0.1, **claim, **options)
    page = page_of(report, tmp_path)
    assert "tell you" not in page
    assert "text was not read" in page.partition("Read this first")[2].partition("</section>")[0]
    assert not any("tell you" in each.title for each in view.details(report))
    command = next(each for each in report.decisions if each.name == "command")
    assert command.value == "python train.py --dataset rings"
    assert command.evidence.endswith("README.md:3, changed by repro_nb")
    assert report.verdict == "inconclusive"
    assert int(re.search(r"--seeds (\d+)` \(2 of 3", report.next_step)[1]) >= 6


@pytest.mark.long
def test_a_program_that_ignores_the_dataset_is_patched_and_an_undone_repair_returns(tmp_path):
    fixed = 'for args.dataset in ["rings", "blobs"]:'
    opens = f'{fixed}\n    open("data/%s/points.txt" % args.dataset).read()'
    (tmp_path / "midpoint/data").mkdir(parents=True)
    with zipfile.ZipFile(tmp_path / "midpoint/data/blobs.zip", "w") as archive:
        archive.writestr("blobs/points.txt", "1 2")
    report = tiny.run(tmp_path, before=opens)
    assert "ignores the command's dataset. It looked for data/rings/points.txt" in report.next_step
    assert "PATCHES" in report.next_step
    assert "--data " not in report.next_step
    unpack = "Unpack the archives that came with the repository"
    assert [each.status for each in report.repairs if each.action == unpack] == ["ineffective"]
    patch = {"file": "train.py", "old": fixed, "new": "if True:", "rating": "environment"}
    notebook = nbformat.read(report.notebook, 4)
    next(each for each in notebook.cells if each.id == "patches").source = f"PATCHES = [{patch}]"
    nbformat.write(notebook, report.notebook)
    report = tiny.again(report)
    assert (report.verdict, tiny.applied(report)) == ("reproduced", [unpack])


def test_plain_output_is_no_traceback_and_a_killed_run_did_not_run_out_of_time(tmp_path):
    report = tiny.run(tmp_path, each_epoch="pass", after='print("all done")')
    folder = Folder(Path(report.folder))
    brief = briefs.repair_brief(Experiment(folder))
    assert ("all done" in brief.printed, brief.traceback) == (True, "")
    folder.manifest.stop_reason = None  # as a killed process leaves it
    now, last = Experiment(folder), folder.attempts[-1]
    last.findings, last.execution.outcome = [], "interrupted"
    assert without_a_mean(now, report.results[0]) == "The run was stopped in its first run."
