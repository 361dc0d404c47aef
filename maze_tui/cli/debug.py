"""`maze-tui debug`: record a script, check it, and show what was found."""

import os
import signal
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

from maze_tui.cli.debug_report import print_diagnosis, report
from maze_tui.cli.output import is_terminal, long_job, warn
from maze_tui.cli.script_console import ScriptConsole, may_read_input
from maze_tui.cli.watch import NOT_SAVED, show
from maze_tui.debugger.findings import RULES, Stated
from maze_tui.debugger.launch import MOST_MOVES, record_script
from maze_tui.debugger.recording import Recording
from maze_tui.debugger.script_run import Result, ScriptRun
from maze_tui.errors import InputError
from maze_tui.files import check_distinct, check_output, user_path
from maze_tui.language import N_, _
from maze_tui.learners.options import Option
from maze_tui.training.autosave import RunSaver
from maze_tui.training.saved import peek
from maze_tui.training.search.conditions import parse_condition

SUMMARY = N_(
    "Run your own script or notebook, and check how it works out its table. The exit status "
    "is 1 for a bug, 0 if every line that learns was checked and none has one, and 2 otherwise."
)
USAGE = "SCRIPT.py|NOTEBOOK.ipynb [options] [-- ARGS]"
COMMON = ("--report", "--json", "--python", "--table", "--rule", "--max-moves")
EXAMPLES = """
  maze-tui debug agent.py
  maze-tui debug agent.py --report -- --episodes 500
  maze-tui debug lab3.ipynb --python ~/envs/rl/bin/python
"""
STATED_ETA, STATED_GAMMA = Option("eta", 0.1, low=1e-12, high=1), Option("gamma", 1.0, high=1)
CAN_SHARE_KEYBOARD = sys.platform != "win32"  # between the screen and a running script
RECORDED_MOVES = Option("max-moves", MOST_MOVES, low=1, high=5_000_000)


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("script", type=user_path, metavar="SCRIPT", help=_("a .py or .ipynb file"))
    add("--report", action="store_true", help=_("print the findings, with no screen"))
    add("--json", action="store_true", help=_("print the findings as JSON"))
    add(
        "--python",
        type=os.path.expanduser,
        metavar="PATH",
        help=_("the Python that runs the script"),
    )
    add("--table", metavar="NAME", help=_("the table to check (Q1,Q2 for Double Q)"))
    add(
        "--rule",
        choices=RULES,
        metavar="NAME",
        help=_("the rule that it should follow: {rules}", rules=", ".join(RULES)),
    )
    add("--eta", "--alpha", metavar="X", help=_("the η that it should use"))
    add("--gamma", metavar="X", help=_("the γ that it should use"))
    add(
        "--max-moves",
        metavar="N",
        help=_(
            "stop the script after N moves (by default {count:,} are recorded)", count=MOST_MOVES
        ),
    )
    add("--until", metavar="CONDITION", help=_("go to the first move at which this holds"))
    add("--save", type=user_path, metavar="FILE", help=_("keep the recording in FILE"))


def run(arguments: Namespace) -> int:
    stated = Stated(
        arguments.rule,
        None if arguments.eta is None else float(STATED_ETA.parse(arguments.eta)),
        None if arguments.gamma is None else float(STATED_GAMMA.parse(arguments.gamma)),
        [name.strip() for name in arguments.table.split(",")] if arguments.table else (),
    )
    if arguments.save:
        _check_save(arguments.save, arguments.force)
    check_distinct([arguments.save], [arguments.script, *arguments.script_arguments])
    is_watched = is_terminal(sys.stdin) and is_terminal(sys.stdout)
    is_watched = is_watched and not (arguments.json or arguments.report)
    asked = None if arguments.max_moves is None else int(RECORDED_MOVES.parse(arguments.max_moves))
    # A condition may name a state that the script has yet to meet.
    is_live = is_watched and arguments.until is None and CAN_SHARE_KEYBOARD
    record = partial(
        record_script,
        arguments.script,
        arguments.script_arguments,
        python=arguments.python,
        most_moves=asked,
        may_read_input=may_read_input(),
        shares_keyboard=is_watched and CAN_SHARE_KEYBOARD,
    )
    command = _Command(arguments, ScriptConsole(asked or MOST_MOVES), is_watched)
    return command.run(partial(ScriptRun, record, stated, is_live))


class _Command:
    """The console and the screen, which take turns for as long as the script runs."""

    def __init__(self, arguments: Namespace, console: ScriptConsole, is_watched: bool) -> None:
        self.arguments, self.console, self.is_watched = arguments, console, is_watched
        self.saver: RunSaver | None = None
        self.has_left = False  # the screen, for good
        self.status = 0

    def run(self, start: Callable[[], ScriptRun]) -> int:
        script = None
        while True:
            with long_job() as job:  # a signal waits until the recording is saved
                script = script or start()
                result = self.console.attend(script, job)
                self._keep(result, bool(job.signal))
                job.raise_if_signalled()
            if self.has_left or not result.recording:
                is_read = self.status in (0, 128 + signal.SIGINT)
                status = print_diagnosis(result.diagnosis, self.arguments) if is_read else 0
                return self.status or status
            if not self.is_watched:
                return report(result.recording, self.arguments)
            self._show(result.recording, script)

    def _show(self, recording: Recording, script: ScriptRun) -> None:
        assert self.saver
        try:
            if self.arguments.until is not None:
                parse_condition(self.arguments.until, recording)
        except InputError:
            print_diagnosis(recording.diagnosis, self.arguments)  # the script may have taken long
            raise
        script.is_watched, slot = CAN_SHARE_KEYBOARD, self.saver.slot
        self.status = show(recording, self.saver, self.arguments, paused=False, script=script)
        if self.saver.slot != slot:  # the user has gone on to another run
            self.saver = None
        if self.status or not script.wants_input:
            self.has_left, script.is_watched = True, False
            self.console.send(self.status - 128 if self.status > 128 else signal.SIGINT)

    def _keep(self, result: Result, is_signalled: bool) -> None:
        """If the file of --save cannot be written, the automatic save has the recording."""
        arguments = self.arguments
        if not result.recording:
            if arguments.save and not (self.saver and self.saver.has_saved_chosen):
                warn(_("not saved: no table was recorded"))
            return
        saver = self.saver = self.saver or RunSaver(result.recording)
        if saver.timeline.is_growing:
            result.recording.seek(saver.timeline.steps)
        saver.timeline = result.recording
        if not result.is_final:
            return
        if arguments.save and not saver.chosen:
            try:
                check_distinct([arguments.save], result.diagnosis.trace.sources)
                saver.choose(arguments.save, arguments.force)
            except InputError as error:
                warn(str(error))
        if arguments.save or self.is_watched or is_signalled:
            for problem in saver.save():
                warn(problem)
        is_kept = saver.has_saved_chosen or not arguments.save
        if (is_signalled or self.has_left or not is_kept) and saver.resume_command:
            warn(_("Saved. To open it: {command}", command=saver.resume_command))
        if not is_kept:
            report(result.recording, arguments)
            self.has_left, self.status = True, self.status or NOT_SAVED


def _check_save(path: Path, force: bool) -> None:
    """Refuse a file that is no recording. Whether it is the same one is known only later."""

    def is_a_recording(file: object) -> bool:
        with suppress(InputError):
            return peek(path).kind == "recording"
        return False

    check_output(path, is_a_recording, force)
