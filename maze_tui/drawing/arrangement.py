"""How the map, the table, the counters and the curve share a rectangle."""

import math
from typing import NamedTuple

from maze_tui.drawing.scales import Window
from maze_tui.drawing.table import (
    HEAD_LINES,
    LEAST_COLUMN,
    USUAL_COLUMN,
    WIDEST_COLUMN,
    grid_of,
    table_width,
)
from maze_tui.world.layout import layout_of
from maze_tui.world.maze import Maze
from maze_tui.world.mdp import World

TABLE_ROWS, LEAST_ROWS = 8, 3
LEAST_MAP = (13, 6)
TITLE_WIDTH = 34  # kept for the task and the legend, beside a narrow map
CURVE_WIDTH, CURVE_HEIGHT, TALLEST_CURVE = 28, 6, 14


class Rect(NamedTuple):
    x: int
    y: int
    width: int
    height: int

    def top(self, height: int) -> "Rect":
        return self._replace(height=min(height, self.height))

    def below(self, lines: int) -> "Rect":
        return Rect(self.x, self.y + lines, self.width, self.height - lines)

    def left(self, width: int) -> "Rect":
        return self._replace(width=min(width, self.width))

    def right_of(self, columns: int) -> "Rect":
        return Rect(self.x + columns, self.y, self.width - columns, self.height)


Plan = dict[str, Rect]  # by the name of the pane


def width_for_table(world: World, height: int, most: int) -> int:
    """In as many blocks as show it whole, if they fit in `most`."""
    blocks = math.ceil(len(world.states) / max(1, height - HEAD_LINES))
    for column in USUAL_COLUMN, LEAST_COLUMN + 1:
        if table_width(world, column, blocks) <= most:
            return table_width(world, column, blocks)
    return table_width(world, USUAL_COLUMN)


def _ground(world: World) -> Maze:
    layout = layout_of(world)
    assert layout
    return layout.ground


def window_in(world: World, rect: Rect) -> Window:
    return Window.onto(_ground(world), (rect.width, rect.height - 1))


def map_in(world: World, room: Rect, is_titled: bool = True) -> Rect:
    """As much of `room` as the map and its legend use, under a line for the task."""
    room = room.below(is_titled)
    width, height = window_in(world, room).size
    return room.left(max(width, TITLE_WIDTH)).top(height + 1)


def with_task(maze: Rect) -> Plan:
    return {"maze": maze, "task": Rect(maze.x, maze.y - 1, maze.width, 1)}


def curve_under(maze: Rect, area: Rect) -> Plan:
    under = area.left(maze.x + maze.width - area.x).below(maze.y - area.y + maze.height + 1)
    fits = under.height >= CURVE_HEIGHT and under.width >= CURVE_WIDTH
    return {"curve": under.top(TALLEST_CURVE).left(under.width - 1)} if fits else {}


def arrange(world: World, area: Rect, counters: int, is_titled: bool = True) -> Plan | None:
    least_table = table_width(world, LEAST_COLUMN)
    table_height = HEAD_LINES + min(LEAST_ROWS, len(world.states))
    if area.height < table_height or area.width < min(least_table, 28):
        return None
    if layout_of(world) is None:
        return side_panes(world, area, counters, has_curve=True)
    if area.width - least_table - 1 < LEAST_MAP[0]:
        if area.height < table_height + LEAST_MAP[1]:
            return None
        rows = min(HEAD_LINES + min(TABLE_ROWS, len(world.states)), area.height - LEAST_MAP[1])
        maze = map_in(world, area.top(area.height - rows), is_titled=False)
        return {"maze": maze} | side_panes(
            world, area.below(maze.height), counters, has_curve=False
        )
    maze, side = _map_beside_table(world, area, counters, is_titled)
    panes = with_task(maze) if maze.y > area.y else {"maze": maze}
    panes |= curve_under(maze, area)
    return panes | side_panes(world, side, counters, has_curve="curve" not in panes)


def _map_beside_table(
    world: World, area: Rect, counters: int, is_titled: bool
) -> tuple[Rect, Rect]:
    """The table's comfort, the margins and the task give way, if that makes small cells larger."""
    usual = width_for_table(world, area.height - counters - 1, (area.width - 50) // 2)
    least, no_margins = table_width(world, LEAST_COLUMN), area.right_of(-area.x)
    no_margins = no_margins._replace(width=area.width + 2 * area.x)
    choices = [
        (map_in(world, room.left(room.width - table), titled), room)
        for titled in (is_titled, False)
        for room, table in [(area, usual + 3), (area, least + 1), (no_margins, least + 1)]
        if room.width - table >= LEAST_MAP[0]
    ]

    def merit(choice: tuple[Rect, Rect]) -> tuple[int, ...]:
        (height, width, _lanes), rows, cols = window_in(world, choice[0])
        is_whole = len(rows) * len(cols) == _ground(world).cells
        return (min(height, 5), min(width, 9 if height > 2 else 4 * height)) if is_whole else (-1,)

    maze, room = max(choices, key=merit)
    side = room.right_of(maze.width)
    return maze, side.right_of(max(1, min(3, side.width - table_width(world, LEAST_COLUMN + 1))))


def side_panes(world: World, area: Rect, counters: int, has_curve: bool) -> Plan:
    """The table, then the counters, then the curve: under it or, with the width, beside it."""
    count = len(world.states)
    whole = HEAD_LINES + count
    width = width_for_table(world, area.height, area.width - CURVE_WIDTH - 10)
    stacked = grid_of(world, area.width, area.height - counters - 2 - CURVE_HEIGHT)
    if has_curve and area.width >= width + 3 + 36 and stacked.blocks * stacked.rows < count:
        width = max(width, min(table_width(world, WIDEST_COLUMN), area.width * 2 // 5))
        rest = area.right_of(width + 3)
        panes = {"table": area.left(width), "counters": rest.top(counters)}
        curve = rest.below(counters + 1).top(TALLEST_CURVE)
        return panes | ({"curve": curve} if curve.height >= CURVE_HEIGHT else {})
    least = min(whole, HEAD_LINES + TABLE_ROWS)
    spare = area.height - least - counters - 2
    has_curve = has_curve and spare >= CURVE_HEIGHT - 2 and area.width >= CURVE_WIDTH
    curve_height = max(CURVE_HEIGHT, min(spare, area.height // 3)) + 1 if has_curve else 0
    is_cramped = whole + counters + 1 + curve_height > area.height
    can_be_spaced = whole + count + counters + CURVE_HEIGHT + 4 <= area.height
    if has_curve and (is_cramped or can_be_spaced) and stacked.blocks * stacked.rows >= count:
        curve_height = CURVE_HEIGHT + 1  # it takes whatever the whole table leaves
    room = max(least, area.height - counters - 1 - curve_height)
    if whole > least and area.height - room < counters:
        room = max(HEAD_LINES + LEAST_ROWS, area.height - counters)
    grid = grid_of(world, area.width, room)
    table = area.top(HEAD_LINES + grid.rows * (1 + grid.is_spaced))
    is_airy = area.height - table.height > counters + has_curve * CURVE_HEIGHT
    rest = area.below(table.height + is_airy)
    panes = {"table": table, "counters": rest.top(counters)}
    if has_curve:
        panes["curve"] = rest.below(counters + 1).top(TALLEST_CURVE)
    return panes
