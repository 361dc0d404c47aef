"""What the rewritten code calls. It decides when to trace, and logs the writes in between.

Tracing is about 30 times slower than the script, so it comes in bursts: a long one when a table is
first written, one whenever a statement or a kind of move is new, and short ones now and then. Its
cost is counted in terms and not in seconds, so a seeded script always gets the same report.
"""

import ast
import copy
import gc
import sys
import time
from collections import Counter
from contextlib import suppress
from threading import get_ident, main_thread
from types import SimpleNamespace
from typing import Any, Callable

from .containers import ARRAY, KINDS, OTHER, SCALAR, SEQUENCE, Containers, is_number
from .log import WRITE, Log, Numbering
from .own_moves import NOT_KNOWN, OwnMoves
from .places import caller_of
from .rewrite import rewrite
from .sites import PLAIN, TRACED, WATCHED, Site
from .stores import Stores
from .tables import Tables
from .terms import clock
from .updates import Updates

SHORT_BURST, FIRST_BURST, LATER_BURST = 6_000, 110_000, 40_000  # terms
PATIENCE = 40_000  # for the next write, once a statement has worked one out
FREE_TERMS = 250_000  # in all, for long bursts
FIRST_GAP, GAP_GROWTH, WRITES_FOR_A_TERM = 500, 2, 6
ENOUGH_UPDATES, MOST_TRIES = 3, 5  # for a statement that writes to a table
MOST_GUESSES = 3  # for one that may
CARE_EVERY = 256  # writes
_pack = WRITE.pack


class _Keys:
    def __getitem__(self, key: Any) -> Any:
        return key


class Hooks:
    """The one object that the rewritten code knows."""

    keys = _Keys()

    def __init__(self, log: Log, states: Numbering, actions: Numbering) -> None:
        self.log, self.containers = log, Containers()
        self.sites: "list[Site]" = []
        self.modes: "list[int]" = []
        self.slots: "list[Any]" = []  # what a watched statement is about to write to
        self.tracer, self.tables = Stores(self.containers, log), Tables(log, self.containers)
        self.own_moves = OwnMoves(log, states, actions, self.sites)
        self.updates = Updates(log, self.tables, self.own_moves)
        self.care: "Callable[[], None]" = lambda: None  # called now and then, between writes
        self.owner = get_ident()  # the one thread that is recorded
        self.tracing: "int | None" = None  # that thread, during a burst
        self.is_off = self.is_owned = self.has_other_threads = self._has_described = False
        self._began = self._deadline = self._spent = self._bursts = 0
        self._gap, self._length, self._next_burst, self._next_care = FIRST_GAP, SHORT_BURST, 0, 0
        self._first_writes: "dict[Site, int]" = {}
        self._tries: "Counter[Site]" = Counter()
        self._due: "set[Site]" = set()  # statements that start a burst when they next run
        self._compiled: "dict[Any, Any]" = {}
        self._strangers: "set[Any]" = set()
        self._append: Any = None
        self.show_after = self._show_at = 0.0  # seconds, if the script is being watched

    def __reduce__(self) -> Any:
        """In another process, every statement runs in its plain form."""
        return SimpleNamespace, (), {"modes": bytes(len(self.modes)), "compiled": copy.copy}

    def rewritten(self, tree: Any, file: str) -> Any:
        known = len(self.sites)
        tree = rewrite(tree, file, self.sites, self.containers.attributes)
        self.modes += [PLAIN if self.is_off else TRACED] * (len(self.sites) - known)
        self.slots += [None] * (len(self.sites) - known)
        return tree

    def code_of(self, source: "str | bytes", file: str) -> Any:
        tree = self.rewritten(ast.parse(source, file), file)
        return compile(tree, file, "exec", dont_inherit=True)

    def compiled(self, source: Any) -> Any:
        """Return what `exec` is to run."""
        if type(source) is str and source not in self._compiled and len(self._compiled) < 20:
            self._compiled[source] = self.code_of(source, "<string>")
            self.log.event("source", file="<string>", text=source)
        return self._compiled.get(source, source) if type(source) is str else source

    # Bursts

    def begin(self, number: int) -> bool:
        """Return whether a statement is to run in its traced form."""
        site = self.sites[number]
        if self.owner != get_ident() and not self.claim():
            return False
        now = next(clock)
        if not site.serial:
            self.wake()
        elif not self.tracing and site in self._due:  # the last burst was too short for it
            self._tries.update(self._due)
            self.wake(min(SHORT_BURST << self._tries[site], LATER_BURST))
        if self.tracer.computed_at:
            self._prolong(self.tracer.computed_at, now)
        if self.tracing and self.show_after and time.monotonic() > self._show_at:
            self._show(now)
        if now > self._deadline or not self.tracing or self.tracer.must_forget:
            self.end_burst()
            return False
        site.serial, site.values = now, {}
        return True

    def _show(self, now: int) -> None:
        """Someone is watching a slow script, and its writes are sent only when a burst ends."""
        if self.tracer.queue_has_updates():
            rest = self._deadline - now
            self.show_after *= 2
            self.end_burst()
            self.wake(rest)
        self._show_at = time.monotonic() + self.show_after

    def claim(self, is_learning: bool = False) -> bool:
        """Return whether this thread is the one to record, which is the first that learns."""
        if self.owner != get_ident():
            has_learnt = self.is_owned or self.tracer.queue_has_updates()
            is_free = self.owner == main_thread().ident and not has_learnt
            if not is_free and self.owner in sys._current_frames():
                self.has_other_threads = True
                return False
            self.end_burst()
            self.owner = get_ident()
        self.is_owned |= is_learning
        return True

    def wake(self, length: int = SHORT_BURST) -> None:
        """Trace, for `length` terms from now."""
        if self.is_off:
            return
        now = next(clock)
        if not self.tracing:
            self.tracing, self._began, self._bursts = self.owner, now, self._bursts + 1
            self.modes[:] = [TRACED] * len(self.modes)
            self._show_at = time.monotonic() + self.show_after
            self._thresholds = gc.get_threshold()
            gc.set_threshold(0)  # a collection would go over all the terms again and again
        self._deadline = max(self._deadline, now + length)

    def _prolong(self, statement: Site, now: int) -> None:
        self.tracer.computed_at = None
        if statement not in self._first_writes:
            is_first = not self.updates.checked and self._spent < FREE_TERMS / 2
            self._first_writes[statement] = now + (FIRST_BURST if is_first else LATER_BURST)
        room = FREE_TERMS - self._spent
        limit = min(self._first_writes[statement], self._began + max(room, 2 * SHORT_BURST))
        self._deadline = max(self._deadline, min(limit, now + PATIENCE))

    def end_burst(self) -> None:
        if self.tracing:
            with self.log.sending:  # a signal must wait
                self._end_burst()
            self.log.flush()
            self.care()

    def _end_burst(self) -> None:
        self.tracing, self._deadline, cost = None, 0, next(clock) - self._began
        queue, self.tracer.queue = self.tracer.queue, []
        try:
            described = self.updates.send(queue, self.tracer.contests, cost) if queue else 0
        except Exception as error:  # a fault of ours, which the script must not notice
            self.log.event("fault", site=self.log.site(queue[-1].site), error=repr(error)[:200])
            described = 0
        self._spent += cost
        self.is_owned |= bool(self.updates.watched)
        if self.updates.watched:
            self._plan_next_burst(bool(described))
        if not self.is_off:
            self._set_modes()
        self.tracer.forget()
        self.containers.forget()
        gc.set_threshold(*self._thresholds)

    def _plan_next_burst(self, has_described: bool) -> None:
        """If no update has yet been followed whole, a burst must be longer, and come soon."""
        is_urgent = not (has_described or self._has_described or self._length == FIRST_BURST)
        self._has_described |= has_described
        self._length = SHORT_BURST if has_described else min(2 * self._length, FIRST_BURST)
        self._gap = int(min(self._gap * GAP_GROWTH, WRITES_FOR_A_TERM * self._length))
        self._next_burst = self.log.writes + (0 if is_urgent else self._gap)
        self._next_care = min(self._next_care, self._next_burst)

    def _set_modes(self) -> None:
        updates, self._due = self.updates, set()
        for statement in updates.watched | set(updates.doubtful):
            most = MOST_TRIES if statement in updates.watched else MOST_GUESSES
            if updates.checked[statement] < ENOUGH_UPDATES and self._tries[statement] < most:
                self._due.add(statement)
        chosen = set(self.own_moves.chosen.values())
        watched = {each for each, history in self.own_moves.histories.items() if history in chosen}
        watched |= updates.watched
        watched.update(each for each in updates.doubtful if self._tries[each] <= MOST_GUESSES + 1)
        for site in self.sites:
            site.forget()
            site.places.clear()
            is_due = not site.serial or site in self._due
            self.modes[site.number] = TRACED if is_due else WATCHED if site in watched else PLAIN

    def stop(self, is_orderly: bool) -> None:
        """From now on every statement runs in its plain form."""
        if is_orderly and not self.is_off:
            self.is_off = True
            self.end_burst()
        self.is_off, self.tracing = True, None
        self.modes[:] = [PLAIN] * len(self.modes)

    # The traced form

    def see(self, number: int, value: Any) -> Any:
        if self.tracing and self.tracing == get_ident():
            site, kind = self.sites[number], KINDS[type(value)]
            site.value, site.is_scalar = None if kind == OTHER else value, kind == SCALAR
            site.identity, site.serial = id(value), next(clock)
            try:
                site.shadow = getattr(self.tracer, site.kind)(site, value)
            except Exception:  # whatever goes wrong here, the script must not notice
                site.shadow = self._lost(site, value)
            if site.attribute in self.containers.attributes:
                box = kind == OTHER and self.containers.across(value, site.attribute)
                site.across = box and (box, self.containers.key_of(value))
            if site.call:
                self.tracer.calling = site.call
            if kind == SCALAR or (
                type(value) is tuple and len(value) < 5 and site.kind == "variable"
            ):
                site.statement.values[number] = value
        return value

    def _lost(self, site: Site, value: Any) -> Any:
        try:
            return self.tracer.lost(site, value)
        except Exception:
            return None

    def each(self, number: int, iterable: Any) -> Any:
        """Return `iterable`, as an iterator that gives the loop's variables their shadows."""
        site, burst = self.sites[number], self._bursts
        try:
            shadows = self.tracer.shadows_in(site.parts[0])
        except Exception:
            shadows = iter(())

        def bind(item: Any) -> Any:
            if self.tracing and self.tracing == get_ident():
                try:
                    shadow = next(shadows, None) if burst == self._bursts else None
                    self.tracer.bind(site, site.detail, item, None if shadow is item else shadow)
                except Exception:
                    self.tracer.variables.clear()
            return item

        return map(bind, iterable)

    # The watched form

    def hold(self, number: int, value: Any) -> Any:
        if self.owner == get_ident():
            self.slots[number] = value
        return value

    def write(self, number: int, root: Any, keys: "tuple[Any, ...]") -> None:
        """Log a store to a subscript, if it was to a table. This runs at every update."""
        site, frame, log = self.sites[number], sys._getframe(1), self.log
        if self.owner != get_ident():
            return self._note_stranger(site)
        try:
            table, caller = self.containers.kept[id(root)].table, frame.f_back
            entry, read = table.found[keys]
            place = site.places[id(caller.f_code), caller.f_lasti]  # type: ignore[union-attr]
            state, reward = site.outcome(frame) if site.outcome else NOT_KNOWN
            log.add_write(_pack(log.moves, entry, read(), place, state, reward))
            log.writes, table.values = log.writes + 1, None
        except Exception:
            if site not in self.updates.watched:
                return self._look_again(site, root)
            self._guarded(self._write_slowly, site, frame, root, keys)
        return self._take_care() if log.writes >= self._next_care else None

    def _look_again(self, site: Site, root: Any) -> None:
        """A sweep may be longer than a burst. The next one begins when it writes to a new array."""
        last, site.last_root = site.last_root, root
        if last is not None and last is not root and KINDS[type(root)] != OTHER:
            box = self.containers.kept[id(last)] = self.containers.box(last)
            box.family, site.last_root = self.updates.doubtful.get(site), None
            self._tries[site] += 1
            self.wake(LATER_BURST)

    def _context(self, table: Any, site: Site, frame: Any) -> "tuple[int, tuple[int, float]]":
        """Return the place of a write, and the outcome of its move."""
        if not site.places:
            site.outcome = self.own_moves.reader_for(site, table.family)
        place = self.tables.place(site, caller_of(frame))
        site.places[id(frame.f_back.f_code), frame.f_back.f_lasti] = place
        return place, site.outcome(frame) if site.outcome else NOT_KNOWN

    def _guarded(self, method: Any, *arguments: Any) -> None:
        with suppress(Exception):  # it is no table after all
            method(*arguments)
        if not self.tracing:
            self.containers.forget_boxes()

    def _table_at(self, root: Any, site: Site) -> Any:
        if root.table or not site.family:
            return root.table
        family, count = site.family.chief, self.tables.count
        table = self.tables.of(root, family)
        if self.tables.count > count and family.tables < 30:
            self.wake()
        return table

    def _write_slowly(self, site: Site, frame: Any, root: Any, keys: "tuple[Any, ...]") -> None:
        tables = self.tables
        box, key = tables.find(root, keys, site.family and site.family.chief)
        if box.root.name == "?":
            box.root.name = site.root_name
        table = self._table_at(box.root, site)
        if not table:
            return
        if KINDS[type(key)] == ARRAY:
            cells = [(box, each, box.peek(each)) for each in key.ravel().tolist()]
        elif box.has(key) and is_number(box.peek(key)):
            cells = [(box, key, box.peek(key))]
            entry = tables.entry(table, box.address(key), None)
            if box.root.thing is root and all(
                KINDS[type(k)] != ARRAY and type(k) is not list for k in keys
            ):
                table.found[keys] = entry, tables.reader(box, key)
        else:
            row = self.containers.link(box, key, box.peek(key)) if box.has(key) else box
            cells = list(self.containers.cells(row))
            table.found.clear()
        place, outcome = self._context(table, site, frame)
        for box, key, value in cells:
            entry, table.values = tables.entry(table, box.address(key), None), None
            tables.add(self.log.moves, entry, value, place, outcome)
        tables.list_entries()

    def write_attribute(self, number: int, owner: Any) -> None:
        site, frame = self.sites[number], sys._getframe(1)
        name = site.detail.attr
        value, box = getattr(owner, "__dict__", {}).get(name), self.containers.across(owner, name)
        if box and self.owner == get_ident():
            box.thing[self.containers.key_of(owner)] = value
            keys = (self.containers.key_of(owner),)
            self._guarded(self._write_slowly, site, frame, box.thing, keys)
            self._take_care()
        else:
            self.write_whole(number, value, frame)

    def write_whole(self, number: int, value: Any, frame: Any = None) -> None:
        site = self.sites[number]
        if self.owner != get_ident():
            self._note_stranger(site)
        elif KINDS[type(value)] not in (SCALAR, OTHER) and site in self.updates.watched:
            self._guarded(self._write_whole, site, frame or sys._getframe(1), value)
            self._take_care()

    def _write_whole(self, site: Site, frame: Any, value: Any) -> None:
        root = self.containers.box(value)
        root.name = root.name or site.root_name
        table = self._table_at(root, site)
        if table:
            self.tables.add_changes(table, root, *self._context(table, site, frame))

    def appending(self, number: int, records: Any) -> Any:
        self._append = records
        return records

    def appended(self, number: int, result: Any) -> Any:
        site, records, self._append = self.sites[number], self._append, None
        if self.owner == get_ident() and KINDS[type(records)] == SEQUENCE:
            if site in self.own_moves.histories:
                last_two = [records[at] for at in (-2, -1)[-len(records) :]]
                self.own_moves.note_records(site, records, len(records), last_two)
            elif site in self.updates.watched:
                self.log.appends += 1
                self._take_care()
        return result

    def _take_care(self) -> None:
        done = self.log.writes + self.log.appends
        if done >= self._next_care:
            self._next_care = done + CARE_EVERY
            self.care()
            if done >= self._next_burst:
                self._next_burst = done + self._gap
                self.wake(self._length)

    def _note_stranger(self, site: Site) -> None:
        if site in self.updates.watched and site not in self._strangers:
            self._strangers.add(site)
            self.log.event("elsewhere", site=self.log.site(site), where="thread")
