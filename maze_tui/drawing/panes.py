"""The main screen's panes but for the map. Each is a function of its buffer and the scene."""

from collections.abc import Callable

from maze_tui.drawing.curve import draw_curve
from maze_tui.drawing.debugger import draw_history, draw_output
from maze_tui.drawing.header import draw_header, draw_keys
from maze_tui.drawing.narration import draw_caption
from maze_tui.drawing.scene import Scene
from maze_tui.drawing.source import draw_source
from maze_tui.drawing.table import draw_table
from maze_tui.drawing.text_buffer import BAD, TextBuffer
from maze_tui.drawing.why import draw_why
from maze_tui.language import N_, _

LEGEND = N_(
    "The green disc is the agent, and the pale green is its trail. A longer arrow is a likelier "
    "move, and dark blue marks the likeliest route. In the table, ● is the agent's row, and ▲ ▼ "
    "mark what the last update changed."
)


def draw_problem(buffer: TextBuffer, scene: Scene) -> None:
    """Draw the reason why there are no pictures, in their place."""
    if scene.problem:
        buffer.wrap(scene.problem, BAD)
    else:
        buffer.wrap(_("Not enough room for the maze and its table. Make the terminal larger."))


PANES: dict[str, Callable[[TextBuffer, Scene], None]] = {
    "header": draw_header,
    "table": draw_table,
    "curve": draw_curve,
    "why": draw_why,
    "source": draw_source,
    "output": draw_output,
    "history": draw_history,
    "problem": draw_problem,
    "caption": draw_caption,
    "footer": lambda buffer, scene: draw_keys(buffer, scene.keys),
}
