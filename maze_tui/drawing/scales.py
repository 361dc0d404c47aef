"""How large a map's cells are, and which part of it is on show."""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from maze_tui.world.maze import Maze, Position

# The widths that suit each height, the widest first. Arrows need a middle, so large ones are odd.
_WIDTHS = {
    13: range(29, 24, -2),
    11: range(25, 20, -2),
    9: range(21, 16, -2),
    7: range(19, 12, -2),
    5: range(13, 8, -2),
    3: range(11, 4, -2),
    2: range(9, 2, -1),
    1: range(3, 0, -1),
}


class Scale(NamedTuple):
    """A cell's inside. With no height, walls are underlines, and a cell takes a single line."""

    height: int
    width: int
    lanes: bool  # whether there is a line's room between two cells, for a wall

    @property
    def step(self) -> tuple[int, int]:
        """From one cell to the next: across, and down."""
        return self.width + self.lanes, self.height + self.lanes

    @property
    def frame(self) -> int:
        return 1 if self.lanes else 2

    def size_of(self, rows: int, cols: int) -> tuple[int, int]:
        across, down = self.step
        return cols * across + self.frame, rows * down + self.frame


def _scales(has_walls: bool) -> Iterator[Scale]:
    for height, widths in _WIDTHS.items():
        for width in widths:
            if width > 1 if has_walls else height >= 3 and width >= 7:
                yield Scale(height, width, True)
        if height <= 3 and not has_walls:
            yield from (Scale(height, width, False) for width in widths)
    if has_walls:
        yield from (Scale(0, 2, True), Scale(0, 1, True))


@lru_cache(maxsize=256)
def scale_for(rows: int, cols: int, has_walls: bool, width: int, height: int) -> Scale:
    """The largest at which the whole map fits, or else the smallest with square cells."""
    for scale in _scales(has_walls):
        needs_width, needs_height = scale.size_of(rows, cols)
        if needs_width <= width and needs_height <= height:
            return scale
    return Scale(0, 1, True) if has_walls else Scale(1, 2, False)


def follow(first: int, shown: int, total: int, focus: int | None, margin: int = 0) -> int:
    """The first of `shown` items. It jumps when `focus` nears an edge: scrolling costs bytes."""
    if focus is not None and not first + margin <= focus < first + shown - margin:
        first = focus - shown // 2
    return max(0, min(first, total - shown))


class Window(NamedTuple):
    """The cells on show."""

    scale: Scale
    rows: range
    cols: range

    @classmethod
    def onto(
        cls,
        ground: Maze,
        size: tuple[int, int],
        camera: Position = (0, 0),
        focus: int | None = None,
        may_get_walls: bool = False,
    ) -> "Window":
        """As near to `camera` as keeps the cell `focus` in sight."""
        scale = scale_for(ground.rows, ground.cols, may_get_walls or bool(ground.walls), *size)
        cols, rows = (
            max(1, min(total, (room - scale.frame) // step))
            for total, room, step in zip((ground.cols, ground.rows), size, scale.step, strict=True)
        )
        row, col = (None, None) if focus is None else ground.position(focus)
        top = follow(camera[0], rows, ground.rows, row, rows // 6)
        left = follow(camera[1], cols, ground.cols, col, cols // 6)
        return cls(scale, range(top, top + rows), range(left, left + cols))

    @property
    def camera(self) -> Position:
        return self.rows.start, self.cols.start

    @property
    def size(self) -> tuple[int, int]:
        return self.scale.size_of(len(self.rows), len(self.cols))
