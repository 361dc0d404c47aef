"""Random mazes."""

import random

from maze_tui.errors import InputError
from maze_tui.language import _
from maze_tui.world.maze import FLOOR, GOAL, Maze, check_size, wall_between


def open_maze(rows: int, cols: int) -> Maze:
    """Return a maze with no walls, and the start and the goal in opposite corners."""
    check_size(rows, cols)
    if rows * cols < 2:
        raise InputError(_("a maze needs at least two cells, for the start and the goal"))
    return Maze(cols, FLOOR * (rows * cols - 1) + GOAL, name=f"{rows}x{cols}")


def random_maze(rows: int, cols: int, seed: int = 0, loops: float = 0.0) -> Maze:
    """Carve passages depth first, then knock down the share `loops` of the walls left."""
    if not 0 <= loops <= 1:
        raise InputError(_("loops must be from 0 to 1, not {value:g}", value=loops))
    grid = open_maze(rows, cols)
    rng = random.Random(seed)
    walls = {(a, b) for a, nearby in enumerate(grid.neighbours) for b in nearby if a < b}
    path, seen = [grid.start], {grid.start}
    while path:
        unseen = [cell for cell in grid.neighbours[path[-1]] if cell not in seen]
        if not unseen:
            path.pop()
            continue
        cell = rng.choice(unseen)
        walls.remove(wall_between(path[-1], cell))
        seen.add(cell)
        path.append(cell)
    walls -= set(rng.sample(sorted(walls), round(loops * len(walls))))
    name = f"random:{rows}x{cols} #{seed}" + (f" loops {loops:g}" if loops else "")
    return Maze(cols, grid.tiles, walls=frozenset(walls), name=name)
