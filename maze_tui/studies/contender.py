"""Who takes part in a study: each learner with its settings, once for each varied value."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from maze_tui.errors import InputError
from maze_tui.language import _
from maze_tui.learners.base import Learner
from maze_tui.learners.options import Option, Setting, Settings, option_name
from maze_tui.text import half_width
from maze_tui.training.learner_spec import LearnerSpec, learner_file

ContenderSource = str | type[Learner] | LearnerSpec
MOST_VALUES = 100


class Vary(NamedTuple):
    """A setting, and the values that each learner is tried with."""

    name: str
    values: tuple[Setting, ...]

    @classmethod
    def of(cls, given: str | Mapping[str, Iterable[Setting]]) -> "Vary":
        """Read `eta=0.1,0.5` or `{"eta": [0.1, 0.5]}`."""
        if isinstance(given, str):
            name, _equals, listed = half_width(given).partition("=")
            given = {name.strip(): [value.strip() for value in listed.split(",")]}
        found = [cls(option_name(name), tuple(values)) for name, values in given.items()]
        texts = [str(value) for each in found for value in each.values]
        if len(found) != 1 or not texts or any(not text or "=" in text for text in texts):
            raise InputError(_("vary one setting, with its values, as in eta=0.1,0.3,0.5"))
        if len(set(texts)) < len(texts) or len(texts) > MOST_VALUES:
            raise InputError(
                _("vary takes up to {most} values, each of them once", most=MOST_VALUES)
            )
        return found[0]


@dataclass(frozen=True)
class Contender:
    """A learner with its settings. One in a file is loaded only by `spec`, in a worker."""

    family: str  # as the user wrote it
    learner: ContenderSource
    shared: Settings = field(default_factory=dict)  # its own settings override these
    varied: Settings = field(default_factory=dict)

    @property
    def name(self) -> str:
        added = "".join(f"{name}={value}" for name, value in self.varied.items())
        return self.family + (added and f"{',' if '=' in self.family else ':'}{added}")

    @property
    def file(self) -> Path | None:
        return learner_file(self.learner) if isinstance(self.learner, str) else None

    def unnamed(self, options: Sequence[Option]) -> list[Option]:
        """Those of its `options` whose values its name does not show."""
        named = {option_name(name, options) for name in re.findall(r"[:,] *([\w-]+) *=", self.name)}
        return [option for option in options if option.name not in named]

    def spec(self) -> LearnerSpec:
        own = LearnerSpec.of(self.learner)
        spec = LearnerSpec.of(LearnerSpec.of(own, **self.shared), **own.given)
        varied = LearnerSpec.of(spec, **self.varied)
        if len(varied.given) < len(spec.given) + len(self.varied):
            raise InputError(
                _(
                    "{name} is varied, and also set for {learner}. Leave one out.",
                    name=next(iter(self.varied)),
                    learner=self.family,
                )
            )
        return varied


def list_contenders(
    entrants: Sequence[ContenderSource], shared: Settings, vary: Vary | None
) -> list[Contender]:
    """Each learner in turn, over the varied values in order."""
    variations = [{vary.name: value} for value in vary.values] if vary else [{}]
    return [
        Contender(
            each if isinstance(each, str) else LearnerSpec.of(each).text, each, shared, varied
        )
        for each in entrants
        for varied in variations
    ]
