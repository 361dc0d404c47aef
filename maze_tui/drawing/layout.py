"""The main screen's layout: which panes fit, and the rectangle of each."""

import math
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from maze_tui.drawing.counters import counter_lines
from maze_tui.drawing.header import header_height
from maze_tui.drawing.maze import window_of
from maze_tui.drawing.scales import Window
from maze_tui.drawing.scene import Scene
from maze_tui.drawing.sheet import Sheet
from maze_tui.drawing.table import (
    HEAD_LINES,
    LEAST_COLUMN,
    USUAL_COLUMN,
    WIDEST_COLUMN,
    first_row_of,
    grid_of,
    table_width,
)
from maze_tui.drawing.why import draw_why
from maze_tui.world.layout import layout_of
from maze_tui.world.maze import Maze
from maze_tui.world.mdp import World

LONGEST_MESSAGE = 6  # lines
TABLE_ROWS, LEAST_ROWS = 8, 3
LEAST_MAP = (13, 6)
TITLE_WIDTH = 34  # kept for the task and the legend, beside a narrow map
CURVE_WIDTH, CURVE_HEIGHT, TALLEST_CURVE = 28, 6, 14
NOTE_WIDTH, WHY_HEIGHT, HISTORY_HEIGHT = 76, 11, 9
LARGE = (160, 42)  # a terminal with room for everything at once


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


class Note(NamedTuple):
    """A pane of text: Why, the source, the output or a history."""

    name: str
    least: int  # lines
    most: int


Plan = dict[str, Rect]


def has_room_for_why(world: World, width: int, height: int) -> bool:
    """Whether Why can be open at no cost to the other panes."""
    return width >= LARGE[0] and height >= LARGE[1]


def plan(scene: Scene, width: int, height: int, is_spelled_out: bool = False) -> Plan:
    """Only the panes on show. `is_spelled_out` leaves room to write "theta" for θ."""
    margin = int(width >= 60)
    page = Rect(margin, 0, width - 2 * margin, height)
    words = Sheet(page.width, wide_shapes=is_spelled_out)
    header = header_height(words, scene) if height >= 16 else 1
    panes = {"header": page.top(header)}
    body = page.below(header)
    if height > HEAD_LINES + TABLE_ROWS + 1:
        panes["footer"], body = page.below(height - 1), body.top(body.height - 1)
    words.wrap(scene.message[0])
    spare = body.height - HEAD_LINES - TABLE_ROWS
    lines = min(len(words.lines), LONGEST_MESSAGE, max(1, spare))
    if lines:
        panes["message"] = body.below(body.height - lines)
    notes = _notes(scene, page.width, is_spelled_out)
    # A line is kept for a message, so that one that comes and goes does not move the picture.
    body = body.top(body.height - max(lines, spare > (WHY_HEIGHT + 1) * bool(notes)))
    if height >= 30:
        body = body.below(1)
    pictures = None if scene.problem else _arrange(scene.world, body, counter_lines(scene), notes)
    panes |= pictures or {"problem": body}
    return {name: rect for name, rect in panes.items() if rect.width > 0 and rect.height > 0}


def scrolled(scene: Scene, panes: Plan) -> Scene:
    """With the map and the table moved, if they have to be, to keep the focus in sight."""
    camera, first_row, layout = scene.camera, scene.first_row, layout_of(scene.world)
    if layout and "maze" in panes:
        camera = window_of(scene, layout, *panes["maze"][2:]).camera
    if "table" in panes:
        first_row = first_row_of(scene, *panes["table"][2:])
    if (camera, first_row) == (scene.camera, scene.first_row):
        return scene
    return replace(scene, camera=camera, first_row=first_row)


def _notes(scene: Scene, width: int, is_spelled_out: bool) -> tuple[Note, ...]:
    notes = []
    if scene.history:
        notes.append(Note("history", HISTORY_HEIGHT, 2 * HISTORY_HEIGHT))
    elif scene.why:
        is_shared = width >= NOTE_WIDTH + 40 and (scene.source or scene.output)
        width = NOTE_WIDTH if is_shared or width >= LARGE[0] - 2 else width
        draw_why(sheet := Sheet(width, 0, wide_shapes=is_spelled_out), scene)
        usual = WHY_HEIGHT - 3 * bool(scene.source or scene.output) - (width > 100)
        notes.append(Note("why", max(usual, len(sheet.lines)), max(usual, len(sheet.lines)) + 3))
    if scene.source:
        notes.append(Note("source", 1, 12))
    if scene.output:
        notes.append(Note("output", 1 if notes else 3, 8))
    return tuple(notes)


@lru_cache(maxsize=16)
def _arrange(world: World, body: Rect, counters: int, notes: tuple[Note, ...]) -> Plan | None:
    """The notes go under everything or, on a wide screen, under the map or the table alone."""
    room = body.height - HEAD_LINES - min(TABLE_ROWS - 3, len(world.states))
    least = min(room, sum(note.least for note in notes))
    if least <= 0 or not notes:
        return _pictures(world, body, counters)
    is_roomy = body.height >= 28
    if body.width >= LARGE[0] - 2:
        height = max(least, min(sum(note.most for note in notes), body.height // 3))
        return _wide(world, body, counters, notes, height)
    height = min(room, max(least, (body.height - 22) * is_roomy))
    height = min(height, sum(note.most for note in notes))
    panes = _pictures(
        world, body.top(body.height - height - is_roomy), counters, is_titled=is_roomy
    )
    strip = body.below(body.height - height)
    return panes and panes | _stack(notes, strip)


def _wide(
    world: World, body: Rect, counters: int, notes: tuple[Note, ...], height: int
) -> Plan | None:
    """A flat map has the notes under it, and leaves the table the full height."""
    upper, layout = body.top(body.height - height - 1), layout_of(world)
    strip = body.below(body.height - height)
    if layout is None:
        panes = _pictures(world, upper, counters)
        return panes and panes | _stack(notes, strip)
    side = _table_width(world, body.height - counters - 1, body.width // 3 + 8)
    flat = _map(world, upper.left(body.width - side - 3))
    tall = _map(world, body.left(body.width - max(side, NOTE_WIDTH) - 3))
    if _window(world, tall).size[0] * tall.height > _window(world, flat).size[0] * flat.height:
        right = upper.right_of(tall.width + 3)
        panes = _titled(tall) | _curve_under(tall, body)
        panes |= _side(world, right, counters, has_curve="curve" not in panes)
        return panes | _stack(notes, strip.right_of(tall.width + 3))
    width = max(flat.width, min(NOTE_WIDTH + 3 + 40, body.width - side - 3))
    under = body.left(width).below(flat.y - body.y + flat.height + 1)
    has_curve = width >= NOTE_WIDTH + 3 + CURVE_WIDTH
    panes = _titled(flat) | _side(world, body.right_of(width + 3), counters, not has_curve)
    if has_curve:
        text = max(NOTE_WIDTH, width * 3 // 5)
        panes["curve"] = under.right_of(text + 3).top(TALLEST_CURVE)
        under = under.left(text)
    return panes | _stack(notes, under)


def _stack(notes: tuple[Note, ...], area: Rect) -> Plan:
    """One under the other or, where there is room, the first beside the rest."""
    if len(notes) > 1 and area.width >= NOTE_WIDTH + 40:
        first = max(NOTE_WIDTH, area.width // 2)
        return {notes[0].name: area.left(first)} | _stack(notes[1:], area.right_of(first + 2))
    panes, spare = {}, area.height - sum(note.least for note in notes)
    for index, note in enumerate(notes):
        extra = min(note.most - note.least, spare if spare < 0 else spare // (len(notes) - index))
        panes[note.name] = area.top(note.least + extra)
        area, spare = area.below(note.least + extra), spare - extra
    return panes


def _table_width(world: World, height: int, most: int) -> int:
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


def _window(world: World, rect: Rect) -> Window:
    return Window.onto(_ground(world), (rect.width, rect.height - 1))


def _map(world: World, room: Rect, is_titled: bool = True) -> Rect:
    """As much of `room` as the map and its legend use, under a line for the task."""
    room = room.below(is_titled)
    width, height = _window(world, room).size
    return room.left(max(width, TITLE_WIDTH)).top(height + 1)


def _titled(maze: Rect) -> Plan:
    return {"maze": maze, "task": Rect(maze.x, maze.y - 1, maze.width, 1)}


def _curve_under(maze: Rect, area: Rect) -> Plan:
    under = area.left(maze.x + maze.width - area.x).below(maze.y - area.y + maze.height + 1)
    fits = under.height >= CURVE_HEIGHT and under.width >= CURVE_WIDTH
    return {"curve": under.top(TALLEST_CURVE).left(under.width - 1)} if fits else {}


def _pictures(world: World, area: Rect, counters: int, is_titled: bool = True) -> Plan | None:
    least_table = table_width(world, LEAST_COLUMN)
    table_height = HEAD_LINES + min(LEAST_ROWS, len(world.states))
    if area.height < table_height or area.width < min(least_table, 28):
        return None
    if layout_of(world) is None:
        return _side(world, area, counters, has_curve=True)
    if area.width - least_table - 1 < LEAST_MAP[0]:
        if area.height < table_height + LEAST_MAP[1]:
            return None
        rows = min(HEAD_LINES + min(TABLE_ROWS, len(world.states)), area.height - LEAST_MAP[1])
        maze = _map(world, area.top(area.height - rows), is_titled=False)
        return {"maze": maze} | _side(world, area.below(maze.height), counters, has_curve=False)
    maze, side = _map_beside_table(world, area, counters, is_titled)
    panes = _titled(maze) if maze.y > area.y else {"maze": maze}
    panes |= _curve_under(maze, area)
    return panes | _side(world, side, counters, has_curve="curve" not in panes)


def _map_beside_table(
    world: World, area: Rect, counters: int, is_titled: bool
) -> tuple[Rect, Rect]:
    """The table's comfort, the margins and the task give way, if that makes small cells larger."""
    usual = _table_width(world, area.height - counters - 1, (area.width - 50) // 2)
    least, no_margins = table_width(world, LEAST_COLUMN), area.right_of(-area.x)
    no_margins = no_margins._replace(width=area.width + 2 * area.x)
    choices = [
        (_map(world, room.left(room.width - table), titled), room)
        for titled in (is_titled, False)
        for room, table in [(area, usual + 3), (area, least + 1), (no_margins, least + 1)]
        if room.width - table >= LEAST_MAP[0]
    ]

    def merit(choice: tuple[Rect, Rect]) -> tuple[int, ...]:
        (height, width, _lanes), rows, cols = _window(world, choice[0])
        is_whole = len(rows) * len(cols) == _ground(world).cells
        return (min(height, 5), min(width, 9 if height > 2 else 4 * height)) if is_whole else (-1,)

    maze, room = max(choices, key=merit)
    side = room.right_of(maze.width)
    return maze, side.right_of(max(1, min(3, side.width - table_width(world, LEAST_COLUMN + 1))))


def _side(world: World, area: Rect, counters: int, has_curve: bool) -> Plan:
    """The table, then the counters, then the curve: under it or, with the width, beside it."""
    count = len(world.states)
    whole = HEAD_LINES + count
    width = _table_width(world, area.height, area.width - CURVE_WIDTH - 10)
    stacked = grid_of(world, area.width, area.height - counters - 2 - CURVE_HEIGHT)
    if has_curve and area.width >= width + 3 + 36 and stacked.blocks * stacked.rows < count:
        width = max(width, min(table_width(world, WIDEST_COLUMN), area.width * 2 // 5))
        rest = area.right_of(width + 3)
        panes = {"table": area.left(width), "counters": rest.top(counters)}
        curve = rest.below(counters + 1).top(TALLEST_CURVE)
        return panes | ({"curve": curve} if curve.height >= CURVE_HEIGHT else {})
    least = min(whole, HEAD_LINES + TABLE_ROWS)
    spare = area.height - least - counters - 2
    has_curve = has_curve and spare >= CURVE_HEIGHT and area.width >= CURVE_WIDTH
    curve_height = max(CURVE_HEIGHT, min(spare, area.height // 3)) + 1 if has_curve else 0
    if has_curve and count > TABLE_ROWS and stacked.blocks * stacked.rows >= count:
        curve_height = CURVE_HEIGHT + 1  # it takes whatever the whole table leaves
    room = max(least, area.height - counters - 1 - curve_height)
    if whole > least and area.height - room < counters:
        room = max(HEAD_LINES + LEAST_ROWS, area.height - counters)
    grid = grid_of(world, area.width, room)
    table = area.top(HEAD_LINES + grid.rows * (1 + grid.is_spaced))
    rest = area.below(table.height + (area.height - table.height > counters))
    panes = {"table": table, "counters": rest.top(counters)}
    if has_curve:
        panes["curve"] = rest.below(counters + 1).top(TALLEST_CURVE)
    return panes
