"""Tables and their rows. A preference or a value is −∞ where its action does not exist."""

from collections.abc import Callable, Sequence
from math import inf
from random import Random

import numpy as np

from maze_tui.learners.updates import Row
from maze_tui.world.exact import Floats
from maze_tui.world.mdp import World

Rows = list[list[float]]


def zeros(world: World) -> Rows:
    width = world.action_count
    return [[0.0] * width for _state in range(world.cells)]


def initialize_actions(
    table: Rows, world: World, first: Callable[[], float], old: World | None = None
) -> Rows:
    """Give a `first` entry to each action that `world` has and `old` had not."""
    every = range(world.action_count)
    for state, actions in enumerate(world.actions):
        known, row = old.actions[state] if old else (), table[state]
        for action in every if actions and actions != known else ():
            if action not in actions:
                row[action] = -inf
            elif action not in known:
                row[action] = first()
    return table


def greedy_into(row: list[float], values: Row, slack: float) -> list[float]:
    """Fill `row` with the greedy policy, and return it. `slack` is the relative size of a tie."""
    best = max(values)
    least, ties = best - slack * abs(best), 0
    for value in values:
        ties += value >= least
    for action, value in enumerate(values):
        row[action] = 1 / ties if value >= least else 0.0
    return row


def all_greedy(table: Rows | Floats, slack: float = 0.0) -> Floats:
    """Return the greedy policy of all rows at once."""
    values = np.ascontiguousarray(np.asarray(table).T)
    best = values.max(axis=0)
    flags = values >= (best - slack * np.abs(best) if slack else best)
    return np.asarray(flags / flags.sum(axis=0)).T


def uniform(world: World, state: int) -> list[float]:
    actions = world.actions[state]
    return [1 / len(actions) if a in actions else 0.0 for a in range(world.action_count)]


def sample_action(pi: Row, actions: Sequence[int], rng: Random) -> int:
    """One of `actions`, drawn with the probabilities `pi`."""
    chance, total = rng.random(), 0.0
    for action in actions:
        total += pi[action]
        if chance < total:
            break
    return action
