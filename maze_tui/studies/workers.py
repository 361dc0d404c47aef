"""Jobs on every core, in processes that can be stopped at once and never outlive us.

The ready-made pools give up every job when one worker dies, and cannot end a single job.
So loky only counts the cores and starts the processes, which it does without running the
user's main script again.
"""

import os
import pickle
import signal
import sys
import threading
import time
import traceback
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, redirect_stderr, suppress
from dataclasses import dataclass
from multiprocessing.connection import Connection, Pipe, wait
from pathlib import Path
from queue import SimpleQueue
from typing import Any, Generic, NamedTuple, TypeVar

from maze_tui.errors import InputError
from maze_tui.language import _
from maze_tui.user_learners.interrupting import user_frames

Job = TypeVar("Job")
Result = TypeVar("Result")

HEARTBEAT_SECONDS = 0.25
WINDOWS_WORKERS = 60  # Windows can wait on 63 handles at once

# In a worker: the user's source files. A job is stuck while one call into them goes on.
watched_files: set[str] = set()


class WorkerDied(NamedTuple):
    """The result of a job whose process ended."""

    status: int  # as an exit status; minus the signal's number, if one ended it


class WorkerHung(NamedTuple):
    """The result of a job that timed out."""

    place: str  # FILE:LINE, if known


class _Heartbeat(NamedTuple):
    """A worker's sign of life, with the line at which it is stuck, if it is."""

    stuck_at: str


class _Fault(NamedTuple):
    """The traceback of a fault of ours in a worker."""

    trace: str


@dataclass
class _Worker(Generic[Job]):
    """A worker process, and what it is doing."""

    process: Any
    job: Job | None = None  # None until it has started up
    stuck_for: float = 0.0
    stuck_at: str = ""
    is_dead: bool = False


class Workers(Generic[Job, Result]):
    """A pool of processes. `timeout_of(job)` is the seconds for which that job may be stuck."""

    def __init__(
        self,
        work: Callable[[Job], Result],
        jobs: Iterable[Job],
        count: int,
        timeout_of: Callable[[Job], float],
    ) -> None:
        self._work, self._jobs, self._timeout_of = pickle.dumps(work), iter(jobs), timeout_of
        self._workers: dict[Any, _Worker[Job]] = {}
        self._looked_at = time.monotonic()
        for _number in range(min(count, WINDOWS_WORKERS) if sys.platform == "win32" else count):
            self._start()

    def collect(self, timeout: float) -> Iterator[tuple[Job, Result | WorkerDied | WorkerHung]]:
        """The jobs that end within `timeout` seconds. Their workers get new ones."""
        yield from self._lost_jobs()
        for pipe in wait(list(self._workers), timeout):
            try:
                if pipe in self._workers:  # its job may have been cancelled meanwhile
                    yield from self._hear(pipe)
            except (EOFError, OSError):
                # Told only at the next call: a signal that ended it may be ending us too.
                self._workers[pipe].is_dead = True

    def cancel(self, is_unwanted: Callable[[Job], bool]) -> None:
        for pipe, worker in list(self._workers.items()):
            if worker.job is not None and is_unwanted(worker.job):
                self._end(pipe)
                self._start()

    def stop(self) -> None:
        for pipe in list(self._workers):
            self._end(pipe)

    def _hear(self, pipe: Any) -> Iterator[tuple[Job, Result]]:
        worker, message = self._workers[pipe], pipe.recv()
        if isinstance(message, _Fault):
            raise RuntimeError(f"in a worker: {message.trace}")
        if isinstance(message, _Heartbeat):
            worker.stuck_at = message.stuck_at
            if not message.stuck_at:
                worker.stuck_for = 0.0
            return
        finished, worker.job = worker.job, None
        if finished is None:
            pipe.send_bytes(self._work)
        else:
            yield finished, message
        worker.job, worker.stuck_for, worker.stuck_at = next(self._jobs, None), 0.0, ""
        if worker.job is None:
            self._end(pipe)
        else:
            pipe.send(worker.job)

    def _lost_jobs(self) -> Iterator[tuple[Job, WorkerDied | WorkerHung]]:
        earlier, self._looked_at = self._looked_at, time.monotonic()
        # Time in which we were suspended, or not listening, is not held against a worker.
        passed = min(self._looked_at - earlier, 2 * HEARTBEAT_SECONDS)
        for pipe, worker in list(self._workers.items()):
            worker.stuck_for += passed
            is_hung = worker.job is not None and worker.stuck_for > self._timeout_of(worker.job)
            if pipe in self._workers and (worker.is_dead or is_hung):
                status = self._end(pipe)
                if worker.job is None:
                    raise InputError(_("a worker process ended as soon as it started"))
                self._start()
                yield (
                    worker.job,
                    WorkerDied(status) if worker.is_dead else WorkerHung(worker.stuck_at),
                )

    def _start(self) -> None:
        from loky.backend.process import LokyProcess

        try:
            ours, theirs = Pipe()
            process = LokyProcess(
                target=_serve, args=(theirs,), daemon=True, env={"OPENBLAS_NUM_THREADS": "1"}
            )
            # The helpers that start with it need a real stderr, which Textual replaces.
            with theirs, redirect_stderr(sys.__stderr__), _interrupts_held():
                process.start()
                self._workers[ours] = _Worker(process)
        except KeyboardInterrupt:
            self.stop()
            raise
        except OSError as error:
            self.stop()
            raise InputError(
                _("cannot start a worker process: {reason}", reason=error.strerror)
            ) from error

    def _end(self, pipe: Any) -> int:
        process = self._workers.pop(pipe).process
        if process.is_alive():
            with suppress(OSError):
                os.kill(process.pid, getattr(signal, "SIGKILL", signal.SIGTERM))
        process.join()
        pipe.close()
        return int(process.exitcode)


def core_count() -> int:
    """Return how many cores may be used, within a container's quota too."""
    from loky import cpu_count

    return int(cpu_count())


@contextmanager
def _interrupts_held() -> Iterator[None]:
    """Block SIGINT, which a new worker inherits: so ctrl+c reaches only us, and we stop it."""
    if sys.platform == "win32":
        yield
        return
    from multiprocessing import resource_tracker

    from loky.backend import resource_tracker as loky_tracker

    resource_tracker.ensure_running()  # if they started with the worker, they would lift the hold
    loky_tracker.ensure_running()
    held = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, held)


def _serve(pipe: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if hasattr(os, "nice"):
        os.nice(5)  # keys on the screen come first
    for stream in 0, 1, 2:  # a learner's prints would land on the screen, or in the JSON
        os.dup2(os.open(os.devnull, os.O_RDWR), stream)
    lock = threading.Lock()

    def send(message: object) -> None:
        with lock:
            pipe.send(message)

    inbox: SimpleQueue[bytes] = SimpleQueue()
    send(None)
    threading.Thread(target=_listen, args=(pipe, inbox, send), daemon=True).start()
    try:
        work = pickle.loads(inbox.get())
        while True:
            send(work(pickle.loads(inbox.get())))
    except Exception:
        send(_Fault(traceback.format_exc()))


def _listen(pipe: Connection, inbox: SimpleQueue[bytes], send: Callable[[object], None]) -> None:
    """Take in jobs, tell the parent whether the present one moves, and end with the parent."""
    last_call = None
    try:
        while True:
            if pipe.poll(HEARTBEAT_SECONDS):
                inbox.put(pipe.recv_bytes())
                continue
            frame = sys._current_frames()[threading.main_thread().ident or 0]
            own = user_frames(frame, watched_files)
            earlier, last_call = last_call, own[-1] if own else None
            if own and last_call is earlier:
                send(_Heartbeat(f"{Path(own[0].f_code.co_filename).name}:{own[0].f_lineno}"))
            else:
                send(_Heartbeat(""))
    finally:
        os._exit(1)
