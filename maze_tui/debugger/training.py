"""One run of an algorithm: its moves and its tables, with states and actions numbered."""

from collections import Counter
from functools import cached_property
from typing import Any

import numpy as np

from maze_tui.debugger.algorithms import PLANNERS
from maze_tui.debugger.checks.subject import Subject
from maze_tui.debugger.moves import Moves, backups, reported_moves
from maze_tui.debugger.named_moves import named_moves
from maze_tui.debugger.table_history import TableHistory
from maze_tui.debugger.trace import Array, Key
from maze_tui.errors import InputError
from maze_tui.language import N_, _
from maze_tui.world.maze import MAX_CELLS
from maze_tui.world.table_world import MAX_ACTIONS


def _numbered(keys: set[Key], least: int, most: int) -> list[Key]:
    """Return the keys in order. Small whole numbers keep their own, with the gaps filled."""
    if all(len(key) == 1 and type(key[0]) is int and 0 <= key[0] < most for key in keys):
        return [(number,) for number in range(max(least, *(key[0] + 1 for key in keys)))]
    return sorted(keys, key=lambda key: list(map(_rank, key)))


def _rank(atom: Any) -> tuple[Any, ...]:
    return (0, atom) if isinstance(atom, int | float) else (1, str(atom))


def _moves_of(subject: Subject, writes: Array) -> Moves:
    """`writes` are the places, in the trace, of one run's writes."""
    if subject.algorithm.rule not in PLANNERS:
        for find in reported_moves, named_moves:
            if moves := find(subject, writes):
                return moves
    return backups(subject, writes)


class Training:
    """Moves are counted from 0 here, so move `i` is the user's step `i + 1`.

    A cell is layer * size + state * width + action. Each of the run's tables is a layer.
    """

    def __init__(self, subject: Subject, tables: list[int]) -> None:
        self.subject, self.algorithm, self.trace = subject, subject.algorithm, subject.trace
        trace, algorithm = self.trace, self.algorithm
        entries = np.flatnonzero(np.isin(trace.table_of, tables))
        self.writes = algorithm.writes[np.isin(trace.writes["entry"][algorithm.writes], entries)]
        self.moves = moves = _moves_of(subject, self.writes)
        renamed = moves.renamed or {}
        addresses = [algorithm.address(entry) for entry in entries.tolist()]
        if renamed:
            is_seen = {
                algorithm.address(e).state
                for e in np.unique(trace.writes["entry"][self.writes]).tolist()
            }
            addresses = [
                a._replace(state=renamed.get(a.state, a.state) if a.state in is_seen else ())
                for a in addresses
            ]
        self.known_world = self._known_world({address.state for address in addresses})
        used = np.union1d(moves.state, moves.next).tolist()
        self.states = _numbered(
            {moves.states[n] for n in used}
            | ({a.state for a in addresses} if moves.are_backups else set()),
            len(self.known_world["P"]) if self.known_world else 0,
            MAX_CELLS,
        )
        taken = {moves.actions[n] for n in np.unique(moves.action).tolist()}
        listed = {each.action for each in addresses} - {None}
        is_same = not listed or bool(taken & listed)
        self._action_names = self._renamed_actions(listed) if not is_same else {}
        actions = {(each,) for each in (taken | listed if is_same else taken) - {None}} or {("",)}
        least = len(self.known_world["P"][0]) if self.known_world else self._option_count
        self.actions = [
            key[0]
            for key in _numbered(
                actions if actions != {("",)} or not least else {(0,)}, least, MAX_ACTIONS
            )
        ]
        if len(self.states) > MAX_CELLS or len(self.actions) > MAX_ACTIONS:
            said = N_(
                "The script's world is over the limit of {states:,} states and {actions} actions."
            )
            raise InputError(_(said, states=MAX_CELLS, actions=MAX_ACTIONS))
        self.listed = {address.state for address in addresses} - {()}  # the table's states
        self.number_of = {key: number for number, key in enumerate(self.states)}
        action_of = {key: number for number, key in enumerate(self.actions)}
        states = np.array([self.number_of.get(key, 0) for key in moves.states], dtype=np.int32)
        self.state, self.next = states[moves.state], states[moves.next]
        self.action = np.array([action_of.get(a, 0) for a in moves.actions], dtype=np.int32)[
            moves.action
        ]
        self.layers = list(dict.fromkeys(address.table for address in addresses))
        self.by_action = [
            any(a.action is not None for a in addresses if a.table == t) for t in self.layers
        ]
        self.cell_of = np.full(len(trace.table_of), -1, dtype=np.int32)
        self.cell_of[entries] = [
            (self.layers.index(a.table) * len(self.states) + self.number_of[a.state]) * self.width
            + action_of.get(self._action_names.get(a.action, a.action), 0)
            if a.state in self.number_of
            else -1
            for a in addresses
        ]

    def _known_world(self, states: set[Key]) -> dict[str, Any] | None:
        """Return the environment's transition table, if the states are its own."""
        known = self.moves.environment and self.trace.world_of(self.moves.environment)
        if not self.moves.are_backups:
            states = {self.moves.states[n] for n in np.unique(self.moves.state).tolist()}
        is_its = known and all(len(s) == 1 and s[0] in range(len(known["P"])) for s in states)
        return known if known and is_its else None

    @property
    def _option_count(self) -> int:
        """How many actions a planner of V compares, or 0."""
        algorithm = self.algorithm
        if algorithm.rule != "value-iteration" or algorithm.has_actions:
            return 0
        return min(MAX_ACTIONS, max(len(update.alternatives) for update in algorithm.updates))

    def _renamed_actions(self, listed: set[Any]) -> dict[Any, Any]:
        """Return the environment's action for each of the table's."""
        linked = self.subject.with_moves(self.algorithm.all_updates)
        return {self.algorithm.address(u.entry).action: move.action for u, move, _last in linked}

    def __len__(self) -> int:
        return len(self.state)

    @property
    def width(self) -> int:
        return len(self.actions)

    @property
    def size(self) -> int:
        return len(self.states) * self.width

    @cached_property
    def episode_starts(self) -> Array:
        """The step at which each episode begins, and the one at which the last ends."""
        return np.append(0, np.flatnonzero(self.moves.is_last) + 1)

    @cached_property
    def history(self) -> TableHistory:
        trace, is_known = self.trace, self.cell_of >= 0
        initial = np.full(len(self.layers) * self.size, np.nan)
        initial[self.cell_of[is_known]] = trace.first_values[is_known]
        for layer, is_dense in zip(initial.reshape(len(self.layers), -1), self._dense, strict=True):
            # An entry that a dict makes when it is first needed held the usual value all along.
            seen = Counter(layer[~np.isnan(layer)].tolist()).most_common(1)
            if not is_dense and (not seen or seen[0][1] > 0.9 * (~np.isnan(layer)).sum()):
                layer[np.isnan(layer)] = seen[0][0] if seen else 0.0
        cells = self.cell_of[trace.writes["entry"][self.writes]]
        kept = slice(None) if (cells >= 0).all() else cells >= 0
        steps = self.moves.step_of_write.clip(0, len(self))
        return TableHistory(initial, steps[kept], cells[kept], trace.writes["value"][self.logged])

    @cached_property
    def logged(self) -> Array:
        """Where each write of `history` is in the trace."""
        is_kept = self.cell_of[self.trace.writes["entry"][self.writes]] >= 0
        return self.writes if is_kept.all() else self.writes[is_kept]

    def steps_at(self, times: Array) -> Array:
        """Return the step at which the script had made so many moves and writes, by row."""
        if self.moves.logged is not None:
            return np.searchsorted(self.moves.logged, times[:, 0])
        done = np.searchsorted(self.writes, times[:, 1])
        return np.where(done, self.moves.step_of_write[done - 1].clip(0, len(self)), 0)

    @cached_property
    def is_missing(self) -> Array:
        """By state and action: whether the table has NaN there, as the book has for a wall."""
        layers = (n for n, by_action in enumerate(self.by_action) if by_action and self._dense[n])
        if (layer := next(layers, None)) is None:
            return np.zeros((len(self.states), self.width), dtype=bool)
        step = self.history.step[:1].sum()  # a table that is made anew has no values before that
        is_nan = np.isnan(self.rows(np.arange(len(self.states)), step, layer))
        return np.asarray(is_nan & ~is_nan.all(axis=1, keepdims=True))

    @property
    def is_only_walked(self) -> bool:
        """Whether it learns from moves, of which no more is known than the order of its writes."""
        return self.moves.are_backups and self.algorithm.rule not in PLANNERS

    @property
    def is_binned(self) -> bool:
        """Whether several of its environment's states are one state of its table."""
        moves = self.moves
        return moves.environment is None and self.subject.has_environment and not moves.are_backups

    @property
    def _dense(self) -> list[bool]:
        return [bool(self.table_event(layer)["type"]) for layer in range(len(self.layers))]

    def table_event(self, layer: int) -> dict[str, Any]:
        table = self.layers[layer]
        return self.trace.all("table")[table[0] if isinstance(table, tuple) else table]

    @cached_property
    def names(self) -> list[str]:
        """What the script calls each layer."""
        return [
            self.table_event(layer)["name"] + (f"[{table[1]}]" if isinstance(table, tuple) else "")
            for layer, table in enumerate(self.layers)
        ]

    @cached_property
    def policy_layer(self) -> int | None:
        cells = self.cell_of[[update.entry for update in self.algorithm.policy_updates]]
        if self.trace.all("untraced") and "theta" in self.names:
            return self.names.index("theta")
        return int(cells.max()) // self.size if len(cells) and cells.max() >= 0 else None

    def rows(self, states: Any, steps: Any, layer: int = 0) -> Array:
        first = np.asarray(states, dtype=np.int64) * self.width + layer * self.size
        columns = np.arange(self.width if self.by_action[layer] else 1)
        return self.history.at(first[..., None] + columns, np.asarray(steps)[..., None])

    def pair_of(self, entry: int) -> tuple[int, int]:
        """Return the state and the action of one of the trace's entries. The state may be -1."""
        cell = int(self.cell_of[entry])
        return divmod(cell % self.size, self.width) if cell >= 0 else (-1, 0)

    def step_of(self, write: int) -> int | None:
        """Return the move after which a write was made, counted from 1, if it is of this run."""
        at = int(np.searchsorted(self.writes, write))
        if self.writes[at : at + 1].tolist() != [write]:
            return None
        return int(self.moves.step_of_write[at].clip(1, len(self)))
