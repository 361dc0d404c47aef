"""All that we use of Textual's private API. Its tests notice when that changes."""

from collections.abc import Iterable
from typing import Any

import textual.screen
from textual._xterm_parser import XTermParser
from textual.app import App
from textual.driver import Driver
from textual.events import Event
from textual.screen import Screen
from textual.widget import Widget
from textual.worker import WorkerFailed

from maze_tui.ui.terminal.cells import FrameRow

# Textual waits up to 1/60 s before it paints. Our link paces the frames instead.
textual.screen.UPDATE_PERIOD = 0.0005  # type: ignore[misc]


class FrameDriver(Driver):
    """A driver that fetches whole frames when it is ready, instead of being sent updates."""

    @property
    def is_frame_waiting(self) -> bool:
        raise NotImplementedError

    @property
    def has_spare_bandwidth(self) -> bool:
        raise NotImplementedError

    def frame_changed(self) -> None:
        raise NotImplementedError


class FrameApp(App[None]):
    """An app whose driver may fetch whole frames."""

    def _display(self, screen: Any, renderable: Any) -> None:
        if not self.takes_frames:
            super()._display(screen, renderable)
        elif renderable is not None:
            self.paint()

    def _print(self, text: str, stderr: bool = False) -> None:
        super()._print(text, stderr)
        self.printed(text)

    def printed(self, text: str) -> None:
        """Take whatever is written to sys.stdout or sys.stderr while the screen is up."""

    @property
    def terminal(self) -> Driver | None:
        return self._driver

    @property
    def takes_frames(self) -> bool:
        return isinstance(self._driver, FrameDriver)

    @property
    def is_frame_waiting(self) -> bool:
        """Whether the link has yet to take the last frame."""
        return isinstance(self._driver, FrameDriver) and self._driver.is_frame_waiting

    @property
    def has_spare_bandwidth(self) -> bool:
        """Whether frames that are only for show are worth sending."""
        driver = self._driver
        return (
            driver.has_spare_bandwidth if isinstance(driver, FrameDriver) else not self.is_headless
        )

    def paint(self) -> None:
        """Send what the widgets show now, without waiting for Textual's next turn."""
        if isinstance(self._driver, FrameDriver):
            self._driver.frame_changed()

    def lay_out_now(self, screen: Screen[Any], containers: Iterable[Widget]) -> None:
        """Apply changed styles without waiting for Textual's next turn, so that sizes are known."""
        for container in screen, *containers:
            container._clear_arrangement_cache()
        with self.batch_update():  # or Textual would render a frame of its own first
            screen._refresh_layout(self.size)

    def frame(self) -> list[FrameRow]:
        """Every widget of the screen on top. Empty if there is none, or it is in mid-change."""
        if not self._running or self._batch_count or not self._screen_stack:
            return []
        if not self.screen.is_mounted:
            return []
        strips = self.screen._compositor.render_strips()
        return [[(text, style) for text, style, _ in strip] for strip in strips]

    def crash(self, error: Exception) -> None:
        """End as on any unhandled exception."""
        try:
            raise error
        except Exception:
            self._handle_exception(error)

    @property
    def fault(self) -> BaseException | None:
        """What ended the app, if it crashed."""
        error = self._exception
        return error.error if isinstance(error, WorkerFailed) else error

    def _print_error_renderables(self) -> None:
        """Print nothing, in place of pages of local variables. Our caller reports `fault`."""


def events_in(token: str) -> list[Event]:
    """What Textual makes of one character, or of one whole escape sequence."""
    try:
        return [event for event in XTermParser().feed(token) if isinstance(event, Event)]
    except (ValueError, OverflowError, ZeroDivisionError):  # numbers that no terminal sends
        return []
