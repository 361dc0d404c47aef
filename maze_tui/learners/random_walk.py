"""The book's section 2.2: walk at random, and learn nothing."""

from maze_tui.learners.base import Learner
from maze_tui.learners.rows import Row, draw, uniform
from maze_tui.learners.updates import Explanation


class RandomWalk(Learner):
    summary = "walks at random and learns nothing (the book's 2.2)"
    background = """
        π(s,a) = θ(s,a) / Σ θ(s,·), and θ stays at 1 wherever the way is open. So every open
        action is equally likely, for ever. This is the yardstick that a learner has to beat.
    """
    learns = False

    def setup(self) -> None:
        self.pi = [uniform(actions) for actions in self.maze.actions]

    def choose(self, state: int) -> int:
        return draw(self.pi[state], self.rng.random)

    def policy(self, state: int) -> Row:
        return self.pi[state]

    def explain(self, state: int) -> Explanation:
        return Explanation(f"S{state}", "A random walk learns nothing: π never changes.")
