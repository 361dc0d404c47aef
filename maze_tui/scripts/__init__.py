"""Other people's programs: the recorder, the rule checker, and its findings."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from maze_tui.scripts.recording import Recording
    from maze_tui.training.run import Run


def open_saved(path: str | Path, learner: Any = None, engine: str = "auto") -> "Run | Recording":
    """Whichever the file holds. The checker is loaded only for a recording."""
    from maze_tui.training.saved import load_run, peek
    from maze_tui.training.storage.archive import damage_reported, read_archive

    path = Path(path)
    if peek(path).kind != "recording":
        return load_run(path, learner, engine)
    from maze_tui.scripts.diagnosis import Diagnosis
    from maze_tui.scripts.recording import Recording
    from maze_tui.scripts.tape_format import tape_in

    archive = read_archive(path)
    with damage_reported(path):
        return Recording(Diagnosis(*tape_in(archive)), int(archive.head["step"]))
