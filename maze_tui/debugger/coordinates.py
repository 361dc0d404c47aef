"""Finds whether a script's states lie on a grid, and which way each action goes there."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations
from typing import NamedTuple

from maze_tui.debugger.algorithms import commonest, share
from maze_tui.debugger.seen import Seen
from maze_tui.debugger.trace import Key
from maze_tui.world.layout import NOWHERE
from maze_tui.world.maze import MAX_CELLS, MAX_SIDE, OFFSETS, Position

LEAST_STATES = 3
MOST_NUMBERS = 6  # in a state, among which two are sought
_NUMBER = re.compile(r"-?\d+(?:\.\d+)?")
Numbers = tuple[float, ...]


class Grid(NamedTuple):
    """An arrangement of states. `axes` has the script's own name for each row and column."""

    positions: dict[int, Position]
    axes: tuple[list[str], list[str]]
    is_numbered: bool  # its states are single numbers, which it only seems to arrange so

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.axes[0]), len(self.axes[1])

    def offset(self, move: Seen) -> Position | None:
        """How far a move went, if it has both ends on the grid."""
        start, end = self.positions.get(move.state), self.positions.get(move.next_state)
        return start and end and (end[0] - start[0], end[1] - start[1])

    def heading(self, move: Seen) -> int | None:
        """The way that a move went, if it went to the next cell."""
        return OFFSETS.index(offset) if (offset := self.offset(move)) in OFFSETS else None

    def wraps(self, move: Seen, heading: int | None) -> bool:
        """Whether a move left by one edge, and came in at the opposite one."""
        offset = self.offset(move)
        if heading is None or not offset:
            return False
        axis = 1 - abs(OFFSETS[heading][0])
        is_across = offset[axis] == -sum(OFFSETS[heading]) * (self.shape[axis] - 1)
        return is_across and self.shape[axis] > 2 and abs(offset[1 - axis]) <= self.is_numbered


def grid_of(
    states: Sequence[Key],
    listed: set[Key],
    written: set[int],
    seen: list[Seen],
    has_ways: bool,
    start: int | None,
) -> Grid | None:
    """Return the grid that the moves bear out, if any.

    `listed` are the table's states, and `written` those that it has changed. With `has_ways`, an
    action must keep its way.
    """
    moving = [each for each in seen if each.next_state not in (each.state, NOWHERE)]
    met = {state for each in moving for state in (each.state, each.next_state)} | written
    numbers = {state: _numbers(states[state]) for state in sorted(met)}
    size = commonest(map(len, numbers.values()))
    numbers = {state: each for state, each in numbers.items() if len(each) == size}
    if not size or size > MOST_NUMBERS or len(numbers) < max(LEAST_STATES, len(met) - 2):
        return None
    others = [each for each in map(_numbers, listed) if len(each) == size]
    moving = [each for each in moving if each.state in numbers and each.next_state in numbers]
    grids = _by_width(numbers, others, moving) if size == 1 else _by_pairs(numbers, others)
    best = max(
        (grid for grid in grids if grid),
        key=lambda grid: sum(grid.heading(each) is not None for each in moving),
        default=None,
    )
    if best and len(ends := _distant_ends(best, moving)) == 1:
        rest = [each for each in seen if each.next_state not in ends]
        return grid_of(
            states, listed - {states[end] for end in ends}, written - ends, rest, has_ways, start
        )
    # A fall from a cliff leads back to the start, and a faulty reset leads far from it.
    steps = {each for each in moving if best and best.heading(each) is not None}
    moving = [m for m in moving if m in steps or start not in (m.state, m.next_state)]
    return best if best and _is_borne_out(best, moving, has_ways) else None


def _distant_ends(grid: Grid, moving: list[Seen]) -> set[int]:
    """Return the states such as (-1, -1), which only stand for an episode's end."""
    near = {each.next_state for each in moving if not each.ended or grid.heading(each) is not None}
    return {each.next_state for each in moving} - near - {each.state for each in moving}


def headings_of(grid: Grid, seen: list[Seen]) -> dict[int, int]:
    """Return the way of each action that has one. Slips to either side cancel out."""
    votes: dict[int, list[list[float]]] = defaultdict(lambda: [[], [], [], []])
    moved: dict[int, float] = defaultdict(float)
    for each in seen:
        if grid.offset(each) not in (None, (0, 0)):
            moved[each.action] += each.chance
        if (heading := grid.heading(each)) is not None:
            votes[each.action][heading].append(each.chance)
    found = {}
    for action, chances in votes.items():
        net = [sum(chances[way]) - sum(chances[(way + 2) % 4]) for way in range(4)]
        way = net.index(max(net))
        is_repeated = len(chances[way]) > 1 or (len(moved) <= 4 and net[way] == moved[action])
        if is_repeated and net[way] > 0.2 * moved[action]:
            found[action] = way
    return found


def _is_borne_out(grid: Grid, moving: list[Seen], has_ways: bool) -> bool:
    """A small graph may fit some width by chance, so the less else is known the more must fit."""
    headings = headings_of(grid, moving) if has_ways else {}
    steps = share(
        moving, lambda m: grid.heading(m) is not None or grid.wraps(m, headings.get(m.action))
    )
    ways = {grid.heading(each) for each in moving} - {None}
    if len(ways) < 2:
        return False
    if not has_ways:
        return steps >= (1 if grid.is_numbered and len(grid.positions) < 16 else 0.85)
    if len(set(headings.values())) < 2:
        return False
    near = share(moving, lambda each: max(map(abs, grid.offset(each) or ())) <= 3)
    is_windy = len(set(headings.values())) == 4 and len(grid.positions) >= 16 and near > 0.9
    return is_windy or steps >= (0.9 if grid.is_numbered and min(grid.shape) < 3 else 0.75)


def _numbers(key: Key) -> Numbers:
    """Return the numbers in a state, which may be a text such as "(1, 4)"."""
    found: list[float] = []
    for atom in key:
        if isinstance(atom, str):
            found += map(float, _NUMBER.findall(atom))
        elif isinstance(atom, int | float) and math.isfinite(atom):
            found.append(atom)
    return tuple(found)


def _by_pairs(numbers: dict[int, Numbers], others: list[Numbers]) -> Iterator[Grid | None]:
    """Any two of a state's numbers may be its row and column, if they tell it from the rest."""
    for parts in combinations(range(len(next(iter(numbers.values())))), 2):
        pairs = {state: (each[parts[0]], each[parts[1]]) for state, each in numbers.items()}
        if len(set(pairs.values())) == len(pairs):
            yield _grid(pairs, [(each[parts[0]], each[parts[1]]) for each in others], False)


def _by_width(
    numbers: dict[int, Numbers], others: list[Numbers], moving: list[Seen]
) -> Iterator[Grid | None]:
    """Numbers run along the rows, from 0 or from 1. A corridor has one row."""
    jumps = Counter(abs(numbers[m.next_state][0] - numbers[m.state][0]) for m in moving)
    widths = [jump for jump, count in jumps.most_common(5) if jump > 1 and count > 1]
    for width in [None, *widths]:
        for first in (0, 1) if width else (0,):

            def position(
                number: Numbers, width: float | None = width, first: int = first
            ) -> Numbers:
                return divmod(number[0] - first, width) if width else (0, number[0])

            pairs = {state: position(each) for state, each in numbers.items()}
            if len(set(pairs.values())) == len(pairs):
                yield _grid(pairs, [position(each) for each in others if each[0] >= first], True)


def _grid(pairs: Mapping[int, Numbers], others: list[Numbers], is_numbered: bool) -> Grid | None:
    """Return the grid that holds `pairs`, and `others` too. Pixels count as cells."""
    firsts, units, axes = [], [], []
    for axis in 0, 1:
        met = {round(pair[axis] * 1e6) for pair in pairs.values()}
        least = min(met)
        unit = 10**6 if is_numbered else math.gcd(*(each - least for each in met)) or 10**6
        met |= {at for pair in others if ((at := round(pair[axis] * 1e6)) - least) % unit == 0}
        if (max(met) - min(met)) // unit >= MAX_SIDE:
            return None
        firsts.append(min(met))
        units.append(unit)
        axes.append([f"{at / 1e6:g}" for at in range(min(met), max(met) + 1, unit)])
    if len(axes[0]) * len(axes[1]) > MAX_CELLS:
        return None
    positions = {
        state: ((round(y * 1e6) - firsts[0]) // units[0], (round(x * 1e6) - firsts[1]) // units[1])
        for state, (y, x) in pairs.items()
    }
    return Grid(positions, (axes[0], axes[1]), is_numbered)
