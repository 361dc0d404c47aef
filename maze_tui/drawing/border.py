"""The grey border of a map. Where cells are too small for names, it numbers rows and columns."""

from collections.abc import Sequence

from maze_tui.drawing.canvas import character
from maze_tui.drawing.palette import PALETTES, Pixel, Role
from maze_tui.drawing.scales import Size, Window
from maze_tui.drawing.text_buffer import FAINT, Line, TextBuffer
from maze_tui.text import narrow_shapes
from maze_tui.world.layout import Layout


class Border:
    """The frame round a board. `middle` is a cell's middle. Wind is shown along the bottom."""

    def __init__(
        self, window: Window, middle: tuple[int, int], layout: Layout, terminal: TextBuffer
    ) -> None:
        self._window, self._middle, self._terminal = window, middle, terminal
        self._row_names, self._column_names = layout.axes
        scale, (width, height), wind = window.scale, window.size, layout.grid.rules.wind
        self._side = self._edge(Pixel.FRAME, Pixel.FRAME, 1)
        self._bottom = [] if scale.has_lanes else [self._edge(Pixel.FRAME, Pixel.FLOOR, width)]
        if any(wind) and self._bottom:
            gusts = {x: wind[col] for x, col in enumerate(window.cols) if wind[col]}
            arrows = {
                x: f"{'↓' if gust < 0 else '↑'}{abs(gust)}"[-scale.width :]
                for x, gust in gusts.items()
            }
            self._bottom = [self._across(arrows)]
        lines = height - 1 - len(self._bottom)
        if scale.size == Size.LARGE:
            self._top = self._edge(Pixel.FLOOR, Pixel.FRAME, width)
            self._lefts = [self._side] * lines
        else:
            self._top, self._lefts = self._column_numbers(), self._row_numbers(lines)

    def around(self, inside: Sequence[Line]) -> list[Line]:
        pairs = zip(self._lefts, inside, strict=True)
        return [self._top, *([*left, *line, *self._side] for left, line in pairs), *self._bottom]

    def _edge(self, upper: Pixel, lower: Pixel, length: int) -> Line:
        """Return a stretch of frame. Any half that it leaves is the terminal's own background."""
        colours, has_shapes = self._terminal.colours, self._terminal.has_shapes
        letter, style = character(upper, lower, None, colours if upper == lower else 0, has_shapes)
        if colours and upper != lower:
            style = PALETTES[colours].fills[Pixel.FRAME]
        return [(letter * length, style)]

    def _lettered(self, text: str) -> Line:
        fills, styles = PALETTES[self._terminal.colours]
        role = styles[Role.ON_SOLID].removeprefix("bold ")
        style = f"{role} on {fills[Pixel.FRAME]}" if fills else FAINT
        return [(text if self._terminal.has_shapes else narrow_shapes(text), style)]

    def _across(self, labels: dict[int, str]) -> Line:
        """Return a lettered edge. `labels` are by column on show."""
        window, scale, text = self._window, self._window.scale, ""
        for x, label in labels.items():
            column = window.margin + (x * scale.width + self._middle[1]) // scale.shrink
            if scale.width > 2:
                column -= len(label) // 2
            if column + len(label) <= window.size[0]:
                text = text.ljust(column) + label
        return self._lettered(text.ljust(window.size[0]))

    def _column_numbers(self) -> Line:
        window, scale = self._window, self._window.scale
        names = [str(self._column_names[col]) for col in window.cols]
        digits = max(len(str(self._column_names[col])) for col in (0, -1))
        every = next((n for n in (1, 2, 5) if n * scale.width // scale.shrink > digits), 10)
        return self._across({x: names[x] for x, col in enumerate(window.cols) if col % every == 0})

    def _row_numbers(self, lines: int) -> list[Line]:
        window, scale = self._window, self._window.scale
        numbers: dict[int, str] = {}
        for y, row in enumerate(window.rows):
            name = str(self._row_names[row])
            line = y * scale.height // scale.shrink // 2 + self._middle[0]
            numbers.setdefault(line, name if len(name) < window.margin else "")
        edge = self._lettered(" ") if self._terminal.colours else self._side
        texts = (numbers.get(line, "").rjust(window.margin - 1) for line in range(lines))
        return [self._lettered(text) + edge for text in texts]
