"""The moves from which one run learnt: as its environment, or else its updates, tell them."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np

from maze_tui.debugger.algorithms import ONE_STEP, PLANNERS, share
from maze_tui.debugger.checks.subject import Subject
from maze_tui.debugger.recorder.log import CUT_OFF, ENDED, atoms
from maze_tui.debugger.trace import Array, Key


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
    places = list({update.place for update in algorithm.online})
    source = writes[np.isin(trace.writes["place"][writes], places)]
    if not len(source) or algorithm.rule not in (*ONE_STEP, "actor-critic"):
        return None
    written = trace.writes[source]
    states, actions, state, action = _addresses(subject, written["entry"])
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
    ended = ~np.isin(
        written["place"], [update.place for update in algorithm.online if update.ahead]
    )
    after[ended & (after < 0)] = numbers.setdefault(("end",), len(numbers))
    for row, update in traced:
        reward[row] = float(f"{update.reward:.10g}")
    if (after < 0).any():
        return None
    is_last = ended | (after != np.roll(state, -1))
    is_last[-1] = True
    codes = (state.astype(np.int64) * len(actions) + action) * len(numbers) + after
    ends = [codes[row] for row, update in traced if not update.gamma]
    ended |= is_last & (np.isin(codes, ends) | (after >= len(states)))
    ended[-1] &= ended[:-1][codes[:-1] == codes[-1]].any() or len(codes) < 2
    _fill_in(reward, codes)
    _fill_in(reward, after)
    steps = np.searchsorted(source, writes, side="right").astype(np.int32)
    return Moves(list(numbers), actions, state, action, after, reward, ended, is_last, steps)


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
