"""A run as a Matplotlib animation: the agent walks some of its episodes, over their slides."""

import re
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import numpy as np
from matplotlib import rc_context
from matplotlib.animation import FuncAnimation
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.transforms import IdentityTransform

from maze_tui.drawing.lettering import lettering
from maze_tui.drawing.slide import slide_of
from maze_tui.training.timeline import Timeline
from maze_tui.world.layout import NOWHERE, layout_of

DOTS_PER_INCH = 60
FRAME_MILLISECONDS = 200  # as in the book
SLIDES, SLIDES_ALONE = 8, 16  # with an agent that walks on them, and without
MOST_MOVES, MOST_MOVES_BETWEEN = 40, 12  # of the first and the last episode, and of the others
AGENT, TRAIL = "#00af5f", "#00af5f40"
# Matplotlib's player fetches the font for its buttons from the web.
_BUTTONS = {"minus": "−", "fast-backward": "⏮", "step-backward": "⇤", "pause": "⏸", "plus": "+"}
_BUTTONS |= {"play": "▶", "play fa-flip-horizontal": "◀", "step-forward": "⇥", "fast-forward": "⏭"}


class _Frame(NamedTuple):
    """A slide's pixels, the agent's way over it so far, and a cell's width in pixels."""

    pixels: Any
    way: Any
    cell: float


class Animation(FuncAnimation):
    """The learning up to a timeline's present. In a notebook it is shown as a player."""

    def __init__(self, timeline: Timeline) -> None:
        frames = list(_frames(timeline.copy()))
        height, width = frames[-1].pixels.shape[:2]
        figure = Figure((width / DOTS_PER_INCH, height / DOTS_PER_INCH), DOTS_PER_INCH)
        slide, in_pixels = figure.figimage(frames[0].pixels), IdentityTransform()
        trail = Line2D([], [], color=TRAIL, solid_capstyle="round", transform=in_pixels)
        agent = Line2D([], [], color=AGENT, marker="o", transform=in_pixels)
        figure.add_artist(trail)
        figure.add_artist(agent)

        def show(frame: _Frame) -> tuple[()]:
            slide.set_data(frame.pixels)
            trail.set(data=frame.way.T, linewidth=0.2 * frame.cell)
            agent.set(data=frame.way[-1:].T, markersize=0.55 * frame.cell)
            return ()

        super().__init__(figure, show, frames, interval=FRAME_MILLISECONDS)
        self._draw_was_started = True  # or one that is never shown would warn

    def _repr_html_(self) -> str:
        with rc_context({"savefig.dpi": "figure", "animation.embed_limit": 100}):
            page = re.sub(r"<link [^>]*>", "", self.to_jshtml(default_mode="once"))
        return re.sub(r'<i class="fa fa-([^"]*)">\s*</i>', lambda i: _BUTTONS.get(i[1], "•"), page)

    def file(self, kind: str) -> bytes:
        """Return it as a "gif" or an "html" file."""
        if kind == "html":
            return f'<!DOCTYPE html>\n<meta charset="utf-8">\n{self._repr_html_()}'.encode()
        with TemporaryDirectory() as folder:
            self.save(path := Path(folder, "run.gif"), "pillow", dpi=DOTS_PER_INCH)
            return path.read_bytes()


def _frames(timeline: Timeline) -> Iterator[_Frame]:
    """Most is learnt early, so the episodes lie ever further apart. Of a long one, its end."""
    present, last = timeline.steps, timeline.episodes
    walks = layout_of(timeline.maze) is not None and not timeline.plans
    spread = np.geomspace(1, max(1, last), SLIDES if walks else SLIDES_ALONE)
    episodes = sorted({round(each) for each in spread.tolist()}) if last else []
    for episode in episodes:
        timeline.seek_episode(episode - 1)
        pixels, to_pixels = _slide(timeline)
        timeline.seek_episode(episode)
        most = MOST_MOVES if episode in (1, last) else MOST_MOVES_BETWEEN
        yield from _walk(timeline, pixels, to_pixels, most if walks else 0)
    timeline.seek(present)
    yield from _walk(timeline, *_slide(timeline), 0)


def _slide(timeline: Timeline) -> tuple[Any, Any]:
    """Return its pixels, and the function that finds a column and row among them."""
    with lettering():
        figure = slide_of(timeline)
        figure.set_dpi(DOTS_PER_INCH)
        (canvas := FigureCanvasAgg(figure)).draw()  # type: ignore[no-untyped-call]
    return np.array(canvas.buffer_rgba()), figure.axes[0].transData.transform  # type: ignore[no-untyped-call]


def _walk(timeline: Timeline, pixels: Any, to_pixels: Any, most: int) -> Iterator[_Frame]:
    layout, moves = layout_of(timeline.maze), timeline.position.previous[-most:]
    if not (layout and most and moves):
        yield _Frame(pixels, np.zeros((0, 2)), 0)
        return
    cells = [layout.cell_of(moves[0].state), *map(layout.reached, moves)]
    way = to_pixels([layout.grid.position(cell)[::-1] for cell in cells if cell != NOWHERE])
    side = float(np.ptp(to_pixels([(0, 0), (1, 0)])[:, 0]))
    begin = 0
    for at in range(len(way)):
        if at and abs(way[at] - way[at - 1]).sum() > 1.5 * side:  # a jump leaves no trail
            begin = at
        yield _Frame(pixels, way[begin : at + 1], side)
