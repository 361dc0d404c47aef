"""What the screen shows and a debugger steps through: a live run, or a recorded script."""

import sys
from collections.abc import Sequence
from typing import NamedTuple, Protocol

from maze_tui.learners.updates import Explanation, Table, Update
from maze_tui.training.curve import Curve
from maze_tui.training.judging.verdict import Verdict
from maze_tui.training.storage.archive import Archive
from maze_tui.world.mdp import Move, World

ENDLESS = sys.maxsize


class Fact(NamedTuple):
    """A setting, as the header shows it."""

    text: str
    is_unusual: bool  # the user or the maze chose it, so it must not be left out


class Position(Protocol):
    """Where the agent stands."""

    @property
    def state(self) -> int:
        """Where the next move starts."""

    @property
    def current(self) -> Sequence[Move]:
        """The moves of the episode under way."""

    @property
    def previous(self) -> Sequence[Move]:
        """The moves of the last finished episode."""

    @property
    def visits(self) -> Sequence[int]: ...


class Timeline(Protocol):
    """Time is counted in steps: the moves made since the beginning."""

    @property
    def maze(self) -> World:
        """The world in force."""

    @property
    def title(self) -> str:
        """The learner's name, or the script's."""

    @property
    def seed(self) -> int | None: ...

    @property
    def facts(self) -> list[Fact]: ...

    @property
    def plans(self) -> bool:
        """Whether its episodes are sweeps, and its moves backups."""

    @property
    def now(self) -> Position: ...

    @property
    def steps(self) -> int: ...

    @property
    def episodes(self) -> int:
        """How many are finished."""

    @property
    def frontier(self) -> int:
        """The furthest step reached."""

    @property
    def curve(self) -> Curve:
        """After a rewind, it reaches past the present."""

    @property
    def stopped_by(self) -> str | None: ...

    @property
    def stamp(self) -> object:
        """Equal to an earlier stamp only if nothing has changed since."""

    def tables(self) -> dict[str, Table]:
        """The learner's own table first. "π" is always there. Calling `before` may replay."""

    def prepare_updates(self, effort: int) -> bool:
        """Do `effort` moves of the replay that updates and Why need. If False, call it again."""

    def updates(self) -> Sequence[Update]:
        """What the last move wrote. It may replay, unless moves are being made one by one."""

    def explain(self, state: int) -> Explanation:
        """Why the numbers of `state` last changed. It may replay."""

    def verdict(self) -> Verdict | None:
        """The exact check, of a copy of the policy. None if the world's table is not known."""

    def copy(self) -> "Timeline":
        """One that moves independently."""

    def to_archive(self) -> Archive: ...

    def advance(self, moves: int = ENDLESS, until_episode: int = ENDLESS) -> None: ...

    def seek(self, step: int, effort: int = ENDLESS) -> bool:
        """Go to just after `step` moves, by at most `effort`. If False, call it again."""

    def seek_episode(self, episodes: int, effort: int = ENDLESS) -> bool: ...
