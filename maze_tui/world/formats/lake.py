"""FrozenLake's rows of S, F, H and G, bare or as they stand in a Python list."""

import re

from maze_tui.world.formats.legend import DRAWN, IN_ANY_FORMAT, Legend, meaning_all
from maze_tui.world.formats.token_grid import FileLine, TokenGrid
from maze_tui.world.maze import FLOOR
from maze_tui.world.rules import LAKE_RULES

_USUAL = {letter: DRAWN[letter] for letter in "SHGshg"} | meaning_all("Ff", FLOOR) | IN_ANY_FORMAT
_PUNCTUATION = re.compile(r"""[\s,;"'\[\]]""")


def fit(text: str, legend: Legend) -> int:
    letters = _PUNCTUATION.sub("", text)
    known = sum(map(letters.upper().count, "SFHG"))
    if "F" in letters and set(letters) <= {*_USUAL, *legend}:
        return len(letters)
    return known if 2 * known >= len(letters) else 0


def read(lines: list[FileLine], legend: Legend) -> TokenGrid:
    if len(lines) == 1 and (quoted := re.findall(r"""["'](\w\w+)["']""", lines[0].text)):
        lines = [lines[0]._replace(text=row) for row in quoted]
    return TokenGrid(
        [(line, _PUNCTUATION.sub("", line.text)) for line in lines], _USUAL, LAKE_RULES, gaps=[]
    )
