"""How large a map's cells are, and which part of it is on show."""

from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

from maze_tui.world.maze import Maze, Position


class Size(IntEnum):
    """What a cell has room for."""

    TINY = 0  # a colour
    SMALL = 1  # the likeliest move, and perhaps a number
    LARGE = 2  # its name, and an arrow for each move


class Scale(NamedTuple):
    """A cell's size in pixels, of which a character has two, one above the other."""

    width: int
    height: int
    has_lanes: bool  # its last column and its last row are kept for thin walls
    is_dotted: bool = False  # the pixels are Braille dots, eight to a character

    @property
    def inside(self) -> tuple[int, int]:
        return self.width - self.has_lanes, self.height - self.has_lanes

    @property
    def shrink(self) -> int:
        """Pixels across a character."""
        return 2 if self.is_dotted else 1

    @property
    def text_lines(self) -> int:
        return self.inside[1] // 2

    @property
    def size(self) -> Size:
        return Size.LARGE if self.height >= 8 else Size.SMALL if self.text_lines else Size.TINY


def _scales(has_lanes: bool, has_shapes: bool) -> list[Scale]:
    """Return every scale, the largest first."""
    sizes = [(side, side) for side in range(28, 7, -2)]
    sizes += [(8, 6), (6, 6), (6, 4), (5, 4), (4, 4), (3, 4)]
    if not has_lanes:
        sizes.append((3, 2))
    scales = [Scale(*size, has_lanes) for size in [*sizes, (2, 2)]]
    if has_shapes:  # half a character a cell
        scales.append(Scale(2, 2, True, True) if has_lanes else Scale(1, 1, False))
    return scales


def follow(first: int, shown: int, total: int, focus: int | None, margin: int = 0) -> int:
    """The first of `shown` items. It jumps when `focus` nears an edge: scrolling costs bytes."""
    if focus is not None and not first + margin <= focus < first + shown - margin:
        first = focus - shown // 2
    return max(0, min(first, total - shown))


class Window(NamedTuple):
    """The cells on show, of a map of `shape` rows and columns."""

    scale: Scale
    rows: range
    cols: range
    shape: tuple[int, int]

    @property
    def is_cropped(self) -> bool:
        return (len(self.rows), len(self.cols)) != self.shape

    @property
    def has_places(self) -> bool:
        """Whether its cells are too small for names, and so go by row and column."""
        return self.scale.size != Size.LARGE

    @property
    def margin(self) -> int:
        """The width of the frame's left side. Where cells have no names, it has row numbers."""
        return len(str(self.shape[0] - 1)) + 1 if self.has_places else 1

    @property
    def size(self) -> tuple[int, int]:
        """The width and height in characters, with the frame."""
        scale, shrink = self.scale, self.scale.shrink
        width = -(-(len(self.cols) * scale.width - scale.has_lanes) // shrink)
        height = -(-len(self.rows) * scale.height // (2 * shrink))
        return self.margin + width + 1, height + (1 if scale.has_lanes else 2)

    @property
    def camera(self) -> Position:
        return self.rows.start, self.cols.start

    def moved(self, camera: Position, focus: Position | None) -> "Window":
        """Return the window as near to `camera` as keeps the cell `focus` in sight."""
        spans = []
        for axis, shown in enumerate((len(self.rows), len(self.cols))):
            first = follow(camera[axis], shown, self.shape[axis], focus and focus[axis], shown // 6)
            spans.append(range(first, first + shown))
        return self._replace(rows=spans[0], cols=spans[1])


def window_in(
    grid: Maze, width: int, height: int, has_shapes: bool, may_get_walls: bool = False
) -> Window:
    """The whole map at the largest scale that fits or else, with a line to spare, part of it."""
    has_lanes = may_get_walls or bool(grid.walls)
    return _window((grid.rows, grid.cols), has_lanes, has_shapes, width, height)


@lru_cache(maxsize=256)
def _window(
    shape: tuple[int, int], has_lanes: bool, has_shapes: bool, width: int, height: int
) -> Window:
    for scale in _scales(has_lanes, has_shapes):
        window = Window(scale, range(shape[0]), range(shape[1]), shape)
        if window.size[0] <= width and window.size[1] <= height:
            return window
    scale = Scale(2, 2, has_lanes)  # what cannot be shown whole should at least be clear
    rows = max(1, min(shape[0], height - (2 if has_lanes else 3)))
    cols = max(1, min(shape[1], (width - window.margin - 1 + has_lanes) // 2))
    return Window(scale, range(rows), range(cols), shape)
