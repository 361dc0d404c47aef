"""Decides how far the timeline advances, and when the screen is worth redrawing."""

import math
import time
from collections import deque
from collections.abc import Callable

from maze_tui.slices import TimeSlicer
from maze_tui.training.timeline import Timeline
from maze_tui.ui.time_lapse import RecentWalk, TimeLapse

SPEEDS = (1, 2, 5, 10, 20, 50, 100, 200, 500, 1000, 10_000, math.inf)
BOOK_SPEED = 5
EVERY_MOVE_SPEED = 20  # up to here each move gets a frame of its own
FOLLOWABLE_SPEED = 200  # beyond this, a view that followed the agent would only flicker
FRAME_SECONDS = 0.1
SLICE_SECONDS = 0.001  # the longest that a key waits for training
LAPSE_SECONDS = 15.0  # from `f` to the stop
# With no speed given: the first episodes play move by move, and then training gathers speed.
AUTOMATIC_SECONDS = 58.0  # from the start to the stop
OPENING_EPISODES, OPENING_SECONDS = 2, (8.0, 18.0)  # at least, and at most
REPLAY_FRAMES = 60
AT_ONCE_SECONDS = 0.02  # a jump this short is over before its key is answered
FAR_SECONDS = 0.3  # a jump that ends sooner shows only where it ends

Work = Callable[[int], bool]  # does so many moves' worth, and returns whether it is done
Jump = Callable[[], Work]  # called once the jumps before it are done


class Pacer:
    """The clock of the main screen. With no `speed` it is automatic, until the user takes over."""

    def __init__(self, timeline: Timeline, speed: float | None, paused: bool) -> None:
        self.timeline, self.speed, self.paused = timeline, speed or BOOK_SPEED, paused
        self.is_automatic = speed is None
        self.lapse: TimeLapse | None = None
        self.walk: RecentWalk | None = None  # on show in place of the present
        self.episodes_a_second = 0.0  # in a time-lapse
        self._first_episode, self._running_seconds = timeline.episodes, 0.0
        self._last_beat = (0.0, 0)  # its time, and the episodes finished by then
        self.replayed: int | None = None  # how many of the last episode's moves to show, if not all
        self.frame_due = False
        self._jumps: deque[Jump] = deque()
        self._work: Work | None = None
        self._is_far_from = 0.0
        self._slicer = TimeSlicer(SLICE_SECONDS)
        self._moves_due = 0.0  # moves, in this beat
        self._next_beat = time.monotonic() + self._period
        self._late_share = 0.0  # of the recent beats
        self._has_replayed = False

    @property
    def is_running(self) -> bool:
        return not (self.paused or self.timeline.stopped_by)

    @property
    def is_skipping_frames(self) -> bool:
        """Whether it goes too fast for each move to get a frame."""
        return self.is_jumping or (
            self.is_running and (bool(self.lapse) or self.speed > EVERY_MOVE_SPEED)
        )

    @property
    def is_at_full_speed(self) -> bool:
        return self.is_running and (self.lapse.target if self.lapse else self.speed) == math.inf

    @property
    def is_followable(self) -> bool:
        return not self.is_running or bool(self.lapse) or self.speed <= FOLLOWABLE_SPEED

    @property
    def shows_every_move(self) -> bool:
        """Whether the next move must wait until the last has been sent to the terminal."""
        return self.is_running and not self.is_skipping_frames

    @property
    def is_falling_behind(self) -> bool:
        """Whether waiting for the terminal keeps it from its speed."""
        return self.shows_every_move and self._late_share > 0.3

    @property
    def has_time_to_glide(self) -> bool:
        return bool(self.walk) or not self.is_running or self.speed <= BOOK_SPEED

    @property
    def is_jumping(self) -> bool:
        return bool(self._jumps)

    @property
    def is_jumping_far(self) -> bool:
        return self.is_jumping and time.monotonic() >= self._is_far_from

    @property
    def _period(self) -> float:
        if self.lapse:
            return 1 / BOOK_SPEED
        return FRAME_SECONDS if self.speed > EVERY_MOVE_SPEED else 1 / self.speed

    def extend(self, timeline: Timeline) -> None:
        """Go on at the same pace in a longer recording."""
        self.timeline, self.walk, self.frame_due = timeline, None, True
        if self.lapse:
            self.lapse.last_step = timeline.frontier
        if not self.paused:
            self._begin_walk()

    def pause(self) -> None:
        """Give up any jump. The automatic pace shows the present, and goes on from it later."""
        self.paused, self._moves_due, self._work, self.walk = True, 0.0, None, None
        self._jumps.clear()
        if not self.is_automatic:
            self.end_lapse()

    def end_lapse(self) -> None:
        """Show the present again."""
        self.lapse = self.walk = None
        self._moves_due = 0.0

    def take_over(self) -> None:
        """End the automatic pace: from now on the user sets it."""
        self.is_automatic = False
        self.end_lapse()

    def resume(self) -> None:
        self.paused, self._next_beat = False, time.monotonic()
        self._begin_walk()

    def show_next_start(self) -> None:
        """Between episodes, show the agent where its next move starts."""
        if self.timeline.steps and not (self.timeline.position.current or self.timeline.stopped_by):
            self.replayed = 0

    def change_speed(self, notches: int) -> None:
        """Go to the next of `SPEEDS`, up or down. A time-lapse ends."""
        beyond = [speed for speed in SPEEDS[::notches] if (speed > self.speed) == (notches > 0)]
        self.speed = next((speed for speed in beyond if speed != self.speed), self.speed)
        self.take_over()
        self._next_beat = min(self._next_beat, time.monotonic() + self._period)

    def toggle_lapse(self) -> None:
        is_fast_forwarding = self.lapse and self.lapse.seconds == LAPSE_SECONDS
        self.pause()
        self.take_over()
        if not is_fast_forwarding:
            self._begin_lapse(LAPSE_SECONDS)
        self.resume()

    def _begin_lapse(self, seconds: float) -> None:
        self.lapse, self.replayed = TimeLapse(self.timeline, seconds), None
        self._begin_walk()

    def _begin_walk(self) -> None:
        if self.lapse and not (self.walk or self.timeline.plans):
            self.walk = RecentWalk(self.timeline)

    def jump(self, jump: Jump, at_once: bool = True) -> None:
        """Pause, and do a piece of work at full speed."""
        self.take_over()
        self.paused = True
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
        if self.timeline.is_growing and self.timeline.steps == self.timeline.frontier:
            self._moves_due = 0.0
        if self._moves_due >= 1:
            before, self.replayed = self.timeline.steps, None
            self._slicer.run(self.timeline.advance, self._moves_due)
            self._moves_due -= self.timeline.steps - before
            if self._moves_due < 1 and not self.walk:  # a walk gets its frame at each beat
                self.frame_due = True
            return 0.0
        if self.lapse and self.lapse.is_looking_ahead:
            self._slicer.run(self.lapse.look_ahead)
            return 0.0
        return self._next_beat - now

    def _beat(self, now: float) -> None:
        self.frame_due |= self._moves_due >= 1  # at full speed, or behind: show how far it got
        is_late = now > self._next_beat + self._period / 2
        self._late_share += (is_late - self._late_share) / 8
        self._next_beat = max(self._next_beat, now - self._period / 2) + self._period
        timeline, (last_time, last_episodes) = self.timeline, self._last_beat
        passed = min(now - last_time, 2 * self._period)  # a pause or a dialog does not count
        self._last_beat = (now, timeline.episodes)
        self._running_seconds += passed
        if self.is_automatic and not self.lapse and self._is_opening_over():
            self._begin_lapse(max(AUTOMATIC_SECONDS - self._running_seconds, 2 * LAPSE_SECONDS))
        if self.lapse:
            self.lapse.elapsed += passed
            rate = max(0, timeline.episodes - last_episodes) / max(passed, self._period)
            self.episodes_a_second += (rate - self.episodes_a_second) / 4
            self._moves_due = self.lapse.target - timeline.steps
            if self.walk:
                self.walk.step()
                self.frame_due = True
        elif self.is_skipping_frames:
            self._moves_due = self.speed * FRAME_SECONDS + (
                self._moves_due if self._moves_due < 1 else 0
            )
        elif (
            self.replayed == 0 or not timeline.steps or timeline.plans or timeline.position.current
        ):
            self._moves_due = 1
        else:
            self.replayed, self.frame_due = 0, True  # one beat to show it back at the start

    def _is_opening_over(self) -> bool:
        timeline, (least, most) = self.timeline, OPENING_SECONDS
        if not timeline.learns:
            return False
        has_shown_enough = timeline.episodes - self._first_episode >= OPENING_EPISODES
        return self._running_seconds >= (least if has_shown_enough else most)

    def _go_on_jumping(self, now: float) -> float:
        if not self._work:
            self._work, self._slicer = self._jumps[0](), TimeSlicer(SLICE_SECONDS)
        if self._slicer.run(self._work):
            self._jumps.popleft()
            self._work, self._slicer = None, TimeSlicer(SLICE_SECONDS)
            self._has_replayed, self.frame_due = False, True
        elif now >= self._next_beat:
            self._next_beat, self.frame_due = now + FRAME_SECONDS, True
        return 0.0

    def _replay(self, now: float) -> float:
        """Show the last episode again, once, at the book's pace. A very long one skips moves."""
        length = len(self.timeline.position.previous)
        if not self._has_replayed:
            self.paused = True
            self.end_lapse()
            self._has_replayed = True
            is_shown = length and not (self.timeline.plans or self.timeline.position.current)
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
