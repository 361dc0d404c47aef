"""The moves from which one run learnt: as its environment tells them, or as bare writes."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np

from maze_tui.debugger.algorithms import PLANNERS, Algorithm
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
    logged: Array | None = None  # where each is among the moves that the environment reported
    are_guessed: bool = False  # from the order of the writes
    are_backups: bool = False  # no moves are known, so each write stands for one


def numbered(algorithm: Algorithm, entries: Array) -> tuple[list[Key], list[Any], Array, Array]:
    """Return the states and the actions of `entries`, and each one's number among those."""
    known, places = np.unique(entries, return_inverse=True)
    states: dict[Key, int] = {}
    actions: dict[Any, int] = {}
    addresses = map(algorithm.address, known.tolist())
    numbers = [
        (states.setdefault(each.state, len(states)), actions.setdefault(each.action, len(actions)))
        for each in addresses
    ]
    state, action = np.array(numbers, dtype=np.int32).reshape(-1, 2)[places].T
    return list(states), list(actions), state, action


def reported_moves(subject: Subject, writes: Array) -> Moves | None:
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
    states = [subject.algorithm.wrapped(atoms(state)) for state in trace.states]
    actions = list(trace.actions)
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


def backups(subject: Subject, writes: Array) -> Moves:
    """A sweep is over when an entry comes round again. A learner's writes each stand alone."""
    trace, plans = subject.trace, subject.algorithm.rule in PLANNERS
    entries = trace.writes["entry"][writes]
    is_learning = np.isin(writes, subject.algorithm.learning_writes)  # unlike a copy of the table
    is_final = is_learning.copy()
    if plans:  # a backup may be added up in its entry
        is_final[is_final] = np.diff(entries[is_final], append=-1) != 0
    is_final |= not is_final.any()
    entries = entries[is_final]
    states, actions, state, action = numbered(subject.algorithm, entries)
    is_last = np.full(len(entries), not plans)
    seen: set[int] = set()
    for row, entry in enumerate(entries.tolist() if plans else ()):
        if entry in seen:
            is_last[row - 1], seen = True, set()
        seen.add(entry)
    is_last[-1] = True
    steps = (np.cumsum(is_final) + (is_learning & ~is_final)).astype(np.int32)
    reward, ended = np.full(len(entries), np.nan), np.zeros(len(entries), dtype=bool)
    known = [each for each in trace.all("made") if each["world"] is not None]
    moves = Moves(states, actions, state, action, state, reward, ended, is_last, steps)
    moves.environment, moves.are_backups = known[-1] if known else None, True
    return moves
