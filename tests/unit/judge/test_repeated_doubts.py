from repro_nb.core.setup import key
from repro_nb.judge.repeated_doubts import as_first_put

BEFORE = "Its model is big_net, and the code has no value for BN."
AFTER = "Its model was big_net, which may be the code's name for BN."


def test_a_doubt_that_the_run_bears_out_stays_the_same_point():
    assert as_first_put(AFTER, [BEFORE], {key(BEFORE)}) == BEFORE


def test_another_value_and_a_reviewed_wording_are_points_of_their_own():
    other = AFTER.replace("big_net", "small_net")
    assert as_first_put(other, [BEFORE], {key(BEFORE)}) == other
    assert as_first_put(AFTER, [BEFORE], {key(AFTER)}) == AFTER
