"""Plain Python data to JSON's types and back. Unpacking builds data, and never runs code."""

from collections import deque
from typing import Any

import numpy as np

from maze_tui.world.maze import Maze
from maze_tui.world.mdp import Move

_SCALARS = {type(None), bool, int, float, str}
_COLLECTIONS: dict[str, Any] = {"tuple": tuple, "set": set, "frozenset": frozenset}


def move_number(move: Move) -> int:
    return move.state * 16 + move.action * 4 + move.direction


def numbered_move(number: int, maze: Maze) -> Move:
    outcomes = maze.table[number // 16][number // 4 % 4]
    return {move.direction: move for move in outcomes}[number % 4]


def pack(value: Any) -> Any:
    """Lists and scalars stand for themselves. Anything else becomes {kind: contents}."""
    kind = type(value)
    if kind in _SCALARS:
        return value
    if isinstance(value, list):
        return _pack_each(value)
    if kind is Move:
        return {"move": move_number(value)}
    if _COLLECTIONS.get(kind.__name__) is kind:
        return {kind.__name__: _pack_each(value)}
    if isinstance(value, dict):
        return {"dict": [_pack_each(value), _pack_each(value.values())]}
    if isinstance(value, deque):
        return {"deque": [_pack_each(value), value.maxlen]}
    if isinstance(value, np.ndarray | np.generic) and value.dtype.kind in "biuf":
        shape = value.shape if isinstance(value, np.ndarray) else None
        return {"array": [value.dtype.name, shape, value.ravel().tolist()]}
    raise TypeError(f"a {kind.__name__} is not plain data")


def _pack_each(values: Any) -> list[Any]:
    return [value if type(value) in _SCALARS else pack(value) for value in values]


def unpack(packed: Any, maze: Maze) -> Any:
    if type(packed) is list:
        return [each if type(each) in _SCALARS else unpack(each, maze) for each in packed]
    if type(packed) is not dict:
        return packed
    ((kind, contents),) = packed.items()
    match kind:
        case "move":
            return numbered_move(contents, maze)
        case "dict":
            return dict(zip(*unpack(contents, maze), strict=True))
        case "deque":
            return deque(*unpack(contents, maze))
        case "array":
            dtype, shape, numbers = contents
            array = np.array(numbers).astype(dtype)
            return array[0] if shape is None else array.reshape(shape)
        case _:
            return _COLLECTIONS[kind](unpack(contents, maze))
