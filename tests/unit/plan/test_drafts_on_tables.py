"""What a draft says of its method's parameters, its target and its rows, beside its own table."""

import numpy as np
import pandas as pd
import pytest
from support_steering import add_look

import repro_nb
from repro_nb.core.errors import ReproError

DRAFT = """# How far beams bend

## Methods

{text}

We use 5-fold cross-validation.

## Results

Table 1: Error on Beams.

| Method | {metric} |
|---|---|
| {method} | 3.89 |
"""
SAG = "Beam's sag (mm)"
BEAMS = pd.DataFrame(np.random.default_rng(0).normal(size=(60, 3)), columns=["span", SAG, "load"])


def load(place, text, method="Ridge", table=BEAMS, metric="RMSE (mm)", **given):
    (draft := place / "draft.md").write_text(DRAFT.format(text=text, method=method, metric=metric))
    table.to_csv(data := place / "beams.csv", index=False)
    return repro_nb.load(draft, data=data, set=given, dir=place / "run")


@pytest.mark.parametrize(
    ("method", "text", "expected"),
    [
        ("Ridge", "We fit ridge regression (alpha = 30).", {"penalty": 30}),
        ("Ridge", "We fit ridge regression. We set λ = 10^-2.", {"penalty": 0.01}),
        ("Lasso", "We use alpha=3 for ridge and alpha=0.1 for lasso.", {"penalty": 0.1}),
        ("Ridge", "We fit ridge, and lasso (alpha = 2).", {}),
        ("Ridge", "We fit ridge with alpha = 0.1, 1 or 10.", {}),
        ("Ridge", "We fit ridge in glmnet (lambda = 2).", {}),
        ("Ridge", "We fit ridge. We test significance at alpha = 0.05.", {}),
        ("SVR", "We fit an SVR (C=10, gamma=0.5).", {"cost": 10, "gamma": 0.5}),
        ("kNN", "We use kNN with k = 7.", {"neighbours": 7}),
        ("kNN", "We score kNN by k-fold cross-validation (k = 5).", {}),
        (
            "RF",
            "We fit a random forest (n_estimators=30, max_depth=4).",
            {"trees": 30, "max_depth": 4},
        ),
    ],
)
def test_a_parameter_is_read_by_its_usual_name(tmp_path, method, text, expected):
    report = load(tmp_path, text, method, label_column=SAG)
    stated = (e for e in report.decisions if e.source == "stated" and e.kind == "training")
    assert {each.name: each.value for each in stated} == expected
    assert not (
        expected and [e for e in report.open_points if e.quote == text and method != "Lasso"]
    )


def test_lambda_is_a_doubt_unless_the_library_is_known(tmp_path):
    report = load(tmp_path, "We fit ridge (λ = 2).", label_column=SAG)
    assert "penalty" in [each.decision for each in report.open_points]


GAPS = BEAMS.assign(**{SAG: BEAMS[SAG].mask(BEAMS.index % 10 == 3)}, beam=range(1, 61))


def test_rows_with_no_target_are_asked_about_with_the_columns(tmp_path):
    table = GAPS.assign(notes=["wet", "dry"] * 30)
    with pytest.raises(ReproError, match=r"unlabelled_rows=drop.* 6 rows .*Is notes a feature"):
        load(tmp_path, "", table=table, label_column=SAG)


@pytest.mark.parametrize(("left", "stops"), [(54, False), (50, True)])
def test_a_sentence_that_leaves_our_rows_stops_nothing(tmp_path, left, stops):
    text = f"Some beams broke before testing and were left out, leaving {left} samples."
    report = load(tmp_path, text, table=GAPS, label_column=SAG, unlabelled_rows="drop")
    assert (report.columns["rows"], report.columns["numbers"]) == ("54", "span, load")
    assert any(e.quote == text and e.withholds != "blame" for e in report.open_points) == stops
    assert not report.deviations


@pytest.mark.parametrize(
    "text", ["We predict beam’s sag (mm) from the span.", "The target is the beam's sag."]
)
def test_the_target_is_the_header_that_the_text_names(tmp_path, text):
    assert load(tmp_path, text).columns["target"] == SAG


@pytest.mark.parametrize(
    "text",
    ["We predict span and load.", "We predict span. We predict load.", "We predict load per span."],
)
def test_a_target_that_the_text_leaves_in_doubt_is_asked_for(tmp_path, text):
    with pytest.raises(ReproError, match="Which is the label column"):
        load(tmp_path, text)


@pytest.mark.parametrize(("metric", "assumed"), [("RMSE (mm)", 0), ("RMSE (cm)", 1), ("RMSE", 1)])
def test_a_unit_that_both_headers_give_is_not_assumed(tmp_path, metric, assumed):
    report = load(tmp_path, "", metric=metric, label_column=SAG)
    assert sum("own unit" in each.problem for each in report.open_points) == assumed
    summary = repro_nb.review(report.folder).summary
    assert summary.startswith(f"{len(report.open_points)} point")


def test_a_report_tells_a_settled_point_once(tmp_path):
    text = "Some beams broke before testing and were left out, leaving 50 samples."
    report = load(tmp_path, text, label_column=SAG)
    (point,) = (each for each in report.open_points if each.quote == text)
    repro_nb.review(report.folder, harmless=[point.id])
    add_look(report.folder, [3.88, 3.89, 3.9, 3.89, 3.89])
    repro_nb.export(report.folder, out := tmp_path / "export")
    assert next(out.glob("*.html")).read_text("utf-8").count("Judged harmless") == 1


def test_a_target_that_was_read_is_stated_and_a_reviewed_column_is_the_users(tmp_path):
    load(tmp_path, "We predict the beam's sag from its span.")
    repro_nb.review(tmp_path / "run", set={"ignored_columns": "load"})
    report = repro_nb.status(tmp_path / "run")
    sources = {each.name: each.source for each in report.decisions}
    assert (sources["label_column"], sources["ignored_columns"]) == ("stated", "user")
    assert report.deviations == ["Given by you: `ignored_columns = load`."]
    assert "ignored_columns" not in [each.decision for each in report.open_points]
    assert (report.columns["numbers"], report.columns["rows"]) == ("span", "60")
