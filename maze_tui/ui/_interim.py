# type: ignore
"""Stands in for the parts of Run that have not landed yet. It does nothing once they have."""

import sys
from types import SimpleNamespace

from maze_tui.learners.options import Option
from maze_tui.training import run, saved
from maze_tui.training.verdict import Verdict

if not hasattr(run.Run, "change_world"):
    from maze_tui.training import _interim

    Run, begin = run.Run, run.Run.__init__
    sys.modules["maze_tui.training.engine"] = SimpleNamespace(take_hint=str)
    Run.__init__ = lambda self, *a, engine=None, changes=None, **k: begin(self, *a, **k)
    Run.engine, Run.changes, Run.event_episodes = SimpleNamespace(choice="auto"), {}, ()
    Run.first_maze = property(lambda self: self.maze)
    Run.threshold = property(lambda self: self.now.threshold)
    Run.own_files = property(lambda self: () if self.spec.is_built_in else {self.spec.source})
    Run.caution = lambda self: self.learner.caution()
    Option.show = lambda self, value: str(value)
    Verdict.work_out = lambda self: (self.values, self.expected_steps, self.solved)
    saved.SavedInfo = _interim.SavedInfo
