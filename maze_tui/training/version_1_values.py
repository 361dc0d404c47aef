"""The form in which version 1 stored a learner's attributes. Reading it never runs code."""

from collections import deque
from typing import Any

import numpy as np

from maze_tui.learners.softmax import SoftmaxLearner
from maze_tui.world.mdp import Move, World

_COLLECTIONS: dict[str, Any] = {"tuple": tuple, "set": set, "frozenset": frozenset}


def numbered_move(number: int, world: World) -> Move:
    """Return the move whose number is 16·state + 4·action + the direction really taken."""
    outcomes = world.table[number // 16][number // 4 % 4]
    return {move.direction: move for move in outcomes}[number % 4]


def unpack(packed: Any, world: World) -> Any:
    """Return a value. Lists and scalars stand for themselves, and the rest is {kind: contents}."""
    if type(packed) is list:
        return [unpack(each, world) if type(each) in (list, dict) else each for each in packed]
    if type(packed) is not dict:
        return packed
    ((kind, contents),) = packed.items()
    match kind:
        case "move":
            return numbered_move(contents, world)
        case "dict":
            return dict(zip(*unpack(contents, world), strict=True))
        case "deque":
            return deque(*unpack(contents, world))
        case "array":
            dtype, shape, numbers = contents
            array = np.array(numbers).astype(dtype)
            return array[0] if shape is None else array.reshape(shape)
        case _:
            return _COLLECTIONS[kind](unpack(contents, world))


def set_attributes(learner: object, packed: dict[str, Any], world: World) -> None:
    for name, value in packed.items():
        value, fresh = unpack(value, world), getattr(learner, name, None)
        if isinstance(value, dict) and isinstance(fresh, dict) and type(fresh) is not dict:
            fresh.clear()  # refilled in place, so that a defaultdict stays one
            fresh.update(value)
        elif isinstance(learner, SoftmaxLearner) and name in ("theta", "pi"):
            setattr(learner, name, [list(row) for row in value])  # its rows were tuples then
        else:
            setattr(learner, name, value)
