"""The stand-ins, in compiled code, for a list that grows, a list of tuples, and `Random`."""

from collections.abc import Sequence
from functools import lru_cache
from random import Random
from typing import Any

import numpy as np
from numpy.typing import NDArray

from maze_tui.world.arrays import outcome_array
from maze_tui.world.mdp import World

STATE_WORDS = 624


class GrowingArray:
    """An array with `append`. Compiled code cannot make room, so `reserve` must come first."""

    def __init__(self, items: NDArray[Any]) -> None:
        self.items, self.length = items, len(items)

    def reserve(self, room: int) -> bool:
        """Returns whether the items have moved."""
        if self.length + room <= len(self.items):
            return False
        old, self.items = self[:], np.empty(2 * (self.length + room), self.items.dtype)
        self.items[: self.length] = old
        return True

    def append(self, item: Any) -> None:
        self.items[self.length] = item
        self.length += 1

    def pop(self) -> Any:
        self.length -= 1
        return self.items[self.length]

    def __len__(self) -> int:
        return self.length

    def __getitem__(self, index: slice) -> Any:
        return self.items[: self.length][index]

    def __delitem__(self, front: slice) -> None:
        gone = self.length if front.stop is None else front.stop
        self.length -= gone
        if self.length:
            raw = self.items.view(np.uint8).reshape(len(self.items), -1)  # records copy slowly
            raw[: self.length] = raw[gone : gone + self.length]


class RaggedArray:
    """Rows of different lengths, in one padded array."""

    def __init__(self, rows: Sequence[Sequence[int]]) -> None:
        self.counts = np.array([len(row) for row in rows], dtype=np.int32)
        width = self.counts.max()
        self.padded = np.array([(*row, *[0] * (width - len(row))) for row in rows], np.int32)

    def __getitem__(self, row: int) -> Any:
        return self.padded[row][: self.counts[row]]


class MersenneTwister:
    """The Mersenne Twister, giving just the numbers that `random.Random` would."""

    def __init__(self, rng: Random) -> None:
        *words, self.place = rng.getstate()[1]
        self.words = np.array(words, dtype=np.uint32)
        self.outputs = _tempered(self.words)

    def getstate(self) -> tuple[Any, ...]:
        return 3, (*self.words.tolist(), self.place), None

    def twist(self) -> None:
        words = self.words
        for at in range(STATE_WORDS - 397):
            words[at] = words[at + 397] ^ self.mix(words[at], words[at + 1])
        for at in range(STATE_WORDS - 397, STATE_WORDS - 1):
            words[at] = words[at + 397 - STATE_WORDS] ^ self.mix(words[at], words[at + 1])
        words[STATE_WORDS - 1] = words[396] ^ self.mix(words[STATE_WORDS - 1], words[0])
        outputs = self.outputs
        for at in range(STATE_WORDS):
            outputs[at] = _tempered(words[at])
        self.place = 0

    def mix(self, word: int, following: int) -> int:
        joined = (word & 0x80000000) | (following & 0x7FFFFFFF)
        return (joined >> 1) ^ (-(joined & 1) & 0x9908B0DF)

    def word(self) -> int:
        if self.place >= STATE_WORDS:
            self.twist()
        self.place += 1
        return np.int64(self.outputs[self.place - 1])  # type: ignore[return-value]

    def random(self) -> float:
        high, low = self.word() >> 5, self.word() >> 6
        return ((high << 26) + low) / 2.0**53

    def randrange(self, stop: int) -> int:
        bits = 1
        while stop >> bits:
            bits += 1
        while True:
            number = self.word() >> (32 - bits)
            if number < stop:
                return number

    def choice(self, items: Sequence[int]) -> int:
        return items[self.randrange(len(items))]


def _tempered(word: Any) -> Any:
    word = word ^ (word >> 11)
    word = word ^ ((word << 7) & 0x9D2C5680)
    word = word ^ ((word << 15) & 0xEFC60000)
    return word ^ (word >> 18)


class WorldArrays:
    """What learners and the loop read of a world."""

    def __init__(self, world: World) -> None:
        self.table, self.actions = outcome_array(world), RaggedArray(world.actions)
        self.states, self.action_count = np.array(world.states), world.action_count
        self.slips = bool(world.slips)


world_arrays = lru_cache(maxsize=4)(WorldArrays)
