"""Fast-forward: slowly at first, then faster, so as to reach the stop after a set time."""

import math

from maze_tui.errors import LearnerError
from maze_tui.training.run import Run
from maze_tui.training.timeline import Timeline

LAPSE_SECONDS = 15.0
FIRST_SPEED = 10  # moves a second
GUESSED_MOVES = 30_000


class TimeLapse:
    """A copy of the run scouts ahead for the stop. Without one, the length is known or guessed."""

    def __init__(self, timeline: Timeline, now: float) -> None:
        self.first_step, self.began = timeline.steps, now
        self.last_step = timeline.frontier
        self.scout: Run | None = None
        if isinstance(timeline, Run) and timeline.spec.is_built_in:
            self.scout = timeline.copy()
            self.last_step = timeline.steps
        elif isinstance(timeline, Run):  # a copy of a user's learner is costly, and would print
            self.last_step = timeline.steps + GUESSED_MOVES

    def scout_ahead(self, effort: int) -> None:
        assert self.scout
        try:
            self.scout.advance(effort)
            has_found_end = bool(self.scout.stopped_by)
        except LearnerError:  # the run itself will report it, once it gets there
            has_found_end = True
        self.last_step = self.scout.steps
        if has_found_end:
            self.scout = None

    def is_scouting(self, now: float) -> bool:
        return self.scout is not None and now < self.began + LAPSE_SECONDS / 4

    def target(self, now: float) -> float:
        """The step to have reached. A run too long to scout simply goes at full speed."""
        elapsed = now - self.began
        if elapsed >= LAPSE_SECONDS or (self.scout and not self.is_scouting(now)):
            return math.inf
        eased = (self.last_step - self.first_step) * (elapsed / LAPSE_SECONDS) ** 2.2
        return self.first_step + max(eased, FIRST_SPEED * elapsed)
