"""The process in which a script runs: its two pipes, its signals, and its end.

It leads a process group, so that whatever it starts can be ended with it. Nothing goes to disk.
"""

import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from io import BufferedReader
from math import inf
from typing import cast

from maze_tui.debugger.log_reader import LogReader
from maze_tui.debugger.recorder.log import GREETING

MOST_OUTPUT_BYTES = 500_000
GRACE_SECONDS = 10  # for a script that is told to end, to close its files
DRAIN_SECONDS = 1.0  # a process that the script has left running may hold the pipes for ever
# If we die, even by SIGKILL, its input ends without a line, and it ends the script's group.
_WATCHDOG = 'read line || { kill -s TERM -- "-$0" && sleep 2 && kill -s KILL -- "-$0"; }'


class ScriptProcess:
    """A running script. The recorder's log comes on its stdout, and all that it prints on stderr.

    Use it in a `with` block: leaving that ends the whole group, unless it was `release`d.
    """

    def __init__(
        self, command: Sequence[str], may_read_input: bool, permits: Sequence[int]
    ) -> None:
        """`permits` are the two ends of a pipe, if the script must ask before it reads."""
        self._permits, self._permitted = permits, 0
        self.log = LogReader()
        self.output = bytearray()  # the end of it
        self.printed = 0  # bytes in all
        self.has_started = self.was_signalled = self._is_released = False
        self._deadline = inf
        self._child = subprocess.Popen(
            command,
            stdin=None if may_read_input else subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            env=os.environ | {"PYTHONIOENCODING": "utf-8:backslashreplace"},
            start_new_session=True,
            pass_fds=permits[:1],
        )
        self._watchdog = None
        if sys.platform != "win32":
            self._watchdog = subprocess.Popen(
                ["/bin/sh", "-c", _WATCHDOG, str(self._child.pid)],
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                start_new_session=True,
            )
        self._readers = [
            threading.Thread(target=read, daemon=True)
            for read in (self._read_log, self._read_output)
        ]
        for reader in self._readers:
            reader.start()

    def __enter__(self) -> "ScriptProcess":
        return self

    def __exit__(self, *error: object) -> None:
        if not self._is_released:
            self.kill()
        self._child.wait()
        if self._watchdog:
            self._watchdog.communicate(b"\n")

    @property
    def wants_input(self) -> bool:
        return len(self.log.events.get("reading", ())) > len(self.log.events.get("read", ()))

    def permit_input(self) -> None:
        """Let the script read the keyboard, if it has asked to."""
        if self._permitted < len(self.log.events.get("reading", ())):
            self._permitted += 1
            os.write(self._permits[1], b".")

    def wait(self, seconds: float) -> int | None:
        """Its exit status, once it has ended and all that it sent has been read."""
        if time.monotonic() > self._deadline:
            self.kill()
        try:
            status = self._child.wait(seconds)
        except subprocess.TimeoutExpired:
            return None
        for reader in self._readers:
            reader.join(DRAIN_SECONDS)
        return status

    def send_signal(self, number: int) -> None:
        """To the script and to all that it has started, as a terminal would."""
        if sys.platform != "win32":
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self._child.pid, number)
        elif number != signal.SIGINT:  # there the console sends ctrl+c to the script too
            self._child.kill()

    def kill(self) -> None:
        self.send_signal(getattr(signal, "SIGKILL", signal.SIGTERM))

    def kill_after_grace(self) -> None:
        self._deadline = min(self._deadline, time.monotonic() + GRACE_SECONDS)

    def release(self) -> None:
        """The script has ended by itself, so what it has left running is meant to run."""
        self._is_released = True

    def _read_log(self) -> None:
        with cast(BufferedReader, self._child.stdout) as pipe:
            for line in pipe:  # a wrapper round Python may print first
                if line.endswith(GREETING):
                    self.has_started = True
                    break
                self._add_output(line)
            self.log.read(pipe)

    def _read_output(self) -> None:
        with cast(BufferedReader, self._child.stderr) as pipe:
            while data := pipe.read1():
                self._add_output(data)

    def _add_output(self, data: bytes) -> None:
        self.output += data
        del self.output[:-MOST_OUTPUT_BYTES]
        self.printed += len(data)
