"""The menu under `m`: a world to train on, a maze to edit, or an older run."""

import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

from maze_tui.errors import InputError
from maze_tui.language import N_, _
from maze_tui.learners import LEARNERS
from maze_tui.learners.options import Option
from maze_tui.text import shortened
from maze_tui.training.autosave import DRAFTS, older_runs
from maze_tui.training.run import SEED, new_seed
from maze_tui.training.saved import SavedInfo
from maze_tui.ui.captions import episode_count
from maze_tui.ui.dialogs.files import FILE, typed_path
from maze_tui.ui.dialogs.form import Field, Form, Values
from maze_tui.ui.dialogs.menu import Menu, MenuItem
from maze_tui.ui.keys import Asking
from maze_tui.world.catalog import BUILT_IN, load_maze, parse_size
from maze_tui.world.formats import read_draft
from maze_tui.world.generator import open_maze, random_maze
from maze_tui.world.maze import Maze
from maze_tui.world.mdp import World

SIZE_FIELD, MAZE_SEED_FIELD, LEGEND_FIELD = N_("size"), N_("maze seed"), N_("legend")
LOOPS = Option(N_("loops"), 0.0, high=1)


class Draft(NamedTuple):
    """A maze to open in the editor."""

    maze: Maze


class OlderRun(NamedTuple):
    """An automatic save to open."""

    path: Path
    info: SavedInfo


class Section(NamedTuple):
    """A section of the book: its maze, and its learner with its settings."""

    world: str
    learner: str


Pick = World | Draft | OlderRun | Section
# The book halves ε = 0.5 before each episode, so the first one has 0.25.
_BOOK_SETTINGS = "eta=0.1,epsilon=0.25,epsilon-decay=0.5,initial-value=random"
SECTIONS = {
    N_("2.2 random walk"): (
        N_("walks at random, and learns nothing"),
        Section("book", "random-walk"),
    ),
    N_("2.3 policy gradient"): (
        N_("learns π from whole episodes"),
        Section("book", "policy-gradient"),
    ),
    N_("2.5 Sarsa"): (
        N_("learns Q from the move that it takes next"),
        Section("book-value", f"sarsa:{_BOOK_SETTINGS}"),
    ),
    N_("2.6 Q-learning"): (
        N_("learns Q from the best next move"),
        Section("book-value", f"q-learning:{_BOOK_SETTINGS}"),
    ),
}


def pick_world(current: World) -> Asking[Pick]:
    entries = [
        MenuItem(_(name), _(about), partial(Section, *section))
        for name, (about, section) in SECTIONS.items()
    ]
    entries += [
        MenuItem(
            _("worlds…"), _("the cliff, the lake and others from textbooks"), _world_menu, True
        ),
        MenuItem(_("random…"), _("make a random maze"), _random_form),
        MenuItem(_("file…"), _("read a maze from a file, or from Gymnasium"), _file_form),
        MenuItem(_("drafts…"), _("open a maze that was left in the editor"), _draft_menu),
        MenuItem(_("older runs…"), _("open a run that was saved by itself"), _older_menu),
        MenuItem(_("edit"), _("change this maze in the editor"), partial(_draft_of, current)),
        MenuItem(_("new…"), _("draw a maze in the editor"), _new_form),
    ]
    chosen: Callable[[], Pick | Form[Pick] | Menu] = yield Menu(
        _("The book's sections, and other mazes"), entries
    )
    following = chosen()
    picked: Pick | Path | str = (
        (yield following) if isinstance(following, Form | Menu) else following
    )
    if isinstance(picked, str):
        return load_maze(picked)
    return Draft(read_draft(picked)) if isinstance(picked, Path) else picked


def _world_menu() -> Menu:
    return Menu(_("Worlds"), [MenuItem(name, _(about), name) for name, about in BUILT_IN.items()])


def _draft_of(world: World) -> Draft:
    if not isinstance(world, Maze):
        raise InputError(_("This world is not a maze, so the editor cannot open it."))
    return Draft(world)


def _draft_menu() -> Menu:
    entries = [MenuItem(_date_of(path), "", path) for path in DRAFTS.newest_first()]
    if not entries:
        raise InputError(_("There is no draft yet."))
    return Menu(_("Drafts"), entries)


def _size_field() -> Field:
    return Field(SIZE_FIELD, "6x8", _("Rows x columns."))


def _size(values: Values) -> tuple[int, int]:
    return parse_size(values[SIZE_FIELD])


def _random_form() -> Form[Pick]:
    def parse(values: Values) -> Pick:
        seed, loops = values[MAZE_SEED_FIELD], values[LOOPS.name]
        return random_maze(*_size(values), int(SEED.parse(seed)), float(LOOPS.parse(loops)))

    fields = [
        _size_field(),
        Field(MAZE_SEED_FIELD, str(new_seed()), _("The same seed gives the same maze.")),
        Field(LOOPS.name, "0", _("The share of its walls to remove, from 0 to 1.")),
    ]
    return Form(_("A random maze"), fields, parse)


def _file_form() -> Form[Pick]:
    def parse(values: Values) -> Pick:
        is_gym = values[FILE].startswith("gym:")
        source = values[FILE] if is_gym else typed_path(values)
        return load_maze(source, legend=values[LEGEND_FIELD].strip("'") or None)

    fields = [
        Field(FILE, "", _("A maze file. Or a Gymnasium world, such as gym:Taxi-v4.")),
        Field(
            LEGEND_FIELD,
            "",
            _("Only if it is needed: what characters mean, as in X=wall,a=exit 1."),
        ),
    ]
    return Form(_("Open a maze"), fields, parse)


def _new_form() -> Form[Pick]:
    return Form(_("A new maze"), [_size_field()], lambda values: Draft(open_maze(*_size(values))))


def _older_menu() -> Menu:
    entries = []
    for path, info in older_runs():
        names = [shortened(Path(name).name, 18) for name in (info.maze, info.learner)]
        seed = [] if info.seed is None else [_("seed {seed}", seed=info.seed)]
        plans = info.is_built_in and info.learner in LEARNERS and LEARNERS[info.learner].plans
        about = " · ".join([*names, *seed, episode_count(info.episodes, plans)])
        entries.append(MenuItem(_date_of(path, "%m-%d %H:%M"), about, OlderRun(path, info)))
    if not entries:
        raise InputError(_("There is no older run yet."))
    return Menu(_("Older runs"), entries)


def _date_of(path: Path, form: str = "%Y-%m-%d %H:%M:%S") -> str:
    with suppress(OSError):  # another app may have removed it
        return time.strftime(form, time.localtime(path.stat().st_mtime))
    return "-"
