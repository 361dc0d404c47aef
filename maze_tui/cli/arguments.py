"""The options that several commands share, and the run that they describe."""

from argparse import ArgumentParser, Namespace
from dataclasses import replace
from pathlib import Path
from typing import Any

from maze_tui.cli.output import ending_on_signal
from maze_tui.cli.world_options import (
    add_maze_options,
    changes_from,
    describes_maze,
    maze_files,
    maze_from,
)
from maze_tui.debugger import open_saved
from maze_tui.errors import InputError
from maze_tui.files import check_distinct, user_path
from maze_tui.language import _
from maze_tui.learners import DEFAULT_LEARNER, LEARNERS
from maze_tui.learners.options import RUN_OPTIONS, Option, Settings
from maze_tui.training.autosave import RunSaver, latest_run
from maze_tui.training.engine import ENGINES
from maze_tui.training.learner_spec import LearnerSpec, learner_file
from maze_tui.training.run import EPISODES, SEED, Run
from maze_tui.training.timeline import Timeline


def _learner_options() -> dict[str, Option]:
    options = [*(option for kind in LEARNERS.values() for option in kind.options), *RUN_OPTIONS]
    return {option.name: option for option in options}


def add_learner_options(parser: ArgumentParser) -> None:
    group = parser.add_argument_group(_("the learner's options (one that it lacks is an error)"))
    for name, option in _learner_options().items():
        metavar = "|".join(option.choices) or ("N" if isinstance(option.default, int) else "X")
        form: dict[str, Any] = {"metavar": metavar}
        if option.is_flag:
            form = {"action": "store_const", "const": "yes"}
        names = (f"--{each}" for each in (name, *option.aliases))
        group.add_argument(*names, dest=name.replace("-", "_"), help=_(option.help), **form)


def learner_settings(arguments: Namespace) -> Settings:
    given = {name: getattr(arguments, name.replace("-", "_")) for name in _learner_options()}
    return {name: value for name, value in given.items() if value is not None}


def add_engine_option(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--engine", choices=ENGINES, default="auto", help=_("auto compiles only a long job")
    )


def add_run_options(parser: ArgumentParser) -> None:
    add = parser.add_argument_group(_("the run")).add_argument
    add("--learner", metavar="NAME", help=_("such as q-learning or sarsa, or FILE.py:Class"))
    add("--seed", metavar="N", help=_("repeat a run (default: a new one)"))
    add("--episodes", metavar="N", help=_("exactly N, with no early stop"))
    add("--until", metavar="CONDITION", help=_("stop when it holds, as in 'pi[0,down] > 0.9'"))
    add("--save", type=user_path, metavar="FILE", help=_("keep the run in FILE"))
    add("--resume", nargs="?", const="", metavar="FILE", help=_("go on from FILE, or the last run"))
    add_engine_option(parser)
    add_learner_options(parser)
    add_maze_options(parser)


def input_files(arguments: Namespace) -> list[str | Path | None]:
    return [*maze_files(arguments), learner_file(arguments.learner or "")]


def open_run(
    arguments: Namespace, first_moves: str | None = None, may_catch_up: bool = False
) -> tuple[Timeline, RunSaver]:
    """The new or resumed run that the options describe. `may_catch_up` is RunSaver's."""
    check_distinct([arguments.save], input_files(arguments))
    file = learner_file(arguments.learner or "")
    with ending_on_signal([str(file)] if file else []):  # loading it may never end
        return _open(arguments, first_moves, may_catch_up)


def _open(
    arguments: Namespace, first_moves: str | None, may_catch_up: bool
) -> tuple[Timeline, RunSaver]:
    if arguments.resume is None:
        run = _new_run(arguments, first_moves)
        return run, RunSaver(run, arguments.save, None, arguments.force, may_catch_up)
    path = user_path(arguments.resume) if arguments.resume else latest_run()
    spec = LearnerSpec.of(arguments.learner) if arguments.learner else None
    timeline = open_saved(path, spec, arguments.engine)
    # Before any fork, while the run is still the one in its file.
    saver = RunSaver(timeline, arguments.save, path, arguments.force, may_catch_up)
    asked = (spec.given if spec else {}) | learner_settings(arguments)
    if isinstance(timeline, Run):
        _check_same_run(timeline, arguments)
        _adjust(timeline, asked, arguments.episodes)
    elif asked or describes_maze(arguments) or arguments.change or arguments.episodes:
        raise InputError(_("{path} is a recording, so its settings cannot change.", path=path))
    return timeline, saver


def _new_run(arguments: Namespace, first_moves: str | None) -> Run:
    spec = LearnerSpec.of(arguments.learner or DEFAULT_LEARNER, **learner_settings(arguments))
    gamma = spec.given.get("gamma")
    run = Run(
        maze_from(arguments, gamma),
        spec,
        seed=arguments.seed,
        episodes=arguments.episodes,
        engine=arguments.engine,
        changes=changes_from(arguments, gamma),
    )
    if first_moves is not None:
        if run.stopped_by:
            raise InputError(_("--moves plays the first episode, and this run has none."))
        try:
            run.play_episode(first_moves)
        except InputError as error:
            raise InputError(f"--moves: {error}") from None
    return run


def _check_same_run(run: Run, arguments: Namespace) -> None:
    if arguments.seed is not None and SEED.parse(arguments.seed) != run.seed:
        raise InputError(_("the saved run has seed {seed}. Leave out --seed.", seed=run.seed))
    gamma = run.first_world.gamma
    if describes_maze(arguments) and maze_from(arguments, gamma) != run.first_world:
        raise InputError(_("the saved run has its own maze. Leave out the maze's options."))
    for move, maze in changes_from(arguments, gamma).items():
        if move not in run.changes or run.changes[move].with_gamma(gamma) != maze:
            raise InputError(_("the saved run has its own changes of maze. Leave out --change."))


def _adjust(run: Run, asked: Settings, episodes: str | None) -> None:
    """Apply the options to a resumed run. Settings that differ from the saved ones fork it."""
    wanted = LearnerSpec.of(replace(run.spec, given=run.settings), **asked).settings_on(run.maze)
    if wanted != run.settings:
        run.fork(**wanted)
    if episodes is not None:
        run.set_count(int(EPISODES.parse(episodes)))
