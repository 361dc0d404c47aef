"""Keeps the exact check up to date, without ever making the screen wait for it."""

import math
import threading
import time

from maze_tui.training.evaluation.verdict import Verdict
from maze_tui.training.timeline import Timeline
from maze_tui.world.exact import DENSE_STATES

SOLVER_POLL_SECONDS = 0.03
SOLVER_REST_FACTOR, SOLVER_LEAST_REST = (
    20,
    0.5,
)  # while the run moves, solving takes a twentieth of the time


class Evaluator:
    """The keeper of a timeline's verdict. A large world is solved in a thread."""

    def __init__(self, timeline: Timeline) -> None:
        self.timeline = timeline
        self.is_instant = len(timeline.maze.states) <= DENSE_STATES
        self._verdict: Verdict | None = None
        self._checked: object = None  # the timeline's cache key at the time
        self._job: tuple[threading.Thread, Verdict, object] | None = None
        self._rest_until = 0.0

    @property
    def verdict(self) -> Verdict | None:
        """The latest verdict. In a large world it lags behind, but it is never of another world."""
        verdict, world = self._verdict, self.timeline.maze
        return verdict if verdict and (verdict.world is world or verdict.world == world) else None

    @property
    def is_current(self) -> bool:
        return self._checked == self.timeline.cache_key

    def update(self, is_moving: bool) -> float:
        """Start or collect a solve. Returns the seconds until this should be called again."""
        now = time.monotonic()
        if self._job:
            if self._job[0].is_alive():
                return SOLVER_POLL_SECONDS
            self._verdict, self._checked = self._job[1:]
            self._job = None
        if self.is_current:
            return math.inf
        if is_moving and now < self._rest_until:
            return self._rest_until - now
        verdict = self.timeline.verdict()
        if self.is_instant or verdict is None:
            self._verdict, self._checked = verdict, self.timeline.cache_key
            return math.inf
        copying = time.monotonic() - now

        def solve() -> None:
            began = time.thread_time()
            verdict.work_out()
            cost = copying + time.thread_time() - began
            self._rest_until = now + max(SOLVER_LEAST_REST, min(5.0, SOLVER_REST_FACTOR * cost))

        # Not a daemon: SciPy's solver, cut off by the end of Python, spoils the exit status.
        self._job = (threading.Thread(target=solve), verdict, self.timeline.cache_key)
        self._job[0].start()
        return SOLVER_POLL_SECONDS
