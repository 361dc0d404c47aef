"""Sends frames no faster than the far end shows them. A frame that must wait is dropped.

sshd takes megabytes without pushing back, so after each frame we ask the terminal where its
cursor is. The answer proves that the frame has arrived.
"""

import asyncio
import math
import os
from collections import deque
from collections.abc import Callable

QUERY = b"\x1b[6n"
CLEAR = b"\x1b[2J"  # a whole new frame, after a resize, must not hold up the next ones
WINDOW_BYTES = 700  # the most that may be on its way when another frame sets off
BYTES_PER_SECOND = 5000
BURST_SECONDS = 0.2
URGENT_SECONDS = 0.05  # for this long after a key, frames are not held to that rate
SLOW_SECONDS = 0.09  # a frame that takes longer to be answered has met a slow link
PROBE_SECONDS = 1.5
PROBES_UNTIL_MUTE = 8


class FlowControl:
    """The sender of frames. It calls `render` only when the frame can be sent."""

    def __init__(self, fd: int, render: Callable[[], bytes], on_lost: Callable[[], None]) -> None:
        self._fd, self._render, self._on_lost = fd, render, on_lost
        self._loop = asyncio.get_running_loop()
        self.unsent = b""
        self.unanswered: deque[int] = deque()  # the size of each frame still on its way
        self._asked_at: deque[float] = deque(maxlen=64)  # when each of those set off
        self._slow_at = -math.inf  # when a frame last took long
        self.answers = False  # a terminal that never does is held to the byte rate alone
        self._probes = 0  # sent since the last answer
        self._answered_probe = self._has_gone_mute = False
        self._wanted = self._is_blank = False
        self._paid_until = self._urgent_until = 0.0
        self._timer: asyncio.TimerHandle | None = None
        self._probe_timer: asyncio.TimerHandle | None = None  # only an answer restarts it

    @property
    def is_frame_waiting(self) -> bool:
        return self._wanted

    @property
    def has_spare_bandwidth(self) -> bool:
        """Whether the link has been quick of late, and the byte rate is not used up."""
        now = self._loop.time()
        return now > self._slow_at + PROBE_SECONDS and now >= self._paid_until and not self._wanted

    def want_frame(self) -> None:
        self._wanted = True
        self._pump()

    def hurry(self) -> None:
        """Lift the byte rate for a moment: the user did something, and is waiting to see it."""
        self._urgent_until = self._loop.time() + URGENT_SECONDS
        if self._probes >= PROBES_UNTIL_MUTE:  # keys get through, so it has just stopped answering
            self._has_gone_mute = True
            self._pump()

    def answered(self) -> None:
        if self.unanswered:
            now, waiting = self._loop.time(), min(len(self.unanswered), len(self._asked_at))
            if now - self._asked_at[-waiting] > SLOW_SECONDS:
                self._slow_at = now
            self.unanswered.popleft()
        self.answers, self._answered_probe = True, self._answered_probe or self._probes > 0
        self._probes, self._has_gone_mute = 0, False
        self._cancel_probe()
        self._pump()

    def ask(self, frame: bytes = b"") -> None:
        self.unanswered.append(len(frame))
        self._asked_at.append(self._loop.time())
        self.send(frame + QUERY)

    def rest(self) -> None:
        """Send no frame until one is wanted again."""
        self._wanted = False
        self._cancel_probe()
        self._pump()

    def _cancel_probe(self) -> None:
        if self._probe_timer:
            self._probe_timer.cancel()
        self._probe_timer = None

    def _pump(self) -> None:
        if self._timer:
            self._timer.cancel()
        now = self._loop.time()
        if not self._wanted or self.unsent:
            return
        expects_answers = self.answers and not self._has_gone_mute
        if expects_answers and sum(self.unanswered) > WINDOW_BYTES:
            if not self._probe_timer:
                self._probe_timer = self._loop.call_later(PROBE_SECONDS, self._probe)
            return
        is_urgent = now < self._urgent_until
        if self._paid_until > now and not is_urgent:
            self._timer = self._loop.call_at(self._paid_until, self._pump)
            return
        self._wanted = self._answered_probe = False
        frame = self._render()
        if not frame:
            return
        is_whole = CLEAR in frame or self._is_blank
        self._is_blank = frame.endswith(CLEAR)  # as before the first layout
        if not (is_urgent or is_whole):
            start = max(self._paid_until, now - BURST_SECONDS)
            self._paid_until = start + (len(frame) + len(QUERY)) / BYTES_PER_SECOND
        if expects_answers:
            self.ask(frame)
        else:
            self.send(frame)

    def _probe(self) -> None:
        """Ask again after a silence.

        That is a stalled link or, if this gets through, lost answers.
        """
        self._probe_timer = None
        if self._answered_probe:
            self.unanswered.clear()
        else:
            self._probes += 1
            self.ask()
        self._pump()

    def send(self, data: bytes = b"") -> None:
        """Send without blocking. What the terminal will not take yet is sent when it does."""
        self.unsent += data
        try:
            os.set_blocking(self._fd, False)  # only for a moment: the shell shares this flag
            try:
                self.unsent = self.unsent[os.write(self._fd, self.unsent) :]
            finally:
                os.set_blocking(self._fd, True)
        except BlockingIOError:
            pass
        except OSError:
            self.unsent = b""
            self._on_lost()
        if self.unsent:
            self._loop.add_writer(self._fd, self._resume)
        else:
            self._loop.remove_writer(self._fd)

    def _resume(self) -> None:
        self.send()
        self._pump()
