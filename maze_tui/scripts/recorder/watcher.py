"""Keeps an eye on everything that may be the script's table. The checker picks among them."""

import re
from collections import Counter
from types import FrameType
from typing import Any

from .log import BORN, GAMMA_NAMES, LOADED, REBOUND, WRITE, Log, plain
from .places import Place, survey
from .tables import Array, Nested, NotATable, depth_of, is_array, is_number

MOST_WATCHES = 24
MOST_TRIES = 3  # a place may hold something else later, or a dict turn out deeper
MOST_TABLES = 60_000
_EPSILON = re.compile(r"(?<![a-z])eps(?![a-z])|epsilon|explor|ε", re.IGNORECASE)
_GAMMA = re.compile(GAMMA_NAMES, re.IGNORECASE)
_NOT_IN_FORCE = re.compile(r"min|max|decay|start|end|final|init|first|last|step", re.IGNORECASE)
_UNLIKE_A_TABLE = (NotATable, TypeError, ValueError, BufferError, AttributeError, OverflowError)


class Watch:
    def __init__(self, place: Place, thing: Any) -> None:
        self.place, self.thing = place, thing
        self.table: "Array | Nested | None" = None  # none while it is an empty dict
        self.number = 0
        self.type = ""


class Watcher:
    def __init__(self, log: Log, wanted: "list[str]") -> None:
        self.log, self.wanted = log, wanted
        self.actions: "int | None" = None
        self.watches: "list[Watch]" = []
        self.epsilons: "dict[Any, list[Any]]" = {}  # by place: [place, table number, value]
        self.gammas: "dict[Any, Place]" = {}
        self.tries: "Counter[Any]" = Counter()
        self.numbers: "set[tuple[str, float]]" = set()
        self.tables = self.batches = 0
        self.move: Any = None  # the last state and action, from which a table guesses its change
        self.context = 0  # what kind of move that was
        self.unplaced: "set[tuple[int, int, int]]" = set()  # kinds of write of unknown line
        self.settled: "set[tuple[int, int, int]]" = set()  # those placed often enough
        self.placed: "Counter[tuple[int, int, int]]" = Counter()

    def search(self, frame: "FrameType | None") -> None:
        held = {id(watch.thing) for watch in self.watches}
        keys = {watch.place.key for watch in self.watches}
        found: "list[str]" = []
        for place, thing in survey(frame):
            if is_number(thing):
                self._note_number(place, float(thing) if 0 <= thing <= 1 else None)
            elif place.name.startswith(tuple(found)):
                continue  # a part of a table is no table
            elif depth_of(thing, None if self._is_wanted(place) else self.actions) is not None:
                if is_array(thing) or len(thing) > 2:  # else it may be Double Q's pair
                    found.append(place.name + "[")
                is_new = id(thing) not in held and place.key not in keys
                if is_new and self.tries[place.key] < MOST_TRIES:
                    self.add(place, thing)

    def _is_wanted(self, place: Place) -> bool:
        names = place.name, place.name.rpartition(".")[2]
        return any(name.replace("self.", "", 1) in names or name in names for name in self.wanted)

    def _note_number(self, place: Place, number: "float | None") -> None:
        if number is None:
            return
        name = place.name.rpartition(".")[2]
        if (name, number) not in self.numbers and len(self.numbers) < 200:
            self.numbers.add((name, number))
            self.log.event("number", name=name, value=number)
        if _GAMMA.search(name) and len(self.gammas) < MOST_WATCHES:
            self.gammas[place.key] = place
        is_epsilon = _EPSILON.search(name) and not _NOT_IN_FORCE.search(name)
        if is_epsilon and place.key not in self.epsilons and len(self.epsilons) < MOST_WATCHES:
            self.epsilons[place.key] = [place, self._declare(place, role="epsilon"), None]

    def read_settings(self, frame: "FrameType | None") -> None:
        for place in list(self.gammas.values()):
            gamma = place.get(frame)
            if is_number(gamma) and 0 <= gamma <= 1:
                self._note_number(place, float(gamma))
        for epsilon in self.epsilons.values():
            value = epsilon[0].get(frame)
            if is_number(value) and value != epsilon[2]:
                epsilon[2] = value
                self._write(epsilon[1], [(0, value, 0)], 0, 0)

    def add(self, place: Place, thing: Any, is_known: bool = False) -> None:
        self.tries[place.key] += 1
        if self.wanted and not (is_known or self._is_wanted(place)):
            if len(thing):
                self.log.event("passed", name=place.name)
        elif len(self.watches) < MOST_WATCHES:
            watch = Watch(place, thing)
            self.watches.append(watch)
            try:
                self._open(watch, LOADED)
            except _UNLIKE_A_TABLE:
                self._drop(watch)

    def _declare(self, place: Place, **fields: object) -> int:
        self.log.event("table", name=place.name, **fields)
        self.tables += 1
        return self.tables - 1

    def _open(self, watch: Watch, flags: int, line: int = 0) -> None:
        thing, watch.table = watch.thing, None
        depth = depth_of(thing, None if self.wanted else self.actions)
        if depth is None or self.tables >= MOST_TABLES:
            raise NotATable
        if not len(thing):
            return
        number = watch.number = self._declare(watch.place, role="table")
        watch.table = (
            Nested(depth, lambda path: self.log.event("entry", table=number, key=plain(path)))
            if depth
            else Array(thing)
        )
        found = watch.table.load(thing)
        self.log.event("form", table=number, **watch.table.describe())
        self._write(number, found, flags, line)

    def _drop(self, watch: Watch) -> None:
        self.watches = [each for each in self.watches if each is not watch]
        if watch.table:
            self.log.event("dropped", table=watch.number)

    def look(self, frame: "FrameType | None", line: int = 0) -> None:
        """Log what has changed since the last look. `line` did it, if that is known."""
        for watch in self.watches:
            try:
                table = watch.table
                if table is None:
                    self._open(watch, 0, line)
                else:
                    found = table.changes(watch.thing, self.move)
                    if found:
                        self._changed(watch, found, 0, line)
                thing = watch.place.get(frame)
                if thing is not watch.thing and thing is not None:
                    self._follow(watch, thing, line)
            except _UNLIKE_A_TABLE:
                self._drop(watch)

    def _follow(self, watch: Watch, thing: Any, line: int) -> None:
        """The place now holds another object: a copy, or a new table."""
        if watch.table and watch.table.takes(thing):
            watch.thing = thing
            self._changed(watch, watch.table.changes(thing, self.move), REBOUND, line)
        elif depth_of(thing, self.actions) is not None:
            watch.thing = thing
            self._open(watch, LOADED, line)

    def _changed(self, watch: Watch, found: "list[Any]", flags: int, line: int) -> None:
        self._write(watch.number, found, flags, line)
        kind = watch.number, self.context, flags
        if kind not in self.settled and any(change[2] != BORN for change in found):
            if line:
                self.placed[kind] += 1
                if self.placed[kind] == 4:
                    self.settled.add(kind)
            else:
                self.unplaced.add(kind)

    def _write(self, table: int, found: "list[Any]", flags: int, line: int) -> None:
        log, context = self.log, self.context
        self.batches = batch = self.batches + 1
        for entry, value, more in found:
            log.add_write(
                WRITE.pack(log.moves, entry, value, batch, table, line, context, flags | more)
            )
        log.writes += len(found)
