"""What the user has chosen to look at. None of it changes the run."""

from dataclasses import dataclass

from maze_tui.drawing.scene import HistoryView, Scene
from maze_tui.training.timeline import Timeline


@dataclass
class ViewState:
    """The view, the cursor, the open panes and the scroll positions."""

    view: str = ""  # the name of a table or an overlay; by default the learner's own table
    cursor: int | None = None
    why: bool = False
    steering: bool = False
    history: HistoryView | None = None
    finding: int | None = None  # the one that was opened last
    condition: tuple[str, bool] = ("", False)  # the last one sought, and whether backward
    camera: tuple[int, int] = (0, 0)
    first_row: int = 0
    source_height: int = 0

    def toggle_why(self) -> None:
        self.why, self.history = not self.why, None
        if not self.why:
            self.cursor = None

    def close(self) -> None:
        """Close the uppermost of what is open."""
        if self.history:
            self.history = None
        else:
            self.cursor, self.why = None, False

    def subject(self, timeline: Timeline, scene: Scene, is_skipping_frames: bool = False) -> int:
        """The state that Why and the history are about: the one that the last move taught."""
        if scene.cursor is not None:
            return scene.cursor
        if is_skipping_frames or not scene.last_move:  # it holds still
            return scene.world.start
        # Sarsa learns one move late.
        taught = [update.state for update in timeline.updates()] if scene.shows_changes else []
        return (
            taught[0] if taught and scene.last_move.state not in taught else scene.last_move.state
        )

    def carried_over(self, old: Timeline, new: Timeline, asks_why_add: bool) -> "ViewState":
        """Return as much of this as makes sense for another timeline."""
        kept = ViewState(why=self.why and not asks_why_add, condition=self.condition)
        if new.maze == old.maze:
            kept.cursor = self.cursor
        if new.title == old.title:
            kept.view = self.view
        kept.steering = self.steering and new.can_change and not new.plans
        return kept
