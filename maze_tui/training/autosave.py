"""Automatic saves, in the user's state directory."""

import os
import time
from contextlib import suppress
from pathlib import Path

from platformdirs import user_state_path

from maze_tui.errors import InputError
from maze_tui.files import explained

KEPT = 50  # of each kind
SAVE_SECONDS = 30.0


class Shelf:
    """A folder that keeps only its newest files."""

    def __init__(self, folder: str, suffix: str) -> None:
        self._folder, self.suffix = folder, suffix

    @property
    def folder(self) -> Path:
        return user_state_path("maze-tui", appauthor=False) / self._folder

    def new_path(self) -> Path:
        """A name that no other app will pick."""
        return self.folder / f"{time.strftime('%Y%m%d-%H%M%S')}-{os.urandom(3).hex()}{self.suffix}"

    def prepare(self) -> None:
        with explained("write", self.folder):
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)

    def newest_first(self) -> list[Path]:
        """Only names of our own making: what a user put here is not ours to prune."""
        dated = []
        with suppress(OSError):
            for path in self.folder.glob(f"{'[0-9]' * 8}-{'[0-9]' * 6}-??????{self.suffix}"):
                with suppress(OSError):  # another app may be pruning too
                    dated.append((path.stat().st_mtime_ns, path))
        return [path for _, path in sorted(dated, reverse=True)]

    def prune(self) -> None:
        for path in self.newest_first()[KEPT:]:
            with suppress(OSError):
                path.unlink()


RUNS = Shelf("runs", ".mazerun")
DRAFTS = Shelf("drafts", ".txt")


def latest_run() -> Path:
    for path in RUNS.newest_first():
        return path
    raise InputError(f"there is no automatic save to resume in {RUNS.folder}")
