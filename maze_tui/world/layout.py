"""Where a world's states lie on a map, and what each cell of the map is and pays."""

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
TAXI_MAP = Maze(
    5, FLOOR * 25, walls=frozenset((cell, cell + 1) for cell in (1, 6, 15, 17, 20, 22)), name="Taxi"
)
TAXI_STANDS = {0: "R", 4: "G", 20: "Y", 23: "B"}  # by cell, in the order that states count them
_TAXI_TASKS = 20  # states in each cell: five places for the passenger, times four destinations


class TaxiTask(NamedTuple):
    """The cells of Taxi's passenger and destination."""

    passenger: int | None  # None: in the taxi
    destination: int


@dataclass(frozen=True)
class Layout:
    """A world's map, with a state in each cell. `grid` has the picture, but not the transitions."""

    grid: Maze
    headings: tuple[int | None, ...]  # UP, RIGHT, DOWN or LEFT for each action that is a step

    def cell_of(self, state: int) -> int:
        return state

    def place_of(self, state: int) -> str:
        """Its row and column, as text."""
        return self.grid.place(self.cell_of(state))

    def states_with(self, state: int) -> range:
        """The state of each cell, while all but the agent's place is as in `state`."""
        return range(self.grid.cells)

    def entered(self, move: Move) -> int:
        """The cell that a move went into: for a fall, the cliff and not the start."""
        cell, heading = self.cell_of(move.state), self.headings[move.direction]
        if heading is not None and CLIFF in self.grid.tiles:
            return self.grid.landing(cell, heading)
        return self.cell_of(move.next_state)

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


def layout_of(world: World) -> Layout | None:
    """Return the world's map. One with none is shown as a table."""
    grid = world.grid if isinstance(world, TableWorld) else world
    if not isinstance(grid, Maze):
        return None
    kind = Layout if grid.cells == world.cells else TaxiLayout
    return kind(grid, tuple(_HEADINGS.get(name) for name in world.action_names))
