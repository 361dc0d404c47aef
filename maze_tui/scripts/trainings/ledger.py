"""A table over time: any entries, at any steps, with no replay."""

from typing import Any

import numpy as np

from maze_tui.scripts.tape import Array


class Ledger:
    """A write's step is the number of moves before it. Wipes come last within their step."""

    def __init__(
        self, initial: Array, step: Array, entry: Array, after: Array, is_wipe: Array, line: Array
    ) -> None:
        self.initial = initial
        self._span = 2 * int(step.max(initial=0)) + 2
        keys = entry.astype(np.int64) * self._span + 2 * step + is_wipe
        order = np.argsort(keys, kind="stable")
        self._keys, self._values = keys[order], after[order]
        del keys
        earlier = np.roll(self._values, 1)
        is_first = np.diff(entry[order], prepend=-1) != 0
        earlier[is_first] = initial[entry[order[is_first]]]
        before = np.empty_like(after)
        before[order] = earlier
        # From here on, only real changes, in the order in which they were made.
        real = (before != after) & ~(np.isnan(before) & np.isnan(after))
        kept = slice(None) if real.all() else real
        self.step, self.entry, self.line = step[kept], entry[kept], line[kept]
        self.before, self.after, self.is_wipe = before[kept], after[kept], is_wipe[kept]

    def at(self, entries: Any, steps: Any, wiped: bool = True) -> Array:
        """The values once `steps` moves have been learnt from. The two arrays are broadcast."""
        entries = np.asarray(entries, dtype=np.int64)
        times = np.minimum(2 * np.asarray(steps, dtype=np.int64) + wiped, self._span - 1)
        entries, times = np.broadcast_arrays(entries, times)
        if not len(self._keys):
            return np.asarray(self.initial[entries])
        first = entries * self._span
        found = np.searchsorted(self._keys, first + times, side="right") - 1
        is_written = (found >= 0) & (self._keys[found] >= first)
        return np.asarray(np.where(is_written, self._values[found], self.initial[entries]))

    def during(self, step: int) -> range:
        """The changes that followed move `step`."""
        bounds = np.array([step, step + 1], dtype=self.step.dtype)
        return range(*np.searchsorted(self.step, bounds).tolist())
