"""The one stream of update records. It is made on demand, by replay, and is never saved."""

from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any

import numpy as np

from maze_tui.errors import LearnerError
from maze_tui.learners.base import Learner
from maze_tui.learners.causes import Backup
from maze_tui.learners.own_code import muted
from maze_tui.learners.updates import WHOLE_ROW, Lesson, Update
from maze_tui.training.checkpoints import Checkpoint
from maze_tui.training.moment import Moment
from maze_tui.training.own.fingerprint import differences, fingerprint
from maze_tui.training.playhead import NEARBY, Diverged, Playhead
from maze_tui.training.stepping import NEVER
from maze_tui.training.tables import tables_of

WRITES = 800  # about how many are looked back over
OWN_ENTRIES = 30_000  # a user's tables are compared whole after each move; so many rows in all
FOLLOWED = 64  # so few moves are recorded as they are made, which spares the replay


class Scribe:
    """Holds a copy of the tables, and makes a record of each entry that comes to differ from it."""

    def __init__(self, now: Moment) -> None:
        self.now = now
        self.updates: list[Update] = []
        self._copies = self._read()

    def _read(self) -> dict[str, Any]:
        now = self.now
        with now.looking():
            self._tables = {n: t for n, t in tables_of(now).items() if n not in now.kind.derived}
            return {name: table.array(now.maze.cells) for name, table in self._tables.items()}

    def note(self, table: str, state: int, action: int, cause: object) -> None:
        """The learner has just written this. Other tables may have changed along with it."""
        step = self.now.stepper.step_under_way()
        if isinstance(cause, Backup):
            cause = cause._replace(worth=tuple(cause.worth))
        if table in self._tables:
            row = self._tables[table].row(state)
            for each in self.now.maze.actions[state] if action == WHOLE_ROW else [action]:
                self._record(step, table, state, each, row[each], cause)
        if not self.now.own_code:  # a user's tables are read only between moves
            for name in [name for name in self._tables if name != table]:
                old = self._copies[name][state].tolist()
                for each, number in enumerate(self._tables[name].row(state)):
                    if number != old[each]:
                        self._record(step, name, state, each, number, None)

    def compare(self) -> None:
        """Record all that was written with no note."""
        for name, new in self._read().items():
            old = self._copies.setdefault(name, new)
            if old.shape == new.shape:
                differs = (old != new) & ~(np.isnan(old) & np.isnan(new))
                for state, action in np.argwhere(differs).tolist():
                    self._record(self.now.steps, name, state, action, new[state, action], None)
        name = next((n for n, copy in self._copies.items() if n != "π" and copy.shape[1] > 1), "")
        if (
            name and _observes(self.now.learner) and not self.updates
        ):  # it may have written the same
            (move,) = self.now.moves_between(self.now.steps - 1, self.now.steps)
            same = self._copies[name][move.state, move.action]
            self._record(self.now.steps, name, move.state, move.action, same, None)

    def _record(
        self, step: int, table: str, state: int, action: int, after: float, cause: object
    ) -> None:
        copy = self._copies[table]
        before, copy[state, action] = copy.item(state, action), after
        self.updates.append(
            Update(step, table, state, action, before, float(after), cause, copy.shape[1] > 1)
        )


class Journal:
    """It covers the last finished episode's end, and the latest moves since that episode began."""

    def __init__(self, playhead: Playhead) -> None:
        self._playhead, playhead.witness = playhead, self
        self._lessons: deque[Lesson] = deque()
        self._by_state: tuple[object, dict[int, list[Lesson]]] = (None, {})  # and its stamp
        self._scribe: Scribe | None = None
        self._stamp: object = None
        self._was_read = False
        self._scout: tuple[object, Playhead] | None = None

    def note(self, table: str, state: int, action: int, cause: object) -> None:
        assert self._scribe
        self._scribe.note(table, state, action, cause)

    def lessons(self, state: int | None) -> list[Lesson]:
        self.catch_up()
        if state is None:
            return list(self._lessons)
        if self._by_state[0] != self._stamp:
            index: dict[int, list[Lesson]] = {}
            for lesson in self._lessons:
                for each, updates in _grouped(lesson.updates, "state").items():
                    index.setdefault(each, []).append(lesson._replace(updates=updates))
            self._by_state = (self._stamp, index)
        return self._by_state[1].get(state, [])

    def latest(self) -> Lesson | None:
        self.catch_up()
        return self._lessons[-1] if self._lessons else None

    @property
    def _is_current(self) -> bool:
        return self._stamp == (self._playhead.edition, self._playhead.steps)

    def can_follow(self, target: int) -> bool:
        """Whether somebody reads each move as it is made."""
        was_read, self._was_read = self._was_read, False
        return was_read and self._is_current and 0 < target - self._playhead.steps <= FOLLOWED

    def follow(self, target: int, until_episode: int) -> None:
        playhead, edition, turns = self._playhead, self._playhead.edition, self._turns()
        self._stamp = None
        if not (self._scribe and self._scribe.now is playhead.now):
            self._scribe = Scribe(playhead.now)
        self._record(playhead, target, until_episode)
        if (edition, turns) == (playhead.edition, self._turns()):
            spans = self._spans()
            kept = (
                each
                for each in self._lessons
                if any(a < each.updates[0].step <= b for a, b in spans)
            )
            self._lessons, self._stamp = deque(kept), (edition, playhead.steps)

    def _turns(self) -> list[int]:
        return self._playhead.history.turns(self._playhead.steps)

    def prepare(self, effort: int) -> bool:
        """Leave a checkpoint close behind each span, by `effort` moves a call. True when done."""
        playhead = self._playhead
        if self._is_current or playhead.now.own_code:  # which is restored in place, all at once
            return True
        for first, _last in self._spans():
            if first - playhead.checkpoints.latest_step(first) > NEARBY:
                if not self._scout or self._scout[0] != (playhead.edition, first):
                    self._scout = ((playhead.edition, first), playhead.replayer())
                scout = self._scout[1]
                try:
                    scout.replay(first, effort)
                except Diverged:
                    return True
                if scout.steps == first:
                    scout.keep_passing()
                    self._scout = None
                return False
        return True

    def catch_up(self) -> None:
        self._was_read = True
        if self._is_current:
            return
        playhead, now = self._playhead, self._playhead.now
        self._lessons.clear()
        if spans := self._spans():
            replayer = playhead.replayer()
            replayer.witness = self
            with self._harmless(now, replayer):
                for first, last in spans:
                    replayer.replay(first, NEVER)
                    self._scribe = Scribe(replayer.now)
                    with muted():
                        self._record(replayer, last, NEVER)
        self._scribe, self._stamp = None, (playhead.edition, playhead.steps)

    @contextmanager
    def _harmless(self, now: Moment, replayer: Playhead) -> Iterator[None]:
        """If the replay does not lead back to this very moment, it has nothing true to say."""
        before, was = (Checkpoint.of(now), fingerprint(now)) if now.own_code else (None, {})
        is_true = False
        try:
            with suppress(Diverged, LearnerError):
                yield
                if before:
                    is_true = not differences(was, replayer.now)
                else:
                    is_true = _bytes_of(now) == _bytes_of(replayer.now)
        finally:
            if not is_true:
                self._lessons.clear()
                if before:
                    before.restore(now)

    def _spans(self) -> list[tuple[int, int]]:
        """The stretches of steps to cover. They depend on nothing but the moment."""
        now, history = self._playhead.now, self._playhead.history
        learner, stepper = now.learner, now.stepper
        most = (
            len(now.maze.states) if now.kind.plans else max(20, WRITES // learner.writes_per_move())
        )
        if now.own_code:
            most = max(4, min(most, OWN_ENTRIES // now.maze.cells))
        began, ended = stepper.previous_began, stepper.began
        if history.drops_update and now.steps == history.frontier and now.episodes > 1:
            began, ended = began - history.curve.moves[now.episodes - 2], began
        floor = max(self._turns(), default=0)
        first = max(began, now.steps - most, floor)
        learns_at_end = not now.kind.plans and (now.own_code or not _observes(learner))
        spans = [(ended - 1, ended)] if floor < ended <= first and learns_at_end else []
        return [*spans, (first, now.steps)] if first < now.steps else spans

    def _record(self, playhead: Playhead, target: int, until_episode: int) -> None:
        scribe, now = self._scribe, playhead.now
        assert scribe
        while now.steps < target and now.episodes < until_episode:
            first, episode, scribe.updates = now.steps, now.episodes + 1, []
            playhead.is_watched = True
            try:
                playhead.advance(first + 1 if now.own_code else target, episode)
            finally:
                playhead.is_watched = False
            if now.steps == first or playhead.due_at is not None or playhead.now is not now:
                return
            if now.own_code:
                scribe.compare()
            by_step = _grouped(scribe.updates, "step")
            moves = now.moves_between(first, now.steps)
            self._lessons += (
                Lesson(episode, moves[at - first - 1], each) for at, each in by_step.items()
            )


def _grouped(updates: Sequence[Update], field: str) -> dict[int, list[Update]]:
    groups: dict[int, list[Update]] = {}
    for update in updates:
        groups.setdefault(getattr(update, field), []).append(update)
    return groups


def _observes(learner: Learner) -> bool:
    return type(learner).observe is not Learner.observe


def _bytes_of(now: Moment) -> list[bytes]:
    return [table.array(now.maze.cells).tobytes() for table in tables_of(now).values()]
