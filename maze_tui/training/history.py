"""What has happened in a run: its curve, and a log of what the user did to it."""

from bisect import bisect_right
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from maze_tui.learners.adapter import Fingerprint
from maze_tui.learners.options import Settings
from maze_tui.training.curve import Curve, even_edges
from maze_tui.training.stepping import UNLIMITED
from maze_tui.world.mdp import World

MAX_BRANCHES = 3
BRANCH_POINTS = 400


class Branch(NamedTuple):
    """The curve of a future that was abandoned."""

    episodes: list[int]
    values: list[float]


@dataclass
class History:
    """A run's episodes and events. Each dict is by step; call `events_changed` after adding."""

    curve: Curve = field(default_factory=Curve.empty)
    steered: dict[int, int] = field(default_factory=dict)  # the action taken from there
    forks: dict[int, Settings] = field(default_factory=dict)  # the settings from there on
    changes: dict[int, World] = field(default_factory=dict)  # the world from there on
    fingerprints: dict[int, Fingerprint] = field(default_factory=dict)  # of a user's learner
    branches: list[Branch] = field(default_factory=list)
    frontier: int = 0  # the furthest step reached
    ending: str | None = None  # why the run stopped there, if it did
    drops_update: bool = False  # whether the episode that ends there is not learnt from

    def __post_init__(self) -> None:
        self.events_changed()

    def events_changed(self) -> None:
        self._config_changes = sorted({*self.forks, *self.changes})
        self._event_steps = sorted({*self._config_changes, *self.steered, *self.fingerprints})

    def copy(self) -> "History":
        logs = {name: value.copy() for name, value in vars(self).items() if type(value) is dict}
        return replace(self, curve=self.curve.copy(), **logs)  # type: ignore[arg-type]

    def next_event_step(self, step: int) -> int:
        """The next step at which something other than a plain move is due."""
        if step in self.steered:
            return step + 1
        later = bisect_right(self._event_steps, step)
        due = [*self._event_steps[later : later + 1], self.frontier]
        if self.drops_update:
            due.append(self.frontier - 1)
        return min((at for at in due if at > step), default=UNLIMITED)

    def world_at(self, step: int) -> World | None:
        """Return the world of the last change up to `step`, if there was one."""
        return self.changes.get(max((at for at in self.changes if at <= step), default=-1))

    def config_changes(self, step: int) -> list[int]:
        """The steps, up to `step`, at which the settings or the world changed."""
        return self._config_changes[: bisect_right(self._config_changes, step)]

    def awaits_change(self, step: int) -> bool:
        return max(self.changes, default=0) > step

    def ending_at(self, step: int) -> str | None:
        return self.ending if step == self.frontier else None

    def abandon(self, step: int, episodes: int, column: str) -> None:
        """Forget what came after `step`, but for a sketch of its curve. New worlds stay due."""
        recorded = len(self.curve.moves)
        if recorded > episodes:
            edges = even_edges(recorded, BRANCH_POINTS)
            branch = Branch(edges[1:], self.curve.means(column, edges).tolist())
            self.branches = [*self.branches, branch][-MAX_BRANCHES:]
        self.curve.cut(episodes)
        self.steered = {at: action for at, action in self.steered.items() if at < step}
        self.forks = {at: settings for at, settings in self.forks.items() if at <= step}
        self.fingerprints = {at: each for at, each in self.fingerprints.items() if at < step}
        self.frontier, self.ending, self.drops_update = step, None, False
        self.events_changed()
