"""The exact check: how good a policy really is, whatever its episodes suggest."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from maze_tui.training.trainer_state import TrainerState
from maze_tui.world.arrays import acting_states
from maze_tui.world.exact import NEGLIGIBLE, Floats, Optimum, Solver, solver_for, tidy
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
    """The exact evaluation of a policy, worked out on demand. A value learner's `pi` is greedy."""

    world: World
    pi: Floats
    epsilon: float | None = None  # the share of random moves with which a value learner acts
    judged_as_acting: bool = False

    @cached_property
    def solver(self) -> Solver:
        return solver_for(self.world)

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
        seen, is_certain = set(), not self.world.slips
        while state not in seen and not (moves and moves[-1].ended):
            seen.add(state)
            row = self.pi[state].tolist()
            is_certain = is_certain and max(row) >= 1 - NEGLIGIBLE
            moves.append(self.world.table[state][row.index(max(row))][0])
            state = moves[-1].next_state
        return Walk(moves, is_certain)

    @cached_property
    def walk(self) -> Walk:
        return self._walk_from(self.world.start)

    @property
    def route(self) -> list[int]:
        return [self.world.start, *(move.next_state for move in self.walk.moves)]

    @property
    def is_certain(self) -> bool:
        """Whether every episode under the judged policy is `walk`."""
        explores = self.judged_as_acting and bool(self.epsilon)
        return self.walk.is_certain and len(self.world.starts) == 1 and not explores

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
        return self.solver.optimum(epsilon if epsilon > NEGLIGIBLE else 0.0)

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
        """Return the start's value, which rounding noise must not set apart from the best."""
        value, optimal = self.solver.at_start(values), self.solver.at_start(best.values)
        return tidy(optimal if abs(optimal - value) <= self.solver.at_start(best.noise) else value)

    @cached_property
    def expected_steps(self) -> float:
        if self.world.counts_moves:
            return -self.value
        return tidy(self.solver.at_start(self.solver.expected_steps(self.pi)))

    @cached_property
    def goal_chance(self) -> float:
        return min(1.0, max(0.0, tidy(self.solver.at_start(self.solver.goal_chances(self.pi)))))

    @cached_property
    def misses_far_goal(self) -> bool:
        """Whether the route is worse, in a world where the values all round alike."""
        world, moves = self.world, self.walk.moves
        if not self.solver.is_goal_too_far:
            return False
        may_be_longer = world.slips or self.judged_as_acting
        return not (moves[-1].at_goal and (may_be_longer or len(moves) == world.shortest_steps))

    @cached_property
    def solved(self) -> bool:
        solver = self.solver
        if self.misses_far_goal:
            return False
        if not (self.world.slips or self.judged_as_acting):
            if not all(self._has_best_route(state) for state, chance in self.world.starts):
                # Where moves are free, a tie may lead round in circles and yet cost nothing.
                return solver.has_free_moves and self.value == self.optimal_value
            if self.is_certain:  # that spares a costly solve
                return True
        scale = min(solver.at_start(solver.optimum().sizes), self.best_value - solver.random_value)
        return self.best_value - self.judged_value <= TOLERANCE * max(scale, 0.0)

    def _has_best_route(self, start: int) -> bool:
        walk = self.walk if start == self.world.start else self._walk_from(start)
        loop, gamma, earned = walk.loop, self.world.gamma, 0.0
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


def verdict_on(trainer: TrainerState, unless_as: Verdict | None = None) -> Verdict:
    """Return the check of the learner as it is now; or the earlier one, if that is the same."""
    world, (pi, epsilon) = trainer.world, trainer.adapter.policy()
    if epsilon and epsilon <= NEGLIGIBLE:  # a decay never quite reaches 0
        epsilon = 0.0
    pi = pi * acting_states(world)
    is_alike = unless_as and unless_as.world is world and unless_as.epsilon == epsilon
    if unless_as and is_alike and (pi == unless_as.pi).all():
        return unless_as
    return Verdict(world, pi, epsilon, trainer.learner_class.on_policy and epsilon is not None)


def learnt_values(trainer: TrainerState) -> Floats:
    """Return a planner's V."""
    with trainer.adapter.inspecting():
        return trainer.learner.tables()["V"].array(trainer.world.cells)[:, 0]
