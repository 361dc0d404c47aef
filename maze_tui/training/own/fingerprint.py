"""Digests of what a user's learner has learnt, against which a replay is checked."""

from collections import deque
from collections.abc import Iterator, Mapping
from numbers import Number
from types import FunctionType, ModuleType
from typing import Any

import numpy as np

from maze_tui.learners.planner import Planner
from maze_tui.learners.softmax import SoftmaxLearner
from maze_tui.learners.ties import WINS
from maze_tui.learners.value import ValueLearner
from maze_tui.training.moment import Moment
from maze_tui.world.mdp import World

DEEPEST = 8
# The base classes' room to work in. It is not learnt, and a version 1 file does not hold it.
_SCRATCH = (
    (ValueLearner, {"tied", WINS}),
    (SoftmaxLearner, {"weights"}),
    (Planner, {"worths", "v_before"}),
)
Fingerprint = dict[str, str]  # by attribute


def fingerprint(now: Moment) -> Fingerprint:
    """It calls none of the learner's methods. Lone numbers are left out: they may be times."""
    from hashlib import sha256  # slow to load, and the built-in learners never need it

    modules = now.own_code.modules.values() if now.own_code else ()
    scopes = [*map(vars, modules), vars(now.kind), vars(now.learner)]
    prints = {"rng": sha256(repr(now.stepper.rng.getstate()).encode()).hexdigest()[:16]}
    ours = {"_witness"}.union(*(names for base, names in _SCRATCH if isinstance(now.learner, base)))
    for name, value in (item for scope in scopes for item in scope.items()):
        is_learnt = not (name.startswith("__") or name in ours or isinstance(value, Number))
        if is_learnt and (numbers := b" ".join(_numbers_in(value, DEEPEST))):
            prints[name] = sha256(numbers).hexdigest()[:16]
    return prints


def differences(recorded: Fingerprint, now: Moment) -> list[str]:
    """The attributes that have come out otherwise, the generator last."""
    found = fingerprint(now)
    differing = _unlike(recorded, found)
    # A cache that `policy` fills depends on what was on show, and is not learnt.
    for states in (now.maze.states, now.maze.states[:1]) if differing else ():
        with now.looking():
            for state in states:
                now.learner.policy(state)
        differing -= _unlike(found, fingerprint(now))
    return sorted(differing, key=lambda name: (name == "rng", name))


def _unlike(old: Fingerprint, new: Fingerprint) -> set[str]:
    """An attribute that an edit added or took away is no difference."""
    return {name for name in old.keys() & new.keys() if old[name] != new[name]}


def _numbers_in(value: Any, depth: int) -> Iterator[bytes]:
    if isinstance(value, Number):
        yield str(value).encode()
    elif isinstance(value, np.ndarray) and not value.dtype.hasobject:
        yield value.tobytes()
    elif not depth or isinstance(value, World | type | ModuleType | FunctionType):
        return
    elif isinstance(value, Mapping):
        # Merely showing a defaultdict adds rows to it, so rows that say nothing are left out.
        rows = {key: list(_numbers_in(row, depth - 1)) for key, row in value.items()}
        blank = _blank_row(value, depth - 1)
        yield from sorted(
            b" ".join([*_numbers_in(key, depth - 1), *row])
            for key, row in rows.items()
            if row != blank
        )
    elif isinstance(value, set | frozenset):
        yield from sorted(b" ".join(_numbers_in(each, depth - 1)) for each in value)
    elif isinstance(value, list | tuple | deque):
        for each in value:
            yield from _numbers_in(each, depth - 1)
    else:
        for each in getattr(value, "__dict__", {}).values():
            if not isinstance(each, Number):
                yield from _numbers_in(each, depth - 1)


def _blank_row(table: Mapping[Any, Any], depth: int) -> list[bytes] | None:
    factory = getattr(table, "default_factory", None)
    return list(_numbers_in(factory(), depth)) if factory else None
