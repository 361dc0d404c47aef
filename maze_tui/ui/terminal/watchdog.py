"""Keeps a user's learner from freezing the screen, or taking its keyboard.

The learner runs on the event loop. An alarm is set whenever the loop stops waiting, and cleared
when it waits again, so a paused app is never woken.
"""

import io
import os
import selectors
import signal
import sys
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from types import FrameType
from typing import Any, NoReturn

from textual import events

from maze_tui.language import _
from maze_tui.text import half_width
from maze_tui.ui.terminal.driver import Terminal
from maze_tui.ui.terminal.host import HostApp
from maze_tui.user_learners.interrupting import break_out, user_frames

ALARM_SECONDS = 0.1
# Alarms are counted, not seconds: a stopped job or a starved process is not a stuck learner.
ALARMS_UNTIL_STUCK, ALARMS_WHEN_LEAVING = 40, 15
WAYS_OUT = {"q": 0, "ctrl+c": 128 + signal.SIGINT}  # and their exit statuses


class _TooSlow(BaseException):
    """The exception that skips a slow summary, once the screen has gone and the run is saved."""


class Watchdog(selectors.SelectSelector):
    """The event loop's selector, with an alarm. On macOS, only `select` can wait on /dev/tty."""

    def __init__(self, app: HostApp, user_files: Callable[[], Collection[str]]) -> None:
        super().__init__()
        self._app, self._own_files = app, user_files
        self._call: FrameType | None = None
        self._alarms_in_call = self._alarms_in_turn = 0
        self._is_prompting = False

    @contextmanager
    def watching(self) -> Iterator[None]:
        found = sys.stdin, sys.breakpointhook
        sys.stdin, sys.breakpointhook = _NoKeyboard(), self._debug
        signal.signal(signal.SIGALRM, self._check)
        _set_alarm(ALARM_SECONDS)
        try:
            with suppress(_TooSlow):
                yield
        finally:
            _set_alarm(0)
            sys.stdin, sys.breakpointhook = found

    def select(self, timeout: float | None = None) -> list[tuple[selectors.SelectorKey, int]]:
        _set_alarm(0)
        try:
            return super().select(timeout)
        finally:
            self._alarms_in_turn = 0
            _set_alarm(ALARM_SECONDS)

    def _check(self, number: int, frame: FrameType | None) -> None:
        # While the loop is held up, alarms fill its wake-up socket, and Python would say so.
        signal.set_wakeup_fd(signal.set_wakeup_fd(-1), warn_on_full_buffer=False)
        self._alarms_in_turn += 1
        user_files = self._own_files()
        if not (calls := user_frames(frame, user_files)):
            return
        self._alarms_in_call = self._alarms_in_call + 1 if calls[-1] is self._call else 1
        self._call = calls[-1]
        if error := self._reason_to_break_out():
            self._call = None
            break_out(user_files, error)

    def _reason_to_break_out(self) -> BaseException | None:
        app, stopped = self._app, TimeoutError(_("you stopped the learner here"))
        if app.has_saved:  # the save and the summary may still have quick questions for it
            if self._alarms_in_turn < ALARMS_WHEN_LEAVING:
                return None
            return stopped if self.get_map() else _TooSlow()  # the loop has closed its selector
        keys = self._waiting_keys()
        if statuses := [WAYS_OUT[key] for key in keys if key in WAYS_OUT]:
            app.leave_soon(statuses[0])
        if app.is_leaving:
            return stopped
        if self._is_prompting:
            self._alarms_in_call = self._alarms_in_turn = 0
        if self._alarms_in_call >= ALARMS_UNTIL_STUCK:
            seconds = round(ALARMS_UNTIL_STUCK * ALARM_SECONDS)
            return TimeoutError(_("one call has taken over {seconds} seconds", seconds=seconds))
        return stopped if keys and self._alarms_in_turn >= ALARMS_UNTIL_STUCK else None

    def _waiting_keys(self) -> list[str]:
        terminal = self._app.terminal
        if not (isinstance(terminal, Terminal) and terminal.is_ours):
            return []
        terminal.read()
        keys = (each for each in terminal.keys if isinstance(each, events.Key))
        return [half_width(each.key) for each in keys]

    def _debug(self, *arguments: Any, **options: Any) -> None:
        """What `breakpoint()` does."""
        app = self._app
        if not (app.is_leaving or os.environ.get("PYTHONBREAKPOINT") == "0"):
            from maze_tui.user_learners.pdb_prompt import PdbPrompt

            debugger = PdbPrompt(self._own_files(), self._prompting, lambda: app.leave_soon(0))
            debugger.set_trace(sys._getframe(1))

    @contextmanager
    def _prompting(self) -> Iterator[None]:
        """Lend the terminal. The screen comes back once the loop has its next turn."""
        terminal, self._is_prompting = self._app.terminal, True
        found = sys.stdin, sys.stdout, sys.stderr
        if isinstance(terminal, Terminal) and terminal.is_ours:
            terminal.stop_application_mode()
            terminal.take_terminal_soon()
            hint = _("The learner is at a breakpoint. c: back to the screen. q: save and quit.")
            print(hint, file=sys.__stdout__)
        sys.stdin, sys.stdout, sys.stderr = sys.__stdin__, sys.__stdout__, sys.__stderr__
        try:
            yield
        finally:
            sys.stdin, sys.stdout, sys.stderr = found
            self._is_prompting = False


class _NoKeyboard(io.TextIOBase):
    """A stdin that refuses to be read."""

    def read(self, size: int | None = -1) -> NoReturn:
        raise RuntimeError(_("the screen has the keyboard. To stop and look, use breakpoint()"))

    def readline(self, size: int | None = -1) -> NoReturn:
        self.read()


def _set_alarm(seconds: float) -> None:
    signal.setitimer(signal.ITIMER_REAL, seconds, seconds)
