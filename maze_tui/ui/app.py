"""The app: it holds the screens, saves by itself, and decides how the process ends."""

import asyncio
import gc
import signal
import sys
import time
from collections.abc import Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import Any, ClassVar

from textual.binding import Binding, BindingType
from textual.screen import Screen

from maze_tui.drawing.sheet import BAD
from maze_tui.training.autosave import SAVE_SECONDS
from maze_tui.training.run import Run
from maze_tui.ui.canvas import CanvasScreen
from maze_tui.ui.internals import FrameApp
from maze_tui.ui.keeper import Keeper
from maze_tui.ui.run_screen import RunScreen
from maze_tui.ui.watchdog import watching
from maze_tui.ui.wire import Row

GIVE_WAY_SECONDS = 0.005  # more than it takes a key to become a frame


class MazeApp(FrameApp):
    TITLE = "maze-tui"
    CSS = "Screen { overflow: hidden; } Canvas { width: 100%; height: 100%; }"
    ENABLE_COMMAND_PALETTE = False
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("ctrl+c", "interrupt", priority=True),
        Binding("ctrl+z", "stop_job", priority=True),
    ]

    def __init__(
        self,
        run: Run,
        *,
        speed: float = 5,
        paused: bool = False,
        ascii: bool = False,
        save: Path | None = None,
    ) -> None:
        driver: Any = None
        if sys.platform != "win32":
            from maze_tui.ui.terminal import Terminal as driver
        super().__init__(driver_class=driver, ansi_color=True)
        self.theme = "ansi-dark"  # the terminal's own colours, whether it is dark or light
        self.animation_level = "none"
        self.ascii = ascii
        self.first_spec = run.current_spec  # stays on offer, should it be the user's own
        self.keeper = Keeper(run, save)
        self.main = RunScreen(run, speed, paused)
        self.is_leaving = self.hung_up = False
        self.busy_until = 0.0

    @property
    def training(self) -> Run:
        return self.main.scene.run

    def watch_until_exit(self) -> int:
        """Returns the exit status."""

        async def watch() -> None:
            try:
                await self.run_async(mouse=False)
            finally:
                if not self.is_leaving:  # a crash
                    self.keeper.save(even_if_unchanged=True)

        spec = self.training.spec
        gc.freeze()  # a full collection of all that was imported would be a visible stutter
        sys.setswitchinterval(0.001)  # so that the solver's thread does not hold up keys
        with nullcontext() if spec.is_built_in else watching(spec.source):
            asyncio.run(watch())
        return self.return_code or 0

    def get_default_screen(self) -> Screen[Any]:
        return self.main

    def on_mount(self) -> None:
        self.set_interval(SAVE_SECONDS, self.save)

    def current_frame(self) -> Sequence[Row]:
        """A canvas covers the whole terminal, so Textual has nothing to compose."""
        stack = self.screen_stack
        if stack and isinstance(stack[-1], CanvasScreen):
            return stack[-1].canvas.lines
        return self.composed_frame()

    def give_way(self) -> None:
        """Training stands aside while a key is dealt with."""
        self.busy_until = time.monotonic() + GIVE_WAY_SECONDS

    def save(self) -> bool:
        """A failure shows on the uppermost screen that has room for a notice."""
        self.keeper.save()
        if self.keeper.problems:
            screen = [each for each in self.screen_stack if isinstance(each, CanvasScreen)][-1]
            screen.tell(self.keeper.problems[0], BAD)
            screen.redraw()
        return not self.keeper.problems

    def leave(self, status: int) -> None:
        if not self.is_leaving:
            self.is_leaving = True
            self.main.pacer.halt()
            self.keeper.save(even_if_unchanged=True)
            self.exit(return_code=status)

    async def action_quit(self) -> None:
        self.leave(0)

    def action_interrupt(self) -> None:
        self.leave(128 + signal.SIGINT)

    def action_stop_job(self) -> None:
        self.save()
        if suspend := getattr(self.terminal, "suspend", None):
            suspend()
