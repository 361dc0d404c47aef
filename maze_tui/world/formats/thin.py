"""Thin walls, drawn with `+` or `o`, `-` and `|`, at any cell width."""

import re
from itertools import pairwise

from maze_tui.world.formats.sketch import DRAWN_TILES, MARKERS, Line, Sketch
from maze_tui.world.maze import FLOOR

_POST = re.compile("[+oO]")
_ALLOWED = "+ or o, - and | for walls, S for the start and G for a goal"


def fit(text: str) -> int:
    drawn = sum(map(text.count, "+oO-|"))
    begins_right = re.match(r"\s*([+oO][- ]|\|)", text) or text.rstrip().endswith("|")
    letters = sum(map(str.isalpha, _POST.sub("", text)))
    is_prose = re.search(r"[^\W\d]{3}", text) and letters >= drawn
    return len(text) if begins_right and not is_prose else 0


def read(lines: list[Line]) -> Sketch:
    edges = [index for index, line in enumerate(lines) if re.search("[-+oO]", line.text)]
    for index, side in (0, "top"), (len(lines) - 1, "bottom"):
        if index not in edges or (index == 0 and len(lines) == 1):
            raise lines[index].error(f"the {side} wall is missing. Draw it as +---+---+.")
    posts = _post_columns([lines[index] for index in edges])
    sketch = Sketch(lines[0].source, len(posts) - 1)
    for row, (above, below) in enumerate(pairwise(edges)):
        if below - above != edges[1] or below - above == 1:
            raise lines[below].error(
                "lines of walls and lines of cells must alternate evenly. One is missing or extra."
            )
        cells = [""] * sketch.cols
        _read_edge(sketch, lines[above], posts, row, cells, is_border=row == 0)
        for line in lines[above + 1 : below]:
            _read_cells(sketch, line, posts, row, cells)
        if below == edges[-1]:
            _read_edge(sketch, lines[below], posts, row, cells, is_border=True)
        line = lines[above + 1]
        sketch.add_row(line, [_tile(line, marks) for marks in cells])
    return sketch


def _post_columns(edges: list[Line]) -> list[int]:
    columns: set[int] = set()
    for line in edges:
        if odd := re.search(r"[^-+oO| SsAa^GgEeBb]", line.text):
            raise line.unknown(odd[0], _ALLOWED)
        columns.update(post.start() for post in _POST.finditer(line.text))
    posts = sorted(columns)
    widths = {right - left for left, right in pairwise(posts)}
    if len(widths) == 1 and min(widths) > 1:
        return posts
    top = {post.start() for post in _POST.finditer(edges[0].text)}
    askew = (e for e in edges if any(post.start() not in top for post in _POST.finditer(e.text)))
    raise next(askew, edges[0]).error("the corners do not line up. Make all cells equally wide.")


def _padded(line: Line, posts: list[int]) -> str:
    if stray := (line.text[: posts[0]] + line.text[posts[-1] + 1 :]).strip():
        raise line.error(f"{stray[:20]!r} stands outside the walls. Move it inside, or remove it.")
    return line.text.ljust(posts[-1] + 1)


def _read_edge(
    sketch: Sketch, line: Line, posts: list[int], row: int, cells: list[str], is_border: bool
) -> None:
    """A line of horizontal walls: the one above `row`, or the bottom border."""
    text = _padded(line, posts)
    if any(text[post] in MARKERS for post in posts):
        raise line.error("a letter stands on a corner. Move it into a cell.")
    for col, (left, right) in enumerate(pairwise(posts)):
        cell, piece = row * sketch.cols + col, text[left + 1 : right]
        marks = piece.replace("-", "").strip()
        if marks and is_border and marks in MARKERS:
            cells[col] += marks
        elif marks or piece != piece[::-1]:
            raise line.error(f"{piece!r} is neither a wall nor an opening. Use all - or spaces.")
        elif is_border and "-" not in piece:
            sketch.gaps.append(cell)
        elif not is_border and "-" in piece:
            sketch.walls.add((cell - sketch.cols, cell))


def _read_cells(sketch: Sketch, line: Line, posts: list[int], row: int, cells: list[str]) -> None:
    text = _padded(line, posts)
    for index, post in enumerate(posts):
        col = min(index, sketch.cols - 1)
        cell, found = row * sketch.cols + col, text[post]
        is_border = index in (0, sketch.cols)
        if is_border and found in MARKERS:
            cells[col] += found
        elif found not in "| ":
            raise line.error(f"{found!r} stands where | or a space belongs, in column {post + 1}.")
        elif is_border and found == " ":
            sketch.gaps.append(cell)
        elif not is_border and found == "|":
            sketch.walls.add((cell - 1, cell))
    for col, (left, right) in enumerate(pairwise(posts)):
        cells[col] += text[left + 1 : right]


def _tile(line: Line, marks: str) -> str:
    if "|" in marks:
        raise line.error("a | is not in line with the corners above it. Move it under one.")
    for mark in marks:
        if mark not in DRAWN_TILES:
            raise line.unknown(mark, _ALLOWED)
    tiles = {DRAWN_TILES[mark] for mark in marks} - {FLOOR}
    if len(tiles) > 1:
        raise line.error(f"one cell holds {marks.strip()!r}. Give each cell one mark.")
    return tiles.pop() if tiles else FLOOR
