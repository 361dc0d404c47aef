"""A trace as JSON and plain arrays. Findings are not saved: they are worked out again."""

import hashlib
import json
from dataclasses import asdict
from typing import Any

import numpy as np

from maze_tui.debugger import version_2
from maze_tui.debugger.findings import Stated
from maze_tui.debugger.trace import MOVES, WRITES, Array, Trace
from maze_tui.training.storage.archive import Archive


def _identity(described: dict[str, Any], arrays: dict[str, Array]) -> str:
    digest = hashlib.sha256(json.dumps(described, sort_keys=True).encode())
    for name in sorted(arrays):
        digest.update(np.ascontiguousarray(arrays[name]).data)
    return digest.hexdigest()


def trace_archive(trace: Trace, stated: Stated) -> Archive:
    described = {name: getattr(trace, name) for name in ("script", "events", "sources", "output")}
    arrays = {
        "moves": trace.moves.view(np.uint8),
        "episodes": trace.episodes.astype("<i4"),
        "writes": trace.writes.view(np.uint8),
    }
    head = {"tape": described, "stated": asdict(stated), "identity": _identity(described, arrays)}
    return Archive(head, arrays)


def trace_in(archive: Archive) -> tuple[Trace, Stated]:
    head, arrays = archive
    if head["identity"] != _identity(head["tape"], arrays):
        raise ValueError("its checksum is wrong")
    described, moves = dict(head["tape"]), arrays["moves"].view(MOVES)
    if head["version"] == 2:
        described["events"], writes = version_2.migrated(described, moves, arrays["writes"])
    else:
        writes = arrays["writes"].view(WRITES)
    trace = Trace(**described, moves=moves, episodes=arrays["episodes"], writes=writes)
    return trace, Stated(**head["stated"])
