"""What REINFORCE and actor-critic share: state values V beside the policy, and one update."""

from typing import ClassVar

from maze_tui.language import N_, _
from maze_tui.learners.advice import try_q_learning
from maze_tui.learners.causes import AdvantageUpdate
from maze_tui.learners.options import GAMMA, Option
from maze_tui.learners.softmax import BETA, POLICY_ETA, SoftmaxLearner
from maze_tui.learners.targets import surplus, toward
from maze_tui.learners.updates import WHOLE_ROW
from maze_tui.world.mdp import Move


class CriticLearner(SoftmaxLearner):
    """The base of learners that have state values V beside a softmax policy."""

    options: ClassVar[tuple[Option, ...]] = (
        POLICY_ETA,
        BETA,
        GAMMA,
        Option("critic-eta", 0.1, N_("step size of the state values V"), high=1),
    )
    table_attributes: ClassVar = {**SoftmaxLearner.table_attributes, "V": "v"}
    saved: ClassVar[tuple[str, ...]] = (*SoftmaxLearner.saved, "v")
    gamma: float
    critic_eta: float

    def setup(self) -> None:
        super().setup()
        self.v = [0.0] * self.maze.cells

    def learn(self, move: Move, target: float, discount: float, largest: float) -> float:
        """δ = target − V(s); V(s) ← V(s) + η_V·δ; θ ← θ + η·γᵗ·δ·∇ln π(a|s). Returns Σ|Δπ|.

        `discount` is γᵗ. For θ, δ is clipped to ±`largest`.
        """
        state, theta, pi = move.state, self.theta[move.state], self.pi[move.state]
        error = target - self.v[state]
        self.v[state] = toward(self.v[state], target, self.critic_eta)
        used = max(-largest, min(error, largest))
        for action in self.maze.actions[state]:
            taken = 1.0 if action == move.action else 0.0
            gradient = self.beta * surplus(taken, pi[action], 1.0)
            theta[action] += self.eta * discount * used * gradient
        change = self.softmax(state)
        if self.is_watched:
            cause = AdvantageUpdate(move.action, target, error, used, discount, self.eta, self.beta)
            self.note_cause("θ", state, WHOLE_ROW, cause)
        return change

    def advice(self) -> str:
        return try_q_learning(
            self.maze, _("π can become sure of a poor route, and stop exploring.")
        )
