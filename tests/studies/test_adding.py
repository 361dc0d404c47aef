"""The evidence for adding Δθ."""

import pytest

from maze_tui.training.studies.adding import exact_pushes, try_rules


def test_short_and_long_episodes_cancel_unless_they_are_divided_by_their_length():
    pushes = exact_pushes()
    assert (pushes.state, pushes.action, pushes.usual_length) == (0, 2, 46)
    assert pushes.plain == pytest.approx((0.201238, -0.201238), abs=1e-6)
    assert pushes.divided == pytest.approx((0.019769, -0.001797), abs=1e-6)


def test_adding_and_a_baseline_learn_and_subtracting_does_not():
    *_, trials = try_rules(10**6)
    assert 5 < trials.moves["add"] < 8 and 5 < trials.moves["baseline"] < 8
    assert trials.moves["subtract"] > 400
