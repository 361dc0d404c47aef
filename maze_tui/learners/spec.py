"""From `q-learning:eta=0.1` or `my_agent.py:MyAgent` to a class and its settings."""

import inspect
import re
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from maze_tui.errors import InputError
from maze_tui.files import explained, real_path, user_path
from maze_tui.language import _
from maze_tui.learners import LEARNERS
from maze_tui.learners.base import Learner
from maze_tui.learners.options import (
    GAMMA,
    RUN_OPTIONS,
    Option,
    Setting,
    Settings,
    option_name,
    settle,
)
from maze_tui.learners.own_code import OwnCode, SourceFile, muted
from maze_tui.world.mdp import World


@dataclass(frozen=True)
class LearnerSpec:
    """A learner, and those of its options that the user set."""

    name: str
    kind: type[Learner]
    given: Settings = field(default_factory=dict)
    file: SourceFile | None = field(default=None, repr=False)  # each run executes it afresh

    @classmethod
    def of(cls, learner: "str | type[Learner] | LearnerSpec", **given: Setting) -> "LearnerSpec":
        if isinstance(learner, str):
            parts = re.fullmatch(
                r"(.+\.py:[^:]*|[^:]*)(?::(.*))?", learner.strip(), re.DOTALL | re.IGNORECASE
            )
            assert parts
            spec = _find(parts[1])._given(_parse_settings(parts[2] or ""))
        elif isinstance(learner, LearnerSpec):
            spec = learner
        else:
            names = {kind: name for name, kind in LEARNERS.items()}
            spec = cls(names.get(learner, learner.__name__), learner)
        return spec._given(given)

    def _given(self, given: Settings) -> "LearnerSpec":
        named = {option_name(name, self.options): value for name, value in given.items()}
        if len(named) < len(given):
            raise InputError(_("one setting is given twice: {names}", names=", ".join(given)))
        return replace(self, given=self.given | named)

    def reloaded(self) -> "LearnerSpec":
        """With the class as its file defines it now, if it came from a file."""
        return _find(self.name)._given(self.given) if self.file else self

    def __reduce__(self) -> tuple[Any, ...]:
        """Another process has to load a learner's file for itself."""
        if self.file:
            return _from_file, (self.name, self.file, self.given)
        return LearnerSpec, (self.name, self.kind, self.given)

    @property
    def options(self) -> tuple[Option, ...]:
        own = {option.name for option in self.kind.options}
        return (*self.kind.options, *(option for option in RUN_OPTIONS if option.name not in own))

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
        module = None if self.file else inspect.getmodule(self.kind)
        return str(self.file.path) if self.file else getattr(module, "__file__", self.name)

    def with_settings(self, settings: Settings, maze: World) -> "LearnerSpec":
        """The spec that has exactly these `settings` on `maze`, and gives no more than it must."""
        gamma = {GAMMA.name: settings[GAMMA.name]}  # other defaults follow it
        defaults = replace(self, given=gamma).settings_on(maze)
        defaults[GAMMA.name] = replace(self, given={}).settings_on(maze)[GAMMA.name]
        changed = {name: value for name, value in settings.items() if value != defaults[name]}
        return replace(self, given=changed)

    def settings_on(self, maze: World) -> Settings:
        return settle(self.title, self.options, self.given, maze)


def learner_file(text: str) -> Path | None:
    """The file that `FILE.py:Class` names."""
    found = re.match(r"(.+\.py):", text.strip(), re.DOTALL | re.IGNORECASE)
    return real_path(user_path(found[1])) if found else None


def _parse_settings(text: str) -> Settings:
    settings: Settings = {}
    for setting in filter(None, re.split("[,，、]", text)):
        name, equals, value = (part.strip() for part in setting.partition("="))
        name = option_name(name)
        if not equals or name in settings:
            raise InputError(_("write each setting once, as NAME=VALUE, not {text!r}", text=text))
        settings[name] = value
    return settings


def _find(name: str) -> LearnerSpec:
    if name.lower() in LEARNERS:
        return LearnerSpec(name.lower(), LEARNERS[name.lower()])
    if ".py:" not in name.lower():
        raise InputError(
            _(
                "unknown learner {name!r}. Choose from {learners}, or give FILE.py:Class.",
                name=name.lower(),
                learners=", ".join(LEARNERS),
            )
        )
    file, _colon, class_name = name.rpartition(":")
    path = user_path(file)
    with explained("read", path):
        text = path.read_bytes()
    return _from_file(name, SourceFile(path.resolve(), text, class_name), {})


def _from_file(name: str, file: SourceFile, given: Settings) -> LearnerSpec:
    with muted():  # it is run here only to read its options
        return LearnerSpec(name, OwnCode(file, seed=0).kind, given, file)
