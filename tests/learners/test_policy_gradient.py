"""The book's rule, against published values and a plain second implementation."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from maze_tui import DOWN, RIGHT, Maze, Run, load_maze, train
from maze_tui.training.report import outcome, turning_point
from tests.benchmarks.baseline_loops import THETA_0, gradient_by_entry, softmax_by_row

EPISODE_B = "duddurlurrlrlrdudullduddudududuurlrlrlrldudrludduduurldudduudrdulrduluddurdr"
EPISODE_C = "rrdulrdulrdulrdullrlrlrldudududdududurlrlrdudr"


def after(moves, **options):
    run = Run(seed=0, **options)
    run.play_episode(moves)
    return run


def test_the_shortest_episode_gives_the_reference_update():
    run = after("drdr")
    assert run.pi[[0, 4, 7], [DOWN, DOWN, RIGHT]] == pytest.approx(0.50624967, abs=1e-8)
    assert run.pi[3, RIGHT] == pytest.approx(0.33891184, abs=1e-8)
    assert run.curve.changes[0] == pytest.approx(0.04865506, abs=1e-8)


def test_the_notebooks_episode_gives_the_notebooks_table():
    printed = [
        [0, 0.49835527, 0.50164473, 0],
        [0, 0.49901316, 0, 0.50098684],
        [0, 0, 0.49967105, 0.50032895],
        [0.33421033, 0.33201880, 0.33377087, 0],
        [0, 0, 0.49967105, 0.50032895],
        [1, 0, 0, 0],
        [1, 0, 0, 0],
        [0.50032895, 0.49967105, 0, 0],
        [0, 0, 0, 0],
    ]
    assert after(EPISODE_B).pi == pytest.approx(np.array(printed), abs=1e-8)


def test_an_episode_that_changes_nothing_does_not_stop_an_untrained_run():
    run, script = Run(seed=0), map("urdl".index, EPISODE_C)
    run.learner.choose = lambda state: next(script)
    run.finish_episode()
    assert (run.steps, run.stopped_by) == (46, None) and run.curve.changes[0] < 1e-12


def test_a_steered_episode_is_learnt_from_even_after_the_stop():
    run = train(seed=7)
    run.play_episode("drdr")
    assert run.stopped_by is None and "episode 4,217" in run.explain(0).title


@given(st.integers(0, 10**6), st.floats(0, 1.5), st.floats(0.1, 1.5))
def test_it_follows_the_formula_over_random_episodes(seed, eta, beta):
    run, theta = Run(seed=seed, eta=eta, beta=beta, episodes=15), np.array(THETA_0)
    while not run.stopped_by:
        run.finish_episode()
        history = [(move.state, move.action) for move in run.position.previous]
        theta = theta + eta * gradient_by_entry(theta, softmax_by_row(beta * theta), history)
        assert run.pi[:8] == pytest.approx(softmax_by_row(beta * theta), abs=1e-12)


def test_a_hundred_runs_fall_in_the_reference_ranges():
    runs = [train(seed=seed) for seed in range(100)]
    episodes = np.array([run.episodes for run in runs])
    assert {run.stopped_by for run in runs} == {"rule"}
    assert episodes.mean() == pytest.approx(4252, abs=3 * 354 / 10)
    assert ((episodes >= 3537) & (episodes <= 5192)).sum() >= 95
    medians = np.median([run.pi[[0, 3, 4, 7], [2, 1, 2, 1]] for run in runs], axis=0)
    assert medians == pytest.approx([0.987, 0.979, 0.985, 0.984], abs=0.002)
    assert 4.14 <= np.median([run.verdict().expected_steps for run in runs]) <= 4.16


def test_it_stops_at_the_first_small_change_and_drops_that_update():
    run = train(seed=3)
    assert run.curve.changes[-1] < 1e-4 <= min(run.curve.changes[:-1])
    assert run.pi.tolist() == train(seed=3, episodes=run.episodes - 1).pi.tolist()


@pytest.mark.parametrize(
    ("rule", "low", "high"),
    [("add", 6, 7.4), ("baseline", 6, 7.4), ("subtract", 500, 1500), ("unweighted", 35, 110)],
)
def test_each_rule_has_its_reference_effect_after_500_episodes(rule, low, high):
    runs = [train(seed=seed, rule=rule, episodes=500) for seed in range(21)]
    assert low < np.median([run.verdict().expected_steps for run in runs]) < high


def test_the_baseline_follows_its_definition():
    run = after("drdr", rule="baseline")
    run.play_episode("rldrdr")
    assert run.learner.baseline == pytest.approx(0.025 + 0.1 * (1 / 6 - 0.025))


@pytest.mark.parametrize("maze", [load_maze("book"), Maze(3, "..H..G")])
def test_an_episode_that_is_cut_off_or_falls_changes_nothing(maze):
    run = Run(maze, seed=0, max_moves=2, stop_epsilon=1)
    before = run.pi.tolist()
    run.play_episode("rr")
    assert (run.pi.tolist(), run.stopped_by) == (before, None)


@pytest.mark.parametrize(
    "options", [{"eta": 1000}, {"beta": 500}, {"eta": 1e12, "beta": 1e12}, {"beta": 0}]
)
def test_extreme_settings_neither_overflow_nor_hang(options):
    run = train(seed=1, **options)
    assert run.stopped_by in ("rule", "stall")
    assert run.pi[:8].sum(axis=1) == pytest.approx(1)


def test_a_trapped_run_says_what_it_learnt_and_where_it_went_wrong():
    run = train(seed=3, eta=50)
    assert run.stopped_by == "stall"
    assert "needs 182,902 moves on average" in outcome(run, run.verdict())
    assert "Try η 0.1" in outcome(run, run.verdict())
    fatal = turning_point(run)
    run.seek_episode(fatal - 1)
    before = run.verdict().expected_steps
    run.finish_episode()
    assert run.verdict().expected_steps > 100 * before


def test_why_gives_the_numbers_of_the_update():
    columns = after("drdr").explain(3).columns
    right = {name: row[RIGHT] for name, row in columns.items()}
    assert right == pytest.approx(
        {
            "N(s,a)": 1,
            "π·N(s)": 1 / 3,
            "diff": 2 / 3,
            "Δθ": 1 / 6,
            "θ was": 1,
            "θ now": 1 + 1 / 60,
            "π was": 1 / 3,
            "π now": 0.33891184,
        }
    )


def test_a_random_walk_takes_46_moves_on_average_and_learns_nothing():
    run = train(learner="random-walk", seed=0, episodes=5000)
    assert np.mean(run.curve.moves) == pytest.approx(46, abs=2)
    assert run.verdict().expected_steps == 46
    assert train(learner="random-walk").episodes == 1
