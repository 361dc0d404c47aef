"""A script that runs in the background, is checked as it goes, and can be run again."""

import signal
import threading
import time
from collections.abc import Callable
from typing import NamedTuple

from maze_tui.debugger.diagnosis import Diagnosis
from maze_tui.debugger.findings import Stated
from maze_tui.debugger.process import ScriptProcess
from maze_tui.debugger.recording import Recording
from maze_tui.debugger.trace import Trace

FIRST_CHECK_SECONDS = 1.2  # most scripts have ended by then
LEAST_REST, REST_FACTOR = 0.3, 5  # checking takes at most a sixth of the time

Record = Callable[..., Trace]  # `record_script`, with all but its `on_tick`


class Result(NamedTuple):
    """The check of the script so far. It has no recording if no table was seen."""

    diagnosis: Diagnosis
    recording: Recording | None
    is_final: bool


class ScriptRun:
    """The latest run of a script. Only one that `is_watched` is checked before it has ended."""

    def __init__(self, record: Record, stated: Stated, is_watched: bool) -> None:
        self._record, self._stated, self.is_watched = record, stated, is_watched
        self.process: ScriptProcess | None = None
        self.result: Result | None = None
        self.error: BaseException | None = None
        self._thread: threading.Thread | None = None
        self.start()

    @property
    def is_running(self) -> bool:
        """Whether the script, or its last check, is still under way."""
        return bool(self._thread and self._thread.is_alive())

    @property
    def wants_input(self) -> bool:
        return bool(self.process and self.process.wants_input)

    def start(self) -> None:
        """Run the file as it now is. A run that is under way gets a ctrl+c first."""
        earlier, self.error = self._thread, None
        self._thread = threading.Thread(target=self._work, args=(earlier,), daemon=True)
        self._thread.start()

    def wait(self, seconds: float) -> None:
        assert self._thread
        self._thread.join(seconds)

    @property
    def _is_latest(self) -> bool:
        return threading.current_thread() is self._thread

    def _work(self, earlier: threading.Thread | None) -> None:
        if earlier:
            earlier.join()
        self._check_at, self._checked_size = time.monotonic() + FIRST_CHECK_SECONDS, 0
        try:
            trace = self._record(on_tick=self._on_tick) if self._is_latest else None
            self.process = None
            if trace:
                self._check(trace, is_final=True)
        except BaseException as error:  # for the main thread to raise, or to show
            self.process, self.error = None, error if self._is_latest else None

    def _on_tick(self, process: ScriptProcess, so_far: Callable[[], Trace]) -> None:
        self.process, began = process, time.monotonic()
        if not self._is_latest and not process.was_signalled:
            process.was_signalled = True
            process.send_signal(signal.SIGINT)
            process.kill_after_grace()
        size = len(process.log.writes)
        if self.is_watched and began >= self._check_at and size > self._checked_size:
            self._check(so_far(), is_final=False)
            rest = max(LEAST_REST, REST_FACTOR * (time.monotonic() - began))
            self._check_at, self._checked_size = time.monotonic() + rest, size

    def _check(self, trace: Trace, is_final: bool) -> None:
        if not self._is_latest:
            return
        diagnosis = Diagnosis(trace, self._stated)
        recording = Recording(diagnosis, is_growing=not is_final) if diagnosis.training else None
        if recording and self.is_watched:
            recording.prepare()
        if self._is_latest and (recording or is_final):
            self.result = Result(diagnosis, recording, is_final)
