"""A table over time: any entries, at any steps, with no replay."""

from typing import Any

import numpy as np

from maze_tui.debugger.trace import Array


class TableHistory:
    """The writes to a table, in order. A write's step is the number of moves before it."""

    def __init__(self, initial: Array, step: Array, entry: Array, after: Array) -> None:
        self.initial, self.step, self.entry, self.after = initial, step, entry, after
        self._span = int(step.max(initial=0)) + 1
        keys = entry.astype(np.int64) * self._span + step
        order = np.argsort(keys, kind="stable")
        self._keys, self._values = keys[order], after[order]
        del keys
        earlier = np.roll(self._values, 1)
        is_first = np.diff(entry[order], prepend=-1) != 0
        earlier[is_first] = initial[entry[order[is_first]]]
        self.before = np.empty_like(after)
        self.before[order] = earlier

    def at(self, entries: Any, steps: Any) -> Array:
        """Return the values once `steps` moves have been learnt from. The two are broadcast."""
        entries, steps = np.broadcast_arrays(np.asarray(entries, dtype=np.int64), steps)
        if not len(self._keys):
            return np.asarray(self.initial[entries])
        first = entries * self._span
        found = np.searchsorted(self._keys, first + np.minimum(steps, self._span - 1), "right") - 1
        is_written = (found >= 0) & (self._keys[found] >= first)
        return np.asarray(np.where(is_written, self._values[found], self.initial[entries]))

    def count(self, write: int) -> int:
        """Return how often the entry of a write has been written by the end of its step."""
        first = int(self.entry[write]) * self._span
        begin, end = np.searchsorted(self._keys, [first, first + int(self.step[write]) + 1])
        return int(end - begin)

    def during(self, step: int) -> range:
        """Return the writes that followed move `step`."""
        bounds = np.array([step, step + 1], dtype=self.step.dtype)
        return range(*np.searchsorted(self.step, bounds).tolist())
