"""The app as its driver sees it: what the terminal can show, and how to leave."""

import asyncio
import time
from typing import Any

from maze_tui.ui.terminal.cells import Abilities
from maze_tui.ui.terminal.internals import FrameApp

GIVE_WAY_SECONDS = 0.005  # more than it takes a key to become a frame


class Host(FrameApp):
    def __init__(self, ascii: bool, colours: int, **options: Any) -> None:
        super().__init__(**options)
        self.ascii, self.colours, self.wide_shapes = Abilities(ascii, colours)
        self.is_leaving = self.is_hurried = self.has_kept = self.hung_up = False
        self.busy_until = 0.0

    @property
    def abilities(self) -> Abilities:
        return Abilities(self.ascii, self.colours, self.wide_shapes)

    def terminal_changed(self) -> None:
        """To override: `wide_shapes` is now set, so draw everything again."""

    def keep(self) -> None:
        """To override: save the user's work. Called before ctrl+z, and on every way out."""

    def leave(self, status: int) -> None:
        self.is_leaving = True
        if not self.has_kept:
            self.has_kept = True
            self.keep()
            self.exit(return_code=status)

    def leave_soon(self, status: int) -> None:
        """Safe at any instant, as in a signal handler. From now on nothing more is drawn."""
        self.is_leaving = self.is_hurried = True
        if not self.has_kept:
            asyncio.get_running_loop().call_soon_threadsafe(self.leave, status)

    def give_way(self) -> None:
        """Training stands aside while a key is dealt with."""
        self.busy_until = time.monotonic() + GIVE_WAY_SECONDS
