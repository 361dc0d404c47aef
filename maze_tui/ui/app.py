"""The app: it holds the controller and the screens, and saves by itself."""

from collections.abc import Collection
from typing import Any

from textual.screen import Screen

from maze_tui.drawing.text_buffer import BAD
from maze_tui.training.autosave import SAVE_SECONDS
from maze_tui.ui.controller import Controller
from maze_tui.ui.screens.base import KeyScreen
from maze_tui.ui.screens.run import RunScreen
from maze_tui.ui.terminal import TerminalApp


class MazeApp(TerminalApp):
    """The Textual app of maze-tui."""

    TITLE = "maze-tui"
    CSS = "Screen { overflow: hidden; }"

    def __init__(self, controller: Controller, ascii: bool = False, colours: int = 256) -> None:
        super().__init__(ascii=ascii, colours=colours)
        self.controller = controller
        self.main = RunScreen(controller)

    def get_default_screen(self) -> Screen[Any]:
        return self.main

    def on_mount(self) -> None:
        self.set_interval(SAVE_SECONDS, self._save)

    @property
    def _key_screens(self) -> list[KeyScreen[Any]]:
        return [screen for screen in self.screen_stack if isinstance(screen, KeyScreen)]

    def _save(self) -> None:
        """Save, and show any failure on the uppermost screen that has room for a notice."""
        if not self.controller.timeline.can_change:  # a recording is large, and gains no work
            return
        if problems := self.controller.save():
            self._key_screens[-1].show_notice(problems[0], BAD)
            self._key_screens[-1].redraw()

    def save_work(self) -> None:
        if self.is_leaving:
            self.controller.pacer.pause()
        self.controller.save()

    def terminal_changed(self) -> None:
        for screen in self._key_screens:
            screen.redraw()

    def user_files(self) -> Collection[str]:
        return self.controller.timeline.user_files

    def take_output(self, text: str) -> None:
        self.controller.output.write(text)
