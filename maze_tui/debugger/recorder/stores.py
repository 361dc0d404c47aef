"""Follows a number into a variable or a container. Writes to containers wait in a queue."""

import sys
from typing import Any, Iterator

from .calls import Calls
from .containers import (
    ARRAY,
    FRAME,
    KINDS,
    MAPPING,
    OTHER,
    SCALAR,
    SEQUENCE,
    Box,
    Containers,
    is_number,
    numpy,
)
from .expressions import HOOKS
from .families import Cell, Write, join_family
from .log import Log
from .sites import Site
from .terms import CONSTANT, READ, REWARD, SAME, UNKNOWN, Term, as_term, clock, is_equal


class Stores(Calls):
    """The follower of assignments, parameters and loop variables."""

    def __init__(self, containers: Containers, log: Log) -> None:
        super().__init__(containers)
        self.log = log
        self.queue: "list[Write]" = []
        self.computed_at: "Site | None" = None  # the statement of the last write that may learn

    def queue_has_updates(self) -> bool:
        return any(write.site.family for write in self.queue[-100:])

    # Variables

    def bind(self, site: Site, pattern: Any, value: Any, shadow: Any) -> None:
        """Give the names in `pattern` the shadows of `value`."""
        kind = KINDS[type(value)]
        if type(pattern) is list:
            if shadow is None and kind in (SEQUENCE, ARRAY):
                shadow = self.containers.lift(value, site, 1)
            shadows = iter(() if type(shadow) is Term or shadow is None else shadow)
            values = value if kind in (SEQUENCE, ARRAY) and len(value) == len(pattern) else ()
            for name, item in zip(pattern, values):
                inner = next(shadows, None)
                self.bind(site, name, item, None if inner is item else inner)
        elif pattern:
            self._keep((site.scopes[0], pattern), site, value, shadow)

    def _keep(self, name: "tuple[Any, str]", site: Site, value: Any, shadow: Any) -> None:
        if KINDS[type(value)] == SCALAR:
            is_its = type(shadow) is Term and (shadow.value is value or is_number(value))
            if is_its and shadow.value is not value:
                shadow = self.containers.settle(value, shadow, site)
            self.variables[name] = id(value), shadow if is_its else Term(UNKNOWN, value, site)
        elif KINDS[type(value)] == OTHER:
            self.variables[name] = id(value), shadow
        elif not (KINDS[type(value)] == ARRAY and self.containers.is_part(value)):
            self.containers.settle(value, shadow, site)

    def before(self, site: Site, value: Any) -> Any:
        """The old value of `x` in `x += y`, which may change an array in place."""
        return self.operand(site.parts[0]) if KINDS[type(value)] in (SCALAR, ARRAY, FRAME) else None

    def unpacking(self, site: Site, value: Any) -> None:
        """Give each item on the right to the site that stands for it on the left."""
        self._unpack(site, site.parts[0].value, site.parts[0].shadow)

    def _unpack(self, site: Site, value: Any, shadow: Any) -> None:
        is_known = KINDS[type(value)] in (SEQUENCE, ARRAY)
        if shadow is None and is_known:
            shadow = self.containers.lift(value, site, 1)
        shadows = iter(() if type(shadow) is Term or shadow is None else shadow)
        for at, part in enumerate(site.detail):
            shadows = iter(()) if type(part.node).__name__ == "Starred" else shadows
            item, inner = value[at] if is_known and at < len(value) else None, next(shadows, None)
            part.value, part.identity = item if KINDS[type(item)] != OTHER else None, id(item)
            part.shadow = None if inner is item else inner
            if part.detail:
                self._unpack(part, part.value, part.shadow)

    def store(self, site: Site, value: Any) -> None:
        shadow = site.parts[-1].shadow
        if site.name:
            shadow = self._augmented(site, value, site.parts[0].shadow)
        if value is self.reset_result[0] and not self.reset_result[1]:
            self.reset_result = value, site
        if site.name and KINDS[type(value)] == ARRAY and shadow is not None:
            box, offsets = self.containers.view(value)
            self._write_array(site, box, offsets, shadow, site.parts[0].shadow)
        else:
            self.bind(site, getattr(site.node, "id", None), value, shadow)
            self._write_whole(site, value)

    def _augmented(self, site: Site, value: Any, old: Any) -> Any:
        is_numeric = is_number(value) or KINDS[type(value)] in (ARRAY, FRAME)
        if old is None or not is_numeric:
            return None
        term = self.apply(site, value, [old, self.operand(site.parts[-1])])
        if isinstance(value, int) and site.name in ("Add", "Sub"):  # an array may have cut it
            term.value = old.value + (1 if site.name == "Add" else -1) * site.parts[-1].value
        return term

    def owner(self, site: Site, owner: Any) -> None:
        store, name = site.detail, site.detail.node.attr
        store.detail = attributes = getattr(owner, "__dict__", {})
        old, box = attributes.get(name), self.containers.across(owner, name)
        known = self.variables.get((id(owner), name), (0, None))
        if box and is_number(old):
            store.detail = attributes, box, self.containers.key_of(owner)
            box.thing[store.detail[2]] = old
            site.value = self.containers.read(box, store.detail[2], old, store)
        elif store.name:
            is_known = known[0] == id(old) and type(known[1]) is Term
            site.value = known[1] if is_known else self.containers.lift(old, store)

    def store_attribute(self, site: Site, _: None) -> None:
        (owner, source), name, attributes = site.parts, site.node.attr, site.detail
        value, shadow, site.detail = source.value, source.shadow, None
        if type(attributes) is tuple:
            attributes, box, key = attributes
            box.thing[key] = attributes[name]
            self._store_number(site, box, key, owner.value)
            return
        if site.name:
            value = attributes.get(name)
            shadow = self._augmented(site, value, owner.value)
        if site.name and KINDS[type(value)] == ARRAY and shadow is not None:
            self._write_array(site, *self.containers.view(value), shadow, owner.value)
        else:
            self._keep((owner.identity, name), site, value, shadow)
            self._write_whole(site, value)

    def parameters(self, site: Site, values: "tuple[Any, ...]") -> None:
        call, self.calling, site.value = self.calling, None, None
        given = list(self._arguments(call)) if call else []
        skipped = next(  # a method's `self`
            (n for n in (0, 1) if [i for i, _ in given] == list(map(id, values[n:]))[: len(given)]),
            None,
        )
        shadows: "dict[Any, Any]" = {}
        parts = call.parts[1:] if call else []
        if call and skipped is not None:
            shadows.update(zip(site.detail[skipped:], given))
            for name, part in zip(call.detail, call.parts[len(call.parts) - len(call.detail) :]):
                shadows[name] = part.identity, part.shadow
        for name, value in zip(site.detail, values):
            identity, shadow = shadows.get(name, (0, None))
            if not shadows and type(value) is not int:  # a library calls it back, as `reduce` does
                known = [self.returned, *((part.identity, part.shadow) for part in parts)]
                identity, shadow = next((pair for pair in known if pair[0] == id(value)), (0, None))
            if call and shadows and not identity and KINDS[type(value)] == SCALAR:
                identity, shadow = id(value), Term(CONSTANT, value, call)  # its default
            self.bind(site, name, value, shadow if identity == id(value) else None)

    def _arguments(self, call: Site) -> "Iterator[tuple[int, Any]]":
        for part in call.parts[1 : len(call.parts) - len(call.detail)]:
            if part.kind == "starred" and KINDS[type(part.value)] == SEQUENCE:
                yield from zip(map(id, part.value), self.operand(part, 1))
            else:
                yield part.identity, part.shadow

    def note_step(self, result: Any, call: Site, move: int) -> None:
        """`result` is what Gymnasium's `step` is about to return to `call`."""
        if isinstance(result, tuple):
            term = Term(REWARD, result[1], call)
            term.move = move
            self.containers.box(result).put(1, term)
            self.returned = id(result), None

    # Containers

    def target_key(self, site: Site, key: Any) -> Any:
        """The last hook before a store, which still sees the old value."""
        store, keys = site.detail, self.key(site, key)
        container, store.detail = store.parts[0], None
        if KINDS[type(container.value)] not in (SCALAR, OTHER):
            box, key = self.containers.locate(container.value, key)
            if KINDS[type(key)] == ARRAY:
                pairs = zip(key.ravel().tolist(), box.flat[key].ravel().tolist())
                reads = [self.containers.read(box, *pair, store) for pair in pairs]
                old = numpy().array(reads, dtype=object).reshape(key.shape)
            else:
                old = box.peek(key) if box.has(key) else None
                is_read = store.name and old is not None
                old = self._read_old(box, key, old, store, keys) if is_read else old
            store.detail = box, key, old
        return keys

    def _read_old(self, box: Box, key: Any, old: Any, store: Site, keys: Any) -> Any:
        if KINDS[type(old)] == SCALAR:
            return self.containers.read(box, key, old, store, keys)
        self.containers.link(box, key, old)
        return self.containers.lift(old, store)

    def store_item(self, site: Site, _: None) -> None:
        if not site.detail:
            return
        (box, key, old), site.detail, source = site.detail, None, site.parts[-1]
        if KINDS[type(key)] == ARRAY:
            values = box.flat[key]
            shadow = self._augmented(site, values, old) if site.name else self.operand(source)
            self._write_array(site, box, key, shadow, old)
            return
        if not box.has(key):  # a slice, or a data frame's row
            self._enqueue(site, box, [Cell(b, k, None, v) for b, k, v in self._numbers_in(box)])
            return
        value = box.peek(key)
        if KINDS[type(value)] == SCALAR:
            self._store_number(site, box, key, old)
        elif KINDS[type(value)] != OTHER:
            if site.name:
                self.containers.settle(value, self._augmented(site, value, old), site)
            else:
                self.stamped(source)
            row = self.containers.link(box, key, value)
            if row.outer and not isinstance(value, tuple):
                self._enqueue(site, box, [Cell(b, k, None, v) for b, k, v in self._numbers_in(row)])

    def _store_number(self, site: Site, box: Box, key: Any, old: Any) -> None:
        value, source = box.peek(key), site.parts[-1]
        if site.name and old is None and is_number(value):  # a defaultdict has made it
            gain = {"Add": 1, "Sub": -1}.get(site.name, 0) * source.value
            old = self.containers.read(box, key, value - gain, site)
        shadow = self._augmented(site, value, old) if site.name else source.shadow
        if type(shadow) is Term and not (site.name or shadow.sources):
            shadow = self.stamped(source)
        shadow = shadow.item() if getattr(shadow, "size", 0) == 1 else shadow
        box.put(key, Term(SAME, value, site, (as_term(shadow, site),)))
        if is_number(value):
            self._enqueue(site, box, [Cell(box, key, getattr(old, "value", old), value)])

    def _numbers_in(self, box: Box) -> "list[tuple[Box, Any, Any]]":
        cells = self.containers.cells(box)
        return [cell for cell, _ in zip(cells, range(4_096))]

    def _write_array(self, site: Site, box: Box, offsets: Any, shadow: Any, old: Any) -> None:
        np, cells = numpy(), []
        shadows = np.broadcast_to(np.asarray(shadow, dtype=object), offsets.shape).ravel().tolist()
        values = box.flat[offsets].ravel().tolist()
        for key, value, term, was in zip(offsets.ravel().tolist(), values, shadows, old.ravel()):
            box.put(key, self.containers.settle(value, term, site))
            cells.append(Cell(box, key, getattr(was, "value", None), value))
        is_whole = offsets.size == box.thing.size
        is_known = is_whole and box.family and box.family.chief.is_table
        changed = [cell for cell in cells if not (is_whole and is_equal(cell.old, cell.new))]
        cells = changed if site.name and (changed or is_known) else cells
        self._enqueue(site, box, cells, is_whole and not site.name)

    def _write_whole(self, site: Site, value: Any) -> None:
        """An assignment of a whole container is a write, if its numbers were just worked out."""
        if KINDS[type(value)] not in (SEQUENCE, MAPPING, ARRAY, FRAME) or isinstance(value, tuple):
            return
        box = self.containers.box(value)
        if not box.name:
            box.name, box.made_at = site.dotted_name, site
        if box.is_new and not box.outer and (site.name or not box.family):
            cells = [Cell(b, k, None, v) for b, k, v in self._numbers_in(box)]
            if any(cell.is_computed for cell in cells):
                self._enqueue(site, box, cells, is_whole=True)

    def note_append(self, site: Site, box: Any, term: Any) -> None:
        box.is_appended_to = True
        if term and box.outer and is_number(term.value):  # as in returns[state].append(G)
            cell = Cell(box, len(box.thing) - 1, None, term.value)
            cell.path, cell.is_computed = box.path, True
            self._enqueue(site, box, [cell]).is_append = True
        elif not term and KINDS[type(box.thing[-1])] == SEQUENCE:
            self._enqueue(site, box, []).records = len(box.thing), list(box.thing)[-2:]

    def _enqueue(self, site: Site, box: Box, cells: "list[Cell]", is_whole: bool = False) -> Write:
        frame: Any = sys._getframe()
        while HOOKS not in frame.f_code.co_names:
            frame = frame.f_back
        write = Write(site, box, cells, self.log, frame)
        write.is_whole, self.contest = is_whole, None
        container = site.parts[0].parts[0].parts[0] if site.kind == "call" else site
        while container.kind in ("store_item", "item"):
            write.keys = (*(container.parts[1].shadow or ()), *write.keys)
            container = container.parts[0]
        if any(cell.is_computed for cell in cells):
            join_family(write)
            self.computed_at, now = site.statement, next(clock)
            for cell in cells:
                core = cell.term.core if cell.term else None
                if core and core.op != READ and core.sources and not core.written_at:
                    core.root, core.path, core.written_at = box.root, cell.path, now
        self.queue.append(write)
        return write
