"""A map as the book draws it: a pale floor, red walls, and a green disc that leaves a trail."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import groupby

import numpy as np
from numpy.typing import NDArray

from maze_tui.drawing.arrows import Mark
from maze_tui.drawing.border import Border
from maze_tui.drawing.canvas import Canvas
from maze_tui.drawing.cell_labels import CellLabel, cell_labels_of
from maze_tui.drawing.palette import Pixel, Role
from maze_tui.drawing.scales import Size, Window
from maze_tui.drawing.text_buffer import PLAIN, Line, TextBuffer, width_of
from maze_tui.language import _, chosen
from maze_tui.text import cells_in
from maze_tui.world.layout import NOWHERE, Layout
from maze_tui.world.maze import BLOCK, CLIFF, EXIT, WALKABLE
from maze_tui.world.mdp import World

Point = tuple[float, float]  # in pixels: down, and across
DISC_SHARE = 0.27  # its radius, as a share of a large cell's width


class Board:
    """The part of a world that `window` shows. Draw on a copy of `canvas`, and take `lines`."""

    def __init__(
        self, world: World, layout: Layout, window: Window, state: int, terminal: TextBuffer
    ) -> None:
        self.grid, self.window, self.scale = layout.grid, window, window.scale
        self.colours, self.has_shapes = terminal.colours, terminal.has_shapes
        scale, (width, _height) = self.scale, self.scale.inside
        self.corners = {  # of each cell on show, in pixels
            row * self.grid.cols + col: (y * scale.height, x * scale.width)
            for y, row in enumerate(window.rows)
            for x, col in enumerate(window.cols)
        }
        self.middle = (max(0, scale.text_lines - 1) // 2, (width - 1) // 2)  # a line and a column
        self.labels = {
            c: s for c, s in cell_labels_of(world, layout, state).items() if c in self.corners
        }
        self.canvas = Canvas(
            len(window.cols) * scale.width - scale.has_lanes, len(window.rows) * scale.height
        )
        self._unmarked_start: int | None = None
        self._states = layout.states_with(state)
        self._paint_floor()
        self._paint_walls()
        if scale.size != Size.TINY:
            self._write_labels(terminal)
        if scale.size == Size.LARGE:
            self._write_names(world, terminal)
        self._border = Border(window, self.middle, layout, terminal)

    # What never changes

    def _paint_floor(self) -> None:
        rows, cols = self.window.rows, self.window.cols
        fills = np.add.outer(np.array(rows), np.array(cols)).ravel() % 2
        if self.scale.size == Size.TINY:
            fills[:] = Pixel.FLOOR
        tiles = zip(self._states, self.grid.tiles, strict=True)
        has_blanks = NOWHERE in self._states and any(  # a maze's range answers at once
            state == NOWHERE and tile != BLOCK for state, tile in tiles
        )
        for index, cell in enumerate(self.corners):
            label = self.labels.get(cell)
            if self.grid.tiles[cell] == BLOCK:
                fills[index] = Pixel.BLOCK
            elif label and label.is_prize:
                fills[index] = Pixel.SMALL_PRIZE if self.scale.height <= 2 else Pixel.PRIZE
            elif label and label.tile not in WALKABLE:
                fills[index] = Pixel.HAZARD
            elif has_blanks:  # with a chequered floor, nothing would look blank
                fills[index] = Pixel.OTHER_FLOOR if self._states[cell] == NOWHERE else Pixel.FLOOR
        self.paint_cells(self.canvas, fills)

    def _paint_walls(self) -> None:
        scale, canvas = self.scale, self.canvas
        for cell, other in self.grid.walls:
            if cell in self.corners:
                top, left = self.corners[cell]
                bottom, right = top + scale.height, left + scale.width
                if other - cell == self.grid.cols:
                    canvas.paint_over(bottom - 1, left - 1, bottom, right, Pixel.WALL)
                else:
                    canvas.paint_over(top - 1, right - 1, bottom, right, Pixel.WALL)
        if scale.has_lanes:
            canvas.pixels[-1] = Pixel.FRAME

    def _write_names(self, world: World, terminal: TextBuffer) -> None:
        """Write each cell's name. Where START had no room, the start's name stands out."""
        for cell in self.corners:
            state = self._states[cell]
            if self.grid.tiles[cell] != BLOCK and state != NOWHERE:
                role = Role.NAME if cell == self._unmarked_start else Role.LABEL
                name = terminal.spell(world.state_name(state)).strip("()[]").replace(", ", ",")
                is_in_the_way = world.own_names and cells_in(name) > self.middle[1]  # of an arrow
                name = "" if is_in_the_way else name
                self.write_in_corner(self.canvas, cell, name, role, "top left")

    def _write_labels(self, terminal: TextBuffer) -> None:
        """Write the labels of the special cells. A cliff has one along its whole length."""
        cols, has_walls = self.grid.cols, bool(self.grid.walls)

        def stretch(pair: tuple[int, int]) -> object:
            index, cell = pair
            is_cliff = self.labels[cell].tile == CLIFF and not has_walls
            return (cell // cols, cell - index) if is_cliff else cell

        for _key, pairs in groupby(enumerate(sorted(self.labels)), stretch):
            cells = [cell for _index, cell in pairs]
            label = self.labels[cells[0]]
            label = label._replace(names=tuple(map(terminal.spell, label.names)))
            if label.tile in WALKABLE:
                self._write_landmark(cells[0], label)
            else:
                self._write_ending(cells, label, terminal)

    def _write_landmark(self, cell: int, label: CellLabel) -> None:
        """Label the start, a reward or a jump, in a corner that leaves room for the arrows."""
        room = self.scale.inside[0] - self.middle[1] - (self.scale.height < 12)
        name = next((name for name in label.names if cells_in(name) < room), label.names[-1])
        if name == "S" and self.scale.size == Size.LARGE:  # it would be read with a cell's name
            self._unmarked_start = cell
            return
        role = Role.LABEL if label.names[-1] == "S" else Role.NAME
        self.write_in_corner(self.canvas, cell, name, role, "top right")

    def _write_ending(self, cells: list[int], label: CellLabel, terminal: TextBuffer) -> None:
        top, left = self.corners[cells[0]]
        room = len(cells) * self.scale.width - self.scale.has_lanes
        line, has_two_lines = top // 2 + self.middle[0], self.scale.text_lines > 1
        choices = [[name, label.pays] for name in label.names] if has_two_lines else []
        if label.tile == EXIT and label.pays:
            choices.append([label.pays])
        choices += [[name] for name in label.names if name]
        if label.tile == CLIFF:
            whole = _("cliff: {reward}, and back to the start", reward=label.pays)
            choices.insert(0, [terminal.spell(whole)])
        fitting = (texts for texts in choices if max(map(cells_in, texts)) <= room)
        for below, text in enumerate(next(fitting, choices[-1])):
            self.canvas.write(line + below, left + (room - cells_in(text)) // 2, text, Role.NAME)

    # Drawing on a copy of the canvas

    def paint_cells(self, canvas: Canvas, fills: NDArray[np.integer]) -> None:
        """Fill each cell of `corners` with its `Pixel`, behind any that comes later."""
        by_cell = fills.astype(np.uint8).reshape(len(self.window.rows), -1)
        pixels = by_cell.repeat(self.scale.height, axis=0).repeat(self.scale.width, axis=1)
        area = canvas.pixels[: len(pixels)]
        np.maximum(area, pixels[:, : area.shape[1]], out=area)

    def tint(self, canvas: Canvas, cell: int, pixel: Pixel) -> None:
        if cell in self.corners:
            (top, left), (width, height) = self.corners[cell], self.scale.inside
            canvas.paint_over(top, left, top + height, left + width, pixel)

    def write_marks(self, canvas: Canvas, cell: int, marks: Iterable[Mark]) -> None:
        top, left = self.corners[cell]
        line, column = top // 2 + self.middle[0], left + self.middle[1]
        for down, right, text, role in marks:
            canvas.write(line + down, column + right, text, role)

    def write_in_corner(
        self, canvas: Canvas, cell: int, text: str, role: Role, corner: str
    ) -> None:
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
        canvas.write(top // 2 + line, left + column, text, role)

    def centre(self, cell: int) -> Point:
        """Return the middle of the character in the cell's middle."""
        top, left = self.corners[cell]
        down = 2 * self.middle[0] + 1 if self.scale.text_lines else 0.5
        return top + down, left + self.middle[1] + 0.5

    def are_neighbours(self, cell: int, other: int) -> bool:
        if not (cell in self.corners and other in self.corners):
            return False
        (row, col), (other_row, other_col) = map(self.grid.position, (cell, other))
        return abs(row - other_row) + abs(col - other_col) == 1

    def add_band(self, canvas: Canvas, start: Point, end: Point, pixel: Pixel) -> None:
        """Draw a straight stretch of a trail or a route."""
        wide = 0.5 if self.scale.inside[0] < 5 else 1.5
        tall = 0.5 if self.scale.size == Size.TINY else 1
        (top, bottom), (left, right) = (sorted(pair) for pair in zip(start, end, strict=True))
        canvas.paint_over(
            round(top - tall), round(left - wide), round(bottom + tall), round(right + wide), pixel
        )

    def add_path(self, canvas: Canvas, moves: Iterable[tuple[int, int]], pixel: Pixel) -> None:
        """Draw `moves`, which are pairs of cells. With no colour, each cell gets a dot."""
        for cell, after in moves:
            if cell not in self.corners:
                continue
            end = after if self.are_neighbours(cell, after) else cell
            self.add_band(canvas, self.centre(cell), self.centre(end), pixel)
            if not self.colours and pixel == Pixel.TRAIL and self.scale.text_lines:
                line, column = int(self.centre(cell)[0]) // 2, int(self.centre(cell)[1])
                if canvas.letters[line].get(column, "·")[0] == "·":
                    canvas.letters[line][column] = ("•", Role.ON_ROUTE)

    def lines(self, canvas: Canvas, agent: Point | None, named: Sequence[int] = ()) -> list[Line]:
        """Finish `canvas` with the agent and the frame. The `named` cells get a warning sign."""
        scale, signs = self.scale, {}
        if scale.size == Size.TINY:
            prizes = [cell for cell, label in self.labels.items() if label.is_prize]
            signs = {
                self.centre(c): (self.labels[c].names[-1][0], Pixel.SMALL_PRIZE) for c in prizes
            }
        for cell in filter(self.corners.__contains__, named):
            signs[self.centre(cell)[0], self.corners[cell][1] + 0.5] = ("!", Pixel.WALL)
        if agent and scale.height <= 2:
            signs[agent] = ("●", Pixel.AGENT)
        elif agent:
            self._add_disc(canvas, agent)
        canvas = canvas.as_dots() if scale.is_dotted else canvas
        for (y, x), (sign, pixel) in signs.items():
            line, column = int(y) // (2 * scale.shrink), int(x) // scale.shrink
            canvas.rub_out(line, range(column, column + 1))
            canvas.write(
                line, column, sign, Role.NAME if pixel == Pixel.SMALL_PRIZE else Role.ON_SOLID
            )
            canvas.pixels[2 * line : 2 * line + 2, column] = pixel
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
    return Board(world, layout, window, state, TextBuffer(0, 0, *terminal))


def board_for(
    buffer: TextBuffer, world: World, layout: Layout, window: Window, state: int
) -> Board:
    """Return the cached board. `state` picks the map, where there are several, as in Taxi."""
    return _board(world, layout, window, layout.states_with(state)[0], buffer.terminal, chosen())


def centred(lines: Sequence[Line], width: int, buffer: TextBuffer) -> list[Line]:
    """Return `lines` in the middle of `buffer`. They are `width` wide, but for a legend."""
    margin = (buffer.width - width) // 2
    above = 0 if buffer.is_unbounded else max(0, (buffer.room - len(lines)) // 2)
    last_margin = min(margin, buffer.width - width_of(lines[-1]))
    margins = [*[margin] * (len(lines) - 1), last_margin]
    return [[]] * above + [
        [(" " * n, PLAIN), *line] for n, line in zip(margins, lines, strict=True)
    ]
