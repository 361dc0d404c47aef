"""Ogawa's section 2.2: walk at random, and learn nothing."""

from maze_tui.language import N_, _
from maze_tui.learners.base import Learner
from maze_tui.learners.rows import sample_action, uniform
from maze_tui.learners.updates import Explanation, Row
from maze_tui.world.mdp import World


class RandomWalk(Learner):
    """A learner with a uniform π that never changes."""

    summary = N_("walks at random and learns nothing (Ogawa 2.2)")
    background = N_(
        "π(s,a) = θ(s,a) / Σ θ(s,·), and θ stays at 1 wherever the way is open. So every open "
        "action is always equally likely. A learner has to do better than this."
    )
    learns = False

    def setup(self) -> None:
        self.pi = [uniform(self.maze, state) for state in range(self.maze.cells)]

    def world_changed(self, old: World) -> None:
        self.setup()

    def choose(self, state: int) -> int:
        return sample_action(self.pi[state], self.maze.actions[state], self.rng)

    def policy(self, state: int) -> Row:
        return self.pi[state]

    def explain(self, state: int) -> Explanation:
        return Explanation(f"S{state}", _("A random walk learns nothing: π never changes."))
