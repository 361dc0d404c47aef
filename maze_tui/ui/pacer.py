"""Decides how far the run advances, and when the screen is worth redrawing."""

import math
import time
from collections import deque
from collections.abc import Callable

from maze_tui.drawing.old.scene import Scene
from maze_tui.errors import LearnerError
from maze_tui.slices import Slicer
from maze_tui.training.run import Run

SPEEDS = (1, 2, 5, 10, 20, 50, 100, 200, 500, 1000, 10_000, math.inf)
EVERY_MOVE_SPEED = 20  # up to here each move gets a frame of its own
FOLLOWABLE_SPEED = 200  # beyond this, a view that followed the agent would only flicker
FRAME_SECONDS = 0.1
SLICE_SECONDS = 0.001  # the longest that a key waits for training
BOOK_SPEED = 5
REPLAY_FRAMES = 60
LAPSE_SECONDS = 15.0
UNSEEN_SECONDS = 0.3  # an errand that ends sooner shows only where it ends

Work = Callable[[int], bool]  # does so many moves' worth, and returns whether it is done


class TimeLapse:
    """A copy of the run scouts ahead for the stop. The run follows it, slowly at first."""

    def __init__(self, run: Run, now: float) -> None:
        self.scout, self.first_step, self.began = run.copy(), run.steps, now
        self.has_found_end = False

    def scout_ahead(self, effort: int) -> None:
        try:
            self.scout.advance(effort)
        except LearnerError:  # the run itself will report it, once it gets there
            self.has_found_end = True
        self.has_found_end |= bool(self.scout.stopped_by)

    def is_scouting(self, now: float) -> bool:
        return not self.has_found_end and now < self.began + LAPSE_SECONDS / 4

    def target(self, now: float) -> float:
        """The step to have reached. A run too long to scout simply goes flat out."""
        elapsed = now - self.began
        if elapsed >= LAPSE_SECONDS or not (self.has_found_end or self.is_scouting(now)):
            return math.inf
        eased = (self.scout.steps - self.first_step) * (elapsed / LAPSE_SECONDS) ** 2.2
        return self.first_step + max(eased, 2 * BOOK_SPEED * elapsed)


class Pacer:
    def __init__(self, scene: Scene, speed: float, paused: bool) -> None:
        self.scene, self.run = scene, scene.run
        self.speed, self.paused = speed, paused
        self.lapse: TimeLapse | None = None
        self.frame_due = False
        self._errands: deque[Callable[[], Work]] = deque()
        self._work: Work | None = None
        self._slicer = Slicer(SLICE_SECONDS)
        self._owed = 0.0  # moves, in this beat
        self._next_beat = time.monotonic() + self._period
        self._has_replayed = False

    @property
    def is_running(self) -> bool:
        return not (self.paused or self.run.stopped_by)

    @property
    def is_blurred(self) -> bool:
        return self.is_running and (bool(self.lapse) or self.speed > EVERY_MOVE_SPEED)

    @property
    def is_followable(self) -> bool:
        return not self.is_running or (not self.lapse and self.speed <= FOLLOWABLE_SPEED)

    @property
    def is_seeking(self) -> bool:
        return bool(self._errands)

    @property
    def is_unseen(self) -> bool:
        return self.is_seeking and time.monotonic() < self._next_beat

    @property
    def _period(self) -> float:
        return FRAME_SECONDS if self.lapse or self.speed > EVERY_MOVE_SPEED else 1 / self.speed

    def pause(self) -> None:
        self.paused, self.lapse, self._owed = True, None, 0.0

    def halt(self) -> None:
        """Pause, and give up any errand."""
        self.pause()
        self._errands.clear()
        self._work = None

    def resume(self) -> None:
        self.paused, self._next_beat = False, time.monotonic()

    def change_speed(self, notches: int) -> None:
        """To the next of `SPEEDS`, up or down. A time-lapse ends."""
        beyond = [speed for speed in SPEEDS[::notches] if (speed > self.speed) == (notches > 0)]
        self.speed = next((speed for speed in beyond if speed != self.speed), self.speed)
        self.lapse, self._owed = None, 0.0
        self._next_beat = min(self._next_beat, time.monotonic() + self._period)

    def toggle_lapse(self) -> None:
        if self.is_seeking:
            self.halt()
        self.lapse = None if self.lapse else TimeLapse(self.run, time.monotonic())
        self._owed = 0.0
        self.resume()

    def send(self, errand: Callable[[], Work]) -> None:
        """Pause and do an errand flat out. It is planned only when those before it are done."""
        self.pause()
        self.scene.replayed = None
        now = time.monotonic()
        if not self._errands:
            self._next_beat = now + UNSEEN_SECONDS
        self._errands.append(errand)
        while self._errands and time.monotonic() < now + 0.02:
            self.tick(time.monotonic())

    def tick(self, now: float) -> float:
        """Do one slice of whatever is due. Returns the seconds until more will be."""
        if self._errands:
            return self._run_errand(now)
        if self.run.stopped_by:
            return self._replay(now)
        self._has_replayed = False
        if self.paused:
            return math.inf
        if now >= self._next_beat:
            self._beat(now)
        if self._owed >= 1:
            before = self.run.steps
            self.scene.replayed = None
            self._slicer.run(self.run.advance, self._owed)
            self._owed -= self.run.steps - before
            self.frame_due |= self._owed < 1
            return 0.0
        if self.lapse and self.lapse.is_scouting(now):
            self._slicer.run(self.lapse.scout_ahead)
            return 0.0
        return self._next_beat - now

    def _beat(self, now: float) -> None:
        self.frame_due |= self._owed >= 1  # flat out, or behind: show how far it got
        self._next_beat = max(self._next_beat, now - self._period / 2) + self._period
        scene = self.scene
        if self.lapse:
            self._owed = self.lapse.target(now) - self.run.steps
        elif self.is_blurred:
            self._owed = self.speed * FRAME_SECONDS + (self._owed if self._owed < 1 else 0)
        elif scene.move_count and not (self.run.now.current or scene.plans):
            scene.replayed, self.frame_due = 0, True  # one beat to show it back at the start
        else:
            self._owed = 1

    def _run_errand(self, now: float) -> float:
        self._work = self._work or self._errands[0]()
        if self._slicer.run(self._work):
            self._errands.popleft()
            self._work, self._has_replayed = None, False
            self.frame_due = True
        elif now >= self._next_beat:
            self._next_beat, self.frame_due = now + FRAME_SECONDS, True
        return 0.0

    def _replay(self, now: float) -> float:
        """Once, at the book's pace. A very long episode skips moves."""
        scene, length = self.scene, len(self.run.now.previous)
        if not self._has_replayed:
            self.pause()
            self._has_replayed = True
            scene.replayed = None if scene.plans or not length else 0
        elif scene.replayed is None:
            return math.inf
        elif now < self._next_beat:
            return self._next_beat - now
        else:
            reached = scene.replayed + -(-length // REPLAY_FRAMES)
            scene.replayed = reached if reached < length else None
        self._next_beat, self.frame_due = now + 1 / BOOK_SPEED, True
        return 1 / BOOK_SPEED
