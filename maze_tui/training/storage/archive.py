"""The file under a saved run or recording: a zip of JSON and numbers. It never runs code."""

import json
import math
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from maze_tui.errors import InputError
from maze_tui.files import explained, replacing
from maze_tui.language import _
from maze_tui.world.arrays import MOVE

FORMAT = "maze-tui run"
VERSION = 3
MAX_ARCHIVE_BYTES = 500_000_000
_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    ArithmeticError,
    AttributeError,
    EOFError,
    LookupError,
    RuntimeError,
    TypeError,
    ValueError,
)


class Archive(NamedTuple):
    """The contents of a saved file."""

    head: dict[str, Any]  # JSON's types
    arrays: dict[str, NDArray[Any]]


def write_archive(archive: Archive, path: Path) -> None:
    arrays = archive.arrays
    forms = {
        name: ["move" if array.dtype == MOVE else array.dtype.newbyteorder("<").str, array.shape]
        for name, array in arrays.items()
    }
    head = json.dumps({"format": FORMAT, "version": VERSION, **archive.head, "arrays": forms})
    if len(head) + sum(array.nbytes for array in arrays.values()) > MAX_ARCHIVE_BYTES:
        raise _too_large(path)
    with replacing(path) as file, zipfile.ZipFile(file, "w") as members:
        members.writestr("run.json", head, zipfile.ZIP_DEFLATED, compresslevel=1)
        for name in arrays:
            method = zipfile.ZIP_STORED if name.startswith("curve/") else zipfile.ZIP_DEFLATED
            members.writestr(name, _little_endian(arrays[name]), method, compresslevel=1)


def _little_endian(array: NDArray[Any]) -> bytes:
    return array.astype(array.dtype.newbyteorder("<"), copy=False).tobytes()


def read_archive(path: Path, with_arrays: bool = True) -> Archive:
    """Read a saved file. Of version 1, each member but the head comes as its unpacked bytes."""
    foreign = InputError(_("{path} is not a saved run, or it is truncated or damaged", path=path))
    with explained("read", path), path.open("rb") as file:
        with damage_reported(path, foreign):
            members = zipfile.ZipFile(file)
            if sum(member.file_size for member in members.infolist()) > MAX_ARCHIVE_BYTES:
                raise _too_large(path)
            head = json.loads(_read(members, "run.json"))
            if head["format"] != FORMAT:
                raise foreign
            if head["version"] > VERSION:
                raise InputError(
                    _(
                        "{path} is in format version {version}, newer than this maze-tui's "
                        "{ours}. Upgrade maze-tui to open it.",
                        path=path,
                        version=head["version"],
                        ours=VERSION,
                    )
                )
        with damage_reported(path):
            if not with_arrays:
                return Archive(head, {})
            if head["version"] == 1:
                return Archive(head, _unpacked_members(members, path))
            return Archive(
                head, {n: _array(members, n, *form) for n, form in head["arrays"].items()}
            )


def _read(members: zipfile.ZipFile, name: str) -> bytes:
    """Read no more of a member than it claims to hold, which is what was checked."""
    member = members.getinfo(name)
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise ValueError(f"{name} is packed in an unknown way")
    with members.open(member) as stream:
        return stream.read(member.file_size + 1)


def _array(members: zipfile.ZipFile, name: str, kind: str, shape: list[int]) -> NDArray[Any]:
    dtype = MOVE if kind == "move" else np.dtype(kind)
    if dtype.hasobject or math.prod(shape) * dtype.itemsize != members.getinfo(name).file_size:
        raise ValueError(f"{name} has the wrong size")
    return np.frombuffer(_read(members, name), dtype).reshape(shape)


def _unpacked_members(members: zipfile.ZipFile, path: Path) -> dict[str, NDArray[Any]]:
    """Return version 1's members. Its packed checkpoints are measured before any is kept."""
    packed = {name: _read(members, name) for name in members.namelist() if name != "run.json"}
    room = MAX_ARCHIVE_BYTES
    for name, data in packed.items():
        unpacker = zlib.decompressobj(wbits=31)
        while name.endswith(".gz") and not unpacker.eof:
            piece = unpacker.decompress(unpacker.unconsumed_tail or data, 1 << 20)
            data, room = b"", room - len(piece)
            if room < 0:
                raise _too_large(path)
            if not (piece or unpacker.eof):
                raise EOFError(f"{name} is cut short")
    return {
        name: np.frombuffer(zlib.decompress(data, 31) if name.endswith(".gz") else data, np.uint8)
        for name, data in packed.items()
    }


def _too_large(path: Path) -> InputError:
    return InputError(
        _(
            "{path} is over the limit of {limit:,} bytes for a saved run",
            path=path,
            limit=MAX_ARCHIVE_BYTES,
        )
    )


@contextmanager
def damage_reported(path: Path, instead: InputError | None = None) -> Iterator[None]:
    """Turn the errors of code that takes a file's word for it into one line."""
    try:
        yield
    except InputError:
        raise
    except _DAMAGE as error:
        damaged = InputError(_("{path} is damaged: {error!r:.200}", path=path, error=error))
        raise instead or damaged from error
