"""Asking where to write a file, and asking again before anything is lost."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from maze_tui.errors import InputError
from maze_tui.files import OverwriteError, check_writable, user_path
from maze_tui.language import N_, _
from maze_tui.text import printable
from maze_tui.training.saved import check_save
from maze_tui.training.timeline import Timeline
from maze_tui.ui.dialogs.form import Field, Form, Values
from maze_tui.ui.dialogs.menu import Menu, MenuItem
from maze_tui.ui.keys import Asking

FILE = N_("file")


def typed_path(values: Values) -> Path:
    if not values[FILE] or printable(values[FILE]) != values[FILE]:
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
            return path, False
        except OverwriteError:
            pass
        keep = MenuItem(_("Keep it"), _("pick another name"), False)
        overwrite = MenuItem(_("Overwrite it"), _("what it holds now is lost"), True)
        if (yield Menu(_("{path} exists", path=path), [keep, overwrite])):
            return path, True
        name = str(path)


def ask_for_figure(name: str, may_move: bool) -> Asking[tuple[Path, bool]]:
    from maze_tui.drawing.figure import check_figure

    hint = _("The name ends in .png, .svg or .pdf.")
    if may_move:
        hint = _("The name ends in .png, .svg or .pdf, or for an animation in .gif or .html.")
    check = partial(check_figure, may_move=may_move)
    return (yield from ask_where(_("Export the figure"), name, hint, check))


def ask_for_run_file(timeline: Timeline) -> Asking[tuple[Path, bool]]:
    name = f"run-{timeline.seed}.mazerun" if timeline.can_change else "recording.mazerun"
    check = partial(check_save, timeline)
    hint = _("The app also saves by itself. maze-tui --resume opens the latest run.")
    return (yield from ask_where(_("Save the run"), name, hint, check))
