"""n-step Sarsa (Sutton and Barto, 7.2): the target is r₁ + γ·r₂ + … + γⁿ·Q(s′,a′)."""

from maze_tui.learners.sarsa.one_step import NEXT_Q
from maze_tui.learners.value import TERMINAL, ValueLearner
from maze_tui.world.mdp import Move


class NStepSarsa(ValueLearner):
    """The last n moves of an episode, and the update that sums their rewards."""

    n_step: int

    def setup(self) -> None:
        super().setup()
        self.time = 0  # moves in this episode; the last n are stored, at their time mod n
        self.states, self.actions = [0] * self.n_step, [0] * self.n_step
        self.rewards = [0.0] * self.n_step

    def store(self, move: Move) -> None:
        slot = self.time % self.n_step
        self.states[slot], self.actions[slot] = move.state, move.action
        self.rewards[slot] = move.reward
        self.time += 1

    def n_step_update(self, time: int, next_s: int, next_a: int) -> None:
        """Update the move made at `time`. `next_s` and `next_a` follow the latest move."""
        earned, discount = 0.0, 1.0
        for later in range(time, self.time):
            earned += discount * self.rewards[later % self.n_step]
            discount *= self.gamma
        s, a = self.states[time % self.n_step], self.actions[time % self.n_step]
        next_q = 0.0 if next_s == TERMINAL else self.q[next_s][next_a]
        self._td_update(s, a, earned, discount, next_s, next_q, NEXT_Q, self.time - time)

    def are_moves_sound(self) -> bool:
        return max(self.states) < self.maze.cells and max(self.actions) < self.maze.action_count
