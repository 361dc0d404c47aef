"""Arithmetic on a table's row: four numbers, for up, right, down and left.

Written out term by term, which is several times quicker than a loop or NumPy at this size.
A preference or a value is −∞ at a wall, so that softmax and max both pass over it.
"""

from collections.abc import Callable, Sequence
from math import inf

from maze_tui.world.maze import ACTIONS, DOWN, LEFT, RIGHT, UP, Maze

Row = Sequence[float]
NO_ACTIONS: Row = (0.0, 0.0, 0.0, 0.0)


def filled(maze: Maze, value: float) -> list[list[float]]:
    """A table with `value` for each action that exists, and zeros where the agent never acts."""
    return [
        [value if action in actions else -inf for action in ACTIONS] if actions else [0.0] * 4
        for actions in maze.actions
    ]


def highest(row: Row) -> float:
    a, b, c, d = row
    if b > a:
        a = b
    if d > c:
        c = d
    return a if a > c else c


def add_scaled(row: Row, factor: float, other: Row) -> Row:
    """row + factor·other"""
    a, b, c, d = row
    w, x, y, z = other
    return (a + factor * w, b + factor * x, c + factor * y, d + factor * z)


def greedy(values: Row) -> Row:
    """The best actions share all the probability."""
    best = highest(values)
    share = 1 / values.count(best)
    return [share if value == best else 0.0 for value in values]


def uniform(actions: Sequence[int]) -> Row:
    return [1 / len(actions) if action in actions else 0.0 for action in ACTIONS]


def draw(pi: Row, random: Callable[[], float]) -> int:
    """An action, drawn with the probabilities `pi`."""
    up, right, down, left = pi
    chance = random()
    if chance < up:
        return UP
    if chance < up + right:
        return RIGHT
    if chance < up + right + down:
        return DOWN
    return LEFT if left else draw(pi, random)  # the sum can round to just under 1
