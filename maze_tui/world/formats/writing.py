"""A maze as text that reads back the same."""

from collections.abc import Mapping
from itertools import chain, count
from pathlib import Path

from maze_tui.files import check_output, replacing
from maze_tui.world.formats.legend import START, Meaning
from maze_tui.world.formats.rule_lines import write_rules
from maze_tui.world.maze import BLOCK, FLOOR, Maze

_LETTERS = "abdijklmnqrtuvwyzDIKLMNQTUVWYZ"  # none of them suggests another format or tile


def _meanings(maze: Maze) -> dict[int, Meaning]:
    return {
        cell: Meaning(maze.tiles[cell], amount, None if to is None else maze.position(to))
        for cell, amount, to in maze.payout_at.values()
    }


def _letters(maze: Maze) -> dict[Meaning, str]:
    letters = chain(_LETTERS, filter(str.isalpha, map(chr, count(ord("À")))))
    return dict(zip(dict.fromkeys(_meanings(maze).values()), letters, strict=False))


def write_legend(maze: Maze) -> str:
    return "".join(f"{letter}: {meaning}\n" for meaning, letter in _letters(maze).items())


def picture(maze: Maze, marks: Mapping[int, str]) -> str:
    """Draw a maze, with thin walls if it has any, or a character a cell. `marks` cover tiles."""
    letters = _letters(maze)
    paying = {cell: letters[meaning] for cell, meaning in _meanings(maze).items()}
    shown = {maze.start: START, **paying, **marks}
    tiles = [shown.get(cell, tile) for cell, tile in enumerate(maze.tiles)]
    rows = [range(first, first + maze.cols) for first in range(0, maze.cells, maze.cols)]
    # Rows of S, H and G alone would read back as a lake, and an open border might gain a goal.
    if not maze.walls and maze.tiles.count(FLOOR) > 1 and (maze.goals or maze.payouts):
        return "".join("".join(tiles[cell] for cell in row) + "\n" for row in rows)

    def side(cell: int, stride: int, at_border: bool, wall: str) -> str:
        return wall if at_border or (cell, cell + stride) in maze.walls else " " * len(wall)

    inside = {FLOOR: "   ", BLOCK: "###"}
    lines = ["+" + "---+" * maze.cols]
    for row in rows:
        cells = (inside.get(tiles[c], f" {tiles[c]} ") + side(c, 1, c == row[-1], "|") for c in row)
        below = (side(cell, maze.cols, row is rows[-1], "---") + "+" for cell in row)
        lines += ["|" + "".join(cells), "+" + "".join(below)]
    return "\n".join(lines) + "\n"


def maze_text(maze: Maze) -> str:
    return write_rules(maze.rules) + write_legend(maze) + picture(maze, {})


def check_maze_output(maze: Maze, path: Path, force: bool) -> None:
    """Refuse to replace any file but the very same one, as maze files are drawn by hand."""
    text = maze_text(maze).encode()
    check_output(path, lambda file: file.read(len(text) + 1) == text, force)


def write_maze(maze: Maze, path: Path) -> None:
    with replacing(path) as file:
        file.write(maze_text(maze).encode())
