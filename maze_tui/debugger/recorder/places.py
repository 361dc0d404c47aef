"""Tells the user's own code from libraries, and from the recorder."""

import os
import sysconfig
from functools import lru_cache
from pathlib import Path
from types import FrameType

_LIBRARIES = (
    str(Path(__file__).parents[2]) + os.sep,
    sysconfig.get_path("stdlib") + os.sep,
    "<",
)


@lru_cache(maxsize=None)
def is_own(file: str) -> bool:
    """Return whether the user wrote it."""
    is_installed = "site-packages" in file or "dist-packages" in file
    is_library = file.startswith(_LIBRARIES) and not file.startswith("<ipython-input")
    return not (is_installed or is_library or file.endswith((".pyx", ".pxi")))


def caller_of(frame: FrameType) -> "tuple[str, int] | None":
    """Return the file and line of the user's that called `frame`."""
    outer = frame.f_back
    if outer and is_own(outer.f_code.co_filename):
        return outer.f_code.co_filename, outer.f_lineno
    return None


def own_frames(frame: "FrameType | None") -> "list[FrameType]":
    """Return the frames of the user's code, from the innermost out."""
    frames = []
    while frame:
        if is_own(frame.f_code.co_filename):
            frames.append(frame)
        frame = frame.f_back
    return frames
