"""Three numbers for each finished episode, kept small enough for millions."""

import math
from array import array
from bisect import bisect_right
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from maze_tui.world.exact import Floats
from maze_tui.world.mdp import World

BLOCK_EPISODES = 4096  # episodes


class Lengths(array):  # type: ignore[type-arg]
    """Each episode's moves. The total at every block's end is kept, so that a sum is quick."""

    _totals: tuple[int, ...] = (0,)

    def __delitem__(self, index: Any) -> None:
        super().__delitem__(index)
        self._totals = self._totals[
            : len(self) // BLOCK_EPISODES + 1
        ]  # only its end is ever deleted

    @property
    def totals(self) -> tuple[int, ...]:
        known, whole = (
            (len(self._totals) - 1) * BLOCK_EPISODES,
            len(self) // BLOCK_EPISODES * BLOCK_EPISODES,
        )
        if whole > known:
            sums = (
                np.asarray(self)[known:whole]
                .reshape(-1, BLOCK_EPISODES)
                .sum(axis=1, dtype=np.int64)
            )
            self._totals += tuple((self._totals[-1] + sums.cumsum()).tolist())
        return self._totals


class Curve(NamedTuple):
    """The learning curve: each finished episode's length, return and change of the table."""

    moves: Lengths
    returns: "array[float]"  # undiscounted
    changes: "array[float]"  # NaN where the learner does not say

    @classmethod
    def empty(cls) -> "Curve":
        return cls(Lengths("I"), array("f"), array("f"))

    def steps_in(self, episodes: int) -> int:
        """How many moves the first `episodes` took."""
        block = min(episodes, len(self.moves)) // BLOCK_EPISODES
        rest = np.asarray(self.moves[block * BLOCK_EPISODES : episodes])
        return self.moves.totals[block] + int(rest.sum(dtype=np.int64))

    def episodes_by(self, step: int) -> int:
        """How many were finished after `step` moves."""
        totals = self.moves.totals
        block = max(0, bisect_right(totals, step) - 1)
        ends = np.cumsum(
            self.moves[block * BLOCK_EPISODES : (block + 1) * BLOCK_EPISODES], dtype=np.int64
        )
        return block * BLOCK_EPISODES + int(
            np.searchsorted(ends, step - totals[block], side="right")
        )

    def extend(self, *columns: ArrayLike) -> None:
        ours: list[array[Any]] = [self.moves, self.returns, self.changes]
        for column, numbers in zip(ours, columns, strict=True):
            column.frombytes(np.asarray(numbers, dtype=column.typecode).tobytes())

    def copy(self) -> "Curve":
        return Curve(Lengths("I", self.moves), self.returns[:], self.changes[:])

    def cut(self, episodes: int) -> None:
        for column in self:
            del column[episodes:]

    def means(self, column: str, edges: list[int]) -> Floats:
        """The column's mean between each pair of neighbouring episode counts."""
        values = np.asarray(getattr(self, column))
        if len(edges) < 2:
            return np.zeros(0)
        if edges[-1] < 100_000:  # reduceat is quicker, but copies the column to change its type
            sums = np.add.reduceat(values[: edges[-1]], edges[:-1], dtype=float)
        else:
            sums = np.array([values[a:b].sum(dtype=float) for a, b in pairwise(edges)])
        return np.asarray(sums / np.diff(edges))


def even_edges(episodes: int, bins: int, extent: int | None = None) -> list[int]:
    """Equal bins, of which at most `bins` would cover `extent`. The last may be narrower."""
    width = math.ceil((extent or episodes) / bins)
    return [*range(0, episodes, width), episodes]


def metric_column(world: World, plans: bool = False) -> str:
    """Return the column that shows progress. Moves do only where each episode ends at a goal."""
    if plans:
        return "changes"
    return "returns" if world.has_hazards or not world.has_goal else "moves"
