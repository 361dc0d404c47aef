"""What one contender's seeds add up to."""

import statistics

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from maze_tui import Study, train
from maze_tui.studies.contender_result import quartiles


@given(st.lists(st.integers(-1000, 1000), min_size=2, max_size=30), st.integers(0, 3))
def test_quartiles_are_the_true_ones(numbers, missing):
    column = np.array([*[np.nan] * missing, *numbers], dtype=float)[:, None]
    assert quartiles(column).ravel().tolist() == statistics.quantiles(numbers, method="inclusive")


def test_quartiles_bear_infinities():
    table = np.array([[-np.inf, 2], [-np.inf, 9], [1, np.inf], [3, np.inf]])
    assert quartiles(table).T.tolist() == [[-np.inf, -np.inf, 1.5], [7.25, np.inf, np.inf]]


def test_the_band_is_the_middle_half_of_the_seeds():
    band = Study(["sarsa"], seeds=6, episodes=4).run().results[0].band
    curves = [train(learner="sarsa", seed=seed, episodes=4).curve.moves for seed in range(6)]
    assert band.episodes == [1, 2, 3, 4]
    assert np.array(band[1:]).tolist() == np.percentile(curves, [25, 50, 75], axis=0).tolist()


def test_the_worst_seed_is_the_unsolved_one_with_the_lowest_value():
    verdicts = [train(seed=seed, episodes=20).verdict() for seed in range(5)]
    values = [verdict.value for verdict in verdicts]
    assert not any(verdict.solved for verdict in verdicts) and len(set(values)) == 5
    study = Study(["policy-gradient"], seeds=5, episodes=20).run()
    assert study.replay(study.results[0]).seed == np.argmin(values)


def test_where_every_seed_is_solved_the_worst_is_the_one_that_needed_most_moves():
    runs = [train(learner="q-learning", seed=seed) for seed in range(4)]
    moves = [run.needed[1] for run in runs]
    assert all(run.verdict().solved for run in runs) and len(set(moves)) == 4
    (contender,) = Study(["q-learning"], seeds=4).run().summary()["contenders"]
    assert contender["worst_seed"] == np.argmax(moves)
