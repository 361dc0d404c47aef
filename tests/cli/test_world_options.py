"""The options that choose a world, and change it in mid-run."""

from argparse import ArgumentParser
from pathlib import Path

import pytest

from maze_tui import Maze, load_maze
from maze_tui.cli.world_options import add_maze_options, changes_from
from tests.helpers import refusal


def changes(text):
    parser = ArgumentParser(exit_on_error=False)
    add_maze_options(parser)
    return changes_from(parser.parse_args(text.split()))


def test_a_change_takes_the_mazes_options():
    assert changes("--slip 0.1 --maze-seed 4 --change 3,000:dyna --change 5:random:6x9") == {
        5: load_maze("random:6x9", maze_seed=4, slip=0.1),
        3000: load_maze("dyna", slip=0.1),
    }


def test_a_change_may_name_a_file_in_the_home_folder():
    Path.home().joinpath("later.txt").write_text("S.G\n")
    assert changes("--change 5:~/later.txt") == {5: Maze(3, "..G")}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ("dyna", "write MOVE:MAZE"),
        ("0:dyna", "from move 1 on"),
        ("5:nowhere", "no maze or file called nowhere"),
        ("5:book --change 5:book-value", "move 5 twice"),
    ],
)
def test_a_bad_change_gets_one_line(change, message):
    assert message in refusal(f"train --change {change}")
