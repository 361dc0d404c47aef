"""The exact check: how good a policy really is, whatever its episodes suggest."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from maze_tui.errors import LearnerError
from maze_tui.language import _
from maze_tui.learners.ties import preferences, with_ties_broken
from maze_tui.training.moment import Moment
from maze_tui.world.arrays import acting_states
from maze_tui.world.exact import NEVER, Floats, Optimum, Solver, solver_for, tidy
from maze_tui.world.mdp import Move, World

TOLERANCE = 0.1
DECIMALS = 3  # as the table shows them


class Walk(NamedTuple):
    """The likeliest moves from a state, with no slips, until the end or a repeated state."""

    moves: list[Move]
    is_certain: bool  # the policy never does anything else

    @property
    def loop(self) -> list[Move]:
        last = self.moves[-1]
        states = [move.state for move in self.moves]
        return [] if last.ended else self.moves[states.index(last.next_state) :]


@dataclass(eq=False)
class Verdict:
    """Each part is worked out when first asked for. A value learner's `pi` is the greedy one."""

    maze: World
    pi: Floats
    epsilon: float | None = None  # the share of random moves with which a value learner acts
    judged_as_acting: bool = False

    @cached_property
    def solver(self) -> Solver:
        return solver_for(self.maze)

    def work_out(self) -> "Verdict":
        """Fill the caches that drawing reads."""
        for name in "solved", "value", "expected_steps", "goal_chance", "named_cells", "best_value":
            getattr(self, name)
        for name in "optimal_actions", "best_return", "best_moves", "least_moves", "is_best":
            getattr(self.solver, name)
        _acting = self.acting_value, self.best_acting_value
        return self

    def _walk_from(self, state: int) -> Walk:
        moves: list[Move] = []
        seen, is_certain = set(), not self.maze.slips
        while state not in seen and not (moves and moves[-1].ended):
            seen.add(state)
            row = self.pi[state].tolist()
            is_certain = is_certain and max(row) >= 1 - NEVER
            moves.append(self.maze.table[state][row.index(max(row))][0])
            state = moves[-1].next_state
        return Walk(moves, is_certain)

    @cached_property
    def walk(self) -> Walk:
        return self._walk_from(self.maze.start)

    @property
    def route(self) -> list[int]:
        return [self.maze.start, *(move.next_state for move in self.walk.moves)]

    @property
    def is_certain(self) -> bool:
        """Whether every episode under the judged policy is `walk`."""
        explores = self.judged_as_acting and bool(self.epsilon)
        return self.walk.is_certain and len(self.maze.starts) == 1 and not explores

    @cached_property
    def named_cells(self) -> list[int]:
        """Where a policy is certain to go wrong."""
        last = self.walk.moves[-1]
        if not self.is_certain or last.at_goal or self.solved:
            return []
        return [move.state for move in self.walk.loop] or [last.next_state]

    @cached_property
    def values(self) -> Floats:
        return self.solver.values(self.pi)

    @cached_property
    def value(self) -> float:
        return self._at_start(self.values, self.solver.optimum())

    @property
    def optimal_value(self) -> float:
        return self.solver.optimal_value

    @cached_property
    def acting(self) -> Floats:
        return self.solver.exploring(self.pi, self.epsilon or 0.0)

    @cached_property
    def acting_value(self) -> float | None:
        if not self.epsilon:
            return None if self.epsilon is None else self.value
        return self._at_start(self.solver.values(self.acting), self._best_acting)

    @cached_property
    def best_acting_value(self) -> float | None:
        return (
            None if self.epsilon is None else tidy(self.solver.at_start(self._best_acting.values))
        )

    @cached_property
    def _best_acting(self) -> Optimum:
        epsilon = self.epsilon or 0.0
        return self.solver.optimum(epsilon if epsilon > NEVER else 0.0)

    @property
    def judged(self) -> Floats:
        return self.acting if self.judged_as_acting else self.pi

    @property
    def judged_value(self) -> float:
        acting = self.acting_value if self.judged_as_acting else None
        return self.value if acting is None else acting

    @property
    def best_value(self) -> float:
        acting = self.best_acting_value if self.judged_as_acting else None
        return self.optimal_value if acting is None else acting

    def _at_start(self, values: Floats, best: Optimum) -> float:
        """Rounding noise must not set a value apart from the best, which may be 0."""
        value, optimal = self.solver.at_start(values), self.solver.at_start(best.values)
        return tidy(optimal if abs(optimal - value) <= self.solver.at_start(best.noise) else value)

    @cached_property
    def expected_steps(self) -> float:
        if self.maze.counts_moves:
            return -self.value
        return tidy(self.solver.at_start(self.solver.expected_steps(self.pi)))

    @cached_property
    def goal_chance(self) -> float:
        return min(1.0, max(0.0, tidy(self.solver.at_start(self.solver.goal_chances(self.pi)))))

    @cached_property
    def misses_far_goal(self) -> bool:
        """Where values round alike, the route must show that it is the better policy."""
        maze, moves = self.maze, self.walk.moves
        if not self.solver.is_goal_too_far:
            return False
        may_be_longer = maze.slips or self.judged_as_acting
        return not (moves[-1].at_goal and (may_be_longer or len(moves) == maze.shortest_steps))

    @cached_property
    def solved(self) -> bool:
        solver = self.solver
        if self.misses_far_goal:
            return False
        if not (self.maze.slips or self.judged_as_acting):
            if not all(self._has_best_route(state) for state, chance in self.maze.starts):
                # Where moves are free, a tie may lead round in circles and yet cost nothing.
                return solver.has_free_moves and self.value == self.optimal_value
            if self.is_certain:  # that spares a costly solve
                return True
        scale = min(solver.at_start(solver.optimum().sizes), self.best_value - solver.random_value)
        return self.best_value - self.judged_value <= TOLERANCE * max(scale, 0.0)

    def _has_best_route(self, start: int) -> bool:
        walk = self.walk if start == self.maze.start else self._walk_from(start)
        loop, gamma, earned = walk.loop, self.maze.gamma, 0.0
        if gamma == 1 and any(move.reward for move in loop):
            return False
        if loop and gamma < 1:
            earned = math.fsum(move.reward * gamma**time for time, move in enumerate(loop))
            earned /= 1 - gamma ** len(loop)
        for move in reversed(walk.moves):
            earned = move.reward + gamma * earned
        best = self.solver.optimum()
        return bool(earned >= best.values[start] - best.noise[start])

    def has_true_values(self, own: Floats) -> bool:
        """Whether a planner's V shows the optimal values, in every reachable state."""
        best, states = self.solver.optimum(), self.solver.states
        states = states[np.isfinite(best.values[states])]
        shown, true = own[states], best.values[states]
        is_same = (shown.round(DECIMALS) == true.round(DECIMALS)) | (abs(shown - true) < 1e-7)
        return bool((is_same | (abs(shown - true) <= best.noise[states])).all())

    def confirms(self, own: Floats) -> bool:
        """Whether a planner is done: its V is true, and its policy optimal in every state."""
        best = self.solver.optimum()
        if self.misses_far_goal:
            return False
        return self.has_true_values(own) and bool((self.values >= best.values - best.noise).all())


def verdict_on(now: Moment, unless_as: Verdict | None = None) -> Verdict:
    """The check of the learner as it is now; or the earlier one, if that would be the same."""
    with now.looking():
        pi, epsilon = now.learner.whole_policy(), now.learner.random_share()
    if now.own_code and (preferred := preferences(now.learner)):
        pi = np.array([with_ties_broken(row, preferred) for row in pi.tolist()])
    if epsilon and epsilon <= NEVER:  # a decay never quite reaches 0
        epsilon = 0.0
    pi = pi * acting_states(now.maze)
    is_alike = unless_as and unless_as.maze is now.maze and unless_as.epsilon == epsilon
    if unless_as and is_alike and (pi == unless_as.pi).all():
        return unless_as
    if now.own_code:
        _check_distribution(pi, now)
    return Verdict(now.maze, pi, epsilon, now.kind.on_policy and epsilon is not None)


def own_values(now: Moment) -> Floats:
    """A planner's V."""
    with now.looking():
        return now.learner.tables()["V"].array(now.maze.cells)[:, 0]


def _check_distribution(pi: Floats, now: Moment) -> None:
    solver = solver_for(now.maze)
    rows = pi[solver.states]
    valid = (rows >= 0).all(axis=1) & (abs((rows * solver.exists.T).sum(axis=1) - 1) < 1e-6)
    valid &= abs(rows.sum(axis=1) - 1) < 1e-6
    if not valid.all():
        state = now.maze.states[int(valid.argmin())]
        raise LearnerError(
            _(
                "{learner}.policy({state}) gave {row}, which is not a distribution over the "
                "actions {actions}",
                learner=now.kind.__name__,
                state=state,
                row=pi[state].round(3).tolist(),
                actions=now.maze.actions[state],
            )
        )
