"""Expected Sarsa (Sutton and Barto, 6.6): Q(s,a) ← Q(s,a) + η·(r + γ·Σ π·Q(s′,·) − Q(s,a))."""

from maze_tui.language import N_
from maze_tui.learners.targets import epsilon_greedy_mean
from maze_tui.learners.value import ValueLearner
from maze_tui.world.mdp import Move

MEAN_Q = N_("the mean of its Q, as the agent acts")


class ExpectedSarsa(ValueLearner):
    """A learner whose target is the next state's mean Q under its ε-greedy policy."""

    summary = N_("Sarsa, averaged over the next action")
    background = N_(
        "Sarsa's target uses the one next action that the agent happens to take. Expected Sarsa "
        "uses the mean over all next actions, each weighted by its chance.\n\n"
        "It learns the same values as Sarsa, with less noise. So it can take larger steps."
    )
    on_policy = True

    def observe(self, move: Move) -> None:
        ahead, after = 0.0, move.next_state
        if not move.ended:
            ahead = epsilon_greedy_mean(
                self.q[after], self.maze.actions[after], self.current_epsilon()
            )
        self.update(move, ahead, MEAN_Q)
