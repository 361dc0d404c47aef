"""What a reader found in a file, and how that becomes a maze."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import PurePath
from typing import NamedTuple

from maze_tui.errors import InputError
from maze_tui.world.maze import BLOCK, CLIFF, FLOOR, GOAL, HOLE, Maze, Wall, check_size
from maze_tui.world.rules import PLAIN, Rules

Position = tuple[int, int]
START = "S"
MARKERS = dict.fromkeys("SsAa^", START) | dict.fromkeys("GgEeBb", GOAL)
DRAWN_TILES = (
    MARKERS
    | dict.fromkeys(" .", FLOOR)
    | dict.fromkeys("#█", BLOCK)
    | dict.fromkeys("Hh", HOLE)
    | dict.fromkeys("Cc", CLIFF)
)


class Line(NamedTuple):
    source: str
    number: int
    text: str

    def error(self, problem: str) -> InputError:
        return InputError(f"{self.source}:{self.number}: {problem}")

    def unknown(self, found: str, allowed: str) -> InputError:
        return self.error(f"unknown character {found[:20]!r}. Use {allowed}.")


@dataclass
class Sketch:
    """A maze whose start and goals may still be missing."""

    source: str
    cols: int
    tiles: list[str] = field(default_factory=list)
    starts: list[int] = field(default_factory=list)
    lines: list[Line] = field(default_factory=list)  # where each row came from
    walls: set[Wall] = field(default_factory=set)
    gaps: list[int] = field(default_factory=list)  # cells at an opening in the border
    rules: Rules = PLAIN
    caveat: str = ""  # a likely reason, should the maze turn out to have no way through

    @classmethod
    def of(cls, maze: Maze) -> "Sketch":
        tiles, walls = list(maze.tiles), set(maze.walls)
        return cls(maze.name, maze.cols, tiles, [maze.start], walls=walls, rules=maze.rules)

    @classmethod
    def of_rows(cls, rows: Iterable[tuple[Line, Sequence[str]]]) -> "Sketch":
        """For formats with no thin walls. All rows must be of one length."""
        sketch = None
        for line, row in rows:
            sketch = sketch or cls(line.source, len(row))
            if len(row) != sketch.cols:
                raise line.error(
                    f"this row has {len(row)} cells, but line {sketch.lines[0].number} has "
                    f"{sketch.cols}. Make all rows the same length."
                )
            sketch.add_row(line, row)
        assert sketch
        cols, cells = sketch.cols, len(sketch.tiles)
        sketch.gaps = [
            cell
            for cell, tile in enumerate(sketch.tiles)
            if tile == FLOOR and (cell % cols in (0, cols - 1) or not cols <= cell < cells - cols)
        ]
        return sketch

    def add_row(self, line: Line, row: Sequence[str]) -> None:
        try:
            check_size(len(self.lines) + 1, len(row))
        except InputError as error:
            raise line.error(f"by this line, {error}") from None
        self.starts += [len(self.tiles) + col for col, tile in enumerate(row) if tile == START]
        self.tiles += [FLOOR if tile == START else tile for tile in row]
        self.lines.append(line)

    def solvable(self, start: Position | None = None, goals: Sequence[Position] = ()) -> Maze:
        maze = self.settled(start, goals)
        if not maze.shortest_route:
            remedy = self.caveat or "Open a wall, or move the start or the goal."
            problem = f"no route leads from the start, {self._place(maze.start)}, to a goal."
            raise self._error(maze.start, f"{problem} {remedy}")
        return maze

    def settled(self, start: Position | None = None, goals: Sequence[Position] = ()) -> Maze:
        """Fix the ends: by the arguments, else by the marks, else by the gaps in the border."""
        starts = [self._cell_at(start, "--start")] if start else self.starts
        ends = [self._cell_at(goal, "--goal") for goal in goals]
        ends = ends or [cell for cell, tile in enumerate(self.tiles) if tile == GOAL]
        if len(starts) > 1:
            raise self._error(
                starts[1],
                f"a second start, at {self._place(starts[1])}; the first is at "
                f"{self._place(starts[0])}. Keep one, or pass --start ROW,COL.",
            )
        taken = {*starts, *ends}
        gaps = [cell for cell in dict.fromkeys(self.gaps) if cell not in taken]
        if not (starts and ends) and len(gaps) != (not starts) + (not ends):
            raise self._missing_ends(bool(starts), bool(ends), len(gaps))
        first, ends = (starts or gaps)[0], ends or gaps[-1:]
        if first in ends:
            raise self._error(first, f"{self._place(first)} is both start and goal. Move one.")
        tiles = [FLOOR if tile == GOAL else tile for tile in self.tiles]
        for cell in ends:
            tiles[cell] = GOAL
        name = PurePath(self.source).name if self.lines else self.source
        return Maze(self.cols, "".join(tiles), first, frozenset(self.walls), self.rules, name)

    def _missing_ends(self, has_start: bool, has_goal: bool, gaps: int) -> InputError:
        ends = [("start", "S", has_start), ("goal", "G", has_goal)]
        missing = [(name, mark) for name, mark, found in ends if not found]
        problem = " and ".join(f"no {name}" for name, _ in missing) + " in this maze"
        if gaps:
            problem += f", and the border is open at {gaps} cell{'s' * (gaps > 1)}"
        marks = " and ".join(mark for _, mark in missing)
        options = " and ".join(f"--{name} ROW,COL" for name, _ in missing)
        return self._error(0, f"{problem}. Mark {marks}, or pass {options}. {self.caveat}".strip())

    def _cell_at(self, position: Position, option: str) -> int:
        (row, col), rows = position, len(self.tiles) // self.cols
        if not (0 <= row < rows and 0 <= col < self.cols):
            raise InputError(
                f"{option} {row},{col} is outside this {rows}x{self.cols} maze. Count from 0,0."
            )
        cell = row * self.cols + col
        if self.tiles[cell] not in (FLOOR, GOAL):
            raise self._error(cell, f"{option} {row},{col} is not a floor cell. Choose another.")
        return cell

    def _place(self, cell: int) -> str:
        return "{},{}".format(*divmod(cell, self.cols))

    def _error(self, cell: int, problem: str) -> InputError:
        if self.lines:
            return self.lines[cell // self.cols].error(problem)
        return InputError(f"{self.source}: {problem}")
