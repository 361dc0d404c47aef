"""`maze-tui train`: a run with no screen, as text or as JSON, CSV and a figure."""

import shlex
import sys
import threading
import time
from argparse import ArgumentParser, Namespace
from contextlib import redirect_stdout
from functools import partial
from typing import TYPE_CHECKING, cast

from maze_tui.cli.arguments import add_run_options, input_files, open_run
from maze_tui.cli.csv_files import write_episodes
from maze_tui.cli.exports import add_export_options, check_exports, write_exports
from maze_tui.cli.output import LongJob, Signalled, ending_on_signal, long_job, warn
from maze_tui.cli.results import result_json, result_text
from maze_tui.drawing.figure import save_figure
from maze_tui.errors import InputError
from maze_tui.files import OverwriteError, check_distinct
from maze_tui.language import N_, _, ngettext
from maze_tui.slices import TimeSlicer
from maze_tui.training.autosave import SAVE_SECONDS, RunSaver, option_words
from maze_tui.training.engine import take_hint
from maze_tui.training.run import Run
from maze_tui.training.saved import peek
from maze_tui.training.search.conditions import parse_condition
from maze_tui.training.search.until import Search
from maze_tui.training.timeline import Timeline

if TYPE_CHECKING:
    from maze_tui.debugger.recording import Recording

SUMMARY = N_("Train with no screen, and print the result.")
USAGE = "[options]"
COMMON = (
    *("--maze", "--learner", "--seed", "--episodes", "--until", "--save", "--resume"),
    *("--json", "--csv", "--plot"),
)
EXAMPLES = """\
maze-tui train --seed 7
maze-tui train --moves drdr --episodes 1 --explain
maze-tui train --maze cliff --learner sarsa --episodes 500 --plot sarsa.png
"""
SIGNAL_CHECK_SECONDS = 0.05


def add_arguments(parser: ArgumentParser) -> None:
    add_export_options(parser, _("write a row for each episode"), may_move=True)
    parser.add_argument("--moves", metavar="urdl", help=_("play these moves as the first episode"))
    parser.add_argument("--explain", action="store_true", help=_("work through the last update"))
    add_run_options(parser)


def run_instead(arguments: Namespace, notice: str) -> int:
    """Train with the screen's options, where there is no terminal."""
    own = {"json": False, "csv": None, "plot": None, "moves": None, "explain": False}
    return run(Namespace(**own | vars(arguments)), notice)


def run(arguments: Namespace, notice: str = "") -> int:
    with redirect_stdout(sys.stderr):  # a learner's prints must not land in the result
        timeline, saver = _open(arguments)
        if isinstance(timeline, Run):
            text, problems = _result(timeline, saver, arguments, notice)
    if isinstance(timeline, Run):
        print(text, end="")
        status = 0
    else:
        from maze_tui.cli import debug_report

        status = debug_report.report(cast("Recording", timeline), arguments)
        problems = _save(saver) + _export(timeline, arguments)
    for problem in problems:  # only now, so that a full disk does not cost the result too
        warn(problem)
    return 2 if problems else status


def _open(arguments: Namespace) -> tuple[Timeline, RunSaver]:
    exports = [arguments.csv, arguments.plot]
    check_distinct(exports, [*input_files(arguments), arguments.resume])
    check_distinct([*exports, arguments.save], [])
    check_exports(arguments, may_move=True)
    if arguments.moves is not None and arguments.resume is not None:
        raise InputError(_("--moves plays the first episode of a new run. Leave out --resume."))
    return open_run(arguments, arguments.moves, may_catch_up=True)


def _result(
    training: Run, saver: RunSaver, arguments: Namespace, notice: str
) -> tuple[str, list[str]]:
    """Train, and write the files. Returns what to print, and the failures to write."""
    _set_ending(training, saver, arguments)
    search = None
    if arguments.until is not None:
        search = Search(training, parse_condition(arguments.until, training))
    if notice:
        warn(notice)
    with long_job() as job:
        try:
            _train(training, search, saver, job)
        except BaseException as ending:
            _keep_unfinished(training, saver, arguments, isinstance(ending, Signalled))
            raise
        problems = _save(saver)
    report = result_json if arguments.json else result_text
    with ending_on_signal(training.user_files):
        text = report(training, arguments, bool(search and search.found))
        return text, problems + _export(training, arguments)


def _set_ending(training: Run, saver: RunSaver, arguments: Namespace) -> None:
    if arguments.episodes is None and training.stopped_by == "episodes":
        training.set_count(None)  # a resumed run that has had its count goes on to the stop rule
    training.make_finite()
    if saver.chosen and saver.is_behind and training.count is not None:
        ahead = peek(saver.chosen)
        if (ahead.episodes, not ahead.stopped_by) > (training.count, False):
            raise OverwriteError(saver.chosen, is_further=True)


def _export(timeline: Timeline, arguments: Namespace) -> list[str]:
    draw = partial(save_figure, timeline, force=arguments.force)
    return write_exports(arguments, partial(write_episodes, timeline), draw)


def _train(training: Run, search: Search | None, saver: RunSaver, job: LongJob) -> None:
    slicer, save_at = TimeSlicer(SIGNAL_CHECK_SECONDS), time.monotonic() + SAVE_SECONDS
    is_over = bool(training.stopped_by)
    # A first compilation takes seconds, and only in a thread does it let a signal through.
    training.work_in_slices()
    while not is_over:
        with job.breaking_into(training.user_files):
            is_over = bool(slicer.run(search.go if search else training.advance))
        is_over = is_over or (not search and bool(training.stopped_by))
        job(*_progress(training))
        if training.engine.loader and not is_over:
            _wait_for(training.engine.loader, job, _progress(training)[0])
        if hint := take_hint():
            warn(hint)
        if time.monotonic() > save_at:
            for problem in saver.save():
                warn(_("{problem}. The run goes on.", problem=problem))
            save_at = time.monotonic() + SAVE_SECONDS
    if training.diverged:
        warn(_("the replay went another way than the saved run: the learner's code has changed"))


def _wait_for(compiler: threading.Thread, job: LongJob, share: float) -> None:
    """Wait for the compiler's thread. To go on in Python meanwhile would only slow it."""
    while compiler.is_alive():
        compiler.join(SIGNAL_CHECK_SECONDS)
        job(share, _("compiling, to go faster"))


def _progress(training: Run) -> tuple[float, str]:
    if training.plans:
        done = ngettext("{count:,} sweep", "{count:,} sweeps", training.episodes)
    else:
        episodes = ngettext("{count:,} episode", "{count:,} episodes", training.episodes)
        done = f"{episodes} · {ngettext('{count:,} move', '{count:,} moves', training.steps)}"
    if training.count:
        return training.episodes / training.count, done
    return training.share_of_limit, _("of the limit: {done}", done=done)


def _save(saver: RunSaver) -> list[str]:
    """Returns the failures to write the user's own file. That of the slot is only a warning."""
    problems = saver.save()
    if saver.chosen and saver.is_behind:
        return [*problems, str(OverwriteError(saver.chosen, is_further=True))]
    if saver.chosen and not saver.has_saved_chosen:
        return problems
    for problem in problems:
        warn(problem)
    return []


def _keep_unfinished(
    training: Run, saver: RunSaver, arguments: Namespace, is_interrupted: bool
) -> None:
    problems = saver.save()
    if training.episodes:
        problems += write_exports(arguments, partial(write_episodes, training), None)
    for problem in problems:
        warn(problem)
    if is_interrupted and saver.resume_arguments:
        warn(_("interrupted. To go on: {command}", command=_go_on(saver, arguments)))


def _go_on(saver: RunSaver, arguments: Namespace) -> str:
    """Return the command that goes on from the save, with the options that the save lacks."""
    words = ["maze-tui", "train", *saver.resume_arguments]
    kept = ["episodes", "until", "csv", "plot", "lang"]
    if "--save" not in words:
        kept.append("save")
    for name in kept:
        if (value := getattr(arguments, name)) is not None:
            words += option_words(f"--{name}", value)
    if arguments.engine != "auto":
        words += ["--engine", arguments.engine]
    words += [
        f"--{name}" for name in ("json", "explain", "ascii", "force") if vars(arguments)[name]
    ]
    return shlex.join(words)
