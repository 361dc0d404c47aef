"""What the main screen shows of a run. It holds no learning state and no clock."""

from dataclasses import dataclass, field

from maze_tui.drawing.old.maze import Camera
from maze_tui.learners.planner import Planner
from maze_tui.training.run import Run
from maze_tui.training.verdict import Verdict
from maze_tui.world.mdp import Move

TRAIL_MOVES = 400


@dataclass
class Scene:
    run: Run
    view: str = ""  # the name of a learner's table, or of an overlay
    verdict: Verdict | None = None  # on a large maze it lags behind the run
    status: str = "paused"
    pace: str = ""
    cursor: int | None = None
    why: bool = False
    steering: bool = False
    replayed: int | None = None  # how many of the last episode's moves to show, if not all
    blurred: bool = False  # too fast for the eye to follow single moves
    follows: bool = True  # whether the view of a large maze keeps up with the agent
    message: tuple[str, str] = ("", "")  # text and style
    keys: list[tuple[str, str]] = field(default_factory=list)
    camera: Camera = field(default_factory=Camera)
    first_row: int = 0  # of the table

    def __post_init__(self) -> None:
        self.view = self.view or self.run.learner.first_table

    @property
    def plans(self) -> bool:
        return isinstance(self.run.learner, Planner)

    @property
    def went_wrong(self) -> bool:
        return self.status == "stopped" and self.run.stopped_by in ("stall", "limit")

    @property
    def move_count(self) -> int:
        """Moves on show. A finished episode stays until the next one's first move."""
        return len(self.run.now.latest) if self.replayed is None else self.replayed

    @property
    def recent_moves(self) -> list[Move]:
        count = self.move_count
        return self.run.now.latest[max(0, count - TRAIL_MOVES) : count]

    @property
    def last_move(self) -> Move | None:
        count = self.move_count
        return self.run.now.latest[count - 1] if count else None

    @property
    def episode(self) -> int:
        """The number of the episode on show."""
        is_new = bool(self.run.now.current) or not (self.move_count or self.run.stopped_by)
        return self.run.episodes + is_new

    @property
    def agent(self) -> int:
        move = self.last_move
        if move is None:
            return self.run.maze.start
        return move.state if self.plans else move.next_state

    @property
    def focus(self) -> int:
        return self.agent if self.cursor is None else self.cursor
