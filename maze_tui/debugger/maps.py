"""The map of a script's own grid, with the walls, ends and rewards that its moves have met."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from math import isnan
from statistics import fmean

import numpy as np

from maze_tui.debugger.algorithms import PLANNERS, commonest, share
from maze_tui.debugger.coordinates import Grid, grid_of, headings_of
from maze_tui.debugger.orientation import upright
from maze_tui.debugger.seen import Seen
from maze_tui.debugger.training import Training
from maze_tui.world.layout import NOWHERE, Layout, SpecialCell
from maze_tui.world.maze import BLOCK, FLOOR, Maze, Wall, wall_between
from maze_tui.world.mdp import Move

ENOUGH_BUMPS = 8  # to show a wall where moves slip


def map_of(training: Training, seen: list[Seen], start: int | None) -> "SeenLayout | None":
    """`start` is the state in which every episode begins, if there is one."""
    if training.is_binned:
        return None
    choices: dict[int, set[int]] = defaultdict(set)
    for each in seen:
        choices[each.state].add(each.action)
    # A planner numbers only the actions that a state has. In a reward matrix, they are states.
    is_ragged = training.algorithm.rule in PLANNERS and len(set(map(len, choices.values()))) > 1
    is_ragged &= not training.algorithm.has_actions
    moving = [each for each in seen if each.next_state != each.state]
    is_by_state = share(
        moving, lambda m: (training.actions[m.action],) == training.states[m.next_state]
    )
    has_ways = training.width > 1 and not is_ragged and is_by_state < 0.9
    written = set(np.unique(training.state).tolist())
    grid = grid_of(training.states, training.listed, written, seen, has_ways, start)
    if not (grid and has_ways):
        return grid and SeenLayout(grid, training, seen, {}, {})
    source = "\n".join(line for lines in training.trace.sources.values() for line in lines)
    grid, words = upright(grid, seen, training.actions, source)
    return SeenLayout(grid, training, seen, headings_of(grid, seen), words)


class SeenLayout(Layout):
    """A map that claims only what was seen. Cells that no move has met have no state."""

    __eq__, __hash__ = object.__eq__, object.__hash__

    def __init__(
        self,
        grid: Grid,
        training: Training,
        seen: list[Seen],
        ways: dict[int, int],
        words: dict[int, str],
    ) -> None:
        """`ways` are the actions' headings, and `words` what the script calls those."""
        self.words = words
        self.arrangement, self._seen = grid, seen
        rows, cols = grid.shape
        self._cells = {state: row * cols + col for state, (row, col) in grid.positions.items()}
        self._floor = Maze(cols, FLOOR * (rows * cols))
        self._ways = ways
        self._local_ways = {
            (each.state, each.action): grid.heading(each)
            for each in seen
            if each.chance > 0.5 and training.width > 1
        }
        self._usual = commonest(each.reward for each in seen if not each.ended) or 0.0
        self._hidden = self._hidden_cells(int(training.state[0]))
        blocks, walls = self._obstacles(training)
        self._special = self._special_cells(training)
        self._states = [NOWHERE] * self._floor.cells
        for state, cell in self._cells.items():
            self._states[cell] = NOWHERE if cell in blocks else state
        tiles = "".join(BLOCK if cell in blocks else FLOOR for cell in range(self._floor.cells))
        maze = Maze(cols, tiles, tiles.index(FLOOR), frozenset(walls))
        super().__init__(maze, tuple(map(ways.get, range(training.width))))

    def cell_of(self, state: int) -> int:
        return self._cells.get(state, NOWHERE)

    def states_with(self, state: int) -> Sequence[int]:
        return self._states

    def headings_from(self, state: int) -> tuple[int | None, ...]:
        return tuple(
            self._local_ways.get((state, action)) if heading is None else heading
            for action, heading in enumerate(self.headings)
        )

    @property
    def axes(self) -> tuple[Sequence[object], Sequence[object]]:
        return self.arrangement.axes

    @property
    def special_cells(self) -> Mapping[int, SpecialCell]:
        return self._special

    def reached(self, move: Move) -> int:
        hidden = self._hidden.get((move.state, move.action)) if move.ended else None
        return self.cell_of(move.next_state) if hidden is None else hidden

    def place_of(self, state: int) -> str:
        if not (position := self.arrangement.positions.get(state)):
            return ""
        return f"{self.axes[0][position[0]]},{self.axes[1][position[1]]}"

    def _ahead(self, state: int, action: int) -> int | None:
        """Return the cell toward which an action goes."""
        is_known = state in self._cells and action in self._ways
        return self._floor.beside(self._cells[state], self._ways[action]) if is_known else None

    def _hidden_cells(self, start: int) -> dict[tuple[int, int], int]:
        """Return the cells that moves go into, and that are no state: an end, or a cliff."""
        grid, occupied, exits, hidden = (
            self.arrangement,
            set(self._cells.values()),
            self._exits(),
            {},
        )
        back = [m for m in self._seen if m.next_state == start and grid.heading(m) is None]
        penalties = {m.reward for m in back if m.state != start and m.reward < self._usual}
        falls = {each for each in back if each.reward in penalties and not each.ended}
        for each in self._seen:
            ahead = self._ahead(each.state, each.action)
            is_end = each.ended and grid.offset(each) is None and each.times != 1
            is_sure = each.chance > 0.5 and self.cell_of(each.state) not in exits
            if (
                (is_end or each in falls)
                and is_sure
                and ahead is not None
                and ahead not in occupied
            ):
                hidden[each.state, each.action] = ahead
        return hidden

    def _obstacles(self, training: Training) -> tuple[set[int], set[Wall]]:
        """Return the blocks and the walls. A wind holds the agent too, so with one none is sure."""
        grid, cells = self.arrangement, self._cells
        moving = [each for each in self._seen if grid.offset(each) not in (None, (0, 0))]
        blown = (m for m in moving if m.action in self._ways and grid.heading(m) is None)
        if sum(max(map(abs, grid.offset(m) or ())) == 1 for m in blown) > 0.1 * len(moving):
            return set(), set()
        slips = any(each.chance < 1 for each in moving if grid.heading(each) is not None)
        bumps = [
            (each.state, each.action)
            for each in self._seen
            if each.next_state == each.state and not each.ended and each.chance > 0.3
            if not (slips and 0 < each.times < ENOUGH_BUMPS)
        ]
        stuck = set(cells) - {each.state for each in moving}
        bumps = [pair for pair in bumps if pair[0] not in stuck and pair not in self._hidden]
        bumps += [(state, action) for state, action in np.argwhere(training.is_missing).tolist()]
        pairs = {(cells[s], ahead) for s, a in bumps if (ahead := self._ahead(s, a)) is not None}
        entered = {cells[each.next_state] for each in moving} | set(self._hidden.values())
        if training.algorithm.rule not in PLANNERS:
            entered |= set(cells.values())
        blocks = {ahead for _cell, ahead in pairs} - entered
        walls = {wall_between(*pair) for pair in pairs if not blocks.intersection(pair)}
        return blocks, walls - {wall_between(cells[m.state], cells[m.next_state]) for m in moving}

    def _special_cells(self, training: Training) -> dict[int, SpecialCell]:
        arrivals: dict[int, list[Seen]] = defaultdict(list)
        for each in self._seen:
            cell = self._hidden.get((each.state, each.action))
            if cell is not None and each.chance > 0.5:
                arrivals[cell].append(each)
            elif self.arrangement.heading(each) is not None or (
                each.ended and self.arrangement.offset(each) not in (None, (0, 0))
            ):
                arrivals[self._cells[each.next_state]].append(each)
        usual = self._usual
        rewards = {cell: _reward_of(training, moves) for cell, moves in arrivals.items()}
        ends = {
            cell: rewards[cell] or np.nan_to_num(fmean(each.reward for each in moves))
            for cell, moves in arrivals.items()
            if all(each.ended for each in moves)
        }
        paying = {cell: reward for cell, reward in rewards.items() if reward not in (None, usual)}
        paying |= self._exits()
        if len(paying) > len(arrivals) / 2:  # as when the reward is a distance
            paying = {}
        cliffs = set(self._hidden.values())
        return {
            cell: SpecialCell(False, (reward or 0) > usual, reward, cell in cliffs)
            for cell, reward in paying.items()
        } | {
            cell: SpecialCell(True, is_good_ending(worth, max(ends.values()), usual), rewards[cell])
            for cell, worth in ends.items()
        }

    def _exits(self) -> dict[int, float]:
        """Return what each cell pays in which every action ends the episode, and pays alike."""
        by_cell = defaultdict(list)
        for each in self._seen:
            by_cell[self.cell_of(each.state)].append(each)
        return {
            cell: moves[0].reward
            for cell, moves in by_cell.items()
            if all(m.ended and self.arrangement.offset(m) in (None, (0, 0)) for m in moves)
            and all(each.reward == moves[0].reward for each in moves)
            and (len(moves) > 2 or moves[0].action not in self._ways)
            and cell != NOWHERE
        }


def is_good_ending(reward: float, best: float, usual: float) -> bool:
    """Whether an ending is a goal: it pays, or no other pays more and it is no penalty."""
    return bool(reward > 0 or reward >= max(best, min(usual, -1)))


def _reward_of(training: Training, arrivals: list[Seen]) -> float | None:
    """Return what entering a cell pays. A planner may keep that as the value of a terminal cell."""
    if training.moves.are_backups:
        last = arrivals[0]
        is_terminal = last.ended and last.next_state != NOWHERE
        value = training.rows(last.next_state, len(training))[0] if is_terminal else 0
        if np.nan_to_num(value):
            return float(value)
        arrivals = [each for each in arrivals if each.chance == 1]
    rewards = {each.reward for each in arrivals}
    return None if len(rewards) != 1 or isnan(reward := rewards.pop()) else reward
