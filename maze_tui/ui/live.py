"""The main screen: it keeps the pacer going, and draws the state that it finds."""

import asyncio
import math
import time
from collections.abc import Callable
from contextlib import suppress

from maze_tui.drawing.old.main_screen import draw_broken, draw_main_screen
from maze_tui.drawing.old.scene import Scene
from maze_tui.drawing.sheet import BAD, FAINT, Sheet
from maze_tui.errors import InputError, LearnerError
from maze_tui.training.run import Run
from maze_tui.ui import captions
from maze_tui.ui.canvas import CanvasScreen
from maze_tui.ui.judge import Judge
from maze_tui.ui.pacer import BOOK_SPEED, Pacer

# While the run is a blur, these parts are redrawn only so often: they cost the most bytes.
SLOW_PARTS = {"curve": 0.7, "maze": 0.5, "why": 1.0}


class LiveScreen(CanvasScreen[None]):
    def __init__(self, run: Run, speed: float, paused: bool) -> None:
        super().__init__()
        self.has_fast_forwarded = self._is_hasty = False
        self._wake = asyncio.Event()
        self._show(Scene(run), speed, paused)

    def _show(self, scene: Scene, speed: float, paused: bool) -> None:
        self.scene, self.pacer, self.judge = scene, Pacer(scene, speed, paused), Judge(scene)
        self._parts: dict[str, tuple[float, Sheet]] = {}
        self._broken: object = None  # the moment at which the learner could not be drawn

    def begin(self, run: Run, paused: bool) -> None:
        """Put another run on show. The old one is saved first."""
        old = self.scene
        if old.run.history.frontier:
            self.app.save()
        self.app.keeper.follow(run)
        scene = Scene(run, why=old.why)
        if run.maze == old.run.maze:
            scene.cursor = old.cursor
        elif old.why:
            scene.cursor = run.maze.start
        if run.spec.kind is old.run.spec.kind:
            scene.view = old.view
        scene.steering = old.steering and not scene.plans
        self._show(scene, self.pacer.speed, paused or scene.steering)

    def on_mount(self) -> None:
        self.caution()
        self.run_worker(self._keep_pace())

    def caution(self) -> None:
        if not self.notice[0]:
            self.tell(self.scene.run.learner.caution(), FAINT)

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
        pacer, verdict = self.pacer, self.scene.verdict
        try:
            delay = pacer.tick(now)
            if not (self.judge.is_instant or self._broken == pacer.run.stamp):
                delay = min(delay, self.judge.update(pacer.is_running or pacer.is_seeking))
        except InputError as error:
            self.failed(error)
            self._broken, pacer.frame_due, delay = pacer.run.stamp, True, 0.0
        if pacer.frame_due or (verdict is not self.scene.verdict and not pacer.is_blurred):
            pacer.frame_due = False
            self.redraw()
        return delay

    def failed(self, error: InputError) -> None:
        super().failed(error)
        if isinstance(error, LearnerError) or self.pacer.is_seeking:
            self.pacer.halt()

    def redraw(self) -> None:
        self._wake.set()
        if not self.pacer.is_unseen:
            super().redraw()

    def draw(self, sheet: Sheet) -> None:
        scene, run = self.scene, self.scene.run
        if run.diverged:
            run.diverged = False
            self.tell(
                "The replay went another way, so this is a new branch. The learner's code has "
                "changed, or it draws random numbers from somewhere other than self.rng.",
                BAD,
            )
        try:
            with run.blaming_learner():
                if self.judge.is_instant:
                    self.judge.update(is_moving=False)
                self._describe(scene)
                draw_main_screen(sheet, scene, self._reuse)
        except LearnerError as error:
            self.pacer.halt()
            scene.status, scene.pace = "paused", "error"
            draw_broken(sheet, scene, str(error))

    async def action_press(self, action: str) -> None:
        """A key that ends a blur is answered at once. The slow parts follow in the next frame."""
        self._is_hasty = self.scene.blurred
        await super().action_press(action)
        self.pacer.frame_due, self._is_hasty = self._is_hasty, False
        self._parts.clear()

    def _reuse(self, name: str, sheet: Sheet, draw: Callable[[Sheet], None]) -> Sheet:
        now = time.monotonic()
        drawn_at, old = self._parts.get(name, (-math.inf, sheet))
        fits = (old.width, old.height) == (sheet.width, sheet.height)
        is_recent = self.scene.blurred and now < drawn_at + SLOW_PARTS[name]
        if fits and (is_recent or self._is_hasty):
            return old
        draw(sheet)
        self._parts[name] = (now, sheet)
        return sheet

    def _describe(self, scene: Scene) -> None:
        """Put the pacer's state into the scene."""
        pacer = self.pacer
        final = scene.verdict if scene.run.stopped_by and self.judge.is_current else None
        if final and scene.status in ("running", "paused") and self.notice[1] == FAINT:
            self.tell("")  # an old aside must not hide a new verdict
        scene.blurred, scene.follows = pacer.is_blurred or pacer.is_seeking, pacer.is_followable
        scene.status, scene.pace = captions.status(scene, pacer, final)
        needs_hint = pacer.speed <= BOOK_SPEED and not self.has_fast_forwarded
        scene.message = (
            self.notice if self.notice[0] else captions.message(scene, final, needs_hint)
        )
        scene.keys = [*captions.footer(scene), ("?", "help"), ("q", "quit")]
