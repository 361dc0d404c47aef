"""The main screen's layout: which panes fit, and the rectangle of each."""

from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from maze_tui.drawing.arrangement import (
    CURVE_WIDTH,
    TABLE_ROWS,
    TALLEST_CURVE,
    Plan,
    Rect,
    arrange,
    curve_under,
    map_in,
    side_panes,
    width_for_table,
    window_in,
    with_task,
)
from maze_tui.drawing.counters import counter_lines
from maze_tui.drawing.header import header_height
from maze_tui.drawing.maze import window_of
from maze_tui.drawing.scene import Scene
from maze_tui.drawing.sheet import Sheet
from maze_tui.drawing.table import (
    HEAD_LINES,
    first_row_of,
)
from maze_tui.drawing.why import draw_why
from maze_tui.world.layout import layout_of
from maze_tui.world.mdp import World

__all__ = ["Rect", "has_room_for_why", "plan", "scrolled"]

LONGEST_MESSAGE = 6  # lines
NOTE_WIDTH, WHY_HEIGHT, HISTORY_HEIGHT = 76, 11, 9
LARGE = (160, 42)  # a terminal with room for everything at once


class Note(NamedTuple):
    """A pane of text: Why, the source, the output or a history."""

    name: str
    least: int  # lines
    most: int


def has_room_for_why(world: World, width: int, height: int) -> bool:
    """Whether Why can be open at no cost to the other panes."""
    return width >= LARGE[0] and height >= LARGE[1]


def plan(scene: Scene, width: int, height: int, is_spelled_out: bool = False) -> Plan:
    """Only the panes on show. `is_spelled_out` leaves room to write "theta" for θ."""
    margin = int(width >= 60)
    page = Rect(margin, 0, width - 2 * margin, height)
    words = Sheet(page.width, wide_shapes=is_spelled_out)
    header = min(header_height(words, scene), max(1, height // 6))
    panes = {"header": page.top(header)}
    body = page.below(header)
    if height > HEAD_LINES + TABLE_ROWS + 1:
        panes["footer"], body = page.below(height - 1), body.top(body.height - 1)
    words.wrap(scene.message[0])
    spare = body.height - HEAD_LINES - TABLE_ROWS
    lines = min(len(words.lines), LONGEST_MESSAGE, max(1, spare), body.height)
    if lines:
        panes["message"] = body.below(body.height - lines)
    notes = _notes(scene, page.width, is_spelled_out)
    # A line is kept for a message, so that one that comes and goes does not move the picture.
    body = body.top(body.height - max(lines, spare > (WHY_HEIGHT + 1) * bool(notes)))
    if height >= 30:
        body = body.below(1)
    pictures = (
        None if scene.problem else _with_notes(scene.world, body, counter_lines(scene), notes)
    )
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
        width = NOTE_WIDTH if width >= LARGE[0] - 2 else width
        if scene.source or scene.output:
            width = _first_width(width, bool(scene.source))
        draw_why(sheet := Sheet(width, 0, wide_shapes=is_spelled_out), scene)
        usual = WHY_HEIGHT - 5 * bool(scene.source or scene.output) - (width > 100)
        notes.append(Note("why", max(usual, len(sheet.lines)), max(usual, len(sheet.lines)) + 3))
    if scene.source:
        notes.append(Note("source", 1, 12))
    if scene.output:
        notes.append(Note("output", 1 if notes else 3, 8))
    return tuple(notes)


@lru_cache(maxsize=16)
def _with_notes(world: World, body: Rect, counters: int, notes: tuple[Note, ...]) -> Plan | None:
    """The notes go under everything or, on a wide screen, under the map or the table alone."""
    room = body.height - HEAD_LINES - min(TABLE_ROWS - 3, len(world.states))
    least = min(room, sum(note.least for note in notes))
    if least <= 0 or not notes:
        return arrange(world, body, counters)
    is_roomy = body.height >= 28
    if body.width >= LARGE[0] - 2:
        height = max(least, min(sum(note.most for note in notes), body.height // 3))
        return _wide(world, body, counters, notes, height)
    height = min(room, max(least, (body.height - 22) * is_roomy))
    height = min(height, sum(note.most for note in notes))
    panes = arrange(world, body.top(body.height - height - is_roomy), counters, is_titled=is_roomy)
    strip = body.below(body.height - height)
    return panes and panes | _stack(notes, strip)


def _wide(
    world: World, body: Rect, counters: int, notes: tuple[Note, ...], height: int
) -> Plan | None:
    """A flat map has the notes under it, and leaves the table the full height."""
    upper, layout = body.top(body.height - height - 1), layout_of(world)
    strip = body.below(body.height - height)
    if layout is None:
        panes = arrange(world, upper, counters)
        return panes and panes | _stack(notes, strip)
    side = width_for_table(world, body.height - counters - 1, body.width // 3 + 8)
    flat = map_in(world, upper.left(body.width - side - 3))
    tall = map_in(world, body.left(body.width - max(side, NOTE_WIDTH) - 3))
    if window_in(world, tall).size[0] * tall.height > window_in(world, flat).size[0] * flat.height:
        right = upper.right_of(tall.width + 3)
        panes = with_task(tall) | curve_under(tall, body)
        panes |= side_panes(world, right, counters, has_curve="curve" not in panes)
        return panes | _stack(notes, strip.right_of(tall.width + 3))
    width = max(flat.width, min(NOTE_WIDTH + 3 + 40, body.width - side - 3))
    under = body.left(width).below(flat.y - body.y + flat.height + 1)
    has_curve = width >= NOTE_WIDTH + 3 + CURVE_WIDTH
    panes = with_task(flat) | side_panes(world, body.right_of(width + 3), counters, not has_curve)
    if has_curve:
        text = max(NOTE_WIDTH, width * 3 // 5)
        panes["curve"] = under.right_of(text + 3).top(TALLEST_CURVE)
        under = under.left(text)
    return panes | _stack(notes, under)


def _first_width(width: int, has_source: bool) -> int:
    """Of the first of several notes: all of `width`, unless the rest have room beside it."""
    if width < NOTE_WIDTH + 40:
        return width
    return width // 2 - 2 if has_source else max(NOTE_WIDTH, width // 2)


def _stack(notes: tuple[Note, ...], area: Rect) -> Plan:
    """One under the other or, where there is room, the first beside the rest."""
    first = _first_width(area.width, any(note.name == "source" for note in notes))
    if len(notes) > 1 and first < area.width:
        return {notes[0].name: area.left(first)} | _stack(notes[1:], area.right_of(first + 2))
    panes, spare = {}, area.height - sum(note.least for note in notes)
    for index, note in enumerate(notes):
        extra = min(note.most - note.least, spare if spare < 0 else spare // (len(notes) - index))
        panes[note.name] = area.top(height := max(0, note.least + extra))
        area, spare = area.below(height), spare - (height - note.least)
    return panes
