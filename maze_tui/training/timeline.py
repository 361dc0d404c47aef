"""What the screen shows and a debugger steps through: a live run, or a recorded script."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple, Protocol

from maze_tui.learners.base import Learner
from maze_tui.learners.updates import Explanation, Table, Update
from maze_tui.training.curve import Curve
from maze_tui.training.evaluation.verdict import Verdict
from maze_tui.training.history import Branch
from maze_tui.training.probes import Condition, Probe, Samples
from maze_tui.training.setting_labels import SettingLabel
from maze_tui.training.stepping import UNLIMITED
from maze_tui.training.storage.archive import Archive
from maze_tui.world.mdp import Move, World


class AgentPosition(Protocol):
    """Where the agent stands, and how it came there."""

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
    def visits(self) -> Sequence[int]:
        """How often it has moved from each state."""


class SourceLine(NamedTuple):
    """A statement of a script, in pieces. Each has its code, and perhaps its value."""

    file: str
    number: int
    pieces: Sequence[tuple[str, str]]
    is_marked: bool = False  # by a finding
    aside: str = ""  # to follow the values, if there is room


class SourceLines(NamedTuple):
    """The statements that worked out one write, the write last."""

    lines: Sequence[SourceLine]
    caption: str


class Bookmark(NamedTuple):
    """A finding about a script, at the step where it shows."""

    step: int
    state: int | None
    message: str
    is_bug: bool
    is_of_world: bool


class Timeline(ABC):
    """A sequence of moves with a present. Time is counted in steps: the moves made so far.

    Reading a property never replays. A method that may replay takes `max_steps`, the most that
    it may do in one call, and returns whether it is done.
    """

    can_change = False  # by steering, other settings, another world or another seed
    are_moves_guessed = False  # from the order of the writes, which may come later
    counts_updates = False  # in place of episodes and moves, which are not known
    is_growing = False  # its script is still running
    seed: int | None = None

    # What it is

    @property
    @abstractmethod
    def title(self) -> str:
        """The learner's name, or the script's."""

    @property
    @abstractmethod
    def maze(self) -> World:
        """The world in force."""

    @property
    @abstractmethod
    def setting_labels(self) -> list[SettingLabel]: ...

    @property
    def learner_class(self) -> type[Learner] | None:
        return None

    @property
    def plans(self) -> bool:
        """Whether its episodes are sweeps, and its moves backups."""
        return bool(self.learner_class and self.learner_class.plans)

    @property
    def learns(self) -> bool:
        return self.learner_class is None or self.learner_class.learns

    @property
    def table_names(self) -> Mapping[str, str]:
        """What a script calls its tables."""
        return {}

    @property
    def user_files(self) -> Collection[str]:
        """The user's source files that run when it advances."""
        return ()

    # Where it stands

    @property
    @abstractmethod
    def position(self) -> AgentPosition: ...

    @property
    @abstractmethod
    def steps(self) -> int: ...

    @property
    @abstractmethod
    def episodes(self) -> int:
        """How many are finished."""

    @property
    @abstractmethod
    def frontier(self) -> int:
        """The furthest step reached."""

    @property
    @abstractmethod
    def curve(self) -> Curve:
        """The finished episodes. After a rewind, it reaches past the present."""

    @property
    @abstractmethod
    def stopped_by(self) -> str | None: ...

    @property
    @abstractmethod
    def cache_key(self) -> object:
        """A value that equals an earlier one only if nothing has changed since."""

    # What only some timelines have

    @property
    def branches(self) -> Sequence[Branch]:
        return ()

    @property
    def event_episodes(self) -> Sequence[int]:
        """The episodes, so far, in which the settings or the world changed."""
        return ()

    @property
    def is_steered(self) -> bool:
        """Whether the user chose the last move."""
        return False

    @property
    def stop_threshold(self) -> float | None:
        """The change in an episode below which the learner stops, if it stops by that."""
        return None

    @property
    def needs_recovery(self) -> bool:
        """Whether an error in a move may have left the tables half changed."""
        return False

    @property
    def bookmarks(self) -> Sequence[Bookmark]:
        return ()

    @property
    def output(self) -> Sequence[str]:
        """The lines that a script has printed by now."""
        return ()

    @property
    def summary(self) -> str:
        """A few sentences on a script as a whole."""
        return ""

    def source_at(self, state: int | None = None, step: int | None = None) -> SourceLines | None:
        """Return how a script worked out its last write (to `state`), by now or by `step`."""
        return None

    def caution(self) -> str:
        """Return a warning that the learner does not suit the world."""
        return ""

    @abstractmethod
    def copy(self) -> "Timeline":
        """Return an independent timeline that stands at the same step."""

    def lookahead(self) -> "Timeline | None":
        """Return a copy that may run ahead unseen, to find the end, if one is cheap to have."""
        return None

    # What has been learnt

    @abstractmethod
    def tables(self) -> dict[str, Table]:
        """Return the tables, the main one first. "π" is always there."""

    @abstractmethod
    def verdict(self) -> Verdict | None:
        """Return the exact check of a copy of the policy, if the world's table is known."""

    def prepare_updates(self, max_steps: int = UNLIMITED) -> bool:
        """Do the replay that `Table.before`, `updates` and `explain` need."""
        return True

    @abstractmethod
    def updates(self) -> Sequence[Update]:
        """Return what the last move wrote."""

    @abstractmethod
    def explain(self, state: int) -> Explanation:
        """Return why the numbers of `state` last changed."""

    @abstractmethod
    def to_archive(self) -> Archive: ...

    # Moving

    @abstractmethod
    def advance(self, moves: int = UNLIMITED, until_episode: int = UNLIMITED) -> None:
        """Go on for `moves`, or until `until_episode` is finished, or to the stop."""

    @abstractmethod
    def seek(self, step: int, max_steps: int = UNLIMITED) -> bool:
        """Go back or forward to just after `step` moves, or to the stop if that is sooner."""

    @abstractmethod
    def seek_episode(self, episodes: int, max_steps: int = UNLIMITED) -> bool:
        """Go to the end of an episode. 0 is the start."""

    def recover(self, max_steps: int = UNLIMITED) -> bool:
        """Replay up to the move that failed, if one did."""
        return True

    @abstractmethod
    def sample(self, probes: Collection[Probe], first: int, last: int, max_steps: int) -> Samples:
        """Read `probes` from step `first` on, toward `last`, and stay at the present.

        It may cover only some of those steps or, while it replays up to `first`, none.
        """

    def look_for(self, condition: Condition, max_steps: int) -> int | None:
        """Go on by some moves, but not past a step at which `condition` holds. Return that."""
        samples = self.sample(condition.probes, self.steps, self.frontier, max_steps)
        matches = condition.steps_in(samples)
        self.seek(int(matches[0]) if len(matches) else samples.last)
        return self.steps if len(matches) else None
