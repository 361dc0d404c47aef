"""Watch an agent learn a maze, live in the terminal. Press ? there for the keys.

commands (each has its own --help):
  train      train with no screen, and print the result
  compare    compare learners over many seeds
  maze       show what was read from a maze, with its shortest route
"""

import math
import shlex
import sys
from argparse import ArgumentParser, Namespace
from contextlib import redirect_stdout, suppress

from maze_tui.cli.arguments import LEARNER_LIST, add_run_options, output_sheet, run_from
from maze_tui.cli.output import is_terminal, warn
from maze_tui.drawing.result import draw_result
from maze_tui.errors import InputError
from maze_tui.learners.options import Option

USAGE = "[train | compare | maze] [options]"
EXAMPLES = f"""{LEARNER_LIST}
examples:
  maze-tui                                      the book's maze, by policy gradient
  maze-tui --seed 7 --paused                    a run that can be repeated
  maze-tui --maze cliff --learner sarsa --speed 50
  maze-tui --resume                             go on where you left off
  maze-tui train --json
"""
SPEED = Option("speed (or max)", 5.0, low=0.01, high=1e9)
MOST_ROWS, MOST_STATES = 12, 60


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--paused", action="store_true", help="start paused")
    parser.add_argument("--speed", default="5", metavar="N|max", help="moves a second (default 5)")
    add_run_options(parser)


def run(arguments: Namespace) -> int:
    speed = math.inf if arguments.speed.lower() == "max" else float(SPEED.parse(arguments.speed))
    if not (is_terminal(sys.stdin) and is_terminal(sys.stdout)):
        from maze_tui.cli import train

        as_train = Namespace(**vars(arguments), json=False, csv=None, moves=None, explain=False)
        notice = "the live view needs a terminal (try ssh -t), so this is what train prints"
        return train.run(as_train, notice)

    from maze_tui.ui.app import MazeApp

    sheet = output_sheet(arguments)
    with redirect_stdout(sys.stderr):
        first = run_from(arguments)
    app = MazeApp(
        first, speed=speed, paused=arguments.paused, ascii=sheet.ascii, save=arguments.save
    )
    status = app.watch_until_exit()
    for problem in app.keeper.problems:
        warn(problem)
    if not app.hung_up:
        last = app.training
        with suppress(InputError), redirect_stdout(sys.stderr):  # it was shown on the screen
            draw_result(sheet, last, MOST_ROWS, MOST_STATES)
        print(sheet.text, end="")
        if not app.keeper.problems:
            learner = "" if last.spec.is_built_in else f" --learner {shlex.quote(last.spec.name)}"
            print(sheet.spell(f"Saved. To go on: maze-tui --resume{learner}"))
    return status
