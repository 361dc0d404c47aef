"""What the policy learners share: preferences θ, and π = softmax(βθ)."""

from math import exp
from typing import ClassVar

import numpy as np

from maze_tui.language import N_
from maze_tui.learners.base import Learner
from maze_tui.learners.options import Option
from maze_tui.learners.rows import initialize_actions, sample_action, zeros
from maze_tui.learners.updates import Row
from maze_tui.world.exact import Floats
from maze_tui.world.mdp import World

POLICY_ETA = Option("eta", 0.1, N_("step size"), symbol="η", aliases=("alpha",))
BETA = Option("beta", 1.0, N_("inverse temperature of the softmax"))


class SoftmaxLearner(Learner):
    """The base of policy learners. Change a row of `theta`, then call `softmax` for its state."""

    change_name = "Σ|Δπ|"
    table_attributes: ClassVar = {"θ": "theta"}
    saved: ClassVar[tuple[str, ...]] = ("theta", "pi")
    eta: float
    beta: float

    def setup(self) -> None:
        self.theta = initialize_actions(zeros(self.maze), self.maze, lambda: 1.0)
        self.pi = zeros(self.maze)
        self.weights = [0.0] * self.maze.action_count
        self._refresh()

    def softmax(self, state: int) -> float:
        """π(s,a) ← exp(βθ(s,a)) / Σ exp(βθ(s,·)). Returns Σ|Δπ|."""
        theta, pi, weights = self.theta[state], self.pi[state], self.weights
        actions = self.maze.actions[state]
        top = max(theta)  # taken off first, so that nothing overflows
        total = change = 0.0
        for action in actions:
            weights[action] = exp(self.beta * (theta[action] - top))
            total += weights[action]
        for action in actions:
            chance = weights[action] / total
            change += abs(chance - pi[action])
            pi[action] = chance
        return change

    def choose(self, state: int) -> int:
        return sample_action(self.pi[state], self.maze.actions[state], self.rng)

    def policy(self, state: int) -> Row:
        return self.pi[state]

    def whole_policy(self) -> Floats:
        is_ours = type(self).policy is SoftmaxLearner.policy
        return np.array(self.pi, dtype=float) if is_ours else super().whole_policy()

    def reconfigured(self) -> None:
        self._refresh()

    def world_changed(self, old: World) -> None:
        initialize_actions(self.theta, self.maze, lambda: 1.0, old)
        self.pi = zeros(self.maze)
        self._refresh()

    def _refresh(self) -> None:
        for state in range(self.maze.cells):
            self.softmax(state)
