"""The log that the recorder sends to maze-tui, in batches, through a pipe."""

import enum
import json
import numbers
import os
import struct
import threading
from typing import Any, Callable

# episode, state, action, next state, reward, flags. States and actions are numbered as first seen.
MOVE = struct.Struct("<iiiidB")
ENDED, CUT_OFF = 1, 2
# moves so far, entry, value, place; and for the script's own world, next state (or -1) and reward
WRITE = struct.Struct("<iidiid")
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
        self.moves = self.writes = self.appends = 0
        self.has_states = False  # whether an environment tells each move's state
        self.has_printed = False  # since the last burst
        self._told: "set[int]" = set()  # sites
        self.sending = threading.Lock()
        self.after_sending: "list[Callable[[], None]]" = []  # signal handlers that had to wait
        os.write(pipe, GREETING)

    def event(self, kind: str, **fields: object) -> None:
        self.parts[0].extend(json.dumps(dict(fields, kind=kind)).encode() + b"\n")

    def site(self, site: Any) -> int:
        """Return a site's number, once the log has said what that stands for."""
        if site.number not in self._told:
            self._told.add(site.number)
            self.site(site.statement)
            self.event("site", **site.describe())
        return int(site.number)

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
    if type(key) in (int, str) or key is None:
        return key
    if isinstance(key, enum.Enum):
        return plain(key.value) if isinstance(key, int) else key.name
    if isinstance(key, str):
        return str.__str__(key)[:]
    if isinstance(key, numbers.Integral):
        return int(key)
    if isinstance(key, numbers.Real):
        return int(float(key)) if float(key).is_integer() else float(key)
    if isinstance(key, complex):
        return plain((key.real, key.imag))
    if isinstance(key, (tuple, list)):
        return tuple(map(plain, key))
    if isinstance(key, dict):
        return tuple(map(plain, key.values()))
    if hasattr(key, "tolist"):
        return plain(key.tolist())
    if isinstance(key, (set, frozenset)):
        return tuple(sorted(map(plain, key), key=repr))
    if isinstance(key, bytes):
        return key.hex()
    # An object stands for its simple attributes, such as a row and a column.
    slots = (getattr(key, name, None) for name in getattr(key, "__slots__", ()))
    simple = list(filter(_is_simple, [*getattr(key, "__dict__", {}).values(), *slots]))
    return plain(simple) if simple else f"{type(key).__name__} {id(key):x}"


def _is_simple(value: Any) -> bool:
    is_position = type(value) is list and len(value) == 2 and type(value[0]) is int
    return is_position or isinstance(value, (numbers.Integral, str, tuple))


def atoms(key: Any) -> "tuple[Any, ...]":
    """Flatten a plain key, so that q[(3, 4)][1] and q[3, 4, 1] have the same."""
    if isinstance(key, (tuple, list)):
        return tuple(atom for part in key for atom in atoms(part))
    return (key,)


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
