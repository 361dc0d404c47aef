"""Notices when a script begins to change files. From then on it must run as plain Python would."""

import linecache
import os
import re
import stat
import sys
import time
from contextlib import suppress
from functools import lru_cache
from types import FrameType
from typing import Any

from .places import is_own, own_frames

_WRITING = os.O_WRONLY | os.O_RDWR
# Python's audit events. Another process may write anything.
_CHANGES = {
    *("open", "os.mkdir", "os.remove", "os.rename", "os.rmdir", "os.truncate", "sqlite3.connect"),
    *("os.fork", "os.forkpty", "os.posix_spawn", "os.spawn", "os.system", "subprocess.Popen"),
}
_WORKERS = {  # modules that start Python anew
    *("multiprocessing.popen_spawn_posix", "multiprocessing.popen_spawn_win32"),
    *("multiprocessing.popen_forkserver", "joblib", "loky"),
}
_READS_A_CLOCK = re.compile(r"\b(time|monotonic|perf_counter|default_timer|now)(_ns)?\(")


class SideEffects:
    """Whether the script has written to a file, or started a process."""

    def __init__(self) -> None:
        self.seen = self.has_forked = False
        self._sleep = time.sleep

    def watch(self) -> None:
        """Call it just before the script's first line."""

        def on_event(event: str, arguments: Any) -> None:
            if event == "os.fork" or (event == "import" and arguments[0] in _WORKERS):
                self.has_forked = True
            if event in _CHANGES and not self.seen:
                self.seen = not (
                    _is_harmless(event, arguments) or _is_library_loading(sys._getframe(1))
                )

        if hasattr(sys, "addaudithook"):
            sys.addaudithook(on_event)
        else:  # before Python 3.8 there is no telling
            self.seen = True
        time.sleep = self._sleep_unless_idle  # type: ignore[assignment]

    def have_begun(self) -> bool:
        return self.seen or _holds_file_for_writing()

    def _sleep_unless_idle(self, seconds: float) -> None:
        """Scripts pause so that people can watch. Such a pause goes only if nothing could tell."""
        file = sys._getframe(1).f_code.co_filename
        is_idle = is_own(file) and _is_alone() and not self.have_begun()
        self._sleep(0 if is_idle and not _reads_a_clock(file, len(sys.modules)) else seconds)


@lru_cache(maxsize=16)
def _reads_a_clock(file: str, modules_loaded: int) -> bool:
    """Whether `file` does, or any of the user's modules."""
    modules = (getattr(each, "__dict__", {}).get("__file__") for each in list(sys.modules.values()))
    files = [file, *(each for each in modules if isinstance(each, str) and is_own(each))]
    return any(_READS_A_CLOCK.search("".join(linecache.getlines(each))) for each in files)


def _is_harmless(event: str, arguments: Any) -> bool:
    if event == "open":
        return not arguments[2] & _WRITING or arguments[0] == os.devnull
    return event == "os.mkdir" and os.path.isdir(arguments[0])  # noqa: PTH112 - it may be bytes


def _is_library_loading(frame: "FrameType | None") -> bool:
    """An import writes bytecode and caches, which are not the user's files."""
    while frame and not is_own(frame.f_code.co_filename):
        if frame.f_code.co_filename.startswith("<frozen importlib"):
            return True
        frame = frame.f_back
    return False


def _holds_file_for_writing() -> bool:
    """A library in C, such as HDF5, opens its files with no audit event."""
    if sys.platform == "win32":
        return False
    import fcntl

    for descriptor in range(3, 256):
        with suppress(OSError):
            is_writable = fcntl.fcntl(descriptor, fcntl.F_GETFL) & _WRITING
            if is_writable and stat.S_ISREG(os.fstat(descriptor).st_mode):
                return True
    return False


def _is_alone() -> bool:
    """Whether just one thread is in the script's own code."""
    return sum(bool(own_frames(frame)) for frame in sys._current_frames().values()) == 1
