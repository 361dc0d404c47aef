"""Every change of one entry of a table, from the first move to the furthest reached."""

from array import array
from bisect import bisect_right
from collections.abc import Sequence
from typing import overload

import numpy as np

from maze_tui.learners.updates import Entry, Update
from maze_tui.training.probes import differs
from maze_tui.training.stepping import UNLIMITED
from maze_tui.training.timeline import Timeline


class EntryHistory(Sequence[Update]):
    """An entry's changes, which `go` finds. They may be millions, so each is made as it is read."""

    def __init__(self, timeline: Timeline, entry: Entry) -> None:
        self._timeline, self.entry = timeline, entry
        self.searched, self.total = 0, timeline.frontier  # moves
        self._steps = array("q")
        self._values = array("d")  # the first, and the one after each change

    def go(self, max_steps: int = UNLIMITED) -> bool:
        """Look at up to `max_steps` moves. Return whether all have been seen."""
        while self.searched < self.total:
            samples = self._timeline.sample([self.entry], self.searched, self.total, max_steps)
            if samples.last > samples.first:
                values = np.asarray(samples.columns[self.entry], dtype=float)
                changes = np.flatnonzero(differs(values[:-1], values[1:])) + 1
                if not self._values:
                    self._values.append(values[0])
                self._values.frombytes(values[changes].tobytes())
                self._steps.frombytes((samples.first + changes).astype(np.int64).tobytes())
                self.searched = samples.last
            if max_steps < UNLIMITED:
                break
        return self.searched >= self.total

    def count_by(self, step: int) -> int:
        """Return how many changes there were up to `step`."""
        return bisect_right(self._steps, step)

    def __len__(self) -> int:
        return len(self._steps)

    @overload
    def __getitem__(self, index: int) -> Update: ...
    @overload
    def __getitem__(self, index: slice) -> list[Update]: ...
    def __getitem__(self, index: int | slice) -> Update | list[Update]:
        at = range(len(self))[index]
        if isinstance(at, range):
            return [self[each] for each in at]
        return Update(self._steps[at], *self.entry, self._values[at], self._values[at + 1])
