"""Copies a learner's class together with its globals, so that two runs share nothing."""

import io
import logging
import pickle
import sys
from collections.abc import Collection, Iterator
from contextlib import ExitStack
from types import FunctionType
from typing import Any

import cloudpickle

from maze_tui.errors import LearnerError
from maze_tui.language import _
from maze_tui.learners.base import Learner


def cloned(kind: type[Learner], own_files: Collection[str]) -> type[Learner]:
    """Files, loggers and locks stay shared, and so does whatever a library holds."""
    shared: list[object] = []

    class Pickler(cloudpickle.Pickler):  # type: ignore[misc]
        def persistent_id(self, thing: object) -> int | None:
            is_known = type(thing) in self.dispatch_table or isinstance(thing, type | FunctionType)
            if not isinstance(thing, io.IOBase | logging.Logger) and (
                is_known or _has_state(thing)
            ):
                return None
            shared.append(thing)
            return len(shared) - 1

        def reducer_override(self, thing: object) -> Any:
            """Without its tracking id, or cloudpickle would hand back the very same class."""
            recipe = super().reducer_override(thing)
            if isinstance(thing, type) and recipe is not NotImplemented and len(recipe) > 2:
                recipe = (recipe[0], _untracked(recipe[1]), *recipe[2:])
            return recipe

    class Unpickler(pickle.Unpickler):
        def persistent_load(self, index: int) -> object:
            return shared[index]

    file = io.BytesIO()
    with ExitStack() as stack:
        for module in {id(each): each for each in sys.modules.values()}.values():
            if getattr(module, "__dict__", {}).get("__file__") in own_files:
                cloudpickle.register_pickle_by_value(module)
                stack.callback(cloudpickle.unregister_pickle_by_value, module)
        try:
            Pickler(file).dump(kind)
        except (TypeError, pickle.PicklingError) as error:
            problem = _("{name} cannot be copied: {reason}", name=kind.__name__, reason=error)
            raise LearnerError(problem) from error
    clone: type[Learner] = Unpickler(io.BytesIO(file.getvalue())).load()
    return clone


def _untracked(arguments: tuple[object, ...]) -> tuple[object, ...]:
    """The id is the last but one, for a class and for an Enum."""
    return (*arguments[:-2], None, arguments[-1])


def _has_state(thing: object) -> bool:
    """As against a handle on something outside. A generator has, though it cannot be copied."""
    try:
        thing.__reduce_ex__(pickle.DEFAULT_PROTOCOL)
    except TypeError:
        return isinstance(thing, Iterator)
    return True
