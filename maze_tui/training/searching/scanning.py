"""Reads a condition's terms at every step of a timeline, a stretch at a time."""

from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from maze_tui.learners.updates import Lesson
from maze_tui.training.run import Run
from maze_tui.training.searching.condition_terms import (
    COUNTERS,
    Entry,
    Logged,
    Probe,
    Readings,
    read,
)
from maze_tui.training.tables import tables_of
from maze_tui.training.timeline import ENDLESS, Timeline

MOST_AT_ONCE = 50_000


class Scanner(Protocol):
    timeline: Timeline  # it moves this one

    def read_on(self, most: int) -> Readings:
        """Go on by up to `most` moves. Each array begins with the step at which it stood."""


def scanner_for(timeline: Timeline, probes: frozenset[Probe], may_move: bool) -> Scanner:
    """It works on a copy, unless it `may_move` the timeline and a copy would gain nothing."""
    if isinstance(timeline, Logged):
        return _FromLog(timeline.copy(), probes)
    if isinstance(timeline, Run) and timeline.spec.is_built_in:
        return _FromNotes(timeline.copy(), probes)
    return _MoveByMove(timeline if may_move else timeline.copy(), probes)


class _FromLog:
    def __init__(self, timeline: Any, probes: frozenset[Probe]) -> None:
        self.timeline, self.probes = timeline, probes

    def read_on(self, most: int) -> Readings:
        first = self.timeline.steps
        self.timeline.advance(min(most, MOST_AT_ONCE))
        steps = np.arange(first, self.timeline.steps + 1)
        return {probe: self.timeline.readings(probe, steps) for probe in self.probes}


class _MoveByMove:
    """A user's learner need not say what it writes."""

    def __init__(self, timeline: Timeline, probes: frozenset[Probe]) -> None:
        self.timeline, self.probes = timeline, probes
        self._last: tuple[int, Readings] = -1, {}

    def _read(self) -> Readings:
        if self._last[0] != self.timeline.steps:
            self._last = self.timeline.steps, {p: read(self.timeline, p) for p in self.probes}
        return self._last[1]

    def read_on(self, most: int) -> Readings:
        before = self._read()
        self.timeline.advance(1)
        return {probe: np.array([before[probe], value]) for probe, value in self._read().items()}


class _FromNotes:
    """A built-in learner tells its witness of each write, so it can play many moves in one go."""

    def __init__(self, run: Run, probes: frozenset[Probe]) -> None:
        self.timeline: Timeline = run
        self._run = run
        self._entries = [probe for probe in probes if isinstance(probe, Entry)]
        self._fields = [p for p in probes if isinstance(p, str) and p not in COUNTERS]
        self._states = {entry.state for entry in self._entries}
        # Such a table's row may follow from any other row.
        self._is_derived = any(entry.table in run.spec.kind.derived for entry in self._entries)
        self._noted: dict[int, list[float]] = {}
        run.playhead.witness = run.now.learner._witness = self

    def note(self, table: str, state: int, action: int, cause: object) -> None:
        if state in self._states or self._is_derived:
            now = self._run.now
            step, tables = now.stepper.step_under_way(), tables_of(now)
            self._noted[step] = [tables[e.table].row(e.state)[e.action] for e in self._entries]

    def lessons(self, state: int | None) -> list[Lesson]:
        return []

    def read_on(self, most: int) -> Readings:
        run, first = self._run, self._run.steps
        # A fork or a new world changes the tables with no note.
        last = min(first + min(most, MOST_AT_ONCE), run.history.next_halt(first))
        fields = {field: [read(run, field)] for field in self._fields}
        self._noted = {}
        opening, episodes = [read(run, entry) for entry in self._entries], run.episodes
        while (began := run.steps) < last and not run.stopped_by:
            run.playhead.is_watched = bool(self._entries)
            try:  # a run remembers the moves of only two episodes
                run.advance(last - began, run.episodes + 1 if fields else ENDLESS)
            finally:
                run.playhead.is_watched = False
            moves = list(run.now.moves_between(began, run.steps)) if fields else []
            for field, values in fields.items():
                values += [getattr(move, field) for move in moves]
        steps = np.arange(first, run.steps + 1)
        ends = np.cumsum(run.curve.moves[episodes : run.episodes], dtype=np.int64)
        ends += run.steps - len(run.now.current) - ends[-1:]
        found: Readings = {field: np.array(values, dtype=float) for field, values in fields.items()}
        found |= {"move": steps, "episode": episodes + np.searchsorted(ends, steps, side="right")}
        return found | dict(zip(self._entries, self._filled(steps, opening).T, strict=True))

    def _filled(self, steps: NDArray[Any], opening: list[float]) -> NDArray[Any]:
        first, last = int(steps[0]), int(steps[-1])
        noted = {step: values for step, values in self._noted.items() if first < step < last}
        noted = {first: opening, **noted, last: [read(self._run, e) for e in self._entries]}
        known = sorted(noted)
        values = np.array([noted[step] for step in known], dtype=float)
        return values[np.searchsorted(known, steps, side="right") - 1]
