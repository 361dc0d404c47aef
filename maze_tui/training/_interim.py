"""Stands in for saved.py's new functions until they arrive."""
# mypy: ignore-errors

from types import SimpleNamespace

from maze_tui.errors import InputError
from maze_tui.training import saved

if hasattr(saved, "relation"):
    from maze_tui.training.saved import SavedInfo, peek, relation, save_run
else:
    SavedInfo = SimpleNamespace

    def peek(path):
        archive, head = saved._open(path)
        archive.close()
        name = head["learner"]["name"]
        return SavedInfo(
            kind="run",
            maze=head["maze"]["name"],
            learner=name,
            is_built_in=name in saved.LEARNERS,
            seed=head["seed"],
            episodes=head["now"]["episodes"],
            steps=head["history"]["frontier"],
            stopped_by=head["history"]["ending"],
        )

    def relation(run, path):
        try:
            info = peek(path)
        except InputError:
            return "other"
        if (info.seed, info.learner, info.maze) != (run.seed, run.spec.name, run.maze.name):
            return "other"
        return "further" if info.steps > run.frontier else "replaceable"

    def save_run(run, path, force=False):
        saved.save_run(run, path)


__all__ = ["SavedInfo", "peek", "relation", "save_run"]
