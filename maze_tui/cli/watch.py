"""The command with no name: the live screen."""

import math
import sys
from argparse import ArgumentParser, Namespace
from contextlib import redirect_stdout, suppress
from typing import TYPE_CHECKING, cast

from maze_tui.cli.arguments import add_run_options, open_run
from maze_tui.cli.output import is_terminal, output_buffer, styled_text, warn
from maze_tui.drawing.text_buffer import TextBuffer
from maze_tui.errors import InputError
from maze_tui.language import N_, _
from maze_tui.learners.options import Option
from maze_tui.text import half_width
from maze_tui.training.autosave import RunSaver
from maze_tui.training.run import Run
from maze_tui.training.timeline import Timeline

if TYPE_CHECKING:
    from maze_tui.debugger.recording import Recording
    from maze_tui.debugger.script_run import ScriptRun

SUMMARY = N_("Watch an agent learn a maze, live. Press ? there for the keys.")
USAGE = "[train | compare | debug | maze] [options]"
COMMON = ("--maze", "--learner", "--seed", "--speed", "--paused", "--resume")
EXAMPLES = """
  maze-tui --seed 7 --paused
  maze-tui --maze cliff --learner sarsa --speed 50
"""
SPEED = Option("speed", 5.0, low=0.01, high=1e9)
MOST_ROWS_ON_EXIT = 12
LINES_AFTER = 2  # under the result: how to go on, and the shell's prompt
NOT_SAVED = 2  # the exit status


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--paused", action="store_true", help=_("start paused"))
    parser.add_argument(
        "--speed", metavar="N|max", help=_("moves a second (by default it gathers speed)")
    )
    add_run_options(parser)


def run(arguments: Namespace) -> int:
    _speed(arguments)
    if not (is_terminal(sys.stdin) and is_terminal(sys.stdout)):
        from maze_tui.cli import train

        notice = _("the live view needs a terminal (try ssh -t), so this is what train prints")
        return train.run_instead(arguments, notice)
    with redirect_stdout(sys.stderr):
        timeline, saver = open_run(arguments)
    status = show(timeline, saver, arguments, arguments.paused)
    if status or isinstance(timeline, Run):
        return status
    from maze_tui.cli.debug_report import report

    return report(
        cast("Recording", timeline), Namespace(**vars(arguments) | {"until": None, "json": False})
    )


def show(
    timeline: Timeline,
    saver: RunSaver,
    arguments: Namespace,
    paused: bool,
    script: "ScriptRun | None" = None,
) -> int:
    """Show it until the user leaves, then print where it stands. Returns the exit status."""
    from maze_tui.ui import navigation
    from maze_tui.ui.app import MazeApp
    from maze_tui.ui.controller import Controller

    buffer = output_buffer(arguments)
    controller = Controller(timeline, saver, _speed(arguments), paused, script)
    app = MazeApp(controller, buffer.ascii, buffer.colours)
    with app.guarding(app.user_files, app.take_output):
        navigation.open_at(controller, getattr(arguments, "until", None))
        try:
            status = app.watch_until_exit()
            buffer.wide_shapes, buffer.height = app.wide_shapes, app.size.height - LINES_AFTER
            if not app.hung_up:
                with suppress(InputError):  # it was shown on the screen
                    _add_result(buffer, controller.timeline)
        finally:  # after a crash too, the user must know where the run is
            problems = dict.fromkeys(controller.losses + controller.save_problems)
            command = "" if controller.script else saver.resume_command  # which is saved later
            if command:  # never cropped, so that it can be pasted
                buffer.lines.append(buffer.line(_("Saved. To go on: {command}", command=command)))
            if not app.hung_up:
                print(styled_text(buffer), end="", flush=True)
            for problem in problems:
                warn(problem)
    return status or (NOT_SAVED if problems else 0)


def _speed(arguments: Namespace) -> float | None:
    text = getattr(arguments, "speed", None)
    if text is None:
        return None
    try:
        return math.inf if half_width(text).lower() == "max" else float(SPEED.parse(text))
    except InputError as error:
        raise InputError(_("{problem}. For full speed, write max.", problem=error)) from None


def _add_result(buffer: TextBuffer, timeline: Timeline) -> None:
    if isinstance(timeline, Run):
        from maze_tui.drawing.result import draw_result

        timeline.recover()
        draw_result(buffer, timeline, MOST_ROWS_ON_EXIT)
