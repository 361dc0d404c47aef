"""The built-in worlds, and `load_maze`, which finds any maze by its name."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from maze_tui.errors import InputError
from maze_tui.world.formats import read_sketch
from maze_tui.world.formats.sketch import Position, Sketch
from maze_tui.world.generator import random_maze
from maze_tui.world.maze import Maze
from maze_tui.world.rules import LAKE, Rules

_ICE = replace(LAKE, slip=2 / 3)
_BOOK = Maze(3, "........G", walls=frozenset({(1, 4), (4, 5), (5, 8), (6, 7)}), name="book")
_CLIFF = Maze(12, "." * 37 + "C" * 10 + "G", start=36, rules=Rules(bump=True), name="cliff")
_LAKE_4 = Maze(4, ".... .H.H ...H H..G".replace(" ", ""), rules=_ICE, name="frozen-lake")
_LAKE_8 = Maze(
    8,
    "........ ........ ...H.... .....H.. ...H.... .HH...H. .H..H.H. ...H...G".replace(" ", ""),
    rules=_ICE,
    name="frozen-lake-8x8",
)
_DYNA = Maze(
    9,
    ".......#G ..#....#. ..#....#. ..#...... .....#... .........".replace(" ", ""),
    start=18,
    rules=replace(LAKE, gamma=0.95),
    name="dyna",
)
BUILT_IN = {
    maze.name: (maze, summary)
    for maze, summary in [
        (_BOOK, "the book's 3x3 maze"),
        (_CLIFF, "cliff walking, 4x12 (Sutton and Barto)"),
        (_LAKE_4, "slippery ice with holes, 4x4 (Gymnasium)"),
        (_LAKE_8, "slippery ice with holes, 8x8 (Gymnasium)"),
        (_DYNA, "the Dyna maze, 6x9 (Sutton and Barto)"),
    ]
}


def parse_size(text: str) -> tuple[int, int]:
    size = re.fullmatch(r"\s*(\d{1,9})\s*[x×]\s*(\d{1,9})\s*", text, re.IGNORECASE)
    if not size:
        raise InputError(f"{text!r} is not a size. Write ROWSxCOLS, as in 8x12.")
    return int(size[1]), int(size[2])


def load_maze(
    source: str | Path = "book",
    *,
    start: Position | None = None,
    goals: Sequence[Position] = (),
    maze_seed: int | None = None,
    loops: float | None = None,
    **rules: Any,
) -> Maze:
    """A built-in maze, `random:ROWSxCOLS` or a file. Further keywords change its `Rules`."""
    name = source.lower() if isinstance(source, str) else ""
    if name.startswith("gym:"):
        from maze_tui.world.gym_worlds import gym_world

        world = gym_world(str(source)[4:])
        return world.with_gamma(rules.get("gamma", world.gamma))  # type: ignore[return-value]
    if name.startswith("random:"):
        rows, cols = parse_size(name.removeprefix("random:"))
        sketch = Sketch.of(random_maze(rows, cols, maze_seed or 0, loops or 0.0))
    elif maze_seed is not None or loops is not None:
        raise InputError("--maze-seed and --loops only apply to a maze named random:ROWSxCOLS")
    elif name in BUILT_IN:
        sketch = Sketch.of(BUILT_IN[name][0])
    else:
        try:
            sketch = read_sketch(Path(source))
        except InputError as error:
            if not isinstance(error.__cause__, FileNotFoundError):
                raise
            known = ", ".join(BUILT_IN)
            raise InputError(
                f"no maze or file called {source}. Try {known} or random:8x8."
            ) from error
    sketch.rules = replace(sketch.rules, **rules)
    return sketch.solvable(start, goals)
