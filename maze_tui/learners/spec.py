"""From `q-learning:eta=0.1` or `my_agent.py:MyAgent` to a class and its settings."""

import inspect
import re
import sys
from dataclasses import dataclass, field
from functools import cache, partial
from pathlib import Path
from types import ModuleType
from typing import Any

from maze_tui.errors import InputError, LearnerError
from maze_tui.files import explained, user_path
from maze_tui.learners import LEARNERS
from maze_tui.learners.base import Learner
from maze_tui.learners.options import RUN_OPTIONS, Option, Setting, Settings, option_name, settle
from maze_tui.world.maze import Maze


@dataclass(frozen=True)
class LearnerSpec:
    """A learner, and those of its options that the user set."""

    name: str
    kind: type[Learner]
    given: Settings = field(default_factory=dict)

    @classmethod
    def of(cls, learner: "str | type[Learner] | LearnerSpec", **given: Setting) -> "LearnerSpec":
        given = {option_name(name): value for name, value in given.items()}
        if isinstance(learner, LearnerSpec):
            return cls(learner.name, learner.kind, learner.given | given)
        if not isinstance(learner, str):
            names = {kind: name for name, kind in LEARNERS.items()}
            return cls(names.get(learner, learner.__name__), learner, given)
        parts = re.fullmatch(
            r"(.+\.py:[^:]*|[^:]*)(?::(.*))?", learner.strip(), re.DOTALL | re.IGNORECASE
        )
        assert parts
        name = parts[1] if _is_file(parts[1]) else parts[1].lower()
        return cls(name, _find(name), _parse_settings(parts[2] or "") | given)

    def reloaded(self) -> "LearnerSpec":
        """With the class as its file defines it now, if it came from a file."""
        return LearnerSpec.of(self._origin, **self.given)

    def __reduce__(self) -> tuple[Any, ...]:
        """Another process has to load a learner's file for itself."""
        return partial(LearnerSpec.of, self._origin, **self.given), ()

    @property
    def _origin(self) -> str | type[Learner]:
        return self.name if _is_file(self.name) else self.kind

    @property
    def options(self) -> tuple[Option, ...]:
        return (*self.kind.options, *RUN_OPTIONS)

    @property
    def is_built_in(self) -> bool:
        return LEARNERS.get(self.name) is self.kind

    @property
    def title(self) -> str:
        return self.name if self.is_built_in else self.kind.__name__

    @property
    def text(self) -> str:
        """The spec as a user would type it."""
        settings = ",".join(f"{name}={value}" for name, value in self.given.items())
        return f"{self.name}:{settings}" if settings else self.name

    @property
    def source(self) -> str:
        return getattr(inspect.getmodule(self.kind), "__file__", self.name)

    def settings_on(self, maze: Maze) -> Settings:
        return settle(self.title, self.options, self.given, maze)

    def blame(self, error: BaseException) -> LearnerError:
        """`error`, pinned on the line of the learner's own file that raised it."""
        return LearnerError.caused_by(error, self.source)


def _is_file(name: str) -> bool:
    return ".py:" in name.lower()


def _parse_settings(text: str) -> Settings:
    settings: Settings = {}
    for setting in filter(None, text.split(",")):
        name, equals, value = (part.strip() for part in setting.partition("="))
        name = option_name(name)
        if not equals or name in settings:
            raise InputError(f"write each setting once, as NAME=VALUE, not {text!r}")
        settings[name] = value
    return settings


def _find(name: str) -> type[Learner]:
    if name in LEARNERS:
        return LEARNERS[name]
    if not _is_file(name):
        raise InputError(
            f"unknown learner {name!r}. Choose from {', '.join(LEARNERS)}, or give FILE.py:Class."
        )
    file, _, class_name = name.rpartition(":")
    path = user_path(file)
    with explained("read", path):
        module = _run_file(path.resolve(), path.read_bytes())
    kind = getattr(module, class_name, None)
    if not (isinstance(kind, type) and issubclass(kind, Learner)):
        raise InputError(f"{file} has no class {class_name!r} that subclasses maze_tui.Learner")
    if not all(isinstance(option, Option) for option in kind.options):
        raise InputError(f"{name}: options must be a tuple of maze_tui.Option")
    return kind


@cache
def _run_file(path: Path, source: bytes) -> ModuleType:
    """Cached by content, so that a file runs once, and again when it is edited."""
    module = ModuleType(f"_learner_{abs(hash((path, source)))}")
    module.__file__ = str(path)
    sys.modules[module.__name__] = module
    if str(path.parent) not in sys.path:
        sys.path.append(str(path.parent))  # for the files that it imports from beside itself
    try:
        exec(compile(source, path, "exec"), vars(module))
    except (Exception, SystemExit) as error:
        raise LearnerError.caused_by(error, str(path)) from error
    return module
