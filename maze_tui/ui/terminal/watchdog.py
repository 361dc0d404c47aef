"""Breaks an endless loop in a user's learner, which would otherwise freeze the app for good."""

import signal
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType

CHECK_SECONDS = 2.0  # of CPU time, so a paused app is never woken


@contextmanager
def watching(source: str) -> Iterator[None]:
    """Raise inside any one call into the file `source` that lasts from a check to the next."""
    if sys.platform == "win32":
        yield
        return
    last_call: FrameType | None = None

    def check(number: int, frame: FrameType | None) -> None:
        nonlocal last_call
        calls = [f for f, _ in traceback.walk_stack(frame) if f.f_code.co_filename == source]
        earlier, last_call = last_call, calls[-1] if calls else None
        if last_call is not None and last_call is earlier:
            raise TimeoutError(f"one call has taken over {CHECK_SECONDS:g} seconds")

    signal.signal(signal.SIGVTALRM, check)
    signal.setitimer(signal.ITIMER_VIRTUAL, CHECK_SECONDS, CHECK_SECONDS)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
