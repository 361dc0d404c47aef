"""Charts with labelled axes: bars in blocks, and lines in Braille dots or in ASCII.

The top of the first line is the axis's highest value, and the foot of the last line its lowest.
Each label has a tick at the edge that it means.
"""

import math
from bisect import bisect_left
from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import NamedTuple

from maze_tui.drawing.heat import ROUND_NUMBERS, round_down, round_up
from maze_tui.drawing.text_buffer import FAINT, PLAIN, Span, TextBuffer
from maze_tui.language import _
from maze_tui.text import BRAILLE_DOTS, by_cell, cells_in, compact, padded

GUTTER = 6
LOG_SPAN_OF_BARS, LOG_SPAN_OF_LINES = 50, 15  # values that span this factor get a log axis
_BARS = " ▁▂▃▄▅▆▇█"

Dot = tuple[int, int]  # across, and down


class Series(NamedTuple):
    """One line of a chart, or one set of bars."""

    episodes: Sequence[int]
    values: Sequence[float]
    style: str
    label: str = ""  # one character, repeated along the line so that colour is not needed
    dotted: bool = False
    band: tuple[Sequence[float], Sequence[float]] = ((), ())
    filled: bool = False  # as bars, each of which reaches back to the episode before


class Axis(NamedTuple):
    """A range of values, which `share` maps to 0…1."""

    low: float
    high: float
    is_log: bool = False

    @classmethod
    def around(cls, values: Sequence[float], has_bars: bool, may_be_log: bool) -> "Axis":
        """Return an axis for `values`. Its ends are round numbers, so that it seldom changes."""
        low, high = min(values, default=0.0), max(values, default=0.0)
        span = LOG_SPAN_OF_BARS if has_bars else LOG_SPAN_OF_LINES
        if may_be_log and low * high > 0 and max(high / low, low / high) >= span:
            return cls(_rounded(low - abs(low) / 10, -1), _rounded(high, 1), True)
        if has_bars:  # so that a bar twice as tall is twice as much, and the least one shows
            low, high = min(0.0, 1.05 * low), max(0.0, high)
        unseen = (high - low) / 1000  # an axis should end at 0, not at 1e-12
        low, high = (0.0 if abs(end) <= unseen else end for end in (low, high))
        low, high = _rounded(low, -1), _rounded(high, 1)
        return cls(low, high if low < high else low + max(1, abs(low)))

    def share(self, value: float) -> float:
        warp: Callable[[float], float] = (lambda v: math.log(abs(v))) if self.is_log else float
        kept = min(max(value, self.low), self.high)
        return (warp(kept) - warp(self.low)) / (warp(self.high) - warp(self.low))

    @property
    def middle(self) -> float:
        if self.is_log:
            return math.copysign(math.sqrt(self.low * self.high), self.low)
        return (self.low + self.high) / 2


def _rounded(number: float, way: int) -> float:
    """Return a round number: above for a `way` of 1, and below for −1."""
    rounding = round_up if number * way >= 0 else round_down
    return math.copysign(rounding(abs(number), ROUND_NUMBERS), number) + 0.0


def columns_in(buffer: TextBuffer) -> int:
    return max(2, buffer.width - GUTTER)


class _Plot:
    """The area inside the axes."""

    def __init__(self, size: tuple[int, int], across: Axis, up: Axis, has_shapes: bool) -> None:
        (self.cols, self.rows), self.across, self.up = size, across.share, up.share
        self.tall, self.wide = (4, 2) if has_shapes else (1, 1)
        self.grid: list[list[Span]] = [[(" ", PLAIN)] * self.cols for _row in range(self.rows)]

    def dot(self, episode: float, value: float) -> Dot:
        width, height = self.cols * self.wide, self.rows * self.tall
        x, y = int(self.across(episode) * width), int((1 - self.up(value)) * height)
        return min(x, width - 1), min(y, height - 1)

    def place(self, episode: float, value: float) -> tuple[int, int]:
        x, y = self.dot(episode, value)
        return y // self.tall, x // self.wide

    def _trace(self, episodes: Sequence[int], values: Sequence[float]) -> list[Dot]:
        """Every dot on the straight lines from each point to the next."""
        points = [
            self.dot(e, v) for e, v in zip(episodes, values, strict=False) if math.isfinite(v)
        ]
        dots = points[:1]
        for (x0, y0), (x1, y1) in pairwise(points):
            length = max(abs(x1 - x0), abs(y1 - y0))
            for step in range(1, length + 1):
                share = step / length
                dots.append((round(x0 + (x1 - x0) * share), round(y0 + (y1 - y0) * share)))
        return dots

    def add_band(self, series: Series) -> None:
        edges = (self._trace(series.episodes, side) for side in series.band)
        bottom, top = ({x // self.wide: y // self.tall for x, y in edge} for edge in edges)
        for col in top.keys() & bottom.keys():
            for row in range(top[col], bottom[col] + 1):
                self.grid[row][col] = ("░", f"{FAINT} {series.style}")

    def add_bars(self, series: Series, last: int) -> None:
        for col in range(self.cols):
            index = bisect_left(series.episodes, col * last // self.cols + 1)
            if index < len(series.values) and math.isfinite(series.values[index]):
                eighths = round(self.up(series.values[index]) * self.rows * 8)
                eighths = max(eighths, series.values[index] != 0)
                for row in range(math.ceil(eighths / 8)):
                    self.grid[-1 - row][col] = (_BARS[min(8, eighths - 8 * row)], series.style)

    def add_line(self, series: Series) -> None:
        masks: dict[tuple[int, int], int] = {}
        for x, y in self._trace(series.episodes, series.values)[:: 1 + series.dotted]:
            place = (y // self.tall, x // self.wide)
            masks[place] = masks.get(place, 0) | BRAILLE_DOTS[y % self.tall][x % self.wide]
        stand_in = "." if series.dotted else series.label or "*"
        for (row, col), mask in masks.items():
            self.put(row, col, chr(0x2800 + mask) if self.tall > 1 else stand_in, series.style)

    def put(self, row: int, col: int, letter: str, style: str) -> None:
        """Put a letter in the grid. Inside a bar it is cut out; a bar's top is left as it is."""
        under, bar_style = self.grid[row][col]
        if under == _BARS[-1] or bar_style.startswith("reverse "):
            self.grid[row][col] = (letter, f"reverse {bar_style.removeprefix('reverse ')}")
        elif under not in _BARS[1:]:
            self.grid[row][col] = (letter, style)

    def add_labels(self, series: Series, nudge: int) -> None:
        for at in -1 - nudge, len(series.episodes) // 2 - nudge:
            at %= len(series.episodes)
            if math.isfinite(series.values[at]):
                row, col = self.place(series.episodes[at], series.values[at])
                self.grid[row][col] = (series.label, f"bold {series.style}")


def draw_chart(
    buffer: TextBuffer,
    series: Sequence[Series],
    last: int,
    level: float | None = None,
    log_episodes: bool = False,
    ticks: Sequence[int] = (),
    x_labels: Sequence[str] = (),
    x_title: str = "",
    may_be_log: bool = True,
) -> None:
    """Fill the rest of `buffer`. `level` is a dotted line, and `ticks` mark episodes on the axis.

    With `x_labels`, the series' episodes are indices of those.
    """
    rows, cols = buffer.room - 1, buffer.width - GUTTER
    if rows < 1 or cols < 8:
        return
    last = max(1, len(x_labels) - 1 if x_labels else last)
    if level is not None:
        series = [Series((0, last), (level, level), FAINT, dotted=True), *series]
    parts = [part for each in series for part in (each.values, *each.band)]
    values = [value for part in parts for value in part if abs(value) < 1e300]
    up = Axis.around(values, any(each.filled for each in series), may_be_log)
    across = Axis(1, max(2, last), True) if log_episodes else Axis(0, last)
    plot = _Plot((cols, rows), across, up, buffer.has_shapes)
    for each in series:
        plot.add_bars(each, last) if each.filled else plot.add_band(each)
    for each in series:
        if not each.filled:
            plot.add_line(each)
    for index, each in enumerate(each for each in series if each.label and len(each.episodes)):
        plot.add_labels(each, index)
    labels = {rows // 2 - 1: f"{compact(up.middle)}▁"} if rows >= 6 and rows % 2 == 0 else {}
    labels |= {rows - 1: f"{compact(up.low)}▁", 0: f"{compact(up.high)}▔"}
    for row, cells in enumerate(plot.grid):
        buffer.add_cells([(labels.get(row, "").rjust(GUTTER)[-GUTTER:], FAINT), *cells])
    title = x_title or _("episode")
    title = _("{title} (log scale)", title=title) if log_episodes else title
    title = " · ".join([title, _("↕ log scale")]) if up.is_log else title
    if x_labels:
        _label_settings(buffer, plot, x_labels, title)
    else:
        _label_ends(buffer, across, title, [plot.place(each, up.low)[1] for each in ticks])


def _label_ends(buffer: TextBuffer, across: Axis, title: str, ticks: Sequence[int]) -> None:
    """Label the two ends of the x axis. Its title gives way to the ticks."""
    first, last = (f"{end:,}" for end in across[:2])
    room, title = buffer.width - GUTTER - len(first + last), buffer.spell(title)
    title = title if cells_in(title) < room else title.rpartition(buffer.spell(" · "))[2]
    cells = by_cell(first + padded(title, room, "^") + last)
    for tick in ticks:
        free = [column for column, letter in enumerate(cells) if letter == " "]
        if free:
            cells[min(free, key=lambda column: abs(column - tick))] = "▲"
    buffer.add((" " * GUTTER + "".join(cells), FAINT))


def _label_settings(buffer: TextBuffer, plot: _Plot, labels: Sequence[str], title: str) -> None:
    line = buffer.spell(title)
    for index, label in enumerate(map(buffer.spell, labels)):
        size = cells_in(label)
        start = min(GUTTER + round(plot.across(index) * plot.cols) - size // 2, buffer.width - size)
        if start > cells_in(line) or not index:
            line = padded(line + " ", start) + label
    buffer.add((line, FAINT))
