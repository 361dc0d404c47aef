"""Other people's scripts: tracing them, checking their updates, and reporting on them."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from maze_tui.debugger.recording import Recording
    from maze_tui.training.run import Run


def open_saved(path: str | Path, learner: Any = None, engine: str = "auto") -> "Run | Recording":
    """Whichever the file holds. The checker is loaded only for a recording."""
    from maze_tui.training.saved import load_run, peek
    from maze_tui.training.storage.archive import damage_reported, read_archive

    path = Path(path)
    if peek(path).kind != "recording":
        return load_run(path, learner, engine)
    from maze_tui.debugger.diagnosis import Diagnosis
    from maze_tui.debugger.recording import Recording
    from maze_tui.debugger.trace_format import trace_in

    archive = read_archive(path)
    with damage_reported(path):
        return Recording(Diagnosis(*trace_in(archive)), int(archive.head["step"]))
