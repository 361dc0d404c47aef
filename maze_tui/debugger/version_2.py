"""Reads a recording of format version 2, which has every change of a table, but no arithmetic."""

from typing import Any

import numpy as np

from maze_tui.debugger.trace import WRITES, Array, record_type

OLD_WRITES = record_type("<iidIHHBB", "move entry value batch table line context flags")
LOADED, GONE = 1, 8  # flags of a write


def migrated(described: dict[str, Any], moves: Array, packed: Array) -> tuple[Any, Array]:
    """Return its events and its writes as they are now."""
    old, written = described["events"], packed.view(OLD_WRITES)
    events = {kind: old[kind] for kind in old.keys() - {"table", "entry", "form", "line"}}
    lines = [{"file": described["script"], "line": 0}, *old.get("line", [])]
    events["site"] = [
        {"number": n, "file": each["file"], "span": [each["line"], 0, None, None]}
        | {"role": "statement", "name": "", "statement": n}
        for n, each in enumerate(lines)
    ]
    events["place"] = [{"site": number, "caller": None} for number in range(len(lines))]
    events |= {"table": [], "entries": [], "untraced": [{}]}
    dropped = {event["table"] for event in old.get("dropped", [])}
    parts, first_entry = [np.zeros(0, WRITES)], 0
    for form in (each for each in old.get("form", []) if each["table"] not in dropped):
        own, number = written[written["table"] == form["table"]], len(events["table"])
        keys = [each["key"] for each in old.get("entry", []) if each["table"] == form["table"]]
        keys = [list(key) for key in np.ndindex(*form["shape"])] if form["shape"] else keys
        keys = [key[0] if len(key) == 1 and isinstance(key[0], list) else key for key in keys]
        is_first = own["flags"] & LOADED > 0
        values = np.full(len(keys), np.nan)
        values[own["entry"][is_first]] = own["value"][is_first]
        name = old["table"][form["table"]]["name"]
        events["table"].append({"name": name, "family": number, "type": form["type"], "site": None})
        events["entries"].append({"table": number, "keys": keys, "values": values.tolist()})
        own = own[~is_first & (own["flags"] & GONE == 0)]
        parts.append(new := np.zeros(len(own), WRITES))
        new["move"], new["entry"], new["value"] = own["move"], own["entry"], own["value"]
        new["entry"] += first_entry
        new["place"] = np.where(
            own["line"], own["line"], np.bincount(own["line"], own["line"] > 0, 1).argmax()
        )
        new["next"], new["reward"], first_entry = -1, np.nan, first_entry + len(keys)
    writes = np.concatenate(parts)
    return events, writes[np.argsort(writes["move"], kind="stable")]
