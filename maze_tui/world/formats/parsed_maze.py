"""A maze whose start and goals may still be missing, and how they are found."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import PurePath

from maze_tui.errors import InputError
from maze_tui.language import N_, _, ngettext
from maze_tui.world.formats.legend import DRAWN, START, Legend
from maze_tui.world.formats.token_grid import FileLine
from maze_tui.world.maze import (
    BLOCK,
    CLIFF,
    EXIT,
    FLOOR,
    GOAL,
    HOLE,
    Maze,
    Payout,
    Position,
    Wall,
)
from maze_tui.world.playable import check_playable
from maze_tui.world.rules import DEFAULT_RULES, Rules

_MISSING = {
    (False, False): N_(
        "no start and no goal in this maze. Mark S and G, or pass --start ROW,COL and "
        "--goal ROW,COL."
    ),
    (False, True): N_("no start in this maze. Mark S, or pass --start ROW,COL."),
    (True, False): N_("no goal in this maze. Mark G, or pass --goal ROW,COL."),
}


@dataclass
class ParsedMaze:
    """A maze as it was read, with the lines that its errors name."""

    source: str
    cols: int
    tiles: list[str] = field(default_factory=list)  # START among them
    lines: list[FileLine] = field(default_factory=list)  # where each row came from
    walls: frozenset[Wall] = frozenset()
    payouts: frozenset[Payout] = frozenset()
    rules: Rules = DEFAULT_RULES
    gaps: list[int] = field(default_factory=list)  # cells at an opening in the border
    used: Legend = field(default_factory=dict)  # the tokens that the picture holds
    zero_is_assumed: bool = False  # 0 is read as floor and 1 as wall, though nobody said so
    caveat: str = ""  # a likely reason, should the maze turn out to have no way through
    passed_over: list[FileLine] = field(default_factory=list)
    other_readings: list["ParsedMaze"] = field(default_factory=list)  # of the same text

    @classmethod
    def of(cls, maze: Maze) -> "ParsedMaze":
        tiles = [*maze.tiles[: maze.start], START, *maze.tiles[maze.start + 1 :]]
        return cls(maze.name, maze.cols, tiles, [], maze.walls, maze.payouts, maze.rules)

    def playable(self, start: Position | None = None, goals: Sequence[Position] = ()) -> Maze:
        """This reading's maze or, if it cannot be played, that of another reading."""
        try:
            return self._playable(start, goals)
        except InputError:
            for other in self.other_readings:
                with suppress(InputError):
                    return other._playable(start, goals)
            raise

    def _playable(self, start: Position | None, goals: Sequence[Position]) -> Maze:
        maze = self.settled(start, goals)
        try:
            check_playable(maze, self.caveat)
        except InputError as error:
            raise self._error(maze.start, str(error)) from None
        if self.zero_is_assumed and _works_inside_out(maze):
            problem = _(
                "either 0 or 1 may be the wall here. Say which: "
                "--legend '0=wall,1=floor' or --legend '0=floor,1=wall'"
            )
            raise self._error(0, problem)
        return maze

    def settled(self, start: Position | None = None, goals: Sequence[Position] = ()) -> Maze:
        """Fix the ends: by the arguments, else by the marks, else by the gaps in the border."""
        starts = [self._cell_at(start, "--start")] if start else self._all(START)
        ends = [self._cell_at(goal, "--goal") for goal in goals] or self._all(GOAL)
        if len(starts) > 1:
            problem = _(
                "a second start, at {second}; the first is at {first}. "
                "Keep one, or pass --start ROW,COL.",
                first=self._place(starts[0]),
                second=self._place(starts[1]),
            )
            raise self._error(starts[1], problem)
        taken = {*starts, *ends}
        gaps = [cell for cell in dict.fromkeys(self.gaps) if cell not in taken]
        if not (ends or self.payouts) and len(gaps) == 1 + (not starts):
            ends = [gaps.pop()]
        if not starts and len(gaps) == 1 and (ends or self.payouts):
            starts = gaps
        has_ending = bool(ends) or self._needs_no_goal()
        if not (starts and has_ending):
            raise self._missing_ends(bool(starts), has_ending, len(gaps))
        if starts[0] in ends:
            problem = _("{place} is both start and goal. Move one.", place=self._place(starts[0]))
            raise self._error(starts[0], problem)
        tiles = [FLOOR if tile in (START, GOAL) else tile for tile in self.tiles]
        for cell in ends:
            tiles[cell] = GOAL
        name = PurePath(self.source).name if self.lines else self.source
        try:
            return Maze(
                self.cols, "".join(tiles), starts[0], self.walls, self.rules, name, self.payouts
            )
        except InputError as error:
            raise self._error(0, str(error)) from None

    def _all(self, wanted: str) -> list[int]:
        return [cell for cell, tile in enumerate(self.tiles) if tile == wanted]

    def _needs_no_goal(self) -> bool:
        """Return whether something else pays. If nothing does, the goal was surely forgotten."""
        rules = self.rules
        has_costs = CLIFF in self.tiles or (HOLE in self.tiles and rules.hole_reward != 0)
        pays = self.payouts or rules.move_reward or rules.bump_reward or has_costs
        return EXIT in self.tiles or (rules.gamma < 1 and bool(pays))

    def _missing_ends(self, has_start: bool, has_goal: bool, gaps: int) -> InputError:
        sentences = [_(_MISSING[has_start, has_goal])]
        if not has_goal and self.used.get(".") == self.used.get(" ") == DRAWN[" "]:
            sentences.append(_("If the dots are goals, pass --legend '.=goal'."))
        if not has_goal and self.payouts:
            sentences.append(_("With gamma below 1, a world needs no goal."))
        elif gaps:
            sentences.append(
                ngettext(
                    "The border is open at {count:,} cell.",
                    "The border is open at {count:,} cells.",
                    gaps,
                )
            )
        return self._error(0, " ".join([*sentences, self.caveat]).strip())

    def _cell_at(self, position: Position, option: str) -> int:
        (row, col), rows = position, len(self.tiles) // self.cols
        given = f"{option} {row},{col}"
        if not (0 <= row < rows and 0 <= col < self.cols):
            problem = N_("{option} is outside this {rows}x{cols} maze. Count from 0,0.")
            raise InputError(_(problem, option=given, rows=rows, cols=self.cols))
        cell = row * self.cols + col
        if self.tiles[cell] not in (FLOOR, START, GOAL):
            problem = _("{option} is not a floor cell. Choose another.", option=given)
            raise self._error(cell, f"{problem} {self.caveat}" if self.zero_is_assumed else problem)
        return cell

    def _place(self, cell: int) -> str:
        return "{},{}".format(*divmod(cell, self.cols))

    def _error(self, cell: int, problem: str) -> InputError:
        if self.lines:
            return self.lines[cell // self.cols].error(problem)
        return InputError(f"{self.source}: {problem}")


def border(rows: int, cols: int) -> list[int]:
    cells = rows * cols
    sides = range(0, cells, cols), range(cols - 1, cells, cols)
    return sorted({*range(cols), *range(cells - cols, cells), *sides[0], *sides[1]})


def _works_inside_out(maze: Maze) -> bool:
    """Whether the floor goes all round the ends, as a wall would, and the walls hold a route."""
    if BLOCK not in maze.tiles or any(
        maze.tiles[cell] != FLOOR or cell == maze.start for cell in border(maze.rows, maze.cols)
    ):
        return False
    tiles = list(maze.tiles.translate(str.maketrans(FLOOR + BLOCK, BLOCK + FLOOR)))
    tiles[maze.start] = FLOOR
    with suppress(InputError):  # a jump would land in a wall
        return replace(maze, tiles="".join(tiles)).has_goal
    return False
