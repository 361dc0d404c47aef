"""The one interface through which training reaches a learner, built in or a user's."""

import copy
from contextlib import AbstractContextManager, nullcontext
from typing import Any

from maze_tui.learners.base import Learner
from maze_tui.learners.options import Settings
from maze_tui.learners.updates import Table
from maze_tui.world.exact import Floats

Fingerprint = dict[str, str]  # a digest of each attribute that holds something learnt


class LearnerAdapter:
    """The adapter of a built-in learner, which needs no care. `user_learners` has the other."""

    can_checkpoint = True  # `Learner.saved` names all its state
    can_compile = True
    notes_every_write = True  # by `Learner.note_cause`

    def __init__(self, learner: Learner) -> None:
        self.learner = learner
        self.agent: Any = learner  # whose `choose`, `observe` and `finish` the loop calls

    def running(self) -> AbstractContextManager[None]:
        """Return the context for every call in which the learner acts or learns."""
        return nullcontext()

    def inspecting(self) -> AbstractContextManager[None]:
        """Return the context for calls that only read the learner, and must not change the run."""
        return nullcontext()

    def check_settings(self, settings: Settings) -> None:
        """Raise InputError if the learner would refuse `settings`."""
        copy.copy(self.learner).configure(settings)

    def tables(self) -> dict[str, Table]:
        """Return the tables, the main one first. Call this, and read them, while `inspecting`."""
        tables = self._all_tables()
        first = type(self.learner).first_table
        return {first: tables[first], **tables} if first in tables else tables

    def _all_tables(self) -> dict[str, Table]:
        return self.learner.tables()

    def safe_tables(self) -> dict[str, Table]:
        """Return `tables` that can be read in any context, until the learner next learns."""
        return self.tables()

    def policy(self) -> tuple[Floats, float | None]:
        """Return π for every state, and ε if the learner explores by it."""
        return self.learner.whole_policy(), self.learner.random_share()

    def fingerprint(self) -> Fingerprint:
        """Return what a replay can be checked against, where no checkpoint can be made."""
        return {}

    def differences(self, recorded: Fingerprint) -> list[str]:
        """Return the attributes that are not as `recorded`."""
        return []
