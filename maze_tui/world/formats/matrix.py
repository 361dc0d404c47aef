"""Matrices of 0 and 1: typed, printed by Python, or saved by a spreadsheet or NumPy."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

from maze_tui.language import _
from maze_tui.world.formats.legend import (
    ENDS,
    IN_ANY_FORMAT,
    NUMBERS,
    Legend,
    meaning_all,
    number_text,
)
from maze_tui.world.formats.token_grid import FileLine, TokenGrid
from maze_tui.world.maze import FLOOR

_MARKS = ENDS | IN_ANY_FORMAT | meaning_all(". ", FLOOR)


def fit(text: str, legend: Legend) -> int:
    cells = [cell for cell in _cells(text) if cell]
    numbers = sum(_number(cell) is not None for cell in cells)
    words = sum(bool(re.search(r"[^\W\d]{2}", cell)) for cell in set(cells) - legend.keys())
    known = numbers + sum(cell in _MARKS or cell in legend or cell == "_" for cell in cells)
    names_tokens = any(len(token) > 1 or token.isdigit() for token in legend)
    is_row = numbers > words and 2 * known >= len(cells)
    return len(text) if is_row or (names_tokens and 1 < len(cells) <= known) else 0


def read(lines: list[FileLine], legend: Legend) -> TokenGrid:
    def signed(found: re.Match[str]) -> str:
        return f"-{found[1]}" if f"-{found[1]}" in legend else found[0]

    rows = [
        (line, _cells(re.sub(r"\(([\d.]+)\)", signed, text)))  # a spreadsheet's (3) is -3
        for line in lines
        for text in re.split(r"\][\s,]*\[", line.text)
    ]
    size = sorted(str(count) for count in (len(rows) - 1, len(rows[-1][1])))
    is_sized = sorted(rows[0][1]) == size and len(rows[-1][1]) != 2
    size_lines = [rows.pop(0)[0]] if is_sized else []
    line, first = rows[0]
    counts_up = len(first) > 2 and first == [str(number) for number in range(len(first))]
    if counts_up and len(rows) > 1 and "2" not in legend:
        raise line.error(_("this row counts 0, 1, 2 like a header. Remove it, or write S for 2."))
    margin = min(next((i for i, cell in enumerate(row) if cell), 0) for _line, row in rows)
    drawn = of_cells([(line, row[margin:] or [""]) for line, row in rows], legend)
    return replace(drawn, size_lines=size_lines)


def of_cells(rows: Sequence[tuple[FileLine, Sequence[str]]], legend: Legend) -> TokenGrid:
    for line, row in rows:
        if "" in row:
            raise line.error(_("a cell is empty. Write 0 for floor or 1 for a wall."))
    numbers = {cell: _number(cell) for _line, row in rows for cell in row}
    # 7.0 is the legend's 7. But among rewards, +1 is a reward too, and not the 1 of a wall.
    spelling = {_number(token): token for token in legend if not token.startswith("+")}
    has_rewards = not set(numbers.values()) <= {0, 1, 2, 3, None}
    tokens = {
        cell: spelling.get(number) or number_text(number)
        for cell, number in numbers.items()
        if not (number is None or cell in legend or re.match(r"0\d", cell))
        and not (has_rewards and cell.startswith("+"))
    }
    is_drawn = 0 not in numbers.values() and not numbers.keys().isdisjoint("_.# ")
    usual = _MARKS if is_drawn else _MARKS | NUMBERS
    if legend.get(spelling.get(0, "")) == NUMBERS["1"]:
        usual = usual | {"1": NUMBERS["0"]}
    return TokenGrid(
        [(line, [tokens.get(cell, cell) for cell in row]) for line, row in rows], usual
    )


def _cells(text: str) -> list[str]:
    text = re.sub(r"""(?<=[\[,]) ?' '(?=[,\]])""", ".", text)  # floor, in a Python list
    text = re.sub(r"""^.*?(?=\[)|[][()"']""", "", text).rstrip(" \t,;")
    separator = next((mark for mark in ";\t,|" if mark in text.strip()), None)
    cells = [cell.strip() for cell in text.split(separator)]
    if len(cells) == 1 and re.fullmatch(r"[\w^%@]+", cells[0]) and re.search(r"\d", cells[0]):
        return list(cells[0]) if not re.search(r"[^\W\dX]{3}", cells[0]) else cells
    return cells


@lru_cache(maxsize=64)
def _number(cell: str) -> float | None:
    try:
        plain = cell.replace(",", ".").replace("−", "-")
        return float(plain) if re.fullmatch(r"[-+.\deE]+", plain) else None
    except ValueError:
        return None
