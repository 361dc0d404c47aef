"""A tape as JSON and plain arrays. Findings are not saved: they are worked out again."""

import hashlib
import json
from dataclasses import asdict
from typing import Any

import numpy as np

from maze_tui.scripts.findings import Stated
from maze_tui.scripts.tape import MOVES, WRITES, Array, Tape
from maze_tui.training.storage.archive import Archive


def _identity(described: dict[str, Any], arrays: dict[str, Array]) -> str:
    digest = hashlib.sha256(json.dumps(described, sort_keys=True).encode())
    for name in sorted(arrays):
        digest.update(np.ascontiguousarray(arrays[name]).data)
    return digest.hexdigest()


def tape_archive(tape: Tape, stated: Stated) -> Archive:
    described = {name: getattr(tape, name) for name in ("script", "events", "sources", "output")}
    arrays = {
        "moves": tape.moves.view(np.uint8),
        "episodes": tape.episodes.astype("<i4"),
        "writes": tape.writes.view(np.uint8),
    }
    head = {"tape": described, "stated": asdict(stated), "identity": _identity(described, arrays)}
    return Archive(head, arrays)


def tape_in(archive: Archive) -> tuple[Tape, Stated]:
    head, arrays = archive
    if head["identity"] != _identity(head["tape"], arrays):
        raise ValueError("its checksum is wrong")
    moves, writes = arrays["moves"].view(MOVES), arrays["writes"].view(WRITES)
    tape = Tape(**head["tape"], moves=moves, episodes=arrays["episodes"], writes=writes)
    return tape, Stated(**head["stated"])
