"""The log that the recorder sends to maze-tui, in batches, through a pipe."""

import json
import numbers
import os
import struct
import threading
from typing import Any, Callable

# episode, state, action, next state, reward, flags. States and actions are numbered as first seen.
MOVE = struct.Struct("<iiiidB")
ENDED, CUT_OFF = 1, 2
# moves so far, entry, value, batch, table, source line (0 if not traced), context, flags.
# A batch is what one look at one table found.
WRITE = struct.Struct("<iidIHHBB")
LOADED, REBOUND, BORN, GONE = 1, 2, 4, 8
ETA_NAMES, GAMMA_NAMES = "alpha|eta|lr|rate|step|η|α", "gamma|discount|γ"  # of variables
MOST_WRITES = 5_000_000
GREETING = b"maze-tui recorder\n"
BATCH = struct.Struct("<III")  # the sizes of the events, the moves and the writes that follow


class Log:
    """Events, moves and writes that wait to be sent. A batch never refers to a later one."""

    def __init__(self, pipe: int) -> None:
        self.pipe: "int | None" = pipe
        self.owner = os.getpid()  # Python 3.6 does not tell of a fork
        self.parts = bytearray(), bytearray(), bytearray()
        self.add_move: "Callable[[bytes], None]" = self.parts[1].extend
        self.add_write: "Callable[[bytes], None]" = self.parts[2].extend
        self.moves = self.writes = 0
        self.sending = threading.Lock()
        self.after_sending: "list[Callable[[], None]]" = []  # signal handlers that had to wait
        os.write(pipe, GREETING)

    def event(self, kind: str, **fields: object) -> None:
        self.parts[0].extend(json.dumps(dict(fields, kind=kind)).encode() + b"\n")

    def take_only_events(self) -> None:
        self.add_move = self.add_write = lambda record: None

    def flush(self) -> None:
        if not self.sending.acquire(blocking=False):
            return
        try:
            self._send()
        finally:
            self.sending.release()
        while self.after_sending:
            self.after_sending.pop()()

    def _send(self) -> None:
        # Backward, since another thread may be adding to them.
        taken = [bytes(part) for part in reversed(self.parts)][::-1]
        for part, data in zip(self.parts, taken):
            del part[: len(data)]
        rest = memoryview(BATCH.pack(*map(len, taken)) + b"".join(taken))
        pipe, self.pipe = self.pipe, None  # after half a batch, no more can be understood
        try:
            while rest and pipe is not None and os.getpid() == self.owner:
                rest = rest[os.write(pipe, rest) :]
        except OSError:  # maze-tui has gone, which is no fault of the script's
            return
        self.pipe = pipe

    def disown(self) -> None:
        """In a forked process: what it does must not get into the log."""
        if self.pipe is not None:
            os.close(self.pipe)
        self.pipe, self.sending = None, threading.Lock()


def plain(key: Any) -> Any:
    """A state, an action or a table's key, as something that JSON can hold and a dict can too."""
    if type(key) is int or isinstance(key, str):
        return key
    if isinstance(key, numbers.Real):
        return int(float(key)) if float(key).is_integer() else float(key)
    if isinstance(key, (tuple, list)):
        return tuple(map(plain, key))
    if isinstance(key, dict):
        return tuple(map(plain, key.values()))
    if hasattr(key, "tolist"):
        return plain(key.tolist())
    return repr(key)


class Numbering:
    """Gives each state, or each action, a number, and logs what it stands for."""

    def __init__(self, log: Log, kind: str) -> None:
        self.log, self.kind = log, kind
        self.numbers: "dict[Any, int]" = {}

    def of(self, thing: Any) -> int:
        key = plain(thing)
        if key not in self.numbers:
            self.log.event(self.kind, key=key)
            self.numbers[key] = len(self.numbers)
        return self.numbers[key]
