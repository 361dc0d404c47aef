"""The maze picker, the editor and the race."""

from pathlib import Path

from maze_tui import Maze, Run, load_maze
from maze_tui.training.autosave import DRAFTS
from maze_tui.ui import race
from tests.helpers import playing

EDIT = ("m", *["down"] * 7, "enter")


async def test_the_picker_opens_built_in_random_and_saved_mazes():
    Path("mine.txt").write_text("S..G")
    async with playing() as player:
        await player.press("m", "down", "enter")
        assert player.run.maze == load_maze("cliff") and "Try q-learning" in player.prose
        await player.press("m", *["down"] * 5, "enter", *"4x5", "down")
        await player.enter("9")
        assert player.run.maze == load_maze("random:4x5", maze_seed=9)
        await player.press("m", *["down"] * 6, "enter")
        await player.enter("mine")
        assert "no maze or file called mine" in player.text
        await player.enter(".txt")
        assert player.run.maze.shortest_steps == 3


async def test_the_editor_shows_the_shortest_route_change_and_undoes():
    async with playing() as player:
        await player.press(*EDIT, "l", "shift+down")
        assert "shortest route 4 moves" in player.text
        await player.press("h", "J", "L")
        assert "no route to a goal" in player.text
        await player.press("enter")
        assert "No route leads" in player.text
        await player.press("u", "u", "u", "u")
        assert "nothing to undo" in player.text and player.app.screen.maze == load_maze("book")


async def test_a_maze_is_drawn_saved_and_trained_on():
    Path("my-maze.txt").write_text("precious")
    async with playing() as player:
        await player.press("m", *["down"] * 8, "enter")
        await player.enter("2x4")
        await player.press("o")
        assert "The start is here" in player.text
        await player.press(*"loljsh", "space", *"hclllgkG", "ctrl+s", "enter", "enter")
        assert Path("my-maze.txt").read_text() == "precious"
        await player.press("enter", "down", "enter")
        await player.press("enter")
        drawn = Maze(4, ".H.G" + "C#.G", start=6)
        assert player.run.maze == drawn == load_maze("my-maze.txt")


async def test_a_draft_outlives_ctrl_c_even_with_no_route():
    async with playing() as player:
        await player.press(*EDIT, "J", "L")
        draft = player.app.screen.maze
        await player.pilot.press("ctrl+c")
    assert len(DRAFTS.newest_first()) == 1
    async with playing() as player:
        await player.press("m", "up", "enter")
        assert player.app.screen.maze == draft and "no route" in player.text


async def test_a_race_ends_exports_and_opens_the_worst_seed(monkeypatch):
    monkeypatch.setattr(race, "SEEDS", 4)
    async with playing(Run("cliff", "q-learning", seed=99)) as player:
        await player.press("c")
        await player.until("finished · 8 of 8 runs")
        assert "late return" in player.text and "return per episode" in player.text
        await player.press("x", "enter")
        assert Path("race.png").read_bytes().startswith(b"\x89PNG")
        worst = player.app.screen.study.standings[1].worst
        await player.press("down", "enter")
        run = player.run
        assert (run.spec.name, run.seed, run.episodes) == ("sarsa", worst.seed, 500)
        assert -13 - run.verdict().value == worst.gap
        await player.press("B")
        assert run.episodes == 499


async def test_a_race_can_be_set_up_and_left_early():
    async with playing() as player:
        await player.press("c", "o")
        await player.enter("sarsa:x=1")
        assert "no option x" in player.text
        await player.press("ctrl+u", *"dyna-q", "down", "3", "enter")
        await player.until("finished · 3 of 3 runs")
        await player.press("escape", "c")
        study = player.app.screen.study
        await player.press("escape")
        await player.until(lambda: not study.is_running)
        assert not study.done
