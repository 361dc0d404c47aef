"""What all dialogs share: a box, enter and esc, and a line for a hint or a problem."""

from pathlib import Path
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical
from textual.content import Content
from textual.screen import ModalScreen
from textual.widgets import Input, Static

from maze_tui.errors import InputError
from maze_tui.language import _
from maze_tui.text import spelled, wrapped
from maze_tui.ui.keys import ScreenResult
from maze_tui.ui.terminal import TerminalApp


class HintLine(Static):
    """A text that wraps in Japanese too. Textual breaks lines only at spaces."""

    text = ""

    def show(self, text: str) -> None:
        self.text = text
        self.refresh(layout=True)
        self.call_after_refresh(self.refresh, layout=True)  # the first text comes before a layout

    def get_content_height(self, container: object, viewport: object, width: int) -> int:
        return len(wrapped(self.text, max(2, width)))

    def render(self) -> Content:
        return Content("\n".join(wrapped(self.text, max(2, self.size.width))))


class Dialog(ModalScreen[ScreenResult]):
    """The base of dialogs. Define `contents` and `answer`."""

    CSS_PATH = Path(__file__).with_suffix(".tcss")
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape", "dismiss", priority=True),
        Binding("enter", "accept", priority=True),
        Binding("q", "app.leave"),
    ]
    app: TerminalApp

    def __init__(self, heading: str) -> None:
        super().__init__()
        self.heading = heading

    def literal(self, text: str) -> Content:
        """Return `text` as content that is never markup, whatever it holds."""
        return Content(spelled(text, self.app.ascii, self.app.wide_shapes))

    def compose(self) -> ComposeResult:
        with Vertical(id="box") as box:
            box.border_title = self.literal(self.heading)
            box.border_subtitle = self.literal(self.key_hints)
            yield from self.contents()
            yield HintLine(id="hint")

    @property
    def key_hints(self) -> str:
        return _("↑↓ move · enter accept · esc cancel")

    def contents(self) -> ComposeResult:
        raise NotImplementedError

    def answer(self) -> ScreenResult:
        """Return the answer.

        If this raises InputError, that is shown, and the dialog stays open.
        """
        raise NotImplementedError

    def hint(self, text: str, is_problem: bool = False) -> None:
        for line in self.query(HintLine):
            line.set_class(is_problem, "problem").show(self.literal(text).plain)

    def action_accept(self) -> None:
        try:
            answer = self.answer()
        except InputError as error:
            self.hint(str(error), is_problem=True)
        else:
            self.dismiss(answer)


def text_entry(name: str, value: str = "") -> Input:
    entry = Input(value, name=name, classes="field", compact=True)
    entry.cursor_blink = False  # a blink is output, for as long as the dialog stays open
    return entry
