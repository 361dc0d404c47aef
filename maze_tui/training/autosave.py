"""Automatic saves, in the user's state directory, and the file that `--save` names."""

import os
import shlex
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from platformdirs import user_state_path

from maze_tui.errors import InputError
from maze_tui.files import OverwriteError, explained, holds_data, real_path, replacing
from maze_tui.language import _
from maze_tui.training.run import Run
from maze_tui.training.saved import SavedInfo, check_save, peek, relation, save_run
from maze_tui.training.timeline import Timeline
from maze_tui.world.formats.writing import maze_text
from maze_tui.world.maze import Maze

KEPT = 50
SAVE_SECONDS = 30.0


class SaveFolder:
    """A folder of slots: a file for each run or draft. `weigh` ranks the work in one."""

    def __init__(self, name: str, suffix: str, weigh: Callable[[Path], int]) -> None:
        self._name, self._suffix, self._weigh = name, suffix, weigh
        self._pattern = f"{'[0-9]' * 8}-{'[0-9]' * 6}-??????{suffix}"

    @property
    def folder(self) -> Path:
        return user_state_path("maze-tui", appauthor=False) / self._name

    def new_path(self) -> Path:
        """A name that no other app will pick."""
        name = f"{time.strftime('%Y%m%d-%H%M%S')}-{os.urandom(3).hex()}{self._suffix}"
        return self.folder / name

    def has_slot(self, path: Path) -> bool:
        return path.match(self._pattern) and real_path(path.parent) == real_path(self.folder)

    def prepare(self) -> None:
        with explained("write", self.folder):
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)

    def newest_first(self) -> list[Path]:
        """Return the files with names of our making. What a user put here is not ours to prune."""
        dated = []
        with suppress(OSError):
            for path in self.folder.glob(self._pattern):
                with suppress(OSError):  # another app may be pruning too
                    dated.append((path.stat().st_mtime_ns, path))
        return [path for _time, path in sorted(dated, reverse=True)]

    def prune(self) -> None:
        """Delete each file that has KEPT newer ones as heavy: trifles never push out work."""
        paths = self.newest_first()
        if len(paths) <= KEPT:
            return
        newer: list[int] = []
        for path in paths:
            with suppress(OSError, InputError):  # what we cannot read, we leave
                weight = self._weigh(path)
                if sum(other >= weight for other in newer) >= KEPT:
                    path.unlink()
                newer.append(weight)


RUNS = SaveFolder("runs", ".mazerun", lambda path: len(str(peek(path).steps)))
DRAFTS = SaveFolder("drafts", ".txt", lambda path: 0)


def latest_run() -> Path:
    for path in RUNS.newest_first():
        return path
    raise InputError(_("there is no automatic save to resume in {folder}", folder=RUNS.folder))


def older_runs() -> list[tuple[Path, SavedInfo]]:
    """The automatic saves that can be read, newest first."""
    runs = []
    for path in RUNS.newest_first():
        with suppress(InputError):
            runs.append((path, peek(path)))
    return runs


class _OwnedFile:
    """A file that is ours to replace, for as long as nobody else writes to it."""

    def __init__(self, path: Path, is_ours: bool) -> None:
        self.path = path
        self._seen = self._look() if is_ours else None

    def _look(self) -> tuple[int, int, int] | None:
        with suppress(OSError):
            status = self.path.stat()
            return status.st_ino, status.st_size, status.st_mtime_ns
        return None

    @property
    def holds(self) -> bool:
        return not holds_data(self.path) or self._look() == self._seen

    def write(self, timeline: Timeline) -> None:
        save_run(timeline, self.path, force=self.holds)
        self._seen = self._look()


class RunSaver:
    """Saves a timeline to its slot, and to the user's `chosen` file.

    It refuses at once a `chosen` file that holds anything but this run, gone no further.
    With `may_catch_up`, the same run further on is let be until this one has reached it.
    """

    def __init__(
        self,
        timeline: Timeline,
        chosen: Path | None = None,
        slot: Path | None = None,
        force: bool = False,
        may_catch_up: bool = False,
    ) -> None:
        self.follow(timeline, slot)
        if chosen:
            self.choose(chosen, force, may_catch_up)

    def follow(self, timeline: Timeline, slot: Path | None = None) -> None:
        """Turn to another run, and let go of the chosen file. `slot` is where it was read from."""
        self.timeline = timeline
        self._chosen: _OwnedFile | None = None
        self._saved: object = None
        self._resumable: Path | None = None
        self.has_saved_chosen = False
        is_resumed = slot and RUNS.has_slot(slot)
        self._slot = _OwnedFile(slot if slot and is_resumed else RUNS.new_path(), is_ours=True)

    def choose(self, path: Path, force: bool = False, may_catch_up: bool = False) -> None:
        is_ours = True
        try:
            check_save(self.timeline, path, force)
        except OverwriteError as error:
            if not (error.is_further and may_catch_up):
                raise
            is_ours = False
        self._chosen, self._saved = _OwnedFile(path, is_ours), None

    @property
    def chosen(self) -> Path | None:
        return self._chosen.path if self._chosen else None

    @property
    def slot(self) -> Path:
        return self._slot.path

    @property
    def is_behind(self) -> bool:
        """Whether the chosen file holds this run at a later point, and so was left as it is."""
        claim = self._chosen
        return bool(claim and not claim.holds and relation(self.timeline, claim.path) == "further")

    def save(self) -> list[str]:
        """Write what has changed. A failure is returned, never raised: the run goes on."""
        cache_key = (self.timeline.cache_key, self.timeline.frontier)
        if cache_key == self._saved:
            return []
        self._resumable, self.has_saved_chosen = None, False
        problems = _attempt(self._write_slot) + _attempt(self._write_chosen)
        self._saved = None if problems else cache_key
        return problems

    def _write_slot(self) -> None:
        if not self.timeline.frontier:
            return
        RUNS.prepare()
        if not self._slot.holds:  # another app has resumed it too
            self._slot = _OwnedFile(RUNS.new_path(), is_ours=True)
        is_new = not self.slot.exists()
        self._slot.write(self.timeline)
        self._resumable = self.slot
        if is_new:
            RUNS.prune()

    def _write_chosen(self) -> None:
        if self._chosen and not self.is_behind:
            self._chosen.write(self.timeline)
            self.has_saved_chosen = True
            if holds_data(self._chosen.path):
                self._resumable = self._chosen.path

    @property
    def resume_arguments(self) -> list[str]:
        """The options that go on from the last save. Empty if there was none."""
        if not self._resumable:
            return []
        words = option_words("--resume", self._resumable)
        if self._resumable == self.chosen:
            words += option_words("--save", self._resumable)
        if isinstance(self.timeline, Run) and not self.timeline.spec.is_built_in:
            words += option_words("--learner", self.timeline.spec.name)
        return words

    @property
    def resume_command(self) -> str:
        """The command that opens the last save on the screen. Empty if there was none."""
        words = self.resume_arguments
        if self._resumable == self.slot and RUNS.newest_first()[:1] == [self.slot]:
            del words[1]  # a bare --resume opens the latest
        return shlex.join(["maze-tui", *words]) if words else ""


def option_words(option: str, value: object) -> list[str]:
    return [f"{option}={value}"] if str(value).startswith("-") else [option, str(value)]


class DraftSaver:
    """Saves the maze in the editor. Set `draft` whenever it changes."""

    def __init__(self) -> None:
        self.draft: Maze | None = None
        self.new_draft()

    def new_draft(self) -> None:
        """Begin a new file for what is drawn from now on."""
        self.path = DRAFTS.new_path()

    def save(self) -> list[str]:
        return _attempt(self._write)

    def _write(self) -> None:
        if self.draft:
            DRAFTS.prepare()
            with replacing(self.path) as file:
                file.write(maze_text(self.draft).encode())
            self.draft = None
            DRAFTS.prune()


def _attempt(write: Callable[[], None]) -> list[str]:
    try:
        write()
    except InputError as error:
        return [_("not saved: {reason}", reason=error)]
    return []
