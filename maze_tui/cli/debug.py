"""`maze-tui debug`: record a script, check it, and show what was found."""

import os
import signal
import sys
from argparse import ArgumentParser, Namespace
from contextlib import suppress
from pathlib import Path

from maze_tui.cli.debug_report import print_diagnosis, report
from maze_tui.cli.output import (
    Signalled,
    is_terminal,
    long_job,
    warn,
)
from maze_tui.errors import InputError
from maze_tui.files import check_writable, holds_data, user_path
from maze_tui.language import N_, _, ngettext
from maze_tui.learners.options import Option
from maze_tui.scripts.diagnosis import Diagnosis
from maze_tui.scripts.findings import RULES, Stated
from maze_tui.scripts.launch import MOST_MOVES, record_script
from maze_tui.scripts.recording import Recording
from maze_tui.scripts.tape import Tape
from maze_tui.training.autosave import RunSaver
from maze_tui.training.saved import peek, save_run
from maze_tui.training.searching.conditions import parse_condition

SUMMARY = N_(
    "Run your own script or notebook, and check each update of its table against the textbook. "
    "The exit status is 0 for no bug, 1 for a bug, and 2 if nothing could be checked."
)
USAGE = "SCRIPT.py|NOTEBOOK.ipynb [options] [-- ARGS]"
COMMON = ("--report", "--json", "--python", "--table", "--rule", "--max-moves")
EXAMPLES = """
  maze-tui debug agent.py
  maze-tui debug agent.py --report -- --episodes 500
  maze-tui debug lab3.ipynb --python ~/envs/rl/bin/python
"""
ETA, GAMMA = Option("eta", 0.1, low=1e-12, high=1), Option("gamma", 1.0, high=1)
MAX_MOVES = Option("max-moves", MOST_MOVES, low=1, high=5_000_000)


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
        help=_("stop the script after N moves (default {count:,})", count=MOST_MOVES),
    )
    add("--until", metavar="CONDITION", help=_("go to the first move at which this holds"))
    add("--save", type=user_path, metavar="FILE", help=_("keep the recording in FILE"))


def run(arguments: Namespace) -> int:
    stated = Stated(
        arguments.rule,
        None if arguments.eta is None else float(ETA.parse(arguments.eta)),
        None if arguments.gamma is None else float(GAMMA.parse(arguments.gamma)),
    )
    if arguments.save:
        _check_save(arguments.save, arguments.force)
    diagnosis = Diagnosis(_record(arguments), stated)
    if not diagnosis.training:
        if arguments.save:
            warn(_("not saved: no table was recorded"))
        return print_diagnosis(diagnosis, arguments)
    recording = Recording(diagnosis)
    is_watched = is_terminal(sys.stdin) and is_terminal(sys.stdout)
    if arguments.json or arguments.report or not is_watched:
        status = report(recording, arguments)
        if arguments.save:
            save_run(recording, arguments.save, arguments.force)
        return status
    from maze_tui.cli.watch import show

    try:
        if arguments.until is not None:
            parse_condition(arguments.until, recording)
        saver = RunSaver(recording, arguments.save, force=arguments.force)
    except InputError:
        print_diagnosis(diagnosis, arguments)  # the script may have taken long
        raise
    return show(recording, saver, arguments, paused=True) or print_diagnosis(diagnosis, arguments)


def _check_save(path: Path, force: bool) -> None:
    """Only the very same recording may be replaced, and whether it is that is known only later."""
    check_writable(path)
    if force or not holds_data(path):
        return
    with suppress(InputError):
        if peek(path).kind == "recording":
            return
    raise InputError(
        _(
            "will not overwrite {path}: it holds something else. "
            "Pick another name, or pass --force.",
            path=path,
        )
    )


def _record(arguments: Namespace) -> Tape:
    """ctrl+c ends the script, and what was recorded is kept."""
    most = int(MAX_MOVES.parse(MOST_MOVES if arguments.max_moves is None else arguments.max_moves))
    with long_job() as progress:

        def goes_on(moves: int, printed: str) -> bool:
            done = ngettext("{count:,} move", "{count:,} moves", moves)
            try:
                progress(moves / most, f"{done}  {printed[:60]}")
            except Signalled as signalled:
                if signalled.status != 128 + signal.SIGINT:
                    raise
                return False
            return True

        return record_script(
            arguments.script,
            arguments.script_arguments,
            python=arguments.python,
            tables=[name.strip() for name in arguments.table.split(",")] if arguments.table else (),
            most_moves=most,
            goes_on=goes_on,
        )
