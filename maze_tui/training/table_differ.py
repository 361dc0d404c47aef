"""Turns the writes of a learner into records that have the old value and the new."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from maze_tui.learners.base import Learner
from maze_tui.learners.causes import Backup
from maze_tui.learners.updates import WHOLE_ROW, Update
from maze_tui.training.trainer_state import TrainerState


class TableDiffer:
    """The learner's listener. It compares the tables with its copies, and makes the `Update`s."""

    def __init__(self, trainer: TrainerState) -> None:
        self._trainer = trainer
        self._copies = self._read()
        self._updates: list[Update] = []
        self._copied_at = _identity_of(trainer)

    def is_up_to_date(self, trainer: TrainerState) -> bool:
        return self._copied_at == _identity_of(trainer)

    @contextmanager
    def listening(self) -> Iterator[list[Update]]:
        """Yield a list, which has the block's updates once the block is over."""
        trainer, self._updates = self._trainer, []
        config = (trainer.world, trainer.settings)
        trainer.learner.is_watched, trainer.learner._listener = True, self
        try:
            yield self._updates
        finally:
            trainer.learner.is_watched = False
        if config == (trainer.world, trainer.settings):  # a change writes with no note
            if not trainer.adapter.notes_every_write:
                self._compare()
            self._copied_at = _identity_of(trainer)

    def note(self, table: str, state: int, action: int, cause: object) -> None:
        """Record what the learner has just written. Other tables may have changed along with it."""
        trainer, step = self._trainer, self._trainer.stepper.step_under_way()
        if isinstance(cause, Backup):
            cause = cause._replace(q_row=tuple(cause.q_row))
        if table in self._tables:
            row = self._tables[table].row(state)
            for each in trainer.world.actions[state] if action == WHOLE_ROW else [action]:
                self._record(step, table, state, each, row[each], cause)
        if trainer.adapter.notes_every_write:  # otherwise tables are read only between moves
            for name in [name for name in self._tables if name != table]:
                old = self._copies[name][state].tolist()
                for each, number in enumerate(self._tables[name].row(state)):
                    if number != old[each]:
                        self._record(step, name, state, each, number, None)

    def _read(self) -> dict[str, Any]:
        trainer, derived = self._trainer, self._trainer.learner_class.derived
        with trainer.adapter.inspecting():
            self._tables = {n: t for n, t in trainer.adapter.tables().items() if n not in derived}
            return {name: table.array(trainer.world.cells) for name, table in self._tables.items()}

    def _compare(self) -> None:
        """Record all that the last move wrote with no note."""
        trainer, step = self._trainer, self._trainer.steps
        for name, new in self._read().items():
            old = self._copies.setdefault(name, new)
            if old.shape == new.shape:
                differs = (old != new) & ~(np.isnan(old) & np.isnan(new))
                for state, action in np.argwhere(differs).tolist():
                    self._record(step, name, state, action, new[state, action], None)
        name = next((n for n, copy in self._copies.items() if n != "π" and copy.shape[1] > 1), "")
        if name and learns_from_each_move(trainer) and not self._updates:
            (move,) = trainer.moves_between(step - 1, step)  # it may have written the same again
            same = self._copies[name][move.state, move.action]
            self._record(step, name, move.state, move.action, same, None)

    def _record(
        self, step: int, table: str, state: int, action: int, after: float, cause: object
    ) -> None:
        copy = self._copies[table]
        before, copy[state, action] = copy.item(state, action), after
        self._updates.append(
            Update(step, table, state, action, before, float(after), cause, copy.shape[1] > 1)
        )


def _identity_of(trainer: TrainerState) -> object:
    return trainer, trainer.steps, trainer.world, trainer.settings


def learns_from_each_move(trainer: TrainerState) -> bool:
    return trainer.learner_class.observe is not Learner.observe
