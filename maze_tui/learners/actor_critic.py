"""One-step actor-critic (Sutton and Barto, 13.5): δ = r + γ·V(s′) − V(s) trains both."""

from collections.abc import Sequence
from math import inf

from maze_tui.language import N_
from maze_tui.learners.critic import CriticLearner
from maze_tui.learners.targets import one_step
from maze_tui.learners.updates import Explanation
from maze_tui.learners.why.advantages import explain_actor_critic
from maze_tui.world.mdp import Move


class ActorCritic(CriticLearner):
    """A learner whose actor and critic both learn from each move's TD error."""

    summary = N_("a policy and state values that learn from every move")
    background = N_(
        "The critic, V, predicts the return from each state. After every move its error is "
        "δ = r + γ·V(s′) − V(s): how much better the move went than predicted.\n\n"
        "The critic moves V(s) toward what it saw. The actor makes the action more likely if δ "
        "is positive, and less likely if it is negative. Nothing waits for the episode's end."
    )
    saved = (*CriticLearner.saved, "discount", "change")

    def setup(self) -> None:
        super().setup()
        self.discount = 1.0  # γᵗ
        self.change = 0.0

    def observe(self, move: Move) -> None:
        target = one_step(move.reward, self.gamma, self.v[move.next_state], move.ended)
        self.change += self.learn(move, target, self.discount, inf)
        self.discount *= self.gamma

    def finish(self, episode: Sequence[Move]) -> float:
        change, self.change, self.discount = self.change, 0.0, 1.0
        return change

    def explain(self, state: int) -> Explanation:
        return explain_actor_critic(
            self.maze, state, self._recent_updates.of(state), self.pi[state]
        )
