"""Saves the app's run and the editor's draft, by itself."""

from collections.abc import Callable
from pathlib import Path

from maze_tui.errors import InputError
from maze_tui.training.autosave import DRAFTS, RUNS, Shelf
from maze_tui.training.run import Run
from maze_tui.training.saved import save_run
from maze_tui.world.formats.writing import write_maze
from maze_tui.world.maze import Maze


class Keeper:
    """A failure is noted in `problems`, never raised: the run goes on."""

    def __init__(self, run: Run, chosen: Path | None) -> None:
        self.chosen = chosen  # the user's own file, written along with the automatic save
        self.problems: list[str] = []
        self.draft: Maze | None = None
        self.new_draft()
        self.follow(run)

    def follow(self, run: Run) -> None:
        """Each run has a file of its own, so a new one never takes an old one's place."""
        self._run, self._path = run, RUNS.new_path()
        self._saved: object = None

    def new_draft(self) -> None:
        self._draft_path = DRAFTS.new_path()

    def save(self, even_if_unchanged: bool = False) -> None:
        self.problems = []
        run, draft = self._run, self.draft
        if even_if_unchanged or self._saved != run.stamp:
            self._attempt(lambda: save_run(run, self._path), RUNS)
            if chosen := self.chosen:
                self._attempt(lambda: save_run(run, chosen))
            self._saved = None if self.problems else run.stamp
        if draft and self._attempt(lambda: write_maze(draft, self._draft_path), DRAFTS):
            self.draft = None

    def _attempt(self, write: Callable[[], None], shelf: Shelf | None = None) -> bool:
        try:
            if shelf:
                shelf.prepare()
            write()
        except InputError as error:
            self.problems.append(f"not saved: {error}")
            return False
        if shelf:
            shelf.prune()
        return True
