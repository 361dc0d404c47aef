"""A recorded script as a timeline. Any step is read from the log, so nothing is replayed."""

from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from pathlib import PurePath
from typing import Any, overload

import numpy as np

from maze_tui.learners.updates import Entry, Explanation, Row, Table, Update
from maze_tui.scripts import report, why
from maze_tui.scripts.diagnosis import Diagnosis, Learnt
from maze_tui.scripts.tape import Array
from maze_tui.scripts.tape_format import tape_archive
from maze_tui.training.curve import Curve
from maze_tui.training.evaluation.verdict import Verdict
from maze_tui.training.probes import Probe, Samples
from maze_tui.training.setting_labels import SettingLabel
from maze_tui.training.stepping import UNLIMITED
from maze_tui.training.storage.archive import Archive
from maze_tui.training.timeline import Bookmark, SourceLines, Timeline
from maze_tui.world.mdp import Move, World

NEARBY_LINES, MOST_SAMPLES = 8, 50_000


class Moves(Sequence[Move]):
    """A stretch of the log. Each move is made when it is asked for, as an episode may be long."""

    def __init__(self, learnt: Learnt, span: range) -> None:
        self._learnt, self._span = learnt, span

    def __len__(self) -> int:
        return len(self._span)

    def __iter__(self) -> Iterator[Move]:
        return map(self._move, self._span)

    @overload
    def __getitem__(self, index: int) -> Move: ...
    @overload
    def __getitem__(self, index: slice) -> list[Move]: ...
    def __getitem__(self, index: int | slice) -> Move | list[Move]:
        chosen = self._span[index]
        return self._move(chosen) if isinstance(chosen, int) else list(map(self._move, chosen))

    def _move(self, at: int) -> Move:
        log = self._learnt.training
        state, action, after = int(log.state[at]), int(log.action[at]), int(log.next[at])
        reward, ended = float(log.reward[at]), bool(log.ended[at])
        outcomes = self._learnt.world.table[state].get(action, ())
        alike = [move for move in outcomes if move.next_state == after]
        like = min(alike, key=lambda move: move.reward != reward, default=None)
        known = (like.at_goal, like.direction, like.probability) if like else (False, action, 1.0)
        return Move(state, action, reward, after, ended, *known)


class Position:
    def __init__(self, learnt: Learnt, step: int, earlier: int, began: int) -> None:
        self._log, self._step = learnt.training, step
        self.current = Moves(learnt, range(began, step))
        self.previous = Moves(learnt, range(earlier, began))
        self.state = int(self._log.state[step if step < len(self._log) else earlier])

    @cached_property
    def visits(self) -> list[int]:
        counts = np.bincount(self._log.state[: self._step], minlength=len(self._log.states))
        return list(counts.tolist())


class Recording(Timeline):
    steps = frontier = 0

    def __init__(self, diagnosis: Diagnosis, step: int = 0) -> None:
        if diagnosis.learnt is None:
            raise ValueError("it has no table")
        self.diagnosis, self._learnt = diagnosis, diagnosis.learnt
        self._log = log = self._learnt.training
        self.findings = diagnosis.findings
        self.frontier = len(log)
        self.steps = min(max(step, 0), self.frontier)
        self._starts = np.append(0, np.flatnonzero(log.is_last) + 1)  # and the end of the last
        self._layers: dict[str, int | None] = {"θ": 0} if log.is_policy else {"Q": None}
        if log.is_double:
            self._layers |= {"Q1": 0, "Q2": 1}

    @property
    def maze(self) -> World:
        return self._learnt.world

    @property
    def title(self) -> str:
        return self.diagnosis.title

    @property
    def output(self) -> Sequence[str]:
        return self.diagnosis.tape.output

    @cached_property
    def bookmarks(self) -> list[Bookmark]:
        """One that is about the whole run stands at its end."""
        return [
            Bookmark(
                self.frontier if each.move is None else min(each.move, self.frontier),
                each.state,
                each.message,
                is_bug=each.level == "bug",
                is_of_one_write=each.state is not None and each.line is not None,
            )
            for each in self.findings
        ]

    @property
    def summary(self) -> list[str]:
        return report.summary(self.diagnosis)

    @property
    def setting_labels(self) -> list[SettingLabel]:
        reading = self.diagnosis.reading
        return [SettingLabel(reading.title, True)] if reading.rule else []

    @property
    def episodes(self) -> int:
        return int(np.searchsorted(self._starts, self.steps, side="right")) - 1

    @property
    def position(self) -> Position:
        earlier, began = self._starts[[max(0, self.episodes - 1), self.episodes]].tolist()
        return Position(self._learnt, self.steps, earlier, began)

    @cached_property
    def curve(self) -> Curve:
        log, curve = self._log, Curve.empty()
        ledger, count = log.ledger, len(self._starts) - 1
        shown = (ledger.entry >= log.size) if log.is_policy else slice(None)
        with np.errstate(all="ignore"):
            sizes = np.nan_to_num(abs(ledger.after - ledger.before))[shown]
            changes = np.bincount(log.episode[ledger.step[shown] - 1], sizes, minlength=count)
            curve.extend(np.diff(self._starts), np.bincount(log.episode, log.reward), changes)
        return curve

    @property
    def stopped_by(self) -> str | None:
        return "end" if self.steps == self.frontier else None

    @property
    def cache_key(self) -> object:
        return self.diagnosis, self.steps

    def _rows(self, table: str, states: Any, steps: Any) -> Array:
        if table == "π":
            return self._learnt.policy(states, steps)
        layer = self._layers[table]
        rows = (
            self._log.worth(states, steps)
            if layer is None
            else self._log.rows(states, steps, layer)
        )
        return np.where(self._learnt.exists[states], rows, np.nan)

    def tables(self) -> dict[str, Table]:
        names = ["π", "θ"] if self._log.is_policy else [*self._layers, "π"]
        return {name: self._table(name, self.steps) for name in names}

    def _table(self, name: str, step: int) -> Table:
        def before(state: int) -> Row | None:
            earlier, position = self._rows(name, [state, state], [max(0, step - 1), step])
            return (
                None
                if np.array_equal(earlier, position, equal_nan=True)
                else list(earlier.tolist())
            )

        return Table(
            lambda state: list(self._rows(name, state, step).tolist()),
            before,
            lambda: self._rows(name, np.arange(self.maze.cells), step),
        )

    def updates(self) -> Sequence[Update]:
        log, ledger = self._log, self._log.ledger
        names = ("θ", "π") if log.is_policy else ("Q1", "Q2") if log.is_double else ("Q",)
        return [
            Update(
                self.steps,
                names[ledger.entry[change] // log.size],
                *divmod(int(ledger.entry[change]) % log.size, log.width),
                float(ledger.before[change]),
                float(ledger.after[change]),
            )
            for change in ledger.during(self.steps)
        ]

    def sample(self, probes: Collection[Probe], first: int, last: int, max_steps: int) -> Samples:
        last = min(last, first + min(max_steps, MOST_SAMPLES))
        steps = np.arange(first, last + 1)
        return Samples(first, last, {probe: self._readings(probe, steps) for probe in probes})

    def _readings(self, probe: Probe, steps: Array) -> Array:
        if isinstance(probe, Entry):
            return self._rows(probe.table, probe.state, steps)[:, probe.action]
        if probe == "move":
            return steps
        if probe == "episode":
            return np.searchsorted(self._starts, steps, side="right") - 1
        column = getattr(self._log, probe.removesuffix("_state"))
        return np.where(steps > 0, column[steps - 1], np.nan)

    def explain(self, state: int) -> Explanation:
        return why.explain(self._learnt, self.steps, state)

    def verdict(self) -> Verdict | None:
        return self._learnt.verdict(self.steps)

    def source_at(self) -> SourceLines | None:
        """The line that a finding here names, or else the one that wrote after this move."""
        named = (each.place for each in self.findings if each.move == self.steps and each.place)
        place = next(named, None) or self._log.line_of(self.steps - 1)
        if place is None:
            return None
        lines = list(enumerate(self.diagnosis.tape.sources.get(place[0], ()), 1))
        nearby = lines[max(0, place[1] - 1 - NEARBY_LINES) : place[1] + NEARBY_LINES]
        return SourceLines(PurePath(place[0]).name, place[1], nearby)

    def advance(self, moves: int = UNLIMITED, until_episode: int = UNLIMITED) -> None:
        halt = int(self._starts[min(max(until_episode, 0), len(self._starts) - 1)])
        self.steps = max(self.steps, min(self.steps + moves, halt))

    def seek(self, step: int, max_steps: int = UNLIMITED) -> bool:
        self.steps = min(max(step, 0), self.frontier)
        return True

    def seek_episode(self, episodes: int, max_steps: int = UNLIMITED) -> bool:
        return self.seek(int(self._starts[min(max(episodes, 0), len(self._starts) - 1)]))

    def to_archive(self) -> Archive:
        head, arrays = tape_archive(self.diagnosis.tape, self.diagnosis.stated)
        info = {
            "maze": self.maze.name,
            "learner": self.title,
            "is_built_in": False,
            "seed": None,
            "episodes": len(self._starts) - 1,
            "steps": self.frontier,
            "stopped_by": "end",
        }
        return Archive({"kind": "recording", "info": info, "step": self.steps, **head}, arrays)
