"""A maze at any scale: walls, then the trail, each cell's mark, the agent and the cursor."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from maze_tui.drawing.sheet import (
    ACCENT,
    AGENT,
    BAD,
    FAINT,
    GOOD,
    PLAIN,
    STRONG,
    Sheet,
    Span,
)
from maze_tui.world.maze import BLOCK, CLIFF, DOWN, FLOOR, GOAL, HOLE, OFFSETS, RIGHT, Maze

ARROWS = "↑→↓←"
_CORNERS = "·╵╶└╷│┌├╴┘─┴┐┤┬┼"  # indexed by the walls that meet: up 1, right 2, down 4, left 8
_NAMES = {GOAL: ("GOAL", f"bold {GOOD}"), HOLE: ("HOLE", BAD), CLIFF: ("CLIFF", BAD)}
_BLANK: Span = (" ", PLAIN)

Grid = list[list[Span]]


class Scale(NamedTuple):
    """A cell's inside. With no height, walls are underlines, and a cell takes a single line."""

    width: int
    height: int

    def size_of(self, rows: int, cols: int) -> tuple[int, int]:
        return cols * (self.width + 1) + 1, rows * (self.height + 1) + 1


SMALLEST = Scale(1, 0)
SCALES = (
    *map(Scale, (25, 19, 13, 9, 9, 7, 5, 5, 3, 2), (9, 7, 5, 3, 2, 2, 2, 1, 1, 1)),
    SMALLEST,
)


def scale_for(maze: Maze, width: int, height: int) -> Scale:
    """The largest at which the whole maze fits, or else the smallest."""
    for scale in SCALES:
        needs_width, needs_height = scale.size_of(maze.rows, maze.cols)
        if needs_width <= width and needs_height <= height:
            return scale
    return SMALLEST


def follow(first: int, shown: int, total: int, focus: int) -> int:
    """The first of `shown` items. It jumps when `focus` nears an edge: scrolling costs bytes."""
    margin = shown // 6
    if not first + margin <= focus < first + shown - margin:
        first = focus - shown // 2
    return max(0, min(first, total - shown))


@dataclass
class Camera:
    row: int = 0
    col: int = 0


def draw_maze(
    sheet: Sheet,
    maze: Maze,
    camera: Camera,
    focus: int | None,
    mark: Callable[[int, int], Span | None],
    trail: Iterable[tuple[int, int]] = (),
    agent: int | None = None,
    cursor: int | None = None,
) -> None:
    """`mark(cell, width)` fills floor cells; `trail` holds (cell, direction) pairs."""
    scale = scale_for(maze, sheet.width, sheet.height)
    rows = max(1, min(maze.rows, (sheet.height - 1) // (scale.height + 1)))
    cols = max(1, min(maze.cols, (sheet.width - 1) // (scale.width + 1)))
    centre = (camera.row + rows // 2, camera.col + cols // 2)
    focus_row, focus_col = centre if focus is None else maze.position(focus)
    camera.row = follow(camera.row, rows, maze.rows, focus_row)
    camera.col = follow(camera.col, cols, maze.cols, focus_col)
    view = _view(
        maze, scale, range(camera.row, camera.row + rows), range(camera.col, camera.col + cols)
    )
    grid = [row.copy() for row in view.grid]
    walked = set()
    for cell, direction in trail:
        if maze.exits[cell][direction] != cell:
            walked.add(cell)
            view.draw_step(grid, cell, direction)
    for cell in view.centres:
        if maze.tiles[cell] == FLOOR and not (cell == maze.start and scale.width == 1):
            text, style = mark(cell, scale.width) or ("", PLAIN)
            if cell in walked and scale.width < 3:
                text, style = text.strip(" ·") or "•", f"bold {ACCENT}"
            view.write(grid, cell, text, style, shift=3 if cell == agent and scale.width > 6 else 0)
    if agent is not None:
        view.write(
            grid,
            agent,
            " ● " if scale.width >= 7 else "●",
            f"{AGENT} reverse" if scale.width >= 7 or not scale.height else AGENT,
        )
    if cursor is not None:
        view.draw_cursor(grid, cursor)
    for y, x in view.underlined:
        text, style = grid[y][x]
        grid[y][x] = ("_", PLAIN) if text == " " and not style else (text, f"{style} underline")
    for row in grid:
        sheet.add_cells(row)


class _View:
    """The part of a maze that is on show, with all that never changes drawn once."""

    def __init__(self, maze: Maze, scale: Scale, rows: range, cols: range) -> None:
        self.maze, self.scale = maze, scale
        width, height = scale.size_of(len(rows), len(cols))
        self.grid: Grid = [[_BLANK] * width for _ in range(height)]
        self.underlined: list[tuple[int, int]] = []
        self.centres: dict[int, tuple[int, int]] = {}
        for i, row in enumerate([*rows, rows.stop]):
            for j, col in enumerate([*cols, cols.stop]):
                y, x = i * (scale.height + 1), j * (scale.width + 1)
                self._draw_walls(row, col, y, x, row in rows, col in cols)
                if row in rows and col in cols:
                    self._draw_cell(row * maze.cols + col, y + 1, x + 1)

    def _is_wall(self, row: int, col: int, side: int) -> bool:
        """Between (row, col) and the cell on that `side` of it. Either may be outside."""
        maze, (down, right) = self.maze, OFFSETS[side]
        inside = [
            r * maze.cols + c
            for r, c in [(row, col), (row + down, col + right)]
            if 0 <= r < maze.rows and 0 <= c < maze.cols
        ]
        if len(inside) < 2:
            return bool(inside)
        blocks = sum(maze.tiles[cell] == BLOCK for cell in inside)
        return tuple(inside) in maze.walls or (blocks == 1 and self.scale.height > 0)

    def _draw_walls(self, row: int, col: int, y: int, x: int, tall: bool, wide: bool) -> None:
        """The corner at the top left of (row, col), and the walls that run on from it."""
        top, left = self._is_wall(row - 1, col, DOWN), self._is_wall(row, col - 1, RIGHT)
        above, before = (
            self._is_wall(row - 1, col - 1, RIGHT),
            self._is_wall(row - 1, col - 1, DOWN),
        )
        width, height = self.scale
        if not height:
            if tall and left:
                self.grid[y + 1][x] = ("│", PLAIN)
            if wide and top:
                self.underlined.append((y, x + 1))
            if top and before and not above:
                self.underlined.append((y, x))
            return
        meeting = above + 2 * top + 4 * left + 8 * before
        self.grid[y][x] = (_CORNERS[meeting], PLAIN if meeting else FAINT)
        if wide and top:
            self.grid[y][x + 1 : x + 1 + width] = [("─", PLAIN)] * width
        if tall and left:
            for line in self.grid[y + 1 : y + 1 + height]:
                line[x] = ("│", PLAIN)

    def _draw_cell(self, cell: int, y: int, x: int) -> None:
        maze, (width, height) = self.maze, self.scale
        self.centres[cell] = (y + height // 2, x + (width - 1) // 2)
        tile = maze.tiles[cell]
        if tile == BLOCK:
            joins = not height and self.grid[y][x - 1] == _BLANK
            for line in self.grid[y : y + max(1, height)]:
                line[x : x + width] = [("▒" if height else "█", FAINT)] * width
                if joins:
                    line[x - 1] = line[x]
            return
        name, style = ("START", STRONG) if cell == maze.start else _NAMES.get(tile, ("", PLAIN))
        label = f"S{cell}" if height > 1 else ""
        self.grid[y][x : x + len(label)] = [(letter, FAINT) for letter in label]
        is_start = cell == maze.start
        if name and (height > 2 or (height == 2 and is_start)):
            tag = name if len(label) + len(name) < width else name[0]
            at = x + min(len(label) + 1, width - 1)
            self.grid[y][at : at + len(tag)] = [(letter, style) for letter in tag]
        elif is_start:
            self.grid[y][x + (width == 2)] = ("S", style)
        if name and not is_start:
            sign = "★" if tile == GOAL and height > 2 else name[0]
            self.write(self.grid, cell, name if height == 2 else sign, style)

    def write(self, grid: Grid, cell: int, text: str, style: str, shift: int = 0) -> None:
        """Centre `text` in `cell`, if that is on show."""
        if text and cell in self.centres and not (shift and len(text) > 1):
            y, x = self.centres[cell]
            x += shift - (len(text) - 1) // 2
            grid[y][x : x + len(text)] = [(letter, style) for letter in text]

    def draw_step(self, grid: Grid, cell: int, direction: int) -> None:
        """Dots from the middle of `cell` to the middle of the next."""
        if self.scale.width < 3 or cell not in self.centres:
            return
        (y, x), (down, right) = self.centres[cell], OFFSETS[direction]
        steps = range(1, self.scale.height + 1) if down else range(2, self.scale.width + 1, 2)
        for step in steps:
            at_y, at_x = y + down * step, x + right * step
            if 0 <= at_y < len(grid) and 0 <= at_x < len(grid[0]) and grid[at_y][at_x] == _BLANK:
                grid[at_y][at_x] = ("•", ACCENT)

    def draw_cursor(self, grid: Grid, cell: int) -> None:
        if cell not in self.centres:
            return
        (y, x), reach = self.centres[cell], self.scale.width // 2
        if self.scale.width >= 5:
            grid[y][x - reach], grid[y][x + reach] = ("[", STRONG), ("]", STRONG)
        else:
            for at in range(x - (self.scale.width - 1) // 2, x + reach + 1):
                grid[y][at] = (grid[y][at][0], "reverse")


_view = lru_cache(maxsize=8)(_View)
