"""Q-learning (Sutton and Barto, 6.5): Q(s,a) ← Q(s,a) + η·(r + γ·max Q(s′,·) − Q(s,a))."""

from maze_tui.language import N_
from maze_tui.learners.value import ValueLearner
from maze_tui.world.mdp import Move

BEST_Q = N_("its best Q")


class QLearning(ValueLearner):
    """A learner whose target is the best Q of the next state."""

    summary = N_("learns the value of the best next action (Ogawa 2.6)")
    background = N_(
        "Q(s,a) estimates the return from taking a in s and acting perfectly afterwards. After "
        "each move it steps toward the reward plus the best Q of the next state.\n\n"
        "The target uses the best next action, whichever one the agent takes next. So Q moves "
        "toward the optimal values even while the agent explores. On the cliff it learns the "
        "route along the edge, and its random moves often make it fall.\n\n"
        "Q starts as high as a return can be. Each try gives less than that, so untried actions "
        "look best, and the agent tries them all."
    )

    def observe(self, move: Move) -> None:
        self.update(move, max(self.q[move.next_state]), BEST_Q)
