"""The terminal's side of a script that is being recorded: its progress, prompts and signals."""

import os
import re
import signal
import sys
import time
from contextlib import suppress

from maze_tui.cli.output import LongJob, hide_progress, is_in_notebook, warn
from maze_tui.debugger.launch import output_lines, plain_text
from maze_tui.debugger.process import ScriptProcess
from maze_tui.language import _, ngettext
from maze_tui.text import printable

WAITING_SECONDS = 0.15  # with no move for so long, it may be waiting for an answer
MOST_SHOWN_BYTES = 3_000  # in that time
INTERRUPTS_UNTIL_KILL = 3


class ScriptConsole:
    """The console of a running script. `catch` takes signals, and `on_tick` the process."""

    def __init__(self, job: LongJob, most_moves: int) -> None:
        self._job, self._most_moves = job, most_moves
        self._has_keyboard = bool(sys.stdin and sys.stdin.isatty())
        self._signals: list[int] = []  # not yet passed on
        self._interrupts = 0
        self._moves, self._show_at = 0, time.monotonic() + WAITING_SECONDS
        self._shown = 0  # bytes of output
        self._has_warned = False

    @property
    def may_read_input(self) -> bool:
        """Whether the script may have stdin: not in a notebook, and not in the background."""
        if not self._has_keyboard:
            return True
        with suppress(OSError, AttributeError):  # there may be no job control
            if os.tcgetpgrp(0) != os.getpgrp():
                return False
        return not is_in_notebook()

    def catch(self, number: int, frame: object) -> None:
        self._signals.append(number)
        if number not in (signal.SIGINT, getattr(signal, "SIGTSTP", None)):
            self._job.signal = self._job.signal or number  # we end too, once all is saved

    def on_tick(self, process: ScriptProcess) -> None:
        while self._signals:
            self._pass_on(self._signals.pop(0), process)
        if "running_on" in process.events and not self._has_warned:
            self._has_warned = True
            warn(_("the recording is full. The script may write files, so it runs on to its end."))
        now = time.monotonic()
        if process.move_count != self._moves or not self._has_keyboard:
            self._moves, self._show_at = process.move_count, now + WAITING_SECONDS
            self._show_progress(process)
        elif now >= self._show_at:
            self._show_at = now + WAITING_SECONDS
            self._show_output(process)

    def _pass_on(self, number: int, process: ScriptProcess) -> None:
        if number == getattr(signal, "SIGTSTP", None):  # ctrl+z stops both, and fg wakes both
            hide_progress()
            process.send_signal(signal.SIGSTOP)
            os.kill(os.getpid(), signal.SIGSTOP)
            process.send_signal(signal.SIGCONT)
            return
        process.was_signalled = True
        process.send_signal(number)
        self._interrupts += number == signal.SIGINT
        if number != signal.SIGINT:
            process.kill_after_grace()
        elif self._interrupts == INTERRUPTS_UNTIL_KILL - 1:
            warn(_("the script is still running. One more ctrl+c kills it."))
        elif self._interrupts == INTERRUPTS_UNTIL_KILL:
            process.kill()

    def _show_progress(self, process: ScriptProcess) -> None:
        moves = min(process.move_count, self._most_moves)
        done = ngettext("{count:,} move", "{count:,} moves", moves)
        last_line = "".join(output_lines(process.output[-300:])[-1:])
        self._job.show(moves / self._most_moves, f"{done}  {last_line[:60]}")

    def _show_output(self, process: ScriptProcess) -> None:
        """Print what the script has printed since this was last called."""
        hide_progress()
        printed, output = process.printed, process.output
        if new := min(printed - self._shown, MOST_SHOWN_BYTES):
            self._shown = printed
            text = re.sub(r"[^\n\r\t]+", lambda run: printable(run[0]), plain_text(output[-new:]))
            with suppress(OSError):  # the link may have dropped
                print(text, end="", file=sys.stderr, flush=True)
