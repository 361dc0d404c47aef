"""A dialog of named fields."""

from collections.abc import Callable, Sequence
from typing import ClassVar, NamedTuple

from rich.cells import cell_len, set_cell_size
from textual import events
from textual.actions import SkipAction
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal
from textual.content import Content
from textual.widgets import Input, Static

from maze_tui.language import _
from maze_tui.ui.dialogs.base import Dialog, text_entry
from maze_tui.ui.keys import ScreenResult

Values = dict[str, str]


class Field(NamedTuple):
    """One row of a form. Its name and choices are English ids, translated where they are shown."""

    name: str
    value: str
    hint: str = ""
    choices: Sequence[str] = ()


class Choice(Static, can_focus=True):
    """A widget to pick one of some words.

    All are on show, in columns if they need several lines.
    """

    def __init__(self, field: Field) -> None:
        super().__init__(name=field.name, classes="field")
        self.choices, self.value = field.choices, field.value

    def get_content_height(self, container: object, viewport: object, width: int) -> int:
        return len(self._lines(width))

    def render(self) -> Content:
        return Content("\n").join(self._lines(self.size.width))

    def _lines(self, width: int) -> list[Content]:
        assert isinstance(self.screen, Dialog)
        spell = self.screen.literal
        words = [spell(f"‹{_(c)}›" if c == self.value else f" {_(c)} ").plain for c in self.choices]
        across = len(words)
        if sum(map(cell_len, words)) > width:
            widest = max(map(cell_len, words))
            words, across = [set_cell_size(word, widest) for word in words], width // widest or 1
        chosen = "bold reverse" if self.has_focus else ""
        cells = [
            Content(word).stylize(chosen if choice == self.value else "dim", 0, len(word.rstrip()))
            for word, choice in zip(words, self.choices, strict=True)
        ]
        return [Content("").join(cells[at : at + across]) for at in range(0, len(cells), across)]

    def step(self, by: int) -> None:
        self.value = self.choices[(self.choices.index(self.value) + by) % len(self.choices)]
        self.refresh()


class Form(Dialog[ScreenResult]):
    """A dialog with a text entry or a choice for each field."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("up,shift+tab", "app.focus_previous", priority=True),
        Binding("down,tab", "app.focus_next", priority=True),
        Binding("left,h", "step(-1)", priority=True),
        Binding("right,l,space", "step(1)", priority=True),
    ]

    def __init__(
        self, heading: str, fields: Sequence[Field], parse: Callable[[Values], ScreenResult]
    ) -> None:
        """`parse` makes the answer from what was typed. It changes nothing."""
        super().__init__(heading)
        self.fields, self.parse = fields, parse

    @property
    def key_hints(self) -> str:
        if any(field.choices for field in self.fields):
            return _("↑↓ move · ←→ choose · enter accept · esc cancel")
        return super().key_hints

    def contents(self) -> ComposeResult:
        yield from map(self.row, self.fields)

    def row(self, field: Field) -> Horizontal:
        entry = Choice(field) if field.choices else text_entry(field.name, field.value)
        return Horizontal(Static(self.literal(_(field.name)), classes="name"), entry, classes="row")

    def on_descendant_focus(self, event: events.DescendantFocus) -> None:
        self.hint("".join(field.hint for field in self.fields if field.name == event.widget.name))

    async def action_step(self, by: int) -> None:
        if not isinstance(self.focused, Choice):
            raise SkipAction  # the key is for the text being typed
        self.focused.step(by)
        await self.choice_changed()

    async def choice_changed(self) -> None:
        pass

    @property
    def values(self) -> Values:
        widgets = [each for each in self.query(".field") if isinstance(each, Input | Choice)]
        return {widget.name or "": widget.value.strip() for widget in widgets}

    def answer(self) -> ScreenResult:
        return self.parse(self.values)
