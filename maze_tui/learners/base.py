"""The interface that every learner shares. The screen and the loop know nothing else."""

import math
from collections.abc import Sequence
from functools import partial
from random import Random
from typing import ClassVar

import numpy as np

from maze_tui.language import N_
from maze_tui.learners.options import Option, Settings
from maze_tui.learners.updates import Explanation, RecentUpdates, Row, Table, UpdateListener
from maze_tui.learners.why.writes import explain_writes
from maze_tui.world.exact import Floats
from maze_tui.world.mdp import Move, World


class Learner:
    """The base of every learner. Define `choose` and `policy`, and learn in `observe` or `finish`.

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
    table_attributes: ClassVar[dict[str, str]] = {}  # where each table but π is, by its name
    derived: ClassVar[tuple[str, ...]] = ()  # tables that follow from others, and are not written
    is_watched = False  # whether anybody wants `note_cause` called
    _listener: UpdateListener
    _recent_updates = RecentUpdates()  # the run sets this for a call of `explain`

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
        """React to options that were changed in mid-run."""

    def world_changed(self, old: World) -> None:
        """React to `self.maze`, which has taken the place of `old`. It has the same size."""

    def choose(self, state: int) -> int:
        """Return one of `self.maze.actions[state]`. A move that the user steers skips this."""
        raise NotImplementedError("a learner needs a method choose(self, state)")

    def observe(self, move: Move) -> None:
        """Learn from one move."""

    def finish(self, episode: Sequence[Move]) -> float | None:
        """Learn from an episode that has terminated or been truncated.

        Return how much that changed the table, if known.
        """
        return math.nan

    def policy(self, state: int) -> Row:
        """Return each action's probability. It is shown as π, and judged by the exact check."""
        raise NotImplementedError("a learner needs a method policy(self, state)")

    def policy_into(self, state: int, row: list[float]) -> Row:
        """Return `policy`, for compiled code. If that would make a list, fill `row` instead."""
        return self.policy(state)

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
        """Return what `v` steps through, by name."""
        tables = {"π": Table(self.policy, whole=self.whole_policy)}
        for name, attribute in type(self).table_attributes.items():
            tables[name] = _stored_table(self, name, attribute)
        return tables

    def note_cause(self, table: str, state: int, action: int, cause: object) -> None:
        """Tell Why the reason for what was just written. Compiled code leaves this out."""
        self._listener.note(table, state, action, cause)

    def writes_per_move(self) -> int:
        """Return about how many entries a move writes. With more, Why covers fewer moves."""
        return 1

    def is_sound(self) -> bool:
        """Whether the indices that came from a saved run lie within their tables."""
        return True

    def explain(self, state: int) -> Explanation:
        """Return why the numbers of `state` last changed."""
        return explain_writes(self.maze, state, self._recent_updates.of(state))

    def caution(self) -> str:
        """A warning that this learner does not suit this maze."""
        return ""

    def advice(self) -> str:
        """What to try, after a run that ended unsolved."""
        return ""


def _stored_table(learner: Learner, name: str, attribute: str) -> Table:
    """Return a table that looks its attribute up each time, as another may take its place."""
    whole = partial(getattr, learner, attribute)
    if name == "V":
        return Table(lambda state: [whole()[state]], whole=whole)
    return Table(lambda state: whole()[state], whole=whole)
