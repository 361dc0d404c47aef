"""Value iteration (Sutton and Barto, 4.4): V(s) ← max over a of Σ p·(r + γ·V(s′))."""

import numpy as np

from maze_tui.language import N_
from maze_tui.learners.planner import TIE, Planner
from maze_tui.learners.rows import all_greedy, greedy_into
from maze_tui.learners.updates import Row
from maze_tui.world.arrays import q_from_v
from maze_tui.world.exact import Floats

BEST_ACTION = N_("That is the value of its best action.")


class ValueIteration(Planner):
    """A planner that gives each state the value of its best action."""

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
        self.store(state, self.q_row[best], self.q_row, BEST_ACTION)
        return best

    def policy(self, state: int) -> Row:
        return self.policy_into(state, [0.0] * self.maze.action_count)

    def policy_into(self, state: int, row: list[float]) -> Row:
        if len(self.maze.actions[state]) == 0:
            for action in range(len(row)):
                row[action] = 0.0
            return row
        self.look_ahead(state, self.v)
        return greedy_into(row, self.q_row, TIE)

    def whole_policy(self) -> Floats:
        return all_greedy(q_from_v(self.maze, np.asarray(self.v)), TIE)
