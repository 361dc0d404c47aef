"""Digests of what a user's learner has learnt, against which a replay is checked."""

from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from hashlib import sha256
from numbers import Number
from random import Random
from types import FunctionType, ModuleType
from typing import Any

import numpy as np

from maze_tui.learners.adapter import Fingerprint
from maze_tui.learners.base import Learner
from maze_tui.learners.planner import Planner
from maze_tui.learners.softmax import SoftmaxLearner
from maze_tui.learners.value import ValueLearner
from maze_tui.user_learners.ties import WINS
from maze_tui.world.mdp import World

DEEPEST = 8
# The base classes' room to work in. It is not learnt, and a version 1 file does not hold it.
_SCRATCH = (
    (Learner, {"_listener", "_recent_updates"}),
    (ValueLearner, {"tied", WINS}),
    (SoftmaxLearner, {"weights"}),
    (Planner, {"q_row", "v_before"}),
)


def fingerprint(
    learner: Learner, variables: Iterable[tuple[str, object]], rng: Random
) -> Fingerprint:
    """Return a digest of each variable. Lone numbers are left out, since they may be times."""
    digests = {"rng": _digest(repr(rng.getstate()).encode())}
    ours = {name for base, names in _SCRATCH if isinstance(learner, base) for name in names}
    for name, value in variables:
        is_learnt = not (name.startswith("__") or name in ours or isinstance(value, Number))
        if is_learnt and (numbers := b" ".join(_numbers_in(value, DEEPEST))):
            digests[name] = _digest(numbers)
    return digests


def unlike(old: Fingerprint, new: Fingerprint) -> set[str]:
    """Return the variables that differ. One that an edit added or took away is no difference."""
    return {name for name in old.keys() & new.keys() if old[name] != new[name]}


def _digest(data: bytes) -> str:
    return sha256(data).hexdigest()[:16]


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
