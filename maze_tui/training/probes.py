"""What can be read at each step of a timeline, and conditions on that."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from maze_tui.learners.updates import Entry

# An entry; the last move's "state", "action", "reward" or "next_state"; "episode"; or "move".
Probe = Entry | str
Columns = dict[Probe, NDArray[Any]]
Test = Callable[[Columns, Columns], Any]  # of the values before each move, and after it


class Samples(NamedTuple):
    """The value of each probe at every step from `first` to `last`, both included."""

    first: int
    last: int
    columns: Columns

    def of_last_move(self) -> "Samples":
        columns = {probe: values[-2:] for probe, values in self.columns.items()}
        return Samples(self.last - 1, self.last, columns)


class Condition(NamedTuple):
    """A test of some probes, which holds or does not after each move."""

    probes: frozenset[Probe]
    test: Test

    def steps_in(self, samples: Samples) -> NDArray[np.intp]:
        """Return the steps after `samples.first` at which it holds."""
        before = {probe: values[:-1] for probe, values in samples.columns.items()}
        after = {probe: values[1:] for probe, values in samples.columns.items()}
        holds = np.broadcast_to(self.test(before, after), samples.last - samples.first)
        return np.flatnonzero(holds) + (samples.first + 1)


def differs(before: Any, after: Any) -> Any:
    """Compare numbers or arrays. NaN, which stands at a wall, does not differ from itself."""
    return (before != after) & ((before == before) | (after == after))
