"""What follows from the menu under `m`."""

import shlex

from maze_tui.errors import InputError
from maze_tui.language import _
from maze_tui.training.learner_spec import LearnerSpec
from maze_tui.ui import changes, navigation
from maze_tui.ui.controller import Controller
from maze_tui.ui.dialogs.worlds import Draft, OlderRun, Section, pick_world
from maze_tui.ui.keys import Asking
from maze_tui.ui.screens.editor import Editor, EditorAction
from maze_tui.world.catalog import load_maze
from maze_tui.world.maze import Maze


def open_something(controller: Controller) -> Asking[None]:
    picked = yield from pick_world(controller.timeline.maze)
    if isinstance(picked, OlderRun):
        _reopen(controller, picked)
    elif isinstance(picked, Section):
        changes.train_on(controller, load_maze(picked.world), LearnerSpec.of(picked.learner))
    elif isinstance(picked, Draft):
        yield from _edit(controller, picked.maze)
    else:
        changes.train_on(controller, picked)


def _edit(controller: Controller, maze: Maze) -> Asking[None]:
    run, world = controller.timeline, controller.timeline.maze
    fits = isinstance(world, Maze) and (world.rows, world.cols) == (maze.rows, maze.cols)
    may_go_on = run.can_change and run.steps > 0 and fits
    maze, outcome = yield Editor(maze, controller.drafts, may_go_on)
    if outcome is EditorAction.GO_ON:
        changes.change_world(controller, maze)
    elif outcome is EditorAction.START_AGAIN:
        changes.train_on(controller, maze)
    if not controller.save() and outcome is EditorAction.LEFT:
        controller.show_notice(_("The draft is kept. It is listed under m."))


def _reopen(controller: Controller, older: OlderRun) -> None:
    """Open an older run. A file never runs code: its learner must be one that the user named."""
    from maze_tui.debugger import open_saved

    info, own = older.info, controller.first_spec
    needs_learner = info.kind == "run" and not info.is_built_in
    if needs_learner and not (own and own.name == info.learner):
        command = ["maze-tui", "--resume", str(older.path), "--learner", info.learner]
        raise InputError(
            _(
                "This run needs your own learner. Open it with: {command}",
                command=shlex.join(command),
            )
        )
    learner = own.reloaded() if own and needs_learner else None
    controller.show(lambda: open_saved(older.path, learner), paused=True, slot=older.path)
    navigation.open_at(controller)
