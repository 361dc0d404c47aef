"""Rewinds a user's learner by putting old contents back into the very same objects.

Copies would not do: they part a view from its array, and a closure from its learner.
"""

import dis
import io
import logging
import random
import re
from array import array
from collections import deque
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from enum import Enum
from functools import cache, partial
from numbers import Number
from pathlib import PurePath
from types import (
    BuiltinFunctionType,
    CellType,
    CodeType,
    FunctionType,
    MemberDescriptorType,
    MethodType,
    ModuleType,
    SimpleNamespace,
)
from typing import Any

import numpy as np

from maze_tui.errors import LearnerError
from maze_tui.language import _
from maze_tui.learners.base import Learner
from maze_tui.learners.own_code import OwnCode
from maze_tui.learners.spec import LearnerSpec
from maze_tui.world.mdp import World

_PLAIN = {type(None), bool, int, float, str}
_NO_STATE = (Number, str, bytes, range, Enum, PurePath, re.Pattern, np.generic, np.dtype, np.ufunc)
_NOT_REWOUND = (io.IOBase, logging.Logger, World)
_MISSING = object()


class Contents:
    """What everything that `root` can reach holds now: attributes, class attributes and globals."""

    def __init__(self, root: object, files: Collection[str]) -> None:
        self._files = files
        self._restorers: list[Callable[[], object]] = []
        self._sets: list[tuple[set[Any], list[Any]]] = []
        self._is_whole = True
        self._removes = False  # whether the user's code may take members out of a set
        self.size = 0  # in bytes, roughly
        seen, queue = {id(root)}, [root]
        for item in queue:
            for part in self._keep(item):
                self.size += 16
                if type(part) not in _PLAIN and id(part) not in seen:
                    seen.add(id(part))
                    queue.append(part)

    @property
    def can_restore(self) -> bool:
        """A refilled set may list its members in another order, and so change the run.

        It also remembers, out of sight, where it was last popped and what was taken out.
        """
        if self._sets and self._removes:
            return False
        return self._is_whole and all(not old or list(now) == old for now, old in self._sets)

    def restore(self) -> None:
        for restore in self._restorers:
            restore()
        for now, old in self._sets:
            if list(now) != old or not old:
                _refill(now, now.update, old)

    def _keep(self, item: Any) -> Collection[Any]:
        """Note how to restore `item`. Returns what it holds."""
        later = self._restorers.append
        if isinstance(item, _NO_STATE + _NOT_REWOUND) or _is_ours(item):
            return ()
        if isinstance(item, np.ndarray):
            self.size += item.nbytes
            if item.flags.writeable:
                later(partial(np.copyto, item, item.copy()))
            return list(item.flat) if item.dtype.hasobject else ()
        if isinstance(item, random.SystemRandom):
            raise LearnerError(_("a SystemRandom cannot be seeded or rewound. Draw from self.rng."))
        if isinstance(item, random.Random):
            later(partial(item.setstate, item.getstate()))
            return ()
        if isinstance(item, np.random.RandomState):
            later(partial(item.set_state, item.get_state(legacy=False)))
            return ()
        if isinstance(item, np.random.Generator):
            later(partial(setattr, item.bit_generator, "state", item.bit_generator.state))
            return ()
        if isinstance(item, FunctionType | MethodType | BuiltinFunctionType | partial | property):
            return self._keep_function(item)
        if isinstance(item, classmethod | staticmethod):
            return [item.__func__]
        if isinstance(item, CellType):
            with suppress(ValueError):  # it is empty
                later(partial(setattr, item, "cell_contents", item.cell_contents))
                return [item.cell_contents]
            return ()
        if isinstance(item, type | ModuleType):
            return self._keep_names(item) if self._is_own(item) else ()
        return [*self._keep_members(item), *self._keep_attributes(item)]

    def _keep_members(self, item: Any) -> Collection[Any]:
        kind: type = type(item)
        if isinstance(item, dict):
            pairs = list(item.items())
            self._restorers.append(partial(_refill, item, partial(_put_each, item), pairs))
            return [*item, *item.values(), getattr(item, "default_factory", None)]
        if isinstance(item, list | deque | bytearray | array):
            self._restorers.append(partial(_refill, item, item.extend, list(item)))
        elif isinstance(item, set):
            self._sets.append((item, list(item)))
        elif not isinstance(item, tuple | frozenset):
            self._is_whole &= _has_no_hidden_state(kind)
            return ()
        return list(item)

    def _keep_attributes(self, item: Any) -> list[Any]:
        kind: type = type(item)
        if kind in (list, tuple, dict):
            return []
        slots = _slots_of(kind)
        old = dict(getattr(item, "__dict__", {})) | {n: getattr(item, n, _MISSING) for n in slots}
        if hasattr(item, "__dict__") or slots:
            self._restorers.append(partial(_reset, item, old, object.__setattr__))
        return [type(item), *(value for name, value in old.items() if name != "_witness")]

    def _keep_names(self, owner: type | ModuleType) -> list[Any]:
        old = {name: value for name, value in vars(owner).items() if not name.startswith("__")}
        self._restorers.append(partial(_reset, owner, old, setattr))
        methods = [each for each in vars(owner).values() if isinstance(each, FunctionType)]
        return [*old.values(), *methods, *getattr(owner, "__bases__", ())]

    def _keep_function(self, function: Any) -> list[Any]:
        if isinstance(function, partial):
            return [function.func, function.args, function.keywords]
        if isinstance(function, property):
            return [function.fget]
        if not isinstance(function, FunctionType):
            return [function.__self__, getattr(function, "__func__", None)]
        parts = [*(function.__closure__ or ()), function.__defaults__, vars(function)]
        if function.__code__.co_filename in self._files:
            scope = function.__globals__
            self._removes |= _may_remove(function.__code__)
            for name, is_set in _globals_in(function.__code__):
                parts.append(scope.get(name))
                if is_set and name in scope:
                    self._restorers.append(partial(scope.__setitem__, name, scope[name]))
        return parts

    def _is_own(self, owner: type | ModuleType) -> bool:
        if isinstance(owner, ModuleType):
            return getattr(owner, "__file__", None) in self._files
        functions = [each for each in vars(owner).values() if isinstance(each, FunctionType)]
        is_learner = issubclass(owner, Learner) and not owner.__module__.startswith("maze_tui.")
        return is_learner or any(each.__code__.co_filename in self._files for each in functions)


def _is_ours(item: object) -> bool:
    return str(type(item).__module__).startswith("maze_tui.") or item is _MISSING


def _refill(container: Any, fill: Callable[[Any], object], old: list[Any]) -> None:
    if isinstance(container, array):
        del container[:]
    else:
        container.clear()
    fill(old)


def _put_each(mapping: dict[Any, Any], pairs: list[tuple[Any, Any]]) -> None:
    for key, value in pairs:  # a Counter's `update` would count them
        mapping[key] = value


def _reset(owner: Any, old: dict[str, Any], put: Callable[[Any, str, Any], None]) -> None:
    now = getattr(owner, "__dict__", {})
    for name in [name for name in now if name not in old and not name.startswith("__")]:
        delattr(owner, name)
    for name, value in old.items():
        if value is _MISSING:
            with suppress(AttributeError):
                delattr(owner, name)
        elif now.get(name, _MISSING) is not value:
            put(owner, name, value)


@cache
def _slots_of(kind: type) -> list[str]:
    declared = [base for base in kind.__mro__ if "__slots__" in vars(base)]
    return [n for b in declared for n, v in vars(b).items() if isinstance(v, MemberDescriptorType)]


@cache
def _has_no_hidden_state(kind: type) -> bool:
    """A class written in C has a `__new__` of its own, and may keep anything."""
    is_native = any(
        isinstance(vars(base).get("__new__"), BuiltinFunctionType)
        for base in kind.__mro__
        if base not in (object, SimpleNamespace)
    )
    is_python = any("__dict__" in vars(base) or "__slots__" in vars(base) for base in kind.__mro__)
    return is_python and not is_native


@cache
def _globals_in(code: CodeType) -> list[tuple[str, bool]]:
    """The globals that `code` uses, each with whether it sets it."""
    used = [
        (step.argval, step.opname == "STORE_GLOBAL")
        for step in dis.get_instructions(code)
        if step.opname.endswith("_GLOBAL")
    ]
    inner = [each for each in code.co_consts if isinstance(each, CodeType)]
    return used + [pair for each in inner for pair in _globals_in(each)]


@cache
def _may_remove(code: CodeType) -> bool:
    inner = [each for each in code.co_consts if isinstance(each, CodeType)]
    return bool({"pop", "remove", "discard"} & {*code.co_names}) or any(map(_may_remove, inner))


def outside_state(spec: LearnerSpec) -> Contents | None:
    """What a class that cannot be loaded afresh keeps in itself and in its globals."""
    if spec.is_built_in or spec.file:
        return None
    return Contents(spec.kind, OwnCode(spec.kind, seed=0).files)


@contextmanager
def restoring(spec: LearnerSpec) -> Iterator[None]:
    """So that nothing leaks from one run into the next."""
    before = outside_state(spec)
    try:
        yield
    finally:
        if before:
            before.restore()
