"""Python objects laid out in memory, so that compiled methods can read and set their attributes."""

import struct
from array import array
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from maze_tui.learners.base import Learner
from maze_tui.training.compiled.containers import (
    GrowingArray,
    MersenneTwister,
    RaggedArray,
    WorldArrays,
    world_arrays,
)
from maze_tui.training.compiled.sampler import ArraySampler
from maze_tui.training.stepping import Stepper
from maze_tui.world.mdp import World

SLOT = 8  # bytes
MIRRORED = (Stepper, Learner, ArraySampler, GrowingArray, RaggedArray, MersenneTwister, WorldArrays)
_SCALARS: dict[str, Any] = {"?7x": bool | np.bool_, "q": int | np.integer, "d": float}


class Array(NamedTuple):
    """The type of an array attribute, whose slots hold its address and shape. Text is bytes."""

    dtype: np.dtype[Any]
    dimensions: int


class StructLayout(NamedTuple):
    """Where each attribute of an object lies among its mirror's slots."""

    kind: type
    fields: tuple[tuple[str, int, Any], ...]  # name, first slot, and a code, an Array or a Layout


class Mirror:
    """An object's attributes in memory. Arrays are shared; `push` and `pull` copy the numbers."""

    def __init__(self, owner: object, made: "dict[int, Mirror] | None" = None) -> None:
        self._owner, self._made = owner, {} if made is None else made
        self._made[id(owner)] = self
        self._held: list[object] = []  # whatever a slot points to must outlive us
        attributes = dict(sorted(vars(owner).items()))
        attributes.pop("is_watched", None)  # left to the class, it is a constant
        codes = {name: code for name, value in attributes.items() if (code := _code_of(value))}
        self._names, self._numbers = list(codes), struct.Struct("=" + "".join(codes.values()))
        fields: list[tuple[str, int, Any]] = [(n, at, codes[n]) for at, n in enumerate(codes)]
        slots = [0] * len(codes)
        for name, value in attributes.items():
            if described := self._describe(value):
                fields.append((name, len(slots), described[0]))
                slots += described[1]
        self._slots = array("q", slots)
        self._numbers.pack_into(self._slots, 0, *map(attributes.get, codes))
        self.layout, self.address = (
            StructLayout(type(owner), tuple(fields)),
            self._slots.buffer_info()[0],
        )

    def _describe(self, value: object) -> tuple[Array | StructLayout, list[int]] | None:
        if isinstance(value, str):
            value = np.array(list(value.encode()), dtype=np.uint8)
        elif isinstance(value, World):
            value = world_arrays(value)
        if isinstance(value, np.ndarray):
            assert value.flags.c_contiguous
            self._held.append(value)
            return Array(value.dtype, value.ndim), [value.ctypes.data, *value.shape]
        if isinstance(value, MIRRORED):
            inner = self._made.get(id(value)) or Mirror(value, self._made)
            return inner.layout, [inner.address]
        return None

    @cached_property
    def _changing(self) -> "list[Mirror]":
        return [
            m for m in self._made.values() if not isinstance(m._owner, WorldArrays | RaggedArray)
        ]

    def make_room(self, items: int) -> bool:
        """Reserve room in each growing array. False means that one moved: make a new mirror."""
        logs = [each._owner for each in self._changing if type(each._owner) is GrowingArray]
        return sum(log.reserve(items) for log in logs) == 0

    def push(self) -> None:
        for each in self._changing:
            each._numbers.pack_into(each._slots, 0, *map(vars(each._owner).get, each._names))

    def pull(self) -> None:
        for each in self._changing:
            numbers = each._numbers.unpack_from(each._slots)
            vars(each._owner).update(zip(each._names, numbers, strict=True))


def _code_of(value: object) -> str | None:
    return next((code for code, kinds in _SCALARS.items() if isinstance(value, kinds)), None)
