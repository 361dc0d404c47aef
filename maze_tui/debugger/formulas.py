"""The script's own lines, with the numbers of one update in place of their names."""

from typing import Any

from maze_tui.debugger.trace import Key, Site, Trace
from maze_tui.debugger.updates import Update

_LEAVES = ("variable", "attribute", "item", "call")


def value_text(value: Any) -> str:
    if isinstance(value, list | tuple):
        return f"({', '.join(map(value_text, value))})"
    return f"{value + 0.0:.6g}" if isinstance(value, float) else repr(value)


def key_text(key: Key) -> str:
    """Return a state as the script would write it."""
    return str(key[0]) if len(key) == 1 else value_text(key)


def leaves_of(trace: Trace, values: list[tuple[int, Any]]) -> list[tuple[Site, Any]]:
    """Return the outermost names, subscripts and calls of one statement, from left to right."""
    sites = [(trace.sites[number], value) for number, value in values]
    statement = trace.sites[sites[0][0].statement]
    sites.sort(
        key=lambda pair: (pair[0][1:3], -(pair[0].last_line or 0), -(pair[0].last_column or 0))
    )
    leaves, end = [], (statement.line, statement.column + 1)
    for site, value in sites:
        if site.role in _LEAVES and site.last_line and site.last_column and site[1:3] >= end:
            leaves.append((site, value))
            end = site.last_line, site.last_column
    return leaves


def filled_in(trace: Trace, update: Update, site: Site) -> str:
    """Return the statement that has `site`, with its numbers. It is empty if they are not known."""
    for values in filter(None, update.lines):
        statement = trace.sites[trace.sites[values[0][0]].statement]
        is_it = statement.file == site.file and (
            statement.line <= site.line <= (statement.last_line or 0)
        )
        if is_it and (leaves := leaves_of(trace, values)):
            pieces, rest = [], statement
            for leaf, value in leaves:
                gap = rest._replace(last_line=leaf.line, last_column=leaf.column)
                pieces += [trace.text_of(gap), value_text(value)]
                rest = rest._replace(line=leaf.last_line or 0, column=leaf.last_column or 0)
            return " ".join("".join([*pieces, trace.text_of(rest)]).replace("\\", "").split())
    return ""
