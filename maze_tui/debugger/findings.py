"""What the checks have to say. The words are chosen when shown, as JSON is always in English."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from maze_tui.debugger.trace import Site
from maze_tui.debugger.updates import Update
from maze_tui.language import _

BUG, NOTE = "bug", "note"
RULES = {
    "q-learning": "Q-learning",
    "sarsa": "Sarsa",
    "expected-sarsa": "Expected Sarsa",
    "double-q": "Double Q",
    "monte-carlo": "Monte Carlo",
    "policy-gradient": "policy-gradient",
    "td0": "TD(0)",
    "n-step": "n-step TD",
    "td-lambda": "TD(λ)",
    "dyna-q": "Dyna-Q",
    "actor-critic": "actor-critic",
    "value-iteration": "value iteration",
    "policy-evaluation": "policy evaluation",
}
Sentence = partial[str]


def later(message: str, /, **fields: object) -> Sentence:
    """Return a sentence that is translated when it is called. `message` is marked with N_."""
    return partial(_, message, **fields)


@dataclass(frozen=True)
class Finding:
    """A bug, for which the evidence is exact, or a note on what may be meant."""

    kind: str
    level: str
    sentences: Sequence[Sentence]
    site: Site | None = None  # where the wrong value was worked out
    update: Update | None = None  # the first in which it shows
    state: int | None = None  # where it shows on the map, if it is of no update
    step: int | None = None  # and when

    @property
    def identity(self) -> object:
        """What it has in common with the same finding in another run."""
        return self.kind, self.site and self.site.file, self.sentences[0].args


def without_repeats(findings: Sequence[Finding]) -> list[Finding]:
    """Keep the first finding of each kind at each line."""
    firsts = {(each.kind, each.site and each.site[:2]): each for each in findings[::-1]}
    return list(firsts.values())[::-1]


@dataclass(frozen=True)
class Stated:
    """What the user says that the script is meant to do."""

    rule: str | None = None
    eta: float | None = None
    gamma: float | None = None
    tables: Sequence[str] = ()  # the only ones to check
