"""All that the recorder saw, as data. This is what is saved; the findings follow from it."""

import re
import tokenize
from bisect import bisect_left, bisect_right
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from maze_tui.scripts.recorder.log import MOVE, WRITE

Array = NDArray[Any]


def _record_type(format: str, names: str) -> np.dtype[Any]:
    return np.dtype([(n, f"<{code}") for n, code in zip(names.split(), format[1:], strict=True)])


MOVES = _record_type(MOVE.format, "episode state action next reward flags")
WRITES = _record_type(WRITE.format, "move entry value batch table line context flags")
MOST_SOURCE_LINES = 20_000


@dataclass(frozen=True)
class Tape:
    """`events` holds the recorder's events by kind. Most are numbered by their order."""

    script: str
    events: dict[str, list[dict[str, Any]]]
    sources: dict[str, list[str]]
    output: list[str]
    moves: Array
    episodes: Array  # a row for each: its environment, and the loop that played it
    writes: Array  # table by table, so that each one's are a slice

    def all(self, kind: str) -> list[dict[str, Any]]:
        return self.events.get(kind, [])

    @property
    def ending(self) -> dict[str, Any]:
        return self.all("end")[0]

    def writes_of(self, table: int) -> Array:
        tables = self.writes["table"]
        return self.writes[bisect_left(tables, table) : bisect_right(tables, table)]

    def form_of(self, table: int) -> dict[str, Any]:
        """Its `type`, and its `shape` if it is an array."""
        return next(event for event in self.all("form") if event["table"] == table)

    def world_of(self, environment: dict[str, Any]) -> dict[str, Any] | None:
        """Its transition table, if it has one."""
        return None if environment["world"] is None else self.all("world")[environment["world"]]

    def numbers(self, name: str = "") -> list[float]:
        """The script's variables from 0 to 1 whose names match the pattern `name`."""
        named = (each for each in self.all("number") if re.search(name, each["name"], re.I))
        return list(dict.fromkeys(float(each["value"]) for each in named))

    def line(self, number: int) -> tuple[str, int] | None:
        """The file and line that a write's `line` stands for."""
        event = self.all("line")[number - 1] if number else None
        return (str(event["file"]), int(event["line"])) if event else None


def tape_of(
    script: str,
    lines: list[str] | None,
    events: dict[str, list[dict[str, Any]]],
    logged_moves: bytearray,
    logged_writes: bytearray,
    output: list[str],
) -> Tape:
    """`lines` are a notebook's. The two logs are emptied, to spare memory."""
    logged = np.frombuffer(logged_moves, MOVES)
    starts, moves = logged[logged["episode"] < 0], logged[logged["episode"] >= 0]
    del logged
    logged_moves.clear()
    writes = np.frombuffer(logged_writes, WRITES)
    writes = writes[np.argsort(writes["table"], kind="stable")]
    logged_writes.clear()
    files = {event.get("file") for event in events.get("line", []) + events["end"]}
    sources = {file: _lines_of(file) for file in files if file and file != script}
    sources[script] = _lines_of(script) if lines is None else lines
    episodes = np.column_stack([starts["state"], starts["action"]])
    return Tape(script, dict(events), sources, output, moves, episodes, writes)


def _lines_of(file: str) -> list[str]:
    with suppress(OSError, SyntaxError, ValueError), tokenize.open(file) as text:
        return [line.rstrip("\n") for line in text][:MOST_SOURCE_LINES]
    return []
