"""The app: it holds the screens, saves by itself, and decides how the process ends."""

from pathlib import Path
from typing import Any

from textual.screen import Screen

from maze_tui.drawing.sheet import BAD
from maze_tui.training.autosave import SAVE_SECONDS
from maze_tui.training.run import Run
from maze_tui.ui.canvas import CanvasScreen
from maze_tui.ui.keeper import Keeper
from maze_tui.ui.run_screen import RunScreen
from maze_tui.ui.terminal import TerminalApp


class MazeApp(TerminalApp):
    TITLE = "maze-tui"
    CSS = "Screen { overflow: hidden; } Pane { width: 100%; height: 100%; }"

    def __init__(
        self,
        run: Run,
        *,
        speed: float = 5,
        paused: bool = False,
        ascii: bool = False,
        save: Path | None = None,
    ) -> None:
        super().__init__(ascii=ascii)
        self.first_spec = run.current_spec  # stays on offer, should it be the user's own
        self.keeper = Keeper(run, save)
        self.main = RunScreen(run, speed, paused)

    @property
    def training(self) -> Run:
        return self.main.scene.run

    def get_default_screen(self) -> Screen[Any]:
        return self.main

    def on_mount(self) -> None:
        self.set_interval(SAVE_SECONDS, self.save)

    def save(self) -> bool:
        """A failure shows on the uppermost screen that has room for a notice."""
        self.keeper.save()
        if self.keeper.problems:
            screen = [each for each in self.screen_stack if isinstance(each, CanvasScreen)][-1]
            screen.tell(self.keeper.problems[0], BAD)
            screen.redraw()
        return not self.keeper.problems

    def keep(self) -> None:
        if self.is_leaving:
            self.main.pacer.halt()
        self.keeper.save(even_if_unchanged=self.is_leaving)
