"""All that the recorder saw, as data. This is what is saved; the findings follow from it."""

import json
import re
import tokenize
from bisect import bisect_left, bisect_right
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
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


def read_tape(
    folder: Path, script: str, source: str | None, output: list[str], status: int
) -> Tape:
    """A script that was killed leaves files that end anywhere. What they agree on is kept."""
    events: dict[str, list[dict[str, Any]]] = defaultdict(list)
    with (folder / "events").open("rb") as file:
        for line in file:
            if line.endswith(b"\n"):
                event = json.loads(line)
                events[event.pop("kind")].append(event)
    events["end"] = events["end"][:1] or [{"how": "died", "status": status}]
    logged = _records(folder / "moves", MOVES)
    known = np.maximum(logged["state"], logged["next"]) < len(events["state"])
    known &= logged["action"] < len(events["action"])
    is_start = logged["episode"] < 0
    known[is_start] = logged["state"][is_start] < len(events["environment"])
    logged = _while(known, logged)
    starts = logged[logged["episode"] < 0]
    moves = logged[logged["episode"] >= 0]
    del logged
    writes = _records(folder / "writes", WRITES)
    known = (writes["move"] <= len(moves)) & (writes["table"] < len(events["table"]))
    writes = _while(known & (writes["line"] <= len(events["line"])), writes)
    writes = writes[np.argsort(writes["table"], kind="stable")]
    files = {event.get("file") for event in events["line"] + events["end"]} | {script}
    sources = {file: _lines_of(file) for file in files if file and file != script}
    sources[script] = _lines_of(script) if source is None else source.split("\n")[:-1]
    episodes = np.column_stack([starts["state"], starts["action"]])
    return Tape(script, dict(events), sources, output, moves, episodes, writes)


def _records(path: Path, kind: np.dtype[Any]) -> Array:
    return np.fromfile(path, kind, count=path.stat().st_size // kind.itemsize)


def _while(holds: Array, records: Array) -> Array:
    return records if holds.all() else records[: int(holds.argmin())]


def _lines_of(file: str) -> list[str]:
    with suppress(OSError, SyntaxError, ValueError), tokenize.open(file) as text:
        return [line.rstrip("\n") for line in text][:MOST_SOURCE_LINES]
    return []
