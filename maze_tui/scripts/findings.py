"""What the checker has to say. The words are chosen when shown, as JSON is always in English."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import PurePath

import numpy as np

from maze_tui.language import _
from maze_tui.scripts.tape import Array
from maze_tui.scripts.trainings.training import Training

BUG, NOTE = "bug", "note"
RULES = {
    "q-learning": "Q-learning",
    "sarsa": "Sarsa",
    "expected-sarsa": "Expected Sarsa",
    "double-q": "Double Q",
    "monte-carlo": "Monte Carlo",
    "policy-gradient": "policy-gradient",
}
Sentence = Callable[[], str]


def later(message: str, /, **fields: object) -> Sentence:
    """`message` is marked with N_."""
    return partial(_, message, **fields)


@dataclass(frozen=True)
class Finding:
    kind: str
    level: str
    sentences: Sequence[Sentence]
    move: int | None = None  # counted from 1
    place: tuple[str, int] | None = None  # a file and a line
    state: int | None = None
    action: int | None = None

    @classmethod
    def at(
        cls, training: Training, move: int, kind: str, level: str, *sentences: Sentence
    ) -> "Finding":
        """About the update after `move`, which is counted from 0."""
        state, action = int(training.state[move]), int(training.action[move])
        return cls(kind, level, sentences, int(move) + 1, training.line_of(move), state, action)

    @property
    def line(self) -> int | None:
        return self.place[1] if self.place else None

    @property
    def lines(self) -> list[str]:
        first, *rest = (sentence() for sentence in self.sentences)
        if self.place:
            return [f"{PurePath(self.place[0]).name}:{self.line}: {first}", *rest]
        return [first[:1].upper() + first[1:], *rest]

    @property
    def message(self) -> str:
        return " ".join(self.lines)


@dataclass(frozen=True)
class Stated:
    """What the user says that the script is meant to do."""

    rule: str | None = None
    eta: float | None = None
    gamma: float | None = None


@dataclass
class Textbook:
    """What the rule gives for each update, in order of step. NaN where that is not known."""

    step: Array = field(default_factory=lambda: np.zeros(0, dtype=np.int32))
    entry: Array = field(default_factory=lambda: np.zeros(0, dtype=np.int32))
    value: Array = field(default_factory=lambda: np.zeros(0))
    target: Array = field(default_factory=lambda: np.zeros(0))


@dataclass
class Reading:
    """One training, as the checker understands it."""

    rule: str | None = None
    eta: float | None = None  # the first, if it changes
    last_eta: float | None = None
    gamma: float | None = None
    is_masked: bool = False  # it leaves out the actions that it never tries
    checked: int = 0
    explained: int = 0  # changes that fit the rule, or a known mistake, exactly
    unexplained: int = 0
    findings: list[Finding] = field(default_factory=list)
    textbook: Textbook = field(default_factory=Textbook)
    idle: Array = field(default_factory=lambda: np.zeros(0, dtype=int))  # evaluation episodes

    @property
    def has_bug(self) -> bool:
        return any(finding.level == BUG for finding in self.findings)

    @property
    def title(self) -> str:
        """Q-learning (η 0.5, γ 0.95)"""
        settings = []
        if self.eta is not None:
            decay = "" if self.last_eta is None else f" → {self.last_eta:.3g}"
            settings.append(f"η {self.eta:.4g}{decay}")
        if self.gamma is not None:
            settings.append(f"γ {self.gamma:.6g}")
        name = RULES.get(self.rule or "", "?")
        return f"{name} ({', '.join(settings)})" if settings else name


def told_apart(*numbers: float) -> list[str]:
    """With just enough digits to show which of them differ."""
    for digits in range(4, 13):
        texts = [f"{number + 0.0:.{digits}g}" for number in numbers]
        if len(set(texts)) == len({f"{number + 0.0:.12g}" for number in numbers}):
            break
    return texts
