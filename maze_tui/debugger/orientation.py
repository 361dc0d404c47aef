"""Turns a grid so that what the script calls up is up, as with (x, y) states."""

import re
from collections.abc import Iterator, Sequence
from itertools import product
from typing import Any

from maze_tui.debugger.coordinates import Grid, headings_of
from maze_tui.debugger.seen import Seen
from maze_tui.world.maze import LEFT, RIGHT

_WORDS = "up north u n ^ ↑", "right east r e > →", "down south d s v ↓", "left west l w < ←"
_WAYS = {word: way for way, words in enumerate(_WORDS) for word in words.split()}
_WORD = r"(?<![a-z])(up|right|down|left|north|east|south|west)(?![a-z])"
_NUMBER_FIRST = re.compile(rf"\b(\d) *[:=][ #'\"]*(?:move |go )?{_WORD}")  # if a == 0:  # up
_WORD_FIRST = re.compile(rf"{_WORD}['\"]? *[:=] *(\d)\b")  # UP = 0
_LISTS = re.compile(  # ["up", …], {"up": (-1, 0), …} and UP, … =
    r"""(?:['"][^\s'"]+['"](?: *: *[(\[][^)\]]*[)\]])?[,\s]*){4}|^ *(?:\w+, *){3}\w+ *=""",
    re.MULTILINE,
)


def upright(
    grid: Grid, seen: list[Seen], actions: Sequence[Any], source: str
) -> tuple[Grid, dict[int, str]]:
    """Also return the script's word for each action. The moves must bear those words out."""
    turns = [_turned(grid, *how) for how in product((False, True), repeat=2)]
    namings = [naming for naming in _namings(actions, source.lower()) if len(naming) > 1]
    headings = [headings_of(each, seen) for each in turns] if namings else []
    for naming in namings:
        for turned, found in zip(turns, headings, strict=True):
            if all(_agrees(way, _WAYS.get(naming.get(a, ""))) for a, way in found.items()):
                return turned, naming
    return grid, {}


def _agrees(way: int, named: int | None) -> bool:
    """Columns always count to the right, even in a script that mixes up left and right."""
    return way == named or {way, named} == {LEFT, RIGHT}


def _namings(actions: Sequence[Any], source: str) -> Iterator[dict[int, str]]:
    """Yield readings of the way in which each action is said to go."""

    def named(words: Sequence[Any]) -> dict[int, str]:
        last_words = (str(word).lower().rpartition("_")[2] for word in words)
        return {at: word for at, word in enumerate(last_words) if word in _WAYS}

    yield named(actions)
    if list(actions) != list(range(len(actions))):
        return
    yield {int(number): word for number, word in _NUMBER_FIRST.findall(source)}
    yield {int(number): word for word, number in _WORD_FIRST.findall(source)}
    for listed in _LISTS.findall(source):
        yield named(re.findall(r"""['"]([^\s'"]+)['"]""", listed) or re.findall(r"\w+", listed))


def _turned(grid: Grid, swaps: bool, flips: bool) -> Grid:
    rows, cols = grid.axes[::-1] if swaps else grid.axes
    positions = {}
    for state, position in grid.positions.items():
        row, col = position[::-1] if swaps else position
        positions[state] = len(rows) - 1 - row if flips else row, col
    return grid._replace(positions=positions, axes=(rows[::-1] if flips else rows, cols))
