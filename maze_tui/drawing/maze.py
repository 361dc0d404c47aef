"""The map of a scene: the policy as arrows, perhaps over a heat map, the agent, and a legend."""

import math
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from maze_tui.drawing.arrows import CERTAIN, Headings, compass, preferred, single_arrow
from maze_tui.drawing.board import Board, board_for, centred
from maze_tui.drawing.canvas import Canvas
from maze_tui.drawing.heat import HeatScale, heat_on
from maze_tui.drawing.palette import HEAT_SHADES, PALETTES, Pixel, Role
from maze_tui.drawing.scales import Scale, Size, Window, window_in
from maze_tui.drawing.scene import Scene
from maze_tui.drawing.text_buffer import BAD, FAINT, PLAIN, STRONG, Line, TextBuffer, width_of
from maze_tui.drawing.views import Heat, States, View, current_view, existing, rows_of
from maze_tui.language import _
from maze_tui.text import compact, short_number, spelled
from maze_tui.world.exact import Floats
from maze_tui.world.layout import Layout, layout_of
from maze_tui.world.maze import CLIFF, FLOOR, GOAL, HOLE, Position
from maze_tui.world.mdp import World

LEAST_CHANCE = 0.01  # that gets an arrow


def named_states(scene: Scene) -> Sequence[int]:
    """Return the states that the verdict on show speaks of, or else the notes on the world."""
    named = scene.verdict.named_cells if scene.verdict and scene.status == "stopped" else ()
    return named or scene.noted


def looking_at(scene: Scene, window: Window) -> Window:
    """`window`, moved to the cursor, or to what the verdict names, or to the agent."""
    layout = layout_of(scene.world)
    assert layout
    named = [state for state in named_states(scene) if state not in scene.noted]
    focus = [scene.cursor, *named, scene.agent if scene.follows else None]
    state = next((state for state in focus if state is not None), None)
    place = None if state is None else layout.grid.position(layout.cell_of(state))
    return window.moved(scene.camera, place)


class MapPicture:
    """A scene's map. It keeps all but the agent, so that a move can be drawn in stages."""

    def __init__(self, buffer: TextBuffer, scene: Scene, window: Window) -> None:
        layout = layout_of(scene.world)
        assert layout
        self._buffer, self._scene, self._layout = buffer, scene, layout
        self._board = board = board_for(buffer, scene.world, layout, window, scene.focus)
        self._canvas, view = board.canvas.copy(), current_view(scene)
        scale = self._draw_learning(view)
        moves = [
            (layout.cell_of(move.state), layout.reached(move))
            for move in (() if scene.plans or scene.is_skipping_frames else scene.recent_moves)
        ]
        self._last_move = moves.pop() if moves and board.are_neighbours(*moves[-1]) else None
        if scene.shows_agent:
            board.add_path(self._canvas, dict.fromkeys(moves), Pixel.TRAIL)
        if scene.plans and scene.shows_agent and scene.last_move:
            board.tint(self._canvas, layout.cell_of(scene.agent), Pixel.TRAIL)
        if scene.cursor is not None:
            board.tint(self._canvas, layout.cell_of(scene.cursor), Pixel.CURSOR)
        self._legend = _legend(buffer, scene, board, view.heat, scale)

    @property
    def can_glide(self) -> bool:
        return self._last_move is not None and self._board.scale.height > 2

    def lines(self, progress: float = 1.0) -> list[Line]:
        """Return the map, with the agent `progress` of the way through its last move."""
        board, scene, canvas = self._board, self._scene, self._canvas.copy()
        move, agent = scene.last_move, None
        cell = self._layout.reached(move) if move else self._layout.cell_of(scene.agent)
        if scene.shows_agent and not scene.plans and cell in board.corners:
            agent = board.centre(cell)
            if self._last_move:
                left, start = self._last_move[0], board.centre(self._last_move[0])
                y, x = (a + round(progress * (b - a)) for a, b in zip(start, agent, strict=True))
                board.add_path(canvas, [(left, left)], Pixel.TRAIL)
                board.add_band(canvas, start, agent := (y, x), Pixel.TRAIL)
        named = [self._layout.cell_of(state) for state in named_states(scene)]
        lines = board.lines(canvas, agent, named)
        if self._legend and len(lines) < self._buffer.room:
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
            fills = np.zeros(len(board.corners), dtype=int)
            shades = scale.shades(shaded, HEAT_SHADES)
            fills[places] = np.where(shades < 0, 0, Pixel.HEAT + shades)
            board.paint_cells(canvas, fills)
        route = self._route(view)
        if board.scale.size == Size.TINY:
            board.add_path(canvas, pairwise(route), Pixel.ROUTE)
            return scale
        pi = np.where(existing(world, states), rows_of(view.policy, world, states), 0)
        if scene.source and view.heat and view.heat.is_learnt:  # a script's first of a tie is noise
            pi[np.isnan(shaded)] = 0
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
        if world.action_count == 1:  # there is no choice to show
            return []
        state = scene.moves[0].state if scene.moves and not scene.plans else world.start
        if layout.taxi_task(scene.focus) != layout.taxi_task(state):
            state = scene.focus
        on_show = layout.states_with(state)
        while state not in route and state in on_show:
            route[state] = layout.cell_of(state)
            chances = [chance * CERTAIN for chance in view.policy.row(state)]
            if not (likeliest := preferred(chances, world.actions[state])):
                break
            move = world.table[state][max(likeliest, key=chances.__getitem__)][0]
            if move.ended:
                return [*route.values(), layout.reached(move)]
            state = move.next_state
        return list(route.values()) if len(route) > 1 else []

    def _draw_arrows(
        self, cells: list[int], states: States, chances: list[bytes], route: set[int]
    ) -> None:
        board, world, scale = self._board, self._scene.world, self._board.scale
        down = board.middle[0] - (scale.height >= 16)
        reach = (down, min(2 * down, board.middle[1] - 1))
        for cell, state, row in zip(cells, states, chances, strict=True):
            headings = _headings(self._layout.headings_from(state), world.action_names)
            if scale.size == Size.LARGE:
                marks = compass(row, headings, reach, cell in route)
            else:
                room = board.middle[1] + 1
                marks = single_arrow(row, headings, world.actions[state], room, cell in route)
            board.write_marks(self._canvas, cell, marks)


@lru_cache(maxsize=256)
def _headings(ways: tuple[int | None, ...], names: tuple[str, ...]) -> Headings:
    pairs = zip(ways, names, strict=True)
    return tuple((spelled(name, False) or "·") if way is None else way for way, name in pairs)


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
        board.write_in_corner(canvas, cell, text, Role.NUMBER, corner)


@lru_cache(maxsize=4)
def _acting(
    world: World, layout: Layout, board: Board, first_state: int
) -> tuple[NDArray[np.intp], list[int], States]:
    """The cells on show in which the agent may act: their places, themselves, and their states."""
    reachable, state_in = set(world.states), layout.states_with(first_state)
    ends = layout.terminal_cells
    acting = {
        at: cell
        for at, cell in enumerate(board.corners)
        if state_in[cell] in reachable and cell not in ends
    }
    cells = list(acting.values())
    return np.array(list(acting), dtype=np.intp), cells, tuple(state_in[cell] for cell in cells)


def _legend(
    buffer: TextBuffer, scene: Scene, board: Board, heat: Heat | None, scale: HeatScale
) -> Line:
    """Return the line under the map: as many notes as fit, the most needed first."""
    notes, window, layout = [], board.window, layout_of(scene.world)
    if window.is_cropped:
        notes.append(buffer.line((_cropping(window), STRONG)))
    if named := named_states(scene):
        names = " ".join(map(scene.world.state_name, named[:3]))
        notes.append(buffer.line(("!", BAD), (f" {names}", FAINT)))
    if heat and buffer.colours:
        low, high = (compact(-end if heat.is_cost else end) for end in scale[:2])
        fills = PALETTES[buffer.colours].fills[Pixel.HEAT : Pixel.TRAIL]
        swatches = [(" " * (1 + (buffer.width > 50)), f"on {fill}") for fill in fills]
        name = _("{title} (log scale)", title=heat.name) if scale.is_log else heat.name
        notes.append(buffer.line((f"{name}  {low} ", FAINT), *swatches, (f" {high}", FAINT)))
    elif heat and board.scale.text_lines > 1:
        notes.append(buffer.line((_("numbers: {name}", name=heat.name), FAINT)))
    if layout and layout.taxi_task(scene.focus):
        notes.append(buffer.line((_("P: passenger"), FAINT)))
    if board.scale.text_lines < 2:
        ends = (label for label in board.labels.values() if label.tile in (GOAL, HOLE, CLIFF))
        paying = {label.names[0]: label.pays for label in ends if label.pays}
        notes += [buffer.line((f"{name} {pays}", FAINT)) for name, pays in paying.items()]
    if any(board.grid.rules.wind):
        notes.append(buffer.line((_("↑1: wind"), FAINT)))
    line: Line = []
    for note in notes:
        longer = [*line, ("  ", PLAIN), *note] if line else note
        line = longer if width_of(longer) <= buffer.width or not line else line
    return line


def _cropping(window: Window) -> str:
    shown, whole = f"{len(window.rows)}x{len(window.cols)}", "{}x{}".format(*window.shape)
    return _("cropped: {shown} of {whole} cells", shown=shown, whole=whole)


def draw_arrows(buffer: TextBuffer, scene: Scene, most_rows: int) -> None:
    """Draw the whole map small, so that it reads as plain text too, unless it is too large."""
    layout = layout_of(scene.world)
    if layout is None or layout.grid.rows > most_rows:
        return
    shape, has_walls = (layout.grid.rows, layout.grid.cols), bool(layout.grid.walls)
    for size in [(4, 4), (3, 4)] if has_walls else [(3, 2), (2, 2)]:
        window = Window(Scale(*size, has_walls), range(shape[0]), range(shape[1]), shape)
        if window.size[0] <= buffer.width:
            buffer.lines += MapPicture(buffer, scene, window).lines()
            if layout.taxi_task(scene.focus):
                buffer.add((layout.describe(scene.focus), FAINT))
            return


def draw_world(
    buffer: TextBuffer, world: World, camera: Position, cursor: int, route: Sequence[int]
) -> Position:
    """A map with no learner, in the middle of `buffer`. Returns where the camera has gone."""
    layout = layout_of(world)
    assert layout
    window = window_in(
        layout.grid, buffer.width, buffer.room, buffer.has_shapes, may_get_walls=True
    )
    window = window.moved(camera, layout.grid.position(cursor))
    board = board_for(buffer, world, layout, window, world.start)
    canvas = board.canvas.copy()
    board.add_path(canvas, pairwise(route), Pixel.TRAIL)
    board.tint(canvas, cursor, Pixel.CURSOR)
    for cell in board.corners if board.scale.size != Size.TINY else ():
        if layout.grid.tiles[cell] == FLOOR:
            board.write_marks(canvas, cell, [(0, 0, "·", Role.UNLIKELY)])
    lines = board.lines(canvas, None)
    if window.is_cropped:
        lines.append(buffer.line((_cropping(window), STRONG)))
    buffer.lines += centred(lines, window.size[0], buffer)
    return window.camera
