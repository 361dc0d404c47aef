"""The base of the app: it picks the driver, runs the loop, and has the keys that always work."""

import asyncio
import gc
import selectors
import signal
import sys
from collections.abc import Callable, Collection, Iterator
from contextlib import closing, contextmanager
from typing import Any, ClassVar

from textual import events
from textual.binding import Binding, BindingType
from textual.reactive import Reactive

from maze_tui.text import half_width
from maze_tui.ui.terminal.host import HostApp
from maze_tui.ui.terminal.internals import events_in

if sys.platform != "win32":
    from maze_tui.ui.terminal.driver import Terminal
    from maze_tui.ui.terminal.watchdog import Watchdog


class TerminalApp(HostApp):
    """An app on our own driver, which ctrl+c, ctrl+z and signals always reach."""

    ENABLE_COMMAND_PALETTE = False
    # The terminal's own colours, dark or light. Set later, it would have all CSS parsed again.
    theme = Reactive("ansi-dark", init=False)
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("ctrl+c", "interrupt", priority=True),
        Binding("ctrl+z", "stop_job", priority=True),
    ]

    def __init__(self, *, ascii: bool = False, colours: int = 256) -> None:
        driver: Any = None if sys.platform == "win32" else Terminal
        super().__init__(ascii, colours, driver_class=driver, ansi_color=True)
        self.animation_level = "none"
        self._selector: selectors.BaseSelector | None = None
        self._on_output: Callable[[str], None] = lambda text: None

    @contextmanager
    def guarding(
        self, user_files: Callable[[], Collection[str]], on_output: Callable[[str], None]
    ) -> Iterator[None]:
        """Guard against a stuck learner. Wrap `watch_until_exit`, and whatever follows it."""
        self._on_output = on_output
        if sys.platform == "win32":
            yield
            return
        self._selector = watchdog = Watchdog(self, user_files)
        with watchdog.watching():
            yield

    def watch_until_exit(self) -> int:
        """Returns the exit status. A crash is raised, once the terminal is as it was found."""
        gc.freeze()  # a full collection of all that was imported would be a visible stutter
        gc.set_threshold(50_000)  # frames make garbage, which must not pile up
        sys.setswitchinterval(0.001)  # so that the solver's thread does not hold up keys
        with closing(asyncio.SelectorEventLoop(self._selector)) as loop:
            loop.run_until_complete(self._watch())
        if self.fault:
            raise self.fault
        return self.return_code or 0

    async def _watch(self) -> None:
        try:
            await self.run_async(mouse=False)
        finally:
            if not self.has_saved:  # a crash
                self.is_leaving = self.has_saved = True
                self.save_work()
            left_over = asyncio.all_tasks() - {asyncio.current_task()}
            for task in left_over:
                task.cancel()
            await asyncio.gather(*left_over, return_exceptions=True)

    def printed(self, text: str) -> None:
        self._on_output(text)
        if self.takes_frames and not getattr(self.terminal, "is_ours", True):  # pdb has it
            print(text, end="", file=sys.__stdout__)

    async def on_event(self, event: events.Event) -> None:
        if isinstance(event, events.Key) and not event.is_forwarded:
            event = self._as_meant(event)
        await super().on_event(event)

    def _as_meant(self, key: events.Key) -> events.Event:
        """Return the key as meant: with an input method on, ｑ is q, except in a text field."""
        typed = key.character or ""
        meant = half_width(typed)
        if meant == typed or len(meant) > 1 or not meant.isascii():
            return key
        if self.focused and self.focused.check_consume_key(meant, meant):
            return key if key.is_printable else events.Paste(typed)
        return events_in(meant)[0].set_sender(self)

    async def action_quit(self) -> None:
        """Ignore Textual's own ctrl+q, which comes even from a dialog. Bind `app.leave` instead."""

    def action_leave(self) -> None:
        self.leave(0)

    def action_interrupt(self) -> None:
        self.leave(128 + signal.SIGINT)

    def action_stop_job(self) -> None:
        self.save_work()
        if suspend := getattr(self.terminal, "suspend", None):
            suspend()
