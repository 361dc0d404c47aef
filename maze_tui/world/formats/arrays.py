"""Mazes as nested lists or NumPy arrays. Every element is a cell: nothing is passed over."""

from collections.abc import Iterable
from typing import Any

from maze_tui.errors import InputError
from maze_tui.language import _
from maze_tui.world.formats import lake, matrix, parse_sketch
from maze_tui.world.formats.decoding import decode
from maze_tui.world.formats.drawn import Drawn, Line
from maze_tui.world.formats.legend import IN_PICTURES, Legend
from maze_tui.world.formats.sketch import Sketch
from maze_tui.world.maze import check_size


def array_sketch(array: Iterable[Any], given: Legend, **rules: Any) -> Sketch:
    """A list of strings is the lines of a text."""
    try:
        rows = list(array)
        if rows and all(isinstance(row, str) for row in rows):
            return parse_sketch("\n".join(rows), "array", given, **rules)
        check_size(len(rows), max(map(len, rows)))
        cells = [[_token(cell) for cell in row] for row in rows]
    except InputError:
        raise
    except (TypeError, ValueError):
        raise InputError(_("a maze is a name, a path, a text, or an array of rows")) from None
    sketch = decode(_drawn(cells, given), {}, given)
    sketch.rules = sketch.rules.changed(**rules)
    return sketch


def _token(cell: Any) -> str:
    if isinstance(cell, str | bytes):
        return cell.decode() if isinstance(cell, bytes) else str(cell)
    return f"{float(cell):.7g}"  # no more digits than a 32-bit float has


def _drawn(cells: list[list[str]], legend: Legend) -> Drawn:
    rows = [(Line("array", n, "".join(row)), row or [""]) for n, row in enumerate(cells, 1)]
    tokens = {token for _line, row in rows for token in row}
    if any(len(token) != 1 or token.isdigit() for token in tokens):
        return matrix.of_cells(rows, legend)
    if "F" in tokens - legend.keys():
        return lake.read([line for line, _row in rows], legend)
    return Drawn(list(rows), IN_PICTURES)
