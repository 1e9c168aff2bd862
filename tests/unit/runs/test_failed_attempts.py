"""How the report words an attempt that did not end well."""

from types import SimpleNamespace

import pytest

from repro_nb.core.history import Finding
from repro_nb.report.attempts import failure


@pytest.mark.parametrize(
    ("step", "name", "expected"),
    [
        ("observe", "interrupted", "the run with the authors' own seed was stopped."),
        ("observe", "error", "the run with the authors' own seed failed with an error."),
        ("look", "missing_data", "the look at the test set failed (missing data)."),
    ],
)
def test_it_is_a_sentence(step, name, expected):
    attempt = SimpleNamespace(steps=[step], findings=[Finding(name=name, evidence="")])
    assert failure(attempt) == expected
