"""Finding what has changed in a table. This runs at every move, so comparing is left to C."""

import numbers
import operator
import sys
from itertools import chain, compress, count
from typing import Any, Callable

from .log import BORN, GONE

MOST_ENTRIES = 400_000
# Comparing a whole dict takes longer than the move. Once every change has been the guessed one
# for so many looks, the rest is compared only now and then, and after each reset.
TRUSTED_AFTER, THOROUGH_EVERY = 3_000, 4
NAN = float("nan")


class NotATable(Exception):
    pass


def is_array(thing: Any) -> bool:
    numpy = sys.modules.get("numpy")
    return isinstance(thing, getattr(numpy, "ndarray", ()))


def is_number(thing: Any) -> bool:
    return type(thing) is float or (type(thing) is not bool and isinstance(thing, numbers.Real))


def _inside(container: Any) -> Any:
    return container.values() if isinstance(container, dict) else container


def item_of(container: Any, key: Any) -> Any:
    """A defaultdict must not gain a key by being looked at."""
    return dict.get(container, key) if isinstance(container, dict) else container[key]


def depth_of(thing: Any, actions: "int | None") -> "int | None":
    """How many levels of lists and dicts lie above the rows. None if it cannot be a table.

    An array has none, and nor has an empty dict, which may become anything.
    """
    if is_array(thing):
        fits = thing.ndim >= 2 and actions in (None, thing.shape[0], thing.shape[-1])
        return 0 if fits and thing.dtype.kind in "fiu" and 0 < thing.size <= MOST_ENTRIES else None
    if not isinstance(thing, (list, dict)) or len(thing) > MOST_ENTRIES:
        return None
    if not thing:
        return 0 if isinstance(thing, dict) else None
    inner = next(iter(_inside(thing)))
    if is_number(inner):
        return 1 if isinstance(thing, dict) and isinstance(next(iter(thing)), tuple) else None
    for depth in range(1, 6):
        if is_array(inner):
            is_row = inner.ndim == 1 and inner.dtype.kind in "fiu"
            return depth if is_row and actions in (None, len(inner)) else None
        if not isinstance(inner, (list, dict)):
            return None
        first = next(iter(_inside(inner)), None)
        if isinstance(inner, dict) and (not inner or is_number(first)):
            return depth
        if is_number(first):
            return depth if actions in (None, len(inner), len(thing)) else None
        inner = first
    return None


class Array:
    """Entries are numbered as they lie in the flattened array."""

    def __init__(self, array: Any) -> None:
        self.form = array.shape, array.dtype
        self.width = array.itemsize
        self.seen = bytearray(array.tobytes())
        self.array: Any = None  # the last one looked at
        self.bytes: Any = None  # a live view of it, if its layout allows
        self.guesses: "dict[Any, int]" = {}

    def describe(self) -> "dict[str, Any]":
        return {"shape": self.form[0], "type": self.form[1].name}

    def load(self, array: Any) -> "list[tuple[int, float, int]]":
        return [(entry, value, 0) for entry, value in enumerate(array.ravel().tolist())]

    def takes(self, other: Any) -> bool:
        return is_array(other) and (other.shape, other.dtype) == self.form

    def changes(self, array: Any, move: Any) -> "list[tuple[int, float, int]]":
        if array is not self.array:
            is_plain = array.flags.c_contiguous and type(array).__name__ == "ndarray"
            self.array, self.bytes = array, array.reshape(-1).view("u1").data if is_plain else None
        now, seen, width = self.bytes or array.tobytes(), self.seen, self.width
        entry = self.guesses.get(move, 0)
        start, end = entry * width, entry * width + width
        was, seen[start:end] = seen[start:end], now[start:end]
        if seen == now:
            return [] if was == now[start:end] else [(entry, array.item(entry), 0)]
        seen[start:end] = was
        read, bits = sys.modules["numpy"].frombuffer, f"u{width}" if width <= 8 else f"V{width}"
        entries = (read(now, bits) != read(bytes(seen), bits)).nonzero()[0].tolist()
        self.seen, self.guesses[move] = bytearray(now), entries[0]
        return [(entry, array.item(entry), 0) for entry in entries]


class Nested:
    """Lists and dicts, down to items: rows or, in a dict keyed by (state, action), numbers."""

    def __init__(self, depth: int, name_entry: "Callable[[Any], None]") -> None:
        self.depth, self.name_entry = depth, name_entry
        self.outer: Any = None
        self.paths: "list[tuple[Any, ...]]" = []
        self.items: "list[Any]" = []
        self.views: "list[Any]" = []  # of the items, if those are arrays
        self.seen: "list[Any]" = []  # a copy of each item
        self.known: "dict[Any, dict[Any, list[Any]]]" = {}  # by path and column: [entry, value]
        self.entries = 0
        self.guesses: "dict[Any, int]" = {}
        self.calm = 0  # looks since anything changed that was not guessed
        self.type = "float64"

    def describe(self) -> "dict[str, Any]":
        return {"shape": None, "type": self.type}

    def load(self, outer: Any) -> "list[tuple[int, float, int]]":
        return self._rebuild(outer)

    def takes(self, other: Any) -> bool:
        return isinstance(other, (list, dict))

    def changes(self, outer: Any, move: Any) -> "list[tuple[int, float, int]]":
        found: "list[tuple[int, float, int]]" = []
        guess = self.guesses.get(move)
        self.calm += 1
        is_trusted = self.calm > TRUSTED_AFTER and self.calm % THOROUGH_EVERY
        if (
            is_trusted
            and guess is not None
            and outer is self.outer
            and len(outer) == len(self.seen)
        ):
            item = item_of(outer, self.paths[guess][0])
            if self.depth == 1 and (not self.views or item is self.items[guess]):
                self._read(guess, item, found)
                return found
        items = self._items(outer)
        if outer is not self.outer or len(items) != len(self.seen):
            if outer is self.outer and isinstance(outer, list):
                raise NotATable  # a list that grows is a history
            return self._rebuild(outer)
        if self.views and not _are_same(items, self.items):
            return self._rebuild(outer)
        live, seen = self.views or items, self.seen
        if guess is not None and guess < len(seen) and seen[guess] != live[guess]:
            self._read(guess, items[guess], found)
        if seen != live:
            for index in list(compress(count(), map(operator.ne, seen, live))):
                self._read(index, items[index], found)
                self.guesses[move] = index
            if found and (guess is not None or move is None):
                self.calm = 0
            self.guesses.pop(None, None)
        return found

    def _items(self, outer: Any) -> "list[Any]":
        items = list(_inside(outer))
        for _ in range(self.depth - 1):
            items = list(chain.from_iterable(map(_inside, items)))
        return items

    def _paths(self, container: Any, depth: int) -> "list[tuple[Any, ...]]":
        keys = container if isinstance(container, dict) else range(len(container))
        if depth == 1:
            return list(zip(keys))
        pairs = zip(keys, _inside(container))
        return [(key, *path) for key, inner in pairs for path in self._paths(inner, depth - 1)]

    def _rebuild(self, outer: Any) -> "list[tuple[int, float, int]]":
        items, paths = self._items(outer), self._paths(outer, self.depth)
        found: "list[tuple[int, float, int]]" = []
        kept = len(self.paths)
        if paths[:kept] != self.paths:
            kept, self.guesses = 0, {}
            for path in set(self.paths).difference(paths):
                self._forget(self.known[path].values(), found)
        self.outer, self.paths, self.items = outer, paths, items
        self.views = [memoryview(row) for row in items] if items and is_array(items[0]) else []
        self.seen[kept:] = [None] * (len(items) - kept)
        for index in list(compress(count(), map(operator.ne, self.seen, self.views or items))):
            self._read(index, items[index], found)
        return found

    def _forget(self, cells: Any, found: "list[tuple[int, float, int]]") -> None:
        for cell in cells:
            if cell[1] is not None:
                cell[1] = None
                found.append((cell[0], NAN, GONE))

    def _read(self, index: int, item: Any, found: "list[tuple[int, float, int]]") -> None:
        path = self.paths[index]
        cells = self.known.setdefault(path, {})
        pairs: Any
        if isinstance(item, dict):
            self.seen[index], pairs = dict(item), item.items()
            self._forget([cells[column] for column in cells if column not in item], found)
        elif isinstance(item, list):
            self.seen[index], pairs = list(item), enumerate(item)
            if cells and len(cells) != len(item):
                raise NotATable  # a list of returns, say
        elif self.views:
            self.seen[index], pairs = bytearray(item.tobytes()), enumerate(item.tolist())
        else:
            self.seen[index], pairs = item, ((None, item),)
        for column, value in pairs:
            cell = cells.get(column)
            if cell is None:
                cell = cells[column] = self._new_cell(path, column, item)
            if value != cell[1] and (value == value or cell[1] == cell[1]):
                if not is_number(value):
                    raise NotATable
                found.append((cell[0], value, BORN if cell[1] is None else 0))
                cell[1] = value

    def _new_cell(self, path: "tuple[Any, ...]", column: Any, item: Any) -> "list[Any]":
        if self.entries == MOST_ENTRIES:
            raise NotATable
        if self.views:
            self.type = item.dtype.name
        self.name_entry(path if column is None else (*path, column))
        self.entries += 1
        return [self.entries - 1, None]


def _are_same(arrays: "list[Any]", others: "list[Any]") -> bool:
    """Lists compare by identity first, and two different arrays cannot be compared at all."""
    try:
        return arrays == others
    except ValueError:
        return False
