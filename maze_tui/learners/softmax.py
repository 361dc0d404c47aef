"""What the policy learners share: preferences θ, and π = softmax(βθ)."""

from math import exp
from typing import NamedTuple

from maze_tui.learners.base import Learner
from maze_tui.learners.options import Option
from maze_tui.learners.rows import NO_ACTIONS, Row, add_scaled, draw, filled, highest
from maze_tui.learners.updates import Table
from maze_tui.world.maze import ACTION_NAMES

ETA = Option("eta", 0.1, "step size", symbol="η")
BETA = Option("beta", 1.0, "inverse temperature of the softmax")


class Step(NamedTuple):
    """One state's update. In the hot loops it is a bare tuple, in this order."""

    theta: Row
    pi: Row
    direction: Row
    new_theta: Row
    new_pi: Row
    change: float


BareStep = tuple[Row, Row, Row, Row, Row, float]


class SoftmaxLearner(Learner):
    change_name = "Σ|Δπ|"
    eta: float
    beta: float

    def setup(self) -> None:
        self.theta: list[Row] = list(filled(self.maze, 1.0))
        self.steps: dict[int, BareStep] = {}  # the last update, by state
        self.reconfigured()

    def reconfigured(self) -> None:
        self.pi = [NO_ACTIONS] * self.maze.cells
        for state, actions in enumerate(self.maze.actions):
            if actions:
                self.pi[state] = Step(*self.step(state, 0.0, NO_ACTIONS)).new_pi

    def choose(self, state: int) -> int:
        return draw(self.pi[state], self.rng.random)

    def policy(self, state: int) -> Row:
        return self.pi[state]

    def step(self, state: int, size: float, direction: Row) -> BareStep:
        """Work out one state's update, without applying it. Term by term, for speed."""
        up, right, down, left = theta = self.theta[state]
        # θ ← θ + size·direction
        a, b, c, d = direction
        up, right, down, left = up + size * a, right + size * b, down + size * c, left + size * d
        new_theta = (up, right, down, left)
        # π ← exp(βθ) / Σ exp(βθ), with the maximum taken off first so that nothing overflows
        top, beta = highest(new_theta), self.beta or 1e-300  # 0·∞ at a wall would be NaN
        up, right = exp(beta * (up - top)), exp(beta * (right - top))
        down, left = exp(beta * (down - top)), exp(beta * (left - top))
        total = up + right + down + left
        up, right, down, left = new_pi = (up / total, right / total, down / total, left / total)
        # Σ|Δπ|
        a, b, c, d = pi = self.pi[state]
        change = abs(up - a) + abs(right - b) + abs(down - c) + abs(left - d)
        return theta, pi, direction, new_theta, new_pi, change

    def apply(self, steps: dict[int, BareStep]) -> None:
        theta, pi = self.theta, self.pi
        for state, step in steps.items():
            theta[state], pi[state] = step[3], step[4]
        self.steps = steps

    def score(self, state: int, action: int) -> Row:
        """∇ ln π(a|s), up to the factor β: 1 for the action taken, minus π."""
        taken = [0.0, 0.0, 0.0, 0.0]
        taken[action] = 1.0
        return add_scaled(taken, -1.0, self.pi[state])

    def tables(self) -> dict[str, Table]:
        steps = self.steps
        return {
            "π": Table(self.policy, lambda s: Step(*steps[s]).pi if s in steps else None),
            "θ": Table(
                self.theta.__getitem__, lambda s: Step(*steps[s]).theta if s in steps else None
            ),
        }

    def advice(self) -> str:
        return "Try a smaller η or β: one large step can make π so sure that it stops exploring."


def before_and_after(step: Step) -> dict[str, Row]:
    return {"θ was": step.theta, "θ now": step.new_theta, "π was": step.pi, "π now": step.new_pi}


def shift_in_pi(state: int, action: int, step: Step) -> str:
    was, now = step.pi[action], step.new_pi[action]
    name = f"π(S{state}, {ACTION_NAMES[action]})"
    if was == now:
        return f"{name} stayed at {now:.3g}"
    return f"{name} {'rose' if now > was else 'fell'} by {abs(now - was):.2g}"
