"""The grey border of a map. Where cells are too small for names, it numbers rows and columns."""

from collections.abc import Sequence

from maze_tui.drawing.canvas import character
from maze_tui.drawing.palette import PALETTES, Ink, Paint
from maze_tui.drawing.scales import Size, Window
from maze_tui.drawing.sheet import FAINT, Line, Sheet
from maze_tui.text import narrow_shapes


class Border:
    """`middle` is the line and the column of a cell's middle. `wind` is shown along the bottom."""

    def __init__(
        self, window: Window, middle: tuple[int, int], wind: Sequence[int], terminal: Sheet
    ) -> None:
        self._window, self._middle, self._terminal = window, middle, terminal
        scale, (width, height) = window.scale, window.size
        self._side = self._edge(Paint.FRAME, Paint.FRAME, 1)
        self._bottom = [] if scale.has_lanes else [self._edge(Paint.FRAME, Paint.FLOOR, width)]
        if any(wind) and self._bottom:
            gusts = {x: wind[col] for x, col in enumerate(window.cols) if wind[col]}
            arrows = {
                x: f"{'↑↓'[gust < 0]}{abs(gust)}"[-scale.width :] for x, gust in gusts.items()
            }
            self._bottom = [self._across(arrows)]
        lines = height - 1 - len(self._bottom)
        if scale.size == Size.LARGE:
            self._top = self._edge(Paint.FLOOR, Paint.FRAME, width)
            self._lefts = [self._side] * lines
        else:
            self._top, self._lefts = self._column_numbers(), self._row_numbers(lines)

    def around(self, inside: Sequence[Line]) -> list[Line]:
        pairs = zip(self._lefts, inside, strict=True)
        return [self._top, *([*left, *line, *self._side] for left, line in pairs), *self._bottom]

    def _edge(self, upper: Paint, lower: Paint, length: int) -> Line:
        """Where it is half a character thick, the other half is the terminal's own background."""
        colours, has_shapes = self._terminal.colours, self._terminal.has_shapes
        letter, style = character(upper, lower, None, colours * (upper == lower), has_shapes)
        if colours and upper != lower:
            style = PALETTES[colours].paints[Paint.FRAME]
        return [(letter * length, style)]

    def _lettered(self, text: str) -> Line:
        paints, inks = PALETTES[self._terminal.colours]
        ink = inks[Ink.ON_SOLID].removeprefix("bold ")
        style = f"{ink} on {paints[Paint.FRAME]}" if paints else FAINT
        return [(text if self._terminal.has_shapes else narrow_shapes(text), style)]

    def _across(self, labels: dict[int, str]) -> Line:
        """`labels` are by column on show."""
        window, scale, text = self._window, self._window.scale, ""
        for x, label in labels.items():
            column = window.margin + (x * scale.width + self._middle[1]) // scale.shrink
            column -= len(label) // 2 * (scale.width > 2)
            if column + len(label) <= window.size[0]:
                text = text.ljust(column) + label
        return self._lettered(text.ljust(window.size[0]))

    def _column_numbers(self) -> Line:
        window, scale = self._window, self._window.scale
        digits = len(str(window.shape[1] - 1))
        every = next((n for n in (1, 2, 5) if n * scale.width // scale.shrink > digits), 10)
        return self._across({x: str(col) for x, col in enumerate(window.cols) if col % every == 0})

    def _row_numbers(self, lines: int) -> list[Line]:
        window, scale = self._window, self._window.scale
        numbers: dict[int, str] = {}
        for y, row in enumerate(window.rows):
            numbers.setdefault(y * scale.height // scale.shrink // 2 + self._middle[0], str(row))
        edge = self._lettered(" ") if self._terminal.colours else self._side
        texts = (numbers.get(line, "").rjust(window.margin - 1) for line in range(lines))
        return [self._lettered(text) + edge for text in texts]
