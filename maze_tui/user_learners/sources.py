"""What a user's learner can be loaded afresh from: its file, or a pickle of its class."""

import io
import logging
import pickle
import sys
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from types import FunctionType
from typing import Any, NamedTuple

from maze_tui.errors import LearnerError
from maze_tui.language import _
from maze_tui.learners.base import Learner


class SourceFile(NamedTuple):
    """A learner's file, as it was when it was read."""

    path: Path
    text: bytes
    class_name: str


class PickledClass:
    """A class that a program gave, with the globals that it uses, as they are now.

    Files, loggers and locks are not copied but shared, and so is whatever a library holds.
    """

    def __init__(self, learner_class: type[Learner]) -> None:
        self._shared: list[object] = []
        self._pickle, self._problem = b"", ""
        try:
            self._pickle = _pickle_by_value(learner_class, self._shared)
        except Exception as error:  # a user's objects may raise anything; it may never be needed
            name = learner_class.__name__
            self._problem = _("{name} cannot be copied: {reason}", name=name, reason=error)

    def load(self) -> type[Learner]:
        """Return a new class, with new globals."""
        if self._problem:
            raise LearnerError(self._problem)
        shared = self._shared

        class Unpickler(pickle.Unpickler):
            """An unpickler that puts the shared objects back."""

            def persistent_load(self, index: int) -> object:
                return shared[index]

        learner_class: type[Learner] = Unpickler(io.BytesIO(self._pickle)).load()
        return learner_class


LearnerSource = SourceFile | PickledClass | type[Learner]


def files_of(learner_class: type[Learner]) -> set[str]:
    """Return the user's files in which the class and its bases have their methods."""
    return {
        member.__code__.co_filename
        for base in learner_class.__mro__
        for member in vars(base).values()
        if isinstance(member, FunctionType) and not base.__module__.startswith("maze_tui.")
    }


def _pickle_by_value(learner_class: type[Learner], shared: list[object]) -> bytes:
    """Return the pickle. What cannot be copied is added to `shared`, and pickled as its index."""
    import cloudpickle

    class Pickler(cloudpickle.Pickler):  # type: ignore[misc]
        """A pickler whose classes load as new ones."""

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

    file, files = io.BytesIO(), files_of(learner_class)
    with ExitStack() as stack:
        for module in {id(each): each for each in sys.modules.values()}.values():
            if getattr(module, "__dict__", {}).get("__file__") in files:
                cloudpickle.register_pickle_by_value(module)
                stack.callback(cloudpickle.unregister_pickle_by_value, module)
        Pickler(file, protocol=4).dump(learner_class)  # in 5, arrays would pass as shared buffers
    return file.getvalue()


def _untracked(arguments: tuple[object, ...]) -> tuple[object, ...]:
    """Remove cloudpickle's tracking id: the last argument but one, for a class and an Enum."""
    return (*arguments[:-2], None, arguments[-1])


def _has_state(thing: object) -> bool:
    """Return whether `thing` is data, and no handle on something outside. A generator is data."""
    try:
        thing.__reduce_ex__(pickle.DEFAULT_PROTOCOL)
    except TypeError:
        return isinstance(thing, Iterator)
    return True
