"""Silence for code that the user has seen run once already."""

import builtins
import io
import sys
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def replaced(owner: object, name: str, value: object) -> Iterator[None]:
    """Set an attribute for the length of a block."""
    old = getattr(owner, name)
    setattr(owner, name, value)
    try:
        yield
    finally:
        setattr(owner, name, old)


class _MutedStream(io.TextIOBase):
    """A stream that drops text. A logging handler may keep it, so later it passes text on."""

    def __init__(self, name: str) -> None:
        self._name = name

    def write(self, text: str) -> int:
        stream = getattr(sys, self._name)
        return len(text) if isinstance(stream, _MutedStream) else int(stream.write(text))


@contextmanager
def muted() -> Iterator[None]:
    """Drop what is printed in the block, and pass over `breakpoint()` and `input()`."""
    with (
        replaced(sys, "stdout", _MutedStream("stdout")),
        replaced(sys, "stderr", _MutedStream("stderr")),
        replaced(sys, "breakpointhook", lambda *arguments, **options: None),
        replaced(builtins, "input", lambda prompt="": ""),
    ):
        yield
