"""Running a timeline forward or back until a condition holds."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from maze_tui.training.condition_parser import EXAMPLES, parse_condition
from maze_tui.training.condition_terms import Condition, Logged, Readings, read
from maze_tui.training.timeline import ENDLESS, Timeline

__all__ = ["EXAMPLES", "Condition", "Search", "parse_condition"]

FIRST_WINDOW = 256  # going back, the stretch that is replayed first. Each is twice the last.
MOST_AT_ONCE = 50_000  # steps that are tested as one array


class Search:
    """Moves `timeline` to the nearest other step after which `condition` holds.

    If there is none, `found` stays False. The timeline then stands at its end or, after a search
    backward, where it began.
    """

    def __init__(self, timeline: Timeline, condition: Condition, backward: bool = False) -> None:
        self.timeline = timeline
        self.condition = condition
        self.found = False
        self._effort = 0
        self._work = self._back() if backward else self._forward()

    def go(self, effort: int = ENDLESS) -> bool:
        """Look at about `effort` moves. Returns whether the search is over."""
        self._effort = max(1, effort)
        return all(self._effort > 0 for _ in self._work)

    def _forward(self) -> Iterator[None]:
        for step in self._matches(ENDLESS):
            if step:
                yield from self._seek(step)
                self.found = True
                return
            yield

    def _back(self) -> Iterator[None]:
        origin = self.timeline.steps
        last, window, latest = origin - 1, FIRST_WINDOW, 0
        while last > 0 and not latest:
            first = max(0, last - window)
            yield from self._seek(first)
            for step in self._matches(last):
                latest = step or latest
                yield
            last, window = first, 2 * window
        yield from self._seek(latest or origin)
        self.found = bool(latest)

    def _seek(self, step: int) -> Iterator[None]:
        while self.timeline.steps != step and not self.timeline.seek(step, max(1, self._effort)):
            self._effort = 0
            yield

    def _matches(self, last: int) -> Iterator[int]:
        """The steps from here to `last` after which it holds, with 0 wherever a pause will do."""
        timeline = self.timeline
        if isinstance(timeline, Logged):
            return self._in_log(timeline, min(last, timeline.frontier))
        if self.condition.probes <= {"move"}:
            return self._by_count(last)
        return self._by_playing(last)

    def _in_log(self, log: Logged, last: int) -> Iterator[int]:
        for first in range(self.timeline.steps, last, MOST_AT_ONCE):
            steps = np.arange(first, min(first + MOST_AT_ONCE, last) + 1)
            readings = {probe: log.readings(probe, steps) for probe in self.condition.probes}
            yield from self._holding(steps, readings)
            self._effort -= len(steps)
            yield 0
        yield from (0 for _ in self._seek(last))

    def _by_count(self, last: int) -> Iterator[int]:
        timeline = self.timeline
        while timeline.steps < last and not timeline.stopped_by:
            count = max(1, min(self._effort, MOST_AT_ONCE, last - timeline.steps))
            steps = np.arange(timeline.steps, timeline.steps + count + 1)
            due = next(iter(self._holding(steps, {"move": steps})), 0)
            count = due - timeline.steps if due else count
            timeline.advance(count)
            self._effort -= count
            yield due if timeline.steps == due else 0

    def _holding(self, steps: Any, readings: Readings) -> list[int]:
        before = {probe: values[:-1] for probe, values in readings.items()}
        after = {probe: values[1:] for probe, values in readings.items()}
        holds = np.broadcast_to(self.condition.test(before, after), len(steps) - 1)
        return list(steps[1:][holds].tolist())

    def _by_playing(self, last: int) -> Iterator[int]:
        timeline, probes, test = self.timeline, self.condition.probes, self.condition.test
        after = {probe: read(timeline, probe) for probe in probes}
        while (began := timeline.steps) < last and not timeline.stopped_by:
            if probes == {"episode"} and not test(after, after):
                timeline.advance(max(1, min(self._effort, last - began)), timeline.episodes + 1)
            else:
                timeline.advance(1)
            before, after = after, {probe: read(timeline, probe) for probe in probes}
            self._effort -= max(1, timeline.steps - began)
            yield timeline.steps if test(before, after) else 0
