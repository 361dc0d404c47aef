"""The main screen's panes. Each is a function of its sheet and the scene, and of nothing else."""

from collections.abc import Callable

from maze_tui.drawing.counters import draw_counters
from maze_tui.drawing.curve import draw_curve
from maze_tui.drawing.debugger import draw_history, draw_output, draw_source
from maze_tui.drawing.header import draw_header
from maze_tui.drawing.maze import draw_maze, draw_task
from maze_tui.drawing.scene import Scene
from maze_tui.drawing.sheet import BAD, Sheet
from maze_tui.drawing.table import draw_table
from maze_tui.drawing.why import draw_why
from maze_tui.language import N_, _

LEGEND = N_(
    "In the maze, ● is the agent and • its trail. A longer or bolder arrow is a likelier move, "
    "+ ↔ ↕ are ties, and a lighter cell is worth more. In the table, ▶ is the agent's row, the "
    "move just made is underlined, and ▲ ▼ mark what the last update changed."
)


def draw_message(sheet: Sheet, scene: Scene) -> None:
    sheet.wrap(*scene.message)


def draw_problem(sheet: Sheet, scene: Scene) -> None:
    """In place of all the pictures."""
    if scene.problem:
        sheet.wrap(scene.problem, BAD)
    else:
        sheet.wrap(_("Not enough room for the maze and its table. Make the terminal larger."))


def draw_footer(sheet: Sheet, scene: Scene) -> None:
    sheet.add_keys(scene.keys)


PANES: dict[str, Callable[[Sheet, Scene], None]] = {
    "header": draw_header,
    "task": draw_task,
    "maze": draw_maze,
    "table": draw_table,
    "counters": draw_counters,
    "curve": draw_curve,
    "why": draw_why,
    "source": draw_source,
    "output": draw_output,
    "history": draw_history,
    "problem": draw_problem,
    "message": draw_message,
    "footer": draw_footer,
}
