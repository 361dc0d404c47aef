"""`%%maze_debug`: check a notebook's cell in its own kernel, and show the findings under it."""

from argparse import Namespace
from typing import Any

from maze_tui.cli.debug_report import print_diagnosis
from maze_tui.cli.output import output_buffer
from maze_tui.debugger.diagnosis import Diagnosis
from maze_tui.debugger.findings import Stated
from maze_tui.debugger.kernel import record_cell
from maze_tui.debugger.recording import Recording
from maze_tui.drawing.figure import notebook_png
from maze_tui.drawing.maze import draw_arrows
from maze_tui.drawing.scene import Scene
from maze_tui.language import _

MOST_ROWS = 40  # of a map that is drawn in text


def maze_debug(shell: Any, line: str, cell: str) -> Any:
    """Run the cell as usual, and check how it works out its table."""
    from IPython.core.error import UsageError

    __tracebackhide__ = True
    if line.partition("#")[0].strip():
        raise UsageError(_("%%maze_debug takes no options. Put your code on the next line."))
    trace, value, error = record_cell(shell, cell)
    diagnosis, arguments = Diagnosis(trace, Stated()), Namespace(ascii=False)
    print_diagnosis(diagnosis, arguments)
    if diagnosis.training:
        _show_map(Recording(diagnosis, len(diagnosis.training)), shell, arguments)
    if error:
        raise error
    return value


def _show_map(recording: Recording, shell: Any, arguments: Namespace) -> None:
    from IPython.display import display

    picture = output_buffer(arguments)
    draw_arrows(picture, Scene.of(recording, shows_agent=False), MOST_ROWS)
    png = notebook_png(recording) if "image/png" in shell.display_formatter.active_types else None
    if png or picture.lines:
        display({"text/plain": picture.text} | ({"image/png": png} if png else {}), raw=True)
