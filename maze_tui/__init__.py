"""A debugger for reinforcement learning. `api` lists what this offers; none of it needs Textual."""

from importlib import import_module
from typing import TYPE_CHECKING

__version__ = "0.4.0"

if TYPE_CHECKING:
    from maze_tui.api import *  # noqa: F403
else:
    # Loaded on first use, so that the command line can tune NumPy before importing it.
    def __getattr__(name):
        return getattr(import_module("maze_tui.api"), name)

    def __dir__():
        return __getattr__("__all__")
