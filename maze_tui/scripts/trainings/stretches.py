"""Cuts each table's writes where the script began again with a fresh table."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

import numpy as np

from maze_tui.scripts.recorder.log import BORN, GONE, LOADED, REBOUND
from maze_tui.scripts.tape import Array, Tape

LEAST_WIPES = 3
MOST_STRETCHES = 20  # of one table: the longest are checked


@dataclass(eq=False)
class Stretch:
    table: int
    initial: Array  # by the recorder's entry numbers; NaN where a dict has no such key yet
    writes: Array
    first: int  # it learns from the moves first to last - 1, counted from 0
    last: int
    is_wipe: Array | None = None  # for each write, if it is wiped in every episode
    half: int | None = None  # of an array that stacks Double Q's two tables

    @cached_property
    def active(self) -> Array:
        """The moves after which it changed. A dict's new keys count only if nothing else does."""
        is_change = self.writes["flags"] & BORN == 0
        if self.is_wipe is not None:
            is_change &= ~self.is_wipe
        moves = self.writes["move"][is_change if is_change.any() else self.writes["value"] != 0]
        return np.asarray(moves[(np.diff(moves, prepend=-1) > 0) & (moves > self.first)] - 1)


def stretch_between(tape: Tape, table: int, first: int, last: int) -> Stretch:
    writes = tape.writes_of(table)
    begin, end = np.searchsorted(writes["move"], [first + 1, last + 1])
    return Stretch(table, _state_after(writes, int(begin)), writes[begin:end], first, last)


def halves_of(tape: Tape, whole: Stretch) -> list[Stretch]:
    """Q[0] and Q[1] of an array of the shape (2, states, actions). Empty for any other table."""
    shape = tape.form_of(whole.table)["shape"]
    if not shape or len(shape) < 3 or shape[0] != 2:
        return []
    halves = []
    for half, initial in enumerate(whole.initial.reshape(2, -1)):
        is_inside = whole.writes["entry"] // len(initial) == half
        writes = whole.writes[is_inside]
        writes["entry"] %= len(initial)
        is_wipe = None if whole.is_wipe is None else whole.is_wipe[is_inside]
        halves.append(replace(whole, initial=initial, writes=writes, is_wipe=is_wipe, half=half))
    return halves


def stretches_of(tape: Tape, table: int) -> Iterator[Stretch]:
    writes = tape.writes_of(table)
    if not len(writes):
        return
    loaded = int(np.count_nonzero(writes["flags"] & LOADED))
    first = int(writes["move"][0]) if loaded else 0
    before, origin = _earlier_values(writes)
    if _only_counts(writes["value"][loaded:], before[loaded:], writes["flags"][loaded:]):
        return
    wipes = _wipes(writes, before, origin)
    if _forgets(tape, writes, wipes, loaded):
        is_wipe = np.zeros(len(writes), dtype=bool)
        for begin, end in wipes:
            is_back = (writes["value"] == origin)[begin:end] if end - begin < 3 else True
            is_wipe[begin:end] = is_back
        initial = _state_after(writes, loaded)
        yield Stretch(table, initial, writes[loaded:], first, len(tape.moves), is_wipe[loaded:])
        return
    del before, origin
    cuts = [(loaded, loaded, first), *((a, b, int(writes["move"][a])) for a, b in wipes)]
    spans = list(pairwise([*cuts, (len(writes), len(writes), len(tape.moves))]))
    longest = sorted(spans, key=lambda span: span[0][2] - span[1][2])[:MOST_STRETCHES]
    for (_wipe, begin, first), (end, _next, last) in sorted(longest):
        if first < last:
            yield Stretch(table, _state_after(writes, begin), writes[begin:end], first, last)


def _state_after(writes: Array, count: int) -> Array:
    values = np.full(int(writes["entry"].max(initial=-1)) + 1, np.nan)
    values[writes["entry"][:count]] = writes["value"][:count]  # the last write of each wins
    return values


def _earlier_values(writes: Array) -> tuple[Array, Array]:
    """For each write, what its entry held just before, and when it was first seen."""
    order = np.argsort(writes["entry"], kind="stable")
    values = writes["value"][order]
    is_first = np.diff(writes["entry"][order], prepend=-1) != 0
    before, origin = np.empty((2, len(writes)))
    before[order] = np.where(is_first, values, np.roll(values, 1))
    origin[order] = values[is_first][np.cumsum(is_first) - 1]
    return before, origin


def _only_counts(after: Array, before: Array, flags: Array) -> bool:
    """A table of visits. Setting it back to 0 does not make it anything else."""
    is_step = (flags & (BORN | GONE) == 0) & (after != 0)
    with np.errstate(invalid="ignore"):
        gains = (after - before)[is_step]
    is_whole = bool(np.all((gains >= 1) & (gains == np.floor(gains))))
    return is_whole and bool((before[is_step] >= 1).any()) and bool(np.mean(gains == 1) > 0.2)


def _wipes(writes: Array, before: Array, origin: Array) -> list[tuple[int, int]]:
    """The batches of writes that took the table back to a blank one."""
    begins = np.flatnonzero(np.diff(writes["batch"], prepend=-1))
    ends = np.append(begins[1:], len(writes))
    after, flags, sizes = writes["value"], writes["flags"], ends - begins
    is_new_object = flags[begins] & REBOUND > 0
    is_known = origin == origin
    was_learnt, is_learnt = (before != origin) & is_known, (after != origin) & is_known
    learnt = np.cumsum(is_learnt.astype(np.int8) - was_learnt, dtype=np.int32)[ends - 1]
    undone = np.add.reduceat(was_learnt & ~is_learnt, begins, dtype=np.int32)
    is_wipe = (undone > 0) & np.where(is_new_object, learnt <= 1, (learnt == 0) & (undone > 1))
    is_wipe |= np.add.reduceat(flags & GONE > 0, begins, dtype=np.int32) > 1 - is_new_object
    entries = len(np.unique(writes["entry"][is_known]))
    for batch in np.flatnonzero((sizes >= max(8, 0.7 * entries)) & ~is_wipe)[:10_000]:
        span = slice(begins[batch], ends[batch])
        is_wipe[batch] = not (flags[span] & (LOADED | BORN)).any() and _is_redrawn(
            before[span], after[span], origin[span]
        )
    return list(zip(begins[is_wipe].tolist(), ends[is_wipe].tolist(), strict=True))


def _is_redrawn(before: Array, after: Array, origin: Array) -> bool:
    """Whether random first values were drawn again: like the first, and unlike the last."""
    with np.errstate(all="ignore"):
        spread = origin.std()
        is_alike = 0.5 * spread < after.std() < 2 * spread
        is_alike &= abs(after.mean() - origin.mean()) < spread
        return bool(is_alike and np.median(abs(after - before)) > 0.3 * spread)


def _forgets(tape: Tape, writes: Array, wipes: list[tuple[int, int]], loaded: int) -> bool:
    """Whether the table is wiped in every episode, rather than between one run and the next."""
    if len(wipes) < LEAST_WIPES:
        return False
    begins, ends = np.array(wipes).T
    moves, episodes = writes["move"], tape.moves["episode"]
    is_change = np.flatnonzero(writes["flags"] & (BORN | LOADED) == 0)
    if not len(is_change):
        return False
    since = is_change[np.searchsorted(is_change, [loaded, *ends[:-1]]).clip(max=len(is_change) - 1)]
    first, wiped = moves[np.minimum(since, begins)] - 1, moves[begins] - 1
    is_brief = episodes[first] == episodes[wiped]
    # A task that never ends is run as one long episode for each table.
    has_episodes = (tape.moves["flags"] > 0).any() or np.median(wiped - first) < 1_000
    return bool(is_brief.mean() > 0.9 and has_episodes)
