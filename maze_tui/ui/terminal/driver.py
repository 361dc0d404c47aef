"""Our driver for POSIX terminals: no threads, no mouse, and every way out restores them."""

import asyncio
import codecs
import copy
import os
import select
import signal
import termios
import time
import tty
from collections import deque
from contextlib import suppress
from typing import Any

from textual import events
from textual.constants import ESCAPE_DELAY
from textual.geometry import Size

from maze_tui.ui.terminal.internals import FrameDriver, InputParser
from maze_tui.ui.terminal.link import Link
from maze_tui.ui.terminal.wire import Wire

STDIN, STDOUT = 0, 1
# The alternate screen, no cursor, no wrapping, and pasted text marked as such.
ENTER = b"\x1b[?1049h\x1b[?25l\x1b[?7l\x1b[?2004h"
LEAVE = b"\x1b[m\x1b[?2004l\x1b[?7h\x1b[?25h\x1b[?1049l"
FIRST_ANSWER_SECONDS = 2.5  # a terminal that takes longer is taken to give none
PATIENCE_AFTER_KEY, PATIENCE_AFTER_SIGNAL = 8.0, 1.5  # seconds to wait for a stalled link
TYPING_SECONDS = 0.004


class Terminal(FrameDriver):
    def __init__(self, app: Any, **options: Any) -> None:
        super().__init__(app, **options)
        self.app = app
        self._wire = Wire(app.ascii, colour=not os.environ.get("NO_COLOR"))
        self._link = Link(STDOUT, self._render, self._hang_up)
        self._parser = InputParser()
        self._decode = codecs.getincrementaldecoder("utf-8")("ignore").decode
        self._keys: deque[events.Event] = deque()
        self._found_modes = termios.tcgetattr(STDIN)
        self._is_ours = False
        self._waking: asyncio.TimerHandle | None = None
        self._asked_at = 0.0
        self._patience = PATIENCE_AFTER_KEY

    def start_application_mode(self) -> None:
        handle = self._loop.add_signal_handler
        for number in signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT:
            handle(number, self._signalled, number)
        handle(signal.SIGWINCH, self._resized)
        handle(signal.SIGTSTP, self.suspend)
        handle(signal.SIGCONT, self._take_terminal_soon)
        self._loop.set_exception_handler(self._callback_failed)
        self._take_terminal()

    def _callback_failed(self, loop: object, context: dict[str, Any]) -> None:
        if "exception" in context:
            self.app.crash(context["exception"])

    def _take_terminal_soon(self) -> None:
        """`kill` wakes a stopped job to end it, so its signal must be seen first."""
        if self._waking:
            self._waking.cancel()
        self._waking = self._loop.call_later(0.05, self._take_terminal)

    def _take_terminal(self) -> None:
        if self.app.is_leaving:
            return
        if _in_background():
            os.kill(os.getpid(), signal.SIGTTIN)  # sleep until fg
            self._take_terminal_soon()
            return
        modes = copy.deepcopy(self._found_modes)
        modes[tty.IFLAG] &= ~(termios.IXON | termios.IXOFF | termios.ICRNL | termios.INLCR)
        modes[tty.LFLAG] &= ~(termios.ECHO | termios.ICANON | termios.IEXTEN | termios.ISIG)
        modes[tty.CC][termios.VMIN], modes[tty.CC][termios.VTIME] = 1, 0
        try:
            termios.tcsetattr(STDIN, termios.TCSANOW, modes)
        except termios.error:
            self._hang_up()
            return
        if not self._is_ours:
            self._is_ours, self._asked_at = True, time.monotonic()
            self._loop.add_reader(STDIN, self._read)
            self._link.send(ENTER)
            self._link.ask()
        self._resized()

    def stop_application_mode(self) -> None:
        if not self._is_ours:
            return
        self._is_ours = False
        self._loop.remove_reader(STDIN)
        self._link.rest()
        self._link.send(LEAVE)
        self._await_answers()
        self._loop.remove_writer(STDOUT)
        with suppress(termios.error):
            termios.tcflush(STDIN, termios.TCIFLUSH)
            termios.tcsetattr(STDIN, termios.TCSANOW, self._found_modes)

    def _await_answers(self) -> None:
        """An answer that came after we had gone would be typed into the shell."""
        link, began = self._link, time.monotonic()
        while (link.unsent or link.unanswered) and not self.app.hung_up:
            deadline = began + self._patience
            if not (link.answers or link.unsent):
                deadline = min(deadline, self._asked_at + FIRST_ANSWER_SECONDS)
            timeout = deadline - time.monotonic()
            if timeout <= 0:
                break
            readable, writable, _ = select.select(
                [STDIN], [STDOUT] * bool(link.unsent), [], timeout
            )
            if readable:
                self._read()
            if writable:
                link.send()
        link.unanswered.clear()

    def suspend(self) -> None:
        """As ctrl+z would. Where no shell could bring us back, the system ignores it."""
        self.stop_application_mode()
        self._loop.remove_signal_handler(signal.SIGTSTP)
        os.killpg(os.getpgrp(), signal.SIGTSTP)
        self._loop.add_signal_handler(signal.SIGTSTP, self.suspend)
        self._take_terminal_soon()

    def _signalled(self, number: int) -> None:
        self._patience = PATIENCE_AFTER_SIGNAL
        self.app.leave(128 + number)

    def _hang_up(self) -> None:
        self._loop.remove_reader(STDIN)
        self.app.hung_up = True
        self.app.leave(128 + signal.SIGHUP)

    def _resized(self) -> None:
        try:
            columns, lines = os.get_terminal_size(STDOUT)
        except OSError:
            self._hang_up()
            return
        size = Size(columns or 80, lines or 24)
        self._wire.forget()
        self._link.hurry()
        self.app.post_message(events.Resize(size, size))
        if size == self.app.size:
            self.frame_changed()

    def _read(self) -> None:
        try:
            data = os.read(STDIN, 4096)
        except BlockingIOError:
            return
        except OSError:
            data = b""
        if not data:
            self._hang_up()
            return
        if text := self._decode(data):
            self._parse(text)
        if b"\x1b" in data and not data.endswith(b"R"):  # esc, or the start of a sequence?
            self._loop.call_later(ESCAPE_DELAY * 1.05, self._parse, "")

    def _parse(self, text: str) -> None:
        for event in self._parser.feed(text):
            if isinstance(event, events.CursorPosition):
                self._link.answered()
            elif isinstance(event, events.Key | events.Paste) and self._is_ours:
                self._keys.append(event)
                if len(self._keys) == 1:
                    self._deliver()

    def _deliver(self) -> None:
        """One key at a time. In a burst, Textual would send later keys to a closing dialog."""
        self._link.hurry()
        self.app.give_way()
        self.app.post_message(self._keys[0].set_sender(self.app))
        self.app.call_later(self._delivered)

    def _delivered(self, waited: bool = False) -> None:
        if self.app.focused and not waited:
            self._loop.call_later(TYPING_SECONDS, self._delivered, True)
            return
        self._keys.popleft()
        if self._keys:
            self._deliver()

    def frame_changed(self) -> None:
        if self._is_ours:
            self._link.want_frame()

    def _render(self) -> bytes:
        return self._wire.encode(self.app.frame(), self.app.size.width).encode(errors="replace")

    def write(self, data: str) -> None:
        """Only frames go out. What Textual writes besides is the bell and the clipboard."""

    def disable_input(self) -> None:
        """`stop_application_mode` has done that already."""


def _in_background() -> bool:
    try:
        return os.tcgetpgrp(STDIN) != os.getpgrp()
    except OSError:  # not our controlling terminal, so there is no job control
        return False
