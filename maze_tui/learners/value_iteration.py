"""Value iteration (Sutton and Barto, 4.4): V(s) ← max over a of Σ p·(r + γ·V(s′))."""

from maze_tui.learners.planner import Planner
from maze_tui.learners.rows import Row, greedy


class ValueIteration(Planner):
    summary = "plans from the map: each cell takes its best action's worth"
    background = """
        A planner knows the maze's rules, so it has no need to walk. It sweeps over the cells,
        and sets each one's value to the worth of its best action: the reward, plus the value
        of where that leads.

        With every sweep the true values spread further back from the goal. The run stops once
        acting greedily on V solves the maze, which is often before V itself has settled.
    """

    def back_up(self, state: int) -> int:
        worth = self.action_values(state)
        best = max(worth)
        self.store(state, best, worth, "the worth of its best action")
        return worth.index(best)

    def policy(self, state: int) -> Row:
        return greedy(self.action_values(state))
