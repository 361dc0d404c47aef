"""A map as the book draws it: a pale floor, red walls, and a green disc that leaves a trail."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import groupby

import numpy as np
from numpy.typing import NDArray

from maze_tui.drawing.arrows import Mark
from maze_tui.drawing.border import Border
from maze_tui.drawing.canvas import Canvas
from maze_tui.drawing.palette import Ink, Paint
from maze_tui.drawing.scales import Size, Window
from maze_tui.drawing.sheet import PLAIN, Line, Sheet, width_of
from maze_tui.drawing.spots import Spot, spots_of
from maze_tui.language import _, chosen
from maze_tui.text import cells_in
from maze_tui.world.layout import Layout
from maze_tui.world.maze import BLOCK, CLIFF, EXIT, WALKABLE
from maze_tui.world.mdp import World

Point = tuple[float, float]  # in pixels: down, and across
DISC_SHARE = 0.27  # its radius, as a share of a large cell's width


class Board:
    """The part of a world that `window` shows. Draw on a copy of `canvas`, and take `lines`."""

    def __init__(
        self, world: World, layout: Layout, window: Window, state: int, terminal: Sheet
    ) -> None:
        self.ground, self.window, self.scale = layout.ground, window, window.scale
        self.colours, self.has_shapes = terminal.colours, terminal.has_shapes
        scale, (width, _height) = self.scale, self.scale.inside
        self.corners = {  # of each cell on show, in pixels
            row * self.ground.cols + col: (y * scale.height, x * scale.width)
            for y, row in enumerate(window.rows)
            for x, col in enumerate(window.cols)
        }
        self.middle = (max(0, scale.text_lines - 1) // 2, (width - 1) // 2)  # a line and a column
        self.spots = {c: s for c, s in spots_of(world, layout, state).items() if c in self.corners}
        self.canvas = Canvas(
            len(window.cols) * scale.width - scale.has_lanes, len(window.rows) * scale.height
        )
        self._unmarked_start: int | None = None
        self._paint_floor()
        self._paint_walls()
        if scale.size != Size.TINY:
            self._write_spots(terminal)
        if scale.size == Size.LARGE:
            self._write_names(layout.states_with(state))
        self._border = Border(window, self.middle, self.ground.rules.wind, terminal)

    # What never changes

    def _paint_floor(self) -> None:
        rows, cols = self.window.rows, self.window.cols
        paints = np.add.outer(np.array(rows), np.array(cols)).ravel() % 2
        if self.scale.size == Size.TINY:
            paints[:] = Paint.FLOOR
        for index, cell in enumerate(self.corners):
            spot = self.spots.get(cell)
            if self.ground.tiles[cell] == BLOCK:
                paints[index] = Paint.BLOCK
            elif spot and spot.is_prize:
                paints[index] = Paint.SMALL_PRIZE if self.scale.height <= 2 else Paint.PRIZE
            elif spot and spot.tile not in WALKABLE:
                paints[index] = Paint.HAZARD
        self.paint_cells(self.canvas, paints)

    def _paint_walls(self) -> None:
        scale, canvas = self.scale, self.canvas
        for cell, other in self.ground.walls:
            if cell in self.corners:
                top, left = self.corners[cell]
                bottom, right = top + scale.height, left + scale.width
                if other - cell == self.ground.cols:
                    canvas.paint_over(bottom - 1, left - 1, bottom, right, Paint.WALL)
                else:
                    canvas.paint_over(top - 1, right - 1, bottom, right, Paint.WALL)
        if scale.has_lanes:
            canvas.pixels[-1] = Paint.FRAME

    def _write_names(self, states: range) -> None:
        """Where there was no room to say START, the start's name stands out."""
        for cell, state in zip(range(self.ground.cells), states, strict=True):
            if self.ground.tiles[cell] != BLOCK:
                ink = Ink.NAME if cell == self._unmarked_start else Ink.LABEL
                self.write_in_corner(self.canvas, cell, f"S{state}", ink, "top left")

    def _write_spots(self, terminal: Sheet) -> None:
        """A cliff has one text along its whole length."""
        cols, has_walls = self.ground.cols, bool(self.ground.walls)

        def stretch(pair: tuple[int, int]) -> object:
            index, cell = pair
            is_cliff = self.spots[cell].tile == CLIFF and not has_walls
            return (cell // cols, cell - index) if is_cliff else cell

        for _key, pairs in groupby(enumerate(sorted(self.spots)), stretch):
            cells = [cell for _index, cell in pairs]
            spot = self.spots[cells[0]]
            spot = spot._replace(names=tuple(map(terminal.spell, spot.names)))
            if spot.tile in WALKABLE:
                self._write_landmark(cells[0], spot)
            else:
                self._write_ending(cells, spot, terminal)

    def _write_landmark(self, cell: int, spot: Spot) -> None:
        """The start, a reward or a jump, in a corner that leaves room for the arrows."""
        room = self.scale.inside[0] - self.middle[1] - (self.scale.height < 12)
        name = next((name for name in spot.names if cells_in(name) < room), spot.names[-1])
        if name == "S" and self.scale.size == Size.LARGE:  # it would be read with a cell's name
            self._unmarked_start = cell
            return
        ink = Ink.LABEL if spot.names[-1] == "S" else Ink.NAME
        self.write_in_corner(self.canvas, cell, name, ink, "top right")

    def _write_ending(self, cells: list[int], spot: Spot, terminal: Sheet) -> None:
        top, left = self.corners[cells[0]]
        room = len(cells) * self.scale.width - self.scale.has_lanes
        line, has_two_lines = top // 2 + self.middle[0], self.scale.text_lines > 1
        choices = [[name, spot.pays] for name in spot.names] if has_two_lines else []
        choices += [[text] for text in (spot.pays * (spot.tile == EXIT), *spot.names) if text]
        if spot.tile == CLIFF:
            whole = _("cliff: {reward}, and back to the start", reward=spot.pays)
            choices.insert(0, [terminal.spell(whole)])
        fitting = (texts for texts in choices if max(map(cells_in, texts)) <= room)
        for below, text in enumerate(next(fitting, choices[-1])):
            self.canvas.write(line + below, left + (room - cells_in(text)) // 2, text, Ink.NAME)

    # Drawing on a copy of the canvas

    def paint_cells(self, canvas: Canvas, paints: NDArray[np.integer]) -> None:
        """A paint for each of `corners`, behind whatever has a later one."""
        by_cell = paints.astype(np.uint8).reshape(len(self.window.rows), -1)
        pixels = by_cell.repeat(self.scale.height, axis=0).repeat(self.scale.width, axis=1)
        area = canvas.pixels[: len(pixels)]
        np.maximum(area, pixels[:, : area.shape[1]], out=area)

    def tint(self, canvas: Canvas, cell: int, paint: Paint) -> None:
        if cell in self.corners:
            (top, left), (width, height) = self.corners[cell], self.scale.inside
            canvas.paint_over(top, left, top + height, left + width, paint)

    def write_marks(self, canvas: Canvas, cell: int, marks: Iterable[Mark]) -> None:
        top, left = self.corners[cell]
        line, column = top // 2 + self.middle[0], left + self.middle[1]
        for down, right, text, ink in marks:
            canvas.write(line + down, column + right, text, ink)

    def write_in_corner(self, canvas: Canvas, cell: int, text: str, ink: Ink, corner: str) -> None:
        width, height = self.scale.inside[0], self.scale.height
        if cell not in self.corners or cells_in(text) > width:
            return
        (top, left), inset = self.corners[cell], int(height >= 20)  # larger cells have margins
        is_crowded = self.scale.size == Size.LARGE and not self.scale.has_lanes  # by the next name
        margin = int(height >= 14 or is_crowded)
        line = inset if "top" in corner else self.scale.text_lines - 1 - inset
        column = int(height >= 12) if "left" in corner else width - cells_in(text) - margin
        if corner == "bottom":
            column = max(0, min(column, self.middle[1] - (len(text) - 1) // 2))
        canvas.write(top // 2 + line, left + column, text, ink)

    def centre(self, cell: int) -> Point:
        """Of the character in the cell's middle."""
        top, left = self.corners[cell]
        down = 2 * self.middle[0] + 1 if self.scale.text_lines else 0.5
        return top + down, left + self.middle[1] + 0.5

    def are_neighbours(self, cell: int, other: int) -> bool:
        if not (cell in self.corners and other in self.corners):
            return False
        (row, col), (other_row, other_col) = map(self.ground.position, (cell, other))
        return abs(row - other_row) + abs(col - other_col) == 1

    def add_band(self, canvas: Canvas, start: Point, end: Point, paint: Paint) -> None:
        """A straight stretch of a trail or a route."""
        wide = 0.5 if self.scale.inside[0] < 5 else 1.5
        tall = 0.5 if self.scale.size == Size.TINY else 1
        (top, bottom), (left, right) = (sorted(pair) for pair in zip(start, end, strict=True))
        canvas.paint_over(
            round(top - tall), round(left - wide), round(bottom + tall), round(right + wide), paint
        )

    def add_path(self, canvas: Canvas, moves: Iterable[tuple[int, int]], paint: Paint) -> None:
        """`moves` are pairs of cells. With no colour, each cell gets a dot."""
        for cell, after in moves:
            if cell not in self.corners:
                continue
            end = after if self.are_neighbours(cell, after) else cell
            self.add_band(canvas, self.centre(cell), self.centre(end), paint)
            if not self.colours and paint == Paint.TRAIL and self.scale.text_lines:
                line, column = int(self.centre(cell)[0]) // 2, int(self.centre(cell)[1])
                if canvas.letters[line].get(column, "·")[0] == "·":
                    canvas.letters[line][column] = ("•", Ink.ON_ROUTE)

    def lines(self, canvas: Canvas, agent: Point | None, named: Sequence[int] = ()) -> list[Line]:
        """With the agent and the frame. `named` cells get a warning sign. It uses `canvas` up."""
        scale, signs = self.scale, {}
        if scale.size == Size.TINY:
            prizes = [cell for cell, spot in self.spots.items() if spot.is_prize]
            signs = {
                self.centre(c): (self.spots[c].names[-1][0], Paint.SMALL_PRIZE) for c in prizes
            }
        for cell in filter(self.corners.__contains__, named):
            signs[self.centre(cell)[0], self.corners[cell][1] + 0.5] = ("!", Paint.WALL)
        if agent and scale.height <= 2:
            signs[agent] = ("●", Paint.AGENT)
        elif agent:
            self._add_disc(canvas, agent)
        canvas = canvas.as_dots() if scale.is_dotted else canvas
        for (y, x), (sign, paint) in signs.items():
            line, column = int(y) // (2 * scale.shrink), int(x) // scale.shrink
            canvas.rub_out(line, range(column, column + 1))
            canvas.write(
                line, column, sign, Ink.NAME if paint == Paint.SMALL_PRIZE else Ink.ON_SOLID
            )
            canvas.pixels[2 * line : 2 * line + 2, column] = paint
        return self._border.around(canvas.lines(self.colours, self.has_shapes))

    def _add_disc(self, canvas: Canvas, agent: Point) -> None:
        (width, height), (y, x) = self.scale.inside, agent
        if self.scale.size == Size.LARGE:
            canvas.add_disc(y + 0.5, x, round(DISC_SHARE * width) + 0.4)  # .4 leaves no spikes
        else:  # in the middle of the cell, which may lie between two characters
            y, x = y - 2 * self.middle[0] - 1 + height / 2, x - self.middle[1] - 0.5 + width / 2
            canvas.add_disc(y, x, min(width, height) / 2)


@lru_cache(maxsize=4)
def _board(
    world: World,
    layout: Layout,
    window: Window,
    state: int,
    terminal: tuple[bool, int, bool],
    language: str,
) -> Board:
    return Board(world, layout, window, state, Sheet(0, 0, *terminal))


def board_for(sheet: Sheet, world: World, layout: Layout, window: Window, state: int) -> Board:
    """`state` picks the map, where there are several, as in Taxi."""
    return _board(world, layout, window, layout.states_with(state)[0], sheet.terminal, chosen())


def centred(lines: Sequence[Line], width: int, sheet: Sheet) -> list[Line]:
    """`lines` in the middle of `sheet`. They are `width` wide, but a legend may be wider."""
    margin = (sheet.width - width) // 2
    above = 0 if sheet.is_endless else max(0, (sheet.room - len(lines)) // 2)
    last_margin = min(margin, sheet.width - width_of(lines[-1]))
    margins = [*[margin] * (len(lines) - 1), last_margin]
    return [[]] * above + [
        [(" " * n, PLAIN), *line] for n, line in zip(margins, lines, strict=True)
    ]
