"""The sampler, which the loop calls after each move to read some entries of the tables."""

from collections.abc import Sequence

from maze_tui.learners.adapter import LearnerAdapter
from maze_tui.learners.updates import Entry


class Sampler:
    """The sampler for Python, and for any learner. `values` has each move's entries in turn."""

    def __init__(self, adapter: LearnerAdapter, entries: Sequence[Entry]) -> None:
        self._adapter, self._entries = adapter, entries
        with adapter.inspecting():
            self._tables = adapter.tables()
        self.values: list[float] = []

    def sample(self) -> None:
        with self._adapter.inspecting():
            for table, state, action in self._entries:
                self.values.append(self._tables[table].row(state)[action])
