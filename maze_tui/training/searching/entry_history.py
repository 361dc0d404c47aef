"""Every change of one entry of a table, from the first move to the furthest reached."""

from collections.abc import Iterator

import numpy as np

from maze_tui.learners.updates import Update
from maze_tui.training.searching.condition_terms import Entry, differs
from maze_tui.training.searching.scanning import scanner_for
from maze_tui.training.timeline import ENDLESS, Timeline


class EntryHistory:
    """`writes` grows as `go` is called. The timeline stays where it is."""

    def __init__(self, timeline: Timeline, table: str, state: int, action: int) -> None:
        self.entry = Entry(table, state, action)
        self.writes: list[Update] = []
        self._effort = 0
        self._work = self._scan(timeline, timeline.frontier)

    def go(self, effort: int = ENDLESS) -> bool:
        """Look at about `effort` moves. Returns whether all have been seen."""
        self._effort = max(1, effort)
        return all(self._effort > 0 for _ in self._work)

    def _scan(self, timeline: Timeline, last: int) -> Iterator[None]:
        scanner = scanner_for(timeline, frozenset([self.entry]), may_move=False)
        twin = scanner.timeline
        while not twin.seek(0, self._effort):
            self._effort = 0
            yield
        while (first := twin.steps) < last and not twin.stopped_by:
            values = scanner.read_on(min(self._effort, last - first))[self.entry]
            changes = np.flatnonzero(differs(values[:-1], values[1:]))
            columns = (first + 1 + changes, values[changes], values[changes + 1])
            self.writes += (
                Update(step, *self.entry, before, after)
                for step, before, after in zip(*(each.tolist() for each in columns), strict=True)
            )
            self._effort -= max(1, twin.steps - first)
            yield
