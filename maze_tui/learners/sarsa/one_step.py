"""Sarsa (Sutton and Barto, 6.4): Q(s,a) ← Q(s,a) + η·(r + γ·Q(s′,a′) − Q(s,a))."""

from maze_tui.language import N_
from maze_tui.learners.value import TERMINAL, ValueLearner

NEXT_Q = N_("the Q of its next action")


class OneStepSarsa(ValueLearner):
    """Sarsa's plain update, from the five things that it is named after."""

    on_policy = True

    def one_step_update(self, s: int, a: int, r: float, next_s: int, next_a: int) -> float:
        """Update Q(s,a). Return the TD error."""
        next_q = 0.0 if next_s == TERMINAL else self.q[next_s][next_a]
        return self._td_update(s, a, r, self.gamma, next_s, next_q, NEXT_Q, 1)
