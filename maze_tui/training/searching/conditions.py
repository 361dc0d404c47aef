"""Running a timeline forward or back until a condition holds."""

from collections.abc import Iterator

import numpy as np

from maze_tui.training.searching.condition_parser import EXAMPLES, parse_condition
from maze_tui.training.searching.condition_terms import Condition
from maze_tui.training.searching.scanning import scanner_for
from maze_tui.training.timeline import ENDLESS, Timeline

__all__ = ["EXAMPLES", "Condition", "Search", "parse_condition"]

FIRST_WINDOW = 256  # of moves to look at. Each is twice the last, as most answers lie near.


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
        self._scanner = scanner_for(self.timeline, self.condition.probes, may_move=True)
        ahead, window = self._scanner.timeline, FIRST_WINDOW
        while not (self.found or ahead.stopped_by):
            matches, window = self._matches(window), min(2 * window, ENDLESS)
            while (left := (matches[0] if matches else ahead.steps) - self.timeline.steps) > 0:
                self.timeline.advance(left)
                if self.timeline.stopped_by:
                    break
            self.found = bool(matches)
            yield

    def _back(self) -> Iterator[None]:
        self._scanner = scanner_for(self.timeline, self.condition.probes, may_move=True)
        behind, origin = self._scanner.timeline, self.timeline.steps
        last, window, latest = origin - 1, FIRST_WINDOW, 0
        while last > 0 and not latest:
            first = max(0, last - window)
            yield from self._seek(behind, first)
            while behind.steps < last and not behind.stopped_by:
                latest = max(self._matches(last - behind.steps), default=latest)
                yield
            last, window = first, 2 * window
        yield from self._seek(self.timeline, latest or origin)
        self.found = bool(latest)

    def _seek(self, timeline: Timeline, step: int) -> Iterator[None]:
        while timeline.steps != step and not timeline.seek(step, max(1, self._effort)):
            self._effort = 0
            yield

    def _matches(self, most: int) -> list[int]:
        """Among up to `most` further steps, those after which it holds."""
        scanner, first = self._scanner, self._scanner.timeline.steps
        readings = scanner.read_on(max(1, min(most, self._effort)))
        count = scanner.timeline.steps - first
        self._effort -= max(1, count)
        before = {probe: values[:count] for probe, values in readings.items()}
        after = {probe: values[1 : count + 1] for probe, values in readings.items()}
        holds = np.broadcast_to(self.condition.test(before, after), count)
        return list((first + 1 + np.flatnonzero(holds)).tolist())
