"""One table (two for Double Q), and the moves from which it learnt."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from maze_tui.scripts.tape import Array, Tape
from maze_tui.scripts.trainings.addresses import Key
from maze_tui.scripts.trainings.ledger import Ledger
from maze_tui.scripts.trainings.stretches import Stretch


@dataclass(eq=False)
class Training:
    """Moves are counted from 0 here, so move `i` is the user's step `i + 1`.

    An entry is layer * size + state * width + action. Each table is a layer.
    """

    tape: Tape
    stretches: Sequence[Stretch]
    environment: dict[str, Any]
    states: list[Key]
    actions: list[Key]
    source: Array  # each move's place on the tape
    state: Array
    action: Array
    next: Array
    reward: Array
    ended: Array
    timed_out: Array
    episode: Array
    ledger: Ledger
    keys: dict[int, Key]  # how the script writes each entry
    assumed_until: Array  # by entry: the last step before which its value is only a guess

    def __len__(self) -> int:
        return len(self.state)

    @property
    def width(self) -> int:
        return len(self.actions)

    @property
    def size(self) -> int:
        return len(self.states) * self.width

    @property
    def names(self) -> list[str]:
        tables = self.tape.all("table")
        return [
            tables[each.table]["name"] + ("" if each.half is None else f"[{each.half}]")
            for each in self.stretches
        ]

    @property
    def is_policy(self) -> bool:
        """Whether its layers are the book's θ and π."""
        return self.environment["name"] == "book" and self.names[0] == "theta"

    @property
    def is_double(self) -> bool:
        return len(self.stretches) == 2 and not self.is_policy

    @property
    def is_integer(self) -> bool:
        return "int" in self.tape.form_of(self.stretches[0].table)["type"]

    @property
    def forgets(self) -> bool:
        return self.stretches[0].is_wipe is not None

    @cached_property
    def precision(self) -> float:
        """The share of a number that rounding may have changed."""
        if self.tape.form_of(self.stretches[0].table)["type"] == "float16":
            return 2e-3
        values = self.ledger.after[:: max(1, len(self.ledger.after) // 5_000)]
        values = values[abs(values) < 1e30]
        return 1e-6 if (values.astype(np.float32) == values).all() else 1e-9

    @cached_property
    def is_last(self) -> Array:
        """Whether each move is the last of its episode."""
        return np.asarray(np.diff(self.episode, append=-1) != 0)

    @cached_property
    def next_action(self) -> Array:
        """-1 after an episode's last move."""
        return np.where(self.is_last, -1, np.roll(self.action, -1)).astype(np.int16)

    @cached_property
    def entry(self) -> Array:
        """The one that each move should update."""
        entry = self.state * self.width + self.action
        if self.is_double:
            second = self.ledger.step[self.ledger.entry >= self.size] - 1
            entry[second] += self.size
        return np.asarray(entry)

    @cached_property
    def is_terminal(self) -> Array:
        """By state: episodes end there, and nobody acts there."""
        terminal = np.zeros(len(self.states), dtype=bool)
        terminal[self.next[self.ended]] = True
        terminal[self.state] = False
        return terminal

    @cached_property
    def change_counts(self) -> Array:
        """How many writes followed each move, but for wipes and the clearing of terminal rows."""
        ledger = self.ledger
        is_cleared = self.is_terminal[ledger.entry % self.size // self.width] & (ledger.after == 0)
        steps = ledger.step[~(ledger.is_wipe | is_cleared)]
        return np.bincount(steps, minlength=len(self) + 1)[1:].astype(np.int32)

    @cached_property
    def strays(self) -> Array:
        """Whether each move changed an entry that is not its own, nor in a terminal row."""
        ledger = self.ledger
        is_stray = (ledger.entry != self.entry[ledger.step - 1]) & ~ledger.is_wipe
        is_stray &= ~self.is_terminal[ledger.entry % self.size // self.width]
        return np.bincount(ledger.step[is_stray], minlength=len(self) + 1)[1:] > 0

    @cached_property
    def is_tried(self) -> Array:
        """By state and action. An action that is never tried may be masked."""
        tried = np.zeros((len(self.states), self.width), dtype=bool)
        tried[self.state, self.action] = True
        return tried

    @cached_property
    def clocks(self) -> dict[str, Array]:
        """What η may depend on, for each move."""
        return {
            "time": np.arange(len(self), dtype=np.int32),
            "entry": visit_numbers(self.entry),
            "state": visit_numbers(self.state),
        }

    def rows(self, states: Any, steps: Any, layer: Any = 0) -> Array:
        first = np.asarray(states, dtype=np.int64) * self.width + np.asarray(layer) * self.size
        return self.ledger.at(
            first[..., None] + np.arange(self.width), np.asarray(steps)[..., None]
        )

    def worth(self, states: Any, steps: Any) -> Array:
        """The rows that the script acts on."""
        rows = self.rows(states, steps)
        return (rows + self.rows(states, steps, 1)) / 2 if self.is_double else rows

    def epsilons(self) -> list[tuple[str, Array]]:
        """Each variable that is named like ε, with its value at each move's episode."""
        found = []
        for number, table in enumerate(self.tape.all("table")):
            if table["role"] == "epsilon":
                writes = self.tape.writes_of(number)
                latest = np.searchsorted(writes["move"], self.source, side="right") - 1
                if len(writes) and latest[-1] >= 0:
                    found.append((table["name"], writes["value"][latest.clip(0)]))
        return found

    def label(self, entry: int) -> str:
        """As the script would write it: Q[36,0]."""
        layer, address = divmod(int(entry), self.size)
        state, action = divmod(address, self.width)
        key = self.keys.get(int(entry), self.states[state] + self.actions[action])
        return f"{self.names[layer]}[{','.join(map(str, key))}]"

    def line_of(self, move: int, wipe: bool = False) -> tuple[str, int] | None:
        """Where the table was written after `move`, or else where it mostly is."""
        ledger = self.ledger
        for change in ledger.during(move + 1):
            if ledger.is_wipe[change] == wipe:
                return self.tape.line(int(ledger.line[change]))
        lines = ledger.line[ledger.is_wipe == wipe]
        return self.tape.line(int(np.bincount(lines, minlength=1).argmax()))


def visit_numbers(places: Array) -> Array:
    """For each element, how many equal ones there have been, itself included."""
    order = np.argsort(places, kind="stable")
    ranks = np.arange(len(places), dtype=np.int32)
    firsts = np.maximum.accumulate(np.where(np.diff(places[order], prepend=-1) != 0, ranks, 0))
    numbers = np.empty_like(ranks)
    numbers[order] = ranks - firsts + 1
    return numbers
