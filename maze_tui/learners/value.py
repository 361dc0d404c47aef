"""What the value learners share: a table Q, ε-greedy moves, and one update rule."""

from collections.abc import Sequence
from math import isfinite, nan
from typing import ClassVar

from maze_tui.language import N_, _
from maze_tui.learners.advice import SLIPPERY_ETA, try_q_learning
from maze_tui.learners.base import Learner
from maze_tui.learners.causes import Target
from maze_tui.learners.options import GAMMA, TEXTBOOK, Option
from maze_tui.learners.rows import all_greedy, greedy_into, initialize_actions, zeros
from maze_tui.learners.targets import toward
from maze_tui.learners.updates import Explanation, Row
from maze_tui.learners.why.values import explain_values
from maze_tui.world.exact import NEGLIGIBLE, Floats
from maze_tui.world.mdp import Move, World

TERMINAL = -1  # in place of the next state, once the episode has ended
FEW_STATES = 50  # with more, smaller steps would not settle within the limit on episodes
RANDOM_START = 0.1  # a random first Q lies between 0 and this, as in Ogawa's section 2.6


def _exploration(world: World) -> float:
    """Return the default ε: 0.1, unless that would hardly ever get past the hazards."""
    is_risky = world.has_hazards and world.has_goal
    return min(0.1, float(f"{2 / world.shortest_steps:.2g}")) if is_risky else 0.1


VALUE_ETA = Option(
    "eta",
    lambda world: 0.1 if world.slips else 0.5,
    N_("step size"),
    high=1,
    symbol="η",
    aliases=("alpha",),
    usual=0.5,
)
EXPLORATION_OPTIONS = (
    GAMMA,
    Option("epsilon", _exploration, N_("share of random moves"), high=1, symbol="ε", usual=0.1),
    Option("epsilon-decay", 1.0, N_("factor on epsilon after each episode; 1 is none"), high=1),
    Option("epsilon-min", 0.0, N_("the decay stops here"), high=1),
    Option(
        "initial-value",
        lambda world: float(world.optimism),
        N_("Q at the start: a number, or random"),
        low=-1e12,
        only_at_start=True,
        words=("random",),
        usual=0.0,
    ),
    TEXTBOOK,
)


class ValueLearner(Learner):
    """The base of learners with a Q table. Define `observe`, and call `update` from it."""

    options: ClassVar[tuple[Option, ...]] = (VALUE_ETA, *EXPLORATION_OPTIONS)
    first_table = "Q"
    change_name = "Σ|ΔQ|"
    table_attributes: ClassVar = {"Q": "q"}
    saved: ClassVar[tuple[str, ...]] = ("q", "decayed", "seen_goal", "change", "has_updated")
    eta: float
    gamma: float
    epsilon: float
    epsilon_decay: float
    epsilon_min: float = 0.0
    initial_value: float | str
    textbook: bool = False

    def setup(self) -> None:
        self.q = initialize_actions(zeros(self.maze), self.maze, self.first_value)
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
        """Return an ε-greedy action, with ties broken at random."""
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

        `ahead` is the estimate of the next state's value, and `note` says where it comes from.
        """
        s, a, next_s = move.state, move.action, move.next_state
        if move.ended:
            next_s, ahead = TERMINAL, 0.0
        was = self.q[s][a]
        self._td_update(s, a, move.reward, self.gamma, next_s, ahead, note, 1)
        return self.q[s][a] - was

    def _td_update(
        self,
        s: int,
        a: int,
        r: float,
        discount: float,
        next_s: int,
        ahead: float,
        note: str,
        n: int,
    ) -> float:
        """Move Q(s,a) toward r + discount·ahead, where r sums n moves. Return the TD error."""
        row, target = self.q[s], r + discount * ahead
        error = target - row[a]
        self.step_toward(row, a, target, self.eta)
        if self.is_watched:
            self.note_cause(
                "Q", s, a, Target(r, discount, ahead, target, self.eta, next_s, note, n)
            )
        return error

    def step_toward(self, values: list[float], action: int, target: float, eta: float) -> float:
        was = values[action]
        now = toward(was, target, eta)
        if not isfinite(now):
            raise ValueError("the next state's value is not a finite number (Q is -inf at a wall)")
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
        return self.policy_into(state, [0.0] * self.maze.action_count)

    def policy_into(self, state: int, row: list[float]) -> Row:
        return greedy_into(row, self.q[state], 0.0)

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

    def world_changed(self, old: World) -> None:
        initialize_actions(self.q, self.maze, self.first_value, old)

    def explain(self, state: int) -> Explanation:
        return explain_values(self.maze, state, self._recent_updates.of(state), self.departures())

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
        if not (self.on_policy and self.current_epsilon() > NEGLIGIBLE):
            return ""
        if self.maze.has_hazards and self.eta > 0.1 and len(self.maze.states) <= FEW_STATES:
            return _("Large steps keep Q jumping. Try η 0.1.")
        return try_q_learning(self.maze, _("It is judged with its random moves."))
