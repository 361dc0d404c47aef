"""A recorded script as a timeline. Any step is read from the log, so nothing is replayed."""

import copy
from bisect import bisect_right
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from typing import Any, overload

import numpy as np

from maze_tui.debugger import report
from maze_tui.debugger.algorithms import PLANNERS
from maze_tui.debugger.diagnosis import Diagnosis
from maze_tui.debugger.findings import BUG
from maze_tui.debugger.formulas import value_text
from maze_tui.debugger.learnt import Learnt
from maze_tui.debugger.trace import Array
from maze_tui.debugger.trace_format import trace_archive
from maze_tui.debugger.workings import Workings
from maze_tui.language import N_, _
from maze_tui.learners.updates import Entry, Explanation, Row, Table, Update
from maze_tui.training.curve import Curve
from maze_tui.training.evaluation.verdict import Verdict
from maze_tui.training.probes import Probe, Samples
from maze_tui.training.setting_labels import SettingLabel
from maze_tui.training.stepping import UNLIMITED
from maze_tui.training.storage.archive import Archive
from maze_tui.training.timeline import Bookmark, SourceLines, Timeline
from maze_tui.world.mdp import Move, World

MOST_SAMPLES, FIRST_WINDOW = 50_000, 256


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
        if log.algorithm.rule in PLANNERS:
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

    def __init__(self, diagnosis: Diagnosis, step: int = 0, is_growing: bool = False) -> None:
        if not (diagnosis.shown and diagnosis.shown.learnt):
            raise ValueError("it has no table")
        self.diagnosis, self._checked, self._learnt = (
            diagnosis,
            diagnosis.shown,
            diagnosis.shown.learnt,
        )
        self._log = log = self._learnt.training
        self.are_moves_guessed = log.moves.are_guessed
        self.is_growing, self.counts_updates = is_growing, log.is_only_walked
        # A note may be about how the run ends.
        self.findings = [f for f in diagnosis.findings if f.level == BUG or not is_growing]
        self._workings = Workings(log)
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

    def copy(self) -> "Recording":
        return copy.copy(self)

    def prepare(self) -> None:
        """Do now what a first frame or a first key would have to wait for."""
        for name in "bookmarks", "curve", "summary", "_output_steps":
            getattr(self, name)
        for step in 0, self.frontier - 1, self.frontier:
            self.source_at(step=step)
        self._rows("π", self.maze.start, 0)

    @property
    def table_names(self) -> dict[str, str]:
        return {name: self._log.names[n] for name, n in self._layers.items() if n is not None}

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
        """Until there is any, a blank line keeps its place."""
        lines = self.diagnosis.trace.output
        return lines[: bisect_right(self._output_steps, self.steps)] or [""] * bool(lines)

    @cached_property
    def _output_steps(self) -> list[int]:
        return list(self._log.steps_at(self.diagnosis.trace.output_times).tolist())

    @cached_property
    def bookmarks(self) -> list[Bookmark]:
        """One that is about the whole run stands at its end."""
        diagnosis, log, bookmarks = self.diagnosis, self._log, []
        for each in self.findings:
            is_shown = each in self._checked.findings
            step = log.step_of(each.update.write) if each.update else each.step
            state = log.pair_of(each.update.entry)[0] if each.update else each.state
            if not is_shown or state == -1:
                step = state = None
            sentences = report.sentences_of(diagnosis, each, has_numbers=not step)
            is_bug, is_of_world = each.level == BUG, is_shown and each.state is not None
            bookmarks.append(
                Bookmark(step or self.frontier, state, " ".join(sentences), is_bug, is_of_world)
            )
        return bookmarks

    @cached_property
    def summary(self) -> str:
        return "" if self.is_growing else report.in_brief(self.diagnosis)

    @property
    def setting_labels(self) -> list[SettingLabel]:
        return [SettingLabel(self._checked.title, False)] if self._checked.count else []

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
            episodes = (np.searchsorted(self._starts, history.step) - 1).clip(0)
            returns = np.add.reduceat(np.nan_to_num(log.moves.reward), self._starts[:-1])
            curve.extend(np.diff(self._starts), returns, np.bincount(episodes, sizes, count))
        return curve

    @property
    def stopped_by(self) -> str | None:
        return "end" if self.steps == self.frontier and not self.is_growing else None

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
        log, history, name = self._log, self._log.history, self.maze.state_name(state)
        if (write := self._last_write(state)) is None:
            return Explanation(name, _("The script has not updated this state yet."))
        step, layer = int(history.step[write]), int(history.entry[write]) // log.size
        before, after = (log.rows(state, each, layer).tolist() for each in (step - 1, step))
        lead = _(
            "{entry} went from {before} to {after}.",
            entry=self._entry_of(write),
            before=value_text(float(history.before[write])),
            after=value_text(float(history.after[write])),
        )
        when = "" if self.plans else _("This was after move {move:,}.", move=step)
        lines = (line.pieces for line in self._workings.lines(write) if line.pieces[1:])
        sums = [first + "".join(v or code for code, v in rest) for (first, _value), *rest in lines]
        columns = {N_("before"): before, N_("after"): after} if log.by_action[layer] else {}
        return Explanation(
            name, f"{when} {'; '.join(sums)}".strip(), columns, self.maze.actions[state], lead
        )

    def _entry_of(self, write: int) -> str:
        trace = self.diagnosis.trace
        return trace.label(int(trace.writes["entry"][self._log.logged[write]]))

    def _last_write(self, state: int) -> int | None:
        """Return the last write to `state` so far, as a place in the table's history."""
        log, end, window = self._log, self._log.history.during(self.steps).stop, FIRST_WINDOW
        while end:
            begin = max(0, end - window)
            is_own = log.history.entry[begin:end] % log.size // log.width == state
            if is_own.any():
                return begin + int(np.flatnonzero(is_own)[-1])
            end, window = begin, 8 * window
        return None

    def verdict(self) -> Verdict | None:
        return self._learnt.verdict(self.steps)

    def source_at(self, state: int | None = None, step: int | None = None) -> SourceLines | None:
        log, history, now = self._log, self._log.history, self.steps if step is None else step
        pairs = zip(self.findings, self.bookmarks, strict=True)
        here = [(finding, mark) for finding, mark in pairs if mark.step == now and finding.site]
        finding = next((each for each, mark in here if state in (None, mark.state)), None)
        is_of_move = state == log.state[now - 1] and history.during(now)
        write = None if state is None or is_of_move else self._last_write(state)
        if finding and finding.update and log.step_of(finding.update.write):
            write = int(np.searchsorted(log.logged, finding.update.write))
        elif write is None:
            write = self._write_of_move(now)
        lines = self._workings.lines(
            write := min(write, len(log.logged) - 1), finding.site if finding else None
        )
        if (step := int(history.step[write])) > now:
            bare = [
                line._replace(pieces=[(code, "") for code, _value in line.pieces]) for line in lines
            ]
            return SourceLines(bare, _("no update yet"))
        said = N_("{entry}, with this move's numbers")
        if self.plans or step < now:
            said = (
                N_("{entry}, at update {step:,}") if self.plans else N_("{entry}, at move {step:,}")
            )
        return (
            SourceLines(lines, _(said, entry=self._entry_of(write), step=step)) if lines else None
        )

    def _write_of_move(self, step: int) -> int:
        """Return a move's write to its own entry, or else the latest."""
        log, move = self._log, step - 1
        writes = log.history.during(step)
        layers, entries = np.divmod(log.history.entry[writes.start : writes.stop], log.size)
        actions = np.where(np.array(log.by_action)[layers], log.action[move], 0)
        is_own = entries == log.state[move] * log.width + actions
        return writes.start + int(is_own.argmax()) if writes else max(0, writes.start - 1)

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
