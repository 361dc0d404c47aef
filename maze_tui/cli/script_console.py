"""The terminal's side of a script that is being recorded: its progress, prompts and signals."""

import os
import re
import signal
import sys
import time
from contextlib import suppress

from maze_tui.cli.output import (
    ENDING_SIGNALS,
    LongJob,
    catching,
    hide_progress,
    is_in_notebook,
    warn,
)
from maze_tui.debugger.printed import plain_text, printed
from maze_tui.debugger.process import ScriptProcess
from maze_tui.debugger.script_run import Result, ScriptRun
from maze_tui.language import _, ngettext
from maze_tui.text import printable

TICK_SECONDS = 0.02
WAITING_SECONDS = 0.15  # with no move for so long, it may be waiting for an answer
ASKING_SECONDS = 1.5  # after one question, another may follow
MOST_SHOWN_BYTES = 3_000  # at a time
INTERRUPTS_UNTIL_KILL = 3


def may_read_input() -> bool:
    """Return whether a script may have stdin: not in a notebook, and not in the background."""
    if not (sys.stdin and sys.stdin.isatty()):
        return True
    with suppress(OSError, AttributeError):  # there may be no job control
        if os.tcgetpgrp(0) != os.getpgrp():
            return False
    return not is_in_notebook()


class ScriptConsole:
    """The console of a running script, while the screen is not open."""

    def __init__(self, most_moves: int) -> None:
        self._most_moves = most_moves
        self._has_keyboard = bool(sys.stdin and sys.stdin.isatty())
        self._signals: list[int] = []  # not yet passed on
        self._interrupts = 0
        self._moves, self._show_at, self._busy_until = 0, time.monotonic() + WAITING_SECONDS, 0.0
        self._shown = 0  # bytes of output
        self._process: ScriptProcess | None = None
        self._has_warned = False

    def attend(self, script: ScriptRun, job: LongJob) -> Result:
        """Return once the script has been checked to its end, or has something for the screen."""
        self._job = job
        with catching(self._catch, [*ENDING_SIGNALS, "SIGTSTP"]):
            while script.is_running:
                if process := script.process:
                    self._on_tick(process)
                is_busy = time.monotonic() < self._busy_until or self._interrupts or job.signal
                if script.result and script.is_watched and not is_busy:
                    break
                script.wait(TICK_SECONDS)
        if script.error:
            raise script.error
        assert script.result
        return script.result

    def send(self, number: int) -> None:
        """Pass a signal on to the script."""
        self._signals.append(number)

    def _catch(self, number: int, frame: object) -> None:
        self.send(number)
        if number not in (signal.SIGINT, getattr(signal, "SIGTSTP", None)):
            self._job.signal = self._job.signal or number  # we end too, once all is saved

    def _on_tick(self, process: ScriptProcess) -> None:
        if process is not self._process:
            self._process, self._shown, self._interrupts = process, 0, 0
        while self._signals:
            self._pass_on(self._signals.pop(0), process)
        if "running_on" in process.log.events and not self._has_warned:
            self._has_warned = True
            warn(_("the recording is full. The script may write files, so it runs on to its end."))
        now = time.monotonic()
        if process.wants_input:
            self._busy_until = now + ASKING_SECONDS
            process.permit_input()
        if process.log.move_count != self._moves or not self._has_keyboard:
            self._moves, self._show_at = process.log.move_count, now + WAITING_SECONDS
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
        moves = min(process.log.move_count, self._most_moves)
        done = ngettext("{count:,} move", "{count:,} moves", moves)
        last_line = "".join(printed(process.output[-300:]).lines[-1:])
        self._job.show(moves / self._most_moves, f"{done}  {last_line[:60]}")

    def _show_output(self, process: ScriptProcess) -> None:
        """Print what the script has printed since this was last called."""
        hide_progress()
        count, output = process.printed, process.output
        if new := min(count - self._shown, MOST_SHOWN_BYTES):
            self._shown = count
            text = re.sub(r"[^\n\r\t]+", lambda run: printable(run[0]), plain_text(output[-new:]))
            with suppress(OSError):  # the link may have dropped
                print(text, end="", file=sys.stderr, flush=True)
