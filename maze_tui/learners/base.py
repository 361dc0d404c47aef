"""The interface that every learner shares. The screen and the loop know nothing else."""

from random import Random
from typing import ClassVar

from maze_tui.learners.options import Option, Settings
from maze_tui.learners.updates import Explanation, Row, Table
from maze_tui.world.maze import Maze
from maze_tui.world.mdp import Move


class Learner:
    """Define `choose` and `policy`, and learn in `observe` or `finish`.

    Whatever a learner keeps on `self` is rewound and saved, so it must be plain data.
    All randomness must come from `self.rng`. Each option becomes an attribute.
    """

    summary: ClassVar[str] = ""
    background: ClassVar[str] = ""  # a page of plain paragraphs, behind the Why panel
    options: ClassVar[tuple[Option, ...]] = ()
    learns: ClassVar[bool] = True
    settles: ClassVar[bool] = False  # being solved is not enough: π must also stop changing
    first_table: ClassVar[str] = "π"
    change_name: ClassVar[str] = "change"  # what `finish` returns
    episode_name: ClassVar[str] = "episode"
    move_name: ClassVar[str] = "move"

    def __init__(self, maze: Maze, rng: Random, settings: Settings) -> None:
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

    def choose(self, state: int) -> int:
        """One of `self.maze.actions[state]`. Not called for a move that the user steers."""
        raise NotImplementedError("a learner needs a method choose(self, state)")

    def observe(self, move: Move) -> None:
        """Learn from one move."""

    def finish(self, episode: list[Move]) -> float | None:
        """The episode ended or was cut off. Return how much it changes the table, if known."""
        return None

    def commit(self) -> None:
        """Apply an update that `finish` only worked out. The stop rule drops the last one."""

    def policy(self, state: int) -> Row:
        """The four probabilities that are shown as π and judged by the exact check."""
        raise NotImplementedError("a learner needs a method policy(self, state)")

    def tables(self) -> dict[str, Table]:
        return {"π": Table(self.policy)}

    def explain(self, state: int) -> Explanation:
        return Explanation(f"S{state}", "This learner does not explain its updates.")

    def caution(self) -> str:
        """A warning that this learner does not suit this maze."""
        return ""

    def advice(self) -> str:
        """What to try, after a run that ended unsolved."""
        return ""
