"""Fast-forward: slowly at first, then faster, so as to reach the stop after a set time."""

import math
from collections.abc import Sequence

from maze_tui.errors import LearnerError
from maze_tui.training.timeline import Timeline
from maze_tui.world.mdp import Move

FIRST_SPEED = 10  # moves a second
GUESSED_MOVES = 30_000
WALK_MOVES = (12, 25)  # shown of a long episode, at least and at most, before a newer one is


class TimeLapse:
    """The schedule of a fast-forward.

    A copy of the run looks ahead for the stop. Without one, the length is known or guessed.
    """

    def __init__(self, timeline: Timeline, seconds: float) -> None:
        self.seconds, self.elapsed = seconds, 0.0
        self.first_step, self.last_step = timeline.steps, timeline.frontier
        self.lookahead = timeline.lookahead()
        if self.lookahead:
            self.last_step = timeline.steps
        elif timeline.can_change:  # so its end is not known
            self.last_step = timeline.steps + GUESSED_MOVES

    def look_ahead(self, max_steps: int) -> None:
        assert self.lookahead
        try:
            self.lookahead.advance(max_steps)
            has_found_end = bool(self.lookahead.stopped_by)
        except LearnerError:  # the run itself will report it, once it gets there
            has_found_end = True
        self.last_step = self.lookahead.steps
        if has_found_end:
            self.lookahead = None

    @property
    def is_looking_ahead(self) -> bool:
        return self.lookahead is not None and self.elapsed < self.seconds / 4

    @property
    def target(self) -> float:
        """The step to have reached. A run too long to look through simply goes at full speed."""
        if self.elapsed >= self.seconds or (self.lookahead and not self.is_looking_ahead):
            return math.inf
        eased = (self.last_step - self.first_step) * (self.elapsed / self.seconds) ** 2.2
        return self.first_step + max(eased, FIRST_SPEED * self.elapsed)


class RecentWalk:
    """A real, recent episode, which the agent walks while training is too fast to follow.

    `moves[:shown]` of `episode` are on show. Of a long one, only the last stretch is walked.
    """

    def __init__(self, timeline: Timeline) -> None:
        self._timeline = timeline
        self._longest = min(max(WALK_MOVES[0], timeline.maze.shortest_steps + 4), WALK_MOVES[1])
        position = timeline.position
        self.episode = timeline.episodes + bool(position.current or not position.previous)
        self.moves: Sequence[Move] = position.current or position.previous
        self.shown = len(self.moves)
        self._walked = 0

    def step(self) -> None:
        position, finished = self._timeline.position, self._timeline.episodes
        if self.episode >= finished:  # it may have gone on since it was picked
            self.moves = position.previous if self.episode == finished else position.current
        if self.shown < len(self.moves) and self._walked < self._longest:
            self.shown, self._walked = self.shown + 1, self._walked + 1
            return
        if finished > self.episode:
            self.episode, self.moves = finished, position.previous
        elif position.current:
            self.episode, self.moves = finished + 1, position.current
        else:
            return
        self.shown, self._walked = max(0, len(self.moves) - self._longest), 0
