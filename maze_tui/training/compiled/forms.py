"""A stepper's two forms: lists for Python, arrays for compiled code. Either can be read."""

from collections.abc import Iterator, Sequence
from random import Random
from typing import Any, overload

import numpy as np

from maze_tui.training.compiled.containers import GrowingArray, MersenneTwister
from maze_tui.world.arrays import Records, as_moves, as_records
from maze_tui.world.mdp import Move


class RecordedMoves(Sequence[Move]):
    """Records that turn into moves only as they are read."""

    def __init__(self, records: Records) -> None:
        self._records = records

    def __len__(self) -> int:
        return len(self._records)

    @overload
    def __getitem__(self, index: int) -> Move: ...
    @overload
    def __getitem__(self, index: slice) -> list[Move]: ...
    def __getitem__(self, index: int | slice) -> Move | list[Move]:
        if isinstance(index, slice):
            return as_moves(self._records[index].copy())
        return Move(*self._records[index].item())

    def __iter__(self) -> Iterator[Move]:
        return iter(self[:])


def use_arrays(stepper: Any) -> None:
    """Turn the lists of a stepper and its learner into arrays. An empty one is one that grows."""
    moves = stepper.moves
    stepper.moves = GrowingArray(as_records(moves) if isinstance(moves, list) else moves[:])
    stepper.rng = stepper.learner.rng = MersenneTwister(stepper.rng)
    for owner in stepper, stepper.learner:
        for name, value in vars(owner).items():
            if isinstance(value, list):
                setattr(owner, name, np.array(value) if value else GrowingArray(np.zeros(0)))


def use_lists(stepper: Any) -> None:
    stepper.moves = as_moves(stepper.moves[:])
    state, stepper.rng = stepper.rng.getstate(), Random(0)
    stepper.rng.setstate(state)
    stepper.learner.rng = stepper.rng
    for owner in stepper, stepper.learner:
        for name, value in vars(owner).items():
            if isinstance(value, np.ndarray | GrowingArray):
                setattr(owner, name, value[:].tolist())
