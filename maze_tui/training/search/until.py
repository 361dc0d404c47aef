"""Running a timeline forward or back until a condition holds."""

from maze_tui.training.probes import Condition
from maze_tui.training.stepping import UNLIMITED
from maze_tui.training.timeline import Timeline

FIRST_WINDOW, WINDOW_GROWTH = 1024, 8  # a search backward looks at the nearest moves first


class Search:
    """A job that moves `timeline` to the nearest other step after which `condition` holds.

    If there is none, `found` stays False. The timeline then stands at its end or, after a search
    backward, where it began.
    """

    def __init__(self, timeline: Timeline, condition: Condition, backward: bool = False) -> None:
        self._timeline, self._condition, self._backward = timeline, condition, backward
        self.searched = 0  # moves
        self._match: int | None = None
        last = max(0, timeline.steps - 1)
        self._window = range(max(0, last - FIRST_WINDOW), last)  # the moves that start there
        self._next, self._latest_in_window = self._window.start, 0

    @property
    def found(self) -> bool:
        return self._match is not None

    def go(self, max_steps: int = UNLIMITED) -> bool:
        """Look at up to `max_steps` moves. Return whether the search is over."""
        enough = min(self.searched + max_steps, UNLIMITED)
        while True:
            before = self.searched
            if self._go_on(enough - before):
                return True
            is_replaying = self.searched == before  # which takes its time too
            if max_steps < UNLIMITED and (is_replaying or self.searched >= enough):
                return False

    def _go_on(self, max_steps: int) -> bool:
        if self._match is None and self._backward:
            return self._look_back(max_steps)
        if self._match is None:
            if self._timeline.stopped_by:
                return True
            first = self._timeline.steps
            self._match = self._timeline.look_for(self._condition, max_steps)
            self.searched += max(0, self._timeline.steps - first)
        return self._match is not None and self._timeline.seek(self._match, max_steps)

    def _look_back(self, max_steps: int) -> bool:
        """Read on through the window. Return whether the whole past has been read in vain."""
        window, condition = self._window, self._condition
        if self._next < window.stop:
            samples = self._timeline.sample(condition.probes, self._next, window.stop, max_steps)
            if samples.last > samples.first:
                self._latest_in_window = condition.steps_in(samples).max(
                    initial=self._latest_in_window
                )
            self.searched, self._next = self.searched + samples.last - self._next, samples.last
        elif self._latest_in_window:
            self._match = int(self._latest_in_window)
        else:
            self._window = range(max(0, window.start - WINDOW_GROWTH * len(window)), window.start)
            self._next = self._window.start
        return not self._window
