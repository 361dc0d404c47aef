"""Asking where to write a file, and asking again before anything is lost."""

from collections.abc import Callable
from pathlib import Path

from maze_tui.errors import InputError
from maze_tui.files import check_writable, holds_data, user_path
from maze_tui.language import _
from maze_tui.text import printable
from maze_tui.ui.dialogs.form import Field, Form, Values
from maze_tui.ui.dialogs.menu import Entry, Menu
from maze_tui.ui.keys import Asking

FILE = "file"


def typed_path(values: Values) -> Path:
    if not values[FILE] or not values[FILE].isprintable():
        raise InputError(_("Type a file name."))
    return user_path(values[FILE])


def ask_where(
    heading: str, name: str, hint: str, check: Callable[[Path, bool], object]
) -> Asking[tuple[Path, bool]]:
    """The path, and whether to force it. `check(path, force)` refuses what may not be written."""

    def parse(values: Values) -> Path:
        check_writable(path := typed_path(values))
        check(path, True)
        return path

    while True:
        path = yield Form(heading, [Field(FILE, printable(name), hint)], parse)
        try:
            check(path, False)
        except InputError:
            if not holds_data(path):
                raise
        else:
            return path, False
        keep = Entry(_("Keep it"), _("pick another name"), False)
        overwrite = Entry(_("Overwrite it"), _("what it holds now is lost"), True)
        if (yield Menu(_("{path} exists", path=path), [keep, overwrite])):
            return path, True
        name = str(path)
