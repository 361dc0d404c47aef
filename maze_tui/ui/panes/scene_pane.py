"""One pane of a scene, redrawn no more often than is worth the time and the bytes."""

from maze_tui.drawing.layout import Rect
from maze_tui.drawing.panes import PANES
from maze_tui.drawing.scene import Scene
from maze_tui.drawing.sheet import Sheet
from maze_tui.ui.terminal import Pane

WORDS = ("header", "message", "footer")  # they answer a key, and are cheap
BLURRED_SECONDS = {"curve": 0.7, "maze": 0.5}  # between drawings, while the run is a blur
SMALL_WORLD = 100  # states; such a maze is drawn in every frame


class ScenePane(Pane):
    def __init__(self, part: str) -> None:
        super().__init__()
        self.part = part
        self._rect: Rect | None = None
        self._rest_until = 0.0

    def hide(self) -> None:
        self._rect = None
        self.place(0, 0, 0, 0)

    def draw(self, scene: Scene, rect: Rect, screen: Sheet, now: float, is_quick: bool) -> None:
        """In a quick frame only the words are drawn. The rest follows in the next."""
        if is_quick and self.part not in WORDS:
            self._rest_until = 0.0
        is_resting = scene.blurred and now < self._rest_until
        if rect == self._rect and (is_resting or (is_quick and self.part not in WORDS)):
            return
        PANES[self.part](sheet := screen.part(rect.width, rect.height), scene)
        self.place(*rect)
        self.show(sheet.lines)
        is_small = self.part == "maze" and scene.world.cells <= SMALL_WORLD
        rest = 0.0 if is_small else BLURRED_SECONDS.get(self.part, 0.0)
        self._rect, self._rest_until = rect, now + rest
