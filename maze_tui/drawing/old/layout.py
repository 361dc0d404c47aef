"""The main screen's layout: which parts fit, and how much room each gets."""

from typing import NamedTuple

from maze_tui.drawing.old.maze import SMALLEST, scale_for
from maze_tui.drawing.old.table import table_width
from maze_tui.world.maze import Maze

FULL_WIDTH, FULL_HEIGHT = 78, 22  # of the body, in a terminal of 80x24; with less, no curve
TABLE_ROWS = 8
SIDE_WIDTH, SIDE_HEIGHT = 44, 15
CURVE_HEIGHT, TALLEST_CURVE = 6, 14
BOTH_HEIGHT = 36  # from here on, the curve stays when Why opens


class Layout(NamedTuple):
    """Everything between the status line and the footer."""

    top: int  # blank lines
    width: int
    maze: tuple[int, int]
    side: tuple[int, int]  # the table and the counters
    gap: int = 0  # between those two; 0 stacks them
    curve_beside: int = 0  # the curve's height, if it goes under the counters
    curve_below: int = 0  # or under everything
    why: int = 0


def plan(maze: Maze, width: int, height: int, why: bool) -> Layout | None:
    """None if there is no room for the maze and its table."""
    table_height = 1 + min(TABLE_ROWS, len(maze.states))
    least_width, least_height = SMALLEST.size_of(min(maze.rows, 4), min(maze.cols, 6))
    maze_width = width - table_width(maze) - 1
    if maze_width < least_width:
        room = height - table_height
        if maze_width < -1 or room < least_height:
            return None
        size = _size(maze, width, room)
        return Layout(0, width, size, (width, height - size[1]))
    if height < table_height:
        return None

    most_actions = max(len(maze.actions[state]) for state in maze.states[:200])
    why_height = min(5 + most_actions, height - table_height) if why else 0
    has_curve = width >= FULL_WIDTH and height >= (BOTH_HEIGHT if why else FULL_HEIGHT)
    top = int(height - why_height >= (14 if why else 18))
    for_message = int(not why and height > table_height + 4)
    height -= top + why_height + for_message
    upper = height - (CURVE_HEIGHT + 1 + max(0, height - 24) // 4) * has_curve
    # A maze that would be cramped above the curve takes the full height, with the curve beside it.
    is_tall = (
        has_curve and scale_for(maze, maze_width, upper) == SMALLEST and 2 * maze.rows >= upper
    )
    size = _size(maze, maze_width, height if is_tall else upper)
    gap = max(1, min(6, (maze_width + 1 - size[0]) // 4))
    width = min(width, max(FULL_WIDTH, size[0] + gap + SIDE_WIDTH * (1 + is_tall)))
    side_width = width - size[0] - gap
    if is_tall:
        side_height = min(height, max(size[1], FULL_HEIGHT))
        curve = min(TALLEST_CURVE, max(CURVE_HEIGHT - 1, side_height // 3 - 1))
        side = (side_width, side_height - curve - 1)
        return Layout(top, width, size, side, gap, curve_beside=curve, why=why_height)
    side = (side_width, min(upper, max(size[1], SIDE_HEIGHT)))
    curve = min(TALLEST_CURVE, height - side[1] - 1) * has_curve
    return Layout(top, width, size, side, gap, curve_below=curve, why=why_height)


def _size(maze: Maze, width: int, height: int) -> tuple[int, int]:
    needs_width, needs_height = scale_for(maze, width, height).size_of(maze.rows, maze.cols)
    return min(width, needs_width), min(height, needs_height)
