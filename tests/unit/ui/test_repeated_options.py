"""A second value for an option is never preferred in silence."""

import pytest

from repro_nb.ui.cli import invoke


@pytest.mark.parametrize(
    ("line", "error"),
    [
        ("load absent.md --method A --method=B", "--method is given 2 times"),
        ("kg export --out a --out b", "--out is given 2 times"),
        ("load absent.md --where k=1 --where k=2", "--where has two values for k"),
        ("review absent --harmless a --harmless b --json --json", "is not a reproduction"),
        ("review absent --reason --value --value 1", "is not a reproduction"),
    ],
)
def test_an_option_of_one_value_is_refused_a_second(line, error, capsys):
    assert invoke(line.split(), "repro") == 2
    assert error in capsys.readouterr().err
