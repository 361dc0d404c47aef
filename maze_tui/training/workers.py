"""Jobs on every core, in processes that can be stopped at once and never outlive us."""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, redirect_stderr, suppress
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess
from typing import Any, Generic, TypeVar

from maze_tui.errors import InputError

Job = TypeVar("Job")
Result = TypeVar("Result")


def core_count() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


class Workers(Generic[Job, Result]):
    """The standard pools cannot stop a running job, or hang when a worker dies."""

    def __init__(self, work: Callable[[Job], Result], jobs: Iterable[Job], count: int) -> None:
        self._work, self._jobs = work, iter(jobs)
        self._busy: dict[Any, BaseProcess] = {}
        context = multiprocessing.get_context("spawn")  # a fork would share our signal handlers
        # The helper that multiprocessing starts needs a real stderr, which Textual replaces.
        with _interrupts_ignored(), redirect_stderr(sys.__stderr__):
            for _ in range(count):
                ours, theirs = context.Pipe()
                process = context.Process(target=_serve, args=(theirs,), daemon=True)
                try:
                    process.start()
                except OSError as error:
                    self.stop()
                    raise InputError(f"cannot start a worker process: {error.strerror}") from error
                self._busy[ours] = process
                theirs.close()

    def collect(self, timeout: float) -> Iterator[Result]:
        """The results that arrive within `timeout` seconds. Their workers get new jobs."""
        ready: list[Any] = wait(list(self._busy), timeout)
        for pipe in ready:
            try:
                message = pipe.recv()
            except (EOFError, OSError):
                raise InputError("a worker process died before it finished its run") from None
            if isinstance(message, InputError):
                raise message
            job = next(self._jobs, None)
            if job is None:
                self._end(pipe)
            else:
                pipe.send(job if message is not None else (self._work, job))
            if message is not None:
                yield message

    def stop(self) -> None:
        for pipe in list(self._busy):
            self._end(pipe)

    def _end(self, pipe: Any) -> None:
        process = self._busy.pop(pipe)
        process.kill()
        process.join()
        pipe.close()


@contextmanager
def _interrupts_ignored() -> Iterator[None]:
    """Workers inherit this, so ctrl+c reaches only us, and we stop them."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)


def _serve(pipe: Connection) -> None:
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    if hasattr(os, "nice"):
        os.nice(5)  # keys on the screen come first
    for stream in 1, 2:  # a learner's prints would land on the screen, or in the JSON
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
    with suppress(EOFError, OSError):
        try:
            pipe.send(None)
            work, job = pipe.recv()
            while True:
                pipe.send(work(job))
                job = pipe.recv()
        except InputError as error:
            pipe.send(error)


def _exit_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent
    parent.join()
    os._exit(1)
