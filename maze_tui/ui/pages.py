"""Pages of text to read and scroll: the help, and a learner's background."""

from collections.abc import Callable, Sequence
from itertools import groupby
from typing import ClassVar

from maze_tui.drawing.sheet import ACCENT, STRONG, Sheet
from maze_tui.ui.canvas import CanvasScreen, Key, bindings

WIDEST = 96


class Page(CanvasScreen[None]):
    KEYS: ClassVar = [
        Key("up,k", "scroll_by(-1)"),
        Key("down,j", "scroll_by(1)"),
        Key("pageup", "scroll_by(-10)"),
        Key("pagedown,space", "scroll_by(10)"),
        Key("escape,enter,question_mark,i", "close"),
        Key("q", "app.leave"),
    ]
    BINDINGS = bindings(KEYS)

    def __init__(self, write: Callable[[Sheet], None]) -> None:
        super().__init__()
        self.write, self.first_line = write, 0

    def draw(self, sheet: Sheet) -> None:
        self.write(text := sheet.part(min(WIDEST, sheet.width - 2), 10_000))
        room = sheet.height - 1
        self.first_line = max(0, min(self.first_line, len(text.lines) - room))
        scrolls = [("↑↓", "scroll")] * (len(text.lines) > room)
        text.lines = text.lines[self.first_line :]
        text.fill_to(room)
        text.add_keys([*scrolls, ("esc", "close"), ("q", "quit")])
        sheet.paste(text, margin=(sheet.width - text.width) // 2)

    def action_scroll_by(self, lines: int) -> None:
        self.first_line += lines

    def action_close(self) -> None:
        self.dismiss()


def text_page(title: str, text: str) -> Page:
    def write(sheet: Sheet) -> None:
        sheet.add((title, STRONG))
        sheet.add()
        sheet.paragraphs(text)

    return Page(write)


def help_page(keys: Sequence[Key], legend: str) -> Page:
    listed = [key for key in keys if key.shown]

    def write(sheet: Sheet) -> None:
        count = 2 if sheet.width >= 76 else 1
        columns = [sheet.part(sheet.width // count) for _ in range(count)]
        done = 0
        for group, members in groupby(listed, lambda key: key.group):
            column = columns[min(count - 1, (done + 2) * count // len(listed))]
            if column.lines:
                column.add()
            column.add((group, f"bold {ACCENT}"))
            for key in members:
                column.add((f"{sheet.spell(key.shown):<8}", STRONG), key.help)
                done += 1
        sheet.paste(*columns)
        sheet.add()
        sheet.paragraphs(legend)

    return Page(write)
