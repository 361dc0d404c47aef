"""One-step actor-critic (Sutton and Barto, 13.5): δ = r + γ·V(s′) − V(s) trains both."""

from maze_tui.learners.critic import CriticLearner
from maze_tui.learners.softmax import (
    BareStep,
    Step,
    before_and_after,
    shift_in_pi,
)
from maze_tui.learners.updates import Explanation
from maze_tui.text import brief
from maze_tui.world.maze import ACTION_NAMES
from maze_tui.world.mdp import Move


class ActorCritic(CriticLearner):
    summary = "a policy and state values that learn from every move"
    background = """
        The critic, V, predicts the return from each state. After every move its surprise is
        δ = r + γ·V(s′) − V(s): how much better the move went than predicted.

        The critic moves V(s) toward what it saw. The actor makes the action more likely if δ
        is positive, and less likely if it is negative. Nothing waits for the episode's end.
    """

    def setup(self) -> None:
        super().setup()
        self.discount = 1.0  # γᵗ
        self.change = 0.0
        self.updates: dict[int, tuple[Move, float, float, float, BareStep]] = {}

    def observe(self, move: Move) -> None:
        state, predicted = move.state, self.v[move.state]
        ahead = 0.0 if move.ended else self.gamma * self.v[move.next_state]
        surprise = move.reward + ahead - predicted  # δ
        self.v[state] += self.critic_eta * surprise
        step = self.step(state, self.eta * self.discount * surprise, self.score(state, move.action))
        self.apply({state: step})
        self.discount *= self.gamma
        self.change += step[-1]
        self.updates[state] = (move, ahead, predicted, surprise, step)

    def finish(self, episode: list[Move]) -> float:
        change, self.change, self.discount = self.change, 0.0, 1.0
        return change

    def value_before(self, state: int) -> float:
        return self.updates[state][2]

    def explain(self, state: int) -> Explanation:
        title = f"S{state} · δ = r + γ·V(s′) − V(s) · θ ← θ + η·γ^t·δ·∇ln π"
        if state not in self.updates:
            return Explanation(title, f"The agent has made no move from S{state} yet.")
        move, ahead, predicted, surprise, bare = self.updates[state]
        step = Step(*bare)
        sentence = (
            f"The last move from here, {ACTION_NAMES[move.action]}, paid {brief(move.reward)} with "
            f"{brief(ahead)} ahead, where the critic had predicted {brief(predicted)} in all. "
            f"So δ = {brief(surprise)}, and {shift_in_pi(state, move.action, step)}."
        )
        columns = {"∇ln π": step.direction, **before_and_after(step)}
        return Explanation(title, sentence, columns, self.maze.actions[state])
