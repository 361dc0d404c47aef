"""Getting control back from a user's learner that sleeps, waits for input or never returns."""

import inspect
import sys
import traceback
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from types import FrameType
from typing import Any


def user_frames(frame: FrameType | None, user_files: Collection[str]) -> list[FrameType]:
    """The calls into the user's files that led to `frame`, the innermost first."""
    stack = traceback.walk_stack(frame) if frame and user_files else ()
    return [call for call, line in stack if call.f_code.co_filename in user_files]


def break_out(user_files: Collection[str], error: BaseException) -> None:
    """Raise `error` right through the user's code, if that is running. For signal handlers.

    No `except` of theirs can hold it, because each further line of theirs raises it again.
    """
    if calls := user_frames(inspect.currentframe(), user_files):
        _Escape(calls, error).arm()
        raise error


@contextmanager
def interruptible(user_files: Collection[str]) -> Iterator[Callable[[BaseException], None]]:
    """Yields `interrupt`, for a signal handler to call.

    It raises its argument in the user's code: at once, or when that is next called. So our
    own code is never stopped half way. After the block it does nothing.
    """
    is_open = bool(user_files)
    pending: list[BaseException] = []

    def on_call(frame: FrameType, event: str, argument: object) -> None:
        if frame.f_code.co_filename in user_files:
            raise pending[-1]

    def interrupt(error: BaseException) -> None:
        if is_open:
            break_out(user_files, error)
            pending.append(error)
            sys.settrace(on_call)

    try:
        yield interrupt
    finally:
        is_open = False
        if sys.gettrace() is on_call:
            sys.settrace(None)


class _Escape:
    """An exception on its way out. It traces `calls` until the outermost has ended."""

    def __init__(self, calls: list[FrameType], error: BaseException) -> None:
        self.calls, self.error = calls, error

    def arm(self) -> None:
        for call in self.calls:
            if not (isinstance(call.f_trace, _Tripwire) and call.f_trace.escape.calls):
                call.f_trace = _Tripwire(self)
        if self.calls:
            sys.settrace(lambda *event: None)

    def end(self) -> None:
        calls, self.calls = self.calls, []
        for call in calls:
            call.f_trace = None
        sys.settrace(None)


class _Tripwire:
    """A frame's trace function, which raises the exception again at each line."""

    def __init__(self, escape: _Escape) -> None:
        self.escape = escape

    def __call__(self, frame: FrameType, event: str, argument: object) -> Any:
        escape = self.escape
        del self  # the traceback must not keep the tripwire alive
        if event == "line":
            raise escape.error
        if event == "return" and frame is escape.calls[-1]:
            escape.end()

    def __del__(self) -> None:
        """Set another tripwire.

        Python drops a trace function that raises, and offers no other hook.
        """
        self.escape.arm()
