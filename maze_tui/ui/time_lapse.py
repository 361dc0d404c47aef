"""Fast-forward: slowly at first, then faster, so as to reach the stop after a set time."""

import math
from collections.abc import Sequence

from maze_tui.errors import LearnerError
from maze_tui.training.run import Run
from maze_tui.training.timeline import Timeline
from maze_tui.world.mdp import Move

FIRST_SPEED = 10  # moves a second
GUESSED_MOVES = 30_000
WALK_MOVES = (12, 25)  # shown of a long episode, at least and at most, before a newer one is


class TimeLapse:
    """A copy of the run scouts ahead for the stop. Without one, the length is known or guessed."""

    def __init__(self, timeline: Timeline, seconds: float) -> None:
        self.seconds, self.elapsed = seconds, 0.0
        self.first_step, self.last_step = timeline.steps, timeline.frontier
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

    @property
    def is_scouting(self) -> bool:
        return self.scout is not None and self.elapsed < self.seconds / 4

    @property
    def target(self) -> float:
        """The step to have reached. A run too long to scout simply goes at full speed."""
        if self.elapsed >= self.seconds or (self.scout and not self.is_scouting):
            return math.inf
        eased = (self.last_step - self.first_step) * (self.elapsed / self.seconds) ** 2.2
        return self.first_step + max(eased, FIRST_SPEED * self.elapsed)


class RecentWalk:
    """While training is too fast to follow, the agent is shown walking a real, recent episode.

    `moves[:shown]` of `episode` are on show. Of a long one, only the last stretch is walked.
    """

    def __init__(self, timeline: Timeline) -> None:
        self._timeline = timeline
        self._longest = min(max(WALK_MOVES[0], timeline.maze.shortest_steps + 4), WALK_MOVES[1])
        now = timeline.now
        self.episode = timeline.episodes + bool(now.current or not now.previous)
        self.moves: Sequence[Move] = now.current or now.previous
        self.shown = len(self.moves)
        self._walked = 0

    def step(self) -> None:
        now, finished = self._timeline.now, self._timeline.episodes
        if self.episode >= finished:  # it may have gone on since it was picked
            self.moves = now.previous if self.episode == finished else now.current
        if self.shown < len(self.moves) and self._walked < self._longest:
            self.shown, self._walked = self.shown + 1, self._walked + 1
            return
        if finished > self.episode:
            self.episode, self.moves = finished, now.previous
        elif now.current:
            self.episode, self.moves = finished + 1, now.current
        else:
            return
        self.shown, self._walked = max(0, len(self.moves) - self._longest), 0
