"""The main screen's layout: which parts fit, and where."""

from bisect import bisect_left
from collections.abc import Callable

from maze_tui.drawing.curve import draw_curve
from maze_tui.drawing.maze import SMALLEST, draw_maze, follow, scale_for
from maze_tui.drawing.scene import Scene
from maze_tui.drawing.sheet import BAD, Sheet
from maze_tui.drawing.status import draw_counters, draw_status
from maze_tui.drawing.table import draw_table, table_width
from maze_tui.drawing.views import View, current_view
from maze_tui.drawing.why import draw_explanation
from maze_tui.learners.base import Explanation

FULL_WIDTH, FULL_HEIGHT = 78, 24  # inside the margins; with less, the curve is shed
TABLE_ROWS = 8
SIDE_WIDTH = 44
CURVE_HEIGHT, TALLEST_CURVE = 6, 14
SMALL_MAZE = 100  # cells

# Draws a part of the given name on the given sheet, or returns a recent drawing of it.
Reuse = Callable[[str, Sheet, Callable[[Sheet], None]], Sheet]


def afresh(name: str, sheet: Sheet, draw: Callable[[Sheet], None]) -> Sheet:
    draw(sheet)
    return sheet


def draw_main_screen(screen: Sheet, scene: Scene, reuse: Reuse = afresh) -> None:
    margin = int(screen.width >= 60)
    page = screen.part(screen.width - 2 * margin)
    draw_status(page, scene)
    message = page.part(height=max(1, (page.height - 14) // 2))
    message.wrap(*scene.message)
    message.fill_to(min(message.height, len(message.lines)))
    if page.height >= 20:
        page.add()
    has_footer = page.height >= TABLE_ROWS + 3
    body = page.part(height=page.room - has_footer)
    if not _draw_body(body, scene, reuse, len(message.lines)):
        page.wrap("Not enough room for the maze and its table. Make the terminal larger.")
    page.paste(body)
    page.fill_to(page.height - has_footer - len(message.lines))
    page.paste(message)
    if has_footer:
        page.add_keys(scene.keys)
    screen.paste(page, margin=margin)


def draw_broken(screen: Sheet, scene: Scene, problem: str) -> None:
    """In place of the main screen, when the learner fails to give its tables."""
    page = screen.part(screen.width - 2)
    draw_status(page, scene)
    page.add()
    page.wrap(problem, BAD)
    page.fill_to(page.height - 1)
    page.add_keys([("b", "back"), ("B", "back an episode"), ("esc", "close"), ("q", "quit")])
    screen.paste(page, margin=1)


def _draw_body(body: Sheet, scene: Scene, reuse: Reuse, message_lines: int) -> bool:
    """The message will cover the last lines. It takes them from the curve, not the maze."""
    maze, view = scene.run.maze, current_view(scene)
    table_height = 1 + min(TABLE_ROWS, len(maze.states))
    least_width, least_height = SMALLEST.size_of(min(maze.rows, 4), min(maze.cols, 6))
    if body.width < table_width(maze) or body.height < table_height:
        return False
    maze_width = body.width - table_width(maze) - 1
    if maze_width < least_width:
        if body.height < table_height + least_height:
            return False
        _draw_maze(stacked := body.part(height=body.height - table_height), scene, view)
        body.paste(stacked)
        _draw_side(side := body.part(height=body.room), scene, view)
        body.paste(side)
        return True

    why_height = 5 + max(map(len, maze.actions[:SMALL_MAZE])) if scene.why else 0
    why_height = max(0, min(why_height, body.height - table_height))
    height = body.height - (why_height or int(body.height > table_height + 4))
    is_full = body.width >= FULL_WIDTH and body.height >= FULL_HEIGHT - 3
    has_curve = is_full and (not scene.why or body.height >= 36)
    upper_height = height - (CURVE_HEIGHT + 1 + max(0, height - 24) // 4) * has_curve
    scale = scale_for(maze, maze_width, upper_height)
    # A maze that would be cramped above the curve takes the full height, with the curve beside it.
    is_tall = (
        has_curve and scale == SMALLEST and SMALLEST.size_of(maze.rows, 1)[1] * 2 > upper_height
    )
    if is_tall:
        upper_height, scale = height, scale_for(maze, maze_width, height)
    needs_width, needs_height = scale.size_of(maze.rows, maze.cols)

    left = body.part(min(maze_width, needs_width), min(upper_height, needs_height))
    spare = body.width - left.width - table_width(maze)
    gap = max(1, min(6, spare // 4))
    width = min(body.width, max(FULL_WIDTH, left.width + gap + SIDE_WIDTH * (1 + is_tall)))
    side = body.part(
        width - left.width - gap, min(upper_height, max(left.height, 15 + 6 * is_tall))
    )
    if maze.cells > SMALL_MAZE:
        left = reuse("maze", left, lambda sheet: _draw_maze(sheet, scene, view))
    else:
        _draw_maze(left, scene, view)

    def curve(sheet: Sheet) -> None:
        draw_curve(sheet, scene.run)

    covered = max(0, message_lines - 1)
    if is_tall:
        curve_height = min(TALLEST_CURVE, max(CURVE_HEIGHT, side.height // 3))
        _draw_side(upper := side.part(height=side.height - curve_height), scene, view)
        side.paste(upper)
        if side.room > CURVE_HEIGHT:
            side.add()
        side.paste(reuse("curve", side.part(height=side.room - covered), curve))
    else:
        _draw_side(side, scene, view)
    content = body.part(width)
    content.paste(left, side, gap=gap)
    if has_curve and not is_tall:
        content.add()
        room = min(TALLEST_CURVE, height - len(content.lines) - covered * (not scene.why))
        content.paste(
            reuse("curve", content.part(height=room), curve) if room > 3 else content.part()
        )
    if why_height:
        if content.room > why_height:
            content.add()
        content.paste(reuse("why", content.part(height=why_height), lambda s: _draw_why(s, scene)))
    body.paste(content, margin=(body.width - width) // 2)
    return True


def _draw_maze(sheet: Sheet, scene: Scene, view: View) -> None:
    maze = scene.run.maze
    races_by = scene.blurred and maze.cells > SMALL_MAZE
    trail = view.trail
    if trail is None:
        moves = [] if scene.plans or races_by else scene.recent_moves
        trail = list({(move.state, move.direction) for move in moves})
    focus = scene.cursor if races_by else scene.focus
    draw_maze(sheet, maze, scene.camera, focus, view.mark, trail, scene.agent, scene.cursor)


def _draw_side(sheet: Sheet, scene: Scene, view: View) -> None:
    """The table, then as many of the counters as fit."""
    maze, states = scene.run.maze, scene.run.maze.states
    draw_counters(counters := sheet.part(), scene)
    room = sheet.height - 2 - len(counters.lines)
    least = min(TABLE_ROWS if len(states) <= TABLE_ROWS else 5, len(states))
    shown = min(len(states), max(room, least))
    scene.first_row = follow(scene.first_row, shown, len(states), bisect_left(states, scene.focus))
    draw_table(
        sheet,
        maze,
        view.name,
        view.table,
        states[scene.first_row : scene.first_row + shown],
        view.headings,
        scene.agent,
        scene.cursor,
        None if scene.blurred else scene.last_move,
        spaced=room >= 2 * len(states),
    )
    if sheet.room > len(counters.lines):
        sheet.add()
    sheet.paste(counters)


def _draw_why(sheet: Sheet, scene: Scene) -> None:
    cell = scene.focus
    if scene.run.maze.actions[cell]:
        draw_explanation(sheet, scene.run.learner.explain(cell))
    else:
        sentence = "The agent never moves from this cell, so it has nothing to learn here."
        draw_explanation(sheet, Explanation(f"S{cell}", sentence))
