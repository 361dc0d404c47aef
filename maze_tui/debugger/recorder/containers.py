"""The script's lists, dicts, arrays and data frames, and the terms that they hold.

An entry's address is its outermost container, and the keys that lead from there.
"""

import operator
import sys
from collections import deque
from itertools import islice
from typing import Any, Iterator

from .log import plain
from .sites import Site
from .terms import OPAQUE, READ, SAME, Term, as_term, is_equal

SCALAR, SEQUENCE, MAPPING, ARRAY, SERIES, FRAME, INDEXER, OTHER = range(8)
MOST_LIFTED, MOST_PLAIN, MOST_ENTRIES = 4_096, 2_000_000, 5_000_000
LONG_LIST, DEEPEST = 32, 6
_PANDAS = {"Series": SERIES, "DataFrame": FRAME}
_PANDAS.update(dict.fromkeys(("_LocIndexer", "_iLocIndexer"), INDEXER))
_PANDAS.update(dict.fromkeys(("_AtIndexer", "_iAtIndexer"), INDEXER))


class _Kinds(dict):  # type: ignore[type-arg]
    """What the values of each type are."""

    def __missing__(self, kind: type) -> int:
        bases = {(base.__module__.partition(".")[0], base.__name__) for base in kind.__mro__}
        is_scalar = bases & {("numpy", "generic"), ("enum", "Enum")}
        found = next((_PANDAS[n] for m, n in bases if m == "pandas" and n in _PANDAS), OTHER)
        if is_scalar or issubclass(kind, (int, float, str, type(None))):
            found = SCALAR
        elif issubclass(kind, (list, tuple, deque)):
            found = SEQUENCE
        elif issubclass(kind, dict):
            found = MAPPING
        elif ("numpy", "ndarray") in bases:
            found = ARRAY
        self[kind] = found
        return found


KINDS: "dict[type, int]" = _Kinds()


def numpy() -> Any:
    return sys.modules["numpy"]


def is_number(value: Any) -> bool:
    return (
        KINDS[type(value)] == SCALAR and hasattr(value, "__float__") and not hasattr(value, "join")
    )


def has_finalizer(value: Any) -> bool:
    """Whether to keep it would put off something, as it would the closing of a file."""
    return hasattr(type(value), "__del__")


class Box:
    """One container. An array's views share the box of the array that owns their memory."""

    name = ""
    family: Any = None  # of an outermost container that is written to
    table: Any = None  # what its writes are logged as
    made_at: Any = None  # the assignment that first gave it a name
    is_new = False  # made during this burst, so whatever was stored in it is known
    is_appended_to = is_shared = False
    shape: "tuple[int, ...]" = ()
    column: "tuple[Any, ...]" = ()  # of a Series that is a data frame's column
    numbers: Any = None  # of an array: 0, 1, 2, … in the order of its memory

    def __init__(self, thing: Any) -> None:
        self.thing, self.kind = thing, KINDS[type(thing)]
        self.outer: "Box | None" = None
        self.path: "tuple[Any, ...]" = ()
        self.stored: Any = {}  # terms by key. A list's are in a list

    @property
    def root(self) -> "Box":
        return self.outer or self

    @property
    def flat(self) -> Any:
        """An array's entries, in the order of its memory."""
        return numpy().asarray(self.thing).ravel("K")

    def terms(self) -> Any:
        """A sequence's terms. If it has changed unseen, they are forgotten."""
        if type(self.stored) is dict or len(self.stored) != len(self.thing):
            blank = [None] * len(self.thing)
            is_deque = isinstance(self.thing, deque)
            self.stored = deque(blank, self.thing.maxlen) if is_deque else blank
        return self.stored

    def term_at(self, key: Any) -> Any:
        return self.terms()[key] if self.kind == SEQUENCE else self.stored.get(key)

    def put(self, key: Any, term: Any) -> None:
        (self.terms() if self.kind == SEQUENCE else self.stored)[key] = term

    def has(self, key: Any) -> bool:
        """Whether `key` stands for one item."""
        if self.kind == MAPPING:
            return dict.__contains__(self.thing, key)
        if self.kind in (SERIES, FRAME):
            if self.kind == SERIES and type(key) is tuple:
                return len(key) == self.thing.index.nlevels and key in self.thing.index
            labels = key if self.kind == FRAME and type(key) is tuple else (key,)
            is_one = all(KINDS[type(label)] == SCALAR for label in labels)
            axes = self.thing.axes
            return is_one and len(labels) == len(axes) and all(map(operator.contains, axes, labels))
        return type(key) is int

    def peek(self, key: Any) -> Any:
        """Return an item, with none of the script's own code run. An array's key is its offset."""
        if self.kind == MAPPING:
            return dict.get(self.thing, key)
        if self.kind == ARRAY:
            return self.flat.item(key)
        if self.kind == SEQUENCE:
            base = next(each for each in (list, tuple, deque) if isinstance(self.thing, each))
            return base.__getitem__(self.thing, key)
        return self.thing.at[key]

    def address(self, key: Any) -> "tuple[Any, ...]":
        if self.kind == ARRAY:
            parts, order = [], -1 if self.thing.flags.c_contiguous else 1
            for size in self.shape[::order]:
                key, part = divmod(key, size)
                parts.append(part)
            return (*self.path, *parts[::order])
        key = plain(key)
        return key if type(key) is tuple and not self.outer else (*self.path, key, *self.column)


class Containers:
    """The boxes of one burst, and of the tables, which outlast it."""

    def __init__(self) -> None:
        self.boxes: "dict[int, Box]" = {}
        self.kept: "dict[int, Box]" = {}
        self.views: "dict[int, tuple[Any, Box, Any]]" = {}
        self.attributes: "set[str]" = set()  # those that may be a table's entries
        self._across: "dict[tuple[type, str], Box]" = {}
        self._keys: "dict[int, tuple[Any, Any]]" = {}

    def across(self, owner: Any, name: str) -> "Box | None":
        """Return the box that stands for one attribute of all the objects of a class."""
        if name not in self.attributes or not isinstance(
            getattr(owner, "__dict__", {}).get(name), float
        ):
            return None
        if (type(owner), name) not in self._across:
            box = self._across[type(owner), name] = Box({})
            box.name, self.kept[id(box.thing)] = f"{type(owner).__name__}.{name}", box
        return self._across[type(owner), name]

    def key_of(self, owner: Any) -> Any:
        """Return what an object is called there, which is never the same as another."""
        if id(owner) not in self._keys:
            key, taken = plain(owner), self._keys.setdefault(0, (None, set()))[1]
            key = (key, len(taken)) if key in taken else key
            self._keys[id(owner)] = owner, key
            taken.add(key)
        return self._keys[id(owner)][1]

    def forget_boxes(self) -> None:
        self.boxes, self.views = {}, {}

    def forget(self) -> None:
        self.forget_boxes()
        for box in self.kept.values():
            box.stored, box.is_new = {}, False

    def box(self, thing: Any) -> Box:
        if KINDS[type(thing)] == ARRAY:
            return self.view(thing)[0]
        if KINDS[type(thing)] == INDEXER:
            thing = thing.obj
        return self._box(thing)

    def known(self, thing: Any) -> "Box | None":
        """Return the box of `thing`, if it has one yet."""
        thing = thing.obj if KINDS[type(thing)] == INDEXER else thing
        if KINDS[type(thing)] == ARRAY and thing.base is not None:
            thing = thing.base
        return self.boxes.get(id(thing)) or self.kept.get(id(thing))

    def is_part(self, array: Any) -> bool:
        return bool(self.box(array).thing.size != array.size)

    def _box(self, thing: Any) -> Box:
        box = self.boxes.get(id(thing)) or self.kept.get(id(thing))
        if box is None:
            box = self.boxes[id(thing)] = Box(thing)
        return box

    def view(self, array: Any) -> "tuple[Box, Any]":
        """Return an array's box, and the offset of each of its entries there."""
        if id(array) not in self.views:
            np, base = numpy(), array.base if KINDS[type(array.base)] == ARRAY else array
            if base.itemsize != array.itemsize or not base.flags.forc:
                base = array
            if base.size > MOST_ENTRIES or not base.flags.forc:
                raise LookupError("an array that is too large to follow")
            box = self._box(base)
            if box.numbers is None:
                box.numbers = np.arange(base.size, dtype=np.int64)
                is_reshaped = base.ndim == 1 and array.size == base.size
                box.shape = array.shape if is_reshaped else base.shape
            start = array.__array_interface__["data"][0] - base.__array_interface__["data"][0]
            strides = [8 * stride // array.itemsize for stride in array.strides]
            start = 8 * start // array.itemsize if array.size else 0
            offsets = np.ndarray(array.shape, np.int64, box.numbers, start, strides)
            self.views[id(array)] = array, box, offsets
        return self.views[id(array)][1:]

    def link(self, box: Box, key: Any, thing: Any) -> Box:
        """Note that `thing`, a container, is the item of `box` at `key`. Return its box."""
        inner = self.box(thing)
        # A pair of tables that is made just to pick one of them is not their home.
        is_home = (box.name or box.outer) and not isinstance(box.thing, tuple)
        is_free = not inner.root.family or inner.outer is box.root
        is_whole = inner.kind != ARRAY or inner.thing.size == thing.size
        if is_home and is_free and is_whole and inner is not box.root and len(box.path) < DEEPEST:
            path = (*box.path, plain(key))
            inner.is_shared |= inner.outer is box.root and inner.path != path
            inner.outer, inner.path = box.root, path
        return inner

    def locate(self, container: Any, key: Any) -> "tuple[Box, Any]":
        """Return the box of `container[key]`, and its key there. That may be an array of keys."""
        kind = KINDS[type(container)]
        if kind == ARRAY:
            box, offsets = self.view(container)
            found = offsets[key]
            return box, found if found.ndim else int(found)
        box = self.box(container)
        if kind == SEQUENCE and type(key) is not slice:
            return box, key.__index__() % len(container)
        if kind == INDEXER and type(container).__name__.startswith("_i"):
            parts = key if type(key) is tuple else (key,)
            labels = tuple(axis[part] for axis, part in zip(box.thing.axes, parts))
            return box, labels if type(key) is tuple else labels[0]
        return box, key

    # Reading

    def read(self, box: Box, key: Any, value: Any, site: Site, keys: Any = ()) -> Term:
        stored = box.term_at(key)
        parts = (stored,) if stored is not None and is_equal(stored.value, value) else ()
        if parts and isinstance(box.thing, tuple):
            return Term(SAME, value, site, parts)
        term, root = Term(READ, value, site, parts), box.outer or box
        term.root, term.path, term.keys = root, box.address(key), keys
        if box.is_appended_to and key < len(box.thing) - 1:
            term.is_older = True
        if term.sources and (not root.family or stored.core.op == READ):  # scratch, or a copy
            term.sources = term.sources | {root} if root.family else term.sources
        else:
            term.sources = frozenset((root,))
        return term

    def lift(self, value: Any, site: Site, depth: int = 3) -> Any:
        """Return something of the shape of `value`, with a term for each number."""
        kind = KINDS[type(value)]
        if kind == SCALAR:
            return as_term(value, site)
        if kind == ARRAY:
            return self._lift_array(value, site) if value.ndim else as_term(value.item(), site)
        if kind in (INDEXER, OTHER):
            return value
        box = self.box(value)
        if box.is_appended_to and box.outer and len(value) > LONG_LIST and is_number(value[-1]):
            return [*islice(value, len(value) - 1), self.read(box, len(value) - 1, value[-1], site)]
        if len(value) > MOST_LIFTED:
            raise LookupError("too long to follow")
        lifted = {}
        for key, item in self.entries(box):
            if KINDS[type(item)] == SCALAR:
                lifted[key] = self.read(box, key, item, site)
            elif KINDS[type(item)] == OTHER:
                lifted[key] = item
            else:
                self.link(box, key, item)
                lifted[key] = self.lift(item, site, depth - 1) if depth > 1 else item
        if kind in (SERIES, FRAME):
            return numpy().array(list(lifted.values()), dtype=object).reshape(value.shape)
        return lifted if kind == MAPPING else list(lifted.values())

    def entries(self, box: Box) -> "Iterator[tuple[Any, Any]]":
        if box.kind == ARRAY:
            return enumerate(box.flat.tolist())
        if box.kind == FRAME:
            keys = ((row, column) for row in box.thing.index for column in box.thing.columns)
            return zip(keys, box.thing.values.ravel().tolist())
        if box.kind == SEQUENCE:
            return enumerate(box.thing)
        return iter(list(dict.items(box.thing) if box.kind == MAPPING else box.thing.items()))

    def cells(self, box: Box, depth: int = DEEPEST) -> "Iterator[tuple[Box, Any, Any]]":
        """Yield the box, the key and the value of each number in `box`, however deep."""
        for key, item in self.entries(box):
            if is_number(item):
                yield box, key, item
            elif depth and KINDS[type(item)] in (SEQUENCE, MAPPING, ARRAY):
                inner = self.link(box, key, item)
                if inner.outer is box.root:
                    yield from self.cells(inner, depth - 1)

    def _lift_array(self, array: Any, site: Site) -> Any:
        if array.dtype.kind not in "fiu":
            return array
        box, offsets = self.view(array)
        if array.size > MOST_LIFTED and not (box.stored or box.family):
            if array.size > MOST_PLAIN:
                raise LookupError("too large to follow")
            return array
        terms = numpy().empty(array.size, dtype=object)
        pairs = zip(offsets.ravel().tolist(), numpy().asarray(array).ravel().tolist())
        terms[:] = [self.read(box, offset, value, site) for offset, value in pairs]
        return terms.reshape(array.shape)

    # Storing

    def settle(self, value: Any, shadow: Any, site: Site) -> Any:
        """Return a scalar's term. For a container, put the terms of `shadow` in its box."""
        kind = KINDS[type(value)]
        if kind == SCALAR:
            shadow = shadow.item() if getattr(shadow, "size", 0) == 1 else shadow
            if type(shadow) is not Term:
                return None
            return Term(SAME if _is_near(shadow.value, value) else OPAQUE, value, site, (shadow,))
        if shadow is None or shadow is value or kind in (INDEXER, OTHER):
            return None
        box = self.box(value)
        if kind == ARRAY:
            if getattr(shadow, "dtype", None) == "O" and box.thing.size == value.size:
                terms = shadow.ravel().tolist()
                cells = zip(
                    self.view(value)[1].ravel().tolist(), numpy().ravel(value).tolist(), terms
                )
                box.stored = {key: self.settle(item, term, site) for key, item, term in cells}
        elif type(shadow) is not Term and len(value) == len(shadow):
            shadows = shadow.values() if type(shadow) is dict else shadow
            shadows = shadow.ravel() if kind == FRAME else shadows
            for (key, item), term in zip(self.entries(box), shadows):
                box.put(key, self.settle(item, term, site))
        box.is_new = True
        return None


def _is_near(one: Any, other: Any) -> bool:
    """Python's floats, in which terms are worked out, round otherwise than NumPy's may."""
    if is_equal(one, other):
        return True
    return (
        is_number(one)
        and is_number(other)
        and abs(float(one) - float(other)) <= 1e-3 * (1 + abs(float(other)))
    )
