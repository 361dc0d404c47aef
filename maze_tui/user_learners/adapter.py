"""The adapter of a user's learner, which may keep any state, fail, or give wrong answers."""

import random
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import cache

import numpy as np

from maze_tui.errors import LearnerError
from maze_tui.language import _
from maze_tui.learners.adapter import Fingerprint, LearnerAdapter
from maze_tui.learners.options import Settings
from maze_tui.learners.updates import Row, Table
from maze_tui.user_learners.checking import CheckedLearner, check_policy, checked_row
from maze_tui.user_learners.fingerprint import fingerprint, unlike
from maze_tui.user_learners.found_tables import found_tables
from maze_tui.user_learners.isolation import UserCode
from maze_tui.user_learners.ties import breaks_own_ties, preferences, with_ties_broken
from maze_tui.world.exact import Floats
from maze_tui.world.mdp import World

ROWS_AT_ONCE = 16  # since each call into the user's code has a cost


class UserLearnerAdapter(LearnerAdapter):
    """A new learner of the class that `code` has loaded. To rewind it, load another and replay."""

    can_checkpoint = can_compile = notes_every_write = False

    def __init__(self, code: UserCode, world: World, rng: random.Random, settings: Settings):
        self._code, self._rng = code, rng
        with code.running():
            super().__init__(code.learner_class(world, rng, settings))
        self.agent = CheckedLearner(self.learner)
        if any(isinstance(value, random.SystemRandom) for _name, value in self._variables()):
            raise LearnerError(_("a SystemRandom cannot be seeded or rewound. Draw from self.rng."))

    def running(self) -> AbstractContextManager[None]:
        return self._code.running()

    @contextmanager
    def inspecting(self) -> Iterator[None]:
        state = self._rng.getstate()
        try:
            with self._code.running(keeps_generators=False):
                yield
        finally:
            self._rng.setstate(state)

    def check_settings(self, settings: Settings) -> None:
        """Accept any: the user's code is not called on trial."""

    def _all_tables(self) -> dict[str, Table]:
        learner = self.learner
        tables = {"π": Table(learner.policy), **learner.tables(), **found_tables(learner)}
        if breaks_own_ties(learner):
            tables["π"] = Table(lambda s: with_ties_broken(learner.policy(s), preferences(learner)))
        return {name: _where_it_acts(table, learner.maze) for name, table in tables.items()}

    def safe_tables(self) -> dict[str, Table]:
        with self.inspecting():
            return {name: self._checked(name, table) for name, table in self.tables().items()}

    def _checked(self, name: str, table: Table) -> Table:
        world = self.learner.maze

        @cache
        def block(number: int) -> list[Row]:
            states = range(world.cells)[number * ROWS_AT_ONCE :][:ROWS_AT_ONCE]
            with self.inspecting():
                return [checked_row(table.row(state), name, world) for state in states]

        return Table(lambda state: block(state // ROWS_AT_ONCE)[state % ROWS_AT_ONCE])

    def policy(self) -> tuple[Floats, float | None]:
        with self.inspecting():
            pi, epsilon = super().policy()
        if preferred := preferences(self.learner):
            pi = np.array([with_ties_broken(row, preferred) for row in pi.tolist()])
        check_policy(pi, self.learner)
        return pi, epsilon

    def fingerprint(self) -> Fingerprint:
        """Return none while a call is under way, as when the learner is stuck."""
        if self._code.is_running:
            return {}
        return fingerprint(self.learner, self._variables(), self._rng)

    def differences(self, recorded: Fingerprint) -> list[str]:
        found, states = self.fingerprint(), self.learner.maze.states
        differing = unlike(recorded, found)
        if differing:
            # A cache that `policy` fills depends on what was on show, and is not learnt.
            for asked in states, states[:1]:
                with self.inspecting():
                    for state in asked:
                        self.learner.policy(state)
                differing -= unlike(found, self.fingerprint())
        return sorted(differing, key=lambda name: (name == "rng", name))

    def _variables(self) -> list[tuple[str, object]]:
        """Return the globals of the user's modules, and the attributes of class and learner."""
        owners = [*self._code.modules.values(), type(self.learner), self.learner]
        return [item for owner in owners for item in vars(owner).items()]


def _where_it_acts(table: Table, world: World) -> Table:
    """Return `table`, such that the learner is asked only about states in which it acts."""

    def row(state: int) -> Row:
        return table.row(state) if world.actions[state] else [0.0] * len(table.row(world.start))

    return Table(row, whole=table.whole)
