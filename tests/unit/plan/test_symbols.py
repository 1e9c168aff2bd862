from repro_nb.papers.setup.scope import Sentence
from repro_nb.plan.symbols import values_in


def test_the_numbers_of_symbols_are_read_however_they_are_written():
    text = "For Toy, s = 1.0 and t = 1e \N{MINUS SIGN} 4, r=5 x 10^{-3}, n = 1,000 and k = 10."
    found = values_in([Sentence(text, "Set-up", 6, 1, False, False)])
    assert list(found.values()) == [1, 0.0001, 0.005, 1000, 10]
    assert "s = 1.0 (page 6)" in found
