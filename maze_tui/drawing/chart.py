"""Charts with labelled axes: bars in blocks, and lines in Braille dots or in ASCII."""

import math
from bisect import bisect_left
from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import NamedTuple

from maze_tui.drawing.heat import round_down, round_up
from maze_tui.drawing.sheet import FAINT, PLAIN, Sheet, Span
from maze_tui.language import _
from maze_tui.text import cells_in, compact, padded

GUTTER = 6
_DOTS = ((0x01, 0x08), (0x02, 0x10), (0x04, 0x20), (0x40, 0x80))  # by row, then column
_BARS = " ▁▂▃▄▅▆▇█"
_BLANK, _DASH = (" ", PLAIN), ("┄", FAINT)

Dot = tuple[int, int]  # across, and down
Grid = list[list[Span]]


class Series(NamedTuple):
    episodes: Sequence[int]
    values: Sequence[float]
    style: str
    label: str = ""  # one character, repeated along the line so that colour is not needed
    dotted: bool = False
    band: tuple[Sequence[float], Sequence[float]] = ((), ())
    filled: bool = False  # as bars, each of which reaches back to the episode before


def columns_in(sheet: Sheet) -> int:
    return max(2, sheet.width - GUTTER)


def _scale(low: float, high: float, may_be_log: bool = True) -> Callable[[float], float]:
    """From a value to 0…1: logarithmic, unless the range includes zero."""
    is_log = may_be_log and low * high > 0
    warp: Callable[[float], float] = (lambda v: math.log(abs(v))) if is_log else float
    return lambda value: (warp(min(max(value, low), high)) - warp(low)) / (warp(high) - warp(low))


class _Plot:
    """The area inside the axes."""

    def __init__(
        self,
        size: tuple[int, int],
        across: Callable[[float], float],
        up: Callable[[float], float],
        has_shapes: bool,
    ) -> None:
        (self.cols, self.rows), self.across, self.up = size, across, up
        self.tall, self.wide = (4, 2) if has_shapes else (1, 1)
        self.grid: Grid = [[_BLANK] * self.cols for _row in range(self.rows)]

    def dot(self, episode: float, value: float) -> Dot:
        x = self.across(episode) * (self.cols * self.wide - 1)
        return round(x), round((1 - self.up(value)) * (self.rows * self.tall - 1))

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
                eighths = max(1, round(self.up(series.values[index]) * self.rows * 8))
                for row in range(math.ceil(eighths / 8)):
                    self.grid[-1 - row][col] = (_BARS[min(8, eighths - 8 * row)], series.style)

    def add_line(self, series: Series) -> None:
        masks: dict[tuple[int, int], int] = {}
        for x, y in self._trace(series.episodes, series.values)[:: 1 + series.dotted]:
            place = (y // self.tall, x // self.wide)
            masks[place] = masks.get(place, 0) | _DOTS[y % self.tall][x % self.wide]
        stand_in = "'" if series.dotted else series.label or "*"
        for (row, col), mask in masks.items():
            self.put(row, col, chr(0x2800 + mask) if self.tall > 1 else stand_in, series.style)

    def put(self, row: int, col: int, letter: str, style: str) -> None:
        """Inside a bar it is cut out of the bar. A bar's top is left as it is."""
        under, bar_style = self.grid[row][col]
        if under == _BARS[-1] or bar_style.startswith("reverse "):
            self.grid[row][col] = (letter, f"reverse {bar_style.removeprefix('reverse ')}")
        elif under not in _BARS[1:]:
            self.grid[row][col] = (letter, style)

    def add_level(self, row: int) -> None:
        """Unbroken, even across the tops of bars."""
        self.grid[row] = [
            (_DASH[0], f"reverse {style}") if under in _BARS[5:] else _DASH
            for under, style in self.grid[row]
        ]

    def add_labels(self, series: Series, nudge: int) -> None:
        for at in -1 - nudge, len(series.episodes) // 2 - nudge:
            at %= len(series.episodes)
            if math.isfinite(series.values[at]):
                row, col = self.place(series.episodes[at], series.values[at])
                self.grid[row][col] = (series.label, f"bold {series.style}")


def draw_chart(
    sheet: Sheet,
    series: Sequence[Series],
    last: int,
    level: float | None,
    log_episodes: bool = False,
    ticks: Sequence[int] = (),
    x_labels: Sequence[str] = (),
    x_title: str = "",
    log_values: bool = True,
) -> None:
    """Fill the rest of `sheet`. `level` is a dashed line, and `ticks` mark episodes on the axis.

    A level that no value passes gets a line to itself, so that nothing can hide it.
    With `x_labels`, the series' episodes are indices of those.
    """
    parts = [part for each in series for part in (each.values, *each.band)]
    if not log_values and any(each.filled for each in series):
        parts.append([0.0])  # so that a bar twice as tall is twice as much
    values = [v for part in parts for v in part if math.isfinite(v)]
    if not log_values:  # an axis should end at 0, not at 1e-12
        unseen = max(map(abs, values), default=0) / 1000
        values = [v if abs(v) > unseen else 0.0 for v in values]
    low, high = _limits(values, level)
    is_ceiling, is_floor = level == high, level == low
    rows, cols = sheet.room - 2 - is_ceiling, sheet.width - GUTTER
    has_axis = is_floor or rows > 1 or bool(ticks)
    rows += not has_axis
    if rows < 1 or cols < 8:
        return
    last = max(1, len(x_labels) - 1 if x_labels else last)
    across = _scale(1, max(2, last)) if log_episodes else _scale(0, last)
    plot = _Plot((cols, rows), across, _scale(low, high, log_values), sheet.has_shapes)
    for each in series:
        plot.add_bars(each, last) if each.filled else plot.add_band(each)
    labels = _middle_labels(plot, low, high, log_values and low * high > 0)
    labels |= ({} if is_floor else {rows - 1: low}) | ({} if is_ceiling else {0: high})
    if level is not None and not (is_ceiling or is_floor):
        labels[row := plot.place(1, level)[0]] = level
        plot.add_level(row)
    for each in series:
        if not each.filled:
            plot.add_line(each)
    for index, each in enumerate(series):
        if each.label and len(each.episodes):
            plot.add_labels(each, index)
    if is_ceiling:
        sheet.add_cells([(_gutter(high, "┤"), FAINT), *[_DASH] * cols])
    for row, cells in enumerate(plot.grid):
        sheet.add_cells([(_gutter(labels.get(row), "┤" if row in labels else "│"), FAINT), *cells])
    axis = ["┄" if is_floor else "─"] * cols
    for episode in ticks:
        axis[plot.place(episode, low)[1]] = "┴"
    if has_axis:
        sheet.add_cells([(_gutter(low if is_floor else None, "└") + "".join(axis), FAINT)])
    if x_labels:
        _label_settings(sheet, plot, x_labels, x_title)
    else:
        _label_ends(sheet, last, log_episodes, x_title or _("episode"))


def _gutter(number: float | None, line: str) -> str:
    return f"{'' if number is None else compact(number):>{GUTTER - 1}}"[: GUTTER - 1] + line


def _middle_labels(plot: _Plot, low: float, high: float, is_log: bool) -> dict[int, float]:
    if plot.rows < 5:
        return {}
    middles = [(low + high) / 2]
    if is_log:
        near, far = sorted([abs(low), abs(high)])
        powers = range(math.floor(math.log10(near)), math.ceil(math.log10(far)))
        steps = (1,) if far > 50 * near else (2, 5, 1)
        middles = [math.copysign(step * 10.0**power, low) for step in steps for power in powers]
    return {plot.place(1, value)[0]: value for value in middles if low < value < high}


def _label_ends(sheet: Sheet, last: int, is_log: bool, title: str) -> None:
    first, end = "1" if is_log else "0", f"{last:,}"
    title = sheet.spell(_("{title} (log scale)", title=title) if is_log else title)
    middle = padded(title, sheet.width - GUTTER - len(first + end), "^")
    sheet.add((" " * GUTTER + first + middle + end, FAINT))


def _label_settings(sheet: Sheet, plot: _Plot, labels: Sequence[str], title: str) -> None:
    line = sheet.spell(title)
    for index, label in enumerate(map(sheet.spell, labels)):
        size = cells_in(label)
        start = min(GUTTER + round(plot.across(index) * plot.cols) - size // 2, sheet.width - size)
        if start > cells_in(line) or not index:
            line = padded(line + " ", start) + label
    sheet.add((line, FAINT))


def _limits(values: list[float], level: float | None) -> tuple[float, float]:
    """Round numbers, so that the axis seldom changes; or `level`, where no value passes it."""
    known = [*values, *([] if level is None else [level])] or [0.0]
    low, high = min(known), max(known)
    slack = 1e-6 * abs(level or 0)  # curves are kept in single precision
    if level is not None and level - slack <= low and (high > level + slack or level >= 0):
        return level, max(_rounded(high, 1), level * 2) if high > level + slack else level * 10 or 1
    if level is not None and high <= level + slack:
        return _rounded(low, -1) if low < level - slack else level * 10, level
    low, high = _rounded(low, -1), _rounded(high, 1)
    return (low, high) if low < high else (low, low + max(1, abs(low)))


def _rounded(number: float, way: int) -> float:
    """Up for a `way` of 1, and down for −1."""
    return math.copysign((round_up if number * way >= 0 else round_down)(abs(number)), number) + 0.0
