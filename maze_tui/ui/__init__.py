"""The live view. Only this package imports Textual."""

from maze_tui.ui import _interim  # noqa: F401
