"""The menu of mazes."""

from pathlib import Path

import pytest

from maze_tui import Run, load_maze
from maze_tui.world.catalog import BUILT_IN
from tests.helpers import playing


async def test_the_picker_opens_built_in_random_and_saved_mazes():
    Path("mine.txt").write_text("S..G")
    async with playing() as player:
        await player.press("m")
        await player.pick("worlds")
        assert all(name in player.text for name in BUILT_IN)
        await player.pick("cliff")
        assert player.run.maze == load_maze("cliff") and "Try q-learning" in player.prose
        await player.press("m")
        await player.pick("random")
        await player.press(*"4x5", "down")
        await player.enter("9")
        assert player.run.maze == load_maze("random:4x5", maze_seed=9)
        await player.press("m")
        await player.pick("file")
        await player.enter("mine")
        assert "no maze or file called mine" in player.text
        await player.enter(".txt")
        assert player.run.maze.shortest_steps == 3


@pytest.mark.parametrize(
    ("section", "maze", "learner"),
    [
        ("2.2 random walk", "book", "random-walk"),
        ("2.3 policy gradient", "book", "policy-gradient"),
        ("2.5 Sarsa", "book-value", "sarsa"),
        ("2.6 Q-learning", "book-value", "q-learning"),
    ],
)
async def test_the_picker_offers_the_books_sections(section, maze, learner):
    async with playing(Run("cliff", "dyna-q")) as player:
        await player.press("m")
        await player.pick(section)
        assert (player.run.maze.name, player.run.spec.name) == (maze, learner)


async def test_a_file_is_read_with_a_legend():
    Path("mine.txt").write_text("S.?.G\n.....")
    async with playing() as player:
        await player.press("m")
        await player.pick("file")
        await player.enter("mine.txt")
        assert "--legend" in player.prose
        await player.press("down")
        await player.enter("?=wall")
        assert player.run.maze.shortest_steps == 6
