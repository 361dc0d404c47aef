"""Numbers the tables and their entries, and logs each write to them."""

import math
from functools import partial
from itertools import islice
from typing import Any, Callable

from .containers import ARRAY, FRAME, KINDS, MAPPING, Box, Containers, is_number, numpy
from .log import WRITE, Log

MOST_LISTED = 30_000  # entries of a table that are logged though nothing has touched them
MOST_TABLES = 2_000  # of one family
_WRITES = [("move", "<i4"), ("entry", "<i4"), ("value", "<f8")]
_WRITES += [("place", "<i4"), ("next", "<i4"), ("reward", "<f8")]


class Table:
    """One table, over all the containers that hold it in turn."""

    def __init__(self, number: int, family: Any) -> None:
        self.number, self.family = number, family
        self.entries: "dict[Any, int]" = {}  # by address
        self.found: "dict[Any, tuple[int, Callable[[], Any]]]" = {}  # by the script's own keys
        self.values: Any = None  # as they were after the last write of the whole
        self.numbers: Any = None  # the entry of each of those
        self.is_shared = False
        self.rows_seen = 0


class Tables:
    """All the tables of a script."""

    def __init__(self, log: Log, containers: Containers) -> None:
        self.log, self.containers = log, containers
        self.count = self.entry_count = 0
        self.unlisted: "list[Box]" = []  # tables whose other entries are still to be logged
        self.places: "dict[Any, int]" = {}

    def of(self, root: Box, family: Any) -> "Table | None":
        """Return the table that `root` holds, which is a new one unless it carries on the last."""
        if not root.table and family.is_rebound and family.latest:
            root.family, root.table = family, family.latest
        elif not root.table and family.tables < MOST_TABLES:
            root.family, root.table = family, Table(self.count, family)
            self.count, family.tables, family.latest = self.count + 1, family.tables + 1, root.table
            self.containers.kept[id(root.thing)] = root
            self.unlisted.append(root)
            dtype = getattr(root.thing, "dtype", "")
            site = root.made_at and self.log.site(root.made_at)
            self.log.event(
                "table", name=root.name, family=family.number, type=str(dtype), site=site
            )
        table: "Table | None" = root.table
        return table

    def entry(self, table: Table, path: "tuple[Any, ...]", first_value: Any) -> int:
        if path not in table.entries:
            self._add(table, [(path, first_value)])
        return table.entries[path]

    def _add(self, table: Table, entries: "list[tuple[Any, Any]]") -> None:
        for path, _ in entries:
            table.entries[path], self.entry_count = self.entry_count, self.entry_count + 1
        values = [float(value) if is_number(value) else math.nan for _, value in entries]
        self.log.event("entries", table=table.number, keys=[p for p, _ in entries], values=values)

    def list_entries(self) -> None:
        """Log what new tables hold. An entry that has not been touched has its first value."""
        while self.unlisted:
            root = self.unlisted.pop()
            table = root.table
            if table.family.tables <= 100 or table is table.family.latest:
                cells = islice(self.containers.cells(root), MOST_LISTED)
                found = {box.address(key): value for box, key, value in cells}
                self._add(table, [pair for pair in found.items() if pair[0] not in table.entries])

    def note_row(self, table: Table, row: Box, site: Any) -> None:
        if row.is_shared and not table.is_shared:
            table.is_shared = True
            self.log.event("shared", table=table.number, site=self.log.site(site))

    def place(self, site: Any, caller: Any) -> int:
        """Return the number of a statement, when it is reached from one line."""
        if (site, caller) not in self.places:
            self.places[site, caller] = len(self.places)
            self.log.event("place", site=self.log.site(site), caller=caller)
        return self.places[site, caller]

    def add(self, move: int, entry: int, value: Any, place: int, outcome: Any) -> None:
        self.log.add_write(WRITE.pack(move, entry, value, place, *outcome))
        self.log.writes += 1

    # While nothing is traced

    def find(self, root: Any, keys: "tuple[Any, ...]", family: Any) -> "tuple[Box, Any]":
        """Return the box of `root[k1][k2]…`, and the key there."""
        containers, container = self.containers, root
        box = containers.box(root)
        box.name = box.name or "?"
        if not (box.table or box.outer) and family and family.latest and len(keys) < family.depth:
            self._find_rows(family)
        for key in keys[:-1]:
            box, found = containers.locate(container, key)
            if box.kind in (ARRAY, FRAME):
                container = container[key]
                continue
            container = box.peek(found)
            containers.link(box, found, container)
        return containers.locate(container, keys[-1])

    def _find_rows(self, family: Any) -> None:
        """The script writes to a row that it got from the table earlier."""
        for root in [box for box in self.containers.kept.values() if box.table is family.latest]:
            seen = family.latest.rows_seen if root.kind == MAPPING else 0
            pairs = dict.items(root.thing) if root.kind == MAPPING else enumerate(root.thing)
            for key, row in islice(pairs, seen, None) if root.kind != ARRAY else ():
                if not is_number(row):
                    self.containers.kept[id(row)] = self.containers.link(root, key, row)
            family.latest.rows_seen = len(root.thing)

    def reader(self, box: Box, key: Any) -> "Callable[[], Any]":
        if box.kind == ARRAY:
            return partial(box.flat.item, key)
        if type(box.thing) is list:
            return partial(box.thing.__getitem__, key)
        return partial(dict.get, box.thing, key) if box.kind == MAPPING else partial(box.peek, key)

    def add_changes(self, table: Table, root: Box, place: int, outcome: Any) -> None:
        """Log each entry that a write of the whole table has changed."""
        if root.kind != ARRAY:
            cells = self.containers.cells(root)
            values = {box.address(key): value for box, key, value in cells}
            known = table.values if type(table.values) is dict else {}
            for path, value in values.items():
                if known.get(path) != value:
                    self.add(self.log.moves, self.entry(table, path, None), value, place, outcome)
            table.values = values
            return
        np, now = numpy(), root.flat.copy()
        if KINDS[type(table.values)] != ARRAY or len(table.values) != len(now):
            paths = map(root.address, range(len(now)))
            table.numbers = np.array([self.entry(table, path, None) for path in paths])
            table.values = np.full(len(now), np.nan)
        was = table.values
        changed = np.flatnonzero((now != was) & ((now == now) | (was == was)))
        records = np.empty(len(changed), dtype=_WRITES)
        records["move"], records["place"], table.values = self.log.moves, place, now
        records["entry"], records["value"] = table.numbers[changed], now[changed]
        records["next"], records["reward"] = outcome
        self.log.add_write(records.tobytes())
        self.log.writes += len(changed)
