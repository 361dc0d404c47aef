"""The moves from which one run learnt: as its environment, or else its updates, tell them."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from typing import Any

import numpy as np

from maze_tui.debugger.algorithms import ONE_STEP, PLANNERS, share
from maze_tui.debugger.checks.subject import Subject
from maze_tui.debugger.recorder.log import CUT_OFF, ENDED, atoms
from maze_tui.debugger.table_history import TableHistory
from maze_tui.debugger.trace import Array, Key

LEAST_CUT_OFF, LEAST_LIMIT = 3, 5  # episodes, and the moves of each, that show a time limit


@dataclass
class Moves:
    """Columns with a row for each move. States and actions are places in `states` and `actions`."""

    states: list[Key]
    actions: list[Any]
    state: Array
    action: Array
    next: Array
    reward: Array  # NaN where it is not known
    ended: Array
    is_last: Array  # of its episode
    step_of_write: Array  # for each write of the run: how many moves came before it
    environment: dict[str, Any] | None = None
    renamed: dict[Key, Key] | None = None  # the environment's state for each of the table's
    limit: int | None = None  # of an episode's moves
    logged: Array | None = None  # where each is among the moves that the environment reported
    are_backups: bool = False  # no moves are known, so each write stands for one


def moves_of(subject: Subject, writes: Array) -> Moves:
    """`writes` are the places, in the trace, of one run's writes."""
    if subject.algorithm.rule not in PLANNERS:
        for find in _reported, _named:
            if moves := find(subject, writes):
                return moves
    return _backups(subject, writes)


def _addresses(subject: Subject, entries: Array) -> tuple[list[Key], list[Any], Array, Array]:
    """Return the states and the actions of `entries`, and each one's number among those."""
    known, places = np.unique(entries, return_inverse=True)
    states: dict[Key, int] = {}
    actions: dict[Any, int] = {}
    addresses = map(subject.algorithm.address, known.tolist())
    numbers = [
        (states.setdefault(each.state, len(states)), actions.setdefault(each.action, len(actions)))
        for each in addresses
    ]
    state, action = np.array(numbers, dtype=np.int32).reshape(-1, 2)[places].T
    return list(states), list(actions), state, action


def _reported(subject: Subject, writes: Array) -> Moves | None:
    """A loop, or an environment, after whose moves the table is never written only evaluates."""
    trace = subject.trace
    log, written = trace.moves, trace.writes[writes]
    delay = Counter(subject.delays.values()).most_common(1)[0][0] if subject.delays else 1
    learnt = (written["move"] - min(delay, 1))[written["move"] >= min(delay, 1)]
    learnt = learnt[learnt < len(log)]
    if not len(learnt) or (np.diff(log["episode"]) < 0).any():  # as in a vector of environments
        return None
    active, (streams, loops) = np.unique(log["episode"][learnt]), trace.episodes.T
    is_training = np.isin(loops, loops[active])
    is_training &= np.isin(streams, streams[active]) | (np.bincount(streams)[streams] == 1)
    is_training[: active[0]] = is_training[active[-1] + 1 :] = False
    source = np.flatnonzero(is_training[log["episode"]])
    moves = log[source] if len(source) < len(log) else log
    environment = trace.all("environment")[streams[active[0]]]
    if moves["state"][0] < 0:
        return None
    states, actions = [atoms(state) for state in trace.states], list(trace.actions)
    state, action, after = moves["state"], moves["action"], moves["next"]
    if environment.get("is_listed"):  # each state of the log is a whole key
        has_actions = subject.algorithm.address(int(written["entry"][0])).action is not None
        actions = [key[-1] if has_actions else None for key in states]
        states, action = [key[:-1] or key if has_actions else key for key in states], state
    renamed = _renaming(subject, writes, {states[n] for n in np.unique(state).tolist()})
    if renamed is None:
        return None
    rewards = moves["reward"]
    if subject.algorithm.rule == "policy-gradient" and np.isnan(rewards).all():
        rewards = np.full(len(moves), -1.0)  # the book's rule makes episodes shorter
    is_last = np.diff(moves["episode"], append=-1) != 0
    lengths = np.diff(np.flatnonzero(is_last), prepend=-1)[moves["flags"][is_last] & CUT_OFF > 0]
    return Moves(
        states,
        actions,
        state,
        action,
        after,
        rewards,
        moves["flags"] & ENDED > 0,
        is_last,
        np.searchsorted(source, written["move"] + (delay == 0)).astype(np.int32),
        environment,
        renamed,
        int(lengths.max()) if len(lengths) else None,
        None if environment.get("is_listed") else source.astype(np.int32),
    )


def _renaming(subject: Subject, writes: Array, seen: set[Key]) -> dict[Key, Key] | None:
    """Return the environment's state for each of the table's, or None if that is not one to one."""
    trace, algorithm = subject.trace, subject.algorithm
    written = trace.writes[writes]
    pairs: set[tuple[Key, Key]] = set()
    for place, delay in subject.delays.items():
        some = written[written["place"] == place]
        states = trace.moves["state"][(some["move"] - delay).clip(0, len(trace.moves) - 1)]
        codes = np.unique(some["entry"].astype(np.int64) * len(trace.states) + states).tolist()
        found = (divmod(code, len(trace.states)) for code in codes)
        pairs |= {(algorithm.address(entry).state, atoms(trace.states[s])) for entry, s in found}
    if pairs and len(pairs) == len(dict(pairs)) == len({state for _key, state in pairs}):
        return {key: state for key, state in pairs if key != state}
    keys = {algorithm.address(entry).state for entry in np.unique(written["entry"]).tolist()}
    return {} if len(keys & seen) >= 0.9 * min(len(keys), len(seen)) else None


def _named(subject: Subject, writes: Array) -> Moves | None:
    """Each online update is of one move. An episode is over when they no longer join up."""
    trace, algorithm = subject.trace, subject.algorithm
    used = trace.writes["place"][writes]
    places = {update.place for update in algorithm.online}.intersection(np.unique(used).tolist())
    sites = {update.site for update in algorithm.online}  # a later run may be called from elsewhere
    places = places or {n for n, place in enumerate(trace.all("place")) if place["site"] in sites}
    source = writes[np.isin(used, list(places))]
    if not len(source) or algorithm.rule not in (*ONE_STEP, "actor-critic"):
        return None
    written = trace.writes[source]
    states, actions, state, action = _addresses(subject, written["entry"])
    if actions == [None] and algorithm.policy_updates:
        if not (taken := _actors_actions(subject, writes, source)):
            return None
        actions, action = taken
    numbers = {key: number for number, key in enumerate(states)}
    size = len(states[0])
    told = [numbers.setdefault(atoms(key)[:size], len(numbers)) for key in trace.states]
    after, reward = np.array([*told, -1], dtype=np.int32)[written["next"]], written["reward"].copy()
    rows = {write: row for row, write in zip(*_rows_of(source, algorithm.online), strict=True)}
    traced = [(rows[u.write], u) for u in algorithm.online if u.write in rows]
    ahead = [
        (row, numbers.setdefault(key, len(numbers)))
        for row, u in traced
        if (key := algorithm.next_state(u))
    ]
    if share(ahead, lambda pair: after[pair[0]] in (pair[1], -1)) < 0.99:
        after[:] = -1
    for row, number in ahead:
        after[row] = number
    looking = {update.site for update in algorithm.online if update.ahead}
    ended = np.array([place["site"] not in looking for place in trace.all("place")])[
        written["place"]
    ]
    after[ended & (after < 0)] = numbers.setdefault(("end",), len(numbers))
    for row, update in traced:
        reward[row] = float(f"{update.reward:.10g}")
    if (after < 0).any():
        _follow_chain(state, action, after, numbers)
    is_last = ended | (after != np.roll(state, -1))
    is_last[-1] = True
    codes = (state.astype(np.int64) * len(actions) + action) * len(numbers) + after
    _fill_in(reward, codes)
    _fill_in(reward, after)
    ends = [codes[row] for row, update in traced if update.is_terminal]
    never_left = after[_may_have_ended(is_last, reward) & (after >= len(states))]
    ended |= is_last & (np.isin(codes, ends) | np.isin(after, never_left))
    ended[-1] &= ended[:-1][codes[:-1] == codes[-1]].any() or len(codes) < 2
    steps = np.searchsorted(source, writes, side="right").astype(np.int32)
    moves = Moves(list(numbers), actions, state, action, after, reward, ended, is_last, steps)
    _find_limit(moves)
    return moves


def _actors_actions(
    subject: Subject, writes: Array, source: Array
) -> tuple[list[Any], Array] | None:
    """A critic's update names no action. The one that was taken is the one whose θ moved most."""
    trace, first = subject.trace, subject.algorithm.policy_updates[0]
    own = writes[trace.table_of[trace.writes["entry"][writes]] == trace.table_of[first.entry]]
    own = own[
        np.isin(trace.writes["place"][own], [u.place for u in subject.algorithm.policy_updates])
    ]
    written = trace.writes[own]
    history = TableHistory(
        trace.first_values, np.arange(len(own)), written["entry"], written["value"]
    )
    _states, actions, _state, action = _addresses(subject, written["entry"])
    rows = np.searchsorted(source, own) - (len(own) > 0 and own[0] > source[0])
    order = np.lexsort((np.nan_to_num(abs(history.after - history.before)), rows))
    taken = np.full(len(source) + 1, -1, dtype=np.int32)
    taken[rows[order]] = action[order]
    return (actions, taken[:-1]) if (taken[:-1] >= 0).all() else None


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
    following, is_known = np.roll(state, -1), after >= 0
    starts = [state[0], *following[is_known & (after != following)]]
    is_doubtful = ~is_known & np.isin(following, starts)
    is_doubtful[-1] = not is_known[-1]
    after[~is_known] = following[~is_known]
    outcomes: dict[tuple[int, int], set[int]] = defaultdict(set)
    sure = np.unique(np.column_stack([state, action, after])[~is_doubtful], axis=0)
    for left, taken, reached in sure.tolist():
        outcomes[left, taken].add(reached)
    for row in np.flatnonzero(is_doubtful).tolist():
        known = outcomes[int(state[row]), int(action[row])]
        if after[row] not in known:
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


def _rows_of(source: Array, updates: Any) -> tuple[list[int], list[int]]:
    rows = np.flatnonzero(np.isin(source, [update.write for update in updates]))
    return rows.tolist(), source[rows].tolist()


def _fill_in(reward: Array, kinds: Array) -> None:
    """Give a move the reward of its kind, if the rewards that are known depend on nothing else."""
    is_known = ~np.isnan(reward)
    if is_known.any() and not is_known.all():
        pairs = set(zip(kinds[is_known].tolist(), reward[is_known].tolist(), strict=True))
        if len(usual := dict(pairs)) == len(pairs):
            reward[~is_known] = [usual.get(kind, np.nan) for kind in kinds[~is_known].tolist()]


def _backups(subject: Subject, writes: Array) -> Moves:
    """A sweep is over when an entry comes round again."""
    entries = subject.trace.writes["entry"][writes]
    is_final = np.diff(entries, append=-1) != 0  # a backup may be added up in its entry
    is_final |= subject.algorithm.rule not in PLANNERS
    entries = entries[is_final]
    states, actions, state, action = _addresses(subject, entries)
    is_last = np.zeros(len(entries), dtype=bool)
    seen: set[int] = set()
    for row, entry in enumerate(entries.tolist()):
        if entry in seen:
            is_last[row - 1], seen = True, set()
        seen.add(entry)
    is_last[-1] = True
    steps = (np.cumsum(is_final) - is_final + 1).astype(np.int32)
    reward, ended = np.full(len(entries), np.nan), np.zeros(len(entries), dtype=bool)
    known = [each for each in subject.trace.all("made") if each["world"] is not None]
    moves = Moves(states, actions, state, action, state, reward, ended, is_last, steps)
    moves.environment, moves.are_backups = known[-1] if known else None, True
    return moves
