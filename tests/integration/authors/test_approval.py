"""What a run does while its units wait for the user."""

import pytest
from support_authors import DATA, EVALUATION, METHOD, study

import repro_nb
from repro_nb.store.folder import Folder


def test_a_miss_is_searched_in_full_and_only_the_user_lays_a_gap_on_the_paper(tmp_path):
    folder = study(tmp_path, DATA, EVALUATION, METHOD, value="99.0")
    assert repro_nb.run(folder, kernel="local", seeds=3).verdict == "not_comparable"
    assert Folder(folder).manifest.round == 2
    repro_nb.approve(folder)
    (point,) = (each for each in repro_nb.review(folder).points if each.for_user)
    by_agent = {"reason": "My code is right.", "author": "an agent"}
    with pytest.raises(repro_nb.ReproError, match="Only the user"):
        repro_nb.review(folder, harmless=[point.id], **by_agent)
    report = repro_nb.review(folder, harmless=["all"], **by_agent)
    assert report.verdict == "inconclusive" and "may be its code's" in report.explanation
    assert repro_nb.review(folder, value="60.0").verdict == "inconclusive"
    assert repro_nb.review(folder, harmless=[point.id]).verdict == "better_than_paper"
    assert repro_nb.review(folder, value="99.0").verdict == "not_reproduced"


@pytest.mark.long
def test_an_unsure_look_gets_more_seeds_before_an_approval(tmp_path):
    folder = study(tmp_path, DATA, EVALUATION, METHOD)
    (first,) = repro_nb.run(folder, kernel="local", seeds=3).results
    repro_nb.review(folder, value=f"{first.mean + first.tolerance + first.half_width / 2:.2f}")
    report = repro_nb.run(folder, kernel="local", seeds=4, max_attempts=1)
    assert (report.verdict, report.test_looks, report.results[0].seeds) == ("not_comparable", 2, 4)
