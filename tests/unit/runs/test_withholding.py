import pytest

from repro_nb.core.execution import Failure
from repro_nb.runs.withholding import retold

WITHHELD = "The rest is withheld, since it may quote test targets."


@pytest.mark.parametrize(
    ("code", "told"),
    [
        ("assert not y, 'there must be no rows'", "AssertionError: there must be no rows"),
        ("assert not y, f'odd labels: {y}'", "AssertionError: odd labels: …"),
        ("part = 'test'; assert not y, f'{part} is empty'", "AssertionError: test is empty"),
        ("raise ValueError(' '.join(y))", f"ValueError: {WITHHELD}"),
        ("raise type(''.join(y), (Exception,), {})", "Error: "),
        ("float(y[0])", f"ValueError: could not convert string to float. {WITHHELD}"),
        ("{}[y[0]]", f"KeyError: {WITHHELD}"),
        ("{}['age']", f"KeyError: 'age'. {WITHHELD}"),
        ("import pondlib", f"ModuleNotFoundError: No module named 'pondlib'. {WITHHELD}"),
        ("__import__(y[0])", f"ModuleNotFoundError: {WITHHELD}"),
    ],
)
def test_an_error_keeps_the_words_of_the_code_and_none_of_the_data(code, told):
    with pytest.raises(Exception) as raised:
        exec(code, {"y": ["newt", "frog"]})
    traceback = f"----> 1 {code}\n----> 2 newt frog\n{raised.value}"
    failure = Failure(name=raised.typename, message=str(raised.value), traceback=traceback)
    found = retold(failure, [code])
    assert (f"{found.name}: {found.message}", found.traceback) == (told, f"--> {code}\n{told}")
