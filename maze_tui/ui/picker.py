"""The menu of mazes."""

import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

from maze_tui.learners.options import Option
from maze_tui.text import spelled
from maze_tui.training.autosave import DRAFTS
from maze_tui.training.run import SEED, new_seed
from maze_tui.ui.dialogs import Field, Form, Menu, Next, typed_path
from maze_tui.ui.editor import Editor
from maze_tui.ui.run_screen import RunScreen
from maze_tui.world.catalog import BUILT_IN, load_maze, parse_size
from maze_tui.world.formats import read_draft
from maze_tui.world.generator import open_maze, random_maze

LOOPS = Option("loops", 0.0, "The share of its walls to knock down, from 0 to 1.", high=1)
SIZE = Field("size", "6x8", "ROWSxCOLS")


def maze_menu(main: RunScreen) -> Menu:
    def generate(values: dict[str, str]) -> None:
        seed, loops = int(SEED.parse(values["maze seed"])), float(LOOPS.parse(values["loops"]))
        main.train_on(random_maze(*parse_size(values["size"]), seed, loops))

    def open_file(values: dict[str, str]) -> None:
        main.train_on(load_maze(typed_path(values["file"])))

    def draw_new(values: dict[str, str]) -> Next:
        return Editor(main, open_maze(*parse_size(values["size"])))

    def reopen(draft: Path) -> Next:
        return Editor(main, read_draft(draft))

    random_fields = [
        SIZE,
        Field("maze seed", str(new_seed()), "The same seed gives the same maze."),
        Field("loops", "0", LOOPS.help),
    ]
    file_field = Field("file", "", "Thin walls, # and ., FrozenLake's letters, or 0 and 1.")
    entries: list[tuple[str, str, Callable[[], Next]]] = [
        *((n, about, partial(main.train_on, load_maze(n))) for n, about in BUILT_IN.items()),
        ("random…", "generate one", lambda: Form("A random maze", random_fields, generate)),
        ("file…", "read one", lambda: Form("Open a maze", [file_field], open_file)),
        ("edit", "change this maze in the editor", lambda: Editor(main, main.run.maze)),
        ("new…", "draw one in the editor", lambda: Form("A new maze", [SIZE], draw_new)),
    ]
    for draft in DRAFTS.newest_first():
        with suppress(OSError):
            when = time.strftime("%Y-%m-%d %H:%M:%S", time.localtime(draft.stat().st_mtime))
            entries.append(("draft", f"left in the editor on {when}", partial(reopen, draft)))
    labels = [
        (f"{spelled(name, main.app.ascii):<17}{about}", choose) for name, about, choose in entries
    ]
    return Menu("Mazes", labels)
