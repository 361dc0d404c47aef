"""A widget that shows ready-made lines, cheaply enough to be redrawn for every move."""

from collections.abc import Sequence
from functools import lru_cache

from rich.segment import Segment
from rich.style import Style
from textual.geometry import Region
from textual.strip import Strip
from textual.widget import Widget

from maze_tui.ui.terminal.internals import FrameApp

PaneLine = Sequence[tuple[str, str]]  # text, and a Rich style


@lru_cache(maxsize=1024)
def _strip(line: tuple[tuple[str, str], ...], width: int) -> Strip:
    """Return the very same strip for the same line, by which a frame knows its unchanged rows."""
    segments = [Segment(text, Style.parse(style or "none")) for text, style in line]
    return Strip(segments).adjust_cell_length(width, Style.null())


class Pane(Widget):
    """A widget that draws its lines and nothing else: CSS gives it no border, padding or colour."""

    ALLOW_SELECT = False
    app: FrameApp

    def __init__(self, id: str | None = None) -> None:
        super().__init__(id=id)
        self.lines: Sequence[PaneLine] = []

    def show(self, lines: Sequence[PaneLine]) -> None:
        """Take new lines. Once every pane has its own, call `app.paint()`."""
        if lines != self.lines:
            self.lines = list(lines)
            if not (self.app.takes_frames and self.is_attached and self.screen.is_active):
                self.refresh()

    def render_lines(self, crop: Region) -> list[Strip]:
        lines, (left, right) = self.lines, crop.column_span
        strips = [_strip(tuple(lines[y]) if y < len(lines) else (), right) for y in crop.line_range]
        return [strip.crop(left, right) for strip in strips] if left else strips
