"""Where a script keeps its things: globals, locals, and whatever hangs from them."""

import os
import sys
import sysconfig
from collections import deque
from functools import lru_cache
from itertools import islice
from types import FrameType, FunctionType, ModuleType, SimpleNamespace
from typing import Any, Iterator

from .tables import item_of

MOST_STEPS = 4  # from a variable to a table, as in trainer.agents[0].q
MOST_PARTS = 12  # a longer list or dict holds data, not agents or tables
MOST_THINGS = 3_000
_LIBRARIES = (
    os.path.dirname(__file__) + os.sep,  # noqa: PTH120
    sysconfig.get_path("stdlib") + os.sep,
    "<",
)


@lru_cache(maxsize=None)
def is_own(file: str) -> bool:
    """Whether the user wrote it."""
    return not (file.startswith(_LIBRARIES) or "site-packages" in file or "dist-packages" in file)


def own_frames(frame: "FrameType | None") -> "list[FrameType]":
    """From the innermost out."""
    frames = []
    while frame:
        if is_own(frame.f_code.co_filename):
            frames.append(frame)
        frame = frame.f_back
    return frames


class Place:
    """A variable, and the steps from it to a thing. What is there may be replaced at any time."""

    def __init__(self, name: str, home: Any, variable: str, steps: "tuple[Any, ...]" = ()) -> None:
        self.name, self.home, self.variable, self.steps = name, home, variable, steps
        self.code = home.f_code if isinstance(home, FrameType) else None  # else a namespace
        self.key = self.code or id(home), name

    def then(self, name: str, *steps: Any) -> "Place":
        return Place(name, self.home, self.variable, self.steps + steps)

    def get(self, frame: "FrameType | None") -> Any:
        """None if nothing is there now. A local is that of its function's latest call."""
        if self.code:
            while frame and frame.f_code is not self.code:
                frame = frame.f_back
            self.home = frame or self.home
            thing = self.home.f_locals.get(self.variable)
        else:
            thing = self.home.get(self.variable)
        try:
            for take, key in self.steps:
                thing = take(thing, key)
        except (AttributeError, LookupError, TypeError, ValueError):
            return None
        return thing


def survey(frame: "FrameType | None") -> "Iterator[tuple[Place, Any]]":
    """Everything in reach, by its longest-lived place first: `agent.q` comes before `self.q`."""
    frames = own_frames(frame)[::-1]
    spaces = list({id(each.f_globals): each.f_globals for each in frames}.values())
    seen = set()
    for home in spaces + [each for each in frames if each.f_locals is not each.f_globals]:
        variables = home if isinstance(home, dict) else home.f_locals
        queue = deque(
            (Place(name, home, name), thing)
            # IPython's `_` holds the last cell's result, which has a better name.
            for name, thing in sorted(variables.items(), key=lambda item: str(item[0])[:1] == "_")
            if isinstance(name, str) and not name.startswith("__")
        )
        for _ in range(MOST_THINGS):
            if not queue:
                break
            place, thing = queue.popleft()
            if isinstance(thing, (int, float)):
                yield place, thing
            elif id(thing) not in seen:
                seen.add(id(thing))
                yield place, thing
                if len(place.steps) < MOST_STEPS:
                    queue.extend(_parts(place, thing))


def _is_own_module(module: Any) -> bool:
    return is_own(vars(module).get("__file__") or "<") if module else False


def _parts(place: Place, thing: Any) -> "Iterator[tuple[Place, Any]]":
    kind = type(thing)
    if isinstance(thing, (list, tuple, dict)):
        if len(thing) <= MOST_PARTS:
            for key, part in list(thing.items() if isinstance(thing, dict) else enumerate(thing)):
                if isinstance(key, str) or not isinstance(part, (int, float)):
                    yield place.then(f"{place.name}[{key!r}]", (item_of, key)), part
    elif kind is FunctionType:
        if is_own(thing.__code__.co_filename):
            yield from _captured(place, thing)
    elif kind is not ModuleType or _is_own_module(thing):
        for name, part in _attributes(thing):
            if not name.startswith("__") and type(part) is not FunctionType:
                yield place.then(f"{place.name}.{name}", (getattr, name)), part


def _attributes(thing: Any) -> "list[tuple[str, Any]]":
    kind = thing if isinstance(thing, type) else type(thing)
    is_plain = kind in (ModuleType, SimpleNamespace) or kind.__name__ == "Namespace"
    if not (is_plain or _is_own_module(sys.modules.get(kind.__module__))):
        return []
    slots = [name for base in kind.__mro__ for name in vars(base).get("__slots__", ())]
    pairs = [(name, getattr(thing, name, None)) for name in slots]
    return pairs + list(islice(getattr(thing, "__dict__", {}).items(), MOST_THINGS))


def _captured(place: Place, function: Any) -> "Iterator[tuple[Place, Any]]":
    """What a function holds in its closure and as defaults."""
    code, defaults = function.__code__, function.__defaults__ or ()
    inner = [
        place.then(name, (getattr, "__closure__"), (item_of, at), (getattr, "cell_contents"))
        for at, name in enumerate(code.co_freevars)
    ]
    named = code.co_varnames[code.co_argcount - len(defaults) : code.co_argcount]
    inner += [
        place.then(name, (getattr, "__defaults__"), (item_of, at)) for at, name in enumerate(named)
    ]
    return ((each, each.get(None)) for each in inner)
