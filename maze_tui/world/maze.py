"""A maze, and the one transition table that everything else reads."""

from collections.abc import Iterable
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from maze_tui.errors import InputError
from maze_tui.world.mdp import Move, World
from maze_tui.world.rules import PLAIN, Rules

ACTIONS = UP, RIGHT, DOWN, LEFT = 0, 1, 2, 3
ACTION_NAMES = ("up", "right", "down", "left")
OFFSETS = ((-1, 0), (0, 1), (1, 0), (0, -1))
FLOOR, BLOCK, GOAL, HOLE, CLIFF = ".", "#", "G", "H", "C"
MAX_CELLS, MAX_SIDE = 100_000, 2_000

Wall = tuple[int, int]  # the two cells that it parts, the lower number first


def check_size(rows: int, cols: int) -> None:
    if rows * cols > MAX_CELLS:
        raise InputError(f"a {rows}x{cols} maze is over the limit of {MAX_CELLS:,} cells")
    if max(rows, cols) > MAX_SIDE:
        raise InputError(f"a {rows}x{cols} maze is over the limit of {MAX_SIDE:,} cells a side")


def wall_between(cell: int, other: int) -> Wall:
    return min(cell, other), max(cell, other)


@dataclass(frozen=True)
class Maze(World):
    """Cells are numbered from 0 in reading order, and a cell's number is its state."""

    cols: int
    tiles: str = field(repr=False)  # FLOOR, BLOCK, GOAL, HOLE or CLIFF for each cell
    start: int = 0
    walls: frozenset[Wall] = field(default=frozenset(), repr=False)
    rules: Rules = PLAIN
    name: str = field(default="maze", compare=False)

    def __post_init__(self) -> None:
        if self.cols < 1 or len(self.tiles) % self.cols:
            raise InputError(f"{len(self.tiles)} cells do not make rows of {self.cols}")
        check_size(self.rows, self.cols)
        if not set(self.tiles) <= {FLOOR, BLOCK, GOAL, HOLE, CLIFF}:
            raise InputError("a maze's tiles are . # G H and C")
        if not (0 <= self.start < self.cells and self.tiles[self.start] == FLOOR):
            raise InputError("the start must be on a floor cell")

    def __reduce__(self) -> tuple[Any, ...]:
        """Leave the cached tables behind: they are quicker to rebuild than to send."""
        return Maze, tuple(getattr(self, each.name) for each in fields(self))

    @classmethod
    def from_theta(cls, theta: ArrayLike, width: int) -> "Maze":
        """The book's θ₀: NaN at each wall, and a row for every cell but the last, the goal."""
        is_open = ~np.isnan(np.asarray(theta, dtype=float))
        if is_open.ndim != 2 or is_open.shape[1] != len(ACTIONS) or width < 1:
            raise InputError("θ needs four columns (up, right, down, left) and a positive width")
        cells = len(is_open) + bool(len(is_open) % width or width == 1)
        grid = cls(width, FLOOR * (cells - 1) + GOAL)
        walls = set()
        for cell, row in enumerate(is_open[: cells - 1]):
            for action in ACTIONS:
                other = grid.beside(cell, action)
                way = f"θ opens S{cell} {ACTION_NAMES[action]}"
                if other is None:
                    if row[action]:
                        raise InputError(f"{way}, out of a maze {width} wide")
                elif not row[action]:
                    walls.add(wall_between(cell, other))
                elif other < cells - 1 and not is_open[other, (action + 2) % 4]:
                    raise InputError(f"{way}, but not the way back. Walls have two sides.")
        return cls(width, grid.tiles, walls=frozenset(walls))

    @property
    def cells(self) -> int:
        return len(self.tiles)

    @property
    def action_names(self) -> tuple[str, ...]:
        return ACTION_NAMES

    @property
    def gamma(self) -> float:
        return self.rules.gamma

    def with_gamma(self, gamma: float) -> "Maze":
        return (
            self if gamma == self.gamma else replace(self, rules=replace(self.rules, gamma=gamma))
        )

    @cached_property
    def optimism(self) -> float:
        return max(0.0, self.rules.goal_reward or 0.0, self.rules.hole_reward or 0.0)

    @property
    def rows(self) -> int:
        return self.cells // self.cols

    @cached_property
    def goals(self) -> list[int]:
        return [cell for cell, tile in enumerate(self.tiles) if tile == GOAL]

    @cached_property
    def has_hazards(self) -> bool:
        return HOLE in self.tiles or CLIFF in self.tiles

    @cached_property
    def counts_moves(self) -> bool:
        """Whether the best policy is just the one that takes a shortest route, at −1 a move."""
        rules = self.rules
        costs_one = rules.move_reward == -1 and rules.goal_reward in (None, -1)
        return costs_one and rules.gamma == 1 and not (self.has_hazards or rules.slip)

    def position(self, cell: int) -> tuple[int, int]:
        return divmod(cell, self.cols)

    def beside(self, cell: int, action: int) -> int | None:
        """The next cell that way, walls or not. None at the border."""
        row, col = divmod(cell, self.cols)
        down, right = OFFSETS[action]
        inside = 0 <= row + down < self.rows and 0 <= col + right < self.cols
        return cell + down * self.cols + right if inside else None

    @cached_property
    def exits(self) -> list[list[int]]:
        """Where each direction leads from each cell: the cell itself where the way is shut."""
        cols, tiles, walls = self.cols, self.tiles, self.walls
        exits = [[cell] * 4 for cell in range(self.cells)]
        for action, back, stride in (RIGHT, LEFT, 1), (DOWN, UP, cols):
            for cell in range(self.cells - stride):
                other = cell + stride
                wraps = action == RIGHT and other % cols == 0
                if not (wraps or BLOCK in (tiles[cell], tiles[other]) or (cell, other) in walls):
                    exits[cell][action], exits[other][back] = other, cell
        return exits

    @cached_property
    def table(self) -> list[dict[int, tuple[Move, ...]]]:
        """`table[state][action]` lists the outcomes. Only actions that exist are there."""
        return [
            {
                action: self._outcomes(state, action)
                for action in ACTIONS
                if tile == FLOOR and (self.rules.bump or self.exits[state][action] != state)
            }
            for state, tile in enumerate(self.tiles)
        ]

    def _outcomes(self, state: int, action: int) -> tuple[Move, ...]:
        """The intended move first, then any slips."""
        slip = self.rules.slip
        intended = self._move(state, action, action, 1 - slip)
        if not slip:
            return (intended,)
        sideways = (self._move(state, action, (action + turn) % 4, slip / 2) for turn in (-1, 1))
        return (intended, *sideways)

    def _move(self, state: int, action: int, direction: int, probability: float) -> Move:
        entered = self.exits[state][direction]
        tile = self.tiles[entered]
        next_state = self.start if tile == CLIFF else entered
        ended, at_goal = tile in (GOAL, HOLE), tile == GOAL
        reward = self._rewards[tile]
        return Move(state, action, reward, next_state, ended, at_goal, direction, probability)

    @cached_property
    def _rewards(self) -> dict[str, float]:
        rules = self.rules
        return {
            FLOOR: rules.move_reward,
            GOAL: rules.move_reward if rules.goal_reward is None else rules.goal_reward,
            HOLE: -float(self.cells) if rules.hole_reward is None else rules.hole_reward,
            CLIFF: rules.cliff_reward,
        }

    def _distances_from(self, sources: Iterable[int]) -> dict[int, int]:
        """Breadth-first search over the floor."""
        distances = dict.fromkeys(sources, 0)
        queue = list(distances)
        for cell in queue:
            for other in self.exits[cell]:
                if other not in distances and self.tiles[other] == FLOOR:
                    distances[other] = distances[cell] + 1
                    queue.append(other)
        return distances

    @cached_property
    def states(self) -> list[int]:
        """The cells from which the agent may ever have to move."""
        return sorted(self._distances_from([self.start]))

    @cached_property
    def _goal_distances(self) -> dict[int, int]:
        return self._distances_from(self.goals)

    def toward_goal(self, state: int) -> int:
        """The first action that begins a shortest route from `state`."""
        nearer = self._goal_distances[state] - 1
        return [self._goal_distances.get(other) for other in self.exits[state]].index(nearer)

    @cached_property
    def shortest_route(self) -> list[int]:
        """From the start to the nearest goal, with no slips. Empty if there is none."""
        route = [self.start] if self.start in self._goal_distances else []
        while route and self.tiles[route[-1]] != GOAL:
            route.append(self.exits[route[-1]][self.toward_goal(route[-1])])
        return route
