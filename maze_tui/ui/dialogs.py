"""The two kinds of dialog, a form and a menu, and the question of where to save."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar, NamedTuple

from textual import events
from textual.actions import SkipAction
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical
from textual.content import Content
from textual.screen import ModalScreen, Screen
from textual.widgets import Input, OptionList, Static

from maze_tui.errors import InputError
from maze_tui.files import check_writable, user_path
from maze_tui.text import printable, spelled

if TYPE_CHECKING:
    from maze_tui.ui.app import MazeApp

# What a dialog does when it is accepted. It may give the screen to open next, or raise InputError.
Next = Screen[None] | None


class Field(NamedTuple):
    name: str
    value: str
    hint: str = ""
    choices: Sequence[str] = ()


class Dialog(ModalScreen[None]):
    CSS_PATH = Path(__file__).with_suffix(".tcss")
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape", "dismiss", priority=True),
        Binding("enter", "accept", priority=True),
        Binding("q", "app.leave"),
    ]
    app: "MazeApp"

    def __init__(self, heading: str) -> None:
        super().__init__()
        self.heading = heading

    def literal(self, text: str) -> Content:
        """Never markup, whatever the text holds."""
        return Content(spelled(text, self.app.ascii))

    def compose(self) -> ComposeResult:
        with Vertical(id="box") as box:
            box.border_title = self.literal(self.heading)
            box.border_subtitle = self.literal("↑↓ move · enter accept · esc cancel")
            yield from self.contents()
            yield Static(id="hint")

    def contents(self) -> ComposeResult:
        raise NotImplementedError

    def accept(self) -> Next:
        raise NotImplementedError

    def hint(self, text: str, is_problem: bool = False) -> None:
        for line in self.query("#hint").results(Static):
            line.set_class(is_problem, "problem").update(self.literal(text))

    async def action_accept(self) -> None:
        try:
            following = self.accept()
        except InputError as error:
            self.hint(str(error), is_problem=True)
            return
        await self.give_way_to(following)

    async def give_way_to(self, following: Next) -> None:
        self.dismiss()
        if following:
            await self.app.push_screen(following)


def text_entry(field: Field) -> Input:
    entry = Input(field.value, name=field.name, classes="field", compact=True)
    entry.cursor_blink = False  # a blink is output, for as long as the dialog stays open
    return entry


class Choice(Static, can_focus=True):
    """One of a few words."""

    def __init__(self, field: Field) -> None:
        super().__init__(name=field.name, classes="field")
        self.choices, self.value = field.choices, field.value

    def render(self) -> Content:
        assert isinstance(self.screen, Dialog)
        return self.screen.literal(f"‹ {self.value} ›").stylize("reverse" if self.has_focus else "")

    def step(self, by: int) -> None:
        self.value = self.choices[(self.choices.index(self.value) + by) % len(self.choices)]
        self.refresh()


class Form(Dialog):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("up,shift+tab", "app.focus_previous", priority=True),
        Binding("down,tab", "app.focus_next", priority=True),
        Binding("left,h", "step(-1)", priority=True),
        Binding("right,l,space", "step(1)", priority=True),
    ]

    def __init__(
        self, heading: str, fields: Sequence[Field], submit: Callable[[dict[str, str]], Next]
    ) -> None:
        super().__init__(heading)
        self.fields, self.submit = fields, submit

    def contents(self) -> ComposeResult:
        for field in self.fields:
            with Horizontal(classes="row"):
                yield Static(self.literal(field.name), classes="name")
                if field.choices:
                    yield Choice(field)
                else:
                    yield text_entry(field)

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
    def values(self) -> dict[str, str]:
        widgets = [each for each in self.query(".field") if isinstance(each, Input | Choice)]
        return {widget.name or "": widget.value.strip() for widget in widgets}

    def accept(self) -> Next:
        return self.submit(self.values)


class Menu(Dialog):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("k,up", "move(-1)", priority=True),
        Binding("j,down", "move(1)", priority=True),
    ]

    def __init__(self, heading: str, entries: Sequence[tuple[str, Callable[[], Next]]]) -> None:
        super().__init__(heading)
        self.entries = entries

    def contents(self) -> ComposeResult:
        yield OptionList(*(self.literal(label) for label, _ in self.entries))

    def action_move(self, by: int) -> None:
        options = self.query_one(OptionList)
        options.highlighted = ((options.highlighted or 0) + by) % max(1, options.option_count)

    def accept(self) -> Next:
        return self.entries[self.query_one(OptionList).highlighted or 0][1]()


def typed_path(text: str) -> Path:
    if not text or not text.isprintable():
        raise InputError("Type a file name.")
    return user_path(text)


def file_form(heading: str, name: str, hint: str, write: Callable[[Path], None]) -> Form:
    """Asks where to write, and asks again before overwriting."""

    def submit(values: dict[str, str]) -> Next:
        path = typed_path(values["file"])
        check_writable(path)
        if not path.exists():
            write(path)
            return None
        keep = (
            "Keep it, and pick another name",
            lambda: file_form(heading, str(path), hint, write),
        )
        return Menu(f"{path} exists", [keep, ("Overwrite it", lambda: write(path))])

    return Form(heading, [Field("file", printable(name), hint)], submit)
