"""`maze-tui compare`: a study, as a table and a chart, or as JSON, CSV and a figure."""

from argparse import ArgumentParser, Namespace

from maze_tui.cli.arguments import (
    add_engine_option,
    add_learner_options,
    learner_settings,
)
from maze_tui.cli.csv_files import write_trials
from maze_tui.cli.exports import add_export_options, check_exports, write_exports
from maze_tui.cli.output import Signalled, json_line, long_job, output_buffer, styled_text, warn
from maze_tui.cli.world_options import add_maze_options, changes_from, maze_files, maze_from
from maze_tui.drawing.study_chart import draw_study_chart
from maze_tui.drawing.study_figure import save_study_figure
from maze_tui.drawing.study_table import draw_study_table, study_notes, study_title
from maze_tui.drawing.text_buffer import FAINT, STRONG, TextBuffer
from maze_tui.errors import InputError
from maze_tui.files import check_distinct
from maze_tui.language import N_, _
from maze_tui.studies.study import DEFAULT_SEEDS, DEFAULT_TIMEOUT, Study

SUMMARY = N_("Run several learners over many seeds, on every core, and compare them.")
USAGE = "CONTENDER [CONTENDER ...] [options]"
COMMON = ("--maze", "--seeds", "--episodes", "--vary", "--json", "--csv", "--plot")
EXAMPLES = """\
maze-tui compare policy-gradient q-learning:eta=0.1 sarsa --seeds 100
maze-tui compare q-learning sarsa --maze cliff --episodes 500 --plot cliff.png
maze-tui compare sarsa --maze cliff --episodes 100 --vary eta=0.1,0.5,0.9
"""
CHART_HEIGHT = 14


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "contenders",
        nargs="+",
        metavar="CONTENDER",
        help=_("a learner or FILE.py:Class, then :OPTION=VALUE,..."),
    )
    add(
        "--seeds",
        default=DEFAULT_SEEDS,
        metavar="N",
        help=_("how many seeds (default {count})", count=DEFAULT_SEEDS),
    )
    add("--seed", default=0, metavar="N", help=_("the first of them (default 0)"))
    add("--episodes", metavar="N", help=_("exactly N for each run, with no early stop"))
    add("--vary", action="append", metavar="NAME=A,B", help=_("try each value of one setting"))
    add_export_options(parser, _("write a row for each contender and seed"))
    add("--workers", metavar="N", help=_("processes (default: one for each core)"))
    add(
        "--timeout",
        default=DEFAULT_TIMEOUT,
        metavar="SECONDS",
        help=_("for one call into your own learner (default {time:g})", time=DEFAULT_TIMEOUT),
    )
    add_engine_option(parser)
    add_learner_options(parser)
    add_maze_options(parser)


def run(arguments: Namespace) -> int:
    study = _prepare(arguments)
    status = _play(study)
    failed = [each for each in study.results if each.problem]
    if len(failed) == 1 == len(study.results):
        raise InputError(f"{failed[0].name}: {failed[0].problem}")
    has_results = any(each.has_results for each in study.results)
    if status and not has_results:
        warn(_("interrupted before any seed had finished"))
        return status
    problems = []
    if has_results:  # an older file is worth more than an empty one
        problems = write_exports(
            arguments,
            lambda path: write_trials(study, path),
            lambda path: save_study_figure(study, path, arguments.force),
        )
    if arguments.json:
        print(json_line(study.summary()), end="")
    else:
        print(_as_text(output_buffer(arguments), study), end="")
    for message in *problems, *(f"{each.name}: {each.problem}" for each in failed):
        warn(message)
    if status:
        warn(_("interrupted. The result has only the seeds that had finished."))
    return status or (0 if has_results and not problems else 2)


def _prepare(arguments: Namespace) -> Study:
    study = Study(
        arguments.contenders,
        maze_from(arguments),
        seeds=arguments.seeds,
        first_seed=arguments.seed,
        episodes=arguments.episodes,
        vary=arguments.vary and ",".join(arguments.vary),  # a second one is refused there
        changes=changes_from(arguments),
        engine=arguments.engine,
        workers=arguments.workers,
        timeout=arguments.timeout,
        **learner_settings(arguments),
    )
    files = [result.contender.file for result in study.results]
    check_distinct([arguments.csv, arguments.plot], [*maze_files(arguments), *files])
    check_exports(arguments)
    return study


def _play(study: Study) -> int:
    """Returns the exit status of an interruption, or 0."""
    has_hinted = False

    def show_progress() -> None:
        nonlocal has_hinted
        if study.hint and not has_hinted:
            has_hinted = True
            warn(study.hint)
        done, size = study.finished, study.size
        report(done / size, _("{done:,} of {size:,} runs", done=done, size=size))

    try:
        with long_job() as report:
            study.run(show_progress)
    except Signalled as signalled:
        return signalled.status
    return 0


def _as_text(buffer: TextBuffer, study: Study) -> str:
    buffer.wrap(study_title(study), STRONG)
    buffer.add()
    draw_study_table(buffer, study)
    title, legend = draw_study_chart(chart := buffer.part(height=CHART_HEIGHT), study)
    if chart.lines:
        buffer.add()
        buffer.add_apart(buffer.line((title, STRONG)), buffer.line((legend, FAINT)))
        buffer.paste(chart)
    buffer.add()
    buffer.wrap(study_notes(study), FAINT)
    return styled_text(buffer)
