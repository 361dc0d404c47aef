"""Line charts in Braille dots, or in ASCII."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise

from maze_tui.drawing.sheet import FAINT, PLAIN, Sheet, Span
from maze_tui.text import compact

GUTTER = 6
_DOTS = ((0x01, 0x08), (0x02, 0x10), (0x04, 0x20), (0x40, 0x80))  # by row, then column


@dataclass(frozen=True)
class Series:
    episodes: Sequence[int]
    values: Sequence[float]
    style: str
    label: str = ""  # one character, repeated along the line so that colour is not needed
    dotted: bool = False
    band: tuple[Sequence[float], Sequence[float]] = ((), ())


def round_up(number: float) -> float:
    """The next of 1, 2, 5, 10, 20, …, so that an axis seldom has to change."""
    if number <= 0:
        return 0.0
    power = 10.0 ** math.floor(math.log10(number))
    return next(step * power for step in (1, 2, 5, 10) if step * power >= number * (1 - 1e-9))


def columns_in(sheet: Sheet) -> int:
    """How many points side by side a chart on `sheet` can tell apart."""
    return max(2, (sheet.width - GUTTER) * (2 if sheet.has_shapes else 1))


def _scale(low: float, high: float) -> Callable[[float], float]:
    """From a value to 0…1: logarithmic, unless the range includes zero."""
    warp: Callable[[float], float] = float if low * high <= 0 else lambda v: math.log(abs(v))
    return lambda value: (warp(min(max(value, low), high)) - warp(low)) / (warp(high) - warp(low))


def draw_chart(
    sheet: Sheet,
    series: Sequence[Series],
    last_episode: int,
    level: float,
    log_episodes: bool = False,
    ticks: Sequence[int] = (),
) -> None:
    """Fill the rest of `sheet`. `level` is a dashed line; `ticks` mark episodes on the axis."""
    rows, cols = sheet.room - 1, sheet.width - GUTTER
    if rows < 2 or cols < 8:
        return
    values = [v for each in series for part in (each.values, *each.band) for v in part]
    low, high = _limits([value for value in values if math.isfinite(value)], level)
    height_of = _scale(low, high)
    across = _scale(1, max(2, last_episode)) if log_episodes else _scale(0, last_episode)
    tall, wide = (1, 1) if sheet.ascii else (4, 2)

    def dot(episode: float, value: float) -> tuple[int, int]:
        x, y = across(episode) * (cols * wide - 1), (1 - height_of(value)) * (rows * tall - 1)
        return round(x), round(y)

    grid: list[list[Span]] = [[(" ", PLAIN)] * cols for _ in range(rows)]
    grid[dot(1, level)[1] // tall] = [("┄", FAINT)] * cols
    for each in series:
        edges = [
            _trace([dot(*p) for p in zip(each.episodes, side, strict=False)]) for side in each.band
        ]
        bottom, top = ({x // wide: y // tall for x, y in edge} for edge in edges)
        for col in top:
            for row in range(top[col], bottom[col] + 1):
                grid[row][col] = ("░", f"{FAINT} {each.style}")
    for each in series:
        points = zip(each.episodes, each.values, strict=True)
        dots = _trace([dot(*point) for point in points if math.isfinite(point[1])])
        masks: dict[tuple[int, int], int] = {}
        for x, y in dots[:: 2 if each.dotted else 1]:
            place = (y // tall, x // wide)
            masks[place] = masks.get(place, 0) | _DOTS[y % tall][x % wide]
        stand_in = "'" if each.dotted else each.label or "*"
        for (row, col), mask in masks.items():
            grid[row][col] = (stand_in if sheet.ascii else chr(0x2800 + mask), each.style)
    for index, each in enumerate(series):
        if each.label and len(each.episodes):
            for at in -1 - index, len(each.episodes) // 2 - index:
                at %= len(each.episodes)
                x, y = dot(each.episodes[at], each.values[at])
                grid[y // tall][x // wide] = (each.label, f"bold {each.style}")
    labels = {rows - 1: low, 0: high}
    if rows >= 7:
        middle = math.copysign(math.sqrt(low * high), low) if low * high > 0 else (low + high) / 2
        middle = float(f"{middle:.1g}")
        labels = {dot(1, middle)[1] // tall: middle} | labels
    for row, cells in enumerate(grid):
        axis = f"{compact(labels[row]):>{GUTTER - 1}}┤" if row in labels else f"{'│':>{GUTTER}}"
        sheet.add_cells([(axis, FAINT), *cells])
    axis_cells = ["─"] * cols
    for episode in ticks:
        axis_cells[dot(episode, low)[0] // wide] = "┴"
    end = f" {last_episode:,}{' (log scale)' if log_episodes else ''}"
    sheet.add((f"{'└':>{GUTTER}}{''.join(axis_cells[: -len(end)])}{end}", FAINT))


def _limits(values: list[float], level: float) -> tuple[float, float]:
    low, high = min([level, *values]), max([level, *values])
    if high > 0:
        high = round_up(high)
    if low < 0:
        low = -round_up(-low)
    if low == high or not values:
        return (low, max(high * 10, 1)) if low >= 0 else (low * 10, high)
    return low, high


def _trace(points: list[tuple[int, int]]) -> list[tuple[int, int]]:
    """Every dot on the straight lines from each point to the next."""
    dots = points[:1]
    for (x0, y0), (x1, y1) in pairwise(points):
        length = max(abs(x1 - x0), abs(y1 - y0))
        for step in range(1, length + 1):
            share = step / length
            dots.append((round(x0 + (x1 - x0) * share), round(y0 + (y1 - y0) * share)))
    return dots
