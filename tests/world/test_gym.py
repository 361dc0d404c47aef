"""Mazes as Gymnasium's environments."""

import warnings
from importlib import import_module

import pytest

from maze_tui import load_maze
from maze_tui.world.catalog import BUILT_IN

gymnasium = pytest.importorskip("gymnasium")
check_env = import_module("gymnasium.utils.env_checker").check_env
import_module("maze_tui.world.gym")  # registers the environment


@pytest.mark.parametrize("name", [*BUILT_IN, "random:5x7"])
def test_any_maze_is_a_gymnasium_environment(name):
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        check_env(gymnasium.make("maze_tui/Maze-v0", maze=name).unwrapped)


def test_the_environment_plays_by_the_mazes_rules():
    env = gymnasium.make("maze_tui/Maze-v0", render_mode="ansi")
    assert env.reset(seed=0)[1]["action_mask"].tolist() == [0, 1, 1, 0]
    steps = [env.step(action)[:3] for action in (0, 2, 1, 2, 1)]
    assert steps == [(0, -1, False), (3, -1, False), (4, -1, False), (7, -1, False), (8, -1, True)]
    assert "@" in env.render()


def test_the_environment_applies_its_options_to_a_maze_object():
    env = gymnasium.make("maze_tui/Maze-v0", maze=load_maze("cliff"), slip=0.2, start=(0, 0))
    assert env.unwrapped.maze == load_maze("cliff", slip=0.2, start=(0, 0))


def test_the_environments_table_is_gymnasiums_own_on_the_cliff():
    ours = gymnasium.make("maze_tui/Maze-v0", maze="cliff").unwrapped
    theirs = gymnasium.make("CliffWalking-v1").unwrapped
    assert all(ours.P[state] == theirs.P[state] for state in range(37))
    assert ours.initial_state_distrib.tolist() == theirs.initial_state_distrib.tolist()


def test_the_environments_table_says_what_a_step_does():
    env = gymnasium.make("maze_tui/Maze-v0", maze="book").unwrapped
    for state in range(9):
        for action in range(4):
            env.state = state
            assert env.P[state][action] == [(1.0, *env.step(action)[:3])]


def test_the_step_limit_is_as_documented_and_can_be_set():
    assert gymnasium.make("maze_tui/Maze-v0").spec.max_episode_steps == 100_000
    env = gymnasium.make("maze_tui/Maze-v0", maze="gridworld", max_episode_steps=2)
    env.reset(seed=0)
    assert [env.step(0)[3], env.step(0)[3]] == [False, True]
