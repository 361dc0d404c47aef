"""Where a world's states lie on a map, and what each cell of the map is and pays."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from maze_tui.language import _
from maze_tui.world.maze import ACTION_NAMES, CLIFF, FLOOR, GOAL, HOLE, Maze
from maze_tui.world.mdp import Move, World
from maze_tui.world.table_world import TableWorld

_HEADINGS = {
    name: heading
    for names in (ACTION_NAMES, ("north", "east", "south", "west"))
    for heading, name in enumerate(names)
}
NOWHERE = -1  # the cell of a state that is on no map, and the state of an unexplored cell
TAXI_MAP = Maze(
    5, FLOOR * 25, walls=frozenset((cell, cell + 1) for cell in (1, 6, 15, 17, 20, 22)), name="Taxi"
)
TAXI_STANDS = {0: "R", 4: "G", 20: "Y", 23: "B"}  # by cell, in the order that states count them
_TAXI_TASKS = 20  # states in each cell: five places for the passenger, times four destinations


class TaxiTask(NamedTuple):
    """The cells of Taxi's passenger and destination."""

    passenger: int | None  # None: in the taxi
    destination: int


class SpecialCell(NamedTuple):
    """A cell that was seen to end episodes, or to pay more or less than others do."""

    is_terminal: bool
    is_good: bool
    reward: float | None  # None if it varies, or is not known
    is_cliff: bool = False  # it sends the agent back to the start


@dataclass(frozen=True)
class Layout:
    """A world's map, with a state in each cell. `grid` has the picture, but not the transitions."""

    grid: Maze
    headings: tuple[int | None, ...]  # UP, RIGHT, DOWN or LEFT for each action that is a step

    def cell_of(self, state: int) -> int:
        return state

    def headings_from(self, state: int) -> tuple[int | None, ...]:
        return self.headings

    @property
    def axes(self) -> tuple[Sequence[object], Sequence[object]]:
        """What each row and each column is called."""
        return range(self.grid.rows), range(self.grid.cols)

    @property
    def special_cells(self) -> Mapping[int, SpecialCell]:
        """Those that `grid` has no tile for."""
        return {}

    @property
    def terminal_cells(self) -> set[int]:
        """The special cells that end an episode."""
        return {cell for cell, special in self.special_cells.items() if special.is_terminal}

    def reached(self, move: Move) -> int:
        """The cell in which the agent stands after a move."""
        return self.cell_of(move.next_state)

    def place_of(self, state: int) -> str:
        """Its row and column, as text."""
        return self.grid.place(self.cell_of(state))

    def states_with(self, state: int) -> Sequence[int]:
        """The state of each cell (or NOWHERE), while all but the agent's place is as in `state`."""
        return range(self.grid.cells)

    def entered(self, move: Move) -> int:
        """The cell that a move went into: for a fall, the cliff and not the start."""
        cell, heading = self.cell_of(move.state), self.headings[move.direction]
        if heading is not None and CLIFF in self.grid.tiles:
            return self.grid.landing(cell, heading)
        return self.cell_of(move.next_state)

    def tile_entered(self, move: Move) -> str:
        cell = self.entered(move)
        return FLOOR if cell == NOWHERE else self.grid.tiles[cell]

    def pays(self, cell: int) -> float | None:
        """The number to show in a cell: an exit's value, or what any other special cell earns."""
        grid = self.grid
        if cell in grid.payout_at:
            return grid.payout_at[cell].amount
        return grid.entry_reward(cell) if grid.tiles[cell] in (GOAL, HOLE, CLIFF) else None

    @property
    def landmarks(self) -> dict[int, str]:
        """The letters that are painted on cells."""
        return {}

    def taxi_task(self, state: int) -> TaxiTask | None:
        return None

    def describe(self, state: int) -> str:
        """A state in words, short enough for a status line."""
        return self.grid.place(state)


class TaxiLayout(Layout):
    """Taxi's map, with a state in each cell for every passenger and destination."""

    def cell_of(self, state: int) -> int:
        return state // _TAXI_TASKS

    def states_with(self, state: int) -> range:
        return range(state % _TAXI_TASKS, self.grid.cells * _TAXI_TASKS, _TAXI_TASKS)

    @property
    def landmarks(self) -> dict[int, str]:
        return TAXI_STANDS

    def taxi_task(self, state: int) -> TaxiTask:
        passenger, destination = divmod(state % _TAXI_TASKS, len(TAXI_STANDS))
        stands = list(TAXI_STANDS)
        return TaxiTask([*stands, None][passenger], stands[destination])

    def describe(self, state: int) -> str:
        passenger, destination = self.taxi_task(state)
        place, to = self.place_of(state), TAXI_STANDS[destination]
        if passenger is None:
            return _("taxi at {place}, passenger inside, going to {to}", place=place, to=to)
        return _(
            "taxi at {place}, passenger at {stand}, going to {to}",
            place=place,
            stand=TAXI_STANDS[passenger],
            to=to,
        )


@dataclass(frozen=True)
class ScriptWorld(TableWorld):
    """A script's world, with its own names for states, and any map that its moves show."""

    state_names: tuple[str, ...] = ()
    layout: Layout | None = None

    def __hash__(self) -> int:
        return self._hash

    @property
    def own_names(self) -> tuple[str, ...]:
        return self.state_names


def layout_of(world: World) -> Layout | None:
    """Return the world's map. One with none is shown as a table."""
    if isinstance(world, ScriptWorld):
        return world.layout
    grid = world.grid if isinstance(world, TableWorld) else world
    if not isinstance(grid, Maze):
        return None
    kind = Layout if grid.cells == world.cells else TaxiLayout
    return kind(grid, tuple(_HEADINGS.get(name) for name in world.action_names))
