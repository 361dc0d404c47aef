"""Mazes and their transition tables, against Gymnasium's."""

from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from maze_tui import InputError, Maze, Run, load_maze
from maze_tui.world import exact
from tests.benchmarks.baseline_loops import THETA_0

LAKE_ACTIONS = (3, 2, 1, 0)  # Gymnasium's lake counts left, down, right, up


@pytest.mark.parametrize(
    ("ours", "name", "options", "actions"),
    [
        (load_maze("frozen-lake"), "FrozenLake-v1", {}, LAKE_ACTIONS),
        (load_maze("frozen-lake-8x8"), "FrozenLake8x8-v1", {}, LAKE_ACTIONS),
        (load_maze("frozen-lake", slip=0), "FrozenLake-v1", {"is_slippery": False}, LAKE_ACTIONS),
        (load_maze("cliff"), "CliffWalking-v1", {}, range(4)),
        (load_maze("cliff", slip=2 / 3), "CliffWalking-v1", {"is_slippery": True}, range(4)),
    ],
)
def test_transitions_equal_gymnasiums(ours, name, options, actions):
    def tally(outcomes):
        return Counter((round(p, 12), int(s), float(r), bool(e)) for p, s, r, e in outcomes)

    theirs = pytest.importorskip("gymnasium").make(name, **options)
    assert ours.start == theirs.reset(seed=0)[0]
    assert len(ours.states) == ours.tiles.count(".")
    for state in ours.states:
        for action, their_action in enumerate(actions):
            moves = [
                (m.probability, m.next_state, m.reward, m.ended) for m in ours.table[state][action]
            ]
            assert tally(moves) == tally(theirs.unwrapped.P[state][their_action])


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("book", -4),
        ("cliff", -13),
        ("frozen-lake", 0.542026),
        ("frozen-lake-8x8", 0.414640),
        ("dyna", 0.95**13),
    ],
)
def test_built_in_worlds_have_their_published_optimum(name, value):
    assert exact.Solver(load_maze(name)).optimal_value == pytest.approx(value, abs=1e-6)


def test_slips_are_sampled_at_their_rate():
    run = Run("frozen-lake", "random-walk", seed=0, episodes=1000)
    config_changes = Counter((move.direction - move.action) % 4 for move in run)
    assert [config_changes[turn] / run.steps for turn in range(4)] == pytest.approx(
        [1 / 3, 1 / 3, 0, 1 / 3], abs=0.02
    )


def test_a_hole_costs_as_much_as_the_maze_has_cells():
    assert Maze(3, ".H...G").table[0][1][0].reward == -6


def test_the_books_theta_makes_the_books_maze():
    assert Maze.from_theta(THETA_0, 3) == load_maze("book")
    assert Maze.from_theta([*THETA_0, [np.nan] * 4], 3) == load_maze("book")
    with pytest.raises(InputError, match="not the way back"):
        Maze.from_theta([THETA_0[0], [np.nan, 1, 1, 1], *THETA_0[2:]], 3)
    with pytest.raises(InputError, match="S0 right, out of"):
        Maze.from_theta(THETA_0, 1)


@given(st.integers(1, 12), st.integers(2, 12), st.integers(0, 999))
def test_a_generated_maze_is_a_tree_until_loops_are_asked_for(rows, cols, seed):
    name, inner_walls = f"random:{rows}x{cols}", 2 * rows * cols - rows - cols
    maze = load_maze(name, maze_seed=seed)
    assert inner_walls - len(maze.walls) == rows * cols - 1 and maze.shortest_route
    assert maze == load_maze(name, maze_seed=seed)
    assert not load_maze(name, maze_seed=seed, loops=1).walls
