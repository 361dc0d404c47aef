"""The maze picker, the editor and the race."""

from pathlib import Path

import pytest

from maze_tui import Maze, Run, load_maze, train
from maze_tui.learners import LEARNERS
from maze_tui.training.autosave import DRAFTS
from maze_tui.ui.screens import race
from maze_tui.world.catalog import BUILT_IN
from maze_tui.world.gym_worlds import world_from_table
from tests.helpers import playing

EDIT = ("m", "up", "up", "enter")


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


async def test_a_world_with_other_actions_can_be_steered_but_not_edited():
    run = Run("gym:Taxi-v4", "q-learning", seed=1)
    async with playing(run) as player:
        await player.press("t", "up", "enter")
        await player.pick("pickup")
        assert [run.maze.action_names[move.action] for move in run.now.current] == [
            "north",
            "pickup",
        ]
        await player.press("t", *EDIT)
        assert "not a maze" in player.text


async def test_steering_shows_where_the_next_episode_starts():
    run = Run("gym:Taxi-v4", "q-learning", seed=1, max_moves=5)
    async with playing(run) as player:
        await player.press("e", "t")
        assert run.now.state != run.now.previous[0].state
        row, col = divmod(run.now.state // 20, 5)  # as Gymnasium encodes it
        assert f"●{row},{col}" in player.text and "Episode 2 · move 0" in player.text


async def test_in_a_world_with_no_map_the_cursor_goes_down_the_table():
    table = {s: {a: [(1.0, s + a, -1, s + a == 3)] for a in (0, 1)} for s in range(3)}
    world = world_from_table("chain", table | {3: {0: [(1.0, 3, 0, True)]}}, {0: 1.0})
    async with playing(run := Run(world, "q-learning", seed=1)) as player:
        await player.press("down", "down")
        assert "S1" in player.highlighted
        await player.press("t", "right", "down", "enter")
        assert run.now.state == 1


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


async def test_a_race_ends_exports_and_opens_the_worst_seed(monkeypatch):
    monkeypatch.setattr(race, "SEED_COUNT", 4)
    async with playing(Run("cliff", "q-learning", seed=99)) as player:
        await player.press("c")
        await player.until(lambda: "finished" in player.lines[0] and "8 of 8 runs" in player.text)
        assert "sarsa" in player.text and "Total reward per episode" in player.text
        assert '* marks the value on which "solved" is judged' in player.text
        await player.press("x", "enter")
        assert Path("race.png").read_bytes().startswith(b"\x89PNG")
        worst = player.app.screen.study.standings[1].worst
        await player.press("down", "enter")
        run = player.run
        assert (run.spec.name, run.seed, run.episodes) == ("sarsa", worst.seed, 500)
        assert run.verdict().value == worst.value
        await player.press("B")
        assert run.episodes == 499


async def test_a_race_can_be_set_up_and_left_early():
    async with playing() as player:
        await player.press("c", "o")
        await player.until(", ".join(LEARNERS))
        await player.enter("sarsa:x=1")
        assert "no option x" in player.text
        await player.press("ctrl+u", *"dyna-q", "down", "3", "enter")
        await player.until("3 of 3 runs")
        await player.press("escape", "c")
        study = player.app.screen.study
        await player.press("escape")
        await player.until(lambda: not study.is_running)
        assert not study.done


async def test_with_why_open_c_races_add_against_subtract(monkeypatch):
    monkeypatch.setattr(race, "RIVAL_SEED_COUNT", 2)
    async with playing() as player:
        await player.press("e", "w")
        assert "c compare" in player.lines[-1]
        await player.press("c")
        await player.until("6 of 6 runs")
        add, subtract, _baseline = (
            line.strip(" │").split() for line in player.lines if "rule=" in line
        )
        assert add[-5].endswith("add") and add[-2:] == ["gets", "better"]
        assert subtract[-5].endswith("subtract") and subtract[-2:] == ["gets", "worse"]
        assert 4 <= float(add[-3]) < 10 and float(subtract[-3].replace(",", "")) > 300
        assert "solved" not in player.text
