"""The base of the app: what its terminal can show, and how the process ends."""

import asyncio
import gc
import signal
import sys
import time
from collections.abc import Callable, Collection
from contextlib import AbstractContextManager, nullcontext
from typing import Any, ClassVar

from textual.binding import Binding, BindingType

from maze_tui.ui.terminal.internals import FrameApp
from maze_tui.ui.terminal.watchdog import watching

GIVE_WAY_SECONDS = 0.005  # more than it takes a key to become a frame


class TerminalApp(FrameApp):
    ENABLE_COMMAND_PALETTE = False
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("ctrl+c", "interrupt", priority=True),
        Binding("ctrl+z", "stop_job", priority=True),
    ]

    def __init__(self, *, ascii: bool = False, colours: int = 256) -> None:
        driver: Any = None
        if sys.platform != "win32":
            from maze_tui.ui.terminal.driver import Terminal as driver
        super().__init__(driver_class=driver, ansi_color=True)
        self.theme = "ansi-dark"  # the terminal's own colours, whether it is dark or light
        self.animation_level = "none"
        self.ascii, self.colours = ascii, colours
        self.wide_shapes = False  # box characters and Greek letters take two cells
        self.is_leaving = self.hung_up = False
        self.busy_until = 0.0

    def keep(self) -> None:
        """Save the user's work. Called before ctrl+z, and on every way out, a crash included."""

    def terminal_changed(self) -> None:
        """The terminal has said how it draws shapes: `ascii` or `wide_shapes` is now set."""

    def leave(self, status: int) -> None:
        if not self.is_leaving:
            self.is_leaving = True
            self.keep()
            self.exit(return_code=status)

    def watch_until_exit(self) -> int:
        """Returns the exit status."""

        async def watch() -> None:
            try:
                await self.run_async(mouse=False)
            finally:
                if not self.is_leaving:  # a crash
                    self.is_leaving = True
                    self.keep()

        gc.freeze()  # a full collection of all that was imported would be a visible stutter
        sys.setswitchinterval(0.001)  # so that the solver's thread does not hold up keys
        asyncio.run(watch())
        return self.return_code or 0

    def guarding(
        self, own_files: Callable[[], Collection[str]], on_output: Callable[[str], None]
    ) -> AbstractContextManager[None]:
        """Goes round `watch_until_exit`, so that a user's learner cannot freeze the screen."""
        return watching(next(iter(own_files()))) if own_files() else nullcontext()

    def give_way(self) -> None:
        """Training stands aside while a key is dealt with."""
        self.busy_until = time.monotonic() + GIVE_WAY_SECONDS

    async def action_quit(self) -> None:
        """Textual's own ctrl+q comes here, even from a dialog. Bind `app.leave` instead."""

    def action_leave(self) -> None:
        self.leave(0)

    def action_interrupt(self) -> None:
        self.leave(128 + signal.SIGINT)

    def action_stop_job(self) -> None:
        self.keep()
        if suspend := getattr(self.terminal, "suspend", None):
            suspend()
