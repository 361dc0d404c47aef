"""The policy gradient of Ogawa's section 2.3.

1. π(s,a) = exp(βθ(s,a)) / Σ exp(βθ(s,·))           SoftmaxLearner.softmax
2. Walk an episode of T moves under π                SoftmaxLearner.choose
3. Δθ(s,a) = (N(s,a) − π(s,a)·N(s)) / T              finish, below
   θ ← θ + η·Δθ
4. Stop when Σ|Δπ|, which `finish` returns, is small
"""

from collections.abc import Sequence

from maze_tui.language import N_, _
from maze_tui.learners.advice import try_q_learning
from maze_tui.learners.causes import PolicyGradientUpdate
from maze_tui.learners.options import Option
from maze_tui.learners.rows import zeros
from maze_tui.learners.softmax import BETA, POLICY_ETA, SoftmaxLearner
from maze_tui.learners.targets import surplus
from maze_tui.learners.updates import Explanation
from maze_tui.learners.why.adding import BACKGROUND, explain_adding
from maze_tui.world.mdp import Move

RULES = ("add", "subtract", "unweighted", "baseline")
BOOK_SCALE = 30  # the most states on which this rule has a fair chance


class PolicyGradient(SoftmaxLearner):
    """The book's learner, which moves θ toward what each episode did, weighted by 1/T."""

    summary = N_('Ogawa 2.3, which that book calls "policy iteration"')
    background = BACKGROUND
    options = (
        POLICY_ETA,
        BETA,
        Option("rule", "add", N_("how an episode is weighted"), choices=RULES),
    )
    settles = True
    saved = (*SoftmaxLearner.saved, "baseline")
    rule: str

    def setup(self) -> None:
        super().setup()
        self.baseline = 0.0
        self.taken = zeros(self.maze)  # N(s,a)
        self.visits = [0.0] * self.maze.cells  # N(s)
        self.expected = [0.0] * self.maze.action_count  # π(s,a)·N(s), of the last state

    def finish(self, episode: Sequence[Move]) -> float:
        if not episode[-1].at_goal:  # its return is 0, so it changes nothing
            return 0.0
        for move in episode:
            self.taken[move.state][move.action] += 1.0
            self.visits[move.state] += 1.0
        weight, change = self.weight(len(episode)), 0.0
        for move in episode:
            if self.visits[move.state]:
                change += self.update_state(move.state, weight, len(episode))
        if self.rule == "baseline":
            self.baseline += 0.1 * weight
        return change

    def weight(self, length: int) -> float:
        """Return the weight of an episode of T = `length` moves.

        The book has only the first rule.
        """
        if self.rule == "add":
            return 1 / length
        if self.rule == "subtract":
            return -1 / length
        if self.rule == "unweighted":
            return 1 / 10
        return 1 / length - self.baseline

    def update_state(self, state: int, weight: float, length: int) -> float:
        """Update one state, and clear its counts. Returns Σ|Δπ|."""
        theta, pi = self.theta[state], self.pi[state]
        taken, visits = self.taken[state], self.visits[state]
        for action in self.maze.actions[state]:
            theta[action] += self.eta * weight * surplus(taken[action], pi[action], visits)
            self.expected[action] = pi[action] * visits
        change = self.softmax(state)
        for action in self.maze.actions[state]:
            if self.is_watched:
                cause = PolicyGradientUpdate(
                    taken[action], self.expected[action], length, weight, self.eta
                )
                self.note_cause("θ", state, action, cause)
            taken[action] = 0.0
        self.visits[state] = 0.0
        return change

    def explain(self, state: int) -> Explanation:
        recent = self._recent_updates.of(state) or self._recent_updates.steps
        return explain_adding(self.maze, state, recent, self.pi[state], self.rule)

    def advice(self) -> str:
        if caution := self.caution():
            return caution
        if self.rule == "subtract":
            return _("Subtracting punishes the shortest episodes most. Try rule add.")
        if self.rule == "unweighted":
            return _("With equal weights, long and short episodes cancel. Try rule add.")
        if self.eta * self.beta**2 >= 5:
            return _("One large step can make π too sure to explore. Try η 0.1 and β 1.")
        if self.eta * self.beta**2 < 0.01:
            return _("Its steps are too small. Try η 0.1 and β 1.")
        return ""

    def caution(self) -> str:
        if not self.maze.has_goal:
            reason = _("The book's rule learns only at a goal, and there is none.")
        elif len(self.maze.states) > BOOK_SCALE:
            reason = _("The book's rule learns too slowly in a maze this large.")
        elif self.maze.has_hazards:
            reason = _("The book's rule counts moves, and ignores rewards.")
        else:
            return ""
        return try_q_learning(self.maze, reason)
