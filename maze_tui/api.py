"""What `import maze_tui` offers."""

from functools import partial
from typing import Any

from maze_tui.debugger.own_environment import record
from maze_tui.drawing import figure, study_figure
from maze_tui.errors import InputError, LearnerError
from maze_tui.learners.base import Learner
from maze_tui.learners.options import Option
from maze_tui.learners.planner import Planner
from maze_tui.learners.softmax import SoftmaxLearner
from maze_tui.learners.updates import Explanation, Table
from maze_tui.learners.value import ValueLearner
from maze_tui.studies.study import Study
from maze_tui.training.evaluation.description import judgement
from maze_tui.training.evaluation.verdict import Verdict
from maze_tui.training.run import Run, train
from maze_tui.training.saved import load_run, save_run
from maze_tui.world.catalog import load_maze
from maze_tui.world.maze import DOWN, LEFT, RIGHT, UP, Maze, Payout
from maze_tui.world.mdp import Move, World
from maze_tui.world.rules import Rules

__all__ = [
    "DOWN",
    "LEFT",
    "RIGHT",
    "UP",
    "Explanation",
    "InputError",
    "Learner",
    "LearnerError",
    "Maze",
    "Move",
    "Option",
    "Payout",
    "Planner",
    "Rules",
    "Run",
    "SoftmaxLearner",
    "Study",
    "Table",
    "ValueLearner",
    "World",
    "load_maze",
    "load_run",
    "record",
    "save_run",
    "train",
]

# What notebooks ask of these classes is set here, since they know nothing of words or drawing.
setattr(Run, "_repr_png_", figure.notebook_png)  # noqa: B010
setattr(World, "_repr_png_", figure.notebook_png)  # noqa: B010
setattr(Study, "_repr_png_", study_figure.study_png)  # noqa: B010
setattr(Run, "animate", figure.animate)  # noqa: B010
setattr(Verdict, "__repr__", judgement)  # noqa: B010


def load_ipython_extension(shell: Any) -> None:
    """Add the cell magic %%maze_debug. `%load_ext maze_tui` calls this."""
    from maze_tui.cli.magic import maze_debug

    shell.register_magic_function(partial(maze_debug, shell), "cell", "maze_debug")
