"""Value iteration (Sutton and Barto, 4.4): V(s) ← max over a of Σ p·(r + γ·V(s′))."""

import numpy as np

from maze_tui.language import N_
from maze_tui.learners.planner import TIE, Planner
from maze_tui.learners.rows import all_greedy, greedy
from maze_tui.learners.updates import Row
from maze_tui.world.arrays import action_worths
from maze_tui.world.exact import Floats

BEST = N_("That is the value of its best action.")


class ValueIteration(Planner):
    summary = N_("plans from the map: each cell takes its best action's value")
    background = N_(
        "A planner knows the maze's rules, so it has no need to walk. It sweeps over the cells, "
        "and sets each one's value to the value of its best action: the reward, plus the value "
        "of where that leads.\n\n"
        "With every sweep the true values spread further from the goal. The run stops once V is "
        "right to three decimals in every cell."
    )
    derived = ("π",)

    def back_up(self, state: int) -> int:
        best = self.look_ahead(state, self.known_values())
        self.store(state, self.worths[best], self.worths, BEST)
        return best

    def policy(self, state: int) -> Row:
        if not self.maze.actions[state]:
            return [0.0] * self.maze.action_count
        self.look_ahead(state, self.v)
        return greedy(self.worths, TIE)

    def whole_policy(self) -> Floats:
        return all_greedy(action_worths(self.maze, np.asarray(self.v)), TIE)
