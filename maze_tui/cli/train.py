"""Train with no screen, and print the result."""

import sys
import time
from argparse import ArgumentParser, Namespace
from contextlib import redirect_stdout
from itertools import islice
from pathlib import Path

from maze_tui.cli.arguments import (
    LEARNER_LIST,
    add_run_options,
    check_outputs,
    output_sheet,
    run_from,
)
from maze_tui.cli.output import Signalled, json_line, long_job, warn
from maze_tui.drawing.result import draw_result
from maze_tui.drawing.why import draw_explanation
from maze_tui.errors import InputError
from maze_tui.files import check_writable, replacing, user_path
from maze_tui.learners.updates import Explanation
from maze_tui.slices import Slicer
from maze_tui.text import counted
from maze_tui.training.autosave import SAVE_SECONDS
from maze_tui.training.report import finite, summary
from maze_tui.training.run import Run
from maze_tui.training.saved import save_run
from maze_tui.training.stopping import EPISODE_LIMIT, MOVE_LIMIT
from maze_tui.world.maze import ACTION_NAMES

USAGE = "[options]"
EXAMPLES = f"""{LEARNER_LIST}
examples:
  maze-tui train --seed 7
  maze-tui train --moves drdr --episodes 1 --explain
  maze-tui train --maze cliff --learner sarsa --episodes 500 --csv sarsa.csv --json
"""
MOST_ROWS, MOST_STATES, MOST_EXPLAINED = 1100, 2000, 20  # --json is never cut short


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    parser.add_argument("--csv", type=user_path, metavar="FILE", help="write a row per episode")
    parser.add_argument("--moves", metavar="urdl", help="play these moves as the first episode")
    parser.add_argument("--explain", action="store_true", help="work through the last update")
    add_run_options(parser)


def run(arguments: Namespace, notice: str = "") -> int:
    with redirect_stdout(sys.stderr):  # a learner's prints must not land in the result
        training = _prepare(arguments)
        if notice:
            warn(notice)
        problems = _train(training, arguments.save, arguments.csv)
        explanations = _explanations(training) if arguments.explain else {}
        report = _as_json if arguments.json else _as_text
        text = report(training, explanations, arguments)
    print(text, end="")
    if problems:  # only now, so that a full disk does not cost the result too
        raise problems[0]
    return 0


def run_instead(arguments: Namespace, notice: str) -> int:
    """For the screen's options, where there is no terminal."""
    own = {"json": False, "csv": None, "moves": None, "explain": False}
    return run(Namespace(**own | vars(arguments)), notice)


def _as_json(training: Run, explanations: dict[int, Explanation], arguments: Namespace) -> str:
    explained = [_explanation_data(*each) for each in explanations.items()]
    return json_line(summary(training) | ({"explain": explained} if arguments.explain else {}))


def _as_text(training: Run, explanations: dict[int, Explanation], arguments: Namespace) -> str:
    draw_result(sheet := output_sheet(arguments), training, MOST_ROWS, MOST_STATES)
    for explanation in islice(explanations.values(), MOST_EXPLAINED):
        sheet.add()
        draw_explanation(sheet, explanation)
    if len(explanations) > MOST_EXPLAINED:
        sheet.add(f"… and {counted(len(explanations) - MOST_EXPLAINED, 'more state')}")
    return sheet.text


def _prepare(arguments: Namespace) -> Run:
    training = run_from(arguments)
    if arguments.csv:
        check_writable(arguments.csv)
        inputs = (arguments.resume or "", training.spec.source)
        check_outputs(arguments, [arguments.csv], *inputs)
        check_outputs(arguments, [arguments.csv, arguments.save])
    if arguments.episodes is None and training.stopped_by == "episodes":
        training.set_count(None)  # a resumed run that has had its count goes on to the stop rule
    training.make_finite()
    if arguments.moves is not None:
        if arguments.resume is not None or training.stopped_by:
            raise InputError(
                "--moves plays a new run's first episode, and this run has none to play"
            )
        try:
            training.play_episode(arguments.moves)
        except InputError as error:
            raise InputError(f"--moves: {error}") from None
    return training


def _train(training: Run, save: Path | None, csv: Path | None) -> list[InputError]:
    """However it ends, what was done is saved. Returns the failures to write."""
    slicer, save_at = Slicer(0.05), time.monotonic() + SAVE_SECONDS
    with long_job() as report:
        try:
            while not training.stopped_by:
                slicer.run(training.advance)
                report(*_progress(training))
                if time.monotonic() > save_at:
                    save_at = time.monotonic() + SAVE_SECONDS
                    for problem in _write(training, save, None):
                        warn(f"{problem}. The run goes on.")
        except (Signalled, InputError) as ending:
            problems = _write(training, save, csv)
            if problems:
                warn(str(problems[0]))
            elif save and isinstance(ending, Signalled):
                warn(f"interrupted. Go on with --resume {save}")
            raise
        if training.diverged:
            warn("the replay went another way than the saved run: the learner's code has changed")
        return _write(training, save, csv)


def _write(training: Run, save: Path | None, csv: Path | None) -> list[InputError]:
    problems = []
    for write, path in (save_run, save), (_write_csv, csv):
        try:
            if path:
                write(training, path)
        except InputError as error:
            problems.append(error)
    return problems


def _progress(training: Run) -> tuple[float, str]:
    done = counted(training.episodes, training.learner.episode_name)
    if training.count:
        return training.episodes / training.count, done
    share = max(training.episodes / EPISODE_LIMIT, training.steps / MOVE_LIMIT)
    return share, f"of the limit: {done}, {counted(training.steps, training.learner.move_name)}"


def _write_csv(training: Run, path: Path) -> None:
    rows = islice(zip(*training.curve, strict=True), training.episodes)
    with replacing(path) as file:
        file.write(b"episode,steps,return,change\n")
        file.writelines(
            f"{number},{moves},{earned:.7g},{change:.7g}\n".replace("nan", "").encode()
            for number, (moves, earned, change) in enumerate(rows, 1)
        )


def _explanations(training: Run) -> dict[int, Explanation]:
    """For the start, and for each other state that the last episode's update covers."""
    start = training.maze.start
    states = dict.fromkeys([start, *(move.state for move in training.now.previous)])
    with training.blaming_learner():
        explained = {state: training.learner.explain(state) for state in states}
    return {state: each for state, each in explained.items() if each.columns or state == start}


def _explanation_data(state: int, explanation: Explanation) -> dict[str, object]:
    numbers = {
        ACTION_NAMES[action]: {
            name: finite(row[action]) for name, row in explanation.columns.items()
        }
        for action in explanation.actions
    }
    return {"state": state, "title": explanation.title, "sentence": explanation.sentence} | numbers
