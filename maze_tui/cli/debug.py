"""`maze-tui debug`: record a script, check it, and show what was found."""

import os
import sys
from argparse import ArgumentParser, Namespace
from contextlib import suppress
from pathlib import Path

from maze_tui.cli.debug_report import print_diagnosis, report
from maze_tui.cli.output import ENDING_SIGNALS, LongJob, catching, is_terminal, long_job, warn
from maze_tui.cli.script_console import ScriptConsole
from maze_tui.cli.watch import NOT_SAVED, show
from maze_tui.debugger.diagnosis import Diagnosis
from maze_tui.debugger.findings import RULES, Stated
from maze_tui.debugger.launch import MOST_MOVES, record_script
from maze_tui.debugger.recording import Recording
from maze_tui.debugger.trace import Trace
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
    with long_job() as job:  # a signal waits until the recording is saved
        diagnosis = Diagnosis(_record(arguments, job), stated)
        if not diagnosis.training:
            if arguments.save:
                warn(_("not saved: no table was recorded"))
            job.raise_if_signalled()
            return print_diagnosis(diagnosis, arguments)
        saver = RunSaver(recording := Recording(diagnosis))
        is_kept = _keep(saver, diagnosis.trace, arguments, is_watched or bool(job.signal))
        if (job.signal or not is_kept) and saver.resume_command:
            warn(_("Saved. To open it: {command}", command=saver.resume_command))
        job.raise_if_signalled()
    if not (is_watched and is_kept):
        status = report(recording, arguments)
        return status if is_kept else NOT_SAVED
    try:
        if arguments.until is not None:
            parse_condition(arguments.until, recording)
    except InputError:
        print_diagnosis(diagnosis, arguments)  # the script may have taken long
        raise
    return show(recording, saver, arguments, paused=True) or print_diagnosis(diagnosis, arguments)


def _keep(saver: RunSaver, trace: Trace, arguments: Namespace, is_needed: bool) -> bool:
    """Returns False if the file of --save could not be written. The automatic save has it then."""
    if arguments.save:
        try:
            check_distinct([arguments.save], trace.sources)
            saver.choose(arguments.save, arguments.force)
        except InputError as error:
            warn(str(error))
    if arguments.save or is_needed:
        for problem in saver.save():
            warn(problem)
    return saver.has_saved_chosen or not arguments.save


def _check_save(path: Path, force: bool) -> None:
    """Refuse a file that is no recording. Whether it is the same one is known only later."""

    def is_a_recording(file: object) -> bool:
        with suppress(InputError):
            return peek(path).kind == "recording"
        return False

    check_output(path, is_a_recording, force)


def _record(arguments: Namespace, job: LongJob) -> Trace:
    """Run and record the script. Signals go to it; after ctrl+c, what was recorded is kept."""
    asked = None if arguments.max_moves is None else int(RECORDED_MOVES.parse(arguments.max_moves))
    console = ScriptConsole(job, asked or MOST_MOVES)
    with catching(console.catch, [*ENDING_SIGNALS, "SIGTSTP"]):
        return record_script(
            arguments.script,
            arguments.script_arguments,
            python=arguments.python,
            most_moves=asked,
            may_read_input=console.may_read_input,
            on_tick=console.on_tick,
        )
