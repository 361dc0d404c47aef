"""Puts each table together with its moves, leaving out those of evaluation."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import combinations

import numpy as np

from maze_tui.errors import InputError
from maze_tui.language import _
from maze_tui.scripts.recorder.log import BORN, CUT_OFF, ENDED, GONE, REBOUND
from maze_tui.scripts.tape import Array, Tape
from maze_tui.scripts.trainings.addresses import Key, addresses, entry_keys, numbered
from maze_tui.scripts.trainings.ledger import Ledger
from maze_tui.scripts.trainings.stretches import Stretch, stretch_between, stretches_of
from maze_tui.scripts.trainings.training import Training
from maze_tui.world.maze import MAX_CELLS
from maze_tui.world.table_world import MAX_ACTIONS

MOST_TABLES = 40


def table_groups(tape: Tape) -> Iterator[list[Stretch]]:
    """Whatever may be a training's tables: each alone, and pairs that take turns."""
    dropped = {event["table"] for event in tape.all("dropped")}
    formed = [event["table"] for event in tape.all("form") if event["table"] not in dropped]
    names = {tape.all("table")[table]["name"]: table for table in formed}
    is_book = tape.all("environment")[0]["name"] == "book"
    stretches: list[Stretch] = []
    for table in formed[:MOST_TABLES]:
        name = tape.all("table")[table]["name"]
        if is_book and name == "theta" and "pi" in names:
            for theta in stretches_of(tape, table):
                yield [theta, stretch_between(tape, names["pi"], theta.first, theta.last)]
        elif not (is_book and name == "pi"):
            stretches += stretches_of(tape, table)
    yield from ([stretch] for stretch in stretches)
    yield from (list(pair) for pair in combinations(stretches, 2) if take_turns(*pair))


def take_turns(one: Stretch, other: Stretch) -> bool:
    if one.last <= other.first or other.last <= one.first:
        return False
    fewer = min(len(one.active), len(other.active))
    if fewer == 0 or len(np.intersect1d(one.active, other.active)) > 0.05 * fewer:
        return False
    order = np.argsort(np.concatenate([one.active, other.active]))
    turns = np.count_nonzero(np.diff(order < len(one.active)))
    return bool(turns > 0.3 * fewer)


def training_moves(tape: Tape, stretches: Sequence[Stretch]) -> Array:
    """A loop, or an environment, after whose moves the table never changes only evaluates."""
    first, last = min(each.first for each in stretches), max(each.last for each in stretches)
    episodes = tape.moves["episode"]
    active = np.unique(np.concatenate([episodes[each.active] for each in stretches]))
    streams, loops = tape.episodes.T
    is_training = np.ones(len(streams), dtype=bool)
    if len(active):
        is_used_once = np.bincount(streams)[streams] == 1
        is_training = np.isin(loops, loops[active])
        is_training &= np.isin(streams, streams[active]) | is_used_once
    return first + np.flatnonzero(is_training[episodes[first:last]]).astype(np.int32)


def assemble(tape: Tape, stretches: Sequence[Stretch], source: Array, early: int = 0) -> Training:
    """With `early` 1, each write was made before its move was reported."""
    moves = tape.moves[source] if len(source) < len(tape.moves) else tape.moves
    environment = tape.all("environment")[tape.episodes[moves["episode"][0], 0]]
    known = tape.world_of(environment)
    least = len(known["P"]) if known else len(environment.get("open", ()))
    used = np.union1d(np.unique(moves["state"]), np.unique(moves["next"]))
    state_of, states = numbered([e["key"] for e in tape.all("state")], used, least, MAX_CELLS)
    action_of, actions = numbered(
        [event["key"] for event in tape.all("action")],
        np.unique(moves["action"]),
        environment["actions"] or _columns(tape, stretches[0].table),
        MAX_ACTIONS,
    )
    if len(states) > MAX_CELLS or len(actions) > MAX_ACTIONS:
        raise InputError(
            _(
                "The script's world is over the limit of {states:,} states and {actions} actions.",
                states=MAX_CELLS,
                actions=MAX_ACTIONS,
            )
        )
    state, action = state_of[moves["state"]], action_of[moves["action"]]
    moved = state * len(actions) + action
    layers = [
        _Layer(tape, stretch, source, early, states, actions, moved, number)
        for number, stretch in enumerate(stretches)
    ]
    columns = [np.concatenate(each) for each in zip(*(it.columns for it in layers), strict=True)]
    if len(layers) > 1:
        order = np.argsort(columns[0], kind="stable")
        columns = [column[order] for column in columns]
    for layer in layers:
        del layer.columns
    return Training(
        tape,
        stretches,
        environment,
        states,
        actions,
        source,
        state,
        action,
        state_of[moves["next"]],
        moves["reward"],
        _endings(moves) if "open" in environment else moves["flags"] & ENDED > 0,
        moves["flags"] & CUT_OFF > 0,
        np.cumsum(np.diff(moves["episode"], prepend=moves["episode"][0]) != 0, dtype=np.int32),
        Ledger(np.concatenate([layer.initial for layer in layers]), *columns),
        {entry: key for layer in layers for entry, key in layer.keys.items()},
        np.concatenate([layer.assumed_until for layer in layers]),
    )


def _endings(moves: Array) -> Array:
    """The book's functions are not told of an end. A goal is where episodes stop, and none acts."""
    stops = np.bincount(moves["next"])
    stops[moves["state"][moves["state"] < len(stops)]] = 0
    return np.asarray((moves["flags"] & ENDED > 0) | (stops[moves["next"]] > 1))


def _columns(tape: Tape, table: int) -> int:
    """Where no environment says how many actions there are, the table's rows do."""
    last = {key[-1] for key in entry_keys(tape, table)}
    return len(last) if last == set(range(len(last))) and len(last) <= 20 else 0


class _Layer:
    """One table's writes, by the training's steps and entries."""

    def __init__(
        self,
        tape: Tape,
        stretch: Stretch,
        source: Array,
        early: int,
        states: list[Key],
        actions: list[Key],
        moved: Array,
        number: int,
    ) -> None:
        writes, size = stretch.writes, len(states) * len(actions)
        step = (np.searchsorted(source, writes["move"]) + early).astype(np.int32)
        is_wipe = np.zeros(len(writes), bool) if stretch.is_wipe is None else stretch.is_wipe
        keys = entry_keys(tape, stretch.table)
        if stretch.half is not None:
            keys = [key[1:] for key in keys if key[0] == stretch.half]
        telling = (writes["flags"] & BORN == 0) & ~is_wipe & (step > 0) & (step <= len(moved))
        telling &= np.bincount(step[telling], minlength=len(moved) + 2)[step] == 1
        found = addresses(keys, states, actions, writes["entry"][telling], moved[step[telling] - 1])
        places = np.flatnonzero(found >= 0)
        self.keys = {number * size + int(found[place]): keys[place] for place in places}
        self.initial = np.full(size, np.nan)
        self.assumed_until = np.zeros(size, dtype=np.int32)
        places = places[places < len(stretch.initial)]
        self.initial[found[places]] = stretch.initial[places]
        entry, after = found[writes["entry"]], writes["value"].copy()
        kept = (entry >= 0) & (step <= len(moved))
        at_start = kept & (step == 0)
        self.initial[entry[at_start]] = after[at_start]
        kept &= ~at_start
        if not tape.form_of(stretch.table)["shape"]:
            default = self._backdate(kept & (writes["flags"] & BORN > 0), step, entry, after, moved)
            after[writes["flags"] & GONE > 0] = default
        lines = _lines(writes)
        entry += number * size
        self.columns = [column[kept] for column in (step, entry, after, is_wipe, lines)]

    def _backdate(
        self, is_born: Array, step: Array, entry: Array, after: Array, moved: Array
    ) -> float:
        """A dict's new key held its first value all along, unless its own move made it.

        Returns the value that a missing key is taken to have.
        """
        tried, first = np.unique(moved, return_index=True)
        first_tried = np.full(len(self.initial), len(moved) + 1)
        first_tried[tried] = first + 1
        births = np.flatnonzero(is_born)
        births = births[np.unique(entry[births], return_index=True)[1]]
        untouched = births[step[births] < first_tried[entry[births]]]
        self.initial[entry[untouched]] = after[untouched]
        seen = self.initial[np.isfinite(self.initial)]
        default, count = Counter(seen.tolist()).most_common(1)[0] if len(seen) else (0.0, 0)
        is_missing = np.isnan(self.initial)
        if count <= 0.9 * len(seen):
            self.assumed_until[is_missing] = len(moved) + 1
            late = births[is_missing[entry[births]]]
            self.assumed_until[entry[late]] = step[late]
            default = 0.0
        self.initial[is_missing] = default
        return float(default)


def _lines(writes: Array) -> Array:
    """A write that was not traced gets the line of those like it that were."""
    lines = writes["line"].copy()
    is_placed = (lines > 0) & (writes["flags"] & BORN == 0)
    if not is_placed.any():
        return lines
    lines[~is_placed] = 0
    rebound = (writes["flags"] & REBOUND > 0).astype(np.int16)
    for kinds in 2 * writes["context"].astype(np.int16) + rebound, rebound, 0 * rebound:
        usual = np.zeros(512, dtype=lines.dtype)
        placed = zip(kinds[is_placed].tolist(), writes["line"][is_placed].tolist(), strict=True)
        for (kind, line), _count in Counter(placed).most_common()[::-1]:
            usual[kind] = line
        lines = np.where(lines > 0, lines, usual[kinds])
    return lines
