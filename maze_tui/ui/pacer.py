"""Decides how far the timeline advances, and when the screen is worth redrawing."""

import math
import time
from collections import deque
from collections.abc import Callable

from maze_tui.slices import Slicer
from maze_tui.training.timeline import Timeline
from maze_tui.ui.time_lapse import TimeLapse

SPEEDS = (1, 2, 5, 10, 20, 50, 100, 200, 500, 1000, 10_000, math.inf)
BOOK_SPEED = 5
EVERY_MOVE_SPEED = 20  # up to here each move gets a frame of its own
FOLLOWABLE_SPEED = 200  # beyond this, a view that followed the agent would only flicker
FRAME_SECONDS = 0.1
SLICE_SECONDS = 0.001  # the longest that a key waits for training
REPLAY_FRAMES = 60
AT_ONCE_SECONDS = 0.02  # a jump this short is over before its key is answered
FAR_SECONDS = 0.3  # a jump that ends sooner shows only where it ends

Work = Callable[[int], bool]  # does so many moves' worth, and returns whether it is done
Jump = Callable[[], Work]  # called once the jumps before it are done


class Pacer:
    def __init__(self, timeline: Timeline, speed: float, paused: bool) -> None:
        self.timeline, self.speed, self.paused = timeline, speed, paused
        self.lapse: TimeLapse | None = None
        self.replayed: int | None = None  # how many of the last episode's moves to show, if not all
        self.frame_due = False
        self._jumps: deque[Jump] = deque()
        self._work: Work | None = None
        self._is_far_from = 0.0
        self._slicer = Slicer(SLICE_SECONDS)
        self._owed = 0.0  # moves, in this beat
        self._next_beat = time.monotonic() + self._period
        self._has_replayed = False

    @property
    def is_running(self) -> bool:
        return not (self.paused or self.timeline.stopped_by)

    @property
    def is_blurred(self) -> bool:
        """Too fast for the eye to follow single moves."""
        return self.is_jumping or (
            self.is_running and (bool(self.lapse) or self.speed > EVERY_MOVE_SPEED)
        )

    @property
    def is_at_full_speed(self) -> bool:
        return self.is_running and (bool(self.lapse) or self.speed == math.inf)

    @property
    def is_followable(self) -> bool:
        return not self.is_running or (not self.lapse and self.speed <= FOLLOWABLE_SPEED)

    @property
    def is_jumping(self) -> bool:
        return bool(self._jumps)

    @property
    def is_jumping_far(self) -> bool:
        return self.is_jumping and time.monotonic() >= self._is_far_from

    @property
    def _period(self) -> float:
        return FRAME_SECONDS if self.lapse or self.speed > EVERY_MOVE_SPEED else 1 / self.speed

    def pause(self) -> None:
        self.paused, self.lapse, self._owed = True, None, 0.0

    def halt(self) -> None:
        """Pause, and give up any jump."""
        self.pause()
        self._jumps.clear()
        self._work = None

    def resume(self) -> None:
        self.paused, self._next_beat = False, time.monotonic()

    def show_next_start(self) -> None:
        """Between episodes, show the agent where its next move starts."""
        if self.timeline.steps and not (self.timeline.now.current or self.timeline.stopped_by):
            self.replayed = 0

    def change_speed(self, notches: int) -> None:
        """To the next of `SPEEDS`, up or down. A time-lapse ends."""
        beyond = [speed for speed in SPEEDS[::notches] if (speed > self.speed) == (notches > 0)]
        self.speed = next((speed for speed in beyond if speed != self.speed), self.speed)
        self.lapse, self._owed = None, 0.0
        self._next_beat = min(self._next_beat, time.monotonic() + self._period)

    def toggle_lapse(self) -> None:
        if self.is_jumping:
            self.halt()
        self.lapse = None if self.lapse else TimeLapse(self.timeline, time.monotonic())
        self._owed = 0.0
        self.resume()

    def jump(self, jump: Jump, at_once: bool = True) -> None:
        """Pause, and do a piece of work at full speed."""
        self.pause()
        self.replayed = None
        now = time.monotonic()
        if not self._jumps:
            self._next_beat = self._is_far_from = now + FAR_SECONDS
        self._jumps.append(jump)
        while at_once and self._jumps and time.monotonic() < now + AT_ONCE_SECONDS:
            self.tick(time.monotonic())

    def tick(self, now: float) -> float:
        """Do one slice of whatever is due. Returns the seconds until more will be."""
        if self._jumps:
            return self._go_on_jumping(now)
        if self.timeline.stopped_by:
            return self._replay(now)
        self._has_replayed = False
        if self.paused:
            return math.inf
        if now >= self._next_beat:
            self._beat(now)
        if self._owed >= 1:
            before, self.replayed = self.timeline.steps, None
            self._slicer.run(self.timeline.advance, self._owed)
            self._owed -= self.timeline.steps - before
            self.frame_due |= self._owed < 1
            return 0.0
        if self.lapse and self.lapse.is_scouting(now):
            self._slicer.run(self.lapse.scout_ahead)
            return 0.0
        return self._next_beat - now

    def _beat(self, now: float) -> None:
        self.frame_due |= self._owed >= 1  # at full speed, or behind: show how far it got
        self._next_beat = max(self._next_beat, now - self._period / 2) + self._period
        timeline = self.timeline
        if self.lapse:
            self._owed = self.lapse.target(now) - timeline.steps
        elif self.is_blurred:
            self._owed = self.speed * FRAME_SECONDS + (self._owed if self._owed < 1 else 0)
        elif self.replayed == 0 or not timeline.steps or timeline.plans or timeline.now.current:
            self._owed = 1
        else:
            self.replayed, self.frame_due = 0, True  # one beat to show it back at the start

    def _go_on_jumping(self, now: float) -> float:
        if not self._work:
            self._work, self._slicer = self._jumps[0](), Slicer(SLICE_SECONDS)
        if self._slicer.run(self._work):
            self._jumps.popleft()
            self._work, self._slicer = None, Slicer(SLICE_SECONDS)
            self._has_replayed, self.frame_due = False, True
        elif now >= self._next_beat:
            self._next_beat, self.frame_due = now + FRAME_SECONDS, True
        return 0.0

    def _replay(self, now: float) -> float:
        """The last episode, once, at the book's pace. A very long one skips moves."""
        length = len(self.timeline.now.previous)
        if not self._has_replayed:
            self.pause()
            self._has_replayed = True
            is_shown = length and not (self.timeline.plans or self.timeline.now.current)
            self.replayed = 0 if is_shown else None
        elif self.replayed is None:
            return math.inf
        elif now < self._next_beat:
            return self._next_beat - now
        else:
            reached = self.replayed + -(-length // REPLAY_FRAMES)
            self.replayed = reached if reached < length else None
        self._next_beat, self.frame_due = now + 1 / BOOK_SPEED, True
        return 1 / BOOK_SPEED
