"""What the value learners share: a table Q, ε-greedy moves, and one update rule."""

from math import isfinite
from typing import ClassVar

from maze_tui.learners.base import Learner
from maze_tui.learners.options import GAMMA, Option
from maze_tui.learners.rows import Row, add_scaled, filled, greedy, highest, uniform
from maze_tui.learners.updates import Explanation, Table
from maze_tui.world.maze import ACTION_NAMES, Maze
from maze_tui.world.mdp import Move


def _exploration(maze: Maze) -> float:
    """0.1, unless the agent would then hardly ever get past the hazards of a long route."""
    return min(0.1, float(f"{2 / maze.shortest_steps:.2g}")) if maze.has_hazards else 0.1


def _optimism(maze: Maze) -> float:
    """The most that an episode can earn."""
    rules = maze.rules
    return max(0.0, rules.goal_reward or 0.0, rules.hole_reward or 0.0)


class ValueLearner(Learner):
    """Define `observe`, and call `update` from it."""

    options: ClassVar[tuple[Option, ...]] = (
        Option(
            "eta", lambda maze: 0.1 if maze.rules.slip else 0.5, "step size", high=1, symbol="η"
        ),
        GAMMA,
        Option("epsilon", _exploration, "share of moves made at random", high=1, symbol="ε"),
        Option("epsilon-decay", 1.0, "factor on epsilon after each episode; 1 is none", high=1),
        Option("initial-value", _optimism, "Q at the start", low=-1e12, only_at_start=True),
    )
    first_table = "Q"
    change_name = "Σ|ΔQ|"
    eta: float
    gamma: float
    epsilon: float
    epsilon_decay: float
    initial_value: float

    def setup(self) -> None:
        self.q = filled(self.maze, self.initial_value)
        self.decayed = 1.0
        self.seen_goal = False
        self.change = 0.0
        self.updates: dict[int, tuple[Move, float, float, float, float, str]] = {}
        self.latest: int | None = None  # the state updated last

    def choose(self, state: int) -> int:
        if self.rng.random() < self.epsilon * self.decayed:
            return self.rng.choice(self.maze.actions[state])
        values = self.q[state]
        best = highest(values)
        if values.count(best) == 1:
            return values.index(best)
        return self.rng.choice([action for action, value in enumerate(values) if value == best])

    def chances(self, state: int) -> dict[int, float]:
        """How likely `choose` is to pick each action that exists."""
        actions, best = self.maze.actions[state], self.policy(state)
        toward_random = add_scaled(uniform(actions), -1.0, best)
        mixed = add_scaled(best, self.epsilon * self.decayed, toward_random)
        return {action: mixed[action] for action in actions}

    def update(self, move: Move, ahead: float, note: str = "") -> float:
        """Q(s,a) ← Q(s,a) + η·(r + γ·ahead − Q(s,a)). Returns the step taken.

        `ahead` is what the next state is thought to be worth, and `note` says why.
        """
        values = self.q[move.state]
        was = values[move.action]
        target = move.reward if move.ended else move.reward + self.gamma * ahead
        step = self.eta * (target - was)
        if not isfinite(step):
            raise ValueError(f"the next state's worth came to {ahead} (Q is -inf at a wall)")
        values[move.action] = now = was + step
        self.change += abs(step)
        self.latest = move.state
        self.updates[move.state] = (move, ahead, target, was, now, note)
        return step

    def finish(self, episode: list[Move]) -> float | None:
        self.seen_goal = self.seen_goal or episode[-1].at_goal
        if self.seen_goal:  # exploring less is only safe once there is something to exploit
            self.decayed *= self.epsilon_decay
        change, self.change = self.change, 0.0
        return change if self.updates else None

    def policy(self, state: int) -> Row:
        return greedy(self.q[state])

    def tables(self) -> dict[str, Table]:
        return super().tables() | {"Q": Table(self.q.__getitem__, self._q_before)}

    def _q_before(self, state: int) -> Row | None:
        if state != self.latest:
            return None
        move, _, _, was, _, _ = self.updates[state]
        return [was if a == move.action else value for a, value in enumerate(self.q[state])]

    def explain(self, state: int) -> Explanation:
        title = f"S{state} · target = r + γ·ahead · Q ← Q + η·(target − Q)"
        if state not in self.updates:
            return Explanation(title, f"No move from S{state} has been learnt from yet.")
        move, ahead, target, was, now, note = self.updates[state]
        action = ACTION_NAMES[move.action]
        outlook = f"led to S{move.next_state}, worth {ahead:.5g}{note and f' ({note})'}"
        if move.ended:
            ahead, outlook = 0.0, "ended the episode, so nothing lies ahead"
        verb = "stayed at" if now == was else "rose to" if now > was else "fell to"
        sentence = (
            f"Going {action} from S{state} paid {move.reward:.5g} and {outlook}. The target "
            f"was {target:.5g}, so Q(S{state}, {action}) {verb} {now:.5g}."
        )
        numbers = (move.reward, ahead, target, was, target - was, now)
        headings = ("r", "ahead", "target", "Q was", "error", "Q now")
        columns = {name: [number] * 4 for name, number in zip(headings, numbers, strict=True)}
        return Explanation(title, sentence, columns, [move.action])

    def advice(self) -> str:
        if not self.seen_goal:
            return "It has never reached the goal. Try a higher initial value, or another ε."
        if self.maze.rules.slip:
            return "Slips keep Q jumping. Try a smaller η, to average over more of them."
        return "Q needs more moves to settle, or more exploring. Try --episodes, or dyna-q."
