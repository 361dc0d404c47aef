"""What it takes to return to any moment: checkpoints, and a log of what the user did."""

import gzip
import json
from bisect import bisect_right, insort
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from maze_tui.learners.options import Settings
from maze_tui.training.curve import Curve, even_edges

MAX_CHECKPOINTS = 128
MAX_CHECKPOINT_BYTES = 16_000_000
MAX_BRANCHES = 3
BRANCH_POINTS = 400


class Branch(NamedTuple):
    """The curve of a future that was abandoned."""

    episodes: list[int]
    values: list[float]


def compress(data: dict[str, Any]) -> bytes:
    text = json.dumps(data, separators=(",", ":"), check_circular=False)
    return gzip.compress(text.encode(), compresslevel=1, mtime=0)


def expand(checkpoint: bytes) -> Any:
    return json.loads(gzip.decompress(checkpoint))


@dataclass
class History:
    """Time is counted in steps: the moves made since the run began."""

    gap: int  # steps between checkpoints; it doubles whenever they take too much room
    checkpoints: dict[int, bytes] = field(default_factory=dict)
    curve: Curve = field(default_factory=Curve.empty)
    steered: dict[int, int] = field(default_factory=dict)  # the action taken from each step
    forks: dict[int, Settings] = field(default_factory=dict)  # the settings from each step on
    branches: list[Branch] = field(default_factory=list)
    frontier: int = 0  # the furthest step reached
    ending: str | None = None  # why the run stopped there, if it did

    def __post_init__(self) -> None:
        self._events = sorted({*self.steered, *self.forks})
        self.nearby: dict[int, bytes] = {}  # one passing checkpoint, close behind a rewind

    def log(self, step: int, event: int | Settings) -> None:
        if isinstance(event, dict):
            self.forks[step] = event
        else:
            self.steered[step] = event
        insort(self._events, step)

    def next_halt(self, step: int) -> int:
        """The next step at which something other than a plain move is due."""
        due = [step - step % self.gap + self.gap]
        later = bisect_right(self._events, step)
        due += self._events[later : later + 1]
        if step < self.frontier:
            due.append(self.frontier)
        return step + 1 if step in self.steered else min(due)

    def ending_at(self, step: int) -> str | None:
        return self.ending if step == self.frontier else None

    def wants_checkpoint(self, step: int, moves_held: int) -> bool:
        """Fewer while episodes are long, since a checkpoint holds two. None at a stop."""
        stride = self.gap << (moves_held // self.gap).bit_length()
        return step % stride == 0 and step not in self.checkpoints and not self.ending_at(step)

    def keep(self, step: int, checkpoint: bytes) -> None:
        self.checkpoints[step] = checkpoint
        kept = self.checkpoints
        while len(kept) > MAX_CHECKPOINTS or (
            len(kept) > 4 and sum(map(len, kept.values())) > MAX_CHECKPOINT_BYTES
        ):
            self.gap *= 2
            kept = {step: each for step, each in kept.items() if step % self.gap == 0}
        self.checkpoints = kept

    def latest_checkpoint(self, step: int) -> tuple[int, bytes]:
        return max(each for each in (self.checkpoints | self.nearby).items() if each[0] <= step)

    def abandon(self, step: int, episodes: int, column: str) -> None:
        """Forget what came after `step`, but for a sketch of its curve."""
        recorded = len(self.curve.moves)
        if recorded > episodes:
            edges = even_edges(recorded, BRANCH_POINTS)
            branch = Branch(edges[1:], self.curve.means(column, edges).tolist())
            self.branches = [*self.branches, branch][-MAX_BRANCHES:]
        self.curve.cut(episodes)
        self.checkpoints = {at: each for at, each in self.checkpoints.items() if at <= step}
        self.steered = {at: action for at, action in self.steered.items() if at < step}
        self.forks = {at: settings for at, settings in self.forks.items() if at <= step}
        self.frontier, self.ending = step, None
        self.__post_init__()
