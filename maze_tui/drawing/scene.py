"""All that the main screen shows at one moment. The controller makes it; panes only read it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from maze_tui.language import _
from maze_tui.learners.updates import Entry, Explanation, Row, Table, Update
from maze_tui.training.curve import Curve
from maze_tui.training.evaluation.verdict import Verdict
from maze_tui.training.setting_labels import SettingLabel
from maze_tui.training.timeline import SourceLines, Timeline
from maze_tui.world.layout import layout_of
from maze_tui.world.mdp import Move, World

TRAIL_MOVES = 400


class HistoryView(NamedTuple):
    """One entry of a table, and the writes to it that have been found so far."""

    entry: Entry
    writes: Sequence[Update]
    selected: int = 0


class StopThreshold(NamedTuple):
    """The change in an episode below which the learner stops."""

    name: str  # of the change that each episode makes, as it is shown
    threshold: float


@dataclass(frozen=True, eq=False)
class Scene:
    """The data of one frame. It shares the timeline's tables, so draw it before that moves on."""

    # The timeline's, as `of` reads them.
    world: World
    title: str
    seed: int | None
    setting_labels: Sequence[SettingLabel]
    plans: bool
    tables: Mapping[str, Table]  # empty if there is a `problem`
    curve: Curve
    episodes: int  # how many are finished
    episode: int  # the number of the one on show
    moves: Sequence[Move]  # of that episode
    move_count: int  # how many of them are on show
    state: int  # where the next move starts
    visits: Sequence[int]
    stop_threshold: StopThreshold | None = None  # only where a small change stops the learner
    branches: Sequence[tuple[Sequence[int], Sequence[float]]] = ()  # curves of abandoned futures
    events: Sequence[int] = ()  # episodes in which the settings or the world changed
    counts_updates: bool = False
    source: SourceLines | None = None
    table_names: Mapping[str, str] = field(default_factory=dict)  # a script's own
    noted: Sequence[int] = ()  # the states that notes on a script's world speak of

    # Worked out by the controller.
    verdict: Verdict | None = None  # on a large maze it lags behind
    explanation: Explanation | None = None  # of `focus`
    shows_changes: bool = False  # whether ▲▼ are drawn
    is_skipping_frames: bool = False  # too fast for the eye to follow single moves
    recent_episode: int = 0  # the number of the one that `moves` are from, if training is ahead
    chosen_from: tuple[str, Row] | None = None  # a table, and its row when the last move was chosen
    is_steered: bool = False  # whether the user chose that move
    problem: str = ""  # why the learner's tables cannot be read
    output: Sequence[str] = ()
    history: HistoryView | None = None

    # The words around the picture.
    status: str = "paused"  # or "running", "solved", "stopped"
    local_title: str = ""  # what the learner is called in the reader's language, if not English
    pace: str = ""
    invitation: str = ""  # to press w
    message: tuple[str, str] = ("", "")  # text and style
    keys: Sequence[tuple[str, str]] = ()

    # Chosen by the user.
    view: str = ""  # one of `view_names`; by default the learner's own table
    cursor: int | None = None
    why: bool = False
    shows_agent: bool = True
    follows: bool = True  # whether the view of a large maze keeps up with the agent
    camera: tuple[int, int] = (0, 0)  # the first row and column on show
    first_row: int = 0  # of the table
    source_height: int = 0  # the most lines that `source` has had, so that the picture holds still
    has_places: bool = False  # cells are too small for names, so they go by row and column

    @classmethod
    def of(cls, timeline: Timeline, replayed: int | None = None, **rest: Any) -> "Scene":
        """Read a timeline.

        `replayed` is how many of the last episode's moves to show, if not all.
        """
        position = timeline.position
        # A finished episode stays on show until the next one's first move.
        moves = position.current or position.previous
        is_new = bool(position.current) or not (moves or timeline.stopped_by)
        return cls(
            world=timeline.maze,
            title=timeline.title,
            seed=timeline.seed,
            setting_labels=timeline.setting_labels,
            plans=timeline.plans,
            tables={} if rest.get("problem") else timeline.tables(),
            curve=timeline.curve,
            episodes=timeline.episodes,
            episode=timeline.episodes + is_new,
            moves=moves,
            move_count=len(moves) if replayed is None else min(replayed, len(moves)),
            state=position.state,
            visits=position.visits,
            stop_threshold=_stop_threshold_of(timeline),
            branches=timeline.branches,
            events=timeline.event_episodes,
            source=timeline.source_at(rest.get("cursor")),
            counts_updates=timeline.counts_updates,
            table_names=timeline.table_names,
            noted=[b.state for b in timeline.bookmarks if b.is_of_world and b.state is not None],
            **rest,
        )

    @property
    def walked_episode(self) -> int:
        """The number of the episode that `moves` are from."""
        return self.recent_episode or self.episode

    @property
    def recent_moves(self) -> Sequence[Move]:
        return self.moves[max(0, self.move_count - TRAIL_MOVES) : self.move_count]

    @property
    def last_move(self) -> Move | None:
        return self.moves[self.move_count - 1] if self.move_count else None

    @property
    def agent(self) -> int:
        move = self.last_move
        if move is None:
            return self.moves[0].state if self.moves else self.state
        return move.state if self.plans else move.next_state

    @property
    def focus(self) -> int:
        """The state to keep in sight. In Taxi it picks the map, and a terminal state has none."""
        if self.cursor is not None:
            return self.cursor
        move, layout = self.last_move, layout_of(self.world)
        is_delivered = move and move.ended and layout and layout.taxi_task(move.state)
        return move.state if move and is_delivered else self.agent


def _stop_threshold_of(timeline: Timeline) -> StopThreshold | None:
    learner, threshold = timeline.learner_class, timeline.stop_threshold
    if learner is None or threshold is None:
        return None
    return StopThreshold(_(learner.change_name), threshold)
