"""When a miss may be blamed on the paper, and what a review changes."""

import json
import zipfile
from pathlib import Path

import pytest
from support_runs import decisions, replace, shown, source
from support_setup import FLIPPED, PUBLIC, UNREAD, loaded, write
from support_steering import add_look

import repro_nb
from repro_nb.core.errors import ReproError
from repro_nb.core.history import Calibration
from repro_nb.judge.experiment import Experiment
from repro_nb.store import ledger
from repro_nb.store.folder import Folder
from repro_nb.ui.cli import invoke

OURS = [80.9, 81.0, 81.1]
SPREAD_OUT = [80.0] * 19 + [86.0]


def looked(place, *words, ours=OURS, **parts):
    loaded(place, *words, **parts)
    return add_look(place / "run", ours)


@pytest.mark.parametrize(
    ("text", "value", "verdict"),
    [
        (PUBLIC, "90.0", "not_reproduced"),
        (PUBLIC, "70.0", "better_than_paper"),
        (f"{PUBLIC} {UNREAD}", "90.0", "inconclusive"),
        (f"{PUBLIC} {UNREAD}", "70.0", "inconclusive"),
        (f"{PUBLIC} {UNREAD}", "81.0", "reproduced"),
        ("We classify the nodes of Cora.", "90.0", "inconclusive"),  # the split is assumed
        (f"{PUBLIC} {FLIPPED}", "81.0", "not_comparable"),
    ],
)
def test_blame_needs_evidence_that_we_ran_the_same_experiment(tmp_path, text, value, verdict):
    assert looked(tmp_path, text, value=value).verdict == verdict


def test_a_miss_with_another_value_than_the_papers_is_no_verdict(tmp_path):
    loaded(tmp_path, f"{PUBLIC} All models use a learning rate of 0.2.")
    repro_nb.load(tmp_path / "run", set={"learning_rate": 1e-6})
    assert add_look(tmp_path / "run", OURS).verdict == "inconclusive"


def test_an_untrained_baseline_that_matches_is_such_evidence(tmp_path):
    loaded(tmp_path, "We classify the nodes of Cora.")
    folder = Folder(tmp_path / "run")
    confirmed = Calibration(status="calibrated", summary="", by_baseline=True)
    folder.manifest.calibrations[Experiment(folder).protocol] = confirmed
    folder.save()
    assert add_look(folder.path, OURS).verdict == "not_reproduced"


def test_a_trained_baseline_that_reproduces_is_such_evidence(tmp_path):
    report = loaded(tmp_path, "We classify the nodes of Cora.", value="81.0", method="Quillnet")
    replace(report.folder, "model-open", source(report.folder, "model-open"), "build_model = None")
    assert add_look(report.folder, OURS).verdict == "inconclusive"
    assert add_look(tmp_path / "run/baselines/sgc", OURS).verdict == "reproduced"
    assert repro_nb.status(report.folder).verdict == "not_reproduced"


@pytest.mark.parametrize(
    ("text", "value", "verdict"),
    [
        (PUBLIC, "85.0", "inconclusive"),
        (PUBLIC, "87.0", "not_reproduced"),
        (PUBLIC, "85.0 ± 0.3", "not_reproduced"),
        (f"{PUBLIC} We report the mean of 10 runs.", "85.0", "not_reproduced"),
    ],
)
def test_a_single_run_within_ours_is_no_miss(tmp_path, text, value, verdict):
    assert looked(tmp_path, text, value=value, ours=SPREAD_OUT).verdict == verdict


def test_a_single_run_that_an_earlier_look_could_give_is_no_miss(tmp_path):
    assert looked(tmp_path, value="83.0", ours=[80, 83.5, 78]).verdict == "inconclusive"
    later = add_look(tmp_path / "run", [79, 79.1, 79.2])
    assert later.verdict == "inconclusive"
    assert "an earlier look at the test set gave 78 to 83.5. Its number is in" in later.explanation
    assert "outside" not in later.explanation


def test_a_single_run_just_beyond_ours_is_explained_by_the_range_that_holds_it(tmp_path):
    said = looked(tmp_path, value="84.5", ours=[79, 81, 83] * 4).explanation
    assert "ours gave 79 to 83, so another could give 77.09 to 84.91" in said
    assert "outside" not in said


def test_identical_results_are_one_look(tmp_path):
    looked(tmp_path)
    looks = [add_look(tmp_path / "run", each).test_looks for each in (OURS, [81, 82, 83], OURS)]
    assert looks == [1, 2, 2]


def test_a_review_changes_the_verdict_without_training(tmp_path):
    report = looked(tmp_path, f"{PUBLIC} {UNREAD}")
    assert UNREAD in report.explanation
    (point,) = repro_nb.review(report.folder).points
    steps = ("harmless", "reopen", "differs")
    verdicts = [repro_nb.review(report.folder, **{each: [point.id]}).verdict for each in steps]
    assert verdicts == ["not_reproduced", "inconclusive", "not_comparable"]
    assert repro_nb.status(report.folder).attempts == 1
    assert "not comparable" in shown(report.folder, "outcome")


def test_an_obstacle_is_lifted_only_by_name_and_the_report_says_so(tmp_path, capsys):
    report = looked(tmp_path, f"{PUBLIC} {FLIPPED}", value="81.0")
    assert repro_nb.review(report.folder, harmless="all").verdict == "not_comparable"
    options = ["--harmless", report.open_points[0].id, "--reason", "It is a typo."]
    assert invoke(["review", report.folder, *options, "--json"], "repro") == 0
    assert json.loads(capsys.readouterr().out)["verdict"] == "reproduced"
    assert "It is a typo." in repro_nb.status(report.folder).deviations[0]


def test_a_corrected_number_keeps_the_result_the_citation_and_the_users_code(tmp_path):
    loaded(tmp_path, value="18.0")
    replace(tmp_path / "run", "fit", "    def new_model", "    mine = 1\n\n    def new_model")
    before = add_look(tmp_path / "run", OURS)
    assert repro_nb.review(before.folder, value="81.0").verdict == "reproduced"
    after = repro_nb.load(tmp_path / "paper.md", method="SGC", dir=before.folder)
    assert (after.verdict, after.results[0].values, after.test_looks) == ("reproduced", OURS, 1)
    assert "given by hand; 18.0 was read in Table 1" in after.explanation
    assert "mine = 1" in source(before.folder, "fit")
    assert "81.0" in source(before.folder, "claim")


def test_a_corrected_metric_needs_a_new_run(tmp_path):
    report = looked(tmp_path)
    assert repro_nb.review(report.folder, metric="macro-F1").verdict is None
    assert "METRIC = 'macro-F1'" in source(report.folder, "decisions")


def test_a_corrected_protocol_lifts_its_obstacle_here_and_in_the_baselines(tmp_path):
    report = loaded(tmp_path, "We follow the splits of Pei et al. (2020).", method="Quillnet")
    assert all(each.obstacles for each in report.results)
    repro_nb.review(report.folder, set={"split": "6:2:2"})
    for folder in (report.folder, tmp_path / "run/baselines/sgc"):
        after = repro_nb.status(folder)
        split = decisions(after)["split"]
        assert (split.value, split.source, after.results[0].obstacles) == ("6:2:2", "stated", [])
        assert after.results[0].table == "Table 1"


def test_a_ratio_that_calibration_takes_as_fixed_rows_is_still_the_claims(tmp_path):
    claim = {"method": "DLinear", "dataset": "ETTh1", "metric": "MSE", "value": "0.38"}
    where = {"horizon": 96, "split": "6:2:2"}
    repro_nb.load(
        write(tmp_path / "paper.md", "Hello."), dir=tmp_path / "run", where=where, **claim
    )
    folder = Folder(tmp_path / "run")
    for split, comparable in (("rows 8640:2880:2880", True), ("7:1:2", False)):
        ledger.set_values(folder, {"split": split})
        assert (Experiment(folder).obstacles == []) == comparable


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"harmless": ["nope"]}, "No open point"),
        ({"harmless": "all", "set": {"split": "0:0:0"}}, "split cannot be"),
        ({"harmless": "all", "value": "many"}, "as printed"),
        ({"spread": -1}, "above zero"),
        ({"metric": "BLEU"}, "does not compute"),
        ({"value": "81.0", "quote": "These words are nowhere."}, "not in the paper"),
        ({"value": "81.0", "author": "an agent"}, "not in the paper"),
        ({"harmless": "all", "author": "an agent"}, "Give the reason"),
    ],
)
def test_a_bad_review_changes_nothing(tmp_path, changes, cause):
    folder = Path(loaded(tmp_path, f"{PUBLIC} {UNREAD}").folder)
    before = (folder / "reproduction.json").read_bytes()
    with pytest.raises(ReproError, match=cause):
        repro_nb.review(folder, **changes)
    assert (folder / "reproduction.json").read_bytes() == before


def test_an_agent_settles_a_doubt_but_only_the_user_lifts_an_obstacle(tmp_path):
    report = looked(tmp_path, f"{PUBLIC} {UNREAD} {FLIPPED}")
    names = [each.id for each in report.open_points]
    reviewed = repro_nb.review(report.folder, harmless=names, reason="Fine.", author="an agent")
    assert reviewed.verdict == "not_comparable"
    assert len(repro_nb.status(report.folder).awaiting_approval) == 1
    assert repro_nb.approve(report.folder).verdict == "not_reproduced"


def test_an_agents_correction_is_stated_only_if_its_quote_gives_the_value(tmp_path):
    shares = "The three parts hold 60%, 20% and 20% of the nodes."
    folder = loaded(tmp_path, f"{PUBLIC} {shares}").folder
    how = {"quote": shares, "author": "Ada"}
    repro_nb.review(folder, set={"split": "6:2:2", "learning_rate": 0.3}, **how)
    for text in ("", " We thank the reader."):  # which has the paper read anew
        report = loaded(tmp_path, f"{PUBLIC} {shares}{text}")
        split, rate = (decisions(report)[name] for name in ("split", "learning_rate"))
        assert (split.source, rate.value, rate.source, rate.quote) == ("stated", 0.3, "default", "")
        assert "an assumption of Ada" in rate.evidence
        assert "Assumed by Ada: `learning_rate = 0.3`." in report.deviations
    repro_nb.review(folder, set={"split": "8:1:1"}, **how)
    assert any("assumed: split = 8:1:1" in each.problem for each in repro_nb.review(folder).points)


def test_an_edited_paper_is_read_anew_in_its_folder(tmp_path):
    report = looked(tmp_path, value="81.0")
    with pytest.raises(ReproError, match="holds another"):
        loaded(tmp_path, value="90.0")
    assert loaded(tmp_path, f"{PUBLIC} {FLIPPED}", value="81.0").verdict == "not_comparable"
    again = loaded(tmp_path, f"{PUBLIC} All models use a learning rate of 0.3.", value="81.0")
    assert (decisions(again)["learning_rate"].value, again.verdict) == (0.3, None)
    assert loaded(tmp_path, value="81.0").results[0].values == report.results[0].values


def test_an_export_names_the_open_sentences_without_quoting_them(tmp_path):
    report = looked(tmp_path, f"{PUBLIC} {UNREAD}")
    exported = repro_nb.export(report.folder, tmp_path / "out")
    with zipfile.ZipFile(exported.bundle) as bundle:
        text = b" ".join(map(bundle.read, bundle.namelist())).decode(errors="replace")
    assert "may change how the method is trained" in text
    assert "progress stalls" not in text


def test_a_miss_of_a_copied_number_is_no_verdict_whatever_confirms_the_protocol(tmp_path):
    (tmp_path / "paper.md").write_text(
        f"# Edges\n\n## Experiments\n\n{PUBLIC} The results of the baselines are taken from Writer"
        " et al. (2023).\n\nTable 1: Test accuracy (%).\n\n| Method | Cora |\n|---|---|\n"
        "| MLP | 90.0 ± 0.5 |\n| NewNet (ours) | 95.0 ± 0.5 |\n"
    )
    repro_nb.load(tmp_path / "paper.md", method="MLP", dir=tmp_path / "run")
    folder = Folder(tmp_path / "run")
    confirmed = Calibration(status="calibrated", summary="", by_baseline=True)
    folder.manifest.calibrations[Experiment(folder).protocol] = confirmed
    folder.save()
    report = add_look(folder.path, OURS)
    assert report.verdict == "inconclusive" and "copies some baselines'" in report.explanation


@pytest.mark.parametrize(("name", "count"), [("Hopper-v2", 1), ("Hopper", 1), ("Hopper-v4", 0)])
def test_another_version_of_a_simulator_withholds_blame(tmp_path, name, count):
    given = {"method": "PPO", "dataset": name, "metric": "return", "value": 2300}
    repro_nb.load("A study", dir=tmp_path / "run", **given)
    points = Experiment(Folder(tmp_path / "run")).open_points
    assert [p.withholds for p in points if "We run Hopper-v4" in p.problem] == ["blame"] * count


def test_a_verdict_says_what_to_check(tmp_path):
    text = looked(tmp_path, f"{PUBLIC} {UNREAD}", value="81.0").explanation
    assert "Check in Table 1 that the number is that of SGC on Cora" in text
    assert "`repro review` lists 1 open point" in text
