"""The book's section 2.3: Δθ(s,a) = (N(s,a) − π(s,a)·N(s)) / T, and θ ← θ + η·Δθ."""

from typing import Any

from maze_tui.learners import policy_gradient_why
from maze_tui.learners.options import Option
from maze_tui.learners.rows import add_scaled
from maze_tui.learners.softmax import BETA, ETA, SoftmaxLearner
from maze_tui.learners.updates import Explanation
from maze_tui.world.mdp import Move

RULES = ("add", "subtract", "unweighted", "baseline")
BOOK_SCALE = 50  # the most states on which this rule has a fair chance


class PolicyGradient(SoftmaxLearner):
    summary = 'the book\'s 2.3, which the book calls "policy iteration"'
    background = policy_gradient_why.BACKGROUND
    options = (
        ETA,
        BETA,
        Option("rule", "add", "how an episode is weighted", choices=RULES),
    )
    settles = True
    rule: str

    def setup(self) -> None:
        super().setup()
        self.baseline = 0.0
        self.episodes = 0
        self.proposed: Any = None  # a policy_gradient_why.Update, as a bare tuple for speed
        self.applied: Any = None

    def weight(self, length: int) -> float:
        """How hard an episode of T = `length` moves pulls."""
        match self.rule:
            case "add":
                return 1 / length
            case "subtract":
                return -1 / length
            case "unweighted":
                return 1 / 10
            case _:
                return 1 / length - self.baseline

    def finish(self, episode: list[Move]) -> float:
        self.episodes += 1
        if not episode[-1].at_goal:  # a return of 0 changes nothing
            self.steps = {}
            return 0.0
        counts: dict[int, list[float]] = {}  # N(s,a)
        for move in episode:
            if move.state not in counts:
                counts[move.state] = [0.0, 0.0, 0.0, 0.0]
            counts[move.state][move.action] += 1.0
        length = len(episode)
        weight = self.weight(length)
        steps, change, size = {}, 0.0, self.eta * weight
        for state, taken in counts.items():
            visits = taken[0] + taken[1] + taken[2] + taken[3]  # N(s)
            surplus = add_scaled(taken, -visits, self.pi[state])  # N(s,a) − π(s,a)·N(s)
            steps[state] = step = self.step(state, size, surplus)
            change += step[5]
        self.proposed = (self.episodes, length, self.rule, weight, self.eta, counts, steps)
        return change

    def commit(self) -> None:
        if self.proposed:
            self.applied, self.proposed = self.proposed, None
            _, _, rule, weight, _, _, steps = self.applied
            self.apply(steps)
            if rule == "baseline":
                self.baseline += 0.1 * weight

    def explain(self, state: int) -> Explanation:
        return policy_gradient_why.explain(self.maze, self.applied, state)

    def advice(self) -> str:
        if self.rule == "subtract":
            return "Subtracting punishes the shortest episodes most. Try rule add or baseline."
        if self.rule == "unweighted":
            return "With equal weights, long and short episodes cancel. Try rule add or baseline."
        if self.eta * self.beta**2 >= 5:
            return super().advice()
        return self.caution() or "Its steps are too small. Try a larger η, or q-learning."

    def caution(self) -> str:
        if len(self.maze.states) > BOOK_SCALE:
            return (
                "The book's rule does not scale to a maze of this size: long episodes teach it "
                "next to nothing. Try q-learning."
            )
        if self.maze.has_hazards:
            return "The book's rule counts moves, and ignores what a fall costs. Try q-learning."
        return ""
