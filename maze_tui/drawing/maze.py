"""The map of a scene: the policy as arrows, perhaps over a heat map, the agent, and a legend."""

import math
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from maze_tui.drawing.arrows import CERTAIN, compass, preferred, single_arrow
from maze_tui.drawing.board import Board, board_for, centred
from maze_tui.drawing.canvas import Canvas
from maze_tui.drawing.heat import HeatScale, heat_on
from maze_tui.drawing.palette import HEAT_SHADES, PALETTES, Ink, Paint
from maze_tui.drawing.scales import Scale, Size, Window, window_in
from maze_tui.drawing.scene import Scene
from maze_tui.drawing.sheet import BAD, FAINT, PLAIN, STRONG, Line, Sheet, width_of
from maze_tui.drawing.views import Heat, States, View, current_view, existing, rows_of
from maze_tui.language import _
from maze_tui.text import compact, short_number
from maze_tui.world.exact import Floats
from maze_tui.world.layout import Layout, layout_of
from maze_tui.world.maze import CLIFF, FLOOR, GOAL, HOLE, Position
from maze_tui.world.mdp import World

LEAST_CHANCE = 0.01  # that gets an arrow


def named_states(scene: Scene) -> Sequence[int]:
    """Those that the verdict on show speaks of."""
    return scene.verdict.named_cells if scene.verdict and scene.status == "stopped" else ()


def looking_at(scene: Scene, window: Window) -> Window:
    """`window`, moved to the cursor, or to what the verdict names, or to the agent."""
    layout = layout_of(scene.world)
    assert layout
    focus = [scene.cursor, *named_states(scene), scene.agent if scene.follows else None]
    state = next((state for state in focus if state is not None), None)
    place = None if state is None else layout.ground.position(layout.cell_of(state))
    return window.moved(scene.camera, place)


class MapPicture:
    """A scene's map. It keeps all but the agent, so that a move can be drawn in stages."""

    def __init__(self, sheet: Sheet, scene: Scene, window: Window) -> None:
        layout = layout_of(scene.world)
        assert layout
        self._sheet, self._scene, self._layout = sheet, scene, layout
        self._board = board = board_for(sheet, scene.world, layout, window, scene.focus)
        self._canvas, view = board.canvas.copy(), current_view(scene)
        scale = self._draw_learning(view)
        moves = [
            (layout.cell_of(move.state), layout.cell_of(move.next_state))
            for move in (() if scene.plans or scene.blurred else scene.recent_moves)
        ]
        self._last_move = moves.pop() if moves and board.are_neighbours(*moves[-1]) else None
        if scene.shows_agent:
            board.add_path(self._canvas, dict.fromkeys(moves), Paint.TRAIL)
        if scene.plans and scene.shows_agent and scene.last_move:
            board.tint(self._canvas, layout.cell_of(scene.agent), Paint.TRAIL)
        if scene.cursor is not None:
            board.tint(self._canvas, layout.cell_of(scene.cursor), Paint.CURSOR)
        self._legend = _legend(sheet, scene, board, view.heat, scale)

    @property
    def can_glide(self) -> bool:
        return self._last_move is not None and self._board.scale.height > 2

    def lines(self, progress: float = 1.0) -> list[Line]:
        """With the agent `progress` of the way through its last move."""
        board, scene, canvas = self._board, self._scene, self._canvas.copy()
        cell, agent = self._layout.cell_of(scene.agent), None
        if scene.shows_agent and not scene.plans and cell in board.corners:
            agent = board.centre(cell)
            if self._last_move:
                left, start = self._last_move[0], board.centre(self._last_move[0])
                y, x = (a + round(progress * (b - a)) for a, b in zip(start, agent, strict=True))
                board.add_path(canvas, [(left, left)], Paint.TRAIL)
                board.add_band(canvas, start, agent := (y, x), Paint.TRAIL)
        named = [self._layout.cell_of(state) for state in named_states(scene)]
        lines = board.lines(canvas, agent, named)
        if self._legend and len(lines) < self._sheet.room:
            lines.append(self._legend)
        return lines

    def _draw_learning(self, view: View) -> HeatScale:
        scene, board, canvas = self._scene, self._board, self._canvas
        world, first = scene.world, self._layout.states_with(scene.focus)[0]
        places, cells, states = _acting(world, self._layout, board, first)
        if not states:
            return HeatScale(0, 1)
        values, shaded, scale = heat_on(scene, view.heat, states)
        if view.heat:
            paints = np.zeros(len(board.corners), dtype=int)
            shades = scale.shades(shaded, HEAT_SHADES)
            paints[places] = np.where(shades < 0, 0, Paint.HEAT + shades)
            board.paint_cells(canvas, paints)
        route = self._route(view)
        if board.scale.size == Size.TINY:
            board.add_path(canvas, pairwise(route), Paint.ROUTE)
            return scale
        pi = np.where(existing(world, states), rows_of(view.policy, world, states), 0)
        self._draw_arrows(cells, states, _in_steps(pi), set(route))
        if view.heat and board.scale.text_lines > 1 and board.scale.inside[0] >= 4:
            _write_numbers(
                board, canvas, cells, np.where(np.isnan(shaded), np.nan, values), view.heat
            )
        return scale

    def _route(self, view: View) -> list[int]:
        """The cells that the likeliest moves lead through, for as long as there is one."""
        scene, layout = self._scene, self._layout
        world, route = scene.world, {}
        state = scene.moves[0].state if scene.moves and not scene.plans else world.start
        if layout.errand(scene.focus) != layout.errand(state):
            state = scene.focus
        on_show = layout.states_with(state)
        while state not in route and state in on_show:
            route[state] = layout.cell_of(state)
            chances = [chance * CERTAIN for chance in view.policy.row(state)]
            if not (likeliest := preferred(chances, world.actions[state])):
                break
            move = world.table[state][max(likeliest, key=chances.__getitem__)][0]
            if move.ended:
                return [*route.values(), layout.cell_of(move.next_state)]
            state = move.next_state
        return list(route.values()) if len(route) > 1 else []

    def _draw_arrows(
        self, cells: list[int], states: States, chances: list[bytes], route: set[int]
    ) -> None:
        board, world, scale = self._board, self._scene.world, self._board.scale
        names = zip(self._layout.headings, world.action_names, strict=True)
        headings = tuple(name if way is None else way for way, name in names)
        down = board.middle[0] - (scale.height >= 16)
        reach = (down, min(2 * down, board.middle[1] - 1))
        for cell, state, row in zip(cells, states, chances, strict=True):
            if scale.size == Size.LARGE:
                marks = compass(row, headings, reach, cell in route)
            else:
                room = board.middle[1] + 1
                marks = single_arrow(row, headings, world.actions[state], room, cell in route)
            board.write_marks(self._canvas, cell, marks)


def _in_steps(pi: Floats) -> list[bytes]:
    """Each row's chances, counted up to `CERTAIN`."""
    pi = np.nan_to_num(pi).clip(0, 1)
    steps = np.maximum(np.rint(pi * CERTAIN), pi >= LEAST_CHANCE).astype(np.uint8, order="C")
    return list(steps.view(f"V{pi.shape[1]}").ravel().tolist())


def _write_numbers(
    board: Board, canvas: Canvas, cells: list[int], values: Floats, heat: Heat
) -> None:
    room = min(5, board.scale.width - 1)
    corner = "bottom right" if board.scale.size == Size.LARGE else "bottom"
    for cell, value in zip(cells, values.tolist(), strict=True):
        if math.isnan(value):  # it has no shade either
            continue
        text = short_number(-value if heat.is_cost else value, room, heat.is_learnt)
        board.write_in_corner(canvas, cell, text, Ink.NUMBER, corner)


@lru_cache(maxsize=4)
def _acting(
    world: World, layout: Layout, board: Board, first_state: int
) -> tuple[NDArray[np.intp], list[int], States]:
    """The cells on show in which the agent may act: their places, themselves, and their states."""
    reachable, state_in = set(world.states), layout.states_with(first_state)
    acting = {at: cell for at, cell in enumerate(board.corners) if state_in[cell] in reachable}
    cells = list(acting.values())
    return np.array(list(acting), dtype=np.intp), cells, tuple(state_in[cell] for cell in cells)


def _legend(sheet: Sheet, scene: Scene, board: Board, heat: Heat | None, scale: HeatScale) -> Line:
    """As many of its notes as fit, the most needed first."""
    notes, window, layout = [], board.window, layout_of(scene.world)
    if window.is_cropped:
        notes.append(sheet.line((_cropping(window), STRONG)))
    if named := named_states(scene):
        notes.append(sheet.line(("!", BAD), (" " + " ".join(f"S{s}" for s in named[:3]), FAINT)))
    if heat and sheet.colours:
        low, high = (compact(-end if heat.is_cost else end) for end in scale[:2])
        paints = PALETTES[sheet.colours].paints[Paint.HEAT : Paint.TRAIL]
        swatches = [(" " * (1 + (sheet.width > 50)), f"on {paint}") for paint in paints]
        name = _("{title} (log scale)", title=heat.name) if scale.is_log else heat.name
        notes.append(sheet.line((f"{name}  {low} ", FAINT), *swatches, (f" {high}", FAINT)))
    elif heat and board.scale.text_lines > 1:
        notes.append(sheet.line((_("numbers: {name}", name=heat.name), FAINT)))
    if layout and layout.errand(scene.focus):
        notes.append(sheet.line((_("P: passenger"), FAINT)))
    if board.scale.text_lines < 2:
        ends = (spot for spot in board.spots.values() if spot.tile in (GOAL, HOLE, CLIFF))
        paying = {spot.names[0]: spot.pays for spot in ends if spot.pays}
        notes += [sheet.line((f"{name} {pays}", FAINT)) for name, pays in paying.items()]
    if any(board.ground.rules.wind):
        notes.append(sheet.line((_("↑1: wind"), FAINT)))
    line: Line = []
    for note in notes:
        longer = [*line, ("  " * bool(line), PLAIN), *note]
        line = longer if width_of(longer) <= sheet.width or not line else line
    return line


def _cropping(window: Window) -> str:
    shown, whole = f"{len(window.rows)}x{len(window.cols)}", "{}x{}".format(*window.shape)
    return _("cropped: {shown} of {whole} cells", shown=shown, whole=whole)


def draw_arrows(sheet: Sheet, scene: Scene, most_rows: int) -> None:
    """The whole map, small, and right as plain text too. Nothing, if it is too large."""
    layout = layout_of(scene.world)
    if layout is None or layout.ground.rows > most_rows:
        return
    shape, has_walls = (layout.ground.rows, layout.ground.cols), bool(layout.ground.walls)
    for size in [(4, 4), (3, 4)] if has_walls else [(3, 2), (2, 2)]:
        window = Window(Scale(*size, has_walls), range(shape[0]), range(shape[1]), shape)
        if window.size[0] <= sheet.width:
            sheet.lines += MapPicture(sheet, scene, window).lines()
            if layout.errand(scene.focus):
                sheet.add((layout.describe(scene.focus), FAINT))
            return


def draw_world(
    sheet: Sheet, world: World, camera: Position, cursor: int, route: Sequence[int]
) -> Position:
    """A map with no learner, in the middle of `sheet`. Returns where the camera has gone."""
    layout = layout_of(world)
    assert layout
    window = window_in(layout.ground, sheet.width, sheet.room, sheet.has_shapes, may_get_walls=True)
    window = window.moved(camera, layout.ground.position(cursor))
    board = board_for(sheet, world, layout, window, world.start)
    canvas = board.canvas.copy()
    board.add_path(canvas, pairwise(route), Paint.TRAIL)
    board.tint(canvas, cursor, Paint.CURSOR)
    for cell in board.corners if board.scale.size != Size.TINY else ():
        if layout.ground.tiles[cell] == FLOOR:
            board.write_marks(canvas, cell, [(0, 0, "·", Ink.UNLIKELY)])
    lines = board.lines(canvas, None)
    if window.is_cropped:
        lines.append(sheet.line((_cropping(window), STRONG)))
    sheet.lines += centred(lines, window.size[0], sheet)
    return window.camera
