"""Mazes as nested lists or NumPy arrays. Every element is a cell: nothing is passed over."""

from collections.abc import Iterable
from typing import Any

from maze_tui.errors import InputError
from maze_tui.language import _
from maze_tui.world.formats import lake, matrix, parse_maze
from maze_tui.world.formats.decoding import decode
from maze_tui.world.formats.legend import IN_PICTURES, Legend
from maze_tui.world.formats.parsed_maze import ParsedMaze
from maze_tui.world.formats.token_grid import FileLine, TokenGrid
from maze_tui.world.maze import check_size


def parse_array(array: Iterable[Any], given: Legend, **rules: Any) -> ParsedMaze:
    """Read an array of rows. A list of strings is the lines of a text."""
    try:
        rows = list(array)
        if rows and all(isinstance(row, str) for row in rows):
            return parse_maze("\n".join(rows), "array", given, **rules)
        check_size(len(rows), max(map(len, rows)))
        cells = [[_token(cell) for cell in row] for row in rows]
    except InputError:
        raise
    except (TypeError, ValueError):
        raise InputError(_("a maze is a name, a path, a text, or an array of rows")) from None
    parsed = decode(_drawn(cells, given), {}, given)
    parsed.rules = parsed.rules.changed(**rules)
    return parsed


def _token(cell: Any) -> str:
    if isinstance(cell, str | bytes):
        return cell.decode() if isinstance(cell, bytes) else str(cell)
    return f"{float(cell):.7g}"  # no more digits than a 32-bit float has


def _drawn(cells: list[list[str]], legend: Legend) -> TokenGrid:
    rows = [(FileLine("array", n, "".join(row)), row or [""]) for n, row in enumerate(cells, 1)]
    tokens = {token for _line, row in rows for token in row}
    if any(len(token) != 1 or token.isdigit() for token in tokens):
        return matrix.of_cells(rows, legend)
    if "F" in tokens - legend.keys():
        return lake.read([line for line, _row in rows], legend)
    return TokenGrid(list(rows), IN_PICTURES)
