"""The command palette: a screen's keys, found by typing.

Textual's own closes twice, and crashes, when a key follows enter as closely as SSH can send it.
"""

from collections.abc import Sequence

from textual.app import ComposeResult
from textual.widgets import Input, OptionList

from maze_tui.language import _
from maze_tui.ui.dialogs.base import text_entry
from maze_tui.ui.dialogs.menu import Menu, MenuItem
from maze_tui.ui.keys import HELP, PALETTE, QUIT, Key


class CommandPalette(Menu):
    """A menu of commands with a search field. Its answer is a Key."""

    def __init__(self, keys: Sequence[Key]) -> None:
        plain = {HELP.action, PALETTE.action, QUIT.action}
        self.commands = [
            MenuItem(key.shown, _(key.help), key)
            for key in keys
            if key.help and len(key.arguments) < 2 and key.action not in plain
        ]
        for key in filter(lambda key: key.action == "speed", keys):
            self.commands += [
                MenuItem("+", _("faster"), key),
                MenuItem("-", _("slower"), key._replace(arguments=key.arguments[1:])),
            ]
        super().__init__(_("Commands: type to search"), self.commands)

    def contents(self) -> ComposeResult:
        yield text_entry("search")
        yield from super().contents()

    def _search(self, typed: str) -> None:
        words = typed.lower().split()
        found = [each for each in self.commands if all(w in _searched(each) for w in words)]
        if found != self.entries:
            self.entries = found
            for options in self.query(OptionList):
                options.set_options(self.labels()).highlighted = 0

    def on_input_changed(self, event: Input.Changed) -> None:
        self._search(event.value)

    def answer(self) -> object:
        self._search(self.query_one(Input).value)  # enter may overtake the last change
        return super().answer()


def _searched(entry: MenuItem) -> str:
    """Return the text to search. It has the English too, for when the input method is off."""
    key = entry.answer
    assert isinstance(key, Key)
    return " ".join([entry.about, _(key.keywords), key.help, key.keywords]).lower()
