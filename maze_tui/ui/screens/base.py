"""What all screens share: keys from a table, actions that ask, notices and redrawing."""

import asyncio
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.screen import Screen

from maze_tui.drawing.text_buffer import BAD, PLAIN, TextBuffer
from maze_tui.errors import InputError
from maze_tui.language import _
from maze_tui.ui.keys import Asking, Key, ScreenResult
from maze_tui.ui.terminal import Pane, TerminalApp

# Matplotlib draws one figure at a time. Python waits for it before it exits.
_DRAWER = ThreadPoolExecutor(1)


def bindings(keys: Sequence[Key]) -> list[BindingType]:
    # Priority bindings run at once, so keys act in the order in which they were typed.
    return [
        Binding(names, f"press({row}, {variant})", priority=True)
        for row, key in enumerate(keys)
        for variant, names in enumerate(key.names.split())
    ]


class KeyScreen(Screen[ScreenResult]):
    """The base of screens. A key in `KEYS` calls its `action_` method, and then `redraw`."""

    KEYS: ClassVar[list[Key]] = []
    app: TerminalApp

    def redraw(self) -> None:
        raise NotImplementedError

    def show_notice(self, text: str, style: str = PLAIN) -> None:
        """Show a notice, until the next key."""
        raise NotImplementedError

    def failed(self, error: InputError) -> None:
        self.show_notice(str(error), BAD)

    def export(
        self, name: str, save: Callable[[Path, bool], None], may_move: bool = False
    ) -> Asking[None]:
        """Ask where the figure goes, and `save(path, force)` it, which takes seconds."""
        from maze_tui.ui.dialogs.files import ask_for_figure

        path, force = yield from ask_for_figure(name, may_move)
        self.show_notice(_("Drawing the figure…"))
        self.redraw()

        async def draw() -> None:
            try:
                # A user's learner may share globals, so it gets no thread.
                if self.app.user_files():
                    save(path, force)
                else:
                    await asyncio.wrap_future(_DRAWER.submit(save, path, force))
                self.show_notice(_("Saved to {path}.", path=path))
            except InputError as error:
                self.show_notice(str(error), BAD)
            self.redraw()

        self.run_worker(draw())

    def on_resize(self) -> None:
        self.redraw()

    def on_screen_resume(self) -> None:
        self.redraw()

    async def action_press(self, row: int, variant: int) -> None:
        self.show_notice("")
        await self._go_on(self._act(self.KEYS[row], variant))

    def _act(self, key: Key, variant: int = 0) -> Asking[None]:
        questions = getattr(self, f"action_{key.action}")(*key.arguments[variant : variant + 1])
        if isinstance(questions, Generator):
            yield from questions

    async def _go_on(self, action: Asking[None], answer: object = None) -> None:
        """Run an action up to its next question. Bad input becomes a notice."""
        try:
            question = action.send(answer)
        except StopIteration:
            pass
        except InputError as error:
            self.failed(error)
        else:
            await self.app.push_screen(question, partial(self._answered, action))
        if self.is_active:
            self.redraw()

    async def _answered(self, action: Asking[None], answer: object) -> None:
        if answer is not None:
            await self._go_on(action, answer)

    def action_quit(self) -> None:
        self.app.leave(0)

    def action_close(self) -> None:
        self.dismiss()


class BufferScreen(KeyScreen[ScreenResult]):
    """A screen of one pane."""

    DEFAULT_CSS = "SheetScreen > Pane { width: 100%; height: 100%; }"

    def __init__(self) -> None:
        super().__init__()
        self.pane = Pane()
        self.notice = ("", PLAIN)

    def compose(self) -> ComposeResult:
        yield self.pane

    def draw(self, buffer: TextBuffer) -> None:
        raise NotImplementedError

    def show_notice(self, text: str, style: str = PLAIN) -> None:
        self.notice = (text, style)

    def redraw(self) -> None:
        buffer = blank_buffer(self.app)
        self.draw(buffer)
        self.pane.show(buffer.lines)
        self.app.paint()


def blank_buffer(app: TerminalApp) -> TextBuffer:
    return TextBuffer(app.size.width, app.size.height, app.ascii, app.colours, app.wide_shapes)
