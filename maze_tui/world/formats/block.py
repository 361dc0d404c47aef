"""One character a cell: `#` or `█` is wall, and a space or `.` is floor."""

import re
import textwrap

from maze_tui.world.formats.sketch import DRAWN_TILES, Line, Sketch
from maze_tui.world.maze import BLOCK

_ALLOWED = "# for a wall, . or a space for floor, S for the start and G for a goal"


def fit(text: str) -> int:
    visible = re.sub(r"[\s,;]", "", text)
    known = sum(map(visible.count, DRAWN_TILES))
    words = re.findall(r"[^\W\d]{3,}", text)
    is_prose = any(len(set(word)) > 2 and set(word) - set(DRAWN_TILES) for word in words)
    return known if 2 * known >= len(visible) and not is_prose else 0


def read(lines: list[Line]) -> Sketch:
    rows = _rows([line.text for line in lines])
    for line, row in zip(lines, rows, strict=True):
        if unknown := set(row) - set(DRAWN_TILES):
            raise line.unknown(min(unknown, key=row.index), _ALLOWED)
    width = max(map(len, rows))
    sketch = Sketch.of_rows(
        (line, [DRAWN_TILES[mark] for mark in row.ljust(width, BLOCK)])
        for line, row in zip(lines, rows, strict=True)
    )
    if short := [line for line, row in zip(lines, rows, strict=True) if len(row) < width]:
        sketch.caveat = (
            f"The rows are uneven (line {short[0].number} is short), and trailing spaces are "
            "not cells: write . for floor at the end of a row."
        )
    return sketch


def _rows(texts: list[str]) -> list[str]:
    for separator in ",;\t":  # from a spreadsheet, where an empty cell is floor
        cells = [[cell.strip() for cell in text.split(separator)] for text in texts]
        if all(len(row) > 2 and max(map(len, row)) == 1 for row in cells):
            return ["".join(cell or " " for cell in row).rstrip() for row in cells]
    return textwrap.dedent("\n".join(texts)).split("\n")
