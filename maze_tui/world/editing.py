"""The editor's changes. Each returns a new maze, which need not be playable."""

from dataclasses import replace

from maze_tui.errors import InputError
from maze_tui.language import _
from maze_tui.world.maze import EXIT, FLOOR, GOAL, REWARD, Maze, Payout, wall_between


def toggle_wall(maze: Maze, cell: int, side: int) -> Maze:
    other = maze.beside(cell, side)
    if other is None:
        raise InputError(_("The border stays."))
    return replace(maze, walls=maze.walls ^ {wall_between(cell, other)})


def toggle_tile(maze: Maze, cell: int, tile: str) -> Maze:
    """Put a block, goal, hole or cliff in the cell, or floor if it is there already."""
    _check_free(maze, cell)
    return _with(maze, cell, FLOOR if maze.tiles[cell] == tile else tile)


def place_exit(maze: Maze, cell: int, value: float) -> Maze:
    """Put an exit in the cell. One of value 0 or more is a goal, and may replace the only one."""
    (_check_not_start if value >= 0 else _check_free)(maze, cell)
    return _with(maze, cell, EXIT, value)


def place_reward(maze: Maze, cell: int, reward: float) -> Maze:
    _check_free(maze, cell)
    return _with(maze, cell, REWARD, reward)


def clear(maze: Maze, cell: int) -> Maze:
    _check_free(maze, cell)
    return _with(maze, cell, FLOOR)


def move_start(maze: Maze, cell: int) -> Maze:
    return replace(clear(maze, cell), start=cell)


def move_goal(maze: Maze, cell: int) -> Maze:
    """Make the cell the only goal. Exits stay."""
    _check_not_start(maze, cell)
    return _with(replace(maze, tiles=maze.tiles.replace(GOAL, FLOOR)), cell, GOAL)


def _check_not_start(maze: Maze, cell: int) -> None:
    if cell == maze.start:
        raise InputError(_("The start is here. Move it first."))


def _check_free(maze: Maze, cell: int) -> None:
    _check_not_start(maze, cell)
    if maze.goals == [cell] and maze.gamma == 1:
        raise InputError(_("The only goal is here. Move it first."))


def _with(maze: Maze, cell: int, tile: str, amount: float | None = None) -> Maze:
    payouts = {payout for payout in maze.payouts if payout.cell != cell}
    if amount is not None:
        payouts.add(Payout(cell, float(amount)))
    tiles = maze.tiles[:cell] + tile + maze.tiles[cell + 1 :]
    return replace(maze, tiles=tiles, payouts=frozenset(payouts))
