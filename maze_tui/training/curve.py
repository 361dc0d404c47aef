"""Three numbers for each finished episode, kept small enough for millions."""

import math
from array import array
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from maze_tui.world.exact import Floats
from maze_tui.world.maze import Maze


class Curve(NamedTuple):
    moves: "array[int]"
    returns: "array[float]"  # undiscounted
    changes: "array[float]"  # NaN where the learner does not say

    @classmethod
    def empty(cls) -> "Curve":
        return cls(array("I"), array("f"), array("f"))

    def steps_in(self, episodes: int) -> int:
        """How many moves the first `episodes` took."""
        return int(np.asarray(self.moves)[:episodes].sum(dtype=np.int64))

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


def telling_column(maze: Maze) -> str:
    """A short episode is only a good one where it cannot end in a fall."""
    return "returns" if maze.has_hazards else "moves"
