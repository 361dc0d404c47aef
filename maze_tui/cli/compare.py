"""Run several learners over many seeds, on every core, and compare them."""

import csv
import io
import sys
from argparse import ArgumentParser, Namespace
from contextlib import redirect_stdout
from pathlib import Path

from rich.style import Style

from maze_tui.cli.arguments import (
    LEARNER_LIST,
    add_learner_options,
    add_maze_options,
    check_outputs,
    learner_settings,
    maze_from,
    output_sheet,
)
from maze_tui.cli.output import json_line, long_job, wants_colour
from maze_tui.drawing.figure import check_figure, save_figure
from maze_tui.drawing.sheet import FAINT, STRONG, Sheet
from maze_tui.drawing.standings import draw_medians, draw_standings, study_title
from maze_tui.files import check_writable, replacing, user_path
from maze_tui.text import spreadsheet_text
from maze_tui.training.study import DEFAULT_SEEDS, Study

USAGE = "CONTENDER [CONTENDER ...] [options]"
EXAMPLES = f"""{LEARNER_LIST}
examples:
  maze-tui compare policy-gradient q-learning:eta=0.1 sarsa --seeds 100
  maze-tui compare q-learning sarsa --maze cliff --episodes 500 --plot cliff.png
"""
CHART_HEIGHT = 14


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("contenders", nargs="+", metavar="CONTENDER", help="LEARNER[:OPTION=VALUE,...]")
    add("--seeds", default=DEFAULT_SEEDS, metavar="N", help=f"how many (default {DEFAULT_SEEDS})")
    add("--seed", default=0, metavar="N", help="the first of them (default 0)")
    add("--episodes", metavar="N", help="exactly N for each run, with no early stop")
    add("--workers", metavar="N", help="processes (default: one for each core)")
    add("--json", action="store_true", help="print one JSON object")
    add("--csv", type=user_path, metavar="FILE", help="write a row for each contender and seed")
    add("--plot", type=user_path, metavar="FILE.png", help="draw a figure (also .pdf, .svg)")
    add_learner_options(parser)
    add_maze_options(parser)


def run(arguments: Namespace) -> int:
    with redirect_stdout(sys.stderr):
        study = Study(
            arguments.contenders,
            maze_from(arguments),
            seeds=arguments.seeds,
            first_seed=arguments.seed,
            episodes=arguments.episodes,
            workers=arguments.workers,
            **learner_settings(arguments),
        )
    sources = (standing.spec.source for standing in study.standings)
    check_outputs(arguments, [arguments.csv, arguments.plot], *sources)
    if arguments.csv:
        check_writable(arguments.csv)
    if arguments.plot:
        check_figure(arguments.plot)
    with long_job() as report:
        study.run(
            lambda: report(study.finished / study.size, f"{study.finished} of {study.size} runs"),
        )
    try:
        if arguments.csv:
            _write_csv(study, arguments.csv)
        if arguments.plot:
            save_figure(study, arguments.plot)
    finally:  # a full disk must not cost the result too
        if arguments.json:
            print(json_line(study.summary()), end="")
        else:
            _print(output_sheet(arguments), study)
    return 0


def _print(sheet: Sheet, study: Study) -> None:
    sheet.add((study_title(study), STRONG))
    sheet.add()
    draw_standings(sheet, study)
    sheet.add()
    draw_medians(chart := sheet.part(height=CHART_HEIGHT), study)
    sheet.paste(chart)
    sheet.add()
    notes = (
        "Needed: until the stop rule was met; the median (and quartiles) of the seeds that met "
        "it. Gap: the median of the optimal value less the final policy's."
    )
    if study.episodes:
        notes += " Late return: the mean over the last fifth of the episodes."
    sheet.wrap(notes, FAINT)
    if wants_colour():
        sheet.lines = [
            [(Style.parse(style).render(text), "") for text, style in line] for line in sheet.lines
        ]
    print(sheet.text, end="")


def _write_csv(study: Study, path: Path) -> None:
    table = csv.writer(text := io.StringIO(), lineterminator="\n")
    table.writerow(["contender", "seed", "solved", "episodes_needed", "moves_needed", "gap"])
    for standing in study.standings:
        name = spreadsheet_text(standing.name)
        table.writerows(
            [name, t.seed, str(t.solved).lower(), t.episodes_needed, t.moves_needed, t.gap]
            for t in standing.trials
        )
    with replacing(path) as file:
        file.write(text.getvalue().encode())
