"""A recorded script as a timeline. Any step is read from the log, so nothing is replayed."""

from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from pathlib import PurePath
from typing import Any, overload

import numpy as np

from maze_tui.debugger import report, why
from maze_tui.debugger.diagnosis import Diagnosis
from maze_tui.debugger.findings import BUG
from maze_tui.debugger.learnt import Learnt
from maze_tui.debugger.trace import Array
from maze_tui.debugger.trace_format import trace_archive
from maze_tui.learners.updates import Entry, Explanation, Row, Table, Update
from maze_tui.training.curve import Curve
from maze_tui.training.evaluation.verdict import Verdict
from maze_tui.training.probes import Probe, Samples
from maze_tui.training.setting_labels import SettingLabel
from maze_tui.training.stepping import UNLIMITED
from maze_tui.training.storage.archive import Archive
from maze_tui.training.timeline import Bookmark, SourceLines, Timeline
from maze_tui.world.mdp import Move, World

NEARBY_LINES, MOST_SAMPLES = 8, 50_000


class MoveSequence(Sequence[Move]):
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
        reward, ended = float(log.moves.reward[at]), bool(log.moves.ended[at])
        if log.moves.are_backups:
            action = int(self._learnt.policy(state, at + 1).argmax())
        outcomes = self._learnt.world.table[state].get(action, ())
        alike = [move for move in outcomes if move.next_state == after]
        like = min(alike, key=lambda move: move.reward != reward, default=None)
        known = (like.at_goal, like.direction, like.probability) if like else (False, action, 1.0)
        return Move(state, action, reward, after, ended, *known)


class Position:
    """Where the agent stands at one step."""

    def __init__(self, learnt: Learnt, step: int, earlier: int, began: int) -> None:
        self._log, self._step = learnt.training, step
        self.current = MoveSequence(learnt, range(began, step))
        self.previous = MoveSequence(learnt, range(earlier, began))
        self.state = int(self._log.state[step if step < len(self._log) else earlier])

    @cached_property
    def visits(self) -> list[int]:
        counts = np.bincount(self._log.state[: self._step], minlength=len(self._log.states))
        return list(counts.tolist())


class Recording(Timeline):
    """The run that a diagnosis shows."""

    steps = frontier = 0

    def __init__(self, diagnosis: Diagnosis, step: int = 0) -> None:
        if not (diagnosis.shown and diagnosis.shown.learnt):
            raise ValueError("it has no table")
        self.diagnosis, self._checked, self._learnt = (
            diagnosis,
            diagnosis.shown,
            diagnosis.shown.learnt,
        )
        self._log = log = self._learnt.training
        self.findings = diagnosis.findings
        self.frontier = len(log)
        self.steps = min(max(step, 0), self.frontier)
        self._starts = log.episode_starts
        self._names = [
            "θ" if n == log.policy_layer else "Q" if by else "V"
            for n, by in enumerate(log.by_action)
        ]
        self._layers: dict[str, int | None] = {
            name: n for n, name in list(enumerate(self._names))[::-1]
        }
        if len(self._learnt.value_layers) == 2:
            self._names = ["Q1", "Q2"]
            self._layers = {"Q": None, "Q1": 0, "Q2": 1}

    @property
    def plans(self) -> bool:
        return self._log.moves.are_backups

    @property
    def maze(self) -> World:
        return self._learnt.world

    @property
    def title(self) -> str:
        return self.diagnosis.title

    @property
    def output(self) -> Sequence[str]:
        return self.diagnosis.trace.output

    @cached_property
    def bookmarks(self) -> list[Bookmark]:
        """One that is about the whole run stands at its end."""
        diagnosis, log, bookmarks = self.diagnosis, self._log, []
        for each in self.findings:
            step = log.step_of(each.update.write) if each.update else None
            cell = int(log.cell_of[each.update.entry]) if each.update and step else -1
            state = cell % log.size // log.width if cell >= 0 else each.state
            message = " ".join(report.sentences_of(diagnosis, each))
            bookmarks.append(
                Bookmark(step or self.frontier, state, message, each.level == BUG, cell >= 0)
            )
        return bookmarks

    @property
    def summary(self) -> list[str]:
        return report.summary(self.diagnosis)

    @property
    def setting_labels(self) -> list[SettingLabel]:
        return [SettingLabel(self._checked.title, True)] if self._checked.count else []

    @property
    def episodes(self) -> int:
        return int(np.searchsorted(self._starts, self.steps, side="right")) - 1

    @property
    def position(self) -> Position:
        earlier, began = self._starts[[max(0, self.episodes - 1), self.episodes]].tolist()
        return Position(self._learnt, self.steps, earlier, began)

    @cached_property
    def curve(self) -> Curve:
        log, curve, count = self._log, Curve.empty(), len(self._starts) - 1
        history = log.history
        with np.errstate(all="ignore"):
            sizes = np.nan_to_num(abs(history.after - history.before))
            episodes = np.searchsorted(self._starts, history.step) - 1
            returns = np.add.reduceat(np.nan_to_num(log.moves.reward), self._starts[:-1])
            curve.extend(np.diff(self._starts), returns, np.bincount(episodes, sizes, count))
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
        if layer is None:
            rows = self._learnt.values(states, steps)
        else:
            rows = self._log.rows(states, steps, layer)
        return rows if table == "V" else np.where(self._learnt.exists[states], rows, np.nan)

    def tables(self) -> dict[str, Table]:
        names = ["π", *self._layers] if "θ" in self._layers else [*self._layers, "π"]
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
        log, history = self._log, self._log.history
        return [
            Update(
                self.steps,
                self._names[history.entry[write] // log.size],
                *divmod(int(history.entry[write]) % log.size, log.width),
                float(history.before[write]),
                float(history.after[write]),
            )
            for write in history.during(self.steps)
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
        column = getattr(
            self._log.moves if probe == "reward" else self._log, probe.removesuffix("_state")
        )
        return np.where(steps > 0, column[steps - 1], np.nan)

    def explain(self, state: int) -> Explanation:
        return why.explain(self._learnt, self.steps, state)

    def verdict(self) -> Verdict | None:
        return self._learnt.verdict(self.steps)

    def source_at(self) -> SourceLines | None:
        """The line that a finding here names, or else the one that wrote after this move."""
        log, trace = self._log, self.diagnosis.trace
        pairs = zip(self.findings, self.bookmarks, strict=True)
        named = (
            finding.site for finding, mark in pairs if mark.step == self.steps and finding.site
        )
        write = min(log.history.during(max(1, self.steps)).start, len(log.logged) - 1)
        site = next(named, None) or trace.writer_of(int(log.logged[write]))
        lines = list(enumerate(trace.sources.get(site.file, ()), 1))
        nearby = lines[max(0, site.line - 1 - NEARBY_LINES) : site.line + NEARBY_LINES]
        return SourceLines(PurePath(site.file).name, site.line, nearby) if site.line else None

    def advance(self, moves: int = UNLIMITED, until_episode: int = UNLIMITED) -> None:
        halt = int(self._starts[min(max(until_episode, 0), len(self._starts) - 1)])
        self.steps = max(self.steps, min(self.steps + moves, halt))

    def seek(self, step: int, max_steps: int = UNLIMITED) -> bool:
        self.steps = min(max(step, 0), self.frontier)
        return True

    def seek_episode(self, episodes: int, max_steps: int = UNLIMITED) -> bool:
        return self.seek(int(self._starts[min(max(episodes, 0), len(self._starts) - 1)]))

    def to_archive(self) -> Archive:
        head, arrays = trace_archive(self.diagnosis.trace, self.diagnosis.stated)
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
