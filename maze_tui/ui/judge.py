"""Keeps a scene's exact check up to date, without ever making the screen wait for it."""

import math
import threading
import time

from maze_tui.drawing.old.scene import Scene
from maze_tui.training.verdict import Verdict
from maze_tui.world.exact import DENSE_STATES, solver_for

POLL_SECONDS = 0.03
REST_FACTOR, LEAST_REST = 20, 0.5  # while the run moves, solving takes a twentieth of the time


class Judge:
    def __init__(self, scene: Scene) -> None:
        self.scene = scene
        self.is_instant = len(scene.run.maze.states) <= DENSE_STATES
        self._judged: object = None
        self._job: tuple[threading.Thread, Verdict, object] | None = None
        self._rest_until = 0.0

    @property
    def is_current(self) -> bool:
        return self._judged == self.scene.run.stamp

    def update(self, is_moving: bool) -> float:
        """Start or collect a solve. Returns the seconds until this should be called again."""
        run, now = self.scene.run, time.monotonic()
        if self._job:
            thread, verdict, stamp = self._job
            if thread.is_alive():
                return POLL_SECONDS
            self.scene.verdict, self._judged, self._job = verdict, stamp, None
        if self.is_current:
            return math.inf
        if is_moving and now < self._rest_until:
            return self._rest_until - now
        verdict = run.verdict()
        if self.is_instant:
            self.scene.verdict, self._judged = _worked_out(verdict), run.stamp
            return math.inf
        copying = time.monotonic() - now

        def solve() -> None:
            began = time.thread_time()
            _worked_out(verdict)
            cost = copying + time.thread_time() - began
            self._rest_until = now + max(LEAST_REST, min(5.0, REST_FACTOR * cost))

        self._job = (threading.Thread(target=solve, daemon=True), verdict, run.stamp)
        self._job[0].start()
        return POLL_SECONDS


def _worked_out(verdict: Verdict) -> Verdict:
    """Fill the caches that drawing reads."""
    _ = verdict.values, verdict.expected_steps, verdict.optimal_value, verdict.solved
    _ = solver_for(verdict.maze).optimal_actions
    return verdict
