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

from maze_tui.drawing.sheet import Sheet, terminal_colours
from maze_tui.text import spelled
from maze_tui.training.own.stuck import interruptible

if TYPE_CHECKING:
    from rich.progress import Progress

REDRAW_SECONDS = 0.2
QUIET_SECONDS = 0.5  # a job that ends sooner shows no progress bar
ENDING_SIGNALS = ("SIGINT", "SIGTERM", "SIGHUP")


class Signalled(BaseException):
    def __init__(self, number: int) -> None:
        self.status = 128 + number


def needs_ascii(stream: IO[str]) -> bool:
    """Under LC_ALL=C Python writes UTF-8 all the same, but the terminal may not take it."""
    encoding = codecs.lookup(getattr(stream, "encoding", None) or "utf-8").name
    return encoding != "utf-8" or os.environ.get("LC_ALL") in ("C", "POSIX")


def _is_stderr_ascii() -> bool:
    return needs_ascii(sys.stderr) or "--ascii" in sys.argv


def is_in_notebook() -> bool:
    """Jupyter runs a cell's `!command` on a pseudo-terminal that has no screen and no keyboard."""
    setting = os.environ.get  # these are what ipykernel sets
    is_set_by_kernel = (setting("TERM"), setting("GIT_PAGER")) == ("xterm-color", "cat")
    return is_set_by_kernel or "JPY_PARENT_PID" in os.environ


def is_terminal(stream: IO[str] | None) -> bool:
    is_dumb = os.environ.get("TERM") in ("dumb", "unknown") or is_in_notebook()
    return bool(stream and stream.isatty()) and not is_dumb


def output_sheet(arguments: Namespace) -> Sheet:
    width = max(60, min(100, shutil.get_terminal_size((101, 24)).columns - 1))
    colours = terminal_colours() if is_terminal(sys.stdout) else 0
    return Sheet(width, ascii=arguments.ascii or needs_ascii(sys.stdout), colours=colours)


def styled_text(sheet: Sheet) -> str:
    """The sheet as it is printed: in colour, if the terminal has any."""
    if not sheet.colours:
        return sheet.text
    from rich.color import ColorSystem
    from rich.style import Style

    system = ColorSystem.EIGHT_BIT if sheet.colours == 256 else ColorSystem.STANDARD
    return "".join(
        "".join(Style.parse(style).render(text, color_system=system) for text, style in line) + "\n"
        for line in sheet.lines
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
    """Call it with the share that is done. That draws a bar, and is where a signal takes effect.

    So a signal never lands in the middle of our own work. A second one does.
    """

    def __init__(self) -> None:
        self.signal: int | None = None  # the first that was caught
        self._due = time.monotonic() + QUIET_SECONDS
        self._interrupt: Callable[[BaseException], None] = lambda error: None

    def __call__(self, share: float, text: str) -> None:
        self.heed()
        self.show(share, text)

    def show(self, share: float, text: str) -> None:
        if time.monotonic() > self._due and is_terminal(sys.stderr):
            self._due = time.monotonic() + REDRAW_SECONDS
            _BAR.show(share, text)

    def heed(self) -> None:
        if self.signal:
            raise Signalled(self.signal)

    def catch(self, number: int, frame: object) -> None:
        if self.signal and number != getattr(signal, "SIGHUP", None):  # a hang-up comes twice
            raise Signalled(number)
        self.signal = self.signal or number
        self._interrupt(Signalled(self.signal))  # pdb would swallow a KeyboardInterrupt

    @contextmanager
    def breaking_into(self, own_files: Collection[str]) -> Iterator[None]:
        """In this block, a signal also ends a call into the user's files, however stuck."""
        try:
            with interruptible(own_files) as self._interrupt:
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
def ending_on_signal(own_files: Collection[str]) -> Iterator[None]:
    """For work with nothing to save. A signal ends it, even if the user's code catches errors."""
    if not own_files:
        yield
        return
    with long_job() as job, job.breaking_into(own_files):
        yield
        job.heed()


class _ProgressBar:
    """There is one, so that a warning can clear it first. A dropped link makes writes fail."""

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
