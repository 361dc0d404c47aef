"""The block format: one character a cell, `#` for wall, and a space or `.` for floor."""

import re
import textwrap

from maze_tui.world.formats.legend import DRAWN, IN_PICTURES, OTHER_WALLS, Legend
from maze_tui.world.formats.token_grid import FileLine, TokenGrid


def fit(text: str, legend: Legend) -> int:
    visible, known = re.sub(r"[\s,;]", "", text), DRAWN.keys() | legend.keys()
    # P and X are common in titles, so they count only in a row that is plainly one.
    is_drawn = sum(map(visible.count, OTHER_WALLS + ".")) > 1 or not legend.keys().isdisjoint(
        visible
    )
    if is_drawn and set(visible) <= {*known, *IN_PICTURES}:
        return len(visible)
    count = sum(map(visible.count, known & set(visible)))
    words = re.findall(r"[^\W\d]{3,}", text)
    is_prose = any(len(set(word)) > 2 and set(word) - known for word in words)
    return count if 2 * count >= len(visible) and not is_prose else 0


def read(lines: list[FileLine], legend: Legend) -> TokenGrid:
    rows = _rows([line.text for line in lines], legend)
    return TokenGrid(list(zip(lines, rows, strict=True)), IN_PICTURES, may_be_ragged=True)


def readings(lines: list[FileLine]) -> list[list[FileLine]]:
    """The ways to take the trailing spaces, the likeliest first.

    In rows of equal length they are floor, as far as any row has a mark; or even beyond that; or,
    as in uneven rows, they are no cells at all.
    """
    lengths = {len(line.text) + line.trailing_spaces for line in lines}
    if len(lengths) > 1 or not any(line.trailing_spaces for line in lines):
        return [lines]
    widths = (max(len(line.text) for line in lines), lengths.pop(), 0)
    return [[line._replace(text=line.text.ljust(width)) for line in lines] for width in widths]


def _rows(texts: list[str], legend: Legend) -> list[str]:
    for separator in ",;\t":  # from a spreadsheet, where an empty cell is floor
        cells = [[cell.strip() for cell in text.split(separator)] for text in texts]
        if separator not in legend and all(len(r) > 2 and max(map(len, r)) == 1 for r in cells):
            return ["".join(cell or " " for cell in row).rstrip() for row in cells]
    picture = textwrap.dedent("\n".join(texts))
    rows = picture.split("\n")
    is_new = any(token in picture and legend[token] != DRAWN.get(token) for token in legend)
    # Where a legend makes dots and letters the cells, a space after each one only parts them.
    if is_new and "." in picture and all(re.fullmatch(r"\S( \S)+", row) for row in rows):
        return [row[::2] for row in rows]
    return rows
