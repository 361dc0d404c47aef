"""REINFORCE with a baseline (Sutton and Barto, 13.4): θ ← θ + η·γᵗ·(G − V(s))·∇ ln π(a|s)."""

from maze_tui.learners.critic import CriticLearner
from maze_tui.learners.rows import NO_ACTIONS, Row, add_scaled
from maze_tui.learners.softmax import Step, before_and_after, shift_in_pi
from maze_tui.learners.updates import Explanation
from maze_tui.text import brief
from maze_tui.world.mdp import Move

LARGEST_GRADIENT = 1.0  # unclipped, one long episode can make π certain of a loop


class Reinforce(CriticLearner):
    summary = "policy gradient on discounted returns, with a baseline"
    background = """
        After an episode, each move is credited with G, the discounted return that followed
        it. V(s) is the return that the state usually gives. A move that did better than usual
        (G > V) becomes more likely, and one that did worse becomes less likely.

        Subtracting V leaves the expected gradient as it was, but makes it far less noisy.

        Two safeguards are added to the textbook's box. An episode that was cut off takes V as
        the rest of its return. And an episode's gradient is scaled down, as a whole, until no
        entry is over 1.
    """

    def setup(self) -> None:
        super().setup()
        self.credits: dict[int, tuple[float, float]] = {}  # G and V at each state's first visit
        self.scale = 1.0

    def finish(self, episode: list[Move]) -> float:
        last = episode[-1]
        future = 0.0 if last.ended else self.v[last.next_state]  # G
        gradient: dict[int, Row] = {}
        self.credits = {}
        for time, move in reversed(list(enumerate(episode))):
            state = move.state
            future = move.reward + self.gamma * future
            weight = self.gamma**time * (future - self.v[state])
            score = self.score(state, move.action)
            gradient[state] = add_scaled(gradient.get(state, NO_ACTIONS), weight, score)
            self.credits[state] = (future, self.v[state])
        for state, (future, usual) in self.credits.items():
            self.v[state] += self.critic_eta * (future - usual)
        largest = max(abs(entry) for row in gradient.values() for entry in row)
        self.scale = LARGEST_GRADIENT / max(largest, LARGEST_GRADIENT)
        self.apply({s: self.step(s, self.eta * self.scale, row) for s, row in gradient.items()})
        return sum(step[-1] for step in self.steps.values())

    def value_before(self, state: int) -> float:
        return self.credits[state][1]

    def explain(self, state: int) -> Explanation:
        title = f"S{state} · gradient = Σ γ^t·(G − V)·∇ln π · θ ← θ + η·Δθ"
        if state not in self.steps:
            return Explanation(title, f"No move from S{state} in the last finished episode.")
        step, (future, usual) = Step(*self.steps[state]), self.credits[state]
        actions = self.maze.actions[state]
        top = max(actions, key=step.direction.__getitem__)
        clipped = add_scaled(NO_ACTIONS, self.scale, step.direction)
        sentence = (
            f"From the first visit here the return G was {brief(future)}, against the usual "
            f"V = {brief(usual)}. Summed over all visits, {shift_in_pi(state, top, step)}."
        )
        columns = {"gradient": step.direction, "Δθ": clipped, **before_and_after(step)}
        return Explanation(title, sentence, columns, actions)
