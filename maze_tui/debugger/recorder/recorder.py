"""What happens at each reset and each move, and when the recording ends."""

import ast
import os
import sys
import time
from contextlib import suppress
from types import FrameType
from typing import Any

from .hooks import Hooks
from .log import CUT_OFF, ENDED, MOST_WRITES, MOVE, Log, Numbering
from .places import own_frames
from .side_effects import SideEffects

FLUSH_SECONDS, CARE_EVERY, SHOW_SECONDS = 0.02, 32, 1.2
MOST_KINDS, BURSTS_FOR_A_KIND = 12, 3  # a move's kind is its flags and its reward
NO_STATE = -1  # the environment's states are not discrete
_exit_at_once = os._exit  # before it is patched


class Stream:
    """The moves of one environment."""

    def __init__(self, number: int, is_discrete: bool = True) -> None:
        self.number, self.is_discrete = number, is_discrete
        self.episode: "int | None" = None  # until its first move
        self.state = NO_STATE
        self.length = 0


class Recorder:
    """The keeper of the log, and of its limits."""

    def __init__(self, log: Log, job: "dict[str, Any]") -> None:
        self.log, self.side_effects = log, SideEffects()
        self.most_moves, self.is_limit_asked_for = job["most_moves"], job["is_limit_asked_for"]
        self.stopped_by = ""  # why the recording has stopped, though the script may go on
        self.states, self.actions = Numbering(self.log, "state"), Numbering(self.log, "action")
        self.hooks = Hooks(log, self.states, self.actions)
        self.hooks.show_after = SHOW_SECONDS if job.get("permits") else 0
        self.hooks.care = self._care_between_writes
        self.hooks.own_moves.begin_episode = self._begin_own_episode
        self.hooks.own_moves.has_environment = lambda: self.has_environment
        self.streams = self.episodes = self.next_care = 0
        self.loops: "dict[Any, int]" = {}
        self.kinds: "dict[tuple[int, float], int]" = {}
        self.next_flush = 0.0
        self.has_environment = self.has_gym = False
        self._listed: "Stream | None" = None  # moves that are read from the script's own list
        self._told: "Stream | None" = None  # by `maze_tui.record`
        self._is_over = True

    def new_stream(self, is_discrete: bool = True, **description: object) -> Stream:
        self.log.event("environment", **description)
        self.streams += 1
        return Stream(self.streams - 1, is_discrete)

    def reset(self, stream: Stream, state: Any) -> None:
        stream.episode, stream.length = None, 0
        stream.state = self.states.of(state) if stream.is_discrete else NO_STATE

    def prepare(self, stream: Stream, frame: "FrameType | None") -> None:
        """Before a move. Within an episode it can wait until `next_care`."""
        self.has_environment = True
        self.log.has_states = stream.is_discrete
        self._care(self.log.moves)
        if stream.episode is None:
            # A loop is known by the lines that lead to its moves. It may only evaluate.
            lines = tuple((each.f_code.co_filename, each.f_lineno) for each in own_frames(frame))
            stream.episode = self._begin_episode(stream, lines)
        self.next_care = min(self.most_moves, self.log.moves + CARE_EVERY)

    def _begin_episode(self, stream: Stream, lines: Any) -> int:
        loop = self.loops.setdefault(lines, len(self.loops))
        self.log.add_move(MOVE.pack(-1, stream.number, loop, 0, 0.0, 0))  # in place of an event
        self.episodes += 1
        return self.episodes - 1

    def _begin_own_episode(self) -> int:
        self._listed = self._listed or self.new_stream(name=None, world=None, is_listed=True)
        return self._begin_episode(self._listed, ())

    def _care_between_writes(self) -> None:
        if not self.stopped_by:
            self._care(self.log.moves if self.streams else self.log.writes)

    def _care(self, moves: int) -> None:
        if moves >= self.most_moves:
            self.reach_limit("moves")
        elif self.log.writes >= MOST_WRITES:
            self.reach_limit("writes")
        if time.monotonic() >= self.next_flush:
            self.next_flush = time.monotonic() + FLUSH_SECONDS
            self.log.flush()

    def move(
        self, stream: Stream, action: Any, reward: float, state: Any, ended: Any, cut_off: Any
    ) -> None:
        flags = ENDED if ended else CUT_OFF if cut_off else 0
        try:
            taken = self.actions.numbers[action]
            after = self.states.numbers[state] if stream.is_discrete else NO_STATE
        except (KeyError, TypeError):
            taken = self.actions.of(action)
            after = self.states.of(state) if stream.is_discrete else NO_STATE
        left, stream.state = stream.state, after
        stream.length += 1
        self.log.add_move(MOVE.pack(stream.episode, left, taken, after, reward, flags))
        self.log.moves += 1
        if self.kinds.get((flags, reward), 0) < BURSTS_FOR_A_KIND:
            self._trace_kind(flags, reward)

    def _trace_kind(self, flags: int, reward: float) -> None:
        """See what the script makes of each kind of move, however rare."""
        if len(self.kinds) < MOST_KINDS or (flags, reward) in self.kinds:
            self.kinds[flags, reward] = self.kinds.get((flags, reward), 0) + 1
            self.hooks.wake(1_000)

    def record(
        self,
        state: Any,
        action: Any,
        reward: float,
        next_state: Any,
        terminated: bool,
        truncated: bool = False,
    ) -> None:
        """Stands for `maze_tui.record`. An episode is over when its moves no longer join up."""
        if self.has_gym or self.stopped_by or not self.hooks.claim(is_learning=True):
            return
        stream = self._told = self._told or self.new_stream(name=None, world=None)
        number = self.states.of(state)
        if self._is_over or number != stream.state:
            stream.episode, stream.state = None, number
        self.prepare(stream, sys._getframe(1))
        if not self.stopped_by:
            self.move(stream, action, float(reward), next_state, terminated, truncated)
        self._is_over = bool(terminated or truncated)

    # The end

    def stop(self, reason: str, is_orderly: bool = True) -> None:
        """Record no more. The hooks then pass every call straight on."""
        if not self.stopped_by:
            self.stopped_by = reason
            with suppress(RecursionError, MemoryError):
                self.hooks.stop(is_orderly)
                self._note_unseen_lines()
        self.log.take_only_events()

    def _note_unseen_lines(self) -> None:
        """Name the updates that ran, if at all, where they could not be followed."""
        if self.hooks.tracer.reused_at:
            self.log.event("reused", site=self.log.site(self.hooks.tracer.reused_at))
        has_threads = self.hooks.has_other_threads
        where = "process" if self.side_effects.has_forked else "thread" if has_threads else ""
        for site in self.hooks.sites:
            if site.kind == "compiled" or (where and site.kind == "statement" and not site.serial):
                nodes = ast.walk(site.node) if site.kind == "compiled" else [site.node]
                if any(map(_may_be_update, nodes)):
                    place = "compiled" if site.kind == "compiled" else where
                    self.log.event("elsewhere", site=self.log.site(site), where=place)

    def close(self, how: str, **fields: object) -> None:
        """The script is over. An error or an exit status is told even after a limit."""
        self.stop(how)
        self.log.event("end", how=how if fields else self.stopped_by, **fields)
        self.log.flush()

    def reach_limit(self, limit: str) -> None:
        """The user's files must end up untouched, or as plain Python would leave them."""
        self.stop(limit)
        if not self.side_effects.have_begun():
            self.close(limit)
            _exit_at_once(0)  # an exception would run a `finally` that saves half a training
        interrupts = limit == "moves" and self.is_limit_asked_for
        self.log.event("interrupting" if interrupts else "running_on")
        self.log.flush()
        if interrupts:
            raise KeyboardInterrupt


def _may_be_update(node: Any) -> bool:
    """Whether it stores a product to a subscript."""
    targets = getattr(node, "targets", None) or [getattr(node, "target", None)]
    is_store = any(isinstance(target, ast.Subscript) for target in targets)
    return is_store and any(isinstance(each, ast.Mult) for each in ast.walk(node))
