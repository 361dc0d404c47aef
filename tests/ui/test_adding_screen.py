"""The page on why Δθ is added."""

import re

import pytest

from maze_tui import Maze, Run, train
from tests.helpers import playing


async def test_the_page_works_through_the_last_episode_and_leaves_the_run_alone():
    run = Run(seed=7)
    run.play_episode("drdr")
    async with playing(run) as player:
        await player.press("w")
        await player.until("down ( 1 − 0.5 ) ÷ 4 = +0.1250 1.0000 → 1.0125 ▲")
        assert "right ( 0 − 0.5 ) ÷ 4 = −0.1250 1.0000 → 0.9875 ▼" in player.prose
        await player.until("down becomes likelier")
        assert re.search(r"together 0 \+0\.0180", player.prose)
        await player.press("right")
        assert "no move from S1" in player.text
        await player.press("e")
        await player.until("episode 2")
        await player.press("escape")
        assert run.steps == 4 and "Episode 1" in player.lines[0]


@pytest.mark.parametrize("settings", [{"eta": 50}, {"rule": "subtract", "episodes": 900}], ids=str)
async def test_the_formula_is_whole_whatever_its_numbers(settings):
    async with playing(train(seed=7, engine="python", **settings)) as player:
        await player.press("w")
        await player.until("N(s,a)")
        assert len(re.findall(r"= +\S+ +−?[\d.]+ +→ −?\d+\.\d+ [▲▼ ] *│", player.text)) >= 2


async def test_the_page_finds_a_state_that_changed_and_says_when_none_did():
    (run := Run(Maze(4, "...G"), seed=1)).play_episode("rlrrr")
    async with playing(run) as player:
        await player.press("w")
        await player.until("S2, episode 1")  # S0 has one way out, and S1 went both ways once
    async with playing(Run("gridworld", seed=1)) as player:
        await player.press("w")
        await player.until("Episode 1 did not reach a goal")


async def test_after_the_stop_the_page_goes_on_with_the_update_that_the_book_drops():
    async with playing(train(seed=7, engine="python")) as player:
        await player.press("w")
        for episode in "4,215", "4,216", "4,217":
            await player.until(f"episode {episode}")
            await player.press("e")
