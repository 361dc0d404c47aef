"""Q-learning (Sutton and Barto, 6.5): Q(s,a) ← Q(s,a) + η·(r + γ·max Q(s′,·) − Q(s,a))."""

from maze_tui.learners.rows import highest
from maze_tui.learners.value import ValueLearner
from maze_tui.world.mdp import Move


class QLearning(ValueLearner):
    summary = "learns the value of the best next action (the book's 2.6)"
    background = """
        Q(s,a) estimates the return from taking a in s and acting perfectly afterwards. After
        each move it steps toward the reward plus the best Q of the next state.

        The target uses the best next action, whichever one the agent goes on to take. So Q
        heads for the optimal values even while the agent explores. On the cliff it learns the
        route along the edge, and its random moves keep throwing it off.

        Q starts as high as a return can be. Each try disappoints, so untried actions look
        best, and that drives the agent into every corner.
    """

    def observe(self, move: Move) -> None:
        self.update(move, highest(self.q[move.next_state]), "its best Q")
