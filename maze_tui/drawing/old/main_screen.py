"""The main screen, put together from its parts."""

from bisect import bisect_left
from collections.abc import Callable

from maze_tui.drawing.old.curve import draw_curve
from maze_tui.drawing.old.layout import TABLE_ROWS, Layout, plan
from maze_tui.drawing.old.maze import draw_maze, follow
from maze_tui.drawing.old.scene import Scene
from maze_tui.drawing.old.status import draw_counters, draw_status
from maze_tui.drawing.old.table import draw_table
from maze_tui.drawing.old.views import View, current_view
from maze_tui.drawing.old.why import draw_explanation
from maze_tui.drawing.sheet import BAD, Sheet
from maze_tui.learners.updates import Explanation

LONGEST_MESSAGE = 6  # lines
SMALL_MAZE = 100  # cells

# Draws a part of the given name on the given sheet, or returns a recent drawing of it.
Reuse = Callable[[str, Sheet, Callable[[Sheet], None]], Sheet]


def draw_main_screen(screen: Sheet, scene: Scene, reuse: Reuse) -> None:
    margin = int(screen.width >= 60)
    page = screen.part(screen.width - 2 * margin)
    draw_status(page, scene)
    has_footer = page.height >= TABLE_ROWS + 3
    layout = plan(scene.run.maze, page.width, page.room - has_footer, scene.why)
    if layout:
        page.fill_to(1 + layout.top)
        room = page.room - has_footer
        # A message may cover the counters, and an error a row of the table too.
        spare = room - (1 + TABLE_ROWS) - (0 if layout.gap else layout.maze[1])
        message = page.part(height=min(LONGEST_MESSAGE, max(spare, scene.message[1] == BAD)))
        message.wrap(*scene.message)
        body = page.part(layout.width, room - min(message.height, len(message.lines)))
        _draw_body(body, scene, layout, reuse)
        body.fill_to(body.height)
        page.paste(body, margin=(page.width - layout.width) // 2)
        page.paste(message)
    else:
        page.wrap("Not enough room for the maze and its table. Make the terminal larger.")
    page.fill_to(page.height - has_footer)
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


def _draw_body(body: Sheet, scene: Scene, layout: Layout, reuse: Reuse) -> None:
    """A long message leaves `body` short. The curve gives way to it, not the maze."""
    view = current_view(scene)

    def add_curve(sheet: Sheet, height: int) -> None:
        sheet.add()
        if (height := min(height, sheet.room)) > 3:
            sheet.paste(
                reuse("curve", sheet.part(height=height), lambda s: draw_curve(s, scene.run))
            )

    maze = body.part(*layout.maze)
    if scene.run.maze.cells > SMALL_MAZE:
        maze = reuse("maze", maze, lambda sheet: _draw_maze(sheet, scene, view))
    else:
        _draw_maze(maze, scene, view)
    _draw_side(side := body.part(*layout.side), scene, view)
    if layout.curve_beside:
        side.fill_to(side.height)
        side.height = body.height
        add_curve(side, layout.curve_beside)
    if layout.gap:
        body.paste(maze, side, gap=layout.gap)
    else:
        body.paste(maze)
        body.paste(side)
    if layout.curve_below:
        add_curve(body, layout.curve_below)
    if layout.why:
        why = reuse("why", body.part(height=layout.why), lambda sheet: _draw_why(sheet, scene))
        if body.room > len(why.lines):
            body.add()
        body.paste(why)


def _draw_maze(sheet: Sheet, scene: Scene, view: View) -> None:
    maze = scene.run.maze
    races_by = scene.blurred and maze.cells > SMALL_MAZE
    trail = view.trail
    if trail is None:
        moves = [] if scene.plans or races_by else scene.recent_moves
        trail = list({(move.state, move.direction) for move in moves})
    focus = scene.focus if scene.follows else scene.cursor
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
