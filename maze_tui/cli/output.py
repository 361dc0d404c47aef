"""What the commands share for talking to a terminal or a pipe."""

import codecs
import json
import os
import shutil
import signal
import sys
import time
from argparse import Namespace
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from typing import IO, TYPE_CHECKING, Any

from maze_tui.drawing.text_buffer import TextBuffer, terminal_colours
from maze_tui.text import spelled
from maze_tui.user_learners.interrupting import interruptible

if TYPE_CHECKING:
    from rich.progress import Progress

PROGRESS_SECONDS = 0.2
QUIET_SECONDS = 0.5  # a job that ends sooner shows no progress bar
ENDING_SIGNALS = ("SIGINT", "SIGTERM", "SIGHUP")


class Signalled(BaseException):
    """The exception that ends a command on a signal. `status` is its exit status."""

    def __init__(self, number: int) -> None:
        self.status = 128 + number


def needs_ascii(stream: IO[str]) -> bool:
    """Return whether the terminal may not take UTF-8, which Python writes even in LC_ALL=C."""
    encoding = codecs.lookup(getattr(stream, "encoding", None) or "utf-8").name
    return encoding != "utf-8" or os.environ.get("LC_ALL") in ("C", "POSIX")


def _is_stderr_ascii() -> bool:
    return needs_ascii(sys.stderr) or "--ascii" in sys.argv


def is_in_notebook() -> bool:
    """Return whether this is a cell's `!command`, whose pty has no screen or keyboard."""
    setting = os.environ.get  # these are what ipykernel sets
    is_set_by_kernel = (setting("TERM"), setting("GIT_PAGER")) == ("xterm-color", "cat")
    return is_set_by_kernel or "JPY_PARENT_PID" in os.environ


def is_terminal(stream: IO[str] | None) -> bool:
    is_dumb = os.environ.get("TERM") in ("dumb", "unknown") or is_in_notebook()
    return bool(stream and stream.isatty()) and not is_dumb


def output_buffer(arguments: Namespace) -> TextBuffer:
    width = max(60, min(100, shutil.get_terminal_size((101, 24)).columns - 1))
    colours = terminal_colours() if is_terminal(sys.stdout) else 0
    return TextBuffer(width, ascii=arguments.ascii or needs_ascii(sys.stdout), colours=colours)


def styled_text(buffer: TextBuffer) -> str:
    """Return the buffer as it is printed: in colour, if the terminal has any."""
    if not buffer.colours:
        return buffer.text
    from rich.color import ColorSystem
    from rich.style import Style

    system = ColorSystem.EIGHT_BIT if buffer.colours == 256 else ColorSystem.STANDARD
    return "".join(
        "".join(Style.parse(style).render(text, color_system=system) for text, style in line) + "\n"
        for line in buffer.lines
    )


def hide_progress() -> None:
    _BAR.hide()


def warn(message: str) -> None:
    hide_progress()
    line = spelled(f"maze-tui: {message}", _is_stderr_ascii())
    with suppress(OSError):
        print(line, file=sys.stderr, flush=True)


def json_line(data: dict[str, Any]) -> str:
    return json.dumps(data, allow_nan=False) + "\n"


class LongJob:
    """A job's progress bar and signal handler. Call it with the share that is done.

    So a signal never lands in the middle of our own work. A second one does.
    """

    def __init__(self) -> None:
        self.signal: int | None = None  # the first that was caught
        self._due = time.monotonic() + QUIET_SECONDS
        self._interrupt: Callable[[BaseException], None] = lambda error: None

    def __call__(self, share: float, text: str) -> None:
        self.raise_if_signalled()
        self.show(share, text)

    def show(self, share: float, text: str) -> None:
        if time.monotonic() > self._due and is_terminal(sys.stderr):
            self._due = time.monotonic() + PROGRESS_SECONDS
            _BAR.show(share, text)

    def raise_if_signalled(self) -> None:
        if self.signal:
            raise Signalled(self.signal)

    def catch(self, number: int, frame: object) -> None:
        if self.signal and number != getattr(signal, "SIGHUP", None):  # a hang-up comes twice
            raise Signalled(number)
        self.signal = self.signal or number
        self._interrupt(Signalled(self.signal))  # pdb would swallow a KeyboardInterrupt

    @contextmanager
    def breaking_into(self, user_files: Collection[str]) -> Iterator[None]:
        """In this block, a signal also ends a call into the user's files, however stuck."""
        try:
            with interruptible(user_files) as self._interrupt:
                if self.signal:
                    self._interrupt(Signalled(self.signal))
                yield
        except KeyboardInterrupt:
            raise Signalled(self.signal or signal.SIGINT) from None


@contextmanager
def catching(handler: Callable[[int, Any], None], names: Collection[str]) -> Iterator[None]:
    """Give `handler` those of the named signals that exist here, and that are not ignored."""
    numbers = [getattr(signal, name) for name in names if hasattr(signal, name)]
    heeded = [number for number in numbers if signal.getsignal(number) != signal.SIG_IGN]
    found = {number: signal.signal(number, handler) for number in heeded}
    try:
        yield
    finally:
        hide_progress()
        for number, earlier in found.items():
            signal.signal(number, earlier)


@contextmanager
def long_job() -> Iterator[LongJob]:
    with catching((job := LongJob()).catch, ENDING_SIGNALS):
        yield job


@contextmanager
def ending_on_signal(user_files: Collection[str]) -> Iterator[None]:
    """Let a signal end the block, even in user's code that catches every error."""
    if not user_files:
        yield
        return
    with long_job() as job, job.breaking_into(user_files):
        yield
        job.raise_if_signalled()


class _ProgressBar:
    """The one progress bar, which a warning clears first. A dropped link makes writes fail."""

    _progress: "Progress | None" = None

    def show(self, share: float, text: str) -> None:
        with suppress(OSError):
            progress = self._progress = self._progress or self._start()
            text = spelled(text, _is_stderr_ascii())
            progress.update(progress.task_ids[0], completed=share, description=text, refresh=True)

    def hide(self) -> None:
        progress, self._progress = self._progress, None
        if progress:
            with suppress(OSError):
                progress.stop()

    def _start(self) -> "Progress":
        from rich.console import Console
        from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn

        bar = [] if _is_stderr_ascii() else [BarColumn(24)]
        progress = Progress(
            *bar,
            TaskProgressColumn(),
            TextColumn("{task.description}", markup=False),
            console=Console(stderr=True),
            auto_refresh=False,
            transient=True,
            redirect_stdout=False,
            redirect_stderr=False,
        )
        progress.add_task("", total=1)
        progress.start()
        progress.console.show_cursor()  # or a kill would leave it hidden
        return progress


_BAR = _ProgressBar()
