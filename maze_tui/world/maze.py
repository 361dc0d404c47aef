"""A maze, and the transition table that it makes."""

import re
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from maze_tui.errors import InputError
from maze_tui.language import N_, _
from maze_tui.world.mdp import Move, World
from maze_tui.world.rules import DEFAULT_RULES, Rules, check_reward

ACTIONS = UP, RIGHT, DOWN, LEFT = 0, 1, 2, 3
ACTION_NAMES = (N_("up"), N_("right"), N_("down"), N_("left"))
OFFSETS = ((-1, 0), (0, 1), (1, 0), (0, -1))
TILES = FLOOR, BLOCK, GOAL, HOLE, CLIFF, EXIT, REWARD, JUMP = ".", "#", "G", "H", "C", "E", "R", "J"
_PAYING = re.compile(f"[{EXIT}{REWARD}{JUMP}]")  # each such cell has its own Payout
WALKABLE = (FLOOR, REWARD, JUMP)  # the agent can stand here and move on
MAX_CELLS, MAX_SIDE = 100_000, 2_000

Position = tuple[int, int]  # row and column
Wall = tuple[int, int]  # the two cells that it parts, the lower number first


class Payout(NamedTuple):
    """An exit's value, or what a reward cell or a jump earns."""

    cell: int
    amount: float
    target: int | None = None  # where a jump leads


def check_size(rows: int, cols: int) -> None:
    if rows * cols > MAX_CELLS:
        problem = N_("a {rows}x{cols} maze is over the limit of {cells:,} cells")
    elif max(rows, cols) > MAX_SIDE:
        problem = N_("a {rows}x{cols} maze is over the limit of {side:,} cells a side")
    else:
        return
    raise InputError(_(problem, rows=rows, cols=cols, cells=MAX_CELLS, side=MAX_SIDE))


def wall_between(cell: int, other: int) -> Wall:
    return min(cell, other), max(cell, other)


@dataclass(frozen=True)
class Maze(World):
    """A world on a grid. Cells are numbered from 0 in reading order, and each is a state."""

    cols: int
    tiles: str = field(repr=False)  # one of TILES for each cell
    start: int = 0
    walls: frozenset[Wall] = field(default=frozenset(), repr=False)
    rules: Rules = DEFAULT_RULES
    name: str = field(default="maze", compare=False)
    payouts: frozenset[Payout] = field(default=frozenset(), repr=False)

    def __post_init__(self) -> None:
        if self.cols < 1 or len(self.tiles) % self.cols:
            raise InputError(
                _("{cells} cells do not make rows of {cols}", cells=self.cells, cols=self.cols)
            )
        check_size(self.rows, self.cols)
        if not set(self.tiles) <= set(TILES):
            raise InputError(_("a maze's tiles are {tiles}", tiles=" ".join(TILES)))
        if not (0 <= self.start < self.cells and self.tiles[self.start] == FLOOR):
            raise InputError(_("the start must be on a floor cell"))
        if len(self.rules.wind) not in (0, self.cols):
            problem = N_("wind needs one number for each column: {cols}, not {given}")
            raise InputError(_(problem, cols=self.cols, given=len(self.rules.wind)))
        self._check_payouts()

    def _check_payouts(self) -> None:
        paying = [(found.start(), found[0] == JUMP) for found in _PAYING.finditer(self.tiles)]
        if paying != sorted((each.cell, each.target is not None) for each in self.payouts):
            raise InputError(_("each exit, reward cell and jump needs one payout"))
        for payout in self.payouts:
            check_reward("reward", payout.amount)
            to = payout.target
            if to is not None and not (
                0 <= to < self.cells and self.tiles[to] not in (BLOCK, CLIFF)
            ):
                problem = N_("a jump leads to {place}, where the agent cannot stand")
                raise InputError(_(problem, place=self.place(to)))

    def __reduce__(self) -> tuple[Any, ...]:
        """Leave the cached tables behind: they are quicker to rebuild than to send."""
        return Maze, tuple(getattr(self, each.name) for each in fields(self))

    @classmethod
    def from_theta(cls, theta: ArrayLike, width: int) -> "Maze":
        """Return the maze of the book's θ₀: NaN at each wall, and a row for all but the goal."""
        is_open = ~np.isnan(np.asarray(theta, dtype=float))
        if is_open.ndim != 2 or is_open.shape[1] != len(ACTIONS) or width < 1:
            raise InputError(_("θ needs four columns (up, right, down, left) and a positive width"))
        cells = len(is_open) + bool(len(is_open) % width or width == 1)
        grid = cls(width, FLOOR * (cells - 1) + GOAL)
        walls = set()
        for cell, action in np.ndindex(cells - 1, len(ACTIONS)):
            other, problem = grid.beside(cell, action), ""
            if other is None:
                if is_open[cell, action]:
                    problem = N_("θ opens S{cell} {action}, out of a maze {width} wide")
            elif not is_open[cell, action]:
                walls.add(wall_between(cell, other))
            elif other < cells - 1 and not is_open[other, (action + 2) % 4]:
                problem = N_(
                    "θ opens S{cell} {action}, but not the way back. Walls have two sides."
                )
            if problem:
                raise InputError(_(problem, cell=cell, action=_(ACTION_NAMES[action]), width=width))
        return cls(width, grid.tiles, walls=frozenset(walls))

    @property
    def cells(self) -> int:
        return len(self.tiles)

    @property
    def rows(self) -> int:
        return self.cells // self.cols

    def position(self, cell: int) -> Position:
        return divmod(cell, self.cols)

    def place(self, cell: int) -> str:
        return "{},{}".format(*self.position(cell))

    def beside(self, cell: int, action: int) -> int | None:
        """The next cell that way, walls or not. None at the border."""
        row, col = divmod(cell, self.cols)
        down, right = OFFSETS[action]
        inside = 0 <= row + down < self.rows and 0 <= col + right < self.cols
        return cell + down * self.cols + right if inside else None

    @cached_property
    def neighbours(self) -> list[list[int]]:
        """The next cell in each direction from each cell: the cell itself where the way is shut."""
        cols, tiles, walls = self.cols, self.tiles, self.walls
        nearby = [[cell] * 4 for cell in range(self.cells)]
        for action, back, stride in (RIGHT, LEFT, 1), (DOWN, UP, cols):
            for cell in range(self.cells - stride):
                other = cell + stride
                wraps = action == RIGHT and other % cols == 0
                if not (wraps or BLOCK in (tiles[cell], tiles[other]) or (cell, other) in walls):
                    nearby[cell][action], nearby[other][back] = other, cell
        return nearby

    @cached_property
    def payout_at(self) -> dict[int, Payout]:
        return {payout.cell: payout for payout in sorted(self.payouts)}

    @cached_property
    def goals(self) -> list[int]:
        """The goals, and the exits whose value is 0 or more."""
        endings = re.finditer(f"[{GOAL}{EXIT}]", self.tiles)
        return [found.start() for found in endings if self._is_goal(found.start())]

    def _is_goal(self, cell: int) -> bool:
        tile = self.tiles[cell]
        return tile == GOAL or (tile == EXIT and self.payout_at[cell].amount >= 0)

    @property
    def action_names(self) -> tuple[str, ...]:
        return ACTION_NAMES

    @property
    def gamma(self) -> float:
        return self.rules.gamma

    def with_gamma(self, gamma: float) -> "Maze":
        if gamma == self.gamma:
            return self
        if gamma == 1 and not (self.goals or EXIT in self.tiles):
            raise InputError(_("{name} has no goal, so gamma must be below 1.", name=self.name))
        return replace(self, rules=replace(self.rules, gamma=gamma))

    def ways(self, cell: int) -> tuple[int, ...]:
        """The actions that exist in a cell."""
        if self.tiles[cell] not in WALKABLE:
            return ()
        if self.rules.bump or self.tiles[cell] == JUMP:
            return ACTIONS
        return tuple([way for way, other in enumerate(self.neighbours[cell]) if other != cell])

    def landing(self, cell: int, direction: int) -> int:
        """The cell that a move enters, after any jump or wind. A cliff is not yet left."""
        if self.tiles[cell] == JUMP:
            return self.payout_at[cell].target or 0
        if not self.rules.wind:
            return self.neighbours[cell][direction]
        rise = self.rules.wind[cell % self.cols] - OFFSETS[direction][0]
        if direction in (LEFT, RIGHT):
            cell = self.neighbours[cell][direction]
        for _step in range(abs(rise)):
            cell = self.neighbours[cell][UP if rise > 0 else DOWN]
        return cell

    @cached_property
    def _landings(self) -> list[list[int]]:
        if not (self.rules.wind or JUMP in self.tiles):
            return self.neighbours
        return [[self.landing(cell, way) for way in ACTIONS] for cell in range(self.cells)]

    def entry_reward(self, cell: int) -> float:
        """What an ordinary move into the cell earns."""
        rules, tile = self.rules, self.tiles[cell]
        if tile == GOAL and rules.goal_reward is not None:
            return rules.goal_reward
        if tile == HOLE:
            return -float(self.cells) if rules.hole_reward is None else rules.hole_reward
        if tile == CLIFF:
            return rules.cliff_reward
        if tile == REWARD:
            return self.payout_at[cell].amount
        return rules.move_reward + self._exit_value(cell)

    def _exit_value(self, cell: int) -> float:
        """An exit's value, as seen from one move before it."""
        return self.gamma * self.payout_at[cell].amount if self.tiles[cell] == EXIT else 0.0

    @cached_property
    def table(self) -> list[dict[int, tuple[Move, ...]]]:
        return [
            {action: self._outcomes(state, action) for action in self.ways(state)}
            for state in range(self.cells)
        ]

    def _outcomes(self, state: int, action: int) -> tuple[Move, ...]:
        """Return the intended move first, then any slips."""
        slip = 0.0 if self.tiles[state] == JUMP else self.rules.slip
        intended = self._move(state, action, action, 1 - slip)
        if not slip:
            return (intended,)
        sideways = (self._move(state, action, (action + turn) % 4, slip / 2) for turn in (-1, 1))
        return (intended, *sideways)

    def _move(self, state: int, action: int, direction: int, probability: float) -> Move:
        rules, entered = self.rules, self._landings[state][direction]
        tile, reward = self.tiles[entered], rules.move_reward
        if self.tiles[state] == JUMP:
            reward = self.payout_at[state].amount + self._exit_value(entered)
        elif entered == state:
            if rules.bump_reward is not None and self.neighbours[state][direction] == state:
                reward = rules.bump_reward
        elif tile != FLOOR:
            reward = self.entry_reward(entered)
        next_state = self.start if tile == CLIFF else entered
        ended = tile in (GOAL, HOLE, EXIT)
        at_goal = ended and self._is_goal(entered)
        return Move(state, action, reward, next_state, ended, at_goal, direction, probability)

    # World works out all that follows from the table. A maze has no need to build one for it.

    @cached_property
    def _came_from(self) -> dict[int, int]:
        """Every cell that moves without a slip can enter, nearest first, and the one before it."""
        came_from, queue = {self.start: self.start}, [self.start]
        landings, wind = self._landings, self.rules.wind
        for cell in queue:
            ahead = landings[cell]  # without wind, a move that does not exist leads nowhere new
            for other in [ahead[way] for way in self.ways(cell)] if wind else ahead:
                if other not in came_from:
                    came_from[other] = cell
                    if self.tiles[other] in WALKABLE:
                        queue.append(other)
        return came_from

    @cached_property
    def states(self) -> list[int]:
        if self.rules.wind:  # a slip can then lead where no intended move does
            return super().states
        return sorted(cell for cell in self._came_from if self.tiles[cell] in WALKABLE)

    @cached_property
    def shortest_route(self) -> list[int]:
        """From the start to the nearest goal, with no slips. Empty if there is none."""
        goals = set(self.goals)
        route = [*filter(goals.__contains__, self._came_from)][:1]
        while route and route[-1] != self.start:
            route.append(self._came_from[route[-1]])
        return route[::-1]

    @cached_property
    def slips(self) -> bool:
        return self.rules.slip > 0

    @cached_property
    def has_goal(self) -> bool:
        return bool(self.shortest_route)

    @cached_property
    def has_hazards(self) -> bool:
        is_even = not self.payouts and self.rules.bump_reward is None
        return HOLE in self.tiles or CLIFF in self.tiles or (not is_even and super().has_hazards)

    @cached_property
    def counts_moves(self) -> bool:
        rules = self.rules
        costs_one = rules.move_reward == -1 and rules.goal_reward in (None, -1)
        is_plain = rules.gamma == 1 and not (self.has_hazards or rules.slip or self.payouts)
        return costs_one and is_plain

    @cached_property
    def optimism(self) -> float:
        if self.payouts or not self.has_goal:
            return super().optimism
        return max(0.0, self.rules.goal_reward or 0.0, self.rules.hole_reward or 0.0)

    @cached_property
    def horizon(self) -> int | None:
        return super().horizon if self.payouts or not self.has_goal else None
