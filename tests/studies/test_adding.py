"""The evidence for adding Δθ."""

import pytest

from maze_tui.studies.adding import exact_mean_updates, try_rules


def test_short_and_long_episodes_cancel_unless_they_are_divided_by_their_length():
    mean_updates = exact_mean_updates()
    assert (mean_updates.state, mean_updates.action, mean_updates.usual_length) == (0, 2, 46)
    assert mean_updates.plain == pytest.approx((0.201238, -0.201238), abs=1e-6)
    assert mean_updates.divided == pytest.approx((0.019769, -0.001797), abs=1e-6)


def test_adding_and_a_baseline_learn_and_subtracting_does_not():
    *_, trials = try_rules(10**6)
    assert 5 < trials.moves["add"] < 8 and 5 < trials.moves["baseline"] < 8
    assert trials.moves["subtract"] > 400
