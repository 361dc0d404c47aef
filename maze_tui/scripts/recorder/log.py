"""The three files through which the recorder reports."""

import json
import numbers
import os
import struct
from pathlib import Path
from typing import Any

# episode, state, action, next state, reward, flags. States and actions are numbered as first seen.
MOVE = struct.Struct("<iiiidB")
ENDED, CUT_OFF = 1, 2
# moves so far, entry, value, batch, table, source line (0 if not traced), context, flags.
# A batch is what one look at one table found.
WRITE = struct.Struct("<iidIHHBB")
LOADED, REBOUND, BORN, GONE = 1, 2, 4, 8
ETA_NAMES, GAMMA_NAMES = "alpha|eta|lr|rate|step|η|α", "gamma|discount|γ"  # of variables
MOST_WRITES = 5_000_000
_FILES = "events", "moves", "writes"


class Log:
    def __init__(self, folder: str) -> None:
        self.owner = os.getpid()
        self.files = [Path(folder, name).open("wb") for name in _FILES]  # noqa: SIM115
        self.add_move, self.add_write = self.files[1].write, self.files[2].write
        self.moves = self.writes = 0

    def event(self, kind: str, **fields: object) -> None:
        self.files[0].write(json.dumps(dict(fields, kind=kind)).encode() + b"\n")

    def flush(self) -> None:
        for file in self.files:
            file.flush()

    def disown(self) -> None:
        """In a forked process: what it does must not get into the files."""
        nowhere = os.open(os.devnull, os.O_WRONLY)
        for file in self.files:
            os.dup2(nowhere, file.fileno())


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
