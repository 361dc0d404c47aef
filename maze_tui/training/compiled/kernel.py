"""Compiles `Stepper.play` for one learner, and keeps the result on disk."""

from collections.abc import Callable
from contextlib import suppress
from functools import cache
from hashlib import sha256
from pathlib import Path
from types import FunctionType
from typing import Any

import numba

from maze_tui.training.compiled.instances import OPTIONS, Instance
from maze_tui.training.compiled.mirror import StructLayout

Kernel = Callable[[int, int, int], None]  # a stepper's address, and the arguments of `play`
_PACKAGE = Path(__file__).parents[2]
_SOURCES = (
    "learners/**/*.py",
    "training/stepping.py",
    "training/compiled/*.py",
    "world/mdp.py",
)


def _play(stepper: Any, halt: int, until_episode: int) -> None:
    stepper.play(halt, until_episode)


@cache
def kernel_for(layout: StructLayout) -> Kernel:
    if numba.config.DISABLE_JIT:
        raise RuntimeError("NUMBA_DISABLE_JIT is set")
    stepper = Instance(layout)
    # Numba's cache notices edits only to this file, and processes that add different signatures
    # to one function's index can mix them up. So each kernel is a function of its own name.
    entry = FunctionType(_play.__code__, globals())
    entry.__qualname__ = f"play_{stepper.name}_{_source_digest()}"
    compiler = numba.njit(**OPTIONS)(entry)
    with suppress(RuntimeError):  # no folder can be written
        compiler.enable_caching()
    signature = (stepper, numba.int64, numba.int64)
    with suppress(OSError):  # a full disk: it is compiled all the same
        try:
            compiler.compile(signature)
        except Exception:  # a damaged cache file may raise anything
            compiler.recompile()  # which empties the cache
            compiler.compile(signature)
    kernel: Kernel = compiler.get_overload(signature)
    return kernel


@cache
def _source_digest() -> str:
    files = sorted(file for pattern in _SOURCES for file in _PACKAGE.glob(pattern))
    return sha256(b"".join(file.read_bytes() for file in files)).hexdigest()[:16]
