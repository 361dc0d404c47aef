"""Pages of text to read and scroll, and the help that every other screen has."""

from collections.abc import Callable, Sequence
from itertools import groupby
from typing import ClassVar

from rich.cells import set_cell_size

from maze_tui.drawing.sheet import ACCENT, FAINT, STRONG, Sheet
from maze_tui.language import N_, _
from maze_tui.ui.keys import QUIT, UP_AND_DOWN, Asking, Key, Result, footer
from maze_tui.ui.screens.base import KeyScreen, SheetScreen, bindings

WIDEST = 96


class Page(SheetScreen[None]):
    KEYS: ClassVar = [
        Key("pageup pagedown,space", "scroll_by", arguments=(-10, 10)),
        Key(UP_AND_DOWN, "scroll_by", "↑↓", label=N_("scroll"), arguments=(-1, 1)),
        Key("escape,enter,question_mark,i", "close", "esc", label=N_("close")),
        QUIT,
    ]
    BINDINGS = bindings(KEYS)

    def __init__(self, write: Callable[[Sheet], None]) -> None:
        super().__init__()
        self.write, self.first_line = write, 0

    def draw(self, sheet: Sheet) -> None:
        self.write(text := sheet.part(min(WIDEST, sheet.width - 2), 10_000))
        room = sheet.height - 1
        self.first_line = max(0, min(self.first_line, len(text.lines) - room))
        scrolls = ["scroll_by"] * (len(text.lines) > room)
        text.lines = text.lines[self.first_line :]
        text.fill_to(room)
        text.add_keys(footer(self.KEYS, [*scrolls, "close", "quit"]))
        sheet.paste(text, margin=(sheet.width - text.width) // 2)

    def action_scroll_by(self, lines: int) -> None:
        self.first_line += lines


def text_page(title: str, text: str) -> Page:
    def write(sheet: Sheet) -> None:
        sheet.add((title, STRONG))
        sheet.add()
        sheet.paragraphs(text)

    return Page(write)


def help_page(keys: Sequence[Key], legend: str) -> Page:
    listed = [key for key in keys if key.help]

    def write(sheet: Sheet) -> None:
        count = 2 if sheet.width >= 76 else 1
        columns = [sheet.part(sheet.width // count) for _column in range(count)]
        done = 0
        for group, members in groupby(listed, lambda key: key.group):
            column = columns[min(count - 1, (done + 2) * count // len(listed))]
            if column.lines:
                column.add()
            column.add((_(group), f"bold {ACCENT}"))
            for key in members:
                column.add((set_cell_size(sheet.spell(key.shown), 7), STRONG), _(key.help))
                done += 1
        sheet.paste(*columns)
        sheet.wrap(legend, FAINT)

    return Page(write)


class HelpfulScreen(KeyScreen[Result]):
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
        from maze_tui.ui.dialogs.palette import Palette

        yield from self._act((yield Palette(self.offered_keys)))
