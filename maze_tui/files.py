"""Writing a file so that nothing is lost: neither to a failure, nor to a mistyped name."""

import errno
import os
import shutil
import stat
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Literal

from maze_tui.errors import InputError
from maze_tui.language import N_, _

# The system's commonest reasons. Python gives them in English, whatever the locale.
N_("No such file or directory")
N_("Is a directory")
N_("Not a directory")
N_("Permission denied")
N_("No space left on device")
N_("Disk quota exceeded")
N_("Read-only file system")


def user_path(text: str) -> Path:
    return Path(os.path.expanduser(text))  # noqa: PTH111 - pathlib's fails on an unknown ~name


def real_path(path: Path) -> Path:
    """Resolve links. Unlike `Path.resolve`, this does not fail on a loop of them."""
    return Path(os.path.realpath(path))


@contextmanager
def explained(verb: Literal["read", "write"], path: Path) -> Iterator[None]:
    """Turn a failure of the file system into one line that names `path`."""
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        reason = _(error.strerror) if error.strerror else error
        if verb == "read":
            raise InputError(_("cannot read {path}: {reason}", path=path, reason=reason)) from error
        raise InputError(_("cannot write {path}: {reason}", path=path, reason=reason)) from error


def check_writable(path: Path) -> None:
    """Fail now, rather than after the work whose result was to go there."""
    with explained("write", path):
        status, target = _status(path), real_path(path)
        if status and stat.S_ISDIR(status.st_mode):
            raise OSError(errno.EISDIR, _("it is a folder"))
        if _standard_stream(path):
            return
        if status and not os.access(path, os.W_OK):
            raise OSError(errno.EACCES, _("permission denied"))
        if _is_stream(path):
            return
        folder = target.parent if path.is_symlink() else path.parent
        if not folder.is_dir():
            raise OSError(errno.ENOENT, _("there is no folder {folder}", folder=folder))
        probe = _partial_beside(target)
        try:
            probe.touch(exist_ok=False)
        except OSError as error:
            reason = _("no new file can be made in the folder {folder}", folder=folder)
            raise OSError(error.errno, f"{reason} ({_(error.strerror or '')})") from error
        probe.unlink()


def holds_data(path: Path) -> bool:
    """Whether writing to `path` would replace anything. A stream is only added to."""
    with explained("write", path):
        status = _status(path)
        return bool(status and status.st_size and not _is_stream(path))


class OverwriteError(InputError):
    """The refusal to overwrite a file. `is_further` if it holds the same run, gone further."""

    def __init__(self, path: Path, is_further: bool = False) -> None:
        self.is_further = is_further
        problem = N_(
            "will not overwrite {path}: it holds {what}. Pick another name, or pass --force."
        )
        what = (
            _("this run, further on, which --resume opens") if is_further else _("something else")
        )
        super().__init__(_(problem, path=path, what=what))


def check_output(
    path: Path, is_expendable: Callable[[IO[bytes]], bool], force: bool = False
) -> None:
    """Apply the one rule for all outputs: unless forced, a file goes only if nothing is lost."""
    check_writable(path)
    if holds_data(path) and not force:
        with explained("read", path), path.open("rb") as file:
            if not is_expendable(file):
                raise OverwriteError(path)


def check_distinct(outputs: Iterable[Path | None], inputs: Iterable[str | Path | None]) -> None:
    """Refuse an output that is also an input or another output, even with --force."""
    taken = [real_path(user_path(str(name))) for name in inputs if name]
    taken = list(filter(os.path.isfile, taken))
    for path in filter(None, outputs):
        if real_path(path) in taken and not _is_stream(path):
            raise InputError(
                _("{path} is named twice, and would be overwritten. Pick another name.", path=path)
            )
        taken.append(real_path(path))


@contextmanager
def replacing(path: Path) -> Iterator[IO[bytes]]:
    """A file that takes the place of `path` only once it is written whole."""
    check_writable(path)
    with explained("write", path):
        if descriptor := _standard_stream(path):
            sys.stdout.flush()
            # Opened by name, it would have a position of its own, and later prints would cover it.
            with open(descriptor, "wb", closefd=False) as stream:
                yield stream
            return
        if _is_stream(path):
            with path.open("ab") as stream:
                yield stream
            return
        target = real_path(path)
        partial = _partial_beside(target)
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


def _status(path: Path) -> os.stat_result | None:
    try:
        return path.stat()
    except (FileNotFoundError, NotADirectoryError):
        return None


def _standard_stream(path: Path) -> int | None:
    """The descriptor of our stdout or stderr, if that is where `path` leads."""
    for descriptor in 1, 2:
        with suppress(OSError):
            if os.path.samestat(path.stat(), os.fstat(descriptor)):
                return descriptor
    return None


def _is_stream(path: Path) -> bool:
    """Return whether `path` is a pipe, a device, or a file that the shell opened for us."""
    with explained("write", path):
        status = _status(path)
    if not status:
        return False
    is_descriptor = real_path(path.parent) == real_path(Path("/dev/fd"))
    return is_descriptor or not stat.S_ISREG(status.st_mode) or bool(_standard_stream(path))


def _partial_beside(target: Path) -> Path:
    return target.with_name(f".maze-tui-{os.urandom(6).hex()}.partial")
