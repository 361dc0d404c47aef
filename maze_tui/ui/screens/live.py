"""The main screen without its keys: it keeps the controller going, and its panes up to date."""

import asyncio
import math
import time
from contextlib import suppress
from dataclasses import replace

from textual.app import ComposeResult

from maze_tui.drawing.layout import plan, scrolled
from maze_tui.drawing.panes import PANES
from maze_tui.drawing.scene import Scene
from maze_tui.drawing.sheet import PLAIN
from maze_tui.errors import InputError, LearnerError
from maze_tui.ui import captions
from maze_tui.ui.controller import Controller
from maze_tui.ui.keys import Hint, footer
from maze_tui.ui.panes.scene_pane import ScenePane
from maze_tui.ui.screens.base import blank_sheet
from maze_tui.ui.screens.pages import HelpfulScreen


class LiveScreen(HelpfulScreen[None]):
    scene: Scene  # the one on show

    def __init__(self, controller: Controller) -> None:
        super().__init__()
        self.controller = controller
        self.panes = [ScenePane(part) for part in PANES]
        self._wake = asyncio.Event()
        self._answers_in_a_blur = False

    def compose(self) -> ComposeResult:
        yield from self.panes

    def on_mount(self) -> None:
        self.run_worker(self._keep_pace())

    def tell(self, text: str, style: str = PLAIN) -> None:
        self.controller.tell(text, style)

    def failed(self, error: InputError) -> None:
        self.controller.failed(error)

    async def _keep_pace(self) -> None:
        """Other screens hold the run, so that a dialog acts on the moment at which it opened."""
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
        delay = self.controller.tick(now)
        if self.controller.pacer.frame_due:
            self.redraw()
        return delay

    async def action_press(self, row: int, variant: int) -> None:
        """In a blur a key is answered at once. What takes time follows in the next frame."""
        self._answers_in_a_blur = self.controller.pacer.is_blurred
        await super().action_press(row, variant)
        self._answers_in_a_blur = False

    def redraw(self) -> None:
        if self.app.is_leaving:
            return
        self._wake.set()
        controller, pacer = self.controller, self.controller.pacer
        if pacer.is_jumping and not pacer.is_jumping_far and hasattr(self, "scene"):
            pacer.frame_due = False
            return
        is_quick = pacer.frame_due = self._answers_in_a_blur
        try:
            scene = controller.scene(self.app.size, is_quick)
            hints = captions.hints(pacer, controller.viewpoint, controller.final, scene.explanation)
            self._draw(scene, hints, is_quick)
        except LearnerError as error:
            self._draw(controller.broken_scene(error), ["back", "reset", "close"], is_quick=False)
        self.app.paint()

    def _draw(self, scene: Scene, hints: list[Hint], is_quick: bool) -> None:
        screen, now = blank_sheet(self.app), time.monotonic()
        scene = replace(scene, keys=footer(self.KEYS, [*hints, "help", "quit"]))
        rects = plan(scene, screen.width, screen.height, is_spelled_out=not screen.has_shapes)
        self.scene = scene = scrolled(scene, rects)
        self.controller.keep_scroll(scene)
        for pane in self.panes:
            if pane.part in rects:
                pane.draw(scene, rects[pane.part], screen, now, is_quick)
            else:
                pane.hide()
