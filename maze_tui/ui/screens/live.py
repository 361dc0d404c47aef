"""The main screen without its keys: it keeps the controller going, and its panes up to date."""

import asyncio
import math
import time
from contextlib import suppress
from dataclasses import replace

from textual.app import ComposeResult
from textual.widget import Widget

from maze_tui.drawing.layout import LayoutRequest, request_layout
from maze_tui.drawing.maze import looking_at
from maze_tui.drawing.panes import PANES
from maze_tui.drawing.scene import Scene
from maze_tui.drawing.table import first_row_of
from maze_tui.drawing.text_buffer import PLAIN
from maze_tui.errors import InputError, LearnerError
from maze_tui.ui import captions
from maze_tui.ui.controller import Controller
from maze_tui.ui.keys import FooterHint, footer
from maze_tui.ui.scene_panes import MapPane, ScenePane
from maze_tui.ui.screens.base import blank_buffer
from maze_tui.ui.screens.pages import ScreenWithHelp

TEXT_PANES = ("header", "caption", "footer")  # they answer a key, and are cheap
# Seconds between two drawings: at a high speed, and while the agent walks a recent episode.
INTERVALS_AT_HIGH_SPEED = {"curve": 0.7, "map": 0.4}
INTERVALS_IN_A_LAPSE = {"curve": 0.7, "table": 0.35, "why": 0.7}
GLIDE_STAGES, GLIDE_SECONDS = 3, 0.055  # for each stage
LINK_POLL_SECONDS = 0.01


class LiveScreen(ScreenWithHelp[None]):
    """The panes of the main screen, and the loop that advances and redraws them."""

    DEFAULT_CSS = """
    #body, #side, #map, #table, #curve, #why, #history, #script { width: 1fr; height: 1fr; }
    #body, #notes, #caption, #problem { margin: 0 1; }
    #body { align-horizontal: center; }
    #side { max-width: 140; }
    """
    scene: Scene  # the one on show

    def __init__(self, controller: Controller) -> None:
        super().__init__()
        self.controller, self.map = controller, MapPane("map")
        self.panes = {name: ScenePane(name) for name in PANES} | {"map": self.map}
        self._boxes: dict[str, Widget] = {}
        self._request: tuple[LayoutRequest, object] | None = None  # and the screen's size
        self._wake = asyncio.Event()
        self._answers_at_once = False
        self._glide_stage, self._glide_at = GLIDE_STAGES, math.inf

    def compose(self) -> ComposeResult:
        def box(name: str, *inside: str) -> Widget:
            widgets = self.panes | self._boxes
            self._boxes[name] = Widget(*(widgets[each] for each in inside), id=name)
            return self._boxes[name]

        box("side", "table", "curve")
        box("script", "source", "output")
        yield self.panes["header"]
        yield box("body", "map", "side")
        yield box("notes", "why", "history", "script")
        yield from (self.panes[name] for name in ("problem", "caption", "footer"))

    def on_mount(self) -> None:
        self.run_worker(self._keep_pace())

    def show_notice(self, text: str, style: str = PLAIN) -> None:
        self.controller.show_notice(text, style)

    def failed(self, error: InputError) -> None:
        self.controller.failed(error)

    async def _keep_pace(self) -> None:
        """Tick for ever. Other screens hold the run, so a dialog acts on the step it opened at."""
        while True:
            now = time.monotonic()
            if now < self.app.busy_until:
                await asyncio.sleep(self.app.busy_until - now)
                continue
            delay = self._tick(now) if self.is_active else math.inf
            self._wake.clear()
            if delay <= 0:
                await asyncio.sleep(0)
                continue
            with suppress(asyncio.TimeoutError):
                await asyncio.wait_for(self._wake.wait(), delay if delay < math.inf else None)

    def _tick(self, now: float) -> float:
        pacer = self.controller.pacer
        if pacer.shows_every_move and self.app.is_frame_waiting:  # on a slow link
            return LINK_POLL_SECONDS
        delay = self.controller.tick(now)
        if pacer.frame_due:
            self.redraw()
        elif now >= self._glide_at:
            self._glide(self._glide_stage + 1)
            self.app.paint()
        return min(delay, self._glide_at - now)

    def _glide(self, stage: int) -> None:
        self._glide_stage = stage
        self._glide_at = time.monotonic() + GLIDE_SECONDS if stage < GLIDE_STAGES else math.inf
        self.map.show_agent(stage / GLIDE_STAGES)

    async def action_press(self, row: int, variant: int) -> None:
        """Act on a key. At high speed it is answered at once, and the rest drawn next frame."""
        self._answers_at_once = self.controller.pacer.is_skipping_frames
        await super().action_press(row, variant)
        self._answers_at_once = False

    def redraw(self) -> None:
        if self.app.is_leaving:
            return
        self._wake.set()
        controller, pacer = self.controller, self.controller.pacer
        if pacer.is_jumping and not pacer.is_jumping_far and hasattr(self, "scene"):
            pacer.frame_due = False
            return
        is_quick = pacer.frame_due = self._answers_at_once
        try:
            scene = controller.next_scene(is_quick)
            hints = captions.hints(
                pacer, controller.view_state, controller.final, controller.script is not None
            )
            self._draw(scene, hints, is_quick)
        except LearnerError as error:
            self._draw(controller.broken_scene(error), ["back", "reset", "close"], is_quick=False)
        self.app.paint()

    def _draw(self, scene: Scene, hints: list[FooterHint], is_quick: bool) -> None:
        """Draw the panes. A quick frame has only the words, and the rest follows in the next."""
        screen, now, earlier = (
            blank_buffer(self.app),
            time.monotonic(),
            getattr(self, "scene", None),
        )
        request = request_layout(scene, screen)
        has_moved = self._request != (request, self.app.size)
        if has_moved:
            self._lay_out(request)
        self.scene = scene = self._scrolled(
            scene, request, footer(self.KEYS, [*hints, "help", "quit"])
        )
        pacer = self.controller.pacer
        rests: dict[str, float] = {}
        if scene.is_skipping_frames:
            rests = INTERVALS_AT_HIGH_SPEED
        elif pacer.is_skipping_frames:
            rests = INTERVALS_IN_A_LAPSE
        if not is_quick:
            self._glide_at = math.inf
        for name, pane in self.panes.items():
            if is_quick and not has_moved and name not in TEXT_PANES:
                pane.rest_until = 0.0
            elif pane.size and (has_moved or name not in rests or now >= pane.rest_until):
                pane.draw(scene, screen.part(*pane.size))
                pane.rest_until = now + rests.get(name, 0.0)
                if pane is self.map:
                    is_gliding = not is_quick and self._may_glide(earlier, scene)
                    self._glide(1 if is_gliding else GLIDE_STAGES)

    def _may_glide(self, earlier: Scene | None, scene: Scene) -> bool:
        """Return whether to animate: from one move to the very next, if the link has room."""
        return (
            earlier is not None
            and earlier.walked_episode == scene.walked_episode
            and earlier.move_count + 1 == scene.move_count
            and self.map.picture.can_glide
            and self.controller.pacer.has_time_to_glide
            and self.app.has_spare_bandwidth
        )

    def _scrolled(self, scene: Scene, request: LayoutRequest, keys: list[tuple[str, str]]) -> Scene:
        """Return `scene` with its map and table moved, if need be, to keep the focus in sight."""
        view_state, has_places = self.controller.view_state, False
        if request.window:
            self.map.window = looking_at(scene, request.window)
            view_state.camera = self.map.window.camera
            has_places = request.window.has_places
        view_state.source_height = request.heights.get("source") or 0
        scene = replace(scene, keys=keys, has_places=has_places)
        if size := self.panes["table"].size:
            view_state.first_row = first_row_of(scene, *size)
        return scene

    def _lay_out(self, request: LayoutRequest) -> None:
        """Give each pane what it needs. The CSS shares out the rest."""
        self._request, widgets = (request, self.app.size), self.panes | self._boxes
        for name, widget in widgets.items():
            height = request.heights.get(name, 0)
            widget.display = height != 0
            widget.styles.height = height or None
            widget.styles.width = request.widths.get(name)
        for name, box in self._boxes.items():
            box.styles.layout = "horizontal" if name in request.rows else "vertical"
        self.app.lay_out_now(self, self._boxes.values())
