"""Changing a maze cell by cell."""

import pytest

from maze_tui import InputError, Maze, load_maze
from maze_tui.world import editing
from maze_tui.world.layout import layout_of
from maze_tui.world.maze import Payout


def test_the_editor_places_and_removes_exits_and_rewards():
    maze = editing.place_reward(editing.place_exit(Maze(4, "...G"), 3, 5), 1, -2)
    assert maze == load_maze("a: exit 5\nr: reward -2\nSr.a\n")
    assert [layout_of(maze).pays(cell) for cell in range(4)] == [None, -2, None, 5]
    assert editing.move_goal(editing.toggle_tile(maze, 1, "#"), 3) == Maze(4, ".#.G")
    assert editing.move_start(maze, 1).payouts == editing.clear(maze, 1).payouts == {Payout(3, 5)}
    for refused in (0, 1), (3, -1), (1, float("inf")):
        with pytest.raises(InputError):
            editing.place_exit(maze, *refused)


def test_the_editor_does_not_block_the_cell_that_a_jump_leads_to():
    with pytest.raises(InputError, match="a jump leads to 4,1"):
        editing.toggle_tile(load_maze("gridworld"), 21, "#")
