"""The interface that every learner shares. The screen and the loop know nothing else."""

import math
from collections.abc import Sequence
from random import Random
from typing import ClassVar

import numpy as np

from maze_tui.language import N_
from maze_tui.learners.options import Option, Settings
from maze_tui.learners.updates import Explanation, Row, Table, Witness
from maze_tui.learners.why.writes import explain_writes
from maze_tui.world.exact import Floats
from maze_tui.world.mdp import Move, World


class Learner:
    """Define `choose` and `policy`, and learn in `observe` or `finish`.

    Each option becomes an attribute. `self.rng` is a `random.Random`, seeded by the run.
    """

    summary: ClassVar[str] = ""
    background: ClassVar[str] = ""  # a page of plain paragraphs, behind the Why panel
    options: ClassVar[tuple[Option, ...]] = ()
    learns: ClassVar[bool] = True
    plans: ClassVar[bool] = False  # it sweeps over the states, and never walks
    settles: ClassVar[bool] = False  # it stops by the book's test, which drops the last update
    on_policy: ClassVar[bool] = False  # it is judged as it acts, random moves included
    first_table: ClassVar[str] = "π"
    change_name: ClassVar[str] = N_("change")  # what `finish` returns
    saved: ClassVar[tuple[str, ...]] = ()  # all that a built-in learner needs to go on
    derived: ClassVar[tuple[str, ...]] = ()  # tables that follow from others, and are not written
    is_watched = False  # whether anybody wants `note_cause` called
    _witness: Witness

    def __init__(self, maze: World, rng: Random, settings: Settings) -> None:
        self.maze = maze
        self.rng = rng
        self.configure(settings)
        self.setup()

    def configure(self, settings: Settings) -> None:
        for option in self.options:
            setattr(self, option.attribute, settings[option.name])

    def setup(self) -> None:
        """Make the tables."""

    def reconfigured(self) -> None:
        """The options were changed in mid-run."""

    def world_changed(self, old: World) -> None:
        """`self.maze` has taken the place of `old` in mid-run. It has the same size."""

    def choose(self, state: int) -> int:
        """One of `self.maze.actions[state]`. Not called for a move that the user steers."""
        raise NotImplementedError("a learner needs a method choose(self, state)")

    def observe(self, move: Move) -> None:
        """Learn from one move."""

    def finish(self, episode: Sequence[Move]) -> float | None:
        """The episode ended or was cut off. Return how much it changed the table, if known."""
        return math.nan

    def policy(self, state: int) -> Row:
        """Each action's probability. It is shown as π, and judged by the exact check."""
        raise NotImplementedError("a learner needs a method policy(self, state)")

    def whole_policy(self) -> Floats:
        """`policy`, with a row for every state. A base class may know a quicker way."""
        nothing = [0.0] * self.maze.action_count
        rows = [
            self.policy(s) if actions else nothing for s, actions in enumerate(self.maze.actions)
        ]
        try:
            return np.array(rows, dtype=float).reshape(len(rows), len(nothing))
        except (TypeError, ValueError):
            raise ValueError(f"policy(state) must return {len(nothing)} probabilities") from None

    def random_share(self) -> float | None:
        """ε, if it acts as `policy` does but for that share of random moves."""
        return None

    def tables(self) -> dict[str, Table]:
        return {"π": Table(self.policy, whole=self.whole_policy)}

    def note_cause(self, table: str, state: int, action: int, cause: object) -> None:
        """Tell Why the reason for what was just written. Compiled code leaves this out."""
        self._witness.note(table, state, action, cause)

    def writes_per_move(self) -> int:
        """Roughly. The more there are, the fewer moves Why looks back over."""
        return 1

    def is_sound(self) -> bool:
        """Whether the indices that came from a saved run lie within their tables."""
        return True

    def explain(self, state: int) -> Explanation:
        return explain_writes(self.maze, state, self._witness.lessons(state))

    def caution(self) -> str:
        """A warning that this learner does not suit this maze."""
        return ""

    def advice(self) -> str:
        """What to try, after a run that ended unsolved."""
        return ""
