"""Copies of a trainer's state, kept so that going back replays only a little."""

import copy
import time
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

import numpy as np

from maze_tui.learners.options import Settings
from maze_tui.training import version_1_values
from maze_tui.training.stepping import Stepper
from maze_tui.training.trainer_state import TrainerState
from maze_tui.world.arrays import Records, as_moves
from maze_tui.world.mdp import Move, World

MAX_BYTES = 24_000_000
SHARE = 32  # a replay covers at most this part of the run
LEAST_GAP = 4096
RECENT_KEPT = 4
NEARBY = 1000  # moves; a replay that is no longer takes no time to speak of


@dataclass(frozen=True)
class Checkpoint:
    """All that a run needs in order to go on from one step."""

    world: World
    settings: Settings
    stepper: dict[str, Any]  # numbers and arrays, by attribute
    moves: list[Move] | Records  # of the last two episodes
    rng: tuple[Any, ...]
    learner: dict[str, Any]  # the attributes in `Learner.saved`
    plain: dict[str, Any] | None = None  # a user's learner, from a version 1 file

    @classmethod
    def of(cls, trainer: TrainerState) -> "Checkpoint":
        stepper, learner = trainer.stepper, trainer.learner
        moves: Any = stepper.moves[stepper.previous_began - stepper.first_kept_step :]
        version, words, spare = stepper.rng.getstate()
        return cls(
            trainer.world,
            trainer.settings,
            _values(stepper, Stepper.saved),
            moves.copy(),
            (version, np.array(words, dtype=np.uint32), spare),
            _values(learner, learner.saved),
        )

    @property
    def step(self) -> int:
        return int(self.stepper["steps"])

    @property
    def size(self) -> int:
        values = [*self.stepper.values(), *self.learner.values(), self.rng[1]]
        moves = len(self.moves) * (8 if isinstance(self.moves, list) else self.moves.itemsize)
        return moves + sum(getattr(value, "nbytes", 8) for value in values)

    def restore(self, trainer: TrainerState) -> None:
        """Put the state into a new `trainer`, which has this world and these settings."""
        stepper = trainer.stepper
        if self.plain is not None:
            version_1_values.set_attributes(trainer.learner, self.plain, self.world)
        for owner, values in (stepper, self.stepper), (trainer.learner, self.learner):
            for name, value in values.items():
                setattr(owner, name, value.tolist() if isinstance(value, np.ndarray) else value)
        stepper.moves = self.moves.copy() if isinstance(self.moves, list) else as_moves(self.moves)
        stepper.first_kept_step = stepper.previous_began
        stepper.rng.setstate((self.rng[0], tuple(self.rng[1].tolist()), self.rng[2]))


def _values(owner: object, names: tuple[str, ...]) -> dict[str, Any]:
    values = {name: getattr(owner, name) for name in names}
    return {n: np.array(v) if isinstance(v, list | np.ndarray) else v for n, v in values.items()}


class Checkpoints:
    """A run's checkpoints, by step. A user's learner gets none, and is replayed from the start.

    Those in `kept` grow further apart as the run grows longer, or as they take too much room.
    The few in `recent` lie near where the user has been looking.
    """

    def __init__(self, world: World) -> None:
        self.gap = max(LEAST_GAP, 64 * len(world.states))
        self.kept: dict[int, Checkpoint] = {}
        self.recent: dict[int, Checkpoint] = {}
        self._next_recent_time = 0.0

    def copy(self) -> "Checkpoints":
        twin = copy.copy(self)
        twin.kept, twin.recent = self.kept.copy(), self.recent.copy()
        return twin

    def latest_step(self, step: int) -> int:
        """Return the step of the last checkpoint at or before `step`, or else 0."""
        return max((at for at in (*self.kept, *self.recent) if at <= step), default=0)

    def latest(self, step: int) -> Checkpoint | None:
        return (self.kept | self.recent).get(self.latest_step(step)) if step >= 0 else None

    def next_due(self, trainer: TrainerState, taken: Collection[int]) -> int:
        """Return the step for the next checkpoint, or fingerprint, given those already `taken`."""
        last = max(taken, default=0)
        if last > trainer.steps:
            last = max((at for at in taken if at <= trainer.steps), default=0)
        return last + max(self.gap, last // SHARE, trainer.steps - trainer.stepper.previous_began)

    def keep(self, trainer: TrainerState) -> None:
        if not trainer.adapter.can_checkpoint:
            return
        self.kept[trainer.steps] = checkpoint = Checkpoint.of(trainer)
        if len(self.kept) > 4 and len(self.kept) * checkpoint.size > MAX_BYTES:
            self.kept = self.thinned(len(self.kept) // 2)
            self.gap = max(self.gap, max(self.kept) // len(self.kept))

    def thinned(self, count: int) -> dict[int, Checkpoint]:
        """Return about `count` of those in `kept`, evenly spread."""
        width = max(self.kept, default=0) // count + 1
        firsts = {step // width: step for step in sorted(self.kept, reverse=True)}.values()
        return {at: each for at, each in self.kept.items() if at in firsts}

    def keep_recent(self, trainer: TrainerState, unless_within: int = NEARBY) -> None:
        """Keep a recent checkpoint, unless there is one at most so many moves before."""
        is_far = trainer.steps - self.latest_step(trainer.steps) > unless_within
        if is_far and trainer.adapter.can_checkpoint:
            newest = (trainer.steps, Checkpoint.of(trainer))
            self.recent = dict([*self.recent.items(), newest][-RECENT_KEPT:])

    def keep_recent_if_due(self, trainer: TrainerState) -> None:
        """Keep a recent checkpoint, as often as a twentieth of the time allows."""
        began = time.perf_counter()
        if began > self._next_recent_time:
            self.keep_recent(trainer)
            self._next_recent_time = began + 20 * (time.perf_counter() - began)

    def forget_after(self, step: int) -> None:
        self.kept = {at: each for at, each in self.kept.items() if at <= step}
        self.recent = {at: each for at, each in self.recent.items() if at <= step}
