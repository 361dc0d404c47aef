"""The learner that a text such as `q-learning:eta=0.1` or `my_agent.py:MyAgent` names."""

import re
from dataclasses import dataclass, field, replace
from pathlib import Path
from random import Random
from typing import TYPE_CHECKING, Any, NamedTuple

from maze_tui.errors import InputError
from maze_tui.files import explained, real_path, user_path
from maze_tui.language import _
from maze_tui.learners import LEARNERS
from maze_tui.learners.adapter import LearnerAdapter
from maze_tui.learners.base import Learner
from maze_tui.learners.options import (
    GAMMA,
    RUN_OPTIONS,
    Option,
    Setting,
    Settings,
    option_name,
    resolve_settings,
)
from maze_tui.user_learners.muting import muted
from maze_tui.world.mdp import World

if TYPE_CHECKING:  # a built-in learner needs none of that package's weight
    from maze_tui.user_learners.sources import PickledClass, SourceFile


class SpecText(NamedTuple):
    """The parts of `[FILE.py:]NAME[:SETTINGS]`, where NAME is a built-in learner or a class."""

    file: str
    name: str
    settings: str

    @classmethod
    def split(cls, text: str) -> "SpecText":
        pattern = r"(?:(.+\.py):)?([^:]*)(?::(.*))?"
        parts = re.fullmatch(pattern, text.strip(), re.DOTALL | re.IGNORECASE)
        assert parts
        return cls(*parts.groups(""))


@dataclass(frozen=True)
class LearnerSpec:
    """A learner, and those of its options that the user set."""

    name: str
    learner_class: type[Learner]
    given: Settings = field(default_factory=dict)
    file: "SourceFile | None" = field(default=None, repr=False)  # each run executes it afresh
    pickled: "PickledClass | None" = field(default=None, repr=False)  # or else loads this

    @classmethod
    def of(cls, learner: "str | type[Learner] | LearnerSpec", **given: Setting) -> "LearnerSpec":
        if isinstance(learner, str):
            text = SpecText.split(learner)
            spec = _find(text)._given(_parse_settings(text.settings))
        elif isinstance(learner, LearnerSpec):
            spec = learner
        else:
            names = {learner_class: name for name, learner_class in LEARNERS.items()}
            spec = cls(names.get(learner, learner.__name__), learner)
        return spec._given(given)

    def _given(self, given: Settings) -> "LearnerSpec":
        named = {option_name(name, self.options): value for name, value in given.items()}
        if len(named) < len(given):
            raise InputError(_("one setting is given twice: {names}", names=", ".join(given)))
        return replace(self, given=self.given | named)

    def reloaded(self) -> "LearnerSpec":
        """Return the spec with the class as its file defines it now, if it came from a file."""
        return LearnerSpec.of(self.name)._given(self.given) if self.file else self

    def isolated(self) -> "LearnerSpec":
        """Return a spec whose learners share nothing. A class is copied, globals and all."""
        if self.is_built_in or self.file or self.pickled:
            return self
        from maze_tui.user_learners.sources import PickledClass

        return replace(self, pickled=PickledClass(self.learner_class))

    def instantiate(
        self, world: World, settings: Settings, rng: Random, seed: int, user_files: set[str]
    ) -> LearnerAdapter:
        """Return a new learner. A user's is loaded afresh, and adds to `user_files`."""
        if self.is_built_in:
            return LearnerAdapter(self.learner_class(world, rng, settings))
        from maze_tui.user_learners.adapter import UserLearnerAdapter
        from maze_tui.user_learners.isolation import UserCode

        code = UserCode(self.file or self.pickled or self.learner_class, seed, user_files)
        return UserLearnerAdapter(code, world, rng, settings)

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickle a learner's file and not its class, since another process has to load it anew."""
        if self.file:
            return _from_file, (self.name, self.file, self.given)
        return LearnerSpec, (self.name, self.learner_class, self.given)

    @property
    def options(self) -> tuple[Option, ...]:
        own = {option.name for option in self.learner_class.options}
        return (
            *self.learner_class.options,
            *(option for option in RUN_OPTIONS if option.name not in own),
        )

    @property
    def is_built_in(self) -> bool:
        return LEARNERS.get(self.name) is self.learner_class

    @property
    def title(self) -> str:
        return self.name if self.is_built_in else self.learner_class.__name__

    @property
    def text(self) -> str:
        """The spec as a user would type it."""
        settings = ",".join(f"{name}={value}" for name, value in self.given.items())
        return f"{self.name}:{settings}" if settings else self.name

    def with_settings(self, settings: Settings, world: World) -> "LearnerSpec":
        """The spec that has exactly these `settings` on `world`, and gives no more than it must."""
        gamma = {GAMMA.name: settings[GAMMA.name]}  # other defaults follow it
        defaults = replace(self, given=gamma).settings_on(world)
        defaults[GAMMA.name] = replace(self, given={}).settings_on(world)[GAMMA.name]
        changed = {name: value for name, value in settings.items() if value != defaults[name]}
        return replace(self, given=changed)

    def settings_on(self, world: World) -> Settings:
        return resolve_settings(self.title, self.options, self.given, world)


def learner_file(text: str) -> Path | None:
    """Return the file that `FILE.py:Class` names."""
    file = SpecText.split(text).file
    return real_path(user_path(file)) if file else None


def _parse_settings(text: str) -> Settings:
    settings: Settings = {}
    for setting in filter(None, re.split("[,，、]", text)):
        name, equals, value = (part.strip() for part in setting.partition("="))
        name = option_name(name)
        if not equals or name in settings:
            raise InputError(_("write each setting once, as NAME=VALUE, not {text!r}", text=text))
        settings[name] = value
    return settings


def _find(text: SpecText) -> LearnerSpec:
    if text.file:
        from maze_tui.user_learners.sources import SourceFile

        path = user_path(text.file)
        with explained("read", path):
            file = SourceFile(real_path(path), path.read_bytes(), text.name)
        return _from_file(f"{text.file}:{text.name}", file, {})
    if (name := text.name.lower()) not in LEARNERS:
        raise InputError(
            _(
                "unknown learner {name!r}. Choose from {learners}, or give FILE.py:Class.",
                name=name,
                learners=", ".join(LEARNERS),
            )
        )
    return LearnerSpec(name, LEARNERS[name])


def _from_file(name: str, file: "SourceFile", given: Settings) -> LearnerSpec:
    from maze_tui.user_learners.isolation import UserCode

    with muted():  # it is run here only to read its options
        return LearnerSpec(name, UserCode(file, 0, set()).learner_class, given, file)
