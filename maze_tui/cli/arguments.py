"""The options that several commands share, and the maze or run that they describe."""

import argparse
import re
from argparse import ArgumentParser, Namespace
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

from maze_tui.cli.output import output_sheet as output_sheet
from maze_tui.errors import InputError
from maze_tui.files import user_path
from maze_tui.learners import DEFAULT_LEARNER, LEARNERS
from maze_tui.learners.options import RUN_OPTIONS, Option, Settings
from maze_tui.learners.spec import LearnerSpec
from maze_tui.training.autosave import RunSaver, latest_run
from maze_tui.training.run import SEED, Run
from maze_tui.training.saved import check_replaceable, load_run
from maze_tui.world.catalog import BUILT_IN, load_maze
from maze_tui.world.maze import Maze

MAZE_HELP = f"{', '.join(BUILT_IN)}, random:ROWSxCOLS, or a file"
LEARNER_LIST = "learners:\n" + "".join(
    f"  {name:<18}{kind.summary}\n" for name, kind in LEARNERS.items()
)


def _position(text: str) -> tuple[int, int]:
    found = re.fullmatch(r"\s*(\d{1,9})\s*,\s*(\d{1,9})\s*", text)
    if not found:
        raise argparse.ArgumentTypeError(f"write ROW,COL, counted from 0, not {text!r}")
    return int(found[1]), int(found[2])


_NUMBER: dict[str, Any] = {"type": float, "metavar": "X"}
_MAZE_OPTIONS: dict[str, dict[str, Any]] = {
    "start": {"type": _position, "metavar": "ROW,COL", "help": "counted from 0"},
    "goal": {"type": _position, "metavar": "ROW,COL", "action": "append", "help": "repeatable"},
    "maze-seed": {"type": int, "metavar": "N", "help": "which random maze (default 0)"},
    "loops": _NUMBER | {"help": "share of a random maze's walls to knock down"},
    "slip": _NUMBER | {"help": "chance that a move goes sideways", "metavar": "P"},
    "move-reward": _NUMBER | {"help": "-1 in a plain maze"},
    "goal-reward": _NUMBER | {"help": "for the move that reaches a goal"},
    "hole-reward": _NUMBER | {"help": "for the move into a hole"},
    "cliff-reward": _NUMBER | {"help": "for the move off a cliff"},
    "bump": {
        "action": argparse.BooleanOptionalAction,
        "help": "a move into a wall stays in place, rather than not existing",
    },
}


def _given(arguments: Namespace, names: Iterable[str]) -> dict[str, Any]:
    values = {name: getattr(arguments, name.replace("-", "_")) for name in names}
    return {name: value for name, value in values.items() if value is not None}


def add_maze_options(parser: ArgumentParser, by_option: bool = True) -> None:
    group = parser.add_argument_group("the maze")
    if by_option:
        group.add_argument("--maze", metavar="NAME|FILE", help=MAZE_HELP)
    for name, settings in _MAZE_OPTIONS.items():
        group.add_argument(f"--{name}", **settings)


def maze_from(arguments: Namespace, **rules: Any) -> Maze:
    given = {name.replace("-", "_"): v for name, v in _given(arguments, _MAZE_OPTIONS).items()}
    name = "book" if arguments.maze is None else arguments.maze
    return load_maze(name, goals=given.pop("goal", ()), **given, **rules)


def _learner_options() -> dict[str, Option]:
    options = [*(option for kind in LEARNERS.values() for option in kind.options), *RUN_OPTIONS]
    return {option.name: option for option in options}


def add_learner_options(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("the learner's options (one that it lacks is an error)")
    for name, option in _learner_options().items():
        metavar = "|".join(option.choices) or ("N" if isinstance(option.default, int) else "X")
        group.add_argument(f"--{name}", metavar=metavar, help=option.help)


def learner_settings(arguments: Namespace) -> Settings:
    return _given(arguments, _learner_options())


def add_run_options(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("the run")
    group.add_argument("--learner", metavar="NAME", help="one of those below, or FILE.py:Class")
    group.add_argument("--seed", metavar="N", help="repeat a run (default: a new one)")
    group.add_argument("--episodes", metavar="N", help="exactly N, with no early stop")
    group.add_argument("--save", type=user_path, metavar="FILE", help="keep the run in FILE")
    group.add_argument(
        "--resume", nargs="?", const="", metavar="FILE", help="go on from FILE, or the latest"
    )
    group.add_argument("--until", metavar="CONDITION", help="stop when it holds")
    add_learner_options(parser)
    add_maze_options(parser)


def check_outputs(arguments: Namespace, outputs: Iterable[Path | None], *inputs: str) -> None:
    """No output may take the place of an input, or of another output."""
    taken = [user_path(name).resolve() for name in (arguments.maze or "", *inputs) if name]
    taken = [path for path in taken if path.is_file()]
    for path in filter(None, outputs):
        if path.resolve() in taken:
            raise InputError(f"{path} is named twice, and would be overwritten. Pick another name.")
        taken.append(path.resolve())


def open_run(arguments: Namespace) -> tuple[Run, RunSaver]:
    run = run_from(arguments)
    resumed = arguments.resume
    slot = None if resumed is None else user_path(resumed) if resumed else latest_run()
    return run, RunSaver(run, arguments.save, slot, arguments.force)


def run_from(arguments: Namespace) -> Run:
    settings = learner_settings(arguments)
    if arguments.save:
        check_replaceable(arguments.save)
    if arguments.resume is not None:
        return _resumed(arguments, settings)
    spec = LearnerSpec.of(arguments.learner or DEFAULT_LEARNER, **settings)
    return Run(maze_from(arguments), spec, seed=arguments.seed, episodes=arguments.episodes)


def _resumed(arguments: Namespace, settings: Settings) -> Run:
    """Options that differ from the saved ones fork the run."""
    spec = LearnerSpec.of(arguments.learner) if arguments.learner else None
    run = load_run(user_path(arguments.resume) if arguments.resume else latest_run(), spec)
    if arguments.seed is not None and SEED.parse(arguments.seed) != run.seed:
        raise InputError(f"the saved run has seed {run.seed}. Leave out --seed.")
    if _given(arguments, ["maze", *_MAZE_OPTIONS]) and maze_from(arguments) != run.maze:
        raise InputError("the saved run has its own maze. Leave out the maze's options.")
    asked = (spec.given if spec else {}) | settings
    wanted = replace(run.spec, given=run.now.settings | asked).settings_on(run.maze)
    if wanted != run.now.settings:
        run.fork(**wanted)
    if arguments.episodes is not None:
        run.set_count(arguments.episodes)
    return run
