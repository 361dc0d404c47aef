"""Pages of text to read and scroll, and the help that every other screen has."""

from collections.abc import Callable, Sequence
from itertools import groupby
from typing import ClassVar

from maze_tui.drawing.header import draw_keys, draw_title
from maze_tui.drawing.text_buffer import FAINT, HEADING, TextBuffer
from maze_tui.language import N_, _
from maze_tui.text import padded
from maze_tui.ui.keys import QUIT, UP_AND_DOWN, Asking, Key, ScreenResult, footer
from maze_tui.ui.screens.base import BufferScreen, KeyScreen, bindings

WIDEST_PAGE = 84


class Page(BufferScreen[None]):
    """A screen of text that scrolls."""

    KEYS: ClassVar = [
        Key("pageup pagedown,space", "scroll_by", arguments=(-10, 10)),
        Key(UP_AND_DOWN, "scroll_by", "↑↓", label=N_("scroll"), arguments=(-1, 1)),
        Key("escape,enter,question_mark,i", "close", "esc", label=N_("close")),
        QUIT,
    ]
    BINDINGS = bindings(KEYS)

    def __init__(self, heading: str, write: Callable[[TextBuffer], None]) -> None:
        super().__init__()
        self.heading, self.write, self.first_line = heading, write, 0

    def draw(self, buffer: TextBuffer) -> None:
        draw_title(buffer, self.heading)
        self.write(text := buffer.part(min(WIDEST_PAGE, buffer.width - 2), 0))
        room = buffer.height - 2
        self.first_line = max(0, min(self.first_line, len(text.lines) - room))
        scrolls = ["scroll_by"] if len(text.lines) > room else []
        text.lines = [[]] * min(2, (room - len(text.lines)) // 2) + text.lines[self.first_line :]
        text.fill_to(room)
        text.height = room
        buffer.paste(text, margin=(buffer.width - text.width) // 2)
        draw_keys(buffer, footer(self.KEYS, [*scrolls, "close", "quit"]))

    def action_scroll_by(self, lines: int) -> None:
        self.first_line += lines


def text_page(title: str, text: str) -> Page:
    return Page(title, lambda buffer: buffer.paragraphs(text))


def help_page(keys: Sequence[Key], legend: str) -> Page:
    """A frame for each group of keys."""

    def write(buffer: TextBuffer) -> None:
        for group, members in groupby((key for key in keys if key.help), lambda key: key.group):
            inside, listed = buffer.inside_frame(), list(members)
            count = 2 if buffer.width >= 76 else 1
            columns = [inside.part(inside.width // count) for _column in range(count)]
            for index, key in enumerate(listed):
                shown = (padded(buffer.spell(key.shown), 7), HEADING)
                columns[index * count // len(listed)].add(shown, _(key.help))
            inside.paste(*columns)
            buffer.add_framed(_(group), inside.lines)
        buffer.wrap(legend, FAINT)

    return Page(_("Help"), write)


class ScreenWithHelp(KeyScreen[ScreenResult]):
    """A screen with a help page and a command palette."""

    @property
    def offered_keys(self) -> list[Key]:
        return self.KEYS

    @property
    def legend(self) -> str:
        raise NotImplementedError

    def action_help(self) -> Asking[None]:
        yield help_page(self.offered_keys, self.legend)

    def action_palette(self) -> Asking[None]:
        from maze_tui.ui.dialogs.palette import CommandPalette

        yield from self._act((yield CommandPalette(self.offered_keys)))
