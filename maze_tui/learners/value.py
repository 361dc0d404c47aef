"""What the value learners share: a table Q, ε-greedy moves, and one update rule."""

from collections.abc import Sequence
from math import isfinite, nan
from typing import ClassVar

from maze_tui.language import N_, _
from maze_tui.learners.advice import SLIPPERY_ETA, try_q_learning
from maze_tui.learners.base import Learner
from maze_tui.learners.causes import Target
from maze_tui.learners.options import GAMMA, TEXTBOOK, Option
from maze_tui.learners.rows import all_greedy, fit, greedy, zeros
from maze_tui.learners.targets import one_step, toward
from maze_tui.learners.updates import Explanation, Row, Table
from maze_tui.learners.why.values import explain_values
from maze_tui.world.exact import NEVER, Floats
from maze_tui.world.mdp import Move, World

FEW_STATES = 50  # with more, smaller steps would not settle within the limit on episodes
RANDOM_START = 0.1  # a random first Q lies between 0 and this, as in Ogawa's section 2.6


def _exploration(maze: World) -> float:
    """0.1, unless the agent would then hardly ever get past the hazards of a long route."""
    is_risky = maze.has_hazards and maze.has_goal
    return min(0.1, float(f"{2 / maze.shortest_steps:.2g}")) if is_risky else 0.1


ETA = Option(
    "eta",
    lambda maze: 0.1 if maze.slips else 0.5,
    N_("step size"),
    high=1,
    symbol="η",
    aliases=("alpha",),
    usual=0.5,
)
EXPLORING = (
    GAMMA,
    Option("epsilon", _exploration, N_("share of random moves"), high=1, symbol="ε", usual=0.1),
    Option("epsilon-decay", 1.0, N_("factor on epsilon after each episode; 1 is none"), high=1),
    Option("epsilon-min", 0.0, N_("the decay stops here"), high=1),
    Option(
        "initial-value",
        lambda maze: float(maze.optimism),
        N_("Q at the start: a number, or random"),
        low=-1e12,
        only_at_start=True,
        words=("random",),
        usual=0.0,
    ),
    TEXTBOOK,
)


class ValueLearner(Learner):
    """Define `observe`, and call `update` from it."""

    options: ClassVar[tuple[Option, ...]] = (ETA, *EXPLORING)
    first_table = "Q"
    change_name = "Σ|ΔQ|"
    saved: ClassVar[tuple[str, ...]] = ("q", "decayed", "seen_goal", "change", "has_updated")
    eta: float
    gamma: float
    epsilon: float
    epsilon_decay: float
    epsilon_min: float = 0.0
    initial_value: float | str
    textbook: bool = False

    def setup(self) -> None:
        self.q = fit(zeros(self.maze), self.maze, self.first_value)
        self.decayed = 1.0
        self.seen_goal = not self.maze.has_goal
        self.change = 0.0
        self.has_updated = False
        self.tied = [0] * self.maze.action_count

    def first_value(self) -> float:
        first = self.initial_value
        return RANDOM_START * self.rng.random() if isinstance(first, str) else first

    def current_epsilon(self) -> float:
        epsilon = self.epsilon * self.decayed
        return epsilon if epsilon >= self.epsilon_min else min(self.epsilon, self.epsilon_min)

    def choose(self, state: int) -> int:
        """ε-greedy, with ties broken at random."""
        if self.rng.random() < self.current_epsilon():
            return self.rng.choice(self.maze.actions[state])
        values, tied = self.q[state], self.tied
        best, ties = max(values), 0
        for action in self.maze.actions[state]:
            if values[action] == best:
                tied[ties] = action
                ties += 1
        return tied[self.rng.randrange(ties) if ties > 1 else 0]

    def update(self, move: Move, ahead: float, note: str = "") -> float:
        """Q(s,a) ← Q(s,a) + η·(r + γ·ahead − Q(s,a)). Returns the step taken.

        `ahead` is what the next state is thought to be worth, and `note` says why.
        """
        if move.ended:
            ahead = 0.0
        target = one_step(move.reward, self.gamma, ahead, move.ended)
        step = self.step_toward(self.q[move.state], move.action, target, self.eta)
        if self.is_watched:
            after = -1 if move.ended else move.next_state
            cause = Target(move.reward, self.gamma, ahead, target, self.eta, after, note)
            self.note_cause("Q", move.state, move.action, cause)
        return step

    def step_toward(self, values: list[float], action: int, target: float, eta: float) -> float:
        was = values[action]
        now = toward(was, target, eta)
        if not isfinite(now):
            raise ValueError("the next state's worth is not a finite number (Q is -inf at a wall)")
        values[action] = now
        self.change += abs(now - was)
        self.has_updated = True
        return now - was

    def finish(self, episode: Sequence[Move]) -> float | None:
        return self.close_episode(episode)

    def close_episode(self, episode: Sequence[Move]) -> float:
        """Decay ε. Returns Σ|ΔQ|."""
        self.seen_goal = self.seen_goal or episode[-1].at_goal
        if self.seen_goal or self.textbook:  # exploring less is safe only once a goal is known
            self.decayed *= self.epsilon_decay
        change, self.change = self.change, 0.0
        return change if self.has_updated else nan

    def policy(self, state: int) -> Row:
        return greedy(self.q[state])

    def whole_policy(self) -> Floats:
        is_ours = type(self).policy is ValueLearner.policy
        return all_greedy(self.q) if is_ours else super().whole_policy()

    def chances(self, state: int) -> dict[int, float]:
        """How likely `choose` is to pick each action that exists."""
        actions, best, epsilon = (
            self.maze.actions[state],
            self.policy(state),
            self.current_epsilon(),
        )
        return {a: best[a] + epsilon * (1 / len(actions) - best[a]) for a in actions}

    def random_share(self) -> float | None:
        kind = type(self)
        is_ours = kind.choose is ValueLearner.choose and kind.policy is ValueLearner.policy
        return float(self.current_epsilon()) if is_ours else None

    def tables(self) -> dict[str, Table]:
        return super().tables() | {"Q": Table(lambda s: self.q[s], whole=lambda: self.q)}

    def world_changed(self, old: World) -> None:
        fit(self.q, self.maze, self.first_value, old)

    def explain(self, state: int) -> Explanation:
        return explain_values(self.maze, state, self._witness.lessons(state), self.departures())

    def departures(self) -> list[str]:
        """Where it differs from the textbook's box just now."""
        if self.epsilon_decay < 1 and not (self.seen_goal or self.textbook):
            return [_("ε does not decay until the agent has found a goal.")]
        return []

    def advice(self) -> str:
        if not self.seen_goal and self.initial_value != self.maze.optimism:
            return _(
                "It has never reached a goal. Try initial-value {value:g}.",
                value=self.maze.optimism,
            )
        if self.maze.slips:
            is_jumpy = self.eta > SLIPPERY_ETA
            return try_q_learning(self.maze, _("Large steps keep Q jumping.")) if is_jumpy else ""
        if not (self.on_policy and self.current_epsilon() > NEVER):
            return ""
        if self.maze.has_hazards and self.eta > 0.1 and len(self.maze.states) <= FEW_STATES:
            return _("Large steps keep Q jumping. Try η 0.1.")
        return try_q_learning(self.maze, _("It is judged with its random moves."))
