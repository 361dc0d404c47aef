"""Tables and their rows. A preference or a value is −∞ where its action does not exist."""

from collections.abc import Callable, Sequence
from math import inf
from random import Random

import numpy as np

from maze_tui.learners.updates import Row
from maze_tui.world.exact import Floats
from maze_tui.world.mdp import World

Rows = list[list[float]]


def zeros(maze: World) -> Rows:
    width = maze.action_count
    return [[0.0] * width for _state in range(maze.cells)]


def fit(table: Rows, maze: World, first: Callable[[], float], old: World | None = None) -> Rows:
    """Give a `first` entry to each action that `maze` has and `old` had not."""
    every = range(maze.action_count)
    for state, actions in enumerate(maze.actions):
        known, row = old.actions[state] if old else (), table[state]
        for action in every if actions and actions != known else ():
            if action not in actions:
                row[action] = -inf
            elif action not in known:
                row[action] = first()
    return table


def greedy(values: Row, slack: float = 0.0) -> list[float]:
    """The best actions share all the probability. `slack` is the relative size of a tie."""
    best = max(values)
    flags = [value >= best - slack * abs(best) for value in values]
    share = 1 / flags.count(True)
    return [share * flag for flag in flags]


def all_greedy(table: Rows | Floats, slack: float = 0.0) -> Floats:
    """`greedy`, for all rows at once."""
    values = np.ascontiguousarray(np.asarray(table).T)
    best = values.max(axis=0)
    flags = values >= (best - slack * np.abs(best) if slack else best)
    return np.asarray(flags / flags.sum(axis=0)).T


def uniform(maze: World, state: int) -> list[float]:
    actions = maze.actions[state]
    return [1 / len(actions) if a in actions else 0.0 for a in range(maze.action_count)]


def draw(pi: Row, actions: Sequence[int], rng: Random) -> int:
    """One of `actions`, drawn with the probabilities `pi`."""
    chance, total = rng.random(), 0.0
    for action in actions:
        total += pi[action]
        if chance < total:
            break
    return action
