"""A learner's table: a row for each state, and a bar beside each chance."""

import math
from bisect import bisect_left
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from maze_tui.drawing.scales import follow
from maze_tui.drawing.scene import Scene, StopThreshold
from maze_tui.drawing.text_buffer import (
    ACCENT,
    AGENT,
    BAD,
    FAINT,
    GOOD,
    PLAIN,
    STRONG,
    Line,
    TextBuffer,
)
from maze_tui.drawing.views import View, current_view
from maze_tui.language import _
from maze_tui.text import cells_in, fitted, padded, shortened, significant
from maze_tui.world.layout import layout_of
from maze_tui.world.mdp import World

FRAME_LINES = 3  # the frame's two, and the headings
LEAST_COLUMN, USUAL_COLUMN, ROOMY_COLUMN, WIDEST_COLUMN = 6, 8, 11, 24
BLOCK_GAP = 2
LEAST_WIDTH = 28  # for the title


class Grid(NamedTuple):
    """The arrangement of a table. A long one may be set in several blocks, side by side."""

    blocks: int
    rows: int  # in each block
    column: int  # its width
    label: str  # a row's: a format with the fields `name` and `place`
    is_spaced: bool = False


def listed_states(world: World, state: int) -> Sequence[int]:
    """Return the states that get a row: in a world of several maps, those on this one."""
    layout = layout_of(world)
    if not (layout and layout.taxi_task(state)):
        return world.states
    return _among(world, layout.states_with(state))


@lru_cache(maxsize=32)
def _among(world: World, states: Sequence[int]) -> list[int]:
    return [state for state in world.states if state in states] or world.states


def _labels(world: World, has_places: bool) -> list[str]:
    """Return ever shorter formats for a row's label: its name, or its row and column."""
    layout, name = layout_of(world), f"{{name:<{_name_width(world)}}}"
    if world.own_names or not (layout and has_places):
        return [name]
    place = f"{{place:<{len(f'{layout.grid.rows - 1},{layout.grid.cols - 1}')}}}"
    return [f"{name} {place}", place]


@lru_cache(maxsize=8)
def _name_width(world: World) -> int:
    return min(WIDEST_COLUMN, max(map(cells_in, world.own_names or [f"S{world.states[-1]}"])))


def _columns(names: Sequence[str], column: int) -> tuple[int, ...]:
    """Return each column's width. A long name widens its own."""
    return tuple([max(column, min(WIDEST_COLUMN, cells_in(name) + 1)) for name in names])


def _block_width(world: World, label: str, column: int) -> int:
    names = list(map(_, world.action_names))
    return 2 + len(label.format(name="", place="")) + sum(_columns(names, column))


def table_width(world: World, column: int, has_places: bool) -> int:
    """Return the width with the frame. Narrow columns go with the shortest labels."""
    label = _labels(world, has_places)[-1 if column < USUAL_COLUMN else 0]
    return max(LEAST_WIDTH, _block_width(world, label, column) + 3)


@lru_cache(maxsize=32)
def _grid(world: World, count: int, width: int, height: int, has_places: bool) -> Grid:
    room, labels = max(1, height - FRAME_LINES), _labels(world, has_places)
    fitting = (label for label in labels if _block_width(world, label, LEAST_COLUMN + 1) <= width)
    label = next(fitting, labels[-1])
    most = (width + BLOCK_GAP) // (_block_width(world, label, USUAL_COLUMN) + BLOCK_GAP)
    blocks = max(1, min(most, math.ceil(count / room)))
    share = (width + BLOCK_GAP) // blocks - BLOCK_GAP
    columns = range(WIDEST_COLUMN, LEAST_COLUMN, -1)
    column = next((c for c in columns if _block_width(world, label, c) <= share), LEAST_COLUMN)
    return Grid(blocks, min(room, math.ceil(count / blocks)), column, label, room >= 2 * count)


def shows_every_row(world: World, width: int, height: int, has_places: bool) -> bool:
    count = len(listed_states(world, world.start))
    grid = _grid(world, count, width - 3, height, has_places)
    return grid.blocks * grid.rows >= count


def _grid_in(scene: Scene, width: int, height: int) -> Grid:
    count = len(listed_states(scene.world, scene.focus))
    return _grid(scene.world, count, width - 3, height, scene.has_places)


def first_row_of(scene: Scene, width: int, height: int) -> int:
    grid, states = _grid_in(scene, width, height), listed_states(scene.world, scene.focus)
    is_racing = scene.cursor is None and (scene.is_skipping_frames or scene.recent_episode)
    focus = None if is_racing else bisect_left(states, scene.focus)
    return follow(scene.first_row, grid.blocks * grid.rows, len(states), focus)


def draw_table(buffer: TextBuffer, scene: Scene) -> None:
    view, grid = current_view(scene), _grid_in(scene, buffer.width, buffer.height)
    first = first_row_of(scene, buffer.width, buffer.height)
    states = listed_states(scene.world, scene.focus)[first : first + grid.blocks * grid.rows]
    count, inside = len(scene.world.states), buffer.part(buffer.width - 2)
    blocks = []
    for start in range(0, len(states), grid.rows):
        blocks.append(block := buffer.part(_block_width(scene.world, grid.label, grid.column)))
        _draw_block(block, scene, view, states[start : start + grid.rows], grid)
    inside.paste(*blocks, gap=BLOCK_GAP)
    share = _("{shown} of {count:,}", shown=len(states), count=count) if len(states) < count else ""
    changes = scene.curve.changes
    notes = _change(scene.stop_threshold, changes[scene.episodes - 1]) if scene.episodes else []
    buffer.add_framed(_title(view), inside.lines, [share], notes, padding=0)


def draw_rows(buffer: TextBuffer, scene: Scene, states: Sequence[int]) -> None:
    """Draw the table as a command prints it: in one block, with all three decimals."""
    view = current_view(scene)
    buffer.add((_title(view), STRONG))
    grid = _grid(scene.world, len(states), buffer.width, 1 << 30, has_places=False)
    column = min(USUAL_COLUMN if view.symbol == "π" else ROOMY_COLUMN, grid.column)
    _draw_block(buffer, scene, view, states, grid._replace(column=column, is_spaced=False))


def _title(view: View) -> str:
    return f"{view.symbol}  {view.title}" if view.symbol else view.title


def _change(rule: StopThreshold | None, change: float) -> list[str]:
    """Return notes on the last change, with enough digits to tell it from the threshold."""
    if math.isnan(change) or rule is None:
        return []
    limit = significant(rule.threshold, 3)
    texts = (significant(change, digits) for digits in range(2, 8))
    shown = next((text for text in texts if text != limit), limit)
    fields = {"name": rule.name, "change": shown, "limit": limit}
    if change < rule.threshold:
        return [_("{name} {change}, below {limit}", **fields), f"{rule.name} {shown} < {limit}"]
    return [_("{name} {change}; stops below {limit}", **fields), f"{rule.name} {shown}"]


class _Format(NamedTuple):
    """How the entries of one table are written."""

    column: int
    columns: tuple[int, ...]  # each one's own width
    digits: int
    decimals: int
    bar: int  # the cells that a chance of 1 gets
    is_styled: bool
    signs: tuple[str, ...]  # a rise, a fall, a missing action, and a bar's whole and half cell
    endless: str


def _draw_block(
    buffer: TextBuffer, scene: Scene, view: View, states: Sequence[int], grid: Grid
) -> None:
    world, table, layout = scene.world, view.table, layout_of(scene.world)
    is_chance, labels = view.symbol == "π", 2 + len(grid.label.format(name="", place=""))
    column = grid.column if is_chance else min(grid.column, ROOMY_COLUMN)
    if view.headings:
        column = min(2 * USUAL_COLUMN, (buffer.width - labels) // len(view.headings))
    digits = 5 if is_chance else max(5, min(column - 2, 9))
    names = [buffer.spell(name) for name in view.headings or map(_, world.action_names)]
    columns = _columns(names, column)
    headings = [
        padded(padded(shortened(name, width - 1, ""), digits + width - column, ">"), width)
        for name, width in zip(names, columns, strict=True)
    ]
    buffer.add((" " * labels + "".join(headings), FAINT))
    missing = "·" if scene.shows_agent else "-"
    longest_bar = max(0, column - digits - (3 if column >= ROOMY_COLUMN else 1))
    form = _Format(
        column,
        columns,
        digits,
        view.decimals,
        bar=longest_bar if is_chance and scene.shows_agent else 0,
        # A table that scrolls is sent anew at most moves, and each change of style costs bytes.
        is_styled=grid.blocks * grid.rows >= len(world.states) or scene.status != "running",
        signs=("▲", "▼", missing, "━", "╸") if buffer.has_shapes else ("^", "v", "-", "=", ""),
        endless=buffer.spell("∞"),
    )
    agent = scene.agent if scene.shows_agent and not scene.is_skipping_frames else None
    for state in states:
        before = table.before(state) if scene.shows_changes else None
        place = layout.place_of(state) if layout else ""
        style = "reverse" if state == scene.cursor else AGENT if state == agent else FAINT
        line = buffer.line(("●" if state == agent else " ", AGENT))
        label = grid.label.format(name=world.state_name(state), place=place)
        if world.own_names:
            label = padded(shortened(buffer.spell(label.rstrip()), labels - 2, "~"), labels - 2)
        line += [(label, style), (" ", PLAIN)]
        line += _entries(
            tuple(table.row(state)),
            None if before is None else tuple(before),
            None if view.headings else world.actions[state],
            form,
        )
        buffer.lines += [[], line] if grid.is_spaced else [line]


@lru_cache(maxsize=512)
def _entries(
    row: tuple[float, ...],
    before: tuple[float, ...] | None,
    actions: tuple[int, ...] | None,
    form: _Format,
) -> Line:
    (rise, fall, missing, whole, half), digits = form.signs, form.digits
    best = max((row[action] for action in actions or ()), default=None)
    line: Line = []
    for index, (number, width) in enumerate(zip(row, form.columns, strict=False)):
        line.append((" " * (width - form.column), PLAIN))
        if actions is not None and index not in actions:
            line.append((padded(f"{missing:>{digits - 2}}", form.column), FAINT))
            continue
        text = fitted(number, digits, form.decimals).replace("inf", form.endless).rjust(digits)
        text = text if len(text) <= digits else "#" * digits  # cut short, it would be untrue
        is_lesser = best is not None and number < best - (0.05 if form.bar else 0)
        was = number if before is None else before[index]
        trend = (rise, GOOD) if number > was else (fall, BAD) if number < was else (" ", PLAIN)
        cells, rest = divmod(round(min(number, 1) * 2 * form.bar) if number > 0 else 0, 2)
        bar = (whole * cells + half * rest, FAINT if is_lesser else ACCENT)
        line.append((text, FAINT if is_lesser and form.is_styled else PLAIN))
        line += [trend, bar] if form.column > 10 or number != was else [bar, trend]
        line.append((" " * (form.column - digits - 1 - len(bar[0])), PLAIN))
    return [span for span in line if span[0]]
