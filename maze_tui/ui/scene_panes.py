"""The panes of a scene, each redrawn no more often than is worth the time and the bytes."""

from maze_tui.drawing.board import centred
from maze_tui.drawing.maze import MapPicture
from maze_tui.drawing.panes import PANES
from maze_tui.drawing.scales import Window
from maze_tui.drawing.scene import Scene
from maze_tui.drawing.text_buffer import TextBuffer
from maze_tui.ui.terminal import Pane


class ScenePane(Pane):
    """A pane whose id names what it shows. At high speed it rests between two drawings."""

    def __init__(self, id: str) -> None:
        super().__init__(id=id)
        self.rest_until = 0.0

    def draw(self, scene: Scene, buffer: TextBuffer) -> None:
        PANES[self.id or ""](buffer, scene)
        self.show(buffer.lines)


class MapPane(ScenePane):
    """The map, on which the agent can be moved with no new scene."""

    window: Window
    picture: MapPicture

    def draw(self, scene: Scene, buffer: TextBuffer) -> None:
        """Draw all but the agent. Nothing shows until `show_agent`."""
        self._buffer, self.picture = buffer, MapPicture(buffer, scene, self.window)

    def show_agent(self, progress: float) -> None:
        """Show the map, with the agent so far through its last move."""
        self.show(centred(self.picture.lines(progress), self.window.size[0], self._buffer))
