"""Textual on a real terminal, perhaps far away. Nothing here knows about mazes."""

from maze_tui.ui.terminal.base import TerminalApp
from maze_tui.ui.terminal.pane import Pane

__all__ = ["Pane", "TerminalApp"]
