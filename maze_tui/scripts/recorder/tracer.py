"""Learns which line writes to the table, by looking after every line for a few moves.

Tracing is slow. So each kind of move is traced until some of its writes have been placed, and
the checker gives the other writes of that kind the same line.
"""

import sys
from collections import defaultdict
from types import FrameType
from typing import Any

from .places import is_own, own_frames
from .watcher import Watcher

FIRST_MOVES, FURTHER_MOVES = 4, 10
MOST_LINES, MOST_LINES_A_MOVE = 30_000, 1_500


class Tracer:
    def __init__(self, watcher: Watcher) -> None:
        self.watcher = watcher
        self.owed: "dict[int, int]" = defaultdict(lambda: FIRST_MOVES)  # moves, by context
        self.lines: "dict[tuple[str, int], int]" = {}
        self.traced = self.deadline = self.line = 0
        self.frames: "list[FrameType]" = []  # empty unless it is tracing

    def number_of(self, file: str, line: int) -> int:
        if (file, line) not in self.lines:
            self.watcher.log.event("line", file=file, line=line)
            self.lines[file, line] = len(self.lines) + 1
        return self.lines[file, line]

    def _at(self, frame: "FrameType | None") -> int:
        frames = own_frames(frame)
        return self.number_of(frames[0].f_code.co_filename, frames[0].f_lineno) if frames else 0

    def consider(self, frame: "FrameType | None") -> None:
        """Trace from here to the next move, if there is something to learn."""
        watcher = self.watcher
        while watcher.unplaced:
            self.owed[watcher.unplaced.pop()[1]] = FURTHER_MOVES
        if not self.owed[watcher.context]:
            return
        self.owed[watcher.context] -= 1
        if self.traced < MOST_LINES and not sys.gettrace():
            self.deadline = self.traced + MOST_LINES_A_MOVE
            self.frames, self.line = own_frames(frame), self._at(frame)
            for each in self.frames:
                each.f_trace = self._on_line
            sys.settrace(self._on_call if self.frames else None)

    def stop(self) -> int:
        """Returns the line that was running."""
        if sys.gettrace() == self._on_call:  # and not pdb's
            sys.settrace(None)
            for frame in self.frames:
                frame.f_trace = None
        self.frames, line, self.line = [], self.line, 0
        return line

    def _on_call(self, frame: FrameType, event: str, argument: Any) -> Any:
        return self._on_line if is_own(frame.f_code.co_filename) else None

    def _on_line(self, frame: FrameType, event: str, argument: Any) -> Any:
        if not self.frames:
            return None
        self.watcher.look(frame, self.line)
        self.line = self._at(frame.f_back if event == "return" else frame)
        self.traced += 1
        if self.traced >= self.deadline:
            self.stop()
            return None
        return self._on_line
