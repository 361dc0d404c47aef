"""On-policy first-visit Monte Carlo control (Sutton and Barto, 5.4): Q ← the mean return."""

from collections.abc import Sequence
from math import isnan, nan

from maze_tui.language import N_, _
from maze_tui.learners.advice import try_q_learning
from maze_tui.learners.causes import Target
from maze_tui.learners.options import Option
from maze_tui.learners.rows import zeros
from maze_tui.learners.value import EXPLORATION_OPTIONS, TERMINAL, ValueLearner
from maze_tui.world.mdp import Move

RETURN = N_("the return")


class MonteCarlo(ValueLearner):
    """A learner whose Q is the mean of the returns that followed each first visit."""

    summary = N_("averages the returns of whole episodes")
    background = N_(
        "Nothing is learnt until an episode is over. Then each state and action in it is "
        "credited with G, the discounted return that followed its first use.\n\n"
        "Q(s,a) is the mean of those returns. The target never uses another Q, so it is right on "
        "average, but noisy.\n\n"
        "The first episodes are very long, and a plain mean never forgets them. So here the step "
        "size, 1/N, never falls below η. The option textbook turns that off."
    )
    options = (
        Option("eta", 0.02, N_("the smallest step size"), high=1, symbol="η", aliases=("alpha",)),
        *EXPLORATION_OPTIONS,
    )
    on_policy = True
    saved = (*ValueLearner.saved, "counts")

    def setup(self) -> None:
        super().setup()
        self.counts = zeros(self.maze)  # N(s,a)
        self.returns = [[nan] * self.maze.action_count for _state in range(self.maze.cells)]

    def finish(self, episode: Sequence[Move]) -> float | None:
        G = 0.0  # G
        for move in episode[::-1]:
            G = move.reward + self.gamma * G
            self.returns[move.state][move.action] = G  # the first visit's is written last
        for move in episode:
            if not isnan(self.returns[move.state][move.action]):
                self.average_in(move.state, move.action)
        return self.close_episode(episode)

    def average_in(self, state: int, action: int) -> None:
        G, self.returns[state][action] = self.returns[state][action], nan
        self.counts[state][action] += 1.0
        eta = max(1 / self.counts[state][action], 0.0 if self.textbook else self.eta)
        self.step_toward(self.q[state], action, G, eta)
        if self.is_watched:
            self.note_cause("Q", state, action, Target(G, 0.0, nan, G, eta, TERMINAL, RETURN))

    def departures(self) -> list[str]:
        departures = super().departures()
        if self.eta and not self.textbook:
            departures.append(_("The step size, 1/N, never falls below {eta:g}.", eta=self.eta))
        return departures

    def advice(self) -> str:
        return try_q_learning(self.maze, _("Whole returns are noisy."))
