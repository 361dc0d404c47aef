"""A learner's table: a row for each state, and a bar behind each chance."""

import math
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from maze_tui.drawing.paints import CURSOR, PALETTES
from maze_tui.drawing.scales import follow
from maze_tui.drawing.scene import Scene
from maze_tui.drawing.sheet import AGENT, BAD, FAINT, GOOD, PLAIN, STRONG, Line, Sheet, Span, merged
from maze_tui.drawing.views import View, current_view
from maze_tui.language import _
from maze_tui.text import cells_in, fitted, padded, shortened
from maze_tui.world.mdp import World

HEAD_LINES = 2
LEAST_COLUMN, USUAL_COLUMN, ROOMY_COLUMN, WIDEST_COLUMN = 6, 8, 11, 16
BLOCK_GAP = 2


class Grid(NamedTuple):
    """Where there is room, a long table is set in several blocks, side by side."""

    blocks: int
    rows: int  # in each block
    column: int  # its width
    is_spaced: bool = False


def label_width(world: World) -> int:
    return 2 + len(f"S{world.states[-1]}")


def _columns(names: Iterable[str], column: int) -> tuple[int, ...]:
    """A long name widens its own column."""
    return tuple([max(column, min(WIDEST_COLUMN, cells_in(name) + 1)) for name in names])


def table_width(world: World, column: int, blocks: int = 1) -> int:
    block = label_width(world) + sum(_columns(map(_, world.action_names), column))
    return blocks * (block + BLOCK_GAP) - BLOCK_GAP


@lru_cache(maxsize=32)
def grid_of(world: World, width: int, height: int) -> Grid:
    count, room = len(world.states), max(1, height - HEAD_LINES)
    most = max(1, (width + BLOCK_GAP) // (table_width(world, LEAST_COLUMN + 1) + BLOCK_GAP))
    blocks = min(most, math.ceil(count / room))
    columns = range(WIDEST_COLUMN, LEAST_COLUMN, -1)
    column = next((c for c in columns if table_width(world, c, blocks) <= width), LEAST_COLUMN)
    return Grid(blocks, min(room, math.ceil(count / blocks)), column, room >= 2 * count)


def first_row_of(scene: Scene, width: int, height: int) -> int:
    grid, states = grid_of(scene.world, width, height), scene.world.states
    is_a_blur = scene.blurred and scene.cursor is None  # rows that race by cannot be read
    focus = None if is_a_blur else bisect_left(states, scene.focus)
    return follow(scene.first_row, grid.blocks * grid.rows, len(states), focus)


def draw_table(sheet: Sheet, scene: Scene) -> None:
    world, view = scene.world, current_view(scene)
    grid, first = (
        grid_of(world, sheet.width, sheet.room),
        first_row_of(scene, sheet.width, sheet.room),
    )
    states = world.states[first : first + grid.blocks * grid.rows]
    title = sheet.line(_title(view))
    share = _("{shown} of {count:,}", shown=len(states), count=len(world.states))
    sheet.add_apart(title, sheet.line((share, FAINT)) if len(states) < len(world.states) else [])
    blocks = []
    for start in range(0, len(states), grid.rows):
        blocks.append(block := sheet.part(table_width(world, grid.column)))
        _draw_block(block, scene, view, states[start : start + grid.rows], grid)
    if len(blocks) == 1 and blocks[0].width <= sheet.width:
        sheet.lines += blocks[0].lines
    else:
        (whole := sheet.part()).paste(*blocks, gap=BLOCK_GAP)
        for line in whole.lines:
            sheet.add(*line)


def draw_rows(sheet: Sheet, scene: Scene, states: Sequence[int]) -> None:
    """As a command prints them: in one block, with room for all three decimals."""
    view, world = current_view(scene), scene.world
    sheet.add(_title(view))
    column = min(
        USUAL_COLUMN + 3 * (view.symbol != "π"), grid_of(world, sheet.width, 1 << 30).column
    )
    _draw_block(sheet, scene, view, states, Grid(1, len(states), column))


def _title(view: View) -> Span:
    return f"{view.symbol}  " * bool(view.symbol) + view.title, STRONG


def _draw_block(sheet: Sheet, scene: Scene, view: View, states: Sequence[int], grid: Grid) -> None:
    world, table, labels = scene.world, view.table, label_width(scene.world)
    is_chance = view.symbol == "π"
    column = grid.column if is_chance else min(grid.column, ROOMY_COLUMN)
    if view.headings:
        column = min(WIDEST_COLUMN, (sheet.width - labels) // len(view.headings))
    digits = max(5, min(column - 2, 6 if is_chance else 9))
    names = [sheet.spell(name) for name in view.headings or map(_, world.action_names)]
    columns = _columns(names, column)
    headings = [
        padded(padded(shortened(name, width - 1, ""), digits + width - column, ">"), width)
        for name, width in zip(names, columns, strict=True)
    ]
    sheet.add((" " * labels + "".join(headings), FAINT))
    agent = scene.agent if scene.shows_agent else None
    # A table that scrolls is sent anew at most moves, and each change of style costs bytes.
    is_still = grid.blocks * grid.rows >= len(world.states) or not scene.shows_agent
    palette = PALETTES[sheet.colours if is_still else min(16, sheet.colours)]
    setting = _Setting(
        column,
        columns,
        digits,
        view.decimals,
        palette.bar * is_chance,
        palette.track,
        FAINT * is_still,
    )
    is_drawn = not scene.blurred and (is_still or scene.status != "running")
    is_drawn = is_drawn and scene.shows_agent and not (scene.plans or view.headings)
    drawn = scene.last_move if is_drawn else None
    rise, fall, pointer = map(sheet.spell, "▲▼▶")
    for state in states:
        before = table.before(state) if scene.shows_changes else None
        style = AGENT if state == agent else PLAIN
        label = f"S{state}".ljust(labels - 1)
        line: Line = [(pointer if state == agent else " ", style)]
        line += [(label.rstrip(), CURSOR if state == scene.cursor else style)]
        line += [(" " * label.count(" "), PLAIN)]
        line += _entries(
            tuple(table.row(state)),
            None if before is None else tuple(before),
            None if view.headings else world.actions[state],
            drawn.action if drawn and drawn.state == state else None,
            setting,
            (rise, fall, sheet.spell("∞")),
        )
        if grid.is_spaced:
            sheet.add()
        sheet.lines.append(line)


class _Setting(NamedTuple):
    column: int
    columns: tuple[int, ...]  # each one's own width
    digits: int
    decimals: int
    bar: str  # a style, in a table of chances
    track: str
    lesser: str  # the style of a value that is not its row's best


@lru_cache(maxsize=512)
def _entries(
    row: tuple[float, ...],
    before: tuple[float, ...] | None,
    actions: tuple[int, ...] | None,
    drawn: int | None,
    setting: _Setting,
    signs: tuple[str, str, str],
) -> Line:
    """The action `drawn` is underlined."""
    (column, columns, digits, decimals, bar, track, lesser), (rise, fall, endless) = setting, signs
    best = max((row[action] for action in actions or ()), default=None)
    line: Line = []
    for index, (number, width) in enumerate(zip(row, columns, strict=False)):
        line.append((" " * (width - column), PLAIN))
        if actions is not None and index not in actions:
            line.append((padded(f"{'-':>{digits - 2}}", column), PLAIN))
            continue
        text = fitted(number, 5 if bar else digits, decimals).replace("inf", endless).rjust(digits)
        text = text if len(text) <= digits else "#" * digits  # cut short, it would be untrue
        styles = [lesser if best is not None and number < best else PLAIN] * digits
        if bar:
            text = text.ljust(column - 2)
            length = round(min(number, 1) * len(text)) if number > 0 else 0
            styles = [bar] * length + [track] * (len(text) - length)
        if index == drawn:
            styles = [
                style if letter == " " else f"bold underline {style.removeprefix(FAINT)}"
                for letter, style in zip(text, styles, strict=False)
            ]
        was = number if before is None else before[index]
        trend = (rise, GOOD) if number > was else (fall, BAD) if number < was else (" ", PLAIN)
        line += [*zip(text, styles, strict=False), trend, (" " * (column - len(text) - 1), PLAIN)]
    return merged(line)
