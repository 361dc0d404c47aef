"""Marks what the script prints with its time, and waits for the keyboard before it reads."""

import os
import sys
from contextlib import suppress
from typing import Any

from .hooks import Hooks

# Moves, writes, and the last write that tracing has yet to log. A terminal would pass over it.
MARK = "\x1b[{};{};{}z"


class Console:
    """The script's standard streams. `permits` is a pipe with a byte for each read it may make."""

    def __init__(self, hooks: Hooks, permits: "int | None") -> None:
        self.hooks, self.log, self.permits = hooks, hooks.log, permits
        self.pipe = os.dup(2)  # the script may point its own at a file
        self.time = (0, 0, 0)

    def watch(self) -> None:
        for stream in sys.stdout, sys.stderr:
            stream.write = self._marking(stream.write)  # type: ignore[method-assign]
        for name in ("read", "readline", "readlines") if self.permits else ():
            setattr(sys.stdin, name, self._asking(getattr(sys.stdin, name)))

    def _marking(self, write: Any) -> Any:
        def mark_and_write(text: str) -> Any:
            log, queue = self.log, self.hooks.tracer.queue
            time = log.moves, log.writes, queue[-1].serial if queue else 0
            if time != self.time and log.pipe is not None:
                self.time, log.has_printed = time, True
                with suppress(OSError):
                    os.write(self.pipe, MARK.format(*time).encode())
            return write(text)

        return mark_and_write

    def _asking(self, read: Any) -> Any:
        def ask_and_read(*arguments: Any) -> Any:
            if self.log.pipe is None or not self.permits:
                return read(*arguments)
            self._tell("reading")
            try:
                os.read(self.permits, 1)
                return read(*arguments)
            finally:
                self._tell("read")

        return ask_and_read

    def _tell(self, kind: str) -> None:
        self.log.event(kind)
        self.log.flush()
