"""The map: π as arrows over cells that are shaded by value, and a legend."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import repeat

import numpy as np

from maze_tui.drawing.arrows import CERTAIN
from maze_tui.drawing.board import Board, board_for
from maze_tui.drawing.cells import AGENT, NAMED, POINTED, TRAIL, Look, PlainLook
from maze_tui.drawing.heat import HeatScale, heat_on
from maze_tui.drawing.paints import PALETTES, UNSHADED
from maze_tui.drawing.scales import Scale, Window
from maze_tui.drawing.scene import Scene
from maze_tui.drawing.sheet import FAINT, PLAIN, STRONG, Line, Sheet, width_of
from maze_tui.drawing.views import Heat, States, View, current_view, existing, is_greedy, rows_of
from maze_tui.language import _
from maze_tui.text import cells_in, compact, short_number
from maze_tui.world.layout import Layout, layout_of
from maze_tui.world.maze import CLIFF, GOAL, HOLE, Position
from maze_tui.world.mdp import World

SMALL_MAZE = 100  # cells; on a larger one a blur leaves no trail, which would cost many bytes
LEAST_CHANCE = 0.01  # that gets an arrow


def window_of(scene: Scene, layout: Layout, width: int, height: int) -> Window:
    """The last line is the legend's."""
    named = named_states(scene)
    focus = named[0] if named else scene.agent if scene.follows else None
    focus = focus if scene.cursor is None else scene.cursor
    cell = None if focus is None else layout.cell_of(focus)
    return Window.onto(layout.ground, (width, height - 1), scene.camera, cell)


def named_states(scene: Scene) -> Sequence[int]:
    """Those that the verdict on show speaks of."""
    return scene.verdict.named_cells if scene.verdict and scene.status == "stopped" else ()


def draw_task(sheet: Sheet, scene: Scene) -> None:
    world, layout = scene.world, layout_of(scene.world)
    if layout and layout.errand(scene.focus):
        tasks = [layout.describe(scene.focus), _("Take P to the gold letter")]
    elif world.has_goal and not (world.has_hazards or (layout and layout.ground.payouts)):
        tasks = [_("Find the shortest way to the GOAL"), _("Reach the GOAL")]
    else:
        tasks = [_("Earn as much reward as possible"), _("Earn reward")]
    sheet.add_first_that_fits(*(sheet.line((task, STRONG)) for task in tasks))


def draw_maze(sheet: Sheet, scene: Scene) -> None:
    world, layout = scene.world, layout_of(scene.world)
    if layout is None:
        return
    view, window = current_view(scene), window_of(scene, layout, sheet.width, sheet.height)
    board = board_for(sheet, world, layout, window, scene.focus, is_greedy(scene, view))
    looks, scale = _looks(scene, view, board)
    has_trail = not (scene.plans or scene.view == "route")
    if has_trail and not (scene.blurred and layout.ground.cells > SMALL_MAZE):
        _mark(looks, board, layout, TRAIL, {move.state for move in scene.recent_moves})
    _mark(looks, board, layout, NAMED, named_states(scene))
    _mark(looks, board, layout, AGENT, [scene.agent] * scene.shows_agent)
    _mark(looks, board, layout, POINTED, [] if scene.cursor is None else [scene.cursor])
    sheet.lines += board.lines(looks)
    _draw_legend(sheet, scene, board, view.heat, scale)


def draw_arrows(sheet: Sheet, scene: Scene, most_rows: int) -> None:
    """The whole map, small, and right as plain text too. Nothing, if it is too large."""
    layout = layout_of(scene.world)
    if layout is None or layout.ground.rows > most_rows:
        return
    ground = layout.ground
    scales = (Scale(1, width, bool(ground.walls)) for width in (3, 2, 1))
    if scale := next((s for s in scales if s.size_of(1, ground.cols)[0] <= sheet.width), None):
        window = Window(scale, range(ground.rows), range(ground.cols))
        palette = PALETTES[sheet.colours] if sheet.colours else UNSHADED
        board = board_for(sheet, scene.world, layout, window, scene.world.start, palette=palette)
        view = current_view(scene)
        looks, heat_scale = _looks(scene, view, board)
        _mark(looks, board, layout, NAMED, named_states(scene))
        sheet.lines += board.lines(looks)
        _draw_legend(sheet, scene, board, view.heat if sheet.colours else None, heat_scale)
        if layout.errand(scene.world.start):
            sheet.add((layout.describe(scene.world.start), FAINT))
        sheet.lines = [line for line in sheet.lines if line]


def draw_world(
    sheet: Sheet,
    world: World,
    camera: Position = (0, 0),
    cursor: int | None = None,
    route: Sequence[int] = (),
) -> None:
    """A map with no learner, in the middle of `sheet`."""
    if layout := layout_of(world):
        window = _bare_window(sheet, layout, camera, cursor)
        board = board_for(sheet, world, layout, window, world.start)
        looks: list[PlainLook] = [Look()] * len(board.cells)
        _mark(looks, board, layout, TRAIL, route)
        _mark(looks, board, layout, POINTED, [] if cursor is None else [cursor])
        margin = (" " * ((sheet.width - window.size[0]) // 2), PLAIN)
        sheet.lines += [[margin, *line] for line in board.lines(looks)]


def camera_on(sheet: Sheet, world: World, camera: Position, state: int) -> Position:
    """Where `draw_world` looks, once it has brought `state` into sight."""
    layout = layout_of(world)
    return _bare_window(sheet, layout, camera, state).camera if layout else camera


def _bare_window(sheet: Sheet, layout: Layout, camera: Position, state: int | None) -> Window:
    cell = None if state is None else layout.cell_of(state)
    size = (sheet.width, min(sheet.room, 6 * layout.ground.rows + 1))
    return Window.onto(layout.ground, size, camera, cell, may_get_walls=True)


def _mark(
    looks: list[PlainLook], board: Board, layout: Layout, mark: int, on: Iterable[int]
) -> None:
    for state in on:
        if (index := board.index_of.get(layout.cell_of(state))) is not None:
            shade, chances, number, sides, marks = looks[index]
            looks[index] = Look(shade, chances, number, sides, marks | mark)


@lru_cache(maxsize=2)
def _reachable(world: World) -> frozenset[int]:
    return frozenset(world.states)


@lru_cache(maxsize=4)
def _acting(world: World, board: Board) -> tuple[list[int], States]:
    """The cells on show in which the agent may have to act, and their states."""
    reachable = _reachable(world)
    places = [index for index, state in enumerate(board.states) if state in reachable]
    return places, tuple(board.states[index] for index in places)


def _looks(scene: Scene, view: View, board: Board) -> tuple[list[PlainLook], HeatScale]:
    world, kit, heat = scene.world, board.kit, view.heat
    places, states = _acting(world, board)
    looks: list[PlainLook] = [Look()] * len(board.cells)
    if not states:
        return looks, HeatScale(0, 1)
    values, shaded, scale = heat_on(scene, heat, states)
    exists = existing(world, states)
    pi = np.where(exists, np.nan_to_num(rows_of(view.policy, world, states)), 0).clip(0, 1)
    twelfths = np.maximum(np.rint(pi * CERTAIN), pi >= LEAST_CHANCE).astype(np.uint8, order="C")
    chances = twelfths.view(f"V{world.action_count}").ravel().tolist()
    numbers: Iterable[str] = repeat("")
    sides: Iterable[tuple[str, ...]] = repeat(())
    if heat and kit.width >= 3 and kit.height > 1:
        room = min(5, kit.width - (kit.width > 3))
        numbers = [
            short_number(-v if heat.is_cost else v, room, heat.is_learnt) for v in values.tolist()
        ]
    # With no lane between two cells, their numbers would run together.
    has_sides = board.window.scale.lanes and kit.width >= 9 and kit.height >= 3
    if view.symbol != "π" and not view.headings and has_sides:
        room = min(5, (kit.width - 3) // 2)
        rows = np.where(exists, rows_of(view.table, world, states), np.nan).tolist()
        sides = [tuple([short_number(number, room) for number in row]) for row in rows]
    shades = scale.shades(shaded, len(kit.palette.shades)).tolist()
    for place, look in zip(
        places, zip(shades, chances, numbers, sides, repeat(0), strict=False), strict=True
    ):
        looks[place] = look
    return looks, scale


def _draw_legend(
    sheet: Sheet, scene: Scene, board: Board, heat: Heat | None, scale: HeatScale
) -> None:
    """The scale of shades, and then as much else as fits."""
    palette, line, notes = board.kit.palette, Line(), []
    if named := named_states(scene):
        cells = " ".join(f"S{state}" for state in named[:3])
        notes.append(sheet.line(("!", palette.alarm), (f" {cells}", FAINT)))
    if heat:
        low, high = (compact(-end if heat.is_cost else end) for end in scale[:2])
        swatch = 2 if sheet.width >= 60 else 1
        swatches = [(paint.texture * swatch, paint.style) for paint in palette.shades]
        ramp = sheet.line((f"{low} ", FAINT), *swatches, (f" {high}", FAINT))
        titled = sheet.line((f"{heat.name}  ", FAINT)) + ramp
        taken = sum(width_of(note) + 2 for note in notes)
        notes.append(titled if taken + width_of(titled) <= sheet.width else ramp)
    if board.kit.height < 3:
        paying = {
            spot.names[-1]: spot
            for spot in board.spots
            if spot.pays and spot.names[-1] in (GOAL, HOLE, CLIFF)
        }
        for letter, spot in paying.items():
            paint = palette.goal if spot.is_prize else palette.hazard
            is_as_short = cells_in(spot.names[0]) <= min(2, board.kit.width)  # as 穴 is
            mark = spot.names[0] if is_as_short else letter
            notes.append(sheet.line((mark, paint.strong), (f" {spot.pays}", FAINT)))
    others = [way for way in board.kit.headings if isinstance(way, str) and board.kit.height < 5]
    notes += [sheet.line(name[0], (f" {name}", FAINT)) for name in others]
    if any(board.ground.rules.wind):
        notes.append(sheet.line((_("↑1: wind"), FAINT)))
    for note in notes:
        line = _extended(line, sheet.width, note)
    if not board.kit.is_greedy:
        hints = [_("long arrow: likely move")] * (board.kit.height >= 3) + [_("arrows: π")]
        line = _extended(line, sheet.width, *(sheet.line((hint, FAINT)) for hint in hints))
    sheet.add(*line)


def _extended(line: Line, width: int, *choices: Line) -> Line:
    """With the first of `choices` that fits, if any does."""
    longer = ([*line, ("  " * bool(line), PLAIN), *choice] for choice in choices)
    return next((each for each in longer if width_of(each) <= width), line)
