"""Fetches Why and the ▲▼ marks. They take a replay, which is done in slices between keys."""

import time

from maze_tui.language import _
from maze_tui.learners.updates import Explanation
from maze_tui.slices import TimeSlicer
from maze_tui.training.timeline import Timeline
from maze_tui.ui.pacer import SLICE_SECONDS

REST_FACTOR, LEAST_REST = 10, 1.0  # at high speed, Why takes at most a tenth of the time


class Explainer:
    """The keeper of the explanation on show, and of the replay that it needs."""

    def __init__(self, timeline: Timeline) -> None:
        self.timeline = timeline
        self.explanation: Explanation | None = None
        self.rest_until = 0.0
        self._slicer = TimeSlicer(SLICE_SECONDS)
        self._ready_at: object = None  # a cache key
        self._explained: tuple[object, int] | None = None
        self._spent = 0.0

    @property
    def is_ready(self) -> bool:
        return self._ready_at == self.timeline.cache_key

    def prepare(self, seconds: float = 0.0) -> bool:
        """One slice of the replay, or as many as fit in `seconds`. Returns whether it is done."""
        began = time.monotonic()
        if not self.is_ready and self._slicer.run_for(seconds, self.timeline.prepare_updates):
            self._ready_at = self.timeline.cache_key
        self._spent += time.monotonic() - began
        return self.is_ready

    def explain(self, state: int, is_skipping_frames: bool) -> None:
        """Explain `state`, once the replay is done. At high speed the last one stays meanwhile."""
        wanted, name = (self.timeline.cache_key, state), self.timeline.maze.state_name(state)
        if self.explanation and self._explained == wanted:
            return
        if not self.is_ready:
            if not (is_skipping_frames and self._explained and self._explained[1] == state):
                self.explanation = Explanation(name, _("Replaying the last moves…"))
                self._explained, self.rest_until = (None, state), 0.0
            return
        if self.timeline.maze.actions[state]:
            self.explanation = self.timeline.explain(state)
        else:
            sentence = _("The agent never moves from here, so it has nothing to learn here.")
            self.explanation = Explanation(name, sentence)
        self.rest_until = time.monotonic() + max(LEAST_REST, REST_FACTOR * self._spent)
        self._explained, self._spent = wanted, 0.0

    def forget(self) -> None:
        self.explanation = self._explained = None
        self.rest_until = self._spent = 0.0
