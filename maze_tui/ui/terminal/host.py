"""The app as its driver sees it: what the terminal can show, and how to leave."""

import asyncio
import time
from collections.abc import Collection
from typing import Any

from maze_tui.ui.terminal.cells import Capabilities
from maze_tui.ui.terminal.internals import FrameApp

GIVE_WAY_SECONDS = 0.005  # more than it takes a key to become a frame


class HostApp(FrameApp):
    """The base of an app that our driver can run."""

    def __init__(self, ascii: bool, colours: int, **options: Any) -> None:
        super().__init__(**options)
        self.ascii, self.colours, self.wide_shapes = Capabilities(ascii, colours)
        self.is_leaving = self.is_hurried = self.has_saved = self.hung_up = False
        self.busy_until = 0.0

    @property
    def capabilities(self) -> Capabilities:
        return Capabilities(self.ascii, self.colours, self.wide_shapes)

    def terminal_changed(self) -> None:
        """To override: `wide_shapes` is now set, so draw everything again."""

    def user_files(self) -> Collection[str]:
        """To override: the user's source files that the app runs."""
        return ()

    def save_work(self) -> None:
        """To override: save the user's work. Called before ctrl+z, and on every way out."""

    def leave(self, status: int) -> None:
        self.is_leaving = True
        if not self.has_saved:
            self.has_saved = True
            self.save_work()
            self.exit(return_code=status)

    def leave_soon(self, status: int) -> None:
        """Leave at the next turn, and draw no more. It is safe in a signal handler."""
        self.is_leaving = self.is_hurried = True
        if not self.has_saved:
            asyncio.get_running_loop().call_soon_threadsafe(self.leave, status)

    def give_way(self) -> None:
        """Make training stand aside while a key is dealt with."""
        self.busy_until = time.monotonic() + GIVE_WAY_SECONDS
