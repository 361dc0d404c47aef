"""Policy iteration (Sutton and Barto, 4.3): evaluate π, make it greedy, and repeat."""

from maze_tui.learners.options import Option
from maze_tui.learners.planner import Planner
from maze_tui.learners.rows import Row, greedy, uniform


class PolicyIteration(Planner):
    summary = "dynamic programming; for the book's 2.3, see policy-gradient"
    background = """
        Two kinds of sweep take turns. Evaluation sweeps set each cell's value to the average
        worth of its actions under π. Then one improvement sweep makes π greedy on those values.

        Evaluation ends when a sweep changes nothing, or after evaluation-sweeps of them. Exact
        values are not needed for the improvement to help.

        The book uses the name "policy iteration" for its policy gradient method, which is
        called policy-gradient here.
    """
    options = (
        *Planner.options,
        Option("evaluation-sweeps", 10, "the most sweeps between two improvements", low=1),
    )
    evaluation_sweeps: int

    def setup(self) -> None:
        super().setup()
        self.pi = [uniform(actions) for actions in self.maze.actions]
        self.evaluated = 0
        self.improving = False

    def back_up(self, state: int) -> int:
        worth = self.action_values(state)
        if self.improving:
            self.pi[state] = greedy(worth)
        pi = self.pi[state]
        value = sum([pi[action] * worth[action] for action in self.maze.actions[state]])
        note = "improvement made π greedy" if self.improving else "evaluation averaged under π"
        self.store(state, value, worth, note)
        return pi.index(max(pi))

    def finish(self, episode: object) -> float:
        change = super().finish(episode)
        self.evaluated = 0 if self.improving else self.evaluated + 1
        is_evaluated = change < 1e-9 or self.evaluated >= self.evaluation_sweeps
        self.improving = is_evaluated and not self.improving
        return change

    def policy(self, state: int) -> Row:
        return self.pi[state]
