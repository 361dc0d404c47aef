"""The tables of a user's learner that does not list them: any attribute of a table's shape."""

from collections.abc import Callable, Iterator, Mapping
from functools import reduce
from numbers import Real
from typing import Any

import numpy as np

from maze_tui.learners.base import Learner
from maze_tui.learners.updates import Row, Table
from maze_tui.world.mdp import World

_NAMES = {"q": "Q", "qtable": "Q", "qvalues": "Q", "v": "V", "theta": "θ", "pi": "π"}


def found_tables(learner: Learner) -> dict[str, Table]:
    """Return them by name, but for π, which `policy` gives."""
    if type(learner).tables is not Learner.tables or type(learner).table_attributes:
        return {}
    tables: dict[str, Table] = {}
    arrays: list[Any] = []
    for path, value in _attributes(learner):
        name = _NAMES.get(path[-1].lower().replace("_", ""), path[-1])
        if isinstance(value, np.ndarray):
            if any(np.may_share_memory(value, other) for other in arrays):
                continue
            arrays.append(value)
        if name != "π" and (read := _reader(name, value, learner.maze)):
            tables.setdefault(name, _table(learner, path, read))
    return tables


def _table(learner: Learner, path: tuple[str, ...], read: Callable[[Any, int], Row]) -> Table:
    """Return a table that is looked up each time, as the learner may replace it."""
    return Table(lambda state: read(reduce(getattr, path, learner), state))


def _attributes(learner: Learner) -> Iterator[tuple[tuple[str, ...], Any]]:
    for name, value in vars(learner).items():
        if not (name.startswith("_") or isinstance(value, World)):
            yield (name,), value
            for inner, part in getattr(value, "__dict__", {}).items():
                yield (name, inner), part


def _reader(name: str, value: Any, world: World) -> Callable[[Any, int], Row] | None:
    cells, width = world.cells, world.action_count
    if isinstance(value, np.ndarray) and value.dtype.kind in "iuf":
        is_by_action = value.shape[-1:] == (width,) and value.size == cells * width
        if is_by_action or value.size == cells:
            return lambda array, state: array.reshape(cells, -1)[state].tolist()
    elif isinstance(value, list) and len(value) == cells:
        if all(isinstance(each, Real) for each in value):
            return lambda numbers, state: [numbers[state]]
        if all(_is_row(each, width) for each in value):
            return lambda rows, state: rows[state]
    elif isinstance(value, Mapping) and name in _NAMES.values():  # empty, it has no shape to go by
        return lambda entries, state: _row_in(entries, state, 1 if name == "V" else width)
    return None


def _is_row(value: Any, width: int) -> bool:
    is_sized = isinstance(value, list | tuple | np.ndarray) and len(value) == width
    return is_sized and all(isinstance(each, Real) for each in value)


def _row_in(entries: Mapping[Any, Any], state: int, width: int) -> Row:
    """Return a state's row of a dict, without adding to a defaultdict."""
    default = (getattr(entries, "default_factory", None) or float)()
    row = entries.get(state, default)
    if _is_row(row, width):
        return list(row)
    if isinstance(row, Mapping):
        default = (getattr(row, "default_factory", None) or float)()
        numbers = [row.get(action, default) for action in range(width)]
    else:
        numbers = [entries.get((state, action), row) for action in range(width)]
    return [float(each) if isinstance(each, Real) else np.nan for each in numbers]
