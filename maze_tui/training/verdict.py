"""The exact check: how good a policy really is, whatever its episodes suggest."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from maze_tui.learners.rows import NO_ACTIONS, Row
from maze_tui.text import brief, counted
from maze_tui.world.exact import Floats, solver_for, tidy
from maze_tui.world.maze import CLIFF, Maze
from maze_tui.world.mdp import Move

TOLERANCE = 0.1


@dataclass(eq=False)
class Verdict:
    """Each part is worked out when first asked for, so `policy` must not change meanwhile."""

    maze: Maze
    policy: Callable[[int], Row]
    table: Floats | None = None  # the whole of `policy`, if it is at hand

    @cached_property
    def pi(self) -> Floats:
        return policy_table(self.maze, self.policy) if self.table is None else self.table

    @cached_property
    def _walk(self) -> tuple[list[Move], bool]:
        """The likeliest moves from the start, and whether the policy is certain of them all."""
        moves: list[Move] = []
        state, seen, certain = self.maze.start, set(), True
        while state not in seen and self.maze.actions[state]:
            seen.add(state)
            row = self.policy(state)
            action = max(self.maze.actions[state], key=row.__getitem__)
            certain = certain and row[action] == 1
            moves.append(self.maze.table[state][action][0])
            state = moves[-1].next_state
        return moves, certain

    @property
    def route(self) -> list[int]:
        return [self.maze.start, *(move.next_state for move in self._walk[0])]

    @cached_property
    def values(self) -> Floats:
        return solver_for(self.maze).values(self.pi)

    @property
    def value(self) -> float:
        return tidy(self.values[self.maze.start])

    @property
    def optimal_value(self) -> float:
        return solver_for(self.maze).optimal_value

    @cached_property
    def expected_steps(self) -> float:
        if self.maze.counts_moves:
            return -self.value
        return tidy(solver_for(self.maze).expected_steps(self.pi)[self.maze.start])

    @cached_property
    def solved_by_route(self) -> bool | None:
        """The verdict, if the route alone settles it. That spares a costly solve."""
        if self.maze.rules.slip:
            return None
        moves, certain = self._walk
        if not moves[-1].ended:
            return False
        earned = 0.0
        for move in reversed(moves):
            earned = move.reward + self.maze.rules.gamma * earned
        best = -self.maze.shortest_steps if self.maze.counts_moves else self.optimal_value
        return math.isclose(earned, best, rel_tol=1e-9) and (certain or None)

    @cached_property
    def solved(self) -> bool:
        if self.solved_by_route is not None:
            return self.solved_by_route
        return self.optimal_value - self.value <= TOLERANCE * abs(self.optimal_value)

    @property
    def learnt(self) -> str:
        """What the policy does, as the end of a sentence that starts "It"."""
        maze, route, last = self.maze, self.route, self._walk[0][-1]
        if maze.rules.slip:
            return f"is worth {brief(self.value)}; the best is {brief(self.optimal_value)}"
        if last.at_goal:
            reached = f"reaches the goal in {counted(len(route) - 1, 'move')}"
            if len(route) - 1 == maze.shortest_steps and self.expected_steps > len(route):
                reached += f" at its likeliest, but in {brief(self.expected_steps)} on average"
            return f"{reached}; the shortest is {maze.shortest_steps:,}"
        if last.ended:
            return f"falls into the hole at S{last.next_state}"
        if maze.tiles[maze.exits[last.state][last.action]] == CLIFF:
            return f"walks off the cliff from S{last.state}"
        loop = [f"S{state}" for state in route[route.index(route[-1]) : -1]]
        if len(loop) == 1:
            return f"walks into a wall at {loop[0]}"
        if len(loop) == 2:
            return f"loops between {loop[0]} and {loop[1]}"
        return f"loops through {len(loop)} cells, from {loop[0]}"


def policy_table(maze: Maze, policy: Callable[[int], Row]) -> Floats:
    """π with a row for every cell: zeros where the agent never has to move."""
    rows = [policy(state) if actions else NO_ACTIONS for state, actions in enumerate(maze.actions)]
    try:
        table = np.array(rows, dtype=float).reshape(maze.cells, 4)
    except (TypeError, ValueError):
        raise ValueError("policy(state) must return four probabilities") from None
    states, exists = maze.states, solver_for(maze).exists
    used = table[states]
    valid = (used >= 0).all(axis=1) & (abs((used * exists.T).sum(axis=1) - 1) < 1e-6)
    valid &= abs(used.sum(axis=1) - 1) < 1e-6
    if not valid.all():
        state = states[int(valid.argmin())]
        raise ValueError(
            f"policy({state}) gave {table[state].round(3).tolist()}, which is not a distribution "
            f"over the actions {maze.actions[state]}"
        )
    return table
