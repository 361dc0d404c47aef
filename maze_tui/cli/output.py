"""What the commands share for talking to a terminal or a pipe."""

import codecs
import json
import os
import shutil
import signal
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import IO, Any

from maze_tui.text import spelled

QUIET_SECONDS = 0.5  # a job that ends sooner shows no progress bar


class Signalled(BaseException):
    def __init__(self, number: int) -> None:
        self.number = number


def needs_ascii(stream: IO[str]) -> bool:
    """Under LC_ALL=C Python writes UTF-8 all the same, but the terminal may not take it."""
    encoding = codecs.lookup(getattr(stream, "encoding", None) or "utf-8").name
    return encoding != "utf-8" or os.environ.get("LC_ALL") in ("C", "POSIX")


def is_terminal(stream: IO[str] | None) -> bool:
    return bool(stream and stream.isatty()) and os.environ.get("TERM") not in ("dumb", "unknown")


def wants_colour() -> bool:
    return is_terminal(sys.stdout) and not os.environ.get("NO_COLOR")


def text_width() -> int:
    return max(60, min(100, shutil.get_terminal_size((101, 24)).columns - 1))


def warn(message: str) -> None:
    _PROGRESS.show("")
    line = spelled(f"maze-tui: {message}", needs_ascii(sys.stderr))
    with suppress(OSError):
        print(line, file=sys.stderr, flush=True)


def json_line(data: dict[str, Any]) -> str:
    return json.dumps(data, allow_nan=False) + "\n"


@contextmanager
def long_job() -> Iterator[Callable[[float, str], None]]:
    """Yields `report(share, text)`. It draws a progress bar, and is where a signal takes effect.

    So a signal never lands in mid-move. A second one does, in case the job is stuck.
    """
    caught: list[int] = []
    due = time.monotonic() + QUIET_SECONDS

    def on_signal(number: int, frame: object) -> None:
        if caught and number != getattr(signal, "SIGHUP", None):
            raise Signalled(number)
        caught.append(number)

    def report(share: float, text: str) -> None:
        nonlocal due
        if caught:
            raise Signalled(caught[0])
        if time.monotonic() > due and is_terminal(sys.stderr):
            due = time.monotonic() + 0.2
            line = f"[{'#' * round(24 * min(share, 1)):-<24}] {min(share, 1):4.0%}  {text}"
            _PROGRESS.show(line[: shutil.get_terminal_size().columns - 1])

    numbers = [getattr(signal, n) for n in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, n)]
    heeded = [number for number in numbers if signal.getsignal(number) != signal.SIG_IGN]
    handlers = {number: signal.signal(number, on_signal) for number in heeded}
    try:
        yield report
    finally:
        _PROGRESS.show("")
        for number, handler in handlers.items():
            signal.signal(number, handler)


class _ProgressLine:
    """The line of stderr that is drawn over and over."""

    is_drawn = False

    def show(self, line: str) -> None:
        if line or self.is_drawn:
            self.is_drawn = bool(line)
            with suppress(OSError):
                print(f"\r\x1b[K{line}", end="", file=sys.stderr, flush=True)


_PROGRESS = _ProgressLine()
