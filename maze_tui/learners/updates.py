"""What a learner shows of itself: its tables, each change to them, and the reason for it."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import ArrayLike

from maze_tui.world.exact import Floats
from maze_tui.world.mdp import Move

Row = Sequence[float]
WHOLE_ROW = -1  # in place of an action


@dataclass(frozen=True)
class Table:
    """A number for each action of each state, or just one for each state."""

    row: Callable[[int], Row]
    before: Callable[[int], Row | None] = lambda state: None  # a timeline fills this in, for ▲▼
    whole: Callable[[], ArrayLike] | None = None  # a quicker way to all the rows

    def array(self, cells: int) -> Floats:
        """A copy, with a row for each state."""
        rows = self.whole() if self.whole else [self.row(state) for state in range(cells)]
        return np.array(rows, dtype=float).reshape(cells, -1)


class Update(NamedTuple):
    """One write to one entry. `before` and `after` are read from the table itself."""

    step: int  # the move that caused it, counted from 1 over the whole run
    table: str
    state: int
    action: int  # 0 in a table with one number for each state
    before: float
    after: float
    cause: object = None  # the numbers that the learner worked with, such as its target
    is_by_action: bool = True


@dataclass(frozen=True)
class Explanation:
    """An update, worked through for one state. NaN stands for a number that does not apply."""

    title: str
    sentence: str
    columns: Mapping[str, Row] = field(default_factory=dict)  # by heading; a number an action
    actions: Sequence[int] = ()  # the actions that get a line
    lead: str = ""  # the one thing to read first
    bars: Mapping[str, Row] = field(default_factory=dict)  # like columns, drawn as signed bars


class Entry(NamedTuple):
    """One number in a table. `action` is 0 in a table with one number for each state."""

    table: str
    state: int
    action: int


class StepUpdates(NamedTuple):
    """A move, and what the learner wrote because of it."""

    episode: int  # counted from 1
    move: Move
    updates: Sequence[Update]


class RecentUpdates:
    """The latest moves that wrote to a learner's tables, oldest first."""

    def __init__(self, steps: Iterable[StepUpdates] = ()) -> None:
        self.steps = list(steps)

    @property
    def latest(self) -> Sequence[Update]:
        """What the last of them wrote."""
        return self.steps[-1].updates if self.steps else ()

    def of(self, state: int) -> list[StepUpdates]:
        """Return those that wrote to `state`, each with only those writes."""
        return self._by_state.get(state, [])

    @cached_property
    def _by_state(self) -> dict[int, list[StepUpdates]]:
        index: dict[int, list[StepUpdates]] = {}
        for step in self.steps:
            written: dict[int, list[Update]] = {}
            for update in step.updates:
                written.setdefault(update.state, []).append(update)
            for state, updates in written.items():
                index.setdefault(state, []).append(step._replace(updates=updates))
        return index


class UpdateListener(Protocol):
    """Whoever is told of each write, and of its cause."""

    def note(self, table: str, state: int, action: int, cause: object) -> None: ...
