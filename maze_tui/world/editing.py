"""The editor's changes. Each returns a new maze, which need not be solvable."""

from dataclasses import replace

from maze_tui.errors import InputError
from maze_tui.world.maze import FLOOR, GOAL, Maze, wall_between


def toggle_wall(maze: Maze, cell: int, side: int) -> Maze:
    other = maze.beside(cell, side)
    if other is None:
        raise InputError("The border stays.")
    return replace(maze, walls=maze.walls ^ {wall_between(cell, other)})


def toggle_tile(maze: Maze, cell: int, tile: str) -> Maze:
    """Put `tile` in the cell, or floor if it is there already."""
    _check_free(maze, cell)
    return replace(maze, tiles=_with(maze.tiles, cell, FLOOR if maze.tiles[cell] == tile else tile))


def move_start(maze: Maze, cell: int) -> Maze:
    _check_free(maze, cell)
    return replace(maze, tiles=_with(maze.tiles, cell, FLOOR), start=cell)


def move_goal(maze: Maze, cell: int) -> Maze:
    """Make the cell the only goal."""
    _check_not_start(maze, cell)
    return replace(maze, tiles=_with(maze.tiles.replace(GOAL, FLOOR), cell, GOAL))


def _check_not_start(maze: Maze, cell: int) -> None:
    if cell == maze.start:
        raise InputError("The start is here. Move it first.")


def _check_free(maze: Maze, cell: int) -> None:
    _check_not_start(maze, cell)
    if maze.goals == [cell]:
        raise InputError("The only goal is here. Move it first.")


def _with(tiles: str, cell: int, tile: str) -> str:
    return tiles[:cell] + tile + tiles[cell + 1 :]
