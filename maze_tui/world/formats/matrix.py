"""Matrices of 0 and 1: typed, printed by Python, or saved by a spreadsheet or NumPy."""

import re
from functools import lru_cache

from maze_tui.world.formats.sketch import MARKERS, START, Line, Sketch
from maze_tui.world.maze import BLOCK, FLOOR, GOAL

_NUMBERS = {0.0: FLOOR, 1.0: BLOCK, 2.0: START, 3.0: GOAL}
_ALLOWED = "0 for floor, 1 for a wall, 2 for the start and 3 for a goal, with no header or index"


def fit(text: str) -> int:
    cells = [cell for cell in _cells(text) if cell]
    numbers = sum(_number(cell) is not None for cell in cells)
    words = sum(bool(re.search(r"[^\W\d]{2}", cell)) for cell in set(cells))
    marks = sum(cell in MARKERS for cell in cells)
    is_row = numbers > words and 2 * (numbers + marks) >= len(cells)
    return len(text) if is_row else 0


def read(lines: list[Line]) -> Sketch:
    rows = [(line, _cells(text)) for line in lines for text in re.split(r"\][\s,]*\[", line.text)]
    size = sorted(str(count) for count in (len(rows) - 1, len(rows[-1][1])))
    if sorted(rows[0][1]) == size and len(rows[-1][1]) != 2:
        del rows[0]
    line, first = rows[0]
    if len(first) > 2 and first == [str(number) for number in range(len(first))] and len(rows) > 1:
        raise line.error("this row counts 0, 1, 2 like a header. Remove it, or write S for 2.")
    margin = min(next((i for i, cell in enumerate(row) if cell), 0) for _, row in rows)
    return Sketch.of_rows(
        (line, [_tile(line, cell) for cell in row[margin:] or [""]]) for line, row in rows
    )


def _cells(text: str) -> list[str]:
    text = re.sub(r"""^.*?(?=\[)|[][()"']""", "", text).rstrip(" \t,;")
    separator = next((mark for mark in ";\t,|" if mark in text.strip()), None)
    cells = [cell.strip() for cell in text.split(separator)]
    if len(cells) == 1 and re.fullmatch(r"[\w^]+", cells[0]) and re.search(r"\d", cells[0]):
        return list(cells[0]) if not re.search(r"[^\W\d]{3}", cells[0]) else cells
    return cells


@lru_cache(maxsize=64)
def _number(cell: str) -> float | None:
    try:
        return float(cell.replace(",", ".")) if re.fullmatch(r"[-+.,\deE]+", cell) else None
    except ValueError:
        return None


def _tile(line: Line, cell: str) -> str:
    if not cell:
        raise line.error("a cell is empty. Write 0 for floor or 1 for a wall.")
    number = _number(cell)
    tile = MARKERS.get(cell) if number is None else _NUMBERS.get(number)
    if tile is None or re.match(r"0\d", cell):
        raise line.unknown(cell, _ALLOWED)
    return tile
