"""A dialog that is a list to pick from."""

from collections.abc import Sequence
from typing import Any, ClassVar, NamedTuple

from rich.cells import cell_len, set_cell_size
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.widgets import OptionList

from maze_tui.errors import InputError
from maze_tui.language import _
from maze_tui.ui.dialogs.base import Dialog


class MenuItem(NamedTuple):
    """One line of a menu, and the answer that it gives."""

    name: str
    about: str
    answer: object
    starts_group: bool = False


class Menu(Dialog[Any]):
    """A dialog whose answer is that of the item picked."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("k,up", "move(-1)", priority=True),
        Binding("j,down", "move(1)", priority=True),
    ]

    def __init__(self, heading: str, entries: Sequence[MenuItem]) -> None:
        super().__init__(heading)
        self.entries = entries

    def labels(self) -> list[Content | None]:
        """Return each item's two columns. None is a line between groups."""
        names = [self.literal(entry.name).plain for entry in self.entries]
        width = max(map(cell_len, names), default=0) + 2
        labels: list[Content | None] = []
        for name, entry in zip(names, self.entries, strict=True):
            if entry.starts_group:
                labels.append(None)
            about = self.literal(entry.about)
            labels.append(Content(set_cell_size(name, width)) + about)
        return labels

    def contents(self) -> ComposeResult:
        yield OptionList(*self.labels())

    def action_move(self, by: int) -> None:
        options = self.query_one(OptionList)
        options.highlighted = ((options.highlighted or 0) + by) % max(1, options.option_count)

    def answer(self) -> object:
        if not self.entries:
            raise InputError(_("Nothing matches."))
        return self.entries[self.query_one(OptionList).highlighted or 0].answer
