"""The command palette: a screen's keys, found by typing.

Textual's own closes twice, and crashes, when a key follows enter as closely as SSH can send it.
"""

from typing import Any

from textual.app import ComposeResult
from textual.widgets import Input, OptionList

from maze_tui.text import spelled
from maze_tui.ui.canvas import ALWAYS, CanvasScreen, Key
from maze_tui.ui.dialogs import Field, Menu, text_entry


class Palette(Menu):
    def __init__(self, owner: CanvasScreen[Any]) -> None:
        super().__init__("Commands: type to search", [])
        self.owner = owner

    def _matches(self, typed: str) -> list[Key]:
        words = typed.lower().split()
        keys = (key for key in self.owner.KEYS if key.action and key.shown and key not in ALWAYS)
        return [key for key in keys if all(word in key.help.lower() for word in words)]

    def contents(self) -> ComposeResult:
        yield text_entry(Field("search", ""))
        yield OptionList()

    def on_input_changed(self, event: Input.Changed) -> None:
        labels = [
            self.literal(f"{spelled(key.shown, self.app.ascii):<8}{key.help}")
            for key in self._matches(event.value)
        ]
        for options in self.query(OptionList):
            options.set_options(labels).highlighted = 0

    def on_mount(self) -> None:
        for entry in self.query(Input):
            self.on_input_changed(Input.Changed(entry, ""))

    async def action_accept(self) -> None:
        matches = self._matches(self.query_one(Input).value)
        chosen = matches[self.query_one(OptionList).highlighted or 0 :]
        if chosen:
            self.dismiss()
            await self.owner.action_press(chosen[0].action)
