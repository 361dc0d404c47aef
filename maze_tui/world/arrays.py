"""A world's transition table as NumPy arrays, for the solver and for compiled code."""

from collections.abc import Sequence
from dataclasses import fields
from functools import lru_cache
from operator import attrgetter

import numpy as np
from numpy.typing import NDArray

from maze_tui.world.mdp import Move, World

Records = NDArray[np.void]
MOVE = np.dtype(
    [
        ("state", "<i4"),
        ("action", "<i4"),
        ("reward", "<f8"),
        ("next_state", "<i4"),
        ("ended", "?"),
        ("at_goal", "?"),
        ("direction", "<i2"),
        ("probability", "<f8"),
    ],
    align=True,
)
_values_of = attrgetter(*(field.name for field in fields(Move)))


def as_records(moves: Sequence[Move]) -> Records:
    return np.fromiter(map(_values_of, moves), MOVE, len(moves))


def as_moves(records: Records) -> list[Move]:
    """Return a move for each record. Equal ones, told by a 64-bit hash, share one object."""
    keys = np.zeros(len(records), np.uint64)
    for word in records.view(np.uint64).reshape(len(records), MOVE.itemsize // 8).T:
        keys = (keys ^ word ^ (keys >> np.uint64(29))) * np.uint64(0x9E3779B97F4A7C15)
    _keys, firsts, places = np.unique(keys, return_index=True, return_inverse=True)
    moves = [Move(*values) for values in records[firsts].tolist()]
    return [moves[place] for place in places.tolist()]


@lru_cache(maxsize=4)
def outcome_array(world: World) -> Records:
    """Return the moves by state, action and outcome. Rows are padded with p = 0."""
    groups = [outcomes for row in world.table for outcomes in row.values()]
    records = as_records([move for outcomes in groups for move in outcomes])
    counts = np.array([len(outcomes) for outcomes in groups])[:, None]
    places = np.arange(counts.max())
    padded = records[counts.cumsum()[:, None] - counts + np.minimum(places, counts - 1)]
    padded["probability"] *= places < counts
    array = np.zeros((world.cells, world.action_count, len(places)), MOVE)
    array[padded["state"][:, 0], padded["action"][:, 0]] = padded
    return array


def q_from_v(world: World, values: NDArray[np.float64]) -> NDArray[np.float64]:
    """Σ p·(r + γ·V(s′)) by state and action: −∞ where the action does not exist."""
    moves = outcome_array(world)
    ahead = np.where(moves["ended"], 0.0, world.gamma * values[moves["next_state"]])
    q_row = (moves["probability"] * (moves["reward"] + ahead)).sum(axis=2)
    return np.where(moves["probability"][:, :, 0] > 0, q_row, -np.inf)


@lru_cache(maxsize=4)
def acting_states(world: World) -> NDArray[np.bool_]:
    """A column that is True for each state that has actions."""
    return np.array([[bool(actions)] for actions in world.actions])
