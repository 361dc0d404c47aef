"""The textbooks' worlds and experiments give the textbooks' numbers.

The exact values come from an independent solver, and agree with the books to the digits that they
print. The experiments' figures are means and medians of many seeds, so each test allows for
the noise of the few that it plays.
"""

from functools import cache
from importlib.util import find_spec
from statistics import mean, median

import numpy as np
import pytest

from maze_tui import LEFT, RIGHT, UP, Run, load_maze
from maze_tui.world.exact import solver_for
from tests.helpers import cli_json, needing, needs

GRIDWORLD = [21.977, 24.419, 21.977, 19.419, 17.477]
RUSSELL_NORVIG = {0: 0.812, 1: 0.868, 2: 0.918, 4: 0.762, 6: 0.660}
RUSSELL_NORVIG |= {8: 0.705, 9: 0.655, 10: 0.611, 11: 0.388}
RANDOM_POLICY = "--learner policy-iteration --evaluation-sweeps 0 --synchronous"
ENGINE = "compiled" if find_spec("numba") else "python"
load_once = cache(load_maze)


def to_three_decimals(values):
    return pytest.approx(values, abs=5.1e-4)


def played(name, learner, seed, episodes, moves=10**7, **options):
    run = Run(load_once(name), learner, seed=seed, episodes=episodes, engine=ENGINE, **options)
    run.advance(moves)
    return run


def planned(options):
    return cli_json(f"train {options}")["tables"]["V"]


@pytest.mark.parametrize(
    ("name", "options", "value", "action"),
    [
        ("book-value", {}, 0.729, None),
        ("windy", {}, -15, None),
        ("russell-norvig", {"move_reward": 0, "gamma": 0.9}, 0.490684, UP),
        ("bridge", {}, -17.28, LEFT),
        ("bridge", {"slip": 0}, 5.9049, RIGHT),
        ("discount", {}, 2.928910, UP),
        ("discount", {"slip": 0}, 5.9049, RIGHT),
        needing("gymnasium", "gym:Taxi-v4", {}, 7.93, None),
        needing("gymnasium", "gym:Taxi-v4", {"gamma": 0.99}, 6.327464, None),
    ],
)
def test_the_start_has_its_published_value_and_best_move(name, options, value, action):
    world = load_maze(name, **options)
    assert solver_for(world).optimal_value == pytest.approx(value, abs=1e-6)
    assert action in (None, solver_for(world).optimal_actions[world.start])


@needs("gymnasium")
def test_taxi_has_its_published_size():
    taxi = load_maze("gym:Taxi-v4")
    assert (taxi.cells, taxi.action_count, len(taxi.starts)) == (500, 6, 300)


def test_only_the_books_worlds_have_no_move_into_a_wall():
    names = [
        "gridworld",
        "small-gridworld",
        "windy",
        "russell-norvig",
        "bridge",
        "discount",
        "shortcut",
    ]
    assert all(set(map(len, load_maze(name).actions)) <= {0, 4} for name in names)
    assert load_maze("book-value").actions == load_maze("book").actions


@pytest.mark.parametrize(
    ("name", "top_row"),
    [("gridworld", [3.309, 8.789, 4.428, 5.322, 1.492]), ("small-gridworld", [0, -14, -20, -22])],
)
def test_the_random_policy_has_its_published_values(name, top_row):
    world = load_maze(name)
    values = solver_for(world).values(np.full((world.cells, 4), 0.25))
    assert values[: world.cols].tolist() == to_three_decimals(top_row)


def test_figure_3_5_the_optimal_values_of_the_gridworld():
    assert solver_for(load_maze("gridworld")).optimal_values[:5].tolist() == to_three_decimals(
        GRIDWORLD
    )
    found = planned("--maze gridworld --learner value-iteration")
    assert found[:5] == pytest.approx(GRIDWORLD, abs=1e-3)


@pytest.mark.parametrize(
    ("sweeps", "top_row"),
    [(2, [-1.75, -2, -2]), (10, [-6.138, -8.352, -8.967]), (200, [-14, -20, -22])],
)
def test_figure_4_1_the_random_policy_sweep_by_sweep(sweeps, top_row):
    found = planned(f"--maze small-gridworld {RANDOM_POLICY} --episodes {sweeps}")
    assert found[1:4] == to_three_decimals(top_row)


def test_russell_and_norvigs_values_and_policy():
    solver = solver_for(load_maze("russell-norvig"))
    exact = solver.optimal_values
    assert {cell: exact[cell] for cell in RUSSELL_NORVIG} == to_three_decimals(RUSSELL_NORVIG)
    assert [solver.optimal_actions[cell] for cell in range(8, 12)] == [UP, LEFT, LEFT, LEFT]
    found = planned("--maze russell-norvig --learner value-iteration")
    assert {cell: found[cell] for cell in RUSSELL_NORVIG} == pytest.approx(RUSSELL_NORVIG, abs=1e-3)


def test_example_6_5_sarsa_finishes_164_windy_episodes_in_8000_moves():
    def episodes(seed):
        return played("windy", "sarsa", seed, 1000, 8000, eta=0.5, epsilon=0.1).episodes

    finished = [episodes(seed) for seed in range(200)]
    assert median(finished) == pytest.approx(164, abs=5)
    assert sum(141 <= count <= 176 for count in finished) >= 170


@pytest.mark.parametrize(
    ("learner", "returns"),
    [
        ("sarsa", [-139, -71, -69]),
        ("q-learning", [-150, -81, -73]),
        ("expected-sarsa", [-134, -56, -46]),
    ],
)
def test_figure_6_3_the_first_hundred_episodes_on_the_cliff(learner, returns):
    def mean_return(eta, seed):
        return mean(played("cliff", learner, seed, 100, eta=eta, epsilon=0.1).curve.returns[:100])

    found = [mean(mean_return(eta, seed) for seed in range(100)) for eta in (0.1, 0.5, 0.9)]
    assert found == pytest.approx(returns, abs=3)


def test_example_8_3_the_shortcut_is_six_moves_shorter():
    assert [load_maze(name).shortest_steps for name in ("shortcut", "shortcut-open")] == [16, 10]


@pytest.mark.parametrize(("kappa", "finds_it"), [(0.0, False), (0.001, True)])
def test_example_8_3_only_dyna_q_plus_finds_the_shortcut(kappa, finds_it):
    def takes_the_shortcut(seed):
        options = {"initial_value": 0, "planning_steps": 10, "kappa": kappa, "eta": 0.5}
        changes = {3000: load_maze("shortcut-open")}
        run = played("shortcut", "dyna-q", seed, 1000, 6000, changes=changes, **options)
        return median(run.curve.moves[run.episodes - 20 : run.episodes]) < 16

    assert sum(takes_the_shortcut(seed) == finds_it for seed in range(30)) >= 27


def test_wind_blows_upward_from_the_column_that_a_move_starts_in():
    (move,) = load_maze("windy").table[36][1]  # right from 3,6, where the wind is 2
    assert divmod(move.next_state, 10) == (1, 7)
