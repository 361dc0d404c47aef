"""What the main screen's contents need of its layout. Textual's CSS shares out the rest."""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from maze_tui.drawing.header import header_height
from maze_tui.drawing.scales import Size, Window, window_in
from maze_tui.drawing.scene import Scene
from maze_tui.drawing.source import draw_source
from maze_tui.drawing.table import (
    FRAME_LINES,
    LEAST_COLUMN,
    USUAL_COLUMN,
    listed_states,
    shows_every_row,
    table_width,
)
from maze_tui.drawing.text_buffer import TextBuffer
from maze_tui.drawing.views import current_view
from maze_tui.drawing.why import draw_why
from maze_tui.world.layout import layout_of
from maze_tui.world.mdp import World

LONGEST_MESSAGE = 6  # lines
LEAST_TABLE = FRAME_LINES + 3
LEAST_MAP, LEGEND_WIDTH, LEAST_CURVE = 12, 26, (28, 7)
WHY_LINES, HISTORY_LINES, LEAST_SOURCE = 10, 10, 4
WIDE, TALL = 116, 34  # a terminal with room for notes side by side, and for framing them all


class LayoutRequest(NamedTuple):
    """The sizes that panes and containers need, by id.

    The containers are body (map, side), side (table, curve) and notes.
    """

    heights: dict[str, int | None]  # of each that is on show; None for a share of what is left
    widths: dict[str, int]  # of those that take no share
    rows: frozenset[str] = frozenset()  # the containers whose contents stand side by side
    window: Window | None = None

    def __or__(self, other: "LayoutRequest") -> "LayoutRequest":
        heights, widths = self.heights | other.heights, self.widths | other.widths
        return LayoutRequest(heights, widths, self.rows | other.rows, self.window or other.window)


def request_layout(scene: Scene, screen: TextBuffer) -> LayoutRequest:
    width, height = screen.width - 2, screen.height
    (message := screen.part(width)).wrap(scene.message[0])
    header = min(header_height(screen, scene), max(1, height // 6))
    footer = int(height > 2 * LEAST_TABLE)
    room = height - header - footer
    caption = max(1, min(max(2, len(message.lines)), LONGEST_MESSAGE, room - LEAST_TABLE))
    room -= caption
    bars = LayoutRequest({"header": header, "footer": footer, "caption": caption}, {})
    least_width = min(30, table_width(scene.world, LEAST_COLUMN, has_places=False))
    if scene.problem or room < LEAST_TABLE or width < least_width:
        return bars | LayoutRequest({"problem": max(0, room)}, {})
    spare = int(caption > max(1, len(message.lines)))  # a message can take the narration's line
    notes = _notes(scene, screen, room + spare - LEAST_TABLE)
    room -= notes.heights["notes"] or 0
    has_legend = current_view(scene).heat is not None
    body = _body(scene.world, width, room, has_legend, screen.has_shapes)
    if spare and (room < LEAST_TABLE or _is_unclear(body.window)):
        taller = _body(
            scene.world, width, room + 1, has_legend and room < LEAST_TABLE, screen.has_shapes
        )
        if room < LEAST_TABLE or not _is_unclear(taller.window):
            body = taller | LayoutRequest({"caption": caption - 1}, {})
    return bars | notes | body


def _is_unclear(window: Window | None) -> bool:
    return window is not None and (window.is_cropped or window.scale.is_dotted)


def _notes(scene: Scene, screen: TextBuffer, room: int) -> LayoutRequest:
    """Why or a history, a script's source, and printed output, as far as they fit in `room`."""
    is_tall, wanted = screen.height >= TALL, {}
    has_script = bool(scene.source or scene.output)
    if scene.history:
        wanted["history"] = HISTORY_LINES + 4 if is_tall else HISTORY_LINES
    elif scene.why:
        is_halved = has_script and screen.width - 2 >= WIDE
        draw_why(why := screen.part((screen.width - 2) // (1 + is_halved), 0), scene)
        least = min(WHY_LINES, screen.height - 14) - (4 if has_script else 0)
        wanted["why"] = max(len(why.lines), least)
    if scene.source and (is_tall or not wanted):
        draw_source(source := screen.part(screen.width - 2, 0), scene)
        most = max(LEAST_SOURCE, 2 * (screen.height // 6))
        wanted["source"] = min(max(len(source.lines), scene.source_height), most)
    if scene.output:
        wanted["output"] = 4 if is_tall or not wanted else 1
    heights = {}
    for name in reversed(wanted):  # the short ones are safe
        heights[name] = min(wanted[name], room)
        room -= heights[name]
    script = heights.get("source", 0) + heights.get("output", 0)
    rest = heights.get("why", 0) + heights.get("history", 0)
    if script and rest and screen.width - 2 >= WIDE:
        shares = dict.fromkeys(heights.keys() & {"why", "history"} | {"script"})
        return LayoutRequest(
            {**heights, **shares, "notes": max(script, rest)}, {}, frozenset({"notes"})
        )
    return LayoutRequest({**heights, "script": script, "notes": script + rest}, {})


@lru_cache(maxsize=16)
def _body(
    world: World, width: int, height: int, has_legend: bool, has_shapes: bool
) -> LayoutRequest:
    """Place the map beside the table, or above it if that makes its cells much larger."""
    choices = {}
    for window, (map_width, map_height), is_on_top in _placements(
        world, width, height, has_legend, has_shapes
    ):
        if is_on_top:
            room, request = (width, height - map_height), LayoutRequest({"map": map_height}, {})
        else:
            room = (width - map_width - 1, height)
            request = LayoutRequest({"map": None}, {"map": map_width + 1}, frozenset({"body"}))
        side = _side(world, *room, window.has_places, is_on_top)
        table = (side.widths.get("table", room[0]), side.heights["table"] or room[1])
        merit = _merit(window, is_on_top, shows_every_row(world, *table, window.has_places))
        choices[merit] = side | request._replace(window=window)
    return choices[max(choices)] if choices else _side(world, width, height, False, False)


def _placements(
    world: World, width: int, height: int, has_legend: bool, has_shapes: bool
) -> Iterator[tuple[Window, tuple[int, int], bool]]:
    """Ways to show the map: with its size, legend included, and whether it goes on top."""
    if not (layout := layout_of(world)):
        return
    legend = has_legend or any(layout.grid.rules.wind)
    # The room for the map, and the least size of cell that its table allows.
    rooms = [
        (width - table_width(world, USUAL_COLUMN, has_places=False) - 1, height, Size.LARGE),
        (width - 2 * table_width(world, USUAL_COLUMN, has_places=False), height, Size.LARGE),
        (width - table_width(world, USUAL_COLUMN, has_places=True) - 1, height, Size.TINY),
        (width - table_width(world, LEAST_COLUMN, has_places=True) - 1, height, Size.TINY),
        (width, height - LEAST_TABLE - 2, Size.TINY),
    ]
    for across, down, least in rooms:
        window = window_in(layout.grid, across, down - legend, has_shapes)
        if window.is_cropped:  # which has a line for the legend anyway
            window = window_in(layout.grid, across, down, has_shapes)
        legend_width = min(across, LEGEND_WIDTH) if legend else 0
        size = (max(window.size[0], legend_width), window.size[1] + (legend or window.is_cropped))
        if across >= max(LEAST_MAP, size[0]) and down >= size[1] and window.scale.size >= least:
            yield window, size, across == width


def _merit(window: Window, is_on_top: bool, is_table_whole: bool) -> tuple[float, ...]:
    scale = window.scale
    if window.is_cropped:
        return 0, len(window.rows) * len(window.cols) / (1 + is_on_top)
    area = scale.width * scale.height / scale.shrink**2
    return (
        1 + scale.size,
        is_table_whole and scale.size == Size.LARGE,
        area / (1.4 if is_on_top else 1),
    )


def _side(world: World, width: int, height: int, has_places: bool, is_flat: bool) -> LayoutRequest:
    """Place the curve under the table, or beside it, or else leave it out."""
    table_only = LayoutRequest(dict.fromkeys(["body", "side", "table"]), {})
    count = len(listed_states(world, world.start))
    usual, whole = table_width(world, USUAL_COLUMN, has_places), FRAME_LINES + count
    under = height - max(LEAST_CURVE[1], height // 3)  # what a curve would leave the table
    heights = range(under, height - LEAST_CURVE[1] + 1)
    enough = next((h for h in heights if shows_every_row(world, width, h, has_places)), None)
    under, is_long = enough or under, enough is None
    if (is_flat or (is_long and width > 2 * usual)) and width >= usual + LEAST_CURVE[0]:
        table = max(usual, min(width * 3 // 5, width - 40))
        return table_only | LayoutRequest({"curve": None}, {"table": table}, frozenset({"side"}))
    if under < min(whole, FRAME_LINES + 8):
        return table_only
    spaced = whole + count + 1
    table = spaced if spaced <= height - LEAST_CURVE[1] - 3 else min(whole, under)
    return table_only | LayoutRequest({"table": table, "curve": None}, {})
