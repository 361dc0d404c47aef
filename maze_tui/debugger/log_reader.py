"""Reads what the recorder sends, as it comes."""

import json
import threading
from collections import defaultdict
from typing import IO, Any

from maze_tui.debugger.recorder.log import BATCH, MOVE, WRITE

Events = dict[str, list[dict[str, Any]]]


class LogReader:
    """The events by kind, the moves and the writes that have come so far."""

    def __init__(self) -> None:
        self.events: Events = defaultdict(list)
        self.moves, self.writes = bytearray(), bytearray()
        self._adding = threading.Lock()

    @property
    def move_count(self) -> int:
        """Roughly: the start of an episode counts as one, and with no moves each write does."""
        return len(self.moves) // MOVE.size or len(self.writes) // WRITE.size

    def read(self, pipe: IO[bytes]) -> None:
        """Read batches until the pipe is closed."""
        while len(header := pipe.read(BATCH.size)) == BATCH.size:
            sizes = BATCH.unpack(header)
            events, moves, writes = parts = [pipe.read(size) for size in sizes]
            if tuple(map(len, parts)) != sizes:  # it was killed in mid-batch
                return
            with self._adding:
                for event in map(json.loads, events.splitlines()):
                    self.events[event.pop("kind")].append(event)
                self.moves += moves
                self.writes += writes

    def copy(self) -> "LogReader":
        twin = LogReader()
        with self._adding:
            twin.events |= {kind: list(events) for kind, events in list(self.events.items())}
            twin.moves, twin.writes = self.moves.copy(), self.writes.copy()
        return twin
