"""FrozenLake's rows of S, F, H and G, bare or as they stand in a Python list."""

import re

from maze_tui.world.formats.sketch import START, Line, Sketch
from maze_tui.world.maze import FLOOR, GOAL, HOLE
from maze_tui.world.rules import LAKE

_TILES = {"S": START, "F": FLOOR, "H": HOLE, "G": GOAL}
_PUNCTUATION = re.compile(r"""[\s,;"'\[\]]""")


def fit(text: str) -> int:
    letters = _PUNCTUATION.sub("", text).upper()
    known = sum(map(letters.count, _TILES))
    return known if 2 * known >= len(letters) else 0


def read(lines: list[Line]) -> Sketch:
    if len(lines) == 1 and (quoted := re.findall(r"""["'](\w\w+)["']""", lines[0].text)):
        lines = [lines[0]._replace(text=row) for row in quoted]
    sketch = Sketch.of_rows((line, _row(line)) for line in lines)
    sketch.rules, sketch.gaps = LAKE, []
    return sketch


def _row(line: Line) -> list[str]:
    letters = _PUNCTUATION.sub("", line.text)
    for letter in letters:
        if letter.upper() not in _TILES:
            raise line.unknown(letter, "S for the start, F for floor, H for a hole, G for a goal")
    return [_TILES[letter.upper()] for letter in letters]
