"""REINFORCE with a baseline (Sutton and Barto, 13.4): θ ← θ + η·γᵗ·(G − V(s))·∇ln π(a|s)."""

from collections.abc import Sequence
from math import inf

from maze_tui.language import N_
from maze_tui.learners.critic import CriticLearner
from maze_tui.learners.options import TEXTBOOK
from maze_tui.learners.updates import Explanation
from maze_tui.learners.why.advantages import explain_reinforce
from maze_tui.world.mdp import Move

LARGEST_ERROR = 1.0  # unclipped, one long episode can make π certain of a loop


class Reinforce(CriticLearner):
    """A learner that updates θ by each move's return, once the episode is over."""

    summary = N_("policy gradient on discounted returns, with a baseline")
    background = N_(
        "After an episode, each move is credited with G, the discounted return that followed "
        "it. V(s) is the return that the state usually gives. A move that did better than usual "
        "(G > V) becomes more likely, and one that did worse becomes less likely.\n\n"
        "Subtracting V leaves the expected gradient as it was, but makes it far less noisy.\n\n"
        "Two safeguards are added to the textbook's box. An episode that was cut off takes V as "
        "the rest of its return. And G − V is clipped to ±1. The option textbook turns both off."
    )
    options = (*CriticLearner.options, TEXTBOOK)
    textbook: bool

    def setup(self) -> None:
        super().setup()
        self.returns: list[float] = []

    def finish(self, episode: Sequence[Move]) -> float:
        last = episode[-1]
        G = 0.0 if last.ended or self.textbook else self.v[last.next_state]  # G
        for move in episode[::-1]:
            G = move.reward + self.gamma * G
            self.returns.append(G)
        largest = inf if self.textbook else LARGEST_ERROR
        change, discount = 0.0, 1.0
        for move in episode:
            change += self.learn(move, self.returns.pop(), discount, largest)
            discount *= self.gamma
        return change

    def explain(self, state: int) -> Explanation:
        recent = self._recent_updates.of(state)
        return explain_reinforce(self.maze, state, recent, self.pi[state], self.textbook)
