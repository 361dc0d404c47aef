"""Stands between the loop and a user's learner, so that a wrong answer is named as such."""

import math
from collections.abc import Sequence
from typing import Any

from maze_tui.errors import LearnerError
from maze_tui.language import _
from maze_tui.learners.ties import breaks_own_ties, count_choice
from maze_tui.world.mdp import Move


class Checked:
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
