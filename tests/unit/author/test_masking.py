"""The spellings of a reported number that an author does not get."""

import pytest
from support_setup import write

import repro_nb
from repro_nb.author.masking import MASK, masker
from repro_nb.core.paper import Claim


@pytest.mark.parametrize(
    ("printed", "text", "left"),
    [
        ("84.1", "84.10, 0.841, .8410 and 84.13", "#, #, # and #"),
        ("84.13", "about 84.1% on Cora.84.13", "about #% on Cora.#"),
        ("0.84", "84%, 84.0 and 0.840 after 84 epochs", "#%, # and # after 84 epochs"),
        ("94", "94.0 or 0.94, not 194 or 94.5", "# or #, not 194 or 94.5"),
        ("90.0", "0.90 with a momentum of 0.9", "# with a momentum of 0.9"),
        ("84.1", "Ours 81.584.1 in 3.2.1", "Ours # in 3.2.1"),
        ("77.3", "75.2 77.3% (+2.79%) 70.0 (-6.9)", "75.2 #% (+#%) 70.0 (-6.9)"),
        ("77.3", "77.3±0.4(↑2.1) and 77.3 (2024)", "#±0.4(↑#) and # (2024)"),
        ("-1234.5", "−1,234.5 with [64,128]", "−# with [64,128]"),
    ],
)
def test_a_number_goes_in_every_spelling_and_settings_stay(printed, text, left):
    claim = Claim(method="", dataset="", metric="", value=float(printed), printed=printed)
    assert masker([claim])(text) == left.replace("#", MASK)


def test_a_number_given_by_hand_is_masked_where_no_table_was_read(tmp_path):
    paper = write(tmp_path / "paper.md", "Inknet 77.30 0.773 Oldnet 12.5")
    claim = {"method": "Inknet", "dataset": "Cora", "metric": "accuracy", "value": "77.3"}
    folder = repro_nb.load(paper, dir=tmp_path / "run", **claim).folder
    text = " ".join(each.text for each in repro_nb.passages(folder, "Inknet"))
    assert f"Inknet {MASK} {MASK} Oldnet 12.5" in text
