"""The maze editor."""

from pathlib import Path

from maze_tui import Maze, load_maze, train
from maze_tui.training.autosave import DRAFTS
from tests.helpers import playing

EDIT = ("m", "up", "up", "enter")


async def test_the_editor_shows_the_shortest_route_change_and_undoes():
    async with playing() as player:
        await player.press(*EDIT, "l", "shift+down")
        assert "shortest route 4 moves" in player.text
        await player.press("h", "J", "L")
        assert "no route to a goal" in player.text
        await player.press("enter")
        assert "no route leads" in player.text
        await player.press("u", "u", "u", "u")
        assert "nothing to undo" in player.text and player.app.screen.maze == load_maze("book")


async def test_a_maze_is_drawn_saved_and_trained_on():
    Path("my-maze.txt").write_text("precious")
    async with playing() as player:
        await player.press("m", "up", "enter")
        await player.enter("2x4")
        await player.press("o")
        assert "The start is here" in player.text
        await player.press(*"loljsh", "space", *"hclllgkG", "ctrl+s", "enter", "enter")
        assert Path("my-maze.txt").read_text() == "precious"
        await player.press("enter", "down", "enter")
        await player.press("enter")
        drawn = Maze(4, ".H.G" + "C#.G", start=6)
        assert player.run.maze == drawn == load_maze("my-maze.txt")


async def test_the_editor_places_exits_and_rewards():
    async with playing() as player:
        await player.press("m", "up", "enter")
        await player.enter("1x4")
        await player.press("l", "e", *"-3", "down", "right", "enter")
        await player.press("l", "l", "e", "7", "down", "left", "enter", "enter")
        assert player.run.verdict().optimal_value == -3 - 1 - 1 + 7


async def test_the_editor_changes_the_world_in_mid_run_and_that_rewinds():
    run = train("shortcut", "q-learning", seed=1, episodes=3)
    states = run.maze.states
    learnt = run.tables()["Q"].array(run.maze.cells)[states].tolist()
    async with playing(run) as player:
        await player.press(*EDIT, *"kklllll", "space", "enter")
        await player.pick("Go on")
        await player.press("space")
        assert player.run is run and run.maze.shortest_steps == 10
        run.seek(sum(run.curve.moves[:3]))
        assert run.tables()["Q"].array(run.maze.cells)[states].tolist() == learnt
        await player.press("b")
        assert run.maze.shortest_steps == 16


async def test_the_book_maze_can_lose_a_wall_in_mid_run():
    async with playing() as player:
        await player.press("e", *EDIT, "l", "J", "enter")
        await player.pick("Go on")
        await player.press("e")
        assert player.run.episodes == 2 and 2 in player.run.maze.actions[1]


async def test_a_draft_outlives_ctrl_c_even_with_no_route():
    async with playing() as player:
        await player.press(*EDIT, "J", "L")
        draft = player.app.screen.maze
        await player.pilot.press("ctrl+c")
    assert len(DRAFTS.newest_first()) == 1
    async with playing() as player:
        await player.press("m")
        await player.pick("drafts")
        await player.press("enter")
        assert player.app.screen.maze == draft and "no route" in player.text
