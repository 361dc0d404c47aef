"""What the user has chosen to look at. None of it changes the run."""

from dataclasses import dataclass

from maze_tui.drawing.scene import Entry, Scene
from maze_tui.training.run import Run
from maze_tui.training.timeline import Timeline


@dataclass
class Viewpoint:
    view: str = ""  # the name of a table or an overlay; by default the learner's own table
    cursor: int | None = None
    wants_why: bool | None = None  # until the user says, it is open where there is room
    has_room_for_why: bool = False
    steering: bool = False
    history: Entry | None = None
    finding: int | None = None  # the one that was opened last
    condition: tuple[str, bool] = ("", False)  # the last one sought, and whether backward
    camera: tuple[int, int] = (0, 0)
    first_row: int = 0

    @property
    def why(self) -> bool:
        return self.has_room_for_why if self.wants_why is None else self.wants_why

    def toggle_why(self, timeline: Timeline) -> None:
        self.wants_why, self.history = not self.why, None
        if not self.why:
            self.cursor = None
        elif self.cursor is None and isinstance(timeline, Run) and len(timeline.maze.starts) == 1:
            self.cursor = timeline.maze.start

    def close(self) -> None:
        """One layer at a time."""
        if self.history:
            self.history = None
        else:
            self.cursor, self.wants_why = None, self.wants_why and None

    def subject(self, timeline: Timeline, scene: Scene) -> int:
        """The state that Why and the history are about. It holds still while the agent runs."""
        if scene.cursor is not None:
            return scene.cursor
        is_stepping = timeline.now.current or not isinstance(timeline, Run)
        if scene.last_move and is_stepping and scene.status != "running":
            return scene.last_move.state
        return scene.moves[0].state if scene.moves and not scene.plans else scene.world.start

    def carried_over(self, old: Timeline, new: Timeline) -> "Viewpoint":
        """As much of this as makes sense for another timeline."""
        kept = Viewpoint(wants_why=self.wants_why, condition=self.condition)
        if new.maze == old.maze:
            kept.cursor = self.cursor
        elif self.wants_why:
            kept.cursor = new.maze.start
        if new.title == old.title:
            kept.view = self.view
        kept.steering = self.steering and isinstance(new, Run) and not new.plans
        return kept
