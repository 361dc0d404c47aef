"""Every change of one entry of a table, from the first move to the furthest reached."""

from collections.abc import Iterator

import numpy as np

from maze_tui.learners.updates import Update
from maze_tui.training.condition_terms import Entry, Logged, differs, read
from maze_tui.training.conditions import MOST_AT_ONCE
from maze_tui.training.timeline import ENDLESS, Timeline


class EntryHistory:
    """`writes` grows as `go` is called. A live run is replayed on a copy, and stays where it is."""

    def __init__(self, timeline: Timeline, table: str, state: int, action: int) -> None:
        self.entry = Entry(table, state, action)
        self.writes: list[Update] = []
        self.last = timeline.frontier
        self.reached = 0
        self._effort = 0
        self._work = (
            self._from_log(timeline) if isinstance(timeline, Logged) else self._by_replay(timeline)
        )

    def go(self, effort: int = ENDLESS) -> bool:
        """Look at about `effort` moves. Returns whether all have been seen."""
        self._effort = max(1, effort)
        for cost in self._work:
            self._effort -= cost
            if self._effort <= 0:
                return False
        return True

    def _note(self, step: int, before: float, after: float) -> None:
        self.writes.append(Update(step, *self.entry, before, after))

    def _from_log(self, log: Logged) -> Iterator[int]:
        for first in range(0, self.last, MOST_AT_ONCE):
            self.reached = min(first + MOST_AT_ONCE, self.last)
            values = log.readings(self.entry, np.arange(first, self.reached + 1))
            for at in np.flatnonzero(differs(values[:-1], values[1:])).tolist():
                self._note(first + at + 1, float(values[at]), float(values[at + 1]))
            yield self.reached - first

    def _by_replay(self, timeline: Timeline) -> Iterator[int]:
        twin = timeline.copy()
        while not twin.seek(0, self._effort):
            yield self._effort
        after = read(twin, self.entry)
        while twin.steps < self.last and not twin.stopped_by:
            twin.advance(1)
            before, after, self.reached = after, read(twin, self.entry), twin.steps
            if differs(before, after):
                self._note(twin.steps, before, after)
            yield 1
