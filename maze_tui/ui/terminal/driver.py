"""Our driver for POSIX terminals: no threads, no mouse, and every way out restores them."""

import asyncio
import codecs
import os
import select
import signal
import time
from collections import deque
from collections.abc import Iterable
from contextlib import ExitStack
from typing import Any

from textual import events
from textual.constants import ESCAPE_DELAY
from textual.geometry import Size

from maze_tui.ui.terminal.flow_control import FlowControl
from maze_tui.ui.terminal.frame_differ import FrameDiffer
from maze_tui.ui.terminal.host import HostApp
from maze_tui.ui.terminal.internals import FrameDriver
from maze_tui.ui.terminal.key_reader import KeyReader
from maze_tui.ui.terminal.modes import ENTER, LEAVE, STDIN, STDOUT, Modes, in_background

SHAPES = "─π●→"  # a cell each, unless the terminal is set up for East Asian text
FIRST_ANSWER_SECONDS = 2.5  # a terminal that takes longer is taken to give none
TIMEOUT_AFTER_KEY, TIMEOUT_AFTER_SIGNAL = 8.0, 1.5  # seconds to wait for a stalled link
SPLIT_ANSWER_SECONDS = 1.0
TYPING_SECONDS = 0.004


class Terminal(FrameDriver):
    """A Textual driver that sends frame differences, as fast as the link takes them."""

    def __init__(self, app: HostApp, **options: Any) -> None:
        super().__init__(app, **options)
        self.app = app
        self.is_ours = False
        self.keys: deque[events.Key | events.Paste] = deque()  # the first is being dealt with
        self._modes = Modes()
        self._differ = FrameDiffer(app.capabilities)
        self._flow = FlowControl(STDOUT, self._render, self._hang_up)
        self._reader = KeyReader()
        self._decode = codecs.getincrementaldecoder("utf-8")("surrogateescape").decode
        self._waking: asyncio.TimerHandle | None = None
        self._escaping: asyncio.TimerHandle | None = None
        self._asked_at = 0.0
        self._on_close = ExitStack()

    def start_application_mode(self) -> None:
        for number in signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT:
            # Not through the loop, which a stuck learner would keep from hearing of it.
            found = signal.signal(number, lambda number, frame: self.app.leave_soon(128 + number))
            self._on_close.callback(signal.signal, number, found)
        self._loop.add_signal_handler(signal.SIGWINCH, self._resized)
        self._loop.add_signal_handler(signal.SIGTSTP, self.suspend)
        self._loop.add_signal_handler(signal.SIGCONT, self.take_terminal_soon)
        self._loop.set_exception_handler(self._callback_failed)
        self._take_terminal()

    def _callback_failed(self, loop: object, context: dict[str, Any]) -> None:
        if "exception" in context:
            self.app.crash(context["exception"])

    def take_terminal_soon(self) -> None:
        """Take the terminal shortly. `kill` wakes a stopped job, so its signal comes first."""
        if self._waking:
            self._waking.cancel()
        self._waking = self._loop.call_later(0.05, self._take_terminal)

    def _take_terminal(self) -> None:
        if self.app.is_leaving:
            return
        if in_background():
            os.kill(os.getpid(), signal.SIGTTIN)  # sleep until fg
            self.take_terminal_soon()
            return
        if not self._modes.take_keys():
            self._hang_up()
            return
        if not self.is_ours:
            self.is_ours, self._asked_at = True, time.monotonic()
            self._loop.add_reader(STDIN, self.read)
            self._flow.send(ENTER)
            # The first answer also tells how wide the shapes were drawn.
            self._flow.ask(b"\x1b[H" + (b"" if self.app.ascii else SHAPES.encode()))
            self._flow.send(b"\r\x1b[K")
        self._resized()

    def stop_application_mode(self) -> None:
        if not self.is_ours:
            return
        self.is_ours = False
        self._loop.remove_reader(STDIN)
        self._flow.rest()
        self._flow.send(LEAVE)
        self._await_answers()
        self._loop.remove_writer(STDOUT)
        self._modes.restore()

    def _await_answers(self) -> None:
        """Wait for the terminal's last answers, which would otherwise be typed into the shell."""
        flow, began = self._flow, time.monotonic()
        while (flow.unsent or flow.unanswered) and not self.app.hung_up:
            deadline = began + (TIMEOUT_AFTER_SIGNAL if self.app.is_hurried else TIMEOUT_AFTER_KEY)
            if not (flow.answers or flow.unsent):
                deadline = min(deadline, self._asked_at + FIRST_ANSWER_SECONDS)
            timeout = deadline - time.monotonic()
            if timeout <= 0:
                break
            if select.select([STDIN], [STDOUT] if flow.unsent else [], [], min(timeout, 0.1))[1]:
                flow.send()
            self.read()
        flow.unanswered.clear()

    def suspend(self) -> None:
        """Stop the job, as ctrl+z would.

        Where no shell could bring us back, the system ignores it.
        """
        self.stop_application_mode()
        self._loop.remove_signal_handler(signal.SIGTSTP)
        os.killpg(os.getpgrp(), signal.SIGTSTP)
        self._loop.add_signal_handler(signal.SIGTSTP, self.suspend)
        self.take_terminal_soon()

    def _hang_up(self) -> None:
        self._loop.remove_reader(STDIN)
        self.app.hung_up = True
        self.app.leave_soon(128 + signal.SIGHUP)

    def _resized(self) -> None:
        try:
            columns, lines = os.get_terminal_size(STDOUT)
        except OSError:
            self._hang_up()
            return
        size = Size(columns or 80, lines or 24)
        self._differ = FrameDiffer(self.app.capabilities)
        self._flow.hurry()
        self.app.post_message(events.Resize(size, size))
        if size == self.app.size:
            self.frame_changed()

    def read(self) -> None:
        """Take in whatever has been typed. It never waits."""
        if not select.select([STDIN], [], [], 0)[0]:
            return
        try:
            data = os.read(STDIN, 4096)
        except BlockingIOError:
            return
        except OSError:
            data = b""
        if not data:
            self._hang_up()
            return
        if self._escaping:
            self._escaping.cancel()
        self._heard(self._reader.feed(self._decode(data)))
        if self._reader.holds_escape:  # if an answer is due, it will soon show what this Esc is
            is_answer_due = self._flow.answers and self._flow.unanswered
            delay = SPLIT_ANSWER_SECONDS if is_answer_due else ESCAPE_DELAY
            self._escaping = self._loop.call_later(
                delay, lambda: self._heard([self._reader.take_escape()])
            )

    def _heard(self, heard: Iterable[events.Event]) -> None:
        for event in heard:
            if isinstance(event, events.CursorPosition):
                if not self._flow.answers and event.y == 0 and event.x > len(SHAPES):
                    self._loop.call_soon(self._adapt_to_wide_shapes)
                self._flow.answered()
            elif isinstance(event, events.Key | events.Paste) and self.is_ours:
                self.keys.append(event)
                if len(self.keys) == 1:
                    self._deliver()

    def _adapt_to_wide_shapes(self) -> None:
        self.app.wide_shapes = True
        self._differ = FrameDiffer(self.app.capabilities)
        self._flow.hurry()
        self.app.call_later(self.app.terminal_changed)
        self.app.call_later(self.frame_changed)

    def _deliver(self) -> None:
        """Post one key at a time. In a burst, Textual would send later keys to a closing dialog."""
        self._flow.hurry()
        self.app.give_way()
        self.app.post_message(self.keys[0].set_sender(self.app))
        self.app.call_later(self._delivered)

    def _delivered(self, waited: bool = False) -> None:
        if self.app.is_leaving or not self.app.screen_stack:
            return
        if self.app.focused and not waited:
            self._loop.call_later(TYPING_SECONDS, self._delivered, True)
            return
        self.keys.popleft()
        if self.keys:
            self._deliver()

    @property
    def is_frame_waiting(self) -> bool:
        return self._flow.is_frame_waiting

    @property
    def has_spare_bandwidth(self) -> bool:
        return self._flow.has_spare_bandwidth

    def frame_changed(self) -> None:
        if self.is_ours:
            self._flow.want_frame()

    def _render(self) -> bytes:
        return self._differ.encode(self.app.frame(), self.app.size.width).encode(errors="replace")

    def close(self) -> None:
        self._on_close.close()

    def write(self, data: str) -> None:
        """Drop `data`. Only frames go out, and the rest is the bell and the clipboard."""

    def disable_input(self) -> None:
        """Do nothing: `stop_application_mode` has done that already."""
