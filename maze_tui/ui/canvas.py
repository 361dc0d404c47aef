"""A screen that is one sheet of text, with one table of keys."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, ClassVar, NamedTuple, TypeVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.screen import Screen

from maze_tui.drawing.sheet import BAD, PLAIN, Sheet
from maze_tui.errors import InputError
from maze_tui.ui.terminal import Pane
from maze_tui.world.maze import ACTIONS

if TYPE_CHECKING:
    from maze_tui.ui.app import MazeApp

Result = TypeVar("Result")


class Key(NamedTuple):
    """Feeds the bindings, the help page and the command palette."""

    keys: str  # as Textual names them
    action: str
    shown: str = ""  # how the help writes the key; without it, the key is not listed
    help: str = ""
    group: str = ""


def direction_keys(
    action: str, shown: str, help: str, group: str, shifted: bool = False
) -> list[Key]:
    """The arrows and hjkl. The action takes the direction."""
    names = ["up,k", "right,l", "down,j", "left,h"]
    if shifted:
        names = [f"shift+{name[:-1]}{name[-1].upper()}" for name in names]
    keys = [Key(names[way], f"{action}({way})") for way in ACTIONS]
    return [*keys, Key("", "", shown, help, group)]


def bindings(keys: Sequence[Key]) -> list[BindingType]:
    # Priority bindings run at once, so keys act in the order in which they were typed.
    return [Binding(key.keys, f"press({key.action!r})", priority=True) for key in keys if key.keys]


ALWAYS = [
    Key("question_mark", "help", "?", "this help", "always"),
    Key("ctrl+p", "palette", "ctrl+p", "search the commands", "always"),
    Key("q", "app.leave", "q", "quit (ctrl+c too)", "always"),
]


class CanvasScreen(Screen[Result]):
    KEYS: ClassVar[list[Key]] = []
    LEGEND: ClassVar[str] = ""
    app: "MazeApp"

    def __init__(self) -> None:
        super().__init__()
        self.canvas = Pane()
        self.notice = ("", PLAIN)  # text and style; it stays until the next key

    def compose(self) -> ComposeResult:
        yield self.canvas

    def draw(self, sheet: Sheet) -> None:
        raise NotImplementedError

    def redraw(self) -> None:
        sheet = Sheet(*self.app.size, self.app.ascii)
        self.draw(sheet)
        sheet.fill_to(sheet.height)
        self.canvas.show(sheet.lines)
        self.app.paint()

    def on_mount(self) -> None:
        self.redraw()

    def on_resize(self) -> None:
        self.redraw()

    def on_screen_resume(self) -> None:
        self.redraw()

    def tell(self, text: str, style: str = PLAIN) -> None:
        self.notice = (text, style)

    def failed(self, error: InputError) -> None:
        self.tell(str(error), BAD)

    async def action_press(self, action: str) -> None:
        """Every key comes through here: bad input becomes a notice, and the screen is redrawn."""
        self.tell("")
        try:
            await self.app.run_action(action, self)
        except InputError as error:
            self.failed(error)
        if self.is_active:
            self.redraw()

    async def action_help(self) -> None:
        from maze_tui.ui.pages import help_page

        await self.app.push_screen(help_page(self.KEYS, self.LEGEND))

    async def action_palette(self) -> None:
        from maze_tui.ui.palette import Palette

        await self.app.push_screen(Palette(self))
