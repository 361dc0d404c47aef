"""What happens at each reset and each move, whichever kind of environment they came from."""

import os
import time
from contextlib import suppress
from types import FrameType
from typing import Any

from .log import CUT_OFF, ENDED, MOST_WRITES, MOVE, Log, Numbering
from .places import own_frames
from .side_effects import SideEffects
from .tracer import Tracer
from .watcher import Watcher

AFTER_RESET, MOST_CONTEXTS = 0, 40  # the context of a move is its flags and its reward
FLUSH_SECONDS, CARE_EVERY = 0.02, 32
_exit_at_once = os._exit  # before it is patched


class Stream:
    """The moves of one environment."""

    def __init__(self, number: int) -> None:
        self.number = number
        self.episode: "int | None" = None  # until its first move
        self.state = -1
        self.length = 0


class Recorder:
    def __init__(self, log: Log, job: "dict[str, Any]") -> None:
        self.log, self.side_effects = log, SideEffects()
        self.most_moves, self.is_limit_asked_for = job["most_moves"], job["is_limit_asked_for"]
        self.stopped_by = ""  # why the recording has stopped, though the script may go on
        self.states, self.actions = Numbering(self.log, "state"), Numbering(self.log, "action")
        self.watcher = Watcher(self.log, job["tables"])
        self.tracer = Tracer(self.watcher)
        self.streams = self.episodes = 0
        self.loops: "dict[Any, int]" = {}
        self.contexts: "dict[tuple[int, float], int]" = {}
        self.next_search = self.next_care = 0  # in moves
        self.next_flush = 0.0
        self.searches = True  # unless the table is handed over, as the book's functions do
        self.idle_episodes = self.writes_before = 0
        self.has_gym = False

    def new_stream(self, **description: object) -> Stream:
        self.log.event("environment", **description)
        self.streams += 1
        return Stream(self.streams - 1)

    def look(self, frame: "FrameType | None") -> None:
        """Before a reset or a move: the script has had its turn."""
        self.watcher.look(frame, self.tracer.stop() if self.tracer.frames else 0)

    def reset(self, stream: Stream, state: Any, frame: "FrameType | None") -> None:
        stream.episode, stream.state, stream.length = None, self.states.of(state), 0
        self.watcher.context, self.watcher.move = AFTER_RESET, None
        self.tracer.consider(frame)

    def prepare(self, stream: Stream, frame: "FrameType | None") -> None:
        """Before a move, and after `look`. Within an episode it can wait until `next_care`."""
        log = self.log
        if log.moves >= self.most_moves:
            self.reach_limit("moves")
        elif log.writes >= MOST_WRITES:
            self.reach_limit("writes")
        if stream.episode is None:
            self._begin_episode(stream, frame)
        elif log.moves >= self.next_search:
            self._search(frame)
        if time.monotonic() >= self.next_flush:
            self.next_flush = time.monotonic() + FLUSH_SECONDS
            log.flush()
        self.next_care = min(self.most_moves, self.next_search, log.moves + CARE_EVERY)

    def _begin_episode(self, stream: Stream, frame: "FrameType | None") -> None:
        """A loop is known by the lines that lead to its moves. Each may have its own table."""
        log, loops = self.log, len(self.loops)
        lines = tuple((each.f_code.co_filename, each.f_lineno) for each in own_frames(frame))
        loop = self.loops.setdefault(lines, loops)
        idle = self.idle_episodes = 0 if log.writes > self.writes_before else self.idle_episodes + 1
        is_lost = idle >= 8 and idle & (idle - 1) == 0 and idle % 3 == 2  # 8, 32, 128, ...
        if (loop == loops and loops < 200) or is_lost or log.moves >= self.next_search:
            self._search(frame)
        self.watcher.read_settings(frame)
        log.add_move(MOVE.pack(-1, stream.number, loop, 0, 0.0, 0))  # in place of an event
        stream.episode, self.writes_before = self.episodes, log.writes
        self.episodes += 1

    def _search(self, frame: "FrameType | None") -> None:
        self.next_search = 2 * self.log.moves + 1
        if self.searches:
            self.watcher.search(frame)

    def move(
        self, stream: Stream, action: Any, reward: float, state: Any, ended: Any, cut_off: Any
    ) -> None:
        log, watcher = self.log, self.watcher
        flags = ENDED if ended else CUT_OFF if cut_off else 0
        try:
            taken, after = self.actions.numbers[action], self.states.numbers[state]
        except (KeyError, TypeError):
            taken, after = self.actions.of(action), self.states.of(state)
        left, stream.state = stream.state, after
        watcher.move = left, taken
        stream.length += 1
        log.add_move(MOVE.pack(stream.episode, left, taken, after, reward, flags))
        watcher.context = self.contexts.get((flags, reward)) or self._new_context(flags, reward)
        log.moves += 1

    def _new_context(self, flags: int, reward: float) -> int:
        if len(self.contexts) == MOST_CONTEXTS:
            return MOST_CONTEXTS + 1 + flags
        return self.contexts.setdefault((flags, reward), len(self.contexts) + 1)

    def stop(self, reason: str) -> None:
        """Record no more. The hooks then pass every call straight on."""
        self.stopped_by = self.stopped_by or reason
        self.log.take_only_events()
        self.tracer.stop()

    def close(self, how: str, **fields: object) -> None:
        """The script is over. An error or an exit status is told even after a limit."""
        if not self.stopped_by:
            with suppress(RecursionError, MemoryError):
                self.look(None)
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
