"""The moves in a script's own world: each online update names its entry and the next state."""

from collections import defaultdict
from itertools import pairwise
from typing import Any

import numpy as np

from maze_tui.debugger.algorithms import ONE_STEP, Algorithm, share
from maze_tui.debugger.checks.subject import Subject
from maze_tui.debugger.moves import Moves, numbered
from maze_tui.debugger.recorder.log import atoms
from maze_tui.debugger.table_history import TableHistory
from maze_tui.debugger.trace import Array, Key

LEAST_CUT_OFF, LEAST_LIMIT = 3, 5  # episodes, and the moves of each, that show a time limit
LEAST_CHAINED = 0.6  # of the updates, that begin where the last one ended
UNKNOWN = -1  # a next state


def named_moves(subject: Subject, writes: Array) -> Moves | None:
    """An episode is over when the updates no longer join up."""
    algorithm = subject.algorithm
    if algorithm.rule not in (*ONE_STEP, "actor-critic", "n-step"):
        return None
    reader = _Reader(algorithm, writes)
    if not len(reader.source):
        return None
    states, actions, state, action = numbered(algorithm, reader.column("entry"))
    if actions == [None] and algorithm.policy_updates:
        if not (taken := _actors_actions(algorithm, writes, reader.source)):
            return None
        actions, action = taken
    numbers = {key: number for number, key in enumerate(states)}
    after, ended = reader.next_states(numbers), reader.written_at_ends()
    # A return looks further ahead, and a faulty target may look nowhere.
    is_stuck = len(states) > 1 and (after == state)[after != UNKNOWN].all()
    if are_guessed := bool(is_stuck or algorithm.rule == "n-step"):
        after[:] = UNKNOWN
    after[ended & (after == UNKNOWN)] = numbers.setdefault(("end",), len(numbers))
    if (after == UNKNOWN).any():
        is_chain = algorithm.chain_share(reader.online) >= LEAST_CHAINED
        if not (reader.starts_alike(state) if are_guessed else is_chain):
            return None
        _follow_chain(state, action, after, numbers)
    _undo_bumps(state, after, np.flatnonzero(~ended & (after >= len(states))))
    is_last = ended | (after != np.roll(state, -1))
    is_last[-1] = True
    is_break = is_last & ~ended & (after < len(states))
    if is_break.mean() > LEAST_CHAINED:  # these are replayed, and not made
        return None
    steps = np.searchsorted(reader.source, writes, side="right").astype(np.int32)
    reward = reader.rewards(trusts_formula=not subject.has_bug)
    moves = Moves(list(numbers), actions, state, action, after, reward, ended, is_last, steps)
    moves.are_guessed = are_guessed
    reader.finish(moves, written_states=len(states))
    _find_limit(moves)
    return moves


class _Reader:
    """A run's online writes, a row for each, and the traced updates among them."""

    def __init__(self, algorithm: Algorithm, writes: Array) -> None:
        self._algorithm, self._trace = algorithm, algorithm.trace
        self.online = algorithm.updates if algorithm.rule == "n-step" else algorithm.online
        self._sites = self._trace.site_of_place
        used = self._trace.writes["place"][writes]
        is_online = np.isin(used, list({update.place for update in self.online}))
        if not is_online.any():  # a later run may be called from elsewhere
            is_online = np.isin(self._sites[used], list({update.site for update in self.online}))
        self.source = writes[is_online]
        updates = {update.write: update for update in self.online}
        rows = np.flatnonzero(np.isin(self.source, list(updates))).tolist()
        self._traced = [(row, updates[int(self.source[row])]) for row in rows]

    def column(self, name: str) -> Array:
        return np.asarray(self._trace.writes[name][self.source])

    def next_states(self, numbers: dict[Key, int]) -> Array:
        """The recorder has read them from a variable, which the traced updates must bear out."""
        algorithm, size = self._algorithm, len(next(iter(numbers)))
        keys = (algorithm.wrapped(atoms(key)[:size]) for key in self._trace.states)
        told = [numbers.setdefault(key, len(numbers)) for key in keys]
        after = np.array([*told, UNKNOWN], dtype=np.int32)[self.column("next")]
        ahead = [
            (row, numbers.setdefault(key, len(numbers)))
            for row, update in self._traced
            if (key := algorithm.next_state(update))
        ]
        if share(ahead, lambda pair: after[pair[0]] in (pair[1], UNKNOWN)) < 0.99:
            after[:] = UNKNOWN
        for row, number in ahead:
            after[row] = number
        return np.asarray(after)

    def written_at_ends(self) -> Array:
        """Return which rows are of a line that never looks ahead."""
        looking = list({update.site for update in self.online if update.ahead})
        is_blind = ~np.isin(self._sites, looking) & (self._algorithm.rule != "n-step")
        return np.asarray(is_blind[self.column("place")])

    def rewards(self, trusts_formula: bool) -> Array:
        rewards: Array = self.column("reward")
        if self._algorithm.rule == "n-step":
            return np.full_like(rewards, np.nan)
        for row, update in self._traced if trusts_formula else ():
            if np.isnan(rewards[row]):
                rewards[row] = float(f"{update.reward:.10g}")
        return rewards

    def starts_alike(self, state: Array) -> bool:
        """Return whether each episode that is seen to begin begins in the first state."""
        return all(
            state[later] == state[0]
            for (row, last), (later, update) in pairwise(self._traced)
            if later == row + 1 and last.is_terminal and not update.is_terminal
        )

    def finish(self, moves: Moves, written_states: int) -> None:
        """Fill in the rewards, and tell the episodes that ended from those that were cut off."""
        after, is_last, ended = moves.next, moves.is_last, moves.ended
        kinds = (moves.state.astype(np.int64) * len(moves.actions) + moves.action) * len(
            moves.states
        ) + after
        _fill_in(moves.reward, kinds)
        _fill_in(moves.reward, after)
        is_terminal = np.isin(kinds, [kinds[row] for row, u in self._traced if u.is_terminal])
        going_on = [after[row] for row, update in self._traced if not update.is_terminal]
        if going_on and not moves.are_guessed:  # an episode may begin where the last one ended
            is_last |= is_terminal & ~np.isin(after, going_on)
        never_left = after[_may_have_ended(is_last, moves.reward) & (after >= written_states)]
        ended |= is_last & (is_terminal | np.isin(after, never_left))
        ended[-1] &= ended[:-1][kinds[:-1] == kinds[-1]].any() or len(kinds) < 2


def _actors_actions(
    algorithm: Algorithm, writes: Array, source: Array
) -> tuple[list[Any], Array] | None:
    """A critic's update names no action. The one that was taken is the one whose θ moved most."""
    trace, places = algorithm.trace, list({update.place for update in algorithm.policy_updates})
    own = writes[np.isin(trace.writes["place"][writes], places)]
    entries, values = trace.writes["entry"][own], trace.writes["value"][own]
    history = TableHistory(trace.first_values, np.arange(len(own)), entries, values)
    _states, actions, _state, action = numbered(algorithm, entries)
    is_critic_first = len(own) > 0 and own[0] > source[0]
    rows = np.searchsorted(source, own) - is_critic_first
    order = np.lexsort((np.nan_to_num(abs(history.after - history.before)), rows))
    taken = np.full(len(source) + 1, -1, dtype=np.int32)
    taken[rows[order]] = action[order]
    return (actions, taken[:-1]) if (taken[:-1] >= 0).all() else None


def _undo_bumps(state: Array, after: Array, rows: Array) -> None:
    """A script may look ahead to a wall, though the agent stays. `rows` reach states never left."""
    rows = rows[rows < len(state) - 1]
    stays = state[rows + 1] == state[rows]
    shares = np.bincount(after[rows], stays) / np.bincount(after[rows]).clip(1)
    bumps = rows[shares[after[rows]] > 0.9] if len(rows) else rows
    if len(np.unique(state[bumps])) > 1:  # or it may be an end, right beside the start
        after[bumps] = state[bumps]


def _find_limit(moves: Moves) -> None:
    """An episode that is cut off in the start state joins up with the next. Its length tells."""
    lasts = np.flatnonzero(moves.is_last)
    lengths = np.diff(lasts, prepend=-1)
    cut = lengths[:-1][~moves.ended[lasts[:-1]]]
    limit = int(np.gcd.reduce(cut)) if len(cut) >= LEAST_CUT_OFF else 0
    if limit < LEAST_LIMIT:
        return
    longer = zip(lasts[lengths > limit].tolist(), lengths[lengths > limit].tolist(), strict=True)
    joints = [at for last, length in longer for at in range(last - length + limit, last, limit)]
    if np.isin(moves.next[joints], moves.state[lasts - lengths + 1]).all():
        moves.is_last[joints], moves.limit = True, limit


def _follow_chain(state: Array, action: Array, after: Array, numbers: dict[Key, int]) -> None:
    """Fill in each unknown next state with the one updated next, unless that began an episode."""
    following, is_known = np.roll(state, -1), after != UNKNOWN
    starts = [state[0], *following[is_known & (after != following)]]
    is_doubtful = ~is_known & np.isin(following, starts)
    is_doubtful[-1] = not is_known[-1]
    after[~is_known] = following[~is_known]
    outcomes: dict[tuple[int, int], set[int]] = defaultdict(set)
    sure = np.unique(np.column_stack([state, action, after])[~is_doubtful], axis=0)
    for left, taken, reached in sure.tolist():
        outcomes[left, taken].add(reached)
    steps = set(map(tuple, sure[:, ::2].tolist()))
    for row in np.flatnonzero(is_doubtful).tolist():
        known = outcomes[int(state[row]), int(action[row])]
        is_near = after[row] == state[row] or (int(after[row]), int(state[row])) in steps
        if after[row] not in known and (known or not is_near):
            after[row] = min(known) if len(known) == 1 else numbers.setdefault(("?",), len(numbers))


def _may_have_ended(is_last: Array, reward: Array) -> Array:
    """The longest episodes may only have been cut off, unless their last move paid specially."""
    lasts = np.flatnonzero(is_last)
    lengths = np.diff(lasts, prepend=-1)
    is_special = ~np.isin(reward[lasts], reward[~is_last][:10_000])
    may_have = is_last.copy()
    may_have[lasts] = (lengths < lengths.max()) | (is_special & ~np.isnan(reward[lasts]))
    may_have[-1] = False
    return may_have


def _fill_in(reward: Array, kinds: Array) -> None:
    """Give a move the reward of its kind, if the rewards that are known depend on nothing else."""
    is_known = ~np.isnan(reward)
    if is_known.any() and not is_known.all():
        pairs = set(zip(kinds[is_known].tolist(), reward[is_known].tolist(), strict=True))
        if len(usual := dict(pairs)) == len(pairs):
            reward[~is_known] = [usual.get(kind, np.nan) for kind in kinds[~is_known].tolist()]
