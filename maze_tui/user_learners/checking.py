"""Checks on what a user's learner returns, so that a wrong answer is named as such."""

import math
from collections.abc import Sequence
from typing import Any

from maze_tui.errors import LearnerError
from maze_tui.language import _
from maze_tui.learners.base import Learner
from maze_tui.learners.updates import Row
from maze_tui.user_learners.ties import breaks_own_ties, count_choice
from maze_tui.world.exact import Floats, solver_for
from maze_tui.world.mdp import Move, World


class CheckedLearner:
    """A user's learner as the loop calls it, with each answer checked."""

    def __init__(self, learner: Any) -> None:
        self.learner, self._breaks_own_ties = learner, breaks_own_ties(learner)

    def choose(self, state: int) -> int:
        action = self._action(self.learner.choose(state), "choose", state)
        if self._breaks_own_ties:
            count_choice(self.learner, state, action)
        return action

    def back_up(self, state: int) -> int:
        return self._action(self.learner.back_up(state), "back_up", state)

    def _action(self, action: Any, method: str, state: int) -> int:
        actions = self.learner.maze.actions[state]
        try:
            if action in actions:
                return int(action)
        except ValueError:  # an array
            pass
        raise LearnerError(
            _(
                "{learner}.{method} returned {action!r} in S{state}, where the actions are "
                "{actions}. Pick from self.maze.actions[state].",
                learner=type(self.learner).__name__,
                method=method,
                action=action,
                state=state,
                actions=actions,
            )
        )

    def observe(self, move: Move) -> None:
        self.learner.observe(move)

    def finish(self, episode: Sequence[Move]) -> float:
        change = self.learner.finish(episode)
        try:
            return math.nan if change is None else float(change)
        except (TypeError, ValueError):
            raise LearnerError(
                _(
                    "{learner}.finish must return a number or None, not {change!r}",
                    learner=type(self.learner).__name__,
                    change=change,
                )
            ) from None


def checked_row(row: Row, table: str, world: World) -> Row:
    """Return a row of the user's `table` as plain numbers."""
    try:
        numbers = [each if type(each) is int else float(each) for each in row]
    except (TypeError, ValueError):
        numbers = []
    if len(numbers) not in (1, world.action_count):
        raise LearnerError(
            _("{table} needs a number for each action, not {row!r:.60}", table=table, row=row)
        )
    return numbers


def check_policy(pi: Floats, learner: Learner) -> None:
    """Raise LearnerError unless π is a distribution in each state that can be reached."""
    solver = solver_for(learner.maze)
    rows = pi[solver.states]
    valid = (rows >= 0).all(axis=1) & (abs((rows * solver.exists.T).sum(axis=1) - 1) < 1e-6)
    valid &= abs(rows.sum(axis=1) - 1) < 1e-6
    if not valid.all():
        state = learner.maze.states[int(valid.argmin())]
        raise LearnerError(
            _(
                "{learner}.policy({state}) gave {row}, which is not a distribution over the "
                "actions {actions}",
                learner=type(learner).__name__,
                state=state,
                row=pi[state].round(3).tolist(),
                actions=learner.maze.actions[state],
            )
        )
