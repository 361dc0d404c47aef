"""Moments that are kept, so that going back replays only a little."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from maze_tui.learners.options import Settings
from maze_tui.training.moment import Moment
from maze_tui.training.own import plain_data
from maze_tui.training.own.sandbox import Contents
from maze_tui.training.stepping import Stepper
from maze_tui.world.arrays import Records, as_moves
from maze_tui.world.mdp import Move, World

MAX_BYTES = 24_000_000
SHARE = 32  # a replay covers at most this part of the run
LEAST_GAP = 4096
PASSING = 4  # checkpoints that are kept only while they are the newest


@dataclass(frozen=True)
class Checkpoint:
    maze: World
    settings: Settings
    stepper: dict[str, Any]  # numbers and arrays, by attribute
    moves: list[Move] | Records  # of the last two episodes
    rng: tuple[Any, ...]
    learner: dict[str, Any] = field(default_factory=dict)  # what a built-in learner declares
    plain: dict[str, Any] | None = None  # a user's learner, from a version 1 file
    in_place: tuple[Moment, Contents, Any] | None = None  # a user's learner, and its generators

    @classmethod
    def of(cls, now: Moment) -> "Checkpoint":
        stepper, learner = now.stepper, now.learner
        moves: Any = stepper.moves[stepper.previous_began - stepper.forgotten :]
        version, words, spare = stepper.rng.getstate()
        rng = (version, np.array(words, dtype=np.uint32), spare)
        shared = (now.maze, now.settings, _values(stepper, Stepper.saved), moves.copy(), rng)
        if not now.own_code:
            return cls(*shared, learner=_values(learner, learner.saved))
        contents = Contents(learner, now.own_code.files)
        return cls(*shared, in_place=(now, contents, now.own_code.generators))

    @property
    def step(self) -> int:
        return int(self.stepper["steps"])

    @property
    def size(self) -> int:
        values = [*self.stepper.values(), *self.learner.values(), self.rng[1]]
        held = self.in_place[1].size if self.in_place else 0
        moves = len(self.moves) * (8 if isinstance(self.moves, list) else self.moves.itemsize)
        return held + moves + sum(getattr(value, "nbytes", 8) for value in values)

    @property
    def can_restore(self) -> bool:
        return not self.in_place or self.in_place[1].can_restore

    def restore(self, now: Moment) -> None:
        """`now` is the moment that it was taken from, or a new one with its world and settings."""
        now.adopt(self.maze, self.settings)
        stepper = now.stepper
        if self.in_place and now.own_code:
            self.in_place[1].restore()
            now.own_code.generators = self.in_place[2]
        if self.plain is not None:
            plain_data.set_attributes(now.learner, self.plain, self.maze)
        for owner, values in (stepper, self.stepper), (now.learner, self.learner):
            for name, value in values.items():
                setattr(owner, name, value.tolist() if isinstance(value, np.ndarray) else value)
        stepper.moves = self.moves.copy() if isinstance(self.moves, list) else as_moves(self.moves)
        stepper.forgotten, stepper.is_closing = stepper.previous_began, False
        stepper.lengths, stepper.returns, stepper.changes = [], [], []
        stepper.rng.setstate((self.rng[0], tuple(self.rng[1].tolist()), self.rng[2]))


def _values(owner: object, names: tuple[str, ...]) -> dict[str, Any]:
    values = {name: getattr(owner, name) for name in names}
    return {n: np.array(v) if isinstance(v, list | np.ndarray) else v for n, v in values.items()}


class Checkpoints:
    """They grow further apart as the run grows longer, or as they take too much room."""

    def __init__(self, maze: World) -> None:
        self.gap = max(LEAST_GAP, 64 * len(maze.states))
        self.kept: dict[int, Checkpoint] = {}
        self.passing: dict[int, Checkpoint] = {}

    def copy(self) -> "Checkpoints":
        """A user's learner is restored in place, so two runs cannot share its checkpoints."""
        twin = object.__new__(Checkpoints)
        twin.gap = self.gap
        twin.kept, twin.passing = (
            {step: each for step, each in pile.items() if not each.in_place}
            for pile in (self.kept, self.passing)
        )
        return twin

    def before(self, step: int) -> list[Checkpoint]:
        """Those at or before `step`, the latest first."""
        found = self.kept | self.passing
        return [found[at] for at in sorted(found, reverse=True) if at <= step]

    def latest_step(self, step: int) -> int:
        return max((at for at in (*self.kept, *self.passing) if at <= step), default=0)

    def next_due(self, now: Moment) -> int:
        last = max(self.kept, default=0)
        if last > now.steps:
            last = max((at for at in self.kept if at <= now.steps), default=0)
        return last + max(self.gap, last // SHARE, now.steps - now.stepper.previous_began)

    def keep(self, checkpoint: Checkpoint) -> None:
        self.kept[checkpoint.step] = checkpoint
        if len(self.kept) > 4 and len(self.kept) * checkpoint.size > MAX_BYTES:
            self.kept = self.thinned(len(self.kept) // 2)
            self.gap = max(self.gap, max(self.kept) // len(self.kept))

    def thinned(self, count: int) -> dict[int, Checkpoint]:
        """About `count`, evenly spread. One from an old file cannot be made again, so it stays."""
        width = max(self.kept, default=0) // count + 1
        firsts = {step // width: step for step in sorted(self.kept, reverse=True)}.values()
        return {
            at: each for at, each in self.kept.items() if at in firsts or each.plain is not None
        }

    def keep_passing(self, checkpoint: Checkpoint) -> None:
        self.passing = dict([*self.passing.items(), (checkpoint.step, checkpoint)][-PASSING:])

    def forget_after(self, step: int) -> None:
        self.kept = {at: each for at, each in self.kept.items() if at <= step}
        self.passing = {at: each for at, each in self.passing.items() if at <= step}
