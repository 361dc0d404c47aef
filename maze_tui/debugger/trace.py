"""All that the recorder saw, as data. This is what is saved; the findings follow from it."""

import tokenize
from bisect import bisect_left
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from pathlib import PurePath
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from maze_tui.debugger.log_reader import Events, LogReader
from maze_tui.debugger.printed import Printed
from maze_tui.debugger.recorder.log import MOVE, WRITE
from maze_tui.language import _

Array = NDArray[Any]
Key = tuple[Any, ...]
MOST_SOURCE_LINES = 20_000


def record_type(format: str, names: str) -> np.dtype[Any]:
    return np.dtype([(n, f"<{code}") for n, code in zip(names.split(), format[1:], strict=True)])


MOVES = record_type(MOVE.format, "episode state action next reward flags")
WRITES = record_type(WRITE.format, "move entry value place next reward")


class Site(NamedTuple):
    """A statement or an expression of the script. Columns count bytes of UTF-8."""

    file: str
    line: int
    column: int = 0
    last_line: int | None = None  # before Python 3.8 the end is not known
    last_column: int | None = None
    role: str = ""
    name: str = ""
    statement: int = -1


def frozen(key: Any) -> Any:
    """Return a key from JSON, with tuples for its lists."""
    return tuple(map(frozen, key)) if isinstance(key, list) else key


@dataclass(frozen=True)
class Trace:
    """`events` holds the recorder's events by kind. Most are numbered by their order."""

    script: str
    events: Events
    sources: dict[str, list[str]]
    output: list[str]
    moves: Array
    episodes: Array  # a row for each: its environment, and the loop that played it
    writes: Array

    def all(self, kind: str) -> list[dict[str, Any]]:
        return self.events.get(kind, [])

    @property
    def ending(self) -> dict[str, Any]:
        return self.all("end")[0]

    def world_of(self, environment: dict[str, Any]) -> dict[str, Any] | None:
        """Return its transition table, if it has one."""
        return None if environment["world"] is None else self.all("world")[environment["world"]]

    @cached_property
    def states(self) -> list[Any]:
        return [frozen(event["key"]) for event in self.all("state")]

    @cached_property
    def actions(self) -> list[Any]:
        return [frozen(event["key"]) for event in self.all("action")]

    @property
    def output_times(self) -> Array:
        """For each line of output: how many moves, and how many writes, came before it."""
        marks = [each["times"] for each in self.all("printed")] or [[(0, 0, 0)] * len(self.output)]
        times = np.array(marks[0], dtype=np.int64).reshape(-1, 3)
        counts = np.array([[0, 0], *(c for each in self.all("timing") for c in each["counts"])])
        traced = counts[np.searchsorted(counts[:, 0], times[:, 2], "right") - 1, 1]
        return np.maximum.accumulate(
            np.column_stack([times[:, 0], np.maximum(times[:, 1], traced)])
        )

    # Entries, which are numbered through all the tables

    @cached_property
    def keys(self) -> list[Key]:
        return [frozen(key) for event in self.all("entries") for key in event["keys"]]

    @cached_property
    def table_of(self) -> Array:
        events = self.all("entries")
        numbers = np.array([event["table"] for event in events], dtype=np.int32)
        return numbers.repeat([len(event["keys"]) for event in events])

    @cached_property
    def first_values(self) -> Array:
        return np.array([value for event in self.all("entries") for value in event["values"]])

    def label(self, entry: int) -> str:
        """Return an entry as the script would write it: Q[36,0]."""
        parts = (f"({','.join(map(str, p))})" if type(p) is tuple else p for p in self.keys[entry])
        return f"{self.all('table')[self.table_of[entry]]['name']}[{','.join(map(str, parts))}]"

    # The source

    @cached_property
    def sites(self) -> dict[int, Site]:
        return {
            each["number"]: Site._make(
                [each["file"], *each["span"], each["role"], each["name"], each["statement"]]
            )
            for each in self.all("site")
        }

    @cached_property
    def site_of_place(self) -> Array:
        return np.array([place["site"] for place in self.all("place")])

    def writer_of(self, write: int) -> Site:
        return self.sites[self.all("place")[self.writes["place"][write]]["site"]]

    def text_of(self, site: Site) -> str:
        lines = self.sources.get(site.file, [])[site.line - 1 : site.last_line or site.line]
        encoded = [line.encode() for line in lines] or [b""]
        encoded[-1] = encoded[-1][: site.last_column]
        encoded[0] = encoded[0][site.column :]
        return b" ".join(encoded).decode(errors="replace")

    def cell_of(self, site: Site) -> tuple[int, int] | None:
        """In a notebook, return the number of the code cell, and the line within it."""
        if site.file != self.script or not self.all("cells"):
            return None
        ends = list(accumulate(self.all("cells")[0]["lengths"]))
        cell = bisect_left(ends, site.line)
        return cell + 1, site.line - (ends[cell - 1] if cell else 0)

    def where(self, site: Site) -> str:
        place = f"{PurePath(site.file).name}:{site.line}"
        if cell := self.cell_of(site):
            return _("{place} (cell {cell}, line {line})", place=place, cell=cell[0], line=cell[1])
        return place


class Sources:
    """A script's files, each as it was when first met. `cells` are a notebook's."""

    def __init__(self, script: str, cells: list[list[str]] | None = None) -> None:
        self.script, self.cells = script, cells
        lines = _lines_of(script) if cells is None else [line for cell in cells for line in cell]
        self.lines = {script: lines}

    def of(self, events: Events) -> dict[str, list[str]]:
        self.lines |= {each["file"]: each["text"].splitlines() for each in events.pop("source", [])}
        files = {event.get("file") for event in events.get("site", []) + events["end"]}
        self.lines |= {file: _lines_of(file) for file in files - self.lines.keys() if file}
        return dict(self.lines)


def trace_of(sources: Sources, log: LogReader, ending: dict[str, Any], output: Printed) -> Trace:
    """The log of moves is emptied, to spare memory."""
    logged = np.frombuffer(log.moves, MOVES)
    starts, moves = logged[logged["episode"] < 0], logged[logged["episode"] >= 0]
    del logged
    log.moves.clear()
    events = dict(log.events) | {"end": [ending], "printed": [{"times": output.times}]}
    if sources.cells is not None:
        events["cells"] = [{"lengths": list(map(len, sources.cells))}]
    episodes = np.column_stack([starts["state"], starts["action"]])
    writes = np.frombuffer(log.writes, WRITES)
    return Trace(sources.script, events, sources.of(events), output.lines, moves, episodes, writes)


def _lines_of(file: str) -> list[str]:
    with suppress(OSError, SyntaxError, ValueError), tokenize.open(file) as text:
        return [line.rstrip("\n") for line in text][:MOST_SOURCE_LINES]
    return []
