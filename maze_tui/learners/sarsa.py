"""Sarsa(λ) (Sutton and Barto, 6.4 and 12.7): Q(s,a) ← Q(s,a) + η·(r + γ·Q(s′,a′) − Q(s,a))."""

from maze_tui.learners.options import Option
from maze_tui.learners.value import ValueLearner
from maze_tui.world.maze import ACTION_NAMES
from maze_tui.world.mdp import Move

FAINTEST_TRACE = 1e-3
_NOTES = [f"the Q of its next action, {name}" for name in ACTION_NAMES]


class Sarsa(ValueLearner):
    summary = "learns the value of what it really does next (the book's 2.5)"
    background = """
        Q(s,a) estimates the return from taking a in s and then carrying on as the agent really
        does, random moves included. The target needs the next action, so each update comes
        one move late.

        Because Sarsa counts its own slips, it keeps away from the cliff's edge. Its route is
        longer than Q-learning's, and it earns more while it explores.

        With λ above 0, earlier moves share in each update. A move's share, its trace, starts
        at 1 and shrinks by γ·λ with every later move.
    """
    options = (*ValueLearner.options, Option("lambda", 0.0, "how long traces last", high=1))
    lambda_: float

    def setup(self) -> None:
        super().setup()
        self.waiting: Move | None = None  # a move whose next action is not known yet
        self.traces: dict[tuple[int, int], float] = {}

    def observe(self, move: Move) -> None:
        if self.waiting:
            self.learn(self.waiting, move.action)
        self.waiting = move

    def finish(self, episode: list[Move]) -> float | None:
        last = episode[-1]
        self.learn(last, 0 if last.ended else self.choose(last.next_state))
        self.waiting, self.traces = None, {}
        return super().finish(episode)

    def learn(self, move: Move, next_action: int) -> None:
        step = self.update(move, self.q[move.next_state][next_action], _NOTES[next_action])
        if self.lambda_:
            self.traces.pop((move.state, move.action), None)  # replacing traces
            for (state, action), trace in self.traces.items():
                self.q[state][action] += step * trace
                self.change += abs(step * trace)
            self.traces[move.state, move.action] = 1.0
            fade = self.gamma * self.lambda_
            self.traces = {
                pair: trace * fade for pair, trace in self.traces.items() if trace > FAINTEST_TRACE
            }

    def advice(self) -> str:
        if not (self.seen_goal and self.maze.has_hazards):
            return super().advice()
        return (
            "Sarsa counts its own random moves, so it keeps a safe distance: that is the lesson, "
            "not a failure. Try an epsilon-decay below 1, or q-learning."
        )
