"""Writing a file so that a failure loses nothing."""

import errno
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from maze_tui.errors import InputError


def user_path(text: str) -> Path:
    return Path(os.path.expanduser(text))  # noqa: PTH111 - pathlib's fails on an unknown ~name


@contextmanager
def explained(verb: str, path: Path) -> Iterator[None]:
    """Turn a failure of the file system into one line that names `path`."""
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        raise InputError(f"cannot {verb} {path}: {error.strerror or error}") from error


def check_writable(path: Path) -> None:
    """Fail now, rather than after the work whose result was to go there."""
    with explained("write", path):
        if path.is_dir():
            raise OSError(errno.EISDIR, "it is a folder")
        if not path.parent.is_dir():
            raise OSError(errno.ENOENT, f"there is no folder {path.parent}")
        if not os.access(path if path.exists() else path.parent, os.W_OK):
            raise OSError(errno.EACCES, "permission denied")


@contextmanager
def replacing(path: Path) -> Iterator[IO[bytes]]:
    """A file that takes the place of `path` only once it is written whole."""
    check_writable(path)
    with explained("write", path):
        if path.exists() and not path.is_file():  # a pipe or a device, such as /dev/stdout
            with path.open("ab") as stream:
                yield stream
            return
        target = path.resolve()
        partial = target.with_name(f".maze-tui-{os.urandom(6).hex()}.partial")
        try:
            with partial.open("xb") as file:
                if target.exists():
                    shutil.copymode(target, partial)
                yield file
                file.flush()
                os.fsync(file.fileno())
            partial.replace(target)
        finally:
            with suppress(OSError):
                partial.unlink()
